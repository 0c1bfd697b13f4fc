#include "parquet/format/logical_type.h"

#define INTEGER(bits, is_signed_)                                                                  \
    { NOCK_PARQUET_INTEGER, .bit_width = (bits), .is_signed = (is_signed_) }
#define IN_UTC(kind, unit_)                                                                        \
    { kind, .unit = (unit_), .is_adjusted_to_utc = true }

/* By the number of the converted type. MAP_KEY_VALUE is the third. */
static const nock_parquet_logical_type converted_types[] = {
    {.kind = NOCK_PARQUET_STRING},
    {.kind = NOCK_PARQUET_MAP},
    {.kind = NOCK_PARQUET_MAP},
    {.kind = NOCK_PARQUET_LIST},
    {.kind = NOCK_PARQUET_ENUM},
    {.kind = NOCK_PARQUET_DECIMAL},
    {.kind = NOCK_PARQUET_DATE},
    IN_UTC(NOCK_PARQUET_TIME, NOCK_PARQUET_MILLIS),
    IN_UTC(NOCK_PARQUET_TIME, NOCK_PARQUET_MICROS),
    IN_UTC(NOCK_PARQUET_TIMESTAMP, NOCK_PARQUET_MILLIS),
    IN_UTC(NOCK_PARQUET_TIMESTAMP, NOCK_PARQUET_MICROS),
    INTEGER(8, false),
    INTEGER(16, false),
    INTEGER(32, false),
    INTEGER(64, false),
    INTEGER(8, true),
    INTEGER(16, true),
    INTEGER(32, true),
    INTEGER(64, true),
    {.kind = NOCK_PARQUET_JSON},
    {.kind = NOCK_PARQUET_BSON},
    {.kind = NOCK_PARQUET_INTERVAL},
};

enum { INTERVAL_BYTES = 12 };

nock_parquet_logical_type nock_parquet_logical_type_of(const nock_parquet_schema_element *element) {
    nock_parquet_logical_type logical = element->logical_type;
    bool is_known = logical.kind > 0 && logical.kind <= NOCK_PARQUET_GEOGRAPHY;
    if (is_known || !element->has_converted_type) return logical;
    if (element->converted_type < 0 || element->converted_type >= NOCK_COUNT(converted_types))
        return (nock_parquet_logical_type){.kind = NOCK_PARQUET_UNKNOWN_KIND};
    logical = converted_types[element->converted_type];
    logical.precision = element->precision;
    logical.scale = element->scale;
    return logical;
}

void nock_parquet_add_converted_type(nock_parquet_schema_element *element) {
    const nock_parquet_logical_type *logical = &element->logical_type;
    for (int32_t i = 0; i < NOCK_COUNT(converted_types) && !element->has_converted_type; i++) {
        const nock_parquet_logical_type *old = &converted_types[i];
        element->converted_type = i;
        element->has_converted_type = old->kind == logical->kind && old->unit == logical->unit &&
                                      old->bit_width == logical->bit_width &&
                                      old->is_signed == logical->is_signed;
    }
    element->has_precision = element->has_scale = logical->kind == NOCK_PARQUET_DECIMAL;
    element->precision = logical->precision;
    element->scale = logical->scale;
}

int32_t nock_parquet_stored_width(const nock_parquet_schema_element *element) {
    static const int32_t widths[] = {0, 4, 8, 12, 4, 8, 0};
    return element->type < NOCK_COUNT(widths) ? widths[element->type] : element->type_length;
}

/* From Parquet to Arrow. */

static void set_types(nock_parquet_leaf_types *types, nock_type_id plain, nock_type_id type,
                      nock_parquet_order order) {
    types->plain.id = plain;
    types->type.id = type;
    types->order = order;
}

static bool is_both(nock_parquet_leaf_types *types, bool fits, nock_type_id id,
                    nock_parquet_order order) {
    if (fits) set_types(types, id, id, order);
    return fits;
}

static void read_physical(const nock_parquet_schema_element *element, nock_unit int96_unit,
                          nock_parquet_leaf_types *types) {
    static const struct {
        nock_type_id id;
        nock_parquet_order order;
    } table[] = {{NOCK_BOOL, NOCK_PARQUET_ORDER_UNSIGNED},
                 {NOCK_INT32, NOCK_PARQUET_ORDER_SIGNED},
                 {NOCK_INT64, NOCK_PARQUET_ORDER_SIGNED},
                 {NOCK_TIMESTAMP, NOCK_PARQUET_ORDER_NONE},
                 {NOCK_FLOAT32, NOCK_PARQUET_ORDER_FLOAT},
                 {NOCK_FLOAT64, NOCK_PARQUET_ORDER_FLOAT},
                 {NOCK_BINARY, NOCK_PARQUET_ORDER_UNSIGNED},
                 {NOCK_FIXED_SIZE_BINARY, NOCK_PARQUET_ORDER_UNSIGNED}};
    is_both(types, true, table[element->type].id, table[element->type].order);
    types->plain.width = types->type.width = element->type_length;
    types->plain.unit = types->type.unit = int96_unit;
}

