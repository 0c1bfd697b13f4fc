/* What the offsets of strings and lists cover, and moving them to another base. */
#ifndef NOCK_ARRAY_OFFSETS_H
#define NOCK_ARRAY_OFFSETS_H

#include "array/array.h"

/* The bytes, or slots of child 0, that a range of strings, lists or fixed-size lists covers. */
static inline nock_extent nock_range_covers(const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    if (type->layout == NOCK_LAYOUT_FIXED_LIST)
        return (nock_extent){start * type->list_size, count * type->list_size};
    int64_t first = nock_offset_at(array, start);
    return (nock_extent){first, nock_offset_at(array, start + count) - first};
}

static inline void nock_store_offset(void *offsets, int width, int64_t i, int64_t value) {
    if (width == 4)
        nock_store_int32(offsets, i, (int32_t)value);
    else
        nock_store_int64(offsets, i, value);
}

/* Copies `count` offsets and adds `shift` to each. Both widths are 4 or 8 bytes, the results must
 * fit, and the two ranges must not overlap. */
void nock_rebase_offsets(void *to, int to_width, const void *from, int from_width, int64_t count,
                         int64_t shift);

#endif
