#include "type/meaning.h"

#include "type/column_entries.h"
#include "type/pandas_range.h"

#include <stdio.h>

const char *const nock_meaning_keys[] = {"huggingface", "pandas", "geo"};

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

bool nock_metadata_values_equal(nock_bytes a, nock_bytes b, nock_error *err) {
    if (nock_bytes_equal(a, b)) return true;
    nock_json *x = nock_json_try_parse(a, err), *y = x ? nock_json_try_parse(b, err) : NULL;
    bool equal = nock_json_equal(x, y);
    nock_json_release(x);
    nock_json_release(y);
    return equal;
}

static void remove_members(nock_json *object, const char *const *names) {
    for (; *names; names++) nock_json_remove(object, *names);
}

static void remove_huggingface_row_facts(nock_json *root) {
    nock_json_remove(root, "fingerprint");
    remove_members(nock_json_get(root, "info"),
                   NAMES("splits", "dataset_size", "download_size", "download_checksums",
                         "post_processing_size", "size_in_bytes"));
}

/* Text is `object` in pandas 2, `str` in pandas 3, and `string` if that was asked for. */
static void remove_pandas_text_types(const nock_json *entries) {
    for (int64_t i = 0; i < nock_json_length(entries); i++) {
        nock_json *entry = nock_json_at(entries, i);
        if (nock_json_member_is(entry, "numpy_type", "str") ||
            nock_json_member_is(entry, "numpy_type", "string") ||
            (nock_json_member_is(entry, "numpy_type", "object") &&
             nock_json_member_is(entry, "pandas_type", "unicode")))
            remove_members(entry, NAMES("numpy_type", "pandas_type", "metadata"));
    }
}

static void remove_pandas_writer_facts(nock_json *root) {
    remove_members(root, NAMES("creator", "pandas_version"));
    if (!nock_json_member_count(nock_json_get(root, "attributes")))
        nock_json_remove(root, "attributes");
    /* Column labels that are plain text are described or not, as the writer's options say. */
    const nock_json *levels = nock_json_get(root, "column_indexes");
    const nock_json *level = nock_json_at(levels, 0);
    if (!level ||
        (nock_json_length(levels) == 1 && nock_json_member_is(level, "pandas_type", "unicode") &&
         nock_json_is(nock_json_get(level, "name"), NOCK_JSON_NULL)))
        nock_json_remove(root, "column_indexes");
    const nock_json *columns = nock_json_get(root, "columns");
    for (int64_t i = 0; i < nock_json_length(columns); i++) {
        nock_json *column = nock_json_at(columns, i);
        nock_json_remove(nock_json_get(column, "metadata"), "num_categories");
        /* NumPy's bool has no null, so the same column is `object` in a frame that holds one. */
        if (nock_json_member_is(column, "pandas_type", "bool") &&
            (nock_json_member_is(column, "numpy_type", "bool") ||
             nock_json_member_is(column, "numpy_type", "object")))
            nock_json_remove(column, "numpy_type");
    }
    remove_pandas_text_types(columns);
    remove_pandas_text_types(nock_json_get(root, "column_indexes"));
}

/* A box lists its least coordinates and then its greatest. One that crosses the antimeridian has
 * them the other way round, and is not compared. */
static bool box_contains(const nock_json *outer, const nock_json *inner) {
    int64_t size = nock_json_length(outer), axes = size / 2;
    if (!axes || size != nock_json_length(inner)) return false;
    for (int64_t i = 0; i < axes; i++) {
        const nock_json *ascending[] = {nock_json_at(outer, i), nock_json_at(inner, i),
                                        nock_json_at(inner, axes + i),
                                        nock_json_at(outer, axes + i)};
        for (int k = 0; k < 4; k++)
            if (!nock_json_is_number(ascending[k]) ||
                (k && nock_json_real(ascending[k - 1]) > nock_json_real(ascending[k])))
                return false;
    }
    return true;
}

/* An empty list of geometry types means that they are unknown. */
static bool types_contain(const nock_json *outer, const nock_json *inner) {
    enum { MOST_TYPES = 64 };
    if (!nock_json_length(inner) || nock_json_length(outer) > MOST_TYPES) return false;
    for (int64_t i = 0; i < nock_json_length(inner); i++) {
        int64_t k = 0, count = nock_json_length(outer);
        while (k < count && !nock_json_equal(nock_json_at(outer, k), nock_json_at(inner, i))) k++;
        if (k == count) return false;
    }
    return true;
}

/* Whether the member of `ours` is true of the rows of `theirs` too. A join keeps only what both
 * state, because keeping the wider of two would depend on the order of three. */
static bool still_holds(const nock_json *ours, const nock_json *theirs, const char *name,
                        bool (*contains)(const nock_json *, const nock_json *), bool appending) {
    const nock_json *a = nock_json_get(ours, name), *b = nock_json_get(theirs, name);
    return !a || nock_json_equal(a, b) || (contains(a, b) && (appending || contains(b, a)));
}

