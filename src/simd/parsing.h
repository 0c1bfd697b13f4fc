/* The kernels that read numbers and times from text, or compare short texts, for whichever tier
 * includes this. Each 64-bit lane works on a text of its own, so no branch depends on a length or a
 * digit. A lane of `wrong` is not zero once its text has turned out to be of another form. */
#ifndef NOCK_SIMD_PARSING_H
#define NOCK_SIMD_PARSING_H

#include "simd/vector.h"

typedef int64_t signed64 __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));

enum { WORD_LANES = VECTOR_BYTES / 8 };

/* Lane `i` of `words[k]` gets word `k` of the 32 bytes at `data + at[i]`. */
STEP void load_rows(const uint8_t *data, const uint32_t *at, lanes64 words[4]);

/* The products of the low 32 bits of the lanes. */
STEP lanes64 short_product(lanes64 a, lanes64 b);

/* The number that each lane's eight digits make. They are bytes of 0 to 9, in the order of memory.
 */
STEP lanes64 digits_value(lanes64 digits);

STEP lanes64 every(uint64_t value) { return (lanes64){0} + value; }
STEP lanes64 times(lanes64 a, uint32_t factor) { return short_product(a, every(factor)); }
STEP lanes64 byte_of(lanes64 word, int i) { return word >> 8 * i & 0xFF; }

/* A comparison gives all ones or zero in each lane. Signed ones are those that all tiers have. */
STEP lanes64 is_less(lanes64 a, lanes64 b) { return (lanes64)((signed64)a < (signed64)b); }
STEP lanes64 is_equal(lanes64 a, uint64_t b) { return (lanes64)(a == every(b)); }
STEP lanes64 choose(lanes64 mask, lanes64 set, lanes64 clear) {
    return (mask & set) | (~mask & clear);
}

/* Ones in the first `count` bytes of each lane; the count may be below 0 or above 8. */
STEP lanes64 first_bytes(lanes64 count) {
    return is_less(every(7), count) |
           (is_less(every(0), count) & ~(every(UINT64_MAX) << (count * 8 & 63)));
}

/* Byte `i` of three words, of which those from `from` on hold it. */
STEP lanes64 byte_among(const lanes64 words[3], int from, lanes64 i) {
    lanes64 word = words[2];
    for (int k = 1; k >= from; k--)
        word = choose(is_less(i, every(8 * (uint64_t)k + 8)), words[k], word);
    return word >> (i * 8 & 63) & 0xFF;
}

STEP lanes64 non_digits(lanes64 digits) { return (lanes64)((vector)digits > 9); }

/* The powers of five up to 5^23, which is 5^(n % 4) * (5^(n / 4 % 4))^4 * 5^(n / 16 * 16). */
STEP lanes64 power_of_five(lanes64 n, bool is_below_16) {
    lanes64 first_four = every(0x7D190501), root = first_four >> (n * 2 & 24) & 0xFF;
    lanes64 square = short_product(root, root), large = is_less(every(15), n);
    if (is_below_16)
        return short_product(short_product(first_four >> (n * 8 & 24) & 0xFF, square), square);
    lanes64 half = choose(large, every(390625), every(1));
    lanes64 low = short_product(first_four >> (n * 8 & 24) & 0xFF, short_product(square, half));
    return short_product(low, short_product(square, half));
}

/* Where the 32 bytes of each text are loaded, and its size, which is 0 if they cannot be. */
typedef struct text_rows {
    _Alignas(64) uint64_t sizes[NOCK_MANY_TEXTS];
    uint32_t at[NOCK_MANY_TEXTS];
} text_rows;

/* Returns the greatest size. */
KERNEL uint32_t place_rows(const nock_texts *texts, bool by_end, text_rows *restrict rows) {
    const uint32_t *starts = texts->starts, *ends = texts->ends, *marks = by_end ? ends : starts;
    uint32_t back = by_end ? NOCK_TEXT_REACH : 0, last = (uint32_t)texts->size - NOCK_TEXT_REACH;
    uint32_t longest = 0;
    int count = texts->count;
    if (count < NOCK_MANY_TEXTS) *rows = (text_rows){0};
    for (int i = 0; i < count; i++) {
        uint32_t at = marks[i] - back, is_inside = 0 - (uint32_t)(at <= last);
        rows->at[i] = at & is_inside;
        uint32_t size = (ends[i] - starts[i]) & is_inside;
        rows->sizes[i] = size;
        longest = size > longest ? size : longest;
    }
    return longest;
}

