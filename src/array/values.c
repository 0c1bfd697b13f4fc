/* Reading one value of any array, with its slot and type checked. */
#include "array/floats.h"

#include <nock/values.h>

#define KIND(name) (1U << NOCK_KIND_##name)

static const unsigned integers = KIND(INT) | KIND(UINT);
static const unsigned times = KIND(DATE) | KIND(TIME) | KIND(TIMESTAMP) | KIND(DURATION);

/* NOCK_KIND_NULL where the type alone does not tell, as for a union. */
static nock_kind kind_of(const nock_type *type) {
    nock_type_id id = type->id;
    if (nock_id_is_integer(id)) return nock_id_is_signed(id) ? NOCK_KIND_INT : NOCK_KIND_UINT;
    if (nock_id_is_float(id)) return NOCK_KIND_FLOAT;
    if (nock_id_is_text(id)) return NOCK_KIND_TEXT;
    if (nock_id_is_binary(id)) return NOCK_KIND_BYTES;
    if (nock_id_is_decimal(id)) return NOCK_KIND_DECIMAL;
    if (nock_id_is_list(id)) return id == NOCK_MAP ? NOCK_KIND_MAP : NOCK_KIND_LIST;
    switch (id) {
    case NOCK_BOOL: return NOCK_KIND_BOOL;
    case NOCK_DATE32:
    case NOCK_DATE64: return NOCK_KIND_DATE;
    case NOCK_TIME32:
    case NOCK_TIME64: return NOCK_KIND_TIME;
    case NOCK_TIMESTAMP: return NOCK_KIND_TIMESTAMP;
    case NOCK_DURATION: return NOCK_KIND_DURATION;
    case NOCK_INTERVAL_MONTHS:
    case NOCK_INTERVAL_DAY_TIME:
    case NOCK_INTERVAL_MONTH_DAY_NANO: return NOCK_KIND_INTERVAL;
    case NOCK_STRUCT: return NOCK_KIND_STRUCT;
    case NOCK_RUN_END_ENCODED: return kind_of(type->fields[1].type);
    case NOCK_DICTIONARY: return kind_of(type->values);
    default: return NOCK_KIND_NULL;
    }
}

static bool check_slot(const nock_array *array, int64_t i, nock_error *err) {
    if (array && i >= 0 && i < array->length) return !err->code;
    if (array)
        nock_fail(err, NOCK_MISUSE, "slot %lld is out of range for an array of length %lld",
                  (long long)i, (long long)array->length);
    else
        nock_fail(err, NOCK_MISUSE, "the array is missing");
    return false;
}

static bool fail_read_as(const nock_type *type, const char *what, nock_error *err) {
    return nock_fail(err, NOCK_MISUSE, "cannot read %s as %s", nock_type_brief(type).text, what);
}

/* The array that holds the value, with `*i` moved to its slot; NULL for a null or an error. The
 * wrong type is an error at a null too, so that a program fails on its first row. */
static const nock_array *locate(const nock_array *array, int64_t *i, unsigned kinds,
                                const char *what, nock_error *err) {
    if (!check_slot(array, *i, err)) return NULL;
    const nock_array *holder = nock_array_resolve(array, i);
    const nock_type *type = (holder ? holder : array)->type;
    if ((kinds | KIND(NULL)) >> kind_of(type) & 1) return holder;
    fail_read_as(type, what, err);
    return NULL;
}

static bool bool_at(const nock_array *array, int64_t i) {
    return nock_bitmap_get(array->buffers[1].data, array->offset + i);
}

static nock_decimal decimal_at(const nock_array *array, int64_t i) {
    const uint8_t *slot = nock_slot(array, i);
    nock_decimal value = {.scale = array->type->scale};
    memset(value.words, slot[array->type->width - 1] & 0x80 ? 0xFF : 0, sizeof value.words);
    memcpy(value.words, slot, (size_t)array->type->width);
    return value;
}

static nock_time time_at(const nock_array *array, int64_t i) {
    static const int64_t units[] = {1, 1000, 1000000, 1000000000};
    int64_t count = nock_signed_at(array, i);
    if (array->type->id == NOCK_DATE32) return (nock_time){.days = count};
    int64_t per_second = units[array->type->id == NOCK_DATE64 ? NOCK_MILLI : array->type->unit];
    int64_t per_day = 86400 * per_second, rest = count % per_day;
    nock_time value = {.days = count / per_day - (rest < 0)};
    if (rest < 0) rest += per_day;
    value.seconds = (int32_t)(rest / per_second);
    value.nanoseconds = (int32_t)(rest % per_second * (units[NOCK_NANO] / per_second));
    return value;
}

static nock_interval interval_at(const nock_array *array, int64_t i) {
    const uint8_t *slot = nock_slot(array, i);
    int32_t first = nock_load_int32(slot, 0);
    if (array->type->id == NOCK_INTERVAL_MONTHS) return (nock_interval){.months = first};
    int32_t second = nock_load_int32(slot, 1);
    if (array->type->id == NOCK_INTERVAL_DAY_TIME)
        return (nock_interval){.days = first, .nanoseconds = (int64_t)second * 1000000};
    return (nock_interval){first, second, nock_load_int64(slot, 1)};
}

