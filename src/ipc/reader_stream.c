/* The batches of a reader in order, decoded ahead on its crew. */
#include "ipc/reader.h"

enum {
    RING = 32,
    WORTH_A_THREAD = 32 << 10,
    AHEAD_BYTES = 16 << 20, /* for each thread */
    SECOND_BATCH_BYTES = 512 << 20,
    CONVERTED_WHOLE = 1 << 20, /* a batch of more rows is converted a piece at a time */
    CONVERTED_PIECE = 1 << 16
};

typedef struct flight {
    nock_decoding decoding;
    int64_t number, end;
    bool started;
} flight;

typedef struct cursor {
    nock_reader *reader;
    nock_scanner scanner;
    nock_dictionaries dictionaries;
    bool *used;       /* for each dictionary, whether a chosen column has it */
    bool reads_all;   /* rows; then every dictionary message is checked, used by a batch or not */
    bool reads_ahead; /* never on a live source, where the next batch may be long in coming */
    bool has_outer;   /* dictionaries that wait for the others in their row of messages */
    int64_t skip, left;
    int64_t first_batch; /* of a file; those before it need not even be counted */
    bool scanned;
    nock_error failure; /* met ahead, and given out in its turn */
    flight *ring[RING];
    int head, count;
    int64_t bytes;
    nock_batch *large; /* being converted */
    int64_t large_done, large_number, large_start;
} cursor;

static void release(void *context) {
    cursor *self = context;
    for (int i = self->count - 1; i >= 0; i--) {
        flight *unwanted = self->ring[(self->head + i) % RING];
        if (unwanted->started) nock_job_cancel(&unwanted->decoding.job);
    }
    for (int i = 0; i < RING; i++) {
        if (self->ring[i]) nock_decoding_free(&self->ring[i]->decoding);
        nock_free(self->ring[i]);
    }
    nock_batch_release(self->large);
    nock_dictionaries_free(&self->dictionaries);
    nock_scanner_close(&self->scanner);
    nock_reader_release(self->reader);
    nock_free(self->used);
    nock_free(self);
}

static void load_dictionary(cursor *self, int64_t slot, nock_window *window, nock_error *err) {
    const nock_scanner *scanner = &self->scanner;
    if (slot >= 0 && self->used[slot])
        nock_array_release(nock_dictionaries_get(&self->dictionaries, slot, scanner->sees_from,
                                                 scanner->dictionaries, window, err));
}

static void load_all_dictionaries(cursor *self, nock_error *err) {
    for (int64_t slot = 0; slot < self->reader->decoder.ids.count && !err->code; slot++)
        load_dictionary(self, slot, NULL, err);
    self->has_outer = false;
}

static void meet_dictionary(cursor *self, nock_message *message, nock_error *err) {
    nock_scanner *scanner = &self->scanner;
    bool is_live = scanner->window.input->size < 0;
    int64_t slot = nock_dictionaries_note(&self->dictionaries, message, scanner->dictionaries - 1,
                                          scanner->in_file, err);
    if (slot < 0 || !(self->reads_all || is_live)) return;
    const nock_type *values = nock_dictionary_type(&self->reader->decoder.ids, slot)->values;
    if (scanner->in_file) {
        if (scanner->dictionaries == message->sees_to) load_all_dictionaries(self, err);
    } else if (!nock_type_has(values, NOCK_LAYOUT_DICTIONARY)) {
        load_dictionary(self, slot, &scanner->window, err);
    } else if (self->used[slot]) {
        self->has_outer = true;
        if (is_live)
            nock_dictionaries_hold(&self->dictionaries, slot, message, &scanner->window, err);
    }
}

/* Finds the next batch that has rows of the range. */
static bool find_batch(cursor *self, nock_decoding *decoding, nock_error *err) {
    nock_scanner *scanner = &self->scanner;
    nock_message *message = &decoding->message;
    while (self->left) {
        if (self->first_batch && scanner->next_place == scanner->footer.dictionaries.count) {
            nock_scanner_skip_to(scanner, self->first_batch);
            self->first_batch = 0;
        }
        scanner->skips_bodies = self->skip || !self->reader->plan.is_whole;
        bool found = nock_scanner_next(scanner, message, err);
        if (found && message->kind == NOCK_KIND_DICTIONARY) {
            meet_dictionary(self, message, err);
            continue;
        }
        if (self->has_outer) load_all_dictionaries(self, err);
        if (!found || err->code) return false;
        int64_t skipped = nock_min(self->skip, message->rows);
        decoding->keep = (nock_extent){skipped, nock_min(message->rows - skipped, self->left)};
        self->skip -= skipped;
        if (self->left != INT64_MAX) self->left -= decoding->keep.count;
        if (decoding->keep.count || self->reads_all) return true;
    }
    return false;
}

static bool launch(cursor *self, nock_error *err) {
    flight **slot = &self->ring[(self->head + self->count) % RING];
    if (!*slot && !(*slot = nock_alloc_zeroed(1, sizeof **slot, err))) return false;
    flight *next = *slot;
    nock_decoding *decoding = &next->decoding;
    decoding->decoder = &self->reader->decoder;
    decoding->plan = &self->reader->plan;
    if (!find_batch(self, decoding, err)) return false;
    next->number = self->scanner.batches - 1;
    next->end = nock_message_end(&decoding->message);
    if (!nock_dictionaries_supply(&self->dictionaries, decoding, err) ||
        !nock_decoding_prepare(decoding, &self->scanner.window, err))
        return nock_error_prefix(err, "batch %lld", (long long)next->number);
    next->started =
        self->reads_ahead && (decoding->message.compression || decoding->weight >= WORTH_A_THREAD);
    if (next->started) nock_job_start(&decoding->job);
    self->bytes += decoding->weight;
    self->count++;
    return true;
}

