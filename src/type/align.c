#include "type/align.h"

#include "type/column_entries.h"
#include "type/join.h"
#include "type/pandas_range.h"

/* One schema's value of one key. */
typedef struct statement {
    nock_meaning meaning;
    const nock_schema *schema; /* may be NULL */
    nock_json *root;           /* NULL if there is none, or it is not JSON */
    nock_json *entries;        /* a reference to an object that has an entry for each column */
    bool is_changed;
} statement;

static nock_json *entries_of(nock_meaning meaning, const nock_json *root, nock_error *err) {
    nock_json *columns = nock_column_entries(meaning, root);
    if (meaning != NOCK_MEANING_PANDAS)
        return nock_json_is(columns, NOCK_JSON_OBJECT) ? nock_json_retain(columns) : NULL;
    if (!nock_json_is(columns, NOCK_JSON_ARRAY)) return NULL;
    nock_json *by_name = nock_json_new(NOCK_JSON_OBJECT, (nock_bytes){0}, err);
    for (int64_t i = 0; i < nock_json_length(columns); i++) {
        nock_json *entry = nock_json_at(columns, i);
        const char *name = nock_json_text(nock_json_get(entry, "field_name"));
        if (name) nock_json_set(by_name, name, nock_json_retain(entry), err);
    }
    return by_name;
}

static nock_bytes text_of(nock_meaning meaning, const nock_schema *schema) {
    return nock_metadata_get(nock_schema_metadata(schema), nock_meaning_keys[meaning]);
}

static statement statement_of(nock_meaning meaning, const nock_schema *schema, nock_error *err) {
    nock_json *root = nock_json_try_parse(text_of(meaning, schema), err);
    return (statement){meaning, schema, root, .entries = entries_of(meaning, root, err)};
}

/* Whether a feature of `datasets` says no more than the Arrow type does. */
static bool is_plain_feature(const nock_json *feature) {
    for (int64_t i = 0; i < nock_json_length(feature); i++)
        if (!is_plain_feature(nock_json_at(feature, i))) return false;
    for (nock_json_member member = {0}; nock_json_next(feature, &member);)
        if (!is_plain_feature(member.value)) return false;
    return !nock_json_is(nock_json_get(feature, "_type"), NOCK_JSON_STRING) ||
           nock_json_member_is(feature, "_type", "Value") ||
           nock_json_member_is(feature, "_type", "Sequence") ||
           nock_json_member_is(feature, "_type", "List") ||
           nock_json_member_is(feature, "_type", "LargeList");
}

/* What a schema's entry is worth for a column of the final type. */
typedef enum worth {
    WORTH_NO_VALUES, /* the schema lacks the column, or has only nulls in it */
    WORTH_NO_TYPE,   /* the entry is missing, or does not name the final type */
    WORTH_TYPE,      /* it names the final type */
    WORTH_MEANING    /* it says more than a type */
} worth;

static worth worth_of(const statement *self, const nock_field *column) {
    int64_t at = nock_schema_lookup(self->schema, nock_field_name(column), NULL);
    const nock_type *type = at < 0 ? NULL : nock_schema_field(self->schema, at)->type;
    nock_json *entry = nock_json_get(self->entries, column->name);
    bool is_final = nock_type_equal(type, column->type);
    if (entry && (self->meaning == NOCK_MEANING_GEO ||
                  (self->meaning == NOCK_MEANING_HUGGINGFACE && !is_plain_feature(entry))))
        return type ? WORTH_MEANING : WORTH_NO_VALUES;
    if (!type || (type->id == NOCK_NULL && !is_final)) return WORTH_NO_VALUES;
    return entry && is_final && !nock_json_member_is(entry, "pandas_type", "mixed") ? WORTH_TYPE
                                                                                    : WORTH_NO_TYPE;
}

/* The nullable dtypes of pandas. */
static const struct {
    nock_type_id id;
    const char *name;
} dtypes[] = {{NOCK_INT8, "Int8"},       {NOCK_INT16, "Int16"},   {NOCK_INT32, "Int32"},
              {NOCK_INT64, "Int64"},     {NOCK_UINT8, "UInt8"},   {NOCK_UINT16, "UInt16"},
              {NOCK_UINT32, "UInt32"},   {NOCK_UINT64, "UInt64"}, {NOCK_FLOAT32, "Float32"},
              {NOCK_FLOAT64, "Float64"}, {NOCK_BOOL, "boolean"}};

