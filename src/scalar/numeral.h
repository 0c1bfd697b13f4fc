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

/* Not zero unless the word is eight digits, and the number that eight digits are. */
NOCK_INLINE uint64_t nock_non_digits(uint64_t word) {
    return ((word + UINT64_C(0x4646464646464646)) | (word - NOCK_ASCII_ZEROS)) &
           UINT64_C(0x8080808080808080);
}

NOCK_INLINE uint64_t nock_digits_value(uint64_t word) {
    word = (word & UINT64_C(0x0F0F0F0F0F0F0F0F)) * (10 * 0x100 + 1) >> 8;
    word = (word & UINT64_C(0x00FF00FF00FF00FF)) * (100 * 0x10000 + 1) >> 16;
    return (word & UINT64_C(0x0000FFFF0000FFFF)) * (10000 * UINT64_C(0x100000000) + 1) >> 32;
}

/* Appends digits to `*value`, which wraps after 19 of them, and returns how many there are. */
NOCK_INLINE int64_t nock_read_digits(nock_cursor *in, uint64_t *value) {
    const char *first = in->at;
    for (; in->end - in->at >= 8 && !nock_non_digits(nock_load_uint64(in->at, 0)); in->at += 8)
        *value = *value * 100000000 + nock_digits_value(nock_load_uint64(in->at, 0));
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

/* Returns whether all the rest of the text is a numeral. */
NOCK_INLINE bool nock_read_numeral(nock_cursor in, nock_numeral *number) {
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
