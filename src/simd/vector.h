/* Vectors of VECTOR_BYTES bytes, in functions compiled for TARGET. A tier defines both names, then
 * includes this, then defines what is declared here. */
#ifndef NOCK_SIMD_VECTOR_H
#define NOCK_SIMD_VECTOR_H

#include "simd/tiers.h"

/* The least bytes of text, and slots, that are worth prefetching for. */
enum { LONG_TEXT = 1024, MANY_SLOTS = 256 };

#define STEP NOCK_INLINE TARGET
#define KERNEL static TARGET

typedef uint8_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef int8_t signed_bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t lanes16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t lanes32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t lanes64 __attribute__((vector_size(VECTOR_BYTES)));

/* Whether any bit is set. */
STEP bool any(vector v);

/* The top bit of each lane of `width` bytes. */
STEP uint64_t top_bits(vector v, int width);

/* The number of bits set in each lane. */
STEP lanes64 lane_counts(vector v);

/* Fewer bytes than a vector has, and zeros behind them. */
STEP vector load_part(const uint8_t *from, int64_t size);

/* GCC would split a memcpy() in halves and pass them through the stack. */
typedef uint8_t unaligned_vector __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

STEP vector load(const uint8_t *from) { return *(const unaligned_vector *)from; }

STEP vector load_up_to(const uint8_t *from, int64_t size) {
    return size >= VECTOR_BYTES ? load(from) : load_part(from, size);
}

/* Fewer than 16 bytes as two words. Loads that overlap are far quicker than a copy to the stack. */
STEP void load_words(const uint8_t *from, int64_t size, uint64_t words[2]) {
    words[0] = words[1] = 0;
    if (size >= 8) {
        words[0] = nock_load_uint64(from, 0);
        words[1] = nock_load_uint64(from + size - 8, 0) >> 8 >> (8 * (15 - size));
    } else if (size >= 4) {
        uint64_t last = nock_load_uint32(from + size - 4, 0);
        words[0] = nock_load_uint32(from, 0) | last << (8 * (size - 4));
    } else if (size > 0) {
        words[0] = from[0] | (uint64_t)from[size >> 1] << (8 * (size >> 1)) |
                   (uint64_t)from[size - 1] << (8 * (size - 1));
    }
}

STEP bool is_ascii(vector v) { return !any(v & 0x80); }

enum { STRIDE = 128 };

STEP vector merge_stride(const uint8_t *text, bool is_long) {
    if (is_long) nock_prefetch_ahead(text, STRIDE);
    vector merged = {0};
    for (int i = 0; i < STRIDE; i += VECTOR_BYTES) merged |= load(text + i);
    return merged;
}

#endif
