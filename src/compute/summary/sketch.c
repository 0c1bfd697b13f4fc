/* The estimator is the improved one of Otmar Ertl, "New cardinality estimation algorithms for
 * HyperLogLog sketches" (2017), which needs no table of biases. Its correction for full registers
 * is left out, as it matters only near 2^64 keys. */
#include "compute/summary/sketch.h"

#include "base/checked.h"

#include <math.h>

void nock_sketch_add(nock_sketch *sketch, const uint64_t *hashes, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint8_t *kept = &sketch->ranks[hashes[i] >> NOCK_SKETCH_RANKS];
        int rank = nock_trailing_zeros(hashes[i] | UINT64_C(1) << NOCK_SKETCH_RANKS) + 1;
        *kept = (uint8_t)(rank > *kept ? rank : *kept);
    }
}

/* What the registers that are still empty stand for. Their `share` is below 1. */
static double sigma(double share) {
    double sum = share;
    for (int k = 0; k < 64; k++) {
        share *= share;
        sum += ldexp(share, k);
    }
    return sum;
}

double nock_sketch_estimate(const nock_sketch *sketch) {
    /* Neighbours often have the same rank, and would wait for each other on one counter. */
    enum { COUNTERS = 8 };
    int32_t counts[NOCK_SKETCH_RANKS + 2][COUNTERS] = {0};
    int64_t with_rank[NOCK_SKETCH_RANKS + 2] = {0}, size = NOCK_COUNT(sketch->ranks);
    for (int64_t i = 0; i < size; i++) counts[sketch->ranks[i]][i % COUNTERS]++;
    for (int rank = 0; rank < NOCK_SKETCH_RANKS + 2; rank++)
        for (int k = 0; k < COUNTERS; k++) with_rank[rank] += counts[rank][k];
    if (with_rank[0] == size) return 0;
    double registers = (double)size, sum = 0;
    for (int rank = NOCK_SKETCH_RANKS + 1; rank > 0; rank--)
        sum = (sum + (double)with_rank[rank]) / 2;
    sum += registers * sigma((double)with_rank[0] / registers);
    return registers * registers / (2 * log(2) * sum);
}
