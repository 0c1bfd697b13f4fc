/* A leaf's pages must be decoded in order, but can be decompressed in any. So if a leaf has more
 * than its share of the bytes, its pages are loaded a round ahead, by other tasks. */
#include "parquet/read/lane.h"

#include "parquet/read/assemble.h"

enum {
    BATCH_ROWS = 65536,
    BATCH_BYTES = 64 << 20,
    LEAST_LEAF_BYTES = 32 << 10, /* the batches of very wide tables are larger */
    TASK_BYTES = 32 << 10,
    LEAST_LOADED_AHEAD = 4 << 10,
    /* Small chunks that lie near each other are read in one call. */
    SMALL_CHUNK = 32 << 10,
    JOINED_GAP = 8 << 10,
    JOINED_BYTES = 256 << 10
};

/* A task takes one or more steps. */
typedef struct step {
    nock_parquet_leaf *leaf;
    nock_parquet_page *page; /* to load; NULL to decode */
} step;

/* What the footer suggests about a leaf's chunk. */
typedef struct estimate {
    double values_per_row, bytes_per_row;
    bool loads_ahead;
} estimate;

struct nock_parquet_lane {
    nock_parquet_reader *reader;
    nock_parquet_page_source source;
    int64_t leaf_count;
    nock_parquet_leaf *leaves;
    nock_parquet_chunk *chunks;
    estimate *estimates;

    int64_t group, batch_rows, rows_left;
    double bytes_per_row;
    nock_vector ranges;
    const nock_row_range *range;
    nock_row_range rows; /* those that the leaves are asked for, less those in batches */

    nock_vector steps; /* of the round */
    int64_t task_count;
};

/* Pages, dictionaries and pieces that turn out larger than expected must fit the limit too. */
int64_t nock_parquet_batch_bytes(const nock_parquet_reader *reader) {
    return nock_min(nock_max(BATCH_BYTES, reader->selected->leaf_count * LEAST_LEAF_BYTES),
                    reader->limits.batch_bytes / 16);
}

nock_parquet_lane *nock_parquet_lane_create(nock_parquet_reader *reader, nock_codec_cache *codecs,
                                            nock_error *err) {
    nock_parquet_lane *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) return NULL;
    int64_t count = self->leaf_count = reader->selected->leaf_count;
    int64_t piece_bytes =
        nock_min(nock_parquet_batch_bytes(reader) * 4 / nock_max(count, 4), BATCH_BYTES) + 1;
    self->reader = reader;
    self->source.input = &reader->input;
    self->source.codecs = codecs;
    self->source.budget.limit = reader->limits.batch_bytes;
    self->source.is_trusted = reader->validation == NOCK_VALIDATE_TRUSTED;
    self->leaves = nock_alloc_zeroed(count, sizeof *self->leaves, err);
    self->chunks = nock_alloc_zeroed(count, sizeof *self->chunks, err);
    self->estimates = nock_alloc_zeroed(count, sizeof *self->estimates, err);
    for (int64_t i = 0; i < count && !err->code; i++)
        nock_parquet_leaf_init(&self->leaves[i], reader->selected->leaves[i], reader, &self->source,
                               piece_bytes, err);
    if (!err->code) return self;
    nock_parquet_lane_free(self);
    return NULL;
}

void nock_parquet_lane_free(nock_parquet_lane *lane) {
    if (!lane) return;
    for (int64_t i = 0; lane->leaves && i < lane->leaf_count; i++)
        nock_parquet_leaf_free(&lane->leaves[i]);
    nock_vector_free(&lane->ranges);
    nock_vector_free(&lane->steps);
    nock_free(lane->leaves);
    nock_free(lane->chunks);
    nock_free(lane->estimates);
    nock_free(lane);
}

/* Names the row group, and the leaf unless it is NULL. */
static bool locate_error(const nock_parquet_lane *self, const nock_parquet_leaf *leaf,
                         nock_error *err) {
    if (leaf) nock_parquet_locate_error(leaf->node, err);
    return nock_error_prefix(err, "row group %lld", (long long)self->group);
}

