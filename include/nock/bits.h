/** @file
 * Bitmaps as Arrow lays them out (bit 0 is the lowest bit of byte 0), and little-endian loads and
 * stores at any alignment. nock runs on little-endian processors only.
 */
#ifndef NOCK_BITS_H
#define NOCK_BITS_H

#include <nock/base.h>

NOCK_BEGIN_C

/** The bytes that `count` bits take. */
static inline int64_t nock_bitmap_size(int64_t count) { return (count >> 3) + ((count & 7) != 0); }

/** Bit `i`. */
static inline bool nock_bitmap_get(const uint8_t *bits, int64_t i) {
    return (bits[i >> 3] >> (i & 7)) & 1;
}

/** Sets bit `i` to `value`. */
static inline void nock_bitmap_set(uint8_t *bits, int64_t i, bool value) {
    unsigned mask = 1U << (i & 7);
    bits[i >> 3] = (uint8_t)((bits[i >> 3] & ~mask) | (value ? mask : 0U));
}

/** Sets `count` bits, from bit `start` on, to `value`. */
NOCK_API void nock_bitmap_fill(uint8_t *bits, int64_t start, int64_t count, bool value);

/** How many of the `count` bits from bit `start` on are set. */
NOCK_API int64_t nock_bitmap_count(const uint8_t *bits, int64_t start, int64_t count);

/** Defines `nock_load_NAME(memory, i)` and `nock_store_NAME(memory, i, value)`, which treat
 * `memory` as an array of the type and reach its element `i`. */
#define NOCK_DEFINE_ACCESS(name, type)                                                             \
    static inline type nock_load_##name(const void *memory, int64_t i) {                           \
        type value;                                                                                \
        memcpy(&value, (const char *)memory + i * (int64_t)sizeof value, sizeof value);            \
        return value;                                                                              \
    }                                                                                              \
    static inline void nock_store_##name(void *memory, int64_t i, type value) {                    \
        memcpy((char *)memory + i * (int64_t)sizeof value, &value, sizeof value);                  \
    }

NOCK_DEFINE_ACCESS(int16, int16_t)
NOCK_DEFINE_ACCESS(int32, int32_t)
NOCK_DEFINE_ACCESS(int64, int64_t)
NOCK_DEFINE_ACCESS(uint16, uint16_t)
NOCK_DEFINE_ACCESS(uint32, uint32_t)
NOCK_DEFINE_ACCESS(uint64, uint64_t)
NOCK_DEFINE_ACCESS(float32, float)
NOCK_DEFINE_ACCESS(float64, double)

/** The value of a half-precision float, given its bits. */
NOCK_API float nock_float16_value(uint16_t bits);

/** The bits of the half-precision float nearest to `value`, ties to even. */
NOCK_API uint16_t nock_float16_bits(double value);

NOCK_END_C
#endif
