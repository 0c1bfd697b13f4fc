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

/* One kind of level, for a block. Plane `b` has bit `b` of every level, so that a few steps compare
 * 64 levels with a number. */
typedef struct nock_parquet_levels {
    int64_t count;
    int least, most; /* no level lies outside these; if they are equal, the planes are not set */
    int width;
    nock_parquet_marks planes[16];
} nock_parquet_levels;

/* Takes both kinds of level off the front of a loaded data page. */
bool nock_parquet_levels_open(const nock_parquet_page_header *header, const nock_parquet_node *leaf,
                              nock_parquet_cursor *bytes, nock_hybrid *repetition,
                              nock_hybrid *definition, nock_error *err);

/* Reads 1 to NOCK_PARQUET_BLOCK levels. Returns false if they are damaged or above `most`. */
bool nock_parquet_levels_read(nock_parquet_levels *levels, nock_hybrid *from, int64_t count,
                              int most);

/* Marks the levels that are at least `level`, or those that are at most `level`. */
void nock_parquet_mark_at_least(const nock_parquet_levels *levels, int level,
                                nock_parquet_marks *marks);
void nock_parquet_mark_at_most(const nock_parquet_levels *levels, int level,
                               nock_parquet_marks *marks);

#endif
