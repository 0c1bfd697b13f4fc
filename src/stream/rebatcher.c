/* A builder decides what fits a batch, since it holds exactly the canonical values. Rows skip the
 * builder, and so are not copied, where nock_array_size() is sure to give the same answer. */
#include "stream/rebatcher.h"

#include "array/size.h"
#include "build/canonical.h"
#include "build/copy.h"
#include "build/core/state.h"
#include "stream/building.h"

struct nock_rebatcher {
    nock_schema *schema;
    int64_t rows, bytes, limit;
    nock_batch *input;
    int64_t start; /* of what is left of the input */
    /* Pending rows are in the builder, or else in one slice of input that may yet go uncopied. */
    nock_builder *builder;
    nock_batch *held;
    int64_t held_size;
    bool caller_made; /* some input so far was, so what is built of it is too */
};

nock_rebatcher *nock_rebatcher_create(const nock_schema *schema, int64_t rows, int64_t bytes,
                                      int64_t limit, nock_error *err) {
    nock_rebatcher *rebatcher = nock_alloc(sizeof *rebatcher, err);
    if (rebatcher)
        *rebatcher = (nock_rebatcher){.schema = nock_schema_retain(schema),
                                      .rows = rows,
                                      .bytes = nock_min(bytes, limit),
                                      .limit = limit};
    return rebatcher;
}

void nock_rebatcher_release(nock_rebatcher *rebatcher) {
    if (!rebatcher) return;
    nock_batch_release(rebatcher->input);
    nock_batch_release(rebatcher->held);
    nock_builder_release(rebatcher->builder);
    nock_schema_release(rebatcher->schema);
    nock_free(rebatcher);
}

void nock_rebatcher_push(nock_rebatcher *rebatcher, const nock_batch *batch) {
    if (!batch->rows.length && !batch->metadata.count) return;
    nock_batch_release(rebatcher->input);
    rebatcher->input = nock_batch_retain(batch);
    rebatcher->start = 0;
    rebatcher->caller_made |= batch->caller_made;
}

static void advance(nock_rebatcher *rebatcher, int64_t count) {
    rebatcher->start += count;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): rows that are left have an input
    if (rebatcher->start < rebatcher->input->rows.length) return;
    nock_batch_release(rebatcher->input);
    rebatcher->input = NULL;
}

static nock_batch *slice_input(nock_rebatcher *rebatcher, int64_t count, nock_error *err) {
    nock_batch *slice = nock_batch_slice(rebatcher->input, rebatcher->start, count, err);
    if (slice) advance(rebatcher, count);
    return slice;
}

static int64_t built(const nock_rebatcher *rebatcher) {
    return rebatcher->builder ? rebatcher->builder->head.length : 0;
}

int64_t nock_rebatcher_bytes(const nock_rebatcher *rebatcher) {
    if (!rebatcher) return 0;
    if (rebatcher->held) return rebatcher->held_size;
    return built(rebatcher) ? nock_builder_size(rebatcher->builder, true) : 0;
}

static nock_batch *take_pending(nock_rebatcher *rebatcher, nock_error *err) {
    nock_batch *held = rebatcher->held;
    rebatcher->held = NULL;
    if (held || !built(rebatcher)) return held;
    nock_batch *batch = nock_batch_from_builder(rebatcher->schema, rebatcher->builder, err);
    if (batch) batch->caller_made = rebatcher->caller_made;
    return batch;
}

/* The most rows whose size is within the budget, given that `count` are over it. */
static int64_t rows_within(const nock_array *rows, int64_t start, int64_t count, int64_t budget) {
    int64_t fitting = 0;
    while (count > 1) {
        int64_t half = count / 2,
                size = nock_array_size(rows, start + fitting, half, NOCK_SIZE_COPIED);
        bool fits = size <= budget;
        if (fits) {
            fitting += half;
            budget -= size;
        }
        count = fits ? count - half : half;
    }
    return fitting;
}

/* With nothing pending: returns a batch that is a slice of the input, or holds the rest of the
 * input, or does neither if that would take a copy to decide. */
