/* Slots as Python objects. Numbers, text, bytes and containers are made here. Every other class
 * comes from a function that nock._values chooses for the type. */
#include "binding.h"

/* What is worked out once for each type in a column, not once for each value. */
typedef struct plan {
    nock_type_id id;
    PyObject *make; /* NULL where nothing more is to be done */
    PyObject *name; /* as a field of its parent */
    PyObject *keys; /* a dict of the children's names; a copy of it never has to grow */
    int64_t count;
    struct plan *children; /* a dictionary's one child is its values */
} plan;

static void plan_clear(plan *self) {
    for (int64_t i = 0; i < self->count; i++) plan_clear(&self->children[i]);
    PyMem_Free(self->children);
    Py_XDECREF(self->make);
    Py_XDECREF(self->name);
    Py_XDECREF(self->keys);
}

static bool plan_fill(plan *self, const nock_type *type, PyObject *choose) {
    self->id = nock_type_get_id(type);
    self->make = PyObject_CallFunction(choose, "szzi", nock_type_id_name(self->id),
                                       nock_type_extension_name(type), nock_type_zone(type),
                                       (int)nock_type_scale(type));
    if (!self->make) return false;
    if (self->make == Py_None) Py_CLEAR(self->make);

    int64_t count = self->id == NOCK_DICTIONARY ? 1 : nock_type_field_count(type);
    self->children = PyMem_Calloc((size_t)count + 1, sizeof *self->children);
    if (!self->children) return PyErr_NoMemory();
    self->count = count;
    if (self->id == NOCK_DICTIONARY)
        return plan_fill(self->children, nock_type_values(type), choose);
    if (!(self->keys = PyDict_New())) return false;
    for (int64_t i = 0; i < count; i++) {
        const nock_field *field = nock_type_field(type, i);
        plan *child = &self->children[i];
        child->name = PyUnicode_DecodeUTF8(field->name, field->name_size, "surrogateescape");
        if (!child->name || !plan_fill(child, field->type, choose) ||
            PyDict_SetItem(self->keys, child->name, Py_None) < 0)
            return false;
    }
    return true;
}

/* Adds a note that names a field or row to the exception that is set, and returns false. */
static bool fail_in(const char *format, ...) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    va_list arguments;
    va_start(arguments, format);
    PyObject *note = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    Py_XDECREF(PyObject_CallMethod(exception, "add_note", "N", note));
    PyErr_Restore(type, exception, traceback);
    return false;
}

static PyObject *convert(const plan *self, const nock_array *array, int64_t i, nock_error *err);

/* Names the first field whose name an earlier one has. Up to it, fields and keys go in step. */
static PyObject *refuse_repeated_name(const plan *self, nock_error *err) {
    const plan *field = self->children;
    PyObject *key;
    for (Py_ssize_t at = 0;
         PyDict_Next(self->keys, &at, &key, NULL) && !PyUnicode_Compare(key, field->name);)
        field++;
    nock_fail(err, NOCK_MISUSE, "a dict cannot hold several fields of one name");
    nock_py_raise(err);
    fail_in("in field %R", field->name);
    return NULL;
}

static PyObject *convert_struct(const plan *self, nock_place place, nock_error *err) {
    if (PyDict_Size(self->keys) != self->count) return refuse_repeated_name(self, err);
    PyObject *dict = PyDict_Copy(self->keys);
    for (int64_t k = 0; dict && k < self->count; k++) {
        const plan *field = &self->children[k];
        PyObject *value = convert(field, nock_array_child(place.array, k), place.slot, err);
        if (!value || PyDict_SetItem(dict, field->name, value) < 0) Py_CLEAR(dict);
        Py_XDECREF(value);
        if (!dict) fail_in("in field %R", field->name);
    }
    return dict;
}

/* A map's keys may repeat or be unhashable, so its entries are pairs in a list. */
static PyObject *convert_entry(const plan *self, const nock_array *entries, int64_t i,
                               nock_error *err) {
    PyObject *key = convert(&self->children[0], nock_array_child(entries, 0), i, err);
    PyObject *value =
        key ? convert(&self->children[1], nock_array_child(entries, 1), i, err) : NULL;
    PyObject *pair = value ? PyTuple_Pack(2, key, value) : NULL;
    Py_XDECREF(key);
    Py_XDECREF(value);
    return pair;
}

static bool interrupted(int64_t i) { return i % 1024 == 1023 && PyErr_CheckSignals() < 0; }

/* Takes over `item`. Appending, unlike filling a list made at its full size, never lets the Python
 * code that runs meanwhile see empty slots. */
static bool append(PyObject *list, PyObject *item) {
    bool ok = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}

static PyObject *convert_list(const plan *self, nock_items items, nock_error *err) {
    PyObject *list = PyList_New(0);
    for (int64_t i = items.start; list && i < items.stop; i++) {
        PyObject *item = self->id == NOCK_MAP ? convert_entry(self->children, items.items, i, err)
                                              : convert(self->children, items.items, i, err);
        if (!append(list, item) || interrupted(i)) Py_CLEAR(list);
    }
    return list;
}

