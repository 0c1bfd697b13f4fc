#include "ipc/write/writer.h"

#include "base/names.h"
#include "base/output_editor.h"
#include "ipc/write/refit.h"
#include "ipc/write/second_pass.h"
#include "os/process.h"
#include "type/metadata.h"

bool nock_ipc_writer_set_schema(nock_ipc_writer *writer, const nock_schema *schema, bool is_file,
                                nock_error *err) {
    writer->head.schema = nock_schema_retain(schema);
    writer->is_file = writer->dictionaries.is_file = writer->head.merges_dictionaries = is_file;
    return nock_sent_init(&writer->dictionaries, schema->type, err);
}

/* The format wants a footer's metadata in the first message too, where recovery finds it. */
void nock_ipc_writer_opening(const nock_schema *schema, nock_metadata metadata, bool is_file,
                             nock_vector *out, nock_error *err) {
    if (is_file) nock_vector_append(out, NOCK_MAGIC, 8, err);
    nock_schema_message(out, schema, metadata, err);
}

bool nock_ipc_writer_begin(nock_ipc_writer *writer, nock_error *err) {
    nock_vector opening = {0};
    nock_ipc_writer_opening(writer->head.schema, nock_schema_metadata(writer->footer_metadata),
                            writer->is_file, &opening, err);
    nock_output_write(writer->sender.output, opening.data, opening.size, err);
    writer->schema_end = writer->sender.output->position;
    if (!writer->is_file) writer->streaming_process = nock_process_id();
    nock_vector_free(&opening);
    return !err->code;
}

bool nock_ipc_wants_file(nock_sink sink, nock_framing framing) {
    if (framing || sink.kind != NOCK_IO_PATH || !sink.name) return framing == NOCK_FRAMING_FILE;
    const char *ending = strrchr(sink.name, '.');
    return !ending || !nock_equal_ignoring_case(ending, ".arrows");
}

static bool check_options(const nock_write_options *options, nock_error *err) {
    if ((unsigned)options->framing > NOCK_FRAMING_STREAM)
        return nock_fail(err, NOCK_MISUSE, "unknown framing");
    if (options->min_saving < 0 || options->min_saving > 100)
        return nock_fail(err, NOCK_MISUSE, "min_saving is a percentage, not %d",
                         options->min_saving);
    if (options->compression > NOCK_ZSTD)
        return nock_fail(err, NOCK_MISUSE, "Arrow IPC has no %s compression; use lz4 or zstd",
                         nock_compression_name(options->compression));
    return nock_codec_check(options->compression, options->level, err);
}

nock_schema *nock_ipc_schema(const nock_schema *given, nock_metadata metadata, nock_error *err) {
    int64_t next_id = 0;
    nock_type *type = nock_dictionary_ids_assign(given->type, &next_id, err);
    nock_schema *schema = nock_schema_with(type, given->metadata, metadata, err);
    nock_type_release(type);
    return schema;
}

static bool settle(nock_file_writer *file, nock_error *err) {
    return nock_sender_settle(&((nock_ipc_writer *)file)->sender, err);
}

nock_ipc_writer *nock_ipc_writer_new(nock_output *output, const nock_write_options *options,
                                     nock_error *err) {
    nock_ipc_writer *writer =
        check_options(options, err) ? nock_alloc_zeroed(1, sizeof *writer, err) : NULL;
    if (!writer) return NULL;
    nock_sender *sender = &writer->sender;
    static const nock_writer_methods methods = {.write = nock_ipc_writer_write,
                                                .flush = nock_ipc_writer_flush,
                                                .settle = settle,
                                                .finish = nock_ipc_writer_finish,
                                                .release = nock_ipc_writer_release,
                                                .bytes = nock_ipc_writer_bytes,
                                                .dictionary = nock_ipc_writer_dictionary};
    writer->head.methods = &methods;
    writer->head.task_group = &sender->task_group;
    writer->keeps_empty_batches = options->batch_rows == NOCK_BATCHES_AS_GIVEN;
    writer->may_refit = !options->record && !options->format;
    writer->wants_deltas = options->deltas;
    writer->threads = options->threads;
    writer->limits = options->limits;
    nock_sender_init(sender, output, options->threads);
    sender->encoder.codec =
        (nock_codec_options){options->compression, options->level, !options->no_checksums};
    sender->encoder.min_saving = options->min_saving;
    sender->encoder.byte_limit = options->limits.batch_bytes;
    sender->adds_checksums = options->record;
    writer->dictionaries = (nock_sent_dictionaries){.sender = sender,
                                                    .deltas = options->deltas,
                                                    .prunes = options->prune_dictionaries,
                                                    .byte_limit = options->limits.batch_bytes};
    if ((writer->footer_metadata = nock_schema_make(NULL, options->footer_metadata, err)))
        return writer;
    nock_ipc_writer_release(&writer->head);
    return NULL;
}

void nock_ipc_writer_release(nock_file_writer *file) {
    nock_ipc_writer *writer = (nock_ipc_writer *)file;
    if (writer->streaming_process && writer->streaming_process == nock_process_id())
        nock_sender_break_off(&writer->sender);
    nock_sender_free(&writer->sender);
    nock_sent_free(&writer->dictionaries);
    nock_refit_free(writer);
    nock_batch_release(writer->empty);
    nock_schema_release(file->schema);
    nock_schema_release(writer->footer_metadata);
    nock_vector_free(&writer->batch_blocks);
    nock_free(writer);
}

