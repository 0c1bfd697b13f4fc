/* A scan goes in rounds, each of which is one item of the pipeline. Before a round, the caller's
 * thread queues the pages that each leaf is likely to need. In the round, a task for each leaf
 * decodes what it has. When every leaf's piece is complete, the pieces make a batch, and the next
 * round runs while the caller has that.
 *
 * A leaf's pages must be decoded in order, but can be decompressed in any. So if a leaf has more
 * than its share of the bytes, its pages are loaded a round ahead, each by a task of its own. */
#include "parquet/read/scan.h"

#include "base/pipeline.h"
#include "parquet/read/assemble.h"

enum {
    BATCH_ROWS = 65536,
    BATCH_BYTES = 64 << 20,
    LEAST_LEAF_BYTES = 32 << 10, /* the batches of very wide tables are larger */
    WORTH_A_THREAD = 64 << 10
};

typedef struct task {
    nock_parquet_leaf *leaf;
    nock_parquet_page *page; /* to load; NULL to decode */
} task;

typedef struct scan_round {
    nock_work work;
    nock_vector tasks;
} scan_round;

/* What the footer suggests about a leaf's chunk. */
typedef struct estimate {
    double values_per_row, bytes_per_row;
    bool loads_ahead;
} estimate;

typedef struct scan {
    nock_parquet_reader *reader;
    nock_parquet_row_plan *plan;
    nock_stream *stream;
    nock_parquet_page_source source;
    int64_t batch_bytes, leaf_count;
    nock_parquet_leaf *leaves;
    nock_parquet_chunk *chunks;
    estimate *estimates;

    nock_parquet_group_rows wanted; /* the ranges of the row group that have not begun */
    int64_t batch_rows;
    double bytes_per_row;
    int64_t range_stop;
    nock_row_range rows; /* those that the leaves are asked for, less those in batches */

    nock_pipeline rounds;
    nock_error failure; /* in getting a round ready; it is reported after the batch before */
} scan;

static void free_round(void *item) { nock_vector_free(&((scan_round *)item)->tasks); }

static void release(void *context) {
    scan *self = context;
    nock_pipeline_free(&self->rounds, free_round);
    for (int64_t i = 0; self->leaves && i < self->leaf_count; i++)
        nock_parquet_leaf_free(&self->leaves[i]);
    nock_codec_cache_clear(&self->source.codecs);
    nock_parquet_row_plan_free(self->plan);
    nock_owner_release(&self->reader->head.owner);
    nock_free(self->leaves);
    nock_free(self->chunks);
    nock_free(self->estimates);
    nock_free(self);
}

static bool locate_group(const scan *self, nock_error *err) {
    return nock_error_prefix(err, "row group %lld", (long long)self->wanted.group);
}

/* Chooses how many rows a batch has, and which leaves get the help of other threads. */
static void estimate_group(scan *self, int64_t rows) {
    int threads = self->rounds.task_group->threads;
    self->bytes_per_row = 0;
    for (int64_t i = 0; i < self->leaf_count; i++) {
        const nock_parquet_column_meta_data *chunk = &self->chunks[i].stored.meta_data;
        double values = (double)chunk->num_values / (double)rows;
        double stored = (double)chunk->total_uncompressed_size / (double)rows;
        double decoded = values * nock_parquet_slot_width(self->leaves[i].node->plain);
        self->estimates[i] = (estimate){values, stored > decoded ? stored : decoded, false};
        self->bytes_per_row += self->estimates[i].bytes_per_row;
    }
    for (int64_t i = 0; i < self->leaf_count; i++)
        self->estimates[i].loads_ahead =
            threads > 1 && self->estimates[i].bytes_per_row * 2 * threads > self->bytes_per_row;
    bool is_large = self->bytes_per_row * BATCH_ROWS > (double)self->batch_bytes;
    self->batch_rows = is_large ? (int64_t)((double)self->batch_bytes / self->bytes_per_row) + 1
                       : self->leaf_count ? BATCH_ROWS
                                          : rows;
}

