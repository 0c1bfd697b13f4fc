/* A lane reads the wanted rows of one row group after another, in rounds.
 *
 * Before a round, the caller's thread queues the pages that each leaf is likely to need. In the
 * round, tasks decode what each leaf has. Once every leaf's piece is complete, the pieces make a
 * batch. */
#ifndef NOCK_PARQUET_READ_LANE_H
#define NOCK_PARQUET_READ_LANE_H

#include "parquet/read/leaf.h"

typedef struct nock_parquet_lane nock_parquet_lane;

/* A batch, and where it comes from. */
typedef struct nock_parquet_rows {
    nock_batch *batch;
    int64_t group, first_row;
    int64_t position; /* about the byte of the file that it ends at */
} nock_parquet_rows;

/* The bytes that the batches of a reader aim at. */
int64_t nock_parquet_batch_bytes(const nock_parquet_reader *reader);

/* The reader and the codecs must outlive the lane. */
nock_parquet_lane *nock_parquet_lane_create(nock_parquet_reader *reader, nock_codec_cache *codecs,
                                            nock_error *err);
void nock_parquet_lane_free(nock_parquet_lane *lane);

/* Starts on a row group. Errors of this and the calls below name it. */
bool nock_parquet_lane_open(nock_parquet_lane *lane, const nock_parquet_group_rows *wanted,
                            nock_error *err);

/* The wanted rows that are in no batch yet, and about how many bytes they take. */
int64_t nock_parquet_lane_rows_left(const nock_parquet_lane *lane);
int64_t nock_parquet_lane_bytes_left(const nock_parquet_lane *lane);

/* Gets a round ready, while rows are left. Returns the number of its tasks, which may be 0. */
int64_t nock_parquet_lane_prepare(nock_parquet_lane *lane, nock_error *err);

/* The tasks can run in any order, and at once. */
void nock_parquet_lane_run(nock_parquet_lane *lane, int64_t task, nock_error *err);

/* What the rounds so far have made. Its batch is NULL if another round is needed first. */
nock_parquet_rows nock_parquet_lane_finish(nock_parquet_lane *lane, nock_error *err);

#endif
