/* Between the encodings of lists. The child is shared wherever its elements lie in order. */
#include "build/tensor.h"
#include "compute/cast/pass.h"

static bool is_view(const nock_type *type) { return type->layout == NOCK_LAYOUT_LIST_VIEW; }

/* The elements of a list. The offset of a null or empty view is ignored, as it may be anything. */
static nock_extent elements_at(const nock_array *array, int64_t i) {
    nock_extent elements = nock_bit_valid(array, i) ? nock_list_at(array, i) : (nock_extent){0, 0};
    return elements.count ? elements : (nock_extent){0, 0};
}

/* The slots of the child from the first that is used to the last, and whether they are used once
 * each and in order. */
static nock_extent used_slots(const nock_array *array, bool *in_order) {
    *in_order = true;
    if (!is_view(array->type)) return nock_covered(array);
    int64_t start = INT64_MAX, stop = 0;
    for (int64_t i = 0; i < array->length; i++) {
        nock_extent elements = elements_at(array, i);
        if (!elements.count) continue;
        *in_order &= !stop || elements.start == stop;
        start = nock_min(start, elements.start);
        stop = nock_max(stop, elements.start + elements.count);
    }
    return stop ? (nock_extent){start, stop - start} : (nock_extent){0, 0};
}

/* Gives list views the offsets, less `base`, and the sizes of the input. */
static bool write_views(nock_pass *pass, nock_cast_input in, nock_array *node, int64_t base) {
    void *offsets = nock_pass_buffer(pass, in, node, 1);
    void *sizes = nock_pass_buffer(pass, in, node, 2);
    if (!offsets || !sizes) return false;
    int width = node->type->width;
    for (int64_t i = 0; i < node->length; i++) {
        nock_extent elements = elements_at(in.array, i);
        nock_store_offset(offsets, width, i, elements.count ? elements.start - base : 0);
        nock_store_offset(sizes, width, i, elements.count);
    }
    return true;
}

/* Gives a list the offsets of views that are in order. */
static bool add_up_sizes(nock_pass *pass, nock_cast_input in, nock_array *node, int64_t end) {
    void *offsets = nock_pass_buffer(pass, in, node, 1);
    if (!offsets) return false;
    int width = node->type->width;
    nock_store_offset(offsets, width, 0, end);
    for (int64_t i = 0; i < node->length; i++) {
        end += elements_at(in.array, i).count;
        nock_store_offset(offsets, width, i + 1, end);
    }
    return true;
}

/* The elements are converted once, and then copied for each row that uses them. */
static const nock_array *copy_elements(nock_pass *pass, nock_cast_input in, nock_extent used) {
    const nock_array *array = in.array;
    bool narrows = is_view(array->type) && !in.step->children[0].unchanged;
    nock_extent slots = narrows ? used : (nock_extent){0, array->children[0]->length};
    if (!nock_pass_spend(pass, in.step, 0)) return NULL;
    const nock_array *child = nock_convert_child_apart(pass, in, 0, slots);
    if (!child) return NULL;

    nock_array lists = *array;
    if (slots.start) {
        const nock_step same = {.to = array->type, .from = array->type, .path = in.step->path};
        nock_cast_input views = {&same, array, NULL};
        nock_array *moved = nock_pass_begin(pass, views);
        if (write_views(pass, views, moved, slots.start)) lists = *moved;
    }
    lists.children = &child;
    const nock_array *copy = nock_pass_copy(pass, (nock_cast_input){in.step, &lists, in.rows});
    nock_array_release(child);
    return copy;
}

/* The part of the child that the result gets. A child that costs nothing is shared whole. */
static nock_extent child_slots(const nock_pass *pass, nock_cast_input in, nock_extent used) {
    const nock_type *to = in.step->to;
    int64_t length = in.array->children[0]->length;
    if (to->layout == NOCK_LAYOUT_FIXED_LIST || !nock_offsets_reach(to, length)) return used;
    bool whole = in.step->children[0].unchanged || pass->budget->zero_copy;
    return whole ? (nock_extent){0, length} : used;
}

static bool can_share_child(nock_cast_input in, nock_extent used, bool in_order) {
    const nock_type *from = in.step->from, *to = in.step->to;
    if (to->layout == NOCK_LAYOUT_FIXED_LIST)
        return from->layout == to->layout || nock_is_evenly_spaced(in.array, to->list_size);
    return nock_offsets_reach(to, used.count) && (in_order || is_view(to));
}

static const nock_array *share_child(nock_pass *pass, nock_cast_input in, nock_extent used) {
    const nock_array *array = in.array;
    const nock_type *from = in.step->from, *to = in.step->to;
    nock_extent slots = child_slots(pass, in, used);
    const nock_array *child = nock_convert_child(pass, in, 0, slots);
    if (!child) return NULL;

    bool keeps = from->layout == to->layout && from->width == to->width &&
                 (is_view(to) ? slots.count == array->children[0]->length : !slots.start) &&
                 child->offset >= array->offset * to->list_size;
    nock_array *node = keeps ? nock_pass_keep(pass, in) : nock_pass_begin(pass, in);
    if (!node) return NULL;
    node->children[0] = child;
    if (keeps || to->layout == NOCK_LAYOUT_FIXED_LIST) return node;
    bool done = is_view(to)     ? write_views(pass, in, node, slots.start)
                : is_view(from) ? add_up_sizes(pass, in, node, used.start - slots.start)
                                : nock_pass_offsets(pass, in, node, slots.start);
    return done ? node : NULL;
}

/* `lists` are fixed-size lists with the input's rows. */
static bool check_elements(nock_pass *pass, nock_cast_input in, const nock_array *lists) {
    const nock_array *elements = lists->children[0];
    if (!nock_has_null_in(elements, (nock_extent){0, elements->length})) return true;
    for (int64_t i = 0; i < lists->length; i++) {
        if (!nock_is_live(in, i) || !nock_has_null_in(elements, nock_list_at(lists, i))) continue;
        nock_fail(pass->err, NOCK_INVALID,
                  "a tensor cannot hold a null element; choose the type list or stored");
        nock_pass_reject_value(pass, in, i);
        return false;
    }
    return true;
}

const nock_array *nock_convert_list(nock_pass *pass, nock_cast_input in) {
    bool in_order;
    nock_extent used = used_slots(in.array, &in_order);
    const nock_array *lists = can_share_child(in, used, in_order) ? share_child(pass, in, used)
                                                                  : copy_elements(pass, in, used);
    return lists && (!in.step->is_tensor || check_elements(pass, in, lists)) ? lists : NULL;
}

const nock_array *nock_convert_no_bytes(nock_pass *pass, nock_cast_input in) {
    if (in.array->type->field_count && !check_elements(pass, in, in.array)) return NULL;
    nock_array *node = nock_pass_keep(pass, in);
    if (!node) return NULL;
    node->buffers[1] = (nock_buffer){nock_zeros, 0};
    node->children[0] = nock_node_create(pass->arena, node->type->fields[0].type, 0, pass->err);
    return node->children[0] ? node : NULL;
}
