#include "compute/select.h"

#include "array/slots.h"
#include "build/copy.h"
#include "build/core/state.h"
#include "compute/pack.h"

#include <nock/select.h>

/* A result that is larger, and its inputs, are unlikely to fit the last cache. */
enum { CACHE_BYTES = 16 << 20 };

static nock_array *finish_array(nock_builder *builder, nock_error *err) {
    nock_array *array = builder ? nock_builder_finish_unchecked(builder, err) : NULL;
    nock_builder_release(builder);
    return array;
}

static bool check_input(const nock_array *input, const nock_array *first, nock_error *err) {
    if (!input) return nock_fail(err, NOCK_MISUSE, "it is missing");
    if (input->type == first->type || nock_type_equal(input->type, first->type)) return true;
    return nock_fail(err, NOCK_SCHEMA_DIFFERS, "it is %s, but the first is %s",
                     nock_type_brief(input->type).text, nock_type_brief(first->type).text);
}

/* With `borrows_views`, views are copied without the text that they point to. */
static nock_builder *builder_for(const nock_type *type, bool borrows_views, nock_error *err) {
    nock_builder *builder = nock_builder_create(type, err);
    if (builder) builder->tree->borrows_views = borrows_views;
    return builder;
}

/* Small inputs lie all over memory, and waiting for them would be most of the work. Each prefetch
 * reads a pointer that was prefetched for an earlier input. */
static void prefetch_inputs(const nock_array *const *arrays, int64_t i, int64_t count) {
    enum { COLUMNS = 64 };
    if (i + 4 >= count) return;
    nock_prefetch(&arrays[i + 4]->children);
    const nock_array *far = arrays[i + 3], *next = arrays[i + 2], *near = arrays[i + 1];
    int64_t columns = nock_min(near->type->field_count, COLUMNS);
    for (int64_t k = 0; k < columns; k++) {
        nock_prefetch(&far->children[k]);
        nock_prefetch(next->children[k]);
        nock_prefetch(&next->children[k]->buffers[2]);
        nock_prefetch(near->children[k]->buffers[1].data);
    }
}

nock_array *nock_concat(const nock_array *const *arrays, int64_t count, int64_t *failed,
                        nock_error *err) {
    *failed = -1;
    if (count < 1 || !arrays) {
        nock_fail(err, NOCK_MISUSE, "there is nothing to concatenate");
        return NULL;
    }
    if (err->code) return NULL;
    int64_t length = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!check_input(arrays[i], arrays[0], err)) {
            *failed = i;
            return NULL;
        }
        length = nock_sum(length, arrays[i]->length);
    }
    bool large = length / count >= NOCK_CHUNK;
    nock_builder *builder = builder_for(arrays[0]->type, large, err);
    if (!builder) return NULL;
    int64_t size = 0;
    for (int64_t i = 0; large && i < count; i++)
        size = nock_sum(size, nock_builder_plan_range(builder, arrays[i], 0, arrays[i]->length));
    builder->tree->outgrows_caches = size > CACHE_BYTES;
    nock_builder_make_room(builder, length, err);
    for (int64_t i = 0; i < count && !err->code; i++) {
        if (!large) prefetch_inputs(arrays, i, count);
        if (nock_builder_append_range(builder, arrays[i], 0, arrays[i]->length, err)) continue;
        nock_builder_locate_error(builder, nock_builder_failed_row(builder), err);
        *failed = i;
    }
    return finish_array(builder, err);
}

nock_array *nock_array_concat(const nock_array *const *arrays, int64_t count, nock_error *err) {
    int64_t failed;
    nock_array *array = nock_concat(arrays, count, &failed, err);
    if (failed >= 0) nock_error_prefix(err, "array %lld", (long long)failed);
    return array;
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

static bool check_given(const nock_array *array, const nock_array *selection, nock_error *err) {
    if (array && selection) return !err->code;
    nock_fail(err, NOCK_MISUSE, "the %s missing", array ? "selection is" : "rows are");
    return false;
}

nock_array *nock_array_take(const nock_array *array, const nock_array *indices, nock_error *err) {
    if (!check_given(array, indices, err) || !check_indices(indices, array->length, err))
        return NULL;
    nock_builder *builder = builder_for(array->type, true, err);
    if (builder && !nock_builder_take(builder, array, indices, err))
        nock_builder_locate_error(builder, nock_builder_failed_row(builder), err);
    return finish_array(builder, err);
}

static nock_array *filter_by_builder(const nock_array *array, const nock_array *mask,
                                     nock_error *err) {
    nock_builder *builder = builder_for(array->type, true, err);
    if (builder && !nock_builder_filter(builder, array, mask, err))
        nock_builder_locate_error(builder, nock_builder_failed_row(builder), err);
    return finish_array(builder, err);
}

/* The fields of a struct without nulls that are not packed, filtered as one struct, so that their
 * rows are listed once. NULL if there are none. */
static nock_array *filter_other_fields(const nock_array *array, const nock_array *mask,
                                       nock_error *err) {
    nock_type model = {.id = NOCK_STRUCT};
    nock_field *fields = nock_alloc_zeroed(array->type->field_count, sizeof *fields, err);
    nock_array others = *array;
    others.children = nock_alloc_zeroed(array->type->field_count, sizeof(void *), err);
    for (int64_t i = 0; fields && others.children && i < array->type->field_count; i++) {
        if (nock_is_packed(array->children[i])) continue;
        fields[model.field_count] = array->type->fields[i];
        others.children[model.field_count++] = array->children[i];
    }
    model.fields = fields;
    others.type = model.field_count ? nock_type_make(&model, err) : NULL;
    nock_array *kept = others.type ? filter_by_builder(&others, mask, err) : NULL;
    nock_type_release(others.type);
    nock_free(others.children);
    nock_free(fields);
    return kept;
}

static nock_array *filter_by_packing(const nock_array *array, const nock_array *mask,
                                     nock_error *err) {
    nock_array *others =
        array->type->id == NOCK_STRUCT ? filter_other_fields(array, mask, err) : NULL;
    nock_array *kept = nock_pack(array, mask, others, err);
    nock_array_release(others);
    return kept;
}

nock_array *nock_array_filter(const nock_array *array, const nock_array *mask, nock_error *err) {
    if (!check_given(array, mask, err)) return NULL;
    if (mask->type->id != NOCK_BOOL || mask->length != array->length)
        nock_fail(err, NOCK_MISUSE, "the mask must be %lld slots of bool, not %lld of %s",
                  (long long)array->length, (long long)mask->length,
                  nock_type_brief(mask->type).text);
    if (err->code) return NULL;
    return nock_filter_packs(array, mask) ? filter_by_packing(array, mask, err)
                                          : filter_by_builder(array, mask, err);
}
