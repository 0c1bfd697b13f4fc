#include "compute/summary/distinct.h"

#include "base/seed.h"
#include "compare/equal.h"
#include "os/wide.h"

#include <xxhash.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

enum {
    LEAST_BUCKETS = 16,
    SMALL_SET = 1 << 15, /* buckets, up to which a set is kept sparser to be quicker */
    SEEN_BITS = 1 << 18,
    MANY_INTEGERS = 1 << 14 /* that make `seen` worth its memory */
};

/* The first of a pair of buckets, which share a cache line. */
NOCK_INLINE int64_t home_of(const nock_key_set *set, uint64_t stored) {
    nock_wide product = nock_wide_product(stored, GOLDEN_RATIO);
    return (int64_t)((product.low ^ product.high) * (set->seed | 1) >> set->shift) & ~INT64_C(1);
}

/* The bucket that holds `stored`, or else the free one for it. */
NOCK_INLINE int64_t find(const nock_key_set *set, uint64_t stored) {
    int64_t at = home_of(set, stored);
    while (set->buckets[at] != stored && set->buckets[at]) at = (at + 1) & (set->capacity - 1);
    return at;
}

static void free_set(nock_key_set *set) {
    nock_allocation_release(set->allocation);
    *set = (nock_key_set){0};
}

/* Moves the keys whose count is above `cut` to the front, after which the set can only be freed.
 * Returns how many they are. */
static int64_t pack(nock_key_set *set, int64_t cut) {
    uint64_t *buckets = set->buckets;
    int64_t *counts = set->counts, size = 0;
    for (int64_t i = 0, capacity = set->capacity; i < capacity; i++) {
        buckets[size] = buckets[i];
        if (counts) counts[size] = counts[i] - cut;
        size += counts ? counts[size] > 0 : buckets[size] != 0;
    }
    return size;
}

/* Moves the keys to new buckets. It takes `cut` off each count, and drops the keys that then have
 * none left. */
static bool rebuild(nock_distinct *d, int64_t capacity, int64_t cut, nock_error *err) {
    nock_key_set old = d->set, set = {.capacity = capacity,
                                      .seed = nock_process_seed(),
                                      .shift = 64 - nock_trailing_zeros((uint64_t)capacity)};
    int64_t bytes = capacity * (int64_t)sizeof *set.buckets << d->finds_most_common;
    if (!(set.allocation = nock_allocation_create(bytes, err))) return false;
    set.buckets = memset(set.allocation->data, 0, (size_t)bytes);
    if (d->finds_most_common) set.counts = (int64_t *)set.buckets + capacity;
    /* A dense set never outgrows 2^17 buckets. */
    set.room = d->is_dense ? capacity * 25 / 32 : capacity / (capacity <= SMALL_SET ? 4 : 2);
    set.size = pack(&old, cut);
    for (int64_t i = 0; i < set.size; i++) {
        int64_t at = find(&set, old.buckets[i]);
        set.buckets[at] = old.buckets[i];
        if (set.counts && old.counts) set.counts[at] = old.counts[i];
    }
    free_set(&old);
    d->set = set;
    return true;
}

/* Makes sure that one more key fits. */
NOCK_INLINE bool make_room(nock_distinct *d, nock_error *err) {
    return NOCK_LIKELY(d->set.size < d->set.room) ||
           rebuild(d, nock_max(LEAST_BUCKETS, 2 * d->set.capacity), 0, err);
}

static bool start_sketch(nock_distinct *d, nock_error *err) {
    if (d->sketch) return true;
    if (!(d->sketch = nock_alloc_zeroed(1, sizeof *d->sketch, err))) return false;
    for (int64_t i = 0; i < d->set.capacity;) {
        uint64_t keys[NOCK_PICKS];
        int64_t count = 0;
        for (int64_t stop = nock_min(i + NOCK_COUNT(keys), d->set.capacity); i < stop; i++) {
            keys[count] = d->set.buckets[i] ^ d->set.seed;
            count += d->set.buckets[i] != 0;
        }
        nock_sketch_add(d->sketch, keys, count);
    }
    d->at_least = d->set.size;
    return true;
}

void nock_distinct_shrink(nock_distinct *distinct, nock_error *err) {
    if (!start_sketch(distinct, err)) return;
    free_set(&distinct->set);
    nock_free(distinct->seen);
    distinct->seen = NULL;
    distinct->finds_most_common = false;
    distinct->most_common_count = 0;
}

