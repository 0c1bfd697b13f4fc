/* Appending a range of slots, for each layout. Ranges that are laid out plainly are
 * copied a buffer at a time; any other is gathered row by row. */
#include "array/offsets.h"
#include "array/slots.h"
#include "build/core/inspect.h"
#include "build/core/put.h"
#include "build/core/views.h"

enum { HIDING_ROWS = 4096, LONG_RANGE_BYTES = 16 << 10 };

static bool goes_past_caches(const nock_builder *builder, int64_t size) {
    return size >= LONG_RANGE_BYTES && builder->tree->outgrows_caches &&
           nock_simd()->copy_past_caches;
}

static void copy_bytes(const nock_builder *builder, uint8_t *to, const uint8_t *from,
                       int64_t size) {
    if (goes_past_caches(builder, size))
        nock_simd()->copy_past_caches(to, from, size, 8, 0);
    else
        memcpy(to, from, (size_t)size);
}

/* `hidden`, unless it is NULL, has a bit for each row that becomes filler. */
static bool gather_range(nock_builder *builder, const nock_array *source, int64_t start,
                         int64_t count, const uint64_t *hidden, nock_error *err) {
    if (count > NOCK_CHUNK && !nock_builder_make_room(builder, count, err)) return false;
    int64_t rows[NOCK_CHUNK];
    for (int64_t done = 0; done < count; done += NOCK_CHUNK) {
        int64_t size = nock_min(NOCK_CHUNK, count - done);
        for (int64_t i = 0; i < size; i++) rows[i] = start + done + i;
        if (hidden) nock_blank_rows(rows, size, hidden + done / 64, NOCK_ROW_FILLER);
        if (!nock_put_rows(builder, source, rows, size, err)) return false;
    }
    return true;
}

/* Copies a range with filler in place of the hidden rows. Where filler is a null, that is a plain
 * copy of the source with more nulls. */
static bool put_hiding(nock_builder *builder, const nock_array *source, int64_t start,
                       int64_t count, const uint64_t *hidden, nock_error *err) {
    nock_layout layout = source->type->layout;
    if (!nock_filler_is_null(builder) ||
        (layout != NOCK_LAYOUT_FIXED && layout != NOCK_LAYOUT_BYTES && layout != NOCK_LAYOUT_LIST &&
         layout != NOCK_LAYOUT_DICTIONARY))
        return gather_range(builder, source, start, count, hidden, err);
    uint64_t valid[HIDING_ROWS / 64];
    for (int64_t i = 0; i < count; i += 64)
        valid[i >> 6] =
            nock_valid_word(source, start + i, nock_min(64, count - i)) & ~hidden[i >> 6];
    nock_array part = *source;
    part.offset = 0;
    part.length = count;
    part.canonical = false;
    part.buffers[0] = (nock_buffer){(const uint8_t *)valid, nock_bitmap_size(count)};
    part.buffers[1] =
        (nock_buffer){nock_slot(source, start), nock_buffer_need(part.type, 1, count)};
    nock_array_count_nulls(&part);
    return nock_put_range(builder, &part, 0, count, err);
}

/* Copies the children of a struct or sparse union, with filler under nulls and in the members that
 * are not selected. */
static bool hide_in_children(nock_builder *builder, const nock_array *source, int64_t start,
                             int64_t count, nock_error *err) {
    uint64_t hidden[HIDING_ROWS / 64];
    for (int64_t k = 0; k < builder->type->field_count; k++) {
        nock_builder *child = &builder->children[k];
        if (!nock_builder_make_room(child, count, err)) return false;
        for (int64_t first = start, stop = start + count; first < stop; first += HIDING_ROWS) {
            int64_t size = nock_min(HIDING_ROWS, stop - first);
            for (int64_t i = 0; i < size; i += 64) {
                int64_t bits = nock_min(64, size - i);
                hidden[i >> 6] = source->type->members
                                     ? nock_other_members(source, k, first + i, bits)
                                     : nock_null_word(source, first + i, bits);
            }
            if (!put_hiding(child, source->children[k], first, size, hidden, err)) return false;
        }
    }
    return true;
}

