#include "type/meaning.h"

#include "type/column_entries.h"
#include "type/pandas_range.h"

const char *const nock_meaning_keys[] = {"huggingface", "pandas", "geo"};

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

bool nock_metadata_values_equal(nock_bytes a, nock_bytes b, nock_error *err) {
    if (nock_bytes_equal(a, b)) return true;
    json_t *x = nock_metadata_json_parse(a, err), *y = x ? nock_metadata_json_parse(b, err) : NULL;
    bool equal = json_equal(x, y);
    json_decref(x);
    json_decref(y);
    return equal;
}

static void remove_members(json_t *object, const char *const *names) {
    for (; *names; names++) json_object_del(object, *names);
}

static void remove_huggingface_row_facts(json_t *root) {
    json_object_del(root, "fingerprint");
    remove_members(json_object_get(root, "info"),
                   NAMES("splits", "dataset_size", "download_size", "download_checksums",
                         "post_processing_size", "size_in_bytes"));
}

/* Text is `object` in pandas 2, `str` in pandas 3, and `string` if that was asked for. */
static void remove_pandas_text_types(const json_t *entries) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (nock_json_member_is(entry, "numpy_type", "str") ||
            nock_json_member_is(entry, "numpy_type", "string") ||
            (nock_json_member_is(entry, "numpy_type", "object") &&
             nock_json_member_is(entry, "pandas_type", "unicode")))
            remove_members(entry, NAMES("numpy_type", "pandas_type", "metadata"));
    }
}

static void remove_pandas_writer_facts(json_t *root) {
    remove_members(root, NAMES("creator", "pandas_version"));
    if (!json_object_size(json_object_get(root, "attributes"))) json_object_del(root, "attributes");
    /* Column labels that are plain text are described or not, as the writer's options say. */
    const json_t *levels = json_object_get(root, "column_indexes");
    const json_t *level = json_array_get(levels, 0);
    if (!level ||
        (json_array_size(levels) == 1 && nock_json_member_is(level, "pandas_type", "unicode") &&
         json_is_null(json_object_get(level, "name"))))
        json_object_del(root, "column_indexes");
    const json_t *columns = json_object_get(root, "columns");
    for (size_t i = 0; i < json_array_size(columns); i++) {
        json_t *column = json_array_get(columns, i);
        json_object_del(json_object_get(column, "metadata"), "num_categories");
        /* NumPy's bool has no null, so the same column is `object` in a frame that holds one. */
        if (nock_json_member_is(column, "pandas_type", "bool") &&
            (nock_json_member_is(column, "numpy_type", "bool") ||
             nock_json_member_is(column, "numpy_type", "object")))
            json_object_del(column, "numpy_type");
    }
    remove_pandas_text_types(columns);
    remove_pandas_text_types(json_object_get(root, "column_indexes"));
}

/* A box lists its least coordinates and then its greatest. One that crosses the antimeridian has
 * them the other way round, and is not compared. */
static bool box_contains(const json_t *outer, const json_t *inner) {
    size_t size = json_array_size(outer), axes = size / 2;
    if (!axes || size != json_array_size(inner)) return false;
    for (size_t i = 0; i < axes; i++) {
        const json_t *ascending[] = {json_array_get(outer, i), json_array_get(inner, i),
                                     json_array_get(inner, axes + i),
                                     json_array_get(outer, axes + i)};
        for (int k = 0; k < 4; k++)
            if (!json_is_number(ascending[k]) ||
                (k && json_number_value(ascending[k - 1]) > json_number_value(ascending[k])))
                return false;
    }
    return true;
}

/* An empty list of geometry types means that they are unknown. */
static bool types_contain(const json_t *outer, const json_t *inner) {
    enum { MOST_TYPES = 64 };
    if (!json_array_size(inner) || json_array_size(outer) > MOST_TYPES) return false;
    for (size_t i = 0; i < json_array_size(inner); i++) {
        size_t k = 0, count = json_array_size(outer);
        while (k < count && !json_equal(json_array_get(outer, k), json_array_get(inner, i))) k++;
        if (k == count) return false;
    }
    return true;
}

/* Whether the member of `ours` is true of the rows of `theirs` too. A join keeps only what both
 * state, because keeping the wider of two would depend on the order of three. */
