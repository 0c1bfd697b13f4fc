/* Nulls of any type, and fields that become `not null`. */
#include "array/size.h"
#include "build/core/put.h"
#include "compute/cast/pass.h"

const nock_array *nock_convert_nulls(nock_pass *pass, nock_cast_input in) {
    const nock_step *step = in.step;
    int64_t length = in.array->length;
    if (!nock_pass_spend(pass, step, 0)) return NULL;
    nock_builder *builder = nock_builder_create(step->to, pass->err);
    if (!builder) return NULL;
    nock_builder_set_limit(builder, pass->budget->limit - atomic_load(&pass->budget->spent));
    if (!nock_put_blanks(builder, NOCK_ROW_NULL, length, pass->err))
        nock_error_locate(pass->err, &step->path, NOCK_NO_ROW);
    return nock_pass_finish(pass, step, builder);
}

/* Dictionaries, runs and unions also have the nulls of their values. */
static bool may_hold_null(const nock_array *array) {
    const nock_type *type = array->type;
    if (array->null_count) return true;
    if (type->values) return may_hold_null(array->dictionary);
    bool looks_below = type->members || type->layout == NOCK_LAYOUT_RUN_END;
    for (int64_t i = 0; looks_below && i < type->field_count; i++)
        if (may_hold_null(array->children[i])) return true;
    return false;
}

bool nock_pass_refuse_nulls(nock_pass *pass, nock_cast_input in) {
    if (!may_hold_null(in.array)) return true;
    for (int64_t i = 0; i < in.array->length; i++) {
        if ((in.rows && in.rows[i] == NOCK_HIDDEN) || !nock_array_is_null(in.array, i)) continue;
        nock_fail(pass->err, NOCK_NULL_NOT_ALLOWED,
                  "a null cannot go in a field that is not null; make the field nullable");
        return nock_pass_reject_value(pass, in, i);
    }
    return true;
}
