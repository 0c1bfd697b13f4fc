#include "type/join.h"

#include "type/common.h"
#include "type/meaning.h"
#include "type/metadata.h"
#include "type/path.h"

/* Dropping keys */

static bool has_any(nock_metadata metadata, nock_sorted_metadata keys) {
    for (int64_t i = 0; i < metadata.count; i++)
        if (nock_metadata_with_key(keys, metadata.pairs[i].key).count) return true;
    return false;
}

/* Free the result's `pairs` with nock_free(). */
static nock_metadata without(nock_metadata metadata, nock_sorted_metadata keys, nock_error *err) {
    nock_pair *pairs = nock_alloc(metadata.count * (int64_t)sizeof *pairs, err);
    int64_t count = 0;
    for (int64_t i = 0; pairs && i < metadata.count; i++)
        if (!nock_metadata_with_key(keys, metadata.pairs[i].key).count)
            pairs[count++] = metadata.pairs[i];
    return (nock_metadata){pairs, count};
}

static bool type_has_any(const nock_type *type, nock_sorted_metadata keys) {
    for (int64_t i = 0; i < type->field_count; i++)
        if (has_any(type->fields[i].metadata, keys) || type_has_any(type->fields[i].type, keys))
            return true;
    return type->values && type_has_any(type->values, keys);
}

static nock_type *type_without(const nock_type *type, nock_sorted_metadata keys, nock_error *err) {
    if (!type_has_any(type, keys)) return nock_type_retain(type);
    nock_field *fields = nock_alloc_zeroed(type->field_count, sizeof *fields, err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        fields[i].type = type_without(fields[i].type, keys, err);
        fields[i].metadata = without(fields[i].metadata, keys, err);
    }
    nock_type model = nock_type_model(type);
    model.fields = fields;
    if (type->values) model.values = type_without(type->values, keys, err);
    nock_type *result = nock_type_make(&model, err);
    nock_type_release(model.values);
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_type_release(fields[i].type);
        nock_free((void *)fields[i].metadata.pairs);
    }
    nock_free(fields);
    return result;
}

static bool add_pair(nock_vector *pairs, nock_bytes key, nock_bytes value, nock_error *err) {
    return nock_vector_append(pairs, &(nock_pair){key, value}, sizeof(nock_pair), err);
}

static nock_metadata as_metadata(nock_vector pairs) {
    return (nock_metadata){NOCK_ITEMS(nock_pair, pairs), NOCK_ITEM_COUNT(nock_pair, pairs)};
}

/* `schema` itself if it has this type and metadata. */
static nock_schema *remake(const nock_schema *schema, const nock_type *type, nock_metadata metadata,
                           nock_error *err) {
    if (err->code) return NULL;
    if (type == schema->type && nock_metadata_equal(metadata, schema->metadata))
        return nock_schema_retain(schema);
    return nock_schema_make(type, metadata, err);
}

nock_schema *nock_schema_drop_metadata(const nock_schema *schema, const char *const *keys,
                                       nock_error *err) {
    if (!schema) nock_fail(err, NOCK_MISUSE, "the schema is missing");
    if (!schema || err->code) return NULL;
    if (!keys) return nock_schema_retain(schema);
    nock_vector named = {0};
    for (; *keys; keys++) add_pair(&named, nock_string(*keys), nock_string(""), err);
    nock_sorted_metadata sorted = nock_metadata_sort(as_metadata(named), err);
    nock_type *type = type_without(schema->type, sorted, err);
    nock_metadata kept = without(schema->metadata, sorted, err);
    nock_schema *result = remake(schema, type, kept, err);
    nock_free((void *)kept.pairs);
    nock_type_release(type);
    nock_free(sorted.pairs);
    nock_vector_free(&named);
    return result;
}

nock_schema *nock_footer_to_pass_on(nock_metadata footer, nock_error *err) {
    /* polars takes the number of rows in each batch from here. */
    static const char *const keys[] = {"__POLARS_IPC_METADATA", NULL};
    nock_schema *whole = nock_schema_of_fields(NULL, 0, footer, err);
    nock_schema *kept = whole ? nock_schema_drop_metadata(whole, keys, err) : NULL;
    nock_schema_release(whole);
    return kept;
}

