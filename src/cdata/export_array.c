/* Exporting arrays and batches as ArrowArray structs. */
#include "build/construct.h"
#include "cdata/cdata.h"

NOCK_DEFINE_RELEASE(ArrowArray)

/* A struct below the root, with room for its buffers unless it is a view's. */
typedef struct exported {
    struct ArrowArray array;
    const void *buffers[3];
} exported;

typedef struct array_exporter {
    nock_arena *arena;
    int64_t structs;
    nock_error *err;
} array_exporter;

/* Behind its data buffers, a view array has one that gives their sizes. */
static bool add_data_buffers(array_exporter *e, const nock_array *node, struct ArrowArray *out) {
    int64_t count = node->variadic_count;
    int64_t *sizes = nock_arena_alloc(e->arena, (2 * count + 3) * 8, e->err);
    if (!sizes) return false;
    const void **buffers = (const void **)(void *)(sizes + count);
    buffers[0] = out->buffers[0];
    buffers[1] = out->buffers[1];
    for (int64_t i = 0; i < count; i++) {
        buffers[2 + i] = node->variadic[i].data;
        sizes[i] = node->variadic[i].size;
    }
    buffers[2 + count] = sizes;
    out->buffers = buffers;
    out->n_buffers = count + 3;
    return true;
}

static bool export_children(array_exporter *e, const nock_array *node, int64_t before,
                            struct ArrowArray *out);

/* In C Data a parent's offset applies to the children sliced with it too, so a child shows the
 * `before` slots that slicing the parent took from it. `buffers` has room for three. */
NOCK_INLINE bool export_node(array_exporter *e, const nock_array *node, int64_t before,
                             struct ArrowArray *out, const void **buffers) {
    const nock_type *type = node->type;
    const nock_layout_info *layout = &nock_layouts[type->layout];
    buffers[0] = node->validity;
    buffers[1] = node->buffers[1].data;
    buffers[2] = node->buffers[2].data;
    *out = (struct ArrowArray){.length = node->length + before,
                               .null_count = node->null_count,
                               .offset = node->offset - before,
                               .n_buffers = layout->end - layout->first,
                               .buffers = buffers + layout->first,
                               .release = release_export,
                               .private_data = e->arena};
    if (before) {
        buffers[0] = node->buffers[0].data;
        out->null_count = type->id == NOCK_NULL ? out->length : buffers[0] ? -1 : 0;
    }
    if (type->layout == NOCK_LAYOUT_VIEW) return add_data_buffers(e, node, out);
    return !type->depth || export_children(e, node, before, out);
}

static bool export_children(array_exporter *e, const nock_array *node, int64_t before,
                            struct ArrowArray *out) {
    const nock_type *type = node->type;
    int64_t count = nock_type_arity(type), skipped = 0;
    exported *children =
        nock_arena_alloc(e->arena, count * (int64_t)(sizeof *children + sizeof(void *)), e->err);
    if (!children) return false;
    e->structs += count;
    if (type->values) {
        out->dictionary = &children->array;
        return export_node(e, node->dictionary, 0, out->dictionary, children->buffers);
    }
    if (nock_layouts[type->layout].slices_children) {
        /* A node without buffers is exported at offset 0, as some consumers ignore a batch's
         * offset. */
        if (!out->buffers[0]) out->offset = 0;
        skipped = (out->offset + before) * nock_child_scale(type);
    }
    struct ArrowArray **table = (struct ArrowArray **)(void *)(children + count);
    out->n_children = count;
    out->children = table;
    for (int64_t i = 0; i < count; i++) {
        table[i] = &children[i].array;
        if (!export_node(e, node->children[i], skipped, table[i], children[i].buffers))
            return false;
    }
    return true;
}

/* The table of buffers of the root, and the batch that the root is, or NULL. */
typedef struct root_buffers {
    const void *buffers[3];
    const nock_batch *batch;
} root_buffers;

/* The root of a batch has a callback of its own, by which import knows it. */
static void release_batch(struct ArrowArray *root) { release_export(root); }

const nock_batch *nock_exported_batch(const struct ArrowArray *root) {
    if (!root || root->release != release_batch) return NULL;
    return ((const root_buffers *)(const void *)root->buffers)->batch;
}

NOCK_INLINE bool export_root(const nock_array *array, const nock_batch *batch,
                             struct ArrowArray *out, nock_error *err) {
    if (!array || !out) {
        if (out) *out = (struct ArrowArray){0};
        return nock_fail(err, NOCK_MISUSE, "export needs an array or batch, and a struct to fill");
    }
    /* The arena grows if a guess for dictionaries and views proves too small. */
    int64_t nodes = array->type->node_count + array->type->view_count +
                    (nock_type_has(array->type, NOCK_LAYOUT_DICTIONARY) ? 6 : 0);
    int64_t room = nock_product(nodes, sizeof(exported) + 16);
    array_exporter e = {.arena = nock_arena_new(room, err), .structs = 1, .err = err};
    root_buffers *root = e.arena ? nock_arena_alloc(e.arena, sizeof *root, err) : NULL;
    if (root && nock_arena_hold(e.arena, &array->arena->owner, err) &&
        export_node(&e, array, 0, out, root->buffers)) {
        root->batch = batch;
        if (batch) out->release = release_batch;
        nock_export_share(e.arena, e.structs);
        return true;
    }
    nock_arena_drop(e.arena);
    *out = (struct ArrowArray){0};
    return false;
}

bool nock_array_export(const nock_array *array, struct ArrowArray *out, nock_error *err) {
    return export_root(array, NULL, out, err);
}

bool nock_batch_export(const nock_batch *batch, struct ArrowArray *out, nock_error *err) {
    return export_root(nock_batch_array(batch), batch, out, err);
}
