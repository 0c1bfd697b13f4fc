/* Copying short text while looking for a stop, inline and with the vectors that every processor
 * has. For so few bytes, a call through the table of kernels would cost more than the work. */
#ifndef NOCK_SIMD_SHORT_TEXT_H
#define NOCK_SIMD_SHORT_TEXT_H

#include "os/compiler.h"
#include "simd/stops.h"

#include <nock/bits.h>

enum { NOCK_SHORT_TEXT = 32 };

#if NOCK_HAS_GNU_C
#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint8_t nock_bytes16 __attribute__((vector_size(16)));

NOCK_INLINE uint32_t nock_stops_in(nock_bytes16 bytes, nock_stops stops) {
    __auto_type found = stops == NOCK_STOP_CSV ? NOCK_CSV_STOPS(bytes)
                                               : NOCK_JSON_STOPS(bytes, (nock_bytes16){0} + 0xA8);
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)found);
#else
    const uint64_t tops = 0x8080808080808080U, gather = 0x0002040810204081U;
    return (uint32_t)((nock_load_uint64(&found, 0) & tops) * gather >> 56 |
                      (nock_load_uint64(&found, 1) & tops) * gather >> 56 << 8);
#endif
}
#else
typedef struct nock_bytes16 {
    uint8_t each[16];
} nock_bytes16;

NOCK_INLINE uint32_t nock_stops_in(nock_bytes16 bytes, nock_stops stops) {
    uint32_t found = 0;
    for (int i = 0; i < 16; i++)
        found |= (uint32_t)(stops == NOCK_STOP_CSV ? NOCK_CSV_STOPS(bytes.each[i])
                                                   : NOCK_JSON_STOPS(bytes.each[i], 0xA8))
                 << i;
    return found;
}
#endif

/* Copies NOCK_SHORT_TEXT bytes, and returns how many of them come before the first stop of JSON or
 * CSV. */
NOCK_INLINE int64_t nock_copy_short_text(char *out, const char *text, nock_stops stops) {
    nock_bytes16 first, second;
    memcpy(&first, text, 16);
    memcpy(&second, text + 16, 16);
    memcpy(out, &first, 16);
    memcpy(out + 16, &second, 16);
    uint32_t found = nock_stops_in(first, stops) | nock_stops_in(second, stops) << 16;
    return nock_trailing_zeros(found | UINT64_C(1) << NOCK_SHORT_TEXT);
}

#endif
