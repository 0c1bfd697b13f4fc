/* Text and binary from any encoding into any other: the values of a chunk are located first, and
 * then stored. */
#include "array/builder_state.h"
#include "array/canonical.h"
#include "simd/kernels.h"

/* How many long values ahead of the one being copied memory is asked for. */
enum { LOOKAHEAD = 16 };

typedef struct piece {
    const uint8_t *data;
    int64_t size;
    /* The size, or more than NOCK_SLACK if that many bytes cannot be read at `data`. Copying a
     * fixed number saves a call and a branch on the size. */
    int64_t reach;
} piece;

static inline piece piece_in(const uint8_t *data, int64_t size, const uint8_t *end) {
    return (piece){data, size, size | (int64_t)(end - data < NOCK_SLACK) << 62};
}

NOCK_INLINE void locate_by_offsets(const nock_array *source, const int64_t *rows, int64_t count,
                                   piece *restrict pieces, int width) {
    const uint8_t *offsets = nock_slot(source, 0), *data = source->buffers[2].data;
    const uint8_t *end = data + source->buffers[2].size;
    for (int64_t i = 0; i < count; i++) {
        int64_t row = nock_max(rows[i], 0), start = nock_load_offset(offsets, width, row);
        int64_t stop = nock_load_offset(offsets, width, row + (rows[i] >= 0));
        pieces[i] = piece_in(data + start, stop - start, end);
    }
}

static void locate_views(const nock_array *source, const int64_t *rows, int64_t count,
                         piece *restrict pieces) {
    const nock_view *views[2] = {nock_view_at(source, 0), (const void *)nock_zeros};
    /* Inline values, the blank among them, are treated as lying in buffers too. */
    const nock_buffer own[2] = {source->buffers[1], {nock_zeros, sizeof nock_zeros}};
    const nock_buffer *tables[2] = {own, source->variadic};
    for (int64_t i = 0; i < count; i++) {
        bool blank = rows[i] < 0;
        const nock_view *view = views[blank] + nock_max(rows[i], 0);
        int64_t outside = -(int64_t)(view->size > NOCK_VIEW_INLINE);
        const nock_buffer *buffer = tables[-outside] + ((view->buffer & outside) | blank);
        int64_t within = (int64_t)((uintptr_t)view->bytes - (uintptr_t)buffer->data);
        int64_t offset = (view->offset & outside) | (within & ~outside);
        pieces[i] = piece_in(buffer->data + offset, view->size, buffer->data + buffer->size);
        __builtin_prefetch(pieces[i].data);
    }
}

static void locate(const nock_array *source, const int64_t *rows, int64_t count, piece *pieces) {
    int width = source->type->width;
    if (source->type->layout == NOCK_LAYOUT_VIEW) {
        locate_views(source, rows, count, pieces);
    } else if (source->type->layout == NOCK_LAYOUT_FIXED) {
        const uint8_t *end = source->buffers[1].data + source->buffers[1].size;
        for (int64_t i = 0; i < count; i++)
            pieces[i] = rows[i] < 0 ? (piece){nock_zeros, 0, 0}
                                    : piece_in(nock_slot(source, rows[i]), width, end);
    } else if (width == 4) {
        locate_by_offsets(source, rows, count, pieces, 4);
    } else {
        locate_by_offsets(source, rows, count, pieces, 8);
    }
}

NOCK_INLINE void copy_piece(uint8_t *to, const piece *from) {
    if (NOCK_LIKELY(from->reach <= NOCK_SLACK))
        memcpy(to, from->data, NOCK_SLACK);
    else
        memcpy(to, from->data, (size_t)from->size);
}

static bool claim_data(nock_builder *builder, int64_t size, nock_error *err) {
    return nock_builder_claim_data(builder, size, err) &&
           (builder->head.data || nock_builder_grow_data(builder, 0, err));
}

NOCK_INLINE bool store_by_offsets(nock_builder *builder, const piece *pieces, int64_t count,
                                  nock_error *err) {
    nock_builder_head *head = &builder->head;
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++) size += pieces[i].size;
    if (!claim_data(builder, size, err)) return false;
    int64_t width = head->width, end = head->data_size;
    uint8_t *data = head->data, *offsets = head->values + (head->length + 1) * width;
    /* Long values often lie end to end, as the views of one writer do, and then take one copy. */
    bool joins = size > count * NOCK_SLACK;
    for (int64_t i = 0; !joins && i < count; i++, offsets += width) {
        copy_piece(data + end, &pieces[i]);
        end += pieces[i].size;
        nock_store_int64(offsets, 0, end);
    }
    for (int64_t i = 0; joins && i < count;) {
        const uint8_t *from = pieces[i].data;
        int64_t start = end;
        for (; i < count && (pieces[i].data == from + (end - start) || !pieces[i].size); i++) {
            const piece *ahead = &pieces[nock_min(i + LOOKAHEAD, count - 1)];
            __builtin_prefetch(ahead->data);
            __builtin_prefetch(ahead->data + (ahead->size >> 1));
            __builtin_prefetch(ahead->data + ahead->size);
            end += pieces[i].size;
            nock_store_int64(offsets + i * width, 0, end);
        }
        memcpy(data + start, from, (size_t)(end - start));
    }
    head->data_size = end;
    return true;
}

