/* Conversions that copy each row's value through a builder. What they make can be far larger than
 * what they read, since many rows may stand for one value. */
#include "build/copy.h"
#include "array/size.h"
#include "compute/cast/pass.h"

/* A copy goes ahead unmeasured while it stays under this size or in proportion to its input.
 * Beyond that it starts again, if measuring shows that the limit can admit it. */
enum { UNMEASURED_BYTES = 64 << 20, UNMEASURED_GROWTH = 16 };

/* Runs are expanded a stride at a time, since a loop over each short run would be mispredicted.
 */
enum { RUN_CHUNK = 1024, STRIDE = 8 };

typedef struct copying {
    const nock_array *array;
    const nock_array *values; /* of a dictionary, or of the runs from `first_run` on; else NULL */
    int64_t first_run;
    int64_t first_slot; /* of the last append */
} copying;

static void append_runs(nock_builder *builder, copying *copy, nock_error *err) {
    const nock_array *array = copy->array;
    int64_t rows[RUN_CHUNK + STRIDE], run = 0;
    for (int64_t first = 0; first < array->length && !err->code; first += RUN_CHUNK) {
        int64_t count = nock_min(RUN_CHUNK, array->length - first);
        for (int64_t i = 0; i < count;) {
            int64_t end = nock_run_end(array, copy->first_run + run) - first;
            int64_t stop = nock_min(end, count);
            for (; i < stop; i += STRIDE)
                for (int k = 0; k < STRIDE; k++) rows[i + k] = run;
            i = stop;
            run += end <= count;
        }
        copy->first_slot = first;
        nock_builder_gather(builder, copy->values, rows, count, err);
    }
}

/* Returns whether it stopped at `limit`. */
static bool append_all(nock_builder *builder, copying *copy, int64_t limit, nock_error *err) {
    const nock_array *array = copy->array;
    nock_builder_set_limit(builder, limit);
    if (!copy->values)
        nock_builder_append_range(builder, array, 0, array->length, err);
    else if (array->type->values)
        nock_builder_take(builder, copy->values, array, err);
    else if (nock_builder_reserve(builder, array->length, 0, err))
        append_runs(builder, copy, err);
    return err->code == NOCK_LIMIT && nock_builder_failed_row(builder) < 0;
}

/* The bytes that a copy of the slots takes; 0 where only copying them can tell. */
static int64_t size_of(const nock_array *array, int64_t start, int64_t count) {
    bool known = nock_size_is_bounded(array->type) && !nock_type_has(array->type, NOCK_LAYOUT_VIEW);
    return known && count ? nock_array_size(array, start, count, NOCK_SIZE_COPIED) : 0;
}

static int64_t value_size(const nock_array *values, int64_t i) {
    return nock_bit_valid(values, i) ? size_of(values, i, 1) : 0;
}

static int64_t slot_size(const copying *copy, int64_t i) {
    const nock_array *array = copy->array;
    if (copy->values) return value_size(copy->values, (int64_t)nock_unsigned_at(array, i));
    if (!array->type->field_count) return nock_bytes_at(array, i).size;
    nock_extent elements = nock_list_at(array, i);
    return size_of(array->children[0], elements.start, elements.count);
}

static int64_t measure(const copying *copy) {
    const nock_array *array = copy->array;
    int64_t size = 0;
    if (array->type->layout != NOCK_LAYOUT_RUN_END) {
        for (int64_t i = 0; i < array->length; i++)
            if (nock_bit_valid(array, i)) size = nock_sum(size, slot_size(copy, i));
        return size;
    }
    for (int64_t run = 0, start = 0; start < array->length; run++) {
        int64_t stop = nock_min(nock_run_end(array, copy->first_run + run), array->length);
        size = nock_sum(size, nock_product(stop - start, value_size(copy->values, run)));
        start = stop;
    }
    return size;
}

/* A builder that holds the copy, unless the error is set. NULL if the budget refuses it. */
static nock_builder *fill(nock_pass *pass, const nock_step *step, copying *copy) {
    nock_error *err = pass->err;
    int64_t left = pass->budget->limit - atomic_load(&pass->budget->spent);
    int64_t least = nock_product(copy->array->length, nock_slot_size(step->to));
    if (!nock_pass_spend(pass, step, 0) || (least > left && !nock_pass_fail_limit(pass, step)))
        return NULL;
    int64_t trial = nock_sum(
        nock_sum(least, UNMEASURED_BYTES),
        nock_product(nock_array_size(copy->array, 0, copy->array->length, NOCK_SIZE_STORED),
                     UNMEASURED_GROWTH));
    nock_builder *builder = nock_builder_create(step->to, err);
    if (!builder || !append_all(builder, copy, nock_min(trial, left), err)) return builder;

    nock_builder_release(builder);
    nock_error_clear(err);
    if (trial < left && measure(copy) <= left) {
        builder = nock_builder_create(step->to, err);
        if (!builder || !append_all(builder, copy, left, err)) return builder;
        nock_builder_release(builder);
        nock_error_clear(err);
    }
    nock_pass_fail_limit(pass, step);
    return NULL;
}

