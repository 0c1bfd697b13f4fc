/* The adapter that reads a stream's columns as other types. */
#include "stream/adapters.h"
#include "stream/type_requests.h"

/* A batch of more than MOST_AT_ONCE rows is converted in pieces, to bound the new memory. */
enum { MOST_AT_ONCE = 1 << 20, PIECE_ROWS = 1 << 16 };

typedef struct converting {
    nock_adapter adapter;
    nock_converter *converter;
    nock_task_group own_threads;
    nock_batch *batch; /* converted up to row `done`, in pieces of `piece_rows` */
    int64_t done, piece_rows;
} converting;

static void clear(nock_adapter *adapter) {
    converting *self = (converting *)adapter;
    nock_batch_release(self->batch);
    nock_converter_release(self->converter);
}

static bool pull(converting *self, nock_error *err) {
    const nock_batch *batch = self->batch = nock_adapter_pull(&self->adapter, err);
    if (!batch) return false;
    self->done = 0;
    self->piece_rows = batch->rows.length <= MOST_AT_ONCE || batch->metadata.count
                           ? batch->rows.length
                           : PIECE_ROWS;
    return true;
}

static nock_batch *convert_piece(converting *self, int64_t rows, nock_error *err) {
    const nock_stream *output = self->adapter.output;
    nock_batch *piece = rows == self->batch->rows.length
                            ? nock_batch_retain(self->batch)
                            : nock_batch_slice(self->batch, self->done, rows, err);
    if (!piece) return NULL;
    nock_batch *result = nock_converter_apply(self->converter, piece, output->origin.first_row,
                                              output->task_group, err);
    nock_batch_release(piece);
    return result;
}

static nock_batch *next(void *context, nock_error *err) {
    converting *self = context;
    if (!self->batch && !pull(self, err)) return NULL;
    nock_origin *origin = &self->adapter.output->origin;
    *origin = self->adapter.input->origin;
    origin->first_row += self->done;
    int64_t rows = nock_min(self->batch->rows.length - self->done, self->piece_rows);
    nock_batch *result = convert_piece(self, rows, err);
    /* A limit without a detail is that of offsets or run ends, which fewer rows may stay within. */
    while (err->code == NOCK_LIMIT && !err->detail && rows > 1) {
        nock_error_clear(err);
        self->piece_rows = rows = (rows + 1) / 2;
        result = convert_piece(self, rows, err);
    }
    if (!result) nock_origin_locate_error(origin, err);
    if ((self->done += rows) == self->batch->rows.length) {
        nock_batch_release(self->batch);
        self->batch = NULL;
    }
    return result;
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
    nock_schema *to =
        nock_schema_as_requested(from, nock_type_requests(from, options.simple, options.types, err),
                                 (nock_categories){is_never_categorical, NULL}, err);
    if (to != from) {
        nock_cast_options casting = {
            .round = options.round, .zero_copy = options.zero_copy, .limits = options.limits};
        nock_converter *converter = nock_converter_for_choices(from, to, &casting, err);
        stream = nock_stream_through(stream, converter, options.threads, err);
        nock_converter_release(converter);
    }
    nock_schema_release(to);
    return stream;
}
