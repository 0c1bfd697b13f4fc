/* The results of the kernels in simd/words.h, and their steps for a single value. */
#ifndef NOCK_SIMD_WORD_STEPS_H
#define NOCK_SIMD_WORD_STEPS_H

#include "os/compiler.h"

/* Without words, `least` is the greater. Their sum is `upper_sum` * 2^32 + `lower_sum`. */
typedef struct nock_word_totals {
    int64_t least, greatest, lower_sum, upper_sum;
} nock_word_totals;

/* A sum of floats, and what rounding has left out of it. */
typedef struct nock_float_sum {
    double sum, error;
} nock_float_sum;

/* Knuth's two-sum, which finds the rounding error of an addition exactly. */
NOCK_INLINE void nock_add_float(double *sum, double *error, double value) {
    double next = *sum + value, added = next - *sum;
    *error += (*sum - (next - added)) + (value - added);
    *sum = next;
}

/* The finaliser of SplitMix64: one to one, and each bit of the result depends on all of `word`. */
NOCK_INLINE uint64_t nock_mix_bits(uint64_t word) {
    word = (word ^ word >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    word = (word ^ word >> 27) * UINT64_C(0x94D049BB133111EB);
    return word ^ word >> 31;
}

#endif
