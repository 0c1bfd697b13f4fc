/* An array's slots as the kernels take them, and its stretches of valid slots. */
#ifndef NOCK_ARRAY_SLOTS_H
#define NOCK_ARRAY_SLOTS_H

#include "array/array.h"
#include "simd/kernels.h"

/* Elements of buffer 1, of which the kernels pass over the null ones. */
static inline nock_slots nock_valid_slots(const nock_array *array, int64_t start, int64_t count) {
    return (nock_slots){nock_slot(array, start), count, array->type->width, array->validity,
                        array->offset + start};
}

/* A bit for each of 1 to 64 slots, set if the array's own bitmap does not mark it null. */
static inline uint64_t nock_valid_word(const nock_array *array, int64_t start, int64_t count) {
    if (!array->validity) return nock_low_bits(count);
    return nock_bitmap_word(array->validity, array->offset + start, count);
}

/* Moves `stretch` on to the next run of such slots that starts before `stop`, if there is one.
 * Begin with an empty stretch at the slot to search from. */
static inline bool nock_next_valid(const nock_array *array, nock_extent *stretch, int64_t stop) {
    int64_t start = stretch->start + stretch->count, base = array->offset;
    if (array->validity) {
        start = nock_bitmap_find(array->validity, base + start, base + stop, true) - base;
        stop = nock_bitmap_find(array->validity, base + start, base + stop, false) - base;
    }
    *stretch = (nock_extent){start, stop - start};
    return start < stop;
}

#endif