/* The step of Misra and Gries: takes so much off every count that half the keys go. A count is
 * then too low by at most 1 in 25,000 of all values, so a common value stays. */
static bool drop_rare_keys(nock_distinct *d, nock_error *err) {
    int64_t cut = 1;
    for (;; cut *= 2) {
        int64_t staying = 0;
        for (int64_t i = 0; i < d->set.capacity; i++) staying += d->set.counts[i] > cut;
        if (staying <= d->set.size / 2) break;
    }
    d->most_common_count = nock_max(0, d->most_common_count - cut);
    return rebuild(d, d->set.capacity, cut, err);
}

static void count_keys(nock_distinct *d, const uint64_t *keys, const nock_picks *picks,
                       nock_error *err) {
    nock_key_set *set = &d->set;
    for (int64_t i = 0; set->capacity > SMALL_SET && i < picks->count; i++) {
        int64_t home = home_of(set, keys[i] ^ set->seed);
        nock_prefetch(&set->buckets[home]);
        nock_prefetch(&set->counts[home]);
    }
    for (int64_t i = 0; i < picks->count; i++) {
        if (!make_room(d, err)) return;
        uint64_t stored = keys[i] ^ set->seed;
        int64_t at = find(set, stored);
        set->size += !set->buckets[at];
        set->buckets[at] = stored;
        int64_t count = set->counts[at] += nock_picked_weight(picks, i);
        if (count <= d->most_common_count) continue;
        if (!d->most_common_count || keys[i] != d->most_common_key)
            d->most_common = (nock_place){picks->array, nock_picked_slot(picks, i)};
        d->most_common_key = keys[i];
        d->most_common_count = count;
    }
    if (set->size > NOCK_EXACT_DISTINCT && start_sketch(d, err)) drop_rare_keys(d, err);
}

/* A bit for each of up to 64 keys that is not in its first pair of buckets, as most known keys are.
 * Without branches or stores, the reads of many buckets overlap. */
static uint64_t missed_keys(const nock_key_set *set, const uint64_t *keys, int64_t count) {
    uint64_t missed = 0;
    for (int64_t i = count - 1; i >= 0; i--) {
        uint64_t stored = keys[i] ^ set->seed;
        const uint64_t *home = &set->buckets[home_of(set, stored)];
        missed = 2 * missed + ((home[0] != stored) & (home[1] != stored));
    }
    return missed;
}

static void insert_keys(nock_distinct *d, const uint64_t *keys, int64_t count, nock_error *err) {
    nock_key_set *set = &d->set;
    for (int64_t first = 0; first < count && make_room(d, err); first += 64)
        for (uint64_t missed = missed_keys(set, keys + first, nock_min(64, count - first));
             missed && make_room(d, err); missed &= missed - 1) {
            uint64_t stored = keys[first + nock_trailing_zeros(missed)] ^ set->seed;
            uint64_t *bucket = &set->buckets[find(set, stored)];
            set->size += !*bucket;
            *bucket = stored;
        }
    if (d->set.size > NOCK_EXACT_DISTINCT) nock_distinct_shrink(d, err);
}

/* Whether `seen` is there, and has a bit of its own for each integer so far. */
static bool can_mark(nock_distinct *d, const nock_loaded *values, nock_error *err) {
    d->least = d->integers ? nock_min(d->least, values->totals.least) : values->totals.least;
    d->greatest =
        d->integers ? nock_max(d->greatest, values->totals.greatest) : values->totals.greatest;
    d->integers += values->picks.count;
    if (d->sketch || d->is_dense || d->integers < MANY_INTEGERS ||
        (uint64_t)d->greatest - (uint64_t)d->least >= SEEN_BITS)
        return false;
    if (!d->seen) d->seen = nock_alloc_zeroed(SEEN_BITS / 8, 1, err);
    return d->seen != NULL;
}

static int64_t unseen_keys(uint64_t *seen, const nock_loaded *values, uint64_t *keys) {
    int64_t unseen = 0;
    for (int64_t i = 0, count = values->picks.count; i < count; i++) {
        uint64_t key = (uint64_t)values->words[i], *bits = &seen[key % SEEN_BITS / 64];
        if (NOCK_LIKELY(*bits >> key % 64 & 1)) continue;
        *bits |= UINT64_C(1) << key % 64;
        keys[unseen++] = key;
    }
    return unseen;
}

