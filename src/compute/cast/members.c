/* Structs, unions and runs that stay what they are, around children that change. */
#include "compute/cast/pass.h"

enum { MAX_MEMBERS = 128 };

static const nock_array *convert_aligned(nock_pass *pass, nock_cast_input in) {
    const nock_array *array = in.array;
    int64_t count = in.step->to->field_count;
    const nock_array **children =
        nock_arena_alloc(pass->arena, count * (int64_t)sizeof *children, pass->err);
    if (!children) return NULL;
    /* The node can keep its offset only if every child has kept the rows before it. */
    bool keeps = true;
    for (int64_t i = 0; i < count; i++) {
        children[i] = nock_convert_child(pass, in, i, (nock_extent){0, array->length});
        if (!children[i]) return NULL;
        keeps &= children[i]->offset >= array->offset;
    }
    nock_array *node = keeps ? nock_pass_keep(pass, in) : nock_pass_begin(pass, in);
    if (!node) return NULL;
    node->children = children;
    bool shares_codes = !keeps && array->type->members;
    return !shares_codes || nock_pass_share(pass, in, node, 1, 1, array->offset) ? node : NULL;
}

/* Finds the slots that a dense union uses of each member that is worth narrowing, and returns
 * whether that leaves any out. */
static bool narrow_members(const nock_pass *pass, nock_cast_input in, nock_extent *slots) {
    const nock_array *array = in.array;
    int64_t starts[MAX_MEMBERS], stops[MAX_MEMBERS] = {0};
    for (int i = 0; i < MAX_MEMBERS; i++) starts[i] = INT64_MAX;
    for (int64_t row = 0; row < array->length; row++) {
        int i = nock_member_at(array, row);
        starts[i] = nock_min(starts[i], nock_member_slot(array, row));
        stops[i] = nock_max(stops[i], nock_member_slot(array, row) + 1);
    }
    bool narrowed = false;
    for (int i = 0; i < array->type->field_count; i++) {
        int64_t length = array->children[i]->length, start = nock_min(starts[i], stops[i]);
        bool whole = in.step->children[i].unchanged || pass->budget->zero_copy;
        slots[i] = whole ? (nock_extent){0, length} : (nock_extent){start, stops[i] - start};
        narrowed |= slots[i].count != length;
    }
    return narrowed;
}

static const nock_array *convert_dense(nock_pass *pass, nock_cast_input in) {
    const nock_array *array = in.array;
    nock_extent slots[MAX_MEMBERS] = {{0}};
    bool narrowed = narrow_members(pass, in, slots);
    nock_array *node = narrowed ? nock_pass_begin(pass, in) : nock_pass_keep(pass, in);
    if (!node) return NULL;
    for (int i = 0; i < array->type->field_count; i++)
        if (!(node->children[i] = nock_convert_child(pass, in, i, slots[i]))) return NULL;
    if (!narrowed) return node;

    int32_t *offsets = nock_pass_buffer(pass, in, node, 2);
    if (!offsets || !nock_pass_share(pass, in, node, 1, 1, array->offset)) return NULL;
    for (int64_t row = 0; row < array->length; row++)
        offsets[row] =
            (int32_t)(nock_member_slot(array, row) - slots[nock_member_at(array, row)].start);
    return node;
}

nock_extent nock_runs_of(const nock_array *array) {
    if (!array->length) return (nock_extent){0, 0};
    int64_t first = nock_run_at(array, 0);
    return (nock_extent){first, nock_run_at(array, array->length - 1) + 1 - first};
}

/* Ends of another type count from the array's own start, so that they fit whenever its length does.
 */
static const nock_array *change_run_ends(nock_pass *pass, nock_cast_input in, nock_extent runs) {
    int64_t *firsts = nock_pass_rows(pass, in.step, runs.count);
    if (!firsts) return NULL;
    for (int64_t i = 0; i < runs.count; i++)
        firsts[i] = i ? nock_run_end(in.array, runs.start + i - 1) : 0;
    nock_array *node = nock_pass_runs(pass, in, firsts, runs.count);
    nock_free(firsts);
    return node && (node->children[1] = nock_convert_child(pass, in, 1, runs)) ? node : NULL;
}

/* Run ends count from the start of the unsliced array, so earlier runs can simply be left out. */
static const nock_array *convert_runs(nock_pass *pass, nock_cast_input in) {
    nock_extent runs = nock_runs_of(in.array);
    if (!in.step->children[0].unchanged) return change_run_ends(pass, in, runs);
    if (!runs.count) runs.count = in.array->children[0]->length;
    nock_array *node = nock_pass_keep(pass, in);
    for (int i = 0; node && i < 2; i++)
        if (!(node->children[i] = nock_convert_child(pass, in, i, runs))) return NULL;
    return node;
}

const nock_array *nock_convert_members(nock_pass *pass, nock_cast_input in) {
    nock_layout layout = in.array->type->layout;
    if (layout == NOCK_LAYOUT_RUN_END) return convert_runs(pass, in);
    return layout == NOCK_LAYOUT_DENSE_UNION ? convert_dense(pass, in) : convert_aligned(pass, in);
}
