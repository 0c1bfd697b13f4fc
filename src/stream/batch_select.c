/* Concat, take and filter: the checks, and a builder for the rest. A batch is its struct array. */
#include "array/slots.h"
#include "build/builder_state.h"
#include "build/canonical.h"
#include "stream/building.h"

#include <nock/select.h>

nock_batch *nock_batch_from_builder(const nock_schema *schema, nock_builder *builder,
                                    nock_error *err) {
    nock_batch *batch = nock_batch_new(schema, builder->head.length, nock_arena_room(0, 1), err);
    nock_array *rows = nock_builder_seal(builder, err);
    if (!batch || !rows) {
        nock_batch_release(batch);
        return NULL;
    }
    batch->rows.children = rows->children;
    batch->rows.canonical = rows->canonical;
    nock_arena_adopt(batch->rows.arena, &rows->arena->owner, err);
    return batch;
}

static nock_array *finish_array(nock_builder *builder, nock_error *err) {
    nock_array *array = builder ? nock_builder_seal(builder, err) : NULL;
    nock_builder_release(builder);
    return array;
}

static nock_batch *finish_batch(const nock_batch *model, nock_builder *builder, nock_error *err) {
    nock_batch *batch = builder ? nock_batch_from_builder(model->schema, builder, err) : NULL;
    nock_builder_release(builder);
    return batch;
}

/* Input `i` of an array of arrays, or else of batches. */
static const nock_array *input_at(const nock_array *const *arrays, const nock_batch *const *batches,
                                  int64_t i) {
    return arrays ? arrays[i] : nock_batch_array(batches[i]);
}

static bool check_input(const nock_array *const *arrays, const nock_batch *const *batches,
                        int64_t i, nock_error *err) {
    const nock_array *input = input_at(arrays, batches, i), *first = input_at(arrays, batches, 0);
    if (!input || !first) return nock_fail(err, NOCK_MISUSE, "it is missing");
    if (input->type == first->type || nock_type_equal(input->type, first->type)) return true;
    if (!arrays) return nock_schema_expect(batches[0]->schema, batches[i]->schema, err);
    return nock_fail(err, NOCK_INVALID, "it is %s, but the first is %s",
                     nock_type_brief(input->type).text, nock_type_brief(first->type).text);
}

/* Views are joined or picked without the text that they point to. */
static nock_builder *builder_for(const nock_type *type, bool borrows_views, nock_error *err) {
    nock_builder *builder = nock_builder_create(type, err);
    if (builder) builder->tree->borrows_views = borrows_views;
    return builder;
}

/* Small inputs lie all over memory, and waiting for them would be most of the work. Each step
 * reads what the one before asked for. */
static void prefetch_inputs(const nock_array *const *arrays, const nock_batch *const *batches,
                            int64_t i, int64_t count) {
    enum { COLUMNS = 64 };
    if (i + 4 >= count) return;
    NOCK_PREFETCH(&input_at(arrays, batches, i + 4)->children);
    const nock_array *far = input_at(arrays, batches, i + 3),
                     *next = input_at(arrays, batches, i + 2),
                     *near = input_at(arrays, batches, i + 1);
    int64_t columns = nock_min(near->type->field_count, COLUMNS);
    for (int64_t k = 0; k < columns; k++) {
        NOCK_PREFETCH(&far->children[k]);
        NOCK_PREFETCH(next->children[k]);
        NOCK_PREFETCH(&next->children[k]->buffers[2]);
        NOCK_PREFETCH(near->children[k]->buffers[1].data);
    }
}

static nock_builder *concat(const nock_array *const *arrays, const nock_batch *const *batches,
                            int64_t count, nock_error *err) {
    if (count < 1 || (!arrays && !batches)) {
        nock_fail(err, NOCK_MISUSE, "there is nothing to concatenate");
        return NULL;
    }
    if (err->code) return NULL;
    int64_t length = 0, i = 0;
    for (; i < count && check_input(arrays, batches, i, err); i++)
        length = nock_sum(length, input_at(arrays, batches, i)->length);
    nock_builder *builder = NULL;
    if (i == count) {
        bool large = length / count >= NOCK_CHUNK;
        if (!(builder = builder_for(input_at(arrays, batches, 0)->type, large, err))) return NULL;
        for (i = 0; large && i < count; i++)
            nock_builder_foresee(builder, input_at(arrays, batches, i), 0,
                                 input_at(arrays, batches, i)->length);
        if (!nock_builder_expect(builder, length, err)) return builder;
        for (i = 0; i < count; i++) {
            if (!large) prefetch_inputs(arrays, batches, i, count);
            const nock_array *input = input_at(arrays, batches, i);
            if (nock_builder_append_range(builder, input, 0, input->length, err)) continue;
            nock_builder_blame(builder, nock_builder_failed_row(builder), err);
            break;
        }
    }
    if (i < count) nock_error_prefix(err, "%s %lld", arrays ? "array" : "batch", (long long)i);
    return builder;
}

