#include "objects.h"

#include <stdio.h>

PyTypeObject *nock_py_classes[OBJECT_OTHER + 1];

static PyObject *plain_function;

void nock_py_walk_start(object_walk *walk) {
    *walk = (object_walk){0};
    if (nock_py_classes[OBJECT_NONE]) return;
    PyTypeObject *const built_in[] = {
        [OBJECT_NONE] = Py_TYPE(Py_None), [OBJECT_INT] = &PyLong_Type,
        [OBJECT_FLOAT] = &PyFloat_Type,   [OBJECT_STR] = &PyUnicode_Type,
        [OBJECT_DICT] = &PyDict_Type,     [OBJECT_LIST] = &PyList_Type,
        [OBJECT_BOOL] = &PyBool_Type,     [OBJECT_BYTES] = &PyBytes_Type,
        [OBJECT_TUPLE] = &PyTuple_Type};
    memcpy(nock_py_classes, built_in, sizeof built_in);
}

bool nock_py_load_helpers(void) {
    if (plain_function) return true;
    PyObject *module = PyImport_ImportModule("nock._objects");
    if (module) plain_function = PyObject_GetAttrString(module, "plain");
    Py_XDECREF(module);
    return plain_function != NULL;
}

/* A builder names the place of a value too, but knows neither the column nor the caller's row. */
static void drop_place(char *message) {
    char *row = strncmp(message, "column ", 7) == 0 ? strstr(message, ", row ") : NULL;
    row = row ? row + 2 : message;
    if (strncmp(row, "row ", 4) != 0) return;
    const char *end = row + 4 + strspn(row + 4, "0123456789");
    if (strncmp(end, ": ", 2) == 0) memmove(message, end + 2, strlen(end + 2) + 1);
}

PyObject *nock_py_walk_raise(object_walk *walk, PyObject *column, Py_ssize_t row) {
    drop_place(walk->err.message);
    if (column) nock_py_walk_in_field(walk, column);
    if (walk->path[0])
        nock_error_prefix(&walk->err, "column \"%s\", row %zd", walk->path + (*walk->path == '.'),
                          row);
    else
        nock_error_prefix(&walk->err, "row %zd", row);
    return nock_py_raise(&walk->err);
}

bool nock_py_is_about_value(void) {
    return PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_ValueError) ||
           PyErr_ExceptionMatches(PyExc_OverflowError);
}

/* An exception that is about the value becomes nock's error. Any other passes through. */
bool nock_py_walk_catch(object_walk *walk) {
    if (!nock_py_is_about_value()) return nock_py_fail(&walk->err);
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    PyObject *message = PyObject_Str(exception);
    const char *text = message ? PyUnicode_AsUTF8AndSize(message, NULL) : NULL;
    nock_fail(&walk->err, NOCK_INVALID, "%s", text ? text : "the value cannot be read");
    PyErr_Clear();
    Py_XDECREF(message);
    Py_XDECREF(type);
    Py_XDECREF(exception);
    Py_XDECREF(traceback);
    return false;
}

/* A path that grows too long loses its innermost steps. */
static bool add_step(object_walk *walk, const char *step) {
    size_t size = strlen(step), kept = strlen(walk->path);
    if (size + kept >= sizeof walk->path) kept = 0;
    memmove(walk->path + size, walk->path, kept);
    memcpy(walk->path, step, size);
    walk->path[size + kept] = 0;
    return false;
}

bool nock_py_walk_in_item(object_walk *walk, Py_ssize_t i) {
    char step[24];
    (void)snprintf(step, sizeof step, "[%zd]", i);
    return add_step(walk, step);
}

bool nock_py_walk_in_field(object_walk *walk, PyObject *name) {
    PyObject *start = PyUnicode_Substring(name, 0, 36);
    const char *text = start ? PyUnicode_AsUTF8AndSize(start, NULL) : NULL;
    char step[sizeof walk->path];
    (void)snprintf(step, sizeof step, ".%s", text ? text : "?");
    PyErr_Clear();
    Py_XDECREF(start);
    return add_step(walk, step);
}

const char *nock_py_kind_name(object_kind kind) {
    static const char *const names[OBJECT_OTHER + 1] = {
        "None",      "an int", "a float",     "a str",       "a dict",
        "a list",    "a bool", "bytes",       "a tuple",     "a datetime",
        "a date",    "a time", "a timedelta", "an interval", "a time with nanoseconds",
        "a Decimal", "a UUID", "an object"};
    return names[kind];
}

PyObject *nock_py_plain(PyObject *value) {
    return nock_py_load_helpers() ? PyObject_CallFunctionObjArgs(plain_function, value, NULL)
                                  : NULL;
}

/* Makes a class known for good, as that of a kind. */
FUNCTION(know_class) {
    int kind;
    PyObject *class_;
    if (!PyArg_ParseTuple(args, "iO!", &kind, &PyType_Type, &class_)) return NULL;
    if (kind <= OBJECT_TUPLE || kind >= OBJECT_OTHER)
        return PyErr_Format(PyExc_ValueError, "there is no kind %d", kind);
    nock_py_classes[kind] = (PyTypeObject *)Py_NewRef(class_);
    return Py_NewRef(Py_None);
}

PyMethodDef nock_py_object_functions[] = {ENTRY(know_class), {0}};