static bool names_nullable_dtype(const nock_json *entry) {
    for (int64_t i = 0; i < NOCK_COUNT(dtypes); i++)
        if (nock_json_member_is(entry, "numpy_type", dtypes[i].name)) return true;
    return false;
}

/* The nullable dtype of pandas for a type, if the entry names such a dtype; otherwise `object`,
 * which leaves the choice to pandas. That reads integers with nulls as floats. */
static const char *dtype_like(const nock_json *entry, const nock_type *type) {
    for (int64_t i = 0; type && i < NOCK_COUNT(dtypes); i++)
        if (dtypes[i].id == type->id && names_nullable_dtype(entry)) return dtypes[i].name;
    return "object";
}

/* pandas has up to three dtypes for one type: NumPy's, pyarrow's and a nullable one. Of two, the
 * one with the higher rank holds the values of both. */
static int dtype_rank(const statement *self, const char *name) {
    const nock_json *entry = nock_json_get(self->entries, name);
    const char *dtype = nock_json_text(nock_json_get(entry, "numpy_type"));
    if (self->meaning != NOCK_MEANING_PANDAS || !dtype) return 0;
    return names_nullable_dtype(entry) ? 2 : strstr(dtype, "[pyarrow]") != NULL;
}

/* pandas needs an entry for the name of a column or index, so there the entry stays. Given the new
 * `type`, a nullable dtype stays nullable; a join gives NULL, lest the order of inputs count. */
static void forget_type(statement *self, const char *name, const nock_type *type, nock_error *err) {
    nock_json *entry = nock_json_get(self->entries, name);
    if (!entry) return;
    self->is_changed = true;
    if (self->meaning != NOCK_MEANING_PANDAS)
        nock_json_remove(self->entries, name);
    else
        nock_pandas_set_types(entry, "mixed", dtype_like(entry, type), err);
}

static void copy_entry(statement *to, const statement *from, const char *name, nock_error *err) {
    nock_json *entry = nock_json_get(from->entries, name), *own = nock_json_get(to->entries, name);
    if (!entry || !to->entries || nock_json_equal(entry, own)) return;
    to->is_changed = true;
    if (to->meaning != NOCK_MEANING_PANDAS)
        nock_json_set(to->entries, name, nock_json_retain(entry), err);
    else if (own)
        nock_json_update(own, entry, err);
    else
        nock_json_append(nock_json_get(to->root, "columns"), nock_json_retain(entry), err);
}

static bool gives_way(worth own, worth other) {
    return own < WORTH_TYPE &&
           (other == WORTH_TYPE || (other == WORTH_MEANING && own == WORTH_NO_VALUES));
}

static void align_column(statement *first, statement *second, const nock_field *column,
                         bool is_settled, nock_error *err) {
    const char *name = column->name;
    worth a = worth_of(first, column), b = worth_of(second, column);
    if (is_settled && first->entries && a < WORTH_TYPE && b == WORTH_TYPE) b = WORTH_NO_TYPE;
    if (gives_way(b, a)) {
        copy_entry(second, first, name, err);
    } else if (gives_way(a, b)) {
        if (!is_settled) copy_entry(first, second, name, err);
    } else if (a < WORTH_TYPE && b < WORTH_TYPE) {
        if (!is_settled) forget_type(first, name, second->schema ? NULL : column->type, err);
        forget_type(second, name, NULL, err);
        copy_entry(second, first, name, err);
        if (!is_settled) copy_entry(first, second, name, err);
    } else if (dtype_rank(first, name) != dtype_rank(second, name)) {
        bool keeps_first = is_settled || dtype_rank(first, name) > dtype_rank(second, name);
        copy_entry(keeps_first ? second : first, keeps_first ? first : second, name, err);
    }
}

/* pandas stores the row labels of a filtered frame in a column, and those of a whole one as a
 * range. If the range has no name, that table takes the other's index, which is null in its rows.
 */
static void take_index(statement *self, const statement *other, nock_error *err) {
    const nock_json *own = nock_json_get(self->root, "index_columns");
    const nock_json *levels = nock_json_get(other->root, "index_columns");
    if (self->meaning != NOCK_MEANING_PANDAS || !own || !nock_json_length(levels) ||
        nock_pandas_range_is_named(self->root) || nock_json_text(nock_json_at(own, 0)))
        return;
    for (int64_t i = 0; i < nock_json_length(levels); i++) {
        const char *name = nock_json_text(nock_json_at(levels, i));
        if (!name || nock_schema_lookup(self->schema, nock_string(name), NULL) >= 0) return;
    }
    nock_json_set(self->root, "index_columns", nock_json_copy(levels, err), err);
    self->is_changed = true;
}

