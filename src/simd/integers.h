/* The kernels over integers, bits and bytes, for whichever tier includes this. */
#ifndef NOCK_SIMD_INTEGERS_H
#define NOCK_SIMD_INTEGERS_H

#include "simd/conversions.h"
#include "simd/crc32.h"
#include "simd/decimals.h"
#include "simd/hashes.h"
#include "simd/json_marks.h"
#include "simd/packed.h"
#include "simd/plain_numbers.h"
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

/* Each search has a copy for each width, so the load of a part is inlined into them only where it
 * is one masked instruction. */
KERNEL NOCK_NOINLINE void copy_part(vector *to, const uint8_t *from, int64_t size) {
    *to = load_part(from, size);
}

STEP vector load_slots(const uint8_t *from, int64_t size) {
    if (VECTOR_BYTES == 64 || NOCK_LIKELY(size >= VECTOR_BYTES)) return load_up_to(from, size);
    vector part;
    copy_part(&part, from, size);
    return part;
}

/* A bit for each of 1 to 64 slots. */
STEP uint64_t apply_to_word(rule which, const uint8_t *a, const uint8_t *b, int64_t count,
                            vector operand, int width) {
    uint64_t found = 0;
#pragma GCC unroll 1
    for (int64_t i = 0; i < count; i += VECTOR_BYTES / width) {
        int64_t at = i * width, left = (count - i) * width;
        vector tops =
            apply(which, load_slots(a + at, left), load_slots(b + at, left), operand, width);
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
    if (slots->width == 2 || which == DESCENT) return find_at_width(which, slots, others, value, 2);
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

STEP uint64_t outside_word(const uint8_t *values, int64_t count, vector low, vector span,
                           vector flipped, int width) {
    vector sign = repeat(UINT64_C(1) << (8 * width - 1), width);
    uint64_t outside = 0;
    for (int64_t i = 0; i < count; i += VECTOR_BYTES / width) {
        vector v = load_up_to(values + i * width, (count - i) * width);
        /* One less than a set sign bit is all the bits below it. */
        lanes64 signs = (lanes64)(v & sign);
        v ^= (vector)(signs - (signs >> (8 * width - 1))) & flipped;
        outside |= top_bits(above(subtract(v, low, width), span, width), width) << i;
    }
    return outside;
}

STEP void mark_at_width(const nock_slots *slots, uint64_t low, uint64_t high, bool floats,
                        uint64_t *words, int width) {
    vector lows = repeat(low, width), spans = repeat(high - low, width);
    vector flipped = repeat(floats ? UINT64_MAX : 0, width);
    const uint8_t *values = slots->values;
    int64_t left = slots->count;
    for (; left >= 64; left -= 64, values += INT64_C(64) * width) {
        if (slots->count >= MANY_SLOTS) nock_prefetch_ahead(values, 64 * width);
        *words++ |= ~outside_word(values, 64, lows, spans, flipped, width);
    }
    if (left)
        *words |= ~outside_word(values, left, lows, spans, flipped, width) & nock_low_bits(left);
}

KERNEL void mark_between(const nock_slots *slots, uint64_t low, uint64_t high, bool floats,
                         uint64_t *words) {
    switch (slots->width) {
    case 1: mark_at_width(slots, low, high, false, words, 1); break;
    case 2: mark_at_width(slots, low, high, floats, words, 2); break;
    case 4: mark_at_width(slots, low, high, floats, words, 4); break;
    default: mark_at_width(slots, low, high, floats, words, 8);
    }
}

/* Only where the first, the middle and the last byte match are all of them compared. */
KERNEL int64_t find_bytes(const uint8_t *text, int64_t size, nock_bytes sought) {
    const uint8_t *bytes = (const uint8_t *)sought.data;
    int64_t last = sought.size - 1, middle = last / 2, starts = size - last;
    for (int64_t at = 0; at < starts; at += VECTOR_BYTES) {
        int64_t left = starts - at;
        vector same = (vector)((load_up_to(text + at, left) == bytes[0]) &
                               (load_up_to(text + at + middle, left) == bytes[middle]) &
                               (load_up_to(text + at + last, left) == bytes[last]));
        if (!any(same)) continue;
        for (uint64_t found = top_bits(same, 1) & nock_low_bits(nock_min(left, 64)); found;
             found &= found - 1) {
            int64_t start = at + nock_trailing_zeros(found);
            if (last < 3 || !memcmp(text + start, bytes, (size_t)last)) return start;
        }
    }
    return size;
}

KERNEL void swap_bytes(uint8_t *values, int64_t count, int width) {
    const uint8_t *end = values + count * width;
#ifdef HAS_BYTE_SHUFFLES
    vector order;
    for (int i = 0; i < VECTOR_BYTES; i++) order[i] = (uint8_t)((i & 15) ^ (width - 1));
    for (; end - values >= VECTOR_BYTES; values += VECTOR_BYTES)
        *(unaligned_vector *)values = look_up(load(values), order);
#endif
    for (; values < end; values += width) {
        if (width == 2) nock_store_uint16(values, 0, nock_swap16(nock_load_uint16(values, 0)));
        if (width == 4) nock_store_uint32(values, 0, nock_swap32(nock_load_uint32(values, 0)));
        if (width == 8) nock_store_uint64(values, 0, nock_swap64(nock_load_uint64(values, 0)));
    }
}

/* Each tier defines this, for 64 values. It keeps those whose bits are set. */
STEP void keep_values(const uint8_t *from, uint64_t kept, uint8_t *to, int width);

STEP void keep_one_by_one(const uint8_t *from, uint64_t kept, uint8_t *to, int width) {
    for (; kept; kept &= kept - 1, to += width)
        memcpy(to, from + (int64_t)nock_trailing_zeros(kept) * width, (size_t)width);
}

/* This takes a step for each clear bit that is kept. */
STEP uint64_t keep_bits_one_by_one(uint64_t bits, uint64_t kept) {
    uint64_t result = nock_low_bits(nock_count_ones(kept));
    for (uint64_t clear = kept & ~bits; clear; clear &= clear - 1)
        result ^= UINT64_C(1) << nock_count_ones(kept & (clear - 1) & ~clear);
    return result;
}

STEP void keep_at_width(nock_slots slots, const uint64_t *words, uint8_t *to, uint64_t *valid,
                        int width) {
    for (int64_t i = 0, done = 0; i < slots.count; i += 64) {
        const uint8_t *from = slots.values + i * width;
        uint64_t kept = words[i / 64];
        int64_t count = nock_min(64, slots.count - i);
        if (!kept) continue;
        if (slots.count >= MANY_SLOTS) nock_prefetch_ahead(from, 64 * width);
        if (count == 64 && width <= 8)
            keep_values(from, kept, to + done * width, width);
        else
            keep_one_by_one(from, kept, to + done * width, width);
        if (slots.validity) {
            uint64_t bits =
                keep_bits(nock_bitmap_word(slots.validity, slots.first_bit + i, count), kept);
            valid[done / 64] |= bits << done % 64;
            valid[done / 64 + 1] = bits >> 1 >> (63 - done % 64);
        }
        done += nock_count_ones(kept);
    }
}

KERNEL void keep_slots(const nock_slots *slots, const uint64_t *kept, uint8_t *to,
                       uint64_t *valid) {
    switch (slots->width) {
    case 1: keep_at_width(*slots, kept, to, valid, 1); break;
    case 2: keep_at_width(*slots, kept, to, valid, 2); break;
    case 4: keep_at_width(*slots, kept, to, valid, 4); break;
    case 16: keep_at_width(*slots, kept, to, valid, 16); break;
    default: keep_at_width(*slots, kept, to, valid, 8);
    }
}

/* The including tier has defined classify_text(), classify_views() and copy_plain() too. The
 * arguments are its name, and then any members that only it has. */
#define KERNEL_TABLE(...)                                                                          \
    {                                                                                              \
        .name = __VA_ARGS__, .crc32 = FOR_PARQUET(crc32_of), .classify_text = classify_text,       \
        .count_bits = count_bits, .scale_decimals = scale_decimals, .fit_integers = fit_integers,  \
        .widen_integers = widen_integers, .integers_to_doubles = integers_to_doubles,              \
        .doubles_to_integers = doubles_to_integers, PARSING_KERNELS,                               \
        .find_plain_numbers = FOR_TEXT(find_plain_numbers),                                        \
        .find_out_of_order = find_out_of_order, .find_above = find_above,                          \
        .find_overrun = find_overrun, .find_unequal = find_unequal, PACKED_KERNELS,                \
        .classify_views = classify_views, .copy_plain = copy_plain, .total_words = total_words,    \
        .sum_floats = sum_floats, .mix_words = mix_words, .add_hashes = add_hashes,                \
        .mark_between = mark_between, .swap_bytes = swap_bytes, .find_bytes = find_bytes,          \
        .keep_slots = keep_slots, DELIMITED_KERNELS, .mark_json = FOR_TEXT(mark_json)              \
    }

#endif
