/* Classifying the bytes at the start of a JSON token, inline and with the vectors that every
 * processor has. Tokens are short, so a call through the table of kernels would cost more than the
 * work. Each function reads NOCK_JSON_STEP bytes, and gives a bit for each. */
#ifndef NOCK_SIMD_JSON_BYTES_H
#define NOCK_SIMD_JSON_BYTES_H

#include "os/compiler.h"

#include <nock/bits.h>

enum { NOCK_JSON_STEP = 32 };

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(NOCK_PLAIN_C)
#include <emmintrin.h>

NOCK_INLINE uint32_t nock_string_stops_in_16(const char *at) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
    /* Flipping bit 1 makes the quote 0x20, and leaves the controls below that. */
    __m128i flipped = _mm_xor_si128(bytes, _mm_set1_epi8(2));
    __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(0x20)), flipped);
    return (uint32_t)_mm_movemask_epi8(
        _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
}

NOCK_INLINE uint32_t nock_non_digits_in_16(const char *at) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
    /* The sum moves the digits to the ten least signed values. */
    __m128i moved = _mm_add_epi8(bytes, _mm_set1_epi8(128 - '0'));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(moved, _mm_set1_epi8(-128 + 9)));
}
#else
#define NOCK_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* A bit for each byte of the word that is below `bound`, which is at most 128. */
NOCK_INLINE uint32_t nock_bytes_below(uint64_t word, unsigned bound) {
    uint64_t others = ((word & NOCK_EACH_BYTE(0x7F)) + NOCK_EACH_BYTE(128 - bound)) | word;
    return (uint32_t)((~others & NOCK_EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56);
}

NOCK_INLINE uint32_t nock_string_stops_in_16(const char *at) {
    uint32_t bits = 0;
    for (int i = 0; i < 2; i++) {
        uint64_t word = nock_load_uint64(at, i);
        bits |= (nock_bytes_below(word ^ NOCK_EACH_BYTE(2), 0x21) |
                 nock_bytes_below(word ^ NOCK_EACH_BYTE('\\'), 1))
                << 8 * i;
    }
    return bits;
}

NOCK_INLINE uint32_t nock_non_digits_in_16(const char *at) {
    return 0xFFFF ^ (nock_bytes_below(nock_load_uint64(at, 0) ^ NOCK_EACH_BYTE('0'), 10) |
                     nock_bytes_below(nock_load_uint64(at, 1) ^ NOCK_EACH_BYTE('0'), 10) << 8);
}
#endif

/* Quotes, backslashes and the controls below 0x20. */
NOCK_INLINE uint32_t nock_string_stop_bits(const char *at) {
    return nock_string_stops_in_16(at) | nock_string_stops_in_16(at + 16) << 16;
}

NOCK_INLINE uint32_t nock_non_digit_bits(const char *at) {
    return nock_non_digits_in_16(at) | nock_non_digits_in_16(at + 16) << 16;
}

#endif