static bool read_integer(const nock_parquet_logical_type *logical, int32_t physical,
                         nock_parquet_leaf_types *types) {
    int step = 0;
    while (step < 4 && 8 << step != logical->bit_width) step++;
    if (step == 4 || physical != (step == 3 ? NOCK_PARQUET_INT64 : NOCK_PARQUET_INT32))
        return false;
    int first = logical->is_signed ? NOCK_INT8 : NOCK_UINT8;
    set_types(types, (nock_type_id)(first + nock_max(step, 2)), (nock_type_id)(first + step),
              logical->is_signed ? NOCK_PARQUET_ORDER_SIGNED : NOCK_PARQUET_ORDER_UNSIGNED);
    return true;
}

static bool read_decimal(const nock_parquet_logical_type *logical, int32_t physical,
                         nock_parquet_leaf_types *types) {
    bool is_wide = logical->precision > nock_decimal_digits(NOCK_DECIMAL128);
    nock_type_id id = is_wide ? NOCK_DECIMAL256 : NOCK_DECIMAL128;
    nock_type_id plain = physical == NOCK_PARQUET_INT32   ? NOCK_DECIMAL32
                         : physical == NOCK_PARQUET_INT64 ? NOCK_DECIMAL64
                                                          : id;
    if ((plain == id && physical < NOCK_PARQUET_BYTE_ARRAY) || logical->precision < 1 ||
        logical->precision > nock_decimal_digits(NOCK_DECIMAL256))
        return false;
    set_types(types, plain, id, NOCK_PARQUET_ORDER_SIGNED);
    types->type.precision = logical->precision;
    types->plain.precision = (int32_t)nock_min(logical->precision, nock_decimal_digits(plain));
    types->plain.scale = types->type.scale = logical->scale;
    return true;
}

static bool read_time(const nock_parquet_logical_type *logical, int32_t physical,
                      nock_parquet_leaf_types *types) {
    nock_type_id id = logical->kind == NOCK_PARQUET_TIMESTAMP ? NOCK_TIMESTAMP
                      : logical->unit == NOCK_PARQUET_MILLIS  ? NOCK_TIME32
                                                              : NOCK_TIME64;
    if (logical->unit < NOCK_PARQUET_MILLIS || logical->unit > NOCK_PARQUET_NANOS ||
        physical != (id == NOCK_TIME32 ? NOCK_PARQUET_INT32 : NOCK_PARQUET_INT64))
        return false;
    types->plain.unit = types->type.unit = (nock_unit)logical->unit;
    types->plain.zone = types->type.zone = logical->is_adjusted_to_utc ? "UTC" : NULL;
    return is_both(types, true, id, NOCK_PARQUET_ORDER_SIGNED);
}

/* Changes the types of the physical type to those of the logical type, if the two go together. */
static bool read_logical(const nock_parquet_schema_element *element,
                         nock_parquet_leaf_types *types) {
    const nock_parquet_logical_type *logical = &element->logical_type;
    int32_t physical = element->type;
    bool is_bytes = physical == NOCK_PARQUET_BYTE_ARRAY;
    int32_t width = physical == NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY ? element->type_length : 0;
    switch (logical->kind) {
    case NOCK_PARQUET_NO_LOGICAL_TYPE: return true;
    case NOCK_PARQUET_STRING:
    case NOCK_PARQUET_ENUM:
    case NOCK_PARQUET_JSON: return is_both(types, is_bytes, NOCK_UTF8, NOCK_PARQUET_ORDER_UNSIGNED);
    case NOCK_PARQUET_BSON: return is_bytes;
    case NOCK_PARQUET_UUID: return width == 16;
    case NOCK_PARQUET_GEOMETRY:
    case NOCK_PARQUET_GEOGRAPHY:
        return is_both(types, is_bytes, NOCK_BINARY, NOCK_PARQUET_ORDER_NONE);
    case NOCK_PARQUET_INTEGER: return read_integer(logical, physical, types);
    case NOCK_PARQUET_DECIMAL: return read_decimal(logical, physical, types);
    case NOCK_PARQUET_TIME:
    case NOCK_PARQUET_TIMESTAMP: return read_time(logical, physical, types);
    case NOCK_PARQUET_DATE:
        return is_both(types, physical == NOCK_PARQUET_INT32, NOCK_DATE32,
                       NOCK_PARQUET_ORDER_SIGNED);
    case NOCK_PARQUET_FLOAT16:
        return is_both(types, width == 2, NOCK_FLOAT16, NOCK_PARQUET_ORDER_FLOAT);
    case NOCK_PARQUET_INTERVAL:
        return is_both(types, width == INTERVAL_BYTES, NOCK_INTERVAL_MONTH_DAY_NANO,
                       NOCK_PARQUET_ORDER_NONE);
    case NOCK_PARQUET_ALWAYS_NULL: return is_both(types, true, NOCK_NULL, NOCK_PARQUET_ORDER_NONE);
    default: return false;
    }
}

