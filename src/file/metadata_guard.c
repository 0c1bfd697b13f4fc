#include "file/metadata_guard.h"

#include "type/align.h"
#include "type/join.h"
#include "type/meaning.h"

static bool fields_have_metadata(const nock_type *type) {
    if (type->values) return fields_have_metadata(type->values);
    for (int64_t i = 0; i < type->field_count; i++)
        if (type->fields[i].metadata.count || fields_have_metadata(type->fields[i].type))
            return true;
    return false;
}

static bool has_metadata(const nock_schema *schema) {
    return schema->metadata.count || fields_have_metadata(schema->type);
}

static bool has_key(nock_metadata metadata, const char *key) {
    for (int64_t i = 0; i < metadata.count; i++)
        if (nock_bytes_equal(metadata.pairs[i].key, nock_string(key))) return true;
    return false;
}

static void ignore(nock_metadata_guard *guard, const char *key, nock_error *err) {
    char *copy = key ? nock_copy_text(nock_string(key), err) : NULL;
    if (!nock_vector_append(&guard->ignored, (const void *)&copy, sizeof copy, err))
        nock_free(copy);
}

bool nock_metadata_guard_init(nock_metadata_guard *guard, const nock_schema *written,
                              const nock_write_options *options, nock_error *err) {
    if (!has_metadata(written)) return true;
    for (const char *const *key = options->drop_metadata; key && *key; key++)
        ignore(guard, *key, err);
    for (int i = 0; i < NOCK_MEANING_COUNT; i++)
        if (has_key(options->metadata, nock_meaning_keys[i]) ||
            !has_key(written->metadata, nock_meaning_keys[i]))
            ignore(guard, nock_meaning_keys[i], err);
    ignore(guard, NULL, err);
    guard->columns = written->type;
    return guard->is_active = !err->code;
}

bool nock_metadata_guard_admit(nock_metadata_guard *guard, const nock_schema *schema,
                               nock_error *err) {
    if (!guard->is_active || !has_metadata(schema)) return true;
    nock_schema *stated =
        nock_schema_drop_metadata(schema, NOCK_ITEMS(const char *, guard->ignored), err);
    if (stated && guard->first) {
        nock_aligned both = nock_align(guard->first, stated, guard->columns, err);
        if (both.first) nock_schema_check_meaning(both.first, both.second, err);
        nock_aligned_free(both);
    } else if (stated) {
        guard->first = nock_schema_retain(stated);
    }
    nock_schema_release(stated);
    return !err->code;
}

void nock_metadata_guard_free(nock_metadata_guard *guard) {
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(char *, guard->ignored); i++)
        nock_free(NOCK_ITEMS(char *, guard->ignored)[i]);
    nock_vector_free(&guard->ignored);
    nock_schema_release(guard->first);
}
