/* The text of one value, array or batch, as a string. */
#include "display/cell.h"
#include "display/grid.h"

#include <inttypes.h>

/* What a summary shows at either end, and how much of each value. */
enum { EDGE_VALUES = 10, EDGE_ROWS = 5, VALUE_WIDTH = 60 };

char *nock_value_text(const nock_array *array, int64_t i, int width, nock_error *err) {
    nock_vector text = {0};
    nock_formatter formatter = {0};
    if (nock_formatter_check_slot(array, i, err) &&
        nock_formatter_init(&formatter, array->type, &nock_cell_dialect, err))
        nock_append_cell_text(&text, &formatter, array, i, width > 0 ? width : NOCK_WIDEST, err);
    nock_formatter_free(&formatter);
    return nock_vector_take_text(&text, err);
}

static void append_values(nock_vector *text, const nock_array *array, nock_error *err) {
    nock_formatter formatter = {0};
    nock_formatter_init(&formatter, array->type, &nock_nested_cell_dialect, err);
    for (int64_t i = 0; i < array->length && !err->code; i++) {
        if (i) nock_vector_print(text, err, ", ");
        if (i == EDGE_VALUES && array->length > 2 * EDGE_VALUES) {
            nock_vector_print(text, err, NOCK_ELLIPSIS ", ");
            i = array->length - EDGE_VALUES;
        }
        nock_append_cell_text(text, &formatter, array, i, VALUE_WIDTH, err);
    }
    nock_formatter_free(&formatter);
}

char *nock_array_text(const nock_array *array, nock_error *err) {
    if (!array) nock_fail(err, NOCK_MISUSE, "there is no array");
    if (!array || err->code) return NULL;
    nock_vector text = {0};
    char *type = nock_type_label(array->type, err);
    nock_append_fitted(&text, nock_string(type), 2 * VALUE_WIDTH, err);
    nock_free(type);
    nock_vector_print(&text, err, ", %" PRId64 " value%s: [", array->length,
                      array->length == 1 ? "" : "s");
    append_values(&text, array, err);
    nock_vector_print(&text, err, "]");
    return nock_vector_take_text(&text, err);
}

static bool write_edges(nock_grid *grid, const nock_batch *batch, nock_error *err) {
    int64_t length = nock_batch_length(batch);
    if (length <= 4 * EDGE_ROWS) return nock_grid_write(grid, batch, 0, length, err);
    return nock_grid_write(grid, batch, 0, EDGE_ROWS, err) &&
           nock_grid_skip(grid, length - 2 * EDGE_ROWS, err) &&
           nock_grid_write(grid, batch, length - EDGE_ROWS, length, err);
}

char *nock_batch_text(const nock_batch *batch, nock_error *err) {
    if (!batch) nock_fail(err, NOCK_MISUSE, "there is no batch");
    if (err->code) return NULL;
    nock_bytes result = {0};
    nock_output *output = nock_output_open(nock_sink_memory(&result), err);
    nock_grid *grid =
        nock_grid_open(output, nock_batch_schema(batch), &(nock_text_options){0}, err);
    if (grid && write_edges(grid, batch, err)) nock_grid_end(grid, err);
    nock_grid_free(grid);
    if (!nock_output_finish(output, err)) return NULL;
    char *text = (char *)result.data;
    text[result.size - 1] = '\0'; /* in place of the last line's end */
    return text;
}
