#include "type/meaning.h"

#include <jansson.h>
#include <stdlib.h>

const char *const nock_meaning_keys[] = {"huggingface", "pandas", "geo"};

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* NULL, with no error, if the text is not a JSON object or array. */
static json_t *parse(nock_bytes text, nock_error *err) {
    if (err->code || !text.size) return NULL;
    json_error_t fault;
    json_t *root =
        json_loadb(text.data, (size_t)text.size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    if (!root && json_error_code(&fault) == json_error_out_of_memory)
        nock_out_of_memory(text.size, err);
    return root;
}

static char *print(const json_t *root, size_t flags, nock_error *err) {
    char *text = json_dumps(root, JSON_COMPACT | flags);
    if (!text) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    char *copy = nock_copy_text(nock_string(text), err);
    free(text);
    return copy;
}

bool nock_metadata_values_equal(nock_bytes a, nock_bytes b, nock_error *err) {
    if (nock_bytes_equal(a, b)) return true;
    json_t *x = parse(a, err), *y = x ? parse(b, err) : NULL;
    bool equal = json_equal(x, y);
    json_decref(x);
    json_decref(y);
    return equal;
}

static void remove_members(json_t *object, const char *const *names) {
    for (; *names; names++) json_object_del(object, *names);
}

static bool member_is(const json_t *object, const char *name, const char *text) {
    const char *value = json_string_value(json_object_get(object, name));
    return value && strcmp(value, text) == 0;
}

static void remove_huggingface_row_facts(json_t *root) {
    json_object_del(root, "fingerprint");
    remove_members(json_object_get(root, "info"),
                   NAMES("splits", "dataset_size", "download_size", "download_checksums",
                         "post_processing_size", "size_in_bytes"));
}

/* An index that is a range is stored in no column, and a frame has at most one. */
static void remove_pandas_range(json_t *root) {
    json_t *levels = json_object_get(root, "index_columns");
    if (json_array_size(levels) == 1 && member_is(json_array_get(levels, 0), "kind", "range"))
        json_array_clear(levels);
}

static void remove_pandas_writer_facts(json_t *root) {
    remove_members(root, NAMES("creator", "pandas_version"));
    if (!json_object_size(json_object_get(root, "attributes"))) json_object_del(root, "attributes");
    /* Column labels that are plain text are described or not, as the writer's options say. */
    const json_t *levels = json_object_get(root, "column_indexes");
    const json_t *level = json_array_get(levels, 0);
    if (!level || (json_array_size(levels) == 1 && member_is(level, "pandas_type", "unicode") &&
                   json_is_null(json_object_get(level, "name"))))
        json_object_del(root, "column_indexes");
    const json_t *columns = json_object_get(root, "columns");
    for (size_t i = 0; i < json_array_size(columns); i++) {
        json_t *column = json_array_get(columns, i);
        json_object_del(json_object_get(column, "metadata"), "num_categories");
        /* NumPy's bool has no null, so the same column is `object` in a frame that holds one. */
        if (member_is(column, "pandas_type", "bool") &&
            (member_is(column, "numpy_type", "bool") || member_is(column, "numpy_type", "object")))
            json_object_del(column, "numpy_type");
    }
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

/* The parts of a value that must agree. */
static json_t *parse_meaning(nock_meaning meaning, nock_bytes text, nock_error *err) {
    json_t *root = parse(text, err);
    if (meaning == NOCK_MEANING_HUGGINGFACE) remove_huggingface_row_facts(root);
    if (meaning == NOCK_MEANING_GEO) remove_geo_file_facts(root);
    if (meaning == NOCK_MEANING_PANDAS) {
        remove_pandas_range(root);
        remove_pandas_writer_facts(root);
    }
    return root;
}

/* A value as it must be once the rows that `other` describes are added. */
static json_t *parse_extended(nock_meaning meaning, nock_bytes text, const json_t *other,
                              bool appending, nock_error *err) {
    json_t *root = parse(text, err);
    /* `datasets` finds cached results by the fingerprint, so a stale one gives the old rows. */
    if (meaning == NOCK_MEANING_HUGGINGFACE) remove_huggingface_row_facts(root);
    if (meaning == NOCK_MEANING_GEO) remove_geo_row_facts(root, other, appending, err);
    /* pyarrow ignores a range whose length is not that of the table. */
    if (meaning == NOCK_MEANING_PANDAS && !appending) remove_pandas_range(root);
    return root;
}

/* An arbitrary but fixed order, which chooses between two values that differ in their writers. */
static bool sorts_after(const json_t *a, const json_t *b, nock_error *err) {
    char *x = print(a, JSON_SORT_KEYS, err), *y = print(b, JSON_SORT_KEYS, err);
    bool after = x && y && strcmp(x, y) > 0;
    nock_free(x);
    nock_free(y);
    return after;
}

static bool agree(nock_meaning meaning, nock_bytes first, nock_bytes second, nock_error *err) {
    if (nock_bytes_equal(first, second)) return true;
    json_t *a = parse_meaning(meaning, first, err), *b = parse_meaning(meaning, second, err);
    bool equal = json_equal(a, b);
    json_decref(a);
    json_decref(b);
    return equal;
}

bool nock_meaning_combine(nock_meaning meaning, nock_bytes first, nock_bytes second, bool appending,
                          char **combined, nock_error *err) {
    *combined = NULL;
    if (!agree(meaning, first, second, err)) return false;
    json_t *a = parse(first, err), *b = parse(second, err);
    json_t *ours = parse_extended(meaning, first, b, appending, err);
    json_t *theirs = appending ? NULL : parse_extended(meaning, second, a, false, err);
    const json_t *result = ours && theirs && sorts_after(theirs, ours, err) ? theirs : ours;
    if (result && !json_equal(result, a)) *combined = print(result, 0, err);
    json_decref(a);
    json_decref(b);
    json_decref(ours);
    json_decref(theirs);
    return !err->code;
}
