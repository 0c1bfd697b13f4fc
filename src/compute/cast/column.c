#include "compute/cast/column.h"

#include "compute/cast/pass.h"

/* Converts an empty array, since a step that needs a new buffer asks for it even then. */
bool nock_cast_refuse_copies(const nock_step *step, nock_error *err) {
    nock_array *empty = nock_array_empty(step->from, err);
    nock_pass pass = {.budget = &(nock_budget){.zero_copy = true}, .err = err};
    if (empty) nock_array_release(nock_convert_apart(&pass, (nock_cast_input){step, empty, NULL}));
    nock_array_release(empty);
    return !err->code;
}

/* The second pass that pass.h describes. */
static nock_array *convert_row_by_row(nock_pass *pass, nock_cast_input in, int64_t first_row) {
    atomic_fetch_sub(&pass->budget->spent, pass->spent);
    nock_error_clear(pass->err);
    int64_t *rows = nock_pass_rows(pass, in.step, in.array->length);
    if (!rows) return NULL;
    for (int64_t i = 0; i < in.array->length; i++) rows[i] = first_row + i;
    nock_array *result = nock_convert_apart(pass, (nock_cast_input){in.step, in.array, rows});
    nock_free(rows);
    return result;
}

nock_array *nock_cast_column(const nock_step *step, const nock_array *column, int64_t first_row,
                             nock_budget *budget, nock_error *err) {
    nock_pass pass = {.budget = budget, .err = err};
    nock_cast_input in = {step, column, NULL};
    nock_array *result = nock_convert_apart(&pass, in);
    return pass.bad_value ? convert_row_by_row(&pass, in, first_row) : result;
}
