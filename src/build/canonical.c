/* Telling whether slots are canonical already, and measuring them. */
#include "build/canonical.h"

#include "build/builder_state.h"
#include "simd/kernels.h"

static bool all_zero(const uint8_t *bytes, int64_t size) {
    uint8_t seen = 0;
    for (int64_t i = 0; i < size; i++) seen |= bytes[i];
    return !seen;
}

NOCK_INLINE bool zero_at_width(const uint8_t *slots, uint64_t mask, int width) {
    uint64_t seen = 0;
    for (; mask; mask &= mask - 1) {
        uint64_t words[2] = {0, 0};
        memcpy(words, slots + (int64_t)nock_trailing_zeros(mask) * width, (size_t)width);
        seen |= words[0] | words[1];
    }
    return !seen;
}

static bool slots_are_zero(const nock_array *array, int64_t start, uint64_t mask) {
    const uint8_t *slots = nock_slot(array, start);
    int64_t width = array->type->width;
    if (mask == UINT64_MAX) return all_zero(slots, 64 * width);
    switch (width) {
    case 1: return zero_at_width(slots, mask, 1);
    case 2: return zero_at_width(slots, mask, 2);
    case 4: return zero_at_width(slots, mask, 4);
    case 8: return zero_at_width(slots, mask, 8);
    case 16: return zero_at_width(slots, mask, 16);
    default:
        for (; mask; mask &= mask - 1)
            if (!all_zero(slots + nock_trailing_zeros(mask) * width, width)) return false;
        return true;
    }
}

static bool slots_are_empty(const nock_array *array, int64_t start, uint64_t mask) {
    int64_t seen = 0;
    for (; mask; mask &= mask - 1) {
        int64_t i = start + nock_trailing_zeros(mask);
        seen |= nock_offset_at(array, i + 1) ^ nock_offset_at(array, i);
    }
    return !seen;
}

static uint64_t masked_bits(const uint8_t *bits, int64_t start, uint64_t mask) {
    return nock_bitmap_word(bits, start, 64 - nock_leading_zeros(mask)) & mask;
}

/* Whether the slots that `mask` picks, from `start` on, hold the filler of `field`. */
static bool holds_filler(const nock_array *array, const nock_field *field, int64_t start,
                         uint64_t mask);

static bool children_hold_filler(const nock_array *array, int64_t start, uint64_t mask) {
    const nock_type *type = array->type;
    if (type->layout == NOCK_LAYOUT_STRUCT) {
        for (int64_t i = 0; i < type->field_count; i++)
            if (!holds_filler(array->children[i], &type->fields[i], start, mask)) return false;
        return true;
    }
    if (type->fields->type->id == NOCK_NULL) return true;
    for (; mask; mask &= mask - 1) {
        nock_extent list = nock_list_at(array, start + nock_trailing_zeros(mask));
        for (int64_t i = 0; i < list.count; i += 64)
            if (!holds_filler(array->children[0], type->fields, list.start + i,
                              nock_low_bits(nock_min(64, list.count - i))))
                return false;
    }
    return true;
}

/* For the layouts whose slots are looked at one by one. */
static bool slot_holds_filler(const nock_array *array, int64_t i) {
    const nock_type *type = array->type;
    if (type->layout == NOCK_LAYOUT_LIST_VIEW) return !nock_list_at(array, i).count;
    if (type->layout == NOCK_LAYOUT_RUN_END)
        return holds_filler(array->children[1], &type->fields[1], nock_run_at(array, i), 1);
    return nock_member_at(array, i) == 0 &&
           holds_filler(array->children[0], type->fields, nock_member_slot(array, i), 1);
}

/* Whether the slots are as a null or a filler leaves them, their own validity aside. */
static bool slots_are_blank(const nock_array *array, int64_t start, uint64_t mask) {
    switch (array->type->layout) {
    case NOCK_LAYOUT_NULL: break;
    case NOCK_LAYOUT_BITS: return !masked_bits(array->buffers[1].data, array->offset + start, mask);
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_DICTIONARY: return slots_are_zero(array, start, mask);
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_LIST: return slots_are_empty(array, start, mask);
    case NOCK_LAYOUT_FIXED_LIST:
    case NOCK_LAYOUT_STRUCT: return children_hold_filler(array, start, mask);
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION:
    case NOCK_LAYOUT_RUN_END:
        for (; mask; mask &= mask - 1)
            if (!slot_holds_filler(array, start + nock_trailing_zeros(mask))) return false;
    }
    return true;
}

static bool holds_filler(const nock_array *array, const nock_field *field, int64_t start,
                         uint64_t mask) {
    if (!mask) return true;
    if (nock_layouts[array->type->layout].roles[0] == NOCK_ROLE_BITS) {
        uint64_t valid =
            array->validity ? masked_bits(array->validity, array->offset + start, mask) : mask;
        if (!field->not_null || array->type->values) return !valid;
        if (valid != mask) return false;
    }
    return slots_are_blank(array, start, mask);
}

