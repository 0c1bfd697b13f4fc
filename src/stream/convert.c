/* The adapter that reads a stream's columns as other types. */
#include "stream/adapters.h"
#include "stream/type_requests.h"

/* A batch of more than MOST_AT_ONCE rows is converted in pieces, to bound the new memory. */
enum { MOST_AT_ONCE = 1 << 20, PIECE_ROWS = 1 << 16 };

typedef struct converting {
    nock_adapter adapter;
    nock_converter *converter;
    nock_task_group own_threads;
    nock_batch *large; /* converted up to row `done` */
    int64_t done;
} converting;

static void clear(nock_adapter *adapter) {
    converting *self = (converting *)adapter;
    nock_batch_release(self->large);
    nock_converter_release(self->converter);
}

static nock_batch *next_piece(converting *self, nock_error *err) {
    if (!self->large) {
        nock_batch *batch = nock_adapter_pull(&self->adapter, err);
        if (!batch || batch->rows.length <= MOST_AT_ONCE || batch->metadata.count) return batch;
        self->large = batch;
        self->done = 0;
    }
    nock_origin *origin = &self->adapter.output->origin;
    *origin = self->adapter.input->origin;
    origin->first_row += self->done;
    int64_t rows = nock_min(self->large->rows.length - self->done, PIECE_ROWS);
    nock_batch *piece = nock_batch_slice(self->large, self->done, rows, err);
    if ((self->done += rows) == self->large->rows.length) {
        nock_batch_release(self->large);
        self->large = NULL;
    }
    return piece;
}

static nock_batch *next(void *context, nock_error *err) {
    converting *self = context;
    const nock_stream *output = self->adapter.output;
    nock_batch *piece = next_piece(self, err);
    if (!piece) return NULL;
    nock_batch *batch = nock_converter_apply(self->converter, piece, output->origin.first_row,
                                             output->task_group, err);
    nock_batch_release(piece);
    if (!batch) nock_origin_locate_error(&output->origin, err);
    return batch;
}

nock_stream *nock_stream_through(nock_stream *input, nock_converter *converter, int threads,
                                 nock_error *err) {
    converting *self = nock_adapter_new(input, sizeof *self, err);
    if (!self) return NULL;
    self->adapter.clear = clear;
    self->converter = nock_converter_retain(converter);
    self->own_threads = nock_task_group_of(threads);
    nock_stream *output =
        nock_adapter_start(&self->adapter, nock_converter_schema(converter), next, err);
    if (output && !output->task_group) output->task_group = &self->own_threads;
    return output;
}

static bool is_never_categorical(void *context, const nock_type *dictionary, nock_error *err) {
    (void)context, (void)dictionary, (void)err;
    return false;
}

nock_stream *nock_stream_convert(nock_stream *stream, const nock_convert_options *given,
                                 nock_error *err) {
    nock_convert_options options = given ? *given : (nock_convert_options){0};
    if (!stream) nock_fail(err, NOCK_MISUSE, "the stream is missing");
    if (options.threads < 0) nock_fail(err, NOCK_MISUSE, "the thread count is negative");
    if (!stream || err->code) {
        nock_stream_release(stream);
        return NULL;
    }
    const nock_schema *from = stream->schema;
    nock_schema *to = nock_schema_as_requested(
        from, nock_type_requests(from, from, options.simple, options.types, err),
        (nock_categories){is_never_categorical, NULL}, err);
    if (to != from) {
        int64_t limit = nock_limits_resolve(&options.limits).batch_bytes;
        nock_converter *converter =
            to ? nock_converter_create(from, to, options.zero_copy, limit, err) : NULL;
        stream = nock_stream_through(stream, converter, options.threads, err);
        nock_converter_release(converter);
    }
    nock_schema_release(to);
    return stream;
}
