/* The batches of a reader in order, decoded ahead through the ordered pipeline. */
#include "ipc/read/reader.h"

#include "base/pipeline.h"
#include "ipc/read/fetch.h"

enum { WORTH_A_THREAD = 32 << 10, LONE_BATCH_BYTES = 512 << 20 };

/* An item of the pipeline. */
typedef struct pending_batch {
    nock_work work;
    nock_decoding decoding;
    const nock_input *input;
    int64_t number, end;
} pending_batch;

typedef struct cursor {
    nock_ipc_reader *reader;
    nock_stream *stream;
    nock_scanner scanner;
    nock_dictionaries dictionaries;
    bool *used;     /* for each dictionary, whether a chosen column has it */
    bool reads_all; /* no row range was given */
    /* Every used dictionary is decoded as it comes, whether a batch needs it or not: to validate
     * it when all rows are read, or because the input cannot go back to it. */
    bool decodes_all;
    bool reads_ahead;    /* never on a live source, where the next batch may be long in coming */
    bool has_outer;      /* a dictionary of dictionaries waits for the end of its run of messages */
    int64_t skip, left;  /* the rows still to pass over, and then to deliver */
    int64_t first_batch; /* of a file; those before it need not even be counted */
    bool scanned;
    nock_error failure; /* of the scanner; it is reported after the batches before it */
    nock_pipeline pending;
} cursor;

static void free_pending(void *item) { nock_decoding_free(&((pending_batch *)item)->decoding); }

static void release(void *context) {
    cursor *self = context;
    nock_pipeline_free(&self->pending, free_pending);
    nock_dictionaries_free(&self->dictionaries);
    nock_scanner_close(&self->scanner);
    nock_ipc_reader_release(self->reader);
    nock_free(self->used);
    nock_free(self);
}

static bool is_outer(const cursor *self, int64_t slot) {
    const nock_type *values = nock_dictionary_type(&self->reader->decoder.ids, slot)->values;
    return nock_type_has(values, NOCK_LAYOUT_DICTIONARY);
}

static void load_dictionary(cursor *self, int64_t slot, nock_window *window, nock_error *err) {
    const nock_scanner *scanner = &self->scanner;
    nock_array_release(nock_dictionaries_get(&self->dictionaries, slot, scanner->sees_from,
                                             scanner->dictionaries, window, err));
}

/* An outer dictionary is decoded even if its batches are passed over. Decoding it later would take
 * the inner ones as they stood when it came, and so a record of every replacement since. */
static void load_waiting_dictionaries(cursor *self, nock_error *err) {
    for (int64_t slot = 0; slot < self->reader->decoder.ids.count && !err->code; slot++)
        if (self->used[slot] && (self->decodes_all || is_outer(self, slot)))
            load_dictionary(self, slot, NULL, err);
    self->has_outer = false;
}

static void take_dictionary(cursor *self, nock_message *message, nock_error *err) {
    nock_scanner *scanner = &self->scanner;
    int64_t slot = nock_dictionaries_note(&self->dictionaries, message, scanner->dictionaries - 1,
                                          scanner->in_file, err);
    if (slot < 0) return;
    if (scanner->in_file) {
        if (self->decodes_all && scanner->dictionaries == message->sees_to)
            load_waiting_dictionaries(self, err);
        return;
    }
    if (!self->used[slot]) return;
    if (scanner->window.input->size < 0 &&
        !nock_dictionaries_hold(&self->dictionaries, slot, message, &scanner->window, err)) {
        nock_dictionaries_blame(&self->dictionaries, message->dictionary_id, message->offset, err);
        return;
    }
    if (is_outer(self, slot))
        self->has_outer = true;
    else if (self->decodes_all)
        load_dictionary(self, slot, &scanner->window, err);
}

/* Finds the next batch that has rows of the range. */
static bool find_batch(cursor *self, nock_decoding *decoding, nock_error *err) {
    nock_scanner *scanner = &self->scanner;
    nock_message *message = &decoding->message;
    while (self->left) {
        if (self->first_batch && scanner->next_block == scanner->footer.dictionaries.count) {
            nock_scanner_skip_to(scanner, self->first_batch);
            self->first_batch = 0;
        }
        scanner->skips_bodies = self->skip || !self->reader->plan.is_whole;
        bool found = nock_scanner_next(scanner, message, err);
        if (found && message->kind == NOCK_KIND_DICTIONARY) {
            take_dictionary(self, message, err);
            continue;
        }
        if (self->has_outer && !nock_scanner_is_waiting(scanner))
            load_waiting_dictionaries(self, err);
        if (!found || err->code) return false;
        int64_t skipped = nock_min(self->skip, message->rows);
        decoding->keep = (nock_extent){skipped, nock_min(message->rows - skipped, self->left)};
        self->skip -= skipped;
        if (self->left != INT64_MAX) self->left -= decoding->keep.count;
        if (decoding->keep.count || self->reads_all) return true;
    }
    return false;
}

static void decode(void *item, int64_t task, nock_error *err) {
    pending_batch *self = item;
    nock_body_task(&self->decoding, self->input, task, err);
}

static void decode_in_turn(void *item, int64_t task, nock_error *err) {
    for (; task < ((pending_batch *)item)->decoding.tasks && !err->code; task++)
        decode(item, task, err);
}

static bool is_worth_threads(const nock_decoding *decoding) {
    const nock_message *message = &decoding->message;
    if (message->is_compressed) return true;
    if (!nock_fetch_skips_rows(decoding)) return decoding->raw_bytes >= WORTH_A_THREAD;
    return decoding->raw_bytes / message->rows * decoding->keep.count >= WORTH_A_THREAD;
}

