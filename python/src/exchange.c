/* The Arrow PyCapsule protocol, in both directions. */
#include "binding.h"

#include <errno.h>
#include <stdlib.h>

/* Defines new_NAME(&out), a capsule that owns a struct, which starts out marked released. */
#define DEFINE_CAPSULE(name, Struct)                                                               \
    static void destroy_##name(PyObject *capsule) {                                                \
        struct Struct *content = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));        \
        if (content->release) content->release(content);                                           \
        PyMem_Free(content);                                                                       \
    }                                                                                              \
    static PyObject *new_##name(struct Struct **out) {                                             \
        *out = PyMem_Calloc(1, sizeof **out);                                                      \
        PyObject *capsule = *out ? PyCapsule_New(*out, #name, destroy_##name) : PyErr_NoMemory();  \
        if (!capsule) PyMem_Free(*out);                                                            \
        return capsule;                                                                            \
    }                                                                                              \
    /* An `O&` converter that lends the struct of a capsule which has not been consumed. */        \
    static int as_##name(PyObject *capsule, void *out) {                                           \
        struct Struct *content = PyCapsule_GetPointer(capsule, #name);                             \
        *(struct Struct **)out = content;                                                          \
        if (content && content->release) return 1;                                                 \
        PyErr_SetString(PyExc_ValueError, "expected an unused " #name " capsule");                 \
        return 0;                                                                                  \
    }

DEFINE_CAPSULE(arrow_schema, ArrowSchema)
DEFINE_CAPSULE(arrow_array, ArrowArray)
DEFINE_CAPSULE(arrow_array_stream, ArrowArrayStream)

static PyObject *filled(PyObject *capsule, const nock_error *err) {
    if (!err->code) return capsule;
    Py_XDECREF(capsule);
    return nock_py_raise(err);
}

FUNCTION(export_schema) {
    nock_schema *schema;
    if (!PyArg_ParseTuple(args, "O&", nock_py_schema, &schema)) return NULL;
    struct ArrowSchema *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_schema(&out);
    if (capsule) nock_schema_export(schema, out, &err);
    return filled(capsule, &err);
}

FUNCTION(export_field) {
    const nock_field *field;
    if (!PyArg_ParseTuple(args, "O&", nock_py_field, &field)) return NULL;
    struct ArrowSchema *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_schema(&out);
    if (capsule) nock_field_export(field, out, &err);
    return filled(capsule, &err);
}

FUNCTION(export_array) {
    nock_array *array;
    if (!PyArg_ParseTuple(args, "O&", nock_py_array, &array)) return NULL;
    struct ArrowArray *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_array(&out);
    if (capsule) nock_array_export(array, out, &err);
    return filled(capsule, &err);
}

FUNCTION(export_stream) {
    PyObject *handle;
    if (!PyArg_ParseTuple(args, "O", &handle)) return NULL;
    struct ArrowArrayStream *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_array_stream(&out);
    nock_stream *stream = capsule ? nock_py_take_stream(handle) : NULL;
    if (stream)
        nock_stream_export(stream, out, &err);
    else
        Py_CLEAR(capsule);
    return filled(capsule, &err);
}

/* The protocol's chunked column is a stream of bare arrays, where nock's streams hold batches. */
typedef struct chunks {
    nock_stream *batches; /* of the one column */
    nock_error err;
} chunks;

static int chunks_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    chunks *self = stream->private_data;
    const nock_field *field = nock_schema_field(nock_stream_schema(self->batches), 0);
    return nock_field_export(field, out, &self->err) ? 0 : EINVAL;
}

static int chunks_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    chunks *self = stream->private_data;
    nock_batch *batch = nock_stream_next(self->batches, &self->err);
    out->release = NULL;
    if (batch) nock_array_export(nock_batch_column(batch, 0), out, &self->err);
    nock_batch_release(batch);
    return self->err.code ? EINVAL : 0;
}

static const char *chunks_error(struct ArrowArrayStream *stream) {
    return ((chunks *)stream->private_data)->err.message;
}

static void chunks_release(struct ArrowArrayStream *stream) {
    nock_stream_release(((chunks *)stream->private_data)->batches);
    free(stream->private_data);
    stream->release = NULL;
}

