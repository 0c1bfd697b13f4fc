/* Text and binary from any encoding into any other: the values of a chunk are located first, and
 * then stored. */
#include "array/offsets.h"
#include "build/core/put.h"
#include "build/core/views.h"
#include "simd/kernels.h"

static inline nock_string_ref ref_within(const uint8_t *data, int64_t size, const uint8_t *end) {
    return (nock_string_ref){data, size, size + (end - data < NOCK_SLACK) * NOCK_NEAR_END};
}

static void locate_views(const nock_array *source, const int64_t *rows, int64_t count,
                         nock_string_ref *restrict values) {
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
        values[i] = ref_within(buffer->data + offset, view->size, buffer->data + buffer->size);
        nock_prefetch(values[i].data);
    }
}

static void locate(const nock_array *source, const int64_t *rows, int64_t count,
                   nock_string_ref *values) {
    const nock_buffer *buffer = &source->buffers[source->type->layout == NOCK_LAYOUT_BYTES ? 2 : 1];
    if (source->type->layout == NOCK_LAYOUT_VIEW) {
        locate_views(source, rows, count, values);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        values[i] = (nock_string_ref){nock_zeros, 0, 0};
        if (rows[i] < 0) continue;
        nock_bytes value = nock_bytes_at(source, rows[i]);
        values[i] =
            ref_within((const uint8_t *)value.data, value.size, buffer->data + buffer->size);
    }
}

NOCK_INLINE bool store_by_offsets(nock_builder *builder, const nock_string_ref *values,
                                  int64_t count, nock_error *err) {
    nock_builder_head *head = &builder->head;
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++) size += values[i].size;
    if (!nock_builder_claim_data(builder, size, err)) return false;
    int64_t width = head->width, end = head->data_size;
    uint8_t *data = head->data, *offsets = head->values + (head->length + 1) * width;
    bool are_long = size > count * NOCK_SLACK;
    if (are_long) nock_copy_long_strings(data + end, values, count, 0);
    for (int64_t i = 0; i < count; i++, offsets += width) {
        if (!are_long) nock_copy_string(data + end, &values[i]);
        end += values[i].size;
        nock_store_int64(offsets, 0, end);
    }
    head->data_size = end;
    return true;
}

/* The strings to copy from an array with offsets: listed rows, or else a range with nulls. */
typedef struct picking {
    const uint8_t *offsets, *validity;
    const int64_t *rows;
    int64_t first_bit;
    int width;
} picking;

NOCK_INLINE nock_extent pick_string(const picking *from, int64_t i) {
    const int64_t *rows = from->rows;
    int64_t row = rows ? nock_max(rows[i], 0) : i;
    bool kept = rows ? rows[i] >= 0 : nock_bitmap_get(from->validity, from->first_bit + i);
    int64_t first = nock_load_offset(from->offsets, from->width, row);
    return (nock_extent){first, nock_load_offset(from->offsets, from->width, row + kept) - first};
}

/* Copies strings from `i` on while they are short, and lie where a fixed number of bytes can be
 * read and written. Several are loaded before any is stored, as a load may have to wait until the
 * address of each earlier store is known. Returns where it stopped. */
NOCK_INLINE int64_t copy_short_strings(nock_builder_head *head, const picking *from,
                                       nock_buffer data, int64_t i, int64_t count) {
    enum { GROUP = 4 };
    int64_t end = head->data_size, width = head->width, last_start = data.size - NOCK_SLACK;
    uint8_t *to = head->data, *ends = head->values + (head->length + 1) * width;
    count = nock_min(count, i + (head->data_room - end) / NOCK_SLACK);
    for (; i + GROUP <= count; i += GROUP) {
        nock_extent strings[GROUP];
        struct {
            uint8_t bytes[NOCK_SLACK];
        } copies[GROUP];
        int64_t misfits = 0;
#pragma GCC unroll 4
        for (int k = 0; k < GROUP; k++) {
            strings[k] = pick_string(from, i + k);
            misfits |= (NOCK_SLACK - strings[k].count) | (last_start - strings[k].start);
        }
        if (NOCK_UNLIKELY(misfits < 0)) break;
#pragma GCC unroll 4
        for (int k = 0; k < GROUP; k++)
            memcpy(&copies[k], data.data + strings[k].start, NOCK_SLACK);
#pragma GCC unroll 4
        for (int k = 0; k < GROUP; k++) {
            memcpy(to + end, &copies[k], NOCK_SLACK);
            nock_store_int64(ends + (i + k) * width, 0, end += strings[k].count);
        }
    }
    head->data_size = end;
    return i;
}

