/* Dates, times and lengths of time in ISO 8601, in the proleptic Gregorian calendar. */
#include "scalar/scalars.h"

enum { DAY = 86400, DAYS_IN_400_YEARS = 146097 };

/* From 0000-03-01 to 1970-01-01. In years that start in March, a leap day comes last. */
enum { EPOCH = 719468 };

NOCK_INLINE int64_t floor_divide(int64_t count, int64_t unit, int64_t *rest) {
    if (NOCK_LIKELY(count >= 0)) {
        *rest = (int64_t)((uint64_t)count % (uint64_t)unit);
        return (int64_t)((uint64_t)count / (uint64_t)unit);
    }
    *rest = unit - 1 - ~count % unit;
    return ~(~count / unit);
}

/* Two digits in the low bytes of a word. */
NOCK_INLINE uint64_t pair(uint32_t number) { return nock_digit_table[number] >> 16; }

NOCK_INLINE char *put_date(char *out, int64_t days) {
    int64_t day = days + EPOCH, year = 0;
    if (NOCK_UNLIKELY(day < 0 || day > 10000000))
        year = 400 * floor_divide(day, DAYS_IN_400_YEARS, &day);
    /* In quarter days, a century and a year each have a whole mean length. */
    uint32_t quarters = 4 * (uint32_t)day + 3, in_century = quarters % DAYS_IN_400_YEARS | 3;
    uint32_t day_of_year = in_century % 1461 / 4;
    /* From March on, months are 65536/2141 days long on average (Neri and Schneider). */
    uint32_t in_months = 2141 * day_of_year + 197913, month = in_months >> 16;
    uint32_t day_of_month = (in_months & 0xFFFF) / 2141 + 1, in_next_year = day_of_year >= 306;
    year += quarters / DAYS_IN_400_YEARS * 100 + in_century / 1461 + in_next_year;

    uint64_t magnitude = nock_magnitude(year);
    if (NOCK_UNLIKELY((uint64_t)year > 9999)) {
        *out++ = year < 0 ? '-' : '+';
        if (magnitude > 9999) out = nock_put_unsigned(out, magnitude / 10000);
        magnitude %= 10000;
    }
    nock_store_uint32(out, 0, nock_digit_table[magnitude] | (uint32_t)NOCK_ASCII_ZEROS);
    uint64_t digits = pair(month - 12 * in_next_year) << 8 | pair(day_of_month) << 32;
    nock_store_uint64(out + 4, 0, digits | nock_load_uint64("-00-00 ", 0));
    return out + 10;
}

char *nock_put_date(char *out, int64_t days) { return put_date(out, days); }

/* `seconds` is below 100 hours. */
NOCK_INLINE char *put_clock(char *out, uint32_t seconds, uint64_t fraction, nock_unit unit) {
    uint32_t minutes = seconds / 60;
    uint64_t digits = pair(minutes / 60) | pair(minutes % 60) << 24 | pair(seconds % 60) << 48;
    nock_store_uint64(out, 0, digits | nock_load_uint64("00:00:00", 0));
    if (unit == NOCK_SECOND) return out + 8;
    out[8] = '.';
    return nock_put_padded(out + 9, fraction, 3 * (int)unit);
}

NOCK_INLINE char *put_timestamp(char *out, int64_t count, nock_unit unit, int64_t per_second) {
    int64_t in_day;
    out = put_date(out, floor_divide(count, DAY * per_second, &in_day));
    *out++ = 'T';
    return put_clock(out, (uint32_t)((uint64_t)in_day / (uint64_t)per_second),
                     (uint64_t)in_day % (uint64_t)per_second, unit);
}

/* Each unit has its own copy, in which the divisions are by constants. */
char *nock_put_timestamp(char *out, int64_t count, nock_unit unit) {
    if (unit == NOCK_MICRO) return put_timestamp(out, count, NOCK_MICRO, 1000000);
    if (unit == NOCK_NANO) return put_timestamp(out, count, NOCK_NANO, 1000000000);
    if (unit == NOCK_MILLI) return put_timestamp(out, count, NOCK_MILLI, 1000);
    return put_timestamp(out, count, NOCK_SECOND, 1);
}

char *nock_put_time(char *out, int64_t count, nock_unit unit) {
    enum { HUNDRED_HOURS = 360000 };
    uint64_t magnitude = nock_magnitude(count), per_second = nock_powers_of_ten[3 * unit];
    uint64_t seconds = magnitude / per_second;
    out = nock_put_sign(out, count < 0);
    if (seconds >= HUNDRED_HOURS) out = nock_put_unsigned(out, seconds / HUNDRED_HOURS);
    return put_clock(out, (uint32_t)(seconds % HUNDRED_HOURS), magnitude % per_second, unit);
}

static char *put_seconds(char *out, uint64_t count, nock_unit unit) {
    uint64_t per_second = nock_powers_of_ten[3 * unit];
    out = nock_put_unsigned(out, count / per_second);
    if (count % per_second) {
        *out++ = '.';
        out = nock_put_padded(out, count % per_second, 3 * (int)unit);
        while (out[-1] == '0') out--;
    }
    *out++ = 'S';
    return out;
}

char *nock_put_duration(char *out, int64_t count, nock_unit unit) {
    out = nock_put_sign(out, count < 0);
    *out++ = 'P';
    *out++ = 'T';
    return put_seconds(out, nock_magnitude(count), unit);
}

/* The three parts do not convert into one another, so each keeps its own sign. */
char *nock_put_interval(char *out, int32_t months, int32_t days, int64_t nanoseconds) {
    *out++ = 'P';
    if (months) {
        out = nock_put_signed(out, months);
        *out++ = 'M';
    }
    if (days || (!months && !nanoseconds)) {
        out = nock_put_signed(out, days);
        *out++ = 'D';
    }
    if (!nanoseconds) return out;
    *out++ = 'T';
    return put_seconds(nock_put_sign(out, nanoseconds < 0), nock_magnitude(nanoseconds), NOCK_NANO);
}
