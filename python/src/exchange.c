/* The Arrow PyCapsule protocol, in both directions. */
#include "binding.h"

/* Defines new_NAME(&out), a capsule that owns a struct, which starts out marked released.
 * `releasable` points to the part of `content` that has the release callback. */
#define DEFINE_CAPSULE(name, Struct, releasable)                                                   \
    static void destroy_##name(PyObject *capsule) {                                                \
        struct Struct *content = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));        \
        if ((releasable)->release) (releasable)->release(releasable);                              \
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
        if (content && (releasable)->release) return 1;                                            \
        PyErr_SetString(PyExc_ValueError, "expected an unused " #name " capsule");                 \
        return 0;                                                                                  \
    }

DEFINE_CAPSULE(arrow_schema, ArrowSchema, content)
DEFINE_CAPSULE(arrow_array, ArrowArray, content)
DEFINE_CAPSULE(arrow_array_stream, ArrowArrayStream, content)
DEFINE_CAPSULE(arrow_device_array, ArrowDeviceArray, &content->array)
DEFINE_CAPSULE(arrow_device_array_stream, ArrowDeviceArrayStream, content)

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

FUNCTION(export_batch) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    struct ArrowArray *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_array(&out);
    if (capsule) nock_batch_export(batch, out, &err);
    return filled(capsule, &err);
}

/* A batch, or just its first column. */
FUNCTION(export_device_array) {
    nock_batch *batch;
    int first_column;
    if (!PyArg_ParseTuple(args, "O&p", nock_py_batch, &batch, &first_column)) return NULL;
    struct ArrowDeviceArray *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_device_array(&out);
    if (capsule && first_column) nock_array_export_device(nock_batch_column(batch, 0), out, &err);
    if (capsule && !first_column) nock_batch_export_device(batch, out, &err);
    return filled(capsule, &err);
}

FUNCTION(export_device_stream) {
    PyObject *handle;
    if (!PyArg_ParseTuple(args, "O", &handle)) return NULL;
    struct ArrowDeviceArrayStream *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_device_array_stream(&out);
    nock_stream *stream = capsule ? nock_py_take_stream(handle) : NULL;
    if (stream)
        nock_stream_export_device(stream, out, &err);
    else
        Py_CLEAR(capsule);
    return filled(capsule, &err);
}

typedef bool export_fn(nock_stream *stream, struct ArrowArrayStream *out, nock_error *err);

static PyObject *export_with(export_fn *export, PyObject *args) {
    PyObject *handle;
    if (!PyArg_ParseTuple(args, "O", &handle)) return NULL;
    struct ArrowArrayStream *out;
    nock_error err = {0};
    PyObject *capsule = new_arrow_array_stream(&out);
    nock_stream *stream = capsule ? nock_py_take_stream(handle) : NULL;
    if (stream)
        export(stream, out, &err);
    else
        Py_CLEAR(capsule);
    return filled(capsule, &err);
}

FUNCTION(export_stream) { return export_with(nock_stream_export, args); }

FUNCTION(export_chunks) { return export_with(nock_py_export_chunks, args); }

/* What Python knows of the producer. */
enum { HINT_NONE, HINT_SEEMS_COLUMN, HINT_IS_COLUMN };

/* The protocol gives a table and a struct column the same form. A table's struct is seldom marked
 * nullable, and then it has no name. The hint settles what that leaves open. */
static bool is_table(const struct ArrowSchema *schema, int hint) {
    if (hint == HINT_IS_COLUMN || !schema->format || strcmp(schema->format, "+s") != 0)
        return false;
    bool is_named = schema->name && schema->name[0];
    return !(schema->flags & ARROW_FLAG_NULLABLE) || !(is_named || hint == HINT_SEEMS_COLUMN);
}

static nock_schema *import_as(bool table, struct ArrowSchema *in, nock_error *err) {
    return table ? nock_schema_import(in, err) : nock_field_import(in, err);
}

