/* Turning one leaf's levels into the validity and offsets of every node on the way to it. */
#ifndef NOCK_PARQUET_READ_NESTING_H
#define NOCK_PARQUET_READ_NESTING_H

#include "parquet/read/buffer.h"
#include "parquet/read/levels.h"

/* The slots of one node, as one leaf's levels describe them. */
typedef struct nock_parquet_layer {
    const nock_parquet_node *node;
    int64_t length, null_count;
    nock_parquet_buffer validity; /* means nothing while there is no null */
    nock_parquet_buffer offsets;  /* of a list; the last is written when it is finished */
    bool has_open_list;           /* the latest value was an element of this list */
    int64_t taken;                /* slots that have gone into batches */
} nock_parquet_layer;

/* The layers from a column down to a leaf. */
typedef struct nock_parquet_nesting {
    nock_parquet_layer *layers;
    int64_t count;
} nock_parquet_nesting;

/* The slots that a block adds to the leaf, of which `present` have a value. */
typedef struct nock_parquet_leaf_slots {
    int64_t count, present;
    nock_parquet_marks valid;
} nock_parquet_leaf_slots;

bool nock_parquet_nesting_init(nock_parquet_nesting *nesting, const nock_parquet_node *leaf,
                               nock_error *err);

/* Adds the slots of a block to every layer. */
bool nock_parquet_nesting_add(nock_parquet_nesting *nesting, const nock_parquet_levels *repetition,
                              const nock_parquet_levels *definition,
                              const nock_parquet_growth *growth, nock_parquet_leaf_slots *slots,
                              nock_error *err);

/* From here on it is an error if the next value does not start a row. */
void nock_parquet_nesting_end_row(nock_parquet_nesting *nesting);

/* Writes the last offsets. */
void nock_parquet_nesting_finish(nock_parquet_nesting *nesting);

/* About the bytes that the slots take. */
int64_t nock_parquet_nesting_size(const nock_parquet_nesting *nesting);

/* Drops the slots. With a budget it frees their memory too, as it must once that is shared. */
void nock_parquet_nesting_clear(nock_parquet_nesting *nesting, nock_parquet_budget *budget);

#endif
