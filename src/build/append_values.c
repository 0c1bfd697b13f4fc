/* Users' appends of one flat value: checked, turned into the bytes that Arrow stores, and stored.
 */
#include "build/append.h"
#include "simd/kernels.h"
#include "type/value_text.h"

#include <math.h>

enum { MILLISECONDS_A_DAY = 86400000 };

/* Stores the index of a short value that the dictionary has already. */
NOCK_INLINE bool append_known(nock_builder *builder, nock_bytes value) {
    int64_t length = builder->head.length;
    if (!builder->type->values || value.size > NOCK_KEY_SHORT || length == builder->capacity)
        return false;
    int64_t index = nock_hash_table_find(&builder->dictionary.merger->table, nock_short_key(value));
    if ((uint64_t)index > (uint64_t)builder->head.most) return false;
    nock_builder_store(builder, length, index);
    builder->head.length = length + 1;
    return true;
}

static bool append_fixed(nock_builder *builder, const void *value, nock_error *err) {
    int64_t width = builder->leaf->width;
    return append_known(builder, (nock_bytes){value, width}) ||
           nock_append_checked(builder, value, width, err);
}

bool nock_append_bool_slowly(nock_builder *builder, bool value, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    if (builder->leaf->id != NOCK_BOOL) return nock_builder_refuse_kind(builder, "a bool", err);
    return nock_append_checked(builder, &(uint8_t){value}, 1, err);
}

/* Writes the nearest value of a float type, and returns it. */
static double round_float(const nock_type *type, double value, uint8_t bytes[8]) {
    if (type->id == NOCK_FLOAT16) {
        nock_store_uint16(bytes, 0, nock_float16_bits(value));
        return nock_float16_value(nock_load_uint16(bytes, 0));
    }
    if (type->id == NOCK_FLOAT32) {
        nock_store_float32(bytes, 0, (float)value);
        return (float)value;
    }
    nock_store_float64(bytes, 0, value);
    return value;
}

bool nock_append_float_slowly(nock_builder *builder, double value, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    const nock_type *type = builder->leaf;
    if (!nock_id_is_float(type->id)) return nock_builder_refuse_kind(builder, "a float", err);
    uint8_t bytes[8];
    if (isinf(round_float(type, value, bytes)) && !isinf(value))
        return NOCK_REFUSE(builder, err, NOCK_INVALID, "%g does not fit %s", value,
                           nock_type_id_name(type->id));
    return append_fixed(builder, bytes, err);
}

static bool integer_fits(const nock_builder *builder, uint64_t bits, bool negative) {
    const nock_type *type = builder->leaf;
    int64_t value = (int64_t)bits;
    if (value < 0 && !negative)
        return type->id == NOCK_UINT64 || type->precision > 19 ||
               (type->precision == 19 && bits < UINT64_C(10000000000000000000));
    return value >= builder->leaf_bounds.least && value <= builder->leaf_bounds.most;
}

/* `bits` are those of an int64 if `negative` is set, and of a uint64 if not. */
static bool append_integer(nock_builder *builder, uint64_t bits, bool negative, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    const nock_type *type = builder->leaf;
    uint64_t magnitude = negative ? -bits : bits, sign = -(uint64_t)negative;
    uint64_t words[4] = {bits, sign, sign, sign};
    bool fits;
    if (nock_id_is_float(type->id)) {
        double value = negative ? -(double)magnitude : (double)magnitude;
        double rounded = fabs(round_float(type, value, (uint8_t *)words));
        fits = rounded < 0x1p64 && (uint64_t)rounded == magnitude;
    } else if (nock_stores_integer(type->id)) {
        fits = integer_fits(builder, bits, negative);
    } else {
        return nock_builder_refuse_kind(builder, "an integer", err);
    }
    if (!fits)
        return NOCK_REFUSE(builder, err, NOCK_INVALID, "%s%llu does not fit %s",
                           negative ? "-" : "", (unsigned long long)magnitude,
                           nock_type_brief(type).text);
    if (type->id == NOCK_DATE64 && magnitude % MILLISECONDS_A_DAY)
        return NOCK_REFUSE(builder, err, NOCK_INVALID, "date64 value %lld is not at midnight",
                           (long long)bits);
    return append_fixed(builder, words, err);
}

bool nock_append_int_slowly(nock_builder *builder, int64_t value, nock_error *err) {
    return append_integer(builder, (uint64_t)value, value < 0, err);
}

bool nock_append_uint(nock_builder *builder, uint64_t value, nock_error *err) {
    nock_builder_head *head = nock_fast_head(builder, NOCK_FAST_INT, err);
    if (head && builder->type->id == NOCK_UINT64) {
        nock_store_uint64(head->values, head->length++, value);
        return true;
    }
    if (value <= INT64_MAX) return nock_append_int(builder, (int64_t)value, err);
    return append_integer(builder, value, false, err);
}

bool nock_append_text(nock_builder *builder, nock_bytes text, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    const nock_type *type = builder->leaf;
    if (!text.data && !text.size) return nock_append_null(builder, err);
    if (text.size < 0 || !text.data)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE, "the text is missing or of negative size");
    if (nock_type_is_uuid(builder->type))
        type = builder->type;
    else if (!nock_has_value_text(type))
        return nock_append_bytes(builder, text, err);
    nock_digits_prepare();
    uint8_t value[NOCK_VALUE_ROOM];
    nock_fit fit = nock_parser_of(type)(type, text, value);
    if (fit == NOCK_FITS)
        return type->id == NOCK_BOOL ? nock_append_bool(builder, *value, err)
                                     : append_fixed(builder, value, err);
    nock_fail_misfit(err, fit, text, type, false);
    builder->tree->failed = builder;
    return nock_builder_locate_next_row(builder, err);
}

