/* Between the encodings of text and binary. The data is shared wherever it lies in order. */
#include "array/slots.h"
#include "array/view.h"
#include "compute/cast/pass.h"
#include "simd/kernels.h"

/* Which of the input's buffers holds its data. */
static int data_buffer(const nock_array *array) {
    return array->type->layout == NOCK_LAYOUT_FIXED ? 1 : 2;
}

static nock_array *as_offsets(nock_pass *pass, nock_cast_input in, nock_extent data) {
    bool from_start = in.array->type->layout == NOCK_LAYOUT_BYTES &&
                      nock_offsets_reach(in.step->to, data.start + data.count);
    int64_t base = from_start ? 0 : data.start;
    nock_array *node = nock_pass_begin(pass, in);
    bool done = nock_pass_offsets(pass, in, node, base) &&
                nock_pass_share(pass, in, node, 2, data_buffer(in.array), base);
    return done ? node : NULL;
}

/* `width` is that of the offsets, or 0 for values of a fixed size. */
NOCK_INLINE void store_views(const nock_array *shared, nock_extent data, nock_view *views,
                             int width) {
    const nock_array array = *shared;
    const uint8_t *offsets = nock_slot(&array, 0),
                  *bytes = array.buffers[width ? 2 : 1].data + data.start;
    int64_t fixed_size = array.type->width;
    for (int64_t i = 0; i < array.length; i++) {
        int64_t start = width ? nock_load_offset(offsets, width, i) - data.start : i * fixed_size;
        int64_t size =
            width ? nock_load_offset(offsets, width, i + 1) - data.start - start : fixed_size;
        nock_store_view(&views[i], bytes + start, size & -(int64_t)nock_bit_valid(&array, i),
                        start > data.count - NOCK_VIEW_INLINE, 0, (uint64_t)start);
    }
}

static nock_array *as_views(nock_pass *pass, nock_cast_input in, nock_extent data) {
    const nock_array *array = in.array;
    nock_array *node = nock_pass_begin(pass, in);
    nock_view *views = nock_pass_buffer(pass, in, node, 1);
    nock_buffer *buffer = views ? nock_arena_alloc(pass->arena, sizeof *buffer, pass->err) : NULL;
    if (!buffer || !nock_pass_hold(pass, array)) return NULL;
    *buffer = (nock_buffer){array->buffers[data_buffer(array)].data + data.start, data.count};
    node->variadic = buffer;
    node->variadic_count = 1;
    if (array->type->layout == NOCK_LAYOUT_FIXED)
        store_views(array, data, views, 0);
    else if (array->type->width == 4)
        store_views(array, data, views, 4);
    else
        store_views(array, data, views, 8);
    return node;
}

static nock_array *from_views(nock_pass *pass, nock_cast_input in) {
    nock_array *node = nock_pass_begin(pass, in);
    if (!nock_pass_share(pass, in, node, 1, 1, in.array->offset * (int64_t)sizeof(nock_view)))
        return NULL;
    node->variadic = in.array->variadic;
    node->variadic_count = in.array->variadic_count;
    return node;
}

/* Views of values that lie end to end in one data buffer need only offsets. That takes a column
 * without short values, which lie in the views themselves. */
static nock_array *views_as_offsets(nock_pass *pass, nock_cast_input in) {
    const nock_array *array = in.array;
    const nock_view *first = NULL;
    int64_t end = 0;
    for (int64_t i = 0; i < array->length; i++) {
        const nock_view *view = nock_view_at(array, i);
        if (!nock_bit_valid(array, i) || !view->size) continue;
        if (!first) first = view;
        if (view->size <= NOCK_VIEW_INLINE || view->buffer != first->buffer ||
            view->offset != first->offset + end)
            return NULL;
        end += view->size;
    }
    if (!first || !nock_offsets_reach(in.step->to, end)) return NULL;

    nock_array *node = nock_pass_begin(pass, in);
    void *offsets = nock_pass_buffer(pass, in, node, 1);
    if (!offsets || !nock_pass_hold(pass, array)) return NULL;
    node->buffers[2] = (nock_buffer){nock_view_data(array, first), end};
    const nock_view *views = nock_view_at(array, 0);
    int width = node->type->width;
    nock_store_offset(offsets, width, 0, 0);
    for (int64_t i = 0, size = 0; i < array->length; i++) {
        if (nock_bit_valid(array, i)) size += views[i].size;
        nock_store_offset(offsets, width, i + 1, size);
    }
    return node;
}

/* Copies the values of views end to end. Their sizes cannot be predicted, so a fixed number of
 * bytes is copied wherever that is enough and the source has them. */
enum { USUAL_COPY = 128 };

