/* diff. Columns are matched by name, and those whose types agree are compared row by row. */
#include "commands.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_EXAMPLES = 3, CONTEXT = 20, UNMATCHED = -1 };

typedef struct example {
    int64_t row;
    char *values[2];
    bool is_shown_in_part;
    struct example *next;
    char path[];
} example;

/* A column of the first file. */
typedef struct column {
    int64_t partner; /* its index in the second file */
    bool is_comparable;
    int64_t differences; /* counted to one past the examples */
    example *first, *last;
} column;

typedef struct comparison {
    const settings *settings;
    cli_input inputs[2];
    column *columns;
    int64_t column_count, most_examples;
    int64_t first_row; /* of the first file, that is compared */
    bool differs;
} comparison;

typedef struct named {
    const nock_field *field;
    int64_t index;
} named;

static int by_name(const named *a, const named *b) {
    if (a->field->name_size != b->field->name_size)
        return a->field->name_size < b->field->name_size ? -1 : 1;
    return memcmp(a->field->name, b->field->name, (size_t)a->field->name_size);
}

static int by_name_then_index(const void *left, const void *right) {
    const named *a = left, *b = right;
    int order = by_name(a, b);
    return order ? order : a->index < b->index ? -1 : 1;
}

static named *sorted_names(const nock_schema *schema) {
    size_t count = (size_t)nock_schema_field_count(schema);
    named *names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = (named){nock_schema_field(schema, (int64_t)i), (int64_t)i};
    qsort(names, count, sizeof *names, by_name_then_index);
    return names;
}

/* Columns that share a name pair up in their order. */
static void match_columns(comparison *c, bool *has_partner) {
    named *a = sorted_names(c->inputs[0].schema), *b = sorted_names(c->inputs[1].schema);
    int64_t b_count = nock_schema_field_count(c->inputs[1].schema);
    for (int64_t i = 0, k = 0; i < c->column_count; i++) {
        while (k < b_count && by_name(&b[k], &a[i]) < 0) k++;
        bool found = k < b_count && by_name(&b[k], &a[i]) == 0;
        c->columns[a[i].index].partner = found ? b[k].index : UNMATCHED;
        if (found) has_partner[b[k++].index] = true;
    }
    free(a);
    free(b);
}

static void begin_side(int side) {
    printf("%s%c ", side ? screen.green : screen.red, side ? '>' : '<');
}

static void end_side(void) { printf("%s\n", screen.plain); }

/* Starts a finding about a column, or about the whole if `field` is NULL. */
static void print_heading(comparison *c, const nock_field *field, const char *finding,
                          nock_error *err) {
    progress_clear();
    for (int side = 0; side < 2 && !c->differs; side++) {
        begin_side(side);
        print_safe(nock_string(input_name(c->settings->files[side])), 0, err);
        end_side();
    }
    c->differs = true;
    printf("\n%s", screen.bold);
    if (field) {
        printf("column ");
        print_safe((nock_bytes){field->name, field->name_size}, 0, err);
        printf("%s: ", screen.plain);
    }
    printf("%s%s\n", finding, screen.plain);
}

static void print_type(int side, const nock_field *field, nock_error *err) {
    printf("  ");
    begin_side(side);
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
            printf("  ");
            begin_side(side);
            int room = screen.width - 7 - print_safe(sides[side].pairs[i].key, 0, err);
            printf(" = ");
            print_safe(sides[side].pairs[i].value, room > 20 ? room : 20, err);
            end_side();
        }
    }
}

/* The two fields have equal types. */
static void compare_field_metadata(comparison *c, const nock_field *owner, const nock_field *a,
                                   const nock_field *b, nock_error *err) {
    compare_metadata(c, owner, a->metadata, b->metadata, err);
    const nock_type *a_type = a->type, *b_type = b->type;
    for (; nock_type_values(a_type); a_type = nock_type_values(a_type))
        b_type = nock_type_values(b_type);
    for (int64_t i = 0; i < nock_type_field_count(a_type); i++)
        compare_field_metadata(c, owner, nock_type_field(a_type, i), nock_type_field(b_type, i),
                               err);
}

static void compare_fields(comparison *c, column *col, const nock_field *a, const nock_field *b,
                           nock_error *err) {
    col->is_comparable = b && nock_type_equal(a->type, b->type);
    if (!col->is_comparable || a->not_null != b->not_null) {
        print_heading(c, a, b ? "the types differ" : "only in the first file", err);
        print_type(0, a, err);
        if (b) print_type(1, b, err);
    }
    if (col->is_comparable && c->settings->with_metadata) compare_field_metadata(c, a, a, b, err);
}

