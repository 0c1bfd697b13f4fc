/* Encoding small integers: bit-packed, and in the hybrid of that and runs that Parquet calls RLE.
 *
 * Values have `width` bits, which is 1 to 32. Each call returns the end of what it wrote, and needs
 * room for nock_rle_most_bytes(). */
#ifndef NOCK_PARQUET_WRITE_RLE_H
#define NOCK_PARQUET_WRITE_RLE_H

#include "base/checked.h"

/* The bits that values up to `most` take; at least 1. */
static inline int nock_rle_width_for(uint32_t most) { return 64 - nock_leading_zeros(most | 1); }

/* A run is only made where it is shorter than its packed values, with the header behind it. */
static inline int64_t nock_rle_most_bytes(int64_t count, int width) {
    return count * width / 8 + count / 128 + 80;
}

/* Packs groups of 8 values, and pads the last with zeros. */
uint8_t *nock_pack_bits(uint8_t *out, const uint32_t *values, int64_t count, int width);

uint8_t *nock_rle_encode(uint8_t *out, const uint32_t *values, int64_t count, int width);

/* What nock_rle_encode() makes of `count` equal values. */
uint8_t *nock_rle_repeat(uint8_t *out, uint32_t value, int64_t count, int width);

#endif
