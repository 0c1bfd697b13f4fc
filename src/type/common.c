#include "type/common.h"

#include "type/common_leaf.h"
#include "type/meaning.h"

#include <stdlib.h>

/* Pairing children */

static int compare_fields(const void *left, const void *right) {
    const nock_field *a = *(const nock_field *const *)left, *b = *(const nock_field *const *)right;
    int order = nock_bytes_order(nock_field_name(a), nock_field_name(b));
    return order ? order : (a > b) - (a < b);
}

static const nock_field **sorted_fields(const nock_type *type, nock_error *err) {
    const nock_field **sorted = nock_alloc(type->field_count * (int64_t)sizeof(void *), err);
    if (!sorted) return NULL;
    for (int64_t i = 0; i < type->field_count; i++) sorted[i] = &type->fields[i];
    qsort((void *)sorted, (size_t)type->field_count, sizeof(void *), compare_fields);
    return sorted;
}

bool nock_have_same_names(const nock_type *a, const nock_type *b) {
    if (a->field_count != b->field_count) return false;
    for (int64_t i = 0; i < a->field_count; i++)
        if (!nock_bytes_equal(nock_field_name(&a->fields[i]), nock_field_name(&b->fields[i])))
            return false;
    return true;
}

int64_t *nock_match_fields(const nock_type *a, const nock_type *b, bool by_position,
                           nock_error *err) {
    int64_t *match = nock_alloc(a->field_count * (int64_t)sizeof *match, err);
    if (!match) return NULL;
    by_position = by_position || nock_have_same_names(a, b);
    for (int64_t i = 0; i < a->field_count; i++)
        match[i] = by_position && i < b->field_count ? i : -1;
    if (by_position) return match;
    const nock_field **x = sorted_fields(a, err), **y = sorted_fields(b, err);
    for (int64_t i = 0, k = 0; x && y && i < a->field_count && k < b->field_count;) {
        int order = nock_bytes_order(nock_field_name(x[i]), nock_field_name(y[k]));
        if (!order) match[x[i] - a->fields] = y[k] - b->fields;
        i += order <= 0;
        k += order >= 0;
    }
    nock_free((void *)x);
    nock_free((void *)y);
    if (!err->code) return match;
    nock_free(match);
    return NULL;
}

static bool is_encoded(const nock_type *type) {
    return type->id == NOCK_DICTIONARY || type->id == NOCK_RUN_END_ENCODED;
}

const nock_type *nock_type_decoded(const nock_type *type) {
    while (is_encoded(type) && !type->extension)
        type = type->values ? type->values : type->fields[1].type;
    return type;
}

static bool is_null(const nock_type *type) { return type->id == NOCK_NULL && !type->extension; }

static bool is_list(const nock_type *type) {
    return nock_id_is_list(type->id) && type->id != NOCK_MAP;
}

static bool have_same_extension(const nock_type *a, const nock_type *b, nock_error *err) {
    return a->extension && b->extension && strcmp(a->extension, b->extension) == 0 &&
           nock_metadata_values_equal(a->extension_data, b->extension_data, err);
}

/* Whether two nested types differ at most in their layout and their children. */
static bool nest_alike(const nock_type *a, const nock_type *b) {
    if (is_list(a) && is_list(b)) return true;
    if (a->id != b->id) return false;
    return !a->codes ||
           (nock_have_same_names(a, b) && memcmp(a->codes, b->codes, (size_t)a->field_count) == 0);
}

/* Where a descent is, and its rules. */
typedef struct meeting {
    bool unify;
    nock_integer_rule integers;
    const nock_path *path;
    bool is_map_entry;
} meeting;

static meeting below(meeting at, const nock_type *parent, const nock_path *path) {
    at.path = path;
    at.is_map_entry = parent->id == NOCK_MAP;
    return at;
}

static int64_t *match_children(const nock_type *a, const nock_type *b, meeting at,
                               nock_error *err) {
    return nock_match_fields(a, b, a->id != NOCK_STRUCT || at.is_map_entry, err);
}

static void fail_missing(const nock_path *parent, const nock_field *field, bool is_extra,
                         nock_error *err) {
    nock_fail_at(err, NOCK_FIELD_MISSING, &(nock_path){parent, field}, -1, "%s",
                 is_extra ? "only the later table has it" : "the later table lacks it");
}

/* Meeting */

static nock_type *meet(const nock_type *a, const nock_type *b, meeting at, nock_error *err);

static nock_type *refuse(const nock_type *a, const nock_type *b, meeting at, nock_error *err) {
    nock_fail_at(err, NOCK_SCHEMA_DIFFERS, at.path, -1,
                 "no type holds all values of both %s and %s", nock_type_brief(a).text,
                 nock_type_brief(b).text);
    return NULL;
}

