/* Classifying the bytes at the start of a JSON token, inline and with the vectors that every
 * processor has. Tokens are short, so a call through the table of kernels would cost more than the
 * work. Each function gives a bit for each byte that it reads. */
#ifndef NOCK_SIMD_JSON_BYTES_H
#define NOCK_SIMD_JSON_BYTES_H

#include "os/compiler.h"

#include <nock/bits.h>

enum { NOCK_JSON_STEP = 32 };

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(NOCK_PLAIN_C)
#include <emmintrin.h>

NOCK_INLINE __m128i nock_load_16(const char *at) {
    return _mm_loadu_si128((const __m128i *)(const void *)at);
}

NOCK_INLINE uint32_t nock_string_stops_in_16(const char *at) {
    __m128i bytes = nock_load_16(at);
    /* Flipping bit 1 makes the quote 0x20, and leaves the controls below that. */
    __m128i flipped = _mm_xor_si128(bytes, _mm_set1_epi8(2));
    __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(0x20)), flipped);
    return (uint32_t)_mm_movemask_epi8(
        _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
}

NOCK_INLINE uint32_t nock_non_digits_in_16(const char *at) {
    __m128i bytes = nock_load_16(at);
    /* The sum moves the digits to the ten least signed values. */
    __m128i moved = _mm_add_epi8(bytes, _mm_set1_epi8(128 - '0'));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(moved, _mm_set1_epi8(-128 + 9)));
}

NOCK_INLINE uint32_t nock_equal_in_16(const char *at, const char *others) {
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(nock_load_16(at), nock_load_16(others)));
}

NOCK_INLINE uint32_t nock_byte_in_16(const char *at, char byte) {
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(nock_load_16(at), _mm_set1_epi8(byte)));
}

NOCK_INLINE uint32_t nock_blanks_in_16(const char *at) {
    __m128i bytes = nock_load_16(at);
    return (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ')), bytes));
}
#else
#define NOCK_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* A bit for each byte of the word that is below `bound`, which is at most 128. */
NOCK_INLINE uint32_t nock_bytes_below(uint64_t word, unsigned bound) {
    uint64_t others = ((word & NOCK_EACH_BYTE(0x7F)) + NOCK_EACH_BYTE(128 - bound)) | word;
    return (uint32_t)((~others & NOCK_EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56);
}

/* The same for 16 bytes, once the bits of `flip` are flipped in each. */
NOCK_INLINE uint32_t nock_flipped_below(const char *at, uint8_t flip, unsigned bound) {
    return nock_bytes_below(nock_load_uint64(at, 0) ^ NOCK_EACH_BYTE(flip), bound) |
           nock_bytes_below(nock_load_uint64(at, 1) ^ NOCK_EACH_BYTE(flip), bound) << 8;
}

NOCK_INLINE uint32_t nock_string_stops_in_16(const char *at) {
    return nock_flipped_below(at, 2, 0x21) | nock_flipped_below(at, '\\', 1);
}

NOCK_INLINE uint32_t nock_non_digits_in_16(const char *at) {
    return 0xFFFF ^ nock_flipped_below(at, '0', 10);
}

NOCK_INLINE uint32_t nock_equal_in_16(const char *at, const char *others) {
    return nock_bytes_below(nock_load_uint64(at, 0) ^ nock_load_uint64(others, 0), 1) |
           nock_bytes_below(nock_load_uint64(at, 1) ^ nock_load_uint64(others, 1), 1) << 8;
}

NOCK_INLINE uint32_t nock_byte_in_16(const char *at, char byte) {
    return nock_flipped_below(at, (uint8_t)byte, 1);
}

NOCK_INLINE uint32_t nock_blanks_in_16(const char *at) {
    return nock_flipped_below(at, 0, ' ' + 1);
}
#endif

/* These two read NOCK_JSON_STEP bytes. The stops of a string are quotes, backslashes and the
 * controls below 0x20. */

NOCK_INLINE uint32_t nock_string_stop_bits(const char *at) {
    return nock_string_stops_in_16(at) | nock_string_stops_in_16(at + 16) << 16;
}

NOCK_INLINE uint32_t nock_non_digit_bits(const char *at) {
    return nock_non_digits_in_16(at) | nock_non_digits_in_16(at + 16) << 16;
}

NOCK_INLINE uint64_t nock_equal_bits_in_64(const char *at, char byte) {
    return nock_byte_in_16(at, byte) | nock_byte_in_16(at + 16, byte) << 16 |
           (uint64_t)(nock_byte_in_16(at + 32, byte) | nock_byte_in_16(at + 48, byte) << 16) << 32;
}

/* Spaces and the controls below them. */
NOCK_INLINE uint64_t nock_blank_bits_in_64(const char *at) {
    return nock_blanks_in_16(at) | nock_blanks_in_16(at + 16) << 16 |
           (uint64_t)(nock_blanks_in_16(at + 32) | nock_blanks_in_16(at + 48) << 16) << 32;
}

#endif
