/* The life of a builder: making it, going back, and turning it into an array. */
#include "array/arena.h"
#include "build/builder_state.h"
#include "build/canonical.h"

#include <stdarg.h>
#include <stdio.h>

/* A column of a struct above this size gets its own arena, so keeping it frees the others. */
enum { OWN_ARENA_BYTES = 64 << 10 };

/* For a type that is not an integer, the range of its offsets or indices. */
static nock_bounds bounds_of(const nock_type *type) {
    nock_type_id id = type->values ? type->index_id : type->id;
    int64_t most = type->width == 4 ? INT32_MAX : INT64_MAX;
    if (id == NOCK_TIME32 || id == NOCK_TIME64) {
        most = 86400;
        for (int i = 0; i < (int)type->unit; i++) most *= 1000;
        return (nock_bounds){0, most - 1};
    }
    if (nock_id_is_decimal(id) && type->precision <= 18) {
        most = 0;
        for (int i = 0; i < type->precision; i++) most = most * 10 + 9;
        return (nock_bounds){-most, most};
    }
    if (nock_id_is_integer(id)) most = nock_integer_most(id);
    return (nock_bounds){nock_id_is_integer(id) && !nock_id_is_signed(id) ? 0 : -most - 1, most};
}

static int fast_kind(const nock_builder_head *head, const nock_type *type) {
    if (nock_stores_integer(type->id) && type->width <= 8 && type->id != NOCK_DATE64)
        return head->least == INT64_MIN ? NOCK_FAST_INT64 : NOCK_FAST_INT;
    if (type->id == NOCK_FLOAT64) return NOCK_FAST_FLOAT64;
    if (type->id == NOCK_FLOAT32) return NOCK_FAST_FLOAT32;
    if (type->id == NOCK_BOOL) return NOCK_FAST_BOOL;
    if (type->layout == NOCK_LAYOUT_BYTES) return NOCK_FAST_BYTES;
    return type->layout == NOCK_LAYOUT_LIST ? NOCK_FAST_LIST : NOCK_FAST_NONE;
}

/* `builder` is zeroed but for its place in the tree. */
static bool init(nock_builder *builder, const nock_type *type, nock_error *err) {
    builder->type = builder->node.type = type;
    builder->leaf = nock_leaf_type(type);
    builder->leaf_bounds = bounds_of(builder->leaf);
    builder->head.least = bounds_of(type).least;
    builder->head.most = bounds_of(type).most;
    builder->head.width = type->width;
    builder->slot_size = nock_slot_size(type);
    builder->fast = fast_kind(&builder->head, type);
    if (type->values) {
        if (!(builder->dictionary.merger = nock_merger_create(type, err))) return false;
        builder->dictionary.known = nock_merger_table(builder->dictionary.merger);
    }
    int64_t count = type->field_count;
    if (!count) return true;
    builder->children = nock_alloc_zeroed(count, sizeof *builder + sizeof(void *), err);
    if (!builder->children) return false;
    builder->node.children = (const nock_array **)(void *)(builder->children + count);
    builder->head.elements = &builder->children->head;
    bool is_entries = builder->parent && builder->parent->type->id == NOCK_MAP;
    for (int64_t i = 0; i < count; i++) {
        nock_builder *child = &builder->children[i];
        child->tree = builder->tree;
        child->parent = builder;
        child->path = (nock_path){builder->path.field ? &builder->path : NULL, &type->fields[i]};
        if (type->layout == NOCK_LAYOUT_RUN_END) child->path = builder->path;
        child->not_null = type->fields[i].not_null || type->id == NOCK_MAP || (is_entries && !i);
        builder->node.children[i] = &child->node;
        if (!init(child, type->fields[i].type, err)) return false;
    }
    return true;
}

static void let_go(nock_builder *builder) {
    for (int i = 0; i < 3; i++) {
        nock_allocation_release(builder->allocations[i]);
        builder->allocations[i] = NULL;
    }
    if (builder->type->layout != NOCK_LAYOUT_VIEW) return;
    nock_vector_free(&builder->views.windows);
    nock_vector_free(&builder->views.lenders);
    nock_vector_free(&builder->views.long_rows);
    nock_hash_table_clear(&builder->views.by_content);
    nock_hash_table_clear(&builder->views.by_address);
}

static void destroy(nock_builder *builder) {
    const nock_type *type = builder->type;
    if (!type) return;
    let_go(builder);
    if (type->layout == NOCK_LAYOUT_RUN_END) nock_array_release(builder->runs.blanks);
    if (type->values) {
        nock_merger_release(builder->dictionary.merger);
        nock_vector_free(&builder->dictionary.marks);
    }
    if (builder->staging) builder->staging->parent = NULL;
    nock_builder_release(builder->staging);
    for (int64_t i = 0; builder->children && i < type->field_count; i++)
        destroy(&builder->children[i]);
    nock_free(builder->children);
}