/* Locates and stores in one loop, as far as the values are short and there is room for that
 * many bytes for each. Returns how many that was. */
NOCK_INLINE int64_t gather_short(nock_builder_head *head, const nock_array *source,
                                 const int64_t *rows, int64_t count, int source_width) {
    const uint8_t *starts = nock_slot(source, 0), *from = source->buffers[2].data;
    int64_t last = source->buffers[2].size - NOCK_SLACK, width = head->width, end = head->data_size;
    uint8_t *data = head->data, *offsets = head->values + (head->length + 1) * width;
    count = nock_min(count, (head->data_room - end) / NOCK_SLACK);
    int64_t i = 0;
    for (; i < count; i++, offsets += width) {
        int64_t row = nock_max(rows[i], 0), start = nock_load_offset(starts, source_width, row);
        int64_t size = nock_load_offset(starts, source_width, row + (rows[i] >= 0)) - start;
        if (NOCK_UNLIKELY(size > NOCK_SLACK)) break;
        if (NOCK_LIKELY(start <= last))
            memcpy(data + end, from + start, NOCK_SLACK);
        else
            memcpy(data + end, from + start, (size_t)size);
        end += size;
        nock_store_int64(offsets, 0, end);
    }
    head->data_size = end;
    return i;
}

static nock_view *view_slot(nock_builder *builder, int64_t i) {
    return (nock_view *)(void *)builder->head.values + i;
}

static nock_buffer *last_window(nock_builder *builder) {
    nock_vector *windows = &builder->views.windows;
    return windows->size ? (nock_buffer *)(void *)(windows->data + windows->size) - 1 : NULL;
}

