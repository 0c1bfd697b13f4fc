/* What every test program includes: cmocka, assertions on errors, and seeded random numbers. */
#ifndef NOCK_TESTS_CHECK_H
#define NOCK_TESTS_CHECK_H

#include <nock/nock.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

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

/* splitmix64; the state is the seed. */
static inline uint64_t random_next(uint64_t *seed) {
    uint64_t z = *seed += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

static inline int64_t random_below(uint64_t *seed, int64_t bound) {
    return bound > 0 ? (int64_t)(random_next(seed) % (uint64_t)bound) : 0;
}

/* Runs `attempt` with its first allocation failing, then its second, and so on until it needs no
 * more. Each run must end with NOCK_NO_MEMORY or with success, and leak nothing. No nock object
 * may be made before the call and released during it, or the reverse. */
void fail_each_allocation(void (*attempt)(void *context, nock_error *err), void *context);

#endif
