#include "ipc/repair/append_point.h"

#include "ipc/read/identify.h"

/* What is known of a target while it is examined. */
typedef struct survey {
    nock_probe *probe;
    nock_append_point *found;
    bool will_record;
    nock_unfinished record;
    int64_t first;      /* where the messages behind the schema start */
    bool has_room_mark; /* the last message whose header is whole */
} survey;

/* Whether a schema message has the metadata of the footer that the reader has met. */
static bool agrees_with_footer(nock_ipc_reader *reader, const nock_message *message,
                               nock_error *err) {
    const nock_limits *limits = &reader->decoder.limits;
    nock_vector pairs = {0};
    bool big_endian;
    nock_schema *schema =
        nock_schema_decode(message->flat, message->schema, limits, &big_endian, err);
    bool agrees = schema && nock_metadata_equal(schema->metadata, reader->head.stored->metadata) &&
                  nock_metadata_equal(
                      nock_pairs_decode(message->flat, message->metadata, limits, &pairs, err),
                      nock_schema_metadata(reader->head.footer_metadata));
    nock_schema_release(schema);
    nock_vector_free(&pairs);
    return agrees;
}

/* Sets `first`, unless there is no leading schema that fits. */
static bool pass_schema(survey *self, bool has_footer, nock_error *err) {
    nock_probe *probe = self->probe;
    int64_t at = self->found->state.is_file ? nock_window_skip_zeros(&probe->window, 8, err) : 0;
    nock_message message;
    if (!nock_probe_at(probe, at, &message, err) || message.kind != NOCK_KIND_SCHEMA ||
        !nock_probe_schema(probe, &message, err))
        return false;
    self->first = self->found->state.marker = nock_message_end(&message);
    self->found->needs_rewrite |= message.version != NOCK_V5 || message.prefix_size != 8 ||
                                  self->first % 8 ||
                                  (has_footer && !agrees_with_footer(probe->reader, &message, err));
    return true;
}

/* Whether the listed messages follow each other from `at` on, none of the dictionaries behind the
 * last batch. With `has_copies`, the gaps are the deltas that the copies stand for. */
static bool is_plain_stream(const nock_append_point *found, int64_t at, bool has_copies) {
    const nock_block *batches = NOCK_ITEMS(nock_block, found->batches);
    int64_t count = NOCK_ITEM_COUNT(nock_block, found->batches), listed = at;
    for (int64_t i = 0; i < count; at = nock_block_end(batches[i++])) {
        if (batches[i].offset < at) return false;
        listed += nock_block_end(batches[i]) - batches[i].offset;
    }
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_block, found->dictionaries); i++) {
        nock_block block = NOCK_ITEMS(nock_block, found->dictionaries)[i];
        if (block.offset < found->state.marker)
            listed = nock_sum(listed, nock_block_end(block) - block.offset);
        else if (!has_copies)
            return false;
    }
    return found->state.marker % 8 == 0 && (has_copies || listed == found->state.marker);
}

