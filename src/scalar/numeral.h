/* What the parsers share: a cursor over text, and the parts of a decimal numeral. */
#ifndef NOCK_SCALAR_NUMERAL_H
#define NOCK_SCALAR_NUMERAL_H

#include "scalar/parse.h"

typedef struct nock_cursor {
    const char *at, *end;
} nock_cursor;

NOCK_INLINE bool nock_is_digit(char c) { return (unsigned)(c - '0') < 10; }
NOCK_INLINE bool nock_is_space(char c) { return c <= ' ' && (c == ' ' || (c >= 9 && c <= 13)); }

/* A cursor over the text without the white space around it. */
NOCK_INLINE nock_cursor nock_trimmed(nock_bytes text) {
    if (text.size <= 0) text = (nock_bytes){"", 0};
    nock_cursor in = {text.data, text.data + text.size};
    while (in.at < in.end && NOCK_UNLIKELY(nock_is_space(*in.at))) in.at++;
    while (in.at < in.end && NOCK_UNLIKELY(nock_is_space(in.end[-1]))) in.end--;
    return in;
}

NOCK_INLINE bool nock_skip(nock_cursor *in, char c) {
    if (in->at == in->end || *in->at != c) return false;
    in->at++;
    return true;
}

/* Passes over a sign, and returns whether it is a minus. */
NOCK_INLINE bool nock_skip_sign(nock_cursor *in) {
    if (in->at == in->end) return false;
    char sign = *in->at;
    in->at += (sign == '-') | (sign == '+');
    return sign == '-';
}

/* Whether the rest of the text is `word`, which is in lower case, in any case. */
static inline bool nock_rest_is(nock_cursor in, const char *word) {
    for (; *word; word++)
        if (in.at == in.end || (*in.at++ | 0x20) != *word) return false;
    return in.at == in.end;
}

/* Digits are handled eight at a time, as byte values 0 to 9 in the order of memory. */

NOCK_INLINE uint64_t nock_load_digits(const char *at) {
    return nock_load_uint64(at, 0) ^ NOCK_ASCII_ZEROS;
}

/* The top bit of each byte that is no digit, and perhaps of those after one that is not ASCII. */
NOCK_INLINE uint64_t nock_non_digits(uint64_t digits) {
    return ((digits + UINT64_C(0x7676767676767676)) | digits) & UINT64_C(0x8080808080808080);
}

