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

/** The cause of an error, where a program may want to act on it. Each is a case of one kind, and
 * its number divided by 100 is that nock_code. Later versions add more. */
typedef enum nock_detail {
    NOCK_NO_DETAIL = 0,

    NOCK_NO_SUCH_COLUMN = 101, /**< No column has the name, or several have. */
    NOCK_UNKNOWN_FILE_TYPE,    /**< An option or a suffix names a type that nock lacks. */
    NOCK_OUTPUT_EXISTS,        /**< The output was not to replace a file, and there is one. */
    NOCK_NOT_SEEKABLE,         /**< The input can be read only once, and in order. */
    NOCK_NEEDS_TYPE_CHOICE,    /**< Under simple types, a decimal column needs a choice. */

    NOCK_UNRECOGNISED_INPUT = 201, /**< The input is of no file type that nock reads. */
    NOCK_SCHEMA_DIFFERS,           /**< Columns differ in name, type or nullability. */
    NOCK_METADATA_DIFFERS,         /**< Metadata that gives values their meaning disagrees. */
    NOCK_SECOND_STREAM,            /**< What follows an end marker cannot be read on. */
    NOCK_CHECKSUM_DIFFERS,         /**< Bytes have changed since their checksum was made. */
    NOCK_INVALID_UTF8,             /**< Text is not UTF-8. */
    NOCK_NULL_NOT_ALLOWED,         /**< There is a null in a `not null` field. */
    NOCK_DICTIONARY_ORDER,         /**< Ordered dictionaries do not settle one order. */
    NOCK_INPUT_CHANGED,            /**< The input was rewritten or replaced while it was read. */
    NOCK_FIELD_MISSING, /**< An input lacks a column or struct field; `unify` fills in nulls. */
    NOCK_VALUE_DOES_NOT_FIT, /**< A cast or an append would change a value. */
    NOCK_MALFORMED_TEXT,     /**< CSV or JSON breaks the rules of its dialect. */
    NOCK_AMBIGUOUS_TEXT,     /**< Text can be read in several ways, so an option must choose. */

    NOCK_ENCRYPTED = 401, /**< The data is encrypted. */

    /** These are the members of nock_limits, in order. */
    NOCK_LIMIT_DEPTH = 501,
    NOCK_LIMIT_FIELDS,
    NOCK_LIMIT_METADATA_BYTES,
    NOCK_LIMIT_BATCH_BYTES,
    NOCK_LIMIT_EXPANDED_VALUES,
    NOCK_LIMIT_EXPANDED_BYTES,
    NOCK_LIMIT_COMPRESSION_RATIO,
    NOCK_LIMIT_ROW_BYTES,
    NOCK_DICTIONARY_FULL = 551, /**< The index type cannot count another entry. */

    NOCK_OUTPUT_LOCKED = 601, /**< Another writer has the file. */
    NOCK_OUTPUT_CLOSED        /**< Whatever read the pipe or socket has gone. */
} nock_detail;

/** The outcome of one or more calls. */
typedef struct nock_error {
    nock_code code;
    int os_error; /**< The `errno` behind a NOCK_IO, or 0. */
    /** The cause, after the file, batch, column path and row where they apply. It is one line of
     * valid UTF-8 in which control characters are escaped, so it is safe to print. */
    char message[500];
    nock_detail detail; /**< Tell errors apart by this and by `code`, never by the message. */
} nock_error;

/** Sets the error, unless it is set already, and returns false. Callbacks use this to fail.
 * `cause` is a nock_code, or a nock_detail, which sets its code too. */
NOCK_API NOCK_COLD bool nock_fail(nock_error *err, int cause, const char *format, ...)
    NOCK_PRINTF(3, 4);

/** The same with a plain message, for languages that cannot call a variadic function. */
NOCK_API bool nock_error_set(nock_error *err, int cause, const char *message);

/** Like nock_fail() for NOCK_IO; the system's text for `os_error` follows the message. */
NOCK_API NOCK_COLD bool nock_fail_os(nock_error *err, int os_error, const char *format, ...)
    NOCK_PRINTF(3, 4);

/** Puts a place and ": " before the message of an error that is set, and returns false. */
NOCK_API bool nock_error_prefix(nock_error *err, const char *format, ...) NOCK_PRINTF(2, 3);

/** Clears an error that has been dealt with, so that calls work again. */
NOCK_INLINE_API void nock_error_clear(nock_error *err);

/** A detail's name in lower case, such as "schema_differs"; NULL for NOCK_NO_DETAIL. */
NOCK_API const char *nock_detail_name(nock_detail detail);

#ifdef NOCK_HAS_INLINE_BODIES
#include <nock/inline/error.h>
#endif

NOCK_END_C
#endif
