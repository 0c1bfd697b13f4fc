#include "ipc/repair/append.h"

#include "ipc/repair/append_point.h"
#include "ipc/repair/appender.h"
#include "os/descriptor.h"
#include "type/align.h"
#include "type/common.h"
#include "type/join.h"
#include "type/metadata.h"

#include <errno.h>

/* A target that is being opened. */
typedef struct opening {
    nock_output *output;
    const nock_schema *incoming;
    nock_write_options options; /* with the codec and footer metadata that the target gets */
    nock_ipc_reader *reader;
    nock_probe probe;
    nock_append_point point;
    nock_schema *schema;          /* that the target must have for its old rows and the new ones */
    nock_schema *footer_metadata; /* only its metadata counts */
    bool error_has_name; /* it comes from the plain writer, whose output has named itself */
} opening;

static bool open_target(opening *self, nock_error *err) {
    nock_read_options reading = {.limits = self->options.limits, .threads = self->options.threads};
    int fd = nock_target_fd(self->output->target);
    if (!nock_fd_seek(fd, 0)) return nock_fail_os(err, errno, "cannot read it");
    self->reader = nock_ipc_reader_new(nock_source_fd(fd), &reading, err);
    if (self->reader) self->probe = nock_probe_on(self->reader);
    return !err->code;
}

static void close_target(opening *self) {
    nock_window_close(&self->probe.window);
    nock_ipc_reader_release(self->reader);
    nock_vector_free(&self->point.dictionaries);
    nock_vector_free(&self->point.batches);
    nock_schema_release(self->schema);
    nock_schema_release(self->footer_metadata);
}

static nock_appender *unless_failed(nock_appender *appender, const nock_error *err) {
    if (!err->code) return appender;
    if (appender) appender->head.methods->release(&appender->head);
    return NULL;
}

/* An appender whose rows go to a new file, which takes the target's place when it finishes. */
static nock_appender *start_over(opening *self, const nock_schema *schema, bool is_file,
                                 nock_error *err) {
    nock_appender *appender = nock_appender_new(self->output, false, &self->options, err);
    if (nock_appender_shape(appender, schema, is_file, err) &&
        nock_target_start_over(self->output->target, err))
        self->error_has_name = !nock_ipc_writer_begin(appender->plain, err);
    return unless_failed(appender, err);
}

static nock_appender *rewrite(opening *self, nock_error *err) {
    nock_read_options reading = {.limits = self->options.limits,
                                 .threads = self->options.threads,
                                 .drop_metadata = self->options.drop_metadata};
    nock_stream *old =
        nock_ipc_read(nock_source_fd(nock_target_fd(self->output->target)), &reading, err);
    if (!old) return NULL;
    nock_schema *schema = nock_ipc_schema(self->schema, (nock_metadata){0}, err);
    nock_appender *appender = start_over(self, schema, self->point.state.is_file, err);
    for (nock_batch *batch; (batch = nock_stream_next(old, err)); nock_batch_release(batch))
        if (nock_stream_check_metadata(old, self->schema, err))
            self->error_has_name = !nock_ipc_writer_write_as_given(appender->plain, batch, err);
    nock_stream_release(old);
    nock_schema_release(schema);
    return unless_failed(appender, err);
}

/* Starts a recording in a target that holds no more than the first bytes of one. Returns NULL
 * without an error if it holds anything else. */
static nock_appender *start_recording(opening *self, bool is_file, nock_error *err) {
    nock_vector bytes = {0};
    int64_t size = self->probe.size;
    nock_appender *appender = NULL;
    nock_ipc_writer_opening(self->incoming, self->options.footer_metadata, is_file, &bytes, err);
    if (!err->code && size < bytes.size &&
        (!size || nock_window_has(&self->probe.window, 0, (const char *)bytes.data, size, err))) {
        nock_target_state state = {.is_file = is_file, .marker = bytes.size, .size = bytes.size};
        appender = nock_appender_new(self->output, true, &self->options, err);
        if (nock_appender_shape(appender, self->incoming, is_file, err)) {
            appender->head.torn_bytes = size;
            nock_room room = nock_room_on(self->output->target, state, true);
            room.left_size = size;
            if (nock_room_check(&room, err) &&
                nock_room_write_at(&room, bytes.data, bytes.size, 0, err))
                nock_appender_start(appender, room, true, err);
        }
    }
    nock_vector_free(&bytes);
    return unless_failed(appender, err);
}

