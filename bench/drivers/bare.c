/* The least that making and reading Python's objects can cost: plain loops with the interpreter's
 * full C API. modules.py calls them through ctypes. */
#include <Python.h>

#include <datetime.h>

void start(void) { PyDateTime_IMPORT; }

/* Making objects, of values that have no nulls */

/* Decoding is left out: every text is taken for ASCII. */
static PyObject *new_text(const char *bytes, Py_ssize_t size) {
    PyObject *text = PyUnicode_New(size, 127);
    memcpy(PyUnicode_1BYTE_DATA(text), bytes, (size_t)size);
    return text;
}

static PyObject *new_time(uint64_t microseconds) {
    unsigned seconds = (unsigned)(microseconds / 1000000);
    return PyTime_FromTime(seconds / 3600, seconds / 60 % 60, seconds % 60, microseconds % 1000000);
}

/* The calendar is left out: every value lies on one day. */
static PyObject *new_datetime(uint64_t microseconds) {
    unsigned seconds = (unsigned)(microseconds / 1000000);
    return PyDateTime_FromDateAndTime(2024, 1, 1, seconds / 3600 % 24, seconds / 60 % 60,
                                      seconds % 60, microseconds % 1000000);
}

#define DEFINE_LOOP(name, type, object)                                                            \
    PyObject *name(const type *values, const char *data, Py_ssize_t count) {                       \
        (void)data;                                                                                \
        PyObject *list = PyList_New(count);                                                        \
        for (Py_ssize_t i = 0; i < count; i++) PyList_SET_ITEM(list, i, object);                   \
        return list;                                                                               \
    }

DEFINE_LOOP(from_int64, int64_t, PyLong_FromLongLong(values[i]))
DEFINE_LOOP(from_double, double, PyFloat_FromDouble(values[i]))
DEFINE_LOOP(from_string, int32_t, new_text(data + values[i], values[i + 1] - values[i]))
DEFINE_LOOP(from_time64, uint64_t, new_time(values[i]))
DEFINE_LOOP(from_timestamp, uint64_t, new_datetime(values[i]))

/* The lists of the nested table. `buffers` has their offsets, and then those of `sku`, its text,
 * the counts, and the validity and values of `price`. `model` is a dict of the three keys. */
PyObject *from_list(const void *const *buffers, PyObject *model, Py_ssize_t count) {
    const int32_t *starts = buffers[0], *cuts = buffers[1], *counts = buffers[3];
    const char *text = buffers[2];
    const uint8_t *has_price = buffers[4];
    const double *prices = buffers[5];
    PyObject *keys[3], *lists = PyList_New(count);
    for (Py_ssize_t at = 0, k = 0; k < 3; k++) PyDict_Next(model, &at, &keys[k], NULL);
    PyGC_Disable();
    for (Py_ssize_t row = 0; row < count; row++) {
        PyObject *list = PyList_New(starts[row + 1] - starts[row]);
        for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
            PyObject *values[] = {
                new_text(text + cuts[i], cuts[i + 1] - cuts[i]), PyLong_FromLong(counts[i]),
                has_price[i / 8] >> i % 8 & 1 ? PyFloat_FromDouble(prices[i]) : Py_NewRef(Py_None)};
            PyObject *dict = PyDict_Copy(model);
            for (int k = 0; k < 3; k++) {
                PyDict_SetItem(dict, keys[k], values[k]);
                Py_DECREF(values[k]);
            }
            PyList_SET_ITEM(list, i - starts[row], dict);
        }
        PyList_SET_ITEM(lists, row, list);
    }
    PyGC_Enable();
    return lists;
}

/* Reading objects */

static inline char *put(char *out, const void *bytes, size_t size) {
    return (char *)memcpy(out, bytes, size) + size;
}

static inline char *put_text(char *out, PyObject *text) {
    if (PyUnicode_IS_COMPACT_ASCII(text))
        return put(out, PyUnicode_DATA(text), (size_t)PyUnicode_GET_LENGTH(text));
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &size);
    return put(out, bytes, (size_t)size);
}

static char *read_items(PyObject *container, char *out);

/* A Decimal shows its digits only as text. */
static inline char *read_object(PyObject *value, char *out) {
    PyTypeObject *class_ = Py_TYPE(value);
    if (class_ == &PyFloat_Type) return put(out, &(double){PyFloat_AS_DOUBLE(value)}, 8);
    if (class_ == &PyLong_Type) return put(out, &(long){PyLong_AsLong(value)}, 8);
    if (class_ == &PyUnicode_Type) return put_text(out, value);
    if (class_ == &PyList_Type || class_ == &PyDict_Type) return read_items(value, out);
    if (class_ == &PyBool_Type || value == Py_None) return put(out, &(char){value == Py_True}, 1);
    if (PyDateTime_CheckExact(value)) return put(out, ((PyDateTime_DateTime *)value)->data, 10);
    if (PyDate_CheckExact(value)) return put(out, ((PyDateTime_Date *)value)->data, 4);
    if (PyTime_CheckExact(value)) return put(out, ((PyDateTime_Time *)value)->data, 6);
    PyObject *text = PyObject_Str(value);
    out = put_text(out, text);
    Py_DECREF(text);
    return out;
}

/* Copies what the values in a list or dict hold, as they hold it. Returns the end of the copy. */
static char *read_items(PyObject *container, char *out) {
    if (PyList_CheckExact(container)) {
        for (Py_ssize_t i = 0; i < PyList_GET_SIZE(container); i++)
            out = read_object(PyList_GET_ITEM(container, i), out);
        return out;
    }
    PyObject *value;
    for (Py_ssize_t at = 0; PyDict_Next(container, &at, NULL, &value);)
        out = read_object(value, out);
    return out;
}

void read_objects(PyObject *container, char *out) { read_items(container, out); }