/* The value itself, or a tuple of arguments for `make` if it has several parts. */
static PyObject *convert_value(const plan *self, const nock_value *value, nock_error *err) {
    switch (value->kind) {
    case NOCK_KIND_NULL: break;
    case NOCK_KIND_BOOL: return PyBool_FromLong(value->boolean);
    case NOCK_KIND_INT: return PyLong_FromLongLong(value->int64);
    case NOCK_KIND_UINT: return PyLong_FromUnsignedLongLong(value->uint64);
    case NOCK_KIND_FLOAT: return PyFloat_FromDouble(value->float64);
    case NOCK_KIND_DECIMAL:
        return PyBytes_FromStringAndSize((const char *)value->decimal.words,
                                         sizeof value->decimal.words);
    case NOCK_KIND_DATE:
    case NOCK_KIND_TIME:
    case NOCK_KIND_TIMESTAMP:
    case NOCK_KIND_DURATION:
        return Py_BuildValue("Lii", (long long)value->time.days, (int)value->time.seconds,
                             (int)value->time.nanoseconds);
    case NOCK_KIND_INTERVAL:
        return Py_BuildValue("iiL", (int)value->interval.months, (int)value->interval.days,
                             (long long)value->interval.nanoseconds);
    case NOCK_KIND_TEXT: return PyUnicode_DecodeUTF8(value->bytes.data, value->bytes.size, NULL);
    case NOCK_KIND_BYTES: return PyBytes_FromStringAndSize(value->bytes.data, value->bytes.size);
    case NOCK_KIND_LIST:
    case NOCK_KIND_MAP: return convert_list(self, value->list, err);
    case NOCK_KIND_STRUCT: return convert_struct(self, value->place, err);
    }
    return Py_NewRef(Py_None);
}

static PyObject *convert(const plan *self, const nock_array *array, int64_t i, nock_error *err) {
    int64_t index;
    nock_place place;
    nock_value value;
    /* Encodings are stepped through one at a time, to keep the plan in step with the array. */
    if (self->id == NOCK_DICTIONARY) {
        if (nock_get_index(array, i, &index, err))
            return convert(self->children, nock_array_dictionary(array), index, err);
    } else if (self->id == NOCK_RUN_END_ENCODED) {
        if (nock_get_run(array, i, &place, err))
            return convert(&self->children[1], place.array, place.slot, err);
    } else if (self->id == NOCK_SPARSE_UNION || self->id == NOCK_DENSE_UNION) {
        if (nock_get_member(array, i, &index, &place, err))
            return convert(&self->children[index], place.array, place.slot, err);
    } else if (nock_get_value(array, i, &value, err)) {
        PyObject *parts = convert_value(self, &value, err);
        if (!parts || !self->make) return parts;
        PyObject *result = PyTuple_CheckExact(parts)
                               ? PyObject_CallObject(self->make, parts)
                               : PyObject_CallFunctionObjArgs(self->make, parts, NULL);
        Py_DECREF(parts);
        return result;
    }
    return err->code ? nock_py_raise(err) : Py_NewRef(Py_None);
}

/* The most common columns are read through spans, which is quicker than a getter for each slot. */
static bool has_span(const plan *self) {
    return !self->make &&
           (self->id == NOCK_INT64 || self->id == NOCK_FLOAT64 || self->id == NOCK_UTF8 ||
            self->id == NOCK_LARGE_UTF8 || self->id == NOCK_UTF8_VIEW);
}

static bool append_span(PyObject *list, const plan *self, const nock_array *array) {
    nock_error err = {0};
    bool is_text = self->id != NOCK_INT64 && self->id != NOCK_FLOAT64;
    nock_bytes_span texts = is_text ? nock_array_utf8(array, &err) : (nock_bytes_span){0};
    nock_fixed_span numbers = is_text ? (nock_fixed_span){0} : nock_array_fixed(array, &err);
    if (err.code) return nock_py_raise(&err);
    for (int64_t i = 0; i < texts.length; i++) {
        nock_bytes text = nock_span_bytes(&texts, i);
        PyObject *item =
            text.data ? PyUnicode_DecodeUTF8(text.data, text.size, NULL) : Py_NewRef(Py_None);
        if (!append(list, item) || interrupted(i)) return false;
    }
    for (int64_t i = 0; i < numbers.length; i++) {
        PyObject *item = !nock_is_valid(numbers.validity, i) ? Py_NewRef(Py_None)
                         : self->id == NOCK_INT64
                             ? PyLong_FromLongLong(nock_load_int64(numbers.values, i))
                             : PyFloat_FromDouble(nock_load_float64(numbers.values, i));
        if (!append(list, item) || interrupted(i)) return false;
    }
    return PyErr_CheckSignals() == 0;
}

static bool append_rows(PyObject *list, const plan *rows, const nock_array *array) {
    if (has_span(rows)) return append_span(list, rows, array);
    nock_error err = {0};
    for (int64_t i = 0, length = nock_array_length(array); i < length; i++) {
        if (!append(list, convert(rows, array, i, &err)))
            return fail_in("in row %zd", PyList_Size(list));
        if (interrupted(i)) return false;
    }
    return PyErr_CheckSignals() == 0;
}

/* The rows of some batches as dicts, or the values of their first column. */
FUNCTION(to_pylist) {
    nock_schema *schema;
    PyObject *batches, *choose, *list = NULL;
    int first_column;
    if (!PyArg_ParseTuple(args, "O&O!pO", nock_py_schema, &schema, &PyTuple_Type, &batches,
                          &first_column, &choose))
        return NULL;
    plan rows = {0};
    if (plan_fill(&rows, nock_schema_type(schema), choose)) list = PyList_New(0);
    for (Py_ssize_t i = 0; list && i < PyTuple_Size(batches); i++) {
        nock_batch *batch;
        if (!nock_py_batch(PyTuple_GetItem(batches, i), &batch) ||
            !(first_column ? append_rows(list, rows.children, nock_batch_column(batch, 0))
                           : append_rows(list, &rows, nock_batch_array(batch))))
            Py_CLEAR(list);
    }
    plan_clear(&rows);
    return list;
}

PyMethodDef nock_py_value_functions[] = {ENTRY(to_pylist), {0}};