static bool open_group(scan *self, nock_error *err) {
    const nock_parquet_reader *reader = self->reader;
    if (!nock_parquet_row_plan_next(self->plan, &self->wanted, err) ||
        !nock_parquet_footer_chunks(&reader->footer, self->wanted.group, reader->selected->leaves,
                                    self->leaf_count, self->chunks, err))
        return false;
    int64_t rows = reader->footer.groups[self->wanted.group].rows;
    for (int64_t i = 0; i < self->leaf_count; i++) {
        if (nock_parquet_leaf_open(&self->leaves[i], &self->chunks[i], rows, &self->wanted, err))
            continue;
        nock_parquet_locate_error(self->leaves[i].node, err);
        return locate_group(self, err);
    }
    estimate_group(self, rows);
    return true;
}

/* Makes `rows` the next that are wanted. It returns false at the end too. */
static bool find_rows(scan *self, nock_error *err) {
    if (self->rows.start < self->rows.stop) return true;
    if (self->rows.start == self->range_stop) {
        if (!self->wanted.range_count && !open_group(self, err)) return false;
        self->rows.start = self->wanted.ranges->start;
        self->range_stop = self->wanted.ranges->stop;
        self->wanted.ranges++;
        self->wanted.range_count--;
    }
    self->rows.stop = nock_min(nock_sum(self->rows.start, self->batch_rows), self->range_stop);
    return true;
}

static bool queue_pages(scan *self, int64_t i, nock_error *err) {
    nock_parquet_leaf *leaf = &self->leaves[i];
    const estimate *guess = &self->estimates[i];
    int64_t row = self->rows.stop;
    if (guess->loads_ahead) row = nock_min(nock_sum(row, self->batch_rows), self->range_stop);
    double values = (double)(row - leaf->row) * guess->values_per_row * 1.05 + 1;
    int64_t wanted = values < INT32_MAX ? (int64_t)values - leaf->left : INT32_MAX;
    if (nock_parquet_page_queue_fill(&leaf->queue, row, wanted, !leaf->is_complete && !leaf->left,
                                     err))
        return true;
    nock_parquet_locate_error(leaf->node, err);
    return locate_group(self, err);
}

/* Lists a task for each queued page that is not loaded yet. A page that is very large is left to
 * its leaf, so that no two such are in memory at once. */
static bool list_loads(nock_parquet_leaf *leaf, nock_vector *tasks, nock_error *err) {
    for (int64_t i = 0; i < nock_parquet_page_queue_count(&leaf->queue); i++) {
        nock_parquet_page *page = nock_parquet_page_queue_at(&leaf->queue, i);
        page->is_loading = !page->was_offered && page->size >= WORTH_A_THREAD / 16 &&
                           page->header.uncompressed_page_size <= leaf->queue.most_bytes;
        page->was_offered = true;
        if (page->is_loading && !nock_vector_append(tasks, &(task){leaf, page}, sizeof(task), err))
            return false;
    }
    return true;
}

static void run_task(void *item, int64_t index, nock_error *err) {
    task job = NOCK_ITEMS(task, ((scan_round *)item)->tasks)[index];
    if (job.page) {
        /* If this fails, the leaf tries again when it comes to the page, and fails in its turn. */
        nock_parquet_page_load(job.page, job.leaf->queue.codec, job.leaf->queue.source, err);
        nock_error_clear(err);
    } else if (!nock_parquet_leaf_decode(job.leaf, err)) {
        nock_parquet_locate_error(job.leaf->node, err);
    }
}

/* It returns false at the end too. */
static bool submit_round(scan *self, nock_error *err) {
    scan_round *next = find_rows(self, err) ? nock_pipeline_reserve(&self->rounds, err) : NULL;
    if (!next) return false;
    next->tasks.size = 0;
    for (int64_t i = 0; i < self->leaf_count; i++) {
        nock_parquet_leaf *leaf = &self->leaves[i];
        if (leaf->is_complete && !nock_parquet_leaf_rows_left(leaf))
            nock_parquet_leaf_begin(leaf, self->rows);
        if (!queue_pages(self, i, err) ||
            (!leaf->is_complete &&
             !nock_vector_append(&next->tasks, &(task){leaf, NULL}, sizeof(task), err)))
            return false;
    }
    for (int64_t i = 0; i < self->leaf_count; i++)
        if (self->estimates[i].loads_ahead && !list_loads(&self->leaves[i], &next->tasks, err))
            return false;
    double bytes = self->bytes_per_row * (double)(self->rows.stop - self->rows.start);
    int64_t count = NOCK_ITEM_COUNT(task, next->tasks);
    nock_pipeline_submit(&self->rounds, run_task, count, self->batch_bytes,
                         count && bytes >= WORTH_A_THREAD);
    return true;
}