void nock_parquet_types_of_element(nock_parquet_schema_element *element, nock_unit int96_unit,
                                   nock_parquet_leaf_types *types) {
    memset(types, 0, sizeof *types);
    read_physical(element, int96_unit, types);
    if (read_logical(element, types)) return;
    element->logical_type = (nock_parquet_logical_type){.kind = NOCK_PARQUET_UNKNOWN_KIND};
    types->order = NOCK_PARQUET_ORDER_NONE;
}

/* From Arrow to Parquet. */

static void store_fixed(nock_parquet_schema_element *element, int32_t width) {
    element->type = NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY;
    element->type_length = width;
    element->has_type_length = true;
}

static bool store_decimal(const nock_type *type, nock_parquet_schema_element *element,
                          nock_error *err) {
    nock_parquet_decimal_size size = nock_parquet_decimal_size_of(type);
    int64_t digits = size.precision;
    if (digits > nock_decimal_digits(NOCK_DECIMAL256))
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "%s would need %lld digits in Parquet; convert it to text or float64",
                         nock_type_brief(type).text, (long long)digits);
    element->logical_type = (nock_parquet_logical_type){NOCK_PARQUET_DECIMAL, (int32_t)size.scale,
                                                        .precision = (int32_t)digits};
    element->type = digits <= 9 ? NOCK_PARQUET_INT32 : NOCK_PARQUET_INT64;
    /* A digit takes 3.322 bits, and the sign one more. */
    if (digits > 18) store_fixed(element, (int32_t)(digits * 3322 / 1000 + 1 + 1 + 7) / 8);
    return true;
}

static void store_time(const nock_type *type, nock_parquet_schema_element *element) {
    element->logical_type = (nock_parquet_logical_type){
        type->id == NOCK_TIMESTAMP ? NOCK_PARQUET_TIMESTAMP : NOCK_PARQUET_TIME,
        .unit = (int32_t)nock_max(type->unit, NOCK_MILLI),
        .is_adjusted_to_utc = type->zone != NULL};
}

/* Parquet's INTERVAL holds neither negative parts nor nanoseconds, so intervals keep their bytes
 * unless the element asks for it. */
static bool store(const nock_type *type, nock_parquet_schema_element *element, nock_error *err) {
    nock_type_id id = type->id;
    nock_parquet_logical_type *logical = &element->logical_type;
    element->type = type->width == 8 ? NOCK_PARQUET_INT64 : NOCK_PARQUET_INT32;
    if (nock_id_is_decimal(id)) return store_decimal(type, element, err);
    if (nock_id_is_integer(id) && id != NOCK_INT32 && id != NOCK_INT64)
        *logical = (nock_parquet_logical_type)INTEGER(type->width * 8, nock_id_is_signed(id));
    if (id >= NOCK_TIME32 && id <= NOCK_TIMESTAMP) store_time(type, element);
    if (id == NOCK_BOOL) element->type = NOCK_PARQUET_BOOLEAN;
    if (id == NOCK_FLOAT32) element->type = NOCK_PARQUET_FLOAT;
    if (id == NOCK_FLOAT64) element->type = NOCK_PARQUET_DOUBLE;
    if (id == NOCK_DATE64) element->type = NOCK_PARQUET_INT32;
    if (nock_id_is_text(id) || nock_id_is_binary(id)) element->type = NOCK_PARQUET_BYTE_ARRAY;
    if (id == NOCK_FLOAT16 || id == NOCK_INTERVAL_DAY_TIME || id == NOCK_INTERVAL_MONTH_DAY_NANO ||
        (id == NOCK_FIXED_SIZE_BINARY && type->width))
        store_fixed(element, type->width);
    if (logical->kind == NOCK_PARQUET_INTERVAL) store_fixed(element, INTERVAL_BYTES);
    if (id == NOCK_NULL) logical->kind = NOCK_PARQUET_ALWAYS_NULL;
    if (id == NOCK_FLOAT16) logical->kind = NOCK_PARQUET_FLOAT16;
    if (id == NOCK_DATE32 || id == NOCK_DATE64) logical->kind = NOCK_PARQUET_DATE;
    if (nock_id_is_text(id)) logical->kind = NOCK_PARQUET_STRING;
    return true;
}

bool nock_parquet_element_of_type(const nock_type *type, nock_parquet_schema_element *element,
                                  nock_parquet_leaf_types *types, nock_error *err) {
    element->has_type = true;
    if (!store(type, element, err)) return false;
    nock_parquet_types_of_element(element, NOCK_NANO, types);
    types->plain.zone = type->zone;
    bool is_bare = !element->logical_type.kind && type->id != NOCK_FIXED_SIZE_BINARY;
    if (is_bare || nock_id_is_text(type->id))
        types->plain = nock_type_model(nock_type_storage(type));
    return true;
}
