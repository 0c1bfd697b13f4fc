/* Which rows a scan reads: a range of the file's, less those that statistics rule out. */
#ifndef NOCK_PARQUET_READ_SKIP_H
#define NOCK_PARQUET_READ_SKIP_H

#include "parquet/read/reader.h"

/* The rows to read of one row group, counted from its first. */
typedef struct nock_parquet_group_rows {
    int64_t group;
    const nock_row_range *ranges; /* in order, none empty, and none touching the next */
    int64_t range_count;          /* at least 1 */
} nock_parquet_group_rows;

typedef struct nock_parquet_row_plan nock_parquet_row_plan;

/* `rows` lie within the file's. `skipping` may be NULL. The reader must outlive the plan. */
nock_parquet_row_plan *nock_parquet_row_plan_create(const nock_parquet_reader *reader,
                                                    nock_row_range rows,
                                                    const nock_skipping *skipping, nock_error *err);

/* Sets `*rows` to those of the next row group that has any, which last until the next call. It
 * returns false at the end, and on an error. It may read from the input, so no task may call it. */
bool nock_parquet_row_plan_next(nock_parquet_row_plan *plan, nock_parquet_group_rows *rows,
                                nock_error *err);

void nock_parquet_row_plan_free(nock_parquet_row_plan *plan);

#endif
