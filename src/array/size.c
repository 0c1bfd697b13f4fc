#include "array/size.h"

#include "array/offsets.h"

int64_t nock_own_slot_size(const nock_type *type) {
    return nock_buffer_need(type, 1, 1) - nock_buffer_need(type, 1, 0) +
           nock_buffer_need(type, 2, 1);
}

int64_t nock_slot_size(const nock_type *type) {
    int64_t size = 0;
    for (int64_t i = 0; nock_layouts[type->layout].slices_children && i < type->field_count; i++)
        size = nock_sum(size, nock_slot_size(type->fields[i].type));
    if (type->layout == NOCK_LAYOUT_FIXED_LIST) size = nock_product(size, type->list_size);
    return nock_sum(size, nock_own_slot_size(type));
}

static int64_t view_data_size(const nock_array *array, int64_t start, int64_t count,
                              nock_size_kind kind) {
    int64_t size = 0;
    /* With fewer views than data buffers, reading the views is quicker and more exact. */
    if ((kind == NOCK_SIZE_STORED && array->variadic_count <= count) ||
        (array->canonical && count == array->length)) {
        for (int32_t i = 0; i < array->variadic_count; i++)
            size = nock_sum(size, array->variadic[i].size);
        return size;
    }
    for (int64_t i = start; array->variadic_count && i < start + count; i++) {
        int64_t own = nock_view_at(array, i)->size;
        size =
            nock_sum(size, own & -(int64_t)((own > NOCK_VIEW_INLINE) & nock_bit_valid(array, i)));
    }
    return size;
}

int64_t nock_array_size(const nock_array *array, int64_t start, int64_t count,
                        nock_size_kind kind) {
    const nock_type *type = array->type;
    if (type->layout == NOCK_LAYOUT_FIXED) return nock_product(count, type->width);
    int64_t size = nock_product(count, nock_own_slot_size(type));
    if (type->layout == NOCK_LAYOUT_BYTES)
        return size + nock_range_covers(array, start, count).count;
    if (type->layout == NOCK_LAYOUT_VIEW)
        return nock_sum(size, view_data_size(array, start, count, kind));
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_extent part = {0, array->children[i]->length};
        if (type->layout == NOCK_LAYOUT_LIST || type->layout == NOCK_LAYOUT_FIXED_LIST)
            part = nock_range_covers(array, start, count);
        else if (nock_layouts[type->layout].slices_children)
            part = (nock_extent){start, count};
        size = nock_sum(size, nock_array_size(array->children[i], part.start, part.count, kind));
    }
    return size;
}
