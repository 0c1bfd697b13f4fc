#include "compute/cast/column.h"

#include "compute/cast/pass.h"

static bool check_column(const nock_field *from, const nock_field *to, nock_error *err) {
    if (!nock_bytes_equal(nock_field_name(from), nock_field_name(to)))
        return nock_fail(err, NOCK_SCHEMA_DIFFERS,
                         "found column %.100s where column %.100s is expected; a conversion "
                         "neither renames nor reorders columns",
                         from->name, to->name);
    if (to->not_null && !from->not_null)
        return nock_fail(err, NOCK_SCHEMA_DIFFERS,
                         "column %.100s is nullable, so it cannot become not null; make it "
                         "nullable in the target",
                         from->name);
    return nock_reads_as(from->type, to->type, err) ||
           nock_fail(err, NOCK_SCHEMA_DIFFERS,
                     "column %.100s: cannot convert %s to %s; keep its type, or choose another "
                     "encoding of the same values, such as large_utf8 for utf8",
                     from->name, nock_type_brief(from->type).text, nock_type_brief(to->type).text);
}

/* Converts an empty array, since a step that needs a new buffer asks for it even then. */
static void refuse_copies(const nock_step *step, nock_error *err) {
    nock_array *empty = nock_array_empty(step->from, err);
    nock_pass pass = {.budget = &(nock_budget){.zero_copy = true}, .err = err};
    if (empty) nock_array_release(nock_convert_apart(&pass, (nock_cast_input){step, empty, NULL}));
    nock_array_release(empty);
}

bool nock_cast_plan(nock_step *step, const nock_field *from, const nock_field *to, bool zero_copy,
                    nock_arena *arena, nock_error *err) {
    if (!check_column(from, to, err) || !nock_plan_column(step, from, to, arena, err)) return false;
    if (zero_copy && !step->unchanged) refuse_copies(step, err);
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
