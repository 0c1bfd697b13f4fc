/* Appending a range of slots, or blanks, for each layout. Ranges that are laid out plainly are
 * copied a buffer at a time; any other is gathered row by row. */
#include "array/builder_state.h"
#include "array/canonical.h"

static bool gather_range(nock_builder *builder, const nock_array *source, int64_t start,
                         int64_t count, nock_error *err) {
    if (count > NOCK_CHUNK && !nock_builder_expect(builder, count, err)) return false;
    int64_t rows[NOCK_CHUNK];
    for (int64_t done = 0; done < count; done += NOCK_CHUNK) {
        int64_t size = nock_min(NOCK_CHUNK, count - done);
        for (int64_t i = 0; i < size; i++) rows[i] = start + done + i;
        if (!nock_put_rows(builder, source, rows, size, err)) return false;
    }
    return true;
}

static bool can_copy_buffers(const nock_builder *builder, const nock_array *source, int64_t start,
                             int64_t count) {
    const nock_type *type = builder->type, *from = source->type;
    if (type->layout != from->layout) return false;
    switch (type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_RUN_END: return true;
    case NOCK_LAYOUT_FIXED: return type->width == from->width;
    case NOCK_LAYOUT_DICTIONARY: return !builder->dictionary.map;
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_DENSE_UNION: return false;
    case NOCK_LAYOUT_SPARSE_UNION:
        return source->canonical || nock_other_members_hold_filler(source, start, count);
    case NOCK_LAYOUT_BYTES:
        if (nock_id_is_text(type->id) && !nock_id_is_text(from->id)) return false;
        break;
    case NOCK_LAYOUT_FIXED_LIST:
        if (type->list_size != from->list_size) return false;
        break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_STRUCT: break;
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
    for (; mask; mask &= mask - 1) memset(slots + __builtin_ctzll(mask) * width, 0, (size_t)width);
}

static void copy_slots(nock_builder *builder, const nock_array *source, int64_t start,
                       int64_t count) {
    int64_t width = builder->head.width;
    uint8_t *to = builder->head.values + builder->head.length * width;
    memcpy(to, nock_slot(source, start), (size_t)(count * width));
    if (!source->validity || source->canonical) return;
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

NOCK_INLINE void shift_offsets(uint8_t *restrict to, int width, const uint8_t *restrict from,
                               int from_width, int64_t count, int64_t shift) {
    for (int64_t i = 0; i < count; i++) {
        int64_t offset = nock_load_offset(from, from_width, i) + shift;
        if (width == 4)
            nock_store_int32(to, i, (int32_t)offset);
        else
            nock_store_int64(to, i, offset);
    }
}

/* Strings and lists: what they cover, then their offsets. */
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
        memcpy(head->data + end, source->buffers[2].data + first, (size_t)size);
        head->data_size += size;
    }
    uint8_t *to = head->values + (head->length + 1) * head->width;
    const uint8_t *from = nock_slot(source, start + 1);
    switch (head->width + source->type->width / 4) {
    case 5: shift_offsets(to, 4, from, 4, count, end - first); break;
    case 6: shift_offsets(to, 4, from, 8, count, end - first); break;
    case 9: shift_offsets(to, 8, from, 4, count, end - first); break;
    default: shift_offsets(to, 8, from, 8, count, end - first);
    }
    return true;
}

static bool copy_children(nock_builder *builder, const nock_array *source, int64_t start,
                          int64_t count, nock_error *err) {
    for (int64_t i = 0; i < builder->type->field_count; i++)
        if (!nock_put_range(&builder->children[i], source->children[i], start, count, err))
            return false;
    return true;
}

