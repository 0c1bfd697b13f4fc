/* Appends for drivers, which learn their types as they run: a nock_value, and a dictionary index.
 */
#include "build/append.h"
#include "os/wide.h"
#include "type/value_text.h"

#include <math.h>

static bool put_value(nock_builder *builder, const nock_value *value, nock_error *err);

static bool refuse(nock_builder *builder, const nock_value *value, nock_error *err) {
    static const char *const kinds[] = {"a null",      "a bool",     "an integer",  "an integer",
                                        "a float",     "a decimal",  "a date",      "a time",
                                        "a timestamp", "a duration", "an interval", "text",
                                        "bytes",       "a list",     "a map",       "a struct"};
    bool is_known = (unsigned)value->kind < (unsigned)NOCK_COUNT(kinds);
    return nock_builder_refuse_kind(
        builder, is_known ? kinds[value->kind] : "a value of no known kind", err);
}

/* An integer or a decimal keeps its worth, whatever the scale, by way of its text. */
static bool put_exact(nock_builder *builder, const nock_value *value, nock_error *err) {
    nock_type_id id = builder->leaf->id;
    if (value->kind != NOCK_KIND_DECIMAL && (nock_id_is_integer(id) || nock_id_is_float(id)))
        return value->kind == NOCK_KIND_INT ? nock_append_int(builder, value->int64, err)
                                            : nock_append_uint(builder, value->uint64, err);
    if (!nock_id_is_integer(id) && !nock_id_is_decimal(id)) return refuse(builder, value, err);
    nock_digits_prepare();
    char text[NOCK_SCALAR_ROOM];
    const nock_decimal *decimal = &value->decimal;
    char *end = value->kind == NOCK_KIND_INT ? nock_put_signed(text, value->int64)
                : value->kind == NOCK_KIND_UINT
                    ? nock_put_unsigned(text, value->uint64)
                    : nock_put_decimal(text, (const uint8_t *)decimal->words, sizeof decimal->words,
                                       decimal->scale);
    return nock_append_text(builder, (nock_bytes){text, end - text}, err);
}

static bool put_float(nock_builder *builder, double value, nock_error *err) {
    nock_type_id id = builder->leaf->id;
    double stored = id == NOCK_FLOAT32   ? (float)value
                    : id == NOCK_FLOAT16 ? nock_float16_value(nock_float16_bits(value))
                                         : value;
    if (stored == value || isnan(value)) return nock_append_float(builder, value, err);
    return NOCK_REFUSE(builder, err, NOCK_VALUE_DOES_NOT_FIT,
                       "%.17g does not fit %s; nock_append_float() rounds it", value,
                       nock_type_id_name(id));
}

static bool takes_time(nock_type_id id, nock_kind kind) {
    if (kind == NOCK_KIND_TIME) return id == NOCK_TIME32 || id == NOCK_TIME64;
    if (kind == NOCK_KIND_DURATION) return id == NOCK_DURATION;
    return id == NOCK_DATE32 || id == NOCK_DATE64 || id == NOCK_TIMESTAMP;
}

static bool put_time(nock_builder *builder, const nock_value *value, nock_error *err) {
    const nock_type *type = builder->leaf;
    if (!takes_time(type->id, value->kind)) return refuse(builder, value, err);
    nock_time time = value->time;
    nock_wide seconds = nock_wide_multiply_add(nock_wide_of(time.days), 86400, time.seconds);
    nock_wide nanoseconds = nock_wide_multiply_add(seconds, 1000000000, time.nanoseconds);
    uint64_t unit = (uint64_t)nock_nanoseconds_in_unit(type), rest;
    nock_wide count = nock_wide_divide_down(nanoseconds, unit, &rest);
    if (!rest && nock_wide_fits_int64(count))
        return nock_append_int(builder, (int64_t)count.low, err);
    return NOCK_REFUSE(builder, err, NOCK_VALUE_DOES_NOT_FIT,
                       "%lld days, %d seconds and %d nanoseconds do not fit %s",
                       (long long)time.days, time.seconds, time.nanoseconds,
                       nock_type_brief(type).text);
}

static bool put_slot(nock_builder *builder, const nock_array *array, int64_t i, nock_error *err) {
    nock_value value;
    if (nock_get_value(array, i, &value, err)) return put_value(builder, &value, err);
    return nock_append_null(builder, err);
}

static bool put_list(nock_builder *builder, const nock_value *value, nock_error *err) {
    if (!nock_id_is_list(builder->type->id)) return refuse(builder, value, err);
    for (int64_t i = value->list.start; i < value->list.stop; i++)
        if (!put_slot(builder->children, value->list.items, i, err)) return false;
    return nock_append_nested(builder, err);
}

