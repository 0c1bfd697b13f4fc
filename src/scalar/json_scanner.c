#include "scalar/json_scanner.h"

#include "base/unicode.h"

const char nock_json_too_deep[] = "arrays and objects are nested too deeply";
const char nock_json_half_pair[] = "this escape is half of a surrogate pair, not a character";

const char *nock_json_fault(nock_json_scanner *scanner, const char *at, const char *fault) {
    scanner->fault_at = at;
    scanner->fault = fault;
    return NULL;
}

/* Names the habits of other languages that people take for JSON. */
static const char *fault_of_token(const char *at, const char *otherwise) {
    if (*at == '\'') return "JSON puts text in double quotes, not single ones";
    if (*at == '/' || *at == '#') return "JSON has no comments";
    if (NOCK_JSON_HAS_WORD(at, "None") || NOCK_JSON_HAS_WORD(at, "True") ||
        NOCK_JSON_HAS_WORD(at, "False"))
        return "JSON writes null, true and false, in lower case";
    return otherwise;
}

const char *nock_json_fault_no_value(nock_json_scanner *scanner, const char *at) {
    const char *fault = *at == ']' ? "expected a value; no comma may stand before ']'"
                                   : fault_of_token(at, "expected a value");
    return nock_json_fault(scanner, at, fault);
}

/* Strings */

