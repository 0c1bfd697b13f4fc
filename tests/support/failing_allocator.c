#include "support/check.h"

#include <stdatomic.h>

static atomic_long live, until_failure;

static void *allocate(void *context, size_t size) {
    (void)context;
    if (atomic_fetch_sub(&until_failure, 1) == 0) return NULL;
    atomic_fetch_add(&live, 1);
    return malloc(size);
}

static void deallocate(void *context, void *memory) {
    (void)context;
    atomic_fetch_sub(&live, 1);
    free(memory);
}

void fail_each_allocation(void (*attempt)(void *context, nock_error *err), void *context) {
    for (long failing = 0;; failing++) {
        nock_error err = {0};
        live = 0;
        until_failure = failing;
        nock_allocator_set(&(nock_allocator){.allocate = allocate, .deallocate = deallocate});
        attempt(context, &err);
        nock_allocator_set(NULL);
        if (live) fail_msg("%ld blocks leak when allocation %ld fails", (long)live, failing);
        if (until_failure >= 0) {
            assert_ok(err);
            assert_true(failing > 0);
            return;
        }
        if (err.code && err.code != NOCK_NO_MEMORY)
            fail_msg("allocation %ld failed as: %s", failing, err.message);
    }
}