NOCK_INLINE bool copy_at_width(nock_builder *builder, const nock_array *source, const int64_t *rows,
                               int64_t start, int64_t count, int from_width, nock_error *err) {
    enum { SINGLY = 8, NEAREST_CACHES = 512 << 10 };
    nock_builder_head *head = &builder->head;
    nock_buffer data = source->buffers[2];
    picking from = {nock_slot(source, start), source->validity, rows, source->offset + start,
                    from_width};
    /* In a small dictionary most entries lie near the end, so it is read from a copy. */
    uint8_t padded[8 * NOCK_SLACK];
    if (data.size <= (int64_t)sizeof padded - NOCK_SLACK) {
        memset(padded + data.size, 0, NOCK_SLACK);
        data = (nock_buffer){memcpy(padded, data.data, (size_t)data.size), data.size + NOCK_SLACK};
    }
    for (int64_t i = 0; rows && data.size > NEAREST_CACHES && i < count; i++)
        nock_prefetch(data.data + nock_load_offset(from.offsets, from_width, nock_max(rows[i], 0)));
    for (int64_t i = 0; i < count;) {
        int64_t before = head->data_size;
        i = copy_short_strings(head, &from, data, i, count);
        if (!nock_builder_charge(builder, head->data_size - before, err)) return false;
        for (int64_t stop = nock_min(i + SINGLY, count); i < stop; i++) {
            nock_extent string = pick_string(&from, i);
            if (!nock_builder_claim_data(builder, string.count, err)) return false;
            memcpy(head->data + head->data_size, data.data + string.start, (size_t)string.count);
            nock_builder_store(builder, head->length + i + 1, head->data_size += string.count);
        }
    }
    return true;
}

bool nock_put_valid_strings(nock_builder *builder, const nock_array *source, int64_t start,
                            int64_t count, nock_error *err) {
    const nock_builder_head *head = &builder->head;
    int64_t most = nock_range_covers(source, start, count).count;
    int64_t allowed =
        nock_min(head->most - head->data_size, builder->tree->limit - builder->tree->used);
    if (most > head->data_room - head->data_size && most <= allowed &&
        !nock_builder_grow_data(builder, most, err))
        return false;
    return source->type->width == 4 ? copy_at_width(builder, source, NULL, start, count, 4, err)
                                    : copy_at_width(builder, source, NULL, start, count, 8, err);
}

static bool store_fixed(nock_builder *builder, int64_t i, const nock_string_ref *value, bool blank,
                        nock_error *err) {
    int64_t width = builder->head.width;
    uint8_t *to = builder->head.values + i * width;
    if (blank)
        memset(to, 0, (size_t)width);
    else if (value->size == width)
        nock_copy_string(to, value);
    else
        return nock_builder_fail(builder, err, NOCK_INVALID,
                                 "a value of %lld bytes does not fit %s", (long long)value->size,
                                 nock_type_brief(builder->type).text);
    return true;
}

NOCK_NONNULL bool nock_put_string_rows(nock_builder *builder, const nock_array *source,
                                       const int64_t *rows, int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    bool unchecked = nock_id_is_text(type->id) && !nock_id_is_text(source->type->id);
    if (type->layout == NOCK_LAYOUT_BYTES && source->type->layout == NOCK_LAYOUT_BYTES &&
        !unchecked)
        return source->type->width == 4 ? copy_at_width(builder, source, rows, 0, count, 4, err)
                                        : copy_at_width(builder, source, rows, 0, count, 8, err);
    nock_string_ref values[NOCK_CHUNK];
    locate(source, rows, count, values);
    if (unchecked)
        for (int64_t i = 0; i < count; i++)
            if (!nock_utf8_valid(values[i].data, values[i].size))
                return nock_builder_fail(builder, err, NOCK_INVALID_UTF8,
                                         "the text is not valid UTF-8");
    if (type->layout == NOCK_LAYOUT_BYTES) return store_by_offsets(builder, values, count, err);
    if (type->layout == NOCK_LAYOUT_VIEW) return nock_put_views(builder, values, count, true, err);
    for (int64_t i = 0; i < count; i++)
        if (!store_fixed(builder, builder->head.length + i, &values[i], rows[i] < 0, err))
            return false;
    return true;
}

bool nock_put_string(nock_builder *builder, nock_bytes value, nock_error *err) {
    const uint8_t *data = value.size ? (const uint8_t *)value.data : nock_zeros;
    nock_string_ref one =
        ref_within(data, value.size, value.size ? data + value.size : data + NOCK_SLACK);
    if (builder->type->layout == NOCK_LAYOUT_BYTES) return store_by_offsets(builder, &one, 1, err);
    if (builder->type->layout == NOCK_LAYOUT_VIEW)
        return nock_put_views(builder, &one, 1, false, err);
    return store_fixed(builder, builder->head.length, &one, false, err);
}
