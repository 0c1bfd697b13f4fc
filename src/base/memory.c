#include "base/memory.h"

#include "base/memory_pool.h"

#include <stdlib.h>

_Alignas(64) const uint8_t nock_zeros[64] = {0};

static nock_allocator allocator;

void nock_allocator_set(const nock_allocator *replacement) {
    allocator = replacement ? *replacement : (nock_allocator){0};
}

void *nock_out_of_memory(int64_t size, nock_error *err) {
    nock_fail(err, NOCK_NO_MEMORY, "out of memory for %lld bytes", (long long)size);
    return NULL;
}

void *nock_alloc(int64_t size, nock_error *err) {
    if (err->code) return NULL;
    if (size < 0 || size > PTRDIFF_MAX / 2) return nock_out_of_memory(size, err);
    size_t bytes = size ? (size_t)size : 1;
    void *memory =
        allocator.allocate ? allocator.allocate(allocator.context, bytes) : malloc(bytes);
    return memory ? memory : nock_out_of_memory(size, err);
}

void *nock_alloc_zeroed(int64_t count, int64_t size, nock_error *err) {
    int64_t bytes = nock_product(count, size);
    void *memory = nock_alloc(bytes, err);
    return memory ? memset(memory, 0, (size_t)bytes) : NULL;
}

void nock_free(void *memory) {
    if (!allocator.allocate)
        free(memory);
    else if (memory)
        allocator.deallocate(allocator.context, memory);
}

char *nock_copy_text(nock_bytes text, nock_error *err) {
    char *copy = nock_alloc(nock_sum(text.size, 1), err);
    if (!copy) return NULL;
    if (text.size) memcpy(copy, text.data, (size_t)text.size);
    copy[text.size] = '\0';
    return copy;
}

typedef struct foreign {
    nock_owner owner;
    void (*release)(void *);
    void *context;
} foreign;

static void destroy_foreign(nock_owner *owner) {
    foreign self = {.release = ((foreign *)owner)->release, .context = ((foreign *)owner)->context};
    nock_free(owner);
    if (self.release) self.release(self.context);
}

nock_owner *nock_owner_foreign(void (*release)(void *), void *context, nock_error *err) {
    foreign *self = nock_alloc(sizeof *self, err);
    if (!self) {
        if (release) release(context);
        return NULL;
    }
    nock_owner_init(&self->owner, destroy_foreign);
    self->release = release;
    self->context = context;
    return &self->owner;
}

static void destroy_allocation(nock_owner *owner) { nock_free(owner); }

nock_allocation *nock_allocation_create(int64_t size, nock_error *err) {
    if (err->code) return NULL;
    /* The pool would hide overruns and leaks from the sanitizer. */
    if (size >= NOCK_POOL_LEAST && !allocator.allocate && !NOCK_SANITIZES_ADDRESSES)
        return nock_pool_take(size, err);
    nock_allocation *allocation = nock_alloc(nock_sum(size, sizeof *allocation + 63), err);
    if (!allocation) return NULL;
    nock_owner_init(&allocation->owner, destroy_allocation);
    allocation->data = (uint8_t *)(allocation + 1);
    allocation->data += -(uintptr_t)allocation->data & 63;
    allocation->capacity = size;
    return allocation;
}

bool nock_allocation_grow(nock_allocation **allocation, int64_t size, int64_t keep,
                          nock_error *err) {
    nock_allocation *larger = nock_allocation_create(size, err);
    if (!larger) return false;
    if (*allocation && keep) memcpy(larger->data, (*allocation)->data, (size_t)keep);
    nock_allocation_release(*allocation);
    *allocation = larger;
    return true;
}

nock_limits nock_limits_resolve(const nock_limits *limits) {
    nock_limits given = limits ? *limits : (nock_limits){0};
    return (nock_limits){
        .depth = given.depth > 0 ? nock_min(given.depth, NOCK_MAX_DEPTH) : 128,
        .fields = given.fields > 0 ? given.fields : 2000000,
        .metadata_bytes = given.metadata_bytes > 0 ? given.metadata_bytes : INT64_C(512) << 20,
        .batch_bytes = given.batch_bytes > 0 ? given.batch_bytes : INT64_C(8) << 30,
        .expanded_values = given.expanded_values > 0 ? given.expanded_values : INT64_C(1) << 31,
        .expanded_bytes = given.expanded_bytes > 0 ? given.expanded_bytes : INT64_C(256) << 30,
        .compression_ratio = given.compression_ratio > 0 ? given.compression_ratio : 500,
        .row_bytes = given.row_bytes > 0 ? given.row_bytes : INT64_C(256) << 20,
    };
}
