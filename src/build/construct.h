/* Nodes over memory that comes from the caller. */
#ifndef NOCK_BUILD_CONSTRUCT_H
#define NOCK_BUILD_CONSTRUCT_H

#include "array/arena.h"

#include <nock/construct.h>

/* Moves `*buffer` to a copy in the arena. */
bool nock_arena_copy_buffer(nock_arena *arena, nock_buffer *buffer, nock_error *err);

/* Makes a caller's buffer fit for an array: never NULL, and copied if it is misaligned. */
static inline bool nock_arena_borrow(nock_arena *arena, nock_buffer *buffer, int alignment,
                                     nock_error *err) {
    if (!buffer->data || buffer->size <= 0) *buffer = (nock_buffer){nock_zeros, 0};
    return ((uintptr_t)buffer->data & (uintptr_t)(alignment - 1)) == 0 ||
           nock_arena_copy_buffer(arena, buffer, err);
}

/* A dictionary's values count as its one child here. */
static inline int64_t nock_type_arity(const nock_type *type) {
    return type->values ? 1 : type->field_count;
}

/* A checked node in `arena`, which takes over the loan and holds the type and the children. If
 * `err` is set, `arena` may be NULL and this only ends the loan. */
nock_array *nock_node_from_parts(nock_arena *arena, const nock_parts *parts,
                                 const nock_array *const *children, nock_error *err);

/* The nodes of a public arena that have these numbers, in a table that lies in it. */
const nock_array **nock_arena_find_all(nock_arena *arena, const int64_t *numbers, int64_t count,
                                       nock_error *err);

#endif
