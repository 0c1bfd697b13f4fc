/* The pool behind large allocations. */
#ifndef NOCK_BASE_MEMORY_POOL_H
#define NOCK_BASE_MEMORY_POOL_H

#include "base/memory.h"

enum { NOCK_POOL_LEAST = 32 << 10 };

nock_allocation *nock_pool_take(int64_t size, nock_error *err);

/* Registers the pool's fork handlers. The thread pool calls this before it registers its own, so
 * that a fork locks this pool only after the tasks that allocate from it have ended. */
void nock_pool_prepare(void);

#endif
