/* Descending through the levels of a column, and finding the row that each slot belongs to. */
#include "compute/cast/pass.h"

const nock_array *nock_convert(nock_pass *pass, nock_cast_input in) {
    if (pass->err->code) return NULL;
    if (in.step->unchanged) return nock_pass_hold(pass, in.array);
    if (in.step->refuses_nulls && !nock_pass_refuse_nulls(pass, in)) return NULL;
    switch (in.step->conversion) {
    case NOCK_CONVERT_NOTHING: return nock_pass_hold(pass, in.array);
    case NOCK_CONVERT_NULLS: return nock_convert_nulls(pass, in);
    case NOCK_CONVERT_BYTES: return nock_convert_bytes(pass, in);
    case NOCK_CONVERT_LIST: return nock_convert_list(pass, in);
    case NOCK_CONVERT_NO_BYTES: return nock_convert_no_bytes(pass, in);
    case NOCK_CONVERT_MEMBERS: return nock_convert_members(pass, in);
    case NOCK_CONVERT_NUMBERS: return nock_convert_numbers(pass, in);
    case NOCK_CONVERT_PARSE: return nock_convert_from_text(pass, in);
    case NOCK_CONVERT_PRINT: return nock_convert_to_text(pass, in);
    case NOCK_CONVERT_ENCODE: return nock_convert_to_encoded(pass, in);
    case NOCK_CONVERT_INDICES: return nock_convert_indices(pass, in);
    case NOCK_CONVERT_DECODE: return nock_convert_encoded(pass, in);
    case NOCK_CONVERT_NONE:
    case NOCK_CONVERT_SAME: break;
    }
    return nock_pass_keep(pass, in);
}

/* The slots of child `i`, or of the dictionary, that a valid slot uses. */
static nock_extent slots_below(const nock_array *array, int64_t slot, int64_t i) {
    const nock_type *type = array->type;
    if (type->values) return (nock_extent){(int64_t)nock_unsigned_at(array, slot), 1};
    if (type->members)
        return (nock_extent){nock_member_slot(array, slot), nock_member_at(array, slot) == i};
    if (type->layout == NOCK_LAYOUT_RUN_END) return (nock_extent){nock_run_at(array, slot), 1};
    return type->layout == NOCK_LAYOUT_STRUCT ? (nock_extent){slot, 1} : nock_list_at(array, slot);
}

/* For each of `slots` in child `i`, the first row that uses it. */
static int64_t *rows_below(nock_pass *pass, nock_cast_input in, int64_t i, nock_extent slots) {
    int64_t *rows = nock_pass_rows(pass, in.step, slots.count);
    if (!rows) return NULL;
    /* A dictionary that is delivered shows all its entries. */
    int64_t unused = in.step->conversion == NOCK_CONVERT_INDICES ? NOCK_NO_ROW : NOCK_HIDDEN;
    for (int64_t j = 0; j < slots.count; j++) rows[j] = unused;
    for (int64_t slot = 0; slot < in.array->length; slot++) {
        if (!nock_is_live(in, slot)) continue;
        nock_extent used = slots_below(in.array, slot, i);
        for (int64_t j = 0; j < used.count; j++) {
            int64_t *row = &rows[used.start - slots.start + j];
            if (*row < 0 || (in.rows[slot] >= 0 && in.rows[slot] < *row)) *row = in.rows[slot];
        }
    }
    return rows;
}

const nock_array *nock_convert_child(nock_pass *pass, nock_cast_input in, int64_t i,
                                     nock_extent slots) {
    const nock_array *parent = in.array;
    const nock_step *step = &in.step->children[i];
    if (step->source < 0) {
        nock_array missing = nock_missing_field(slots.count);
        return nock_convert(pass, (nock_cast_input){step, &missing, NULL});
    }
    const nock_array *child =
        parent->type->values ? parent->dictionary : parent->children[step->source];
    nock_array *part = NULL;
    if (slots.count != child->length)
        child = part = nock_array_slice(child, slots.start, slots.count, pass->err);
    int64_t *rows = in.rows && !step->unchanged ? rows_below(pass, in, i, slots) : NULL;
    const nock_array *result = nock_convert(pass, (nock_cast_input){step, child, rows});
    nock_free(rows);
    nock_array_release(part);
    return result;
}

static bool open_apart(nock_pass *apart, const nock_pass *pass, const nock_type *type) {
    *apart = (nock_pass){.budget = pass->budget, .err = pass->err};
    int64_t nodes = nock_min(type->node_count, 64);
    apart->arena = nock_arena_new(nock_arena_room(nodes, 2 * nodes + 2) + 256, pass->err);
    return apart->arena && nock_arena_hold(apart->arena, &type->owner, pass->err);
}

static nock_array *close_apart(nock_pass *apart, nock_pass *pass, const nock_array *result) {
    pass->spent += apart->spent;
    pass->bad_value |= apart->bad_value;
    nock_array *reference = nock_array_retain(result);
    nock_arena_drop(apart->arena);
    return reference;
}

nock_array *nock_convert_apart(nock_pass *pass, nock_cast_input in) {
    nock_pass apart;
    bool open = open_apart(&apart, pass, in.step->to);
    return close_apart(&apart, pass, open ? nock_convert(&apart, in) : NULL);
}

nock_array *nock_convert_child_apart(nock_pass *pass, nock_cast_input in, int64_t i,
                                     nock_extent slots) {
    nock_pass apart;
    bool open = open_apart(&apart, pass, in.step->children[i].to);
    return close_apart(&apart, pass, open ? nock_convert_child(&apart, in, i, slots) : NULL);
}
