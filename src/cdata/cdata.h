/* What the parts of the C Data Interface share. */
#ifndef NOCK_CDATA_CDATA_H
#define NOCK_CDATA_CDATA_H

#include "base/vector.h"
#include "stream/batch.h"

#include <nock/cdata.h>

bool nock_c_format_print(nock_vector *text, const nock_type *type, nock_error *err);

/* Sets the id and parameters of `model`, whose field count must be set. A zone points into
 * `format`, and a union's codes into `codes`. */
bool nock_c_format_parse(const char *format, nock_type *model, int8_t codes[128], nock_error *err);

/* An exported tree lies in one arena, which has a reference for each struct in it. A release then
 * drops those of the structs that it finds unmoved, all at once. */
static inline void nock_export_share(nock_arena *arena, int64_t structs) {
    atomic_store_explicit(&arena->owner.references, structs, memory_order_relaxed);
}

static inline void nock_export_drop(nock_arena *arena, int64_t structs) {
    atomic_long *references = &arena->owner.references;
    if (atomic_load_explicit(references, memory_order_acquire) == structs ||
        atomic_fetch_sub_explicit(references, structs, memory_order_acq_rel) == structs)
        arena->owner.destroy(&arena->owner);
}

/* Defines release_export(), the callback of an exported struct of type `tag`. */
#define NOCK_DEFINE_RELEASE(tag)                                                                   \
    static void release_export(struct tag *root);                                                  \
    static int64_t mark_descendants(struct tag *node);                                             \
    NOCK_INLINE int64_t mark_released(struct tag *node, const void *arena) {                       \
        if (node->release != release_export || node->private_data != arena) {                      \
            if (node->release) node->release(node);                                                \
            return 0;                                                                              \
        }                                                                                          \
        node->release = NULL;                                                                      \
        return node->n_children || node->dictionary ? 1 + mark_descendants(node) : 1;              \
    }                                                                                              \
    static int64_t mark_descendants(struct tag *node) {                                            \
        const void *arena = node->private_data;                                                    \
        int64_t count = node->dictionary ? mark_released(node->dictionary, arena) : 0;             \
        for (int64_t i = 0; i < node->n_children; i++)                                             \
            count += mark_released(node->children[i], arena);                                      \
        return count;                                                                              \
    }                                                                                              \
    static void release_export(struct tag *root) {                                                 \
        root->release = NULL;                                                                      \
        nock_export_drop(root->private_data, 1 + mark_descendants(root));                          \
    }

/* The batch behind a struct that nock_batch_export() filled, or NULL for any other struct. */
const nock_batch *nock_exported_batch(const struct ArrowArray *root);

/* nock_batch_import() for one of a series. `*previous` is NULL or the struct behind a batch of the
 * same schema that is still alive; nodes that are unchanged from it are not validated again. It is
 * set to the struct behind the new batch. */
nock_batch *nock_batch_import_after(struct ArrowArray *in, const nock_schema *schema,
                                    nock_validation validation, const struct ArrowArray **previous,
                                    nock_error *err);

#endif
