/* nock's errors as exceptions, and exceptions as nock's errors. */
#include "binding.h"

#include <errno.h>
#include <time.h>

/* An exception that passes through nock waits under this key in its thread's state, while the error
 * that stands for it carries ECANCELED. */
#define KEPT "nock.exception"

/* Getting the GIL back from a busy thread takes 5 ms, so signals are checked by the clock. */
#define SIGNAL_INTERVAL_MS 100

static PyObject *exceptions[NOCK_NO_MEMORY + 1];

static bool add_exception(PyObject *module, nock_code code, const char *name, PyObject *base,
                          const char *doc) {
    exceptions[code] = PyErr_NewExceptionWithDoc(name, doc, base, NULL);
    return PyModule_AddObjectRef(module, name + strlen("nock."), exceptions[code]) == 0;
}

bool nock_py_add_exceptions(PyObject *module) {
    exceptions[NOCK_IO] = PyExc_OSError;
    exceptions[NOCK_NO_MEMORY] = PyExc_MemoryError;
    return add_exception(module, NOCK_MISUSE, "nock.Error", PyExc_ValueError,
                         "nock cannot do what was asked.") &&
           add_exception(module, NOCK_INVALID, "nock.InvalidError", exceptions[NOCK_MISUSE],
                         "The data breaks the Arrow format or does not fit its type.") &&
           add_exception(module, NOCK_TRUNCATED, "nock.TruncatedError", exceptions[NOCK_INVALID],
                         "The input ends early.") &&
           add_exception(module, NOCK_UNSUPPORTED, "nock.UnsupportedError", exceptions[NOCK_MISUSE],
                         "The data may be valid, but this build cannot handle it.") &&
           add_exception(module, NOCK_LIMIT, "nock.LimitError", exceptions[NOCK_MISUSE],
                         "A size passed one of nock's limits.");
}

PyObject *nock_py_raise(const nock_error *err) {
    PyObject *state = PyThreadState_GetDict();
    PyObject *exception = err->os_error == ECANCELED ? PyDict_GetItemString(state, KEPT) : NULL;
    if (exception) {
        Py_INCREF(exception);
        PyDict_DelItemString(state, KEPT);
    } else if (err->os_error) {
        exception = PyObject_CallFunction(PyExc_OSError, "is", err->os_error, err->message);
    } else {
        exception = PyObject_CallFunction(exceptions[err->code], "s", err->message);
    }
    if (exception) PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

bool nock_py_fail(nock_error *err) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback) PyException_SetTraceback(exception, traceback);
    PyDict_SetItemString(PyThreadState_GetDict(), KEPT, exception);

    /* The text is all that another library gets when it reads from an exported stream. */
    PyObject *repr = PyObject_Repr(exception);
    const char *text = repr ? PyUnicode_AsUTF8AndSize(repr, NULL) : NULL;
    nock_fail_os(err, ECANCELED, "%s", text ? text : "a Python exception");
    PyErr_Clear();
    Py_XDECREF(repr);
    Py_XDECREF(type);
    Py_XDECREF(exception);
    Py_XDECREF(traceback);
    return false;
}

bool nock_py_check_signals(int64_t *due, nock_error *err) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (!err->code && now >= *due) {
        *due = now + SIGNAL_INTERVAL_MS;
        PyGILState_STATE gil = PyGILState_Ensure();
        if (PyErr_CheckSignals() < 0) nock_py_fail(err);
        PyGILState_Release(gil);
    }
    return !err->code;
}
