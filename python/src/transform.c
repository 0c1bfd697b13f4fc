/* New schemas, batches and streams from existing ones. */
#include "binding.h"

/* Each entry is a name, a field that gives the metadata, and a field that gives the type. The
 * schema's own metadata comes from `like`, unless that is None. */
FUNCTION(schema_of) {
    PyObject *entries, *like;
    nock_schema *model = NULL;
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &entries, &like) ||
        (like != Py_None && !nock_py_schema(like, &model)))
        return NULL;
    Py_ssize_t count = PyTuple_Size(entries);
    nock_field *fields = PyMem_Calloc((size_t)count + 1, sizeof *fields);
    if (!fields) return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        nock_bytes name;
        const nock_field *field, *typed;
        if (!PyArg_Parse(PyTuple_GetItem(entries, i), "(O&O&O&)", nock_py_bytes, &name,
                         nock_py_field, &field, nock_py_field, &typed)) {
            PyMem_Free(fields);
            return NULL;
        }
        fields[i] = (nock_field){.name = name.data,
                                 .name_size = name.size,
                                 .type = typed->type,
                                 .not_null = field->not_null || typed->not_null,
                                 .metadata = field->metadata};
    }
    nock_error err = {0};
    nock_metadata metadata = nock_schema_metadata(model);
    nock_schema *schema = nock_schema_create(fields, count, &metadata, &err);
    PyMem_Free(fields);
    return nock_py_wrap_schema(schema, &err);
}

/* A schema of the values behind a dictionary or runs, or None for any other field. */
FUNCTION(decoded_schema) {
    const nock_field *field;
    if (!PyArg_ParseTuple(args, "O&", nock_py_field, &field)) return NULL;
    nock_field decoded = *field;
    decoded.type = nock_type_get_id(field->type) == NOCK_RUN_END_ENCODED
                       ? nock_type_field(field->type, 1)->type
                       : nock_type_values(field->type);
    if (!decoded.type) return Py_NewRef(Py_None);
    decoded.not_null = false;
    nock_error err = {0};
    return nock_py_wrap_schema(nock_schema_create(&decoded, 1, NULL, &err), &err);
}

/* The same columns under a schema that differs in its names. */
FUNCTION(batch_renamed) {
    nock_batch *batch;
    nock_schema *schema;
    if (!PyArg_ParseTuple(args, "O&O&", nock_py_batch, &batch, nock_py_schema, &schema))
        return NULL;
    int64_t count = nock_schema_field_count(schema);
    int64_t *indices = PyMem_Calloc((size_t)count + 1, sizeof *indices);
    if (!indices) return PyErr_NoMemory();
    for (int64_t i = 0; i < count; i++) indices[i] = i;
    nock_error err = {0};
    nock_batch *renamed = nock_batch_project(batch, schema, indices, &err);
    nock_batch *result = nock_batch_with_metadata(renamed, nock_batch_metadata(batch), &err);
    nock_batch_release(renamed);
    PyMem_Free(indices);
    return nock_py_wrap_batch(result, &err);
}

nock_batch *nock_py_copy_rows(const nock_batch *batch, int64_t count, nock_error *err) {
    nock_builder *builder = nock_builder_create(nock_schema_type(nock_batch_schema(batch)), err);
    nock_append_array(builder, nock_batch_array(batch), 0, count, err);
    nock_array *rows = nock_builder_finish(builder, err);
    nock_batch *bare = nock_batch_from_array(nock_batch_schema(batch), rows, err);
    nock_batch *copy = nock_batch_with_metadata(bare, nock_batch_metadata(batch), err);
    nock_batch_release(bare);
    nock_array_release(rows);
    nock_builder_release(builder);
    return copy;
}

FUNCTION(batch_copy) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_batch *copy = nock_py_copy_rows(batch, nock_batch_length(batch), &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_batch(copy, &err);
}

FUNCTION(batch_slice) {
    nock_batch *batch;
    long long start, length;
    if (!PyArg_ParseTuple(args, "O&LL", nock_py_batch, &batch, &start, &length)) return NULL;
    nock_error err = {0};
    return nock_py_wrap_batch(nock_batch_slice(batch, start, length, &err), &err);
}

