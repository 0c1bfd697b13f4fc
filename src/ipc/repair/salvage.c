/* Recovery: first a survey lists the messages that seem whole, then each batch is tried. */
#include "ipc/repair/salvage.h"

#include "ipc/read/identify.h"
#include "ipc/repair/probe.h"
#include "type/join.h"

enum { FIRST_SCHEMA_GUESS = 64 << 10 };

/* A batch that seems whole, and the range of dictionary messages that apply to it. */
typedef struct candidate {
    int64_t offset, size, sees_from, sees_to;
    int64_t sees_later; /* in a file, a batch may come before its dictionaries */
} candidate;

typedef struct salvage {
    nock_ipc_reader *reader;
    nock_probe probe;
    nock_dictionaries dictionaries;
    nock_recovery *report;
    nock_schema *schema; /* with the metadata that is true of all the parts that are saved */
    nock_vector candidates;
    int64_t next;

    bool may_have_rows; /* something that is no whole batch suggests that there was one */
    int64_t end;        /* of the input, or of its committed rows if an append is unfinished */

    /* The file or stream that the survey is in. It is ours if it has the schema that is saved, and
     * closed once its end marker or footer has been passed. */
    int64_t start;
    bool in_file, is_ours, is_closed;
    bool footerless; /* no file from here on has a footer, so looking for one is a waste */
    int64_t first_candidate, sees_from, seen;
    /* A gap may have swallowed a dictionary. Deltas count only on a base from after the last gap.
     */
    int64_t gaps, *based_at;
} salvage;

static void release(void *context) {
    salvage *self = context;
    nock_dictionaries_free(&self->dictionaries);
    nock_window_close(&self->probe.window);
    nock_vector_free(&self->candidates);
    nock_free(self->based_at);
    nock_schema_release(self->schema);
    nock_ipc_reader_release(self->reader);
    nock_free(self);
}

static void end_part(salvage *self) {
    int64_t count = NOCK_ITEM_COUNT(candidate, self->candidates);
    for (int64_t i = self->first_candidate; self->in_file && i < count; i++)
        NOCK_ITEMS(candidate, self->candidates)[i].sees_later = self->seen;
    self->first_candidate = count;
    self->may_have_rows |= self->is_ours && !self->is_closed && (self->in_file || self->seen);
}

static void join_metadata(salvage *self, const nock_message *message, nock_error *err) {
    if (!self->schema) {
        self->schema = nock_schema_retain(self->reader->head.stored);
        return;
    }
    nock_schema *part =
        nock_ipc_reader_part_schema(self->reader, message->flat, message->schema, err);
    nock_schema *joined = part ? nock_schema_join(self->schema, part, NULL, err) : NULL;
    nock_schema_release(part);
    if (!joined) return;
    nock_schema_release(self->schema);
    self->schema = joined;
}

static void begin_part(salvage *self, bool in_file, const nock_message *schema, nock_error *err) {
    end_part(self);
    self->in_file = in_file;
    self->is_closed = false;
    self->is_ours = schema && nock_probe_schema(&self->probe, schema, err);
    self->sees_from = self->seen;
    self->gaps++;
    if (self->is_ours) join_metadata(self, schema, err);
    if (!self->is_ours || self->based_at) return;
    nock_ipc_reader *reader = self->reader;
    nock_dictionaries_init(&self->dictionaries, &reader->decoder, &reader->input,
                           reader->head.stored, true, err);
    self->based_at = nock_alloc_zeroed(reader->decoder.ids.count, sizeof(int64_t), err);
}

static void note_gap(salvage *self) {
    self->gaps++;
    if (!self->in_file) self->sees_from = self->seen;
}

/* Counts bytes as not lost. */
static void account(salvage *self, int64_t bytes) {
    if (self->is_ours) self->report->lost_bytes -= bytes;
}

