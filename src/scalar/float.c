/* Shortest floats, by Giulietti's Schubfach algorithm ("The Schubfach way to render doubles"): the
 * interval that rounds to the float is scaled by a power of ten that leaves it 1 to 10 wide, so it
 * holds at most one multiple of ten, and else one of the two integers around the value. */
#include "scalar/scalars.h"

#include "os/mutex.h"

const uint64_t nock_powers_of_ten[20] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

uint32_t nock_digit_table[10000];

nock_wide nock_leading_powers[NOCK_GREATEST_POWER - NOCK_LEAST_POWER + 1];

/* 5^324 has 753 bits, and 2^895 / 5^292 still has more than 128. */
enum { WORDS = 14 };

/* `words` holds the lowest word first. */
static nock_wide leading_bits(const uint64_t words[WORDS], bool round_up) {
    int top = WORDS - 1;
    while (!words[top]) top--;
    int shift = nock_leading_zeros(words[top]);
    uint64_t second = top > 0 ? words[top - 1] : 0, third = top > 1 ? words[top - 2] : 0;
    nock_wide bits = {second << shift | third >> 1 >> (63 - shift),
                      words[top] << shift | second >> 1 >> (63 - shift)};
    return nock_wide_sum(bits, nock_wide_of(round_up));
}

/* Powers of five have the same leading bits as those of ten. Up to 5^55 they fit whole. */
static void fill_powers(void) {
    uint64_t product[WORDS] = {1}, quotient[WORDS] = {[WORDS - 1] = UINT64_C(1) << 63};
    for (int k = 0; k <= NOCK_GREATEST_POWER; k++) {
        nock_leading_powers[k - NOCK_LEAST_POWER] = leading_bits(product, k > 55);
        uint64_t carry = 0;
        for (int i = 0; i < WORDS; i++) product[i] = nock_multiply_limb(product[i], 5, 0, &carry);
    }
    for (int k = -1; k >= NOCK_LEAST_POWER; k--) {
        uint64_t rest = 0;
        for (int i = WORDS - 1; i >= 0; i--) {
            uint64_t high = rest << 32 | quotient[i] >> 32;
            uint64_t low = high % 5 << 32 | (uint32_t)quotient[i];
            quotient[i] = high / 5 << 32 | low / 5;
            rest = low % 5;
        }
        nock_leading_powers[k - NOCK_LEAST_POWER] = leading_bits(quotient, true);
    }
}

static void fill_tables(void) {
    uint32_t *table = nock_digit_table;
    for (uint32_t i = 0; i < 100; i++) table[i] = (i / 10 | i % 10 << 8) << 16;
    for (int high = 1; high < 100; high++)
        for (int low = 0; low < 100; low++)
            table[high * 100 + low] = table[high] >> 16 | table[low];
    fill_powers();
}

void nock_digits_prepare(void) {
    static nock_once once = NOCK_ONCE_INIT;
    nock_run_once(&once, fill_tables);
}

/* power * factor / 2^128, with its lowest bit set if anything was cut off. */
NOCK_INLINE uint64_t scale_to_odd(nock_wide power, uint64_t factor) {
    uint64_t whole = nock_wide_product(power.low, factor).high;
    uint64_t cut_off = nock_multiply_limb(power.high, factor, 0, &whole);
    return whole | (cut_off > 1);
}

typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* For significand * 2^exponent. `asymmetric` says that the float below is nearer than the one
 * above. The values are kept times four, so that the midpoints between floats are integers too. */
NOCK_INLINE decimal shortest(uint64_t significand, int exponent, bool asymmetric) {
    int k =
        (exponent * 1262611 - (asymmetric ? 524031 : 0)) >> 22; /* log10 of the interval's width */
    int shift = exponent + (int)nock_twos_in_power_of_ten(-k) + 1;
    nock_wide power = nock_leading_powers[-k - NOCK_LEAST_POWER];
    uint64_t odd = significand & 1; /* ties round to even, so an odd float owns neither bound */
    uint64_t lower = scale_to_odd(power, (4 * significand - 2 + asymmetric) << shift) + odd;
    uint64_t value = scale_to_odd(power, 4 * significand << shift);
    uint64_t upper = scale_to_odd(power, (4 * significand + 2) << shift) - odd;

    uint64_t below = value / 4, ten_below = below / 10 * 10;
    bool ten_below_fits = lower <= 4 * ten_below, ten_above_fits = 4 * ten_below + 40 <= upper;
    bool below_fits = lower <= 4 * below, above_fits = 4 * below + 4 <= upper;
    bool above_is_nearer = (value & 3) + (below & 1) > 2;
    uint64_t longer = below + (above_fits & (!below_fits | above_is_nearer));
    uint64_t shorter = ten_below + 10 * ten_above_fits;
    /* Which one wins is as good as random, so this is a mask and not a branch. */
    uint64_t use_shorter = -(uint64_t)((below >= 10) & (ten_below_fits != ten_above_fits));
    return (decimal){longer ^ ((longer ^ shorter) & use_shorter), k};
}

NOCK_INLINE int digit_count(uint64_t number) {
    int estimate = (64 - nock_leading_zeros(number)) * 1233 >> 12;
    return estimate + (number >= nock_powers_of_ten[estimate]);
}

/* How many of eight digits remain without the zeros at their end. */
NOCK_INLINE int without_zeros(uint64_t digits) {
    return (int)(70U - (unsigned)nock_leading_zeros(digits << 1 | 1)) >> 3;
}

