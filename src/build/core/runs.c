/* Building runs: a value that equals the one before it only moves that run's end. */
#include "build/core/put.h"

/* New runs, whose values are gathered together. */
typedef struct run_queue {
    nock_builder *builder;
    const nock_array *from;
    int64_t end, count;
    int64_t slots[NOCK_CHUNK], ends[NOCK_CHUNK];
} run_queue;

static void start_queue(run_queue *queue, nock_builder *builder, const nock_array *from) {
    queue->builder = builder;
    queue->from = from;
    queue->end = builder->head.length;
    queue->count = 0;
}

bool nock_put_run_ends(nock_builder *builder, const int64_t *ends, int64_t count, nock_error *err) {
    nock_builder *child = builder->children;
    if (!nock_builder_claim(child, count, err)) return false;
    for (int64_t i = 0; i < count; i++) nock_builder_store(child, child->head.length++, ends[i]);
    return true;
}

static bool flush(run_queue *queue, nock_error *err) {
    nock_builder *values = &queue->builder->children[1];
    int64_t count = queue->count;
    queue->count = 0;
    if (!count) return true;
    bool done = queue->from ? nock_put_rows(values, queue->from, queue->slots, count, err)
                            : nock_put_blanks(values, queue->slots[0], 1, err);
    return done && nock_put_run_ends(queue->builder, queue->ends, count, err);
}

static nock_array *make_blanks(const nock_builder *values, nock_error *err) {
    nock_builder *builder = nock_builder_create(values->type, err);
    if (!builder) return NULL;
    builder->not_null = values->not_null;
    if (nock_put_blanks(builder, NOCK_ROW_NULL, 1, err))
        nock_put_blanks(builder, NOCK_ROW_FILLER, 1, err);
    nock_array *blanks = nock_builder_finish_unchecked(builder, err);
    nock_builder_release(builder);
    return blanks;
}

/* Returns the array that holds a slot or a blank, and sets `*slot` to its position there. */
static const nock_array *holder(const run_queue *queue, int64_t *slot) {
    if (*slot >= 0) return queue->from;
    *slot = *slot == NOCK_ROW_FILLER;
    return queue->builder->runs.blanks;
}

static bool continues_run(const run_queue *queue, int64_t slot) {
    nock_builder *values = &queue->builder->children[1];
    int64_t before = queue->count ? queue->slots[queue->count - 1] : values->head.length - 1;
    if (queue->count ? before == slot : !nock_last_run_can_grow(queue->builder))
        return queue->count;
    const nock_array *last = queue->count ? holder(queue, &before) : nock_builder_peek(values);
    const nock_array *next = holder(queue, &slot);
    return nock_slots_same(last, before, next, slot);
}

static bool push(run_queue *queue, int64_t slot, int64_t count, nock_error *err) {
    nock_builder *builder = queue->builder;
    if (slot < 0 && !builder->runs.blanks &&
        !(builder->runs.blanks = make_blanks(&builder->children[1], err)))
        return false;
    queue->end += count;
    if (!continues_run(queue, slot)) {
        if (queue->count == NOCK_CHUNK && !flush(queue, err)) return false;
        queue->slots[queue->count++] = slot;
    }
    if (queue->count)
        queue->ends[queue->count - 1] = queue->end;
    else
        nock_move_last_run_end(builder, queue->end);
    return true;
}

/* The run that holds a row; mostly it is `near`, or the next. */
static int64_t find_run(const nock_array *source, int64_t row, int64_t near) {
    if (near && row < nock_run_end(source, near - 1)) return nock_run_at(source, row);
    if (row < nock_run_end(source, near)) return near;
    return row < nock_run_end(source, near + 1) ? near + 1 : nock_run_at(source, row);
}

bool nock_put_runs(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t start, int64_t count, nock_error *err) {
    run_queue queue;
    start_queue(&queue, builder, source->children[1]);
    for (int64_t i = 0, run = 0, size; i < count; i += size) {
        int64_t row = rows ? rows[i] : start + i;
        if (row >= 0) run = find_run(source, row, run);
        size = rows ? 1 : nock_min(nock_run_end(source, run) - row, count - i);
        if (!push(&queue, row < 0 ? row : run, size, err)) return false;
    }
    return flush(&queue, err);
}

bool nock_put_run(nock_builder *builder, const nock_array *values, int64_t slot, int64_t count,
                  nock_error *err) {
    run_queue queue;
    start_queue(&queue, builder, values);
    return push(&queue, slot, count, err) && flush(&queue, err);
}