/* Comparing */

/* Compares the values that two lists have under one key. */
static bool same_values(nock_sorted_metadata a, nock_sorted_metadata b, nock_error *err) {
    if (a.count != b.count) return false;
    for (int64_t i = 0; i < a.count; i++)
        if (!nock_metadata_values_equal(a.pairs[i]->value, b.pairs[i]->value, err)) return false;
    return true;
}

/* Adds to `keys` one entry for each key on which the two disagree, whose value is empty unless both
 * have the key. */
static bool find_disagreements(nock_metadata first, nock_metadata second, nock_vector *keys,
                               nock_error *err) {
    if (nock_metadata_equal(first, second)) return !err->code;
    nock_sorted_metadata a = nock_metadata_sort(first, err), b = nock_metadata_sort(second, err);
    for (int64_t i = 0, k = 0; (i < a.count || k < b.count) && !err->code;) {
        bool from_first =
            k == b.count || (i < a.count && nock_bytes_order(a.pairs[i]->key, b.pairs[k]->key) < 0);
        nock_bytes key = from_first ? a.pairs[i]->key : b.pairs[k]->key;
        nock_sorted_metadata x = nock_metadata_with_key(a, key), y = nock_metadata_with_key(b, key);
        if (!same_values(x, y, err))
            add_pair(keys, key, nock_string(x.count && y.count ? "both" : ""), err);
        i += x.count;
        k += y.count;
    }
    nock_free(a.pairs);
    nock_free(b.pairs);
    return !err->code;
}

static bool starts_with(nock_bytes key, const char *prefix) {
    nock_bytes start = nock_string(prefix);
    return key.size >= start.size && nock_bytes_equal((nock_bytes){key.data, start.size}, start);
}

/* polars notes the kind of a dictionary column in its metadata, which says nothing of plain values.
 * But plain values that are encoded into an Enum would make its list of categories untrue. */
static bool is_only_about_layout(nock_bytes key, const nock_type *a, const nock_type *b,
                                 bool is_settled) {
    if (!a->values == !b->values || !starts_with(key, "_PL_")) return false;
    return !(is_settled && a->values && starts_with(key, "_PL_ENUM"));
}

static bool states_nothing(const nock_field *field) {
    return field->type->id == NOCK_NULL && !field->metadata.count;
}

static void check_field(const nock_field *a, const nock_field *b, const nock_path *path,
                        bool is_settled, nock_error *err) {
    if (states_nothing(a) != states_nothing(b) && a->type->id != b->type->id) return;
    nock_vector found = {0};
    find_disagreements(a->metadata, b->metadata, &found, err);
    nock_metadata keys = as_metadata(found);
    for (int64_t i = 0; i < keys.count; i++)
        if (!is_only_about_layout(keys.pairs[i].key, a->type, b->type, is_settled))
            nock_meaning_refuse(path, keys.pairs[i].key, keys.pairs[i].value.size > 0, err);
    nock_vector_free(&found);
}

static bool check_fields(const nock_type *a, const nock_type *b, const nock_path *parent,
                         bool is_map_entry, bool is_settled, nock_error *err) {
    if (a == b) return !err->code;
    a = nock_type_storage(a);
    b = nock_type_storage(b);
    if (a->id != b->id || a->values) {
        const nock_type *x = nock_type_decoded(a), *y = nock_type_decoded(b);
        if (x != a || y != b) return check_fields(x, y, parent, false, is_settled, err);
    }
    if (!a->field_count) return !err->code;
    int64_t *in_b = nock_match_fields(a, b, a->id != NOCK_STRUCT || is_map_entry, err);
    for (int64_t i = 0; in_b && i < a->field_count && !err->code; i++) {
        if (in_b[i] < 0) continue;
        nock_path path = {parent, &a->fields[i]};
        check_field(&a->fields[i], &b->fields[in_b[i]], &path, is_settled, err);
        check_fields(a->fields[i].type, b->fields[in_b[i]].type, &path, a->id == NOCK_MAP,
                     is_settled, err);
    }
    nock_free(in_b);
    return !err->code;
}

bool nock_fields_check_meaning(const nock_type *first, const nock_type *second, bool is_settled,
                               nock_error *err) {
    return check_fields(first, second, NULL, false, is_settled, err);
}

