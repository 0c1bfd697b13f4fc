/* Seeded random numbers. */
#ifndef NOCK_TESTS_NUMBERS_H
#define NOCK_TESTS_NUMBERS_H

#include <stdint.h>

/* splitmix64; the state is the seed. */
static inline uint64_t random_next(uint64_t *seed) {
    uint64_t z = *seed += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

static inline int64_t random_below(uint64_t *seed, int64_t bound) {
    return bound > 0 ? (int64_t)(random_next(seed) % (uint64_t)bound) : 0;
}

#endif
