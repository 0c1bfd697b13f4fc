/* Storing values as views: long ones fill the data buffers in order, the longest only once. */
#include "build/builder_state.h"
#include "build/canonical.h"

static nock_view *view_slot(nock_builder *builder, int64_t i) {
    return (nock_view *)(void *)builder->head.values + i;
}

static nock_buffer *last_window(nock_builder *builder) {
    nock_vector *windows = &builder->views.windows;
    return windows->size ? (nock_buffer *)(void *)(windows->data + windows->size) - 1 : NULL;
}

/* Stores values as they come, which take `size` bytes of the last data buffer. */
static bool store_views_plainly(nock_builder *builder, const nock_string_ref *pieces, int64_t count,
                                int64_t size, nock_error *err) {
    static const uint8_t ramp[24] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    nock_builder_head *head = &builder->head;
    nock_buffer *window = last_window(builder), none = {NULL, 0};
    if (!nock_builder_claim_data(builder, size, err)) return false;
    if (size && (!window || window->size > INT32_MAX - size)) {
        if (!nock_vector_append(&builder->views.windows, &none, sizeof none, err)) return false;
        window = last_window(builder);
    }
    if (!window) window = &none;
    uint64_t buffer = (uint64_t)NOCK_ITEM_COUNT(nock_buffer, builder->views.windows) - 1;
    uint64_t offset = (uint64_t)window->size;
    uint8_t *data = head->data + head->data_size - offset;
    nock_view *views = view_slot(builder, head->length);
    bool are_long = size > count * NOCK_SLACK;
    if (are_long) nock_copy_long_pieces(data + offset, pieces, count, NOCK_VIEW_INLINE);
    for (int64_t i = 0; i < count; i++) {
        uint64_t own = (uint64_t)pieces[i].size, outside = -(uint64_t)(own > NOCK_VIEW_INLINE);
        /* A short value goes to the data buffer too, and is overwritten by the next. */
        if (!are_long) nock_copy_piece(data + offset, &pieces[i]);
        uint8_t start[NOCK_VIEW_INLINE];
        const uint8_t *from = pieces[i].data;
        if (pieces[i].reach >= NOCK_NEAR_END && own < sizeof start)
            from = memcpy(memset(start, 0, sizeof start), from, own);
        const uint8_t *mask = ramp + NOCK_VIEW_INLINE - nock_min((int64_t)own, NOCK_VIEW_INLINE);
        uint64_t prefix = nock_load_uint32(from, 0) & nock_load_uint32(mask, 0);
        uint64_t rest = nock_load_uint64(from + 4, 0) & nock_load_uint64(mask + 4, 0);
        nock_store_uint64(&views[i], 0, own | prefix << 32);
        nock_store_uint64(&views[i], 1, (rest & ~outside) | ((buffer | offset << 32) & outside));
        offset += own & outside;
    }
    window->size += size;
    head->data_size += size;
    head->length += count;
    return true;
}

/* The row that holds an equal long value, or -1. */
static int64_t find_long(nock_builder *builder, nock_bytes value, nock_key key) {
    const nock_hash_table *table = &builder->views.by_content;
    uint64_t at = nock_hash_table_home(table, key);
    for (int64_t row; (row = nock_hash_table_next(table, key, &at)) >= 0;)
        if (nock_bytes_equal(nock_bytes_at(nock_builder_view(builder), row), value)) return row;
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
    *view_slot(builder, builder->head.length++) = *view_slot(builder, row);
    return true;
}

static int64_t outside_size(const nock_string_ref *value) {
    return value->size & -(int64_t)(value->size > NOCK_VIEW_INLINE);
}

bool nock_put_views(nock_builder *builder, const nock_string_ref *pieces, int64_t count,
                    bool from_source, nock_error *err) {
    int64_t size = 0, longest = 0;
    for (int64_t i = 0; i < count; i++) {
        size += outside_size(&pieces[i]);
        longest = nock_max(longest, pieces[i].size);
    }
    const nock_buffer *window = last_window(builder);
    if (longest <= NOCK_SHARED_VIEW_BYTES && (!window || window->size <= INT32_MAX - size))
        return store_views_plainly(builder, pieces, count, size, err);
    for (const nock_string_ref *value = pieces; value < pieces + count; value++)
        if (value->size > NOCK_SHARED_VIEW_BYTES
                ? !store_long_view(builder, value, from_source, err)
                : !store_views_plainly(builder, value, 1, outside_size(value), err))
            return false;
    return true;
}

bool nock_meet_views(nock_builder *builder, const nock_array *source, nock_error *err) {
    nock_view_state *views = &builder->views;
    nock_hash_table_clear(&views->by_address);
    if (!builder->tree->borrows_views || !source->variadic_count) return true;
    int64_t count = NOCK_ITEM_COUNT(const nock_array *, views->lenders);
    const nock_array *last =
        count ? NOCK_ITEMS(const nock_array *, views->lenders)[count - 1] : NULL;
    if (last && last->variadic == source->variadic &&
        last->variadic_count == source->variadic_count)
        return true;
    int64_t windows = NOCK_ITEM_COUNT(nock_buffer, views->windows);
    if (windows > INT32_MAX - source->variadic_count)
        return nock_builder_fail_offsets(builder, err);
    views->first_lent = (int32_t)windows;
    return nock_vector_append(&views->lenders, &source, sizeof source, err) &&
           nock_vector_append(&views->windows, source->variadic,
                              source->variadic_count * (int64_t)sizeof(nock_buffer), err);
}

void nock_rebase_views(nock_builder *builder, int64_t count) {
    uint32_t first = (uint32_t)builder->views.first_lent;
    nock_view *views = view_slot(builder, builder->head.length);
    for (int64_t i = 0; first && i < count; i++)
        views[i].buffer += (int32_t)(first & -(uint32_t)(views[i].size > NOCK_VIEW_INLINE));
}

void nock_rewind_views(nock_builder *builder, int64_t length) {
    nock_view_state *views = &builder->views;
    if (builder->tree->borrows_views) return;
    for (int64_t row = builder->head.length; row-- > length;) {
        int64_t size = view_slot(builder, row)->size;
        if (size <= NOCK_VIEW_INLINE) continue;
        if (size > NOCK_SHARED_VIEW_BYTES) {
            const nock_long_row *last =
                (const nock_long_row *)(void *)(views->long_rows.data + views->long_rows.size) - 1;
            if (last->row != row) continue;
            nock_hash_table_remove(&views->by_content, last->key, row);
            views->long_rows.size -= (int64_t)sizeof *last;
        }
        builder->head.data_size -= size;
        nock_buffer *window = last_window(builder);
        if (window && !(window->size -= size)) views->windows.size -= (int64_t)sizeof *window;
    }
    nock_hash_table_clear(&views->by_address);
}