static bool still_holds(const json_t *ours, const json_t *theirs, const char *name,
                        bool (*contains)(const json_t *, const json_t *), bool appending) {
    const json_t *a = json_object_get(ours, name), *b = json_object_get(theirs, name);
    return !a || json_equal(a, b) || (contains(a, b) && (appending || contains(b, a)));
}

/* Removes what is not known to hold for the rows that `other` describes, which may be NULL. */
static void remove_geo_row_facts(json_t *root, const json_t *other, bool appending,
                                 nock_error *err) {
    json_t *columns = json_object_get(root, "columns"), *column;
    const char *name;
    json_object_foreach(columns, name, column) {
        const json_t *theirs = json_object_get(json_object_get(other, "columns"), name);
        if (!still_holds(column, theirs, "bbox", box_contains, appending))
            json_object_del(column, "bbox");
        if (!still_holds(column, theirs, "geometry_types", types_contain, appending))
            json_array_clear(json_object_get(column, "geometry_types"));
        /* Versions before 1.0 have this required member instead. */
        if (!still_holds(column, theirs, "geometry_type", types_contain, appending) &&
            json_object_set_new(column, "geometry_type", json_string("Unknown")))
            nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    }
}

static void remove_geo_file_facts(json_t *root) {
    remove_members(root, NAMES("creator", "version", "schema_version"));
    json_t *columns = json_object_get(root, "columns"), *column;
    const char *name;
    json_object_foreach(columns, name, column) {
        remove_members(column, NAMES("bbox", "geometry_types", "geometry_type"));
    }
}

/* Columns that the schema lacks */

typedef struct column_set {
    const nock_schema *schema;
    const char *without; /* a column of the schema that does not count; may be NULL */
} column_set;

/* A schema of no columns stands for a footer, whose entries are about columns elsewhere. */
static bool lacks(column_set set, const char *name) {
    if (!name) return false;
    if (set.without && !strcmp(name, set.without)) return true;
    return set.schema->type->field_count &&
           nock_schema_lookup(set.schema, nock_string(name), NULL) < 0;
}

static const char *pandas_field_name(const json_t *entry) {
    return json_string_value(json_is_string(entry) ? entry : json_object_get(entry, "field_name"));
}

static void trim_list(json_t *entries, column_set set) {
    for (size_t i = json_array_size(entries); i--;)
        if (lacks(set, pandas_field_name(json_array_get(entries, i))))
            json_array_remove(entries, i);
}

/* Returns whether it removed the last column. */
static bool trim_object(json_t *columns, column_set set) {
    size_t before = json_object_size(columns);
    const char *name;
    json_t *column;
    void *next;
    json_object_foreach_safe(columns, next, name, column) {
        if (lacks(set, name)) json_object_del(columns, name);
    }
    return before && !json_object_size(columns);
}

/* A geo covering names the column that holds each row's bounding box. */
static void trim_coverings(json_t *columns, column_set set) {
    const char *name, *bound;
    json_t *column, *path;
    json_object_foreach(columns, name, column) {
        json_t *box = json_object_get(json_object_get(column, "covering"), "bbox");
        bool is_lost = false;
        json_object_foreach(box, bound, path) {
            is_lost |= lacks(set, json_string_value(json_array_get(path, 0)));
        }
        if (is_lost) json_object_del(column, "covering");
    }
}

/* One schema's value of a key. */
typedef struct statement {
    nock_bytes text; /* has no data if the key is missing, or is only about columns that are */
    json_t *root;    /* without those columns; NULL if the text is not JSON */
} statement;

static statement statement_of(nock_meaning meaning, column_set set, nock_error *err) {
    nock_bytes text = nock_metadata_get(set.schema->metadata, nock_meaning_keys[meaning]);
    json_t *root = nock_metadata_json_parse(text, err);
    json_t *columns = nock_column_entries(meaning, root);
    if (meaning == NOCK_MEANING_PANDAS) {
        trim_list(columns, set);
        trim_list(json_object_get(root, "index_columns"), set);
    } else if (trim_object(columns, set)) {
        json_decref(root);
        return (statement){0};
    }
    if (meaning == NOCK_MEANING_GEO) trim_coverings(columns, set);
    const char *other = json_object_iter_key(json_object_iter(columns));
    if (meaning == NOCK_MEANING_GEO && other &&
        lacks(set, json_string_value(json_object_get(root, "primary_column"))) &&
        json_object_set_new(root, "primary_column", json_string(other)))
        nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    return (statement){text, root};
}

