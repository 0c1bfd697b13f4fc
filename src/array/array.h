/* The inside of an array, and unchecked reads of its slots. */
#ifndef NOCK_ARRAY_ARRAY_H
#define NOCK_ARRAY_ARRAY_H

#include "base/bitmap.h"
#include "type/type.h"

#include <nock/array.h>

/* Every array that leaves the library keeps these invariants:
 * - Buffers 1 and 2 are never NULL, have nock_buffer_alignment() and cover offset + length slots.
 *   Nothing may be read past a buffer's size.
 * - The children of a layout that slices them have exactly length (times list_size) slots, and an
 * offset of at least the parent's (times list_size), since only slicing gives the parent one.
 * - What lies under a null means nothing, and nock does not follow it. Offsets stay ordered there.
 *   For the sake of other libraries, validation also cleans null slots (check/validate.h). */
struct nock_array {
    const nock_type *type;
    nock_arena *arena; /* keeps this node, its type, buffers and descendants alive */
    int64_t length, offset, null_count;
    /* buffers[0].data if there are nulls, else NULL. A slice without nulls keeps buffers[0], as
     * the C Data Interface shows the rows before a struct's offset. */
    const uint8_t *validity;
    nock_buffer buffers[3];
    const nock_array **children; /* one for each of the type's fields */
    union {
        const nock_array *dictionary;
        const nock_buffer *variadic; /* the data buffers of views */
    };
    int32_t variadic_count;
    bool canonical; /* known to be as build/canonical.h describes; false if not known */
};

enum { NOCK_VIEW_INLINE = 12 };

typedef struct nock_view {
    int32_t size;
    union {
        uint8_t bytes[NOCK_VIEW_INLINE];
        struct {
            uint8_t prefix[4];
            int32_t buffer, offset;
        };
    };
} nock_view;

typedef struct nock_extent {
    int64_t start, count;
} nock_extent;

/* In all of these `i` counts from the array's first slot; they add its offset. */

static inline bool nock_bit_valid(const nock_array *array, int64_t i) {
    return !array->validity || nock_bitmap_get(array->validity, array->offset + i);
}

/* The element of buffer 1: a value, offset, view, index or type code. */
static inline const uint8_t *nock_slot(const nock_array *array, int64_t i) {
    return array->buffers[1].data + (array->offset + i) * array->type->width;
}

static inline int64_t nock_load_offset(const void *offsets, int width, int64_t i) {
    return width == 4 ? nock_load_int32(offsets, i) : nock_load_int64(offsets, i);
}

static inline int64_t nock_offset_at(const nock_array *array, int64_t i) {
    return nock_load_offset(array->buffers[1].data, array->type->width, array->offset + i);
}

/* A signed integer of 1, 2, 4 or 8 bytes. */
static inline int64_t nock_signed_at(const nock_array *array, int64_t i) {
    const uint8_t *slot = nock_slot(array, i);
    int width = array->type->width;
    if (width >= 4) return nock_load_offset(slot, width, 0);
    return width == 2 ? nock_load_int16(slot, 0) : (int64_t)(*slot ^ 0x80) - 0x80;
}

/* An unsigned integer of 1, 2, 4 or 8 bytes, or a dictionary index that is known to be valid. */
static inline uint64_t nock_unsigned_at(const nock_array *array, int64_t i) {
    const uint8_t *slot = nock_slot(array, i);
    int width = array->type->width;
    if (width >= 4) return width == 4 ? nock_load_uint32(slot, 0) : nock_load_uint64(slot, 0);
    return width == 2 ? nock_load_uint16(slot, 0) : *slot;
}

static inline const nock_view *nock_view_at(const nock_array *array, int64_t i) {
    return (const nock_view *)(const void *)array->buffers[1].data + array->offset + i;
}

static inline const uint8_t *nock_view_data(const nock_array *array, const nock_view *view) {
    if (view->size <= NOCK_VIEW_INLINE) return view->bytes;
    return array->variadic[view->buffer].data + view->offset;
}

/* The bytes of a valid slot of the fixed, bytes or view layout. */
static inline nock_bytes nock_bytes_at(const nock_array *array, int64_t i) {
    if (array->type->layout == NOCK_LAYOUT_BYTES) {
        int64_t start = nock_offset_at(array, i);
        return (nock_bytes){(const char *)array->buffers[2].data + start,
                            nock_offset_at(array, i + 1) - start};
    }
    if (array->type->layout == NOCK_LAYOUT_FIXED)
        return (nock_bytes){(const char *)nock_slot(array, i), array->type->width};
    const nock_view *view = nock_view_at(array, i);
    return (nock_bytes){(const char *)nock_view_data(array, view), view->size};
}

/* The slots of child 0 that a valid slot of any list layout covers. */
static inline nock_extent nock_list_at(const nock_array *array, int64_t i) {
    const nock_type *type = array->type;
    if (type->layout == NOCK_LAYOUT_FIXED_LIST)
        return (nock_extent){i * type->list_size, type->list_size};
    int64_t start = nock_offset_at(array, i);
    if (type->layout == NOCK_LAYOUT_LIST)
        return (nock_extent){start, nock_offset_at(array, i + 1) - start};
    return (nock_extent){start,
                         nock_load_offset(array->buffers[2].data, type->width, array->offset + i)};
}

/* Which child a union's slot selects, and the slot of that child. */
static inline int nock_member_at(const nock_array *array, int64_t i) {
    return array->type->members[array->buffers[1].data[array->offset + i]];
}

static inline int64_t nock_member_slot(const nock_array *array, int64_t i) {
    if (array->type->layout == NOCK_LAYOUT_SPARSE_UNION) return i;
    return nock_load_int32(array->buffers[2].data, array->offset + i);
}

/* The run that holds slot `i`, by binary search, and the slot before which a run ends. */
int64_t nock_run_at(const nock_array *array, int64_t i);

static inline int64_t nock_run_end(const nock_array *array, int64_t run) {
    return nock_signed_at(array->children[0], run) - array->offset;
}

/* Follows dictionaries, runs and unions to the array and slot that hold the value. Returns NULL if
 * it is null. */
const nock_array *nock_array_resolve(const nock_array *array, int64_t *i);

/* Sets the null count, and `validity` to match. */
static inline void nock_array_set_nulls(nock_array *node, int64_t null_count) {
    node->null_count = null_count;
    node->validity = null_count ? node->buffers[0].data : NULL;
}

/* Sets the null count from buffers[0], which may be absent, or from the layout. */
void nock_array_count_nulls(nock_array *node);

/* Narrows `node`, which is not shared yet, to `length` slots from `start` on. Aligned children are
 * replaced by narrowed copies in the node's arena. The range must lie within the node. */
bool nock_array_narrow(nock_array *node, int64_t start, int64_t length, nock_error *err);

/* Fails unless a slice's bounds lie within the array, which may be NULL. */
bool nock_check_slice(const nock_array *array, int64_t start, int64_t length, nock_error *err);

/* An array of no slots, with an empty dictionary where the type has one. */
nock_array *nock_array_empty(const nock_type *type, nock_error *err);

#endif
