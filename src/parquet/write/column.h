/* One leaf's column chunks, from rows to sealed pages. One thread at a time uses a column. */
#ifndef NOCK_PARQUET_WRITE_COLUMN_H
#define NOCK_PARQUET_WRITE_COLUMN_H

#include "base/vector.h"
#include "parquet/write/interner.h"
#include "parquet/write/page.h"

/* Zeroed means empty. */
typedef struct nock_written_chunk {
    nock_written_page dictionary; /* its `memory` is NULL if there is none */
    nock_vector pages;            /* nock_written_page */
    int64_t rows;
    int64_t encoded_size, sealed_size; /* of the data pages */
} nock_written_chunk;

void nock_written_chunk_clear(nock_written_chunk *chunk);

/* Starts zeroed, but for the first two members and `interner.sparse_buckets`. */
typedef struct nock_column_writer {
    const nock_parquet_node *leaf;
    nock_page_settings *settings;
    nock_written_chunk open;   /* rows are added to this */
    nock_written_chunk closed; /* it waits to be written, while `open` may be filled */
    nock_interner interner;
    int64_t interned;                 /* values of the open chunk, repeats included */
    bool has_fallen_back;             /* the open chunk's further pages are PLAIN */
    const nock_array *ordered_source; /* an ordered dictionary that is known to be interned whole */
    int64_t page_rows;                /* that are likely to fit a page; 0 at first */
} nock_column_writer;

/* Adds `rows`, of the plain type of the leaf's root, as whole pages. `are_likely_last` says that
 * few or none will follow in the chunk. Errors name the column. */
bool nock_column_writer_add(nock_column_writer *column, const nock_array *rows,
                            bool are_likely_last, nock_error *err);

/* Makes the open chunk, which has rows, the closed one. That must have been cleared. */
bool nock_column_writer_close(nock_column_writer *column, nock_error *err);

void nock_column_writer_free(nock_column_writer *column);

#endif
