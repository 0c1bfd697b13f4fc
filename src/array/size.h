/* How many bytes slots take.
 *
 * A size counts the buffers of an array and its children, but not validity bitmaps or dictionaries,
 * and it counts a bool as a byte. Sums stop at INT64_MAX. */
#ifndef NOCK_ARRAY_SIZE_H
#define NOCK_ARRAY_SIZE_H

#include "array/array.h"

/* Many views can point at the same bytes, so there are two ways to count those. */
typedef enum nock_size_kind {
    /* Each view counts its own value. The size is exact for canonical slots (build/canonical.h). */
    NOCK_SIZE_COPIED,
    /* The data buffers count once and whole, so the time does not grow with the slots. */
    NOCK_SIZE_STORED
} nock_size_kind;

/* The size of `count` slots from `start` on. The children of list views, dense unions and runs
 * count whole. */
int64_t nock_array_size(const nock_array *array, int64_t start, int64_t count, nock_size_kind kind);

/* Whether NOCK_SIZE_COPIED is an upper bound for a canonical copy of any slots of the type. List
 * views, dense unions and runs can grow when they are copied. */
static inline bool nock_size_is_bounded(const nock_type *type) {
    return !nock_type_has(type, NOCK_LAYOUT_LIST_VIEW) &&
           !nock_type_has(type, NOCK_LAYOUT_DENSE_UNION) &&
           !nock_type_has(type, NOCK_LAYOUT_RUN_END);
}

/* What one slot takes in the type's own buffers, apart from the data of a string. */
int64_t nock_own_slot_size(const nock_type *type);

/* The same with the slots of children sliced with it: what every slot takes, whatever its value. */
int64_t nock_slot_size(const nock_type *type);

#endif
