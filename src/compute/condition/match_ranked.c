/* Matching bools, numbers and times with a test's ranges and table. */
#include "array/slots.h"
#include "compute/condition/match.h"
#include "os/wide.h"

static void match_bits(nock_rank_range range, nock_slot_block block, uint64_t *hits) {
    const nock_array *array = block.array;
    uint64_t if_false = range.low.limbs[0] ? 0 : UINT64_MAX;
    uint64_t if_true = range.high.limbs[0] ? UINT64_MAX : 0;
    for (int64_t w = 0; w < nock_block_words(block); w++) {
        uint64_t word =
            nock_bitmap_word(array->buffers[1].data, array->offset + block.start + w * 64,
                             nock_block_word_size(block, w));
        hits[w] |= (word & if_true) | (~word & if_false);
    }
}

NOCK_INLINE nock_wide low_half(const void *limbs) {
    return (nock_wide){nock_load_uint64(limbs, 0), nock_load_uint64(limbs, 1)};
}

NOCK_INLINE bool holds_wide(const nock_rank_range *range, const uint8_t *value, int64_t width) {
    if (width == 16) {
        nock_wide low = low_half(range->low.limbs);
        return !nock_wide_is_below(nock_wide_difference(low_half(range->high.limbs), low),
                                   nock_wide_difference(low_half(value), low));
    }
    nock_rank rank;
    memcpy(&rank, value, sizeof rank);
    return !nock_rank_below(rank, range->low) && !nock_rank_below(range->high, rank);
}

/* The int64 that is nearest to a decimal, and whether it is that decimal. */
NOCK_INLINE bool nearest_word(const nock_rank *rank, int width, uint64_t *word) {
    bool fits = !nock_upper_limbs((const uint8_t *)rank->limbs, width);
    *word = fits ? rank->limbs[0] : INT64_MAX + (rank->limbs[width / 8 - 1] >> 63);
    return fits;
}

/* Most decimals fit 64 bits, and are then compared as integers. */
NOCK_INLINE void match_wide(nock_rank_range range, nock_slot_block block, uint64_t *hits,
                            int width) {
    enum { PART = 256 };
    uint64_t low, high;
    bool fits = nearest_word(&range.low, width, &low);
    fits |= nearest_word(&range.high, width, &high);
    bool holds_words = fits || low != high;
    for (int64_t first = 0; first < block.count; first += PART) {
        const uint8_t *values = nock_slot(block.array, block.start + first);
        int64_t words[PART], count = nock_min(PART, block.count - first);
        uint64_t upper = 0;
        for (int64_t i = 0; i < count; i++) {
            words[i] = nock_low_limb(values + i * width, width);
            upper |= nock_upper_limbs(values + i * width, width);
        }
        nock_slots slots = {.values = (const uint8_t *)words, .count = count, .width = 8};
        if (!upper && holds_words)
            nock_simd()->mark_between(&slots, low, high, false, hits + first / 64);
        for (int64_t i = 0; upper && i < count; i++)
            hits[(first + i) / 64] |= (uint64_t)holds_wide(&range, values + i * width, width)
                                      << i % 64;
    }
}

static void match_range(nock_rank_range range, nock_slot_block block, uint64_t *hits) {
    const nock_type *type = block.array->type;
    if (type->id == NOCK_BOOL) {
        match_bits(range, block, hits);
    } else if (type->width == 16) {
        match_wide(range, block, hits, 16);
    } else if (type->width == 32) {
        match_wide(range, block, hits, 32);
    } else {
        nock_slots slots = nock_valid_slots(block.array, block.start, block.count);
        nock_simd()->mark_between(&slots, range.low.limbs[0], range.high.limbs[0],
                                  nock_id_is_float(type->id), hits);
    }
}

NOCK_INLINE void match_listed(const nock_clause *test, nock_slot_block block, const uint64_t *asked,
                              uint64_t *hits, int64_t width) {
    for (int64_t w = 0; w < nock_block_words(block); w++) {
        const char *values = (const char *)nock_slot(block.array, block.start + w * 64);
        if (!asked[w]) continue;
        int64_t count = nock_block_word_size(block, w);
        if (block.count == NOCK_BLOCK_ROWS)
            nock_prefetch_ahead((const uint8_t *)values, 64 * (int)width);
        uint64_t likely = 0;
        for (int64_t i = 0; i < count; i++)
            likely = likely >> 1 |
                     nock_clause_may_list(test, (nock_bytes){values + i * width, width}) << 63;
        for (likely = likely >> (64 - count) & asked[w]; likely; likely &= likely - 1) {
            int i = nock_trailing_zeros(likely);
            hits[w] |= (uint64_t)nock_clause_lists(test, (nock_bytes){values + i * width, width})
                       << i;
        }
    }
}

void nock_match_ranked(const nock_clause *test, nock_slot_block block, const uint64_t *asked,
                       uint64_t *hits) {
    for (int64_t i = 0; i < test->range_count; i++) match_range(test->ranges[i], block, hits);
    if (!test->value_count) return;
    int64_t width = block.array->type->width;
    if (width == 8)
        match_listed(test, block, asked, hits, 8);
    else if (width == 4)
        match_listed(test, block, asked, hits, 4);
    else
        match_listed(test, block, asked, hits, width);
}
