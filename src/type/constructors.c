/* The public constructors of types. Each fills in a model for nock_type_make(). */
#include "type/type.h"

static nock_type *refuse(nock_error *err, const char *cause) {
    nock_fail(err, NOCK_MISUSE, "%s", cause);
    return NULL;
}

bool nock_fields_check(const nock_field *fields, int64_t count, nock_error *err) {
    if (err->code) return false;
    if (count < 0 || (count && !fields))
        return nock_fail(err, NOCK_MISUSE, "the fields are missing or their count is negative");
    for (int64_t i = 0; i < count; i++) {
        if (!fields[i].type) nock_fail(err, NOCK_MISUSE, "it has no type");
        if (!nock_metadata_check(fields[i].metadata, err))
            return nock_error_prefix(err, "field %s", fields[i].name ? fields[i].name : "\"\"");
    }
    return true;
}

static nock_type *nested(nock_type *model, const nock_field *fields, int64_t count,
                         nock_error *err) {
    model->fields = fields;
    model->field_count = count;
    return nock_fields_check(fields, count, err) ? nock_type_make(model, err) : NULL;
}

nock_type *nock_type_decimal(nock_type_id id, int32_t precision, int32_t scale, nock_error *err) {
    if (!nock_id_is_decimal(id)) return refuse(err, "the id is not that of a decimal");
    return nock_type_make(&(nock_type){.id = id, .precision = precision, .scale = scale}, err);
}

nock_type *nock_type_time(nock_unit unit, nock_error *err) {
    nock_type_id id = unit <= NOCK_MILLI ? NOCK_TIME32 : NOCK_TIME64;
    return nock_type_make(&(nock_type){.id = id, .unit = unit}, err);
}

nock_type *nock_type_timestamp(nock_unit unit, const char *zone, nock_error *err) {
    return nock_type_make(&(nock_type){.id = NOCK_TIMESTAMP, .unit = unit, .zone = zone}, err);
}

nock_type *nock_type_duration(nock_unit unit, nock_error *err) {
    return nock_type_make(&(nock_type){.id = NOCK_DURATION, .unit = unit}, err);
}

nock_type *nock_type_fixed_size_binary(int32_t size, nock_error *err) {
    return nock_type_make(&(nock_type){.id = NOCK_FIXED_SIZE_BINARY, .width = size}, err);
}

nock_type *nock_type_list(nock_type_id id, const nock_field *item, nock_error *err) {
    if (id < NOCK_LIST || id > NOCK_LARGE_LIST_VIEW)
        return refuse(err, "the id is not that of a list or list view");
    return nested(&(nock_type){.id = id}, item, 1, err);
}

nock_type *nock_type_fixed_size_list(const nock_field *item, int32_t size, nock_error *err) {
    return nested(&(nock_type){.id = NOCK_FIXED_SIZE_LIST, .list_size = size}, item, 1, err);
}

nock_type *nock_type_map(const nock_field *entries, bool keys_sorted, nock_error *err) {
    return nested(&(nock_type){.id = NOCK_MAP, .ordered = keys_sorted}, entries, 1, err);
}

nock_type *nock_type_struct(const nock_field *fields, int64_t count, nock_error *err) {
    return nested(&(nock_type){.id = NOCK_STRUCT}, fields, count, err);
}

nock_type *nock_type_union(nock_type_id id, const nock_field *members, const int8_t *codes,
                           int64_t count, nock_error *err) {
    if (id != NOCK_SPARSE_UNION && id != NOCK_DENSE_UNION)
        return refuse(err, "the id is not that of a union");
    return nested(&(nock_type){.id = id, .codes = codes}, members, count, err);
}

nock_type *nock_type_run_end_encoded(nock_type_id ends, const nock_type *values, nock_error *err) {
    if (!nock_type_of(ends)) return refuse(err, "run ends must be int16, int32 or int64");
    nock_field fields[] = {{.name = "run_ends", .type = nock_type_of(ends), .not_null = true},
                           {.name = "values", .type = values}};
    return nested(&(nock_type){.id = NOCK_RUN_END_ENCODED}, fields, 2, err);
}

nock_type *nock_type_dictionary(nock_type_id index, const nock_type *values, bool ordered,
                                nock_error *err) {
    nock_type model = {
        .id = NOCK_DICTIONARY, .index_id = index, .values = values, .ordered = ordered};
    return nock_type_make(&model, err);
}

nock_type *nock_type_extension(const nock_type *storage, const char *name, nock_bytes metadata,
                               nock_error *err) {
    if (!storage || !name) return refuse(err, "an extension needs a storage type and a name");
    if (metadata.size < 0 || metadata.size > INT32_MAX || (metadata.size && !metadata.data))
        return refuse(err, "the extension's metadata has no data or a bad size");
    nock_type model = nock_type_model(storage);
    model.extension = name;
    model.extension_data = metadata.data ? metadata : nock_string("");
    return nock_type_make(&model, err);
}
