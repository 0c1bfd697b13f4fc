/* What the files of nock._nock share. The module is a set of functions over capsules that hold nock
 * objects; the classes that users see are written in Python on top of it. */
#ifndef NOCK_PYTHON_BINDING_H
#define NOCK_PYTHON_BINDING_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <nock/nock.h>

#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *args)
#define ENTRY(name)                                                                                \
    { #name, name, METH_VARARGS, NULL }

extern PyMethodDef nock_py_exchange_functions[], nock_py_inspect_functions[],
    nock_py_reader_functions[], nock_py_value_functions[], nock_py_writer_functions[];

/* errors.c */

bool nock_py_add_exceptions(PyObject *module);

/* Raises `err`, or the exception that nock_py_fail() kept for it, and returns NULL. */
PyObject *nock_py_raise(const nock_error *err);

/* Turns the exception that is set into `err`, keeps it for nock_py_raise(), and returns false. */
bool nock_py_fail(nock_error *err);

/* For work that runs without the GIL: now and then takes it to run Python's signal handlers, and
 * fails if one raises. `*due` starts as 0, which means at once. */
bool nock_py_check_signals(int64_t *due, nock_error *err);

/* handles.c */

/* Each takes over a reference and returns its capsule, or raises `err` if that is set. */
PyObject *nock_py_wrap_schema(nock_schema *object, const nock_error *err);
PyObject *nock_py_wrap_batch(nock_batch *object, const nock_error *err);
PyObject *nock_py_wrap_array(nock_array *object, const nock_error *err);
PyObject *nock_py_wrap_stream(nock_stream *object, const nock_error *err);
PyObject *nock_py_wrap_reader(nock_reader *object, const nock_error *err);

/* Converters for the `O&` of PyArg_ParseTuple, which lend what a capsule holds. */
int nock_py_schema(PyObject *capsule, void *out);
int nock_py_batch(PyObject *capsule, void *out);
int nock_py_array(PyObject *capsule, void *out);
int nock_py_stream(PyObject *capsule, void *out);
int nock_py_reader(PyObject *capsule, void *out);

/* The same for a pair of a schema and an index, which names a field. */
int nock_py_field(PyObject *pair, void *out);

/* Takes the stream out of its capsule, which is of no use afterwards. */
nock_stream *nock_py_take_stream(PyObject *capsule);

/* The items of a tuple, each through one of the converters, and a NULL. Use PyMem_Free() on it. */
void *nock_py_items(PyObject *tuple, int (*convert)(PyObject *, void *));

/* Text that nock allocated as a str, or `err` raised if it is set. It frees the text. */
PyObject *nock_py_text(char *text, const nock_error *err);

/* A reference to a Python object that any thread can drop, at any time, without the GIL. */
typedef struct nock_py_hold {
    PyObject *object;
    struct nock_py_hold *next;
} nock_py_hold;

nock_py_hold *nock_py_hold_create(PyObject *object);
void nock_py_hold_release(void *context);

#endif
