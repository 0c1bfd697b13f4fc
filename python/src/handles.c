/* Who keeps what alive: nock objects in Python capsules, and Python objects held by nock. */
#include "binding.h"

#include <stdatomic.h>

/* The last array that points into a Python object can be released on another library's thread,
 * while the thread that has the GIL waits for that one. So a release never takes the GIL: it leaves
 * the hold on this list, for the next thread that has it. */
static _Atomic(nock_py_hold *) released;

/* The capsules that are being destroyed. Each empties the list afterwards, so no other call need be
 * asked for meanwhile. */
static atomic_int destroying;

static int drop_released(void *Py_UNUSED(unused)) {
    if (!atomic_load(&released)) return 0;
    for (nock_py_hold *hold = atomic_exchange(&released, NULL), *next; hold; hold = next) {
        next = hold->next;
        Py_DECREF(hold->object);
        PyMem_Free(hold);
    }
    return 0;
}

nock_py_hold *nock_py_hold_create(PyObject *object) {
    nock_py_hold *hold = PyMem_Malloc(sizeof *hold);
    if (!hold) return (void *)PyErr_NoMemory();
    hold->object = Py_NewRef(object);
    return hold;
}

void nock_py_hold_release(void *context) {
    nock_py_hold *hold = context;
    hold->next = atomic_load(&released);
    while (!atomic_compare_exchange_weak(&released, &hold->next, hold)) {
    }
    if (!atomic_load(&destroying) && Py_IsInitialized()) Py_AddPendingCall(drop_released, NULL);
}

/* A stream may wait for threads as it ends: nock's own, or those of the library behind it. */
static void release_stream(nock_stream *stream) {
    PyThreadState *thread = PyEval_SaveThread();
    nock_stream_release(stream);
    PyEval_RestoreThread(thread);
}

#define DEFINE_HANDLE(kind, release)                                                               \
    static void destroy_##kind(PyObject *capsule) {                                                \
        destroying++;                                                                              \
        release(PyCapsule_GetPointer(capsule, "nock." #kind));                                     \
        destroying--;                                                                              \
        drop_released(NULL);                                                                       \
    }                                                                                              \
    PyObject *nock_py_wrap_##kind(nock_##kind *object, const nock_error *err) {                    \
        PyObject *capsule = NULL;                                                                  \
        if (!err->code) capsule = PyCapsule_New(object, "nock." #kind, destroy_##kind);            \
        if (!capsule) release(object);                                                             \
        return err->code ? nock_py_raise(err) : capsule;                                           \
    }                                                                                              \
    int nock_py_##kind(PyObject *capsule, void *out) {                                             \
        nock_##kind *object = PyCapsule_GetPointer(capsule, "nock." #kind);                        \
        memcpy(out, &object, sizeof object);                                                       \
        return object != NULL;                                                                     \
    }

DEFINE_HANDLE(schema, nock_schema_release)
DEFINE_HANDLE(batch, nock_batch_release)
DEFINE_HANDLE(array, nock_array_release)
DEFINE_HANDLE(stream, release_stream)
DEFINE_HANDLE(reader, nock_reader_release)

int nock_py_field(PyObject *pair, void *out) {
    nock_schema *schema;
    long long i;
    if (!PyArg_Parse(pair, "(O&L)", nock_py_schema, &schema, &i)) return 0;
    const nock_field *field = nock_schema_field(schema, i);
    if (!field) PyErr_Format(PyExc_IndexError, "there is no column %lld", i);
    *(const nock_field **)out = field;
    return field != NULL;
}

int nock_py_bytes(PyObject *object, void *out) {
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(object, &data, &size) < 0) return 0;
    *(nock_bytes *)out = (nock_bytes){data, size};
    return 1;
}

nock_stream *nock_py_take_stream(PyObject *capsule) {
    nock_stream *stream;
    if (!nock_py_stream(capsule, &stream)) return NULL;
    PyCapsule_SetDestructor(capsule, NULL);
    PyCapsule_SetName(capsule, NULL);
    return stream;
}

void *nock_py_items(PyObject *tuple, int (*convert)(PyObject *, void *)) {
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0) return NULL;
    void **items = PyMem_Calloc((size_t)count + 1, sizeof *items);
    if (!items) return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (convert(PyTuple_GetItem(tuple, i), &items[i])) continue;
        PyMem_Free(items);
        return NULL;
    }
    return items;
}

int64_t nock_py_row_count(nock_batch *const *batches) {
    int64_t rows = 0;
    for (; *batches; batches++) {
        int64_t length = nock_batch_length(*batches);
        rows = length > INT64_MAX - rows ? INT64_MAX : rows + length;
    }
    return rows;
}

PyObject *nock_py_as_tuple(PyObject *list) {
    PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

PyObject *nock_py_name_bytes(PyObject *name) {
    if (PyUnicode_Check(name)) return PyUnicode_AsEncodedString(name, NULL, "surrogateescape");
    return PyErr_Format(PyExc_TypeError, "the name of a column must be a str, not %R", name);
}

static int as_string(PyObject *object, void *text) { return PyArg_Parse(object, "s", text); }

const char **nock_py_strings(PyObject *tuple) { return nock_py_items(tuple, as_string); }

PyObject *nock_py_text(char *text, const nock_error *err) {
    PyObject *result = err->code ? nock_py_raise(err) : PyUnicode_FromString(text);
    nock_free(text);
    return result;
}
