/* Bitmaps at any bit offset. No call touches a byte that holds none of the bits named. */
#ifndef NOCK_BASE_BITMAP_H
#define NOCK_BASE_BITMAP_H

#include "base/checked.h"

#include <nock/bits.h>

/* `count` is 1 to 64. */
static inline uint64_t nock_low_bits(int64_t count) { return UINT64_MAX >> (64 - count); }

/* `count` bits, 1 to 64, from bit `start` on; the rest of the word is zero. */
static inline uint64_t nock_bitmap_word(const uint8_t *bits, int64_t start, int64_t count) {
    const uint8_t *from = bits + (start >> 3);
    int64_t shift = start & 7, bytes = (shift + count + 7) >> 3;
    uint64_t word = 0;
    if (bytes >= 8) {
        word = nock_load_uint64(from, 0) >> shift;
        if (bytes > 8) word |= (uint64_t)from[8] << 1 << (63 - shift);
    } else {
        for (int64_t i = 0; i < bytes; i++) word |= (uint64_t)from[i] << (8 * i);
        word >>= shift;
    }
    return word & nock_low_bits(count);
}

/* The first bit in [start, stop) that equals `value`, or `stop`. */
static inline int64_t nock_bitmap_find(const uint8_t *bits, int64_t start, int64_t stop,
                                       bool value) {
    for (; start < stop; start += 64) {
        int64_t count = nock_min(64, stop - start);
        uint64_t word = nock_bitmap_word(bits, start, count);
        if (!value) word ^= nock_low_bits(count);
        if (word) return start + nock_trailing_zeros(word);
    }
    return stop;
}

/* Leaves the bits around the target range as they are. */
void nock_bitmap_copy(uint8_t *to, int64_t to_start, const uint8_t *from, int64_t from_start,
                      int64_t count);

#endif