nock_array *nock_array_concat(const nock_array *const *arrays, int64_t count, nock_error *err) {
    return finish_array(concat(arrays, NULL, count, err), err);
}

nock_batch *nock_batch_concat(const nock_batch *const *batches, int64_t count, nock_error *err) {
    nock_builder *builder = concat(NULL, batches, count, err);
    return builder ? finish_batch(batches[0], builder, err) : NULL;
}

static bool check_indices(const nock_array *indices, int64_t length, nock_error *err) {
    nock_type_id id = indices->type->id;
    if (!nock_id_is_integer(id))
        return nock_fail(err, NOCK_MISUSE, "indices must be integers, not %s",
                         nock_type_brief(indices->type).text);
    nock_slots slots = nock_valid_slots(indices, 0, indices->length);
    nock_extent valid = {0, 0};
    int64_t row = indices->length;
    if (length)
        row =
            nock_simd()->find_above(&slots, (uint64_t)nock_min(length - 1, nock_integer_most(id)));
    else if (nock_next_valid(indices, &valid, indices->length))
        row = valid.start;
    if (row == indices->length) return true;
    uint64_t index = nock_unsigned_at(indices, row);
    bool negative = nock_id_is_signed(id) && nock_signed_at(indices, row) < 0;
    if (negative) index = -(uint64_t)nock_signed_at(indices, row);
    return nock_fail_at(err, NOCK_INVALID, NULL, row, "index %s%llu is out of range for %lld rows",
                        negative ? "-" : "", (unsigned long long)index, (long long)length);
}

static bool check_given(const nock_array *source, const nock_array *selection, nock_error *err) {
    if (source && selection) return !err->code;
    nock_fail(err, NOCK_MISUSE, "the %s missing", source ? "selection is" : "rows are");
    return false;
}

static nock_builder *take(const nock_array *source, const nock_array *indices, nock_error *err) {
    if (!check_given(source, indices, err) || !check_indices(indices, source->length, err))
        return NULL;
    nock_builder *builder = builder_for(source->type, true, err);
    if (builder && !nock_builder_take(builder, source, indices, err))
        nock_builder_blame(builder, nock_builder_failed_row(builder), err);
    return builder;
}

nock_array *nock_array_take(const nock_array *array, const nock_array *indices, nock_error *err) {
    return finish_array(take(array, indices, err), err);
}

nock_batch *nock_batch_take(const nock_batch *batch, const nock_array *indices, nock_error *err) {
    for (int64_t i = 0; nock_array_null_count(indices) && i < nock_batch_column_count(batch); i++) {
        const nock_field *field = &batch->schema->type->fields[i];
        if (field->not_null)
            nock_fail_at(err, NOCK_INVALID, &(nock_path){NULL, field}, -1,
                         "a null index would put a null in a non-nullable field");
    }
    /* A null index makes a null struct, whose nullable fields are null too. */
    return finish_batch(batch, take(nock_batch_array(batch), indices, err), err);
}

static nock_builder *filter(const nock_array *source, const nock_array *mask, nock_error *err) {
    if (!check_given(source, mask, err)) return NULL;
    if (mask->type->id != NOCK_BOOL || mask->length != source->length)
        nock_fail(err, NOCK_MISUSE, "the mask must be %lld slots of bool, not %lld of %s",
                  (long long)source->length, (long long)mask->length,
                  nock_type_brief(mask->type).text);
    nock_builder *builder = builder_for(source->type, true, err);
    if (builder && !nock_builder_filter(builder, source, mask, err))
        nock_builder_blame(builder, nock_builder_failed_row(builder), err);
    return builder;
}

nock_array *nock_array_filter(const nock_array *array, const nock_array *mask, nock_error *err) {
    return finish_array(filter(array, mask, err), err);
}

nock_batch *nock_batch_filter(const nock_batch *batch, const nock_array *mask, nock_error *err) {
    return finish_batch(batch, filter(nock_batch_array(batch), mask, err), err);
}