static bool submit_next(cursor *self, nock_error *err) {
    pending_batch *next = nock_pipeline_reserve(&self->pending, err);
    if (!next) return false;
    nock_decoding *decoding = &next->decoding;
    decoding->decoder = &self->reader->decoder;
    decoding->plan = &self->reader->plan;
    if (!find_batch(self, decoding, err)) return false;
    next->input = &self->reader->input;
    next->number = self->scanner.batches - 1;
    next->end = nock_message_end(&decoding->message);
    if (!nock_dictionaries_supply(&self->dictionaries, decoding, err) ||
        !nock_body_prepare(decoding, &self->scanner.window, err))
        return nock_error_prefix(err, "batch %lld", (long long)next->number);
    if (is_worth_threads(decoding))
        nock_pipeline_submit(&self->pending, decode, decoding->tasks, decoding->raw_bytes,
                             self->reads_ahead);
    else
        nock_pipeline_submit(&self->pending, decode_in_turn, 1, decoding->raw_bytes, false);
    return true;
}

static nock_batch *take_oldest(cursor *self, nock_error *err) {
    pending_batch *first = nock_pipeline_take(&self->pending, err);
    atomic_store_explicit(&self->reader->head.position, first->end, memory_order_relaxed);
    self->stream->origin.batch = first->number;
    self->stream->origin.first_row = first->decoding.keep.start;
    nock_batch *batch = nock_decoding_finish(&first->decoding, err);
    if (!batch) nock_error_prefix(err, "batch %lld", (long long)first->number);
    return batch;
}

static nock_batch *next(void *context, nock_error *err) {
    cursor *self = context;
    while (!self->scanned && !nock_pipeline_is_full(&self->pending))
        self->scanned = !submit_next(self, &self->failure);
    nock_batch *batch = self->pending.count ? take_oldest(self, err) : NULL;
    if (batch) return batch;
    if (!err->code && self->failure.code) *err = self->failure;
    if (nock_scanner_is_waiting(&self->scanner))
        self->scanned = false;
    else if (!err->code && self->reader->head.must_reach_end)
        nock_scanner_pass_rest(&self->scanner, err);
    if (err->code)
        nock_input_blame(&self->reader->input, err);
    else
        self->reader->head.position = self->scanner.position;
    return NULL;
}

/* Counts back through a file's footer until there are `wanted` rows, and returns how many. */
static int64_t count_back(cursor *self, int64_t wanted, nock_error *err) {
    nock_scanner *scanner = &self->scanner;
    const nock_footer *footer = &scanner->footer;
    int64_t rows = 0;
    nock_message message;
    for (self->first_batch = footer->batches.count; self->first_batch && rows < wanted;) {
        if (!nock_footer_read(footer, footer->dictionaries.count + --self->first_batch,
                              &scanner->window, &self->reader->decoder.limits, &message, err))
            return nock_input_blame(scanner->window.input, err);
        rows = nock_sum(rows, message.rows);
    }
    return rows;
}

/* Takes over the row range, unless it counts from the end of an input that is still arriving. */
static void set_range(cursor *self, nock_row_range *wanted, nock_error *err) {
    nock_ipc_reader *reader = self->reader;
    const nock_scanner *scanner = &self->scanner;
    nock_row_range rows = {0, INT64_MAX};
    if ((wanted->start >= 0 && wanted->stop >= 0) ||
        (reader->head.is_seekable && !reader->follow)) {
        rows = *wanted;
        *wanted = (nock_row_range){0, INT64_MAX};
    }
    self->reads_all = !rows.start && rows.stop == INT64_MAX;
    if (rows.start < 0 || rows.stop < 0) {
        bool from_end = rows.start < 0 && (rows.stop < 0 || rows.stop == INT64_MAX) &&
                        scanner->in_file && scanner->footer.file_end == reader->input.size;
        nock_file_info info = {0};
        if (from_end)
            info.rows = count_back(self, -nock_max(rows.start, -INT64_MAX), err);
        else
            nock_ipc_reader_count(&reader->head, &info, err);
        rows = nock_row_range_resolve(rows, info.rows);
    }
    self->skip = rows.start;
    self->left = rows.stop == INT64_MAX ? INT64_MAX : nock_max(rows.stop - rows.start, 0);
}

nock_stream *nock_ipc_reader_scan(nock_file_reader *file, nock_row_range *rows, nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;
    cursor *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) return NULL;
    nock_decoder *decoder = &reader->decoder;
    self->reader = (nock_ipc_reader *)nock_owner_retain(&reader->head.owner);
    self->pending = (nock_pipeline){&decoder->task_group, sizeof(pending_batch), 2,
                                    .lone_bytes = LONE_BATCH_BYTES};
    self->reads_ahead =
        decoder->task_group.threads > 1 && reader->head.is_seekable && !reader->follow;
    if (nock_scanner_open(&self->scanner, reader, err)) set_range(self, rows, err);
    self->decodes_all = self->reads_all || reader->input.size < 0;
    nock_dictionaries_init(&self->dictionaries, decoder, &reader->input, reader->head.stored, false,
                           err);
    if ((self->used = nock_alloc_zeroed(decoder->ids.count, sizeof(bool), err)))
        nock_dictionaries_used(&decoder->ids, reader->plan.schema->type, self->used);
    nock_stream *stream = nock_stream_create(reader->plan.schema, next, release, self, err);
    if (!stream) return NULL;
    stream->origin.name = reader->input.name;
    stream->task_group = &decoder->task_group;
    stream->feed = reader->input.feed;
    return self->stream = stream;
}
