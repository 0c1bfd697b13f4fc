#include "ipc/writer.h"

#include <nock/format.h>

#include <strings.h>

enum { BATCH_ROWS = 65536, BATCH_BYTES = 64 << 20 };

static bool has_key(nock_metadata metadata, nock_bytes key) {
    for (int64_t i = 0; i < metadata.count; i++)
        if (nock_bytes_equal(metadata.pairs[i].key, key)) return true;
    return false;
}

nock_schema *nock_schema_with(const nock_type *type, nock_metadata base, nock_metadata changes,
                              nock_error *err) {
    nock_pair *pairs = nock_alloc((base.count + changes.count) * (int64_t)sizeof *pairs, err);
    if (!pairs) return NULL;
    int64_t count = 0;
    for (int64_t i = 0; i < base.count; i++)
        if (!has_key(changes, base.pairs[i].key)) pairs[count++] = base.pairs[i];
    for (int64_t i = 0; i < changes.count; i++) pairs[count++] = changes.pairs[i];
    nock_schema *schema = nock_schema_make(type, (nock_metadata){pairs, count}, err);
    nock_free(pairs);
    return schema;
}

bool nock_writer_shape(nock_writer *writer, const nock_schema *schema, bool is_file,
                       nock_error *err) {
    writer->schema = nock_schema_retain(schema);
    writer->is_file = writer->dictionaries.is_file = is_file;
    return nock_sent_init(&writer->dictionaries, schema->type, err);
}

/* The format wants a footer's metadata in the first message too, where recovery finds it. */
void nock_writer_opening(const nock_schema *schema, nock_metadata metadata, bool is_file,
                         nock_vector *out, nock_error *err) {
    if (is_file) nock_vector_append(out, NOCK_MAGIC, 8, err);
    nock_schema_message(out, schema, metadata, err);
}

bool nock_writer_begin(nock_writer *writer, nock_error *err) {
    nock_vector opening = {0};
    nock_writer_opening(writer->schema, nock_schema_metadata(writer->footer_metadata),
                        writer->is_file, &opening, err);
    nock_output_write(writer->sender.output, opening.data, opening.size, err);
    nock_vector_free(&opening);
    return !err->code;
}

static bool wants_file(nock_sink sink, nock_framing framing) {
    if (framing || sink.kind != NOCK_IO_PATH || !sink.name) return framing == NOCK_FRAMING_FILE;
    const char *ending = strrchr(sink.name, '.');
    return !ending || strcasecmp(ending, ".arrows") != 0;
}

static bool settle_options(nock_write_options *options, nock_error *err) {
    if (options->format) {
        if (!options->framing) options->framing = nock_format_framing(options->format);
        if (!options->compression) options->compression = nock_format_compression(options->format);
        if (!options->batch_rows) options->batch_rows = nock_format_batch_rows(options->format);
    }
    if (!options->batch_rows) options->batch_rows = BATCH_ROWS;
    if (!options->batch_bytes) options->batch_bytes = BATCH_BYTES;
    if (options->batch_rows < NOCK_BATCHES_AS_GIVEN || options->batch_bytes < 0 ||
        options->threads < 0)
        return nock_fail(err, NOCK_MISUSE, "a batch size or thread count is negative");
    if ((unsigned)options->framing > NOCK_FRAMING_STREAM)
        return nock_fail(err, NOCK_MISUSE, "unknown framing");
    if (options->min_saving < 0 || options->min_saving > 100)
        return nock_fail(err, NOCK_MISUSE, "min_saving is a percentage, not %d",
                         options->min_saving);
    return nock_codec_check(options->compression, options->level, err) &&
           nock_metadata_check(options->metadata, err) &&
           nock_metadata_check(options->footer_metadata, err);
}

/* The schema to write, with its dictionaries numbered. */
static nock_schema *final_schema(const nock_schema *given, const nock_write_options *options,
                                 nock_error *err) {
    nock_schema *base =
        options->format ? nock_format_schema(options->format, err) : nock_schema_retain(given);
    if (!base) {
        nock_fail(err, NOCK_MISUSE, "a writer needs a schema");
        return NULL;
    }
    int64_t next_id = 0;
    nock_type *type = nock_dictionary_ids_assign(base->type, &next_id, err);
    nock_schema *schema = nock_schema_with(type, base->metadata, options->metadata, err);
    nock_type_release(type);
    nock_schema_release(base);
    return schema;
}

