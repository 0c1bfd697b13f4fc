/* Three ways from a numeral to the nearest double, each for what the one before cannot do:
 *
 * 1. If doubles hold the digits and the power of ten exactly, one operation rounds correctly.
 * 2. The product of the first 64 bits of both decides the rounding, unless it lies next to the
 *    midpoint of two doubles.
 * 3. Big integers give the exact value.
 *
 * A narrower float is rounded from that double, which is right unless the double is a midpoint. */
#include "scalar/big.h"
#include "scalar/numeral.h"
#include "scalar/quick_float.h"

#include <math.h>

/* No midpoint of two doubles has more digits, so later ones count only as zero or not. */
enum { DECISIVE_DIGITS = 770 };

NOCK_NOINLINE static nock_rounded round_exactly(const nock_numeral *number) {
    nock_big big;
    big.negative = false;
    big.count = 0;
    int64_t i = nock_numeral_skip_zeros(number, 0);
    for (int64_t end = nock_min(number->count, i + DECISIVE_DIGITS); i < end;) {
        int64_t size = nock_min(end - i, NOCK_WORD_DIGITS);
        uint64_t word = 0;
        for (int64_t stop = i + size; i < stop; i++)
            word = word * 10 + (uint64_t)nock_numeral_digit(number, i);
        nock_big_multiply_add(&big, nock_powers_of_ten[size], word);
    }
    nock_big_multiply_add(&big, 10, nock_numeral_skip_zeros(number, i) < number->count);
    return nock_nearest_double(&big, 1, number->exponent + number->count - i - 1, 0);
}

static double nearest_magnitude(const nock_numeral *number) {
    /* Leading zeros have added nothing to the numeral's value. */
    bool is_short = number->count - nock_numeral_skip_zeros(number, 0) <= NOCK_WORD_DIGITS;
    double value;
    return is_short && nock_round_quickly(number->value, number->exponent, &value)
               ? value
               : round_exactly(number).value;
}

/* Compares magnitudes exactly, as strcmp() reports it. */
static int compare_with(const nock_numeral *number, double value) {
    nock_rounded nearest = round_exactly(number);
    return nearest.value == value ? nearest.rest : nearest.value > value ? 1 : -1;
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
