/* Three ways from a numeral to the nearest double, each for what the one before cannot do:
 *
 * 1. If doubles hold the digits and the power of ten exactly, one operation rounds correctly.
 * 2. The product of the first 64 bits of both decides the rounding, unless it lies next to the
 *    midpoint of two doubles.
 * 3. strtod() gets the digits without a point, so that the locale plays no part.
 *
 * A narrower float is rounded from that double, which is right unless the double is a midpoint. */
#include "scalar/numeral.h"
#include "scalar/quick_float.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* No midpoint of two doubles has more digits, so later ones count only as zero or not. */
enum { DECISIVE_DIGITS = 770 };

NOCK_NOINLINE static double round_slowly(const nock_numeral *number) {
    char text[DECISIVE_DIGITS + 40] = "0";
    int64_t i = nock_numeral_skip_zeros(number, 0), size = 1;
    while (i < number->count && size <= DECISIVE_DIGITS)
        text[size++] = (char)('0' + nock_numeral_digit(number, i++));
    text[size++] = nock_numeral_skip_zeros(number, i) < number->count ? '1' : '0';
    text[size++] = 'e';
    int64_t exponent = number->exponent + number->count - i - 1;
    *nock_put_signed(text + size, nock_max(-9999, nock_min(exponent, 9999))) = 0;
    return strtod(text, NULL);
}

static double nearest_magnitude(const nock_numeral *number) {
    /* Leading zeros have added nothing to the numeral's value. */
    bool is_short = number->count - nock_numeral_skip_zeros(number, 0) <= NOCK_WORD_DIGITS;
    double value;
    return is_short && nock_round_quickly(number->value, number->exponent, &value)
               ? value
               : round_slowly(number);
}

/* Compares magnitudes exactly, as strcmp() reports it. Neither is zero, and the double is whole or
 * within the range of a float. */
NOCK_NOINLINE static int compare_with(const nock_numeral *number, double value) {
    char text[400];
    (void)snprintf(text, sizeof text, "%.320e", value);
    const char *mark = strrchr(text, 'e');
    int64_t i = nock_numeral_skip_zeros(number, 0);
    int64_t longer = number->count - i - 1 + number->exponent - strtol(mark + 1, NULL, 10);
    if (longer) return longer > 0 ? 1 : -1;
    for (const char *at = text; at < mark; at++) {
        int order = nock_is_digit(*at) ? nock_numeral_digit(number, i++) - (*at - '0') : 0;
        if (order) return order;
    }
    return nock_numeral_skip_zeros(number, i) < number->count;
}

static double narrowed(double value, int width) {
    return width == 4 ? (float)value : nock_float16_value(nock_float16_bits(value));
}

/* A midpoint of two narrower floats has at most 25 significant bits. */
NOCK_INLINE bool may_be_midpoint(double value) { return !(nock_load_uint64(&value, 0) << 36); }

static double narrow_magnitude(const nock_numeral *number, double value, int width) {
    uint64_t bits = nock_load_uint64(&value, 0), neighbours[2] = {bits - 1, bits + 1};
    if (bits && may_be_midpoint(value) && isfinite(value) &&
        narrowed(nock_load_float64(neighbours, 0), width) !=
            narrowed(nock_load_float64(neighbours, 1), width)) {
        int order = compare_with(number, value);
        if (order) value = nock_load_float64(neighbours, order > 0);
    }
    return narrowed(value, width);
}

NOCK_INLINE void store(double magnitude, bool negative, int width, void *out) {
    uint64_t bits = nock_load_uint64(&magnitude, 0) | (uint64_t)negative << 63;
    if (width == 8)
        nock_store_uint64(out, 0, bits);
    else if (width == 4)
        nock_store_float32(out, 0, (float)nock_load_float64(&bits, 0));
    else
        nock_store_uint16(out, 0, nock_float16_bits(nock_load_float64(&bits, 0)));
}

NOCK_NOINLINE static nock_fit parse_word(nock_cursor in, int width, void *out) {
    bool negative = nock_skip_sign(&in), is_nan = nock_rest_is(in, "nan");
    if (!is_nan && !nock_rest_is(in, "inf") && !nock_rest_is(in, "infinity")) return NOCK_MALFORMED;
    store(is_nan ? NAN : INFINITY, negative, width, out);
    return NOCK_FITS;
}

NOCK_NOINLINE static nock_fit parse_any(nock_bytes text, int width, void *out) {
    nock_cursor in = nock_trimmed(text);
    nock_numeral number;
    if (!nock_read_numeral(in, &number)) return parse_word(in, width, out);
    double value = nearest_magnitude(&number);
    if (width < 8) value = narrow_magnitude(&number, value, width);
    if (NOCK_UNLIKELY(isinf(value))) return nock_out_of_range(number.negative);
    store(value, number.negative, width, out);
    if (!number.is_plain || value == 0) return NOCK_FITS;
    int order = number.count > NOCK_WORD_DIGITS
                    ? compare_with(&number, value)
                    : (number.value > (uint64_t)value) - (number.value < (uint64_t)value);
    if (!order) return NOCK_FITS;
    return (order > 0) == number.negative ? NOCK_ROUNDED_UP : NOCK_ROUNDED_DOWN;
}

nock_fit nock_parse_float(nock_bytes text, int width, void *out) {
    nock_numeral number;
    double value;
    /* A float32 holds every integer of seven digits, and a float64 every one of 15. */
    bool is_done =
        width >= 4 && nock_read_common_numeral(text, true, &number) &&
        nock_round_quickly(number.value, number.exponent, &value) &&
        (number.is_plain ? number.count <= 2 * width - 1
                         : width == 8 || !may_be_midpoint(value) || (float)value == value);
    if (NOCK_UNLIKELY(!is_done)) return parse_any(text, width, out);
    store(value, number.negative, width, out);
    return NOCK_FITS;
}