/* `bytes` are long. */
NOCK_INLINE uint64_t hash_of(nock_bytes bytes) {
    if (bytes.size > 2 * (int64_t)NOCK_LONG_BYTES)
        return XXH3_64bits(bytes.data, (size_t)bytes.size);
    return nock_mix_bits(nock_load_uint64(bytes.data, 0) + (uint64_t)bytes.size * GOLDEN_RATIO) ^
           nock_load_uint64(bytes.data + bytes.size - NOCK_LONG_BYTES, 0);
}

/* A wide decimal that fits a word has the key that it has among integers. */
static uint64_t wide_key(const nock_picks *picks, int64_t i) {
    nock_bytes decimal = nock_bytes_at(picks->array, nock_picked_slot(picks, i));
    return nock_upper_limbs((const uint8_t *)decimal.data, (int)decimal.size)
               ? hash_of(decimal)
               : nock_load_uint64(decimal.data, 0);
}

/* Without a comparison, which not every vector unit has for words. */
static uint64_t is_all_ones(uint64_t word) { return (word & ~(word + 1)) >> 63; }

/* Returns the keys, which may lie in `keys`. */
static const uint64_t *keys_of(const nock_loaded *values, uint64_t *restrict keys) {
    const nock_picks *picks = &values->picks;
    int64_t count = picks->count;
    switch (values->form) {
    case NOCK_FORM_INTEGERS: return (const uint64_t *)values->words;
    case NOCK_FORM_FLOATS: /* -0.0 equals 0.0 */
        if (values->totals.least > -1 || values->totals.greatest < -1)
            return (const uint64_t *)values->words;
        for (int64_t i = 0; i < count; i++)
            keys[i] = (uint64_t)values->words[i] + is_all_ones((uint64_t)values->words[i]);
        break;
    case NOCK_FORM_WIDE:
        for (int64_t i = 0; i < count; i++) keys[i] = wide_key(picks, i);
        break;
    case NOCK_FORM_BYTES:
        if (!values->long_count) return (const uint64_t *)values->words;
        memcpy(keys, values->words, (size_t)count * sizeof *keys);
        for (int64_t i = 0, longs = values->long_count; i < longs; i++)
            keys[values->longs[i].pick] = hash_of(values->longs[i].bytes);
        break;
    case NOCK_FORM_NESTED:
        for (int64_t i = 0; i < count; i++)
            keys[i] = nock_slot_fingerprint(picks->array, nock_picked_slot(picks, i));
        break;
    }
    return keys;
}

void nock_distinct_add(nock_distinct *distinct, const nock_loaded *values, nock_error *err) {
    uint64_t room[NOCK_PICKS];
    if (values->form == NOCK_FORM_INTEGERS && can_mark(distinct, values, err)) {
        insert_keys(distinct, room, unseen_keys(distinct->seen, values, room), err);
        return;
    }
    const uint64_t *keys = keys_of(values, room);
    nock_sketch *sketch = distinct->sketch;
    int64_t count = values->picks.count;
    if (sketch) nock_sketch_add(sketch, keys, count);
    if (distinct->finds_most_common)
        count_keys(distinct, keys, &values->picks, err);
    else if (!sketch)
        insert_keys(distinct, keys, count, err);
}

int64_t nock_distinct_count(const nock_distinct *distinct) {
    if (!distinct->sketch) return distinct->set.size;
    double estimate = nock_sketch_estimate(distinct->sketch) + 0.5;
    return estimate < 0x1p63 ? nock_max((int64_t)estimate, distinct->at_least) : INT64_MAX;
}

int64_t nock_distinct_memory(const nock_distinct *distinct) {
    return (distinct->set.capacity * (int64_t)sizeof(uint64_t) << distinct->finds_most_common) +
           (distinct->seen ? SEEN_BITS / 8 : 0) +
           (distinct->sketch ? (int64_t)sizeof *distinct->sketch : 0);
}

void nock_distinct_free(nock_distinct *distinct) {
    free_set(&distinct->set);
    nock_free(distinct->seen);
    nock_free(distinct->sketch);
}
