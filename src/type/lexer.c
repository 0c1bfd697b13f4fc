#include "type/lexer.h"

#include "base/unicode.h"

#include "base/vector.h"

#include <stdio.h>
#include <stdlib.h>

#define SPACE " \t\r\n\v\f"
#define DIGITS "0123456789"

static const char *behind_space(const char *at) { return at + strspn(at, SPACE); }

char nock_lex_peek(nock_lexer *s) { return *behind_space(s->at); }

bool nock_lex_mark(nock_lexer *s, char mark) {
    if (s->err->code || nock_lex_peek(s) != mark) return false;
    s->at = behind_space(s->at) + 1;
    return true;
}

/* Not the <ctype.h> calls: in a Turkish locale, the I of INT8 has no lower case. */
static char lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c + 32) : c; }

nock_bytes nock_lex_word(nock_lexer *s) {
    const char *start = behind_space(s->at), *end = start;
    if (s->err->code) return (nock_bytes){start, 0};
    while ((lower(*end) >= 'a' && lower(*end) <= 'z') || (*end >= '0' && *end <= '9') ||
           *end == '_' || (*end & 0x80))
        end++;
    s->at = end;
    return (nock_bytes){start, end - start};
}

bool nock_word_is(nock_bytes word, const char *keyword) {
    for (int64_t i = 0; i < word.size; i++)
        if (lower(word.data[i]) != keyword[i]) return false;
    return !keyword[word.size];
}

bool nock_lex_keyword(nock_lexer *s, const char *keyword) {
    const char *before = s->at;
    if (nock_word_is(nock_lex_word(s), keyword)) return true;
    s->at = before;
    return false;
}

bool nock_lex_fail(nock_lexer *s, const char *what) {
    if (s->err->code) return false;
    s->fault = behind_space(s->at);
    if (!*s->fault) return nock_fail(s->err, NOCK_INVALID, "expected %s but the text ends", what);
    int64_t size = nock_max(1, nock_min(nock_lex_word(s).size, 60));
    return nock_fail(s->err, NOCK_INVALID, "expected %s but found \"%.*s\"", what, (int)size,
                     s->fault);
}

bool nock_lex_expect(nock_lexer *s, char mark) {
    return nock_lex_mark(s, mark) || nock_lex_fail(s, (char[]){'"', mark, '"', '\0'});
}

int32_t nock_lex_number(nock_lexer *s, const char *what) {
    const char *start = behind_space(s->at);
    char *end;
    long long number = strtoll(start, &end, 10);
    if (end == start) nock_lex_fail(s, what);
    if (s->err->code) return 0;
    s->at = end;
    if (number >= INT32_MIN && number <= INT32_MAX) return (int32_t)number;
    s->fault = start;
    nock_fail(s->err, NOCK_INVALID, "%s must fit in 32 bits", what);
    return 0;
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

/* The closing quote of quoted text, or the end of the text if there is none. */
static const char *closing_quote(const char *opening) {
    const char *at = opening + 1;
    while (*at && *at != *opening) at += *at == '\\' && at[1] ? 2 : 1;
    return at;
}

static const char *bare_end(const char *start, const char *stops) {
    const char *end = start;
    while (*end && !strchr(",<>[]()\"\r\n", *end) && !strchr(stops, *end)) end++;
    while (end > start && strchr(SPACE, end[-1])) end--;
    return end;
}

bool nock_lex_sees_name(nock_lexer *s) {
    const char *start = behind_space(s->at);
    return is_quote(*start) || *behind_space(bare_end(start, ":")) == ':';
}

static int32_t hex_value(const char *digits, int count) {
    char copy[5];
    snprintf(copy, (size_t)count + 1, "%.4s", digits);
    if ((int)strspn(copy, DIGITS "abcdefABCDEF") < count) return -1;
    return (int32_t)strtol(copy, NULL, 16);
}

/* Decodes the escape behind a backslash at `*at` into `out`; returns its size, or 0 if unknown. */
static int unescape(const char **at, uint8_t *out) {
    static const char letters[] = "ntr\\\"'", meanings[] = "\n\t\r\\\"'";
    char kind = (*at)[1];
    const char *letter = strchr(letters, kind);
    int digits = kind == 'x' ? 2 : kind == 'u' ? 4 : 0;
    int32_t c = digits ? hex_value(*at + 2, digits) : letter ? meanings[letter - letters] : -1;
    if (c < 0 || (c >= 0xD800 && c <= 0xDFFF)) return 0;
    *at += 2 + digits;
    if (kind == 'u') return nock_utf8_encode((uint32_t)c, out);
    out[0] = (uint8_t)c;
    return 1;
}

static nock_bytes scan_quoted(nock_lexer *s, const char *opening) {
    const char *end = closing_quote(opening);
    s->at = opening;
    if (!*end) nock_fail(s->err, NOCK_INVALID, "this quote is never closed");
    /* No escape is shorter than what it stands for. */
    uint8_t *text = nock_alloc(end - opening, s->err);
    if (!text) return (nock_bytes){0};
    int64_t size = 0;
    for (s->at++; s->at < end;) {
        if (*s->at != '\\') {
            text[size++] = (uint8_t)*s->at++;
            continue;
        }
        int added = unescape(&s->at, text + size);
        if (!added) {
            nock_free(text);
            nock_fail(s->err, NOCK_INVALID, "unknown escape; write a backslash as two");
            return (nock_bytes){0};
        }
        size += added;
    }
    s->at++;
    text[size] = '\0';
    return (nock_bytes){(char *)text, size};
}

nock_bytes nock_lex_text(nock_lexer *s, const char *stops, const char *what) {
    const char *start = behind_space(s->at);
    if (s->err->code) return (nock_bytes){0};
    if (is_quote(*start)) return scan_quoted(s, start);
    nock_bytes bare = {start, bare_end(start, stops) - start};
    if (!bare.size) nock_lex_fail(s, what);
    s->at = start + bare.size;
    char *copy = nock_copy_text(bare, s->err);
    return (nock_bytes){copy, copy ? bare.size : 0};
}

void nock_lex_locate_error(const nock_lexer *s, const char *subject) {
    long long line = 1, character = 1;
    for (const char *at = s->text; at < (s->fault ? s->fault : s->at); at++) {
        line += *at == '\n';
        character = *at == '\n' ? 1 : character + ((*at & 0xC0) != 0x80);
    }
    if (line > 1)
        nock_error_prefix(s->err, "%s, line %lld, character %lld", subject, line, character);
    else
        nock_error_prefix(s->err, "%s, character %lld", subject, character);
}
