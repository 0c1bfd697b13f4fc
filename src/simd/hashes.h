/* The kernel that adds to a set of hashes, for whichever tier includes this. */
#ifndef NOCK_SIMD_HASHES_H
#define NOCK_SIMD_HASHES_H

#include "simd/vector.h"

/* From so many buckets on, a set is not in the nearest caches. */
enum { LARGE_SET = 1 << 15 };

/* A bit for each bucket of the line that holds `stored`. */
STEP uint64_t matches_in_line(const uint64_t *line, uint64_t stored);

/* A bit for each of up to 64 hashes that is not in its home line, as most known ones are. Without
 * branches or stores, the reads of many lines overlap. */
STEP uint64_t missed_hashes(const nock_hash_lines *set, const uint64_t *hashes, int64_t count) {
    uint64_t missed = 0;
    for (int64_t i = count - 1; i >= 0; i--) {
        uint64_t stored = hashes[i] ^ set->seed;
        const uint64_t *line = set->buckets + nock_home_bucket(set, stored, NOCK_LINE_BUCKETS);
        missed = 2 * missed + !matches_in_line(line, stored);
    }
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

STEP void add_hash(nock_hash_lines *set, uint64_t stored) {
    for (int64_t at = nock_home_bucket(set, stored, NOCK_LINE_BUCKETS);;
         at = (at + NOCK_LINE_BUCKETS) & (set->capacity - 1)) {
        uint64_t *line = set->buckets + at, known = matches_in_line(line, stored);
        uint64_t places = known | matches_in_line(line, 0);
        if (NOCK_UNLIKELY(!places)) continue;
        store_in_line(line, places & (0 - places), stored);
        set->size += !known;
        return;
    }
}

KERNEL int64_t add_hashes(nock_hash_lines *to, const uint64_t *hashes, int64_t count) {
    nock_hash_lines set = *to;
    for (int64_t first = 0; first < count; first += 64) {
        int64_t next = first ? first + 64 : 0, stop = nock_min(first + 128, count);
        for (; set.capacity >= LARGE_SET && next < stop; next++)
            nock_prefetch(set.buckets + nock_home_bucket(&set, hashes[next] ^ set.seed, 1));
        for (uint64_t missed = missed_hashes(&set, hashes + first, nock_min(64, count - first));
             missed; missed &= missed - 1) {
            int64_t i = first + nock_trailing_zeros(missed);
            if (NOCK_UNLIKELY(set.size == set.room)) {
                to->size = set.size;
                return i;
            }
            add_hash(&set, hashes[i] ^ set.seed);
        }
    }
    to->size = set.size;
    return count;
}

#endif
