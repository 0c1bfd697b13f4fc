/* Making, asking and comparing schemas. */
#include "type/type.h"

static void destroy(nock_owner *owner) {
    nock_schema *schema = (nock_schema *)owner;
    nock_type_release(schema->type);
    nock_free(atomic_load_explicit(&schema->by_name, memory_order_relaxed));
    nock_free(owner);
}

nock_schema *nock_schema_make(const nock_type *type, nock_metadata metadata, nock_error *err) {
    nock_schema *schema = nock_alloc(nock_sum(nock_metadata_size(metadata), sizeof *schema), err);
    if (!schema) return NULL;
    nock_owner_init(&schema->owner, destroy);
    uint8_t *room = (uint8_t *)(schema + 1);
    schema->type = nock_type_retain(type);
    atomic_init(&schema->by_name, NULL);
    atomic_init(&schema->scans, 0);
    schema->metadata = nock_metadata_copy(metadata, &room);
    return schema;
}

nock_schema *nock_schema_of_fields(const nock_field *fields, int64_t count, nock_metadata metadata,
                                   nock_error *err) {
    nock_type *type = nock_type_make(
        &(nock_type){.id = NOCK_STRUCT, .fields = fields, .field_count = count}, err);
    nock_schema *schema = nock_schema_make(type, metadata, err);
    nock_type_release(type);
    return schema;
}

nock_schema *nock_schema_create(const nock_field *fields, int64_t count,
                                const nock_metadata *metadata, nock_error *err) {
    nock_metadata entries = metadata ? *metadata : (nock_metadata){0};
    if (!nock_metadata_check(entries, err)) return NULL;
    nock_type *type = nock_type_struct(fields, count, err);
    nock_schema *schema = nock_schema_make(type, entries, err);
    nock_type_release(type);
    return schema;
}

nock_schema *nock_schema_retain(const nock_schema *schema) {
    return (nock_schema *)nock_owner_retain((const nock_owner *)schema);
}

void nock_schema_release(const nock_schema *schema) {
    nock_owner_release((const nock_owner *)schema);
}

const nock_type *nock_schema_type(const nock_schema *schema) {
    return schema ? schema->type : NULL;
}

int64_t nock_schema_field_count(const nock_schema *schema) {
    return nock_type_field_count(nock_schema_type(schema));
}

const nock_field *nock_schema_field(const nock_schema *schema, int64_t i) {
    return nock_type_field(nock_schema_type(schema), i);
}

nock_metadata nock_schema_metadata(const nock_schema *schema) {
    return schema ? schema->metadata : (nock_metadata){0};
}

bool nock_schema_equal(const nock_schema *a, const nock_schema *b) {
    return nock_type_equal(nock_schema_type(a), nock_schema_type(b));
}

static const char *nullability(const nock_field *field) {
    return field->not_null ? " not null" : "";
}

bool nock_schema_expect(const nock_schema *expected, const nock_schema *found, nock_error *err) {
    if (err->code) return false;
    if (!expected || !found) return nock_fail(err, NOCK_MISUSE, "a schema is missing");
    if (nock_schema_equal(expected, found)) return true;
    for (int64_t i = 0;; i++) {
        const nock_field *want = nock_schema_field(expected, i),
                         *have = nock_schema_field(found, i);
        if (!want && !have) return true;
        if (!want || !have)
            return nock_fail(err, NOCK_SCHEMA_DIFFERS, "the schemas differ: column %s is %s",
                             want ? want->name : have->name, want ? "missing" : "not expected");
        if (!nock_bytes_equal(nock_field_name(want), nock_field_name(have)))
            return nock_fail(err, NOCK_SCHEMA_DIFFERS,
                             "the schemas differ: column %lld is called %s, not %s", (long long)i,
                             have->name, want->name);
        if (want->not_null != have->not_null || !nock_type_equal(want->type, have->type))
            return nock_fail(err, NOCK_SCHEMA_DIFFERS,
                             "the schemas differ: column %s is %s%s, not %s%s", want->name,
                             nock_type_brief(have->type).text, nullability(have),
                             nock_type_brief(want->type).text, nullability(want));
    }
}
