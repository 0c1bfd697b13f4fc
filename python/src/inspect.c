/* Questions about schemas, batches and arrays. */
#include "binding.h"

static PyObject *lenient_text(nock_bytes bytes) {
    return PyUnicode_DecodeUTF8(bytes.data, bytes.size, "surrogateescape");
}

PyObject *nock_py_metadata_dict(nock_metadata metadata) {
    PyObject *dict = PyDict_New();
    for (int64_t i = 0; dict && i < metadata.count; i++) {
        PyObject *key = lenient_text(metadata.pairs[i].key);
        PyObject *value = key ? lenient_text(metadata.pairs[i].value) : NULL;
        /* The first of a repeated key counts, as in nock_metadata_get(). */
        if (!value || (!PyDict_GetItem(dict, key) && PyDict_SetItem(dict, key, value) < 0))
            Py_CLEAR(dict);
        Py_XDECREF(key);
        Py_XDECREF(value);
    }
    return dict;
}

FUNCTION(parse_schema) {
    const char *text;
    if (!PyArg_ParseTuple(args, "s", &text)) return NULL;
    nock_error err = {0};
    return nock_py_wrap_schema(nock_schema_parse(text, &err), &err);
}

/* A schema whose one column, without a name, has the type that the text gives. */
FUNCTION(parse_type) {
    const char *text;
    if (!PyArg_ParseTuple(args, "s", &text)) return NULL;
    nock_error err = {0};
    nock_type *type = nock_type_parse(text, &err);
    nock_schema *schema = nock_schema_create(&(nock_field){.type = type}, 1, NULL, &err);
    nock_type_release(type);
    return nock_py_wrap_schema(schema, &err);
}

FUNCTION(schema_length) {
    nock_schema *schema;
    if (!PyArg_ParseTuple(args, "O&", nock_py_schema, &schema)) return NULL;
    return PyLong_FromLongLong(nock_schema_field_count(schema));
}

FUNCTION(schema_metadata) {
    nock_schema *schema;
    if (!PyArg_ParseTuple(args, "O&", nock_py_schema, &schema)) return NULL;
    return nock_py_metadata_dict(nock_schema_metadata(schema));
}

FUNCTION(schema_text) {
    nock_schema *schema;
    if (!PyArg_ParseTuple(args, "O&", nock_py_schema, &schema)) return NULL;
    nock_error err = {0};
    return nock_py_text(nock_schema_text(schema, &err), &err);
}

FUNCTION(schema_equal) {
    nock_schema *a, *b;
    if (!PyArg_ParseTuple(args, "O&O&", nock_py_schema, &a, nock_py_schema, &b)) return NULL;
    return PyBool_FromLong(nock_schema_equal(a, b));
}

FUNCTION(schema_find) {
    nock_schema *schema;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s", nock_py_schema, &schema, &name)) return NULL;
    nock_error err = {0};
    int64_t i = nock_schema_find(schema, name, &err);
    return i < 0 ? PyErr_Format(PyExc_KeyError, "%s", err.message) : PyLong_FromLongLong(i);
}

FUNCTION(schema_lookup) {
    nock_schema *schema;
    nock_bytes name;
    if (!PyArg_ParseTuple(args, "O&O&", nock_py_schema, &schema, nock_py_bytes, &name)) return NULL;
    int64_t count, first = nock_schema_lookup(schema, name, &count);
    return Py_BuildValue("LL", (long long)first, (long long)count);
}

FUNCTION(schema_names) {
    nock_schema *schema;
    if (!PyArg_ParseTuple(args, "O&", nock_py_schema, &schema)) return NULL;
    PyObject *names = PyList_New((Py_ssize_t)nock_schema_field_count(schema));
    for (Py_ssize_t i = 0; names && i < Py_SIZE(names); i++) {
        const nock_field *field = nock_schema_field(schema, i);
        PyObject *name = lenient_text((nock_bytes){field->name, field->name_size});
        if (!name || PyList_SetItem(names, i, name) < 0) Py_CLEAR(names);
    }
    return names;
}

FUNCTION(field_parts) {
    const nock_field *field;
    if (!PyArg_ParseTuple(args, "O&", nock_py_field, &field)) return NULL;
    nock_error err = {0};
    PyObject *type = nock_py_text(nock_type_text(field->type, &err), &err);
    if (!type) return NULL;
    return Py_BuildValue("NNNN", lenient_text((nock_bytes){field->name, field->name_size}), type,
                         PyBool_FromLong(!field->not_null), nock_py_metadata_dict(field->metadata));
}

FUNCTION(field_schema) {
    const nock_field *field;
    if (!PyArg_ParseTuple(args, "O&", nock_py_field, &field)) return NULL;
    nock_error err = {0};
    return nock_py_wrap_schema(nock_schema_create(field, 1, NULL, &err), &err);
}

FUNCTION(batch_length) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    return PyLong_FromLongLong(nock_batch_length(batch));
}

FUNCTION(batch_schema) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    return nock_py_wrap_schema(nock_schema_retain(nock_batch_schema(batch)), &(nock_error){0});
}

