/* The kernels that convert between int64, narrower integers and doubles, for whichever tier
 * includes this. Each gathers in one word whether anything was lost. */
#ifndef NOCK_SIMD_CONVERSIONS_H
#define NOCK_SIMD_CONVERSIONS_H

#include "simd/vector.h"

STEP bool fit_at_width(const int64_t *restrict values, int64_t count, nock_integer_target target,
                       int width, bool multiplies, uint8_t *restrict out) {
    uint64_t least = (uint64_t)target.least, most = (uint64_t)target.most, outside = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t value = (uint64_t)values[i];
        outside |= (value - least) | (most - value);
        if (multiplies) value *= (uint64_t)target.factor;
        if (width == 1) out[i] = (uint8_t)value;
        if (width == 2) nock_store_uint16(out, i, (uint16_t)value);
        if (width == 4) nock_store_uint32(out, i, (uint32_t)value);
        if (width >= 8) nock_store_uint64(out + i * width, 0, value);
        for (int k = 1; k < width / 8; k++)
            nock_store_uint64(out + i * width, k, 0 - (value >> 63));
    }
    return !(outside >> 63) || target.least == INT64_MIN;
}

KERNEL bool fit_integers(const int64_t *values, int64_t count, nock_integer_target target,
                         uint8_t *out) {
    switch (target.width) {
    case 1: return fit_at_width(values, count, target, 1, false, out);
    case 2: return fit_at_width(values, count, target, 2, false, out);
    case 4:
        return target.factor > 1 ? fit_at_width(values, count, target, 4, true, out)
                                 : fit_at_width(values, count, target, 4, false, out);
    case 8: return fit_at_width(values, count, target, 8, true, out);
    case 16: return fit_at_width(values, count, target, 16, true, out);
    default: return fit_at_width(values, count, target, 32, true, out);
    }
}

KERNEL void widen_integers(const uint8_t *restrict values, int64_t count, int width, bool is_signed,
                           int64_t *restrict out) {
    if (width == 1 && is_signed)
        for (int64_t i = 0; i < count; i++) out[i] = (int64_t)((const int8_t *)values)[i];
    else if (width == 1)
        for (int64_t i = 0; i < count; i++) out[i] = values[i];
    else if (width == 2 && is_signed)
        for (int64_t i = 0; i < count; i++) out[i] = nock_load_int16(values, i);
    else if (width == 2)
        for (int64_t i = 0; i < count; i++) out[i] = nock_load_uint16(values, i);
    else if (is_signed)
        for (int64_t i = 0; i < count; i++) out[i] = nock_load_int32(values, i);
    else
        for (int64_t i = 0; i < count; i++) out[i] = nock_load_uint32(values, i);
}

KERNEL bool integers_to_doubles(const int64_t *restrict values, int64_t count,
                                double *restrict out) {
    uint64_t large = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)values[i] + NOCK_BIAS_BITS;
        large |= bits ^ NOCK_BIAS_BITS;
        out[i] = nock_load_float64(&bits, 0) - NOCK_BIAS;
    }
    return !(large >> 52);
}

KERNEL bool doubles_to_integers(const double *restrict values, int64_t count, bool round,
                                int64_t *restrict out) {
    uint64_t large = 0, fractions = 0;
    for (int64_t i = 0; i < count; i++) {
        double biased = values[i] + NOCK_BIAS, fraction = biased - NOCK_BIAS - values[i];
        large |= nock_load_uint64(&biased, 0) ^ NOCK_BIAS_BITS;
        fractions |= nock_load_uint64(&fraction, 0);
        out[i] = (int64_t)(nock_load_uint64(&biased, 0) - NOCK_BIAS_BITS);
    }
    return !(large >> 52) && (round || !fractions);
}

#endif
