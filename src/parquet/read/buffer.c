#include "parquet/read/buffer.h"

bool nock_parquet_spend(nock_parquet_budget *budget, int64_t bytes, nock_error *err) {
    if (bytes <= budget->limit - atomic_fetch_add(&budget->spent, bytes)) return true;
    nock_parquet_refund(budget, bytes);
    return nock_fail(err, NOCK_LIMIT_BATCH_BYTES,
                     "the pages and values of one batch need more than the limit of %lld bytes",
                     (long long)budget->limit);
}

/* The bytes to take beyond `size`. A little more than is expected saves most second copies, and a
 * quarter of what is kept makes the copies cost linear time in all. */
static int64_t ahead(int64_t size, int64_t keep, const nock_parquet_growth *growth) {
    double factor = growth->expected * (growth->is_exact ? 1 : 1.06);
    double guess = growth->expected > 1 ? (double)size * (factor - 1) + 8 : 0;
    return nock_max(guess < (double)growth->most_ahead ? (int64_t)guess : growth->most_ahead,
                    keep + keep / 4 - size);
}

bool nock_parquet_buffer_grow(nock_parquet_buffer *buffer, int64_t size, int64_t keep,
                              const nock_parquet_growth *growth, nock_error *err) {
    nock_parquet_budget *budget = growth->budget;
    int64_t room = budget->limit - atomic_load(&budget->spent) + buffer->capacity;
    int64_t capacity = size + nock_min(ahead(size, keep, growth), nock_max(room - size, 0) / 2);
    int64_t added = capacity - buffer->capacity;
    if (!nock_parquet_spend(budget, added, err)) return false;
    if (!nock_allocation_grow(&buffer->allocation, nock_sum(capacity, NOCK_PARQUET_SLACK),
                              buffer->data ? keep : 0, err)) {
        nock_parquet_refund(budget, added);
        return false;
    }
    buffer->data = buffer->allocation->data;
    buffer->capacity = capacity;
    return true;
}

uint8_t *nock_parquet_scratch(nock_parquet_buffer *buffer, int64_t size,
                              nock_parquet_budget *budget, nock_error *err) {
    nock_parquet_growth exact = {.budget = budget};
    return nock_parquet_buffer_reserve(buffer, size, 0, &exact, err) ? buffer->data : NULL;
}

nock_buffer nock_parquet_buffer_share(const nock_parquet_buffer *buffer, int64_t size,
                                      nock_arena *arena, nock_error *err) {
    if (!buffer->data) return (nock_buffer){nock_zeros, size};
    nock_arena_hold(arena, &buffer->allocation->owner, err);
    return (nock_buffer){buffer->data, size};
}

void nock_parquet_buffer_free(nock_parquet_buffer *buffer, nock_parquet_budget *budget) {
    if (!buffer->data) return;
    nock_parquet_refund(budget, buffer->capacity);
    nock_allocation_release(buffer->allocation);
    *buffer = (nock_parquet_buffer){0};
}
