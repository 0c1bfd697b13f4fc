#include "type/column_entries.h"

json_t *nock_column_entries(nock_meaning meaning, const json_t *root) {
    return meaning == NOCK_MEANING_HUGGINGFACE
               ? json_object_get(json_object_get(root, "info"), "features")
               : json_object_get(root, "columns");
}

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && !strcmp(json_string_value(value), text);
}

static void rename_text(json_t *value, const char *from, const char *to, nock_error *err) {
    if (is_text(value, from)) nock_json_check(json_string_set(value, to), err);
}

/* Keeps the order of the members. */
static void rename_member(json_t *object, const char *from, const char *to, nock_error *err) {
    if (!json_object_get(object, from)) return;
    json_t *old = json_copy(object), *member;
    nock_json_check(json_object_size(old) != json_object_size(object), err);
    json_object_clear(object);
    const char *name;
    json_object_foreach(old, name, member) {
        nock_json_check(json_object_set(object, strcmp(name, from) ? name : to, member), err);
    }
    json_decref(old);
}

static void rename_in_pandas(json_t *root, const char *from, const char *to, nock_error *err) {
    const json_t *levels = json_object_get(root, "index_columns");
    for (size_t i = 0; i < json_array_size(levels); i++)
        rename_text(json_array_get(levels, i), from, to, err);
    const json_t *entries = nock_column_entries(NOCK_MEANING_PANDAS, root);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (nock_json_member_is(entry, "field_name", from))
            nock_json_check(
                json_object_update_new(entry, json_pack("{s:s,s:s}", "name", to, "field_name", to)),
                err);
    }
}

/* A covering's bounds are paths that begin with the name of a column. */
static void rename_in_geo(json_t *root, const char *from, const char *to, nock_error *err) {
    rename_text(json_object_get(root, "primary_column"), from, to, err);
    json_t *columns = nock_column_entries(NOCK_MEANING_GEO, root), *column, *path;
    const char *name, *bound;
    json_object_foreach(columns, name, column) {
        json_t *box = json_object_get(json_object_get(column, "covering"), "bbox");
        json_object_foreach(box, bound, path) rename_text(json_array_get(path, 0), from, to, err);
    }
}

void nock_column_entries_rename(nock_meaning meaning, json_t *root, const char *from,
                                const char *to, nock_error *err) {
    if (meaning == NOCK_MEANING_PANDAS)
        rename_in_pandas(root, from, to, err);
    else
        rename_member(nock_column_entries(meaning, root), from, to, err);
    if (meaning == NOCK_MEANING_GEO) rename_in_geo(root, from, to, err);
}

static bool is_plain_int64(const char *name) {
    size_t digits = strspn(name, "0123456789");
    return digits && digits <= 18 && !name[digits] && (*name != '0' || digits == 1);
}

void nock_pandas_admit_label(json_t *root, const char *name, nock_error *err) {
    const json_t *index = json_object_get(root, "index_columns");
    for (size_t i = 0; i < json_array_size(index); i++)
        if (is_text(json_array_get(index, i), name)) return;
    json_t *levels = json_object_get(root, "column_indexes");
    if (json_array_size(levels) > 1) json_array_clear(levels);
    json_t *level = json_array_get(levels, 0);
    if (!json_is_object(level) || nock_json_member_is(level, "pandas_type", "unicode") ||
        (nock_json_member_is(level, "numpy_type", "int64") && is_plain_int64(name)))
        return;
    nock_json_check(
        json_object_update_new(level, json_pack("{s:s,s:s,s:n}", "pandas_type", "unicode",
                                                "numpy_type", "object", "metadata")),
        err);
}
