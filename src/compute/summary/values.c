#include "compute/summary/values.h"

#include "type/leaf.h"

#include <math.h>

nock_value_form nock_value_form_of(const nock_type *type) {
    nock_type_id id = type->id;
    if (nock_id_is_float(id)) return NOCK_FORM_FLOATS;
    if (id == NOCK_DECIMAL128 || id == NOCK_DECIMAL256) return NOCK_FORM_WIDE;
    if (id == NOCK_BOOL || nock_stores_integer(id)) return NOCK_FORM_INTEGERS;
    return id > NOCK_INTERVAL_MONTHS && id <= NOCK_FIXED_SIZE_BINARY ? NOCK_FORM_BYTES
                                                                     : NOCK_FORM_NESTED;
}

/* A two's complement integer of `count` limbs, the lowest first, to about a double's precision. */
static double limbs_value(const void *limbs, int count) {
    uint64_t sign = nock_load_int64(limbs, count - 1) < 0 ? UINT64_MAX : 0;
    double size = 0;
    for (int i = count - 1; i >= 0; i--)
        size = size * 0x1p64 + (double)(nock_load_uint64(limbs, i) ^ sign);
    return sign ? -(size + 1) : size;
}

/* The plain type that is loaded in the same way. */
static nock_type_id stored_id(const nock_type *type) {
    if (type->id <= NOCK_FLOAT64 || type->width > 8) return type->id;
    return type->width == 4 ? NOCK_INT32 : NOCK_INT64;
}

NOCK_INLINE double load_float(const uint8_t *data, int64_t i, nock_type_id id) {
    if (id == NOCK_FLOAT16) return nock_float16_value(nock_load_uint16(data, i));
    return id == NOCK_FLOAT32 ? nock_load_float32(data, i) : nock_load_float64(data, i);
}

NOCK_INLINE int64_t load_word(const uint8_t *data, int64_t i, nock_type_id id) {
    switch (id) {
    case NOCK_BOOL: return data[i >> 3] >> (i & 7) & 1;
    case NOCK_INT8: return ((const int8_t *)data)[i];
    case NOCK_INT16: return nock_load_int16(data, i);
    case NOCK_INT32: return nock_load_int32(data, i);
    case NOCK_INT64: return nock_load_int64(data, i);
    case NOCK_UINT8: return data[i];
    case NOCK_UINT16: return nock_load_uint16(data, i);
    case NOCK_UINT32: return nock_load_uint32(data, i);
    case NOCK_UINT64: return nock_load_int64(data, i) ^ INT64_MIN;
    case NOCK_DECIMAL128: return nock_load_int64(data, 2 * i);
    case NOCK_DECIMAL256: return nock_load_int64(data, 4 * i);
    default: {
        double value = load_float(data, i, id);
        return nock_flip_negative(nock_load_int64(&value, 0));
    }
    }
}

/* `bytes` can be read for 8 bytes, whatever `size` is. */
NOCK_INLINE int64_t word_of_bytes(const void *bytes, int64_t size) {
    static const uint64_t masks[NOCK_LONG_BYTES + 1] = {0,
                                                        0xFF,
                                                        0xFFFF,
                                                        0xFFFFFF,
                                                        0xFFFFFFFF,
                                                        0xFFFFFFFFFF,
                                                        0xFFFFFFFFFFFF,
                                                        0xFFFFFFFFFFFFFF,
                                                        0xFFFFFFFFFFFFFF};
    size = nock_min(size, NOCK_LONG_BYTES);
    return ((int64_t)nock_swap64(nock_load_uint64(bytes, 0) & masks[size]) | size) ^ INT64_MIN;
}

static NOCK_NOINLINE int64_t word_of_last_bytes(nock_bytes bytes) {
    uint8_t padded[NOCK_LONG_BYTES] = {0};
    if (bytes.size) memcpy(padded, bytes.data, (size_t)nock_min(bytes.size, NOCK_LONG_BYTES));
    return word_of_bytes(padded, bytes.size);
}

int64_t nock_word_at(const nock_array *array, int64_t slot) {
    if (nock_value_form_of(array->type) == NOCK_FORM_BYTES)
        return word_of_last_bytes(nock_bytes_at(array, slot));
    return load_word(array->buffers[1].data, array->offset + slot, stored_id(array->type));
}

/* Returns whether the words hold the whole values. */
NOCK_INLINE bool load_words_as(nock_loaded *restrict values, nock_type_id id) {
    nock_picks picks = values->picks;
    const uint8_t *data = picks.array->buffers[1].data;
    int64_t offset = picks.array->offset;
    int wide = id == NOCK_DECIMAL128 ? 16 : id == NOCK_DECIMAL256 ? 32 : 0;
    uint64_t upper_limbs = 0;
    for (int64_t i = 0; i < picks.count; i++) {
        int64_t at = offset + nock_picked_slot(&picks, i);
        values->words[i] = load_word(data, at, id);
        if (nock_id_is_float(id)) values->floats[i] = load_float(data, at, id);
        if (wide) upper_limbs |= nock_upper_limbs(data + at * wide, wide);
    }
    return !upper_limbs;
}

