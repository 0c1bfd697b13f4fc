#include "type/path.h"
#include "base/unicode.h"

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_SIZE = 2048, LONGEST_NAME = 200 };

/* Returns the bytes written, which are none if no level has a field. */
static int print_path(char location[TEXT_SIZE], const nock_path *path) {
    if (!path) return 0;
    int size = print_path(location, path->parent);
    if (!path->field) return size;
    nock_bytes name = nock_field_given_name(path->field);
    if (!name.size) name = nock_string("\"\"");
    int added = snprintf(location + size, (size_t)(TEXT_SIZE - size), "%s%.*s",
                         size ? "." : "column ", (int)nock_min(name.size, LONGEST_NAME), name.data);
    return (int)nock_min(size + added, TEXT_SIZE - 1);
}

bool nock_error_locate(nock_error *err, const nock_path *path, int64_t row) {
    char location[TEXT_SIZE];
    if (!print_path(location, path))
        return row >= 0 && nock_error_prefix(err, "row %lld", (long long)row);
    if (row < 0) return nock_error_prefix(err, "%s", location);
    return nock_error_prefix(err, "%s, row %lld", location, (long long)row);
}

bool nock_fail_at(nock_error *err, int cause, const nock_path *path, int64_t row,
                  const char *format, ...) {
    if (err->code) return false;
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    nock_fail(err, cause, "%s", text);
    return nock_error_locate(err, path, row);
}

bool nock_fail_utf8(nock_error *err, const nock_path *path, int64_t row, nock_bytes text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    int64_t at = 0;
    for (uint32_t code_point;;) {
        int used = nock_utf8_decode(bytes + at, text.size - at, &code_point);
        if (!used || at + used == text.size) break;
        at += used;
    }
    return nock_fail_at(err, NOCK_INVALID_UTF8, path, row,
                        "invalid UTF-8 at byte %lld of %lld (0x%02X)", (long long)at,
                        (long long)text.size, bytes[at]);
}
