/* DELTA_BINARY_PACKED: integers stored as the packed differences between neighbours. */
#ifndef NOCK_PARQUET_READ_DELTA_H
#define NOCK_PARQUET_READ_DELTA_H

#include "parquet/read/packed.h"

/* A copy of it goes on from the same place. Every call returns false if the bytes are damaged. */
typedef struct nock_delta {
    nock_parquet_cursor bytes;
    int64_t miniblock_count, miniblock_length;
    int64_t left;  /* values in all */
    uint64_t last; /* the value before the next */
    uint64_t least_delta;
    nock_parquet_cursor widths; /* of the block's miniblocks that have not begun */
    /* The open miniblock. The first value counts as one of its own. */
    const uint8_t *packed;
    int64_t bit, left_in_miniblock;
    int width;
} nock_delta;

/* Reads the header, which may not claim more than `most` values. */
bool nock_delta_open(nock_delta *delta, nock_parquet_cursor bytes, int64_t most);

/* Reads integers of 4 or 8 bytes. */
bool nock_delta_read(nock_delta *delta, int64_t count, int width, void *values);

/* Finds the bytes that follow the last value. */
bool nock_delta_rest(nock_delta delta, nock_parquet_cursor *rest);

#endif