static nock_batch *bypass(nock_rebatcher *rebatcher, nock_error *err) {
    const nock_array *rows = &rebatcher->input->rows;
    int64_t start = rebatcher->start, count = nock_min(rows->length - start, rebatcher->rows);
    bool bounded = nock_size_is_bounded(rows->type);
    if (!bounded && (count < rows->length || !nock_is_canonical(rows, 0, count))) return NULL;
    int64_t size = nock_array_size(rows, start, count, NOCK_SIZE_COPIED);
    if (size <= rebatcher->bytes) {
        if (count == rebatcher->rows) return slice_input(rebatcher, count, err);
        rebatcher->held = slice_input(rebatcher, count, err);
        rebatcher->held_size = size;
        return NULL;
    }
    if (!bounded) return NULL;
    count = rows_within(rows, start, count, rebatcher->bytes);
    if (!nock_is_canonical(rows, start, count + 1) ||
        (!count && nock_array_size(rows, start, 1, NOCK_SIZE_COPIED) > rebatcher->limit))
        return NULL;
    return slice_input(rebatcher, nock_max(count, 1), err);
}

/* Whether the next row is sure not to fit behind the held ones, as in a file that nock wrote. */
static bool held_is_full(const nock_rebatcher *rebatcher) {
    const nock_array *held = &rebatcher->held->rows, *rows = &rebatcher->input->rows;
    return nock_size_is_bounded(rows->type) &&
           nock_array_size(rows, 0, 1, NOCK_SIZE_COPIED) >
               rebatcher->bytes - rebatcher->held_size &&
           nock_is_canonical(rows, 0, 1) && nock_is_canonical(held, 0, held->length);
}

static bool build_held(nock_rebatcher *rebatcher, nock_error *err) {
    if (!rebatcher->builder) {
        if (!(rebatcher->builder = nock_builder_create(rebatcher->schema->type, err))) return false;
        nock_builder_set_limit(rebatcher->builder, rebatcher->bytes);
    }
    const nock_batch *held = rebatcher->held;
    if (!held) return true;
    if (!nock_builder_append_range(rebatcher->builder, &held->rows, 0, held->rows.length, err))
        return false;
    nock_batch_release(held);
    rebatcher->held = NULL;
    return true;
}

bool nock_rebatcher_copy_pending(nock_rebatcher *rebatcher, nock_error *err) {
    return !err->code && (!rebatcher || !rebatcher->held || build_held(rebatcher, err));
}

/* A row that is over the budget by itself. */
static void build_lone_row(nock_rebatcher *rebatcher, nock_error *err) {
    nock_builder *builder = rebatcher->builder;
    nock_builder_set_limit(builder, rebatcher->limit);
    if (nock_builder_append_range(builder, &rebatcher->input->rows, rebatcher->start, 1, err))
        advance(rebatcher, 1);
    else
        nock_builder_locate_error(builder, rebatcher->start, err);
    nock_builder_set_limit(builder, rebatcher->bytes);
}

/* Copies as much input as fits, and returns whether the batch is then complete. */
static bool build(nock_rebatcher *rebatcher, nock_error *err) {
    if (!build_held(rebatcher, err)) return false;
    const nock_array *rows = &rebatcher->input->rows;
    int64_t count = nock_min(rows->length - rebatcher->start, rebatcher->rows - built(rebatcher));
    advance(rebatcher,
            nock_builder_append_fitting(rebatcher->builder, rows, rebatcher->start, count, err));
    if (!err->code) return built(rebatcher) == rebatcher->rows;
    if (err->code == NOCK_NO_MEMORY) return false;
    nock_error_clear(err);
    if (!built(rebatcher)) build_lone_row(rebatcher, err);
    return !err->code;
}

nock_batch *nock_rebatcher_pull(nock_rebatcher *rebatcher, bool flush, nock_error *err) {
    if (err->code) return NULL;
    if (rebatcher->input) {
        bool pending = rebatcher->held || built(rebatcher);
        if (rebatcher->input->metadata.count)
            return pending ? take_pending(rebatcher, err)
                           : slice_input(rebatcher, rebatcher->input->rows.length, err);
        nock_batch *slice = pending ? NULL : bypass(rebatcher, err);
        if (slice || err->code) return slice;
    }
    if (rebatcher->input && ((rebatcher->held && held_is_full(rebatcher)) || build(rebatcher, err)))
        return take_pending(rebatcher, err);
    return flush && !err->code ? take_pending(rebatcher, err) : NULL;
}
