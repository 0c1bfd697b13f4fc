#include "stream/stream.h"

bool nock_origin_locate_error(const nock_origin *origin, nock_error *err) {
    nock_error_prefix(err, "batch %lld", (long long)origin->batch);
    return origin->name && nock_error_prefix(err, "%s", origin->name);
}

nock_stream *nock_stream_create(const nock_schema *schema, nock_next_fn *next,
                                void (*release)(void *context), void *context, nock_error *err) {
    if (!schema || !next) nock_fail(err, NOCK_MISUSE, "a stream needs a schema and a callback");
    nock_stream *stream = nock_alloc(sizeof *stream, err);
    if (stream)
        *stream = (nock_stream){nock_schema_retain(schema), next, release, context,
                                .origin = {.batch = -1}};
    else if (release)
        release(context);
    return stream;
}

const nock_schema *nock_stream_schema(const nock_stream *stream) {
    return stream ? stream->schema : NULL;
}

nock_metadata nock_stream_footer_metadata(const nock_stream *stream) {
    return nock_schema_metadata(stream && stream->supply ? stream->supply->footer : NULL);
}

nock_progress nock_stream_progress(const nock_stream *stream) {
    const nock_supply *supply = stream ? stream->supply : NULL;
    if (!supply) return (nock_progress){0};
    return (nock_progress){supply->input, supply->position ? *supply->position : 0,
                           .is_live = supply->is_live, .input_count = supply->input_count,
                           .name = supply->name};
}

bool nock_stream_check_metadata(const nock_stream *stream, const nock_schema *written,
                                nock_error *err) {
    if (err->code || !stream || !written || !stream->supply) return !err->code;
    if (nock_outgrown_check(stream->supply->outgrown, written, err)) return true;
    if (stream->origin.name) nock_error_prefix(err, "%s", stream->origin.name);
    return false;
}

nock_batch *nock_stream_next(nock_stream *stream, nock_error *err) {
    if (!stream) nock_fail(err, NOCK_MISUSE, "the stream is missing");
    if (err->code || !stream) return NULL;
    if (!stream->ended) {
        nock_error *failure = &stream->failure;
        stream->origin.batch++;
        nock_batch *batch = stream->next(stream->context, failure);
        if (batch && batch->schema != stream->schema)
            nock_schema_expect(stream->schema, batch->schema, failure);
        if (batch && !failure->code) return batch;
        nock_batch_release(batch);
        stream->ended = failure->code || !nock_feed_is_waiting(stream->feed);
        stream->origin.batch -= !stream->ended;
    }
    if (stream->failure.code) *err = stream->failure;
    return NULL;
}

void nock_stream_release(nock_stream *stream) {
    if (!stream) return;
    if (stream->release) stream->release(stream->context);
    nock_schema_release(stream->schema);
    nock_free(stream);
}

typedef struct batch_list {
    int64_t next, count;
    nock_batch *batches[];
} batch_list;

static nock_batch *next_in_list(void *context, nock_error *err) {
    (void)err;
    batch_list *list = context;
    return list->next < list->count ? list->batches[list->next++] : NULL;
}

static void release_list(void *context) {
    batch_list *list = context;
    while (list->next < list->count) nock_batch_release(list->batches[list->next++]);
    nock_free(list);
}

nock_stream *nock_stream_of(const nock_schema *schema, const nock_batch *const *batches,
                            int64_t count, nock_error *err) {
    if (count < 0) nock_fail(err, NOCK_MISUSE, "the count of batches is negative");
    for (int64_t i = 0; i < count && !err->code; i++)
        if (!batches || !batches[i])
            nock_fail(err, NOCK_MISUSE, "batch %lld is missing", (long long)i);
    batch_list *list = nock_alloc(nock_sum(nock_product(count, sizeof(void *)), sizeof *list), err);
    if (!list) return NULL;
    *list = (batch_list){0, count};
    for (int64_t i = 0; batches && i < count; i++) list->batches[i] = nock_batch_retain(batches[i]);
    return nock_stream_create(schema, next_in_list, release_list, list, err);
}
