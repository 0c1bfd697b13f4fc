/* Rows are gathered into pages. The widths follow from all pages so far, so they seldom change;
 * when they do, a new frame begins, and no number is cut because the first rows were short. */
#include "display/grid.h"

#include "display/cell.h"
#include "display/fit.h"
#include "type/leaf.h"

#include <inttypes.h>

enum { PAGE_ROWS = 1000, PAGE_BYTES = 4 << 20 };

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

struct nock_grid {
    nock_output *output;
    const nock_type *type;
    int width;
    bool color, framed;
    int64_t rows, skipped_rows, page_rows;
    nock_vector cells, text; /* the page */
    nock_vector line, fitted;
    /* The columns at either end of the schema that could fit at all. `fits` has the widths that the
     * rows so far call for, and `frame` those of the frame that is open. */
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

static bool open_column(nock_grid *grid, int position, int64_t index, nock_error *err) {
    const nock_field *field = &grid->type->fields[index];
    const nock_type *values = nock_leaf_type(field->type);
    column *c = &grid->columns[position];
    c->index = index;
    c->on_right = values->id >= NOCK_INT8 && values->id <= NOCK_DECIMAL256;
    c->type = nock_type_label(field->type, err);
    grid->fits[position] = (nock_column_fit){
        .name = width_up_to(nock_field_name(field), grid->width),
        .type = width_up_to(nock_string(c->type), grid->width),
        .kind = c->type ? (int)nock_min((int64_t)strcspn(c->type, "<[("), grid->width) : 0,
        .rigid = values->layout == NOCK_LAYOUT_FIXED &&
                 (values->id != NOCK_FIXED_SIZE_BINARY || nock_type_is_uuid(values) ||
                  nock_type_is_uuid(field->type))};
    return nock_formatter_init(&c->formatter, field->type, &nock_cell_dialect, err);
}

nock_grid *nock_grid_open(nock_output *output, const nock_schema *schema,
                          const nock_text_options *options, nock_error *err) {
    nock_grid *grid = nock_alloc_zeroed(1, sizeof *grid, err);
    if (!grid) return NULL;
    grid->output = output;
    grid->type = schema->type;
    grid->width = nock_display_width(options, err);
    grid->color = options->color;
    /* Arrow has no type with a name of fewer than three letters. */
    int64_t total = grid->type->field_count, most = 2 * (grid->width / (3 + NOCK_CELL_MARGIN) + 1);
    int count = (int)nock_min(total, most);
    grid->columns = nock_alloc_zeroed(count, sizeof *grid->columns, err);
    grid->fits = nock_alloc_zeroed(count, sizeof *grid->fits, err);
    grid->frame = nock_alloc_zeroed(count, sizeof *grid->frame, err);
    for (int i = 0; i < count && !err->code; grid->count = ++i)
        open_column(grid, i, i < count / 2 ? i : total - count + i, err);
    if (!err->code) return grid;
    nock_grid_free(grid);
    return NULL;
}

void nock_grid_free(nock_grid *grid) {
    if (!grid) return;
    for (int i = 0; i < grid->count; i++) {
        nock_free(grid->columns[i].type);
        nock_formatter_free(&grid->columns[i].formatter);
    }
    nock_free(grid->columns);
    nock_free(grid->fits);
    nock_free(grid->frame);
    nock_vector_free(&grid->cells);
    nock_vector_free(&grid->text);
    nock_vector_free(&grid->line);
    nock_vector_free(&grid->fitted);
    nock_free(grid);
}

static void put(nock_grid *grid, const char *text, int64_t times, nock_error *err) {
    for (int64_t size = (int64_t)strlen(text); times > 0; times--)
        nock_vector_append(&grid->line, text, size, err);
}

static void put_color(nock_grid *grid, const char *color, nock_error *err) {
    if (grid->color && color) put(grid, color, 1, err);
}

static void put_faint(nock_grid *grid, const char *text, nock_error *err) {
    put_color(grid, NOCK_FAINT, err);
    put(grid, text, 1, err);
    put_color(grid, NOCK_PLAIN, err);
}

static bool end_line(nock_grid *grid, nock_error *err) {
    put(grid, "\n", 1, err);
    int64_t size = grid->line.size;
    grid->line.size = 0;
    return !err->code && nock_output_write(grid->output, grid->line.data, size, err);
}

/* Whether the mark for the columns that are left out follows column `i`. */
static bool gap_follows(const nock_grid *grid, int i) {
    if (!grid->frame[i].width) return false;
    if (i + 1 == grid->count) return false;
    return !grid->frame[i + 1].width || grid->columns[i + 1].index != grid->columns[i].index + 1;
}

static void put_rule(nock_grid *grid, const char *left, const char *cross, const char *right,
                     nock_error *err) {
    put_color(grid, NOCK_FAINT, err);
    for (int i = 0; i < grid->count; i++) {
        if (!grid->frame[i].width) continue;
        put(grid, i ? cross : left, 1, err);
        put(grid, "─", grid->frame[i].width + 2, err);
        put(grid, cross, gap_follows(grid, i), err);
        put(grid, "───", gap_follows(grid, i), err);
    }
    put(grid, right, 1, err);
    put_color(grid, NOCK_PLAIN, err);
    end_line(grid, err);
}

static void put_cell(nock_grid *grid, int i, nock_bytes text, const char *color, nock_error *err) {
    int width = grid->frame[i].width;
    if (!width) return;
    grid->fitted.size = 0;
    int64_t padding = width - nock_append_fitted(&grid->fitted, text, width, err);
    bool on_right = grid->columns[i].on_right;
    put_faint(grid, "│", err);
    put(grid, " ", 1 + (on_right ? padding : 0), err);
    put_color(grid, color, err);
    nock_vector_append(&grid->line, grid->fitted.data, grid->fitted.size, err);
    if (color) put_color(grid, NOCK_PLAIN, err);
    put(grid, " ", 1 + (on_right ? 0 : padding), err);
    if (gap_follows(grid, i)) put_faint(grid, "│ " NOCK_ELLIPSIS " ", err);
}

static void end_row(nock_grid *grid, nock_error *err) {
    put_faint(grid, "│", err);
    end_line(grid, err);
}

static void close_frame(nock_grid *grid, nock_error *err) {
    if (grid->framed) put_rule(grid, "└", "┴", "┘", err);
}

/* `struct` reads better than `struct<a…`. */
static nock_bytes type_heading(const nock_grid *grid, int i) {
    const nock_column_fit *fit = &grid->frame[i];
    nock_bytes type = nock_string(grid->columns[i].type);
    bool is_cramped = fit->width < fit->type && fit->width < fit->kind + 5;
    if (is_cramped) type.size = (int64_t)strcspn(type.data, "<[(");
    return type;
}

static void open_frame(nock_grid *grid, nock_error *err) {
    memcpy(grid->frame, grid->fits, (size_t)grid->count * sizeof *grid->frame);
    grid->framed = true;
    put_rule(grid, "┌", "┬", "┐", err);
    for (int i = 0; i < grid->count; i++)
        put_cell(grid, i, nock_field_name(&grid->type->fields[grid->columns[i].index]), NOCK_BOLD,
                 err);
    end_row(grid, err);
    for (int i = 0; i < grid->count; i++) put_cell(grid, i, type_heading(grid, i), NOCK_FAINT, err);
    end_row(grid, err);
    put_rule(grid, "├", "┼", "┤", err);
}

/* Longer text may be cut to keep the frame; a longer number may not. */
static bool frame_serves(const nock_grid *grid) {
    for (int i = 0; i < grid->count; i++) {
        const nock_column_fit *now = &grid->fits[i];
        int width = grid->frame[i].width;
        if (!width || now->values <= width || now->values == grid->frame[i].values) continue;
        if (now->rigid ? now->width != width : now->width > width + width / 4) return false;
    }
    return grid->framed;
}

bool nock_grid_flush(nock_grid *grid, nock_error *err) {
    if (!grid->count) return true;
    nock_fit_columns(grid->fits, grid->count, grid->count == grid->type->field_count, grid->width);
    if (!frame_serves(grid)) {
        close_frame(grid, err);
        open_frame(grid, err);
    }
    const cell *next = NOCK_ITEMS(cell, grid->cells);
    for (; grid->page_rows && !err->code; grid->page_rows--) {
        for (int i = 0; i < grid->count; i++, next++) {
            nock_bytes text = {(const char *)grid->text.data + next->start, next->size};
            put_cell(grid, i, text, next->faint ? NOCK_FAINT : NULL, err);
        }
        end_row(grid, err);
    }
    grid->cells.size = grid->text.size = 0;
    return !err->code;
}

/* Without a batch, the row is one of dots. */
static bool add_row(nock_grid *grid, const nock_batch *batch, int64_t row, nock_error *err) {
    if (grid->page_rows == PAGE_ROWS || grid->text.size > PAGE_BYTES) nock_grid_flush(grid, err);
    cell *cells = nock_vector_extend(&grid->cells, grid->count * (int64_t)sizeof *cells, err);
    if (!cells || !nock_vector_reserve(&grid->text, 0, err)) return false;
    for (int i = 0; i < grid->count && !err->code; i++) {
        const column *c = &grid->columns[i];
        const nock_array *array = nock_batch_column(batch, c->index);
        int64_t start = grid->text.size;
        int64_t width =
            array ? nock_append_cell_text(&grid->text, &c->formatter, array, row, grid->width, err)
                  : nock_append_fitted(&grid->text, nock_string("⋮"), 1, err);
        grid->fits[i].values = (int)nock_max(grid->fits[i].values, width);
        cells[i] = (cell){(int32_t)start, (int32_t)(grid->text.size - start),
                          !nock_array_is_valid(array, row)};
    }
    grid->page_rows++;
    return !err->code;
}

bool nock_grid_write(nock_grid *grid, const nock_batch *batch, int64_t start, int64_t stop,
                     nock_error *err) {
    grid->rows += stop - start;
    for (int64_t row = start; grid->count && row < stop; row++)
        if (!add_row(grid, batch, row, err)) return false;
    return true;
}

bool nock_grid_skip(nock_grid *grid, int64_t count, nock_error *err) {
    grid->skipped_rows += count;
    return !grid->count || add_row(grid, NULL, 0, err);
}

static void put_count(nock_grid *grid, int64_t total, int64_t shown, const char *noun,
                      nock_error *err) {
    nock_vector_print(&grid->line, err, "%" PRId64 " %s%s", total, noun, total == 1 ? "" : "s");
    if (shown < total) nock_vector_print(&grid->line, err, " (%" PRId64 " shown)", shown);
}

bool nock_grid_end(nock_grid *grid, nock_error *err) {
    if (!nock_grid_flush(grid, err)) return false;
    close_frame(grid, err);
    int shown = 0;
    for (int i = 0; i < grid->count; i++) shown += grid->frame[i].width > 0;
    put_color(grid, NOCK_FAINT, err);
    put_count(grid, grid->rows + grid->skipped_rows, grid->rows, "row", err);
    put(grid, ", ", 1, err);
    put_count(grid, grid->type->field_count, shown, "column", err);
    put_color(grid, NOCK_PLAIN, err);
    return end_line(grid, err);
}
