/* Row groups go to a ring of lanes, and each round of a lane is an item of the pipeline. The first
 * lane's batches are delivered, and its next round runs while the caller has one. The other lanes
 * work ahead on row groups that are small, since those alone would not keep all threads busy. */
#include "parquet/read/scan.h"

#include "base/pipeline.h"
#include "parquet/read/lane.h"

enum { MOST_LANES = 8, MOST_WAITING = 2, WORTH_A_THREAD = 16 << 10 };

typedef struct turn {
    nock_parquet_lane *lane; /* made when it is first needed */
    bool is_running;
    int64_t bytes; /* that its row group was expected to take */
    nock_parquet_rows waiting[MOST_WAITING];
    int waiting_count;
    nock_error failure; /* it is reported after those batches */
} turn;

typedef struct pending_round {
    nock_work work;
    turn *turn;
} pending_round;

typedef struct scan {
    nock_parquet_reader *reader;
    nock_parquet_row_plan *plan;
    bool has_opened_all;
    nock_stream *stream;
    nock_codec_cache codecs;
    nock_pipeline rounds;
    turn turns[MOST_LANES];
    int size, first, count; /* of the ring */
} scan;

static void free_nothing(void *item) { (void)item; }

static void release(void *context) {
    scan *self = context;
    nock_pipeline_free(&self->rounds, free_nothing);
    for (turn *each = self->turns; each < self->turns + self->size; each++) {
        while (each->waiting_count) nock_batch_release(each->waiting[--each->waiting_count].batch);
        nock_parquet_lane_free(each->lane);
    }
    nock_codec_cache_clear(&self->codecs);
    nock_parquet_row_plan_free(self->plan);
    nock_owner_release(&self->reader->head.owner);
    nock_free(self);
}

static turn *turn_at(scan *self, int i) { return &self->turns[(self->first + i) % self->size]; }

static bool has_work(const turn *each) {
    return !each->failure.code && nock_parquet_lane_rows_left(each->lane);
}

/* Gives the next row group to a lane, if there is one. A failure takes a turn too. */
static void open_next(scan *self) {
    turn *next = turn_at(self, self->count);
    nock_error *err = &next->failure;
    nock_parquet_group_rows wanted;
    bool is_found = nock_parquet_row_plan_next(self->plan, &wanted, err);
    if (is_found && !next->lane)
        next->lane = nock_parquet_lane_create(self->reader, &self->codecs, err);
    if (is_found && next->lane && nock_parquet_lane_open(next->lane, &wanted, err))
        next->bytes = nock_parquet_lane_bytes_left(next->lane);
    self->count += is_found || err->code;
    self->has_opened_all = !is_found || err->code;
}

static void run(void *item, int64_t task, nock_error *err) {
    nock_parquet_lane_run(((pending_round *)item)->turn->lane, task, err);
}

static void submit(scan *self, turn *each) {
    pending_round *next = nock_pipeline_reserve(&self->rounds, &each->failure);
    int64_t tasks = next ? nock_parquet_lane_prepare(each->lane, &each->failure) : 0;
    if (!next || each->failure.code) return;
    next->turn = each;
    each->is_running = true;
    nock_pipeline_submit(&self->rounds, run, tasks, 0, tasks && each->bytes >= WORTH_A_THREAD);
}

/* Starts a round in every lane that may have one. */
static void keep_busy(scan *self) {
    int64_t room = 2 * nock_parquet_batch_bytes(self->reader);
    for (int i = 0; i < self->size && !nock_pipeline_is_full(&self->rounds); i++) {
        if (i == self->count && !self->has_opened_all) open_next(self);
        turn *each = turn_at(self, i);
        if (i == self->count || (i && (room -= each->bytes) < 0)) return;
        if (!each->is_running && each->waiting_count < MOST_WAITING && has_work(each))
            submit(self, each);
    }
}

static void take_oldest(scan *self) {
    nock_error outcome = {0};
    turn *each = ((pending_round *)nock_pipeline_take(&self->rounds, &outcome))->turn;
    each->is_running = false;
    each->failure = outcome;
    if (outcome.code) return;
    nock_parquet_rows made = nock_parquet_lane_finish(each->lane, &each->failure);
    if (made.batch) each->waiting[each->waiting_count++] = made;
}

static void pass_finished(scan *self) {
    const turn *first = turn_at(self, 0);
    if (!self->count || first->waiting_count || first->failure.code || has_work(first)) return;
    self->first = (self->first + 1) % self->size;
    self->count--;
}

static nock_batch *deliver(scan *self, turn *first) {
    nock_parquet_rows rows = first->waiting[0];
    memmove(first->waiting, first->waiting + 1, (size_t)--first->waiting_count * sizeof rows);
    self->stream->origin.batch = rows.group;
    self->stream->origin.first_row = rows.first_row;
    atomic_store_explicit(&self->reader->head.position, rows.position, memory_order_relaxed);
    pass_finished(self);
    if (self->size > 1) keep_busy(self);
    return rows.batch;
}

static nock_batch *next(void *context, nock_error *err) {
    scan *self = context;
    for (;;) {
        turn *first = turn_at(self, 0);
        if (first->waiting_count) return deliver(self, first);
        if (first->failure.code) {
            *err = first->failure;
            nock_input_blame(&self->reader->input, err);
            return NULL;
        }
        keep_busy(self);
        if (!self->count) break;
        if (self->rounds.count) take_oldest(self);
    }
    self->reader->head.position = self->reader->input.size;
    return NULL;
}

nock_stream *nock_parquet_scan(nock_parquet_reader *reader, nock_parquet_row_plan *plan,
                               nock_error *err) {
    scan *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) {
        nock_parquet_row_plan_free(plan);
        return NULL;
    }
    nock_task_group *task_group = reader->head.task_group;
    self->reader = (nock_parquet_reader *)nock_owner_retain(&reader->head.owner);
    self->plan = plan;
    self->size = task_group->threads > 1 ? (int)nock_min(task_group->threads + 2, MOST_LANES) : 1;
    /* The lanes bound the memory, so rounds are submitted without a size. */
    self->rounds = (nock_pipeline){
        .task_group = task_group, .item_size = sizeof(pending_round), .lone_bytes = 1};
    nock_stream *stream = nock_stream_create(reader->selected->plain, next, release, self, err);
    if (!stream) return NULL;
    stream->origin.name = reader->input.name;
    stream->task_group = task_group;
    return self->stream = stream;
}
