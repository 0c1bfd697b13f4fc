#include "csv/read/quotes.h"

#include "text/read/rules.h"

/* The first quote or escape from `at` on, or else the end of the text. */
static int64_t find_special(nock_bytes text, int64_t at, char quote, bool has_escapes) {
    if (has_escapes) {
        while (at < text.size && text.data[at] != '\\' && (!quote || text.data[at] != quote)) at++;
        return at;
    }
    const char *found = memchr(text.data + at, quote, (size_t)(text.size - at));
    return found ? found - text.data : text.size;
}

int64_t nock_csv_closing_quote(nock_bytes field, const nock_field_scan *scan) {
    char quote = (char)scan->quote;
    for (int64_t at = 1; at < field.size; at += 2) {
        if ((at = find_special(field, at, quote, scan->escapes)) == field.size) break;
        if (field.data[at] == quote && (at + 1 == field.size || field.data[at + 1] != quote))
            return at;
    }
    return field.size;
}

bool nock_csv_ends_at_quote(nock_bytes field, int64_t closing) {
    return closing < field.size &&
           !nock_without_spaces((nock_bytes){field.data + closing + 1, field.size - closing - 1})
                .size;
}

/* What a letter stands for behind a backslash, as MySQL and PostgreSQL write them. */
static char unescaped(char c) {
    static const char letters[] = "0bfnrtvZ", controls[] = "\0\b\f\n\r\t\v\x1A";
    const char *letter = c ? strchr(letters, c) : NULL;
    if (letter) return controls[letter - letters];
    return c;
}

/* Copies a text in which each `quote` is doubled or escaped. */
static int64_t resolve(nock_bytes text, char quote, int escapes, char *out) {
    char *end = out;
    for (int64_t at = 0; at < text.size; at += 2) {
        int64_t special = find_special(text, at, quote, escapes);
        if (special + 1 >= text.size) special = text.size;
        memcpy(end, text.data + at, (size_t)(special - at));
        end += special - at;
        if ((at = special) == text.size) break;
        char next = text.data[at + 1];
        if (text.data[at] == '\\' && escapes == NOCK_ESCAPES_ALL)
            next = unescaped(next);
        else if (next != quote && next != '\\')
            *end++ = '\\';
        *end++ = next;
    }
    return end - out;
}

int64_t nock_csv_unquote(nock_bytes field, const nock_field_scan *scan, char *out) {
    char quote = (char)scan->quote;
    if (nock_csv_starts_with_quote(field, quote)) {
        int64_t closing = nock_csv_closing_quote(field, scan);
        if (nock_csv_ends_at_quote(field, closing))
            return resolve((nock_bytes){field.data + 1, closing - 1}, quote, scan->escapes, out);
    }
    if (scan->escapes == NOCK_ESCAPES_ALL) return resolve(field, 0, scan->escapes, out);
    if (field.size) memcpy(out, field.data, (size_t)field.size);
    return field.size;
}
