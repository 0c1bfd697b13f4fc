/* Decimals of every width, digit for digit. */
#include "scalar/scalars.h"

/* A scale is any int32. Beyond this one, an exponent stands for the zeros. */
enum { LONGEST_SCALE = 100 };

/* Writes an integer of `count` words, the lowest first, and overwrites them. */
static char *put_wide(char *out, uint64_t *words, int count) {
    while (count > 1 && !words[count - 1]) count--;
    if (count == 1) return nock_put_unsigned(out, words[0]);
    uint64_t rest = 0;
    for (int i = count - 1; i >= 0; i--)
        words[i] = nock_divide_limb(words[i], nock_powers_of_ten[19], &rest);
    return nock_put_padded(put_wide(out, words, count), rest, 19);
}

/* Moves the point of the digits [start, end) by `scale` digits. */
static char *insert_point(char *start, char *end, int32_t scale) {
    if (scale < -LONGEST_SCALE || scale > LONGEST_SCALE) {
        *end++ = 'e';
        return nock_put_signed(end, -(int64_t)scale);
    }
    if (scale <= 0) {
        if (*start == '0') return end;
        memset(end, '0', (size_t)-scale);
        return end - scale;
    }
    int64_t zeros = nock_max(0, scale + 1 - (end - start));
    memmove(start + zeros, start, (size_t)(end - start));
    memset(start, '0', (size_t)zeros);
    char *point = end + zeros - scale;
    memmove(point + 1, point, (size_t)scale);
    *point = '.';
    return point + 1 + scale;
}

static char *put_any(char *out, const uint8_t *value, int width, int32_t scale) {
    bool negative = value[width - 1] >> 7;
    uint64_t words[4];
    memset(words, negative ? 0xFF : 0, sizeof words);
    memcpy(words, value, (size_t)width);
    bool carry = true;
    for (int i = 0; negative && i < 4; i++) {
        words[i] = ~words[i] + carry;
        carry = carry && !words[i];
    }
    out = nock_put_sign(out, negative);
    return insert_point(out, put_wide(out, words, 4), scale);
}

char *nock_put_decimal(char *out, const uint8_t *value, int width, int32_t scale) {
    int64_t low = width == 4 ? nock_load_int32(value, 0) : nock_load_int64(value, 0);
    int64_t sign = low >> 63, beyond = width > 8 ? nock_load_int64(value, 1) ^ sign : 0;
    if (width > 16)
        beyond |= (nock_load_int64(value, 2) ^ sign) | (nock_load_int64(value, 3) ^ sign);
    if (NOCK_UNLIKELY(beyond || scale < 0 || scale > 19)) return put_any(out, value, width, scale);

    uint64_t magnitude = nock_magnitude(low), unit = nock_powers_of_ten[scale];
    out = nock_put_unsigned(nock_put_sign(out, low < 0), magnitude / unit);
    if (!scale) return out;
    *out++ = '.';
    return nock_put_padded(out, magnitude % unit, scale);
}
