/** @file
 * Errors.
 *
 * The caller owns a zeroed `nock_error` and passes its address, never NULL, to each call. The
 * first error sticks: a later call given that error does nothing and returns NULL or false, so a
 * program can run a whole job and check once. The library never aborts, exits or prints.
 */
#ifndef NOCK_ERROR_H
#define NOCK_ERROR_H

#include <nock/base.h>

NOCK_BEGIN_C

/** The kind of an error. */
typedef enum nock_code {
    NOCK_OK = 0,
    NOCK_MISUSE,      /**< The caller asked for something that cannot be done. */
    NOCK_INVALID,     /**< The data breaks the Arrow format or does not fit its type. */
    NOCK_TRUNCATED,   /**< The input ends early. */
    NOCK_UNSUPPORTED, /**< The data may be valid, but this build cannot handle it. */
    NOCK_LIMIT,       /**< A size passed one of the limits, or what its type can count. */
    NOCK_IO,          /**< The system or a callback failed; see `os_error`. */
    NOCK_NO_MEMORY
} nock_code;

/** The outcome of one or more calls. */
typedef struct nock_error {
    nock_code code;
    int os_error; /**< The `errno` behind a NOCK_IO, or 0. */
    /** The cause, after the file, batch, column path and row where they apply. It is one line of
     * valid UTF-8 in which control characters are escaped, so it is safe to print. */
    char message[504];
} nock_error;

/** Sets the error, unless it is set already, and returns false. Callbacks use this to fail. */
NOCK_API NOCK_COLD bool nock_fail(nock_error *err, nock_code code, const char *format, ...)
    NOCK_PRINTF(3, 4);

/** Like nock_fail() for NOCK_IO; the system's text for `os_error` follows the message. */
NOCK_API NOCK_COLD bool nock_fail_os(nock_error *err, int os_error, const char *format, ...)
    NOCK_PRINTF(3, 4);

/** Puts a place and ": " before the message of an error that is set, and returns false. */
NOCK_API bool nock_error_prefix(nock_error *err, const char *format, ...) NOCK_PRINTF(2, 3);

/** Clears an error that has been dealt with, so that calls work again. */
static inline void nock_error_clear(nock_error *err) {
    err->code = NOCK_OK;
    err->os_error = 0;
    err->message[0] = '\0';
}

NOCK_END_C
#endif
