/* Matching text and binary with a test. Loops without branches first look at the size and a few
 * bytes of each value, which settles most; only the others are compared whole. */
#include "array/offsets.h"
#include "compute/condition/match.h"
#include "simd/kernels.h"

/* How the values of a block lie in memory. It is a constant wherever the loops are inlined. */
typedef enum form { SMALL_OFFSETS, VIEWS, ANY_FORM } form;

typedef struct strings {
    const nock_array *array;
    int64_t first;
    const uint8_t *slots; /* from the first on */
    const char *data, *data_end;
    form form;
} strings;

NOCK_INLINE nock_bytes value_at(strings from, int64_t i) {
    if (from.form == SMALL_OFFSETS) {
        int64_t start = nock_load_int32(from.slots, i);
        return (nock_bytes){from.data + start, nock_load_int32(from.slots, i + 1) - start};
    }
    if (from.form == ANY_FORM) return nock_bytes_at(from.array, from.first + i);
    const nock_view *view = (const nock_view *)(const void *)from.slots + i;
    return (nock_bytes){(const char *)nock_view_data(from.array, view), view->size};
}

/* The first 8 bytes, the first of them lowest, with zeros behind a shorter value. */
static uint64_t head_of(nock_bytes value) {
    uint64_t head = 0;
    if (value.size) memcpy(&head, value.data, (size_t)nock_min(value.size, 8));
    return head;
}

/* In two shifts, since one cannot be by 64. */
NOCK_INLINE uint64_t mask_of_bytes(int64_t size) {
    int64_t half = nock_min(size, 8) * 4;
    return ~(UINT64_MAX << half << half);
}

/* The bytes of a head that count. A view holds only 4 of a long value. */
NOCK_INLINE int64_t head_size(strings from) { return from.form == VIEWS ? 4 : 8; }

/* The head of a value, with junk behind a shorter one, and its size. It follows no view. */
NOCK_INLINE uint64_t head_at(strings from, int64_t i, int64_t *size) {
    if (from.form == VIEWS) {
        *size = nock_load_int32(from.slots, i * 4);
        return nock_load_uint32(from.slots, i * 4 + 1);
    }
    nock_bytes value = value_at(from, i);
    *size = value.size;
    if (NOCK_UNLIKELY(from.data_end - value.data < 8)) return head_of(value);
    return nock_load_uint64(value.data, 0);
}

NOCK_INLINE unsigned order_of(nock_bytes value, nock_bytes literal) {
    int64_t order = memcmp(value.data, literal.data, (size_t)nock_min(value.size, literal.size));
    if (!order) order = value.size - literal.size;
    return order < 0 ? NOCK_LESS : order ? NOCK_GREATER : NOCK_EQUAL;
}

/* Each of these gives the hits among the values, of up to 64, whose bits are in `asked`. */

NOCK_INLINE uint64_t match_order(const nock_clause *test, strings from, uint64_t asked) {
    nock_bytes literal = test->values[0];
    uint64_t sought = nock_swap64(head_of(literal) & mask_of_bytes(head_size(from)));
    uint64_t less = 0, tied = 0;
    for (; asked; asked &= asked - 1) {
        int64_t i = nock_trailing_zeros(asked), size;
        uint64_t head = head_at(from, i, &size);
        head = nock_swap64(head & mask_of_bytes(size));
        less |= (uint64_t)(head < sought) << i;
        tied |= (uint64_t)(head == sought) << i;
    }
    uint64_t hits = test->orders & NOCK_LESS ? less : ~less & ~tied;
    for (; tied; tied &= tied - 1) {
        int i = nock_trailing_zeros(tied);
        hits |= (uint64_t)((order_of(value_at(from, i), literal) & test->orders) != 0) << i;
    }
    return hits;
}

