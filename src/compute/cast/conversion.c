#include "compute/cast/conversion.h"

#include "type/leaf.h"
#include "type/meaning.h"
#include "type/value_text.h"

/* The most digits that an int64 always holds. */
enum { INT64_DIGITS = 18 };

static bool takes_no_memory(const nock_type *type) {
    if (type->id != NOCK_STRUCT) return nock_has_no_bytes(type);
    for (int64_t i = 0; i < type->field_count; i++)
        if (!takes_no_memory(type->fields[i].type)) return false;
    return true;
}

bool nock_has_no_bytes(const nock_type *type) {
    if (type->id == NOCK_FIXED_SIZE_BINARY) return type->width == 0;
    return type->id == NOCK_FIXED_SIZE_LIST &&
           (type->list_size == 0 || takes_no_memory(type->fields[0].type));
}

bool nock_storage_is_fixed(const nock_type *type) {
    /* The first four take large offsets or any storage. The simple storage of the last two is the
     * one that they demand. */
    static const char *const flexible[] = {"arrow.json",   "arrow.opaque", "geoarrow.wkb",
                                           "geoarrow.wkt", "arrow.bool8",  "arrow.uuid"};
    for (int64_t i = 0; type->extension && i < NOCK_COUNT(flexible); i++)
        if (strcmp(type->extension, flexible[i]) == 0) return false;
    return type->extension != NULL;
}

bool nock_holds_decimal(const nock_type *type) {
    if (nock_storage_is_fixed(type)) return false;
    for (int64_t i = 0; i < type->field_count; i++)
        if (nock_holds_decimal(type->fields[i].type)) return true;
    return type->values ? nock_holds_decimal(type->values) : nock_id_is_decimal(type->id);
}

static bool is_fixed_size(const nock_type *type) {
    return type->id == NOCK_FIXED_SIZE_BINARY || type->id == NOCK_FIXED_SIZE_LIST;
}

static bool is_bytes(const nock_type *type) {
    return nock_id_is_text(type->id) || nock_id_is_binary(type->id);
}

/* An extension can be kept or dropped. Only a UUID or a tensor can be gained, and a tensor keeps
 * its shape. */
static bool extension_fits(const nock_type *from, const nock_type *to, nock_error *err) {
    if (!to->extension) return true;
    if (from->extension && strcmp(from->extension, to->extension) == 0 &&
        nock_metadata_values_equal(from->extension_data, to->extension_data, err))
        return !is_fixed_size(from) || from->id == to->id;
    if (nock_type_is_uuid(to)) return !from->extension;
    nock_tensor_shape old, new;
    if (!nock_tensor_probe(to, &new, err)) return false;
    return !from->extension ||
           (nock_tensor_probe(from, &old, err) &&
            old.rank == new.rank &&memcmp(old.dimensions, new.dimensions, sizeof old.dimensions) ==
                0 &&
            memcmp(old.permutation, new.permutation, sizeof old.permutation) == 0);
}

static nock_conversion provided(bool condition, nock_conversion conversion) {
    return condition ? conversion : NOCK_CONVERT_NONE;
}

/* Types of one family convert to one another. */
typedef enum family { NO_FAMILY, NUMBERS, MOMENTS, TIMES_OF_DAY, DURATIONS } family;

static family family_of(nock_type_id id) {
    if (id >= NOCK_BOOL && id <= NOCK_DECIMAL256) return NUMBERS;
    if (id == NOCK_DATE32 || id == NOCK_DATE64 || id == NOCK_TIMESTAMP) return MOMENTS;
    if (id == NOCK_TIME32 || id == NOCK_TIME64) return TIMES_OF_DAY;
    return id == NOCK_DURATION ? DURATIONS : NO_FAMILY;
}

static bool has_text_keys(const nock_type *map) {
    return is_bytes(nock_leaf_type(map->fields[0].type->fields[0].type));
}

