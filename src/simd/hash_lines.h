/* A set of hashes whose buckets come in lines of eight, which one comparison searches. */
#ifndef NOCK_SIMD_HASH_LINES_H
#define NOCK_SIMD_HASH_LINES_H

#include "os/compiler.h"

enum { NOCK_LINE_BUCKETS = 8 };

/* A bucket holds a hash xor `seed`, or 0 if it is free. A search starts at a home and goes on,
 * round the end, to the first free bucket. `capacity` is 2^(64 - shift), and above `room`. */
typedef struct nock_hash_lines {
    uint64_t *buckets;
    int64_t size, room, capacity;
    uint64_t seed;
    int shift;
} nock_hash_lines;

/* The first of the `group` buckets among which the search for what a bucket holds begins. */
NOCK_INLINE int64_t nock_home_bucket(const nock_hash_lines *set, uint64_t stored, int group) {
    return (int64_t)(stored * (set->seed | 1) >> set->shift) & -(int64_t)group;
}

#endif
