/* The CRC-32 kernel, for whichever tier includes this. It is plain loops.
 *
 * The CRC's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so also that sum with x^8 or
 * x^64 in place of x. Hence a byte can be dropped from the front of a message, without changing the
 * CRC, if it is XORed into those that lie 145, 183, 211 and 300 units on, where a unit is 1 or 8
 * bytes. That needs no carry-less multiplication, and leaves only 300 bytes for a table. */
#ifndef NOCK_SIMD_CRC32_H
#define NOCK_SIMD_CRC32_H

#include "simd/vector.h"

enum { CRC_REACH = 300, CRC_BLOCK = 8192 };

/* Each byte of `to` is that of `bytes` with what the `dropped` bytes before it pass on. */
STEP void crc_gather(uint8_t *to, const uint8_t *restrict bytes, const uint8_t *dropped, int count,
                     int unit) {
    for (int i = 0; i < count; i++)
        to[i] = bytes[i] ^ dropped[i - 145 * unit] ^ dropped[i - 183 * unit] ^
                dropped[i - 211 * unit] ^ dropped[i - CRC_REACH * unit];
}

/* Shortens a message of at least CRC_REACH units to just that many, in `rest`. The message's CRC
 * from `state` on is that of the rest from 0 on. */
STEP void crc_shorten(uint32_t state, const uint8_t *restrict bytes, int64_t size, int unit,
                      uint8_t *restrict rest) {
    _Alignas(64) uint8_t window[CRC_REACH * 8 + 32 + CRC_BLOCK];
    int reach = CRC_REACH * unit;
    uint8_t *dropped = window + CRC_REACH * 8 + 32;
    memset(dropped - reach, 0, (size_t)reach);
    nock_store_uint32(dropped - reach, 0, state);
    for (size -= reach; size > 0;) {
        int count = (int)nock_min(size, CRC_BLOCK);
        crc_gather(dropped, bytes, dropped, count, unit);
        memmove(dropped - reach, dropped - reach + count, (size_t)reach);
        bytes += count;
        size -= count;
    }
    memset(dropped, 0, (size_t)reach);
    crc_gather(rest, bytes, dropped, reach, unit);
}

KERNEL uint32_t crc32_of(const uint8_t *bytes, int64_t size) {
    uint8_t words[CRC_REACH * 8], rest[CRC_REACH];
    uint32_t state = UINT32_MAX;
    if (size > (int64_t)sizeof words) {
        crc_shorten(state, bytes, size, 8, words);
        state = 0, bytes = words, size = sizeof words;
    }
    if (size > (int64_t)sizeof rest) {
        crc_shorten(state, bytes, size, 1, rest);
        state = 0, bytes = rest, size = sizeof rest;
    }
    for (int64_t i = 0; i < size; i++)
        state = state >> 8 ^ nock_crc32_steps[(state ^ bytes[i]) & 0xFF];
    return ~state;
}

#endif
