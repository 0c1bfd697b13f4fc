#include "compute/cast/plan.h"

#include "compute/cast/arithmetic.h"
#include "type/common.h"
#include "type/value_text.h"

typedef struct planner {
    nock_cast_rules rules;
    nock_arena *arena;
    nock_error *err;
} planner;

/* The caller has set the step's types and path. `is_entry` marks the struct of a map's key and
 * value, which match by position, since each writer names them in its own way. */
static bool plan(const planner *self, nock_step *step, bool is_entry);

static bool add_children(const planner *self, nock_step *step, int64_t count) {
    step->children = nock_arena_alloc(self->arena, count * (int64_t)sizeof *step, self->err);
    for (int64_t i = 0; step->children && i < count; i++)
        step->children[i] = (nock_step){.source = i};
    return step->children != NULL;
}

static bool refuse(const planner *self, const nock_step *step) {
    return nock_fail_at(self->err, NOCK_SCHEMA_DIFFERS, &step->path, -1,
                        "cannot convert %s to %s; %s", nock_type_brief(step->from).text,
                        nock_type_brief(step->to).text,
                        nock_conversion_advice(step->from, step->to));
}

/* Sets the source of each child. */
static bool match_names(const planner *self, nock_step *step) {
    const nock_type *from = step->from, *to = step->to;
    if (nock_have_same_names(from, to)) return true;
    int64_t *targets = nock_match_fields(from, to, false, self->err);
    if (!targets) return false;
    for (int64_t i = 0; i < to->field_count; i++) step->children[i].source = -1;
    for (int64_t i = 0; i < from->field_count; i++) {
        if (targets[i] >= 0)
            step->children[targets[i]].source = i;
        else if (!self->rules.drop_extra)
            nock_fail_at(
                self->err, NOCK_SCHEMA_DIFFERS, &(nock_path){&step->path, &from->fields[i]}, -1,
                "the target lacks it, and its values would be lost; add it there, or drop it");
    }
    nock_free(targets);
    return !self->err->code;
}

static bool plan_field(const planner *self, nock_step *step, int64_t i) {
    nock_step *child = &step->children[i];
    const nock_field *new = &step->to->fields[i];
    const nock_field *old = child->source < 0 ? NULL : &step->from->fields[child->source];
    child->from = old ? old->type : nock_type_of(NOCK_NULL);
    child->to = new->type;
    child->path = step->from->layout == NOCK_LAYOUT_RUN_END
                      ? step->path
                      : (nock_path){&step->path, old ? old : new};
    child->refuses_nulls = new->not_null && !(old && old->not_null);
    if (!old && (new->not_null || !self->rules.fill_missing))
        return nock_fail_at(
            self->err, NOCK_SCHEMA_DIFFERS, &child->path, -1, "only the target has it; %s",
            self->rules.fill_missing ? "make it nullable there, so that it can be filled with nulls"
                                     : "remove it there, or have the cast fill it with nulls");
    return plan(self, child, step->from->id == NOCK_MAP);
}

static bool plan_fields(const planner *self, nock_step *step, bool is_entry) {
    const nock_type *from = step->from, *to = step->to;
    if (!add_children(self, step, to->field_count)) return false;
    if (from->id == NOCK_STRUCT && !is_entry) {
        if (!match_names(self, step)) return false;
    } else if (from->field_count != to->field_count ||
               (from->codes && (!nock_have_same_names(from, to) ||
                                memcmp(from->codes, to->codes, (size_t)to->field_count) != 0))) {
        return refuse(self, step);
    }
    for (int64_t i = 0; i < to->field_count; i++) {
        if (!plan_field(self, step, i)) return false;
        step->unchanged &= step->children[i].unchanged;
    }
    return true;
}

/* To a user the values of a dictionary or of runs are the column's own, so they have its path. */
static bool plan_values(const planner *self, nock_step *step, const nock_type *from,
                        const nock_type *to) {
    if (!from || !add_children(self, step, 1)) return false;
    nock_step *child = step->children;
    *child = (nock_step){from, to, .path = step->path, .source = 1};
    if (!plan(self, child, false)) return false;
    step->unchanged &= child->unchanged;
    if (step->conversion != NOCK_CONVERT_ENCODE && step->from->values && !child->unchanged)
        step->cache = nock_dictionary_cache_create(self->arena, self->err);
    return !self->err->code;
}

