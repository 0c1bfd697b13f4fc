#include "compute/summary/distinct.h"

#include "base/seed.h"
#include "compare/equal.h"
#include "os/wide.h"

#include <xxhash.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

enum {
    LEAST_BUCKETS = 32,
    SMALL_SET = 1 << 15,    /* buckets, up to which a set is kept sparser to be quicker */
    BACKLOG_FROM = 1 << 11, /* keys in the set */
    BACKLOG_KEYS = 1 << 17,
    BOUND_BITS = 1 << 20,
    SEEN_BITS = 1 << 18,
    MANY_INTEGERS = 1 << 14 /* that make `seen` worth its memory */
};

/* A set with counts is searched a bucket at a time, so its homes are only pairs. */
NOCK_INLINE int64_t home_of(const nock_hash_lines *lines, uint64_t stored) {
    return nock_home_bucket(lines, stored, 2);
}

/* The bucket of such a set that holds `stored`, or else the free one for it. */
NOCK_INLINE int64_t find(const nock_hash_lines *lines, uint64_t stored) {
    int64_t at = home_of(lines, stored);
    while (lines->buckets[at] != stored && lines->buckets[at])
        at = (at + 1) & (lines->capacity - 1);
    return at;
}

static void free_set(nock_key_set *set) {
    nock_allocation_release(set->allocation);
    *set = (nock_key_set){0};
}

/* Moves the keys whose count is above `cut` to the front, after which the set can only be freed.
 * Returns how many they are. */
static int64_t pack(nock_key_set *set, int64_t cut) {
    uint64_t *buckets = set->lines.buckets;
    int64_t *counts = set->counts, size = 0;
    for (int64_t i = 0, capacity = set->lines.capacity; i < capacity; i++) {
        buckets[size] = buckets[i];
        counts[size] = counts[i] - cut;
        size += counts[size] > 0;
    }
    return size;
}

/* The keys in up to NOCK_PICKS buckets from `first` on. `keys` has room for a line more. */
static int64_t list_keys(const nock_hash_lines *lines, int64_t first, uint64_t *keys) {
    nock_slots slots = {(const uint8_t *)(lines->buckets + first),
                        nock_min(NOCK_PICKS, lines->capacity - first), .width = 8};
    uint64_t taken[NOCK_PICKS / 64] = {0};
    nock_simd()->mark_between(&slots, 1, UINT64_MAX, false, taken);
    nock_simd()->keep_slots(&slots, taken, (uint8_t *)keys, NULL);
    int64_t count = nock_bitmap_count((const uint8_t *)taken, 0, slots.count);
    for (int64_t i = 0; i < count; i++) keys[i] ^= lines->seed;
    return count;
}

static void move_keys(nock_key_set *old, nock_key_set *set, int64_t cut) {
    if (!set->counts) {
        uint64_t keys[NOCK_PICKS + NOCK_LINE_BUCKETS];
        for (int64_t first = 0; first < old->lines.capacity; first += NOCK_PICKS)
            nock_simd()->add_hashes(&set->lines, keys, list_keys(&old->lines, first, keys));
        return;
    }
    set->lines.size = pack(old, cut);
    for (int64_t i = 0; i < set->lines.size; i++) {
        int64_t at = find(&set->lines, old->lines.buckets[i]);
        set->lines.buckets[at] = old->lines.buckets[i];
        set->counts[at] = old->counts[i];
    }
}

/* Moves the keys to new buckets. It takes `cut` off each count, and drops the keys that then have
 * none left. */
static bool rebuild(nock_distinct *d, int64_t capacity, int64_t cut, nock_error *err) {
    nock_key_set set = {.lines = {.capacity = capacity,
                                  .seed = nock_process_seed(),
                                  .shift = 64 - nock_trailing_zeros((uint64_t)capacity)}};
    int64_t bytes = capacity * (int64_t)sizeof(uint64_t) << d->finds_most_common;
    if (!(set.allocation = nock_allocation_create(bytes, err))) return false;
    set.lines.buckets = memset(set.allocation->data, 0, (size_t)bytes);
    if (d->finds_most_common) set.counts = (int64_t *)set.lines.buckets + capacity;
    /* A set that is dense, or has no counts, never outgrows 2^17 buckets. */
    bool is_dense = d->is_dense || (!set.counts && capacity >= SMALL_SET);
    bool is_sparse = set.counts && capacity <= SMALL_SET;
    set.lines.room = is_dense ? capacity * 25 / 32 : capacity / (is_sparse ? 4 : 2);
    move_keys(&d->set, &set, cut);
    free_set(&d->set);
    d->set = set;
    return true;
}

