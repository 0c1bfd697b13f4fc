#include "json/read/cells.h"

#include "json/read/columns.h"

static int64_t cell_count(const nock_json_cells *cells) {
    return NOCK_ITEM_COUNT(uint32_t, cells->ends);
}

/* The comma before cell `i`, or behind the last. */
static uint32_t comma_before(const nock_json_cells *cells, int64_t i) {
    return i ? NOCK_ITEMS(uint32_t, cells->ends)[i - 1] : 0;
}

bool nock_json_cells_add(nock_json_cells *cells, nock_bytes text, nock_error *err) {
    if (!text.data) text = nock_string("null");
    if (cells->text.size + text.size > INT32_MAX - 2 * NOCK_TEXT_SLACK)
        return nock_fail(err, NOCK_LIMIT, "a column has more than 2 GiB of text in one batch");
    return nock_vector_append(&cells->text, ",", 1, err) &&
           nock_vector_append(&cells->text, text.data, text.size, err) &&
           nock_vector_append(&cells->ends, &(uint32_t){(uint32_t)cells->text.size},
                              sizeof(uint32_t), err);
}

static bool fill(nock_json_filler *filler, nock_json_column *column, const nock_json_cells *cells) {
    nock_json_mark *next = filler->walk.marks + 1;
    for (int64_t i = 0; i < cell_count(cells); i++) {
        const char *at = filler->walk.text + comma_before(cells, i) + 1;
        next = nock_json_fill_value(filler, column, at, next);
        if (!next || *next++ != comma_before(cells, i + 1)) return false;
    }
    return true;
}

/* Finds the first cell that is malformed, or else the one that the walk's error is about. Each
 * comma in turn becomes the zero byte that the scanner stops at. */
static int64_t explain(nock_json_filler *filler, nock_json_cells *cells) {
    nock_json_walk *walk = &filler->walk;
    for (int64_t i = 0; i < cell_count(cells); i++) {
        const char *start = walk->text + comma_before(cells, i) + 1;
        char *end = (char *)cells->text.data + comma_before(cells, i + 1);
        *end = '\0';
        nock_json_scanner scanner = {0};
        const char *stop = nock_json_skip_value(&scanner, nock_json_skip_space(start), walk->depth);
        if (stop && nock_json_skip_space(stop) != end)
            nock_json_fault(&scanner, nock_json_skip_space(stop), "more text follows the value");
        if (scanner.fault) {
            nock_error_clear(walk->err);
            nock_fail(walk->err, NOCK_VALUE_DOES_NOT_FIT,
                      "a nested value is written as JSON, but at its byte %lld %s",
                      (long long)(scanner.fault_at - start) + 1,
                      scanner.fault_at < end ? scanner.fault : "it ends early");
        }
        if (scanner.fault || (walk->error_at && walk->error_at <= end)) return i;
    }
    return 0;
}

nock_array *nock_json_cells_finish(nock_json_cells *cells, const nock_type *type,
                                   const nock_limits *limits, int64_t *misfit, nock_error *err) {
    *misfit = 0;
    char *padding = err->code ? NULL : nock_vector_extend(&cells->text, 1 + NOCK_TEXT_SLACK, err);
    if (!padding) return NULL;
    *(char *)memset(padding, 0, 1 + NOCK_TEXT_SLACK) = ',';
    nock_bytes text = {(const char *)cells->text.data, cells->text.size - NOCK_TEXT_SLACK};
    nock_json_filler filler;
    nock_json_filler_start(&filler, text, limits, err);
    nock_json_column *column =
        nock_json_add_column(&filler, &filler.root, nock_string(""), &(nock_field){.type = type},
                             NULL, cell_count(cells));
    nock_array *array = column && fill(&filler, column, cells)
                            ? nock_json_column_finish(&filler, column, cell_count(cells))
                            : NULL;
    if (!array && err->code != NOCK_NO_MEMORY) *misfit = explain(&filler, cells);
    if (!array) nock_fail(err, NOCK_VALUE_DOES_NOT_FIT, "a nested value is not JSON");
    nock_json_filler_free(&filler);
    return array;
}

void nock_json_cells_free(nock_json_cells *cells) {
    nock_vector_free(&cells->text);
    nock_vector_free(&cells->ends);
}
