/* What every array answers, whatever its layout, and slicing. */
#include "array/arena.h"

nock_array *nock_array_retain(const nock_array *array) {
    if (array) nock_owner_retain(&array->arena->owner);
    return (nock_array *)array;
}

void nock_array_release(const nock_array *array) {
    if (array) nock_arena_drop(array->arena);
}

const nock_type *nock_array_type(const nock_array *array) { return array ? array->type : NULL; }
int64_t nock_array_length(const nock_array *array) { return array ? array->length : 0; }
int64_t nock_array_null_count(const nock_array *array) { return array ? array->null_count : 0; }
int64_t nock_array_offset(const nock_array *array) { return array ? array->offset : 0; }

int64_t nock_array_buffer_count(const nock_array *array) {
    if (!array) return 0;
    const nock_layout_info *layout = &nock_layouts[array->type->layout];
    return (int64_t)layout->end - layout->first + array->variadic_count;
}

nock_buffer nock_array_buffer(const nock_array *array, int64_t i) {
    if (i < 0 || i >= nock_array_buffer_count(array)) return (nock_buffer){NULL, 0};
    const nock_layout_info *layout = &nock_layouts[array->type->layout];
    i += layout->first;
    if (i >= layout->end) return array->variadic[i - layout->end];
    return i || array->validity ? array->buffers[i] : (nock_buffer){NULL, 0};
}

int64_t nock_array_child_count(const nock_array *array) {
    return array ? array->type->field_count : 0;
}

const nock_array *nock_array_child(const nock_array *array, int64_t i) {
    return i >= 0 && i < nock_array_child_count(array) ? array->children[i] : NULL;
}

const nock_array *nock_array_dictionary(const nock_array *array) {
    return array && array->type->values ? array->dictionary : NULL;
}

int64_t nock_run_at(const nock_array *array, int64_t i) {
    int64_t low = 0, high = array->children[0]->length - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (nock_run_end(array, middle) > i)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const nock_array *nock_array_resolve(const nock_array *array, int64_t *i) {
    while (array->type->layout != NOCK_LAYOUT_NULL && nock_bit_valid(array, *i)) {
        const nock_array *outer = array;
        if (outer->type->values) {
            array = outer->dictionary;
            *i = (int64_t)nock_unsigned_at(outer, *i);
        } else if (outer->type->members) {
            array = outer->children[nock_member_at(outer, *i)];
            *i = nock_member_slot(outer, *i);
        } else if (outer->type->layout == NOCK_LAYOUT_RUN_END) {
            array = outer->children[1];
            *i = nock_run_at(outer, *i);
        } else {
            return array;
        }
    }
    return NULL;
}

bool nock_array_is_valid(const nock_array *array, int64_t i) {
    return i >= 0 && i < nock_array_length(array) && nock_array_resolve(array, &i);
}

bool nock_array_is_null(const nock_array *array, int64_t i) {
    return i >= 0 && i < nock_array_length(array) && !nock_array_resolve(array, &i);
}

void nock_array_count_nulls(nock_array *node) {
    const uint8_t *bits = node->buffers[0].data;
    int64_t valid = node->type->layout == NOCK_LAYOUT_NULL ? 0 : node->length;
    if (bits && valid) valid = nock_bitmap_count(bits, node->offset, node->length);
    nock_array_set_nulls(node, node->length - valid);
}

bool nock_array_narrow(nock_array *node, int64_t start, int64_t length, nock_error *err) {
    const nock_type *type = node->type;
    if (start || length != node->length) {
        node->offset += start;
        node->length = length;
        node->canonical = false;
        if (node->null_count) nock_array_count_nulls(node);
    }
    if (!nock_layouts[type->layout].slices_children || !type->field_count) return true;
    int64_t count = type->field_count;
    int64_t scale = nock_child_scale(type);
    nock_array *copies = nock_arena_alloc(node->arena, count * (int64_t)sizeof *copies, err);
    const nock_array **table = nock_arena_alloc(node->arena, count * (int64_t)sizeof(void *), err);
    if (!copies || !table) return false;
    for (int64_t i = 0; i < count; i++) {
        copies[i] = *node->children[i];
        copies[i].arena = node->arena;
        table[i] = &copies[i];
        if (!nock_array_narrow(&copies[i], start * scale, length * scale, err)) return false;
    }
    node->children = table;
    return true;
}

bool nock_check_slice(const nock_array *array, int64_t start, int64_t length, nock_error *err) {
    if (!array) return nock_fail(err, NOCK_MISUSE, "there is nothing to slice");
    if (nock_within(start, length, array->length)) return !err->code;
    return nock_fail(err, NOCK_MISUSE, "cannot slice %lld rows from row %lld on out of %lld",
                     (long long)length, (long long)start, (long long)array->length);
}

nock_array *nock_array_slice(const nock_array *array, int64_t start, int64_t length,
                             nock_error *err) {
    if (!nock_check_slice(array, start, length, err)) return NULL;
    if (length == array->length) return nock_array_retain(array);
    nock_arena *arena = nock_arena_for_slice(array, 0, err);
    if (!arena) return NULL;
    nock_array *slice = nock_arena_alloc(arena, sizeof *slice, err);
    *slice = *array;
    slice->arena = arena;
    if (nock_array_narrow(slice, start, length, err)) return slice;
    nock_arena_drop(arena);
    return NULL;
}

static nock_array *empty_node(nock_arena *arena, const nock_type *type, nock_error *err) {
    nock_array *node = nock_node_create(arena, type, 0, err);
    if (!node) return NULL;
    node->buffers[1].size = nock_buffer_need(type, 1, 0);
    for (int64_t i = 0; i < type->field_count; i++)
        if (!(node->children[i] = empty_node(arena, type->fields[i].type, err))) return NULL;
    if (type->values && !(node->dictionary = empty_node(arena, type->values, err))) return NULL;
    return node;
}

nock_array *nock_array_empty(const nock_type *type, nock_error *err) {
    nock_arena *arena = nock_arena_new(nock_arena_room(1, 1), err);
    if (!arena) return NULL;
    nock_array *array =
        nock_arena_hold(arena, &type->owner, err) ? empty_node(arena, type, err) : NULL;
    if (!array) nock_arena_drop(arena);
    return array;
}