static bool is_complete(const scan *self) {
    for (int64_t i = 0; i < self->leaf_count; i++)
        if (!self->leaves[i].is_complete) return false;
    return true;
}

/* Tells the stream's adapters and the reader how far it has come. */
static void note_progress(scan *self, int64_t rows) {
    const nock_parquet_footer *footer = &self->reader->footer;
    self->stream->origin.batch = self->wanted.group;
    self->stream->origin.first_row = self->rows.start;
    self->rows.start += rows;
    if (!self->leaf_count) return;
    int64_t start = self->chunks[0].start, end = self->chunks[self->leaf_count - 1].end;
    double share = (double)self->rows.start / (double)footer->groups[self->wanted.group].rows;
    int64_t position = start + (int64_t)(share * (double)nock_max(end - start, 0));
    atomic_store_explicit(&self->reader->head.position, position, memory_order_relaxed);
}

static nock_batch *next_batch(scan *self, nock_error *err) {
    do {
        if (self->failure.code) *err = self->failure;
        if (!self->rounds.count && (err->code || !submit_round(self, err))) return NULL;
        nock_pipeline_take(&self->rounds, err);
    } while (!err->code && !is_complete(self));
    int64_t most = self->rows.stop - self->rows.start;
    nock_batch *batch =
        err->code ? NULL : nock_parquet_assemble(self->reader, self->leaves, most, err);
    if (!batch) {
        locate_group(self, err);
        return NULL;
    }
    note_progress(self, batch->rows.length);
    if (self->rounds.task_group->threads > 1) submit_round(self, &self->failure);
    return batch;
}

static nock_batch *next(void *context, nock_error *err) {
    scan *self = context;
    nock_batch *batch = next_batch(self, err);
    if (err->code)
        nock_input_blame(&self->reader->input, err);
    else if (!batch)
        self->reader->head.position = self->reader->input.size;
    return batch;
}

static void create_leaves(scan *self, nock_error *err) {
    int64_t count = self->leaf_count = self->reader->selected->leaf_count;
    /* Pages, dictionaries and pieces that turn out larger than expected must fit the limit too. */
    self->batch_bytes = nock_min(nock_max(BATCH_BYTES, count * LEAST_LEAF_BYTES),
                                 self->reader->limits.batch_bytes / 16);
    int64_t piece_bytes = nock_min(self->batch_bytes * 4 / nock_max(count, 4), BATCH_BYTES) + 1;
    self->leaves = nock_alloc_zeroed(count, sizeof *self->leaves, err);
    self->chunks = nock_alloc_zeroed(count, sizeof *self->chunks, err);
    self->estimates = nock_alloc_zeroed(count, sizeof *self->estimates, err);
    for (int64_t i = 0; i < count && !err->code; i++)
        nock_parquet_leaf_init(&self->leaves[i], self->reader->selected->leaves[i], self->reader,
                               &self->source, piece_bytes, err);
}

nock_stream *nock_parquet_scan(nock_parquet_reader *reader, nock_parquet_row_plan *plan,
                               nock_error *err) {
    scan *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) {
        nock_parquet_row_plan_free(plan);
        return NULL;
    }
    self->reader = (nock_parquet_reader *)nock_owner_retain(&reader->head.owner);
    self->plan = plan;
    self->source.input = &reader->input;
    self->source.budget.limit = reader->limits.batch_bytes;
    self->source.is_trusted = reader->validation == NOCK_VALIDATE_TRUSTED;
    self->rounds =
        (nock_pipeline){.task_group = reader->head.task_group, .item_size = sizeof(scan_round)};
    create_leaves(self, err);
    nock_stream *stream = nock_stream_create(reader->selected->plain, next, release, self, err);
    if (!stream) return NULL;
    stream->origin.name = reader->input.name;
    stream->task_group = reader->head.task_group;
    return self->stream = stream;
}