static bool put_struct(nock_builder *builder, const nock_value *value, nock_error *err) {
    const nock_array *array = value->place.array;
    const nock_type *type = builder->type;
    if (type->id != NOCK_STRUCT || !array) return refuse(builder, value, err);
    /* Each writer names a map's key and value in its own way. */
    bool is_entry = builder->parent && builder->parent->type->id == NOCK_MAP;
    bool fits = array->type->id == NOCK_STRUCT && array->type->field_count == type->field_count;
    for (int64_t i = 0; fits && !is_entry && i < type->field_count; i++)
        fits = nock_bytes_equal(nock_field_name(&type->fields[i]),
                                nock_field_name(&array->type->fields[i]));
    if (!fits) return nock_builder_refuse_kind(builder, nock_type_brief(array->type).text, err);
    for (int64_t i = 0; i < type->field_count; i++)
        if (!put_slot(&builder->children[i], array->children[i], value->place.slot, err))
            return false;
    return nock_append_nested(builder, err);
}

/* The members of the value's own type are tried first, and then all of them. */
static bool put_member(nock_builder *builder, const nock_value *value, nock_error *err) {
    int64_t count = builder->type->field_count;
    const nock_type *own = value->place.array ? value->place.array->type : NULL;
    for (int64_t i = 0; i < 2 * count; i++) {
        nock_builder *member = &builder->children[i % count];
        if (i < count && !(own && nock_type_equal(member->leaf, own))) continue;
        int64_t length = member->head.length;
        if (put_value(member, value, err)) return nock_append_nested(builder, err);
        if (err->code != NOCK_MISUSE && err->code != NOCK_INVALID) return false;
        nock_builder_undo(member, length);
        nock_error_clear(err);
    }
    return refuse(builder, value, err);
}

/* On failure it may leave values pending. */
static bool put_value(nock_builder *builder, const nock_value *value, nock_error *err) {
    if (value->kind == NOCK_KIND_NULL) return nock_append_null(builder, err);
    if (builder->leaf != builder->type && nock_type_is_nested(builder->leaf)) {
        nock_builder *staging = nock_builder_child(builder, 0, err);
        return staging && put_value(staging, value, err) && nock_append_nested(builder, err);
    }
    if (builder->type->members) return put_member(builder, value, err);
    switch (value->kind) {
    case NOCK_KIND_NULL: break;
    case NOCK_KIND_BOOL: return nock_append_bool(builder, value->boolean, err);
    case NOCK_KIND_INT:
    case NOCK_KIND_UINT:
    case NOCK_KIND_DECIMAL: return put_exact(builder, value, err);
    case NOCK_KIND_FLOAT: return put_float(builder, value->float64, err);
    case NOCK_KIND_DATE:
    case NOCK_KIND_TIME:
    case NOCK_KIND_TIMESTAMP:
    case NOCK_KIND_DURATION: return put_time(builder, value, err);
    case NOCK_KIND_INTERVAL:
        return nock_append_interval(builder, value->interval.months, value->interval.days,
                                    value->interval.nanoseconds, err);
    case NOCK_KIND_TEXT:
    case NOCK_KIND_BYTES:
        return nock_append_bytes(builder, value->bytes.size ? value->bytes : nock_string(""), err);
    case NOCK_KIND_LIST:
    case NOCK_KIND_MAP: return put_list(builder, value, err);
    case NOCK_KIND_STRUCT: return put_struct(builder, value, err);
    }
    return refuse(builder, value, err);
}

bool nock_append_value(nock_builder *builder, const nock_value *value, nock_error *err) {
    if (!nock_builder_usable(builder, err) || !nock_builder_check_complete(builder, err))
        return false;
    if (!value) return nock_fail(err, NOCK_MISUSE, "the value is missing");
    int64_t length = builder->head.length;
    if (put_value(builder, value, err)) return true;
    nock_builder_undo(builder, length);
    return false;
}

bool nock_append_index(nock_builder *builder, int64_t index, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    if (!builder->type->values) return nock_builder_refuse_kind(builder, "a dictionary index", err);
    if (builder->staging && !nock_builder_check_complete(builder, err)) return false;
    nock_merger *merger = builder->dictionary.merger;
    if (index < 0 || index >= nock_merger_count(merger) || index > merger->most)
        return NOCK_REFUSE(builder, err, NOCK_INVALID,
                           "index %lld is outside the dictionary of %lld entries; add them first "
                           "with nock_builder_add_entries()",
                           (long long)index, (long long)nock_merger_count(merger));
    if (builder->not_null && nock_array_is_null(nock_merger_peek(merger), index))
        return nock_append_null(builder, err);
    if (!nock_builder_claim(builder, 1, err)) return nock_builder_locate_next_row(builder, err);
    nock_builder_store(builder, builder->head.length++, index);
    return true;
}
