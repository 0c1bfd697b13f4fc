/* Rewriting numbers, dates and times as people spell them into the plain forms that src/scalar
 * parses. Each call reports the traits of the spelling, from which a column's type follows. */
#ifndef NOCK_TEXT_READ_SPELLING_H
#define NOCK_TEXT_READ_SPELLING_H

#include "text/read/rules.h"

/* So many bytes behind a block of text, and behind each value, can be read. */
enum { NOCK_TEXT_SLACK = 128 };

enum {
    NOCK_HAS_POINT = 1 << 0,
    NOCK_POINT_IS_DECIMAL = 1 << 1, /* it cannot be a thousands separator */
    NOCK_HAS_COMMA = 1 << 2,
    NOCK_COMMA_IS_DECIMAL = 1 << 3,
    NOCK_HAS_THOUSANDS = 1 << 4, /* separators, though no decimal mark was given */
    NOCK_HAS_DIGITS = 1 << 5,
    NOCK_HAS_EXPONENT = 1 << 6,
    NOCK_NOT_FINITE = 1 << 7,
    NOCK_BEYOND_INT64 = 1 << 8,
    NOCK_BEYOND_FLOAT64 = 1 << 9, /* an integer that float64 would change */
    NOCK_LONG_FRACTION = 1 << 10, /* digits that no float64 has */
    NOCK_NOT_A_DATE = 1 << 11,    /* a number that does not match the date format too */
    NOCK_DAY_FIRST = 1 << 12,
    NOCK_MONTH_FIRST = 1 << 13,
    NOCK_DAY_OR_MONTH_FIRST = 1 << 14,
    NOCK_HAS_CLOCK = 1 << 15,
    NOCK_HAS_ZONE = 1 << 16,
    NOCK_HAS_NO_ZONE = 1 << 17,
    NOCK_BEYOND_NANOSECONDS = 1 << 18, /* outside the years that int64 nanoseconds reach */
    NOCK_SHORT_YEAR = 1 << 19          /* of two digits */
};

/* A value in its plain form. `text` may point into `room`, so the struct is not to be copied. */
typedef struct nock_plain_text {
    nock_bytes text;
    uint32_t traits;
    char room[160];
} nock_plain_text;

/* Each returns whether the text, which has no spaces around it, is spelled like such a value. What
 * is doubtful is rewritten in the likelier way, and the traits show the doubt. */
bool nock_respell_number(nock_bytes text, const nock_text_rules *rules, nock_plain_text *plain);

/* Whether a plain numeral is a code with a leading zero, or a phone number. */
bool nock_is_code(nock_bytes numeral);

/* The parser still has to check the ranges of these. `column_traits` settles day against month. */
bool nock_respell_date(nock_bytes text, uint32_t column_traits, nock_plain_text *plain);
bool nock_respell_by_format(nock_bytes text, const char *format, nock_plain_text *plain);
bool nock_respell_time(nock_bytes text, nock_plain_text *plain);

/* Words such as `t` and `no`, which are bools only where that type is given. */
bool nock_respell_bool(nock_bytes text, nock_plain_text *plain);

/* Texts that point into the struct, which is thus not to be copied. */
typedef struct nock_plain_dates {
    nock_texts texts;
    uint32_t starts[NOCK_MANY_TEXTS], ends[NOCK_MANY_TEXTS];
    char room[NOCK_MANY_TEXTS][NOCK_TEXT_REACH];
} nock_plain_dates;

/* If the column's traits show whether the day comes first, returns texts in which each date such as
 * 31.01.2024 or 01/31/2024 is in ISO order, before whatever follows it; the others become empty.
 * Otherwise it returns `texts`. The parser still has to check all of them. */
const nock_texts *nock_reorder_dates(const nock_texts *texts, uint32_t column_traits,
                                     nock_plain_dates *plain);

/* The slower way for dates of any spelling. It returns the plain forms of the `wanted` texts that
 * have no traits but the `allowed` ones, and the others as empty. It returns NULL instead where the
 * result would be no quicker to parse than each text alone. */
const nock_texts *nock_respell_dates(const nock_texts *texts, uint64_t wanted, uint32_t allowed,
                                     nock_plain_dates *plain);

/* Fails unless nock_respell_by_format() can use the format. */
bool nock_check_date_format(const char *format, nock_error *err);

/* Whether values with these traits between them can be read in more than one way. */
static inline bool nock_numbers_are_ambiguous(uint32_t traits) {
    if (traits & NOCK_HAS_THOUSANDS) return true;
    if (traits & NOCK_HAS_POINT)
        return traits & NOCK_HAS_COMMA || !(traits & NOCK_POINT_IS_DECIMAL);
    return traits & NOCK_HAS_COMMA && !(traits & NOCK_COMMA_IS_DECIMAL);
}

static inline bool nock_dates_are_ambiguous(uint32_t traits) {
    bool day = traits & NOCK_DAY_FIRST, month = traits & NOCK_MONTH_FIRST;
    return traits & NOCK_SHORT_YEAR || (day == month && (day || traits & NOCK_DAY_OR_MONTH_FIRST));
}

#endif