static nock_field meet_fields(const nock_field *a, const nock_field *b, meeting at,
                              nock_error *err) {
    nock_field field = *a;
    field.type = meet(a->type, b->type, at, err);
    field.not_null = a->not_null && b->not_null;
    if (!field.type) return field;
    if (is_null(nock_type_decoded(a->type)) != is_null(nock_type_decoded(b->type)))
        field.not_null = false;
    /* Metadata that was written for a layout that goes may not suit the result. */
    if ((is_null(a->type) && !a->metadata.count) || (a->type->values && !field.type->values))
        field.metadata = b->metadata;
    return field;
}

/* Fills `fields`, which has room for the children of both, and returns their number. */
static int64_t meet_children(const nock_type *a, const nock_type *b, meeting at, nock_field *fields,
                             nock_error *err) {
    int64_t *in_b = match_children(a, b, at, err), *in_a = match_children(b, a, at, err), count = 0;
    for (int64_t i = 0; in_a && in_b && i < a->field_count + b->field_count && !err->code; i++) {
        bool is_extra = i >= a->field_count;
        if (is_extra && in_a[i - a->field_count] >= 0) continue;
        const nock_field *own = is_extra ? &b->fields[i - a->field_count] : &a->fields[i];
        if (!is_extra && in_b[i] >= 0) {
            nock_path path = {at.path, own};
            fields[count++] = meet_fields(own, &b->fields[in_b[i]], below(at, a, &path), err);
        } else if (at.unify) {
            fields[count] = *own;
            fields[count].type = nock_type_retain(own->type);
            fields[count++].not_null = false;
        } else {
            fail_missing(at.path, own, is_extra, err);
        }
    }
    nock_free(in_a);
    nock_free(in_b);
    return count;
}

static nock_type *meet_nested(const nock_type *a, const nock_type *b, meeting at, nock_error *err) {
    nock_field *fields = nock_alloc_zeroed(a->field_count + b->field_count, sizeof *fields, err);
    if (!fields) return NULL;
    nock_type model = nock_type_model(a);
    if (is_list(a)) model.id = nock_lists_meet(a, b);
    model.ordered = a->ordered && b->ordered;
    model.fields = fields;
    model.field_count = meet_children(a, b, at, fields, err);
    nock_type *result = nock_type_make(&model, err);
    for (int64_t i = 0; i < model.field_count; i++) nock_type_release(fields[i].type);
    nock_free(fields);
    return result;
}

static nock_type *meet_dictionaries(const nock_type *a, const nock_type *b, meeting at,
                                    nock_error *err) {
    nock_type model = nock_type_model(a);
    model.index_id = nock_highest_integer(a->index_id, b->index_id);
    model.ordered = a->ordered && b->ordered;
    model.values = meet(a->values, b->values, at, err);
    nock_type *result = nock_type_make(&model, err);
    nock_type_release(model.values);
    return result;
}

static nock_type *meet_extensions(const nock_type *a, const nock_type *b, meeting at,
                                  nock_error *err) {
    if (!have_same_extension(a, b, err)) return refuse(a, b, at, err);
    nock_type *storage = meet(a->storage, b->storage, at, err);
    if (!storage) return NULL;
    nock_type model = nock_type_model(storage);
    model.extension = a->extension;
    /* Either spelling will do, but the choice must not depend on the order. */
    bool takes_b = nock_bytes_order(b->extension_data, a->extension_data) < 0;
    model.extension_data = takes_b ? b->extension_data : a->extension_data;
    nock_type *result = nock_type_make(&model, err);
    nock_type_release(storage);
    return result;
}

static nock_type *meet(const nock_type *a, const nock_type *b, meeting at, nock_error *err) {
    if (err->code) return NULL;
    if (is_null(b) || nock_type_equal(a, b)) return nock_type_retain(a);
    if (is_null(a)) return nock_type_retain(b);
    const nock_type *x = nock_type_decoded(a), *y = nock_type_decoded(b);
    bool encode_alike = x != a && y != b && a->id == b->id;
    if (!encode_alike && (x != a || y != b)) return meet(x, y, at, err);
    if (a->extension || b->extension) return meet_extensions(a, b, at, err);
    if (a->values && b->values) return meet_dictionaries(a, b, at, err);
    if (nock_type_is_nested(a))
        return nest_alike(a, b) ? meet_nested(a, b, at, err) : refuse(a, b, at, err);
    nock_type model = {0};
    return nock_leaves_meet(a, b, at.integers, &model) ? nock_type_make(&model, err)
                                                       : refuse(a, b, at, err);
}