/* Joining */

/* `schema` with the entries `kept`, to which a change for each of the three keys is made. Frees the
 * changes. */
static nock_schema *with_changes(const nock_schema *schema, nock_metadata kept,
                                 nock_combined changes[NOCK_MEANING_COUNT], nock_error *err) {
    nock_pair pairs[NOCK_MEANING_COUNT];
    int64_t valued = 0;
    for (int i = 0; i < NOCK_MEANING_COUNT; i++)
        if (changes[i].value)
            pairs[valued++] =
                (nock_pair){nock_string(nock_meaning_keys[i]), nock_string(changes[i].value)};
    int64_t count = valued;
    for (int i = 0; i < NOCK_MEANING_COUNT; i++)
        if (changes[i].is_changed && !changes[i].value)
            pairs[count++] = (nock_pair){.key = nock_string(nock_meaning_keys[i])};
    /* The keys that go come last in the result, and are cut off there. */
    nock_metadata all = count ? nock_metadata_set(kept, (nock_metadata){pairs, count}, err) : kept;
    nock_schema *result =
        remake(schema, schema->type, (nock_metadata){all.pairs, all.count - (count - valued)}, err);
    if (count) nock_free((void *)all.pairs);
    for (int i = 0; i < NOCK_MEANING_COUNT; i++) nock_free(changes[i].value);
    return result;
}

/* Makes the refusals, and gives `first` with the three keys as they must be and `kept` of its
 * entries. */
static nock_schema *combine(const nock_schema *first, const nock_schema *second, nock_metadata kept,
                            nock_combining how, nock_error *err) {
    nock_combined changes[NOCK_MEANING_COUNT] = {{0}};
    for (int i = 0; i < NOCK_MEANING_COUNT && !err->code; i++)
        changes[i] = nock_meaning_combine((nock_meaning)i, first, second, how, err);
    return with_changes(first, kept, changes, err);
}

static bool check_columns(const nock_schema *first, const nock_schema *second, nock_error *err) {
    return nock_schema_expect(first, second, err) &&
           nock_fields_check_meaning(first->type, second->type, false, err);
}

/* NOCK_MEANING_COUNT for any other key. */
static nock_meaning meaning_of_key(nock_bytes key) {
    int i = 0;
    while (i < NOCK_MEANING_COUNT && !nock_bytes_equal(key, nock_string(nock_meaning_keys[i]))) i++;
    return (nock_meaning)i;
}

/* Appends the keys that `report` does not list yet. A key that holds NUL is listed up to that. */
static void report_keys(nock_metadata keys, nock_vector *report, nock_error *err) {
    nock_vector listed = {0}, added = {0};
    for (int64_t at = 0; at < report->size;) {
        nock_bytes key = nock_string((const char *)report->data + at);
        add_pair(&listed, key, key, err);
        at += key.size + 1;
    }
    nock_sorted_metadata sorted = nock_metadata_sort(as_metadata(listed), err);
    for (int64_t i = 0; i < keys.count; i++) {
        nock_bytes key = nock_string(keys.pairs[i].key.data);
        if (!nock_metadata_with_key(sorted, key).count)
            nock_vector_append(&added, key.data, key.size + 1, err);
    }
    if (!err->code) nock_vector_append(report, added.data, added.size, err);
    nock_free(sorted.pairs);
    nock_vector_free(&listed);
    nock_vector_free(&added);
}

nock_schema *nock_schema_join(const nock_schema *first, const nock_schema *second,
                              nock_vector *left_out, nock_error *err) {
    if (!check_columns(first, second, err)) return NULL;
    nock_vector keys = {0};
    find_disagreements(first->metadata, second->metadata, &keys, err);
    nock_pair *pairs = NOCK_ITEMS(nock_pair, keys);
    nock_metadata others = {pairs, 0};
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_pair, keys); i++)
        if (meaning_of_key(pairs[i].key) == NOCK_MEANING_COUNT) pairs[others.count++] = pairs[i];
    nock_sorted_metadata sorted = nock_metadata_sort(others, err);
    nock_metadata kept = without(first->metadata, sorted, err);
    nock_schema *result = combine(first, second, kept, NOCK_COMBINE_JOIN, err);
    if (result && left_out && others.count) report_keys(others, left_out, err);
    nock_free((void *)kept.pairs);
    nock_free(sorted.pairs);
    nock_vector_free(&keys);
    if (!err->code) return result;
    nock_schema_release(result);
    return NULL;
}

