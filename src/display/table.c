/* Rows are gathered into pages. The widths follow from all pages so far, so they seldom change;
 * when they do, a new frame begins, and no number is cut because the first rows were short. */
#include "display/table.h"

#include "display/cell.h"
#include "display/fit.h"

#include <inttypes.h>

enum { PAGE_ROWS = 1000, PAGE_BYTES = 4 << 20, DEFAULT_WIDTH = 120 };

#define BOLD "\x1b[1m"
#define FAINT "\x1b[90m"
#define PLAIN "\x1b[0m"

typedef struct column {
    int64_t index; /* in the schema */
    char *type;
    bool on_right;
    nock_formatter formatter;
} column;

typedef struct cell {
    int32_t start, size; /* in the page's text */
    bool faint;
} cell;

struct nock_table {
    nock_output *output;
    const nock_type *type;
    int width;
    bool color, framed;
    int64_t rows, skipped_rows, page_rows;
    nock_vector cells, text; /* the page */
    nock_vector line, fitted;
    /* The columns at either end that could fit at all; how they fit now, and in the open frame. */
    int count;
    column *columns;
    nock_column_fit *fits, *frame;
};

char *nock_type_label(const nock_type *type, nock_error *err) {
    nock_vector label = {0};
    nock_tensor_shape shape;
    nock_error unsound = {0};
    const nock_type *element = nock_type_tensor_element(type);
    if (nock_type_is_uuid(type)) {
        nock_vector_print(&label, err, "uuid");
    } else if (element && nock_type_tensor_shape(type, &shape, &unsound)) {
        nock_vector_print(&label, err, "tensor<%s>[", nock_type_id_name(element->id));
        for (int i = 0; i < shape.rank; i++)
            nock_vector_print(&label, err, "%s%" PRId64, i ? ", " : "",
                              shape.dimensions[shape.permuted ? shape.permutation[i] : i]);
        nock_vector_print(&label, err, "]");
    } else if (type->extension) {
        return nock_text_escape(nock_string(type->extension), 0, err);
    } else {
        return nock_type_text(type, err);
    }
    return nock_vector_take_text(&label, err);
}

static int width_up_to(nock_bytes text, int most) {
    return (int)nock_min(nock_text_width(text), most);
}

static bool open_column(nock_table *table, int place, int64_t index, nock_error *err) {
    const nock_field *field = &table->type->fields[index];
    const nock_type *values = field->type;
    while (values->id == NOCK_DICTIONARY || values->id == NOCK_RUN_END_ENCODED)
        values = values->id == NOCK_DICTIONARY ? values->values : values->fields[1].type;
    column *c = &table->columns[place];
    c->index = index;
    c->on_right = values->id >= NOCK_INT8 && values->id <= NOCK_DECIMAL256;
    c->type = nock_type_label(field->type, err);
    table->fits[place] = (nock_column_fit){
        .name = width_up_to(nock_field_name(field), table->width),
        .type = width_up_to(nock_string(c->type), table->width),
        .kind = c->type ? (int)nock_min((int64_t)strcspn(c->type, "<[("), table->width) : 0,
        .rigid = values->layout == NOCK_LAYOUT_FIXED &&
                 (values->id != NOCK_FIXED_SIZE_BINARY || nock_type_is_uuid(values))};
    return nock_formatter_init(&c->formatter, field->type, NOCK_CELL_STYLE, err);
}

nock_table *nock_table_open(nock_output *output, const nock_schema *schema,
                            const nock_text_options *options, nock_error *err) {
    nock_table *table = nock_alloc_zeroed(1, sizeof *table, err);
    if (!table) return NULL;
    table->output = output;
    table->type = schema->type;
    table->width = options->width ? (int)nock_min(options->width, NOCK_WIDEST) : DEFAULT_WIDTH;
    table->color = options->color;
    /* Arrow has no type with a name of fewer than three letters. */
    int64_t total = table->type->field_count,
            most = 2 * (table->width / (3 + NOCK_CELL_MARGIN) + 1);
    int count = (int)nock_min(total, most);
    table->columns = nock_alloc_zeroed(count, sizeof *table->columns, err);
    table->fits = nock_alloc_zeroed(count, sizeof *table->fits, err);
    table->frame = nock_alloc_zeroed(count, sizeof *table->frame, err);
    for (int i = 0; i < count && !err->code; table->count = ++i)
        open_column(table, i, i < count / 2 ? i : total - count + i, err);
    if (!err->code) return table;
    nock_table_free(table);
    return NULL;
}

