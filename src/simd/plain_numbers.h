/* The kernel that tells plain numbers by their form, for whichever tier includes this. */
#ifndef NOCK_SIMD_PLAIN_NUMBERS_H
#define NOCK_SIMD_PLAIN_NUMBERS_H

#include "simd/delimited.h"

/* Group `k` of the vector gets the 16 bytes at `data + at[k]`. */
STEP vector load_sixteens(const uint8_t *data, const uint32_t *at);

#if VECTOR_BYTES == 16
STEP vector load_sixteens(const uint8_t *data, const uint32_t *at) { return load(data + at[0]); }
#endif

enum { DIGIT_BYTES, ZERO_BYTES, MARK_BYTES, MINUS_BYTES, BYTE_CLASSES };

/* For each class of byte and each of 64 texts, a bit for each of 16 bytes. */
typedef struct numeral_bytes {
    uint16_t of[BYTE_CLASSES][64];
} numeral_bytes;

STEP void classify_numerals(const uint8_t *data, const uint32_t *starts, uint8_t mark,
                            numeral_bytes *bits) {
    enum { TEXTS = VECTOR_BYTES / 16 };
    for (int i = 0; i < 64; i += TEXTS) {
        vector v = load_sixteens(data, starts + i), none = {0};
        uint64_t digits = at_most_bits(v - '0', none + 9), zeros = equal_bits(v, none + '0');
        uint64_t marks = equal_bits(v, none + mark), minuses = equal_bits(v, none + '-');
        memcpy(bits->of[DIGIT_BYTES] + i, &digits, 2 * TEXTS);
        memcpy(bits->of[ZERO_BYTES] + i, &zeros, 2 * TEXTS);
        memcpy(bits->of[MARK_BYTES] + i, &marks, 2 * TEXTS);
        memcpy(bits->of[MINUS_BYTES] + i, &minuses, 2 * TEXTS);
    }
}

typedef uint16_t half_lanes16 __attribute__((vector_size(VECTOR_BYTES / 2)));

STEP lanes32 widened(const uint16_t *words) {
    half_lanes16 narrow;
    memcpy(&narrow, words, sizeof narrow);
    return __builtin_convertvector(narrow, lanes32);
}

STEP lanes32 bits_of_class(const numeral_bytes halves[2], bool is_long, int kind, int i) {
    lanes32 low = widened(halves[0].of[kind] + i);
    return is_long ? low | widened(halves[1].of[kind] + i) << 16 : low;
}

/* Not zero for a long text without a mark in its first 12 bytes, or with too many digits. */
STEP lanes32 find_too_long(lanes32 within, lanes32 mark, lanes32 not_zeros, int digits) {
    lanes32 first = not_zeros & -not_zeros, reach = within >> digits;
    reach >>= (lanes32)(mark > first) & 1;
    return ((lanes32)((mark & 0xFFF) == 0) & within >> 15) | (reach & -first);
}

/* Unless `is_long`, no text has more than 15 bytes. */
STEP uint64_t find_among_64(const uint8_t *data, const uint32_t *starts, const uint32_t *ends,
                            nock_number_form form, bool is_long) {
    numeral_bytes halves[2];
    classify_numerals(data, starts, form.mark, &halves[0]);
    if (is_long) classify_numerals(data + 16, starts, form.mark, &halves[1]);
    uint32_t allowed_marks = form.scale < 0 ? 0 : UINT32_MAX;
    uint64_t plain = 0;
    for (int i = 0; i < 64; i += VECTOR_BYTES / 4) {
        lanes32 size = (lanes32)load((const uint8_t *)(ends + i)) -
                       (lanes32)load((const uint8_t *)(starts + i));
        lanes32 within = (((lanes32){0} + 1) << (size & 31)) - 1;
        lanes32 minus = bits_of_class(halves, false, MINUS_BYTES, i) & 1, first = minus + 1;
        lanes32 digits = bits_of_class(halves, is_long, DIGIT_BYTES, i) & within;
        lanes32 zeros = bits_of_class(halves, is_long, ZERO_BYTES, i);
        lanes32 mark = bits_of_class(halves, is_long, MARK_BYTES, i) & within & allowed_marks;
        lanes32 wrong = size >> 5 | (within ^ (digits | mark | minus)) | (mark & (mark - 1)) |
                        (first & ~digits) | ((zeros & first) << 1 & digits) |
                        (mark << (form.scale + 1) & within);
        if (is_long) wrong |= find_too_long(within, mark, digits & ~zeros, form.digits);
        plain |= top_bits((vector)(wrong - 1), 4) << i;
    }
    return plain;
}

KERNEL uint64_t find_plain_numbers(const nock_texts *texts, nock_number_form form) {
    const uint8_t *data = (const uint8_t *)texts->data;
    const uint32_t *starts = texts->starts, *ends = texts->ends;
    uint32_t padded[2][64], sizes = 0;
    if (texts->count < 64) {
        for (int i = 0; i < 64; i++) padded[0][i] = padded[1][i] = starts[0];
        starts = memcpy(padded[0], starts, (size_t)texts->count * sizeof *starts);
        ends = memcpy(padded[1], ends, (size_t)texts->count * sizeof *ends);
    }
    for (int i = 0; i < 64; i++) sizes |= ends[i] - starts[i];
    return sizes > 15 ? find_among_64(data, starts, ends, form, true)
                      : find_among_64(data, starts, ends, form, false);
}

#endif
