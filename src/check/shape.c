/* The checks of a node that take constant time: counts and sizes. */
#include "check/validate.h"

#define REFUSE(...) nock_fail_at(err, NOCK_INVALID, path, -1, __VA_ARGS__)

static const char *buffer_name(const nock_type *type, int i) {
    switch (type->layout) {
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_LIST: return "offsets";
    case NOCK_LAYOUT_LIST_VIEW: return i == 1 ? "offsets" : "sizes";
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return i == 1 ? "type codes" : "offsets";
    case NOCK_LAYOUT_VIEW: return "views";
    case NOCK_LAYOUT_DICTIONARY: return "indices";
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_FIXED_LIST:
    case NOCK_LAYOUT_STRUCT:
    case NOCK_LAYOUT_RUN_END: break;
    }
    return "values";
}

/* Some writers give an empty array no buffers, or an offset that points nowhere. */
static void repair_empty(nock_array *node) {
    const nock_type *type = node->type;
    bool sound = node->buffers[1].size >= nock_buffer_need(type, 1, node->offset) &&
                 node->buffers[2].size >= nock_buffer_need(type, 2, node->offset);
    if (node->buffers[0].size < nock_bitmap_size(node->offset)) node->buffers[0].size = 0;
    if (nock_layouts[type->layout].roles[1] == NOCK_ROLE_OFFSETS) {
        int64_t end = type->field_count ? node->children[0]->length : node->buffers[2].size;
        sound = sound && nock_within(nock_offset_at(node, 0), 0, end);
        if (!sound) node->buffers[1] = (nock_buffer){nock_zeros, type->width};
    }
    if (!sound) node->offset = 0;
}

NOCK_INLINE bool check_buffer(const nock_array *node, int i, const nock_path *path,
                              nock_error *err) {
    int64_t slots = node->offset + node->length, need = nock_buffer_need(node->type, i, slots);
    if (NOCK_LIKELY(node->buffers[i].size >= need && need < INT64_MAX)) return true;
    return REFUSE("the %s buffer is too small: it has %lld bytes, but %lld rows need %lld",
                  buffer_name(node->type, i), (long long)node->buffers[i].size, (long long)slots,
                  (long long)need);
}

static bool check_bitmap(nock_array *node, const nock_path *path, nock_error *err) {
    nock_buffer *bitmap = &node->buffers[0];
    int64_t nulls = node->null_count, slots = node->offset + node->length;
    if (nock_layouts[node->type->layout].roles[0] == NOCK_ROLE_NONE) {
        *bitmap = (nock_buffer){NULL, 0};
        nock_array_set_nulls(node, node->type->layout == NOCK_LAYOUT_NULL ? node->length : 0);
        return true;
    }
    if (NOCK_UNLIKELY(nulls < -1 || nulls > node->length))
        return REFUSE("the null count is %lld, but there are %lld rows", (long long)nulls,
                      (long long)node->length);
    if (!bitmap->size || !bitmap->data) {
        if (NOCK_UNLIKELY(nulls > 0))
            return REFUSE("the null count is %lld, but there is no validity bitmap",
                          (long long)nulls);
        *bitmap = (nock_buffer){NULL, 0};
        nulls = 0;
    } else if (NOCK_UNLIKELY(bitmap->size < nock_bitmap_size(slots))) {
        return REFUSE(
            "the validity bitmap is too small: it has %lld bytes, but %lld rows need %lld",
            (long long)bitmap->size, (long long)slots, (long long)nock_bitmap_size(slots));
    }
    if (nulls < 0)
        nock_array_count_nulls(node);
    else
        nock_array_set_nulls(node, nulls);
    return true;
}

static bool align_children(nock_array *node, const nock_path *path, nock_error *err) {
    const nock_type *type = node->type;
    int64_t offset = node->offset, length = node->length, nulls = node->null_count;
    int64_t scale = nock_child_scale(type);
    int64_t need = nock_product(offset + length, scale);
    bool aligned = !offset;
    for (int64_t i = 0; i < type->field_count; i++) {
        int64_t has = node->children[i]->length;
        if (NOCK_UNLIKELY(has < need || need == INT64_MAX))
            return nock_fail_at(err, NOCK_INVALID, &(nock_path){path, &type->fields[i]}, -1,
                                "the child has %lld rows, but its parent needs %lld",
                                (long long)has, (long long)need);
        aligned &= has == need;
    }
    if (aligned) return true;
    /* The children start at the node's slot 0, so treat the node as starting there and slice it.
     * Slicing would recount the nulls, but the stated count is still to be checked. */
    node->offset = node->null_count = 0;
    node->length = offset + length;
    bool narrowed = nock_array_narrow(node, offset, length, err);
    node->null_count = nulls;
    return narrowed;
}

static bool check_run_counts(const nock_array *node, const nock_path *path, nock_error *err) {
    const nock_array *ends = node->children[0], *values = node->children[1];
    if (ends->null_count) return REFUSE("%lld run ends are null", (long long)ends->null_count);
    if (values->length < ends->length)
        return REFUSE("there are %lld run ends but only %lld values", (long long)ends->length,
                      (long long)values->length);
    if (node->length && !ends->length)
        return REFUSE("there are %lld rows but no runs", (long long)node->length);
    return true;
}

bool nock_check_shape(nock_array *node, const nock_path *path, nock_error *err) {
    if (NOCK_UNLIKELY(err->code)) return false;
    if (NOCK_UNLIKELY(!nock_within(node->offset, node->length, INT64_MAX - 1))) {
        if (node->length < 0)
            return REFUSE("the length is negative: %lld", (long long)node->length);
        if (node->offset < 0)
            return REFUSE("the offset is negative: %lld", (long long)node->offset);
        return REFUSE("offset %lld and length %lld are more rows than can be counted",
                      (long long)node->offset, (long long)node->length);
    }
    for (int i = 1; i <= 2; i++)
        if (NOCK_UNLIKELY(!node->buffers[i].data)) node->buffers[i] = (nock_buffer){nock_zeros, 0};
    if (NOCK_UNLIKELY(!node->length)) repair_empty(node);
    if (!check_buffer(node, 1, path, err) || !check_buffer(node, 2, path, err) ||
        !check_bitmap(node, path, err))
        return false;
    nock_layout layout = node->type->layout;
    if (nock_layouts[layout].slices_children) return align_children(node, path, err);
    return layout != NOCK_LAYOUT_RUN_END || check_run_counts(node, path, err);
}