bool nock_append_decimal(nock_builder *builder, nock_bytes text, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    if (!nock_id_is_decimal(builder->leaf->id))
        return nock_builder_refuse_kind(builder, "a decimal", err);
    return nock_append_text(builder, !text.data || text.size < 0 ? nock_string("") : text, err);
}

bool nock_append_interval(nock_builder *builder, int32_t months, int32_t days, int64_t nanoseconds,
                          nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    nock_type_id id = builder->leaf->id;
    if (id < NOCK_INTERVAL_MONTHS || id > NOCK_INTERVAL_MONTH_DAY_NANO)
        return nock_builder_refuse_kind(builder, "an interval", err);
    uint8_t value[NOCK_VALUE_ROOM];
    if (nock_store_interval(builder->leaf, (nock_interval){months, days, nanoseconds}, value))
        return append_fixed(builder, value, err);
    return NOCK_REFUSE(builder, err, NOCK_INVALID,
                       "%d months, %d days and %lld nanoseconds do not fit %s", months, days,
                       (long long)nanoseconds, nock_type_id_name(id));
}

static bool takes_bytes(const nock_builder *builder) {
    return nock_id_is_text(builder->leaf->id) || nock_id_is_binary(builder->leaf->id);
}

NOCK_NOINLINE static bool append_bytes(nock_builder *builder, nock_bytes value, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    if (!takes_bytes(builder)) return nock_builder_refuse_kind(builder, "text or bytes", err);
    if (!value.data && !value.size) return nock_append_null(builder, err);
    if (value.size < 0 || !value.data)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE, "the bytes are missing or of negative size");
    if (nock_id_is_text(builder->leaf->id) && !nock_utf8_valid(value.data, value.size)) {
        nock_fail_utf8(err, NULL, -1, value);
        builder->tree->failed = builder;
        return nock_builder_locate_next_row(builder, err);
    }
    return nock_append_checked(builder, value.data, value.size, err);
}

NOCK_INLINE void copy_value(uint8_t *to, nock_bytes value) {
    int64_t size = value.size;
    if (size > 16) {
        memcpy(to, value.data, (size_t)size);
    } else if (size >= 4) {
        nock_copy_short(to, value.data, size);
    } else if (size) {
        to[0] = (uint8_t)value.data[0];
        to[size >> 1] = (uint8_t)value.data[size >> 1];
        to[size - 1] = (uint8_t)value.data[size - 1];
    }
}

/* Appends what the inline append does not: sizes outside 4 to 16, and text that is not ASCII. */
NOCK_INLINE bool append_in_place(nock_builder *builder, nock_builder_head *head, nock_bytes value) {
    if (value.size > head->data_room - head->data_size || !head->data ||
        (nock_id_is_text(builder->type->id) && !nock_utf8_valid(value.data, value.size)))
        return false;
    copy_value(head->data + head->data_size, value);
    nock_builder_store(builder, ++head->length, head->data_size += value.size);
    return true;
}

/* Texts that lie end to end are each UTF-8 if the whole is and none starts inside a character. */
int64_t nock_append_stretch(nock_builder *builder, const nock_bytes *values, int64_t count) {
    const nock_builder_head head = builder->head;
    bool is_text = nock_id_is_text(builder->type->id);
    int64_t done = 0, end = head.data_size;
    count = head.data ? nock_min(count, head.room[NOCK_FAST_BYTES] - head.length) : 0;
    for (; done < count; done++) {
        nock_bytes value = values[done];
        if (!value.data || (uint64_t)value.size > (uint64_t)(head.data_room - end) ||
            (is_text && value.size && nock_utf8_continues((uint8_t)*value.data)))
            break;
        copy_value(head.data + end, value);
        nock_builder_store(builder, head.length + done + 1, end += value.size);
    }
    if (!done || (is_text && !nock_utf8_valid(head.data + head.data_size, end - head.data_size)))
        return 0;
    builder->head.length += done;
    builder->head.data_size = end;
    return done;
}

/* The inline append turns to the kernel once it misses so often that its branches cost more. */
static void count_detour(nock_builder *builder, int64_t size) {
    if (size < 64 && nock_id_is_text(builder->type->id) &&
        ++builder->detours > builder->head.length / 8 + 64)
        builder->head.copy_text = nock_simd()->copy_short_text;
}

NOCK_NOINLINE static bool append_other_bytes(nock_builder *builder, nock_bytes value,
                                             nock_error *err) {
    nock_builder_head *head = nock_fast_head(builder, NOCK_FAST_BYTES, err);
    if (!head || !append_in_place(builder, head, value)) return append_bytes(builder, value, err);
    count_detour(builder, value.size);
    return true;
}

bool nock_append_bytes_slowly(nock_builder *builder, nock_bytes value, nock_error *err) {
    if (!builder || err->code || !value.data || value.size < 0)
        return append_bytes(builder, value, err);
    /* An entry of a dictionary has passed the checks before. */
    if (builder->type->values)
        return (takes_bytes(builder) && append_known(builder, value)) ||
               append_bytes(builder, value, err);
    return append_other_bytes(builder, value, err);
}
