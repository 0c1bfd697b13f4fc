#include "build/core/shifted.h"

#include "build/core/state.h"

enum { SPARE_ROWS = NOCK_SHIFTS - 1 };

/* Whether the builder and the descendants sliced with it can count the spare rows too. */
static bool can_shift(const nock_builder *builder, int64_t scale) {
    const nock_type *type = builder->type;
    int64_t most = type->layout == NOCK_LAYOUT_RUN_END ? builder->children->head.most : INT64_MAX;
    if (nock_product(scale, SPARE_ROWS) >= most - builder->head.length) return false;
    for (int64_t i = 0; nock_layouts[type->layout].slices_children && i < type->field_count; i++)
        if (!can_shift(&builder->children[i], nock_product(scale, nock_child_scale(type))))
            return false;
    return true;
}

nock_shift nock_shift_for(const nock_builder *builder) {
    int64_t length = builder->head.length;
    bool has_bits = builder->null_count || (length && builder->type->layout == NOCK_LAYOUT_BITS);
    return (nock_shift){(int)(-length & 7), has_bits && can_shift(builder, 1)};
}

void nock_shifted_buffers_free(nock_builder *builder) {
    nock_shifted_buffers *copies = builder->shifted;
    if (!copies) return;
    for (int i = 0; i < 2; i++) nock_owner_release((nock_owner *)copies->bits[i]);
    for (int i = 0; i < 3; i++) nock_allocation_release(copies->slots[i].allocation);
    for (int i = 0; i < NOCK_SHIFTS; i++) nock_allocation_release(copies->run_ends[i].allocation);
    nock_free(copies);
    builder->shifted = NULL;
}

static bool shift_bits(nock_array *node, int i, nock_shifted_buffers *copies, nock_shift shift,
                       nock_error *err) {
    node->buffers[i] = nock_shifted_bits_update(&copies->bits[i], node->buffers[i].data,
                                                node->length, shift.rows, shift.scale, err);
    return node->buffers[i].data && nock_arena_hold(node->arena, &copies->bits[i]->owner, err);
}

/* Makes a copy `size` bytes long and has the node hold it. The caller fills the new bytes. */
static uint8_t *extend(nock_buffer_copy *copy, int64_t size, nock_array *node, nock_error *err) {
    if ((!copy->allocation || size > copy->allocation->capacity) &&
        !nock_allocation_grow(&copy->allocation, nock_product(size, 2), copy->size, err))
        return NULL;
    if (!nock_arena_hold(node->arena, &copy->allocation->owner, err)) return NULL;
    copy->size = size;
    return copy->allocation->data;
}

/* The spare slots repeat the first one, because the C Data Interface can show them to a consumer,
 * so they must be valid. */
static bool shift_slots(nock_array *node, int i, nock_shifted_buffers *copies, nock_shift shift,
                        nock_error *err) {
    nock_buffer source = node->buffers[i];
    int64_t width = nock_buffer_need(node->type, i, 1) - nock_buffer_need(node->type, i, 0);
    int64_t spare = SPARE_ROWS * shift.scale * width, size = spare + source.size;
    int64_t filled = copies->slots[i].size;
    uint8_t *data = extend(&copies->slots[i], size, node, err);
    if (!data) return false;
    for (; filled < spare; filled += width) memcpy(data + filled, source.data, (size_t)width);
    memcpy(data + filled, source.data + (filled - spare), (size_t)(size - filled));
    int64_t before = node->offset * width;
    node->buffers[i] = (nock_buffer){data + spare - before, before + source.size};
    return true;
}

/* Run ends count from before the offset, so each shift has its own. The first run gets longer. */
static bool shift_run_ends(nock_array *node, nock_buffer_copy *copy, nock_error *err) {
    nock_array *ends = (nock_array *)node->children[0];
    int64_t width = ends->type->width, filled = copy->size / width;
    uint8_t *data = extend(copy, ends->length * width, node, err);
    if (!data) return false;
    for (int64_t run = filled; run < ends->length; run++)
        memcpy(data + run * width, &(int64_t){nock_signed_at(ends, run) + node->offset},
               (size_t)width);
    ends->buffers[1].data = data;
    return true;
}

bool nock_shift_node(nock_array *node, nock_builder *builder, nock_shift shift, nock_error *err) {
    /* The scale changes when a fixed-size list above gets its first null. */
    if (builder->shifted && builder->shifted->scale != shift.scale)
        nock_shifted_buffers_free(builder);
    if (!builder->shifted) builder->shifted = nock_alloc_zeroed(1, sizeof *builder->shifted, err);
    nock_shifted_buffers *copies = builder->shifted;
    if (!copies) return false;
    copies->scale = shift.scale;
    copies->length = node->length;
    node->offset = shift.rows * shift.scale;
    if (node->type->layout == NOCK_LAYOUT_RUN_END)
        return shift_run_ends(node, &copies->run_ends[shift.rows], err);
    for (int i = builder->null_count ? 0 : 1; i < 3; i++) {
        nock_role role = nock_layouts[node->type->layout].roles[i];
        if (role == NOCK_ROLE_NONE || role == NOCK_ROLE_DATA) continue;
        if (!(role == NOCK_ROLE_BITS ? shift_bits : shift_slots)(node, i, copies, shift, err))
            return false;
    }
    nock_array_set_nulls(node, node->null_count);
    return true;
}
