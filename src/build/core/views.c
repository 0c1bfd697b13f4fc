#include "build/core/views.h"

#include "array/view.h"
#include "build/core/put.h"
#include "simd/kernels.h"

/* Makes room for `size` bytes in the last data buffer, which is a new one if need be. */
static bool claim_data(nock_builder *builder, int64_t size, nock_error *err) {
    const nock_buffer *data_buffer = nock_last_data_buffer(builder), none = {NULL, 0};
    if (!nock_builder_claim_data(builder, size, err)) return false;
    return !size || (data_buffer && data_buffer->size <= INT32_MAX - size) ||
           nock_vector_append(&builder->views.data_buffers, &none, sizeof none, err);
}

/* Stores values without looking for repeats. Together they take `size` bytes of a data buffer. */
static bool store_views_plainly(nock_builder *builder, const nock_string_ref *values, int64_t count,
                                int64_t size, nock_error *err) {
    nock_builder_head *head = &builder->head;
    nock_buffer none = {NULL, 0};
    if (!claim_data(builder, size, err)) return false;
    nock_buffer *data_buffer = nock_last_data_buffer(builder);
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

/* Long values that lie end to end in the source. Both are the second words of views: that of the
 * first value in the source, and of its copy. */
typedef struct stretch {
    uint64_t from, to;
} stretch;

/* Copies up to NOCK_CHUNK views, blank under nulls, and points the long ones at their places from
 * `next` on. It lists their stretches, ends the list with where they stop, and returns how many
 * there are, or -1 if a value is one that is stored only once. No branch depends on a size. */
NOCK_INLINE int64_t move_views(nock_view *restrict to, const nock_array *source, int64_t start,
                               int64_t count, bool has_nulls, uint64_t next,
                               stretch *restrict stretches) {
    const nock_view *from = nock_view_at(source, start);
    const nock_buffer *buffers = source->variadic_count ? source->variadic : source->buffers + 1;
    uint64_t expected = UINT64_MAX, spare = 0;
    int64_t listed = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t kept = has_nulls ? -(uint64_t)nock_bit_valid(source, start + i) : UINT64_MAX;
        uint64_t head = nock_load_uint64(&from[i], 0) & kept, size = (uint32_t)head;
        uint64_t place = nock_load_uint64(&from[i], 1) & kept;
        uint64_t outside = -(uint64_t)(size > NOCK_VIEW_INLINE), step = size << 32 & outside;
        uint64_t gap = (place ^ expected) & outside;
        nock_store_uint64(&to[i], 0, head);
        nock_store_uint64(&to[i], 1, place ^ ((place ^ next) & outside));
        const uint8_t *data = buffers[(uint32_t)(place & outside)].data + ((place & outside) >> 32);
        nock_prefetch(data + (step >> 33));
        nock_prefetch(data + (step >> 32));
        stretches[listed] = (stretch){place, next};
        listed += gap != 0;
        expected = (expected ^ gap) + step;
        next += step;
        spare |= NOCK_SHARED_VIEW_BYTES - size;
    }
    stretches[listed].to = next;
    return spare >> 63 ? -1 : listed;
}

static bool copy_stretches(nock_builder *builder, const nock_array *source,
                           const stretch *stretches, int64_t count, nock_error *err) {
    enum { PREFETCHED = 384 }; /* the same for any stretch, so that no branch depends on its size */
    int64_t size = (int64_t)((stretches[count].to - stretches[0].to) >> 32);
    if (!claim_data(builder, size, err)) return false;
    uint8_t *to = builder->head.data + builder->head.data_size;
    for (const stretch *s = stretches; s < stretches + count; s++) {
        const uint8_t *from = source->variadic[(uint32_t)s->from].data + (s->from >> 32);
        size_t bytes = (size_t)((s[1].to - s->to) >> 32);
        nock_prefetch_ahead(to, PREFETCHED);
        memcpy(to, from, bytes);
        to += bytes;
    }
    if (size) nock_last_data_buffer(builder)->size += size;
    builder->head.data_size += size;
    return true;
}

/* The same for values that may repeat, or may not fit the last data buffer. */
static bool put_located(nock_builder *builder, const nock_array *source, int64_t start,
                        int64_t count, nock_error *err) {
    int64_t rows[NOCK_CHUNK];
    for (int64_t i = 0; i < count; i++)
        rows[i] = nock_bit_valid(source, start + i) ? start + i : NOCK_ROW_NULL;
    return nock_put_string_rows(builder, source, rows, count, err);
}

bool nock_put_view_range(nock_builder *builder, const nock_array *source, int64_t start,
                         int64_t count, nock_error *err) {
    int64_t length = builder->head.length;
    for (int64_t done = 0; done < count && !err->code; done += NOCK_CHUNK) {
        const nock_buffer *last = nock_last_data_buffer(builder);
        int64_t size = nock_min(NOCK_CHUNK, count - done), listed = -1;
        int64_t buffers = NOCK_ITEM_COUNT(nock_buffer, builder->views.data_buffers);
        uint64_t next = last ? (uint64_t)(buffers - 1) | (uint64_t)last->size << 32 : 0;
        nock_view *to = nock_view_slot(builder, builder->head.length = length + done);
        stretch stretches[NOCK_CHUNK + 1];
        if (!last || last->size <= INT32_MAX - NOCK_CHUNK * NOCK_SHARED_VIEW_BYTES)
            listed = source->validity
                         ? move_views(to, source, start + done, size, true, next, stretches)
                         : move_views(to, source, start + done, size, false, next, stretches);
        if (listed < 0)
            put_located(builder, source, start + done, size, err);
        else
            copy_stretches(builder, source, stretches, listed, err);
    }
    if (!err->code) builder->head.length = length;
    return !err->code;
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