/* Stores zero for the wrong lanes, and returns a bit for each of the others. */
STEP uint64_t store_right(lanes64 values, lanes64 wrong, uint8_t *out) {
    lanes64 right = is_equal(wrong, 0);
    *(unaligned_vector *)out = (vector)(values & right);
    return top_bits((vector)right, 8);
}

/* The `count` digits make a `magnitude` below 2^63, and `places` of them are behind the point. */
typedef struct numerals {
    lanes64 magnitude, negative, count, places, wrong;
} numerals;

/* Closes up the digits over one point, and returns how many lie behind it, or the size of
 * the words for none. */
STEP lanes64 remove_point(lanes64 digits[3], int from, uint8_t mark) {
    lanes64 later = {0}, behind = {0}, moved[3];
    for (int k = 2; k >= from; k--) {
        lanes64 points = (lanes64)((vector)digits[k] == (uint8_t)(mark ^ '0'));
        lanes64 here = ~is_equal(points, 0);
        lanes64 moves = later | (here & ((points ^ (points - 1)) << 7 | 0x7F));
        moved[k] =
            choose(moves, digits[k] << 8 | (k > from ? digits[k - 1] >> 56 : every(0)), digits[k]);
        behind += ~moves & UINT64_C(0x0101010101010101);
        later |= here;
    }
    for (int k = from; k < 3; k++) digits[k] = moved[k];
    behind += behind >> 32;
    behind += behind >> 16;
    return (behind + (behind >> 8)) & 0xFF;
}

/* The texts end where their rows do. Of the last three words, those from `from` on are looked at,
 * which saves most of the work for short texts. Without a point, `mark` is ignored. */
STEP numerals read_numerals(const uint8_t *data, const text_rows *rows, int i, int from,
                            bool allows_point, uint8_t mark) {
    lanes64 words[4], digits[3] = {0}, size = (lanes64)load((const uint8_t *)(rows->sizes + i));
    lanes64 room = every(24 - 8 * (uint64_t)from);
    load_rows(data, rows->at + i, words);
    numerals n = {.negative = is_equal(byte_among(words + 1, from, 24 - size), '-'),
                  .wrong = is_less(room, size)};
    n.count = size + n.negative;
    lanes64 first = 24 - n.count,
            leads_with_zero = is_equal(byte_among(words + 1, from, first), '0');
    for (int k = from; k < 3; k++)
        digits[k] =
            (words[k + 1] ^ UINT64_C(0x3030303030303030)) & ~first_bytes(first - 8 * (uint64_t)k);
    if (allows_point) {
        lanes64 behind = remove_point(digits, from, mark), has_point = is_less(behind, room);
        n.places = behind & has_point;
        n.count += has_point;
        n.wrong |= is_equal(behind, 0);
    }
    lanes64 whole = n.count - n.places;
    n.wrong |= is_less(whole, every(1)) | (leads_with_zero & (whole - 1));
    for (int k = from; k < 3; k++) n.wrong |= non_digits(digits[k]);
    n.magnitude = digits_value(digits[from]);
    if (!from) n.wrong |= is_less(every(921), n.magnitude);
    if (from < 2) n.magnitude = times(n.magnitude, 100000000) + digits_value(digits[from + 1]);
    if (!from) n.magnitude = n.magnitude * 100000000 + digits_value(digits[2]);
    return n;
}

STEP uint64_t read_scaled(const nock_texts *texts, const text_rows *rows, int from, int scale,
                          bool allows_point, uint8_t mark, int64_t *out) {
    uint64_t done = 0;
    for (int i = 0; i < texts->count; i += WORD_LANES) {
        numerals n = read_numerals((const uint8_t *)texts->data, rows, i, from, allows_point, mark);
        if (allows_point) {
            lanes64 zeros = (uint64_t)scale - n.places;
            n.wrong |= zeros >> 63 | is_less(every(18), n.count + zeros);
            n.magnitude = n.magnitude * power_of_five(zeros, false) << (zeros & 63);
        }
        n.wrong |= n.negative & is_equal(n.magnitude, 0);
        done |= store_right((n.magnitude ^ n.negative) - n.negative, n.wrong, (uint8_t *)(out + i))
                << i;
    }
    return done;
}

KERNEL uint64_t read_integers(const nock_texts *texts, int scale, uint8_t mark, int64_t *out) {
    text_rows rows;
    uint32_t longest = place_rows(texts, true, &rows);
    if (scale) return read_scaled(texts, &rows, 0, scale, true, mark, out);
    if (longest <= 8) return read_scaled(texts, &rows, 2, 0, false, 0, out);
    if (longest <= 16) return read_scaled(texts, &rows, 1, 0, false, 0, out);
    return read_scaled(texts, &rows, 0, 0, false, 0, out);
}