/* Removes what is not known to hold for the rows that `other` describes, which may be NULL. */
static void remove_geo_row_facts(nock_json *root, const nock_json *other, bool appending,
                                 nock_error *err) {
    const nock_json *columns = nock_json_get(root, "columns");
    for (nock_json_member member = {0}; nock_json_next(columns, &member);) {
        nock_json *column = member.value;
        const nock_json *theirs = nock_json_get(nock_json_get(other, "columns"), member.name);
        if (!still_holds(column, theirs, "bbox", box_contains, appending))
            nock_json_remove(column, "bbox");
        if (!still_holds(column, theirs, "geometry_types", types_contain, appending))
            nock_json_clear(nock_json_get(column, "geometry_types"));
        /* Versions before 1.0 have this required member instead. */
        if (!still_holds(column, theirs, "geometry_type", types_contain, appending))
            nock_json_set_text(column, "geometry_type", "Unknown", err);
    }
}

static void remove_geo_file_facts(nock_json *root) {
    remove_members(root, NAMES("creator", "version", "schema_version"));
    const nock_json *columns = nock_json_get(root, "columns");
    for (nock_json_member column = {0}; nock_json_next(columns, &column);)
        remove_members(column.value, NAMES("bbox", "geometry_types", "geometry_type"));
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

static const char *pandas_field_name(const nock_json *entry) {
    return nock_json_text(
        nock_json_is(entry, NOCK_JSON_STRING) ? entry : nock_json_get(entry, "field_name"));
}

static void trim_list(nock_json *entries, column_set set) {
    for (int64_t i = nock_json_length(entries); i--;)
        if (lacks(set, pandas_field_name(nock_json_at(entries, i))))
            nock_json_remove_at(entries, i);
}

/* Returns whether it removed the last column. */
static bool trim_object(nock_json *columns, column_set set) {
    int64_t before = nock_json_member_count(columns);
    for (nock_json_member column = {0}; nock_json_next(columns, &column);)
        if (lacks(set, column.name)) nock_json_remove(columns, column.name);
    return before && !nock_json_member_count(columns);
}

/* A geo covering names the column that holds each row's bounding box. */
static void trim_coverings(nock_json *columns, column_set set) {
    for (nock_json_member column = {0}; nock_json_next(columns, &column);) {
        const nock_json *box = nock_json_get(nock_json_get(column.value, "covering"), "bbox");
        bool is_lost = false;
        for (nock_json_member bound = {0}; nock_json_next(box, &bound);)
            is_lost |= lacks(set, nock_json_text(nock_json_at(bound.value, 0)));
        if (is_lost) nock_json_remove(column.value, "covering");
    }
}

/* One schema's value of a key. */
typedef struct statement {
    nock_bytes text; /* has no data if the key is missing, or is only about columns that are */
    nock_json *root; /* without those columns; NULL if the text is not JSON */
} statement;

static statement statement_of(nock_meaning meaning, column_set set, nock_error *err) {
    nock_bytes text = nock_metadata_get(set.schema->metadata, nock_meaning_keys[meaning]);
    nock_json *root = nock_json_try_parse(text, err);
    nock_json *columns = nock_column_entries(meaning, root);
    if (meaning == NOCK_MEANING_PANDAS) {
        trim_list(columns, set);
        trim_list(nock_json_get(root, "index_columns"), set);
    } else if (trim_object(columns, set)) {
        nock_json_release(root);
        return (statement){0};
    }
    if (meaning == NOCK_MEANING_GEO) trim_coverings(columns, set);
    nock_json_member first = {0};
    if (meaning == NOCK_MEANING_GEO && nock_json_next(columns, &first) &&
        lacks(set, nock_json_text(nock_json_get(root, "primary_column"))))
        nock_json_set_text(root, "primary_column", first.name, err);
    return (statement){text, root};
}

/* `root` as a change to the schema's value. NULL stands for a key that is to go. */
static nock_combined change_to(const nock_json *root, nock_meaning meaning,
                               const nock_schema *schema, nock_error *err) {
    nock_bytes text = nock_metadata_get(schema->metadata, nock_meaning_keys[meaning]);
    if (!root) return (nock_combined){text.data != NULL, NULL};
    nock_json *old = nock_json_try_parse(text, err);
    bool is_changed = !err->code && !nock_json_equal(root, old);
    nock_json_release(old);
    return (nock_combined){is_changed, is_changed ? nock_json_print(root, false, err) : NULL};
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
    if (meaning == NOCK_MEANING_HUGGINGFACE) nock_json_remove(trimmed.root, "fingerprint");
    nock_combined result = change_to(trimmed.root, meaning, schema, err);
    nock_json_release(trimmed.root);
    return result;
}

/* Comparing and combining */

/* pyarrow finds a column's entry by name, so their order does not count. */
static void key_pandas_columns_by_name(nock_json *root, nock_error *err) {
    const nock_json *columns = nock_json_get(root, "columns");
    nock_json *by_name = nock_json_new(NOCK_JSON_OBJECT, (nock_bytes){0}, err);
    for (int64_t i = 0; i < nock_json_length(columns); i++) {
        nock_json *column = nock_json_at(columns, i);
        const char *name = pandas_field_name(column);
        if (name) nock_json_set(by_name, name, nock_json_retain(column), err);
    }
    if (nock_json_is(columns, NOCK_JSON_ARRAY) &&
        nock_json_member_count(by_name) == nock_json_length(columns))
        nock_json_set(root, "columns", nock_json_retain(by_name), err);
    nock_json_release(by_name);
}

/* The parts of a value that must agree. */
static nock_json *meaning_of(nock_meaning meaning, const nock_json *value, nock_error *err) {
    nock_json *root = nock_json_copy(value, err);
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
static nock_json *extended(nock_meaning meaning, const nock_json *own, const nock_json *first,
                           const nock_json *second, bool appending, nock_error *err) {
    nock_json *root = nock_json_copy(own, err);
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
static bool sorts_after(const nock_json *a, const nock_json *b, nock_error *err) {
    char *x = nock_json_print(a, true, err), *y = nock_json_print(b, true, err);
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

/* Adds to the error's message the members that lead to the first difference of two objects. */
static void say_where(const nock_json *a, const nock_json *b, nock_error *err) {
    char path[120] = "";
    for (nock_json_member member = {0}; nock_json_next(a, &member);) {
        const nock_json *other = nock_json_get(b, member.name);
        if (nock_json_equal(member.value, other)) continue;
        size_t used = strlen(path);
        snprintf(path + used, sizeof path - used, "%s%s", used ? "." : "", member.name);
        a = other ? member.value : NULL;
        b = other;
        member = (nock_json_member){0};
    }
    if (!*path || err->detail != NOCK_METADATA_DIFFERS) return;
    nock_error cause = *err;
    nock_error_clear(err);
    nock_fail(err, NOCK_METADATA_DIFFERS, "%s; see its %s", cause.message, path);
}

static bool check_agreement(nock_meaning meaning, statement first, statement second,
                            nock_error *err) {
    nock_bytes key = nock_string(nock_meaning_keys[meaning]);
    if (err->code) return false;
    if (!first.text.data && !second.text.data) return true;
    if (!first.text.data || !second.text.data)
        return meaning == NOCK_MEANING_PANDAS || nock_meaning_refuse(NULL, key, false, err);
    if (nock_bytes_equal(first.text, second.text)) return true;
    nock_json *a = meaning_of(meaning, first.root, err), *b = meaning_of(meaning, second.root, err);
    if (!nock_json_equal(a, b)) {
        nock_meaning_refuse(NULL, key, true, err);
        say_where(a, b, err);
    }
    nock_json_release(a);
    nock_json_release(b);
    return !err->code;
}

static nock_combined combine(nock_meaning meaning, const nock_schema *first, statement a,
                             statement b, bool appending, nock_error *err) {
    if (a.text.data && !a.root) return (nock_combined){0};
    if (b.text.data && !b.root) return (nock_combined){true, nock_copy_text(b.text, err)};
    bool keeps_first = appending && a.root;
    nock_json *ours = extended(meaning, a.root, a.root, b.root, appending, err);
    nock_json *theirs = keeps_first ? NULL : extended(meaning, b.root, a.root, b.root, false, err);
    const nock_json *root = !ours || (theirs && sorts_after(theirs, ours, err)) ? theirs : ours;
    nock_combined result = {0};
    if (!appending || (root && !nock_json_equal(root, a.root)))
        result = change_to(root, meaning, first, err);
    nock_json_release(ours);
    nock_json_release(theirs);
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
    nock_json_release(a.root);
    nock_json_release(b.root);
    return result;
}

/* Some of the rows */

bool nock_schema_has_named_range(const nock_schema *schema, nock_error *err) {
    nock_json *root = nock_json_try_parse(nock_metadata_get(schema->metadata, "pandas"), err);
    bool is_named = nock_pandas_range_is_named(root);
    nock_json_release(root);
    return is_named;
}

int64_t nock_schema_named_range_length(const nock_schema *schema, nock_error *err) {
    nock_json *root = nock_json_try_parse(nock_metadata_get(schema->metadata, "pandas"), err);
    int64_t length = nock_pandas_range_named_length(root);
    nock_json_release(root);
    return length;
}

nock_combined nock_meaning_slice(nock_meaning meaning, const nock_schema *schema, int64_t start,
                                 int64_t count, int64_t total, bool *loses_index, nock_error *err) {
    nock_json *root =
        nock_json_try_parse(nock_metadata_get(schema->metadata, nock_meaning_keys[meaning]), err);
    if (!root) return (nock_combined){0};
    if (meaning == NOCK_MEANING_HUGGINGFACE) remove_huggingface_row_facts(root);
    if (meaning == NOCK_MEANING_PANDAS && nock_pandas_range_is_named(root))
        *loses_index = !nock_pandas_range_slice(root, start, count, total, err);
    nock_combined result = change_to(root, meaning, schema, err);
    nock_json_release(root);
    return result;
}