static nock_items items_at(const nock_array *array, int64_t i) {
    nock_extent extent = nock_list_at(array, i);
    return (nock_items){array->children[0], extent.start, extent.start + extent.count};
}

static nock_place place_at(const nock_array *array, int64_t i) { return (nock_place){array, i}; }

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is the name of a type
#define GETTER(name, type, kinds, what, read)                                                      \
    bool nock_get_##name(const nock_array *array, int64_t i, type *value, nock_error *err) {       \
        array = locate(array, &i, kinds, what, err);                                               \
        *value = array ? read(array, i) : (type){0};                                               \
        return array != NULL;                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

GETTER(bool, bool, KIND(BOOL), "bool", bool_at)
GETTER(float64, double, KIND(FLOAT), "a float", nock_float_at)
GETTER(decimal, nock_decimal, KIND(DECIMAL), "a decimal", decimal_at)
GETTER(time, nock_time, times, "a date or time", time_at)
GETTER(interval, nock_interval, KIND(INTERVAL), "an interval", interval_at)
GETTER(text, nock_bytes, KIND(TEXT), "text", nock_bytes_at)
GETTER(bytes, nock_bytes, KIND(TEXT) | KIND(BYTES), "bytes", nock_bytes_at)
GETTER(list, nock_items, KIND(LIST) | KIND(MAP), "a list", items_at)
GETTER(struct, nock_place, KIND(STRUCT), "a struct", place_at)

bool nock_get_int64(const nock_array *array, int64_t i, int64_t *value, nock_error *err) {
    *value = 0;
    array = locate(array, &i, integers | times, "int64", err);
    if (!array) return false;
    bool is_unsigned = kind_of(array->type) == NOCK_KIND_UINT;
    uint64_t bits = nock_unsigned_at(array, i);
    if (is_unsigned && bits > INT64_MAX)
        return nock_fail(err, NOCK_LIMIT, "%llu does not fit in int64", (unsigned long long)bits);
    *value = is_unsigned ? (int64_t)bits : nock_signed_at(array, i);
    return true;
}

bool nock_get_uint64(const nock_array *array, int64_t i, uint64_t *value, nock_error *err) {
    *value = 0;
    array = locate(array, &i, integers, "uint64", err);
    if (!array) return false;
    if (nock_id_is_signed(array->type->id) && nock_signed_at(array, i) < 0)
        return nock_fail(err, NOCK_LIMIT, "%lld does not fit in uint64",
                         (long long)nock_signed_at(array, i));
    *value = nock_unsigned_at(array, i);
    return true;
}

bool nock_get_index(const nock_array *array, int64_t i, int64_t *index, nock_error *err) {
    *index = 0;
    if (!check_slot(array, i, err)) return false;
    if (!array->type->values) return fail_read_as(array->type, "a dictionary", err);
    if (!nock_bit_valid(array, i)) return false;
    *index = (int64_t)nock_unsigned_at(array, i);
    return true;
}

bool nock_get_member(const nock_array *array, int64_t i, int64_t *member, nock_place *value,
                     nock_error *err) {
    *member = 0;
    *value = (nock_place){0};
    if (!check_slot(array, i, err)) return false;
    if (!array->type->members) return fail_read_as(array->type, "a union", err);
    *member = nock_member_at(array, i);
    *value = (nock_place){array->children[*member], nock_member_slot(array, i)};
    return true;
}

bool nock_get_run(const nock_array *array, int64_t i, nock_place *value, nock_error *err) {
    *value = (nock_place){0};
    if (!check_slot(array, i, err)) return false;
    if (array->type->id != NOCK_RUN_END_ENCODED) return fail_read_as(array->type, "runs", err);
    *value = (nock_place){array->children[1], nock_run_at(array, i)};
    return true;
}

bool nock_get_value(const nock_array *array, int64_t i, nock_value *value, nock_error *err) {
    memset(value, 0, sizeof *value);
    if (!check_slot(array, i, err)) return false;
    array = nock_array_resolve(array, &i);
    if (!array) return false;
    value->kind = kind_of(array->type);
    value->place = place_at(array, i);
    switch (value->kind) {
    case NOCK_KIND_BOOL: value->boolean = bool_at(array, i); break;
    case NOCK_KIND_INT: value->int64 = nock_signed_at(array, i); break;
    case NOCK_KIND_UINT: value->uint64 = nock_unsigned_at(array, i); break;
    case NOCK_KIND_FLOAT: value->float64 = nock_float_at(array, i); break;
    case NOCK_KIND_DECIMAL: value->decimal = decimal_at(array, i); break;
    case NOCK_KIND_DATE:
    case NOCK_KIND_TIME:
    case NOCK_KIND_TIMESTAMP:
    case NOCK_KIND_DURATION: value->time = time_at(array, i); break;
    case NOCK_KIND_INTERVAL: value->interval = interval_at(array, i); break;
    case NOCK_KIND_TEXT:
    case NOCK_KIND_BYTES: value->bytes = nock_bytes_at(array, i); break;
    case NOCK_KIND_LIST:
    case NOCK_KIND_MAP: value->list = items_at(array, i); break;
    case NOCK_KIND_NULL:
    case NOCK_KIND_STRUCT: break;
    }
    return true;
}
