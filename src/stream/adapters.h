/* What the stream adapters share. */
#ifndef NOCK_STREAM_ADAPTERS_H
#define NOCK_STREAM_ADAPTERS_H

#include "stream/converter.h"
#include "stream/stream.h"

#include <nock/adapters.h>

#define NOCK_ALL_ROWS ((nock_row_range){0, INT64_MAX})

/* The first member of an adapter's state. */
typedef struct nock_adapter {
    nock_stream *input, *output;
    void (*clear)(struct nock_adapter *adapter); /* frees what the state holds; may be NULL */
} nock_adapter;

/* A zeroed state of `size` bytes that has taken `input` over, or NULL once that is released. */
void *nock_adapter_new(nock_stream *input, int64_t size, nock_error *err);

/* The adapter as a stream, whose `next` gets the state. On failure the state is freed. */
nock_stream *nock_adapter_start(nock_adapter *adapter, const nock_schema *schema,
                                nock_next_fn *next, nock_error *err);

/* The input's next batch, whose origin becomes that of the output. */
nock_batch *nock_adapter_pull(nock_adapter *adapter, nock_error *err);

/* nock_stream_slice(), which with `reads_to_end` ends only once its input has. */
nock_stream *nock_stream_cut(nock_stream *stream, nock_row_range rows, bool reads_to_end,
                             nock_error *err);

/* The batches of `input` as a converter changes them. `threads` counts only if the input has no
 * threads to share. */
nock_stream *nock_stream_through(nock_stream *input, nock_converter *converter, int threads,
                                 nock_error *err);

#endif
