/* The encoder: a writer of a stream whose messages are collected and not written. */
#include "file/writer.h"
#include "ipc/write/writer.h"

struct nock_ipc_encoder {
    nock_writer *writer;
    nock_collector collector;
    bool is_self_contained;
};

static nock_ipc_writer *ipc_writer(const nock_ipc_encoder *encoder) {
    return (nock_ipc_writer *)encoder->writer->file;
}

/* The sink gets only the schema that a writer begins with. */
static bool discard(void *context, const void *bytes, int64_t size, nock_error *err) {
    (void)context, (void)bytes, (void)size, (void)err;
    return true;
}

nock_ipc_encoder *nock_ipc_encoder_create(const nock_schema *schema,
                                          const nock_encode_options *options, nock_error *err) {
    static const nock_encode_options defaults;
    if (!options) options = &defaults;
    if (!schema) nock_fail(err, NOCK_MISUSE, "an encoder needs a schema");
    if (options->self_contained && options->deltas)
        nock_fail(err, NOCK_MISUSE, "`self_contained` batches cannot use `deltas`");
    nock_ipc_encoder *encoder = nock_alloc_zeroed(1, sizeof *encoder, err);
    if (!encoder) return NULL;
    nock_write_options writing = {.framing = NOCK_FRAMING_STREAM,
                                  .batch_rows = NOCK_BATCHES_AS_GIVEN,
                                  .compression = options->compression,
                                  .level = options->level,
                                  .no_checksums = options->no_checksums,
                                  .min_saving = options->min_saving,
                                  .deltas = options->deltas,
                                  .prune_dictionaries = options->prune_dictionaries,
                                  .threads = options->threads,
                                  .limits = options->limits};
    encoder->is_self_contained = options->self_contained;
    encoder->writer = nock_writer_open(nock_sink_callback(discard, NULL), schema, &writing, err);
    if (!encoder->writer) {
        nock_free(encoder);
        return NULL;
    }
    ipc_writer(encoder)->sender.collector = &encoder->collector;
    return encoder;
}

void nock_ipc_encoder_release(nock_ipc_encoder *encoder) {
    if (!encoder) return;
    nock_writer_release(encoder->writer);
    nock_collector_free(&encoder->collector);
    nock_free(encoder);
}

static bool ready(const nock_ipc_encoder *encoder, nock_error *err) {
    if (!encoder) nock_fail(err, NOCK_MISUSE, "the encoder is missing");
    if (encoder && encoder->writer->failure.code && !err->code) *err = encoder->writer->failure;
    return encoder && !err->code;
}

nock_ipc_messages *nock_ipc_encode_schema(nock_ipc_encoder *encoder, nock_error *err) {
    if (!ready(encoder, err)) return NULL;
    nock_vector header = {0};
    nock_schema_message(&header, encoder->writer->file->schema, (nock_metadata){0}, err);
    nock_collector_add(&encoder->collector, NOCK_IPC_SCHEMA, header.data, header.size, err);
    nock_vector_free(&header);
    return nock_collector_take(&encoder->collector, err);
}

nock_ipc_messages *nock_ipc_encode_batch(nock_ipc_encoder *encoder, const nock_batch *batch,
                                         nock_error *err) {
    if (!ready(encoder, err)) return NULL;
    if (encoder->is_self_contained) nock_sent_forget(&ipc_writer(encoder)->dictionaries);
    bool is_accepted = nock_writer_write(encoder->writer, batch, err);
    nock_writer_flush(encoder->writer, err);
    nock_ipc_messages *messages = nock_collector_take(&encoder->collector, err);
    /* Later batches would count on dictionaries that the caller never got. */
    if (is_accepted && !messages) encoder->writer->failure = *err;
    return messages;
}

nock_ipc_messages *nock_ipc_encode_end(nock_ipc_encoder *encoder, nock_error *err) {
    if (!ready(encoder, err)) return NULL;
    nock_collector_add(&encoder->collector, NOCK_IPC_END, NOCK_END_MARKER, 8, err);
    return nock_collector_take(&encoder->collector, err);
}