/* Where nulls are many, reading every slot with vectors beats visiting each null. */
static bool many_nulls_are_blank(const nock_array *array, int64_t start, int64_t count) {
    enum { BLOCK = 4096 };
    uint64_t nulls[BLOCK / 64];
    int width = array->type->width;
    bool covering = nock_layouts[array->type->layout].roles[1] == NOCK_ROLE_OFFSETS;
    for (int64_t first = start, stop = start + count; first < stop; first += BLOCK) {
        int64_t size = nock_min(BLOCK, stop - first);
        for (int64_t i = 0; i < size; i += 64)
            nulls[i >> 6] = nock_null_word(array, first + i, nock_min(64, size - i));
        nock_slots slots = {nock_slot(array, first), size, width, (const uint8_t *)nulls, 0};
        if ((covering ? nock_simd()->find_unequal(&slots, slots.values + width, 0)
                      : nock_simd()->find_above(&slots, 0)) < size)
            return false;
    }
    return true;
}

bool nock_nulls_are_blank(const nock_array *array, int64_t start, int64_t count) {
    if (!array->validity || array->canonical) return true;
    const nock_type *type = array->type;
    if (count > 256 && array->null_count > array->length / 32 && type->width == type->alignment &&
        type->layout != NOCK_LAYOUT_LIST_VIEW)
        return many_nulls_are_blank(array, start, count);
    for (int64_t i = start, stop = start + count; i < stop; i += 64) {
        uint64_t nulls = nock_null_word(array, i, nock_min(64, stop - i));
        if (nulls && !slots_are_blank(array, i, nulls)) return false;
    }
    return true;
}

/* Long values are not looked into, so only a builder's own array passes with them. */
static bool views_are_canonical(const nock_array *array) {
    if (array->variadic_count > 1) return false;
    uint64_t offset = 0, wrong = 0;
    for (int64_t i = 0; i < array->length; i++) {
        const nock_view *view = nock_view_at(array, i);
        uint64_t size = (uint32_t)view->size, outside = -(uint64_t)(size > NOCK_VIEW_INLINE);
        wrong |= outside & ((nock_load_uint64(view, 1) ^ offset << 32) |
                            (uint64_t)(size > NOCK_SHARED_VIEW_BYTES));
        offset += size & outside;
        if ((i & 1023) == 1023 && wrong) break;
    }
    if (wrong || offset > INT32_MAX) return false;
    return array->variadic_count ? offset && (int64_t)offset == array->variadic->size : !offset;
}

static bool is_canonical_whole(const nock_array *array, int64_t length) {
    return array->length == length && nock_is_canonical(array, 0, length);
}

static bool list_views_are_canonical(const nock_array *array) {
    int64_t next = 0;
    for (int64_t i = 0; i < array->length; i++) {
        nock_extent list = nock_list_at(array, i);
        if (list.start != next) return false;
        next += list.count;
    }
    return is_canonical_whole(array->children[0], next);
}

bool nock_find_member_ranges(const nock_array *array, int64_t start, int64_t count,
                             nock_extent ranges[128]) {
    const nock_type *type = array->type;
    const uint8_t *codes = nock_slot(array, start);
    const uint8_t *slots = array->buffers[2].data + (array->offset + start) * 4;
    int64_t next[128], gaps = 0;
    for (int64_t i = 0; i < type->field_count; i++) {
        const uint8_t *first = memchr(codes, type->codes[i], (size_t)count);
        next[type->codes[i]] = ranges[i].start = first ? nock_load_int32(slots, first - codes) : 0;
    }
    for (int64_t i = 0; i < count; i++) gaps |= nock_load_int32(slots, i) ^ next[codes[i]]++;
    for (int64_t i = 0; i < type->field_count; i++)
        ranges[i].count = next[type->codes[i]] - ranges[i].start;
    return !gaps;
}

static bool dense_union_is_canonical(const nock_array *array) {
    nock_extent ranges[128];
    int64_t stored = 0;
    for (int64_t i = 0; i < array->type->field_count; i++)
        stored = nock_sum(stored, array->children[i]->length);
    if (stored != array->length || !nock_find_member_ranges(array, 0, array->length, ranges))
        return false;
    for (int64_t i = 0; i < array->type->field_count; i++)
        if (ranges[i].start || !is_canonical_whole(array->children[i], ranges[i].count))
            return false;
    return true;
}

