#include "build/core/views.h"

#include "array/view.h"

/* Stores values without looking for repeats. Together they take `size` bytes of a data buffer. */
static bool store_views_plainly(nock_builder *builder, const nock_string_ref *values, int64_t count,
                                int64_t size, nock_error *err) {
    nock_builder_head *head = &builder->head;
    nock_buffer *data_buffer = nock_last_data_buffer(builder), none = {NULL, 0};
    if (!nock_builder_claim_data(builder, size, err)) return false;
    if (size && (!data_buffer || data_buffer->size > INT32_MAX - size)) {
        if (!nock_vector_append(&builder->views.data_buffers, &none, sizeof none, err))
            return false;
        data_buffer = nock_last_data_buffer(builder);
    }
    if (!data_buffer) data_buffer = &none;
    uint64_t buffer = (uint64_t)NOCK_ITEM_COUNT(nock_buffer, builder->views.data_buffers) - 1;
    uint64_t offset = (uint64_t)data_buffer->size;
    uint8_t *data = head->data + head->data_size - offset;
    nock_view *views = nock_view_slot(builder, head->length);
    bool are_long = size > count * NOCK_SLACK;
    if (are_long) nock_copy_long_strings(data + offset, values, count, NOCK_VIEW_INLINE);
    for (int64_t i = 0; i < count; i++) {
        uint64_t own = (uint64_t)values[i].size, outside = -(uint64_t)(own > NOCK_VIEW_INLINE);
        /* A short value goes to the data buffer too, and is overwritten by the next. */
        if (!are_long) nock_copy_string(data + offset, &values[i]);
        nock_store_view(&views[i], values[i].data, values[i].size, values[i].reach >= NOCK_NEAR_END,
                        buffer, offset);
        offset += own & outside;
    }
    data_buffer->size += size;
    head->data_size += size;
    head->length += count;
    return true;
}

/* The row that holds an equal long value, or -1. */
static int64_t find_long(nock_builder *builder, nock_bytes value, nock_key key) {
    const nock_hash_table *table = &builder->views.by_content;
    uint64_t at = nock_hash_table_home(table, key);
    for (int64_t row; (row = nock_hash_table_next(table, key, &at)) >= 0;)
        if (nock_bytes_equal(nock_bytes_at(nock_builder_peek(builder), row), value)) return row;
    return -1;
}

static bool store_long_view(nock_builder *builder, const nock_string_ref *value, bool from_source,
                            nock_error *err) {
    if (value->size > INT32_MAX) return nock_builder_fail_offsets(builder, err);
    nock_view_state *views = &builder->views;
    nock_key address = {(uint64_t)(uintptr_t)value->data, (uint64_t)value->size, 0};
    int64_t row = from_source ? nock_hash_table_find(&views->by_address, address) : -1;
    if (row < 0) {
        nock_bytes bytes = {(const char *)value->data, value->size};
        nock_long_row first = {builder->head.length, nock_bytes_key(bytes)};
        row = find_long(builder, bytes, first.key);
        if (row < 0) {
            if (!nock_vector_reserve(&views->long_rows, sizeof first, err) ||
                !store_views_plainly(builder, value, 1, value->size, err))
                return false;
            nock_vector_append(&views->long_rows, &first, sizeof first, err);
            return nock_hash_table_add(&views->by_content, first.key, first.row, err);
        }
        if (from_source && !nock_hash_table_add(&views->by_address, address, row, err))
            return false;
    }
    *nock_view_slot(builder, builder->head.length++) = *nock_view_slot(builder, row);
    return true;
}

static int64_t outside_size(const nock_string_ref *value) {
    return value->size & -(int64_t)(value->size > NOCK_VIEW_INLINE);
}

bool nock_put_views(nock_builder *builder, const nock_string_ref *values, int64_t count,
                    bool from_source, nock_error *err) {
    int64_t size = 0, longest = 0;
    for (int64_t i = 0; i < count; i++) {
        size += outside_size(&values[i]);
        longest = nock_max(longest, values[i].size);
    }
    const nock_buffer *data_buffer = nock_last_data_buffer(builder);
    if (longest <= NOCK_SHARED_VIEW_BYTES &&
        (!data_buffer || data_buffer->size <= INT32_MAX - size))
        return store_views_plainly(builder, values, count, size, err);
    for (const nock_string_ref *value = values; value < values + count; value++)
        if (value->size > NOCK_SHARED_VIEW_BYTES
                ? !store_long_view(builder, value, from_source, err)
                : !store_views_plainly(builder, value, 1, outside_size(value), err))
            return false;
    return true;
}

void nock_rebase_views(nock_builder *builder, int64_t count) {
    uint32_t first = (uint32_t)builder->views.first_borrowed;
    nock_view *views = nock_view_slot(builder, builder->head.length);
    for (int64_t i = 0; first && i < count; i++)
        views[i].buffer += (int32_t)(first & -(uint32_t)(views[i].size > NOCK_VIEW_INLINE));
}

bool nock_prepare_views(nock_builder *builder, const nock_array *source, nock_error *err) {
    nock_view_state *views = &builder->views;
    nock_hash_table_clear(&views->by_address);
    if (!builder->tree->borrows_views || !source->variadic_count) return true;
    int64_t count = NOCK_ITEM_COUNT(const nock_array *, views->sources);
    const nock_array *last =
        count ? NOCK_ITEMS(const nock_array *, views->sources)[count - 1] : NULL;
    if (last && last->variadic == source->variadic &&
        last->variadic_count == source->variadic_count)
        return true;
    int64_t data_buffers = NOCK_ITEM_COUNT(nock_buffer, views->data_buffers);
    if (data_buffers > INT32_MAX - source->variadic_count)
        return nock_builder_fail_offsets(builder, err);
    views->first_borrowed = (int32_t)data_buffers;
    return nock_vector_append(&views->sources, &source, sizeof source, err) &&
           nock_vector_append(&views->data_buffers, source->variadic,
                              source->variadic_count * (int64_t)sizeof(nock_buffer), err);
}
