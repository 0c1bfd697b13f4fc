/* One character as it stands inside a JSON string. */
#ifndef NOCK_SCALAR_JSON_CHARACTER_H
#define NOCK_SCALAR_JSON_CHARACTER_H

#include <nock/base.h>

/* nock_put_json_character() for anything but a quote or a backslash. */
char *nock_put_json_code_point(char *out, nock_bytes text, int *used);

/* Writes the first character of `text`, in at most 6 bytes, and sets `*used` to the bytes read.
 * Whatever a terminal would act on is escaped, and a byte that is not UTF-8 becomes U+FFFD. */
static inline char *nock_put_json_character(char *out, nock_bytes text, int *used) {
    char first = text.data[0];
    if (first != '"' && first != '\\') return nock_put_json_code_point(out, text, used);
    *used = 1;
    out[0] = '\\';
    out[1] = first;
    return out + 2;
}

#endif
