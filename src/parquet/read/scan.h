/* The rows of a Parquet file as a stream of batches. */
#ifndef NOCK_PARQUET_READ_SCAN_H
#define NOCK_PARQUET_READ_SCAN_H

#include "parquet/read/skip.h"

/* The rows of the plan, as batches of the selected columns' plain types. No batch has rows of two
 * ranges. It takes the plan over, even if it fails. Errors of the stream name the input. */
nock_stream *nock_parquet_scan(nock_parquet_reader *reader, nock_parquet_row_plan *plan,
                               nock_error *err);

#endif
