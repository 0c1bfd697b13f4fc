/* Matching the columns of diff's inputs by name, and saying how they differ. */
#include "diff.h"
#include "terminal.h"

#include <stdlib.h>

typedef struct indexed_field {
    const nock_field *field;
    int64_t index;
} indexed_field;

static int by_name(const indexed_field *a, const indexed_field *b) {
    if (a->field->name_size != b->field->name_size)
        return a->field->name_size < b->field->name_size ? -1 : 1;
    return memcmp(a->field->name, b->field->name, (size_t)a->field->name_size);
}

static int by_name_then_index(const void *left, const void *right) {
    const indexed_field *a = left, *b = right;
    int order = by_name(a, b);
    return order ? order : a->index < b->index ? -1 : 1;
}

static indexed_field *sorted_names(const nock_schema *schema) {
    size_t count = (size_t)nock_schema_field_count(schema);
    indexed_field *names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = (indexed_field){nock_schema_field(schema, (int64_t)i), (int64_t)i};
    qsort(names, count, sizeof *names, by_name_then_index);
    return names;
}

/* Columns that share a name pair up in their order. */
static void match_columns(comparison *c, bool *has_partner) {
    indexed_field *a = sorted_names(c->sides[0].in.schema),
                  *b = sorted_names(c->sides[1].in.schema);
    int64_t b_count = nock_schema_field_count(c->sides[1].in.schema);
    for (int64_t i = 0, k = 0; i < c->column_count; i++) {
        while (k < b_count && by_name(&b[k], &a[i]) < 0) k++;
        bool found = k < b_count && by_name(&b[k], &a[i]) == 0;
        c->columns[a[i].index].partner = found ? b[k].index : UNMATCHED;
        if (found) has_partner[b[k++].index] = true;
    }
    free(a);
    free(b);
}

static void print_type(int side, const nock_field *field, nock_error *err) {
    begin_side(2, side);
    print_owned(nock_type_text(field->type, err));
    if (field->not_null) printf(" not null");
    end_side();
}

static bool same_pair(nock_metadata a, nock_metadata b, int64_t i) {
    return i < a.count && i < b.count && nock_bytes_equal(a.pairs[i].key, b.pairs[i].key) &&
           nock_bytes_equal(a.pairs[i].value, b.pairs[i].value);
}

static void compare_metadata(comparison *c, const nock_field *owner, nock_metadata a,
                             nock_metadata b, nock_error *err) {
    const nock_metadata sides[] = {a, b};
    bool has_heading = false;
    for (int64_t i = 0; i < a.count || i < b.count; i++) {
        if (same_pair(a, b, i)) continue;
        if (!has_heading) print_heading(c, owner, "the metadata differs", err);
        has_heading = true;
        for (int side = 0; side < 2; side++) {
            if (i >= sides[side].count) continue;
            begin_side(2, side);
            int room = screen.width - 7 - print_safe(sides[side].pairs[i].key, 0, err);
            printf(" = ");
            print_safe(sides[side].pairs[i].value, room > 20 ? room : 20, err);
            end_side();
        }
    }
}

static const nock_type *plain_type(const nock_type *type) {
    while (nock_type_values(type)) type = nock_type_values(type);
    return type;
}

/* Children are paired by position, as far as both fields have them. */
static void compare_field_metadata(comparison *c, const nock_field *owner, const nock_field *a,
                                   const nock_field *b, nock_error *err) {
    compare_metadata(c, owner, a->metadata, b->metadata, err);
    const nock_type *a_type = plain_type(a->type), *b_type = plain_type(b->type);
    for (int64_t i = 0; i < nock_type_field_count(a_type) && i < nock_type_field_count(b_type); i++)
        compare_field_metadata(c, owner, nock_type_field(a_type, i), nock_type_field(b_type, i),
                               err);
}

/* What the values of both are compared as, or NULL if there is no such type. */
static nock_type *common_type(const nock_field *a, const nock_field *b, nock_error *err) {
    if (err->code) return NULL;
    nock_type *common = nock_type_common(a->type, b->type, err);
    if (err->code != NOCK_NO_MEMORY) nock_error_clear(err);
    return common;
}

static void compare_fields(comparison *c, diff_column *column, const nock_field *a,
                           const nock_field *b, nock_error *err) {
    bool is_same = b && nock_type_equal(a->type, b->type);
    if (b && !is_same) column->common = common_type(a, b, err);
    column->is_comparable = is_same || column->common;
    if (!column->is_comparable ||
        (!c->settings->ignore_types && (!is_same || a->not_null != b->not_null))) {
        print_heading(c, a, b ? "the types differ" : "only in the first file", err);
        print_type(0, a, err);
        if (b) print_type(1, b, err);
        if (b && !column->is_comparable)
            puts("  they have no common type, so no value is compared");
    }
    if (b && c->settings->with_metadata) compare_field_metadata(c, a, a, b, err);
}

void compare_schemas(comparison *c, nock_error *err) {
    const nock_schema *a = c->sides[0].in.schema, *b = c->sides[1].in.schema;
    bool *has_partner = allocate((size_t)nock_schema_field_count(b), sizeof *has_partner);
    match_columns(c, has_partner);
    bool minds_order = !c->settings->ignore_types;
    for (int64_t i = 0, before = UNMATCHED; i < c->column_count; i++) {
        int64_t partner = c->columns[i].partner;
        const nock_field *field = nock_schema_field(a, i);
        compare_fields(c, &c->columns[i], field, nock_schema_field(b, partner), err);
        if (partner == UNMATCHED) continue;
        if (minds_order && partner < before) {
            print_heading(c, field, "the order of the columns differs from here on", err);
            minds_order = false;
        }
        before = partner;
    }
    for (int64_t i = 0; i < nock_schema_field_count(b); i++) {
        if (has_partner[i]) continue;
        print_heading(c, nock_schema_field(b, i), "only in the second file", err);
        print_type(1, nock_schema_field(b, i), err);
    }
    free(has_partner);
    if (c->settings->with_metadata)
        compare_metadata(c, NULL, nock_schema_metadata(a), nock_schema_metadata(b), err);
}