/* A table without geometry has no `geo` key. It gets the other's, with no columns so far. */
static void begin_geo(statement *self, const statement *other, nock_error *err) {
    if (self->meaning != NOCK_MEANING_GEO || !other->entries ||
        text_of(self->meaning, self->schema).data)
        return;
    self->root = nock_json_copy(other->root, err);
    self->entries = entries_of(self->meaning, self->root, err);
    nock_json_clear(self->entries);
}

/* Replaces `*schema` if the statement has changed, and frees the statement. */
static void store(statement *self, nock_schema **schema, nock_error *err) {
    char *text = self->is_changed ? nock_json_print(self->root, false, err) : NULL;
    nock_json_release(self->entries);
    nock_json_release(self->root);
    if (!text) return;
    nock_metadata old = (*schema)->metadata;
    nock_pair *pairs = nock_alloc((old.count + 1) * (int64_t)sizeof *pairs, err);
    if (pairs) {
        nock_pair pair = {nock_string(nock_meaning_keys[self->meaning]), nock_string(text)};
        int64_t at = 0;
        while (at < old.count && !nock_bytes_equal(old.pairs[at].key, pair.key)) at++;
        for (int64_t i = 0; i < old.count; i++) pairs[i] = old.pairs[i];
        pairs[at] = pair;
        nock_metadata changed = {pairs, nock_max(old.count, at + 1)};
        nock_schema *result = nock_schema_make((*schema)->type, changed, err);
        nock_schema_release(*schema);
        *schema = result;
    }
    nock_free(pairs);
    nock_free(text);
}

static nock_schema *with_columns(const nock_schema *schema, const nock_type *columns,
                                 nock_error *err) {
    if (!schema) return NULL;
    return schema->type == columns ? nock_schema_retain(schema)
                                   : nock_schema_make(columns, schema->metadata, err);
}

/* `second` may be NULL. */
static nock_aligned restate(const nock_schema *first, const nock_schema *second,
                            const nock_type *columns, bool is_settled, nock_error *err) {
    nock_aligned aligned = {with_columns(first, columns, err), with_columns(second, columns, err)};
    bool keep_types = nock_type_equal(first->type, columns) && nock_schema_equal(first, second);
    for (int i = 0; i < NOCK_MEANING_COUNT && columns && !err->code; i++) {
        nock_meaning meaning = (nock_meaning)i;
        if (keep_types && nock_bytes_equal(text_of(meaning, first), text_of(meaning, second)))
            continue;
        statement a = statement_of(meaning, first, err), b = statement_of(meaning, second, err);
        if (second) {
            begin_geo(&a, &b, err);
            begin_geo(&b, &a, err);
            if (!is_settled) take_index(&a, &b, err);
            take_index(&b, &a, err);
        }
        for (int64_t k = 0; (a.entries || b.entries) && k < columns->field_count; k++)
            align_column(&a, &b, &columns->fields[k], is_settled, err);
        if (!second && meaning == NOCK_MEANING_HUGGINGFACE &&
            nock_json_remove(a.root, "fingerprint"))
            a.is_changed = true;
        store(&a, &aligned.first, err);
        store(&b, &aligned.second, err);
    }
    if (!err->code) return aligned;
    nock_aligned_free(aligned);
    return (nock_aligned){0};
}

nock_aligned nock_align(const nock_schema *first, const nock_schema *second,
                        const nock_type *columns, nock_error *err) {
    if (!nock_fields_check_meaning(first->type, second->type, false, err)) return (nock_aligned){0};
    return restate(first, second, columns, false, err);
}

nock_aligned nock_align_to(const nock_schema *first, const nock_schema *second, nock_error *err) {
    if (!nock_fields_check_meaning(first->type, second->type, true, err)) return (nock_aligned){0};
    return restate(first, second, first->type, true, err);
}

void nock_aligned_free(nock_aligned aligned) {
    nock_schema_release(aligned.first);
    nock_schema_release(aligned.second);
}

nock_schema *nock_schema_restate(const nock_schema *schema, const nock_schema *stored,
                                 nock_error *err) {
    if (!schema || err->code) return NULL;
    if (!schema->metadata.count || nock_type_equal(schema->type, stored->type))
        return nock_schema_retain(schema);
    nock_schema *before = with_columns(schema, stored->type, err);
    nock_schema *after = before ? restate(before, NULL, schema->type, false, err).first : NULL;
    nock_schema_release(before);
    return after;
}
