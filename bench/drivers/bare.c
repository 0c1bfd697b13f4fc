/* The least that making Python's objects can cost: plain loops over values that have no nulls, with
 * the interpreter's full C API. modules.py calls them through ctypes. */
#include <Python.h>

#define DEFINE_LOOP(name, type, object)                                                            \
    PyObject *name(const type *values, const char *data, Py_ssize_t count) {                       \
        (void)data;                                                                                \
        PyObject *list = PyList_New(count);                                                        \
        for (Py_ssize_t i = 0; i < count; i++) PyList_SET_ITEM(list, i, object);                   \
        return list;                                                                               \
    }

DEFINE_LOOP(from_int64, int64_t, PyLong_FromLongLong(values[i]))
DEFINE_LOOP(from_double, double, PyFloat_FromDouble(values[i]))
DEFINE_LOOP(from_bool, uint8_t, Py_NewRef(values[i / 8] >> i % 8 & 1 ? Py_True : Py_False))
DEFINE_LOOP(from_string, int32_t,
            PyUnicode_DecodeUTF8(data + values[i], values[i + 1] - values[i], NULL))
