/* The kernels over integers and bits, for whichever tier includes this. */
#ifndef NOCK_SIMD_INTEGERS_H
#define NOCK_SIMD_INTEGERS_H

#include "simd/decimals.h"
#include "simd/vector.h"
#include "simd/words.h"

/* Widths and rules are constants wherever these are inlined, so the choices cost nothing. */
#define BY_LANE(a, op, b, width)                                                                   \
    ((width) == 1   ? (vector)((a)op(b))                                                           \
     : (width) == 2 ? (vector)((lanes16)(a)op(lanes16)(b))                                         \
     : (width) == 4 ? (vector)((lanes32)(a)op(lanes32)(b))                                         \
                    : (vector)((lanes64)(a)op(lanes64)(b)))

STEP vector add(vector a, vector b, int width) { return BY_LANE(a, +, b, width); }
STEP vector subtract(vector a, vector b, int width) { return BY_LANE(a, -, b, width); }

STEP vector repeat(uint64_t value, int width) {
    uint64_t lane = nock_low_bits(INT64_C(8) * width);
    return (vector)((lanes64){0} + (value & lane) * (UINT64_MAX / lane));
}

/* The top bit says whether a > b, unsigned: it is the borrow of b - a. Not every tier can compare
 * lanes of every width, but all can subtract them. */
STEP vector above(vector a, vector b, int width) {
    return (a & ~b) | (~(a ^ b) & subtract(b, a, width));
}

typedef enum rule { DESCENT, ABOVE, OVERRUN, UNEQUAL } rule;

/* Sets the top bit of each lane that the rule describes. */
STEP vector apply(rule which, vector a, vector b, vector operand, int width) {
    switch (which) {
    case DESCENT: return b | subtract(subtract(b, a, width), operand, width);
    case ABOVE: return above(a, operand, width);
    case OVERRUN: return a | b | above(add(a, b, width), operand, width);
    case UNEQUAL: break;
    }
    vector gap = subtract(subtract(a, b, width), operand, width);
    return gap | subtract((vector){0}, gap, width);
}

/* A bit for each of 1 to 64 slots. */
STEP uint64_t apply_to_word(rule which, const uint8_t *a, const uint8_t *b, int64_t count,
                            vector operand, int width) {
    uint64_t found = 0;
#pragma GCC unroll 1
    for (int64_t i = 0; i < count; i += VECTOR_BYTES / width) {
        int64_t at = i * width, left = (count - i) * width;
        vector tops =
            apply(which, load_up_to(a + at, left), load_up_to(b + at, left), operand, width);
        found |= top_bits(tops, width) << i;
    }
    return found & nock_low_bits(count);
}

/* Whether the rule describes any of 64 slots. */
STEP bool applies_in_word(rule which, const uint8_t *a, const uint8_t *b, vector operand,
                          int width) {
    vector tops = {0};
    for (int at = 0; at < 64 * width; at += VECTOR_BYTES)
        tops |= apply(which, load(a + at), load(b + at), operand, width);
    return any(tops & repeat(UINT64_C(1) << (8 * width - 1), width));
}

STEP int64_t find_at_width(rule which, const nock_slots *slots, const uint8_t *others,
                           uint64_t value, int width) {
    vector operand = repeat(value, width);
    for (int64_t i = 0; i < slots->count; i += 64) {
        const uint8_t *a = slots->values + i * width, *b = others + i * width;
        int64_t count = nock_min(64, slots->count - i);
        if (slots->count >= MANY_SLOTS) {
            nock_prefetch_ahead(a, 64 * width);
            if (which == OVERRUN || which == UNEQUAL) nock_prefetch_ahead(b, 64 * width);
        }
        if (count == 64 && NOCK_LIKELY(!applies_in_word(which, a, b, operand, width))) continue;
        uint64_t found = apply_to_word(which, a, b, count, operand, width);
        if (found && slots->validity)
            found &= nock_bitmap_word(slots->validity, slots->first_bit + i, count);
        if (found) return i + nock_trailing_zeros(found);
    }
    return slots->count;
}

STEP int64_t find(rule which, const nock_slots *slots, const uint8_t *others, uint64_t value) {
    if (slots->width == 4) return find_at_width(which, slots, others, value, 4);
    if (slots->width == 8 || which == OVERRUN) return find_at_width(which, slots, others, value, 8);
    if (slots->width == 2) return find_at_width(which, slots, others, value, 2);
    return find_at_width(which, slots, others, value, 1);
}

KERNEL int64_t find_out_of_order(const uint8_t *values, int64_t count, int width, int step) {
    nock_slots slots = {.values = values, .count = count, .width = width};
    return find(DESCENT, &slots, values + width, (uint64_t)step);
}

KERNEL int64_t find_above(const nock_slots *slots, uint64_t most) {
    return find(ABOVE, slots, slots->values, most);
}

KERNEL int64_t find_overrun(const nock_slots *starts, const uint8_t *sizes, uint64_t most) {
    return find(OVERRUN, starts, sizes, most);
}

KERNEL int64_t find_unequal(const nock_slots *slots, const uint8_t *others, uint64_t shift) {
    return find(UNEQUAL, slots, others, shift);
}

KERNEL int64_t count_bits(const uint8_t *bytes, int64_t size) {
    if (size < 16) {
        uint64_t words[2];
        load_words(bytes, size, words);
        return nock_count_ones(words[0]) + nock_count_ones(words[1]);
    }
    lanes64 counts = lane_counts(load_part(bytes + (size & -VECTOR_BYTES), size % VECTOR_BYTES));
    for (int64_t at = 0; at + VECTOR_BYTES <= size; at += VECTOR_BYTES)
        counts += lane_counts(load(bytes + at));
    uint64_t total = 0;
    for (int i = 0; i < VECTOR_BYTES / 8; i++) total += counts[i];
    return (int64_t)total;
}

/* The including tier has defined classify_text(), classify_views() and copy_plain() too. */
#define KERNEL_TABLE(tier)                                                                         \
    {                                                                                              \
        .name = (tier), .classify_text = classify_text, .count_bits = count_bits,                  \
        .scale_decimals = scale_decimals, .find_out_of_order = find_out_of_order,                  \
        .find_above = find_above, .find_overrun = find_overrun, .find_unequal = find_unequal,      \
        .classify_views = classify_views, .copy_plain = copy_plain, .total_words = total_words,    \
        .sum_floats = sum_floats, .mix_words = mix_words                                           \
    }

#endif
