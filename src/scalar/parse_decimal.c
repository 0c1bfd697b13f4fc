#include "scalar/parse_decimal.h"

#include "base/checked.h"

#include <string.h>

enum { LIMBS = NOCK_DECIMAL_BYTES / 4 };

/* The value is the digits from `first` to `last`, the point aside, times ten to the `exponent`. */
typedef struct numeral {
    bool negative;
    const char *first, *last; /* the outermost that are not 0; NULL for zero */
    int64_t digits, exponent;
} numeral;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static bool read_sign(const char **at, const char *end) {
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool read_exponent(const char *at, const char *end, int64_t *exponent) {
    bool negative = read_sign(&at, end);
    int64_t value = 0;
    if (at == end) return false;
    for (; at < end && is_digit(*at); at++)
        value = nock_min(value * 10 + (*at - '0'), INT64_C(1) << 56);
    *exponent += negative ? -value : value;
    return at == end;
}

static bool read_numeral(const char *at, const char *end, numeral *number) {
    while (at < end && is_space(*at)) at++;
    while (at < end && is_space(end[-1])) end--;
    *number = (numeral){.negative = read_sign(&at, end)};
    bool point = false, any = false;
    int64_t zeros = 0;
    for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++) {
        if (*at == '.') {
            point = true;
            continue;
        }
        any = true;
        number->exponent -= point;
        zeros++;
        if (*at == '0') continue;
        number->digits += number->first ? zeros : 1;
        if (!number->first) number->first = at;
        number->last = at;
        zeros = 0;
    }
    number->exponent += zeros;
    if (!any || at == end) return any;
    return (*at == 'e' || *at == 'E') && read_exponent(at + 1, end, &number->exponent);
}

static void multiply_add(uint32_t limbs[LIMBS], uint32_t factor, uint64_t carry) {
    for (int i = 0; i < LIMBS; i++, carry >>= 32)
        limbs[i] = (uint32_t)(carry += (uint64_t)limbs[i] * factor);
}

nock_decimal_parse nock_parse_decimal(nock_bytes text, int32_t precision, int32_t scale,
                                      uint8_t value[NOCK_DECIMAL_BYTES]) {
    numeral number;
    if (!text.size || !read_numeral(text.data, text.data + text.size, &number))
        return NOCK_DECIMAL_NOT_A_NUMBER;
    uint32_t limbs[LIMBS] = {0};
    if (number.first) {
        int64_t shift = number.exponent + scale;
        if (shift < 0) return NOCK_DECIMAL_NEEDS_ROUNDING;
        if (number.digits + shift > precision) return NOCK_DECIMAL_TOO_LARGE;
        for (const char *at = number.first; at <= number.last; at++)
            if (*at != '.') multiply_add(limbs, 10, (uint64_t)(*at - '0'));
        for (; shift; shift--) multiply_add(limbs, 10, 0);
        for (int i = 0; number.negative && i < LIMBS; i++) limbs[i] = ~limbs[i];
        if (number.negative) multiply_add(limbs, 1, 1);
    }
    memcpy(value, limbs, sizeof limbs);
    return NOCK_DECIMAL_PARSED;
}
