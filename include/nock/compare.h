/** @file
 * Comparing arrays and batches.
 *
 * Two arrays are equal if their types and lengths are, and slot by slot both are null or both hold
 * the same value. How the values are stored does not count: padding, what lies under nulls, spare
 * capacity, offsets, the placing of views, the boundaries of runs and the order of a dictionary.
 * NaN equals NaN, and 0.0 equals -0.0. Slots of unions are equal if both are null, or if they
 * select the same member and its values are equal. NULL equals nothing, not even NULL.
 *
 * No call here allocates.
 */
#ifndef NOCK_COMPARE_H
#define NOCK_COMPARE_H

#include <nock/batch.h>

NOCK_BEGIN_C

/** Whether the arrays hold the same values. */
NOCK_API bool nock_array_equal(const nock_array *a, const nock_array *b);

/** Whether the batches have equal schemas and hold the same rows. Metadata does not count. */
NOCK_API bool nock_batch_equal(const nock_batch *a, const nock_batch *b);

/** Whether the arrays are also stored alike: the same offset and the same bytes in every buffer,
 * padding and what lies under nulls included, and likewise in children and dictionaries. */
NOCK_API bool nock_array_identical(const nock_array *a, const nock_array *b);

/** Where two arrays first differ. */
typedef struct nock_difference {
    int64_t a_row, b_row; /**< The row of each array. */
    /** The way from that row to the innermost value that differs, such as `stops[2].city`. It is
     * empty if that is the row itself, cut short if it is too long, and safe to print. */
    char path[240];
} nock_difference;

/** Compares `count` rows of `a` from `a_start` on with those of `b` from `b_start` on. If any
 * differ, it describes the first in `difference`, which may be NULL, and returns true; start again
 * one row further on for the next. Unequal types, or a range outside its array, are NOCK_MISUSE.
 * For batches pass nock_batch_array(): the path then begins with the column. */
NOCK_API bool nock_array_find_difference(const nock_array *a, int64_t a_start, const nock_array *b,
                                         int64_t b_start, int64_t count,
                                         nock_difference *difference, nock_error *err);

/** Fails with NOCK_INVALID unless the arrays are equal. The message gives the two types, the row
 * and path of the first difference, or the two lengths. */
NOCK_API bool nock_array_expect(const nock_array *expected, const nock_array *found,
                                nock_error *err);

NOCK_END_C
#endif
