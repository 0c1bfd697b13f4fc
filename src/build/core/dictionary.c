#include "build/core/dictionary.h"

#include "build/core/state.h"

nock_merger *nock_merger_create(const nock_type *type, nock_error *err) {
    nock_merger *merger = nock_alloc_zeroed(1, sizeof *merger, err);
    if (!merger) return NULL;
    const nock_type *leaf = nock_leaf_type(type);
    merger->most = nock_integer_most(type->index_id);
    merger->ordered = type->ordered;
    merger->by_bytes = !nock_type_is_nested(leaf);
    if ((merger->entries = nock_builder_create(type->values, err))) return merger;
    nock_free(merger);
    return NULL;
}

void nock_merger_reset(nock_merger *merger) {
    nock_merger_drop_state(merger);
    nock_merger_drop_index(merger);
    nock_drop_array(&merger->adopted);
    nock_drop_array(&merger->last);
    nock_builder_reset(merger->entries);
    merger->count = merger->added = 0;
}

void nock_merger_release(nock_merger *merger) {
    if (!merger) return;
    nock_merger_reset(merger);
    nock_builder_release(merger->entries);
    nock_vector_free(&merger->map);
    nock_vector_free(&merger->fresh);
    nock_free(merger);
}

const nock_array *nock_merger_peek(nock_merger *merger) {
    return merger->adopted ? merger->adopted : nock_builder_peek(merger->entries);
}

const nock_array *nock_merger_values(nock_merger *merger, nock_error *err) {
    if (err->code) return NULL;
    if (!merger->state)
        merger->state = merger->adopted ? nock_array_slice(merger->adopted, 0, merger->count, err)
                                        : nock_builder_snapshot(merger->entries, err);
    return merger->state;
}

bool nock_leaf_bytes(const nock_array *array, int64_t i, nock_bytes *bytes) {
    if (!(array = nock_array_resolve(array, &i))) return false;
    if (array->type->layout == NOCK_LAYOUT_BITS)
        *bytes =
            (nock_bytes){&"\0\1"[nock_bitmap_get(array->buffers[1].data, array->offset + i)], 1};
    else
        *bytes = nock_bytes_at(array, i);
    return true;
}
