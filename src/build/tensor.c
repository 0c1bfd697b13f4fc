/* Arrays of tensors. */
#include "build/tensor.h"

#include "array/arena.h"
#include "check/validate.h"
#include "type/tensor.h"

#include <inttypes.h>

bool nock_has_null_in(const nock_array *elements, nock_extent slots) {
    int64_t start = elements->offset + slots.start, stop = start + slots.count;
    if (elements->validity && nock_bitmap_find(elements->validity, start, stop, false) < stop)
        return true;
    const nock_type *type = elements->type;
    int64_t scale = nock_child_scale(type);
    nock_extent inner = {slots.start * scale, slots.count * scale};
    for (int64_t i = 0; inner.count && i < type->field_count; i++)
        if (nock_has_null_in(elements->children[i], inner)) return true;
    return false;
}

const void *nock_tensor_row(const nock_array *array, int64_t row, nock_error *err) {
    if (!nock_type_tensor_element(nock_array_type(array)))
        nock_fail(err, NOCK_MISUSE, "the array is not of tensors of integers or floats");
    else if (row < 0 || row >= array->length)
        nock_fail(err, NOCK_MISUSE, "row %" PRId64 " is outside an array of %" PRId64 " rows", row,
                  array->length);
    if (err->code || !nock_bit_valid(array, row)) return NULL;

    const nock_array *elements = array->children[0];
    nock_extent extent = nock_list_at(array, row);
    if (!nock_has_null_in(elements, extent)) return nock_slot(elements, extent.start);
    nock_fail_at(err, NOCK_NULL_NOT_ALLOWED, NULL, row, "a tensor holds a null element");
    return NULL;
}

/* A node of tensors, in a new arena that holds its type. Its child is not set. */
static nock_array *new_tensors(const nock_type *type, int64_t rows, nock_error *err) {
    nock_arena *arena = nock_arena_new(nock_arena_room(2, 3), err);
    if (!arena) return NULL;
    nock_array *node = NULL;
    if (nock_arena_hold(arena, &type->owner, err)) node = nock_node_create(arena, type, rows, err);
    if (!node) nock_arena_drop(arena);
    return node;
}

static nock_buffer copy_buffer(nock_arena *arena, const void *bytes, int64_t size,
                               nock_error *err) {
    nock_allocation *allocation = size ? nock_allocation_create(size, err) : NULL;
    if (!allocation || !nock_arena_adopt(arena, &allocation->owner, err))
        return (nock_buffer){nock_zeros, 0};
    memcpy(allocation->data, bytes, (size_t)size);
    return (nock_buffer){allocation->data, size};
}

static nock_array *finish(nock_array *node, const nock_array *elements, nock_error *err) {
    if (err->code || !node->children) {
        nock_arena_drop(node->arena);
        return NULL;
    }
    node->children[0] = elements;
    nock_array_count_nulls(node);
    return node;
}

nock_array *nock_tensor_from_buffer(const nock_type *type, const void *elements, int64_t rows,
                                    const uint8_t *validity, nock_error *err) {
    nock_tensor_shape shape;
    if (!nock_type_tensor_shape(type, &shape, err)) return NULL;
    if (rows < 0) nock_fail(err, NOCK_MISUSE, "the number of tensors is negative");
    if (rows > 0 && shape.size && !elements) nock_fail(err, NOCK_MISUSE, "the elements are NULL");
    nock_array *node = new_tensors(type, rows, err);
    if (!node) return NULL;

    const nock_type *element = type->fields[0].type;
    int64_t count = nock_product(rows, shape.size);
    nock_array *child = nock_node_create(node->arena, element, count, err);
    if (child)
        child->buffers[1] =
            copy_buffer(node->arena, elements, nock_product(count, element->width), err);
    if (validity)
        node->buffers[0] = copy_buffer(node->arena, validity, nock_bitmap_size(rows), err);
    return finish(node, child, err);
}

nock_array *nock_tensor_from_array(const nock_type *type, const nock_array *elements,
                                   nock_error *err) {
    nock_tensor_shape shape;
    if (!nock_type_tensor_shape(type, &shape, err)) return NULL;
    const nock_type *element = type->fields[0].type;
    if (!elements || !nock_type_equal(elements->type, element))
        nock_fail(err, NOCK_MISUSE, "the elements of this tensor must be an array of %s",
                  nock_type_brief(element).text);
    else if (elements->null_count)
        nock_fail(err, NOCK_NULL_NOT_ALLOWED, "a tensor's elements cannot be null");
    else if (shape.size ? elements->length % shape.size : elements->length)
        nock_fail(err, NOCK_INVALID, "%" PRId64 " elements do not make tensors of %" PRId64,
                  elements->length, shape.size);
    if (err->code || !elements) return NULL;

    nock_array *node = new_tensors(type, shape.size ? elements->length / shape.size : 0, err);
    if (!node) return NULL;
    nock_arena_hold(node->arena, &elements->arena->owner, err);
    return finish(node, elements, err);
}