/* `room` is 17, or 9 for a number that has no more digits than that. */
NOCK_INLINE char *put_digits(char *out, decimal number, int room) {
    int count;
    uint64_t padded, low = 0;
    if (room == 17 && NOCK_LIKELY(number.digits >= nock_powers_of_ten[15])) {
        /* Any double that is not subnormal gives 16 or 17 digits. */
        uint64_t lacks_one = number.digits < nock_powers_of_ten[16];
        count = 17 - (int)lacks_one;
        padded = number.digits + (9 * number.digits & (0 - lacks_one));
    } else {
        count = digit_count(number.digits);
        padded = number.digits * nock_powers_of_ten[room - count];
    }
    int point = count + number.exponent;
    uint64_t head = room > 9 ? padded / 100000000 : padded;
    uint64_t leading = padded / (room > 9 ? UINT64_C(10000000000000000) : 100000000);
    if (room > 9) low = nock_eight_digits((uint32_t)(padded - head * 100000000));
    char first = (char)('0' + leading);
    uint64_t high = nock_eight_digits((uint32_t)(head - leading * 100000000));
    count = 1 + (low ? 8 + without_zeros(low) : without_zeros(high));
    high |= NOCK_ASCII_ZEROS;
    low |= NOCK_ASCII_ZEROS;

    if (NOCK_UNLIKELY(point < -3 || point > 16)) {
        out[0] = first;
        out[1] = '.';
        nock_store_uint64(out + 2, 0, high);
        nock_store_uint64(out + 2, 1, low);
        out += count + (count > 1);
        *out++ = 'e';
        *out = '+';
        return nock_put_signed(out + (point > 0), point - 1);
    }
    if (point <= 0) {
        nock_store_uint64(out, 0, NOCK_ASCII_ZEROS ^ ('0' ^ '.') << 8);
        out += 2 - point;
    }
    out[0] = first;
    nock_store_uint64(out + 1, 0, high);
    nock_store_uint64(out + 1, 1, low);
    if (point <= 0) return out + count;
    nock_wide fraction = nock_wide_shifted_down((nock_wide){high, low}, 8 * (point - 1));
    out[point] = '.';
    nock_store_uint64(out + point + 1, 0, fraction.low);
    nock_store_uint64(out + point + 1, 1, fraction.high);
    return out + 1 + (count > point ? count : point + 1);
}

/* `bits` has no sign. */
NOCK_INLINE char *put_float(char *out, uint64_t bits, int fraction_bits, int bias, int room) {
    uint64_t hidden = UINT64_C(1) << fraction_bits, fraction = bits & (hidden - 1);
    int exponent = (int)(bits >> fraction_bits);
    if (NOCK_UNLIKELY(!exponent)) {
        if (!fraction) return (char *)memcpy(out, "0.0", 4) + 3;
        hidden = 0;
        exponent = 1;
    }
    bool asymmetric = !fraction && exponent > 1;
    return put_digits(out, shortest(hidden | fraction, exponent - bias - fraction_bits, asymmetric),
                      room);
}

/* Most data is short decimals. No two numbers of 15 digits read as the same double, so one that
 * reads as this double is its shortest form. Returns whether there is one of eight places, and
 * gives its digits. `bits` has no sign. */
NOCK_INLINE bool find_short_decimal(uint64_t bits, uint64_t *digits) {
    const uint64_t least = UINT64_C(0x3F1A36E2EB1C432D), bound = UINT64_C(0x416312D000000000);
    double value = nock_load_float64(&bits, 0), biased = value * 1e8 + 0x1p52;
    *digits = nock_load_uint64(&biased, 0) & ((UINT64_C(1) << 52) - 1);
    bool is_moderate = (bits - least < bound - least) | !bits; /* from 1e-4 up to 1e7, or 0 */
    return is_moderate & ((double)(int64_t)*digits / 1e8 == value);
}

NOCK_INLINE char *put_short_decimal(char *out, uint64_t digits) {
    uint64_t fraction = nock_eight_digits((uint32_t)(digits % 100000000));
    out = nock_put_small(out, (uint32_t)(digits / 100000000));
    *out++ = '.';
    nock_put_last_digits(out, fraction, 8);
    return out + without_zeros(fraction | 1);
}

char *nock_put_float64(char *out, uint64_t bits) {
    uint64_t digits;
    out = nock_put_sign(out, bits >> 63);
    bits &= INT64_MAX;
    return find_short_decimal(bits, &digits) ? put_short_decimal(out, digits)
                                             : put_float(out, bits, 52, 1023, 17);
}

/* Which values are short cannot be predicted, so each kind has a loop of its own. */
uint64_t nock_put_float64s(nock_float_texts *out, const void *values, uint64_t wanted) {
    uint64_t digits[64], are_short = 0;
    for (uint64_t left = wanted; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        are_short |=
            (uint64_t)find_short_decimal(nock_load_uint64(values, i) & INT64_MAX, &digits[i]) << i;
    }
    for (uint64_t left = are_short; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        char *text = nock_put_sign(out->texts[i], nock_load_uint64(values, i) >> 63);
        out->sizes[i] = (uint8_t)(put_short_decimal(text, digits[i]) - out->texts[i]);
    }
    for (uint64_t left = wanted & ~are_short; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        uint64_t bits = nock_load_uint64(values, i);
        char *text = nock_put_sign(out->texts[i], bits >> 63);
        if (NOCK_UNLIKELY(bits << 1 >> 53 == 0x7FF))
            wanted ^= UINT64_C(1) << i;
        else
            out->sizes[i] =
                (uint8_t)(put_float(text, bits & INT64_MAX, 52, 1023, 17) - out->texts[i]);
    }
    return wanted;
}

char *nock_put_float32(char *out, uint32_t bits) {
    return put_float(nock_put_sign(out, bits >> 31), bits & INT32_MAX, 23, 127, 9);
}

char *nock_put_float16(char *out, uint16_t bits) {
    return put_float(nock_put_sign(out, bits >> 15), bits & INT16_MAX, 10, 15, 9);
}
