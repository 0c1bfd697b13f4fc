/* The adapter that gives a stream's rows in batches of another size. */
#include "stream/adapters.h"
#include "stream/rebatcher.h"

typedef struct rebatching {
    nock_adapter adapter;
    nock_rebatcher *rebatcher;
    bool has_all;
    nock_error failure; /* of the input, given out after the rows before it */
} rebatching;

static void clear(nock_adapter *adapter) {
    nock_rebatcher_release(((rebatching *)adapter)->rebatcher);
}

static nock_batch *next(void *context, nock_error *err) {
    rebatching *self = context;
    for (;;) {
        nock_batch *batch = nock_rebatcher_pull(self->rebatcher, self->has_all, err);
        if (batch || err->code) return batch;
        if (self->has_all) break;
        batch = nock_stream_next(self->adapter.input, &self->failure);
        self->has_all = !batch;
        if (batch) nock_rebatcher_push(self->rebatcher, batch);
        nock_batch_release(batch);
    }
    *err = self->failure;
    return NULL;
}

nock_stream *nock_stream_rebatch(nock_stream *stream, int64_t rows, int64_t bytes,
                                 nock_error *err) {
    if (rows < 0 || bytes < 0) nock_fail(err, NOCK_MISUSE, "a batch size is negative");
    rebatching *self = nock_adapter_new(stream, sizeof *self, err);
    if (!self) return NULL;
    self->adapter.clear = clear;
    self->rebatcher = nock_rebatcher_create(stream->schema, rows ? rows : NOCK_DEFAULT_BATCH_ROWS,
                                            bytes ? bytes : NOCK_DEFAULT_BATCH_BYTES,
                                            nock_limits_resolve(NULL).batch_bytes, err);
    nock_stream *output = nock_adapter_start(&self->adapter, stream->schema, next, err);
    /* Its batches are not those of the input, so errors count them anew. */
    if (output) output->origin = (nock_origin){.batch = -1};
    return output;
}
