/* Three ways from a decimal to the nearest double, each for what the one before cannot do:
 *
 * 1. If doubles hold the integer and the power of ten exactly, one division or multiplication
 *    rounds correctly.
 * 2. The product of the first 64 bits of both decides the rounding, unless it lies next to the
 *    midpoint of two doubles.
 * 3. Big integers give the exact value. */
#include "compute/cast/decimal.h"

#include "compute/cast/arithmetic.h"
#include "scalar/big.h"
#include "scalar/digits.h"
#include "simd/kernels.h"

enum {
    /* Up to this scale either way, no decimal is subnormal or infinite as a double. */
    USUAL_SCALE = 200,
    MAX_EXACT_POWER = 22,
    FRACTION_BITS = 52,
    MIN_EXPONENT = -1074, /* of a double's last bit */
    BLOCK = 64
};

void nock_scale_init(nock_scale *scale, int32_t digits) {
    uint64_t steps = nock_magnitude(digits);
    *scale = (nock_scale){.scale = digits, .power = steps <= MAX_EXACT_POWER};
    if (steps > USUAL_SCALE) return;
    while (steps--) scale->power *= 10;
    nock_digits_prepare();
    scale->leading = nock_leading_powers[-digits - NOCK_LEAST_POWER].high;
    scale->exponent = (int)nock_twos_in_power_of_ten(-digits) - 63;
}

NOCK_NOINLINE static double round_exactly(const nock_scale *scale, const uint8_t *decimal,
                                          int width) {
    nock_big big;
    nock_big_load(&big, decimal, width);
    return nock_nearest_double(&big, 1, -(int64_t)scale->scale, 0).value;
}

NOCK_INLINE double round_decimal(const nock_scale *scale, const uint8_t *decimal, int width) {
    int count = (width + 7) / 8;
    uint64_t limbs[4] = {(uint64_t)nock_low_limb(decimal, width)};
    for (int i = 1; i < count; i++) limbs[i] = nock_load_uint64(decimal, i);
    uint64_t negative = limbs[count - 1] >> 63, carry = negative;
    for (int i = 0; i < count; i++) {
        limbs[i] = (limbs[i] ^ (0 - negative)) + carry;
        carry &= limbs[i] == 0;
    }
    while (count && !limbs[count - 1]) count--;
    if (!count) return 0;
    if (NOCK_UNLIKELY(!scale->leading)) return round_exactly(scale, decimal, width);

    int zeros = nock_leading_zeros(limbs[count - 1]);
    uint64_t next = count > 1 ? limbs[count - 2] : 0;
    uint64_t leading = limbs[count - 1] << zeros | next >> 1 >> (63 - zeros);
    /* The value lies above product - 1 and below product + 3, in units of its last bit. */
    uint64_t product = nock_wide_product(leading, scale->leading).high;
    int dropped = 62 + (int)(product >> 63) - FRACTION_BITS;
    uint64_t half = UINT64_C(1) << (dropped - 1);
    if (NOCK_UNLIKELY(half - (product & (2 * half - 1)) < 3))
        return round_exactly(scale, decimal, width);
    int exponent = 64 * count - zeros + scale->exponent + dropped;
    /* The significand's leading bit, and any carry out of it, add to the exponent's field. */
    uint64_t bits = ((uint64_t)(exponent - MIN_EXPONENT) << FRACTION_BITS) +
                    (((product >> (dropped - 1)) + 1) >> 1) + (negative << 63);
    return nock_load_float64(&bits, 0);
}

NOCK_INLINE void convert(const nock_scale *scale, const uint8_t *decimals, int width, int64_t count,
                         double *out) {
    /* Columns of large values are not tried twice over: a failure skips the next few tries. */
    int skips = 0;
    for (int64_t start = 0; start < count; start += BLOCK) {
        int64_t size = nock_min(BLOCK, count - start);
        const uint8_t *block = decimals + start * width;
        /* A cast passes a column in blocks, so a full one is likely followed by more. */
        if (count >= NOCK_ARITHMETIC_BLOCK) nock_prefetch_ahead(block, BLOCK * width);
        if (skips) {
            skips--;
        } else if (scale->power > 0) {
            if (nock_simd()->scale_decimals(block, size, width, scale->power, scale->scale >= 0,
                                            out + start))
                continue;
            skips = 15;
        }
        for (int64_t i = 0; i < size; i++)
            nock_store_float64(out, start + i, round_decimal(scale, block + i * width, width));
    }
}

void nock_decimals_to_float64(const nock_scale *scale, const uint8_t *decimals, int width,
                              int64_t count, double *out) {
    switch (width) {
    case 4: convert(scale, decimals, 4, count, out); break;
    case 8: convert(scale, decimals, 8, count, out); break;
    case 16: convert(scale, decimals, 16, count, out); break;
    default: convert(scale, decimals, 32, count, out); break;
    }
}
