/* The kernels that copy: text up to the first byte that needs care, and buffers past the caches. */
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

enum { FIELD_STEPS = 3 };

/* A loop would end where the processor cannot foresee, so a field of a few vectors always takes the
 * same steps. Returns whether they found no stop, not even just behind the field. */
STEP bool copy_small_field(uint8_t *to, const uint8_t *text, int64_t size) {
    vector found = {0};
    for (int k = 0; k < FIELD_STEPS; k++) {
        int64_t at = nock_min(k * VECTOR_BYTES, size);
        nock_prefetch_ahead(text + at, VECTOR_BYTES);
        vector v = load(text + at);
        *(unaligned_vector *)(to + at) = v;
        found |= (vector)NOCK_CSV_STOPS(v);
    }
    return !any(found);
}

KERNEL int64_t copy_plain(uint8_t *to, const uint8_t *text, int64_t size, nock_stops stops) {
    if (stops == NOCK_STOP_JSON) return copy_until(to, text, size, NOCK_STOP_JSON);
    if (stops == NOCK_STOP_QUOTE) return copy_until(to, text, size, NOCK_STOP_QUOTE);
    if (size <= FIELD_STEPS * VECTOR_BYTES && copy_small_field(to, text, size)) return size;
    return copy_until(to, text, size, NOCK_STOP_CSV);
}

#ifdef HAS_STREAMING_STORES
/* Stores an aligned vector without fetching its line, and waits until all such stores are done. */
STEP void stream(uint8_t *to, vector v);
STEP void end_streaming(void);

STEP vector shifted(vector v, int width, int64_t shift) {
    return width == 4 ? (vector)((lanes32)v + (uint32_t)shift)
                      : (vector)((lanes64)v + (uint64_t)shift);
}

STEP void stream_at_width(uint8_t *to, const uint8_t *from, int64_t size, int width,
                          int64_t shift) {
    int64_t last = size - VECTOR_BYTES;
    *(unaligned_vector *)to = shifted(load(from), width, shift);
    for (int64_t at = (int64_t)(-(uintptr_t)to % VECTOR_BYTES); at < last; at += VECTOR_BYTES) {
        nock_prefetch_ahead(from + at, VECTOR_BYTES);
        stream(to + at, shifted(load(from + at), width, shift));
    }
    end_streaming();
    *(unaligned_vector *)(to + last) = shifted(load(from + last), width, shift);
}

KERNEL void copy_past_caches(uint8_t *to, const uint8_t *from, int64_t size, int width,
                             int64_t shift) {
    if (width == 4)
        stream_at_width(to, from, size, 4, shift);
    else
        stream_at_width(to, from, size, 8, shift);
}
#endif

#endif
