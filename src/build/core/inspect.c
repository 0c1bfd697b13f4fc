#include "build/core/inspect.h"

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
    /* Taking the next slot from this one, and not counting up, keeps the steps independent. */
    for (int64_t i = 0; i < count; i++) {
        int64_t slot = nock_load_int32(slots, i);
        gaps |= slot ^ next[codes[i]];
        next[codes[i]] = slot + 1;
    }
    for (int64_t i = 0; i < type->field_count; i++)
        ranges[i].count = next[type->codes[i]] - ranges[i].start;
    return !gaps;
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

bool nock_other_members_hold_filler(const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    for (int64_t member = 0; member < type->field_count; member++)
        for (int64_t i = start, stop = start + count; i < stop; i += 64)
            if (!holds_filler(array->children[member], &type->fields[member], i,
                              nock_other_members(array, member, i, nock_min(64, stop - i))))
                return false;
    return true;
}
