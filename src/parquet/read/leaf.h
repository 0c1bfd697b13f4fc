/* Decoding the pages of one leaf into pieces.
 *
 * A *piece* is the leaf's slots for some whole rows, with those of the nodes above it. Every leaf
 * is asked for the same rows, but ends its piece early if that grows large. A batch has the rows
 * that all the leaves' pieces have. */
#ifndef NOCK_PARQUET_READ_LEAF_H
#define NOCK_PARQUET_READ_LEAF_H

#include "parquet/read/dictionary.h"
#include "parquet/read/nesting.h"
#include "parquet/read/page_queue.h"

typedef struct nock_parquet_leaf {
    const nock_parquet_node *node;
    nock_parquet_growth growth; /* a piece ends once it has `most_ahead` bytes */
    nock_parquet_page_queue queue;

    nock_parquet_page page; /* the one that is being decoded */
    int64_t left;           /* of its values */
    nock_hybrid repetition, definition;
    nock_parquet_decoder decoder;
    int64_t row;      /* the rows of the row group that have begun */
    bool is_row_over; /* it is known that the last of them has no more values */

    nock_row_range rows; /* of the piece */
    bool is_complete;
    bool is_skipping; /* the values at hand come before the piece */
    nock_parquet_nesting nesting;
    nock_parquet_values values;
    nock_parquet_dictionary dictionary;
    int64_t earlier_bytes; /* that earlier pieces added to the dictionary */
    nock_array *entries;   /* of a complete piece, if it is a dictionary */
} nock_parquet_leaf;

/* The leaf starts zeroed and must not move. Free it even if this fails. */
bool nock_parquet_leaf_init(nock_parquet_leaf *leaf, const nock_parquet_node *node,
                            nock_parquet_reader *reader, nock_parquet_page_source *source,
                            int64_t piece_bytes, nock_error *err);
void nock_parquet_leaf_free(nock_parquet_leaf *leaf);

/* Starts on a column chunk, as nock_parquet_page_queue_open() does. */
bool nock_parquet_leaf_open(nock_parquet_leaf *leaf, const nock_parquet_chunk *chunk, int64_t rows,
                            const nock_parquet_group_rows *wanted, const nock_window *window,
                            nock_error *err);

/* Frees the memory that the chunk took. */
void nock_parquet_leaf_close(nock_parquet_leaf *leaf);

/* Drops the piece and begins one for later rows of the chunk. */
void nock_parquet_leaf_begin(nock_parquet_leaf *leaf, nock_row_range rows);

/* Decodes until the piece is complete, or the queue has no page to give. A task may do this. Errors
 * name the page. */
bool nock_parquet_leaf_decode(nock_parquet_leaf *leaf, nock_error *err);

/* The rows of a complete piece that have not gone into batches. */
static inline int64_t nock_parquet_leaf_rows_left(const nock_parquet_leaf *leaf) {
    return leaf->nesting.layers->length - leaf->nesting.layers->taken;
}

#endif