nock_builder *nock_builder_create(const nock_type *type, nock_error *err) {
    if (!type) nock_fail(err, NOCK_MISUSE, "a builder needs a type");
    nock_builder *builder = nock_alloc_zeroed(1, sizeof *builder + sizeof *builder->tree, err);
    if (!builder || !type) return builder;
    builder->tree = (nock_builder_tree *)(void *)(builder + 1);
    builder->tree->root = builder;
    builder->tree->limit = INT64_MAX;
    if (init(builder, nock_type_retain(type), err)) return builder;
    nock_builder_release(builder);
    return NULL;
}

void nock_builder_release(nock_builder *builder) {
    if (!builder || builder->parent) return;
    destroy(builder);
    nock_type_release(builder->type);
    nock_free(builder);
}

bool nock_builder_fail(nock_builder *builder, nock_error *err, nock_code code, const char *format,
                       ...) {
    char text[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    builder->tree->culprit = builder;
    return nock_fail(err, code, "%s", text);
}

bool nock_builder_blame(nock_builder *builder, int64_t row, nock_error *err) {
    const nock_builder *culprit = builder->tree->culprit;
    if (!culprit || err->code == NOCK_NO_MEMORY) culprit = builder;
    builder->tree->culprit = NULL;
    return nock_error_locate(err, culprit->path.field ? &culprit->path : NULL, row);
}

int64_t nock_builder_size(const nock_builder *builder) {
    int64_t size = builder->head.length * builder->slot_size + builder->head.data_size;
    for (int64_t i = 0; i < builder->type->field_count; i++)
        size += nock_builder_size(&builder->children[i]);
    return size;
}

void nock_builder_set_limit(nock_builder *builder, int64_t bytes) {
    builder->tree->limit = bytes;
    builder->tree->used = nock_builder_size(builder);
}

static void rewind_dense(nock_builder *builder, int64_t length) {
    for (int64_t i = builder->head.length; i-- > length;) {
        nock_builder *member = &builder->children[builder->type->members[builder->head.values[i]]];
        member->claimed = nock_load_int32(builder->head.data, i);
    }
    for (int64_t i = 0; i < builder->type->field_count; i++)
        nock_builder_rewind(&builder->children[i], builder->children[i].claimed);
}

void nock_builder_rewind(nock_builder *builder, int64_t length) {
    int64_t dropped = builder->head.length - length;
    if (builder->null_count && builder->allocations[0]) {
        uint8_t *bits = builder->allocations[0]->data;
        int64_t nulls = dropped - nock_bitmap_count(bits, length, dropped);
        /* Without a null among them, a snapshot may be reading the first of these bytes. */
        if (nulls) nock_bitmap_fill(bits, length, dropped, true);
        builder->null_count -= nulls;
    }
    switch (builder->type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_DICTIONARY: break;
    case NOCK_LAYOUT_BYTES: builder->head.data_size = nock_builder_covered(builder, length); break;
    case NOCK_LAYOUT_VIEW: nock_rewind_views(builder, length); break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST:
        nock_builder_rewind(builder->children, nock_builder_covered(builder, length));
        break;
    case NOCK_LAYOUT_STRUCT:
    case NOCK_LAYOUT_SPARSE_UNION:
        for (int64_t i = 0; i < builder->type->field_count; i++)
            nock_builder_rewind(&builder->children[i], length);
        break;
    case NOCK_LAYOUT_DENSE_UNION: rewind_dense(builder, length); break;
    case NOCK_LAYOUT_RUN_END: nock_rewind_runs(builder, length); break;
    }
    builder->head.length = length;
    if (builder->staging) nock_builder_undo(builder->staging, 0);
}

void nock_builder_undo(nock_builder *builder, int64_t length) {
    nock_builder_rewind(builder, length);
    nock_builder_forget(builder);
    if (builder->tree->limit < INT64_MAX) builder->tree->used = nock_builder_size(builder);
}

static void reset_node(nock_builder *builder) {
    const nock_type *type = builder->type;
    nock_builder_head *head = &builder->head;
    let_go(builder);
    builder->last_length = head->length;
    builder->last_data_size = head->data_size;
    head->length = head->room[builder->fast] = head->data_size = head->data_room = 0;
    head->values = head->data = NULL;
    builder->capacity = builder->null_count = builder->claimed = 0;
    if (type->layout == NOCK_LAYOUT_RUN_END) builder->runs.frozen = 0;
    if (type->values) {
        builder->dictionary.marks.size = 0;
        if (!type->ordered || !builder->tree->keeps_order)
            nock_merger_reset(builder->dictionary.merger);
    }
    if (builder->staging) {
        builder->staging->tree->keeps_order = builder->tree->keeps_order;
        nock_builder_reset(builder->staging);
    }
    for (int64_t i = 0; i < type->field_count; i++) reset_node(&builder->children[i]);
}

void nock_builder_reset(nock_builder *builder) {
    reset_node(builder);
    builder->tree->used = builder->tree->merged = 0;
    builder->tree->snapshots = false;
}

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
    nock_buffer *windows = NOCK_ITEMS(nock_buffer, builder->views.windows);
    node->variadic = windows;
    node->variadic_count = (int32_t)NOCK_ITEM_COUNT(nock_buffer, builder->views.windows);
    for (int32_t i = 0; !builder->tree->borrows_views && i < node->variadic_count; i++)
        windows[i].data = i ? windows[i - 1].data + windows[i - 1].size : builder->head.data;
}

