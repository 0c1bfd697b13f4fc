/* The repetition and definition levels of a data page, a block at a time. */
#ifndef NOCK_PARQUET_READ_LEVELS_H
#define NOCK_PARQUET_READ_LEVELS_H

#include "parquet/format/schema.h"
#include "parquet/read/hybrid.h"

/* A bit for each value of a block. Spare bits are zero. */
typedef struct nock_parquet_marks {
    uint64_t words[NOCK_PARQUET_BLOCK / 64 + 1];
} nock_parquet_marks;

static inline int64_t nock_parquet_word_count(int64_t count) { return (count + 63) >> 6; }

static inline int64_t nock_parquet_marks_count(const nock_parquet_marks *marks, int64_t count) {
    return nock_bitmap_count((const uint8_t *)marks->words, 0, count);
}

/* One kind of level, for a block. */
typedef struct nock_parquet_levels {
    int64_t count;
    int least, most; /* no level lies outside these */
    union {
        nock_parquet_marks ones; /* if they are 0 and 1 */
        uint32_t values[NOCK_PARQUET_BLOCK_ROOM];
    };
} nock_parquet_levels;

/* Takes both kinds of level off the front of a loaded data page. */
bool nock_parquet_levels_open(const nock_parquet_page_header *header, const nock_parquet_node *leaf,
                              nock_parquet_cursor *bytes, nock_hybrid *repetition,
                              nock_hybrid *definition, nock_error *err);

/* Reads 1 to NOCK_PARQUET_BLOCK levels. Returns false if they are damaged or above `most`. */
bool nock_parquet_levels_read(nock_parquet_levels *levels, nock_hybrid *from, int64_t count,
                              int most);

/* Marks the levels from `least` to `most`. */
void nock_parquet_levels_mark(const nock_parquet_levels *levels, int least, int most,
                              nock_parquet_marks *marks);

#endif
