/* The nearest double to most numerals, inline. scalar/parse_float.c describes the ways. */
#ifndef NOCK_SCALAR_QUICK_FLOAT_H
#define NOCK_SCALAR_QUICK_FLOAT_H

#include "scalar/digits.h"

/* Rounds `digits` times ten to the `exponent`. Returns false where it cannot tell. */
NOCK_INLINE bool nock_round_quickly(uint64_t digits, int64_t exponent, double *value) {
    enum { FRACTION_BITS = 52 };
    if (digits < UINT64_C(1) << 48 && exponent <= 0 && exponent >= -18) {
        *value = (double)(int64_t)digits / (double)(int64_t)nock_powers_of_ten[-exponent];
        return true;
    }
    /* Within these bounds the result is neither subnormal nor infinite. */
    if (NOCK_UNLIKELY(!digits || exponent < NOCK_LEAST_POWER || exponent > 288)) return false;

    int zeros = nock_leading_zeros(digits);
    uint64_t power = nock_leading_powers[exponent - NOCK_LEAST_POWER].high;
    /* The value lies above product - 1 and below product + 2, in units of its last bit. */
    uint64_t product = nock_wide_product(digits << zeros, power).high;
    int dropped = 62 + (int)(product >> 63) - FRACTION_BITS;
    uint64_t half = UINT64_C(1) << (dropped - 1);
    if (NOCK_UNLIKELY(half - (product & (2 * half - 1)) < 2)) return false;
    int64_t twos = nock_twos_in_power_of_ten(exponent) + 1 - zeros + dropped;
    /* The significand's leading bit, and any carry out of it, add to the exponent's field. */
    uint64_t bits =
        ((uint64_t)(twos + 1074) << FRACTION_BITS) + (((product >> (dropped - 1)) + 1) >> 1);
    *value = nock_load_float64(&bits, 0);
    return true;
}

#endif