/* Checks a batch's schema once for all the batches that share it. */
static bool accept(nock_writer *writer, const nock_schema *schema, nock_error *err) {
    if (schema == writer->accepted) return true;
    if (!writer->accepted || !nock_schema_equal(schema, writer->accepted)) {
        nock_converter *converter = NULL;
        if (writer->converts && !nock_schema_equal(schema, writer->schema))
            converter = nock_converter_create(schema, writer->schema, false,
                                              writer->limits.batch_bytes, err);
        else
            nock_schema_expect(writer->schema, schema, err);
        if (err->code) return false;
        nock_converter_release(writer->converter);
        writer->converter = converter;
    }
    nock_schema_release(writer->accepted);
    writer->accepted = nock_schema_retain(schema);
    return true;
}

static void start(nock_writer *writer, nock_sink sink, const nock_schema *schema,
                  const nock_write_options *options, nock_error *err) {
    nock_sender *sender = &writer->sender;
    writer->converts = options->format != NULL;
    writer->in_place = options->append || options->record;
    writer->limits = nock_limits_resolve(&options->limits);
    sender->encoder.codec =
        (nock_codec_options){options->compression, options->level, !options->no_checksums};
    sender->encoder.min_saving = options->min_saving;
    sender->encoder.byte_limit = writer->limits.batch_bytes;
    sender->crew.threads = nock_thread_count(options->threads);
    sender->seals = options->record;
    writer->dictionaries = (nock_sent_dictionaries){.sender = sender,
                                                    .deltas = options->deltas,
                                                    .prunes = options->prune_dictionaries,
                                                    .byte_limit = writer->limits.batch_bytes};
    writer->footer_metadata = nock_schema_make(NULL, options->footer_metadata, err);
    sender->output = (writer->in_place ? nock_output_open_in_place : nock_output_open)(sink, err);
    if (err->code) return;
    bool is_file = wants_file(sink, options->framing);
    if (writer->in_place
            ? !nock_writer_resume(writer, schema, is_file, options, err)
            : !nock_writer_shape(writer, schema, is_file, err) || !nock_writer_begin(writer, err))
        return;
    if (options->batch_rows != NOCK_BATCHES_AS_GIVEN)
        writer->rebatcher =
            nock_rebatcher_create(writer->schema, options->batch_rows, options->batch_bytes,
                                  writer->limits.batch_bytes, err);
}

nock_writer *nock_writer_open(nock_sink sink, const nock_schema *schema,
                              const nock_write_options *given, nock_error *err) {
    nock_write_options options = given ? *given : (nock_write_options){0};
    if (err->code || !settle_options(&options, err)) return NULL;
    nock_schema *written = final_schema(schema, &options, err);
    nock_writer *writer = written ? nock_alloc_zeroed(1, sizeof *writer, err) : NULL;
    if (writer) start(writer, sink, written, &options, err);
    nock_schema_release(written);
    if (writer && !err->code && (!writer->converts || !schema || accept(writer, schema, err)))
        return writer;
    nock_writer_release(writer);
    return NULL;
}

nock_writer *nock_create(const char *path, const nock_schema *schema,
                         const nock_write_options *options, nock_error *err) {
    return nock_writer_open(nock_sink_path(path), schema, options, err);
}

void nock_writer_release(nock_writer *writer) {
    if (!writer) return;
    nock_sender_free(&writer->sender);
    nock_output_release(writer->sender.output);
    nock_sent_free(&writer->dictionaries);
    nock_rebatcher_release(writer->rebatcher);
    nock_converter_release(writer->converter);
    nock_batch_release(writer->empty);
    nock_schema_release(writer->schema);
    nock_schema_release(writer->accepted);
    nock_schema_release(writer->footer_metadata);
    nock_vector_free(&writer->batch_places);
    nock_free(writer);
}

const nock_schema *nock_writer_schema(const nock_writer *writer) {
    return writer ? writer->schema : NULL;
}

int64_t nock_writer_torn_bytes(const nock_writer *writer) {
    return writer ? writer->torn_bytes : 0;
}

static bool ready(const nock_writer *writer, nock_error *err) {
    if (!writer) return nock_fail(err, NOCK_MISUSE, "the writer is missing");
    if (!err->code && writer->failure.code) *err = writer->failure;
    return !err->code;
}

/* Rows may have been lost on the way, so a writer that has failed must never finish. */
static bool outcome(nock_writer *writer, const nock_error *err) {
    if (err->code) writer->failure = *err;
    return !err->code;
}

