#include "scalar/big.h"

#include "base/checked.h"

#include <math.h>
#include <nock/bits.h>

enum {
    /* Beyond these powers of ten, every number that a caller can store rounds to 0 or infinity. */
    LEAST_TENS = -1200,
    GREATEST_TENS = 400,
    FIVES_IN_A_LIMB = 27,
    FRACTION_BITS = 52,
    LEAST_EXPONENT = -1074, /* of a double's last bit */
    GREATEST_EXPONENT = 971
};

static void trim(nock_big *big) {
    while (big->count && !big->limbs[big->count - 1]) big->count--;
}

void nock_big_load(nock_big *big, const void *value, int width) {
    big->count = (width + 7) / 8;
    if (width == 4)
        big->limbs[0] = (uint64_t)(int64_t)nock_load_int32(value, 0);
    else
        memcpy(big->limbs, value, (size_t)width);
    big->negative = big->limbs[big->count - 1] >> 63;
    bool carry = true;
    for (int i = 0; big->negative && i < big->count; i++) {
        big->limbs[i] = ~big->limbs[i] + carry;
        carry = carry && !big->limbs[i];
    }
    trim(big);
}

void nock_big_multiply_add(nock_big *big, uint64_t factor, uint64_t addend) {
    for (int i = 0; i < big->count; i++)
        big->limbs[i] = nock_multiply_limb(big->limbs[i], factor, 0, &addend);
    if (addend) big->limbs[big->count++] = addend;
}

/* Returns whether there is a remainder. */
static bool divide(nock_big *big, uint64_t divisor) {
    uint64_t rest = 0;
    for (int i = big->count - 1; i >= 0; i--)
        big->limbs[i] = nock_divide_limb(big->limbs[i], divisor, &rest);
    trim(big);
    return rest;
}

/* Takes as many of `*fives` as fit a limb, and returns their product. */
static uint64_t take_fives(int *fives) {
    uint64_t power = 1;
    for (int i = 0; i < FIVES_IN_A_LIMB && *fives; i++, --*fives) power *= 5;
    return power;
}

/* Rounds `leading` * 2^`twos`, whose top bit is set. `is_more` stands for bits behind those. */
static nock_rounded round_bits(uint64_t leading, int64_t twos, bool is_more) {
    int64_t dropped = nock_max(63 - FRACTION_BITS, LEAST_EXPONENT - twos);
    if (dropped > 64) return (nock_rounded){0, 1};
    if (twos + dropped > GREATEST_EXPONENT) return (nock_rounded){INFINITY, -1};
    uint64_t half = UINT64_C(1) << (dropped - 1), rest = leading & (2 * half - 1);
    uint64_t significand = leading >> 1 >> (dropped - 1);
    bool up = rest > half || (rest == half && (is_more || significand % 2));
    /* The significand's leading bit, and any carry out of it, add to the exponent's field. */
    uint64_t field = (uint64_t)(twos + dropped - LEAST_EXPONENT) << FRACTION_BITS;
    uint64_t bits = field + significand + up;
    return (nock_rounded){nock_load_float64(&bits, 0), up ? -1 : rest || is_more};
}

nock_rounded nock_nearest_double(nock_big *big, uint64_t divisor, int64_t tens, int twos) {
    if (!big->count) return (nock_rounded){0, 0};
    tens = nock_max(LEAST_TENS, nock_min(tens, GREATEST_TENS));
    for (int fives = (int)nock_max(tens, 0); fives;)
        nock_big_multiply_add(big, take_fives(&fives), 0);

    /* Zeros are put behind the number, so that the divisions leave it two limbs or more. */
    int fives = (int)nock_max(-tens, 0);
    int needed = 2 + (divisor > 1) + (fives + FIVES_IN_A_LIMB - 1) / FIVES_IN_A_LIMB;
    int zeros = (int)nock_max(0, needed - big->count);
    memmove(big->limbs + zeros, big->limbs, (size_t)big->count * sizeof *big->limbs);
    memset(big->limbs, 0, (size_t)zeros * sizeof *big->limbs);
    big->count += zeros;
    bool is_more = divisor > 1 && divide(big, divisor);
    while (fives) is_more |= divide(big, take_fives(&fives));

    int last = big->count - 1, shift = nock_leading_zeros(big->limbs[last]);
    uint64_t leading = big->limbs[last] << shift | big->limbs[last - 1] >> 1 >> (63 - shift);
    is_more |= big->limbs[last - 1] << shift != 0;
    for (int i = 0; i < last - 1; i++) is_more |= big->limbs[i] != 0;
    nock_rounded result = round_bits(leading, tens + twos + 64 * (last - zeros) - shift, is_more);
    if (big->negative) result.value = -result.value;
    return result;
}