/* The values that start with `start`, and with `is_whole` also end there. */
NOCK_INLINE uint64_t match_start(nock_bytes start, bool is_whole, strings from, uint64_t asked) {
    uint64_t mask = mask_of_bytes(nock_min(start.size, head_size(from)));
    uint64_t sought = head_of(start) & mask, slack = is_whole ? 0 : INT64_MAX, hits = 0;
    for (; asked; asked &= asked - 1) {
        int64_t i = nock_trailing_zeros(asked), size;
        uint64_t head = head_at(from, i, &size);
        hits |= (uint64_t)(((head & mask) == sought) & ((uint64_t)(size - start.size) <= slack))
                << i;
    }
    if (start.size <= head_size(from)) return hits;
    nock_bytes tail = {start.data + nock_max(start.size - NOCK_KEY_SHORT, 0),
                       nock_min(start.size, NOCK_KEY_SHORT)};
    nock_key key = nock_short_key(tail);
    for (uint64_t left = hits; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        const char *data = value_at(from, i).data;
        nock_key own = nock_short_key((nock_bytes){data + (tail.data - start.data), tail.size});
        bool same = (own.low == key.low) & (own.high == key.high);
        if (start.size > NOCK_KEY_SHORT)
            same = same && !memcmp(data, start.data, (size_t)start.size);
        hits ^= (uint64_t)!same << i;
    }
    return hits;
}

NOCK_INLINE uint64_t match_listed(const nock_clause *test, strings from, uint64_t asked) {
    uint64_t likely = 0, hits = 0;
    for (; asked; asked &= asked - 1) {
        int i = nock_trailing_zeros(asked);
        likely |= nock_clause_may_list(test, value_at(from, i)) << i;
    }
    for (; likely; likely &= likely - 1) {
        int i = nock_trailing_zeros(likely);
        hits |= (uint64_t)nock_clause_lists(test, value_at(from, i)) << i;
    }
    return hits;
}

/* The values that hold `sought`, by one search through the bytes of them all. */
NOCK_INLINE uint64_t match_holding(nock_bytes sought, strings from, int64_t count) {
    nock_extent all = nock_range_covers(from.array, from.first, count);
    const char *at = from.data + all.start, *end = at + all.count;
    uint64_t hits = 0;
    for (int64_t i = 0;
         (at += nock_simd()->find_bytes((const uint8_t *)at, end - at, sought)) < end;) {
        nock_bytes value = value_at(from, i);
        while (value.data + value.size <= at) value = value_at(from, ++i);
        const char *behind = value.data + value.size;
        hits |= (uint64_t)(behind - at >= sought.size) << i;
        at = behind;
    }
    return hits;
}

NOCK_INLINE uint64_t match_last_byte(char last, strings from, uint64_t asked) {
    uint64_t hits = 0;
    for (; asked; asked &= asked - 1) {
        int i = nock_trailing_zeros(asked);
        nock_bytes value = value_at(from, i);
        hits |= (uint64_t)(value.size && value.data[value.size - 1] == last) << i;
    }
    return hits;
}

NOCK_INLINE uint64_t match_like(const nock_like *like, strings from, int64_t count,
                                uint64_t asked) {
    if (like->prefix.size) {
        asked &= match_start(like->prefix, false, from, asked);
        if (like->is_prefix) return asked;
    } else if (like->suffix.size) {
        asked &= match_last_byte(like->suffix.data[like->suffix.size - 1], from, asked);
    } else if (like->longest.size && from.form != VIEWS) {
        asked &= match_holding(like->longest, from, count);
        if (like->is_search) return asked;
    }
    uint64_t hits = 0;
    for (; asked; asked &= asked - 1) {
        int i = nock_trailing_zeros(asked);
        hits |= (uint64_t)nock_like_matches(like, value_at(from, i)) << i;
    }
    return hits;
}

NOCK_INLINE void match_block(const nock_clause *test, nock_slot_block block, const uint64_t *asked,
                             uint64_t *hits, form which) {
    const nock_array *array = block.array;
    nock_buffer data = array->buffers[array->type->layout == NOCK_LAYOUT_BYTES ? 2 : 1];
    for (int64_t w = 0; w < nock_block_words(block); w++) {
        if (!asked[w]) continue;
        int64_t first = block.start + w * 64, count = nock_block_word_size(block, w);
        strings from = {array,
                        first,
                        nock_slot(array, first),
                        (const char *)data.data,
                        (const char *)data.data + data.size,
                        which};
        if (which == VIEWS && block.count == NOCK_BLOCK_ROWS)
            nock_prefetch_ahead(from.slots, 64 * 16);
        if (test->kind == NOCK_CLAUSE_LIKE)
            hits[w] = match_like(&test->like, from, count, asked[w]);
        else if (test->kind == NOCK_CLAUSE_ORDER)
            hits[w] = match_order(test, from, asked[w]);
        else if (test->value_count == 1)
            hits[w] = match_start(test->values[0], true, from, asked[w]);
        else
            hits[w] = match_listed(test, from, asked[w]);
    }
}

