/* The kernels that summarize 64-bit words, for whichever tier includes this. They are plain loops,
 * and give the same result in every tier. */
#ifndef NOCK_SIMD_WORDS_H
#define NOCK_SIMD_WORDS_H

#include "simd/vector.h"

KERNEL nock_word_totals total_words(const int64_t *words, int64_t count) {
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    uint64_t wrapped = 0, upper = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t biased = (uint64_t)(words[i] ^ INT64_MIN);
        least = nock_min(least, words[i]);
        greatest = nock_max(greatest, words[i]);
        wrapped += biased;
        upper += biased >> 32;
    }
    return (nock_word_totals){least, greatest, (int64_t)(wrapped - (upper << 32)),
                              (int64_t)(upper - ((uint64_t)count << 31))};
}

KERNEL void sum_floats(const double *restrict floats, int64_t count, nock_float_sum *restrict to) {
    enum { LANES = 16 };
    double sums[LANES] = {0}, errors[LANES] = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int k = 0; k < LANES; k++) nock_add_float(&sums[k], &errors[k], floats[i + k]);
    for (; i < count; i++) nock_add_float(&to->sum, &to->error, floats[i]);
    for (int k = 0; k < LANES; k++) {
        nock_add_float(&to->sum, &to->error, sums[k]);
        to->error += errors[k];
    }
}

KERNEL void mix_words(const uint64_t *restrict words, int64_t count, uint64_t *restrict mixed) {
    for (int64_t i = 0; i < count; i++) mixed[i] = nock_mix_bits(words[i]);
}

#endif