void nock_table_free(nock_table *table) {
    if (!table) return;
    for (int i = 0; i < table->count; i++) {
        nock_free(table->columns[i].type);
        nock_formatter_free(&table->columns[i].formatter);
    }
    nock_free(table->columns);
    nock_free(table->fits);
    nock_free(table->frame);
    nock_vector_free(&table->cells);
    nock_vector_free(&table->text);
    nock_vector_free(&table->line);
    nock_vector_free(&table->fitted);
    nock_free(table);
}

static void put(nock_table *table, const char *text, int64_t times, nock_error *err) {
    for (int64_t size = (int64_t)strlen(text); times > 0; times--)
        nock_vector_append(&table->line, text, size, err);
}

static void put_color(nock_table *table, const char *color, nock_error *err) {
    if (table->color && color) put(table, color, 1, err);
}

static void put_faint(nock_table *table, const char *text, nock_error *err) {
    put_color(table, FAINT, err);
    put(table, text, 1, err);
    put_color(table, PLAIN, err);
}

static bool end_line(nock_table *table, nock_error *err) {
    put(table, "\n", 1, err);
    int64_t size = table->line.size;
    table->line.size = 0;
    return !err->code && nock_output_write(table->output, table->line.data, size, err);
}

/* Whether the mark for the columns that are left out follows column `i`. */
static bool gap_follows(const nock_table *table, int i) {
    if (!table->frame[i].width) return false;
    if (i + 1 == table->count) return false;
    return !table->frame[i + 1].width || table->columns[i + 1].index != table->columns[i].index + 1;
}

static void put_rule(nock_table *table, const char *left, const char *cross, const char *right,
                     nock_error *err) {
    put_color(table, FAINT, err);
    for (int i = 0; i < table->count; i++) {
        if (!table->frame[i].width) continue;
        put(table, i ? cross : left, 1, err);
        put(table, "─", table->frame[i].width + 2, err);
        put(table, cross, gap_follows(table, i), err);
        put(table, "───", gap_follows(table, i), err);
    }
    put(table, right, 1, err);
    put_color(table, PLAIN, err);
    end_line(table, err);
}

static void put_cell(nock_table *table, int i, nock_bytes text, const char *color,
                     nock_error *err) {
    int width = table->frame[i].width;
    if (!width) return;
    table->fitted.size = 0;
    int64_t padding = width - nock_append_fitted(&table->fitted, text, width, err);
    bool on_right = table->columns[i].on_right;
    put_faint(table, "│", err);
    put(table, " ", 1 + (on_right ? padding : 0), err);
    put_color(table, color, err);
    nock_vector_append(&table->line, table->fitted.data, table->fitted.size, err);
    if (color) put_color(table, PLAIN, err);
    put(table, " ", 1 + (on_right ? 0 : padding), err);
    if (gap_follows(table, i)) put_faint(table, "│ " NOCK_ELLIPSIS " ", err);
}

static void end_row(nock_table *table, nock_error *err) {
    put_faint(table, "│", err);
    end_line(table, err);
}

static void close_frame(nock_table *table, nock_error *err) {
    if (table->framed) put_rule(table, "└", "┴", "┘", err);
}

/* `struct` reads better than `struct<a…`. */
static nock_bytes type_heading(const nock_table *table, int i) {
    const nock_column_fit *fit = &table->frame[i];
    nock_bytes type = nock_string(table->columns[i].type);
    bool is_cramped = fit->width < fit->type && fit->width < fit->kind + 5;
    if (is_cramped) type.size = (int64_t)strcspn(type.data, "<[(");
    return type;
}

