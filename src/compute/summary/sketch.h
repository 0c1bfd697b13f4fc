/* A HyperLogLog sketch, which estimates how many different keys it was given. The standard error
 * is 0.41%, so 2% is five of those. The order of the keys does not count. */
#ifndef NOCK_COMPUTE_SUMMARY_SKETCH_H
#define NOCK_COMPUTE_SUMMARY_SKETCH_H

#include <nock/base.h>

enum { NOCK_SKETCH_BITS = 16, NOCK_SKETCH_RANKS = 64 - NOCK_SKETCH_BITS };

/* Zeroed means empty. */
typedef struct nock_sketch {
    uint8_t ranks[1 << NOCK_SKETCH_BITS];
} nock_sketch;

/* The keys have been through nock_mix_bits(). */
void nock_sketch_add(nock_sketch *sketch, const uint64_t *hashes, int64_t count);

double nock_sketch_estimate(const nock_sketch *sketch);

#endif