/* Chooses how many rows a batch has, and which leaves get the help of other threads. */
static void estimate_group(nock_parquet_lane *self, int64_t rows) {
    int threads = self->reader->head.task_group->threads;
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
    double most = (double)nock_parquet_batch_bytes(self->reader);
    self->batch_rows = self->leaf_count ? BATCH_ROWS : rows;
    if (self->bytes_per_row * BATCH_ROWS > most)
        self->batch_rows = (int64_t)(most / self->bytes_per_row) + 1;
}

/* Brings chunk `first` into view if it is small, with the small ones that follow it. */
static bool show_small_chunks(const nock_parquet_lane *self, int64_t first, nock_window *window,
                              nock_error *err) {
    int64_t start = self->chunks[first].start, end = start;
    if (start >= window->start && self->chunks[first].end <= window->end) return true;
    for (int64_t i = first; i < self->leaf_count && end - start < JOINED_BYTES; i++) {
        const nock_parquet_chunk *next = &self->chunks[i];
        if (next->end - next->start > SMALL_CHUNK || next->start < start ||
            next->start > end + JOINED_GAP)
            break;
        end = nock_max(end, next->end);
    }
    if (end > start) nock_window_show(window, start, end - start + NOCK_PARQUET_SLACK, err);
    return !err->code;
}

bool nock_parquet_lane_open(nock_parquet_lane *lane, const nock_parquet_group_rows *wanted,
                            nock_error *err) {
    nock_parquet_reader *reader = lane->reader;
    int64_t rows = reader->footer.groups[wanted->group].rows;
    lane->group = wanted->group;
    lane->ranges.size = lane->rows_left = 0;
    if (!nock_vector_append(&lane->ranges, wanted->ranges,
                            wanted->range_count * (int64_t)sizeof *wanted->ranges, err) ||
        !nock_parquet_footer_chunks(&reader->footer, lane->group, reader->selected->leaves,
                                    lane->leaf_count, lane->chunks, err))
        return false;
    lane->range = NOCK_ITEMS(nock_row_range, lane->ranges);
    lane->rows = (nock_row_range){lane->range->start, lane->range->start};
    nock_parquet_group_rows kept = {lane->group, lane->range, wanted->range_count};
    nock_window window = nock_window_on(&reader->input);
    for (int64_t i = 0; i < lane->leaf_count && !err->code; i++)
        if (!show_small_chunks(lane, i, &window, err) ||
            !nock_parquet_leaf_open(&lane->leaves[i], &lane->chunks[i], rows, &kept, &window, err))
            locate_error(lane, &lane->leaves[i], err);
    nock_window_close(&window);
    if (err->code) return false;
    for (int64_t i = 0; i < wanted->range_count; i++)
        lane->rows_left += lane->range[i].stop - lane->range[i].start;
    estimate_group(lane, rows);
    return true;
}

int64_t nock_parquet_lane_rows_left(const nock_parquet_lane *lane) { return lane->rows_left; }

static int64_t bytes_of(const nock_parquet_lane *self, int64_t rows) {
    double bytes = self->bytes_per_row * (double)rows;
    return bytes < INT32_MAX ? (int64_t)bytes : INT32_MAX;
}

int64_t nock_parquet_lane_bytes_left(const nock_parquet_lane *lane) {
    return bytes_of(lane, lane->rows_left);
}

static int64_t end_of_batch(const nock_parquet_lane *self, int64_t start) {
    return nock_min(nock_sum(start, self->batch_rows), self->range->stop);
}

static bool queue_pages(nock_parquet_lane *self, int64_t i, nock_error *err) {
    nock_parquet_leaf *leaf = &self->leaves[i];
    const estimate *guess = &self->estimates[i];
    int64_t row = guess->loads_ahead ? end_of_batch(self, self->rows.stop) : self->rows.stop;
    double values = (double)(row - leaf->row) * guess->values_per_row * 1.05 + 1;
    int64_t wanted = values < INT32_MAX ? (int64_t)values - leaf->left : INT32_MAX;
    bool needs_one = !leaf->is_complete && !leaf->left;
    return nock_parquet_page_queue_fill(&leaf->queue, row, wanted, needs_one, err) ||
           locate_error(self, leaf, err);
}

