/* Setting errors, with messages that are safe to print and cut to fit. */
#include "base/checked.h"
#include "base/unicode.h"
#include "os/error_text.h"

#include <nock/error.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE = sizeof(((nock_error *)NULL)->message), DRAFT = 4200, LEAST_PREFIX = 80 };
enum { DETAILS_PER_CODE = 100 };

/* Escapes `text` into `out`. What does not fit is cut from the middle, since a path ends with the
 * file's name and a message with its cause. */
static void fit(char *out, int64_t room, const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    int64_t size = (int64_t)strlen(text), left = 0, written = 0;
    char piece[8];
    int used;
    for (int64_t i = 0; i < size; i += used)
        left += nock_escape_character(bytes + i, size - i, piece, &used);
    bool cutting = false, must_cut = left >= room;
    for (int64_t i = 0; i < size; i += used) {
        int length = nock_escape_character(bytes + i, size - i, piece, &used);
        if (must_cut && written + length > room / 3) {
            memcpy(out + written, "...", 4);
            written += 3;
            cutting = true;
            must_cut = false;
        }
        cutting = cutting && written + left >= room;
        left -= length;
        if (cutting) continue;
        memcpy(out + written, piece, (size_t)length);
        written += length;
    }
    out[written] = '\0';
}

#define FORMAT_DRAFT(draft, format)                                                                \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (void)vsnprintf(draft, sizeof(draft), format, arguments);                                  \
        va_end(arguments);                                                                         \
    } while (0)

bool nock_fail(nock_error *err, int cause, const char *format, ...) {
    if (err->code) return false;
    char draft[DRAFT];
    FORMAT_DRAFT(draft, format);
    int code = cause < DETAILS_PER_CODE ? cause : cause / DETAILS_PER_CODE;
    err->code = code > NOCK_OK && code <= NOCK_NO_MEMORY ? (nock_code)code : NOCK_MISUSE;
    err->detail = cause < DETAILS_PER_CODE ? NOCK_NO_DETAIL : (nock_detail)cause;
    err->os_error = 0;
    fit(err->message, MESSAGE, draft);
    return false;
}

bool nock_fail_os(nock_error *err, int os_error, const char *format, ...) {
    if (err->code) return false;
    char draft[DRAFT];
    FORMAT_DRAFT(draft, format);
    nock_fail(err, NOCK_IO, "%s: %s", draft, nock_os_error_text(os_error));
    err->os_error = os_error;
    if (os_error == EPIPE) err->detail = NOCK_OUTPUT_CLOSED;
    return false;
}

bool nock_error_prefix(nock_error *err, const char *format, ...) {
    if (!err->code) return false;
    char draft[DRAFT], prefix[MESSAGE];
    FORMAT_DRAFT(draft, format);
    fit(prefix, nock_max(LEAST_PREFIX, MESSAGE - 2 - (int64_t)strlen(err->message)), draft);
    (void)snprintf(draft, sizeof draft, "%s: %s", prefix, err->message);
    fit(err->message, MESSAGE, draft);
    return false;
}
