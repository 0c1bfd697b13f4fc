/* The batches of a text reader in order, converted ahead through the ordered pipeline. */
#include "text/read/blocks.h"

/* An item of the pipeline. */
typedef struct pending_batch {
    nock_work work;
    const nock_text_reader *reader;
    nock_text_block block;
    nock_batch *batch;
} pending_batch;

typedef struct cursor {
    nock_text_reader *reader;
    nock_stream *stream;
    nock_text_cutter cutter;
    const nock_text_index *index;
    int64_t next_block; /* of the index; the cutter goes on behind its last */
    int64_t batches;    /* before the next that is delivered */
    int64_t left;       /* the most rows that are still needed */
    int64_t planned;    /* rows that the pipeline is known to hold */
    nock_error failure; /* of the cutter; it is reported after the batches before it */
    nock_pipeline pending;
} cursor;

static void reach_targets(const nock_text_reader *reader, const nock_text_block *block,
                          nock_array **columns, nock_error *err) {
    nock_budget budget = {.limit = reader->limits.batch_bytes};
    for (int64_t i = 0; i < reader->column_count && !err->code; i++) {
        const nock_field *field = &reader->delivered->type->fields[i];
        columns[i] = nock_text_target_reach(&reader->targets[i], columns[i], &budget, err);
        if (!err->code && field->not_null)
            nock_check_not_null(columns[i], &(nock_path){.field = field}, err);
        else if (err->code)
            nock_error_prefix(err, "column %.100s", field->name);
        if (err->code)
            nock_error_prefix(err, "in the rows from line %lld on", (long long)block->first_line);
    }
}

nock_batch *nock_text_convert(const nock_text_reader *reader, const nock_text_block *block,
                              nock_error *err) {
    int64_t count = reader->column_count, rows = 0;
    nock_array **columns = nock_alloc_zeroed(count, sizeof(nock_array *), err);
    if (!columns) return NULL;
    if (nock_text_check_encoding(block, err))
        rows = reader->format->convert(reader, block, columns, err);
    if (!err->code && block->rows >= 0 && rows != nock_min(block->rows, block->row_limit))
        nock_fail(err, NOCK_INPUT_CHANGED, "the file changed while it was read");
    reach_targets(reader, block, columns, err);
    nock_batch *batch =
        err->code ? NULL : nock_batch_new(reader->delivered, rows, nock_arena_room(0, count), err);
    for (int64_t i = 0; i < count; i++) {
        if (batch && nock_arena_hold(batch->rows.arena, &columns[i]->arena->owner, err))
            batch->rows.children[i] = columns[i];
        nock_array_release(columns[i]);
    }
    nock_free((void *)columns);
    if (!err->code) return batch;
    nock_batch_release(batch);
    return NULL;
}

static void clear(void *item) {
    pending_batch *self = item;
    nock_allocation_release(self->block.allocation);
    nock_batch_release(self->batch);
    self->block.allocation = NULL;
    self->batch = NULL;
}

static void release(void *context) {
    cursor *self = context;
    nock_pipeline_free(&self->pending, clear);
    nock_text_cutter_close(&self->cutter);
    nock_owner_release(&self->reader->head.owner);
    nock_free(self);
}

static void run(void *item, int64_t task, nock_error *err) {
    (void)task;
    pending_batch *self = item;
    self->batch = nock_text_convert(self->reader, &self->block, err);
}

/* Rows that have been converted do not wait for a pipe to bring more. */
static bool can_submit(const cursor *self) {
    if (self->failure.code || self->left <= self->planned || nock_pipeline_is_full(&self->pending))
        return false;
    if (self->next_block < nock_text_index_count(self->index)) return true;
    return !self->cutter.place.is_end &&
           (!self->pending.count || !nock_text_cutter_would_wait(&self->cutter));
}