static void note(salvage *self, nock_message *message, nock_error *err) {
    int64_t size = message->header_size + message->body_size;
    message->sees_from = self->sees_from;
    message->sees_to = self->seen;
    if (message->kind == NOCK_KIND_BATCH) {
        candidate found = {message->offset, size, self->sees_from, self->seen, self->seen};
        if (self->is_ours)
            nock_vector_append(&self->candidates, &found, sizeof found, err);
        else
            self->report->lost_batches++;
        return;
    }
    int64_t slot =
        self->is_ours ? nock_dictionary_index_of(&self->reader->decoder.ids, message->dictionary_id)
                      : -1;
    if (slot < 0) note_gap(self);
    if (slot < 0 || (message->is_delta && self->based_at[slot] != self->gaps)) return;
    nock_error problem = {0};
    if (nock_dictionaries_note(&self->dictionaries, message, self->seen, self->in_file, &problem) <
        0) {
        if (nock_error_is_environment(&problem)) *err = problem;
        note_gap(self);
        return;
    }
    self->based_at[slot] = self->gaps;
    self->seen++;
    account(self, size);
}

/* A file that has its footer is surveyed through it. Returns its end, or 0. */
static int64_t survey_by_footer(salvage *self, int64_t start, nock_error *err) {
    const nock_limits *limits = &self->reader->decoder.limits;
    nock_footer footer;
    nock_error problem = {0};
    nock_unfinished record;
    nock_probe_last_record(&self->probe, start, true, &record, err);
    /* After a power cut, the footer of an unfinished recording may not match its messages. */
    if (self->footerless || record.is_recording) return 0;
    self->probe.effort -= start ? self->probe.size - start : 0;
    if (!nock_footer_find(&self->reader->input, start, limits, &footer, &problem)) {
        if (nock_error_is_environment(&problem)) *err = problem;
        self->footerless = self->probe.effort < self->probe.size;
        return 0;
    }
    self->probe.effort += start ? self->probe.size - footer.file_end : 0;
    begin_part(
        self, true,
        &(nock_message){.flat = footer.flat, .schema = footer.schema, .metadata = footer.metadata},
        err);
    int64_t unlisted = footer.file_end - start;
    for (int64_t i = 0; i < nock_footer_count(&footer) && !err->code; i++) {
        nock_message message;
        nock_error_clear(&problem);
        if (nock_footer_read(&footer, i, &self->probe.window, limits, &message, &problem) &&
            message.header_size + message.body_size <= unlisted &&
            nock_message_is_intact(&self->probe.window, &message, &problem)) {
            unlisted -= message.header_size + message.body_size;
            note(self, &message, err);
            continue;
        }
        if (nock_error_is_environment(&problem)) *err = problem;
        nock_block block = nock_footer_block(&footer, i);
        unlisted -= nock_min(unlisted, nock_max(nock_sum(block.header_size, block.body_size), 0));
        if (i < footer.dictionaries.count)
            note_gap(self);
        else
            self->report->lost_batches++;
    }
    account(self, unlisted);
    self->is_closed = true;
    nock_allocation_release(footer.allocation);
    return self->is_ours || self->reader->head.stored ? footer.file_end : 0;
}

/* polars leaves the prefix off the schema message of a file, so its size is not known. */
static bool find_bare_schema(salvage *self, int64_t at, nock_error *err) {
    nock_probe *probe = &self->probe;
    int64_t most = nock_min(probe->size - at, self->reader->decoder.limits.metadata_bytes);
    for (int64_t size = FIRST_SCHEMA_GUESS; probe->effort > 0 && !err->code; size *= 4) {
        int64_t shown = nock_window_show(&probe->window, at, nock_min(size, most), err);
        nock_message message = {.flat = {nock_window_at(&probe->window, at), shown, false}};
        nock_error problem = {0};
        probe->effort -= shown;
        if (!shown || !nock_message_parse(&message, &problem) || message.kind != NOCK_KIND_SCHEMA)
            break;
        begin_part(self, true, &message, err);
        if (self->is_ours || size >= most) break;
    }
    return self->is_ours;
}

/* Returns where the messages of the file at `start` begin, or where it ends. */
static int64_t begin_file(salvage *self, int64_t start, nock_error *err) {
    self->start = start;
    int64_t at = survey_by_footer(self, start, err);
    if (at) return at;
    at = start + 8 +
         ((nock_window_skip_zeros(&self->probe.window, start + 8, err) - start - 8) & -8);
    nock_message message;
    bool framed =
        nock_probe_at(&self->probe, at, &message, err) && message.kind == NOCK_KIND_SCHEMA;
    begin_part(self, true, framed ? &message : NULL, err);
    if (framed)
        at = nock_message_end(&message);
    else if (find_bare_schema(self, at, err))
        at = nock_probe_search(&self->probe, at, self->probe.size, true, err);
    account(self, at - start);
    return at;
}

