/* A hash table from values to their positions in some array. A short value is its own key, so
 * finding it reads nothing else; for any other the caller checks each candidate.
 *
 * Keys are scattered with the process's random seed, so input cannot be made to collide. The
 * buckets cannot be listed, so no result depends on the seed. */
#ifndef NOCK_BASE_HASH_TABLE_H
#define NOCK_BASE_HASH_TABLE_H

#include "base/memory.h"
#include "os/wide.h"

#include <nock/bits.h>

/* Kinds up to NOCK_KEY_SHORT are the size of a short value. */
enum { NOCK_KEY_SHORT = 16, NOCK_KEY_NULL, NOCK_KEY_HASH };

typedef struct nock_key {
    uint64_t low, high, kind;
} nock_key;

typedef struct nock_hash_table_bucket {
    uint64_t low, high;
    uint64_t tag; /* the position plus one, above a byte for the kind; 0 if the bucket is free */
} nock_hash_table_bucket;

/* Zeroed means empty. */
typedef struct nock_hash_table {
    nock_hash_table_bucket *buckets;
    nock_allocation *allocation;
    uint64_t mask;
    int shift;
    int64_t count;
    uint64_t seeds[2]; /* from the process's seed, once there are buckets */
} nock_hash_table;

static inline nock_key nock_short_key(nock_bytes value) {
    const uint8_t *at = (const uint8_t *)value.data;
    int64_t size = value.size, step = size >> 3 << 2;
    nock_key key = {0, 0, (uint64_t)size};
    if (size >= 4) {
        key.low = nock_load_uint32(at, 0) | (uint64_t)nock_load_uint32(at + size - 4, 0) << 32;
        key.high = nock_load_uint32(at + step, 0) |
                   (uint64_t)nock_load_uint32(at + size - 4 - step, 0) << 32;
    } else if (size) {
        key.low = at[0] | (uint64_t)at[size >> 1] << 8 | (uint64_t)at[size - 1] << 16;
    }
    return key;
}

/* The key of a value of any size. A long one gets a seeded hash, of kind NOCK_KEY_HASH. */
nock_key nock_bytes_key(nock_bytes value);

/* Where the search for a key begins. Both factors hold a secret, so whoever chooses either half of
 * the key cannot tell what it does to the product. */
static inline uint64_t nock_hash_table_home(const nock_hash_table *table, nock_key key) {
    nock_wide product =
        nock_wide_product(key.low ^ table->seeds[0], (key.high ^ table->seeds[1]) + key.kind);
    return (product.low ^ product.high) * UINT64_C(0x9E3779B97F4A7C15) >> table->shift;
}

/* The next position stored under `key` from bucket `*at` on, or -1. */
static inline int64_t nock_hash_table_next(const nock_hash_table *table, nock_key key,
                                           uint64_t *at) {
    if (!table->buckets) return -1;
    for (;;) {
        const nock_hash_table_bucket *bucket = &table->buckets[(*at)++ & table->mask];
        if (!bucket->tag) return -1;
        if (!((bucket->low ^ key.low) | (bucket->high ^ key.high) |
              ((bucket->tag & 0xFF) ^ key.kind)))
            return (int64_t)(bucket->tag >> 8) - 1;
    }
}

/* For keys that stand for one value alone. */
static inline int64_t nock_hash_table_find(const nock_hash_table *table, nock_key key) {
    uint64_t at = nock_hash_table_home(table, key);
    return nock_hash_table_next(table, key, &at);
}

bool nock_hash_table_add(nock_hash_table *table, nock_key key, int64_t position, nock_error *err);

/* Does nothing if that position is not stored under the key. */
void nock_hash_table_remove(nock_hash_table *table, nock_key key, int64_t position);

void nock_hash_table_clear(nock_hash_table *table);

#endif
