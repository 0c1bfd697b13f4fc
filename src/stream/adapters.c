#include "stream/adapters.h"

void *nock_adapter_new(nock_stream *input, int64_t size, nock_error *err) {
    if (!input) nock_fail(err, NOCK_MISUSE, "the stream is missing");
    nock_adapter *adapter = nock_alloc_zeroed(1, size, err);
    if (adapter)
        adapter->input = input;
    else
        nock_stream_release(input);
    return adapter;
}

static void release(void *context) {
    nock_adapter *adapter = context;
    if (adapter->clear) adapter->clear(adapter);
    nock_stream_release(adapter->input);
    nock_free(adapter);
}

nock_stream *nock_adapter_start(nock_adapter *adapter, const nock_schema *schema,
                                nock_next_fn *next, nock_error *err) {
    nock_stream *output = nock_stream_create(schema, next, release, adapter, err);
    if (!output) return NULL;
    output->origin = adapter->input->origin;
    output->task_group = adapter->input->task_group;
    output->feed = adapter->input->feed;
    output->supply = adapter->input->supply;
    return adapter->output = output;
}

nock_batch *nock_adapter_pull(nock_adapter *adapter, nock_error *err) {
    nock_batch *batch = nock_stream_next(adapter->input, err);
    adapter->output->origin = adapter->input->origin;
    return batch;
}
