/* The kernel that adds to a set of hashes, for whichever tier includes this. */
#ifndef NOCK_SIMD_HASHES_H
#define NOCK_SIMD_HASHES_H

#include "simd/vector.h"

/* From so many buckets on, a set is not in the nearest caches. */
enum { LARGE_SET = 1 << 15 };

/* A bit for each bucket of the line that holds `stored`. */
STEP uint64_t matches_in_line(const uint64_t *line, uint64_t stored);

/* What the buckets of up to 64 hashes would hold, and their home lines. */
typedef struct placed_hashes {
    uint64_t stored[64];
    int64_t homes[64], count;
} placed_hashes;

STEP void place_hashes(const nock_hash_lines *set, const uint64_t *restrict hashes, int64_t count,
                       placed_hashes *restrict placed) {
    placed->count = count = nock_min(count, 64);
    for (int64_t i = 0; i < count; i++) {
        placed->stored[i] = hashes[i] ^ set->seed;
        placed->homes[i] = nock_home_bucket(set, placed->stored[i], NOCK_LINE_BUCKETS);
    }
    for (int64_t i = 0; set->capacity >= LARGE_SET && i < count; i++)
        nock_prefetch(set->buckets + placed->homes[i]);
}

/* A bit for each hash that is not in its home line, as most known ones are. Without branches or
 * stores, the reads of many lines overlap. */
STEP uint64_t missed_hashes(const nock_hash_lines *set, const placed_hashes *placed) {
    uint64_t missed = 0;
    for (int64_t i = placed->count - 1; i >= 0; i--)
        missed = 2 * missed + !matches_in_line(set->buckets + placed->homes[i], placed->stored[i]);
    return missed;
}

/* The whole line is stored, as later loads may have to wait until the address of a store is known.
 * `place` has the bit of one bucket. */
STEP void store_in_line(uint64_t *line, uint64_t place, uint64_t stored) {
    static const uint64_t bits[NOCK_LINE_BUCKETS] = {1, 2, 4, 8, 16, 32, 64, 128};
    if (VECTOR_BYTES < 32) {
        line[nock_trailing_zeros(place)] = stored;
        return;
    }
    for (int at = 0; at < 8 * NOCK_LINE_BUCKETS; at += VECTOR_BYTES) {
        uint8_t *part = (uint8_t *)line + at;
        lanes64 is_place = (lanes64)((lanes64)load((const uint8_t *)bits + at) == place);
        *(unaligned_vector *)part = load(part) | (vector)(is_place & stored);
    }
}

STEP void add_hash(nock_hash_lines *set, uint64_t stored, int64_t at) {
    for (;; at = (at + NOCK_LINE_BUCKETS) & (set->capacity - 1)) {
        uint64_t *line = set->buckets + at, known = matches_in_line(line, stored);
        uint64_t places = known | matches_in_line(line, 0);
        if (NOCK_UNLIKELY(!places)) continue;
        store_in_line(line, places & (0 - places), stored);
        set->size += !known;
        return;
    }
}

/* While most hashes are new, looking for the known ones first would only cost time. */
KERNEL int64_t add_hashes(nock_hash_lines *to, const uint64_t *hashes, int64_t count) {
    nock_hash_lines set = *to;
    placed_hashes parts[2];
    place_hashes(&set, hashes, count, &parts[0]);
    for (int64_t first = 0, added = 0; first < count; first += 64) {
        const placed_hashes *part = &parts[first / 64 % 2];
        if (first + 64 < count)
            place_hashes(&set, hashes + first + 64, count - first - 64, &parts[1 - first / 64 % 2]);
        uint64_t left = added > 40 ? nock_low_bits(part->count) : missed_hashes(&set, part);
        for (; left && NOCK_LIKELY(set.size < set.room); left &= left - 1) {
            int i = nock_trailing_zeros(left);
            add_hash(&set, part->stored[i], part->homes[i]);
        }
        added = set.size - to->size;
        to->size = set.size;
        if (left) return first + nock_trailing_zeros(left);
    }
    return count;
}

#endif