/* `root` as a change to the schema's value. NULL stands for a key that is to go. */
static nock_combined change_to(const json_t *root, nock_meaning meaning, const nock_schema *schema,
                               nock_error *err) {
    nock_bytes text = nock_metadata_get(schema->metadata, nock_meaning_keys[meaning]);
    if (!root) return (nock_combined){text.data != NULL, NULL};
    json_t *old = nock_metadata_json_parse(text, err);
    bool is_changed = !err->code && !json_equal(root, old);
    json_decref(old);
    return (nock_combined){is_changed, is_changed ? nock_metadata_json_print(root, 0, err) : NULL};
}

nock_combined nock_meaning_reshape(nock_meaning meaning, const nock_schema *schema,
                                   nock_column_change change, nock_error *err) {
    bool is_pandas = meaning == NOCK_MEANING_PANDAS;
    column_set set = {change.renames ? change.renames : schema,
                      is_pandas && change.replaces ? NULL : change.name};
    statement trimmed = statement_of(meaning, set, err);
    if (trimmed.text.data && !trimmed.root) return (nock_combined){0};
    if (change.renames)
        nock_column_entries_rename(meaning, trimmed.root, change.renames, schema, err);
    if (is_pandas && set.without) nock_pandas_admit_label(trimmed.root, change.name, err);
    if (meaning == NOCK_MEANING_HUGGINGFACE) json_object_del(trimmed.root, "fingerprint");
    nock_combined result = change_to(trimmed.root, meaning, schema, err);
    json_decref(trimmed.root);
    return result;
}

/* Comparing and combining */

static json_t *copy_of(const json_t *root, nock_error *err) {
    json_t *copy = json_deep_copy(root);
    if (root && !copy) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    return copy;
}

/* pyarrow finds a column's entry by name, so their order does not count. */
static void key_pandas_columns_by_name(json_t *root, nock_error *err) {
    const json_t *columns = json_object_get(root, "columns");
    json_t *by_name = json_object();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        json_t *column = json_array_get(columns, i);
        const char *name = pandas_field_name(column);
        if (name && json_object_set(by_name, name, column))
            nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    }
    if (json_is_array(columns) && json_object_size(by_name) == json_array_size(columns) &&
        json_object_set(root, "columns", by_name))
        nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    json_decref(by_name);
}

/* The parts of a value that must agree. */
static json_t *meaning_of(nock_meaning meaning, const json_t *value, nock_error *err) {
    json_t *root = copy_of(value, err);
    if (meaning == NOCK_MEANING_HUGGINGFACE) remove_huggingface_row_facts(root);
    if (meaning == NOCK_MEANING_GEO) remove_geo_file_facts(root);
    if (meaning == NOCK_MEANING_PANDAS) {
        nock_pandas_range_remove(root);
        remove_pandas_writer_facts(root);
        key_pandas_columns_by_name(root, err);
    }
    return root;
}

/* `own`, which is `first` or `second`, as it must be for the rows of both. */
static json_t *extended(nock_meaning meaning, const json_t *own, const json_t *first,
                        const json_t *second, bool appending, nock_error *err) {
    json_t *root = copy_of(own, err);
    if (!root) return NULL;
    /* `datasets` finds cached results by the fingerprint, so a stale one gives the old rows. */
    if (meaning == NOCK_MEANING_HUGGINGFACE) remove_huggingface_row_facts(root);
    if (meaning == NOCK_MEANING_GEO)
        remove_geo_row_facts(root, own == first ? second : first, appending, err);
    /* A stale range that has no name misleads no reader, and is not worth a rewrite. */
    if (meaning == NOCK_MEANING_PANDAS &&
        (!appending || nock_pandas_range_is_named(first) || nock_pandas_range_is_named(second)))
        nock_pandas_range_join(root, first, second, err);
    return root;
}

/* An arbitrary but fixed order, which chooses between two values that differ in their writers. */
static bool sorts_after(const json_t *a, const json_t *b, nock_error *err) {
    char *x = nock_metadata_json_print(a, JSON_SORT_KEYS, err),
         *y = nock_metadata_json_print(b, JSON_SORT_KEYS, err);
    bool after = x && y && strcmp(x, y) > 0;
    nock_free(x);
    nock_free(y);
    return after;
}