static const char short_escapes[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

/* The value of the four digits of a \u escape, or a negative number. */
static int32_t code_unit(const char *escape) {
    /* Each digit's value plus one. */
    static const int8_t values[256] = {
        ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,
        ['6'] = 7,  ['7'] = 8,  ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
        ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
        ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16};
    uint32_t unit = 0;
    for (int i = 2; i < 6; i++) unit = unit << 4 | (uint32_t)(values[(uint8_t)escape[i]] - 1);
    return unit > 0xFFFF ? -1 : (int32_t)unit;
}

static bool is_surrogate(int32_t unit) { return unit >= 0xD800 && unit <= 0xDFFF; }

NOCK_INLINE const char *scan_escape(nock_json_scanner *scanner, const char *at,
                                    uint32_t *character) {
    *character = (uint8_t)short_escapes[(uint8_t)at[1]];
    if (*character) return at + 2;
    if (at[1] != 'u')
        return nock_json_fault(scanner, at, "JSON has no such escape; write a backslash as two");
    int32_t unit = code_unit(at);
    if (unit < 0) return nock_json_fault(scanner, at, "\\u needs four hexadecimal digits");
    *character = (uint32_t)unit;
    if (!is_surrogate(unit)) return at + 6;
    int32_t second = NOCK_JSON_HAS_WORD(at + 6, "\\u") ? code_unit(at + 6) : -1;
    if (unit >= 0xDC00 || second < 0xDC00 || second > 0xDFFF) {
        *character = 0xFFFD;
        return scanner->allows_halves ? at + 6 : nock_json_fault(scanner, at, nock_json_half_pair);
    }
    *character = (uint32_t)(0x10000 + (unit - 0xD800) * 0x400 + (second - 0xDC00));
    return at + 12;
}

static const char *fault_control(nock_json_scanner *scanner, const char *at) {
    return nock_json_fault(scanner, at,
                           *at == '\n' || *at == '\r'
                               ? "the line ends inside a string; close it, or write \\n"
                               : "a control character in a string needs an escape, such as \\t");
}

const char *nock_json_scan_string_rest(nock_json_scanner *scanner, const char *at) {
    for (uint32_t character; at; at = scan_escape(scanner, at, &character)) {
        if (*at != '\\') at = nock_json_find_stop(at);
        if (*at != '\\') return *at == '"' ? at + 1 : fault_control(scanner, at);
    }
    return NULL;
}

const char *nock_json_read_string(nock_json_scanner *scanner, const char *at, char **out) {
    char *to = *out;
    for (at++;;) {
        uint32_t stops = nock_string_stop_bits(at), character;
        memcpy(to, at, NOCK_JSON_STEP);
        if (!stops) {
            to += NOCK_JSON_STEP;
            at += NOCK_JSON_STEP;
            continue;
        }
        to += nock_trailing_zeros(stops);
        at += nock_trailing_zeros(stops);
        if (*at != '\\') break;
        do {
            at = scan_escape(scanner, at, &character);
            if (!at) return NULL;
            to += nock_utf8_encode(character, (uint8_t *)to);
        } while (*at == '\\');
    }
    *out = to;
    return *at == '"' ? at + 1 : fault_control(scanner, at);
}

/* Numbers */

static int64_t count_digits(const char *at) {
    int64_t count = 0;
    while ((unsigned)(at[count] - '0') < 10) count++;
    return count;
}

const char *nock_json_scan_number(nock_json_scanner *scanner, const char *at,
                                  nock_json_number *number) {
    const char *start = at;
    *number = (nock_json_number){.negative = *at == '-'};
    at += number->negative;
    number->whole = count_digits(at);
    if (!number->whole) return nock_json_fault_no_value(scanner, start);
    if (*at == '0' && number->whole > 1)
        return nock_json_fault(scanner, start,
                               "a number has no leading zeros; put it in quotes to keep them");
    at += number->whole;
    if (*at == '.') {
        number->fraction = count_digits(++at);
        if (!number->fraction) return nock_json_fault(scanner, at, "expected a digit after '.'");
        at += number->fraction;
    }
    number->has_exponent = (*at | 0x20) == 'e';
    if (!number->has_exponent) return at;
    at += 1 + (at[1] == '+' || at[1] == '-');
    int64_t digits = count_digits(at);
    return digits ? at + digits : nock_json_fault(scanner, at, "expected an exponent's digits");
}

const char *nock_json_scan_non_finite(const char *at) {
    if (NOCK_JSON_HAS_WORD(at, "NaN")) return at + 3;
    at += *at == '-';
    return NOCK_JSON_HAS_WORD(at, "Infinity") ? at + 8 : NULL;
}

/* Arrays and objects */

const char *nock_json_scan_key(nock_json_scanner *scanner, const char *at, nock_bytes *key,
                               bool *has_escapes) {
    if (*at != '"')
        return nock_json_fault(scanner, at,
                               *at == '}' ? "expected a key; no comma may stand before '}'"
                                          : fault_of_token(at, "expected a key in double quotes"));
    const char *end = nock_json_scan_string(scanner, at, has_escapes);
    if (!end) return NULL;
    *key = (nock_bytes){at + 1, end - at - 2};
    end = nock_json_skip_space(end);
    return *end == ':' ? nock_json_skip_space(end + 1)
                       : nock_json_fault(scanner, end, "expected ':' after the key");
}

static const char *skip_items(nock_json_scanner *scanner, const char *at, int64_t levels) {
    if (levels <= 0) return nock_json_fault(scanner, at, nock_json_too_deep);
    char closer = *at == '{' ? '}' : ']';
    bool is_closed, has_escapes;
    at = nock_json_next_item(scanner, at + 1, closer, true, &is_closed);
    while (at && !is_closed) {
        nock_bytes key;
        if (closer == '}') at = nock_json_scan_key(scanner, at, &key, &has_escapes);
        if (at) at = nock_json_skip_value(scanner, at, levels - 1);
        if (at) at = nock_json_next_item(scanner, at, closer, false, &is_closed);
    }
    return at;
}

const char *nock_json_skip_value(nock_json_scanner *scanner, const char *at, int64_t levels) {
    bool has_escapes;
    if (*at == '"') return nock_json_scan_string(scanner, at, &has_escapes);
    if (*at == '{' || *at == '[') return skip_items(scanner, at, levels);
    nock_json_number number;
    const char *end = nock_json_scan_common_number(at, &number);
    if (end) return end;
    if (NOCK_JSON_HAS_WORD(at, "null") || NOCK_JSON_HAS_WORD(at, "true")) return at + 4;
    if (NOCK_JSON_HAS_WORD(at, "false")) return at + 5;
    end = nock_json_scan_non_finite(at);
    return end ? end : nock_json_scan_number(scanner, at, &number);
}

bool nock_json_is_one_value(nock_bytes text, int64_t levels) {
    const char *end = nock_json_skip_value(&(nock_json_scanner){.allows_halves = true},
                                           nock_json_skip_space(text.data), levels);
    return end && nock_json_skip_space(end) == text.data + text.size;
}
