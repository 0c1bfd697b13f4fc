#include "parquet/write/physical.h"

#include "parquet/write/rle.h"
#include "parquet/write/scratch.h"
#include "simd/kernels.h"

NOCK_INLINE void gather_as(uint8_t *to, const nock_picks *picks, size_t width) {
    const uint8_t *from = nock_slot(picks->array, 0);
    const int64_t *slots = picks->slots;
    for (int64_t i = 0, count = picks->count; i < count; i++, to += width)
        memcpy(to, from + (size_t)slots[i] * width, width);
}

/* A decimal fits its precision, so the bytes that are cut off only repeat its sign. */
static bool gather_decimals(uint8_t *to, const nock_picks *picks, int width, nock_error *err) {
    int whole = picks->array->type->width;
    uint64_t cut_off = 0;
    for (int64_t i = 0; i < picks->count; i++, to += width) {
        const uint8_t *from = nock_slot(picks->array, nock_picked_slot(picks, i));
        uint8_t sign = from[width - 1] & 0x80 ? 0xFF : 0;
        for (int k = 0; k < width; k++) to[k] = from[width - 1 - k];
        for (int k = width; k < whole; k++) cut_off |= from[k] ^ sign;
    }
    return !cut_off || nock_fail(err, NOCK_VALUE_DOES_NOT_FIT, "a value has too many digits for %s",
                                 nock_type_brief(picks->array->type).text);
}

/* INTERVAL has months, days and milliseconds, without signs. */
static bool gather_intervals(uint8_t *to, const nock_picks *picks, nock_error *err) {
    enum { NANOS_IN_MILLI = 1000000 };
    for (int64_t i = 0; i < picks->count; i++, to += 12) {
        const uint8_t *from = nock_slot(picks->array, nock_picked_slot(picks, i));
        int64_t nanos = nock_load_int64(from, 1), millis = nanos / NANOS_IN_MILLI;
        if (nock_load_int32(from, 0) < 0 || nock_load_int32(from, 1) < 0 || nanos < 0 ||
            nanos % NANOS_IN_MILLI || millis > UINT32_MAX)
            return nock_fail(
                err, NOCK_VALUE_DOES_NOT_FIT,
                "an interval is negative, too long or too fine for Parquet's INTERVAL; "
                "drop the field's metadata " NOCK_PARQUET_CONVERTED_TYPE_KEY " to store its bytes");
        memcpy(to, from, 8);
        nock_store_uint32(to, 2, (uint32_t)millis);
    }
    return true;
}

static bool gather_fixed(nock_physical_values *values, const nock_picks *picks, nock_error *err) {
    nock_type_id id = picks->array->type->id;
    bool is_big_endian = id == NOCK_DECIMAL128 || id == NOCK_DECIMAL256;
    int width = values->width;
    bool is_interval = id == NOCK_INTERVAL_MONTH_DAY_NANO && width != picks->array->type->width;
    values->plain_size = picks->count * width;
    if (!picks->slots && !is_big_endian && !is_interval) {
        values->fixed = nock_slot(picks->array, picks->start);
        return true;
    }
    uint8_t *to = nock_scratch_room(&values->scratch, picks->count, width, err);
    if (!(values->fixed = to)) return false;
    if (is_big_endian) return gather_decimals(to, picks, width, err);
    if (is_interval) return gather_intervals(to, picks, err);
    if (width == 4)
        gather_as(to, picks, 4);
    else if (width == 8)
        gather_as(to, picks, 8);
    else
        gather_as(to, picks, (size_t)width);
    return true;
}

static bool gather_bools(nock_physical_values *values, const nock_picks *picks, nock_error *err) {
    uint32_t *to = nock_scratch_room(&values->scratch, picks->count, sizeof *to, err);
    if (!(values->bools = to)) return false;
    const uint8_t *bits = picks->array->buffers[1].data;
    for (int64_t i = 0, offset = picks->array->offset; i < picks->count; i++)
        to[i] = nock_bitmap_get(bits, offset + nock_picked_slot(picks, i));
    values->plain_size = nock_bitmap_size(picks->count);
    return true;
}

