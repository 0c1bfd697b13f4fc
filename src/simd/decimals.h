/* The kernel that turns small decimals into doubles, for whichever tier includes this. */
#ifndef NOCK_SIMD_DECIMALS_H
#define NOCK_SIMD_DECIMALS_H

#include "simd/vector.h"

/* Adding an integer within ±2^51 to the bits of 1.5 * 2^52 converts it with instructions that every
 * vector unit has. Any other integer changes the sign or the exponent. */
STEP bool scale_at_width(const uint8_t *restrict decimals, int64_t count, int width, double power,
                         bool divide, double *restrict out) {
    uint64_t inexact = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)nock_low_limb(decimals + i * width, width) + NOCK_BIAS_BITS;
        inexact |= (bits ^ NOCK_BIAS_BITS) >> 52 | nock_upper_limbs(decimals + i * width, width);
        double value = nock_load_float64(&bits, 0) - NOCK_BIAS;
        out[i] = divide ? value / power : value * power;
    }
    return !inexact;
}

KERNEL bool scale_decimals(const uint8_t *decimals, int64_t count, int width, double power,
                           bool divide, double *out) {
    switch (divide ? width : 0) {
    case 4: return scale_at_width(decimals, count, 4, power, true, out);
    case 8: return scale_at_width(decimals, count, 8, power, true, out);
    case 16: return scale_at_width(decimals, count, 16, power, true, out);
    case 32: return scale_at_width(decimals, count, 32, power, true, out);
    default: return scale_at_width(decimals, count, width, power, false, out);
    }
}

#endif
