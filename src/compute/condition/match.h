/* Holding a test against plain values, without regard to nulls and negation. */
#ifndef NOCK_COMPUTE_CONDITION_MATCH_H
#define NOCK_COMPUTE_CONDITION_MATCH_H

#include "compute/condition/condition.h"

/* Rows are tested this many at a time, so that their values and bits stay in the cache. */
enum { NOCK_BLOCK_ROWS = 4096, NOCK_BLOCK_WORDS = NOCK_BLOCK_ROWS / 64 };

/* At most NOCK_BLOCK_ROWS slots of an array. */
typedef struct nock_slot_block {
    const nock_array *array;
    int64_t start, count;
} nock_slot_block;

static inline int64_t nock_block_words(nock_slot_block block) { return (block.count + 63) / 64; }

/* The slots that word `w` of a block stands for. */
static inline int64_t nock_block_word_size(nock_slot_block block, int64_t w) {
    return nock_min(64, block.count - w * 64);
}

/* Sets the bit in `hits`, which starts as zeros, of each slot that matches. Only the slots whose
 * bits are in `asked` count, none of which is null; the other bits of `hits` become junk. */
void nock_match_ranked(const nock_clause *test, nock_slot_block block, const uint64_t *asked,
                       uint64_t *hits);
void nock_match_strings(const nock_clause *test, nock_slot_block block, const uint64_t *asked,
                        uint64_t *hits);

/* Most values that are not in a list are told by one bit, without a branch that would be hard to
 * predict. A digest needs no seed, as values that share one only go on to the table. */
enum { NOCK_DIGEST_BITS = 16, NOCK_DIGESTS = 1 << NOCK_DIGEST_BITS };

NOCK_INLINE int64_t nock_value_digest(nock_bytes value) {
    uint64_t ends = value.size >= 8 ? nock_load_uint64(value.data, 0) * 31 +
                                          nock_load_uint64(value.data + value.size - 8, 0)
                                    : nock_short_key(value).low;
    return (int64_t)(ends * UINT64_C(0x9E3779B97F4A7C15) >> (64 - NOCK_DIGEST_BITS));
}

/* 0 if the value is not in a test's list, and 1 if it may be. */
NOCK_INLINE uint64_t nock_clause_may_list(const nock_clause *test, nock_bytes value) {
    int64_t digest = nock_value_digest(value);
    return test->digests[digest >> 6] >> (digest & 63) & 1;
}

/* Whether a test's table has the value. */
NOCK_INLINE bool nock_clause_lists(const nock_clause *test, nock_bytes value) {
    if (value.size <= NOCK_KEY_SHORT)
        return nock_hash_table_find(&test->table, nock_short_key(value)) >= 0;
    nock_key key = nock_bytes_key(value);
    uint64_t at = nock_hash_table_home(&test->table, key);
    for (int64_t i; (i = nock_hash_table_next(&test->table, key, &at)) >= 0;)
        if (nock_bytes_equal(test->values[i], value)) return true;
    return false;
}

#endif