const nock_array *nock_builder_view(nock_builder *builder) {
    sync_node(builder);
    if (builder->type->values)
        builder->node.dictionary = nock_merger_view(builder->dictionary.merger);
    for (int64_t i = 0; i < builder->type->field_count; i++)
        nock_builder_view(&builder->children[i]);
    return &builder->node;
}

static bool share_buffers(nock_array *node, nock_builder *builder, nock_error *err) {
    sync_node(builder);
    memcpy(node->buffers, builder->node.buffers, sizeof node->buffers);
    nock_array_set_nulls(node, builder->node.null_count);
    for (int i = builder->null_count ? 0 : 1; i < 3; i++)
        if (builder->allocations[i] &&
            !nock_arena_hold(node->arena, &builder->allocations[i]->owner, err))
            return false;
    if (builder->node.variadic_count) {
        const nock_vector *windows = &builder->views.windows;
        void *copy = nock_arena_alloc(node->arena, windows->size, err);
        if (!copy) return false;
        node->variadic = memcpy(copy, windows->data, (size_t)windows->size);
        node->variadic_count = builder->node.variadic_count;
        const nock_array **lenders = NOCK_ITEMS(const nock_array *, builder->views.lenders);
        for (int64_t i = 0; i < NOCK_ITEM_COUNT(const nock_array *, builder->views.lenders); i++)
            if (!nock_arena_hold(node->arena, &lenders[i]->arena->owner, err)) return false;
    }
    if (!builder->type->values) return true;
    node->dictionary = nock_merger_values(builder->dictionary.merger, err);
    return node->dictionary && nock_arena_hold(node->arena, &node->dictionary->arena->owner, err);
}

static nock_array *share_apart(nock_builder *builder, nock_error *err);

static nock_array *share(nock_builder *builder, nock_arena *arena, nock_error *err) {
    const nock_type *type = builder->type;
    nock_array *node = nock_node_create(arena, type, builder->head.length, err);
    if (!node || !share_buffers(node, builder, err)) return NULL;
    node->canonical = !(builder->tree->snapshots && nock_type_has(type, NOCK_LAYOUT_RUN_END)) &&
                      !(builder->tree->borrows_views && nock_type_has(type, NOCK_LAYOUT_VIEW));
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_builder *child = &builder->children[i];
        bool apart =
            !builder->parent && type->field_count > 1 && nock_builder_size(child) > OWN_ARENA_BYTES;
        const nock_array *column = apart ? share_apart(child, err) : share(child, arena, err);
        if (!column || (apart && !nock_arena_adopt(arena, &column->arena->owner, err))) return NULL;
        node->children[i] = column;
    }
    return node;
}

static nock_array *share_apart(nock_builder *builder, nock_error *err) {
    int64_t nodes = builder->type->node_count;
    nock_arena *arena = nock_arena_new(nock_arena_room(nodes, 3 * nodes + 1), err);
    if (!arena) return NULL;
    nock_array *array =
        nock_arena_hold(arena, &builder->type->owner, err) ? share(builder, arena, err) : NULL;
    if (!array) nock_arena_drop(arena);
    return array;
}

static void freeze(nock_builder *builder) {
    if (builder->type->layout == NOCK_LAYOUT_RUN_END)
        builder->runs.frozen = builder->children->head.length;
    if (builder->type->values) builder->dictionary.marks.size = 0;
    for (int64_t i = 0; i < builder->type->field_count; i++) freeze(&builder->children[i]);
}

nock_array *nock_builder_snapshot(nock_builder *builder, nock_error *err) {
    nock_array *array = share_apart(builder, err);
    if (!array) return NULL;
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

nock_array *nock_builder_seal(nock_builder *builder, nock_error *err) {
    nock_array *array = share_apart(builder, err);
    if (!array) return NULL;
    if (!builder->tree->snapshots) clear_spare_bits(builder);
    nock_builder_reset(builder);
    return array;
}
