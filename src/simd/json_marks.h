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
        bits.controls |= at_most_bits(bytes[k], (vector){0} + 0x1F) << k * VECTOR_BYTES;
        bits.marks |= top_bits((vector)((lower == '{') | (lower == '}') | (bytes[k] == comma)), 1)
                      << k * VECTOR_BYTES;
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

/* The marks of 64 bytes. */
typedef struct json_word {
    uint64_t marks;
    uint32_t at;
} json_word;

STEP uint32_t *list_json_words(const json_word *words, int64_t count, int usual, uint32_t *out) {
    for (int64_t i = 0; i < count; i++) {
        list_bits(words[i].marks, 0, words[i].at, usual, out);
        out += nock_count_ones(words[i].marks);
    }
    return out;
}

/* Finding and listing take turns, which keeps each loop short and passes over long strings without
 * a branch. */
KERNEL int64_t mark_json(const uint8_t *text, int64_t start, int64_t end, nock_json_state *shared,
                         uint32_t *marks) {
    enum { WORDS = 64 };
    nock_json_state state = *shared;
    uint32_t *out = marks;
    for (int64_t at = start; at < end && !state.broken_end;) {
        json_word words[WORDS + 1];
        int64_t count = 0, stop = nock_min(end, at + WORDS * 64);
        for (; stop - at >= 64 && !state.broken_end; at += 64) {
            nock_prefetch_ahead(text + at, 64);
            uint64_t found = find_json_marks(text, at, 64, &state);
            words[count] = (json_word){found, (uint32_t)at};
            count += found != 0;
        }
        if (at < stop && !state.broken_end) {
            words[count++] =
                (json_word){find_json_marks(text, at, stop - at, &state), (uint32_t)at};
            at = stop;
        }
        uint32_t *first = out;
        out = state.density > 6   ? list_json_words(words, count, 12, out)
              : state.density > 2 ? list_json_words(words, count, 8, out)
                                  : list_json_words(words, count, 4, out);
        state.density = (out - first) / (count + 1);
    }
    *shared = state;
    return out - marks;
}

#endif
