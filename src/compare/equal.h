/* Comparing and hashing slots. Both arrays have equal types. */
#ifndef NOCK_COMPARE_EQUAL_H
#define NOCK_COMPARE_EQUAL_H

#include "array/array.h"

typedef enum nock_equality {
    NOCK_EQUAL_LOGICAL, /* NaN equals NaN, 0.0 equals -0.0, and any null equals any null */
    /* Floats compare by their bits and unions by member too, so one slot can stand for the other
     * in a dictionary or a run. */
    NOCK_EQUAL_EXACT
} nock_equality;

/* How many slots are equal before the first that differs; `count` if all are. */
int64_t nock_equal_prefix(const nock_array *a, int64_t a_start, const nock_array *b,
                          int64_t b_start, int64_t count, nock_equality equality);

/* Whether one slot can stand for the other in a dictionary or a run. */
static inline bool nock_slots_same(const nock_array *a, int64_t i, const nock_array *b, int64_t j) {
    // NOLINTBEGIN(clang-analyzer-core.NullDereference): only values that are bytes have no array
    const nock_type *type = a->type;
    if (type->layout == NOCK_LAYOUT_FIXED && type->width <= 8 && type->width == type->alignment &&
        !a->validity && !b->validity)
        return nock_unsigned_at(a, i) == nock_unsigned_at(b, j);
    if (type->layout == NOCK_LAYOUT_BYTES && !a->validity && !b->validity)
        return nock_bytes_equal(nock_bytes_at(a, i), nock_bytes_at(b, j));
    // NOLINTEND(clang-analyzer-core.NullDereference)
    return nock_equal_prefix(a, i, b, j, 1, NOCK_EQUAL_EXACT);
}

/* Whether the arrays read the same memory, so that the shorter is the start of the longer. */
bool nock_shares_storage(const nock_array *a, const nock_array *b);

/* Whether `whole` begins with exactly the slots of `part`. It takes constant time where the two
 * share their buffers, as the states of a growing dictionary do. */
bool nock_array_starts_with(const nock_array *whole, const nock_array *part);

/* A hash that is the same for slots that are equal under NOCK_EQUAL_EXACT. It is seeded, so it
 * differs from process to process, and no output may depend on it. */
uint64_t nock_slot_hash(const nock_array *array, int64_t i);

/* A hash that is the same for slots that are equal under NOCK_EQUAL_LOGICAL, in every process.
 * Input can be made to collide under it, so it must not choose a bucket. */
uint64_t nock_slot_fingerprint(const nock_array *array, int64_t i);

#endif