static void find_by_footer(survey *self, const nock_footer *footer, nock_error *err) {
    nock_probe *probe = self->probe;
    nock_append_point *found = self->found;
    nock_target_state *state = &found->state;
    if (!nock_ipc_reader_meet_schema(probe->reader, footer->flat, footer->schema, footer->metadata,
                                     err))
        return;
    bool has_schema = pass_schema(self, true, err);
    int64_t last_dictionary = 0;
    for (int64_t i = 0; i < nock_footer_count(footer); i++) {
        nock_block block = nock_footer_block(footer, i);
        bool is_batch = i >= footer->dictionaries.count;
        if (block.header_size < 8 || block.body_size < 0 || block.offset < 8 ||
            nock_block_end(block) > footer->start) {
            nock_fail(err, NOCK_INVALID, "the footer is damaged" NOCK_RECOVER_HINT);
            return;
        }
        nock_vector_append(is_batch ? &found->batches : &found->dictionaries, &block, sizeof block,
                           err);
        if (is_batch)
            state->marker = nock_block_end(block);
        else
            last_dictionary = nock_max(last_dictionary, block.offset);
    }
    /* A recording that an append went on from may have ended with a dictionary. */
    if (state->has_record) state->marker = nock_max(state->marker, self->record.synced);
    state->has_marker = nock_window_has(&probe->window, state->marker, NOCK_END_MARKER, 8, err);
    found->is_finished = !state->has_record;
    if (found->is_finished)
        state->tail = (nock_tail){state->has_marker ? state->marker + 8 : footer->start,
                                  footer->start, footer->flat.size, false};
    /* An append that was killed just before it committed has replaced the end marker already. */
    bool is_closed = state->has_marker || state->has_record;
    found->needs_rewrite |=
        !has_schema || footer->file_end != probe->size ||
        (!is_closed && state->marker != footer->start) ||
        !is_plain_stream(found, self->first, is_closed && last_dictionary > state->marker);
}

/* Returns false if the file has no footer. */
static bool try_footer(survey *self, nock_error *err) {
    nock_ipc_reader *reader = self->probe->reader;
    nock_footer footer;
    nock_error problem = {0};
    bool is_there = nock_footer_find(&reader->input, 0, &reader->decoder.limits, &footer, &problem);
    if (nock_error_is_environment(&problem) || problem.code == NOCK_LIMIT ||
        problem.code == NOCK_UNSUPPORTED || (self->found->state.has_record && !is_there))
        *err = problem;
    if (is_there) {
        self->found->batches.size = self->found->dictionaries.size = 0;
        self->found->torn_bytes = 0;
        find_by_footer(self, &footer, err);
    }
    nock_allocation_release(footer.allocation);
    return is_there || err->code;
}

static bool refuse_damage(int64_t at, nock_error *err) {
    return nock_fail(err, NOCK_INVALID,
                     "it is damaged at byte %lld, which is not its end" NOCK_RECOVER_HINT,
                     (long long)at);
}

/* Whether cutting a recording at `from` would lose a file or stream that is concatenated to it or,
 * with `any`, a batch that is whole. Values may be Arrow too, so `in_values` only its own schema
 * counts. */
static bool has_rows_behind(nock_probe *probe, int64_t from, bool any, bool in_values,
                            nock_error *err) {
    for (; (from = nock_probe_search(probe, from, probe->size, any, err)) < probe->size; from++) {
        nock_message message;
        if (!nock_probe_at(probe, from, &message, err)) continue;
        probe->effort -= message.body_size;
        if (nock_message_has_data(&message)
                ? message.kind == NOCK_KIND_BATCH && !nock_probe_is_torn(probe, from, err)
                : !in_values || nock_probe_starts_part(probe, from, err))
            return true;
    }
    return probe->effort <= 0;
}

static void drop_blocks_from(nock_vector *blocks, int64_t offset) {
    int64_t count = NOCK_ITEM_COUNT(nock_block, *blocks);
    while (count && NOCK_ITEMS(nock_block, *blocks)[count - 1].offset >= offset) count--;
    blocks->size = count * (int64_t)sizeof(nock_block);
}

/* Moves the end back before the last messages of a recording, if not all of their bytes reached the
 * storage. `is_closed` says that the walk came to the end of the committed messages, and
 * `is_cut_short` that it came to one which runs past the end of the file. */