bool nock_meaning_refuse(const nock_path *path, nock_bytes key, bool both_have_it,
                         nock_error *err) {
    return nock_fail_at(err, NOCK_METADATA_DIFFERS, path, -1,
                        "the metadata key %.*s %s, so the same values may mean different things",
                        (int)nock_min(key.size, 200), key.data,
                        both_have_it ? "differs between the tables"
                                     : "is in only one of the tables");
}

static bool check_agreement(nock_meaning meaning, statement first, statement second,
                            nock_error *err) {
    nock_bytes key = nock_string(nock_meaning_keys[meaning]);
    if (err->code) return false;
    if (!first.text.data && !second.text.data) return true;
    if (!first.text.data || !second.text.data)
        return meaning == NOCK_MEANING_PANDAS || nock_meaning_refuse(NULL, key, false, err);
    if (nock_bytes_equal(first.text, second.text)) return true;
    json_t *a = meaning_of(meaning, first.root, err), *b = meaning_of(meaning, second.root, err);
    if (!json_equal(a, b)) nock_meaning_refuse(NULL, key, true, err);
    json_decref(a);
    json_decref(b);
    return !err->code;
}

static nock_combined combine(nock_meaning meaning, const nock_schema *first, statement a,
                             statement b, bool appending, nock_error *err) {
    if (a.text.data && !a.root) return (nock_combined){0};
    if (b.text.data && !b.root) return (nock_combined){true, nock_copy_text(b.text, err)};
    bool keeps_first = appending && a.root;
    json_t *ours = extended(meaning, a.root, a.root, b.root, appending, err);
    json_t *theirs = keeps_first ? NULL : extended(meaning, b.root, a.root, b.root, false, err);
    const json_t *root = !ours || (theirs && sorts_after(theirs, ours, err)) ? theirs : ours;
    nock_combined result = {0};
    if (!appending || (root && !json_equal(root, a.root)))
        result = change_to(root, meaning, first, err);
    json_decref(ours);
    json_decref(theirs);
    return result;
}

nock_combined nock_meaning_combine(nock_meaning meaning, const nock_schema *first,
                                   const nock_schema *second, nock_combining how, nock_error *err) {
    nock_combined result = {0};
    const char *key = nock_meaning_keys[meaning];
    nock_bytes x = nock_metadata_get(first->metadata, key);
    nock_bytes y = nock_metadata_get(second->metadata, key);
    if (!x.data && !y.data) return result;
    if (how == NOCK_COMBINE_COMPARE && x.data && y.data && nock_bytes_equal(x, y)) return result;
    statement a = statement_of(meaning, (column_set){.schema = first}, err);
    statement b = statement_of(meaning, (column_set){.schema = second}, err);
    if (check_agreement(meaning, a, b, err) && how != NOCK_COMBINE_COMPARE)
        result = combine(meaning, first, a, b, how == NOCK_COMBINE_APPEND, err);
    json_decref(a.root);
    json_decref(b.root);
    return result;
}

/* Some of the rows */

bool nock_schema_has_named_range(const nock_schema *schema, nock_error *err) {
    json_t *root = nock_metadata_json_parse(nock_metadata_get(schema->metadata, "pandas"), err);
    bool is_named = nock_pandas_range_is_named(root);
    json_decref(root);
    return is_named;
}

nock_combined nock_meaning_slice(nock_meaning meaning, const nock_schema *schema, int64_t start,
                                 int64_t count, int64_t total, bool *loses_index, nock_error *err) {
    json_t *root = nock_metadata_json_parse(
        nock_metadata_get(schema->metadata, nock_meaning_keys[meaning]), err);
    if (!root) return (nock_combined){0};
    if (meaning == NOCK_MEANING_HUGGINGFACE) remove_huggingface_row_facts(root);
    if (meaning == NOCK_MEANING_PANDAS && nock_pandas_range_is_named(root))
        *loses_index = !nock_pandas_range_slice(root, start, count, total, err);
    nock_combined result = change_to(root, meaning, schema, err);
    json_decref(root);
    return result;
}
