/* A HyperLogLog sketch, which estimates how many different keys it was given. The standard error
 * is 0.41%, so 2% is five of those. The order of the keys does not count. */
#ifndef NOCK_COMPUTE_SUMMARY_SKETCH_H
#define NOCK_COMPUTE_SUMMARY_SKETCH_H

#include "os/compiler.h"

enum { NOCK_SKETCH_BITS = 16, NOCK_SKETCH_RANKS = 64 - NOCK_SKETCH_BITS };

/* Zeroed means empty. */
typedef struct nock_sketch {
    uint8_t ranks[1 << NOCK_SKETCH_BITS];
} nock_sketch;

/* The finaliser of SplitMix64: one to one, and each bit of the result depends on all of `key`. */
NOCK_INLINE uint64_t nock_mix_bits(uint64_t key) {
    key = (key ^ key >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    key = (key ^ key >> 27) * UINT64_C(0x94D049BB133111EB);
    return key ^ key >> 31;
}

NOCK_INLINE void nock_sketch_add(nock_sketch *sketch, uint64_t key) {
    uint64_t hash = nock_mix_bits(key);
    uint8_t *kept = &sketch->ranks[hash >> NOCK_SKETCH_RANKS];
    int rank = nock_trailing_zeros(hash | UINT64_C(1) << NOCK_SKETCH_RANKS) + 1;
    *kept = (uint8_t)(rank > *kept ? rank : *kept);
}

double nock_sketch_estimate(const nock_sketch *sketch);

#endif
