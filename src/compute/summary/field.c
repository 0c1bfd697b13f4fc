#include "compute/summary/field.h"

#include "type/leaf.h"

#include <nock/builder.h>

bool nock_field_summary_init(nock_field_summary *summary, const nock_type *type, bool distribution,
                             nock_error *err) {
    *summary = (nock_field_summary){.values = nock_leaf_type(type)};
    nock_type_id id = summary->values->id;
    summary->distinct.finds_most_common = distribution && nock_id_is_text(id);
    if (distribution && id >= NOCK_BOOL && id <= NOCK_INTERVAL_MONTHS)
        summary->histogram = nock_alloc_zeroed(1, sizeof *summary->histogram, err);
    return !err->code;
}

static void take(void *context, const nock_picks *picks, nock_error *err) {
    nock_field_summary *summary = context;
    nock_loaded values;
    nock_load_values(&values, picks);
    nock_bounds_add(&summary->bounds, &values);
    if (nock_has_mean(summary->values)) nock_total_add(&summary->total, &values);
    if (summary->histogram) nock_histogram_add(summary->histogram, &values);
    nock_distinct_add(&summary->distinct, &values, err);
}

/* Moves `place` to a copy of its value. A view is copied as bytes, or it would keep its buffer. */
static void keep(nock_array **copy, nock_place *place, nock_error *err) {
    const nock_array *array = place->array;
    if (array == *copy) return;
    nock_builder *builder = nock_builder_create(array->type, err);
    if (array->type->layout == NOCK_LAYOUT_VIEW)
        nock_append_bytes(builder, nock_bytes_at(array, place->slot), err);
    else
        nock_append_array(builder, array, place->slot, 1, err);
    nock_array_release(*copy);
    *copy = nock_builder_finish(builder, err);
    nock_builder_release(builder);
    *place = (nock_place){*copy, 0};
}

bool nock_field_summary_add(nock_field_summary *summary, const nock_array *array,
                            const int64_t *path, int depth, nock_error *err) {
    int64_t count = nock_walk_values(array, path, depth, take, summary, err);
    summary->count += count;
    summary->bounds.nulls += array->length - count;
    keep(&summary->min, &summary->bounds.min, err);
    keep(&summary->max, &summary->bounds.max, err);
    keep(&summary->most_common, &summary->distinct.most_common, err);
    return !err->code;
}

void nock_field_summary_free(nock_field_summary *summary) {
    nock_distinct_free(&summary->distinct);
    nock_free(summary->histogram);
    nock_array_release(summary->min);
    nock_array_release(summary->max);
    nock_array_release(summary->most_common);
}