/* A torn message claims the start of whatever was concatenated to it. Returns that start, or the
 * message's end. A value that holds a whole Arrow file must not be taken for one. */
static int64_t true_end(salvage *self, const nock_message *message, nock_error *err) {
    nock_probe *probe = &self->probe;
    nock_message next;
    int64_t end = nock_message_end(message);
    bool is_confirmed = nock_probe_at(probe, end, &next, err) ||
                        nock_window_skip_zeros(&probe->window, end, err) >= probe->size ||
                        nock_window_has(&probe->window, end, NOCK_CONTINUATION,
                                        nock_min(4, probe->size - end), err);
    for (int64_t at = message->offset;
         (at = nock_probe_search(probe, at + 1, end, false, err)) < end;)
        if (!is_confirmed || nock_probe_starts_part(probe, at, err)) return at;
    return end;
}

static int64_t survey_message(salvage *self, nock_message *message, nock_error *err) {
    nock_checksum checksum;
    bool has_checksum = nock_message_checksum(message, &checksum);
    bool is_torn = nock_probe_is_torn(&self->probe, message->offset, err);
    int64_t end = nock_message_end(message);
    int64_t found = has_checksum && !is_torn ? end : true_end(self, message, err);
    if (found == end && !is_torn) {
        note(self, message, err);
    } else if (message->kind == NOCK_KIND_BATCH) {
        self->report->lost_batches++;
    } else {
        note_gap(self);
    }
    return found;
}

/* Returns where the next file or stream may start. Uncommitted rows are neither saved nor lost. */
static int64_t pass_end_marker(salvage *self, int64_t offset, nock_error *err) {
    nock_probe *probe = &self->probe;
    nock_message next;
    int64_t end = offset + 8;
    if (!self->is_closed && end < probe->size &&
        !(nock_probe_at(probe, end, &next, err) &&
          (next.kind == NOCK_KIND_SCHEMA || next.kind == NOCK_KIND_MAGIC)))
        end = nock_probe_skip_room(probe, self->start, self->in_file, end, err);
    self->is_closed = true;
    account(self, end - offset);
    return end;
}

/* Damage may hide the end marker behind which the rows of an unfinished append lie. */
static int64_t committed_end(nock_probe *probe, nock_error *err) {
    nock_unfinished record;
    bool is_file = nock_window_has(&probe->window, 0, NOCK_MAGIC, NOCK_MAGIC_SIZE, err);
    bool is_uncommitted =
        nock_probe_last_record(probe, 0, is_file, &record, err) && !record.is_recording &&
        (is_file || nock_window_has(&probe->window, record.synced, NOCK_END_MARKER, 8, err));
    return is_uncommitted ? record.synced : probe->size;
}

static void survey(salvage *self, nock_error *err) {
    nock_probe *probe = &self->probe;
    int64_t at = 0;
    for (self->end = committed_end(probe, err); at < self->end && !err->code;) {
        nock_message message = {0};
        if (!nock_probe_at(probe, at, &message, err)) {
            /* What looks like a batch within a body that is cut short is one of its values. */
            bool any = !self->is_closed && !nock_probe_is_cut_short(probe, &message);
            self->may_have_rows |= !self->is_closed;
            note_gap(self);
            at = nock_probe_search(probe, at + 1, self->end, any, err);
        } else if (message.kind == NOCK_KIND_MAGIC) {
            at = begin_file(self, at, err);
        } else if (message.kind == NOCK_KIND_END_MARKER) {
            at = pass_end_marker(self, at, err);
        } else if (message.kind == NOCK_KIND_SCHEMA) {
            self->start = at;
            begin_part(self, false, &message, err);
            account(self, message.header_size);
            at = nock_message_end(&message);
        } else if (self->is_closed) {
            /* Copies of dictionaries lie behind a file's end marker. A batch there is not trusted.
             */
            self->report->lost_batches += message.kind == NOCK_KIND_BATCH;
            at = true_end(self, &message, err);
        } else {
            at = survey_message(self, &message, err);
        }
    }
    if (at < probe->size) {
        self->is_closed = true;
        account(self, probe->size - at);
    }
    end_part(self);
}

