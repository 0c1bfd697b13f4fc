/* A decoded footer. Column chunks stay encoded until they are asked for, so it takes little more
 * memory than its bytes. Several threads may use it at once. */
#ifndef NOCK_PARQUET_FORMAT_FOOTER_H
#define NOCK_PARQUET_FORMAT_FOOTER_H

#include "parquet/format/schema.h"

typedef struct nock_parquet_group {
    nock_thrift_list columns; /* nock_parquet_column_chunk, one for each leaf of the file */
    int64_t first_row, rows;
} nock_parquet_group;

typedef struct nock_parquet_footer {
    nock_parquet_file_meta_data file;
    nock_parquet_group *groups;
    int64_t group_count;
    int64_t rows;  /* of all row groups */
    int64_t start; /* its offset in the file, before which all pages end */
} nock_parquet_footer;

/* The footer points into `bytes`. Free it even if this fails. */
bool nock_parquet_footer_decode(nock_parquet_footer *footer, nock_bytes bytes, int64_t start,
                                nock_error *err);
void nock_parquet_footer_free(nock_parquet_footer *footer);

/* Where the last row group's pages, page index and Bloom filters end. Writers put the footer there.
 */
int64_t nock_parquet_footer_data_end(const nock_parquet_footer *footer);

/* The column chunk of one leaf in one row group. */
typedef struct nock_parquet_chunk {
    nock_parquet_column_chunk stored;
    int64_t start, end; /* of its pages, which lie between the magic and the footer */
    /* Its writer left the header of the dictionary page out of the size, so `end` has been moved
     * on, and may lie behind the last page. */
    bool has_loose_end;
} nock_parquet_chunk;

/* Sets `chunks[i]` to the chunk of `leaves[i]`, which may come in any order. It refuses one that is
 * encrypted, lies in another file or outside this one, has another physical type than its leaf, or
 * has a negative count. Errors name the row group and the column. */
bool nock_parquet_footer_chunks(const nock_parquet_footer *footer, int64_t group,
                                const nock_parquet_node *const *leaves, int64_t count,
                                nock_parquet_chunk *chunks, nock_error *err);

/* Whether `created_by` names this application, in a version before the one given. */
bool nock_parquet_written_before(const nock_parquet_footer *footer, const char *application,
                                 int major, int minor, int patch);

#endif
