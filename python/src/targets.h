/* The builders that Python values go into, with what is worked out once for each. */
#ifndef NOCK_PYTHON_TARGETS_H
#define NOCK_PYTHON_TARGETS_H

#include "times.h"

#define KIND(name) (1U << OBJECT_##name)
#define SEQUENCES (KIND(LIST) | KIND(TUPLE))

typedef struct target {
    nock_builder *builder;
    const nock_type *type;
    nock_type_id id;
    unsigned kinds; /* the kinds of object that it takes */
    /* The kind that it is made for or OBJECT_OTHER, and its class if that is known. */
    object_kind usual_kind;
    PyTypeObject *usual;
    nock_unit unit;
    bool has_zone;
    bool refuses_none; /* a child's builder knows that by itself */
    PyObject *name;    /* as a field of its parent; any equal str will do */
    int64_t count;
    struct target *children; /* the one child of a dictionary or of runs is its values */
} target;

typedef struct building {
    object_walk walk;
    time_reader times;
    Py_ssize_t unchecked;              /* the values since signals were last checked */
    PyObject *zeros[2];                /* 0.0 and 0 */
    PyObject *uuid_member, *half_bits; /* "int" and 64, if there is a UUID column */
} building;

/* Failure is in the walk's error. A target whose type `is_guessed` from the first values takes only
 * values that would leave that guess as it is. */
bool nock_py_target_fill(building *b, target *self, nock_builder *builder, bool is_guessed);

void nock_py_target_clear(target *self);

/* orders.c */

/* Gives an empty builder of `field` the categories of each polars Enum, and the entries that each
 * other ordered dictionary has in `model`, which may be NULL. */
bool nock_py_start_orders(nock_builder *builder, const nock_field *field, const nock_array *model,
                          nock_error *err);

/* Fails if an Enum has gained a category, which polars would read as null. `column` is NULL for
 * rows. */
bool nock_py_check_enums(const nock_field *field, const nock_array *array, const char *column,
                         nock_error *err);

static inline bool is_between(nock_type_id id, nock_type_id first, nock_type_id last) {
    return id >= first && id <= last;
}

static inline bool is_float(nock_type_id id) { return is_between(id, NOCK_FLOAT16, NOCK_FLOAT64); }

static inline bool is_decimal(nock_type_id id) {
    return is_between(id, NOCK_DECIMAL32, NOCK_DECIMAL256);
}

static inline bool is_encoding(nock_type_id id) {
    return id == NOCK_DICTIONARY || id == NOCK_RUN_END_ENCODED;
}

static inline bool is_union(nock_type_id id) {
    return id == NOCK_SPARSE_UNION || id == NOCK_DENSE_UNION;
}

#endif
