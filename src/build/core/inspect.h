/* Finding out which parts of an array are laid out as a builder would lay them out, so that they
 * can be copied whole. build/canonical.h describes that layout and its filler. */
#ifndef NOCK_BUILD_CORE_INSPECT_H
#define NOCK_BUILD_CORE_INSPECT_H

#include "array/array.h"

/* The nulls among 1 to 64 slots of an array that has a bitmap. */
static inline uint64_t nock_null_word(const nock_array *array, int64_t start, int64_t count) {
    return nock_bitmap_word(array->validity, array->offset + start, count) ^ nock_low_bits(count);
}

/* Whether the nulls of a range are zero, cover nothing or cover filler, as the layout asks. */
bool nock_nulls_are_blank(const nock_array *array, int64_t start, int64_t count);

/* Finds the slots of each member that a range of a dense union uses. Returns whether it uses them
 * in order and without gaps, as any slice of a builder's array does. */
bool nock_find_member_ranges(const nock_array *array, int64_t start, int64_t count,
                             nock_extent ranges[128]);

/* A bit for each of 1 to 64 slots of a union, set if it selects another member than `member`. */
uint64_t nock_other_members(const nock_array *array, int64_t member, int64_t start, int64_t count);

/* Whether, in a range of a sparse union, the members that are not selected hold filler. */
bool nock_other_members_hold_filler(const nock_array *array, int64_t start, int64_t count);

#endif
