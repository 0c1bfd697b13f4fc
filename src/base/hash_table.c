#include "base/hash_table.h"

#include "base/seed.h"

#include <xxhash.h>

/* A small table is kept sparse, since a collision costs a mispredicted branch; a large one dense,
 * since its size costs cache misses. */
enum { LEAST_BITS = 6, SPARSE_CELLS = 1 << 14 };

nock_key nock_bytes_key(nock_bytes value) {
    if (value.size <= NOCK_KEY_SHORT) return nock_short_key(value);
    uint64_t hash = XXH3_64bits_withSeed(value.data, (size_t)value.size, nock_process_seed());
    return (nock_key){hash, (uint64_t)value.size, NOCK_KEY_HASH};
}

static uint64_t home_of(const nock_hash_table *table, const nock_hash_table_bucket *bucket) {
    return nock_hash_table_home(table, (nock_key){bucket->low, bucket->high, bucket->tag & 0xFF});
}

static void insert(nock_hash_table *table, nock_hash_table_bucket bucket) {
    uint64_t at = home_of(table, &bucket);
    while (table->buckets[at].tag) at = (at + 1) & table->mask;
    table->buckets[at] = bucket;
}

static bool grow(nock_hash_table *table, nock_error *err) {
    int bits = table->buckets ? 65 - table->shift : LEAST_BITS;
    int64_t size = (int64_t)sizeof(nock_hash_table_bucket) << bits;
    nock_allocation *allocation = nock_allocation_create(size, err);
    if (!allocation) return false;
    uint64_t seed = nock_process_seed();
    nock_hash_table larger = {memset(allocation->data, 0, (size_t)size),
                              allocation,
                              (UINT64_C(1) << bits) - 1,
                              64 - bits,
                              table->count,
                              {seed, XXH3_64bits_withSeed(NULL, 0, seed)}};
    for (uint64_t i = 0; table->buckets && i <= table->mask; i++)
        if (table->buckets[i].tag) insert(&larger, table->buckets[i]);
    nock_allocation_release(table->allocation);
    *table = larger;
    return true;
}

bool nock_hash_table_add(nock_hash_table *table, nock_key key, int64_t position, nock_error *err) {
    uint64_t most = table->mask < SPARSE_CELLS ? table->mask / 8 : table->mask / 2;
    if ((!table->buckets || (uint64_t)table->count >= most) && !grow(table, err)) return false;
    insert(table,
           (nock_hash_table_bucket){key.low, key.high, (uint64_t)(position + 1) << 8 | key.kind});
    table->count++;
    return true;
}

void nock_hash_table_remove(nock_hash_table *table, nock_key key, int64_t position) {
    uint64_t at = nock_hash_table_home(table, key), mask = table->mask;
    for (int64_t found = -1; found != position;)
        if ((found = nock_hash_table_next(table, key, &at)) < 0) return;
    /* Later buckets move into the gap unless that would put them before their home. */
    uint64_t gap = (at - 1) & mask;
    for (at &= mask; table->buckets[at].tag; at = (at + 1) & mask) {
        if (((at - home_of(table, &table->buckets[at])) & mask) < ((at - gap) & mask)) continue;
        table->buckets[gap] = table->buckets[at];
        gap = at;
    }
    table->buckets[gap].tag = 0;
    table->count--;
}

void nock_hash_table_clear(nock_hash_table *table) {
    nock_allocation_release(table->allocation);
    *table = (nock_hash_table){0};
}