/* Sets the bits of the values that are asked for and neither shorter nor longer than all in a list.
 * The block has offsets of 32 bits. */
static void find_listed_sizes(const nock_clause *test, nock_slot_block block, const uint64_t *asked,
                              uint64_t *fitting) {
    const uint8_t *offsets = nock_slot(block.array, block.start),
                  *data = block.array->buffers[2].data;
    int32_t sizes[NOCK_BLOCK_ROWS];
    for (int64_t i = 0; i < block.count; i++)
        sizes[i] = nock_load_int32(offsets, i + 1) - nock_load_int32(offsets, i);
    nock_slots slots = {.values = (const uint8_t *)sizes, .count = block.count, .width = 4};
    nock_simd()->mark_between(&slots, (uint64_t)nock_min(test->shortest, INT32_MAX),
                              (uint64_t)nock_min(test->longest, INT32_MAX), false, fitting);
    /* Where few are left, the processor cannot foresee which bytes come next. */
    for (int64_t w = 0; w < nock_block_words(block); w++) {
        fitting[w] &= asked[w];
        int64_t first =
            nock_trailing_zeros(fitting[w] | UINT64_C(1) << (nock_block_word_size(block, w) - 1));
        nock_prefetch(data + nock_load_int32(offsets, fitting[w] ? w * 64 + first : 0));
    }
}

enum { FEW_VALUES = 8, SHORT_VALUE = 16 };

/* Compares whole words of the block with a few short values at once, and clears those in `asked`.
 * The block has offsets of 32 bits. Returns whether any slot is still asked for. */
static bool match_few(const nock_clause *test, nock_slot_block block, uint64_t *asked,
                      uint64_t *hits) {
    if (test->value_count > FEW_VALUES || test->longest > SHORT_VALUE || !nock_simd()->mark_listed)
        return true;
    nock_sought_text sought[FEW_VALUES] = {0};
    for (int64_t i = 0; i < test->value_count; i++) {
        sought[i].size = (uint32_t)test->values[i].size;
        memcpy(sought[i].words, test->values[i].data, sought[i].size);
        memset(sought[i].masks, 0xFF, sought[i].size);
    }
    nock_buffer data = block.array->buffers[2];
    uint64_t left = 0;
    for (int64_t w = 0; w < nock_block_words(block); left |= asked[w++]) {
        if (!asked[w] || nock_block_word_size(block, w) < 64) continue;
        const uint8_t *offsets = nock_slot(block.array, block.start + w * 64);
        int64_t start = nock_load_int32(offsets, 0), end = nock_load_int32(offsets, 64);
        if (end > data.size - NOCK_TEXT_REACH) continue;
        nock_prefetch_ahead(offsets, 64 * 4);
        nock_prefetch_ahead(data.data + start, (int)nock_min(end - start, 64 * SHORT_VALUE));
        hits[w] = nock_simd()->mark_listed(data.data, offsets, sought, test->value_count);
        asked[w] = 0;
    }
    return left != 0;
}

void nock_match_strings(const nock_clause *test, nock_slot_block block, const uint64_t *asked,
                        uint64_t *hits) {
    const nock_type *type = block.array->type;
    bool has_small_offsets = type->layout == NOCK_LAYOUT_BYTES && type->width == 4;
    uint64_t fitting[NOCK_BLOCK_WORDS] = {0};
    if (has_small_offsets && test->kind == NOCK_CLAUSE_IN) {
        uint64_t left[NOCK_BLOCK_WORDS];
        memcpy(left, asked, (size_t)nock_block_words(block) * sizeof *left);
        if (!match_few(test, block, left, hits)) return;
        find_listed_sizes(test, block, left, fitting);
        asked = fitting;
    }
    if (type->layout == NOCK_LAYOUT_VIEW)
        match_block(test, block, asked, hits, VIEWS);
    else if (has_small_offsets)
        match_block(test, block, asked, hits, SMALL_OFFSETS);
    else
        match_block(test, block, asked, hits, ANY_FORM);
}
