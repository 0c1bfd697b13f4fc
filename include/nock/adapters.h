/** @file
 * Stream adapters: each takes a stream and gives another, whatever the batches come from.
 *
 * An adapter takes its input over, even if it fails, so calls can be nested and only the outermost
 * stream is released. It reads no batch before one is asked of it.
 */
#ifndef NOCK_ADAPTERS_H
#define NOCK_ADAPTERS_H

#include <nock/stream.h>

NOCK_BEGIN_C

/** A half-open range of rows. A negative bound counts from the end, and a `stop` of INT64_MAX
 * means the end itself. */
typedef struct nock_row_range {
    int64_t start, stop;
} nock_row_range;

/** The same rows of a table that has `total`, with bounds from 0 to `total`. */
NOCK_API nock_row_range nock_row_range_resolve(nock_row_range rows, int64_t total);

/** Only the rows in a range. It stops reading at the last of them. For a negative bound it reads to
 * the end, and meanwhile holds the batches of that many rows. */
NOCK_API nock_stream *nock_stream_slice(nock_stream *stream, nock_row_range rows, nock_error *err);

NOCK_END_C
#endif
