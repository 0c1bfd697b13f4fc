/* Integers, decimals, bools and UUIDs from text. */
#include "scalar/numeral.h"

#include <string.h>

enum { LIMBS = 4 };

static void multiply_add(uint64_t limbs[LIMBS], uint64_t factor, uint64_t carry) {
    for (int i = 0; i < LIMBS; i++) limbs[i] = nock_multiply_limb(limbs[i], factor, 0, &carry);
}

/* Gives `limbs`, which are zero, the magnitude of the number times ten to the `scale`. */
static nock_fit scale_magnitude(const nock_numeral *number, int32_t precision, int32_t scale,
                                uint64_t limbs[LIMBS]) {
    int64_t first = nock_numeral_skip_zeros(number, 0);
    int64_t point = number->count + number->exponent + scale;
    if (first == number->count) return NOCK_FITS;
    if (point - first > precision) return nock_out_of_range(number->negative);
    bool all_nines = point - first == precision;
    for (int64_t i = first; i < point;) {
        uint64_t group = 0;
        int64_t size = nock_min(point - i, NOCK_WORD_DIGITS);
        for (int64_t k = 0; k < size; k++)
            group = group * 10 + (uint64_t)nock_numeral_digit(number, i++);
        all_nines &= group + 1 == nock_powers_of_ten[size];
        multiply_add(limbs, nock_powers_of_ten[size], group);
    }
    if (nock_numeral_skip_zeros(number, nock_max(point, 0)) == number->count) return NOCK_FITS;

    int next = point < 0 ? 0 : nock_numeral_digit(number, point);
    bool grows =
        next > 5 ||
        (next == 5 && (limbs[0] % 2 || nock_numeral_skip_zeros(number, point + 1) < number->count));
    if (grows && all_nines) return nock_out_of_range(number->negative);
    multiply_add(limbs, 1, grows);
    return grows == number->negative ? NOCK_ROUNDED_DOWN : NOCK_ROUNDED_UP;
}

/* Stores the low `width` bytes of `bits`, and `sign` in any further words. */
NOCK_INLINE void store(void *out, int width, uint64_t bits, uint64_t sign) {
    if (width >= 8)
        nock_store_uint64(out, 0, bits);
    else if (width == 4)
        nock_store_uint32(out, 0, (uint32_t)bits);
    else if (width == 2)
        nock_store_uint16(out, 0, (uint16_t)bits);
    else
        *(uint8_t *)out = (uint8_t)bits;
    if (width >= 16) nock_store_uint64(out, 1, sign);
    if (width < 32) return;
    nock_store_uint64(out, 2, sign);
    nock_store_uint64(out, 3, sign);
}

NOCK_INLINE nock_fit store_integer(uint64_t magnitude, bool negative, bool is_signed, int width,
                                   void *out) {
    uint64_t sign = 0 - (uint64_t)negative, all = UINT64_MAX >> (64 - 8 * width);
    if (magnitude > (is_signed ? all / 2 + negative : all & ~sign))
        return nock_out_of_range(negative);
    store(out, width, (magnitude ^ sign) - sign, 0);
    return NOCK_FITS;
}

NOCK_NOINLINE static nock_fit parse_any_integer(nock_bytes text, bool is_signed, int width,
                                                void *out) {
    nock_numeral number;
    if (!nock_read_numeral(nock_trimmed(text), &number)) return NOCK_MALFORMED;
    uint64_t limbs[LIMBS] = {0};
    nock_fit fit = scale_magnitude(&number, NOCK_WORD_DIGITS + 1, 0, limbs);
    if (fit > NOCK_ROUNDED_UP || limbs[1] ||
        store_integer(limbs[0], number.negative, is_signed, width, out))
        return nock_out_of_range(number.negative);
    return fit;
}

nock_fit nock_parse_integer(nock_bytes text, bool is_signed, int width, void *out) {
    nock_numeral number;
    if (NOCK_UNLIKELY(!nock_read_common_numeral(text, false, &number)))
        return parse_any_integer(text, is_signed, width, out);
    if (width == 8 && is_signed) return store_integer(number.value, number.negative, true, 8, out);
    return store_integer(number.value, number.negative, is_signed, width, out);
}

NOCK_NOINLINE static nock_fit parse_any_decimal(nock_bytes text, int32_t precision, int32_t scale,
                                                int width, void *out) {
    nock_numeral number;
    if (!nock_read_numeral(nock_trimmed(text), &number)) return NOCK_MALFORMED;
    uint64_t limbs[LIMBS] = {0};
    nock_fit fit = scale_magnitude(&number, precision, scale, limbs);
    for (int i = 0; number.negative && i < LIMBS; i++) limbs[i] = ~limbs[i];
    multiply_add(limbs, 1, number.negative);
    memcpy(out, limbs, (size_t)width);
    return fit;
}

nock_fit nock_parse_decimal(nock_bytes text, int32_t precision, int32_t scale, int width,
                            void *out) {
    nock_numeral number;
    if (!nock_read_common_numeral(text, true, &number))
        return parse_any_decimal(text, precision, scale, width, out);
    int64_t shift = number.exponent + scale;
    if (shift < 0 || shift > NOCK_WORD_DIGITS || number.count + shift > precision)
        return parse_any_decimal(text, precision, scale, width, out);
    nock_wide magnitude = nock_wide_product(number.value, nock_powers_of_ten[shift]);
    nock_wide bits = nock_wide_negated_if(magnitude, number.negative);
    store(out, width, bits.low, 0 - (bits.high >> 63));
    if (width >= 16) nock_store_uint64(out, 1, bits.high);
    return NOCK_FITS;
}

nock_fit nock_parse_bool(nock_bytes text, uint8_t *out) {
    nock_cursor in = nock_trimmed(text);
    if (in.end - in.at == 1) {
        *out = *in.at == '1';
        return *out || *in.at == '0' ? NOCK_FITS : NOCK_MALFORMED;
    }
    *out = nock_rest_is(in, "true");
    return *out || nock_rest_is(in, "false") ? NOCK_FITS : NOCK_MALFORMED;
}

nock_fit nock_parse_uuid(nock_bytes text, uint8_t out[16]) {
    nock_cursor in = nock_trimmed(text);
    bool has_hyphens = in.end - in.at == 36;
    if (!has_hyphens && in.end - in.at != 32) return NOCK_MALFORMED;
    unsigned seen = 0;
    for (int k = 0; k < 16; k++, in.at += 2) {
        if (has_hyphens && k >= 4 && k <= 10 && k % 2 == 0 && !nock_skip(&in, '-'))
            return NOCK_MALFORMED;
        unsigned high = nock_hex_value(in.at[0]), low = nock_hex_value(in.at[1]);
        seen |= high | low;
        out[k] = (uint8_t)(high << 4 | low);
    }
    return seen < 16 ? NOCK_FITS : NOCK_MALFORMED;
}
