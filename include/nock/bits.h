/** @file
 * Bitmaps as Arrow lays them out (bit 0 is the lowest bit of byte 0), and little-endian loads and
 * stores at any alignment. nock runs on little-endian processors only.
 */
#ifndef NOCK_BITS_H
#define NOCK_BITS_H

#include <nock/base.h>

NOCK_BEGIN_C

/** The bytes that `count` bits take. */
NOCK_INLINE_API int64_t nock_bitmap_size(int64_t count);

/** Bit `i`. */
NOCK_INLINE_API bool nock_bitmap_get(const uint8_t *bits, int64_t i);

/** Sets bit `i` to `value`. */
NOCK_INLINE_API void nock_bitmap_set(uint8_t *bits, int64_t i, bool value);

/** Sets `count` bits, from bit `start` on, to `value`. */
NOCK_API void nock_bitmap_fill(uint8_t *bits, int64_t start, int64_t count, bool value);

/** How many of the `count` bits from bit `start` on are set. */
NOCK_API int64_t nock_bitmap_count(const uint8_t *bits, int64_t start, int64_t count);

/** Declares `nock_load_NAME(memory, i)` and `nock_store_NAME(memory, i, value)`, which treat
 * `memory` as an array of the type and reach its element `i`. */
#define NOCK_DECLARE_ACCESS(name, type)                                                            \
    NOCK_INLINE_API type nock_load_##name(const void *memory, int64_t i);                          \
    NOCK_INLINE_API void nock_store_##name(void *memory, int64_t i, type value);

NOCK_DECLARE_ACCESS(int16, int16_t)
NOCK_DECLARE_ACCESS(int32, int32_t)
NOCK_DECLARE_ACCESS(int64, int64_t)
NOCK_DECLARE_ACCESS(uint16, uint16_t)
NOCK_DECLARE_ACCESS(uint32, uint32_t)
NOCK_DECLARE_ACCESS(uint64, uint64_t)
NOCK_DECLARE_ACCESS(float32, float)
NOCK_DECLARE_ACCESS(float64, double)

/** The value of a half-precision float, given its bits. */
NOCK_API float nock_float16_value(uint16_t bits);

/** The bits of the half-precision float nearest to `value`, ties to even. */
NOCK_API uint16_t nock_float16_bits(double value);

#ifdef NOCK_HAS_INLINE_BODIES
#include <nock/inline/bits.h>
#endif

NOCK_END_C
#endif
