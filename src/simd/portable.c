/* The tier for any processor. The compiler turns its vectors into whatever the target has. */
#include "simd/tiers.h"

#if NOCK_HAS_GNU_C
#define VECTOR_BYTES 16
#define TARGET
#include "simd/copy.h"
#include "simd/integers.h"

STEP bool any(vector v) { return (((lanes64)v)[0] | ((lanes64)v)[1]) != 0; }

/* One product gathers the top bits of a word's lanes in its highest bits. */
STEP uint64_t top_bits(vector v, int width) {
    int lanes = 8 / width;
    uint64_t gather = width == 1   ? 0x0002040810204081
                      : width == 2 ? 0x0000200040008001
                      : width == 4 ? 0x0000000080000001
                                   : 1;
    lanes64 tops = (lanes64)(v & repeat(UINT64_C(1) << (8 * width - 1), width));
    return (tops[0] * gather >> (64 - lanes)) | (tops[1] * gather >> (64 - lanes) << lanes);
}

STEP lanes64 lane_counts(vector v) {
    lanes64 n = (lanes64)v;
    n -= n >> 1 & 0x5555555555555555;
    n = (n & 0x3333333333333333) + (n >> 2 & 0x3333333333333333);
    n = (n + (n >> 4)) & 0x0F0F0F0F0F0F0F0F;
    n += n >> 8;
    n += n >> 16;
    return (n + (n >> 32)) & 0x7F;
}

STEP vector load_part(const uint8_t *from, int64_t size) {
    uint64_t words[2];
    load_words(from, size, words);
    return (vector)(lanes64){words[0], words[1]};
}

/* UTF-8 as an automaton. A state is the bit offset of a six-bit field, and the word for a byte
 * holds the next state in each state's field, so a step is one shift. Fields left zero lead to
 * BROKEN. */
enum {
    BROKEN = 0,
    WHOLE = 6,
    NEEDS_1 = 12,
    NEEDS_2 = 18,
    NEEDS_3 = 24,
    AFTER_E0 = 30,
    AFTER_ED = 36,
    AFTER_F0 = 42,
    AFTER_F4 = 48
};

#define GO(from, to) ((uint64_t)(to) << (from))
#define CONTINUE (GO(NEEDS_1, WHOLE) | GO(NEEDS_2, NEEDS_1) | GO(NEEDS_3, NEEDS_2))

static const uint64_t transitions[256] = {
    [0x00 ... 0x7F] = GO(WHOLE, WHOLE),
    [0x80 ... 0x8F] = CONTINUE | GO(AFTER_ED, NEEDS_1) | GO(AFTER_F4, NEEDS_2),
    [0x90 ... 0x9F] = CONTINUE | GO(AFTER_ED, NEEDS_1) | GO(AFTER_F0, NEEDS_2),
    [0xA0 ... 0xBF] = CONTINUE | GO(AFTER_E0, NEEDS_1) | GO(AFTER_F0, NEEDS_2),
    [0xC2 ... 0xDF] = GO(WHOLE, NEEDS_1),
    [0xE0] = GO(WHOLE, AFTER_E0),
    [0xE1 ... 0xEC] = GO(WHOLE, NEEDS_2),
    [0xED] = GO(WHOLE, AFTER_ED),
    [0xEE ... 0xEF] = GO(WHOLE, NEEDS_2),
    [0xF0] = GO(WHOLE, AFTER_F0),
    [0xF1 ... 0xF3] = GO(WHOLE, NEEDS_3),
    [0xF4] = GO(WHOLE, AFTER_F4),
};

STEP uint64_t advance(uint64_t state, const uint8_t *text, int64_t size) {
    for (int64_t i = 0; i < size; i++) state = transitions[text[i]] >> (state & 63);
    return state & 63;
}

KERNEL nock_text_kind classify_text(const uint8_t *text, int64_t size) {
    nock_text_kind kind = NOCK_ALL_ASCII;
    uint64_t state = WHOLE;
    for (int64_t at = 0; at < size && state != BROKEN; at += 32) {
        while (state == WHOLE && size - at > STRIDE &&
               is_ascii(merge_stride(text + at, size >= LONG_TEXT)))
            at += STRIDE;
        int64_t left = size - at;
        vector seen = load_up_to(text + at, left);
        if (left > 16) seen |= load(text + at + nock_min(left, 32) - 16);
        if (state == WHOLE && is_ascii(seen)) continue;
        kind = NOCK_VALID_UTF8;
        state = left >= 32 ? advance(state, text + at, 32) : advance(state, text + at, left);
    }
    return state == WHOLE ? kind : NOCK_NOT_UTF8;
}

KERNEL bool classify_views(const uint8_t *views, int64_t count, bool text, uint64_t *outside) {
    /* Read from `12 - size` on, this covers the padding of a view. */
    static const uint8_t padding_mask[28] = {[16 ... 27] = 0xFF};
    vector padding = {0}, seen = {0};
    uint64_t far = 0;
    if (count == 64) nock_prefetch_ahead(views, 64 * 16);
    for (int64_t i = 0; i < count; i++) {
        uint32_t size = nock_load_uint32(views, i * 4);
        uint64_t is_far = size > 12;
        vector v = (vector)((lanes64)load(views + i * 16) & (is_far - 1));
        far |= is_far << i;
        padding |= v & load(padding_mask + 12 - (size & (is_far - 1)));
        seen |= v;
    }
    *outside = far;
    if (any(padding)) return false;
    if (!text || is_ascii(seen)) return true;
    for (uint64_t near = ~far & nock_low_bits(count); near; near &= near - 1)
        if (advance(WHOLE, views + INT64_C(16) * nock_trailing_zeros(near) + 4, 12) != WHOLE)
            return false;
    return true;
}

/* Without shifts and products by lane, simd/parsing.h is slower than reading one text at a time. */
#define PARSING_KERNELS                                                                            \
    .read_integers = NULL, .read_floats = NULL, .read_times = NULL, .mark_listed = NULL

STEP uint64_t matches_in_line(const uint64_t *line, uint64_t stored) {
    uint64_t found = 0;
    for (int i = NOCK_LINE_BUCKETS - 1; i >= 0; i--) found = 2 * found + (line[i] == stored);
    return found;
}

STEP void keep_values(const uint8_t *from, uint64_t kept, uint8_t *to, int width) {
    keep_one_by_one(from, kept, to, width);
}

STEP void spread_values(const uint8_t *from, uint64_t valid, uint8_t *to, int width) {
    spread_one_by_one(from, valid, 64, to, width);
}

STEP void spread_offsets(const uint32_t *from, uint64_t valid, uint32_t *to) {
    spread_offsets_one_by_one(from, valid, 64, to);
}

STEP uint64_t keep_bits(uint64_t bits, uint64_t kept) { return keep_bits_one_by_one(bits, kept); }

const nock_kernels nock_portable_kernels = KERNEL_TABLE("portable");
#endif