nock_type *nock_type_common(const nock_type *a, const nock_type *b, nock_error *err) {
    if (a && b) return meet(a, b, (meeting){0}, err);
    nock_fail(err, NOCK_MISUSE, "a type is missing");
    return NULL;
}

nock_schema *nock_schema_common(const nock_schema *a, const nock_schema *b, bool unify,
                                nock_error *err) {
    if (!a || !b) {
        nock_fail(err, NOCK_MISUSE, "a schema is missing");
        return NULL;
    }
    nock_type *type = meet(a->type, b->type, (meeting){.unify = unify}, err);
    nock_schema *schema =
        type == a->type ? nock_schema_retain(a) : nock_schema_make(type, a->metadata, err);
    nock_type_release(type);
    return schema;
}

bool nock_common_add(nock_common *common, const nock_type *columns, bool unify, nock_error *err) {
    const nock_type *widest = common->type ? common->widest : columns;
    const nock_type *lowest = common->type ? common->lowest : columns;
    nock_common next = {
        .widest = meet(widest, columns, (meeting){unify, .integers = NOCK_INTEGERS_HIGHEST}, err),
        .lowest = meet(lowest, columns, (meeting){unify, .integers = NOCK_INTEGERS_LOWEST}, err)};
    if (next.widest && next.lowest) next.type = meet(next.widest, next.lowest, (meeting){0}, err);
    nock_common_free(next.type ? common : &next);
    if (!err->code) *common = next;
    return !err->code;
}

void nock_common_free(nock_common *common) {
    nock_type_release(common->widest);
    nock_type_release(common->lowest);
    nock_type_release(common->type);
    *common = (nock_common){0};
}

/* Fitting */

static void check_fit(const nock_type *wanted, const nock_type *given, meeting at, nock_error *err);

/* A cast cannot know the order of a dictionary's entries, and does not sort a map's keys. */
static bool states_order(const nock_type *type) {
    return type->id == NOCK_RUN_END_ENCODED ? states_order(type->fields[1].type) : type->ordered;
}

static void check_children_fit(const nock_type *wanted, const nock_type *given, meeting at,
                               nock_error *err) {
    int64_t *in_given = match_children(wanted, given, at, err);
    int64_t *in_wanted = match_children(given, wanted, at, err);
    for (int64_t i = 0; in_wanted && i < given->field_count; i++)
        if (in_wanted[i] < 0)
            nock_fail_at(err, NOCK_SCHEMA_DIFFERS, &(nock_path){at.path, &given->fields[i]}, -1,
                         "the rows have it, but the schema does not");
    for (int64_t i = 0; in_given && i < wanted->field_count && !err->code; i++) {
        const nock_field *field = &wanted->fields[i];
        nock_path path = {at.path, field};
        if (in_given[i] >= 0)
            check_fit(field->type, given->fields[in_given[i]].type, below(at, wanted, &path), err);
        else if (!at.unify || field->not_null)
            nock_fail_at(err, at.unify ? NOCK_SCHEMA_DIFFERS : NOCK_FIELD_MISSING, &path, -1,
                         "the rows lack it");
    }
    nock_free(in_given);
    nock_free(in_wanted);
}

static void check_fit(const nock_type *wanted, const nock_type *given, meeting at,
                      nock_error *err) {
    const nock_type *to = nock_type_decoded(wanted), *from = nock_type_decoded(given);
    if (is_null(from)) return;
    if (states_order(wanted) && !states_order(given))
        nock_fail_at(err, NOCK_SCHEMA_DIFFERS, at.path, -1, "it is %s, which lacks the order of %s",
                     nock_type_brief(given).text, nock_type_brief(wanted).text);
    if (nock_type_equal(to, from)) return;
    bool is_plain = !to->extension && !from->extension;
    if (have_same_extension(to, from, err))
        check_fit(to->storage, from->storage, at, err);
    else if (is_plain && nock_type_is_nested(to) && nest_alike(to, from))
        check_children_fit(to, from, at, err);
    else if (to->id == NOCK_NULL)
        nock_fail_at(err, NOCK_SCHEMA_DIFFERS, at.path, -1,
                     "it is %s, but is to go into a column of the null type, which holds no value",
                     nock_type_brief(given).text);
    else if (!is_plain || nock_type_is_nested(to) || !nock_leaves_are_alike(to, from))
        nock_fail_at(err, NOCK_SCHEMA_DIFFERS, at.path, -1, "it is %s, not %s",
                     nock_type_brief(given).text, nock_type_brief(wanted).text);
}

bool nock_columns_check_fit(const nock_type *wanted, const nock_type *given, bool unify,
                            nock_error *err) {
    if (!err->code) check_fit(wanted, given, (meeting){.unify = unify}, err);
    return !err->code;
}
