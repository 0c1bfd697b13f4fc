/* The kernel that finds the brackets and commas of JSON outside its strings, for every tier. It
 * works on words with a bit for each of 64 bytes, by the method of Langdale and Lemire. */
#ifndef NOCK_SIMD_JSON_MARKS_H
#define NOCK_SIMD_JSON_MARKS_H

#include "simd/delimited.h"

typedef struct json_bits {
    uint64_t quotes, backslashes, controls, marks;
} json_bits;

/* Setting bit 5 makes a bracket a brace, and the two braces lie 2 apart. */
STEP uint64_t mark_bits(vector v, uint8_t comma) {
    vector none = {0}, others = ((v | 0x20) - '{') & 0xFD;
    if (VECTOR_BYTES < 64) return top_bits((vector)((others == 0) | (v == comma)), 1);
    return equal_bits(others, none) | equal_bits(v, none + comma);
}

/* Bytes from `size` on count as zeros. Without commas, `comma` is a bracket. */
STEP json_bits classify_json(const uint8_t *text, int64_t size, uint8_t comma) {
    vector bytes[VECTORS_IN_64];
    load_64(text, size, bytes);
    json_bits bits = {bits_equal(bytes, '"'), bits_equal(bytes, '\\'), 0, 0};
    for (int k = 0; k < VECTORS_IN_64; k++) {
        bits.controls |= at_most_bits(bytes[k], (vector){0} + 0x1F) << k * VECTOR_BYTES;
        bits.marks |= mark_bits(bytes[k], comma) << k * VECTOR_BYTES;
    }
    return bits;
}

STEP uint64_t find_json_marks(const uint8_t *text, int64_t at, int64_t size,
                              nock_json_state *state) {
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
    return bits.marks & ~inside;
}

STEP uint32_t *list_json_words(const uint64_t *words, uint64_t chosen, uint32_t at, int usual,
                               uint32_t *out) {
    for (; chosen; chosen &= chosen - 1) {
        uint32_t i = (uint32_t)nock_trailing_zeros(chosen);
        list_bits(words[i], 0, at + 64 * i, usual, out);
        out += nock_count_ones(words[i]);
    }
    return out;
}

/* Finding and listing take turns, which keeps each loop short and passes over long strings without
 * a branch. */
KERNEL int64_t mark_json(const uint8_t *text, int64_t start, int64_t end, nock_json_state *shared,
                         uint32_t *marks) {
    nock_json_state state = *shared;
    uint32_t *out = marks;
    for (int64_t at = start; at < end && !state.broken_end; at += 64 * 64) {
        uint64_t words[64], filled = 0;
        int64_t size = nock_min(end - at, 64 * 64), count = 0;
        for (; count < size / 64 && !state.broken_end; count++) {
            nock_prefetch_ahead(text + at + 64 * count, 64);
            words[count] = find_json_marks(text, at + 64 * count, 64, &state);
        }
        if (size % 64 && !state.broken_end) {
            words[count] = find_json_marks(text, at + 64 * count, size % 64, &state);
            count++;
        }
        for (; count < 64; count++) words[count] = 0;
        for (int i = 0; i < 64; i += VECTOR_BYTES / 8)
            filled |= top_bits((vector)((lanes64)load((const uint8_t *)(words + i)) != 0), 8) << i;
        uint32_t *first = out;
        out = state.density > 6   ? list_json_words(words, filled, (uint32_t)at, 12, out)
              : state.density > 2 ? list_json_words(words, filled, (uint32_t)at, 8, out)
                                  : list_json_words(words, filled, (uint32_t)at, 4, out);
        state.density = (out - first) / (nock_count_ones(filled) + 1);
    }
    *shared = state;
    return out - marks;
}

#endif
