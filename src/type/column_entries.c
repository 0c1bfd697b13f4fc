#include "type/column_entries.h"

nock_json *nock_column_entries(nock_meaning meaning, const nock_json *root) {
    return meaning == NOCK_MEANING_HUGGINGFACE
               ? nock_json_get(nock_json_get(root, "info"), "features")
               : nock_json_get(root, "columns");
}

static bool is_text(const nock_json *value, const char *text) {
    return nock_json_is(value, NOCK_JSON_STRING) && !strcmp(nock_json_text(value), text);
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

static void rename_element(nock_json *list, int64_t i, renaming names, nock_error *err) {
    const char *to = new_name(names, nock_json_text(nock_json_at(list, i)));
    if (to) nock_json_replace_at(list, i, nock_json_new_string(to, err));
}

/* Keeps the order of the members. */
static void rename_members(nock_json *object, renaming names, nock_error *err) {
    if (!nock_json_is(object, NOCK_JSON_OBJECT)) return;
    nock_json *old = nock_json_new(NOCK_JSON_OBJECT, (nock_bytes){0}, err);
    nock_json_update(old, object, err);
    nock_json_clear(object);
    for (nock_json_member member = {0}; nock_json_next(old, &member);) {
        const char *to = new_name(names, member.name);
        nock_json_set(object, to ? to : member.name, nock_json_retain(member.value), err);
    }
    nock_json_release(old);
}

static void rename_in_pandas(nock_json *root, renaming names, nock_error *err) {
    nock_json *levels = nock_json_get(root, "index_columns");
    for (int64_t i = 0; i < nock_json_length(levels); i++) rename_element(levels, i, names, err);
    const nock_json *entries = nock_column_entries(NOCK_MEANING_PANDAS, root);
    for (int64_t i = 0; i < nock_json_length(entries); i++) {
        nock_json *entry = nock_json_at(entries, i);
        const char *to = new_name(names, nock_json_text(nock_json_get(entry, "field_name")));
        if (!to) continue;
        nock_json_set_text(entry, "name", to, err);
        nock_json_set_text(entry, "field_name", to, err);
    }
    for (int64_t i = 0; i < names.after->type->field_count; i++) {
        const char *name = names.after->type->fields[i].name;
        if (nock_schema_lookup(names.before, nock_string(name), NULL) < 0)
            nock_pandas_admit_label(root, name, err);
    }
}

/* A covering's bounds are paths that begin with the name of a column. */
static void rename_in_geo(nock_json *root, renaming names, nock_error *err) {
    const char *to = new_name(names, nock_json_text(nock_json_get(root, "primary_column")));
    if (to) nock_json_set_text(root, "primary_column", to, err);
    const nock_json *columns = nock_column_entries(NOCK_MEANING_GEO, root);
    for (nock_json_member column = {0}; nock_json_next(columns, &column);) {
        const nock_json *box = nock_json_get(nock_json_get(column.value, "covering"), "bbox");
        for (nock_json_member bound = {0}; nock_json_next(box, &bound);)
            rename_element(bound.value, 0, names, err);
    }
}

void nock_column_entries_rename(nock_meaning meaning, nock_json *root, const nock_schema *before,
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

void nock_pandas_admit_label(nock_json *root, const char *name, nock_error *err) {
    const nock_json *index = nock_json_get(root, "index_columns");
    for (int64_t i = 0; i < nock_json_length(index); i++)
        if (is_text(nock_json_at(index, i), name)) return;
    nock_json *levels = nock_json_get(root, "column_indexes");
    if (nock_json_length(levels) > 1) nock_json_clear(levels);
    nock_json *level = nock_json_at(levels, 0);
    if (!nock_json_is(level, NOCK_JSON_OBJECT) ||
        nock_json_member_is(level, "pandas_type", "unicode") ||
        (nock_json_member_is(level, "numpy_type", "int64") && is_plain_int64(name)))
        return;
    nock_pandas_set_types(level, "unicode", "object", err);
}

void nock_pandas_set_types(nock_json *entry, const char *pandas_type, const char *numpy_type,
                           nock_error *err) {
    nock_json_set_text(entry, "pandas_type", pandas_type, err);
    nock_json_set_text(entry, "numpy_type", numpy_type, err);
    nock_json_set_text(entry, "metadata", NULL, err);
}
