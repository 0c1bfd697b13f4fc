/* What every test program includes: cmocka, assertions on errors, seeded random numbers, POSIX. */
#ifndef NOCK_TESTS_CHECK_H
#define NOCK_TESTS_CHECK_H

#include "support/numbers.h"
#include "support/posix.h"

#include <nock/nock.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#if NOCK_WASI
#undef skip
#define skip() skip_without("what it has just said")
#define TEST(name)                                                                                 \
    static void name##_body(void **state);                                                         \
    static void name(void **state) { run_skippable(name##_body, state); }                          \
    static void name##_body(void **state __attribute__((unused)))
#else
#define TEST(name) static void name(void **state __attribute__((unused)))
#endif

#define assert_ok(err)                                                                             \
    do {                                                                                           \
        if ((err).code) fail_msg("unexpected error: %s", (err).message);                           \
    } while (0)

/* Asserts the code and a part of the message, then clears the error. */
#define assert_error(err, expected_code, text)                                                     \
    do {                                                                                           \
        if ((err).code != (expected_code) || !strstr((err).message, text))                         \
            fail_msg("expected error %d with \"%s\", got %d: %s", expected_code, text, (err).code, \
                     (err).message);                                                               \
        nock_error_clear(&(err));                                                                  \
    } while (0)

/* Runs `attempt` with its first allocation failing, then its second, and so on until it needs no
 * more. Each run must end with NOCK_NO_MEMORY or with success, and leak nothing. No nock object
 * may be made before the call and released during it, or the reverse. */
void fail_each_allocation(void (*attempt)(void *context, nock_error *err), void *context);

#endif
