/* Making the nodes of a converted array: from shared buffers or from new ones. */
#include "compute/cast/pass.h"

const nock_array *nock_pass_hold(nock_pass *pass, const nock_array *array) {
    if (!array || array->arena == pass->arena || array->arena == pass->held) return array;
    if (!nock_arena_hold(pass->arena, &array->arena->owner, pass->err)) return NULL;
    pass->held = array->arena;
    return array;
}

const nock_array *nock_pass_adopt(nock_pass *pass, nock_array *array) {
    return array && nock_arena_adopt(pass->arena, &array->arena->owner, pass->err) ? array : NULL;
}

nock_array *nock_pass_keep(nock_pass *pass, nock_cast_input in) {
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

void *nock_pass_buffer(nock_pass *pass, nock_cast_input in, nock_array *node, int i) {
    if (!node) return NULL;
    return new_buffer(pass, in.step, &node->buffers[i],
                      nock_buffer_need(node->type, i, node->length));
}

bool nock_pass_share(nock_pass *pass, nock_cast_input in, nock_array *node, int i, int source,
                     int64_t skip) {
    if (!node || !nock_pass_hold(pass, in.array)) return false;
    nock_buffer buffer = in.array->buffers[source];
    node->buffers[i] = (nock_buffer){buffer.data + skip, buffer.size - skip};
    return true;
}

nock_array *nock_pass_nulls(nock_pass *pass, nock_cast_input in, nock_array *node) {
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

nock_array *nock_pass_begin(nock_pass *pass, nock_cast_input in) {
    return nock_pass_nulls(pass, in,
                           nock_node_create(pass->arena, in.step->to, in.array->length, pass->err));
}
