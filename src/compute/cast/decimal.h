/* Decimals as the nearest float64. */
#ifndef NOCK_COMPUTE_CAST_DECIMAL_H
#define NOCK_COMPUTE_CAST_DECIMAL_H

#include "base/checked.h"

/* What converting decimals of one scale needs, worked out once. */
typedef struct nock_scale {
    int32_t scale;
    double power;     /* 10^|scale| if a double holds it exactly, else 0 */
    uint64_t leading; /* the first 64 bits of 10^-scale, or 0 for a scale that is extreme, */
    int exponent;     /* and the power of two that they are multiplied by */
} nock_scale;

void nock_scale_init(nock_scale *scale, int32_t digits);

/* Converts `count` decimals of `width` bytes, rounding to nearest and ties to even. */
void nock_decimals_to_float64(const nock_scale *scale, const uint8_t *decimals, int width,
                              int64_t count, double *out);

#endif
