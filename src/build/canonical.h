/* The one layout that a run of values has in what nock writes. Builders make it, whatever they are
 * given, so the writer cleans a column by appending it to one.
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

enum { NOCK_SHARED_VIEW_BYTES = 256 };

/* Whether `count` slots from `start` on are canonical, dictionaries' values aside. False is always
 * a safe answer. Views, list views, dense unions and runs pass only as a whole array. */
bool nock_is_canonical(const nock_array *array, int64_t start, int64_t count);

/* Whether the nulls of a range are zero, cover nothing or cover filler, as the layout asks. */
bool nock_nulls_are_blank(const nock_array *array, int64_t start, int64_t count);

/* Finds the slots of each member that a range of a dense union uses. Returns whether it uses them
 * in order and without gaps, as any slice of a builder's array does. */
bool nock_find_member_ranges(const nock_array *array, int64_t start, int64_t count,
                             nock_extent ranges[128]);

/* Those of 1 to 64 slots of a union that select another member than `member`. */
uint64_t nock_other_members(const nock_array *array, int64_t member, int64_t start, int64_t count);

/* The bytes, or slots of child 0, that a range of strings, lists or fixed-size lists covers. */
static inline nock_extent nock_range_covers(const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    if (type->layout == NOCK_LAYOUT_FIXED_LIST)
        return (nock_extent){start * type->list_size, count * type->list_size};
    int64_t first = nock_offset_at(array, start);
    return (nock_extent){first, nock_offset_at(array, start + count) - first};
}

/* The nulls among 1 to 64 slots of an array that has a bitmap. */
static inline uint64_t nock_null_word(const nock_array *array, int64_t start, int64_t count) {
    return nock_bitmap_word(array->validity, array->offset + start, count) ^ nock_low_bits(count);
}

/* Sizes count buffers but not validity bitmaps or dictionaries, and a bool as a byte. This is the
 * size of one slot without its data and children. */
int64_t nock_slot_size(const nock_type *type);

/* The same with the children that line up with it. */
int64_t nock_least_size(const nock_type *type);

/* Whether nock_canonical_size() bounds the canonical size of any range of the type: it has no list
 * views, dense unions or runs, which may grow when they are cleaned. */
static inline bool nock_size_is_bounded(const nock_type *type) {
    return !nock_type_has(type, NOCK_LAYOUT_LIST_VIEW) &&
           !nock_type_has(type, NOCK_LAYOUT_DENSE_UNION) &&
           !nock_type_has(type, NOCK_LAYOUT_RUN_END);
}

/* The size of a range, which is exact if the range is canonical. */
int64_t nock_canonical_size(const nock_array *array, int64_t start, int64_t count);

/* A canonical copy of the slots that shares their dictionaries. More than `byte_limit` bytes is
 * NOCK_LIMIT. */
nock_array *nock_canonical_copy(const nock_array *array, int64_t start, int64_t count,
                                int64_t byte_limit, nock_error *err);

#endif
