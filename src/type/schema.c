#include "base/names.h"
#include "base/vector.h"
#include "type/type.h"

#include <stdlib.h>

enum { NAMES_SHOWN = 5, NAMES_TO_SORT = 16 };

static void destroy(nock_owner *owner) {
    nock_type_release(((nock_schema *)owner)->type);
    nock_free(owner);
}

nock_schema *nock_schema_make(const nock_type *type, nock_metadata metadata, nock_error *err) {
    nock_schema *schema = nock_alloc(nock_sum(nock_metadata_size(metadata), sizeof *schema), err);
    if (!schema) return NULL;
    nock_owner_init(&schema->owner, destroy);
    uint8_t *room = (uint8_t *)(schema + 1);
    schema->type = nock_type_retain(type);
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

/* Lists the nearest names, or the first ones if none is near. */
static void fail_missing(const nock_type *type, const char *name, nock_error *err) {
    int64_t nearest[NAMES_SHOWN + 1], distances[NAMES_SHOWN + 1], near = 0;
    for (int64_t i = 0; i < type->field_count; i++) {
        int64_t distance = nock_name_distance(name, type->fields[i].name), at = near;
        if (distance < 0) continue;
        for (; at > 0 && distances[at - 1] > distance; at--) {
            nearest[at] = nearest[at - 1];
            distances[at] = distances[at - 1];
        }
        nearest[at] = i;
        distances[at] = distance;
        near = nock_min(near + 1, NAMES_SHOWN);
    }
    nock_vector list = {0};
    int64_t shown = near ? near : nock_min(type->field_count, NAMES_SHOWN);
    for (int64_t i = 0; i < shown; i++)
        nock_vector_print(&list, err, "%s%.60s", i ? near ? " or " : ", " : "",
                          type->fields[near ? nearest[i] : i].name);
    if (!near && shown < type->field_count)
        nock_vector_print(&list, err, " and %lld more", (long long)(type->field_count - shown));
    char *text = nock_vector_take_text(&list, err);
    const char *lead = near ? "did you mean " : shown ? "the columns are " : "there are none";
    if (text)
        nock_fail(err, NOCK_MISUSE, "no column is called \"%.100s\"; %s%s%s", name, lead, text,
                  near ? "?" : "");
    nock_free(text);
}

int64_t nock_schema_find(const nock_schema *schema, const char *name, nock_error *err) {
    if (!schema || !name) nock_fail(err, NOCK_MISUSE, "finding a column takes a schema and a name");
    if (err->code || !schema) return -1;
    nock_bytes wanted = nock_string(name);
    int64_t found = -1;
    for (int64_t i = 0; i < schema->type->field_count; i++) {
        if (!nock_bytes_equal(nock_field_name(&schema->type->fields[i]), wanted)) continue;
        if (found >= 0) {
            nock_fail(err, NOCK_MISUSE,
                      "the name \"%.100s\" is ambiguous: columns %lld and %lld have it", name,
                      (long long)found, (long long)i);
            return -1;
        }
        found = i;
    }
    if (found < 0) fail_missing(schema->type, name, err);
    return found;
}

static int compare_names(const void *left, const void *right) {
    const nock_field *a = *(const nock_field *const *)left, *b = *(const nock_field *const *)right;
    if (a->name_size != b->name_size) return a->name_size < b->name_size ? -1 : 1;
    return memcmp(a->name, b->name, (size_t)a->name_size);
}

bool nock_schema_find_all(const nock_schema *schema, const char *const *names, int64_t count,
                          int64_t *indices, nock_error *err) {
    const nock_field *fields = schema->type->fields;
    int64_t sorted_count = count > NAMES_TO_SORT ? schema->type->field_count : 0;
    const nock_field **sorted = nock_alloc(sorted_count * (int64_t)sizeof(void *), err);
    if (!sorted) return false;
    for (int64_t i = 0; i < sorted_count; i++) sorted[i] = &fields[i];
    qsort(sorted, (size_t)sorted_count, sizeof(void *), compare_names);
    for (int64_t i = 0; i < count && !err->code; i++) {
        const nock_field *key =
            &(nock_field){.name = names[i], .name_size = nock_string(names[i]).size};
        const nock_field **match =
            bsearch(&key, sorted, (size_t)sorted_count, sizeof(void *), compare_names);
        bool alone = match && (match == sorted || compare_names(match - 1, match)) &&
                     (match + 1 == sorted + sorted_count || compare_names(match + 1, match));
        indices[i] = alone ? *match - fields : nock_schema_find(schema, names[i], err);
    }
    nock_free(sorted);
    return !err->code;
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
