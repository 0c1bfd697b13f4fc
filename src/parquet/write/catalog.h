/* What a file says of its row groups, kept until the end: the page index and the footer. */
#ifndef NOCK_PARQUET_WRITE_CATALOG_H
#define NOCK_PARQUET_WRITE_CATALOG_H

#include "base/output.h"
#include "parquet/write/column.h"

/* Starts zeroed, but for the first two members. */
typedef struct nock_catalog {
    const nock_parquet_schema *schema;
    nock_parquet_codec codec;
    nock_vector groups;                         /* nock_parquet_row_group, without the columns */
    nock_vector chunks;                         /* a record for each leaf of each row group */
    nock_vector bounds;                         /* the bytes that those records refer to */
    nock_vector column_indexes, offset_indexes; /* encoded */
} nock_catalog;

/* Adds a row group that starts at `offset`. A chunk for each leaf must follow, in order. */
bool nock_catalog_add_group(nock_catalog *catalog, int64_t rows, int64_t offset, nock_error *err);

/* Adds a chunk, whose pages follow those of the one before it in the file. */
bool nock_catalog_add_chunk(nock_catalog *catalog, const nock_parquet_node *leaf,
                            const nock_written_chunk *chunk, nock_error *err);

/* Writes all that follows the last row group. Offsets in the file are the output's positions less
 * `origin`. */
bool nock_catalog_write(nock_catalog *catalog, nock_output *output, int64_t origin,
                        nock_error *err);

void nock_catalog_free(nock_catalog *catalog);

#endif