uint64_t nock_other_members(const nock_array *array, int64_t member, int64_t start, int64_t count) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const uint8_t *codes = nock_slot(array, start);
    uint64_t code = (uint8_t)array->type->codes[member], others = 0;
    int64_t i = 0;
    /* Codes are below 128, so adding 127 sets the top bit of each byte that differs. The product
     * moves those eight bits into the top byte. */
    for (; i + 8 <= count; i += 8) {
        uint64_t tops = ((nock_load_uint64(codes + i, 0) ^ code * ones) + 127 * ones) >> 7 & ones;
        others |= tops * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    for (; i < count; i++) others |= (uint64_t)(codes[i] != code) << i;
    return others;
}

static bool other_members_hold_filler(const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    for (int64_t member = 0; member < type->field_count; member++)
        for (int64_t i = start, stop = start + count; i < stop; i += 64)
            if (!holds_filler(array->children[member], &type->fields[member], i,
                              nock_other_members(array, member, i, nock_min(64, stop - i))))
                return false;
    return true;
}

static bool runs_are_canonical(const nock_array *array) {
    const nock_array *values = array->children[1];
    int64_t runs = array->children[0]->length;
    if (array->offset || (runs ? nock_run_end(array, runs - 1) : 0) != array->length ||
        !is_canonical_whole(values, runs))
        return false;
    for (int64_t i = 1; i < runs; i++)
        if (nock_slots_same(values, i - 1, values, i)) return false;
    return true;
}

static bool layout_is_canonical(const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    bool whole = count == array->length;
    switch (type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_DICTIONARY: break;
    case NOCK_LAYOUT_VIEW: return whole && views_are_canonical(array);
    case NOCK_LAYOUT_LIST_VIEW: return whole && list_views_are_canonical(array);
    case NOCK_LAYOUT_DENSE_UNION: return whole && dense_union_is_canonical(array);
    case NOCK_LAYOUT_RUN_END: return whole && runs_are_canonical(array);
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_FIXED_LIST: {
        nock_extent elements = nock_range_covers(array, start, count);
        return nock_is_canonical(array->children[0], elements.start, elements.count);
    }
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_STRUCT:
        if (type->members && !other_members_hold_filler(array, start, count)) return false;
        for (int64_t i = 0; i < type->field_count; i++)
            if (!nock_is_canonical(array->children[i], start, count)) return false;
    }
    return true;
}

bool nock_is_canonical(const nock_array *array, int64_t start, int64_t count) {
    if (array->canonical && count == array->length) return true;
    return nock_nulls_are_blank(array, start, count) && layout_is_canonical(array, start, count);
}

nock_array *nock_canonical_copy(const nock_array *array, int64_t start, int64_t count,
                                int64_t byte_limit, nock_error *err) {
    nock_builder *builder = nock_builder_create(array->type, err);
    if (!builder) return NULL;
    nock_builder_set_limit(builder, byte_limit);
    nock_builder_append_range(builder, array, start, count, err);
    nock_array *copy = nock_builder_seal(builder, err);
    nock_builder_release(builder);
    return copy;
}

int64_t nock_slot_size(const nock_type *type) {
    return nock_buffer_need(type, 1, 1) - nock_buffer_need(type, 1, 0) +
           nock_buffer_need(type, 2, 1);
}

int64_t nock_least_size(const nock_type *type) {
    int64_t size = 0;
    for (int64_t i = 0; nock_layouts[type->layout].aligned && i < type->field_count; i++)
        size = nock_sum(size, nock_least_size(type->fields[i].type));
    if (type->layout == NOCK_LAYOUT_FIXED_LIST) size = nock_product(size, type->list_size);
    return nock_sum(size, nock_slot_size(type));
}

static int64_t view_data_size(const nock_array *array, int64_t start, int64_t count) {
    int64_t size = 0;
    if (array->canonical && count == array->length) {
        for (int32_t i = 0; i < array->variadic_count; i++) size += array->variadic[i].size;
        return size;
    }
    for (int64_t i = start; array->variadic_count && i < start + count; i++) {
        int64_t own = nock_view_at(array, i)->size;
        size =
            nock_sum(size, own & -(int64_t)((own > NOCK_VIEW_INLINE) & nock_bit_valid(array, i)));
    }
    return size;
}

int64_t nock_canonical_size(const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    int64_t size = nock_product(count, nock_slot_size(type));
    if (type->layout == NOCK_LAYOUT_BYTES)
        return size + nock_range_covers(array, start, count).count;
    if (type->layout == NOCK_LAYOUT_VIEW)
        return nock_sum(size, view_data_size(array, start, count));
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_extent part = {0, array->children[i]->length};
        if (type->layout == NOCK_LAYOUT_LIST || type->layout == NOCK_LAYOUT_FIXED_LIST)
            part = nock_range_covers(array, start, count);
        else if (nock_layouts[type->layout].aligned)
            part = (nock_extent){start, count};
        size = nock_sum(size, nock_canonical_size(array->children[i], part.start, part.count));
    }
    return size;
}
