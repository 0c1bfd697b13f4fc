/* The pool behind large allocations. */
#ifndef NOCK_BASE_MEMORY_POOL_H
#define NOCK_BASE_MEMORY_POOL_H

#include "base/memory.h"

/* The C library gives freed memory back to the system so eagerly that even the small columns of one
 * batch after another would each lie on fresh pages. Arenas are often kept in great numbers. */
enum { NOCK_POOL_LEAST = 8 << 10, NOCK_POOL_LEAST_ARENA = 32 << 10 };

nock_allocation *nock_pool_take(int64_t size, nock_error *err);

/* Registers the pool's fork handlers. The thread pool calls this before it registers its own, so
 * that a fork locks this pool only after the tasks that allocate from it have ended. */
void nock_pool_prepare(void);

#endif
