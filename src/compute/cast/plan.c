#include "compute/cast/plan.h"

static bool plan(nock_step *step, nock_type_pair types, nock_path path, nock_arena *arena,
                 nock_error *err);

/* Returns whether all of them are unchanged. */
static bool plan_children(nock_step *step, nock_arena *arena, nock_error *err) {
    int64_t count = nock_conversion_child_count(step->conversion, step->from);
    step->children = nock_arena_alloc(arena, count * (int64_t)sizeof *step, err);
    bool unchanged = true;
    for (int64_t i = 0; i < count && !err->code; i++) {
        /* To a user the values of a dictionary or of runs are the column's own. */
        nock_path path = nock_encoded_values(step->from)
                             ? step->path
                             : (nock_path){&step->path, &step->from->fields[i]};
        plan(&step->children[i], nock_conversion_child(step->conversion, step->from, step->to, i),
             path, arena, err);
        unchanged &= step->children[i].unchanged;
    }
    return unchanged;
}

static bool plan(nock_step *step, nock_type_pair types, nock_path path, nock_arena *arena,
                 nock_error *err) {
    *step = (nock_step){types.from, types.to, .unchanged = types.from == types.to, .path = path};
    if (step->unchanged) return true;
    step->conversion = nock_conversion_of(step->from, step->to, err);
    nock_tensor_shape shape;
    step->is_tensor = step->conversion != NOCK_CONVERT_DECODE &&
                      nock_tensor_probe(step->to, &shape, err) && !shape.permuted;
    step->unchanged = plan_children(step, arena, err) && !step->is_tensor &&
                      nock_type_equal(step->from, step->to);
    if (!err->code && step->from->values && !step->children[0].unchanged)
        step->cache = nock_dictionary_cache_create(arena, err);
    if (step->conversion == NOCK_CONVERT_FLOAT) {
        step->scale = nock_arena_alloc(arena, sizeof *step->scale, err);
        if (step->scale) nock_scale_init(step->scale, step->from->scale);
    }
    return !err->code;
}

bool nock_plan_column(nock_step *step, const nock_field *from, const nock_field *to,
                      nock_arena *arena, nock_error *err) {
    return plan(step, (nock_type_pair){from->type, to->type}, (nock_path){NULL, from}, arena, err);
}