/* `width` is that of the offsets, or 0 for views. A string that starts
 * too near the end of its buffer is copied to `spare`. */
NOCK_INLINE void list_strings(nock_physical_values *values, nock_bytes *to, const nock_picks *given,
                              int width) {
    const nock_picks picks = *given;
    const nock_array array = *picks.array;
    const uint8_t *offsets = nock_slot(&array, 0);
    char *spare = (char *)(to + picks.count);
    int64_t total = 0, longest = 0;
    for (int64_t i = 0; i < picks.count; i++) {
        int64_t slot = nock_picked_slot(&picks, i), start, size;
        nock_buffer buffer = array.buffers[width ? 2 : 1];
        if (width) {
            start = nock_load_offset(offsets, width, slot);
            size = nock_load_offset(offsets, width, slot + 1) - start;
        } else {
            const nock_view *view = nock_view_at(&array, slot);
            size = view->size;
            start = size > NOCK_VIEW_INLINE ? view->offset : view->bytes - buffer.data;
            if (size > NOCK_VIEW_INLINE) buffer = array.variadic[view->buffer];
        }
        to[i] = (nock_bytes){(const char *)buffer.data + start, size};
        nock_prefetch_ahead((const uint8_t *)to[i].data, 1);
        nock_prefetch_ahead(offsets + slot * (width ? width : 16), 1);
        total += size;
        longest = nock_max(longest, size);
        if (NOCK_LIKELY(start <= buffer.size - NOCK_STRING_SLACK)) continue;
        to[i].data = memcpy(memset(spare, 0, NOCK_STRING_SLACK), to[i].data, (size_t)size);
        spare += NOCK_STRING_SLACK;
    }
    values->plain_size = 4 * picks.count + total;
    values->longest = longest;
}

static bool gather_strings(nock_physical_values *values, const nock_picks *picks, nock_error *err) {
    nock_bytes *to =
        nock_scratch_room(&values->scratch, picks->count, sizeof *to + NOCK_STRING_SLACK, err);
    if (!(values->strings = to)) return false;
    if (picks->array->type->layout == NOCK_LAYOUT_VIEW)
        list_strings(values, to, picks, 0);
    else if (picks->array->type->width == 4)
        list_strings(values, to, picks, 4);
    else
        list_strings(values, to, picks, 8);
    return true;
}

bool nock_physical_gather(nock_physical_values *values, const nock_parquet_node *leaf,
                          const nock_picks *picks, nock_error *err) {
    *values = (nock_physical_values){.count = picks->count,
                                     .fixed = nock_zeros,
                                     .width = leaf->stored_width,
                                     .scratch = values->scratch};
    if (!picks->count) return true;
    if (leaf->physical == NOCK_PARQUET_BOOLEAN) return gather_bools(values, picks, err);
    if (leaf->physical == NOCK_PARQUET_BYTE_ARRAY) return gather_strings(values, picks, err);
    return gather_fixed(values, picks, err);
}

static void encode_strings(uint8_t *out, const nock_physical_values *values) {
    const nock_bytes *strings = values->strings;
    for (int64_t i = 0, count = values->count; i < count; i++) {
        nock_bytes string = strings[i];
        nock_store_uint32(out, 0, (uint32_t)string.size);
        if (string.size <= NOCK_STRING_SLACK)
            memcpy(out + 4, string.data, NOCK_STRING_SLACK);
        else
            memcpy(out + 4, string.data, (size_t)string.size);
        out += 4 + string.size;
    }
}

uint8_t *nock_plain_encode(uint8_t *out, const nock_physical_values *values) {
    if (values->bools)
        nock_pack_bits(out, values->bools, values->count, 1);
    else if (values->strings)
        encode_strings(out, values);
    else
        memcpy(out, values->fixed, (size_t)values->plain_size);
    return out + values->plain_size;
}
