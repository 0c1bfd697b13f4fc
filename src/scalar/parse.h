/* Reading one value from text. These read what scalars.h writes, in any locale, and touch no byte
 * outside the text. White space around it is ignored. Call nock_digits_prepare() first. */
#ifndef NOCK_SCALAR_PARSE_H
#define NOCK_SCALAR_PARSE_H

#include "scalar/digits.h"

#include <nock/values.h>

/* How a value fits its type. The first three have stored a result. */
typedef enum nock_fit {
    NOCK_FITS,
    NOCK_ROUNDED_DOWN, /* the result is less than the value */
    NOCK_ROUNDED_UP,
    NOCK_TOO_LOW,
    NOCK_TOO_HIGH,
    NOCK_MALFORMED
} nock_fit;

static inline bool nock_fit_is_accepted(nock_fit fit, bool round) {
    return fit == NOCK_FITS || (round && fit <= NOCK_ROUNDED_UP);
}

/* Numbers are written as "-12", "+12.50", ".5" or "1e-3", round to nearest with ties to even, and
 * are stored in `width` bytes as Arrow stores them. */

nock_fit nock_parse_integer(nock_bytes text, bool is_signed, int width, void *out);

/* Stores the number times ten to the `scale`. `precision` is at most 76. */
nock_fit nock_parse_decimal(nock_bytes text, int32_t precision, int32_t scale, int width,
                            void *out);

/* Also reads "nan", "inf" and "infinity" in any case. A float stands for every numeral that is
 * nearest to it, so only a plain integer that it cannot hold is reported as rounded. */
nock_fit nock_parse_float(nock_bytes text, int width, void *out);

/* "true" or "false" in any case, "1" or "0". Stores a byte. */
nock_fit nock_parse_bool(nock_bytes text, uint8_t *out);

/* Above 15 for a character that is no hexadecimal digit. */
static inline unsigned nock_hex_value(char c) {
    unsigned digit = (unsigned)(c - '0'), letter = (unsigned)((c | 0x20) - 'a');
    return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

/* 32 hexadecimal digits, with the four usual hyphens or none. */
nock_fit nock_parse_uuid(nock_bytes text, uint8_t out[16]);

/* "2024-02-29", which may go on with "T" or a space, a time of day, and "Z" or an offset such as
 * "+01:00". The result is in UTC if there is an offset. These three round down. */
nock_fit nock_parse_timestamp(nock_bytes text, nock_unit unit, int64_t *count);
nock_fit nock_parse_date(nock_bytes text, int64_t *days);

/* "12:34", "12:34:56" or "12:34:56.789", within one day. */
nock_fit nock_parse_time(nock_bytes text, nock_unit unit, int64_t *count);

/* ISO 8601, such as "PT90S" or "-P1DT2H0.5S"; a duration has no years or months. */
nock_fit nock_parse_duration(nock_bytes text, nock_unit unit, int64_t *count);
nock_fit nock_parse_interval(nock_bytes text, nock_interval *interval);

#endif