NOCK_INLINE void copy_views(const nock_array *shared, uint8_t *data, void *offsets, int width) {
    const nock_array array = *shared;
    const nock_buffer *tables[2] = {&array.buffers[1], array.variadic};
    for (int64_t i = 0, end = 0; i < array.length; i++) {
        const nock_view *view = nock_view_at(&array, i);
        int64_t size = nock_bit_valid(&array, i) ? view->size : 0;
        int64_t outside = -(int64_t)(size > NOCK_VIEW_INLINE);
        const nock_buffer *buffer = tables[-outside] + (view->buffer & outside);
        int64_t start = (view->offset & outside) | (((array.offset + i) * 16 + 4) & ~outside);
        nock_prefetch_ahead(buffer->data + start, USUAL_COPY);
        if (NOCK_LIKELY((size <= USUAL_COPY) & (start + USUAL_COPY <= buffer->size)))
            memcpy(data + end, buffer->data + start, USUAL_COPY);
        else
            memcpy(data + end, buffer->data + start, (size_t)size);
        nock_store_offset(offsets, width, i + 1, end += size);
    }
}

/* NULL without an error if the text is too much for the offsets or the budget. */
static const nock_array *views_copied(nock_pass *pass, nock_cast_input in) {
    const nock_array *array = in.array;
    const nock_view *views = nock_view_at(array, 0);
    int64_t size = 0;
    for (int64_t i = 0; i < array->length; i++) {
        nock_prefetch_ahead((const uint8_t *)&views[i], 1);
        size = nock_sum(size, nock_bit_valid(array, i) ? views[i].size : 0);
    }
    if (!nock_offsets_reach(in.step->to, size) ||
        size > (pass->budget->limit - atomic_load(&pass->budget->spent)) / 2)
        return NULL;
    nock_array *node = nock_pass_begin(pass, in);
    void *offsets = nock_pass_buffer(pass, in, node, 1);
    if (!offsets || !nock_pass_spend(pass, in.step, size)) return NULL;
    uint8_t *data = nock_arena_alloc(pass->arena, size + USUAL_COPY, pass->err);
    if (!data) return NULL;
    nock_store_offset(offsets, node->type->width, 0, 0);
    if (node->type->width == 4)
        copy_views(array, data, offsets, 4);
    else
        copy_views(array, data, offsets, 8);
    node->buffers[2] = (nock_buffer){data, size};
    return node;
}

/* A node at offset 0 over the input's data, or NULL if there can be none. */
static nock_array *over_same_data(nock_pass *pass, nock_cast_input in) {
    const nock_type *to = in.step->to;
    if (in.array->type->layout == NOCK_LAYOUT_VIEW) {
        if (to->layout == NOCK_LAYOUT_FIXED) return NULL;
        return to->layout == NOCK_LAYOUT_VIEW ? from_views(pass, in) : views_as_offsets(pass, in);
    }
    nock_extent data = nock_covered(in.array);
    if (to->layout == NOCK_LAYOUT_FIXED) {
        nock_array *node =
            nock_is_evenly_spaced(in.array, to->width) ? nock_pass_begin(pass, in) : NULL;
        return nock_pass_share(pass, in, node, 1, 2, data.start) ? node : NULL;
    }
    if (!nock_offsets_reach(to, data.count)) return NULL;
    return to->layout == NOCK_LAYOUT_VIEW ? as_views(pass, in, data) : as_offsets(pass, in, data);
}

const nock_array *nock_convert_bytes(nock_pass *pass, nock_cast_input in) {
    const nock_type *from = in.step->from, *to = in.step->to;
    bool becomes_text = nock_id_is_text(to->id) && !nock_id_is_text(from->id);
    if (!becomes_text && from->layout == to->layout && from->width == to->width)
        return nock_pass_keep(pass, in);

    nock_array *node = over_same_data(pass, in);
    if (pass->err->code) return NULL;
    if (node && (!becomes_text || nock_check_and_clean(node, NULL, &(nock_error){0}))) return node;
    for (int64_t i = 0; node && i < node->length; i++) {
        if (!nock_is_live(in, i)) continue;
        nock_bytes value = nock_bytes_at(in.array, i);
        if (nock_utf8_valid(value.data, value.size)) continue;
        nock_fail(pass->err, NOCK_INVALID_UTF8,
                  "the value is not UTF-8, so it cannot become text; choose a binary type");
        return nock_pass_reject_value(pass, in, i);
    }
    const nock_array *copy = NULL;
    if (from->layout == NOCK_LAYOUT_VIEW && to->layout == NOCK_LAYOUT_BYTES && !becomes_text)
        copy = views_copied(pass, in);
    return copy || pass->err->code ? copy : nock_pass_copy(pass, in);
}