static void drop_torn_tail(survey *self, bool is_closed, bool is_cut_short, nock_error *err) {
    nock_probe *probe = self->probe;
    nock_append_point *found = self->found;
    nock_target_state *state = &found->state;
    const nock_limits *limits = &probe->reader->decoder.limits;
    int64_t end = state->marker, from = nock_max(self->first, self->record.synced);
    if (from > end || has_rows_behind(probe, end, !is_closed && !is_cut_short,
                                      is_cut_short || state->has_record, err))
        refuse_damage(end, err);
    int64_t synced = nock_walk_messages(&probe->reader->input, from, limits, err).synced;
    /* All that a reader checks is checked, since it will not be once the recording is finished. */
    if (!state->has_record) from = nock_max(from, synced);
    int64_t torn = end;
    nock_message message;
    for (; from < end && nock_probe_at(probe, from, &message, err);
         from = nock_message_end(&message)) {
        /* A header that is torn may have lost its checksum. */
        if ((state->has_record && !nock_message_checksum(&message, &(nock_checksum){0})) ||
            !nock_message_is_intact(&probe->window, &message, err))
            torn = nock_min(torn, from);
        else if (torn < end && message.kind == NOCK_KIND_BATCH)
            refuse_damage(torn, err);
    }
    if (torn < synced) refuse_damage(torn, err);
    drop_blocks_from(&found->dictionaries, torn);
    drop_blocks_from(&found->batches, torn);
    state->has_marker &= torn == end;
    state->marker = torn;
    /* Room is no torn tail. Where the end marker was lost, the two cannot be told apart. */
    if (state->has_record && is_closed)
        found->torn_bytes = end - torn;
    else
        found->torn_bytes = (state->has_record ? self->record.offset : probe->size) - torn -
                            (state->has_marker ? 8 : 0);
}

/* How many batches the footer of an unfinished recording has committed. The stream within the file
 * is ahead of it if the recording was killed in a commit. */
static int64_t committed_batches(survey *self, nock_error *err) {
    nock_ipc_reader *reader = self->probe->reader;
    if (!self->record.is_recording || !self->found->state.is_file) return INT64_MAX;
    nock_footer footer;
    nock_error problem = {0};
    bool is_there = nock_footer_find(&reader->input, 0, &reader->decoder.limits, &footer, &problem);
    if (nock_error_is_environment(&problem) && !err->code) *err = problem;
    nock_allocation_release(footer.allocation);
    return is_there ? footer.batches.count : INT64_MAX;
}

/* Lists the whole, committed messages from the schema on. Returns whether the last has a checksum.
 * `*next` is what stands behind them, with the probe's cause set if that is not whole. */
static bool walk(survey *self, nock_message *next, nock_error *err) {
    nock_append_point *found = self->found;
    nock_checksum checksum;
    bool has_checksum = false;
    int64_t batches_left = committed_batches(self, err);
    while (nock_probe_at(self->probe, found->state.marker, next, err) &&
           nock_message_has_data(next) && (next->kind != NOCK_KIND_BATCH || batches_left--)) {
        nock_block block = {next->offset, (int32_t)next->header_size, 0, next->body_size};
        nock_vector_append(next->kind == NOCK_KIND_BATCH ? &found->batches : &found->dictionaries,
                           &block, sizeof block, err);
        has_checksum = nock_message_checksum(next, &checksum);
        self->has_room_mark = nock_message_has_room_mark(next);
        found->state.marker = nock_message_end(next);
    }
    return has_checksum;
}

/* Whether a stream that has no record is whole, as it is or once it is rewritten. */
static bool accept_stream(survey *self, bool is_recording, bool next_is_whole, nock_error *err) {
    nock_probe *probe = self->probe;
    nock_append_point *found = self->found;
    bool has_marker = found->state.has_marker;
    int64_t behind = found->state.marker + (has_marker ? 8 : 0);
    if (nock_window_skip_zeros(&probe->window, behind, err) >= probe->size) {
        /* A stream needs no end marker. Some writers end theirs with four or eight zeros. */
        found->is_finished = has_marker || (!is_recording && behind == probe->size);
        found->needs_rewrite = !found->is_finished && !is_recording && probe->size - behind <= 8;
    } else {
        found->needs_rewrite =
            next_is_whole && (!is_recording || has_rows_behind(probe, behind, false, false, err));
    }
    return found->is_finished || found->needs_rewrite;
}

