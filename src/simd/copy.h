/* The kernel that copies text up to the first byte that needs care, for every tier. */
#ifndef NOCK_SIMD_COPY_H
#define NOCK_SIMD_COPY_H

#include "simd/vector.h"

STEP int64_t copy_until(uint8_t *to, const uint8_t *text, int64_t size, nock_stops stops) {
    for (int64_t at = 0; at < size; at += VECTOR_BYTES) {
        nock_prefetch_ahead(text + at, VECTOR_BYTES);
        vector v = load(text + at), third = load(text + at + 2);
        *(unaligned_vector *)(to + at) = v;
        vector found = (vector)(stops == NOCK_STOP_JSON  ? NOCK_JSON_STOPS(v, third)
                                : stops == NOCK_STOP_CSV ? NOCK_CSV_STOPS(v)
                                                         : v == '"');
        if (any(found)) return nock_min(size, at + nock_trailing_zeros(top_bits(found, 1)));
    }
    return size;
}

KERNEL int64_t copy_plain(uint8_t *to, const uint8_t *text, int64_t size, nock_stops stops) {
    if (stops == NOCK_STOP_JSON) return copy_until(to, text, size, NOCK_STOP_JSON);
    if (stops == NOCK_STOP_CSV) return copy_until(to, text, size, NOCK_STOP_CSV);
    return copy_until(to, text, size, NOCK_STOP_QUOTE);
}

#endif