/* Text sorts in another way than what it spells. */
static bool loses_key_order(const nock_type *from, const nock_type *to) {
    return from->id == NOCK_MAP && to->id == NOCK_MAP && has_text_keys(from) != has_text_keys(to);
}

static nock_conversion storage_conversion(const nock_type *from, const nock_type *to,
                                          nock_cast_rules rules) {
    if (to->ordered && (!from->ordered || loses_key_order(from, to))) return NOCK_CONVERT_NONE;
    if (nock_has_no_bytes(from) && !nock_type_is_list_of_numbers(from) &&
        nock_type_tensor_element(to) && to->list_size == 0)
        return NOCK_CONVERT_NO_BYTES;
    if (is_fixed_size(from) && from->id == to->id &&
        (from->width != to->width || from->list_size != to->list_size))
        return NOCK_CONVERT_NONE;
    if (nock_id_is_text(from->id) && nock_has_value_text(to)) return NOCK_CONVERT_PARSE;
    if (nock_has_value_text(from) && nock_id_is_text(to->id)) return NOCK_CONVERT_PRINT;
    if (is_bytes(from) && from->id != to->id) return provided(is_bytes(to), NOCK_CONVERT_BYTES);
    if (nock_id_is_list(from->id))
        return provided(nock_id_is_list(to->id) && (to->id != NOCK_MAP || from->id == NOCK_MAP),
                        NOCK_CONVERT_LIST);
    if (from->id == to->id && nock_type_is_nested(from)) return NOCK_CONVERT_MEMBERS;
    if (from->values) return NOCK_CONVERT_INDICES;
    if (nock_type_equal(nock_type_storage(from), nock_type_storage(to))) return NOCK_CONVERT_SAME;
    if (rules.is_choice && nock_id_is_decimal(from->id) && to->id == NOCK_INT64)
        return provided(from->precision <= INT64_DIGITS, NOCK_CONVERT_NUMBERS);
    return provided(family_of(from->id) && family_of(from->id) == family_of(to->id),
                    NOCK_CONVERT_NUMBERS);
}

static bool is_encoded(const nock_type *type) {
    return type->id == NOCK_DICTIONARY || type->id == NOCK_RUN_END_ENCODED;
}

nock_conversion nock_conversion_of(const nock_type *from, const nock_type *to,
                                   nock_cast_rules rules, nock_error *err) {
    if (from->id == NOCK_NULL) return to->id == NOCK_NULL ? NOCK_CONVERT_SAME : NOCK_CONVERT_NULLS;
    bool decodes = is_encoded(from) && from->id != to->id;
    /* If the encoding has no extension, that of `to` is checked against the values instead. */
    if (!(decodes && !from->extension) && !extension_fits(from, to, err)) return NOCK_CONVERT_NONE;
    if (decodes) return NOCK_CONVERT_DECODE;
    if (is_encoded(to) && from->id != to->id) return provided(!to->ordered, NOCK_CONVERT_ENCODE);
    return storage_conversion(from, to, rules);
}

const char *nock_conversion_advice(const nock_type *from, const nock_type *to) {
    if (to->ordered)
        return "the target states an order that the values may not have; leave that out";
    if (to->extension)
        return "an extension can be kept or dropped, and only a UUID or a tensor gained";
    if (from->members) return "a union converts to one with the same members and codes";
    if (from->id == NOCK_STRUCT) return "a struct converts to a struct";
    if (nock_id_is_list(from->id))
        return "a list converts to another kind of list, and keeps a fixed size";
    if (nock_id_is_text(from->id))
        return "text converts to binary, bools, numbers, times and UUIDs";
    if (is_bytes(from)) return "binary converts to binary or text, and keeps a fixed size";
    switch (family_of(from->id)) {
    case NUMBERS: return "a bool or number converts to a bool, a number or text";
    case MOMENTS: return "a date or timestamp converts to a date, a timestamp or text";
    case TIMES_OF_DAY:
    case DURATIONS: return "it converts to another unit, or to text";
    case NO_FAMILY: break;
    }
    return "it converts only to text";
}
