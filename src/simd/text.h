/* The kernels over text and views, for the tiers that can look bytes up in a vector.
 *
 * UTF-8 is checked by the lookup method of Keiser and Lemire. Every way in which two neighbouring
 * bytes can be wrong is a condition on three nibbles: both of the first byte, and the high one of
 * the second. Each way has a bit, and a table for each nibble says which ways it leaves open. */
#ifndef NOCK_SIMD_TEXT_H
#define NOCK_SIMD_TEXT_H

#include "simd/packed.h"
#include "simd/vector.h"

/* The same 16 bytes in every group of 16. */
STEP vector repeat_group(const uint8_t group[16]);

/* For each byte of `v`, the byte 1, 2 and 3 positions before it, given the vector before. */
STEP void look_back(vector before, vector v, vector back[3]);

/* a - b, or zero if that is negative. */
STEP vector excess(vector a, uint8_t b);

enum {
    CUT_SHORT = 1,     /* a lead byte, then no continuation */
    STRAY = 2,         /* ASCII, then a continuation */
    OVERLONG_2 = 4,    /* C0 or C1, then a continuation */
    OVERLONG_3 = 8,    /* E0, then 80 to 9F */
    SURROGATE = 16,    /* ED, then A0 to BF */
    TOO_HIGH = 32,     /* F4 or above, then 90 to BF */
    BAD_BEFORE_8 = 64, /* F0, which is overlong, or F5 or above, then 80 to 8F */
    CONTINUED = 128,   /* two continuations, which is right only within a long character */
    ANY_LOW = CUT_SHORT | STRAY | CONTINUED,
    PAST_F4 = ANY_LOW | TOO_HIGH | BAD_BEFORE_8,
    ANY_CONTINUATION = STRAY | OVERLONG_2 | CONTINUED
};

// clang-format off
static const uint8_t first_high[16] = {
    STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY,
    CONTINUED, CONTINUED, CONTINUED, CONTINUED,
    CUT_SHORT | OVERLONG_2, CUT_SHORT,
    CUT_SHORT | OVERLONG_3 | SURROGATE, CUT_SHORT | TOO_HIGH | BAD_BEFORE_8};
static const uint8_t first_low[16] = {
    ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_BEFORE_8, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
    ANY_LOW | TOO_HIGH, PAST_F4, PAST_F4, PAST_F4,
    PAST_F4, PAST_F4, PAST_F4, PAST_F4,
    PAST_F4, PAST_F4 | SURROGATE, PAST_F4, PAST_F4};
static const uint8_t second_high[16] = {
    CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
    ANY_CONTINUATION | OVERLONG_3 | BAD_BEFORE_8, ANY_CONTINUATION | OVERLONG_3 | TOO_HIGH,
    ANY_CONTINUATION | SURROGATE | TOO_HIGH, ANY_CONTINUATION | SURROGATE | TOO_HIGH,
    CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT};
// clang-format on

STEP vector high_nibbles(vector v) { return (vector)((lanes16)v >> 4) & 15; }

/* Not zero if a byte of `v` cannot follow those before it. */
STEP vector text_faults(vector before, vector v) {
    vector back[3];
    look_back(before, v, back);
    vector ways = look_up(repeat_group(first_high), high_nibbles(back[0])) &
                  look_up(repeat_group(first_low), back[0] & 15) &
                  look_up(repeat_group(second_high), high_nibbles(v));
    vector within_long = excess(back[1], 0xE0 - CONTINUED) | excess(back[2], 0xF0 - CONTINUED);
    return ways ^ (within_long & CONTINUED);
}

/* Text that starts at a character. The zeros behind its end expose one that is cut short. */
STEP bool is_utf8(const uint8_t *text, int64_t size, bool is_long) {
    vector before = {0}, faults = {0};
    for (; size >= STRIDE; text += STRIDE, size -= STRIDE) {
        if (is_ascii(before | merge_stride(text, is_long))) continue;
        for (int i = 0; i < STRIDE; i += VECTOR_BYTES) {
            vector v = load(text + i);
            faults |= text_faults(before, v);
            before = v;
        }
        if (any(faults)) return false;
    }
    for (int64_t at = 0; at <= size; at += VECTOR_BYTES) {
        vector v = load_up_to(text + at, size - at);
        faults |= text_faults(before, v);
        before = v;
    }
    return !any(faults);
}

KERNEL nock_text_kind classify_text(const uint8_t *text, int64_t size) {
    bool is_long = size >= LONG_TEXT;
    int64_t at = 0;
    while (size - at >= STRIDE && is_ascii(merge_stride(text + at, is_long))) at += STRIDE;
    if (size - at < STRIDE) {
        vector rest =
            size >= VECTOR_BYTES ? load(text + size - VECTOR_BYTES) : load_part(text, size);
        for (int64_t i = at; i + VECTOR_BYTES < size; i += VECTOR_BYTES) rest |= load(text + i);
        if (is_ascii(rest)) return NOCK_ALL_ASCII;
    }
    return is_utf8(text + at, size - at, is_long) ? NOCK_VALID_UTF8 : NOCK_NOT_UTF8;
}

/* Bits 0, 2, 4 and so on, closed up. */
STEP uint64_t even_bits(uint64_t bits) {
    bits &= 0x5555555555555555;
    bits = (bits | bits >> 1) & 0x3333333333333333;
    bits = (bits | bits >> 2) & 0x0F0F0F0F0F0F0F0F;
    bits = (bits | bits >> 4) & 0x00FF00FF00FF00FF;
    bits = (bits | bits >> 8) & 0x0000FFFF0000FFFF;
    return (bits | bits >> 16) & 0xFFFFFFFF;
}

/* All ones over each view whose size is not 0 to 12. */
STEP vector outside_views(vector views) {
    static const uint8_t size_bytes[16] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
    return (vector)((lanes32)look_up(views, repeat_group(size_bytes)) > 12);
}

/* The sizes of inline views are ASCII and keep their values apart, so with the other views blanked
 * the whole is UTF-8 exactly if each value is. */
STEP bool inline_views_are_utf8(const uint8_t *views, int64_t size) {
    vector before = {0}, faults = {0};
    for (int64_t at = 0; at <= size; at += VECTOR_BYTES) {
        vector v = load_up_to(views + at, size - at);
        v &= ~outside_views(v);
        faults |= text_faults(before, v);
        before = v;
    }
    return !any(faults);
}

KERNEL bool classify_views(const uint8_t *views, int64_t count, bool text, uint64_t *outside) {
    /* The least size at which each byte of a view is in use. */
    static const uint8_t used_from[16] = {0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    vector padding = {0}, seen = {0};
    *outside = 0;
    if (count == 64) nock_prefetch_ahead(views, 64 * 16);
    for (int64_t first = 0; first < count; first += 32) {
        uint64_t halves = 0;
        for (int64_t i = first; i < nock_min(count, first + 32); i += VECTOR_BYTES / 16) {
            vector v = load_up_to(views + i * 16, (count - i) * 16), far = outside_views(v);
            halves |= top_bits(far, 8) << (2 * (i - first));
            v &= ~far;
            signed_bytes size = (signed_bytes)look_up(v, (vector){0});
            padding |= v & (vector)((signed_bytes)repeat_group(used_from) > size);
            seen |= v;
        }
        *outside |= even_bits(halves) << first;
    }
    return !any(padding) && (!text || is_ascii(seen) || inline_views_are_utf8(views, count * 16));
}

#endif