/* Makes sure that one more key fits. */
NOCK_INLINE bool make_room(nock_distinct *d, nock_error *err) {
    const nock_hash_lines *lines = &d->set.lines;
    if (NOCK_LIKELY(lines->size < lines->room)) return true;
    int growth = d->is_dense || d->finds_most_common ? 2 : 4;
    return rebuild(d, nock_max(LEAST_BUCKETS, growth * lines->capacity), 0, err);
}

static bool start_sketch(nock_distinct *d, nock_error *err) {
    if (d->sketch) return true;
    if (!(d->sketch = nock_alloc_zeroed(1, sizeof *d->sketch, err))) return false;
    uint64_t keys[NOCK_PICKS + NOCK_LINE_BUCKETS];
    for (int64_t first = 0; first < d->set.lines.capacity; first += NOCK_PICKS)
        nock_sketch_add(d->sketch, keys, list_keys(&d->set.lines, first, keys));
    d->at_least = d->set.lines.size;
    return true;
}

static uint64_t *waiting_keys(const nock_distinct *d) { return (void *)d->backlog->data; }

static void free_backlog(nock_distinct *d) {
    nock_allocation_release(d->backlog);
    d->backlog = NULL;
}

void nock_distinct_shrink(nock_distinct *distinct, nock_error *err) {
    if (!start_sketch(distinct, err)) return;
    if (distinct->backlog)
        nock_sketch_add(distinct->sketch, waiting_keys(distinct), distinct->waiting);
    free_backlog(distinct);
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
        for (int64_t i = 0; i < d->set.lines.capacity; i++) staying += d->set.counts[i] > cut;
        if (staying <= d->set.lines.size / 2) break;
    }
    d->most_common_count = nock_max(0, d->most_common_count - cut);
    return rebuild(d, d->set.lines.capacity, cut, err);
}

static void count_keys(nock_distinct *d, const uint64_t *keys, const nock_picks *picks,
                       nock_error *err) {
    nock_hash_lines *set = &d->set.lines;
    for (int64_t i = 0; set->capacity > SMALL_SET && i < picks->count; i++) {
        int64_t home = home_of(set, keys[i] ^ set->seed);
        nock_prefetch(&set->buckets[home]);
        nock_prefetch(&d->set.counts[home]);
    }
    for (int64_t i = 0; i < picks->count; i++) {
        if (!make_room(d, err)) return;
        uint64_t stored = keys[i] ^ set->seed;
        int64_t at = find(set, stored);
        set->size += !set->buckets[at];
        set->buckets[at] = stored;
        int64_t count = d->set.counts[at] += nock_picked_weight(picks, i);
        if (count <= d->most_common_count) continue;
        if (!d->most_common_count || keys[i] != d->most_common_key)
            d->most_common = (nock_place){picks->array, nock_picked_slot(picks, i)};
        d->most_common_key = keys[i];
        d->most_common_count = count;
    }
    if (set->size > NOCK_EXACT_DISTINCT && start_sketch(d, err)) drop_rare_keys(d, err);
}

static void insert_keys(nock_distinct *d, const uint64_t *keys, int64_t count, nock_error *err) {
    if (d->sketch) {
        nock_sketch_add(d->sketch, keys, count);
        return;
    }
    for (int64_t done = 0; done < count && make_room(d, err);)
        done += nock_simd()->add_hashes(&d->set.lines, keys + done, count - done);
    if (d->set.lines.size > NOCK_EXACT_DISTINCT) nock_distinct_shrink(d, err);
}

/* At least so many of the keys differ, since equal keys set the same bit. Of 110,000 different keys
 * it finds about 104,000. */
