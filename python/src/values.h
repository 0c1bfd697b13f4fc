/* Slots as Python objects, a block of one array's slots at a time. Shared by values.c, which makes
 * containers, and flat_values.c and class_values.c, which make the rest. */
#ifndef NOCK_PYTHON_VALUES_H
#define NOCK_PYTHON_VALUES_H

#include "binding.h"

enum { BLOCK = 128, LISTED = 1024, MOST_CREDIT = 4096 };

/* One call that makes values. */
typedef struct conversion {
    int64_t rows;
    PyObject **cells; /* where the rows go, if not into a list */
    bool cuts_nanoseconds;
    bool has_refused;   /* the exception that is set is about one value */
    bool had_collector; /* see pause_collector() */
    nock_error err;     /* stays clear, since a plan asks only for what its type has */
} conversion;

typedef struct plan plan;

/* Makes an object for each of up to BLOCK slots, none of which the array's bitmap marks as null.
 * Returns how many it made; if that is not all of them, an exception is set. */
typedef int maker(plan *self, const nock_array *array, const int64_t *slots, int count,
                  PyObject **out);

/* Puts objects for up to LISTED slots from `start` on, none of which is null, into a list from `at`
 * on. That takes a tenth less time than making a block first. On failure an exception is set. */
typedef bool lister(plan *self, const nock_array *array, int64_t start, int count, PyObject *list,
                    Py_ssize_t at);

/* An immutable object that later slots of the same value share. */
typedef struct shared {
    uint64_t key[2];
    int64_t size;
    PyObject *object;
} shared;

/* What is worked out once for each type in a column, not once for each value. */
struct plan {
    const nock_type *type;
    maker *make;
    lister *list; /* may be NULL, and is not for a plan that shares objects */
    bool has_bitmap;
    conversion *conversion;
    struct scratch *scratch; /* used by all plans at this depth */
    PyObject *name;          /* as a field of its parent */
    int64_t count;
    plan *children; /* the one child of a dictionary or of runs is its values */

    shared *recent; /* NULL where values do not repeat enough */
    uint32_t recent_mask;
    int credit; /* rises when a value repeats, and falls when it does not */

    /* The class of the objects, and what else they are made from; nock._values says what. */
    PyObject *class_, *extra;
    newfunc construct;
    PyObject *arguments;
    uint8_t *state; /* the bytes of the first argument, for a class that is made from them */
};

/* flat_values.c */

/* Sets `make` for a type that is not nested. */
bool nock_py_plan_flat(plan *self);

/* Raises `exception`, or nock.Error if that is NULL, for a value that Python cannot hold. */
PyObject *nock_py_refuse(const plan *self, PyObject *exception, const char *message);

void nock_py_stop_sharing(plan *self);

/* The entry for a key. Its object is NULL if the caller is to make one and store it there. */
static inline shared *find_shared(plan *self, uint64_t first, uint64_t second, int64_t size) {
    uint64_t mixed = (first * UINT64_C(0x9E3779B97F4A7C15) + second) * UINT64_C(0xD6E8FEB86659FD93);
    shared *entry = &self->recent[mixed >> 48 & self->recent_mask];
    if (entry->key[0] == first && entry->key[1] == second && entry->size == size) {
        self->credit++;
        return entry;
    }
    self->credit -= 3;
    Py_XDECREF(entry->object);
    *entry = (shared){{first, second}, size, NULL};
    return entry;
}

/* To be called after each block. Sharing pays while three values in four are found. */
static inline void review_sharing(plan *self) {
    if (self->credit > MOST_CREDIT) self->credit = MOST_CREDIT;
    if (self->credit < 0) nock_py_stop_sharing(self);
}

/* class_values.c */

/* Sets `make` for a type whose objects have a class from the standard library. */
bool nock_py_plan_class(plan *self);

#endif
