/* Three ways from a decimal to the nearest double, each for what the one before cannot do:
 *
 * 1. If doubles hold the integer and the power of ten exactly, one division or multiplication
 *    rounds correctly.
 * 2. The product of the first 64 bits of both decides the rounding, unless it lies next to the
 *    midpoint of two doubles.
 * 3. Big integers tell on which side of that midpoint the value lies. */
#include "compute/cast/decimal.h"

#include "compute/cast/arithmetic.h"
#include "os/wide.h"
#include "simd/kernels.h"

#include <stdlib.h>

enum {
    /* 2^255 / 10^401 rounds to zero, and 10^309 to infinity. */
    MAX_SCALE = 401,
    MIN_SCALE = -309,
    MAX_EXACT_POWER = 22,
    FRACTION_BITS = 52,
    MIN_EXPONENT = -1074, /* of a double's last bit */
    MAX_EXPONENT = 971,
    BLOCK = 64
};

static void big_trim(nock_big *big) {
    while (big->count && !big->limbs[big->count - 1]) big->count--;
}

static nock_big big_product(const nock_big *a, const uint64_t *b, int b_count) {
    nock_big product = {.count = a->count + b_count};
    for (int i = 0; i < b_count; i++) {
        uint64_t carry = 0, *to = product.limbs + i;
        for (int j = 0; j < a->count; j++)
            to[j] = nock_multiply_limb(a->limbs[j], b[i], to[j], &carry);
        to[a->count] = carry;
    }
    big_trim(&product);
    return product;
}

static nock_big big_shifted(const nock_big *big, int bits) {
    uint64_t power[NOCK_BIG_LIMBS] = {0};
    power[bits / 64] = (uint64_t)1 << (bits % 64);
    return big_product(big, power, bits / 64 + 1);
}

static void big_divide(nock_big *big, uint64_t divisor) {
    uint64_t rest = 0;
    for (int i = big->count - 1; i >= 0; i--)
        big->limbs[i] = nock_divide_limb(big->limbs[i], divisor, &rest);
    big_trim(big);
}

static int big_compare(const nock_big *a, const nock_big *b) {
    if (a->count != b->count) return a->count - b->count;
    for (int i = a->count - 1; i >= 0; i--)
        if (a->limbs[i] != b->limbs[i]) return a->limbs[i] > b->limbs[i] ? 1 : -1;
    return 0;
}

/* The first 64 bits of a number whose last limb is not zero, and how many bits follow them. */
NOCK_INLINE uint64_t leading_bits(const uint64_t *limbs, int count, int *exponent) {
    int zeros = nock_leading_zeros(limbs[count - 1]);
    uint64_t next = count > 1 ? limbs[count - 2] : 0;
    *exponent = 64 * (count - 1) - zeros;
    return limbs[count - 1] << zeros | next >> 1 >> (63 - zeros);
}

void nock_scale_init(nock_scale *scale, int32_t digits) {
    digits = (int32_t)nock_max(MIN_SCALE, nock_min(digits, MAX_SCALE));
    int steps = abs(digits);
    *scale = (nock_scale){.scale = digits, .power = steps <= MAX_EXACT_POWER};
    scale->five_power = (nock_big){.count = 1, .limbs = {1}};
    for (int i = 0; i < steps; i++) {
        scale->five_power = big_product(&scale->five_power, &(uint64_t){5}, 1);
        scale->power *= 10;
    }
    nock_big factor = scale->five_power;
    int extra = 0;
    if (digits > 0) {
        /* The reciprocal is taken of a power of two that leaves it 64 bits or more. */
        extra = 64 * (factor.count + 1);
        factor = big_shifted(&(nock_big){.count = 1, .limbs = {1}}, extra);
        for (int i = 0; i < steps; i++) big_divide(&factor, 5);
    }
    scale->leading = leading_bits(factor.limbs, factor.count, &scale->exponent);
    scale->exponent -= extra + digits;
}

/* Whether the value rounds up from `significand` times 2^`exponent` to the next double. */
static bool passes_midpoint(const nock_scale *scale, const uint64_t *limbs, int count,
                            uint64_t significand, int exponent) {
    const nock_big one = {.count = 1, .limbs = {1}};
    uint64_t odd = 2 * significand + 1;
    nock_big value = big_product(scale->scale < 0 ? &scale->five_power : &one, limbs, count);
    nock_big midpoint = big_product(scale->scale < 0 ? &one : &scale->five_power, &odd, 1);
    int twos = exponent - 1 + scale->scale;
    if (twos > 0)
        midpoint = big_shifted(&midpoint, twos);
    else
        value = big_shifted(&value, -twos);
    int order = big_compare(&value, &midpoint);
    return order > 0 || (order == 0 && significand % 2);
}

/* The bits of the double nearest to a magnitude whose last limb is not zero. */
NOCK_INLINE uint64_t round_magnitude(const nock_scale *scale, const uint64_t *limbs, int count) {
    int unit;
    uint64_t leading = leading_bits(limbs, count, &unit);
    /* Three truncations leave the value in [product, product + 3) times 2^unit. */
    uint64_t product = nock_wide_product(leading, scale->leading).high;
    unit += scale->exponent + 64;
    int dropped = 62 + (int)(product >> 63) - FRACTION_BITS;
    if (NOCK_UNLIKELY(unit + dropped < MIN_EXPONENT)) {
        dropped = MIN_EXPONENT - unit;
        if (dropped > 64) return 0;
    }
    int exponent = unit + dropped;
    if (NOCK_UNLIKELY(exponent > MAX_EXPONENT)) return (uint64_t)0x7FF << FRACTION_BITS;

    uint64_t half = (uint64_t)1 << (dropped - 1), rest = product & (2 * half - 1);
    uint64_t significand = product >> 1 >> (dropped - 1);
    bool up = rest > half;
    if (NOCK_UNLIKELY(half - rest < 3))
        up = passes_midpoint(scale, limbs, count, significand, exponent);
    /* The significand's leading bit, and any carry out of it, add to the exponent's field. */
    return ((uint64_t)(exponent - MIN_EXPONENT) << FRACTION_BITS) + significand + up;
}

NOCK_INLINE uint64_t round_decimal(const nock_scale *scale, const uint8_t *decimal, int width) {
    int count = (width + 7) / 8;
    uint64_t limbs[4] = {(uint64_t)nock_low_limb(decimal, width)};
    for (int i = 1; i < count; i++) limbs[i] = nock_load_uint64(decimal, i);
    uint64_t negative = limbs[count - 1] >> 63, carry = negative;
    for (int i = 0; i < count; i++) {
        limbs[i] = (limbs[i] ^ (0 - negative)) + carry;
        carry &= limbs[i] == 0;
    }
    while (count && !limbs[count - 1]) count--;
    return count ? negative << 63 | round_magnitude(scale, limbs, count) : 0;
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
            nock_store_uint64(out, start + i, round_decimal(scale, block + i * width, width));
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
