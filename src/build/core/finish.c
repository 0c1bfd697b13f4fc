/* Showing a builder's slots as an array: borrowed, as a snapshot, or for good. */
#include "array/arena.h"
#include "build/core/shifted.h"
#include "build/core/state.h"

/* A column of a struct above this size gets its own arena, so keeping it frees the others. */
enum { OWN_ARENA_BYTES = 64 << 10 };

/* Brings the builder's own node up to date, but not its children's or its dictionary. */
static void sync_node(nock_builder *builder) {
    const nock_type *type = builder->type;
    nock_array *node = &builder->node;
    int64_t length = node->length = builder->head.length;
    node->buffers[0] = (nock_buffer){NULL, 0};
    if (builder->null_count)
        node->buffers[0] = (nock_buffer){builder->allocations[0]->data, nock_bitmap_size(length)};
    nock_array_set_nulls(node, type->layout == NOCK_LAYOUT_NULL ? length : builder->null_count);
    for (int i = 1; i < 3; i++)
        node->buffers[i] =
            (nock_buffer){builder->allocations[i] ? builder->allocations[i]->data : nock_zeros,
                          nock_buffer_need(type, i, length)};
    if (type->layout == NOCK_LAYOUT_BYTES) node->buffers[2].size = builder->head.data_size;
    if (type->layout != NOCK_LAYOUT_VIEW) return;
    nock_buffer *data_buffers = NOCK_ITEMS(nock_buffer, builder->views.data_buffers);
    node->variadic = data_buffers;
    node->variadic_count = (int32_t)NOCK_ITEM_COUNT(nock_buffer, builder->views.data_buffers);
    for (int32_t i = 0; !builder->tree->borrows_views && i < node->variadic_count; i++)
        data_buffers[i].data =
            i ? data_buffers[i - 1].data + data_buffers[i - 1].size : builder->head.data;
}

const nock_array *nock_builder_peek(nock_builder *builder) {
    sync_node(builder);
    if (builder->type->values)
        builder->node.dictionary = nock_merger_peek(builder->dictionary.merger);
    for (int64_t i = 0; i < builder->type->field_count; i++)
        nock_builder_peek(&builder->children[i]);
    return &builder->node;
}

static bool share_buffers(nock_array *node, nock_builder *builder, nock_shift shift,
                          nock_error *err) {
    sync_node(builder);
    memcpy(node->buffers, builder->node.buffers, sizeof node->buffers);
    nock_array_set_nulls(node, builder->node.null_count);
    if (shift.scale && !nock_shift_node(node, builder, shift, err)) return false;
    for (int i = 0; i < 3; i++) {
        const nock_allocation *own = builder->allocations[i];
        bool used = own && node->buffers[i].data == own->data;
        if (used && !nock_arena_hold(node->arena, &own->owner, err)) return false;
    }
    if (builder->node.variadic_count) {
        const nock_vector *data_buffers = &builder->views.data_buffers;
        void *copy = nock_arena_alloc(node->arena, data_buffers->size, err);
        if (!copy) return false;
        node->variadic = memcpy(copy, data_buffers->data, (size_t)data_buffers->size);
        node->variadic_count = builder->node.variadic_count;
        const nock_array **sources = NOCK_ITEMS(const nock_array *, builder->views.sources);
        for (int64_t i = 0; i < NOCK_ITEM_COUNT(const nock_array *, builder->views.sources); i++)
            if (!nock_arena_hold(node->arena, &sources[i]->arena->owner, err)) return false;
    }
    if (!builder->type->values) return true;
    node->dictionary = nock_merger_values(builder->dictionary.merger, err);
    return node->dictionary && nock_arena_hold(node->arena, &node->dictionary->arena->owner, err);
}

static nock_array *share_apart(nock_builder *builder, nock_error *err);

static nock_array *share(nock_builder *builder, nock_arena *arena, nock_shift shift,
                         nock_error *err) {
    const nock_type *type = builder->type;
    const nock_builder_tree *tree = builder->tree;
    if (tree->shifts && !shift.scale) shift = nock_shift_for(builder);
    nock_array *node = nock_node_create(arena, type, builder->head.length, err);
    if (!node) return NULL;
    node->canonical = !tree->shifts &&
                      !(tree->snapshots && nock_type_has(type, NOCK_LAYOUT_RUN_END)) &&
                      !(tree->borrows_views && nock_type_has(type, NOCK_LAYOUT_VIEW));
    nock_shift below = {shift.rows, nock_layouts[type->layout].slices_children
                                        ? shift.scale * nock_child_scale(type)
                                        : 0};
    bool splits = !builder->parent && type->field_count > 1 && !tree->shifts;
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_builder *child = &builder->children[i];
        bool apart = splits && nock_builder_size(child, false) > OWN_ARENA_BYTES;
        const nock_array *column =
            apart ? share_apart(child, err) : share(child, arena, below, err);
        if (!column || (apart && !nock_arena_adopt(arena, &column->arena->owner, err))) return NULL;
        node->children[i] = column;
    }
    return share_buffers(node, builder, shift, err) ? node : NULL;
}

static nock_array *share_apart(nock_builder *builder, nock_error *err) {
    int64_t nodes = builder->type->node_count;
    nock_arena *arena = nock_arena_new(nock_arena_room(nodes, 3 * nodes + 1), err);
    if (!arena) return NULL;
    nock_array *array = nock_arena_hold(arena, &builder->type->owner, err)
                            ? share(builder, arena, (nock_shift){0}, err)
                            : NULL;
    if (!array) nock_arena_drop(arena);
    return array;
}

/* What a snapshot reads may neither change nor be undone. */
static void freeze(nock_builder *builder) {
    if (builder->type->layout == NOCK_LAYOUT_RUN_END)
        builder->runs.frozen = builder->children->head.length;
    if (builder->type->values) builder->dictionary.marks.size = 0;
    for (int64_t i = 0; i < builder->type->field_count; i++) freeze(&builder->children[i]);
}

nock_array *nock_builder_snapshot(nock_builder *builder, nock_error *err) {
    nock_array *array = share_apart(builder, err);
    /* Even a failed attempt may have left shifted copies of what it read. */
    freeze(builder);
    builder->tree->snapshots = true;
    return array;
}

static void clear_spare_bits(nock_builder *builder) {
    int64_t length = builder->head.length;
    if (builder->null_count)
        nock_bitmap_fill(builder->allocations[0]->data, length, -length & 7, false);
    if (builder->type->layout == NOCK_LAYOUT_BITS)
        nock_bitmap_fill(builder->head.values, length, -length & 7, false);
    for (int64_t i = 0; i < builder->type->field_count; i++)
        clear_spare_bits(&builder->children[i]);
}

nock_array *nock_builder_finish_unchecked(nock_builder *builder, nock_error *err) {
    nock_array *array = share_apart(builder, err);
    if (!array) return NULL;
    if (!builder->tree->snapshots) clear_spare_bits(builder);
    nock_builder_reset(builder);
    return array;
}
