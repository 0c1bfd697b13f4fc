/* Copies of the values that an iterator gives, since it may refill one object for each. */
#include "objects.h"

/* Deeper than any type can be, so only a value that contains itself is stopped by it. */
enum { MAX_COPY_DEPTH = 200 };

static PyObject *copy_value(object_walk *walk, PyObject *value, int depth);

static PyObject *copy_dict(object_walk *walk, PyObject *dict, int depth) {
    PyObject *copy = PyDict_Copy(dict), *key, *value;
    for (Py_ssize_t at = 0; copy && PyDict_Next(copy, &at, &key, &value);) {
        PyObject *own = copy_value(walk, value, depth + 1);
        if (!own || (own != value && PyDict_SetItem(copy, key, own) < 0)) Py_CLEAR(copy);
        Py_XDECREF(own);
    }
    return copy;
}

static PyObject *copy_items(object_walk *walk, PyObject *items, int depth) {
    PyObject *copy = PySequence_List(items);
    for (Py_ssize_t i = 0; copy && i < Py_SIZE(copy); i++) {
        PyObject *own = copy_value(walk, PyList_GetItem(copy, i), depth + 1);
        if (!own || PyList_SetItem(copy, i, own) < 0) Py_CLEAR(copy);
    }
    if (!copy || PyList_CheckExact(items)) return copy;
    PyObject *tuple = PyList_AsTuple(copy);
    Py_DECREF(copy);
    return tuple;
}

/* An equal value that shares nothing changeable, or NULL with an exception set. A value that no
 * type holds stays as it is, for building to report with its place. */
static PyObject *copy_value(object_walk *walk, PyObject *value, int depth) {
    if (depth > MAX_COPY_DEPTH) {
        nock_fail(&walk->err, NOCK_LIMIT_DEPTH, "values nest more than %d deep", MAX_COPY_DEPTH);
        return nock_py_raise(&walk->err);
    }
    if (++walk->visited % 4096 == 0 && PyErr_CheckSignals() < 0) return NULL;
    object_kind kind = nock_py_kind(value);
    if (kind == OBJECT_DICT) return copy_dict(walk, value, depth);
    if (kind == OBJECT_LIST || kind == OBJECT_TUPLE) return copy_items(walk, value, depth);
    if (kind != OBJECT_OTHER) return Py_NewRef(value);
    PyObject *plain = nock_py_plain(value);
    if (!plain && nock_py_is_about_value()) {
        PyErr_Clear();
        return Py_NewRef(value);
    }
    PyObject *copy = plain ? copy_value(walk, plain, depth + 1) : NULL;
    Py_XDECREF(plain);
    return copy;
}

/* A list of up to `count` items of an iterator, each copied before the next is asked for. */
FUNCTION(take_values) {
    PyObject *items;
    Py_ssize_t count;
    object_walk walk;
    nock_py_walk_start(&walk);
    if (!PyArg_ParseTuple(args, "On", &items, &count) || !(items = PyObject_GetIter(items)))
        return NULL;
    PyObject *values = PyList_New(0);
    for (PyObject *item; values && Py_SIZE(values) < count && (item = PyIter_Next(items));) {
        PyObject *copy = copy_value(&walk, item, 0);
        if (!copy || PyList_Append(values, copy) < 0) Py_CLEAR(values);
        Py_XDECREF(copy);
        Py_DECREF(item);
    }
    if (PyErr_Occurred()) Py_CLEAR(values);
    Py_DECREF(items);
    return values;
}

PyMethodDef nock_py_copy_functions[] = {ENTRY(take_values), {0}};