static bool copy_buffers(nock_builder *builder, const nock_array *source, int64_t start,
                         int64_t count, nock_error *err) {
    int64_t size = builder->type->list_size;
    switch (builder->type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_DENSE_UNION: break;
    case NOCK_LAYOUT_BITS: return copy_bits(builder, source, start, count, err);
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_DICTIONARY:
    case NOCK_LAYOUT_SPARSE_UNION:
        copy_slots(builder, source, start, count);
        return copy_children(builder, source, start, count, err);
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_LIST: return copy_covering(builder, source, start, count, err);
    case NOCK_LAYOUT_FIXED_LIST:
        return copy_children(builder, source, start * size, count * size, err);
    case NOCK_LAYOUT_STRUCT: return copy_children(builder, source, start, count, err);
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
    nock_bitmap_copy(builder->blocks[0]->data, first, source->validity, from, count);
    builder->null_count += nulls;
    return true;
}

bool nock_put_range(nock_builder *builder, const nock_array *source, int64_t start, int64_t count,
                    nock_error *err) {
    if (!count) return true;
    if (!can_copy_buffers(builder, source, start, count))
        return gather_range(builder, source, start, count, err);
    if (!nock_builder_claim(builder, count, err) ||
        !copy_buffers(builder, source, start, count, err))
        return false;
    builder->head.length += count;
    return !source->validity || copy_validity(builder, source, start, count, err);
}

int nock_blank_member(nock_builder *builder, int64_t blank, nock_error *err) {
    const nock_type *type = builder->type;
    for (int i = 0; blank == NOCK_ROW_NULL && i < type->field_count; i++)
        if (!type->fields[i].not_null) return i;
    if (type->field_count) return 0;
    nock_builder_fail(builder, err, NOCK_INVALID, "a union without members cannot hold a slot");
    return -1;
}

static bool blank_children(nock_builder *builder, int64_t count, nock_error *err) {
    for (int64_t i = 0; i < builder->type->field_count; i++)
        if (!nock_put_blanks(&builder->children[i], NOCK_ROW_FILLER, count, err)) return false;
    return true;
}

static bool blank_union(nock_builder *builder, int64_t blank, int64_t count, nock_error *err) {
    int member = nock_blank_member(builder, blank, err);
    if (member < 0) return false;
    nock_builder *chosen = &builder->children[member];
    for (int64_t i = 0; i < count; i++)
        if (!nock_builder_store_member(builder, builder->head.length + i, member,
                                       chosen->claimed + i, err))
            return false;
    bool dense = builder->type->layout == NOCK_LAYOUT_DENSE_UNION;
    for (int64_t i = 0; !dense && i < builder->type->field_count; i++)
        if (i != member && !nock_put_blanks(&builder->children[i], NOCK_ROW_FILLER, count, err))
            return false;
    if (!nock_put_blanks(chosen, blank, count, err)) return false;
    chosen->claimed = chosen->head.length;
    return true;
}

static bool blank_buffers(nock_builder *builder, int64_t blank, int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    nock_builder_head *head = &builder->head;
    switch (type->layout) {
    case NOCK_LAYOUT_NULL: break;
    case NOCK_LAYOUT_BITS:
        if (!nock_builder_own_bits(builder, 1, err)) return false;
        nock_bitmap_fill(head->values, head->length, count, false);
        break;
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_DICTIONARY:
        memset(head->values + head->length * head->width, 0, (size_t)(count * head->width));
        break;
    case NOCK_LAYOUT_BYTES:
        for (int64_t i = 1; i <= count; i++)
            nock_builder_store(builder, head->length + i, head->data_size);
        break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW: {
        nock_extent empty = {nock_builder_covered(builder, head->length), 0};
        for (int64_t i = 0; i < count; i++)
            nock_builder_store_list(builder, head->length + i, empty);
        break;
    }
    case NOCK_LAYOUT_FIXED_LIST:
        return blank_children(builder, nock_product(count, type->list_size), err);
    case NOCK_LAYOUT_STRUCT: return blank_children(builder, count, err);
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return blank_union(builder, blank, count, err);
    case NOCK_LAYOUT_RUN_END: return nock_put_run(builder, NULL, blank, count, err);
    }
    return true;
}

bool nock_put_blanks(nock_builder *builder, int64_t blank, int64_t count, nock_error *err) {
    if (!count) return true;
    if (!nock_builder_claim(builder, count, err) || !blank_buffers(builder, blank, count, err))
        return false;
    int64_t first = builder->head.length;
    builder->head.length += count;
    if (!nock_builder_has_bitmap(builder) ||
        (blank == NOCK_ROW_FILLER && !nock_filler_is_null(builder)))
        return true;
    if (!nock_builder_own_bits(builder, 0, err)) return false;
    nock_bitmap_fill(builder->blocks[0]->data, first, count, false);
    builder->null_count += count;
    return true;
}

bool nock_put_value(nock_builder *builder, nock_bytes value, nock_error *err) {
    nock_layout layout = builder->type->layout;
    int64_t length = builder->head.length;
    bool done = nock_builder_claim(builder, 1, err);
    if (!done) return false;
    if (layout == NOCK_LAYOUT_DICTIONARY) {
        done = nock_put_entry(builder, NULL, value, err);
    } else if (layout == NOCK_LAYOUT_RUN_END) {
        done = nock_put_run_value(builder, value, err);
    } else if (layout == NOCK_LAYOUT_BITS) {
        done = nock_builder_own_bits(builder, 1, err);
        if (done) nock_bitmap_set(builder->head.values, length, *value.data);
    } else {
        done = nock_put_string(builder, value, err);
    }
    if (done) builder->head.length = length + 1;
    return done;
}
