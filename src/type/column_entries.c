#include "type/column_entries.h"

json_t *nock_column_entries(nock_meaning meaning, const json_t *root) {
    return meaning == NOCK_MEANING_HUGGINGFACE
               ? json_object_get(json_object_get(root, "info"), "features")
               : json_object_get(root, "columns");
}

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && !strcmp(json_string_value(value), text);
}

typedef struct renaming {
    const nock_schema *before, *after;
} renaming;

/* NULL if the name stays. */
static const char *new_name(renaming names, const char *name) {
    int64_t at = name ? nock_schema_lookup(names.before, nock_string(name), NULL) : -1;
    const char *changed = at < 0 ? NULL : names.after->type->fields[at].name;
    return changed && strcmp(changed, name) != 0 ? changed : NULL;
}

static void rename_text(json_t *value, renaming names, nock_error *err) {
    const char *to = new_name(names, json_string_value(value));
    if (to) nock_json_check(json_string_set(value, to), err);
}

/* Keeps the order of the members. */
static void rename_members(json_t *object, renaming names, nock_error *err) {
    if (!json_is_object(object)) return;
    json_t *old = json_copy(object), *member;
    nock_json_check(json_object_size(old) != json_object_size(object), err);
    json_object_clear(object);
    const char *name;
    json_object_foreach(old, name, member) {
        const char *to = new_name(names, name);
        nock_json_check(json_object_set(object, to ? to : name, member), err);
    }
    json_decref(old);
}

static void rename_in_pandas(json_t *root, renaming names, nock_error *err) {
    const json_t *levels = json_object_get(root, "index_columns");
    for (size_t i = 0; i < json_array_size(levels); i++)
        rename_text(json_array_get(levels, i), names, err);
    const json_t *entries = nock_column_entries(NOCK_MEANING_PANDAS, root);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *to = new_name(names, json_string_value(json_object_get(entry, "field_name")));
        if (to)
            nock_json_check(
                json_object_update_new(entry, json_pack("{s:s,s:s}", "name", to, "field_name", to)),
                err);
    }
    for (int64_t i = 0; i < names.after->type->field_count; i++) {
        const char *name = names.after->type->fields[i].name;
        if (nock_schema_lookup(names.before, nock_string(name), NULL) < 0)
            nock_pandas_admit_label(root, name, err);
    }
}

/* A covering's bounds are paths that begin with the name of a column. */
static void rename_in_geo(json_t *root, renaming names, nock_error *err) {
    rename_text(json_object_get(root, "primary_column"), names, err);
    json_t *columns = nock_column_entries(NOCK_MEANING_GEO, root), *column, *path;
    const char *name, *bound;
    json_object_foreach(columns, name, column) {
        json_t *box = json_object_get(json_object_get(column, "covering"), "bbox");
        json_object_foreach(box, bound, path) rename_text(json_array_get(path, 0), names, err);
    }
}

void nock_column_entries_rename(nock_meaning meaning, json_t *root, const nock_schema *before,
                                const nock_schema *after, nock_error *err) {
    renaming names = {before, after};
    if (meaning == NOCK_MEANING_PANDAS)
        rename_in_pandas(root, names, err);
    else
        rename_members(nock_column_entries(meaning, root), names, err);
    if (meaning == NOCK_MEANING_GEO) rename_in_geo(root, names, err);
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
