/* Going through the blocks without converting them: to find the types, or only to count rows. */
#include "text/read/blocks.h"

/* An item of the pipeline. */
typedef struct pending_block {
    nock_work work;
    const nock_text_reader *reader;
    nock_text_block block;
    nock_text_place rest; /* behind the block */
    bool infers;
    void *findings;
} pending_block;

typedef struct pass {
    nock_text_cutter cutter;
    nock_pipeline pipeline;
    nock_text_index *index;
    bool infers;
    bool keeps_text;    /* in the index, for an input that is read in order */
    int64_t first_kept; /* the blocks before it have lost their text again */
    int64_t rows;
    int64_t stop_offset; /* no block that starts here or later is cut */
} pass;

static void clear(void *item) {
    pending_block *self = item;
    nock_allocation_release(self->block.allocation);
    if (self->findings) self->reader->format->free_findings(self->findings);
    self->block.allocation = NULL;
    self->findings = NULL;
}

static void run(void *item, int64_t task, nock_error *err) {
    (void)task;
    pending_block *self = item;
    if (nock_text_check_encoding(&self->block, err))
        self->block.rows = self->reader->format->survey(self->reader, &self->block,
                                                        self->infers ? &self->findings : NULL, err);
}

/* A sample is surveyed block by block, so that it ends at the very row. */
static bool submit(pass *self, nock_error *err) {
    nock_text_reader *reader = self->cutter.reader;
    if (self->cutter.place.is_end || self->cutter.place.offset >= self->stop_offset) return false;
    pending_block *next = nock_pipeline_reserve(&self->pipeline, err);
    if (!next || !nock_text_cut(&self->cutter, &next->block, err)) return false;
    bool is_sample = self->infers && reader->sample_rows < INT64_MAX;
    if (is_sample) next->block.row_limit = reader->sample_rows - self->rows;
    next->reader = reader;
    next->infers = self->infers;
    next->rest = self->cutter.place;
    nock_pipeline_submit(&self->pipeline, run, 1, next->block.size,
                         !is_sample && nock_text_block_is_large(&next->block));
    return true;
}

/* Decoding can only start at the first byte, so it is the last blocks that are worth keeping. */
static void forget_early_text(pass *self) {
    nock_text_block *blocks = nock_text_index_blocks(self->index);
    for (; self->first_kept < nock_text_index_count(self->index); self->first_kept++) {
        nock_text_block *block = &blocks[self->first_kept];
        if (self->index->rest.offset - block->offset <= NOCK_KEPT_TEXT) break;
        nock_allocation_release(block->allocation);
        block->allocation = NULL;
        block->text = NULL;
    }
}

/* Returns whether the pass goes on. */
static bool take(pass *self, nock_error *err) {
    nock_text_reader *reader = self->cutter.reader;
    pending_block *done = nock_pipeline_take(&self->pipeline, err);
    if (!err->code && done->findings) reader->format->merge(&reader->findings, done->findings, err);
    if (err->code) return false;
    nock_text_block block = done->block;
    bool is_cut_short = block.rows >= block.row_limit;
    self->rows += block.rows;
    block.is_surveyed |= self->infers && !is_cut_short;
    block.row_limit = INT64_MAX;
    if (is_cut_short) block.rows = -1;
    if (block.rows) nock_text_index_add(self->index, block, self->keeps_text, err);
    self->index->rest = done->rest;
    bool can_rewind = nock_input_can_rewind(&reader->input);
    if (self->keeps_text && can_rewind) forget_early_text(self);
    reader->head.position = done->rest.offset;
    clear(done);
    if (is_cut_short || !self->infers) return !is_cut_short && !err->code;
    /* Later blocks may have been taken from a pipe already, and must not be lost. */
    reader->fits_all = done->rest.is_end || (can_rewind && reader->format->is_settled &&
                                             reader->format->is_settled(reader));
    return !reader->fits_all && !err->code;
}

static bool go_through(pass *self, nock_error *err) {
    nock_error failure = {0}; /* of the cutter; it is reported after the blocks before it */
    self->pipeline = nock_text_pipeline(self->cutter.reader, sizeof(pending_block));
    bool has_more = true, goes_on = !err->code;
    while (goes_on) {
        while (has_more && !nock_pipeline_is_full(&self->pipeline))
            has_more = submit(self, &failure);
        if (!self->pipeline.count) break;
        goes_on = take(self, err);
    }
    if (goes_on && failure.code) *err = failure;
    nock_pipeline_free(&self->pipeline, clear);
    nock_text_cutter_close(&self->cutter);
    return !err->code;
}

bool nock_text_survey(nock_text_reader *reader, nock_error *err) {
    bool is_pipe = !nock_input_can_rewind(&reader->input);
    pass self = {.index = &reader->surveyed,
                 .infers = true,
                 .keeps_text = reader->input.size < 0,
                 .stop_offset = is_pipe ? reader->first_row_offset + NOCK_PIPE_SURVEY : INT64_MAX};
    nock_text_cutter_open(&self.cutter, reader, reader->surveyed.rest, err);
    self.cutter.is_eager = is_pipe && reader->sample_rows < INT64_MAX;
    go_through(&self, err);
    reader->head.position = 0;
    return !err->code;
}

static bool is_whole(const nock_text_index *index) {
    int64_t count = nock_text_index_count(index);
    return index->rest.is_end && (!count || nock_text_index_blocks(index)[count - 1].rows >= 0);
}

/* Copies the blocks that the survey found, and counts the one in which a sample ended. */
static void start_from_survey(pass *self, nock_error *err) {
    nock_text_reader *reader = self->cutter.reader;
    self->index->rest = reader->surveyed.rest;
    for (int64_t i = 0; i < nock_text_index_count(&reader->surveyed) && !err->code; i++) {
        nock_text_block block = nock_text_index_blocks(&reader->surveyed)[i];
        if (block.rows < 0 && nock_text_fetch(&self->cutter, &block, err)) {
            if (nock_text_check_encoding(&block, err))
                block.rows = reader->format->survey(reader, &block, NULL, err);
            nock_allocation_release(block.allocation);
        }
        nock_text_index_add(self->index, block, false, err);
    }
}

/* Threads that ask at once each count, and the first to finish leaves its index to all. */
const nock_text_index *nock_text_whole_index(nock_text_reader *reader, nock_error *err) {
    if (is_whole(&reader->surveyed)) return &reader->surveyed;
    nock_text_index *known = atomic_load(&reader->counted);
    if (known) return known;
    pass self = {.index = nock_alloc_zeroed(1, sizeof *known, err), .stop_offset = INT64_MAX};
    if (!self.index) return NULL;
    if (nock_text_cutter_open(&self.cutter, reader, reader->surveyed.rest, err)) {
        if (!nock_input_can_rewind(&reader->input)) reader->is_used_up = true;
        start_from_survey(&self, err);
    }
    if (go_through(&self, err) &&
        atomic_compare_exchange_strong(&reader->counted, &known, self.index))
        return self.index;
    nock_text_index_free(self.index);
    nock_free(self.index);
    return err->code ? NULL : known;
}
