/* Creating, emptying and freeing a builder, and its size and limit. */
#include "array/size.h"
#include "build/core/shifted.h"
#include "build/core/state.h"

/* The integers that a type can store: its values, or else its offsets or indices. */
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

/* The caller has zeroed `builder` and set its tree, parent and path. */
static bool init(nock_builder *builder, const nock_type *type, nock_error *err) {
    builder->type = builder->node.type = type;
    builder->leaf = nock_leaf_type(type);
    builder->leaf_bounds = bounds_of(builder->leaf);
    builder->head.least = bounds_of(type).least;
    builder->head.most = bounds_of(type).most;
    builder->head.width = type->width;
    builder->slot_size = nock_own_slot_size(type);
    builder->fast = fast_kind(&builder->head, type);
    if (type->values && !(builder->dictionary.merger = nock_merger_create(type, err))) return false;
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

static void free_buffers(nock_builder *builder) {
    for (int i = 0; i < 3; i++) {
        nock_allocation_release(builder->allocations[i]);
        builder->allocations[i] = NULL;
    }
    nock_shifted_buffers_free(builder);
    if (builder->type->layout != NOCK_LAYOUT_VIEW) return;
    nock_vector_free(&builder->views.data_buffers);
    nock_vector_free(&builder->views.sources);
    nock_vector_free(&builder->views.long_rows);
    nock_hash_table_clear(&builder->views.by_content);
    nock_hash_table_clear(&builder->views.by_address);
}

static void destroy(nock_builder *builder) {
    const nock_type *type = builder->type;
    if (!type) return;
    free_buffers(builder);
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

static int64_t own_size(const nock_builder *builder, bool with_entries) {
    int64_t size = builder->head.length * builder->slot_size + builder->head.data_size;
    return with_entries && builder->type->values ? size + builder->dictionary.merger->added : size;
}

int64_t nock_builder_size(const nock_builder *builder, bool with_entries) {
    int64_t size = own_size(builder, with_entries);
    /* The row builder asks after every row, so a column without children costs no call. */
    const nock_builder *child = builder->children;
    for (int64_t i = builder->type->field_count; i > 0; i--, child++)
        size += child->children ? nock_builder_size(child, with_entries)
                                : own_size(child, with_entries);
    return size;
}

void nock_builder_set_limit(nock_builder *builder, int64_t bytes) {
    builder->tree->limit = bytes;
    builder->tree->used = nock_builder_size(builder, false);
}

static void reset_node(nock_builder *builder) {
    const nock_type *type = builder->type;
    nock_builder_head *head = &builder->head;
    free_buffers(builder);
    builder->last_length = head->length;
    builder->last_data_size = head->data_size;
    head->length = head->room[builder->fast] = head->data_size = head->data_room = 0;
    head->values = head->data = NULL;
    builder->capacity = builder->null_count = builder->claimed = 0;
    if (type->layout == NOCK_LAYOUT_RUN_END) builder->runs.frozen = 0;
    if (type->values) {
        builder->dictionary.marks.size = 0;
        if (builder->tree->keeps_dictionaries || (type->ordered && builder->tree->keeps_order))
            builder->dictionary.merger->added = 0;
        else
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
    builder->tree->used = builder->tree->merged = builder->tree->bitmap_bytes_copied = 0;
    builder->tree->snapshots = builder->tree->shifts = false;
}
