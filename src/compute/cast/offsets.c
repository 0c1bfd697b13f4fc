/* The offsets of text, binary and lists, which convert alike. */
#include "compute/cast/pass.h"

static int64_t fixed_size(const nock_type *type) {
    return type->layout == NOCK_LAYOUT_FIXED ? type->width : type->list_size;
}

static bool has_offsets(const nock_type *type) {
    return nock_layouts[type->layout].roles[1] == NOCK_ROLE_OFFSETS;
}

nock_extent nock_covered(const nock_array *array) {
    const nock_type *type = array->type;
    if (has_offsets(type)) return nock_range_covers(array, 0, array->length);
    /* The child of a fixed-size list was sliced with it. */
    int64_t skipped = type->layout == NOCK_LAYOUT_FIXED ? array->offset : 0;
    return (nock_extent){skipped * fixed_size(type), array->length * fixed_size(type)};
}

bool nock_is_evenly_spaced(const nock_array *array, int64_t size) {
    if (!has_offsets(array->type)) return false;
    for (int64_t i = 0; i < array->length; i++)
        if (nock_offset_at(array, i + 1) - nock_offset_at(array, i) != size) return false;
    return true;
}

bool nock_pass_offsets(nock_pass *pass, nock_cast_input in, nock_array *node, int64_t base) {
    const nock_array *array = in.array;
    int width = array->type->width, out_width = in.step->to->width;
    if (has_offsets(array->type) && width == out_width && !base)
        return nock_pass_share(pass, in, node, 1, 1, array->offset * width);
    void *out = nock_pass_buffer(pass, in, node, 1);
    if (!out) return false;
    int64_t count = array->length + 1;
    if (!has_offsets(array->type)) {
        int64_t first = nock_covered(array).start - base, size = fixed_size(array->type);
        for (int64_t i = 0; i < count; i++) nock_store_offset(out, out_width, i, first + i * size);
    } else {
        nock_rebase_offsets(out, out_width, nock_slot(array, 0), width, count, -base);
    }
    return true;
}