static void find_by_walking(survey *self, nock_error *err) {
    nock_probe *probe = self->probe;
    nock_target_state *state = &self->found->state;
    if (!pass_schema(self, false, err)) {
        nock_fail(err, probe->cause.code ? probe->cause.code : NOCK_INVALID, "%s" NOCK_RECOVER_HINT,
                  state->is_file ? "it has neither a footer nor a whole schema at its start"
                                 : "it does not start with a whole schema");
        return;
    }
    nock_message next = {0};
    nock_checksum checksum;
    bool is_recording =
        walk(self, &next, err) || (self->will_record && state->marker == self->first);
    bool is_whole = !probe->cause.code, is_cut_short = nock_probe_is_cut_short(probe, &next);
    if (is_cut_short) {
        is_recording = nock_message_checksum(&next, &checksum);
        self->has_room_mark = nock_message_has_room_mark(&next);
    }
    if (state->has_record) is_recording = self->record.is_recording;
    state->has_marker = is_whole && next.kind == NOCK_KIND_END_MARKER;
    if (self->found->needs_rewrite || err->code ||
        (!state->is_file && !state->has_record && accept_stream(self, is_recording, is_whole, err)))
        return;
    /* No crash takes a record away. If only bytes behind the end marker are lost, no rows are, and
     * those that are left there are reported as a torn tail. */
    bool is_truncated = self->has_room_mark && !state->has_record &&
                        (!state->has_marker || state->marker + 8 == probe->size);
    if (is_recording && !is_truncated)
        drop_torn_tail(self, state->has_marker || (is_whole && next.kind == NOCK_KIND_BATCH),
                       is_cut_short, err);
    else if (state->has_record && !state->has_marker)
        refuse_damage(state->marker, err);
    else if (!state->has_record)
        nock_fail(err, NOCK_TRUNCATED,
                  "it is truncated or damaged at byte %lld, and appending would cut off what is "
                  "left" NOCK_RECOVER_HINT,
                  (long long)state->marker);
}

/* Looks for the record of an unfinished append or recording, and the tail that it leads to. */
static void read_record(survey *self, nock_error *err) {
    nock_window *window = &self->probe->window;
    nock_target_state *state = &self->found->state;
    int64_t trailer = state->size - NOCK_TRAILER_SIZE;
    state->has_record = nock_probe_last_record(self->probe, 0, state->is_file, &self->record, err);
    if (!state->has_record || !state->is_file || !nock_window_show(window, trailer, 4, err)) return;
    int64_t footer = trailer - nock_load_int32(nock_window_at(window, trailer), 0);
    if (footer > 0 && footer < trailer)
        state->tail = (nock_tail){self->record.copies, footer, self->record.footer_size,
                                  self->record.is_recording};
}

bool nock_append_point_find(nock_probe *probe, bool will_record, nock_append_point *found,
                            nock_error *err) {
    survey self = {.probe = probe, .found = found, .will_record = will_record};
    nock_window *window = &probe->window;
    if (!nock_identify(window, err)) return false;
    bool is_file = nock_window_has(window, 0, NOCK_MAGIC, NOCK_MAGIC_SIZE, err);
    found->state = (nock_target_state){.is_file = is_file, .size = probe->size};
    read_record(&self, err);
    /* After a power cut, the footer of an unfinished recording may not match its messages. Without
     * the magic at its end a file is mostly torn, and a search for a footer reads all of it. */
    bool has_footer =
        is_file && !self.record.is_recording &&
        nock_window_has(window, probe->size - NOCK_MAGIC_SIZE, NOCK_MAGIC, NOCK_MAGIC_SIZE, err);
    if (err->code || (has_footer && try_footer(&self, err))) return !err->code;
    nock_error problem = {0};
    find_by_walking(&self, &problem);
    bool may_be_concatenated =
        is_file && !has_footer && !found->state.has_record && !nock_error_is_environment(&problem);
    if (problem.code && !(may_be_concatenated && try_footer(&self, err))) *err = problem;
    return !err->code;
}