FUNCTION(export_chunks) {
    PyObject *handle;
    if (!PyArg_ParseTuple(args, "O", &handle)) return NULL;
    struct ArrowArrayStream *out;
    chunks *self = calloc(1, sizeof *self);
    PyObject *capsule = self ? new_arrow_array_stream(&out) : PyErr_NoMemory();
    if (!self || !capsule) {
        free(self);
        return NULL;
    }
    *out =
        (struct ArrowArrayStream){chunks_schema, chunks_next, chunks_error, chunks_release, self};
    self->batches = nock_py_take_stream(handle);
    if (!self->batches) Py_CLEAR(capsule);
    return capsule;
}

/* A struct is a table, and any other type is the one column of a table. */
static bool is_table(const struct ArrowSchema *schema) {
    return schema->format && strcmp(schema->format, "+s") == 0;
}

static nock_schema *import_table_schema(struct ArrowSchema *in, nock_error *err) {
    return is_table(in) ? nock_schema_import(in, err) : nock_field_import(in, err);
}

static nock_batch *import_column(struct ArrowArray *in, const nock_schema *schema,
                                 nock_error *err) {
    const nock_field *field = nock_schema_field(schema, 0);
    const nock_array *column = nock_array_import(in, field ? field->type : NULL, NULL, err);
    nock_batch *batch = nock_batch_create(schema, &column, nock_array_length(column), err);
    nock_array_release(column);
    return batch;
}

FUNCTION(import_schema) {
    struct ArrowSchema *in;
    if (!PyArg_ParseTuple(args, "O&", as_arrow_schema, &in)) return NULL;
    nock_error err = {0};
    return nock_py_wrap_schema(import_table_schema(in, &err), &err);
}

FUNCTION(import_array) {
    struct ArrowSchema *type;
    struct ArrowArray *lent;
    if (!PyArg_ParseTuple(args, "(O&O&)", as_arrow_schema, &type, as_arrow_array, &lent))
        return NULL;
    struct ArrowArray in = *lent;
    lent->release = NULL;
    nock_error err = {0};
    bool table = is_table(type);
    nock_schema *schema = import_table_schema(type, &err);

    PyThreadState *thread = PyEval_SaveThread();
    const nock_batch *batch =
        table ? nock_batch_import(&in, schema, NULL, &err) : import_column(&in, schema, &err);
    nock_stream *stream = nock_stream_of(schema, &batch, 1, &err);
    nock_batch_release(batch);
    nock_schema_release(schema);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_stream(stream, &err);
}

typedef struct foreign_chunks {
    struct ArrowArrayStream in;
    nock_schema *schema;
} foreign_chunks;

static nock_batch *next_foreign_chunk(void *context, nock_error *err) {
    foreign_chunks *self = context;
    struct ArrowArray chunk = {0};
    int status = self->in.get_next(&self->in, &chunk);
    if (status == 0) return chunk.release ? import_column(&chunk, self->schema, err) : NULL;
    const char *message = self->in.get_last_error(&self->in);
    nock_fail_os(err, status, "%s", message ? message : "the producer failed");
    return NULL;
}

static void release_foreign_chunks(void *context) {
    foreign_chunks *self = context;
    self->in.release(&self->in);
    nock_schema_release(self->schema);
    free(self);
}

static nock_stream *import_any_stream(struct ArrowArrayStream *in, nock_error *err) {
    struct ArrowSchema type = {0};
    if (in->get_schema(in, &type) != 0 || !type.release) return nock_stream_import(in, NULL, err);
    if (is_table(&type)) {
        type.release(&type);
        return nock_stream_import(in, NULL, err);
    }
    foreign_chunks *self = malloc(sizeof *self);
    if (!self) {
        type.release(&type);
        in->release(in);
        nock_fail(err, NOCK_NO_MEMORY, "out of memory");
        return NULL;
    }
    *self = (foreign_chunks){*in, nock_field_import(&type, err)};
    return nock_stream_create(self->schema, next_foreign_chunk, release_foreign_chunks, self, err);
}

FUNCTION(import_stream) {
    struct ArrowArrayStream *lent;
    if (!PyArg_ParseTuple(args, "O&", as_arrow_array_stream, &lent)) return NULL;
    struct ArrowArrayStream in = *lent;
    lent->release = NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_stream *stream = import_any_stream(&in, &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_stream(stream, &err);
}

PyMethodDef nock_py_exchange_functions[] = {
    ENTRY(export_schema), ENTRY(export_field),  ENTRY(export_array),
    ENTRY(export_stream), ENTRY(export_chunks), ENTRY(import_schema),
    ENTRY(import_array),  ENTRY(import_stream), {0}};