bool nock_writer_emit(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    nock_parcel parcel = {.array = nock_sent_update(&writer->dictionaries, batch, err),
                          .metadata = batch->metadata,
                          .places = writer->is_file ? &writer->batch_places : NULL};
    if (!parcel.array) return false;
    writer->has_rows = true;
    nock_sender_post(&writer->sender, &parcel, err);
    nock_array_release(parcel.array);
    return !err->code;
}

static bool emit_complete(nock_writer *writer, bool flush, nock_error *err) {
    for (nock_batch *batch; writer->rebatcher && !err->code &&
                            (batch = nock_rebatcher_pull(writer->rebatcher, flush, err));) {
        nock_writer_emit(writer, batch, err);
        nock_batch_release(batch);
    }
    return !err->code;
}

static bool has_entries(const nock_array *array) {
    if (array->type->values) return array->dictionary->length > 0;
    for (int64_t i = 0; i < array->type->field_count; i++)
        if (has_entries(array->children[i])) return true;
    return false;
}

static void take(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    if (!writer->rebatcher) {
        nock_writer_emit(writer, batch, err);
        return;
    }
    if (!batch->rows.length && !writer->has_rows && !writer->empty && has_entries(&batch->rows))
        writer->empty = nock_batch_retain(batch);
    nock_rebatcher_push(writer->rebatcher, batch);
    emit_complete(writer, false, err);
}

bool nock_writer_write(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    if (!batch) return nock_fail(err, NOCK_MISUSE, "the batch is missing");
    if (!ready(writer, err) || !accept(writer, batch->schema, err)) return false;
    nock_batch *converted = NULL;
    if (writer->converter && !(batch = converted = nock_converter_apply(writer->converter, batch, 0,
                                                                        &writer->sender.crew, err)))
        return false;
    take(writer, batch, err);
    nock_batch_release(converted);
    return outcome(writer, err);
}

bool nock_writer_drain(nock_writer *writer, nock_stream *stream, nock_error *err) {
    if (ready(writer, err) && stream) accept(writer, nock_stream_schema(stream), err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        nock_writer_write(writer, batch, err);
    return !err->code;
}

bool nock_writer_flush(nock_writer *writer, nock_error *err) {
    if (!ready(writer, err)) return false;
    if (emit_complete(writer, true, err) && nock_sender_settle(&writer->sender, err))
        nock_output_flush(writer->sender.output, err);
    return outcome(writer, err);
}

bool nock_writer_sync(nock_writer *writer, nock_error *err) {
    if (!nock_writer_flush(writer, err)) return false;
    if (nock_output_sync(writer->sender.output, err))
        writer->sender.synced = writer->sender.output->position;
    return outcome(writer, err);
}

static void write_footer(nock_writer *writer, nock_error *err) {
    nock_vector places = {0}, footer = {0};
    nock_sent_conclude(&writer->dictionaries, &places, err);
    /* In place, a footer must not reach the storage before what it lists. */
    if (writer->in_place && places.size) nock_output_sync(writer->sender.output, err);
    nock_footer_encode(&footer, writer->schema, nock_schema_metadata(writer->footer_metadata),
                       &places, &writer->batch_places, err);
    nock_output_write(writer->sender.output, footer.data, footer.size, err);
    nock_vector_free(&places);
    nock_vector_free(&footer);
}

bool nock_writer_finish(nock_writer *writer, nock_error *err) {
    if (ready(writer, err) && emit_complete(writer, true, err)) {
        nock_output *output = writer->sender.output;
        if (writer->empty && !writer->has_rows) nock_writer_emit(writer, writer->empty, err);
        nock_sender_settle(&writer->sender, err);
        if (writer->in_place) nock_writer_sync(writer, err);
        nock_output_write(output, NOCK_END_MARKER, 8, err);
        if (writer->is_file && !err->code) write_footer(writer, err);
        if (writer->in_place) nock_output_sync(output, err);
        nock_output_finish(output, err);
        writer->sender.output = NULL;
    }
    nock_writer_release(writer);
    return !err->code;
}

bool nock_write(nock_sink sink, nock_stream *stream, const nock_write_options *options,
                nock_error *err) {
    nock_writer *writer = nock_writer_open(sink, nock_stream_schema(stream), options, err);
    nock_writer_drain(writer, stream, err);
    return nock_writer_finish(writer, err);
}