nock_schema *nock_schema_for_append(const nock_schema *target, const nock_schema *incoming,
                                    nock_error *err) {
    if (!check_columns(target, incoming, err)) return NULL;
    return combine(target, incoming, target->metadata, NOCK_COMBINE_APPEND, err);
}

bool nock_schema_check_meaning(const nock_schema *first, const nock_schema *second,
                               nock_error *err) {
    if (check_columns(first, second, err))
        nock_schema_release(combine(first, second, first->metadata, NOCK_COMBINE_COMPARE, err));
    return !err->code;
}

static bool is_outgrown(nock_meaning meaning, const nock_schema *first, const nock_schema *later,
                        nock_error *err) {
    nock_error problem = {0};
    nock_combined needed =
        nock_meaning_combine(meaning, first, later, NOCK_COMBINE_APPEND, &problem);
    nock_free(needed.value);
    if (problem.code && problem.detail != NOCK_METADATA_DIFFERS) *err = problem;
    return problem.code || needed.is_changed;
}

bool *nock_schema_find_untrue(const nock_schema *first, const nock_schema *later, nock_error *err) {
    nock_vector keys = {0};
    find_disagreements(first->metadata, later->metadata, &keys, err);
    nock_sorted_metadata differing = nock_metadata_sort(as_metadata(keys), err);
    bool outgrown[NOCK_MEANING_COUNT] = {0};
    for (int i = 0; i < NOCK_MEANING_COUNT && !err->code; i++)
        outgrown[i] = is_outgrown((nock_meaning)i, first, later, err);
    bool *is_untrue = nock_alloc_zeroed(first->metadata.count, sizeof(bool), err);
    for (int64_t i = 0; is_untrue && i < first->metadata.count; i++) {
        nock_bytes key = first->metadata.pairs[i].key;
        nock_meaning meaning = meaning_of_key(key);
        is_untrue[i] = meaning == NOCK_MEANING_COUNT
                           ? nock_metadata_with_key(differing, key).count > 0
                           : outgrown[meaning];
    }
    nock_free(differing.pairs);
    nock_vector_free(&keys);
    return is_untrue;
}

/* Some of the columns or rows */

/* Without a change, only `geo` is parsed, which keeps opening a file for a few columns cheap. */
static nock_schema *of_columns(const nock_field *fields, int64_t count, nock_metadata metadata,
                               const nock_column_change *change, nock_error *err) {
    nock_schema *plain = nock_schema_of_fields(fields, count, metadata, err);
    if (!plain) return NULL;
    nock_combined changes[NOCK_MEANING_COUNT] = {{0}};
    for (int i = 0; i < NOCK_MEANING_COUNT && !err->code; i++)
        if (change || i == NOCK_MEANING_GEO)
            changes[i] = nock_meaning_reshape((nock_meaning)i, plain,
                                              change ? *change : (nock_column_change){0}, err);
    nock_schema *result = with_changes(plain, plain->metadata, changes, err);
    nock_schema_release(plain);
    return result;
}

nock_schema *nock_schema_of_selection(const nock_field *fields, int64_t count,
                                      nock_metadata metadata, nock_error *err) {
    return of_columns(fields, count, metadata, NULL, err);
}

nock_schema *nock_schema_of_reshaping(const nock_field *fields, int64_t count,
                                      nock_metadata metadata, nock_column_change change,
                                      nock_error *err) {
    return of_columns(fields, count, metadata, &change, err);
}

nock_schema *nock_schema_for_slice(const nock_schema *schema, int64_t start, int64_t count,
                                   int64_t total, bool *loses_index, nock_error *err) {
    nock_combined changes[NOCK_MEANING_COUNT] = {{0}};
    for (int i = 0; i < NOCK_MEANING_COUNT && !err->code; i++)
        changes[i] =
            nock_meaning_slice((nock_meaning)i, schema, start, count, total, loses_index, err);
    return with_changes(schema, schema->metadata, changes, err);
}
