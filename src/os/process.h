/* What the system knows of this process. */
#ifndef NOCK_OS_PROCESS_H
#define NOCK_OS_PROCESS_H

#include <nock/base.h>

#include <stdatomic.h>

/* A forked child has another id than its parent. This is async-signal-safe. */
int64_t nock_process_id(void);

/* On Windows the program goes on while Ctrl-C is handled on another thread, so there this waits a
 * few seconds at most for `busy` to be zero. A signal's handler may have interrupted the very
 * thread that is busy, so elsewhere it returns at once. */
void nock_handler_await(const atomic_int *busy);

/* Bits that another process cannot predict. */
uint64_t nock_random_bits(void);

/* How many processors the process may run on, or 0 if that is unknown. */
int nock_allowed_processors(void);

#endif
