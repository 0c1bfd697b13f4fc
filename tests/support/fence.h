/* Memory that ends at a fence: touching the bytes behind it crashes. On POSIX systems it needs no
 * test library, so that a bare cross compiler can build it. */
#ifndef NOCK_TESTS_SUPPORT_FENCE_H
#define NOCK_TESTS_SUPPORT_FENCE_H

#include "os/platform.h"

#include <stdint.h>
#include <stdlib.h>

/* Each returns the fence, with `size` bytes before it, which is a multiple of 64 KiB. */
#if NOCK_POSIX
#include <sys/mman.h>

static inline uint8_t *make_fence(size_t size) {
    uint8_t *pages =
        mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + size, size, PROT_NONE)) abort();
    return pages + size;
}
#else
uint8_t *make_fence(size_t size);
#endif

#endif
