/* Writing a schema as FlatBuffers tables. */
#include "ipc/wire/schema.h"

static void put_pair(nock_vector *out, int64_t link, nock_pair pair, nock_error *err) {
    nock_flat_field fields[] = {NOCK_FLAT_LINK(true), NOCK_FLAT_LINK(true)};
    nock_flat_put_table(out, link, fields, 2, err);
    nock_flat_put_string(out, fields[0].at, pair.key, err);
    nock_flat_put_string(out, fields[1].at, pair.value, err);
}

static void put_pairs(nock_vector *out, int64_t link, nock_metadata first, nock_metadata rest,
                      nock_error *err) {
    if (!link) return;
    int64_t items = nock_flat_put_vector(out, link, first.count + rest.count, 4, err);
    for (int64_t i = 0; i < first.count; i++, items += 4) put_pair(out, items, first.pairs[i], err);
    for (int64_t i = 0; i < rest.count; i++, items += 4) put_pair(out, items, rest.pairs[i], err);
}

void nock_pairs_encode(nock_vector *out, int64_t link, nock_metadata metadata, nock_error *err) {
    put_pairs(out, link, metadata, (nock_metadata){0}, err);
}

static void set(nock_flat_field *field, int size, int64_t value) {
    *field = (nock_flat_field)NOCK_FLAT_INT(size, value);
}

static void put_parameters(nock_vector *out, int64_t link, const nock_type *type, nock_error *err) {
    nock_flat_field fields[3] = {{0}};
    int64_t id = type->id, bits = (int64_t)type->width * 8;
    switch (nock_type_table[id].tag) {
    case NOCK_TAG_INT:
        set(&fields[0], 4, bits);
        set(&fields[1], 1, nock_id_is_signed(type->id));
        break;
    case NOCK_TAG_DECIMAL:
        set(&fields[0], 4, type->precision);
        set(&fields[1], 4, type->scale);
        set(&fields[2], 4, bits);
        break;
    case NOCK_TAG_TIME:
        set(&fields[0], 2, type->unit);
        set(&fields[1], 4, bits);
        break;
    case NOCK_TAG_TIMESTAMP:
    case NOCK_TAG_DURATION: set(&fields[0], 2, type->unit); break;
    case NOCK_TAG_FLOAT: set(&fields[0], 2, id - NOCK_FLOAT16); break;
    case NOCK_TAG_DATE: set(&fields[0], 2, id - NOCK_DATE32); break;
    case NOCK_TAG_INTERVAL: set(&fields[0], 2, id - NOCK_INTERVAL_MONTHS); break;
    case NOCK_TAG_UNION: set(&fields[0], 2, id - NOCK_SPARSE_UNION); break;
    case NOCK_TAG_FIXED_SIZE_BINARY: set(&fields[0], 4, type->width); break;
    case NOCK_TAG_FIXED_SIZE_LIST: set(&fields[0], 4, type->list_size); break;
    case NOCK_TAG_MAP: set(&fields[0], 1, type->ordered); break;
    default: break;
    }
    if (type->zone || type->codes) fields[1] = (nock_flat_field)NOCK_FLAT_LINK(true);
    nock_flat_put_table(out, link, fields, 3, err);
    if (type->zone) nock_flat_put_string(out, fields[1].at, nock_string(type->zone), err);
    if (!type->codes) return;
    int64_t codes = nock_flat_put_vector(out, fields[1].at, type->field_count, 4, err);
    for (int64_t i = 0; codes && i < type->field_count; i++)
        nock_store_int32(out->data + codes, i, type->codes[i]);
}

static void put_encoding(nock_vector *out, int64_t link, const nock_type *type, nock_error *err) {
    nock_flat_field fields[] = {
        [NOCK_ENCODING_ID] = NOCK_FLAT_INT(8, type->dictionary_id),
        [NOCK_ENCODING_INDEX] = NOCK_FLAT_LINK(true),
        [NOCK_ENCODING_ORDERED] = NOCK_FLAT_INT(1, type->ordered),
    };
    nock_flat_put_table(out, link, fields, NOCK_COUNT(fields), err);
    put_parameters(out, fields[NOCK_ENCODING_INDEX].at, nock_type_of(type->index_id), err);
}

static void put_fields(nock_vector *out, int64_t link, const nock_type *parent, nock_error *err) {
    int64_t items = nock_flat_put_vector(out, link, parent->field_count, 4, err);
    for (int64_t i = 0; i < parent->field_count && !err->code; i++) {
        const nock_field *field = &parent->fields[i];
        const nock_type *type = field->type, *values = type->values ? type->values : type;
        /* A field has one extension, so that of a dictionary's values moves to the dictionary. */
        nock_pair pairs[2];
        nock_metadata extension = {
            pairs, nock_type_extension_pairs(type->extension ? type : values, pairs)};
        nock_flat_field fields[] = {
            [NOCK_FIELD_NAME] = NOCK_FLAT_LINK(true),
            [NOCK_FIELD_NULLABLE] = NOCK_FLAT_INT(1, !field->not_null),
            [NOCK_FIELD_TAG] = NOCK_FLAT_INT(1, nock_type_table[values->id].tag),
            [NOCK_FIELD_TYPE] = NOCK_FLAT_LINK(true),
            [NOCK_FIELD_DICTIONARY] = NOCK_FLAT_LINK(type->values),
            [NOCK_FIELD_CHILDREN] = NOCK_FLAT_LINK(true),
            [NOCK_FIELD_METADATA] = NOCK_FLAT_LINK(field->metadata.count + extension.count > 0),
        };
        nock_flat_put_table(out, items + 4 * i, fields, NOCK_COUNT(fields), err);
        nock_flat_put_string(out, fields[NOCK_FIELD_NAME].at, nock_field_name(field), err);
        put_parameters(out, fields[NOCK_FIELD_TYPE].at, values, err);
        if (type->values) put_encoding(out, fields[NOCK_FIELD_DICTIONARY].at, type, err);
        put_fields(out, fields[NOCK_FIELD_CHILDREN].at, values, err);
        put_pairs(out, fields[NOCK_FIELD_METADATA].at, field->metadata, extension, err);
    }
}

void nock_schema_encode(nock_vector *out, int64_t link, const nock_schema *schema,
                        nock_error *err) {
    nock_flat_field fields[] = {
        [NOCK_SCHEMA_FIELDS] = NOCK_FLAT_LINK(true),
        [NOCK_SCHEMA_METADATA] = NOCK_FLAT_LINK(schema->metadata.count),
    };
    nock_flat_put_table(out, link, fields, NOCK_COUNT(fields), err);
    put_fields(out, fields[NOCK_SCHEMA_FIELDS].at, schema->type, err);
    nock_pairs_encode(out, fields[NOCK_SCHEMA_METADATA].at, schema->metadata, err);
}
