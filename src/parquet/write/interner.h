/* The dictionary of a column chunk while it is written: it gives each distinct value an index. */
#ifndef NOCK_PARQUET_WRITE_INTERNER_H
#define NOCK_PARQUET_WRITE_INTERNER_H

#include "parquet/write/physical.h"

/* Zeroed means empty. Values are the same if their bytes are, so NaN and -0.0 keep their bits. */
typedef struct nock_interner {
    int64_t count;
    nock_allocation *plain; /* the entries, as a dictionary page holds them */
    int64_t plain_size;
    /* Open addressing. Buckets refer to `plain` for their keys, so they take a fraction of the room
     * of a nock_hash_table's, and stay in the cache. */
    nock_allocation *buckets;
    int bucket_bits;
    int64_t table_size; /* in bytes */
    int64_t
        sparse_buckets; /* a table may have this many though it needs fewer; it outlasts clearing */
} nock_interner;

/* Sets `indices[i]` for each value, and adds those that are new. Not for BOOLEAN. */
bool nock_intern_values(nock_interner *interner, const nock_physical_values *values,
                        uint32_t *indices, nock_error *err);

/* Frees what finds the entries, and keeps those. Nothing can be added afterwards. */
void nock_interner_freeze(nock_interner *interner);

/* Leaves it empty. */
void nock_interner_clear(nock_interner *interner);

#endif
