/* The RLE/bit-packing hybrid, in which levels, dictionary indices and booleans are stored. */
#ifndef NOCK_PARQUET_READ_HYBRID_H
#define NOCK_PARQUET_READ_HYBRID_H

#include "parquet/read/packed.h"

/* A copy of it goes on from the same place. */
typedef struct nock_hybrid {
    nock_parquet_cursor runs; /* those that have not begun */
    int width;                /* 0 to 32 bits */
    bool is_reversed;         /* it is the old BIT_PACKED, which fills bytes from the top */
    int64_t left;             /* values in the open run */
    const uint8_t *packed;    /* of that run; NULL if it repeats `repeated` */
    int64_t bit;
    uint32_t repeated;
} nock_hybrid;

static inline nock_hybrid nock_hybrid_of_runs(nock_parquet_cursor runs, int width) {
    return (nock_hybrid){.runs = runs, .width = width};
}

/* Takes runs off `bytes` that follow their size in four bytes. Returns false if they are cut. */
bool nock_hybrid_take_sized(nock_hybrid *hybrid, nock_parquet_cursor *bytes, int width);

/* One packed run without a header, as PLAIN booleans and BIT_PACKED are. The width is not zero. */
nock_hybrid nock_hybrid_of_packed(nock_parquet_cursor bytes, int width, bool is_reversed);

/* Reads up to a block of values. It writes up to 16 more, and returns false if there are too few
 * or if one is wider than it may be. */
bool nock_hybrid_read(nock_hybrid *hybrid, int64_t count, uint32_t *values);

/* Reads `count` values if one run repeats them all. Otherwise it returns false and reads none. */
bool nock_hybrid_read_same(nock_hybrid *hybrid, int64_t count, uint32_t *value);

/* nock_hybrid_read() for a width of 1, into a bitmap whose spare bits are zero. It writes a word
 * more. */
bool nock_hybrid_read_bits(nock_hybrid *hybrid, int64_t count, uint64_t *words);

#endif