static nock_batch *try_batch(salvage *self, const candidate *found, int64_t sees_to,
                             nock_error *err) {
    nock_error problem = {0};
    nock_decoding decoding = {.decoder = &self->reader->decoder, .plan = &self->reader->plan};
    nock_batch *batch = NULL;
    if (nock_probe_at(&self->probe, found->offset, &decoding.message, err) &&
        decoding.message.kind == NOCK_KIND_BATCH) {
        decoding.message.sees_from = found->sees_from;
        decoding.message.sees_to = sees_to;
        decoding.keep.count = decoding.message.rows;
        if (nock_dictionaries_supply(&self->dictionaries, &decoding, &problem))
            batch = nock_decode(&decoding, &self->probe.window, &problem);
    }
    nock_decoding_free(&decoding);
    /* A codec that this build lacks is no damage, and passing over it would lose good rows. */
    if (nock_error_is_environment(&problem) ||
        !nock_compression_available(decoding.message.compression))
        *err = problem;
    return batch;
}

static nock_batch *next(void *context, nock_error *err) {
    salvage *self = context;
    while (self->next < NOCK_ITEM_COUNT(candidate, self->candidates) && !err->code) {
        const candidate *found = &NOCK_ITEMS(candidate, self->candidates)[self->next++];
        nock_batch *batch = try_batch(self, found, found->sees_to, err);
        if (!batch && found->sees_later > found->sees_to)
            batch = try_batch(self, found, found->sees_later, err);
        self->report->lost_batches += !batch;
        if (!batch) continue;
        self->report->batches++;
        self->report->rows = nock_sum(self->report->rows, batch->rows.length);
        self->report->lost_bytes -= found->size;
        return batch;
    }
    if (!self->report->rows && (self->report->lost_batches || self->may_have_rows))
        nock_fail(err, NOCK_INVALID, "none of its batches is whole, so no row can be saved");
    if (err->code) nock_input_blame(&self->reader->input, err);
    return NULL;
}

static salvage *open_salvage(nock_source source, const nock_read_options *given,
                             nock_recovery *report, nock_error *err) {
    nock_read_options options = {0};
    if (given)
        options = (nock_read_options){.limits = given->limits,
                                      .threads = given->threads,
                                      .drop_metadata = given->drop_metadata};
    *report = (nock_recovery){0};
    nock_ipc_reader *reader = nock_ipc_reader_new(source, &options, err);
    salvage *self = reader ? nock_alloc_zeroed(1, sizeof *self, err) : NULL;
    if (!self) {
        nock_ipc_reader_release(reader);
        return NULL;
    }
    self->reader = reader;
    self->report = report;
    nock_window window = nock_window_on(&reader->input);
    if (nock_identify(&window, err)) nock_window_spool(&window, err);
    if (err->detail == NOCK_UNRECOGNISED_INPUT)
        nock_error_prefix(err, "recovery is only for Arrow");
    nock_window_close(&window);
    self->probe = nock_probe_on(reader);
    report->lost_bytes = self->probe.size;
    survey(self, err);
    if (!self->based_at)
        nock_fail(err, NOCK_INVALID, "no schema is left in it, so no batch can be read");
    if (!err->code && nock_plan_init(&reader->plan, self->schema, NULL, 0, err)) return self;
    nock_input_blame(&reader->input, err);
    release(self);
    return NULL;
}

nock_stream *nock_salvage_open(nock_source source, const nock_read_options *options,
                               nock_recovery *report, const nock_file_reader **reader,
                               nock_error *err) {
    salvage *self = open_salvage(source, options, report, err);
    if (!self) return NULL;
    *reader = &self->reader->head;
    return nock_stream_create(self->schema, next, release, self, err);
}

nock_stream *nock_salvage(nock_source source, const nock_read_options *options,
                          nock_recovery *report, nock_error *err) {
    const nock_file_reader *reader;
    return nock_salvage_open(source, options, report, &reader, err);
}