/* Tells the plain writer what the target has sent of each dictionary. */
static void resume_dictionaries(opening *self, nock_ipc_writer *writer, nock_error *err) {
    nock_ipc_reader *reader = self->reader;
    const nock_append_point *point = &self->point;
    bool is_file = point->state.is_file;
    int64_t count = NOCK_ITEM_COUNT(nock_block, point->dictionaries);
    nock_dictionaries store;
    nock_dictionaries_init(&store, &reader->decoder, &reader->input, reader->head.stored, true,
                           err);
    bool *is_there = nock_alloc_zeroed(reader->decoder.ids.count, sizeof(bool), err);
    for (int64_t i = 0; is_there && i < count && !err->code; i++) {
        nock_block block = NOCK_ITEMS(nock_block, point->dictionaries)[i];
        nock_message message;
        if (nock_message_read(&self->probe.window, block.offset, &reader->decoder.limits, &message,
                              err) &&
            message.kind != NOCK_KIND_DICTIONARY)
            nock_fail(err, NOCK_INVALID, "the footer is damaged" NOCK_RECOVER_HINT);
        message.sees_from = 0;
        message.sees_to = is_file ? count : i;
        int64_t slot = err->code ? -1 : nock_dictionaries_note(&store, &message, i, is_file, err);
        if (slot < 0) break;
        nock_sent_dictionary *sent = &writer->dictionaries.slots[slot];
        sent->needs_copy |=
            block.offset >= point->state.marker || (is_there[slot] && !writer->dictionaries.deltas);
        is_there[slot] = true;
        if (is_file) nock_vector_append(&sent->blocks, &block, sizeof block, err);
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

static nock_appender *resume(opening *self, nock_error *err) {
    const nock_append_point *point = &self->point;
    nock_appender *appender = nock_appender_new(self->output, true, &self->options, err);
    if (nock_appender_shape(appender, self->reader->head.stored, point->state.is_file, err)) {
        nock_ipc_writer *plain = appender->plain;
        resume_dictionaries(self, plain, err);
        if (point->state.is_file)
            nock_vector_append(&plain->batch_blocks, point->batches.data, point->batches.size, err);
        plain->has_rows = point->batches.size > 0;
        appender->head.torn_bytes = point->torn_bytes;
        if (!err->code)
            nock_appender_start(
                appender, nock_room_on(self->output->target, point->state, self->options.record),
                point->is_finished, err);
    }
    return unless_failed(appender, err);
}

/* Whether `metadata` lacks one of the entries, or has another value for it. */
static bool has_change(nock_metadata metadata, nock_metadata entries, nock_error *err) {
    nock_sorted_metadata sorted = nock_metadata_sort(entries.count ? metadata : entries, err);
    bool changed = false;
    for (int64_t i = 0; i < entries.count && !changed && !err->code; i++) {
        nock_sorted_metadata same_key = nock_metadata_with_key(sorted, entries.pairs[i].key);
        changed = true;
        for (int64_t j = 0; j < same_key.count; j++)
            if (nock_bytes_equal(same_key.pairs[j]->value, entries.pairs[i].value)) changed = false;
    }
    nock_free((void *)sorted.pairs);
    return changed;
}

static int64_t count_dictionaries(const nock_type *type) {
    if (type->values) return 1 + count_dictionaries(type->values);
    int64_t count = 0;
    for (int64_t i = 0; i < type->field_count; i++)
        count += count_dictionaries(type->fields[i].type);
    return count;
}

/* The writer casts the new rows to the target's columns, but not the columns of a format. */
static nock_schema *schema_for_both(const opening *self, const nock_schema *target,
                                    nock_error *err) {
    if (self->options.format) nock_schema_expect(target, self->incoming, err);
    nock_columns_check_fit(target->type, self->incoming->type, self->options.unify, err);
    nock_aligned both = nock_align_to(target, self->incoming, err);
    nock_schema *schema = both.second ? nock_schema_for_append(target, both.second, err) : NULL;
    nock_aligned_free(both);
    return schema;
}

/* Sets the schema and footer metadata that the target must have. The first message holds both, so a
 * change to either takes a rewrite. */
static bool choose_metadata(opening *self, nock_error *err) {
    const nock_file_reader *file = &self->reader->head;
    nock_write_options *options = &self->options;
    nock_schema *kept = nock_schema_drop_metadata(file->stored, options->drop_metadata, err);
    nock_schema *stated = kept && has_change(kept->metadata, options->metadata, err)
                              ? nock_schema_with(kept->type, kept->metadata, options->metadata, err)
                              : nock_schema_retain(kept);
    if (!err->code) self->schema = schema_for_both(self, stated, err);
    nock_schema_release(stated);
    nock_schema_release(kept);
    nock_metadata stored = nock_schema_metadata(file->footer_metadata);
    nock_schema *lasting = stored.count ? nock_footer_to_pass_on(stored, err) : NULL;
    nock_metadata old = nock_schema_metadata(lasting);
    bool changed = has_change(old, options->footer_metadata, err);
    self->footer_metadata =
        nock_schema_with(NULL, old, changed ? options->footer_metadata : (nock_metadata){0}, err);
    options->footer_metadata = nock_schema_metadata(self->footer_metadata);
    self->point.needs_rewrite |= old.count != stored.count;
    nock_schema_release(lasting);
    /* Fields that share a dictionary get one each, since new rows bring one for each. */
    self->point.needs_rewrite |=
        changed || self->schema != file->stored ||
        count_dictionaries(file->stored->type) != self->reader->decoder.ids.count;
    return !err->code;
}

/* Without a codec in the options, the new batches get that of the last one. */
static bool choose_codec(opening *self, nock_error *err) {
    const nock_append_point *point = &self->point;
    int64_t batches = NOCK_ITEM_COUNT(nock_block, point->batches);
    if (!batches) return true;
    nock_message last;
    nock_block block = NOCK_ITEMS(nock_block, point->batches)[batches - 1];
    if (!nock_probe_at(&self->probe, block.offset, &last, err) || last.kind != NOCK_KIND_BATCH ||
        (!point->needs_rewrite && nock_message_end(&last) != nock_block_end(block)))
        return nock_fail(err, NOCK_INVALID, "its last batch is damaged" NOCK_RECOVER_HINT);
    if (!self->options.compression) self->options.compression = last.compression;
    return true;
}

static bool examine(opening *self, nock_error *err) {
    if (!nock_append_point_find(&self->probe, self->options.record, &self->point, err))
        return false;
    if (self->reader->decoder.big_endian)
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "it is big-endian; convert it before appending to it");
    return choose_codec(self, err) && choose_metadata(self, err);
}

static nock_appender *open_appender(opening *self, bool is_file, bool may_rewrite,
                                    nock_error *err) {
    if (!open_target(self, err)) return NULL;
    if (self->probe.size && !self->options.append) {
        nock_fail(err, NOCK_OUTPUT_EXISTS,
                  "it exists, and a recording would overwrite it; append to it or remove it");
        return NULL;
    }
    if (!self->probe.size && !self->options.record)
        return start_over(self, self->incoming, is_file, err);
    nock_appender *appender = self->options.record ? start_recording(self, is_file, err) : NULL;
    if (appender || err->code || !examine(self, err)) return appender;
    return self->point.needs_rewrite && may_rewrite ? rewrite(self, err) : resume(self, err);
}

static nock_appender *open_once(nock_output *output, const nock_schema *schema, bool is_file,
                                const nock_write_options *options, bool may_rewrite,
                                nock_error *err) {
    opening self = {.output = output, .incoming = schema, .options = *options};
    nock_appender *appender = open_appender(&self, is_file, may_rewrite, err);
    close_target(&self);
    if (err->code && !self.error_has_name) nock_output_blame(output, err);
    return appender;
}

nock_file_writer *nock_append_open(nock_output *output, const nock_schema *schema, bool is_file,
                                   const nock_write_options *options, nock_error *err) {
    nock_appender *appender = open_once(output, schema, is_file, options, true, err);
    if (appender && options->record && !appender->messages) {
        /* A recording works in place, so the rewritten target is finished and opened again. */
        appender->head.methods->finish(&appender->head, err);
        appender->head.methods->release(&appender->head);
        appender = err->code ? NULL : open_once(output, schema, is_file, options, false, err);
    }
    if (appender && options->record && !nock_target_publish(output->target, err))
        nock_output_blame(output, err);
    return (nock_file_writer *)unless_failed(appender, err);
}
