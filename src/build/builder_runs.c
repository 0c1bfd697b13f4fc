/* Building runs: a value that equals the one before it only moves that run's end. */
#include "build/builder_state.h"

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

static bool add_ends(nock_builder *builder, const int64_t *ends, int64_t count, nock_error *err) {
    nock_builder *child = builder->children;
    if (!nock_builder_claim(child, count, err)) return false;
    for (int64_t i = 0; i < count; i++) nock_builder_store(child, child->head.length++, ends[i]);
    return true;
}

static void move_last_end(nock_builder *builder, int64_t end) {
    nock_builder_store(builder->children, builder->children->head.length - 1, end);
}

static bool last_run_can_grow(const nock_builder *builder) {
    return builder->children->head.length > builder->runs.frozen;
}

static bool flush(run_queue *queue, nock_error *err) {
    nock_builder *values = &queue->builder->children[1];
    int64_t count = queue->count;
    queue->count = 0;
    if (!count) return true;
    bool done = queue->from ? nock_put_rows(values, queue->from, queue->slots, count, err)
                            : nock_put_blanks(values, queue->slots[0], 1, err);
    return done && add_ends(queue->builder, queue->ends, count, err);
}

static nock_array *make_blanks(const nock_builder *values, nock_error *err) {
    nock_builder *builder = nock_builder_create(values->type, err);
    if (!builder) return NULL;
    builder->not_null = values->not_null;
    if (nock_put_blanks(builder, NOCK_ROW_NULL, 1, err))
        nock_put_blanks(builder, NOCK_ROW_FILLER, 1, err);
    nock_array *blanks = nock_builder_seal(builder, err);
    nock_builder_release(builder);
    return blanks;
}

/* The array that holds a slot or a blank, and its position there. */
static const nock_array *holder(const run_queue *queue, int64_t *slot) {
    if (*slot >= 0) return queue->from;
    *slot = *slot == NOCK_ROW_FILLER;
    return queue->builder->runs.blanks;
}

static bool continues_run(const run_queue *queue, int64_t slot) {
    nock_builder *values = &queue->builder->children[1];
    int64_t before = queue->count ? queue->slots[queue->count - 1] : values->head.length - 1;
    if (queue->count ? before == slot : !last_run_can_grow(queue->builder)) return queue->count;
    const nock_array *last = queue->count ? holder(queue, &before) : nock_builder_view(values);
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
        move_last_end(builder, queue->end);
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

bool nock_put_run_value(nock_builder *builder, nock_bytes value, nock_error *err) {
    nock_builder *values = &builder->children[1];
    int64_t end = builder->head.length + 1;
    nock_bytes last;
    if (last_run_can_grow(builder) &&
        nock_leaf_bytes(nock_builder_view(values), values->head.length - 1, &last) &&
        nock_bytes_equal(last, value)) {
        move_last_end(builder, end);
        return true;
    }
    return nock_put_value(values, value, err) && add_ends(builder, &end, 1, err);
}

void nock_rewind_runs(nock_builder *builder, int64_t length) {
    const nock_array *ends = nock_builder_view(builder->children);
    int64_t runs = length ? ends->length : 0;
    while (runs > 1 && nock_signed_at(ends, runs - 2) >= length) runs--;
    for (int i = 0; i < 2; i++) nock_builder_rewind(&builder->children[i], runs);
    if (runs && nock_signed_at(ends, runs - 1) != length) move_last_end(builder, length);
}
