/* From a field as it is written, with quotes and escapes, to its value. */
#ifndef NOCK_CSV_READ_QUOTES_H
#define NOCK_CSV_READ_QUOTES_H

#include "simd/fields.h"

static inline bool nock_csv_starts_with_quote(nock_bytes field, char quote) {
    return quote && field.size && *field.data == quote;
}

/* For a field that starts with a quote: where that closes, or the field's size if it does not. */
int64_t nock_csv_closing_quote(nock_bytes field, const nock_field_scan *scan);

/* Whether only spaces follow the quote that closes at `closing`. If more does, as in
 * `"Weird Al" Yankovic`, the field is not a quoted one, and its quotes are part of its value. */
bool nock_csv_ends_at_quote(nock_bytes field, int64_t closing);

/* Copies the field's value to `out`, which has room for the field, and returns its size. */
int64_t nock_csv_unquote(nock_bytes field, const nock_field_scan *scan, char *out);

#endif
