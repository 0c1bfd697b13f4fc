/* Making what lies under nulls harmless for libraries that do not look at the validity bitmap. */
#include "array/arena.h"
#include "array/slots.h"
#include "check/validate.h"

/* Whether a consumer could follow a null slot out of bounds, or take it for UTF-8. */
static bool null_slots_matter(const nock_array *node) {
    switch (node->type->layout) {
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_DICTIONARY: return true;
    case NOCK_LAYOUT_BYTES: return nock_id_is_text(node->type->id);
    /* These point nowhere, or every slot is checked whether it is null or not. */
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_FIXED_LIST:
    case NOCK_LAYOUT_STRUCT:
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION:
    case NOCK_LAYOUT_RUN_END: break;
    }
    return false;
}

/* Checks the null slots as if they were values, and leaves `err` clear. */
static bool passes_without_nulls(nock_array *node, nock_error *err) {
    const uint8_t *validity = node->validity;
    node->validity = NULL;
    bool passes = nock_check_slots(node, NULL, err);
    node->validity = validity;
    if (!passes) nock_error_clear(err);
    return passes;
}

/* Where the bytes of a slot begin in the buffer that is cleaned. */
static int64_t byte_position(const nock_array *node, int64_t slot) {
    if (node->type->layout == NOCK_LAYOUT_BYTES) return nock_offset_at(node, slot);
    return (node->offset + slot) * node->type->width;
}

/* Replaces buffer `i` by a copy that is zero outside the valid slots. */
static bool clean_buffer(nock_array *node, int i, nock_error *err) {
    int64_t size = byte_position(node, node->length);
    uint8_t *copy = nock_arena_alloc(node->arena, size, err);
    if (!copy) return false;
    memset(copy, 0, (size_t)size);
    for (nock_extent valid = {0, 0}; nock_next_valid(node, &valid, node->length);) {
        int64_t from = byte_position(node, valid.start);
        int64_t to = byte_position(node, valid.start + valid.count);
        memcpy(copy + from, node->buffers[i].data + from, (size_t)(to - from));
    }
    node->buffers[i] = (nock_buffer){copy, size};
    return true;
}

/* No index is in range of an empty dictionary, so zero is the best that a slot can hold. */
static bool is_zeros_without_entries(const nock_array *node) {
    return node->type->values && !node->dictionary->length &&
           nock_simd()->find_above(
               &(nock_slots){nock_slot(node, 0), node->length, node->type->width, NULL, 0}, 0) ==
               node->length;
}

bool nock_check_and_clean(nock_array *node, const nock_path *path, nock_error *err) {
    if (!node->validity || !null_slots_matter(node)) return nock_check_values(node, path, err);
    if (err->code || !nock_check_null_count(node, path, err)) return false;
    if (passes_without_nulls(node, err)) return true;
    if (!nock_check_slots(node, path, err)) return false;
    if (is_zeros_without_entries(node)) return true;
    nock_layout layout = node->type->layout;
    if (layout == NOCK_LAYOUT_BYTES) return clean_buffer(node, 2, err);
    return clean_buffer(node, 1, err) &&
           (layout != NOCK_LAYOUT_LIST_VIEW || clean_buffer(node, 2, err));
}