static bool load_words(nock_loaded *values) {
    switch (stored_id(values->picks.array->type)) {
    case NOCK_BOOL: return load_words_as(values, NOCK_BOOL);
    case NOCK_INT8: return load_words_as(values, NOCK_INT8);
    case NOCK_INT16: return load_words_as(values, NOCK_INT16);
    case NOCK_INT32: return load_words_as(values, NOCK_INT32);
    case NOCK_UINT8: return load_words_as(values, NOCK_UINT8);
    case NOCK_UINT16: return load_words_as(values, NOCK_UINT16);
    case NOCK_UINT32: return load_words_as(values, NOCK_UINT32);
    case NOCK_UINT64: return load_words_as(values, NOCK_UINT64);
    case NOCK_FLOAT16: return load_words_as(values, NOCK_FLOAT16);
    case NOCK_FLOAT32: return load_words_as(values, NOCK_FLOAT32);
    case NOCK_FLOAT64: return load_words_as(values, NOCK_FLOAT64);
    case NOCK_DECIMAL128: return load_words_as(values, NOCK_DECIMAL128);
    case NOCK_DECIMAL256: return load_words_as(values, NOCK_DECIMAL256);
    default: return load_words_as(values, NOCK_INT64);
    }
}

/* NaN has the least and the greatest words, so the bounds show whether there is any. */
static void set_nan_apart(nock_loaded *values) {
    values->has_nan = isnan(nock_float_of_word(values->totals.least)) ||
                      isnan(nock_float_of_word(values->totals.greatest));
    if (!values->has_nan) return;
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (int64_t i = 0; i < values->picks.count; i++) {
        if (isnan(values->floats[i])) {
            values->words[i] = NOCK_NAN_WORD;
        } else {
            least = nock_min(least, values->words[i]);
            greatest = nock_max(greatest, values->words[i]);
        }
    }
    values->totals.least = least;
    values->totals.greatest = greatest;
}

static void load_wide(nock_loaded *values) {
    const nock_picks *picks = &values->picks;
    for (int64_t i = 0; i < picks->count; i++)
        values->floats[i] = limbs_value(nock_slot(picks->array, nock_picked_slot(picks, i)),
                                        picks->array->type->width / 8);
}

/* Reads on behind a short value wherever its buffer does, as a view always does. `width` is that
 * of the offsets. */
NOCK_INLINE void load_bytes_as(nock_loaded *restrict values, nock_layout layout, int width) {
    nock_picks picks = values->picks;
    const nock_array array = *picks.array;
    nock_buffer buffer = array.buffers[layout == NOCK_LAYOUT_BYTES ? 2 : 1];
    int64_t last_start = buffer.size - NOCK_LONG_BYTES, fixed_size = array.type->width;
    nock_long_value *next = values->longs;
    for (int64_t i = 0; i < picks.count; i++) {
        int64_t slot = nock_picked_slot(&picks, i), at = array.offset + slot;
        int64_t start = at * fixed_size, size = fixed_size;
        if (layout == NOCK_LAYOUT_BYTES) {
            start = nock_load_offset(array.buffers[1].data, width, at);
            size = nock_load_offset(array.buffers[1].data, width, at + 1) - start;
        }
        const nock_view *view = layout == NOCK_LAYOUT_VIEW ? nock_view_at(&array, slot) : NULL;
        nock_bytes bytes =
            layout == NOCK_LAYOUT_VIEW
                ? (nock_bytes){(const char *)nock_view_data(&array, view), view->size}
                : (nock_bytes){(const char *)buffer.data + start, size};
        values->words[i] = NOCK_LIKELY(layout == NOCK_LAYOUT_VIEW || start <= last_start)
                               ? word_of_bytes(bytes.data, bytes.size)
                               : word_of_last_bytes(bytes);
        if (layout != NOCK_LAYOUT_VIEW) nock_prefetch_ahead((const uint8_t *)bytes.data, 1);
        *next = (nock_long_value){bytes, i};
        next += bytes.size >= NOCK_LONG_BYTES;
    }
    values->long_count = next - values->longs;
}

static void load_bytes(nock_loaded *values) {
    const nock_type *type = values->picks.array->type;
    if (type->layout == NOCK_LAYOUT_FIXED)
        load_bytes_as(values, NOCK_LAYOUT_FIXED, 0);
    else if (type->layout == NOCK_LAYOUT_VIEW)
        load_bytes_as(values, NOCK_LAYOUT_VIEW, 0);
    else if (type->width == 4)
        load_bytes_as(values, NOCK_LAYOUT_BYTES, 4);
    else
        load_bytes_as(values, NOCK_LAYOUT_BYTES, 8);
}

void nock_load_values(nock_loaded *values, const nock_picks *picks) {
    values->picks = *picks;
    values->form = nock_value_form_of(picks->array->type);
    values->has_nan = false;
    if (values->form == NOCK_FORM_NESTED) return;
    if (values->form == NOCK_FORM_BYTES)
        load_bytes(values);
    else if (!load_words(values))
        load_wide(values);
    else if (values->form == NOCK_FORM_WIDE)
        values->form = NOCK_FORM_INTEGERS;
    if (picks->count > NOCK_PICKS / 2 && picks->array->type->width <= 16)
        nock_prefetch_ahead(nock_slot(picks->array, nock_picked_slot(picks, 0)),
                            NOCK_PICKS * picks->array->type->width);
    values->totals = nock_simd()->total_words(values->words, picks->count);
    if (values->form == NOCK_FORM_FLOATS) set_nan_apart(values);
}