NOCK_INLINE uint64_t nock_digits_value(uint64_t digits) {
    digits = (digits * (10 * 0x100 + 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (100 * 0x10000 + 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return digits * (10000 * UINT64_C(0x100000000) + 1) >> 32;
}

/* The 1 to 7 digits at `at`, behind zeros. */
NOCK_INLINE uint64_t nock_load_few_digits(const char *at, int64_t size) {
    const uint8_t *bytes = (const uint8_t *)at;
    uint64_t word = size >= 4 ? nock_load_uint32(at, 0) |
                                    (uint64_t)nock_load_uint32(at + size - 4, 0) << (8 * size - 32)
                              : bytes[0] | (uint64_t)bytes[size >> 1] << 8 * (size >> 1) |
                                    (uint64_t)bytes[size - 1] << (8 * size - 8);
    return (word ^ NOCK_ASCII_ZEROS) << (64 - 8 * size);
}

/* The last 0 to 8 digits before `end`, behind zeros. The text has eight bytes there. */
NOCK_INLINE uint64_t nock_load_last_digits(const char *end, int64_t size) {
    return nock_load_digits(end - 8) & ~(UINT64_MAX >> 4 * size >> 4 * size);
}

/* Appends digits to `*value`, which wraps after 19 of them, and returns how many there are. */
NOCK_INLINE int64_t nock_read_digits(nock_cursor *in, uint64_t *value) {
    const char *first = in->at;
    for (; in->at < in->end && nock_is_digit(*in->at); in->at++)
        *value = *value * 10 + (uint64_t)(*in->at - '0');
    return in->at - first;
}

enum { NOCK_WORD_DIGITS = 19 };

/* The number is its `count` digits, read as one integer, times ten to the `exponent`. */
typedef struct nock_numeral {
    bool negative;
    bool is_plain;      /* it has neither a point nor an exponent */
    const char *digits; /* with a point after the first `whole`, if there are more */
    int64_t whole, count, exponent;
    uint64_t value; /* that integer, if `count` is at most NOCK_WORD_DIGITS */
} nock_numeral;

/* Digit `i`, or 0 beyond the last. */
static inline int nock_numeral_digit(const nock_numeral *number, int64_t i) {
    return i < number->count ? number->digits[i + (i >= number->whole)] - '0' : 0;
}

/* The first digit from `i` on that is not 0, or the count. */
static inline int64_t nock_numeral_skip_zeros(const nock_numeral *number, int64_t i) {
    while (i < number->count && !nock_numeral_digit(number, i)) i++;
    return nock_min(i, number->count);
}

/* Reads most numerals without a branch on their digits: up to 19 characters after any minus, all
 * digits but for a point among the first eight, if that is allowed. Returns false for the rest. */
NOCK_INLINE bool nock_read_common_numeral(nock_bytes text, bool allows_point,
                                          nock_numeral *number) {
    if (text.size <= 0) return false;
    bool negative = *text.data == '-';
    const char *at = text.data + negative, *end = text.data + text.size;
    int64_t size = text.size - negative, rest = size - 8, fraction = 0;
    if ((uint64_t)size - 1 >= NOCK_WORD_DIGITS) return false;
    uint64_t head = rest >= 0 ? nock_load_digits(at) : nock_load_few_digits(at, size);
    uint64_t wrong = nock_non_digits(head);
    bool has_point = allows_point && wrong;
    if (has_point) {
        int point = nock_trailing_zeros(wrong) - 7;
        uint64_t before = (UINT64_C(1) << point) - 1;
        wrong = (wrong & (wrong - 1)) | ((uint8_t)(head >> point) ^ '.' ^ '0') | (size == 1);
        head = (head & before) << 8 | (head & ~before << 8);
        fraction = nock_max(size, 8) - 1 - point / 8;
    }
    uint64_t value = nock_digits_value(head);
    if (rest > 8) {
        uint64_t middle = nock_load_digits(at + 8);
        wrong |= nock_non_digits(middle);
        value = value * 100000000 + nock_digits_value(middle);
        rest -= 8;
    }
    if (rest >= 0) {
        uint64_t tail = nock_load_last_digits(end, rest);
        wrong |= nock_non_digits(tail);
        value = value * nock_powers_of_ten[rest] + nock_digits_value(tail);
    }
    int64_t count = size - has_point;
    *number = (nock_numeral){negative, !has_point, at, count - fraction, count, -fraction, value};
    return !wrong;
}

/* Returns whether all the rest of the text is a numeral. */
static inline bool nock_read_numeral(nock_cursor in, nock_numeral *number) {
    bool negative = nock_skip_sign(&in);
    const char *digits = in.at;
    uint64_t value = 0;
    int64_t whole = nock_read_digits(&in, &value), fraction = 0, exponent = 0;
    bool is_plain = in.at == in.end;
    if (nock_skip(&in, '.')) fraction = nock_read_digits(&in, &value);
    if (NOCK_UNLIKELY(in.at < in.end)) {
        if ((*in.at++ | 0x20) != 'e') return false;
        bool divides = nock_skip_sign(&in);
        if (in.at == in.end) return false;
        for (; in.at < in.end; in.at++) {
            if (!nock_is_digit(*in.at)) return false;
            exponent = nock_min(exponent * 10 + (*in.at - '0'), INT64_C(1) << 56);
        }
        if (divides) exponent = -exponent;
    }
    *number = (nock_numeral){
        negative, is_plain, digits, whole, whole + fraction, exponent - fraction, value};
    return number->count > 0;
}

static inline nock_fit nock_out_of_range(bool negative) {
    return negative ? NOCK_TOO_LOW : NOCK_TOO_HIGH;
}

#endif
