/* Decimals as the nearest float64. */
#ifndef NOCK_COMPUTE_CAST_DECIMAL_H
#define NOCK_COMPUTE_CAST_DECIMAL_H

#include "base/checked.h"

/* Enough for 5^401 times a significand, or for any decimal shifted to the same size. */
enum { NOCK_BIG_LIMBS = 18 };

/* An unsigned integer, lowest limb first, whose last limb is not zero. */
typedef struct nock_big {
    int count;
    uint64_t limbs[NOCK_BIG_LIMBS];
} nock_big;

/* What converting decimals of one scale needs, worked out once. */
typedef struct nock_scale {
    int scale;           /* clamped to where every value rounds to zero or to infinity */
    double power;        /* 10^|scale| if a double holds it exactly, else 0 */
    uint64_t leading;    /* the first 64 bits of 10^-scale, */
    int exponent;        /* and the power of two that they are multiplied by */
    nock_big five_power; /* 5^|scale| */
} nock_scale;

void nock_scale_init(nock_scale *scale, int32_t digits);

/* Converts `count` decimals of `width` bytes, rounding to nearest and ties to even. */
void nock_decimals_to_float64(const nock_scale *scale, const uint8_t *decimals, int width,
                              int64_t count, double *out);

#endif
