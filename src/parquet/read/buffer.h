/* The buffers that pages are decompressed and decoded into. While a leaf holds them, they count
 * against the limit on the bytes of a batch. */
#ifndef NOCK_PARQUET_READ_BUFFER_H
#define NOCK_PARQUET_READ_BUFFER_H

#include "array/arena.h"
#include "parquet/read/packed.h"

/* What the buffers for one row group may take between them. */
typedef struct nock_parquet_budget {
    int64_t limit;
    _Atomic int64_t spent;
} nock_parquet_budget;

/* Fails if the bytes would pass the limit. */
bool nock_parquet_spend(nock_parquet_budget *budget, int64_t bytes, nock_error *err);

static inline void nock_parquet_refund(nock_parquet_budget *budget, int64_t bytes) {
    atomic_fetch_sub(&budget->spent, bytes);
}

/* How the buffers of one column grow. */
typedef struct nock_parquet_growth {
    nock_parquet_budget *budget;
    /* A buffer that must grow expects to need this many times as much in the end, and takes up to
     * `most_ahead` bytes for that. */
    double expected;
    int64_t most_ahead;
    bool is_exact; /* as for the slots of a column without lists */
} nock_parquet_growth;

/* Zeroed means empty. NOCK_PARQUET_SLACK bytes lie behind the capacity. */
typedef struct nock_parquet_buffer {
    nock_allocation *allocation;
    uint8_t *data;
    int64_t capacity;
} nock_parquet_buffer;

bool nock_parquet_buffer_grow(nock_parquet_buffer *buffer, int64_t size, int64_t keep,
                              const nock_parquet_growth *growth, nock_error *err);

/* Makes room for `size` bytes, and keeps the first `keep`. */
static inline bool nock_parquet_buffer_reserve(nock_parquet_buffer *buffer, int64_t size,
                                               int64_t keep, const nock_parquet_growth *growth,
                                               nock_error *err) {
    return (buffer->data && size <= buffer->capacity) ||
           nock_parquet_buffer_grow(buffer, size, keep, growth, err);
}

/* Room for `size` bytes in a buffer that is used again and again, or NULL. */
uint8_t *nock_parquet_scratch(nock_parquet_buffer *buffer, int64_t size,
                              nock_parquet_budget *budget, nock_error *err);

/* Its first `size` bytes, as a buffer of an array in `arena`. */
nock_buffer nock_parquet_buffer_share(const nock_parquet_buffer *buffer, int64_t size,
                                      nock_arena *arena, nock_error *err);

void nock_parquet_buffer_free(nock_parquet_buffer *buffer, nock_parquet_budget *budget);

#endif