/* Rows that were synced to a caller's descriptor must survive a crash, so they are never moved. */
static bool may_move_batches(const nock_ipc_writer *writer) {
    const nock_output *output = writer->spool ? writer->home : writer->sender.output;
    bool is_descriptor =
        output->target ? nock_target_is_direct(output->target) : output->is_regular;
    return !(writer->was_synced && is_descriptor);
}

/* Clears the error and begins a refit, if that may help and the output can be started over. */
static bool try_refit(nock_ipc_writer *writer, nock_error *err) {
    if (!nock_refit_may_help(writer, err) || !may_move_batches(writer)) return false;
    nock_output *output = writer->sender.output;
    nock_output_editor editor;
    nock_error problem = {0};
    if (nock_sender_settle(&writer->sender, &problem) &&
        nock_output_editor_open(&editor, output, (nock_bytes){NOCK_MAGIC, 8}, &problem)) {
        nock_error_clear(err);
        nock_refit_begin(writer, (nock_written){editor.fd, editor.origin, output->pending.data},
                         output, err);
        return nock_output_editor_close(&editor, 0, err);
    }
    if (problem.code) *err = problem;
    return false;
}

bool nock_ipc_writer_write_as_given(nock_ipc_writer *writer, const nock_batch *batch,
                                    nock_error *err) {
    nock_outgoing outgoing = {.array = nock_sent_update(&writer->dictionaries, batch, err),
                              .metadata = batch->metadata,
                              .blocks = writer->is_file ? &writer->batch_blocks : NULL};
    if (!outgoing.array)
        return try_refit(writer, err) && nock_ipc_writer_write_as_given(writer, batch, err);
    writer->has_rows = true;
    nock_sender_post(&writer->sender, &outgoing, err);
    nock_array_release(outgoing.array);
    return !err->code;
}

static bool has_entries(const nock_array *array) {
    if (array->type->values) return array->dictionary->length > 0;
    for (int64_t i = 0; i < array->type->field_count; i++)
        if (has_entries(array->children[i])) return true;
    return false;
}

bool nock_ipc_writer_write(nock_file_writer *file, const nock_batch *batch, nock_error *err) {
    nock_ipc_writer *writer = (nock_ipc_writer *)file;
    if (batch->rows.length || batch->metadata.count || writer->keeps_empty_batches)
        return nock_ipc_writer_write_as_given(writer, batch, err);
    if (!writer->has_rows && !writer->empty && has_entries(&batch->rows))
        writer->empty = nock_batch_retain(batch);
    return true;
}

bool nock_ipc_writer_flush(nock_file_writer *file, bool sync, nock_error *err) {
    nock_ipc_writer *writer = (nock_ipc_writer *)file;
    nock_sender *sender = &writer->sender;
    writer->was_synced |= sync;
    if (writer->spool && !may_move_batches(writer))
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "the rows cannot be synced, as they wait in a temporary file until their "
                         "dictionaries are merged; write a stream (the option `framing`)");
    /* If the sync then fails, no further message is written. */
    if (nock_sender_settle(sender, err) && sync) sender->synced = sender->output->position;
    return !err->code;
}

int64_t nock_ipc_writer_bytes(const nock_file_writer *file) {
    const nock_sender *sender = &((const nock_ipc_writer *)file)->sender;
    return sender->output->position + sender->messages.bytes;
}

nock_array *nock_ipc_writer_dictionary(nock_file_writer *file, const nock_type *type,
                                       nock_error *err) {
    nock_sent_dictionaries *dictionaries = &((nock_ipc_writer *)file)->dictionaries;
    return nock_sent_whole(dictionaries, nock_sent_find(dictionaries, type), err);
}

static void write_footer(nock_ipc_writer *writer, nock_error *err) {
    nock_vector blocks = {0}, footer = {0};
    nock_sent_finish(&writer->dictionaries, &blocks, err);
    nock_footer_encode(&footer, writer->head.schema, nock_schema_metadata(writer->footer_metadata),
                       &blocks, &writer->batch_blocks, err);
    nock_output_write(writer->sender.output, footer.data, footer.size, err);
    nock_vector_free(&blocks);
    nock_vector_free(&footer);
}

bool nock_ipc_writer_finish(nock_file_writer *file, nock_error *err) {
    nock_ipc_writer *writer = (nock_ipc_writer *)file;
    if (writer->empty && !writer->has_rows)
        nock_ipc_writer_write_as_given(writer, writer->empty, err);
    if (writer->spool) nock_refit_end(writer, err);
    nock_output *output = writer->sender.output;
    nock_ipc_writer_flush(file, false, err);
    if (writer->is_file && !err->code && may_move_batches(writer))
        nock_put_dictionaries_first(&writer->dictionaries, &writer->batch_blocks,
                                    writer->schema_end, err);
    nock_output_write(output, NOCK_END_MARKER, 8, err);
    if (writer->is_file && !err->code) write_footer(writer, err);
    if (!err->code) writer->streaming_process = 0;
    return !err->code;
}