static bool put_dense_union(nock_builder *builder, const nock_array *source, int64_t start,
                            int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    nock_extent ranges[128];
    if (!nock_find_member_ranges(source, start, count, ranges))
        return gather_range(builder, source, start, count, NULL, err);
    if (!nock_builder_claim(builder, count, err)) return false;
    uint32_t shifts[128];
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_builder *member = &builder->children[i];
        if (ranges[i].count > INT32_MAX + INT64_C(1) - member->claimed)
            return nock_builder_fail_offsets(builder, err);
        if (!nock_put_range(member, source->children[i], ranges[i].start, ranges[i].count, err))
            return false;
        shifts[type->codes[i]] = (uint32_t)(member->claimed - ranges[i].start);
    }
    const uint8_t *codes = nock_slot(source, start);
    const uint8_t *slots = source->buffers[2].data + (source->offset + start) * 4;
    uint8_t *to = builder->head.data + builder->head.length * 4;
    for (int64_t i = 0; i < count; i++)
        nock_store_uint32(to, i, nock_load_uint32(slots, i) + shifts[codes[i]]);
    memcpy(builder->head.values + builder->head.length, codes, (size_t)count);
    for (int64_t i = 0; i < type->field_count; i++) builder->children[i].claimed += ranges[i].count;
    builder->head.length += count;
    return true;
}

static bool can_copy_buffers(const nock_builder *builder, const nock_array *source, int64_t start,
                             int64_t count) {
    const nock_type *type = builder->type, *from = source->type;
    if (type->layout != from->layout) return false;
    switch (type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_STRUCT:
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_RUN_END: return true;
    case NOCK_LAYOUT_FIXED: return type->width == from->width;
    case NOCK_LAYOUT_DICTIONARY: return !builder->dictionary.map;
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_DENSE_UNION: return false;
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_BYTES: return !nock_id_is_text(type->id) || nock_id_is_text(from->id);
    case NOCK_LAYOUT_FIXED_LIST:
        if (type->list_size != from->list_size) return false;
        break;
    case NOCK_LAYOUT_LIST: break;
    }
    return !source->validity || nock_nulls_are_blank(source, start, count);
}

static bool copy_bits(nock_builder *builder, const nock_array *source, int64_t start, int64_t count,
                      nock_error *err) {
    if (!nock_builder_own_bits(builder, 1, err)) return false;
    const uint8_t *from = source->buffers[1].data;
    int64_t length = builder->head.length, first = source->offset + start;
    if (!source->validity) {
        nock_bitmap_copy(builder->head.values, length, from, first, count);
        return true;
    }
    for (int64_t i = 0; i < count; i += 64) {
        int64_t size = nock_min(64, count - i);
        uint64_t word = nock_bitmap_word(from, first + i, size) &
                        nock_bitmap_word(source->validity, first + i, size);
        nock_bitmap_copy(builder->head.values, length + i, (const uint8_t *)&word, 0, size);
    }
    return true;
}

NOCK_INLINE void zero_slots(uint8_t *slots, uint64_t mask, int64_t width) {
    for (; mask; mask &= mask - 1)
        memset(slots + nock_trailing_zeros(mask) * width, 0, (size_t)width);
}

static void copy_slots(nock_builder *builder, const nock_array *source, int64_t start,
                       int64_t count) {
    int64_t width = builder->head.width;
    uint8_t *to = builder->head.values + builder->head.length * width;
    if (!source->validity || source->canonical ||
        (goes_past_caches(builder, count * width) && nock_nulls_are_blank(source, start, count))) {
        copy_bytes(builder, to, nock_slot(source, start), count * width);
        return;
    }
    memcpy(to, nock_slot(source, start), (size_t)(count * width));
    for (int64_t i = 0; i < count; i += 64) {
        uint64_t nulls = nock_null_word(source, start + i, nock_min(64, count - i));
        switch (width) {
        case 1: zero_slots(to + i, nulls, 1); break;
        case 2: zero_slots(to + i * 2, nulls, 2); break;
        case 4: zero_slots(to + i * 4, nulls, 4); break;
        case 8: zero_slots(to + i * 8, nulls, 8); break;
        case 16: zero_slots(to + i * 16, nulls, 16); break;
        default: zero_slots(to + i * width, nulls, width);
        }
    }
}

