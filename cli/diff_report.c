/* Keeping and printing what diff finds. */
#include "diff.h"
#include "progress.h"
#include "terminal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CONTEXT = 20 };

void begin_side(int indent, int side) {
    printf("%*s%s%c ", indent, "", side ? screen.green : screen.red, side ? '>' : '<');
}

void end_side(void) { printf("%s\n", screen.plain); }

void print_heading(comparison *c, const nock_field *field, const char *finding, nock_error *err) {
    progress_clear();
    for (int side = 0; side < 2 && !c->differs; side++) {
        begin_side(0, side);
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

static int value_width(void) { return screen.width > 46 ? screen.width - 7 : 40; }

/* Long values that start alike are shown from shortly before where they part. */
static void show_values(diff_example *e, char *const texts[2], nock_error *err) {
    int64_t same = 0;
    while (texts[0][same] && texts[0][same] == texts[1][same]) same++;
    e->is_shown_in_part = same > value_width() - CONTEXT;
    int64_t start = e->is_shown_in_part ? same - CONTEXT : 0;
    while ((texts[0][start] & 0xC0) == 0x80) start--;
    for (int side = 0; side < 2; side++)
        e->values[side] = nock_text_escape(nock_string(texts[side] + start), value_width(), err);
}

void add_example(comparison *c, int64_t column, const char *path, nock_error *err) {
    diff_column *owner = &c->columns[column];
    size_t path_size = strlen(path) + 1;
    diff_example *e = allocate(1, sizeof *e + path_size);
    char *texts[2];
    for (int side = 0; side < 2; side++) {
        diff_position row = cursor_look(&c->sides[side], 0, err);
        const nock_array *array = nock_batch_column(row.batch, side ? owner->partner : column);
        texts[side] = nock_value_text(array, row.at, WIDEST_LINE, err);
        e->rows[side] = c->sides[side].row;
    }
    if (texts[0] && texts[1]) show_values(e, texts, err);
    nock_free(texts[0]);
    nock_free(texts[1]);
    memcpy(e->path, path, path_size);
    *(owner->first ? &owner->last->next : &owner->first) = e;
    owner->last = e;
}

void add_shift(comparison *c, int side, int64_t count, nock_error *err) {
    c->has_more_shifts =
        c->shift_count == MOST_SHIFTS || (c->shift_count && c->shift_count >= c->most_examples);
    if (c->has_more_shifts) return;
    diff_position row = cursor_look(&c->sides[side], 0, err);
    c->shifts[c->shift_count++] =
        (diff_shift){{c->sides[0].row, c->sides[1].row},
                     side,
                     count,
                     nock_value_text(nock_batch_array(row.batch), row.at, value_width(), err)};
}

static void print_row_number(const int64_t rows[2]) {
    printf("  row %" PRId64, rows[0]);
    if (rows[1] != rows[0]) printf(" (%" PRId64 " in the second file)", rows[1]);
}

static void print_shifts(comparison *c, nock_error *err) {
    print_heading(c, NULL, "the rows are shifted", err);
    for (const diff_shift *shift = c->shifts; shift < c->shifts + c->shift_count; shift++) {
        print_row_number(shift->rows);
        printf(": %s only in the %s file\n", count_of(shift->count, "row").text,
               shift->side ? "second" : "first");
        begin_side(4, shift->side);
        fputs(shift->first_row, stdout);
        end_side();
    }
    if (c->has_more_shifts) puts("  and again further on, from where nothing was compared");
}

static void print_values(const diff_example *e) {
    for (int side = 0; side < 2; side++) {
        begin_side(4, side);
        printf("%s%s", e->is_shown_in_part ? "…" : "", e->values[side]);
        end_side();
    }
}

static void print_examples(comparison *c, int64_t i, int64_t stop, nock_error *err) {
    const diff_column *column = &c->columns[i];
    char finding[80] = "the values differ";
    int64_t shown = 0;
    for (const diff_example *e = column->first; e && e->rows[0] < stop; e = e->next) shown++;
    bool has_more = stop == INT64_MAX && column->differences > shown;
    if (!shown && !has_more) return;
    if (shown)
        snprintf(finding, sizeof finding, "%s%s differ%s", has_more ? "more than " : "",
                 count_of(shown, "row").text, shown == 1 ? "s" : "");
    print_heading(c, nock_schema_field(c->sides[0].in.schema, i), finding, err);
    for (const diff_example *e = column->first; e && e->rows[0] < stop; e = e->next) {
        print_row_number(e->rows);
        printf("%s%s\n", *e->path ? ", at " : "", e->path);
        print_values(e);
    }
}

/* A shift that was too long to find shows as inputs of other lengths, in which most columns differ
 * again and again. Returns the column that starts to do so first, or UNMATCHED. */
static int64_t first_to_part(const comparison *c) {
    int64_t first = UNMATCHED, parted = 0, compared = 0;
    for (int64_t i = 0; i < c->column_count; i++) {
        const diff_column *column = &c->columns[i];
        compared += column->is_comparable;
        if (!column->first || column->differences <= c->most_examples) continue;
        if (!parted++ || column->first->rows[0] < c->columns[first].first->rows[0]) first = i;
    }
    return c->sides[0].in.rows != c->sides[1].in.rows && parted > 1 && parted > compared / 2
               ? first
               : UNMATCHED;
}

static void print_parting(comparison *c, int64_t i, nock_error *err) {
    const nock_field *field = nock_schema_field(c->sides[0].in.schema, i);
    print_heading(c, NULL, "most columns differ from here on, so the rows may be shifted", err);
    print_row_number(c->columns[i].first->rows);
    printf(", in column ");
    print_safe((nock_bytes){field->name, field->name_size}, 0, err);
    putchar('\n');
    print_values(c->columns[i].first);
}

void print_row_findings(comparison *c, nock_error *err) {
    int64_t parting = first_to_part(c);
    int64_t stop = parting == UNMATCHED ? INT64_MAX : c->columns[parting].first->rows[0];
    if (c->shift_count) print_shifts(c, err);
    for (int64_t i = 0; i < c->column_count; i++) print_examples(c, i, stop, err);
    if (parting != UNMATCHED) print_parting(c, parting, err);
    if (c->sides[0].in.rows == c->sides[1].in.rows) return;
    print_heading(c, NULL, "the numbers of rows differ", err);
    for (int side = 0; side < 2; side++) {
        begin_side(2, side);
        fputs(count_of(c->sides[side].in.rows, "row").text, stdout);
        end_side();
    }
}

void free_row_findings(comparison *c) {
    for (int i = 0; i < c->shift_count; i++) nock_free(c->shifts[i].first_row);
    for (int64_t i = 0; i < c->column_count; i++) {
        for (diff_example *e = c->columns[i].first, *next; e; e = next) {
            next = e->next;
            nock_free(e->values[0]);
            nock_free(e->values[1]);
            free(e);
        }
    }
}
