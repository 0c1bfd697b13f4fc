/* Shredding: the levels that some rows give one leaf, and which of the leaf's slots they show. */
#ifndef NOCK_PARQUET_WRITE_LEVELS_H
#define NOCK_PARQUET_WRITE_LEVELS_H

#include "compute/summary/walk.h"
#include "parquet/format/schema.h"

/* Zeroed means empty. It keeps its memory from one call to the next. */
typedef struct nock_shredder {
    int64_t count;        /* of levels: one for each value, null and empty list */
    uint32_t *definition; /* may be NULL, if all are the greatest */
    uint32_t *repetition; /* NULL if the leaf is in no list */
    /* The values that are not null, however many. For a dictionary they are among its entries. */
    nock_picks values;

    uint32_t greatest; /* definition level */
    int64_t most;
    /* A list reads the first of each pair and writes the second, and then they change places. */
    nock_allocation *definitions[2], *repetitions[2], *slots[2];
} nock_shredder;

/* Shreds a range of `rows`, which have the plain type of the leaf's root. It returns false without
 * an error if that may make more than `most` levels; `count` then says about how many. */
bool nock_shred(nock_shredder *shredder, const nock_parquet_node *leaf, const nock_array *rows,
                nock_extent range, int64_t most, nock_error *err);

void nock_shredder_free(nock_shredder *shredder);

#endif
