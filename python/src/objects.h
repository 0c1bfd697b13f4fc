/* Python objects as input: their kinds, and errors that say where a value lies. Shared by type
 * inference (infer.c) and by building (build.c). */
#ifndef NOCK_PYTHON_OBJECTS_H
#define NOCK_PYTHON_OBJECTS_H

#include "binding.h"

/* The classes that C reads directly, with the numbers that nock._objects gives them. */
typedef enum object_kind {
    OBJECT_NONE,
    OBJECT_INT,
    OBJECT_FLOAT,
    OBJECT_STR,
    OBJECT_DICT,
    OBJECT_LIST,
    OBJECT_BOOL,
    OBJECT_BYTES,
    OBJECT_TUPLE,
    OBJECT_DATETIME,
    OBJECT_DATE,
    OBJECT_TIME,
    OBJECT_TIMEDELTA,
    OBJECT_INTERVAL,
    OBJECT_WITH_NANOSECONDS, /* a pair of a datetime or timedelta and 0 to 999 nanoseconds */
    OBJECT_DECIMAL,
    OBJECT_UUID,
    OBJECT_OTHER
} object_kind;

/* One pass over the values of a column, or over rows. */
typedef struct object_walk {
    unsigned visited;
    nock_error err;
    char path[160]; /* from a row to the value that failed, such as `.stops[2].city` */
} object_walk;

/* The class of each kind. One that is not built in is NULL until nock._objects has met it, so that
 * plain values cost no import. */
extern PyTypeObject *nock_py_classes[OBJECT_OTHER + 1];

void nock_py_walk_start(object_walk *walk);

/* Imports nock._objects, which makes the classes of times known. On failure an exception is set. */
bool nock_py_load_helpers(void);

/* Raises the walk's error, with its place. `column` is NULL if the values are rows. */
PyObject *nock_py_walk_raise(object_walk *walk, PyObject *column, Py_ssize_t row);

/* Each of these returns false. The first makes the exception that is set the walk's error, and the
 * others add a step to the front of its path. */
bool nock_py_walk_catch(object_walk *walk);
bool nock_py_walk_in_item(object_walk *walk, Py_ssize_t i);
bool nock_py_walk_in_field(object_walk *walk, PyObject *name);

/* Whether the exception that is set says that a value is unfit. */
bool nock_py_is_about_value(void);

const char *nock_py_kind_name(object_kind kind);

/* A value of any other class as one of those above, or NULL with an exception set. */
PyObject *nock_py_plain(PyObject *value);

static inline object_kind nock_py_kind(PyObject *value) {
    int kind = 0;
    while (kind < OBJECT_OTHER && nock_py_classes[kind] != Py_TYPE(value)) kind++;
    return (object_kind)kind;
}

/* A new reference to an item of a list or tuple. Python code that runs during a walk may shorten a
 * list, which fails the walk, as Ctrl-C does. */
static inline PyObject *nock_py_item(object_walk *walk, PyObject *items, Py_ssize_t i) {
    PyObject *item =
        PyList_CheckExact(items) ? PyList_GetItem(items, i) : PyTuple_GetItem(items, i);
    if (item) {
        Py_INCREF(item);
        if (++walk->visited % 4096 || PyErr_CheckSignals() == 0) return item;
        Py_DECREF(item);
    }
    nock_py_walk_catch(walk);
    return NULL;
}

#endif