static bool wants_another(const cursor *self) {
    if (self->scanned || !self->count) return !self->scanned;
    const flight *last = self->ring[(self->head + self->count - 1) % RING];
    int64_t threads = self->reader->decoder.crew.threads;
    if (!last->started ||
        self->count >= (last->decoding.is_split ? nock_min(2 * threads, RING) : RING))
        return false;
    return self->bytes < (self->count == 1 ? SECOND_BATCH_BYTES : AHEAD_BYTES * threads);
}

static nock_batch *convert_piece(cursor *self, nock_error *err) {
    int64_t start = self->large_done, left = self->large->rows.length - start;
    int64_t rows = nock_min(left, CONVERTED_PIECE);
    nock_batch *piece = nock_batch_slice(self->large, start, rows, err);
    self->large_done += rows;
    if (rows == left) {
        nock_batch_release(self->large);
        self->large = NULL;
    }
    piece = nock_reader_convert(self->reader, piece, self->large_start + start, err);
    if (!piece) nock_error_prefix(err, "batch %lld", (long long)self->large_number);
    return piece;
}

static nock_batch *land(cursor *self, nock_error *err) {
    flight *first = self->ring[self->head];
    nock_decoding *decoding = &first->decoding;
    if (first->started)
        nock_job_wait(&decoding->job);
    else
        nock_decoding_run(decoding);
    self->bytes -= decoding->weight;
    if (--self->count) self->head = (self->head + 1) % RING;
    atomic_store_explicit(&self->reader->position, first->end, memory_order_relaxed);
    nock_batch *batch = nock_decoding_finish(decoding, err);
    if (batch && self->reader->converter && batch->rows.length > CONVERTED_WHOLE &&
        !batch->metadata.count) {
        self->large = batch;
        self->large_done = 0;
        self->large_number = first->number;
        self->large_start = decoding->keep.start;
        return convert_piece(self, err);
    }
    batch = nock_reader_convert(self->reader, batch, decoding->keep.start, err);
    if (!batch) nock_error_prefix(err, "batch %lld", (long long)first->number);
    return batch;
}

static nock_batch *next(void *context, nock_error *err) {
    cursor *self = context;
    while (!self->large && wants_another(self)) self->scanned = !launch(self, &self->failure);
    nock_batch *batch = self->large   ? convert_piece(self, err)
                        : self->count ? land(self, err)
                                      : NULL;
    if (batch) return batch;
    if (!err->code) *err = self->failure;
    if (err->code)
        nock_input_blame(&self->reader->decoder.input, err);
    else
        self->reader->position = self->scanner.position;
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

static void aim(cursor *self, nock_row_range rows, nock_error *err) {
    nock_reader *reader = self->reader;
    const nock_scanner *scanner = &self->scanner;
    self->reads_all = !rows.start && rows.stop == INT64_MAX;
    if (rows.start < 0 || rows.stop < 0) {
        if (!reader->is_seekable || reader->follow) {
            nock_fail(err, NOCK_MISUSE,
                      "rows cannot be counted from the end of a pipe or a growing file");
            return;
        }
        bool from_end = rows.start < 0 && (rows.stop < 0 || rows.stop == INT64_MAX) &&
                        scanner->in_file && scanner->footer.file_end == reader->decoder.input.size;
        int64_t total = from_end ? count_back(self, -nock_max(rows.start, -INT64_MAX), err)
                                 : nock_max(nock_reader_row_count(reader, err), 0);
        if (rows.start < 0) rows.start = nock_max(total + rows.start, 0);
        if (rows.stop < 0) rows.stop = nock_max(total + rows.stop, 0);
    }
    self->skip = rows.start;
    self->left = rows.stop == INT64_MAX ? INT64_MAX : nock_max(rows.stop - rows.start, 0);
}

nock_stream *nock_reader_stream(nock_reader *reader, const nock_row_range *rows, nock_error *err) {
    cursor *self = nock_reader_ready(reader, err) ? nock_alloc_zeroed(1, sizeof *self, err) : NULL;
    if (!self) return NULL;
    nock_decoder *decoder = &reader->decoder;
    self->reader = (nock_reader *)nock_owner_retain(&reader->owner);
    self->reads_ahead = decoder->crew.threads > 1 && reader->is_seekable && !reader->follow;
    if (nock_scanner_open(&self->scanner, reader, err)) aim(self, rows ? *rows : reader->rows, err);
    /* A dictionary that is decoded late needs the inner ones that stood when it came. */
    nock_dictionaries_init(&self->dictionaries, decoder, reader->stored,
                           decoder->ids.nested && !self->reads_all, err);
    if ((self->used = nock_alloc_zeroed(decoder->ids.count, sizeof(bool), err)))
        nock_dictionaries_used(&decoder->ids, reader->plan.schema->type, self->used);
    return nock_stream_create(reader->schema, next, release, self, err);
}
