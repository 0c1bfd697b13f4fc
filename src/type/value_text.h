/* One value of a flat type to and from the text of docs/text.md, and the errors for one that does
 * not fit. A value is the bytes that Arrow stores; a bool is a byte of 0 or 1. Call
 * nock_digits_prepare() first. */
#ifndef NOCK_TYPE_VALUE_TEXT_H
#define NOCK_TYPE_VALUE_TEXT_H

#include "scalar/parse.h"
#include "scalar/scalars.h"
#include "simd/texts.h"
#include "type/type.h"

enum { NOCK_VALUE_ROOM = 32 };

/* Whether the type's own extension makes its values UUIDs. */
bool nock_type_is_uuid(const nock_type *type);

/* Whether the calls below take the type: a bool, number, date, time, timestamp, duration, interval
 * or UUID. */
static inline bool nock_has_value_text(const nock_type *type) {
    return (type->id >= NOCK_BOOL && type->id <= NOCK_INTERVAL_MONTH_DAY_NANO) ||
           (type->id == NOCK_FIXED_SIZE_BINARY && nock_type_is_uuid(type));
}

/* A type's parser stores as many bytes as a value has. */
typedef nock_fit nock_value_parser(const nock_type *type, nock_bytes text, void *out);
nock_value_parser *nock_parser_of(const nock_type *type);

/* What may differ from the plain forms below. */
typedef struct nock_plain_style {
    bool has_decimal_comma; /* in place of the point */
    bool has_any_case;      /* in bools */
} nock_plain_style;

/* Stores a value for each of the texts, and returns a bit for each that it has read exactly. The
 * others are stored as zero, and are left to the type's parser. It takes only these plain forms,
 * and may leave any of them too:
 *
 *     bool       true, false
 *     integer    -12, without a plus, a leading zero or "-0"
 *     float      the same, or -12.50; decimals too
 *     date32     2024-02-29
 *     timestamp  2024-02-29T12:34:56.789, or with a space for the T, or without the fraction.
 *                It ends in Z, +01, +0130 or +01:30 exactly if the type has a zone. */
uint64_t nock_parse_many_as(const nock_type *type, const nock_texts *texts, nock_plain_style style,
                            void *out);

static inline uint64_t nock_parse_many(const nock_type *type, const nock_texts *texts, void *out) {
    return nock_parse_many_as(type, texts, (nock_plain_style){0}, out);
}

/* For each timestamp in a plain form with a zone, sets where its offset starts and how far it is
 * ahead of UTC. Any other text gets its start as its end. Returns whether any offset is not 0. */
bool nock_cut_offsets(const nock_texts *texts, uint32_t *ends, int32_t *seconds);

/* A type's printer needs NOCK_SCALAR_ROOM bytes at `out`, and returns the end of its text. */
typedef char *nock_value_printer(char *out, const nock_type *type, const uint8_t *value);
nock_value_printer *nock_printer_of(const nock_type *type);

/* No value of the type has a longer text. */
int nock_longest_text(const nock_type *type);

/* For a date, time, timestamp or duration. */
static inline int64_t nock_nanoseconds_in_unit(const nock_type *type) {
    if (type->id == NOCK_DATE32) return INT64_C(86400000000000);
    return (int64_t)nock_powers_of_ten[9 - 3 * (type->id == NOCK_DATE64 ? NOCK_MILLI : type->unit)];
}

/* Stores an interval as one of the three types, if that has a place for each of its parts. */
bool nock_store_interval(const nock_type *type, nock_interval interval, void *out);

/* Fails with NOCK_VALUE_DOES_NOT_FIT, saying what is wrong with the value and what would work.
 * `can_round` is whether the caller has an option for rounding. */
bool nock_fail_misfit(nock_error *err, nock_fit fit, nock_bytes text, const nock_type *type,
                      bool can_round);

#endif