/* The nearest double, from two halves that are each exact. */
STEP doubles to_doubles(lanes64 integers) {
    doubles high = (doubles)(integers >> 32 | UINT64_C(0x4530000000000000));
    doubles low = (doubles)((integers & UINT32_MAX) | UINT64_C(0x4330000000000000));
    return high - (0x1p84 + 0x1p52) + low;
}

/* A double holds the power of ten, so the quotient is right if it holds the digits too. Otherwise
 * it is less than 1.5 steps off, and the remainder of the division, which is small enough to be
 * worked out modulo 2^64, tells which way. Next to a power of two the steps differ. */
STEP lanes64 nearest_doubles(numerals *n, bool is_short) {
    const uint64_t one = UINT64_C(1) << 52;
    lanes64 fives = power_of_five(n->places, is_short);
    doubles power = (doubles)((lanes64)to_doubles(fives) + (n->places << 52));
    lanes64 bits = (lanes64)(to_doubles(n->magnitude) / power), fraction = bits & (one - 1);
    lanes64 is_long = is_less(every(2 * one), n->magnitude);
    if (is_short) {
        n->wrong |= is_long;
        return bits | n->negative << 63;
    }
    lanes64 shift = 1075 - (bits >> 52) - n->places;
    lanes64 twice_rest = 2 * ((n->magnitude << (shift & 63)) - (fraction | one) * fives);
    n->wrong |= is_equal(n->places, 23) |
                (is_long & (shift >> 63 | is_equal(n->places, 0) | is_less(fraction, every(2))));
    bits += is_long & (is_less(twice_rest, 0 - fives) - is_less(fives, twice_rest));
    return bits | n->negative << 63;
}

STEP uint64_t read_doubles(const nock_texts *texts, const text_rows *rows, int from, uint8_t mark,
                           double *out) {
    uint64_t done = 0;
    for (int i = 0; i < texts->count; i += WORD_LANES) {
        numerals n = read_numerals((const uint8_t *)texts->data, rows, i, from, true, mark);
        lanes64 bits = nearest_doubles(&n, from > 0);
        done |= store_right(bits, n.wrong, (uint8_t *)(out + i)) << i;
    }
    return done;
}

KERNEL uint64_t read_floats(const nock_texts *texts, uint8_t mark, double *out) {
    text_rows rows;
    uint32_t longest = place_rows(texts, true, &rows);
    if (longest <= 8) return read_doubles(texts, &rows, 2, mark, out);
    if (longest <= 16) return read_doubles(texts, &rows, 1, mark, out);
    return read_doubles(texts, &rows, 0, mark, out);
}

/* The digits of a word whose `kept` bytes must be those of `pattern`, but for any digit where that
 * has "0". All other bytes become zero. */
STEP lanes64 match_pattern(lanes64 word, const char pattern[8], lanes64 kept, lanes64 *wrong) {
    lanes64 wanted = every(nock_load_uint64(pattern, 0)), digits = (word ^ wanted) & kept;
    *wrong |= (lanes64)((vector)digits > ((vector)((vector)wanted == '0') & 9));
    return digits;
}

/* Byte `i` of the result is the number that digits `i` and `i + 1` make. */
STEP lanes64 digit_pairs(lanes64 digits) { return digits * 10 + (digits >> 8); }

/* Counts from 1970. Years are taken to start in March, and 400 are added to make them positive. */
STEP lanes64 count_days(lanes64 first_word, lanes64 day, bool must_be_recent, lanes64 *wrong) {
    enum { DAYS_IN_400_YEARS = 146097, EPOCH = 719468 };
    lanes64 pairs = digit_pairs(match_pattern(first_word, "0000-00-", every(UINT64_MAX), wrong));
    lanes64 century = byte_of(pairs, 0), within = byte_of(pairs, 2), month = byte_of(pairs, 5);
    lanes64 year = times(century, 100) + within, is_early = is_less(month, every(3));
    lanes64 is_leap = is_equal(choose(is_equal(within, 0), century, within) & 3, 0);
    lanes64 length =
        28 + (every(0x3BBEECC) >> (2 * month & 63) & 3) - (is_leap & is_equal(month, 2));
    *wrong |=
        is_equal(month, 0) | is_less(every(12), month) | is_equal(day, 0) | is_less(length, day);
    if (must_be_recent) *wrong |= is_less(year, every(1678)) | is_less(every(2261), year);
    lanes64 years = year + 400 + is_early, centuries = times(years, 5243) >> 19;
    lanes64 since_march = (times(month + (is_early & 12), 979) - 2919) >> 5;
    return (times(years, 1461) >> 2) - centuries + (centuries >> 2) + since_march + day -
           (1 + DAYS_IN_400_YEARS + EPOCH);
}

