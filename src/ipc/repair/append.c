/* Going on from what a file or stream already holds. */
#include "ipc/repair/append.h"
#include "ipc/repair/append_point.h"

/* Whether the file holds no more than the start of what this writer would begin it with. */
static bool is_torn_opening(nock_ipc_writer *writer, nock_probe *probe, const nock_schema *schema,
                            bool is_file, nock_error *err) {
    nock_vector opening = {0};
    nock_ipc_writer_opening(schema, nock_schema_metadata(writer->footer_metadata), is_file,
                            &opening, err);
    bool is_torn = !err->code && probe->size < opening.size &&
                   nock_window_has(&probe->window, 0, (const char *)opening.data, probe->size, err);
    nock_vector_free(&opening);
    return is_torn;
}

static void resume_dictionaries(nock_ipc_writer *writer, nock_probe *probe,
                                const nock_append_point *found, nock_error *err) {
    nock_ipc_reader *reader = probe->reader;
    const nock_limits *limits = &reader->decoder.limits;
    int64_t count = NOCK_ITEM_COUNT(nock_block, found->dictionaries);
    nock_dictionaries store;
    nock_dictionaries_init(&store, &reader->decoder, &reader->input, reader->head.stored, true,
                           err);
    bool *is_there = nock_alloc_zeroed(reader->decoder.ids.count, sizeof(bool), err);
    for (int64_t i = 0; is_there && i < count && !err->code; i++) {
        nock_block block = NOCK_ITEMS(nock_block, found->dictionaries)[i];
        nock_message message;
        if (nock_message_read(&probe->window, block.offset, limits, &message, err) &&
            message.kind != NOCK_KIND_DICTIONARY)
            nock_fail(err, NOCK_INVALID, "the footer is damaged" NOCK_RECOVER_HINT);
        message.sees_from = 0;
        message.sees_to = found->is_file ? count : i;
        int64_t slot =
            err->code ? -1 : nock_dictionaries_note(&store, &message, i, found->is_file, err);
        if (slot < 0) break;
        nock_sent_dictionary *sent = &writer->dictionaries.slots[slot];
        sent->needs_copy |=
            block.offset >= found->cut || (is_there[slot] && !writer->dictionaries.deltas);
        is_there[slot] = true;
        if (found->is_file) nock_vector_append(&sent->blocks, &block, sizeof block, err);
    }
    for (int64_t slot = 0; is_there && slot < reader->decoder.ids.count && !err->code; slot++) {
        nock_array *values =
            is_there[slot] ? nock_dictionaries_get(&store, slot, 0, count, NULL, err) : NULL;
        if (values) nock_sent_resume(&writer->dictionaries.slots[slot], values, err);
        nock_array_release(values);
    }
    nock_free(is_there);
    nock_dictionaries_free(&store);
}

/* Takes the schema, metadata and codec of the existing rows. */
static bool take_after(nock_ipc_writer *writer, nock_probe *probe, const nock_append_point *found,
                       const nock_schema *schema, const nock_write_options *options,
                       nock_error *err) {
    const nock_ipc_reader *reader = probe->reader;
    if (reader->decoder.big_endian)
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "it is big-endian; convert it before appending to it");
    if (!nock_schema_expect(reader->head.stored, schema, err)) return false;
    for (int64_t i = 0; i < options->metadata.count; i++) {
        nock_pair pair = options->metadata.pairs[i];
        bool is_set = false;
        for (int64_t j = 0; j < reader->head.stored->metadata.count; j++)
            is_set |=
                nock_metadata_equal((nock_metadata){&pair, 1},
                                    (nock_metadata){&reader->head.stored->metadata.pairs[j], 1});
        if (!is_set)
            return nock_fail(err, NOCK_MISUSE,
                             "appending cannot change the schema's metadata (key %.*s)",
                             (int)pair.key.size, pair.key.data);
    }
    nock_schema_release(writer->footer_metadata);
    writer->footer_metadata = nock_schema_with(
        NULL, nock_schema_metadata(reader->head.footer_metadata), options->footer_metadata, err);
    int64_t batches = NOCK_ITEM_COUNT(nock_block, found->batches);
    if (batches) {
        nock_message last;
        nock_block block = NOCK_ITEMS(nock_block, found->batches)[batches - 1];
        if (!nock_probe_at(probe, block.offset, &last, err) || last.kind != NOCK_KIND_BATCH ||
            (!found->needs_rewrite &&
             nock_message_end(&last) != block.offset + block.header_size + block.body_size))
            return nock_fail(err, NOCK_INVALID, "its last batch is damaged" NOCK_RECOVER_HINT);
        if (!options->compression) writer->sender.encoder.codec.compression = last.compression;
    }
    return nock_codec_check(writer->sender.encoder.codec.compression, options->level, err) &&
           nock_ipc_writer_shape(writer, reader->head.stored, found->is_file, err);
}

