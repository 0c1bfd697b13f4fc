/* Dates, times and lengths of time from ISO 8601 text. */
#include "scalar/numeral.h"

enum { DAY = 86400, BILLION = 1000000000, DAYS_IN_400_YEARS = 146097 };

/* From 0000-03-01 to 1970-01-01. */
enum { EPOCH = 719468 };

/* The part of a second, and whether digits that are not 0 follow the ninth. */
typedef struct fraction {
    uint32_t nanoseconds;
    bool has_more;
} fraction;

NOCK_INLINE bool read_pair(nock_cursor *in, uint32_t most, uint32_t *value) {
    if (in->end - in->at < 2 || !nock_is_digit(in->at[0]) || !nock_is_digit(in->at[1]))
        return false;
    *value = (uint32_t)(in->at[0] - '0') * 10 + (uint32_t)(in->at[1] - '0');
    in->at += 2;
    return *value <= most;
}

/* Passes over eight characters if they have digits where `pattern` has "0", and its other
 * characters. Byte `i` of `*pairs` then holds the number that characters `i` and `i + 1` make. */
NOCK_INLINE bool read_pattern(nock_cursor *in, const char pattern[8], uint64_t separators,
                              uint64_t *pairs) {
    if (in->end - in->at < 8) return false;
    uint64_t digits = nock_load_uint64(in->at, 0) ^ nock_load_uint64(pattern, 0);
    if (nock_non_digits(digits) | (digits & separators)) return false;
    *pairs = digits * 10 + (digits >> 8);
    in->at += 8;
    return true;
}

static bool read_fraction(nock_cursor *in, fraction *part) {
    *part = (fraction){0};
    if (!nock_skip(in, '.')) return true;
    nock_cursor nine = {in->at, in->at + nock_min(in->end - in->at, 9)};
    uint64_t value = 0;
    int64_t count = nock_read_digits(&nine, &value);
    part->nanoseconds = (uint32_t)(value * nock_powers_of_ten[9 - count]);
    for (in->at = nine.at; in->at < in->end && nock_is_digit(*in->at); in->at++)
        part->has_more |= *in->at != '0';
    return count > 0;
}

/* The same behind a time of day, where the text has eight bytes to load. */
NOCK_INLINE bool read_clock_fraction(nock_cursor *in, fraction *part) {
    int64_t size = in->end - in->at - 1;
    if (size < 0 || *in->at != '.') return true;
    if (size >= 1 && size <= 8) {
        uint64_t digits = nock_load_digits(in->end - 8) >> (64 - 8 * size),
                 stops = nock_non_digits(digits);
        uint64_t stop = (stops & (0 - stops)) >> 7;
        part->nanoseconds = 10 * (uint32_t)nock_digits_value(digits & (stop - 1));
        in->at += 1 + (stops ? nock_trailing_zeros(stops) / 8 : size);
        return stop != 1;
    }
    nock_cursor rest = *in;
    fraction long_part;
    bool is_read = read_fraction(&rest, &long_part);
    *in = rest;
    *part = long_part;
    return is_read;
}

/* Reads up to the day. A year has four digits, or a sign and up to twelve. */
NOCK_INLINE bool read_month(nock_cursor *in, int64_t *year, uint32_t *month) {
    uint64_t pairs, value = 0;
    if (NOCK_LIKELY(read_pattern(in, "0000-00-", UINT64_C(0xFF0000FF00000000), &pairs))) {
        *year = (uint8_t)pairs * 100 + (uint8_t)(pairs >> 16);
        *month = (uint8_t)(pairs >> 40);
        return *month <= 12;
    }
    bool negative = nock_skip(in, '-');
    if (!negative && !nock_skip(in, '+')) return false;
    int64_t count = nock_read_digits(in, &value);
    if (count < 4 || count > 12) return false;
    *year = negative ? -(int64_t)value : (int64_t)value;
    return nock_skip(in, '-') && read_pair(in, 12, month) && nock_skip(in, '-');
}

