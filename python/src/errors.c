/* nock's errors as exceptions, and exceptions as nock's errors. */
#include "binding.h"

#include <errno.h>
#include <stdlib.h>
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
    return PyModule_AddObjectRef(module, name + strlen("nock."), exceptions[code]) == 0 &&
           PyObject_SetAttrString(exceptions[code], "detail", Py_None) == 0;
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

/* What to do about an error, where that is an option of this module. */
static const char *advice(nock_detail detail) {
    if (detail == NOCK_FIELD_MISSING) return "; when reading or writing, unify=True fills in nulls";
    return detail == NOCK_METADATA_DIFFERS ? "; to leave a key out, give drop_metadata=[KEY]" : "";
}

PyObject *nock_py_message(const char *text, const char *ending) {
    PyObject *message = PyUnicode_FromFormat("%s%s", text, ending);
    if (!message || !strstr(text, "--")) return message;
    return nock_py_call("nock._advice", "with_keywords", "(N)", message);
}

static PyObject *new_exception(const nock_error *err) {
    PyObject *message = nock_py_message(err->message, advice(err->detail));
    PyObject *exception = err->os_error
                              ? PyObject_CallFunction(PyExc_OSError, "iN", err->os_error, message)
                              : PyObject_CallFunction(exceptions[err->code], "N", message);
    if (!exception) return NULL;
    PyObject *detail = Py_BuildValue("z", err->detail ? nock_detail_name(err->detail) : NULL);
    if (!detail || PyObject_SetAttrString(exception, "detail", detail) < 0) Py_CLEAR(exception);
    Py_XDECREF(detail);
    return exception;
}

PyObject *nock_py_raise(const nock_error *err) {
    PyObject *state = PyThreadState_GetDict();
    PyObject *exception = err->os_error == ECANCELED ? PyDict_GetItemString(state, KEPT) : NULL;
    if (exception) {
        Py_INCREF(exception);
        PyDict_DelItemString(state, KEPT);
    } else {
        exception = new_exception(err);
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

bool nock_py_check_signals(nock_py_work *work, nock_error *err) {
    struct timespec time = {0};
    (void)timespec_get(&time, TIME_UTC);
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    /* The clock can be set back, so a difference in either direction counts. */
    if (!err->code && llabs(now - work->checked_ms) >= SIGNAL_INTERVAL_MS) {
        work->checked_ms = now;
        PyEval_RestoreThread(work->thread);
        if (PyErr_CheckSignals() < 0) nock_py_fail(err);
        work->thread = PyEval_SaveThread();
    }
    return !err->code;
}
