/* Integers of 128 bits. The compiler's own are used where it has them. */
#ifndef NOCK_OS_WIDE_H
#define NOCK_OS_WIDE_H

#include "os/compiler.h"

/* Arithmetic wraps, so one type serves as unsigned and as two's complement. */
typedef struct nock_wide {
    uint64_t low, high;
} nock_wide;

NOCK_INLINE nock_wide nock_wide_product(uint64_t a, uint64_t b);
NOCK_INLINE nock_wide nock_wide_sum(nock_wide a, nock_wide b);

/* These two take their arguments as unsigned. `bits` is 0 to 127. */
NOCK_INLINE bool nock_wide_is_below(nock_wide a, nock_wide b);
NOCK_INLINE nock_wide nock_wide_shifted_down(nock_wide a, int bits);

/* One step of long division: divides `*rest` * 2^64 + `limb`, where `*rest` is below the divisor,
 * and leaves the remainder in `*rest`. */
NOCK_INLINE uint64_t nock_divide_limb(uint64_t limb, uint64_t divisor, uint64_t *rest);

#if NOCK_HAS_GNU_C && defined(__SIZEOF_INT128__)

__extension__ typedef unsigned __int128 nock_native_wide;

NOCK_INLINE nock_native_wide nock_wide_joined(nock_wide a) {
    return (nock_native_wide)a.high << 64 | a.low;
}

NOCK_INLINE nock_wide nock_wide_split(nock_native_wide a) {
    return (nock_wide){(uint64_t)a, (uint64_t)(a >> 64)};
}

NOCK_INLINE nock_wide nock_wide_product(uint64_t a, uint64_t b) {
    return nock_wide_split((nock_native_wide)a * b);
}

NOCK_INLINE nock_wide nock_wide_sum(nock_wide a, nock_wide b) {
    uint64_t low;
    bool carry = __builtin_add_overflow(a.low, b.low, &low);
    return (nock_wide){low, a.high + b.high + carry};
}

NOCK_INLINE bool nock_wide_is_below(nock_wide a, nock_wide b) {
    return nock_wide_joined(a) < nock_wide_joined(b);
}

NOCK_INLINE nock_wide nock_wide_shifted_down(nock_wide a, int bits) {
    return nock_wide_split(nock_wide_joined(a) >> bits);
}

#else

NOCK_INLINE nock_wide nock_wide_product(uint64_t a, uint64_t b) {
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t first = a_high * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * b_high + (uint32_t)first;
    return (nock_wide){a * b, a_high * b_high + (first >> 32) + (second >> 32)};
}

NOCK_INLINE nock_wide nock_wide_sum(nock_wide a, nock_wide b) {
    return (nock_wide){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

NOCK_INLINE bool nock_wide_is_below(nock_wide a, nock_wide b) {
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

NOCK_INLINE nock_wide nock_wide_shifted_down(nock_wide a, int bits) {
    if (bits >= 64) return (nock_wide){a.high >> (bits - 64), 0};
    return (nock_wide){a.low >> bits | a.high << 1 << (63 - bits), a.high >> bits};
}

#endif

/* Microsoft's runtime lacks the routine that clang calls for such a division. */
#if NOCK_HAS_GNU_C && defined(__SIZEOF_INT128__) && !defined(_MSC_VER)

NOCK_INLINE uint64_t nock_divide_limb(uint64_t limb, uint64_t divisor, uint64_t *rest) {
    uint64_t quotient = (uint64_t)(nock_wide_joined((nock_wide){limb, *rest}) / divisor);
    *rest = limb - quotient * divisor;
    return quotient;
}

#else

/* The quotient's bits enter `limb` from below as its own leave for the remainder. */
NOCK_INLINE uint64_t nock_divide_limb(uint64_t limb, uint64_t divisor, uint64_t *rest) {
    uint64_t left = *rest;
    if (!left) {
        *rest = limb % divisor;
        return limb / divisor;
    }
    for (int bit = 0; bit < 64; bit++) {
        bool has_carry = left >> 63;
        left = left << 1 | limb >> 63;
        bool goes_in = has_carry || left >= divisor;
        left -= goes_in ? divisor : 0;
        limb = limb << 1 | goes_in;
    }
    *rest = left;
    return limb;
}

#endif

NOCK_INLINE nock_wide nock_wide_of(int64_t value) {
    return (nock_wide){(uint64_t)value, 0 - ((uint64_t)value >> 63)};
}

NOCK_INLINE bool nock_wide_is_negative(nock_wide a) { return a.high >> 63; }
NOCK_INLINE bool nock_wide_fits_int64(nock_wide a) { return a.high == 0 - (a.low >> 63); }

NOCK_INLINE nock_wide nock_wide_difference(nock_wide a, nock_wide b) {
    return (nock_wide){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

NOCK_INLINE nock_wide nock_wide_negated_if(nock_wide a, bool negate) {
    uint64_t sign = 0 - (uint64_t)negate;
    return nock_wide_sum((nock_wide){a.low ^ sign, a.high ^ sign}, (nock_wide){negate, 0});
}

/* a * factor + addend */
NOCK_INLINE nock_wide nock_wide_multiply_add(nock_wide a, uint64_t factor, int64_t addend) {
    nock_wide product = nock_wide_product(a.low, factor);
    product.high += a.high * factor;
    return nock_wide_sum(product, nock_wide_of(addend));
}

/* One step of long multiplication: the low half of `limb` * `factor` + `addend` + `*carry`. The
 * high half is the next carry. */
NOCK_INLINE uint64_t nock_multiply_limb(uint64_t limb, uint64_t factor, uint64_t addend,
                                        uint64_t *carry) {
    nock_wide total = nock_wide_sum(nock_wide_product(limb, factor), (nock_wide){addend, 0});
    total = nock_wide_sum(total, (nock_wide){*carry, 0});
    *carry = total.high;
    return total.low;
}

/* Divides a signed value and rounds down, so `*rest` is never negative. */
static inline nock_wide nock_wide_divide_down(nock_wide a, uint64_t divisor, uint64_t *rest) {
    /* The complement of a negative value is positive, and makes the division round down. */
    uint64_t sign = 0 - (a.high >> 63);
    *rest = (a.high ^ sign) % divisor;
    nock_wide quotient = {nock_divide_limb(a.low ^ sign, divisor, rest) ^ sign,
                          (a.high ^ sign) / divisor ^ sign};
    if (sign) *rest = divisor - 1 - *rest;
    return quotient;
}

#endif