static void open_frame(nock_table *table, nock_error *err) {
    memcpy(table->frame, table->fits, (size_t)table->count * sizeof *table->frame);
    table->framed = true;
    put_rule(table, "┌", "┬", "┐", err);
    for (int i = 0; i < table->count; i++)
        put_cell(table, i, nock_field_name(&table->type->fields[table->columns[i].index]), BOLD,
                 err);
    end_row(table, err);
    for (int i = 0; i < table->count; i++) put_cell(table, i, type_heading(table, i), FAINT, err);
    end_row(table, err);
    put_rule(table, "├", "┼", "┤", err);
}

/* Longer text may be cut to keep the frame; a longer number may not. */
static bool frame_serves(const nock_table *table) {
    for (int i = 0; i < table->count; i++) {
        const nock_column_fit *now = &table->fits[i];
        int width = table->frame[i].width;
        if (!width || now->values <= width || now->values == table->frame[i].values) continue;
        if (now->rigid ? now->width != width : now->width > width + width / 4) return false;
    }
    return table->framed;
}

bool nock_table_flush(nock_table *table, nock_error *err) {
    if (!table->count) return true;
    nock_fit_columns(table->fits, table->count, table->count == table->type->field_count,
                     table->width);
    if (!frame_serves(table)) {
        close_frame(table, err);
        open_frame(table, err);
    }
    const cell *next = NOCK_ITEMS(cell, table->cells);
    for (; table->page_rows && !err->code; table->page_rows--) {
        for (int i = 0; i < table->count; i++, next++) {
            nock_bytes text = {(const char *)table->text.data + next->start, next->size};
            put_cell(table, i, text, next->faint ? FAINT : NULL, err);
        }
        end_row(table, err);
    }
    table->cells.size = table->text.size = 0;
    return !err->code;
}

/* Without a batch, the row is one of dots. */
static bool add_row(nock_table *table, const nock_batch *batch, int64_t row, nock_error *err) {
    if (table->page_rows == PAGE_ROWS || table->text.size > PAGE_BYTES)
        nock_table_flush(table, err);
    cell *cells = nock_vector_extend(&table->cells, table->count * (int64_t)sizeof *cells, err);
    if (!cells || !nock_vector_reserve(&table->text, 0, err)) return false;
    for (int i = 0; i < table->count && !err->code; i++) {
        const column *c = &table->columns[i];
        const nock_array *array = nock_batch_column(batch, c->index);
        int64_t start = table->text.size;
        int64_t width =
            array ? nock_spell_cell(&table->text, &c->formatter, array, row, table->width, err)
                  : nock_append_fitted(&table->text, nock_string("⋮"), 1, err);
        table->fits[i].values = (int)nock_max(table->fits[i].values, width);
        cells[i] = (cell){(int32_t)start, (int32_t)(table->text.size - start),
                          !nock_array_is_valid(array, row)};
    }
    table->page_rows++;
    return !err->code;
}

bool nock_table_write(nock_table *table, const nock_batch *batch, int64_t start, int64_t stop,
                      nock_error *err) {
    table->rows += stop - start;
    for (int64_t row = start; table->count && row < stop; row++)
        if (!add_row(table, batch, row, err)) return false;
    return true;
}

bool nock_table_skip(nock_table *table, int64_t count, nock_error *err) {
    table->skipped_rows += count;
    return !table->count || add_row(table, NULL, 0, err);
}

static void put_count(nock_table *table, int64_t total, int64_t shown, const char *noun,
                      nock_error *err) {
    nock_vector_print(&table->line, err, "%" PRId64 " %s%s", total, noun, total == 1 ? "" : "s");
    if (shown < total) nock_vector_print(&table->line, err, " (%" PRId64 " shown)", shown);
}

bool nock_table_end(nock_table *table, nock_error *err) {
    if (!nock_table_flush(table, err)) return false;
    close_frame(table, err);
    int shown = 0;
    for (int i = 0; i < table->count; i++) shown += table->frame[i].width > 0;
    put_color(table, FAINT, err);
    put_count(table, table->rows + table->skipped_rows, table->rows, "row", err);
    put(table, ", ", 1, err);
    put_count(table, table->type->field_count, shown, "column", err);
    put_color(table, PLAIN, err);
    return end_line(table, err);
}
