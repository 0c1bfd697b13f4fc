/* What the system knows of this process. */
#ifndef NOCK_OS_PROCESS_H
#define NOCK_OS_PROCESS_H

#include <nock/base.h>

/* A forked child has another id than its parent. This is async-signal-safe. */
int64_t nock_process_id(void);

/* Bits that another process cannot predict. */
uint64_t nock_random_bits(void);

/* How many processors the process may run on, or 0 if that is unknown. */
int nock_allowed_processors(void);

#endif