/* Adds a step for each page that is new in the queue. A page that is very large is left to its
 * leaf, so that no two such are in memory at once. */
static void add_loads(nock_parquet_lane *self, nock_parquet_leaf *leaf, nock_error *err) {
    for (int64_t i = 0; i < nock_parquet_page_queue_count(&leaf->queue); i++) {
        nock_parquet_page *page = nock_parquet_page_queue_at(&leaf->queue, i);
        int64_t size = page->header.uncompressed_page_size;
        page->is_loading =
            !page->was_offered && size >= LEAST_LOADED_AHEAD && size <= leaf->queue.most_bytes;
        page->was_offered = true;
        if (page->is_loading)
            nock_vector_append(&self->steps, &(step){leaf, page}, sizeof(step), err);
    }
}

int64_t nock_parquet_lane_prepare(nock_parquet_lane *lane, nock_error *err) {
    nock_row_range *rows = &lane->rows;
    if (rows->start == lane->range->stop) rows->start = rows->stop = (++lane->range)->start;
    if (rows->start == rows->stop) rows->stop = end_of_batch(lane, rows->start);
    lane->steps.size = 0;
    for (int64_t i = 0; i < lane->leaf_count && !err->code; i++) {
        nock_parquet_leaf *leaf = &lane->leaves[i];
        if (leaf->is_complete && !nock_parquet_leaf_rows_left(leaf))
            nock_parquet_leaf_begin(leaf, *rows);
        if (queue_pages(lane, i, err) && !leaf->is_complete)
            nock_vector_append(&lane->steps, &(step){leaf, NULL}, sizeof(step), err);
    }
    for (int64_t i = 0; i < lane->leaf_count && !err->code; i++)
        if (lane->estimates[i].loads_ahead) add_loads(lane, &lane->leaves[i], err);
    return lane->task_count = nock_min(NOCK_ITEM_COUNT(step, lane->steps),
                                       bytes_of(lane, rows->stop - rows->start) / TASK_BYTES + 1);
}

void nock_parquet_lane_run(nock_parquet_lane *lane, int64_t task, nock_error *err) {
    int64_t count = NOCK_ITEM_COUNT(step, lane->steps),
            stop = (task + 1) * count / lane->task_count;
    for (int64_t i = task * count / lane->task_count; i < stop && !err->code; i++) {
        step next = NOCK_ITEMS(step, lane->steps)[i];
        if (next.page) {
            /* If this fails, the leaf tries again when it comes to the page, and fails in its turn.
             */
            nock_parquet_page_load(next.page, next.leaf->queue.codec, &lane->source, err);
            nock_error_clear(err);
        } else if (!nock_parquet_leaf_decode(next.leaf, err)) {
            locate_error(lane, next.leaf, err);
        }
    }
}

static int64_t position_of(const nock_parquet_lane *self) {
    if (!self->leaf_count) return 0;
    int64_t start = self->chunks[0].start, end = self->chunks[self->leaf_count - 1].end;
    double share = (double)self->rows.start / (double)self->reader->footer.groups[self->group].rows;
    return start + (int64_t)(share * (double)nock_max(end - start, 0));
}

nock_parquet_rows nock_parquet_lane_finish(nock_parquet_lane *lane, nock_error *err) {
    nock_parquet_rows made = {.group = lane->group, .first_row = lane->rows.start};
    for (int64_t i = 0; i < lane->leaf_count; i++)
        if (!lane->leaves[i].is_complete) return made;
    made.batch =
        nock_parquet_assemble(lane->reader, lane->leaves, lane->rows.stop - lane->rows.start, err);
    if (!made.batch) {
        locate_error(lane, NULL, err);
        return made;
    }
    lane->rows.start += made.batch->rows.length;
    lane->rows_left -= made.batch->rows.length;
    made.position = position_of(lane);
    for (int64_t i = 0; !lane->rows_left && i < lane->leaf_count; i++)
        nock_parquet_leaf_close(&lane->leaves[i]);
    return made;
}