/* `words` hold "YYYY-MM-", "DDTHH:MM", ":SS.ffff" and "fffff". */
STEP lanes64 count_units(const lanes64 words[4], lanes64 size, nock_time_form form,
                         lanes64 *wrong) {
    static const uint32_t units[] = {1, 1000, 1000000, 1000000000};
    *wrong |= is_less(size, every(19)) | is_equal(size, 20) | is_less(every(29), size);
    lanes64 with_t = words[1] ^ (is_equal(byte_of(words[1], 2), ' ') & (' ' ^ 'T') << 16);
    lanes64 pairs = digit_pairs(match_pattern(with_t, "00T00:00", every(UINT64_MAX), wrong));
    lanes64 third = match_pattern(words[2], ":00.0000", first_bytes(size - 16), wrong);
    lanes64 fourth = match_pattern(words[3], "00000000", first_bytes(size - 24), wrong);
    lanes64 hour = byte_of(pairs, 3), minute = byte_of(pairs, 6);
    lanes64 second = byte_of(digit_pairs(third), 1), digits = third >> 32 | fourth << 32,
            part = {0};
    *wrong |= is_less(every(23), hour) | is_less(every(59), minute) | is_less(every(59), second);
    if (form.places == 9) {
        part = times(digits_value(digits), 10) + (fourth >> 32);
    } else {
        *wrong |= digits >> 8 * form.places | fourth >> 32;
        if (form.places) part = digits_value(digits << (64 - 8 * form.places));
    }
    lanes64 days = count_days(words[0], byte_of(pairs, 0), form.places == 9, wrong);
    lanes64 seconds = days * 86400 + times(hour, 3600) + times(minute, 60) + second;
    return seconds * units[form.places / 3] + part;
}

KERNEL uint64_t read_times(const nock_texts *texts, nock_time_form form, int64_t *out) {
    text_rows rows;
    uint64_t done = 0;
    place_rows(texts, false, &rows);
    for (int i = 0; i < texts->count; i += WORD_LANES) {
        lanes64 words[4], size = (lanes64)load((const uint8_t *)(rows.sizes + i)), count;
        lanes64 wrong = form.has_clock ? every(0) : size ^ 10;
        load_rows((const uint8_t *)texts->data, rows.at + i, words);
        if (form.has_clock) {
            count = count_units(words, size, form, &wrong);
        } else {
            lanes64 day = match_pattern(words[1], "00000000", every(0xFFFF), &wrong);
            count = count_days(words[0], byte_of(digit_pairs(day), 0), false, &wrong);
        }
        done |= store_right(count, wrong, (uint8_t *)(out + i)) << i;
    }
    return done;
}

KERNEL uint64_t mark_listed(const uint8_t *data, const uint8_t *offsets,
                            const nock_sought_text *sought, int64_t count) {
    enum { STEPS = NOCK_MANY_TEXTS / WORD_LANES };
    lanes64 heads[STEPS][2];
    for (int i = 0; i < STEPS; i++) {
        uint32_t at[WORD_LANES];
        lanes64 words[4];
        for (int k = 0; k < WORD_LANES; k++) at[k] = nock_load_uint32(offsets, i * WORD_LANES + k);
        load_rows(data, at, words);
        heads[i][0] = words[0];
        heads[i][1] = words[1];
    }
    uint64_t found = 0;
    for (const nock_sought_text *one = sought; one < sought + count; one++) {
        uint64_t same_start = 0, same_size = 0;
        for (int i = 0; i < STEPS; i++) {
            lanes64 differing = ((heads[i][0] & one->masks[0]) ^ one->words[0]) |
                                ((heads[i][1] & one->masks[1]) ^ one->words[1]);
            same_start |= top_bits((vector)is_equal(differing, 0), 8) << i * WORD_LANES;
        }
        for (int at = 0; at < 4 * NOCK_MANY_TEXTS; at += VECTOR_BYTES) {
            lanes32 sizes = (lanes32)load(offsets + at + 4) - (lanes32)load(offsets + at);
            same_size |= top_bits((vector)(sizes == one->size), 4) << at / 4;
        }
        found |= same_start & same_size;
    }
    return found;
}

#define PARSING_KERNELS                                                                            \
    .read_integers = read_integers, .read_floats = read_floats, .read_times = read_times,          \
    .mark_listed = mark_listed

#endif
