/** @file
 * Joining arrays and batches, and picking rows from them. The results are copies, but may share
 * dictionaries, and the text that views point to, with their input. One that outgrows 32-bit
 * offsets or its run ends is NOCK_LIMIT.
 */
#ifndef NOCK_SELECT_H
#define NOCK_SELECT_H

#include <nock/batch.h>

NOCK_BEGIN_C

/** The slots of one or more arrays of equal type, in order.
 *
 * Dictionaries are merged: the first keeps its entries, used or not, and each later one adds those
 * that are new. More entries than the index type can count is NOCK_DICTIONARY_FULL. Ordered
 * dictionaries merge only if their shared entries come in the same order, and new entries follow
 * the last entry so far; otherwise it is NOCK_DICTIONARY_ORDER. */
NOCK_API nock_array *nock_array_concat(const nock_array *const *arrays, int64_t count,
                                       nock_error *err);

/** The slots that `indices` name, in that order. Indices are of any integer type, and a null one
 * gives a null. One that is out of range is an error. */
NOCK_API nock_array *nock_array_take(const nock_array *array, const nock_array *indices,
                                     nock_error *err);

/** The slots where `mask`, a bool array of the same length, is true and not null. */
NOCK_API nock_array *nock_array_filter(const nock_array *array, const nock_array *mask,
                                       nock_error *err);

/** As nock_array_concat(), for batches of equal schemas. The result has the first one's schema.
 * Like the two below, it has no batch metadata. */
NOCK_API nock_batch *nock_batch_concat(const nock_batch *const *batches, int64_t count,
                                       nock_error *err);

/** As nock_array_take(). A null index gives a row of nulls, and is an error if a column is
 * `not null`. */
NOCK_API nock_batch *nock_batch_take(const nock_batch *batch, const nock_array *indices,
                                     nock_error *err);

/** As nock_array_filter(). */
NOCK_API nock_batch *nock_batch_filter(const nock_batch *batch, const nock_array *mask,
                                       nock_error *err);

NOCK_END_C
#endif