static void submit(cursor *self, nock_error *err) {
    pending_batch *next = nock_pipeline_reserve(&self->pending, err);
    if (!next) return;
    nock_text_block *block = &next->block;
    if (self->next_block < nock_text_index_count(self->index)) {
        *block = nock_text_index_blocks(self->index)[self->next_block++];
        if (!nock_text_fetch(&self->cutter, block, err)) return;
    } else {
        if (self->cutter.is_eager) self->reader->is_used_up = true;
        if (!nock_text_cut(&self->cutter, block, err)) return;
    }
    next->reader = self->reader;
    block->row_limit = self->left - self->planned;
    self->planned += nock_max(block->rows, 0);
    int64_t bytes = 2 * block->size, most_rows = self->reader->batch_rows;
    if (most_rows)
        bytes += NOCK_TEXT_BATCH / most_rows * (block->rows < 0 ? most_rows : block->rows);
    nock_pipeline_submit(&self->pending, run, 1, bytes, nock_text_block_is_large(block));
}

/* A block that was converted ahead may have failed behind the last row that is needed. */
static nock_batch *take(cursor *self, nock_error *err) {
    pending_batch *done = nock_pipeline_take(&self->pending, err);
    if (err->code && done->block.row_limit > self->left && done->block.row_limit < INT64_MAX / 2) {
        nock_error_clear(err);
        done->block.row_limit = self->left;
        run(done, 0, err);
    }
    nock_batch *batch = done->batch;
    done->batch = NULL;
    self->planned -= nock_max(done->block.rows, 0);
    self->reader->head.position = done->block.offset + done->block.size;
    clear(done);
    return batch;
}

static nock_batch *next(void *context, nock_error *err) {
    cursor *self = context;
    while (self->left > 0 && !err->code) {
        while (can_submit(self)) submit(self, &self->failure);
        if (!self->pending.count) {
            if (self->failure.code) *err = self->failure;
            break;
        }
        nock_batch *batch = take(self, err);
        if (batch && batch->rows.length) {
            self->left -= batch->rows.length;
            self->stream->origin.batch = self->batches++;
            return batch;
        }
        nock_batch_release(batch);
    }
    if (err->code) nock_input_blame(&self->reader->input, err);
    return NULL;
}

static int64_t total_rows(const nock_text_index *index) {
    int64_t rows = 0;
    for (int64_t i = 0; i < nock_text_index_count(index); i++)
        rows += nock_text_index_blocks(index)[i].rows;
    return rows;
}

/* Passes over the blocks before the range whose rows are counted. */
static void set_range(cursor *self, nock_row_range *rows, nock_error *err) {
    nock_text_reader *reader = self->reader;
    const nock_text_index *counted = atomic_load(&reader->counted);
    bool can_rewind = nock_input_can_rewind(&reader->input);
    self->index = counted && can_rewind ? counted : &reader->surveyed;
    self->left = INT64_MAX;
    if (rows->start < 0 || rows->stop < 0) {
        if (!can_rewind || !(self->index = nock_text_whole_index(reader, err))) return;
        *rows = nock_row_range_resolve(*rows, total_rows(self->index));
    }
    const nock_text_block *blocks = nock_text_index_blocks(self->index);
    for (; self->next_block < nock_text_index_count(self->index); self->next_block++) {
        int64_t count = blocks[self->next_block].rows;
        if (count < 0 || count > rows->start) break;
        rows->start -= count;
        if (rows->stop < INT64_MAX) rows->stop = nock_max(rows->stop - count, 0);
    }
    self->batches = self->next_block;
    self->left = rows->stop > rows->start ? rows->stop : 0;
}

nock_stream *nock_text_reader_scan(nock_file_reader *file, nock_row_range *rows, nock_error *err) {
    nock_text_reader *reader = (nock_text_reader *)file;
    cursor *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) return NULL;
    self->reader = (nock_text_reader *)nock_owner_retain(&file->owner);
    self->pending = nock_text_pipeline(reader, sizeof(pending_batch));
    set_range(self, rows, err);
    if (!err->code) nock_text_cutter_open(&self->cutter, reader, self->index->rest, err);
    if (err->code) nock_input_blame(&reader->input, err);
    self->cutter.is_eager = !nock_input_can_rewind(&reader->input);
    nock_stream *stream = nock_stream_create(reader->delivered, next, release, self, err);
    if (!stream) return NULL;
    stream->origin.name = reader->input.name;
    stream->task_group = &reader->task_group;
    return self->stream = stream;
}
