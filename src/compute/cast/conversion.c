#include "compute/cast/conversion.h"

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

/* An extension can be kept or dropped. Only a tensor can be gained, and it keeps its shape. */
static bool extension_fits(const nock_type *from, const nock_type *to, nock_error *err) {
    if (!to->extension) return true;
    if (from->extension && strcmp(from->extension, to->extension) == 0 &&
        nock_bytes_equal(from->extension_data, to->extension_data))
        return !is_fixed_size(from) || from->id == to->id;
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

static nock_conversion storage_conversion(const nock_type *from, const nock_type *to) {
    if (to->ordered && !from->ordered) return NOCK_CONVERT_NONE;
    if (nock_has_no_bytes(from) && !nock_type_is_list_of_numbers(from) &&
        nock_type_tensor_element(to) && to->list_size == 0)
        return NOCK_CONVERT_NO_BYTES;
    if (is_fixed_size(from) && from->id == to->id &&
        (from->width != to->width || from->list_size != to->list_size))
        return NOCK_CONVERT_NONE;
    if (is_bytes(from) && from->id != to->id) return provided(is_bytes(to), NOCK_CONVERT_BYTES);
    if (nock_id_is_list(from->id))
        return provided(nock_id_is_list(to->id) && (to->id != NOCK_MAP || from->id == NOCK_MAP),
                        NOCK_CONVERT_LIST);
    if (from->id == NOCK_DATE64 && to->id == NOCK_DATE32) return NOCK_CONVERT_DAYS;
    if (nock_id_is_decimal(from->id) && to->id == NOCK_FLOAT64) return NOCK_CONVERT_FLOAT;
    if (nock_id_is_decimal(from->id) && to->id == NOCK_INT64)
        return provided(from->precision <= INT64_DIGITS, NOCK_CONVERT_UNSCALED);
    if (from->id != to->id || from->field_count != to->field_count) return NOCK_CONVERT_NONE;
    if (from->values) return NOCK_CONVERT_INDICES;
    if (from->field_count) return NOCK_CONVERT_MEMBERS;
    return provided(nock_type_equal(nock_type_storage(from), nock_type_storage(to)),
                    NOCK_CONVERT_SAME);
}

nock_conversion nock_conversion_of(const nock_type *from, const nock_type *to, nock_error *err) {
    bool decodes =
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an encoding has values
        (from->id == NOCK_DICTIONARY || from->id == NOCK_RUN_END_ENCODED) && from->id != to->id;
    /* If the encoding has no extension, that of `to` is checked against the values instead. */
    if (!(decodes && !from->extension) && !extension_fits(from, to, err)) return NOCK_CONVERT_NONE;
    return decodes ? NOCK_CONVERT_DECODE : storage_conversion(from, to);
}

int64_t nock_conversion_child_count(nock_conversion conversion, const nock_type *from) {
    if (conversion == NOCK_CONVERT_MEMBERS) return from->field_count;
    return conversion == NOCK_CONVERT_LIST || conversion == NOCK_CONVERT_INDICES ||
           conversion == NOCK_CONVERT_DECODE;
}

nock_type_pair nock_conversion_child(nock_conversion conversion, const nock_type *from,
                                     const nock_type *to, int64_t i) {
    if (conversion == NOCK_CONVERT_DECODE)
        return (nock_type_pair){nock_encoded_values(from),
                                from->extension ? nock_type_storage(to) : to};
    if (conversion == NOCK_CONVERT_INDICES) return (nock_type_pair){from->values, to->values};
    return (nock_type_pair){from->fields[i].type, to->fields[i].type};
}

/* A member of a struct or union keeps its name, unless it is a map's key or value, which each
 * writer names in its own way. No field may become `not null`. */
static bool field_fits(const nock_type *from, const nock_type *to, int64_t i, bool is_entry) {
    const nock_field *old = &from->fields[i], *new = &to->fields[i];
    bool named = (from->id == NOCK_STRUCT && !is_entry) || from->codes;
    return (!new->not_null || old->not_null) &&
           (!named || nock_bytes_equal(nock_field_name(old), nock_field_name(new))) &&
           (!from->codes || from->codes[i] == to->codes[i]);
}

static bool reads_as(const nock_type *from, const nock_type *to, bool is_entry, nock_error *err) {
    if (from == to) return true;
    nock_conversion conversion = nock_conversion_of(from, to, err);
    bool has_fields = conversion == NOCK_CONVERT_LIST || conversion == NOCK_CONVERT_MEMBERS;
    for (int64_t i = 0; i < nock_conversion_child_count(conversion, from); i++) {
        nock_type_pair child = nock_conversion_child(conversion, from, to, i);
        if ((has_fields && !field_fits(from, to, i, is_entry)) ||
            !reads_as(child.from, child.to, from->id == NOCK_MAP, err))
            return false;
    }
    return conversion != NOCK_CONVERT_NONE;
}

bool nock_reads_as(const nock_type *from, const nock_type *to, nock_error *err) {
    return !err->code && reads_as(from, to, false, err);
}
