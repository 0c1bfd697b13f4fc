#include "compute/summary/distinct.h"

#include "base/seed.h"
#include "compare/equal.h"
#include "simd/kernels.h"

#include <xxhash.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

enum {
    LEAST_BUCKETS = 16,
    SMALL_SET = 1 << 13, /* buckets, up to which a set is kept sparser to be quicker */
    SEEN_BITS = 1 << 18,
    MANY_INTEGERS = 1 << 14 /* that make `seen` worth its memory */
};

NOCK_INLINE int64_t home_of(const nock_key_set *set, uint64_t stored) {
    nock_uint128 product = (nock_uint128)stored * GOLDEN_RATIO;
    return (int64_t)(((uint64_t)product ^ (uint64_t)(product >> 64)) * (set->seed | 1) >>
                     set->shift);
}

/* The bucket that holds `stored`, or else the free one for it. */
NOCK_INLINE int64_t find(const nock_key_set *set, uint64_t stored) {
    int64_t at = home_of(set, stored);
    while (set->buckets[at] != stored && set->buckets[at]) at = (at + 1) & (set->capacity - 1);
    return at;
}

static void free_set(nock_key_set *set) {
    nock_free(set->buckets);
    *set = (nock_key_set){0};
}

/* Moves the keys to new buckets. It takes `cut` off each count, and drops the keys that then have
 * none left. */
static bool rebuild(nock_distinct *d, int64_t capacity, int64_t cut, nock_error *err) {
    nock_key_set old = d->set, set = {.capacity = capacity,
                                      .seed = nock_process_seed(),
                                      .shift = 64 - nock_trailing_zeros((uint64_t)capacity)};
    set.buckets = nock_alloc_zeroed((capacity << d->finds_most_common) + 1, sizeof(uint64_t), err);
    if (!set.buckets) return false;
    if (d->finds_most_common) set.counts = (int64_t *)set.buckets + capacity + 1;
    for (int64_t i = 0; i < old.capacity; i++) {
        if (!old.buckets[i] || (old.counts && old.counts[i] <= cut)) continue;
        int64_t at = find(&set, old.buckets[i]);
        set.buckets[at] = old.buckets[i];
        if (set.counts && old.counts) set.counts[at] = old.counts[i] - cut;
        set.size++;
    }
    free_set(&old);
    d->set = set;
    return true;
}

static int64_t room_in(int64_t capacity) { return capacity / (capacity <= SMALL_SET ? 4 : 2); }

/* Makes sure that one more key fits. */
NOCK_INLINE bool make_room(nock_distinct *d, nock_error *err) {
    int64_t capacity = d->set.capacity;
    if (NOCK_LIKELY(d->set.size < room_in(capacity))) return true;
    return rebuild(d, nock_max(LEAST_BUCKETS, capacity * (capacity == SMALL_SET ? 4 : 2)), 0, err);
}

static bool start_sketch(nock_distinct *d, nock_error *err) {
    if (d->sketch) return true;
    if (!(d->sketch = nock_alloc_zeroed(1, sizeof *d->sketch, err))) return false;
    for (int64_t i = 0; i < d->set.capacity; i++)
        if (d->set.buckets[i]) nock_sketch_add(d->sketch, d->set.buckets[i] ^ d->set.seed);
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

/* Most keys that the set has are in their first bucket or the next, so a loop without branches
 * sorts those out first. */
static void insert_keys(nock_distinct *d, const uint64_t *keys, int64_t count, nock_error *err) {
    if (!make_room(d, err)) return;
    nock_key_set set = d->set;
    uint64_t missed[NOCK_PICKS];
    int64_t misses = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t stored = missed[misses] = keys[i] ^ set.seed;
        const uint64_t *home = &set.buckets[home_of(&set, stored)];
        misses += (home[0] != stored) & (home[1] != stored);
    }
    for (int64_t i = 0; i < misses && make_room(d, err); i++) {
        uint64_t *bucket = &d->set.buckets[find(&d->set, missed[i])];
        d->set.size += !*bucket;
        *bucket = missed[i];
    }
    if (d->set.size > NOCK_EXACT_DISTINCT) nock_distinct_shrink(d, err);
}

/* Whether `seen` is there, and has a bit of its own for each integer so far. */
static bool can_mark(nock_distinct *d, const nock_loaded *values, nock_error *err) {
    d->least = d->integers ? nock_min(d->least, values->least) : values->least;
    d->greatest = d->integers ? nock_max(d->greatest, values->greatest) : values->greatest;
    d->integers += values->picks.count;
    if (d->sketch || d->integers < MANY_INTEGERS ||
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

static uint64_t hash_at(const nock_picks *picks, int64_t i) {
    nock_bytes bytes = nock_bytes_at(picks->array, nock_picked_slot(picks, i));
    return XXH3_64bits(bytes.data, (size_t)bytes.size);
}

/* A wide decimal that fits a word has the key that it has among integers. */
static uint64_t wide_key(const nock_picks *picks, int64_t i) {
    const uint8_t *decimal = nock_slot(picks->array, nock_picked_slot(picks, i));
    return nock_upper_limbs(decimal, picks->array->type->width) ? hash_at(picks, i)
                                                                : nock_load_uint64(decimal, 0);
}

/* Returns the keys, which may lie in `keys`. */
static const uint64_t *keys_of(const nock_loaded *values, uint64_t *restrict keys) {
    const nock_picks *picks = &values->picks;
    int64_t count = picks->count;
    switch (values->form) {
    case NOCK_FORM_INTEGERS: return (const uint64_t *)values->words;
    case NOCK_FORM_FLOATS: /* -0.0 equals 0.0 */
        if (values->least > -1 || values->greatest < -1) return (const uint64_t *)values->words;
        for (int64_t i = 0; i < count; i++)
            keys[i] = (uint64_t)values->words[i] + (values->words[i] == -1);
        break;
    case NOCK_FORM_WIDE:
        for (int64_t i = 0; i < count; i++) keys[i] = wide_key(picks, i);
        break;
    case NOCK_FORM_BYTES:
        for (int64_t i = 0; i < count; i++) {
            nock_head head = values->heads[i];
            keys[i] =
                head.size > NOCK_HEAD_BYTES
                    ? hash_at(picks, i)
                    : nock_mix_bits(head.first + (uint64_t)head.size * GOLDEN_RATIO) ^ head.second;
        }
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
    for (int64_t i = 0; sketch && i < count; i++) nock_sketch_add(sketch, keys[i]);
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