/* Copies the bytes or elements that strings or lists cover, and then their offsets. */
static bool copy_covering(nock_builder *builder, const nock_array *source, int64_t start,
                          int64_t count, nock_error *err) {
    nock_builder_head *head = &builder->head;
    int64_t first = nock_offset_at(source, start);
    int64_t size = nock_offset_at(source, start + count) - first;
    int64_t end = builder->children ? builder->children->head.length : head->data_size;
    if (size > head->most - end) return nock_builder_fail_offsets(builder, err);
    if (builder->children) {
        if (!nock_put_range(builder->children, source->children[0], first, size, err)) return false;
    } else if (size) {
        if (!nock_builder_claim_data(builder, size, err)) return false;
        copy_bytes(builder, head->data + end, source->buffers[2].data + first, size);
        head->data_size += size;
    }
    uint8_t *to = head->values + (head->length + 1) * head->width;
    const uint8_t *from = nock_slot(source, start + 1);
    int width = (int)head->width;
    if (width == source->type->width && goes_past_caches(builder, count * width))
        nock_simd()->copy_past_caches(to, from, count * width, width, end - first);
    else
        nock_rebase_offsets(to, width, from, source->type->width, count, end - first);
    return true;
}

/* Most columns are of fixed width without nulls. For a few rows, going through nock_put_range()
 * would cost more than the copy, so such columns are copied here. */
static bool copy_children(nock_builder *builder, const nock_array *source, int64_t start,
                          int64_t count, nock_error *err) {
    for (int64_t i = 0; i < builder->type->field_count; i++) {
        nock_builder *child = &builder->children[i];
        const nock_array *column = source->children[i];
        if (column->type->layout != NOCK_LAYOUT_FIXED || column->validity ||
            column->type != child->type) {
            if (!nock_put_range(child, column, start, count, err)) return false;
        } else if (count) {
            if (!nock_builder_claim(child, count, err)) return false;
            int64_t width = child->head.width;
            copy_bytes(child, child->head.values + child->head.length * width,
                       nock_slot(column, start), count * width);
            child->head.length += count;
        }
    }
    return true;
}

static bool copy_buffers(nock_builder *builder, const nock_array *source, int64_t start,
                         int64_t count, nock_error *err) {
    int64_t size = builder->type->list_size;
    switch (builder->type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_DENSE_UNION: break;
    case NOCK_LAYOUT_BITS: return copy_bits(builder, source, start, count, err);
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_DICTIONARY: copy_slots(builder, source, start, count); break;
    case NOCK_LAYOUT_VIEW:
        if (!builder->tree->borrows_views)
            return nock_put_view_range(builder, source, start, count, err);
        copy_slots(builder, source, start, count);
        nock_rebase_views(builder, count);
        break;
    case NOCK_LAYOUT_BYTES:
        if (source->validity && !nock_nulls_are_blank(source, start, count))
            return nock_put_valid_strings(builder, source, start, count, err);
        return copy_covering(builder, source, start, count, err);
    case NOCK_LAYOUT_LIST: return copy_covering(builder, source, start, count, err);
    case NOCK_LAYOUT_FIXED_LIST:
        return copy_children(builder, source, start * size, count * size, err);
    case NOCK_LAYOUT_SPARSE_UNION:
        copy_slots(builder, source, start, count);
        return (source->canonical ? copy_children : hide_in_children)(builder, source, start, count,
                                                                      err);
    case NOCK_LAYOUT_STRUCT:
        if (source->validity && !nock_nulls_are_blank(source, start, count))
            return hide_in_children(builder, source, start, count, err);
        return copy_children(builder, source, start, count, err);
    case NOCK_LAYOUT_RUN_END: return nock_put_runs(builder, source, NULL, start, count, err);
    }
    return true;
}

static bool copy_validity(nock_builder *builder, const nock_array *source, int64_t start,
                          int64_t count, nock_error *err) {
    int64_t first = builder->head.length - count, from = source->offset + start;
    if (count <= 64)
        return nock_builder_mark_nulls(builder, first, nock_null_word(source, start, count), err);
    int64_t nulls = count == source->length
                        ? source->null_count
                        : count - nock_bitmap_count(source->validity, from, count);
    if (!nulls) return true;
    if (!nock_builder_own_bits(builder, 0, err)) return false;
    nock_bitmap_copy(builder->allocations[0]->data, first, source->validity, from, count);
    builder->null_count += nulls;
    return true;
}

bool nock_put_range(nock_builder *builder, const nock_array *source, int64_t start, int64_t count,
                    nock_error *err) {
    if (!count) return true;
    if (builder->type->layout == NOCK_LAYOUT_DENSE_UNION)
        return put_dense_union(builder, source, start, count, err);
    if (!can_copy_buffers(builder, source, start, count))
        return gather_range(builder, source, start, count, NULL, err);
    if (!nock_builder_claim(builder, count, err) ||
        !copy_buffers(builder, source, start, count, err))
        return false;
    builder->head.length += count;
    return !source->validity || copy_validity(builder, source, start, count, err);
}
