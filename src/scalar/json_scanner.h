/* The JSON scanner: one function for each kind of token, which checks it and finds its end. It
 * builds nothing, so its users decide where the values go.
 *
 * The text is valid UTF-8, and NOCK_JSON_PADDING zero bytes follow it. No token holds a zero byte,
 * so the scanner needs no size. Each function takes the position of its token's first byte and
 * returns the position behind the token, or NULL once it has noted a fault in the scanner. */
#ifndef NOCK_SCALAR_JSON_SCANNER_H
#define NOCK_SCALAR_JSON_SCANNER_H

#include "simd/json_bytes.h"

enum { NOCK_JSON_PADDING = 64 };

typedef struct nock_json_scanner {
    const char *fault_at;
    const char *fault;  /* a sentence without a full stop; it stays NULL for well-formed text */
    bool allows_halves; /* half of a surrogate pair is read as U+FFFD, and is no fault */
} nock_json_scanner;

/* The fault of a value that has more levels than its reader allows. */
extern const char nock_json_too_deep[];
extern const char nock_json_half_pair[];

/* Notes a fault and returns NULL. */
NOCK_COLD const char *nock_json_fault(nock_json_scanner *scanner, const char *at,
                                      const char *fault);

/* Notes that no value starts at `at`, with the likely reason. */
NOCK_COLD const char *nock_json_fault_no_value(nock_json_scanner *scanner, const char *at);

NOCK_INLINE bool nock_json_is_space(char c) {
    return (uint8_t)c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

NOCK_INLINE const char *nock_json_skip_space(const char *at) {
    while (nock_json_is_space(*at)) at++;
    return at;
}

/* Whether the text goes on with `word`, which is a string literal. */
#define NOCK_JSON_HAS_WORD(at, word) (memcmp(at, word, sizeof(word) - 1) == 0)

/* Strings */

/* The first quote, backslash or control character from `at` on. */
NOCK_INLINE const char *nock_json_find_stop(const char *at) {
    uint32_t stops;
    while (!(stops = nock_string_stop_bits(at))) at += NOCK_JSON_STEP;
    return at + nock_trailing_zeros(stops);
}

/* nock_json_scan_string() from a position inside the string. */
const char *nock_json_scan_string_rest(nock_json_scanner *scanner, const char *at);

/* A string, with its quotes. Half of a surrogate pair is a fault, as UTF-8 cannot hold it. */
NOCK_INLINE const char *nock_json_scan_string(nock_json_scanner *scanner, const char *at,
                                              bool *has_escapes) {
    at = nock_json_find_stop(at + 1);
    *has_escapes = *at != '"';
    return NOCK_LIKELY(*at == '"') ? at + 1 : nock_json_scan_string_rest(scanner, at);
}

/* The same, and writes its characters from `*out` on, which it moves to their end. That needs room
 * for the string as it is written, and NOCK_JSON_STEP bytes more. */
const char *nock_json_read_string(nock_json_scanner *scanner, const char *at, char **out);

/* Numbers */

typedef struct nock_json_number {
    int64_t whole, fraction; /* how many digits stand before and behind the point */
    bool negative, has_exponent;
} nock_json_number;

NOCK_INLINE bool nock_json_starts_number(char c) { return (unsigned)(c - '0') < 10 || c == '-'; }

/* Scans most numbers without a branch on their length. It returns NULL, and notes no fault, for
 * one that is long or has an exponent, and for anything that is not a number. */
NOCK_INLINE const char *nock_json_scan_common_number(const char *at, nock_json_number *number) {
    bool negative = *at == '-';
    uint64_t others = (nock_non_digit_bits(at) ^ negative) | UINT64_C(3) << NOCK_JSON_STEP;
    int64_t point = nock_trailing_zeros(others), whole = point - negative;
    bool has_point = at[point] == '.';
    int64_t size = nock_trailing_zeros(others & (others - has_point));
    int64_t fraction = size - point - has_point;
    *number = (nock_json_number){whole, fraction, negative, false};
    bool is_odd = (whole == 0) | ((at[negative] == '0') & (whole > 1)) | (fraction < has_point) |
                  (size >= NOCK_JSON_STEP) | ((at[size] | 0x20) == 'e');
    return NOCK_UNLIKELY(is_odd) ? NULL : at + size;
}

const char *nock_json_scan_number(nock_json_scanner *scanner, const char *at,
                                  nock_json_number *number);

/* NaN, Infinity or -Infinity, which Python writes although JSON has no such words. Returns NULL,
 * and notes no fault, if there is none of them. */
const char *nock_json_scan_non_finite(const char *at);

/* Arrays and objects */

/* Given the position behind an opening bracket or behind an item, finds the next item of an array
 * or object. If there is none, it sets `*is_closed` and returns the position behind `closer`. */
NOCK_INLINE const char *nock_json_next_item(nock_json_scanner *scanner, const char *at, char closer,
                                            bool is_first, bool *is_closed) {
    at = nock_json_skip_space(at);
    *is_closed = *at == closer;
    if (*is_closed) return at + 1;
    if (is_first) return at;
    if (NOCK_LIKELY(*at == ',')) return nock_json_skip_space(at + 1);
    return nock_json_fault(scanner, at,
                           closer == ']' ? "expected ',' or ']'" : "expected ',' or '}'");
}

/* A key, its colon and the space behind that. `*key` is what stands between the quotes. */
const char *nock_json_scan_key(nock_json_scanner *scanner, const char *at, nock_bytes *key,
                               bool *has_escapes);

/* Any value, with up to `levels` levels of arrays and objects. It allows the non-finite words, and
 * does not look for repeated keys. */
const char *nock_json_skip_value(nock_json_scanner *scanner, const char *at, int64_t levels);

/* Whether the text is such a value, with nothing but space around it. */
bool nock_json_is_one_value(nock_bytes text, int64_t levels);

#endif
