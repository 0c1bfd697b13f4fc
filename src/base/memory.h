/* Allocation and shared ownership. All memory that the library takes comes through here. */
#ifndef NOCK_BASE_MEMORY_H
#define NOCK_BASE_MEMORY_H

#include "base/checked.h"

#include <nock/error.h>
#include <nock/memory.h>

#include <stdatomic.h>

/* Aligned to 16 bytes, never NULL on success, freed with nock_free(). Like every call that takes
 * an error, these do nothing if it is set. */
void *nock_alloc(int64_t size, nock_error *err);
void *nock_alloc_zeroed(int64_t count, int64_t size, nock_error *err);
char *nock_copy_text(nock_bytes text, nock_error *err); /* adds a NUL */

/* Sets NOCK_NO_MEMORY and returns NULL. */
void *nock_out_of_memory(int64_t size, nock_error *err);

/* Zeros for empty buffers to point at, so that no buffer's data is NULL. */
extern const uint8_t nock_zeros[64];

/* The head of anything that is reference-counted. Static objects have no `destroy`. */
typedef struct nock_owner {
    atomic_long references;
    void (*destroy)(struct nock_owner *owner);
} nock_owner;

static inline void nock_owner_init(nock_owner *owner, void (*destroy)(nock_owner *)) {
    atomic_init(&owner->references, 1);
    owner->destroy = destroy;
}

static inline nock_owner *nock_owner_retain(const nock_owner *shared) {
    nock_owner *owner = (nock_owner *)shared;
    if (owner && owner->destroy)
        atomic_fetch_add_explicit(&owner->references, 1, memory_order_relaxed);
    return owner;
}

static inline bool nock_owner_is_unique(const nock_owner *owner) {
    return atomic_load_explicit(&owner->references, memory_order_acquire) == 1;
}

static inline void nock_owner_release(const nock_owner *shared) {
    nock_owner *owner = (nock_owner *)shared;
    if (!owner || !owner->destroy) return;
    if (nock_owner_is_unique(owner) ||
        atomic_fetch_sub_explicit(&owner->references, 1, memory_order_acq_rel) == 1)
        owner->destroy(owner);
}

/* An owner that calls `release(context)` when its last reference goes, or now if this fails. */
nock_owner *nock_owner_foreign(void (*release)(void *), void *context, nock_error *err);

/* Reference-counted, uninitialised memory for buffers. Large allocations are pooled and lie on huge
 * pages, because first touching fresh small pages costs more than decompressing into them. */
typedef struct nock_allocation {
    nock_owner owner;
    uint8_t *data;    /* aligned to 64 bytes */
    int64_t capacity; /* at least what was asked for */
} nock_allocation;

nock_allocation *nock_allocation_create(int64_t size, nock_error *err);

/* Replaces `*allocation`, which may be NULL, by one of at least `size` bytes that starts with its
 * first `keep` bytes. Other holders of the old allocation keep it. On failure nothing changes. */
bool nock_allocation_grow(nock_allocation **allocation, int64_t size, int64_t keep,
                          nock_error *err);

static inline void nock_allocation_release(nock_allocation *allocation) {
    nock_owner_release((nock_owner *)allocation);
}

#endif