static int64_t least_distinct(const uint64_t *keys, int64_t count, nock_error *err) {
    nock_allocation *memory = nock_allocation_create(BOUND_BITS / 8, err);
    if (!memory) return 0;
    uint32_t *bits = memset(memory->data, 0, BOUND_BITS / 8);
    for (int64_t i = 0; i < count; i++) {
        nock_prefetch_ahead((const uint8_t *)(keys + i), 1);
        bits[keys[i] % BOUND_BITS / 32] |= 1U << keys[i] % 32;
    }
    int64_t least = nock_bitmap_count((const uint8_t *)bits, 0, BOUND_BITS);
    nock_allocation_release(memory);
    return least;
}

void nock_distinct_settle(nock_distinct *distinct, nock_error *err) {
    nock_allocation *backlog = distinct->backlog;
    if (!backlog || err->code) return;
    const uint64_t *keys = waiting_keys(distinct);
    int64_t count = distinct->waiting;
    int64_t least = count > NOCK_EXACT_DISTINCT ? least_distinct(keys, count, err) : 0;
    if (least > NOCK_EXACT_DISTINCT) {
        nock_distinct_shrink(distinct, err);
        distinct->at_least = least;
        return;
    }
    distinct->backlog = NULL;
    if (least > SMALL_SET / 2) rebuild(distinct, 4 * (int64_t)SMALL_SET, 0, err);
    for (int64_t done = 0, part; done < count && !err->code; done += part)
        insert_keys(distinct, keys + done, part = nock_min(NOCK_PICKS, count - done), err);
    nock_allocation_release(backlog);
}

/* This is decided once, when the set has enough keys to tell. */
static void consider_backlog(nock_distinct *d, nock_error *err) {
    const nock_hash_lines *lines = &d->set.lines;
    if (lines->size < BACKLOG_FROM) return;
    d->may_have_backlog = false;
    if (lines->size < d->keys_so_far - d->keys_so_far / 16 ||
        !(d->backlog = nock_allocation_create(BACKLOG_KEYS * (int64_t)sizeof(uint64_t), err)))
        return;
    for (int64_t first = 0; first < lines->capacity; first += NOCK_PICKS)
        d->waiting += list_keys(lines, first, waiting_keys(d) + d->waiting);
}

static void add_keys(nock_distinct *d, const uint64_t *keys, int64_t count, nock_error *err) {
    if (d->backlog && d->waiting + count > BACKLOG_KEYS) nock_distinct_settle(d, err);
    if (d->backlog && !err->code) {
        memcpy(waiting_keys(d) + d->waiting, keys, (size_t)count * sizeof *keys);
        d->waiting += count;
        return;
    }
    insert_keys(d, keys, count, err);
    if (!d->may_have_backlog || err->code) return;
    d->keys_so_far += count;
    consider_backlog(d, err);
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

/* Returns the keys before they are mixed, which may lie in `keys`. */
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
    _Alignas(64) uint64_t room[NOCK_PICKS], keys[NOCK_PICKS];
    bool marks = values->form == NOCK_FORM_INTEGERS && can_mark(distinct, values, err);
    int64_t count = marks ? unseen_keys(distinct->seen, values, room) : values->picks.count;
    nock_simd()->mix_words(marks ? room : keys_of(values, room), count, keys);
    if (!distinct->finds_most_common) {
        add_keys(distinct, keys, count, err);
        return;
    }
    if (distinct->sketch) nock_sketch_add(distinct->sketch, keys, count);
    count_keys(distinct, keys, &values->picks, err);
}

int64_t nock_distinct_count(const nock_distinct *distinct) {
    if (!distinct->sketch) return distinct->set.lines.size;
    double estimate = nock_sketch_estimate(distinct->sketch) + 0.5;
    return estimate < 0x1p63 ? nock_max((int64_t)estimate, distinct->at_least) : INT64_MAX;
}

int64_t nock_distinct_memory(const nock_distinct *distinct) {
    return (distinct->set.lines.capacity * (int64_t)sizeof(uint64_t)
            << distinct->finds_most_common) +
           (distinct->backlog ? BACKLOG_KEYS * (int64_t)sizeof(uint64_t) : 0) +
           (distinct->seen ? SEEN_BITS / 8 : 0) +
           (distinct->sketch ? (int64_t)sizeof *distinct->sketch : 0);
}

void nock_distinct_free(nock_distinct *distinct) {
    free_set(&distinct->set);
    free_backlog(distinct);
    nock_free(distinct->seen);
    nock_free(distinct->sketch);
}