/* Stores values as they come, which take `size` bytes of the last data buffer. */
static bool store_views_plainly(nock_builder *builder, const piece *pieces, int64_t count,
                                int64_t size, nock_error *err) {
    static const uint8_t ramp[24] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    nock_builder_head *head = &builder->head;
    nock_buffer *window = last_window(builder), none = {NULL, 0};
    if (!claim_data(builder, size, err)) return false;
    if (size && (!window || window->size > INT32_MAX - size)) {
        if (!nock_vector_append(&builder->views.windows, &none, sizeof none, err)) return false;
        window = last_window(builder);
    }
    if (!window) window = &none;
    uint64_t buffer = (uint64_t)NOCK_ITEM_COUNT(nock_buffer, builder->views.windows) - 1;
    uint64_t offset = (uint64_t)window->size;
    uint8_t *data = head->data + head->data_size - offset;
    nock_view *views = view_slot(builder, head->length);
    for (int64_t i = 0; i < count; i++) {
        /* Every value goes to the data buffer, where a short one is overwritten by the next. */
        uint64_t own = (uint64_t)pieces[i].size, outside = -(uint64_t)(own > NOCK_VIEW_INLINE);
        copy_piece(data + offset, &pieces[i]);
        const uint8_t *from = pieces[i].reach >> 62 ? data + offset : pieces[i].data;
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
    const nock_table *table = &builder->views.by_content;
    uint64_t at = nock_table_home(table, key);
    for (int64_t row; (row = nock_table_next(table, key, &at)) >= 0;)
        if (nock_bytes_equal(nock_bytes_at(nock_builder_view(builder), row), value)) return row;
    return -1;
}

static bool store_long_view(nock_builder *builder, const piece *value, bool from_source,
                            nock_error *err) {
    if (value->size > INT32_MAX) return nock_builder_fail_offsets(builder, err);
    nock_view_state *views = &builder->views;
    nock_key address = {(uint64_t)(uintptr_t)value->data, (uint64_t)value->size, 0};
    int64_t row = from_source ? nock_table_find(&views->by_address, address) : -1;
    if (row < 0) {
        nock_bytes bytes = {(const char *)value->data, value->size};
        nock_long_row first = {builder->head.length, nock_bytes_key(bytes)};
        row = find_long(builder, bytes, first.key);
        if (row < 0) {
            if (!nock_vector_reserve(&views->long_rows, sizeof first, err) ||
                !store_views_plainly(builder, value, 1, value->size, err))
                return false;
            nock_vector_append(&views->long_rows, &first, sizeof first, err);
            return nock_table_add(&views->by_content, first.key, first.row, err);
        }
        if (from_source && !nock_table_add(&views->by_address, address, row, err)) return false;
    }
    *view_slot(builder, builder->head.length++) = *view_slot(builder, row);
    return true;
}

static int64_t outside_size(const piece *value) {
    return value->size & -(int64_t)(value->size > NOCK_VIEW_INLINE);
}

static bool store_view(nock_builder *builder, const piece *value, bool from_source,
                       nock_error *err) {
    if (value->size > NOCK_SHARED_VIEW_BYTES)
        return store_long_view(builder, value, from_source, err);
    return store_views_plainly(builder, value, 1, outside_size(value), err);
}

static bool store_views(nock_builder *builder, const piece *pieces, int64_t count,
                        nock_error *err) {
    int64_t size = 0, longest = 0;
    for (int64_t i = 0; i < count; i++) {
        size += outside_size(&pieces[i]);
        longest = nock_max(longest, pieces[i].size);
    }
    const nock_buffer *window = last_window(builder);
    if (longest <= NOCK_SHARED_VIEW_BYTES && (!window || window->size <= INT32_MAX - size))
        return store_views_plainly(builder, pieces, count, size, err);
    for (int64_t i = 0; i < count; i++)
        if (!store_view(builder, &pieces[i], true, err)) return false;
    return true;
}

static bool store_fixed(nock_builder *builder, int64_t i, const piece *value, bool blank,
                        nock_error *err) {
    int64_t width = builder->head.width;
    uint8_t *to = builder->head.values + i * width;
    if (blank)
        memset(to, 0, (size_t)width);
    else if (value->size == width)
        copy_piece(to, value);
    else
        return nock_builder_fail(builder, err, NOCK_INVALID,
                                 "a value of %lld bytes does not fit %s", (long long)value->size,
                                 nock_type_brief(builder->type).text);
    return true;
}

bool nock_put_string_rows(nock_builder *builder, const nock_array *source, const int64_t *rows,
                          int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    bool becomes_text = nock_id_is_text(type->id) && !nock_id_is_text(source->type->id);
    nock_builder_head *head = &builder->head;
    int64_t done = 0, before = head->data_size;
    if (type->layout == NOCK_LAYOUT_BYTES && source->type->layout == type->layout &&
        !becomes_text) {
        done = source->type->width == 4 ? gather_short(head, source, rows, count, 4)
                                        : gather_short(head, source, rows, count, 8);
        if (!nock_builder_charge(builder, head->data_size - before, err)) return false;
        if (done == count) return true;
        head->length += done;
        rows += done;
        count -= done;
    }
    piece pieces[NOCK_CHUNK];
    locate(source, rows, count, pieces);
    if (becomes_text)
        for (int64_t i = 0; i < count; i++)
            if (!nock_utf8_valid(pieces[i].data, pieces[i].size))
                return nock_builder_fail(builder, err, NOCK_INVALID, "the text is not valid UTF-8");
    if (type->layout == NOCK_LAYOUT_BYTES) return store_by_offsets(builder, pieces, count, err);
    if (type->layout == NOCK_LAYOUT_VIEW) return store_views(builder, pieces, count, err);
    for (int64_t i = 0; i < count; i++)
        if (!store_fixed(builder, builder->head.length + i, &pieces[i], rows[i] < 0, err))
            return false;
    return true;
}

bool nock_put_string(nock_builder *builder, nock_bytes value, nock_error *err) {
    const uint8_t *data = value.size ? (const uint8_t *)value.data : nock_zeros;
    piece one = piece_in(data, value.size, value.size ? data + value.size : data + NOCK_SLACK);
    if (builder->type->layout == NOCK_LAYOUT_BYTES) return store_by_offsets(builder, &one, 1, err);
    if (builder->type->layout == NOCK_LAYOUT_VIEW) return store_view(builder, &one, false, err);
    return store_fixed(builder, builder->head.length, &one, false, err);
}

void nock_rewind_views(nock_builder *builder, int64_t length) {
    nock_view_state *views = &builder->views;
    for (int64_t row = builder->head.length; row-- > length;) {
        int64_t size = view_slot(builder, row)->size;
        if (size <= NOCK_VIEW_INLINE) continue;
        if (size > NOCK_SHARED_VIEW_BYTES) {
            const nock_long_row *last =
                (const nock_long_row *)(void *)(views->long_rows.data + views->long_rows.size) - 1;
            if (last->row != row) continue;
            nock_table_remove(&views->by_content, last->key, row);
            views->long_rows.size -= (int64_t)sizeof *last;
        }
        builder->head.data_size -= size;
        nock_buffer *window = last_window(builder);
        if (window && !(window->size -= size)) views->windows.size -= (int64_t)sizeof *window;
    }
    nock_table_clear(&views->by_address);
}