/* One batch with the rows of a tuple of them, which may be empty. */
FUNCTION(batch_concat) {
    nock_schema *schema;
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&O", nock_py_schema, &schema, &tuple)) return NULL;
    const nock_batch **batches = nock_py_items(tuple, nock_py_batch);
    if (!batches) return NULL;
    Py_ssize_t count = PyTuple_Size(tuple);
    nock_error err = {0};
    nock_batch *batch;
    PyThreadState *thread = PyEval_SaveThread();
    if (count) {
        batch = count == 1 ? nock_batch_retain(*batches) : nock_batch_concat(batches, count, &err);
    } else {
        nock_builder *builder = nock_builder_create(nock_schema_type(schema), &err);
        nock_array *rows = nock_builder_finish(builder, &err);
        batch = nock_batch_from_array(schema, rows, &err);
        nock_array_release(rows);
        nock_builder_release(builder);
    }
    PyEval_RestoreThread(thread);
    PyMem_Free(batches);
    return nock_py_wrap_batch(batch, &err);
}

FUNCTION(batch_take) {
    nock_batch *batch;
    nock_array *indices;
    if (!PyArg_ParseTuple(args, "O&O&", nock_py_batch, &batch, nock_py_array, &indices))
        return NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_batch *taken = nock_batch_take(batch, indices, &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_batch(taken, &err);
}

/* Like the library's adapters, the functions below use their streams up. */

FUNCTION(stream_select) {
    PyObject *handle, *columns;
    if (!PyArg_ParseTuple(args, "OO", &handle, &columns)) return NULL;
    const char **names = nock_py_strings(columns);
    nock_stream *stream = names ? nock_py_take_stream(handle) : NULL;
    nock_error err = {0};
    PyObject *result =
        stream ? nock_py_wrap_stream(nock_stream_select(stream, names, &err), &err) : NULL;
    PyMem_Free(names);
    return result;
}

FUNCTION(schema_after_rename) {
    nock_schema *schema;
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&O", nock_py_schema, &schema, &tuple)) return NULL;
    const char **names = nock_py_strings(tuple);
    if (!names) return NULL;
    nock_error err = {0};
    nock_stream *stream =
        nock_stream_rename_all(nock_stream_of(schema, NULL, 0, &err), names, &err);
    PyMem_Free(names);
    nock_schema *result = nock_schema_retain(nock_stream_schema(stream));
    nock_stream_release(stream);
    return nock_py_wrap_schema(result, &err);
}

/* The schema for a range of `total` rows, or for rows picked otherwise if no range is given, and
 * whether that loses a named pandas index. */
FUNCTION(schema_for_rows) {
    nock_schema *schema;
    long long total = 0, start = 0, stop = 0;
    if (!PyArg_ParseTuple(args, "O&|LLL", nock_py_schema, &schema, &total, &start, &stop))
        return NULL;
    const nock_row_range range = {start, stop}, *rows = PyTuple_Size(args) > 1 ? &range : NULL;
    nock_error err = {0};
    bool loses_index;
    PyObject *result =
        nock_py_wrap_schema(nock_schema_for_rows(schema, rows, total, &loses_index, &err), &err);
    return result ? Py_BuildValue("NN", result, PyBool_FromLong(loses_index)) : NULL;
}

static const nock_type *decoded_type(const nock_type *type) {
    nock_type_id id = nock_type_get_id(type);
    if (id == NOCK_DICTIONARY) return decoded_type(nock_type_values(type));
    return id == NOCK_RUN_END_ENCODED ? decoded_type(nock_type_field(type, 1)->type) : type;
}

static bool is_named_alike(const nock_field *a, const nock_field *b) {
    return a->name_size == b->name_size && memcmp(a->name, b->name, (size_t)a->name_size) == 0;
}

/* The child of `given` that a cast makes child `i` of `wanted` from, or NULL. */
static const nock_field *source_field(const nock_type *given, const nock_type *wanted, int64_t i,
                                      bool by_name) {
    const nock_field *field = nock_type_field(wanted, i);
    int64_t count = nock_type_field_count(given);
    if (!by_name) return i < count ? nock_type_field(given, i) : NULL;
    for (int64_t k = 0; k < count; k++) {
        const nock_field *other = nock_type_field(given, (i + k) % count);
        if (is_named_alike(field, other)) return other;
    }
    return NULL;
}

/* `column` is NULL for the rows themselves. */
static void compare_zones(const nock_type *given, const nock_type *wanted, const char *column,
                          bool is_map_entry, nock_error *err) {
    given = decoded_type(given);
    wanted = decoded_type(wanted);
    nock_type_id from = nock_type_get_id(given), to = nock_type_get_id(wanted);
    if (from == NOCK_TIMESTAMP && to == NOCK_TIMESTAMP &&
        !nock_type_zone(given) != !nock_type_zone(wanted))
        nock_fail(err, NOCK_SCHEMA_DIFFERS,
                  "column \"%s\": its timestamps have %s; cast it first if they are meant as UTC",
                  column,
                  nock_type_zone(given) ? "a zone, but the schema's have none"
                                        : "no zone, but the schema's have one");
    for (int64_t i = 0; i < nock_type_field_count(wanted) && !err->code; i++) {
        const nock_field *field = nock_type_field(wanted, i);
        const nock_field *source =
            source_field(given, wanted, i, to == NOCK_STRUCT && !is_map_entry);
        if (source)
            compare_zones(source->type, field->type, column ? column : field->name,
                          from == NOCK_MAP || to == NOCK_MAP, err);
    }
}

/* Fails if a cast would give timestamps a zone or take theirs away, which changes their meaning. */
FUNCTION(check_zones) {
    nock_schema *given, *wanted;
    if (!PyArg_ParseTuple(args, "O&O&", nock_py_schema, &given, nock_py_schema, &wanted))
        return NULL;
    nock_error err = {0};
    compare_zones(nock_schema_type(given), nock_schema_type(wanted), NULL, false, &err);
    return err.code ? nock_py_raise(&err) : Py_NewRef(Py_None);
}

FUNCTION(stream_cast) {
    PyObject *handle;
    nock_schema *schema;
    int round, fill_missing = false;
    if (!PyArg_ParseTuple(args, "OO&p|p", &handle, nock_py_schema, &schema, &round, &fill_missing))
        return NULL;
    nock_stream *stream = nock_py_take_stream(handle);
    if (!stream) return NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    stream = nock_stream_cast(
        stream, schema, &(nock_cast_options){.round = round, .fill_missing = fill_missing}, &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_stream(stream, &err);
}

FUNCTION(stream_chain) {
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O", &tuple)) return NULL;
    nock_stream **streams = nock_py_items(tuple, nock_py_stream);
    if (!streams) return NULL;
    Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t i = 0; i < count; i++) nock_py_take_stream(PyTuple_GetItem(tuple, i));
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_stream *stream = nock_stream_chain(streams, count, NULL, &err);
    PyEval_RestoreThread(thread);
    PyMem_Free(streams);
    return nock_py_wrap_stream(stream, &err);
}

typedef struct interruptible {
    nock_stream *stream;
    nock_py_work *work;
} interruptible;

static nock_batch *next_unless_interrupted(void *context, nock_error *err) {
    interruptible *self = context;
    return nock_py_check_signals(self->work, err) ? nock_stream_next(self->stream, err) : NULL;
}

/* A stream of the summary's one batch. */
FUNCTION(summarize) {
    nock_stream *stream;
    nock_summary_options options = {0};
    if (!PyArg_ParseTuple(args, "O&i", nock_py_stream, &stream, &options.threads)) return NULL;
    nock_error err = {0};
    nock_py_work work = {.thread = PyEval_SaveThread()};
    nock_stream *checked = nock_stream_create(nock_stream_schema(stream), next_unless_interrupted,
                                              NULL, &(interruptible){stream, &work}, &err);
    const nock_batch *summary = nock_summarize(checked, &options, &err);
    nock_stream *result = nock_stream_of(nock_batch_schema(summary), &summary, 1, &err);
    nock_batch_release(summary);
    nock_stream_release(checked);
    PyEval_RestoreThread(work.thread);
    return nock_py_wrap_stream(result, &err);
}

PyMethodDef nock_py_transform_functions[] = {
    ENTRY(schema_of),   ENTRY(decoded_schema),  ENTRY(batch_renamed),
    ENTRY(batch_slice), ENTRY(batch_copy),      ENTRY(batch_concat),
    ENTRY(batch_take),  ENTRY(stream_select),   ENTRY(schema_after_rename),
    ENTRY(stream_cast), ENTRY(check_zones),     ENTRY(stream_chain),
    ENTRY(summarize),   ENTRY(schema_for_rows), {0}};