static nock_batch *import_column(struct ArrowDeviceArray *in, const nock_schema *schema,
                                 nock_error *err) {
    const nock_field *field = nock_schema_field(schema, 0);
    const nock_array *column = nock_array_import_device(in, field ? field->type : NULL, NULL, err);
    nock_batch *batch = nock_batch_create(schema, &column, nock_array_length(column), err);
    nock_array_release(column);
    return batch;
}

FUNCTION(import_schema) {
    struct ArrowSchema *in;
    int hint;
    if (!PyArg_ParseTuple(args, "O&i", as_arrow_schema, &in, &hint)) return NULL;
    nock_error err = {0};
    return nock_py_wrap_schema(import_as(is_table(in, hint), in, &err), &err);
}

/* Moves the array out of a capsule of either kind. A plain array is one on the CPU. */
static bool take_array(PyObject *capsule, struct ArrowDeviceArray *out) {
    struct ArrowDeviceArray *device;
    struct ArrowArray *plain;
    if (PyCapsule_IsValid(capsule, "arrow_device_array")) {
        if (!as_arrow_device_array(capsule, &device)) return false;
        *out = *device;
        plain = &device->array;
    } else {
        if (!as_arrow_array(capsule, &plain)) return false;
        *out = (struct ArrowDeviceArray){
            .array = *plain, .device_id = -1, .device_type = ARROW_DEVICE_CPU};
    }
    plain->release = NULL;
    return true;
}

FUNCTION(import_array) {
    struct ArrowSchema *type;
    PyObject *capsule;
    struct ArrowDeviceArray in;
    int hint;
    if (!PyArg_ParseTuple(args, "(O&O)i", as_arrow_schema, &type, &capsule, &hint) ||
        !take_array(capsule, &in))
        return NULL;
    nock_error err = {0};
    bool table = is_table(type, hint ? hint : in.array.null_count > 0);
    nock_schema *schema = import_as(table, type, &err);

    PyThreadState *thread = PyEval_SaveThread();
    const nock_batch *batch = table ? nock_batch_import_device(&in, schema, NULL, &err)
                                    : import_column(&in, schema, &err);
    nock_stream *stream = nock_stream_of(schema, &batch, 1, &err);
    nock_batch_release(batch);
    nock_schema_release(schema);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_stream(stream, &err);
}

/* If the producer cannot give its schema, nock_stream_import() asks again and reports that. */
static nock_stream *import_any_stream(struct ArrowArrayStream *in, int hint, nock_error *err) {
    struct ArrowSchema type = {0};
    if (in->get_schema && in->get_next && in->get_schema(in, &type) == 0 && type.release) {
        bool table = is_table(&type, hint);
        type.release(&type);
        if (!table && !nock_py_chunks_to_batches(in, err)) return NULL;
    }
    return nock_stream_import(in, NULL, err);
}

FUNCTION(import_stream) {
    struct ArrowArrayStream *lent;
    int hint;
    if (!PyArg_ParseTuple(args, "O&i", as_arrow_array_stream, &lent, &hint)) return NULL;
    struct ArrowArrayStream in = *lent;
    lent->release = NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_stream *stream = import_any_stream(&in, hint, &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_stream(stream, &err);
}

FUNCTION(import_device_stream) {
    struct ArrowDeviceArrayStream *lent;
    if (!PyArg_ParseTuple(args, "O&", as_arrow_device_array_stream, &lent)) return NULL;
    struct ArrowDeviceArrayStream in = *lent;
    lent->release = NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_stream *stream = nock_stream_import_device(&in, NULL, &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_stream(stream, &err);
}

PyMethodDef nock_py_exchange_functions[] = {ENTRY(export_schema),
                                            ENTRY(export_field),
                                            ENTRY(export_array),
                                            ENTRY(export_batch),
                                            ENTRY(export_stream),
                                            ENTRY(export_chunks),
                                            ENTRY(import_schema),
                                            ENTRY(import_array),
                                            ENTRY(import_stream),
                                            ENTRY(import_device_stream),
                                            ENTRY(export_device_array),
                                            ENTRY(export_device_stream),
                                            {0}};