/* The old rows go to a new file, which takes the old one's place when it is published. */
static void rewrite(nock_ipc_writer *writer, const nock_write_options *options, nock_error *err) {
    nock_target *target = writer->sender.output->target;
    nock_read_options reading = {.limits = options->limits, .threads = options->threads};
    nock_stream *old = nock_ipc_read(nock_source_fd(nock_target_fd(target)), &reading, err);
    if (old && nock_target_start_over(target, err)) nock_ipc_writer_begin(writer, err);
    for (nock_batch *batch; (batch = nock_stream_next(old, err)); nock_batch_release(batch))
        nock_ipc_writer_emit(writer, batch, err);
    nock_stream_release(old);
    if (options->record) nock_sender_settle(&writer->sender, err);
}

static void go_on(nock_ipc_writer *writer, nock_probe *probe, const nock_schema *schema,
                  const nock_write_options *options, nock_error *err) {
    nock_output *output = writer->sender.output;
    nock_append_point found = {0};
    if (nock_append_point_find(probe, &found, err) &&
        take_after(writer, probe, &found, schema, options, err)) {
        if (found.needs_rewrite) {
            rewrite(writer, options, err);
        } else {
            resume_dictionaries(writer, probe, &found, err);
            if (found.is_file)
                nock_vector_append(&writer->batch_blocks, found.batches.data, found.batches.size,
                                   err);
            writer->has_rows = found.batches.size > 0;
            writer->head.torn_bytes = found.torn_bytes;
            if (!err->code && nock_target_cut(output->target, found.cut, err))
                output->position = found.cut;
        }
    }
    nock_vector_free(&found.dictionaries);
    nock_vector_free(&found.batches);
}

bool nock_ipc_writer_resume(nock_ipc_writer *writer, const nock_schema *schema, bool is_file,
                            const nock_write_options *options, nock_error *err) {
    nock_output *output = writer->sender.output;
    nock_read_options reading = {.limits = options->limits, .threads = options->threads};
    nock_ipc_reader *reader =
        nock_ipc_reader_new(nock_source_fd(nock_target_fd(output->target)), &reading, err);
    if (!reader) return nock_output_blame(output, err);
    nock_probe probe = nock_probe_on(reader);
    if (probe.size && !options->append) {
        nock_fail(err, NOCK_MISUSE,
                  "it exists, and a recording would overwrite it; append to it or remove it");
    } else if (!probe.size || is_torn_opening(writer, &probe, schema, is_file, err)) {
        writer->head.torn_bytes = probe.size;
        if (nock_ipc_writer_shape(writer, schema, is_file, err) &&
            nock_target_cut(output->target, 0, err))
            nock_ipc_writer_begin(writer, err);
    } else {
        go_on(writer, &probe, schema, options, err);
    }
    nock_window_close(&probe.window);
    nock_ipc_reader_release(reader);
    if (err->code) return nock_output_blame(output, err);
    if (!options->record) return true;
    /* From here on a recording is never taken back. */
    if (!nock_output_sync(output, err)) return false;
    writer->sender.synced = output->position;
    return nock_target_publish(output->target, err) || nock_output_blame(output, err);
}
