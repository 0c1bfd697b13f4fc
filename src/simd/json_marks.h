/* The kernel that finds the brackets and commas of JSON outside its strings, for every tier. It
 * works on words with a bit for each of 64 bytes, by the method of Langdale and Lemire. */
#ifndef NOCK_SIMD_JSON_MARKS_H
#define NOCK_SIMD_JSON_MARKS_H

#include "simd/delimited.h"

typedef struct json_bits {
    uint64_t quotes, backslashes, controls, marks;
} json_bits;

/* Bytes from `size` on count as zeros. Without commas, `comma` is a bracket. */
STEP json_bits classify_json(const uint8_t *text, int64_t size, uint8_t comma) {
    vector bytes[VECTORS_IN_64];
    load_64(text, size, bytes);
    json_bits bits = {bits_equal(bytes, '"'), bits_equal(bytes, '\\'), 0, 0};
    for (int k = 0; k < VECTORS_IN_64; k++) {
        vector lower = bytes[k] | 0x20;
        bits.controls |= top_bits((vector)(bytes[k] < 0x20), 1) << k * VECTOR_BYTES;
        bits.marks |= top_bits((vector)((lower == '{') | (lower == '}') | (bytes[k] == comma)), 1)
                      << k * VECTOR_BYTES;
    }
    return bits;
}

STEP uint32_t *mark_json_step(const uint8_t *text, int64_t at, int64_t size, nock_json_state *state,
                              uint32_t *out, int usual) {
    json_bits bits = classify_json(text + at, size, state->skips_commas ? '{' : ',');
    if (NOCK_UNLIKELY(bits.backslashes | state->is_escaped)) {
        state->has_backslash = true;
        bits.quotes &= ~escaped_bytes(bits.backslashes, &state->is_escaped);
    }
    uint64_t inside = running_parity(bits.quotes) ^ state->in_string;
    uint64_t broken = bits.controls & inside & nock_low_bits(size);
    state->in_string = 0 - (inside >> 63);
    if (NOCK_UNLIKELY(broken)) {
        state->broken_end = at + nock_trailing_zeros(broken) + 1;
        inside |= 0 - (broken & (0 - broken));
    }
    list_bits(bits.marks & ~inside, 0, (uint32_t)at, usual, out);
    return out + nock_count_ones(bits.marks & ~inside);
}

STEP uint32_t *mark_json_range(const uint8_t *text, int64_t at, int64_t end, nock_json_state *state,
                               uint32_t *out, int usual) {
    for (; end - at >= 64 && !state->broken_end; at += 64) {
        nock_prefetch_ahead(text + at, 64);
        out = mark_json_step(text, at, 64, state, out, usual);
    }
    return out;
}

KERNEL int64_t mark_json(const uint8_t *text, int64_t start, int64_t end, nock_json_state *shared,
                         uint32_t *marks) {
    nock_json_state state = *shared;
    int64_t rest = (end - start) % 64;
    uint32_t *out = state.density > 6   ? mark_json_range(text, start, end, &state, marks, 12)
                    : state.density > 2 ? mark_json_range(text, start, end, &state, marks, 8)
                                        : mark_json_range(text, start, end, &state, marks, 4);
    if (rest && !state.broken_end) out = mark_json_step(text, end - rest, rest, &state, out, 4);
    state.density = (out - marks) / ((end - start) / 64 + 1);
    *shared = state;
    return out - marks;
}

#endif