FUNCTION(batch_metadata) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    return nock_py_metadata_dict(nock_batch_metadata(batch));
}

/* Column `i` of each of some batches as a batch of its own, under a schema from field_schema(). */
FUNCTION(select_column) {
    PyObject *batches;
    Py_ssize_t i;
    nock_schema *schema;
    if (!PyArg_ParseTuple(args, "O!nO&", &PyTuple_Type, &batches, &i, nock_py_schema, &schema))
        return NULL;
    PyObject *selected = PyTuple_New(Py_SIZE(batches));
    for (Py_ssize_t k = 0; selected && k < Py_SIZE(batches); k++) {
        nock_batch *batch;
        nock_error err = {0};
        PyObject *single =
            nock_py_batch(PyTuple_GetItem(batches, k), &batch)
                ? nock_py_wrap_batch(nock_batch_project(batch, schema, &(int64_t){i}, &err), &err)
                : NULL;
        if (!single || PyTuple_SetItem(selected, k, single) < 0) Py_CLEAR(selected);
    }
    return selected;
}

FUNCTION(first_column) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    return nock_py_wrap_array(nock_array_retain(nock_batch_column(batch, 0)), &(nock_error){0});
}

/* The first rows of a stream as a table for people. */
FUNCTION(preview) {
    nock_stream *stream;
    long long rows;
    if (!PyArg_ParseTuple(args, "O&L", nock_py_stream, &stream, &rows)) return NULL;
    nock_error err = {0};
    nock_bytes text = {0};
    nock_text_options options = {.form = NOCK_TABLE, .width = 100, .threads = 1};
    nock_printer *printer =
        nock_printer_open(nock_sink_memory(&text), nock_stream_schema(stream), &options, &err);
    for (nock_batch *batch; rows > 0 && (batch = nock_stream_next(stream, &err));) {
        int64_t length = nock_batch_length(batch) < rows ? nock_batch_length(batch) : rows;
        nock_batch *head = nock_batch_slice(batch, 0, length, &err);
        nock_printer_write(printer, head, &err);
        nock_batch_release(head);
        nock_batch_release(batch);
        rows -= length;
    }
    PyObject *result =
        nock_printer_finish(printer, &err) ? lenient_text(text) : nock_py_raise(&err);
    nock_free((void *)text.data);
    return result;
}

/* The shape of one row of a tensor or fixed-size list; any other type has no dimensions. */
static bool row_shape(const nock_type *type, nock_tensor_shape *shape, nock_error *err) {
    *shape = (nock_tensor_shape){0};
    if (nock_type_is_tensor(type)) return nock_type_tensor_shape(type, shape, err);
    if (nock_type_get_id(type) != NOCK_FIXED_SIZE_LIST) return true;
    shape->rank = 1;
    shape->dimensions[0] = nock_type_list_size(type);
    return true;
}

static const nock_type *element_type(const nock_type *type) {
    return nock_type_get_id(type) == NOCK_FIXED_SIZE_LIST ? nock_type_field(type, 0)->type : type;
}

/* For NumPy: the name of the element type, its unit, and a pair for each dimension of a row: its
 * size in memory order, and the entry of the tensor's permutation at that position. */
FUNCTION(field_layout) {
    const nock_field *field;
    if (!PyArg_ParseTuple(args, "O&", nock_py_field, &field)) return NULL;
    nock_tensor_shape shape;
    nock_error err = {0};
    if (!row_shape(field->type, &shape, &err)) return nock_py_raise(&err);
    PyObject *dimensions = PyTuple_New(shape.rank);
    for (int i = 0; dimensions && i < shape.rank; i++) {
        PyObject *pair = Py_BuildValue("Li", (long long)shape.dimensions[i],
                                       shape.permuted ? shape.permutation[i] : i);
        if (!pair || PyTuple_SetItem(dimensions, i, pair) < 0) Py_CLEAR(dimensions);
    }
    const nock_type *element = element_type(field->type);
    return Py_BuildValue("ssN", nock_type_id_name(nock_type_get_id(element)),
                         nock_unit_suffix(nock_type_unit(element)), dimensions);
}

/* One value as a table shows it, shortened to `width`. */
FUNCTION(cell_text) {
    nock_batch *batch;
    long long column, row;
    int width;
    if (!PyArg_ParseTuple(args, "O&LLi", nock_py_batch, &batch, &column, &row, &width)) return NULL;
    nock_error err = {0};
    return nock_py_text(nock_value_text(nock_batch_column(batch, column), row, width, &err), &err);
}

PyMethodDef nock_py_inspect_functions[] = {
    ENTRY(schema_length), ENTRY(schema_metadata), ENTRY(schema_text),   ENTRY(schema_equal),
    ENTRY(schema_find),   ENTRY(field_parts),     ENTRY(field_schema),  ENTRY(batch_length),
    ENTRY(batch_schema),  ENTRY(batch_metadata),  ENTRY(select_column), ENTRY(first_column),
    ENTRY(schema_lookup), ENTRY(preview),         ENTRY(field_layout),  ENTRY(cell_text),
    ENTRY(parse_type),    ENTRY(parse_schema),    ENTRY(schema_names),  {0}};
