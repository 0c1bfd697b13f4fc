/* Integers as decimal digits, eight at a time. Each call returns the end of its text and may
 * overwrite up to eight bytes behind it. */
#ifndef NOCK_SCALAR_DIGITS_H
#define NOCK_SCALAR_DIGITS_H

#include "base/checked.h"
#include "os/wide.h"

#include <nock/bits.h>

#define NOCK_ASCII_ZEROS UINT64_C(0x3030303030303030)

extern const uint64_t nock_powers_of_ten[20];

/* The digits of 0 to 9,999, a byte each, the first in the lowest byte. */
extern uint32_t nock_digit_table[10000];

/* The leading 128 bits of each power of ten, rounded up. */
enum { NOCK_LEAST_POWER = -292, NOCK_GREATEST_POWER = 324 };
extern nock_wide nock_leading_powers[NOCK_GREATEST_POWER - NOCK_LEAST_POWER + 1];

/* The place of the first of those bits: the logarithm of 10^`tens` to base two, rounded down. */
NOCK_INLINE int64_t nock_twos_in_power_of_ten(int64_t tens) { return tens * 1741647 >> 19; }

/* Fills those two tables. Call it before any number is written or read. */
void nock_digits_prepare(void);

/* The eight digits of a number below 10^8, as byte values 0 to 9 in the order of memory. */
NOCK_INLINE uint64_t nock_eight_digits(uint32_t number) {
    return nock_digit_table[number / 10000] | (uint64_t)nock_digit_table[number % 10000] << 32;
}

/* The last `count` of those digits, 1 to 8. */
NOCK_INLINE char *nock_put_last_digits(char *out, uint64_t digits, int count) {
    nock_store_uint64(out, 0, (digits | NOCK_ASCII_ZEROS) >> (64 - 8 * count));
    return out + count;
}

/* A number below 10^8. */
NOCK_INLINE char *nock_put_small(char *out, uint32_t number) {
    uint64_t digits = nock_eight_digits(number);
    unsigned skipped = (unsigned)nock_trailing_zeros(digits | UINT64_C(1) << 56) & 56;
    nock_store_uint64(out, 0, (digits | NOCK_ASCII_ZEROS) >> skipped);
    return out + 8 - skipped / 8;
}

NOCK_INLINE char *nock_put_unsigned(char *out, uint64_t number) {
    if (number < 100000000) return nock_put_small(out, (uint32_t)number);
    uint64_t head = number / 100000000;
    if (head < 100000000) {
        out = nock_put_small(out, (uint32_t)head);
    } else {
        out = nock_put_small(out, (uint32_t)(head / 100000000));
        out = nock_put_last_digits(out, nock_eight_digits((uint32_t)(head % 100000000)), 8);
    }
    return nock_put_last_digits(out, nock_eight_digits((uint32_t)(number % 100000000)), 8);
}

NOCK_INLINE uint64_t nock_magnitude(int64_t number) {
    uint64_t sign = 0 - (uint64_t)(number < 0);
    return ((uint64_t)number ^ sign) - sign;
}

NOCK_INLINE char *nock_put_sign(char *out, bool negative) {
    *out = '-';
    return out + negative;
}

NOCK_INLINE char *nock_put_signed(char *out, int64_t number) {
    return nock_put_unsigned(nock_put_sign(out, number < 0), nock_magnitude(number));
}

/* A number below 10^count, with leading zeros; `count` is 1 to 24. */
NOCK_INLINE char *nock_put_padded(char *out, uint64_t number, int count) {
    if (count <= 8) return nock_put_last_digits(out, nock_eight_digits((uint32_t)number), count);
    uint64_t head = number / 100000000;
    if (count > 16)
        out =
            nock_put_last_digits(out, nock_eight_digits((uint32_t)(head / 100000000)), count - 16);
    out = nock_put_last_digits(out, nock_eight_digits((uint32_t)(head % 100000000)),
                               count > 16 ? 8 : count - 8);
    return nock_put_last_digits(out, nock_eight_digits((uint32_t)(number % 100000000)), 8);
}

#endif
