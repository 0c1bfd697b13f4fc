/* The kernel that finds the brackets and commas of JSON outside its strings, for every tier. It
 * works on words with a bit for each of 64 bytes, by the method of Langdale and Lemire. */
#ifndef NOCK_SIMD_JSON_MARKS_H
#define NOCK_SIMD_JSON_MARKS_H

#include "simd/delimited.h"

/* A word of each kind for each of 64 pieces of 64 bytes. */
typedef struct json_words {
    _Alignas(64) uint64_t quotes[64];
    uint64_t controls[64], marks[64];
} json_words;

/* Setting bit 5 makes a bracket a brace, and the two braces lie 2 apart. */
STEP uint64_t mark_bits(vector v, uint8_t comma) {
    vector none = {0}, others = ((v | 0x20) - '{') & 0xFD;
    if (VECTOR_BYTES < 64) return top_bits((vector)((others == 0) | (v == comma)), 1);
    return equal_bits(others, none) | equal_bits(v, none + comma);
}

/* Sets the words of piece `i`, which has 1 to 64 bytes. No quote among them is escaped. */
STEP void classify_json(const uint8_t *text, int64_t size, nock_json_state *state,
                        json_words *words, int64_t i) {
    vector bytes[VECTORS_IN_64];
    load_64(text, size, bytes);
    uint64_t quotes = bits_equal(bytes, '"'), backslashes = bits_equal(bytes, '\\');
    uint64_t controls = 0, marks = 0;
    for (int k = 0; k < VECTORS_IN_64; k++) {
        controls |= at_most_bits(bytes[k], (vector){0} + 0x1F) << k * VECTOR_BYTES;
        marks |= mark_bits(bytes[k], state->skips_commas ? '{' : ',') << k * VECTOR_BYTES;
    }
    words->quotes[i] = quotes;
    words->controls[i] = controls & nock_low_bits(size);
    words->marks[i] = marks;
    if (NOCK_UNLIKELY(backslashes | state->is_escaped)) {
        state->has_backslash = true;
        words->quotes[i] &= ~escaped_bytes(backslashes, &state->is_escaped);
    }
}

STEP lanes64 load_lanes(const uint64_t *words) { return (lanes64)load((const uint8_t *)words); }
STEP void store_lanes(uint64_t *words, lanes64 lanes) {
    *(unaligned_vector *)words = (vector)lanes;
}

/* Leaves the marks that are outside strings and the controls that are inside, and returns whether
 * there is such a control. Each piece is first taken to start outside, so that all can be worked on
 * side by side; the parity of the quotes before it then tells whether that was right. */
STEP bool drop_strings(json_words *words, uint64_t *in_string) {
    enum { LANES = VECTOR_BYTES / 8 };
    uint64_t odd = 0;
    for (int i = 0; i < 64; i += LANES) {
        lanes64 inside = load_lanes(words->quotes + i);
        for (int shift = 1; shift < 64; shift *= 2) inside ^= inside << shift;
        store_lanes(words->quotes + i, inside);
        odd |= top_bits((vector)inside, 8) << i;
    }
    uint64_t ends_inside = running_parity(odd) ^ *in_string;
    *in_string = 0 - (ends_inside >> 63);
    lanes64 starts_inside = {0}, broken = {0};
    for (int k = 0; k < LANES; k++) starts_inside[k] = (ends_inside ^ odd) >> k;
    for (int i = 0; i < 64; i += LANES, starts_inside >>= LANES) {
        lanes64 inside = load_lanes(words->quotes + i) ^ -(starts_inside & 1);
        lanes64 controls = load_lanes(words->controls + i) & inside;
        store_lanes(words->controls + i, controls);
        store_lanes(words->marks + i, load_lanes(words->marks + i) & ~inside);
        broken |= controls;
    }
    return any((vector)broken);
}

/* Drops the marks behind the first control, and returns the position behind that. */
STEP int64_t break_off(json_words *words) {
    int i = 0;
    while (!words->controls[i]) i++;
    int size = nock_trailing_zeros(words->controls[i]) + 1;
    words->marks[i] &= nock_low_bits(size);
    for (int k = i + 1; k < 64; k++) words->marks[k] = 0;
    return 64 * i + size;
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
        json_words words;
        int64_t size = nock_min(end - at, 64 * 64), count = 0;
        for (; count < size / 64; count++) {
            nock_prefetch_ahead(text + at + 64 * count, 64);
            classify_json(text + at + 64 * count, 64, &state, &words, count);
        }
        if (size % 64) {
            classify_json(text + at + 64 * count, size % 64, &state, &words, count);
            count++;
        }
        for (; count < 64; count++)
            words.quotes[count] = words.controls[count] = words.marks[count] = 0;
        if (drop_strings(&words, &state.in_string)) state.broken_end = at + break_off(&words);
        uint64_t filled = 0;
        for (int i = 0; i < 64; i += VECTOR_BYTES / 8)
            filled |= top_bits((vector)(load_lanes(words.marks + i) != 0), 8) << i;
        uint32_t *first = out;
        out = state.density > 6   ? list_json_words(words.marks, filled, (uint32_t)at, 12, out)
              : state.density > 2 ? list_json_words(words.marks, filled, (uint32_t)at, 8, out)
                                  : list_json_words(words.marks, filled, (uint32_t)at, 4, out);
        state.density = (out - first) / (nock_count_ones(filled) + 1);
    }
    *shared = state;
    return out - marks;
}

#endif