static void compare_schemas(comparison *c, nock_error *err) {
    const nock_schema *a = c->inputs[0].schema, *b = c->inputs[1].schema;
    bool *has_partner = allocate((size_t)nock_schema_field_count(b), sizeof *has_partner);
    match_columns(c, has_partner);
    bool is_in_order = true;
    for (int64_t i = 0, before = UNMATCHED; i < c->column_count; i++) {
        int64_t partner = c->columns[i].partner;
        const nock_field *field = nock_schema_field(a, i);
        compare_fields(c, &c->columns[i], field, nock_schema_field(b, partner), err);
        if (partner == UNMATCHED) continue;
        if (is_in_order && partner < before) {
            print_heading(c, field, "the order of the columns differs from here on", err);
            is_in_order = false;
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

/* Long values that start alike are shown from shortly before where they part. */
static void show_values(example *e, char *const texts[2], nock_error *err) {
    int width = screen.width > 46 ? screen.width - 7 : 40;
    int64_t same = 0;
    while (texts[0][same] && texts[0][same] == texts[1][same]) same++;
    e->is_shown_in_part = same > width - CONTEXT;
    int64_t start = e->is_shown_in_part ? same - CONTEXT : 0;
    while ((texts[0][start] & 0xC0) == 0x80) start--;
    for (int side = 0; side < 2; side++)
        e->values[side] = nock_text_escape(nock_string(texts[side] + start), width, err);
}

static void add_example(column *col, const nock_array *const arrays[2],
                        const nock_difference *difference, int64_t row, nock_error *err) {
    size_t path_size = strlen(difference->path) + 1;
    example *e = allocate(1, sizeof *e + path_size);
    char *const texts[] = {nock_value_text(arrays[0], difference->a_row, WIDEST_LINE, err),
                           nock_value_text(arrays[1], difference->b_row, WIDEST_LINE, err)};
    if (texts[0] && texts[1]) show_values(e, texts, err);
    nock_free(texts[0]);
    nock_free(texts[1]);
    e->row = row;
    memcpy(e->path, difference->path, path_size);
    *(col->first ? &col->last->next : &col->first) = e;
    col->last = e;
}

/* Where one input has got to. */
typedef struct cursor {
    nock_batch *batch;
    int64_t at;
} cursor;

static void compare_stretch(comparison *c, const cursor cursors[2], int64_t count,
                            int64_t first_row, nock_error *err) {
    for (int64_t i = 0; i < c->column_count; i++) {
        column *col = &c->columns[i];
        const nock_array *const arrays[] = {nock_batch_column(cursors[0].batch, i),
                                            nock_batch_column(cursors[1].batch, col->partner)};
        nock_difference found;
        for (int64_t done = 0;
             col->is_comparable && col->differences <= c->most_examples &&
             nock_array_find_difference(arrays[0], cursors[0].at + done, arrays[1],
                                        cursors[1].at + done, count - done, &found, err);) {
            done = found.a_row - cursors[0].at + 1;
            if (col->differences++ < c->most_examples)
                add_example(col, arrays, &found, first_row + done - 1, err);
        }
    }
}

/* The rows left in the cursor's batch, moving on to the next if need be; 0 at the end. */
static int64_t rows_at_hand(cursor *at, cli_input *in, nock_error *err) {
    while (at->at == nock_batch_length(at->batch)) {
        nock_batch_release(at->batch);
        *at = (cursor){input_next(in, err), 0};
        if (!at->batch) return 0;
    }
    return nock_batch_length(at->batch) - at->at;
}

/* Reads both inputs to their ends, so that a fault in the longer one is trouble too. */
static void compare_rows(comparison *c, nock_error *err) {
    cursor cursors[2] = {{0}};
    for (int64_t row = c->first_row; !err->code;) {
        int64_t a = rows_at_hand(&cursors[0], &c->inputs[0], err);
        int64_t b = rows_at_hand(&cursors[1], &c->inputs[1], err);
        if (!a && !b) break;
        int64_t count = a && (!b || a < b) ? a : b;
        if (a && b) compare_stretch(c, cursors, count, row, err);
        cursors[0].at += a ? count : 0;
        cursors[1].at += b ? count : 0;
        row += count < INT64_MAX - row ? count : 0;
    }
    nock_batch_release(cursors[0].batch);
    nock_batch_release(cursors[1].batch);
}

static void print_examples(comparison *c, int64_t i, nock_error *err) {
    const column *col = &c->columns[i];
    char finding[80] = "the values differ";
    bool has_more = col->differences > c->most_examples;
    int64_t shown = col->differences - has_more;
    if (shown)
        snprintf(finding, sizeof finding, "%s%s differ%s", has_more ? "more than " : "",
                 count_of(shown, "row").text, shown == 1 ? "s" : "");
    print_heading(c, nock_schema_field(c->inputs[0].schema, i), finding, err);
    for (const example *e = col->first; e; e = e->next) {
        printf("  row %" PRId64 "%s%s\n", e->row, *e->path ? ", at " : "", e->path);
        for (int side = 0; side < 2; side++) {
            printf("    ");
            begin_side(side);
            printf("%s%s", e->is_shown_in_part ? "…" : "", e->values[side]);
            end_side();
        }
    }
}

static void print_row_findings(comparison *c, nock_error *err) {
    for (int64_t i = 0; i < c->column_count; i++)
        if (c->columns[i].differences) print_examples(c, i, err);
    if (c->inputs[0].rows == c->inputs[1].rows) return;
    print_heading(c, NULL, "the numbers of rows differ", err);
    for (int side = 0; side < 2; side++) {
        printf("  ");
        begin_side(side);
        fputs(count_of(c->inputs[side].rows, "row").text, stdout);
        end_side();
    }
}

static void free_columns(comparison *c) {
    for (int64_t i = 0; i < c->column_count; i++) {
        for (example *e = c->columns[i].first, *next; e; e = next) {
            next = e->next;
            nock_free(e->values[0]);
            nock_free(e->values[1]);
            free(e);
        }
    }
    free(c->columns);
}

static void open_side(comparison *c, int side, const settings *s, nock_error *err) {
    cli_input *in = &c->inputs[side];
    if (!side)
        c->first_row = s->rows.start < 0 ? resolved_rows(s, s->files[0], err).start : s->rows.start;
    input_open(in, s, &s->files[side], 1, err);
    in->quiet = side;
}

/* Whether simple text is a categorical depends on how its file was written. Where only this side's
 * is, it is read again as its values. `own` starts as a copy of the settings, and gets the choices,
 * which the caller frees. */
static void decode_lone_categoricals(comparison *c, int side, settings *own, nock_error *err) {
    nock_schema *schema = nock_schema_retain(c->inputs[side].schema);
    const nock_schema *other = c->inputs[!side].schema;
    int64_t count = own->type_count, columns = nock_schema_field_count(schema);
    nock_type_choice *types = allocate((size_t)(count + columns + 1), sizeof *types);
    own->read.types = own->types = memcpy(types, own->types, (size_t)count * sizeof *types);
    for (int64_t i = 0; own->read.simple && i < columns; i++) {
        const nock_field *field = nock_schema_field(schema, i);
        const nock_field *partner = nock_schema_field(other, i);
        int64_t namesakes = 0; /* no choice can tell apart columns that share a name */
        if (partner && nock_type_values(field->type) &&
            nock_type_equal(partner->type, nock_type_values(field->type)) &&
            nock_schema_lookup(schema, nock_string(field->name), &namesakes) == i && namesakes == 1)
            types[count++] = (nock_type_choice){field->name, "values"};
    }
    if (count > own->type_count && can_open_twice(own, own->files[side])) {
        input_close(&c->inputs[side]);
        open_side(c, side, own, err);
    }
    nock_schema_release(schema);
}

int run_diff(settings *s) {
    nock_error err = {0};
    comparison c = {.settings = s, .most_examples = s->count < 0 ? DEFAULT_EXAMPLES : s->count};
    settings sides[2] = {*s, *s};
    for (int side = 0; side < 2; side++) open_side(&c, side, s, &err);
    for (int side = 0; side < 2; side++) decode_lone_categoricals(&c, side, &sides[side], &err);
    c.column_count = nock_schema_field_count(c.inputs[0].schema);
    c.columns = allocate((size_t)c.column_count, sizeof *c.columns);
    if (!err.code) compare_schemas(&c, &err);
    compare_rows(&c, &err);
    if (!err.code) print_row_findings(&c, &err);
    free_columns(&c);
    for (int side = 0; side < 2; side++) {
        input_close(&c.inputs[side]);
        free(sides[side].types);
    }
    return report(&err) ? STATUS_USAGE : c.differs;
}