NOCK_INLINE bool read_date(nock_cursor *in, int64_t *days) {
    /* So many periods of 400 years make every year positive. */
    const uint64_t shift = UINT64_C(2500000001);
    static const uint8_t lengths[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    static const uint16_t since_march[] = {0,   306, 337, 0,   31,  61, 92,
                                           122, 153, 184, 214, 245, 275};
    int64_t year;
    uint32_t month, day;
    if (!read_month(in, &year, &month) || !read_pair(in, 31, &day)) return false;
    if (NOCK_UNLIKELY(day - 1 >= lengths[month]) &&
        (month != 2 || day != 29 || year % 4 || (year % 100 == 0 && year % 400)))
        return false;
    uint64_t years = (uint64_t)year + 400 * shift - (month < 3), centuries = years / 100;
    *days = (int64_t)(years * 1461 / 4 - centuries + centuries / 4 + since_march[month] + day - 1 -
                      shift * DAYS_IN_400_YEARS - EPOCH);
    return true;
}

NOCK_INLINE bool read_clock(nock_cursor *in, int64_t *seconds, fraction *part) {
    uint32_t hour, minute, second = 0;
    *part = (fraction){0};
    uint64_t pairs;
    if (read_pattern(in, "00:00:00", UINT64_C(0x0000FF0000FF0000), &pairs)) {
        hour = (uint8_t)pairs;
        minute = (uint8_t)(pairs >> 24);
        second = (uint8_t)(pairs >> 48);
        if (hour > 23 || minute > 59 || second > 59 || !read_clock_fraction(in, part)) return false;
    } else if (!read_pair(in, 23, &hour) || !nock_skip(in, ':') || !read_pair(in, 59, &minute)) {
        return false;
    }
    *seconds = hour * 3600 + minute * 60 + second;
    return true;
}

/* Reads the rest of the text as a zone's offset, and takes that from `*seconds`. */
NOCK_INLINE bool read_offset(nock_cursor in, int64_t *seconds) {
    if (nock_rest_is(in, "z")) return true;
    nock_skip(&in, ' ');
    bool negative = nock_skip(&in, '-');
    uint32_t hours, minutes = 0;
    if ((!negative && !nock_skip(&in, '+')) || !read_pair(&in, 23, &hours)) return false;
    if ((nock_skip(&in, ':') || in.at < in.end) && !read_pair(&in, 59, &minutes)) return false;
    *seconds += (int64_t)(hours * 3600 + minutes * 60) * (negative ? 1 : -1);
    return in.at == in.end;
}

/* An offset can take `*seconds` up to a day outside the day. */
NOCK_INLINE bool read_timestamp(nock_bytes text, int64_t *days, int64_t *seconds, fraction *part) {
    nock_cursor in = nock_trimmed(text);
    *seconds = 0;
    *part = (fraction){0};
    if (!read_date(&in, days)) return false;
    if (in.at == in.end) return true;
    char separator = *in.at++;
    return (separator == ' ' || (separator | 0x20) == 't') && read_clock(&in, seconds, part) &&
           (in.at == in.end || read_offset(in, seconds));
}

/* Rounds down, or with `nearest` as numbers round. */
NOCK_INLINE nock_fit count_units(nock_wide seconds, fraction part, nock_unit unit, bool nearest,
                                 int64_t *count) {
    static const uint32_t steps[] = {BILLION, 1000000, 1000, 1};
    uint32_t step = steps[unit], rest = part.nanoseconds % step;
    nock_wide units =
        nock_wide_multiply_add(seconds, steps[NOCK_NANO - unit], part.nanoseconds / step);
    bool up =
        nearest && (2 * rest > step || (2 * rest == step && (part.has_more || units.low % 2)));
    units = nock_wide_sum(units, nock_wide_of(up));
    *count = (int64_t)units.low;
    if (!nock_wide_fits_int64(units)) return nock_out_of_range(nock_wide_is_negative(units));
    return up ? NOCK_ROUNDED_UP : rest || part.has_more ? NOCK_ROUNDED_DOWN : NOCK_FITS;
}

nock_fit nock_parse_timestamp(nock_bytes text, nock_unit unit, int64_t *count) {
    int64_t days, seconds;
    fraction part;
    if (!read_timestamp(text, &days, &seconds, &part)) return NOCK_MALFORMED;
    /* The usual units have their own copies, in which the divisions are by constants. */
    nock_wide total = nock_wide_multiply_add(nock_wide_of(days), DAY, seconds);
    if (unit == NOCK_MICRO) return count_units(total, part, NOCK_MICRO, false, count);
    if (unit == NOCK_NANO) return count_units(total, part, NOCK_NANO, false, count);
    return count_units(total, part, unit, false, count);
}

nock_fit nock_parse_date(nock_bytes text, int64_t *days) {
    int64_t seconds;
    fraction part;
    if (!read_timestamp(text, days, &seconds, &part)) return NOCK_MALFORMED;
    *days += (seconds >= DAY) - (seconds < 0);
    return (seconds && seconds != DAY) || part.nanoseconds || part.has_more ? NOCK_ROUNDED_DOWN
                                                                            : NOCK_FITS;
}

nock_fit nock_parse_time(nock_bytes text, nock_unit unit, int64_t *count) {
    nock_cursor in = nock_trimmed(text);
    int64_t seconds;
    fraction part;
    if (!read_clock(&in, &seconds, &part) || in.at < in.end) return NOCK_MALFORMED;
    return count_units(nock_wide_of(seconds), part, unit, false, count);
}

/* The parts of a period, which do not convert into one another. */
enum { MONTHS, DAYS, NANOSECONDS, PARTS };

/* Digits beyond the nanosecond make the text malformed. */
static bool read_period(nock_bytes text, nock_wide parts[PARTS]) {
    static const struct {
        char letter;
        int part, factor;
    } designators[] = {{'Y', MONTHS, 12},    {'M', MONTHS, 1},         {'W', DAYS, 7},
                       {'D', DAYS, 1},       {'H', NANOSECONDS, 3600}, {'M', NANOSECONDS, 60},
                       {'S', NANOSECONDS, 1}};
    enum { FIRST_OF_TIME = 4, COUNT = 7 };
    nock_cursor in = nock_trimmed(text);
    bool all_negative = nock_skip_sign(&in);
    if (!nock_skip(&in, 'P')) return false;
    int next = 0, stop = FIRST_OF_TIME;
    do {
        if (stop == FIRST_OF_TIME && nock_skip(&in, 'T')) {
            next = FIRST_OF_TIME;
            stop = COUNT;
        }
        bool negative = nock_skip_sign(&in) != all_negative;
        uint64_t whole = 0;
        int64_t count = nock_read_digits(&in, &whole);
        fraction part;
        if (!count || count > NOCK_WORD_DIGITS || !read_fraction(&in, &part)) return false;
        while (next < stop && !nock_skip(&in, designators[next].letter)) next++;
        if (next == stop || part.has_more || (part.nanoseconds && next < FIRST_OF_TIME))
            return false;
        nock_wide amount = {whole, 0}, *total = &parts[designators[next].part];
        if (next >= FIRST_OF_TIME)
            amount = nock_wide_multiply_add(amount, BILLION, part.nanoseconds);
        amount = nock_wide_multiply_add(amount, (uint64_t)designators[next].factor, 0);
        *total = nock_wide_sum(*total, nock_wide_negated_if(amount, negative));
        next++;
    } while (in.at < in.end);
    return true;
}

nock_fit nock_parse_duration(nock_bytes text, nock_unit unit, int64_t *count) {
    nock_wide parts[PARTS] = {{0}};
    if (!read_period(text, parts) || parts[MONTHS].low || parts[MONTHS].high) return NOCK_MALFORMED;
    uint64_t rest;
    nock_wide seconds = nock_wide_sum(nock_wide_multiply_add(parts[DAYS], DAY, 0),
                                      nock_wide_divide_down(parts[NANOSECONDS], BILLION, &rest));
    return count_units(seconds, (fraction){(uint32_t)rest, false}, unit, true, count);
}

nock_fit nock_parse_interval(nock_bytes text, nock_interval *interval) {
    nock_wide parts[PARTS] = {{0}};
    if (!read_period(text, parts)) return NOCK_MALFORMED;
    *interval = (nock_interval){(int32_t)parts[MONTHS].low, (int32_t)parts[DAYS].low,
                                (int64_t)parts[NANOSECONDS].low};
    const int64_t stored[PARTS] = {interval->months, interval->days, interval->nanoseconds};
    for (int i = 0; i < PARTS; i++)
        if (!nock_wide_fits_int64(parts[i]) || stored[i] != (int64_t)parts[i].low)
            return nock_out_of_range(nock_wide_is_negative(parts[i]));
    return NOCK_FITS;
}