const nock_array *nock_pass_finish(nock_pass *pass, const nock_step *step, nock_builder *builder) {
    nock_array *array = nock_builder_finish(builder, pass->err);
    nock_builder_release(builder);
    if (!nock_pass_adopt(pass, array)) return NULL;
    int64_t size = nock_array_size(array, 0, array->length, NOCK_SIZE_STORED);
    return nock_pass_spend(pass, step, size) ? array : NULL;
}

static const nock_array *build(nock_pass *pass, nock_cast_input in, copying copy) {
    nock_builder *builder = fill(pass, in.step, &copy);
    if (!builder) return NULL;
    if (pass->err->code) {
        int64_t failed = nock_builder_failed_row(builder);
        if (failed >= 0)
            nock_pass_reject_value(pass, in, copy.first_slot + failed);
        else
            nock_error_locate(pass->err, &in.step->path, NOCK_NO_ROW);
    }
    return nock_pass_finish(pass, in.step, builder);
}

/* Runs of values of 1, 2, 4 or 8 bytes are filled in directly, several times faster than gathered.
 */
static const nock_array *fill_runs(nock_pass *pass, nock_cast_input in, const nock_array *values,
                                   int64_t first_run) {
    const nock_array *array = in.array;
    nock_array *node = nock_pass_begin(pass, in);
    uint8_t *out = nock_pass_buffer(pass, in, node, 1);
    uint8_t *valid = values->validity ? nock_pass_buffer(pass, in, node, 0) : NULL;
    if (pass->err->code) return NULL;
    if (valid) memset(valid, 0xFF, (size_t)node->buffers[0].size);
    int64_t width = values->type->width, size = array->length * width;
    uint64_t spread = UINT64_MAX / nock_low_bits(8 * width);
    for (int64_t run = 0, start = 0; start < array->length; run++) {
        int64_t stop = nock_min(nock_run_end(array, first_run + run), array->length);
        uint64_t word = nock_unsigned_at(values, run) * spread;
        if (!nock_bit_valid(values, run)) nock_bitmap_fill(valid, start, stop - start, false);
        int64_t at = start * width;
        for (; at < stop * width && at + 8 * STRIDE <= size; at += 8 * STRIDE)
            for (int k = 0; k < STRIDE; k++) nock_store_uint64(out + at, k, word);
        for (; at < stop * width; at += width) memcpy(out + at, &word, (size_t)width);
        start = stop;
    }
    nock_array_count_nulls(node);
    return node;
}

const nock_array *nock_pass_decode(nock_pass *pass, nock_cast_input in, const nock_array *values,
                                   int64_t first_run) {
    const nock_type *type = values->type;
    if (!in.array->type->values && type->layout == NOCK_LAYOUT_FIXED && type->width &&
        8 % type->width == 0)
        return fill_runs(pass, in, values, first_run);
    return build(pass, in, (copying){in.array, values, first_run, 0});
}

const nock_array *nock_pass_copy(nock_pass *pass, nock_cast_input in) {
    /* The builder passes over nulls, so hidden slots are shown to it as nulls. */
    nock_array source = *in.array;
    source.canonical = false;
    uint8_t *live = NULL;
    if (in.rows) {
        int64_t size = nock_bitmap_size(source.offset + source.length);
        live = nock_alloc_zeroed(size, 1, pass->err);
        if (!live) return NULL;
        for (int64_t i = 0; i < source.length; i++)
            nock_bitmap_set(live, source.offset + i, nock_is_live(in, i));
        source.buffers[0] = (nock_buffer){live, size};
        nock_array_count_nulls(&source);
    }
    const nock_array *copy = build(pass, in, (copying){.array = &source});
    nock_free(live);
    if (!copy || source.null_count == in.array->null_count) return copy;

    /* They stay valid, as a map's keys must. */
    nock_array *node = nock_pass_nulls(pass, in, nock_node_copy(pass->arena, copy, pass->err));
    if (node) node->canonical = false;
    return node;
}
