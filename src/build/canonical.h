/* The canonical layout: the one layout that a sequence of values has in what nock writes. It is
 * unrelated to Arrow's canonical extension types. Builders make it, whatever they are given, so the
 * writer cleans a column by appending it to one.
 *
 * - Bits, values, indices and views under nulls are zero; a null string or list covers nothing.
 * - Under a null struct or fixed-size list, and in a sparse union's other members, children hold
 *   filler: a null if the field is nullable, else zero, an empty value, or a slot of filler. A
 *   union's filler is that of its first member, and the filler of runs that of their values. A
 *   dictionary's filler is always null, as the dictionary may be empty.
 * - List views and dense unions refer to their children in order, from slot 0, each slot once, and
 *   leave none over. A null or empty list view starts where the one before it ends.
 * - Views fill one data buffer in order, and begin another only where an offset would overflow. A
 *   value longer than NOCK_SHARED_VIEW_BYTES is stored once. Without long values there is no data
 *   buffer, and a data buffer has no bytes over.
 * - Neighbouring runs differ, and runs start at offset 0 and end at the length.
 *
 * The encoder deals with the rest, so that slices need no copy: bit offsets, spare bits, first
 * offsets above zero and the parts of a list's child or a string's data that no slot covers. */
#ifndef NOCK_BUILD_CANONICAL_H
#define NOCK_BUILD_CANONICAL_H

#include "array/array.h"

/* Whether `count` slots from `start` on are canonical, dictionaries' values aside. False is always
 * a safe answer. Views, list views, dense unions and runs pass only as a whole array. */
bool nock_is_canonical(const nock_array *array, int64_t start, int64_t count);

/* A canonical copy of the slots that shares their dictionaries. More than `byte_limit` bytes is
 * NOCK_LIMIT. */
nock_array *nock_canonical_copy(const nock_array *array, int64_t start, int64_t count,
                                int64_t byte_limit, nock_error *err);

#endif
