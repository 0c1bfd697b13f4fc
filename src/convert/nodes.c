/* Making the nodes of a converted array: from shared buffers, from new ones, or by a builder. */
#include "array/builder.h"
#include "convert/pass.h"

const nock_array *nock_pass_hold(nock_pass *pass, const nock_array *array) {
    if (!array || array->arena == pass->arena || array->arena == pass->held) return array;
    if (!nock_arena_hold(pass->arena, &array->arena->owner, pass->err)) return NULL;
    pass->held = array->arena;
    return array;
}

const nock_array *nock_pass_adopt(nock_pass *pass, nock_array *array) {
    return array && nock_arena_adopt(pass->arena, &array->arena->owner, pass->err) ? array : NULL;
}

nock_array *nock_pass_keep(nock_pass *pass, nock_input in) {
    nock_array *node = nock_node_create(pass->arena, in.step->to, 0, pass->err);
    if (!node || !nock_pass_hold(pass, in.array)) return NULL;
    const nock_array **children = node->children;
    *node = *in.array;
    node->type = in.step->to;
    node->arena = pass->arena;
    node->children = children;
    node->canonical = false;
    return node;
}

static void *new_buffer(nock_pass *pass, const nock_step *step, nock_buffer *buffer, int64_t size) {
    if (!nock_pass_spend(pass, step, size)) return NULL;
    uint8_t *data = nock_arena_alloc(pass->arena, size, pass->err);
    if (data) *buffer = (nock_buffer){data, size};
    return data;
}

void *nock_pass_buffer(nock_pass *pass, nock_input in, nock_array *node, int i) {
    if (!node) return NULL;
    return new_buffer(pass, in.step, &node->buffers[i],
                      nock_buffer_need(node->type, i, node->length));
}

bool nock_pass_share(nock_pass *pass, nock_input in, nock_array *node, int i, int source,
                     int64_t skip) {
    if (!node || !nock_pass_hold(pass, in.array)) return false;
    nock_buffer buffer = in.array->buffers[source];
    node->buffers[i] = (nock_buffer){buffer.data + skip, buffer.size - skip};
    return true;
}

/* Gives a node at offset 0 the input's nulls. */
static nock_array *with_nulls(nock_pass *pass, nock_input in, nock_array *node) {
    const nock_array *array = in.array;
    if (!node) return NULL;
    if (!array->validity) {
        node->buffers[0] = (nock_buffer){NULL, 0};
    } else if (array->offset % 8 == 0) {
        if (!nock_pass_share(pass, in, node, 0, 0, array->offset / 8)) return NULL;
    } else {
        uint8_t *bits = nock_pass_buffer(pass, in, node, 0);
        if (!bits) return NULL;
        memset(bits, 0, (size_t)node->buffers[0].size);
        nock_bitmap_copy(bits, 0, array->validity, array->offset, array->length);
    }
    nock_array_set_nulls(node, array->null_count);
    return node;
}

nock_array *nock_pass_begin(nock_pass *pass, nock_input in) {
    return with_nulls(pass, in,
                      nock_node_create(pass->arena, in.step->to, in.array->length, pass->err));
}

int64_t nock_footprint(const nock_array *array) {
    int64_t size = 0;
    for (int i = 0; i < 3; i++) size = nock_sum(size, array->buffers[i].size);
    for (int32_t i = 0; i < array->variadic_count; i++)
        size = nock_sum(size, array->variadic[i].size);
    for (int64_t i = 0; i < array->type->field_count; i++)
        size = nock_sum(size, nock_footprint(array->children[i]));
    return size;
}

nock_builder *nock_pass_builder(nock_pass *pass, const nock_step *step) {
    if (!nock_pass_spend(pass, step, 0)) return NULL;
    nock_builder *builder = nock_builder_create(step->to, pass->err);
    if (builder)
        nock_builder_set_limit(builder, pass->budget->limit - atomic_load(&pass->budget->spent));
    return builder;
}

const nock_array *nock_pass_finish(nock_pass *pass, nock_input in, nock_builder *builder,
                                   int64_t first) {
    if (!builder) return NULL;
    int64_t failed = pass->err->code ? nock_builder_failed_row(builder) : -1;
    nock_array *array = nock_builder_finish(builder, pass->err);
    nock_builder_release(builder);
    if (failed >= 0) return nock_pass_misfit(pass, in, first + failed);
    if (!array) nock_error_place(pass->err, &in.step->path, NOCK_NO_ROW);
    const nock_array *result = nock_pass_adopt(pass, array);
    return result && nock_pass_spend(pass, in.step, nock_footprint(result)) ? result : NULL;
}

const nock_array *nock_pass_copy(nock_pass *pass, nock_input in) {
    /* The builder passes over nulls, so hidden slots are shown to it as nulls. */
    nock_array source = *in.array;
    uint8_t *live = NULL;
    if (in.rows) {
        int64_t size = nock_bitmap_size(source.offset + source.length);
        if (!(live = nock_alloc_zeroed(size, 1, pass->err))) return NULL;
        for (int64_t i = 0; i < source.length; i++)
            nock_bitmap_set(live, source.offset + i, nock_is_live(in, i));
        source.buffers[0] = (nock_buffer){live, size};
        nock_array_count_nulls(&source);
    }
    source.canonical = false;
    nock_builder *builder = nock_pass_builder(pass, in.step);
    if (builder) nock_builder_append_range(builder, &source, 0, source.length, pass->err);
    const nock_array *copy = nock_pass_finish(pass, in, builder, 0);
    nock_free(live);
    if (!copy || source.null_count == in.array->null_count) return copy;

    /* They stay valid, as a map's keys must. */
    nock_array *node = with_nulls(pass, in, nock_node_copy(pass->arena, copy, pass->err));
    if (node) node->canonical = false;
    return node;
}