/* An extension on the encoding has been checked already, but a UUID's still decides its text. */
static bool plan_decoding(const planner *self, nock_step *step) {
    const nock_type *from = step->from, *values = nock_encoded_values(from);
    if (nock_type_is_uuid(from) && nock_id_is_text(step->to->id) && !nock_encoded_values(values)) {
        nock_type *uuids =
            nock_type_extension(values, from->extension, from->extension_data, self->err);
        values = uuids && nock_arena_adopt(self->arena, &uuids->owner, self->err) ? uuids : NULL;
    }
    return plan_values(self, step, values,
                       from->extension ? nock_type_storage(step->to) : step->to);
}

static bool plan(const planner *self, nock_step *step, bool is_entry) {
    const nock_type *from = step->from, *to = step->to;
    if (step->source < 0) {
        step->conversion = NOCK_CONVERT_NULLS;
        return true;
    }
    step->round = self->rules.round;
    step->conversion = NOCK_CONVERT_NOTHING;
    step->unchanged = from == to && !step->refuses_nulls;
    if (from == to) return true;
    step->conversion = nock_conversion_of(from, to, self->rules, self->err);
    nock_tensor_shape shape;
    step->is_tensor = step->conversion != NOCK_CONVERT_DECODE &&
                      nock_tensor_probe(to, &shape, self->err) && !shape.permuted;
    if (self->err->code) return false;
    step->unchanged = !step->is_tensor && !step->refuses_nulls && nock_type_equal(from, to);
    switch (step->conversion) {
    case NOCK_CONVERT_NONE: return refuse(self, step);
    case NOCK_CONVERT_LIST:
    case NOCK_CONVERT_MEMBERS: return plan_fields(self, step, is_entry);
    case NOCK_CONVERT_INDICES: return plan_values(self, step, from->values, to->values);
    case NOCK_CONVERT_DECODE: return plan_decoding(self, step);
    case NOCK_CONVERT_ENCODE: return plan_values(self, step, from, nock_encoded_values(to));
    case NOCK_CONVERT_NUMBERS:
        step->arithmetic = nock_arena_alloc(self->arena, sizeof *step->arithmetic, self->err);
        if (step->arithmetic) nock_arithmetic_init(step->arithmetic, from, to, self->rules);
        return step->arithmetic != NULL;
    case NOCK_CONVERT_NOTHING:
    case NOCK_CONVERT_SAME:
    case NOCK_CONVERT_NULLS:
    case NOCK_CONVERT_BYTES:
    case NOCK_CONVERT_NO_BYTES:
    case NOCK_CONVERT_PARSE:
    case NOCK_CONVERT_PRINT: break;
    }
    return true;
}

bool nock_plan_array(nock_step *step, const nock_type *from, const nock_type *to,
                     nock_cast_rules rules, nock_arena *arena, nock_error *err) {
    *step = (nock_step){.from = from, .to = to};
    return !err->code && plan(&(planner){rules, arena, err}, step, false);
}

bool nock_plan_columns(nock_step *step, const nock_type *from, const nock_type *to,
                       nock_cast_rules rules, nock_arena *arena, nock_error *err) {
    *step = (nock_step){from, to, .conversion = NOCK_CONVERT_MEMBERS};
    return !err->code && plan_fields(&(planner){rules, arena, err}, step, false);
}

bool nock_reads_as(const nock_type *from, const nock_type *to, nock_error *err) {
    if (err->code || from == to) return !err->code;
    nock_error refusal = {0};
    nock_arena *arena = nock_arena_new(1024, &refusal);
    nock_step step;
    nock_plan_array(&step, from, to, (nock_cast_rules){.is_choice = true}, arena, &refusal);
    nock_arena_drop(arena);
    if (refusal.code == NOCK_NO_MEMORY) *err = refusal;
    return !refusal.code;
}
