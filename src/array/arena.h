/* The memory under a tree of arrays: one reference count, one allocation if it is sized well, and
 * a list of whatever else the nodes point into. One thread fills an arena; then it is immutable. */
#ifndef NOCK_ARRAY_ARENA_H
#define NOCK_ARRAY_ARENA_H

#include "array/array.h"

typedef struct nock_hold {
    _Alignas(16) nock_owner *owner; /* so that it takes what an arena gives it, with 32 bits too */
    struct nock_hold *next;
} nock_hold;

struct nock_arena {
    nock_owner owner;
    uint8_t *free, *end;
    nock_hold *holds;
    nock_allocation *allocation; /* that the arena lies in, if it is large */
    /* Set if the nodes are only narrowed copies of another arena's. A slice of a slice holds that
     * one, so that slices form no chain. */
    nock_arena *sliced_from;
    struct nock_arena_index *index; /* numbers the nodes while users can still add to them */
};

/* The room that `nodes` nodes, as children of something, and `holds` owners take. */
static inline int64_t nock_arena_room(int64_t nodes, int64_t holds) {
    return nodes * (nock_round_up(sizeof(nock_array), 16) + 16) +
           holds * (int64_t)sizeof(nock_hold);
}

/* An arena with `room` bytes in its first allocation. It grows if that is not enough. Its one
 * reference becomes that of the array or batch that is handed out. */
nock_arena *nock_arena_new(int64_t room, nock_error *err);

static inline void nock_arena_drop(nock_arena *arena) { nock_owner_release((nock_owner *)arena); }

/* Asks for all of a small arena at once, where its nodes would miss the cache one after another. */
static inline void nock_arena_prefetch(const nock_arena *arena) {
    enum { SMALL = 16 << 10, LINE = 64 };
    uintptr_t size = (uintptr_t)arena->free - (uintptr_t)arena;
    for (uintptr_t at = LINE; size <= SMALL && at < size; at += LINE)
        nock_prefetch((const uint8_t *)arena + at);
}

void *nock_arena_alloc_more(nock_arena *arena, int64_t size, nock_error *err);

/* Uninitialised memory, aligned to 16 bytes, that lives as long as the arena. */
static inline void *nock_arena_alloc(nock_arena *arena, int64_t size, nock_error *err) {
    if (NOCK_UNLIKELY(size > arena->end - arena->free))
        return nock_arena_alloc_more(arena, size, err);
    uint8_t *memory = arena->free;
    arena->free += (size + 15) & -16;
    return memory;
}

/* Takes over one reference to `owner`, which is dropped at once if this fails. */
bool nock_arena_adopt(nock_arena *arena, nock_owner *owner, nock_error *err);

/* Keeps `owner` alive: `&type->owner`, `&array->arena->owner`, `&allocation->owner`. */
static inline bool nock_arena_hold(nock_arena *arena, const nock_owner *owner, nock_error *err) {
    return !owner || !owner->destroy || nock_arena_adopt(arena, nock_owner_retain(owner), err);
}

/* Fills `node` with no nulls, empty buffers and an unset table of children. The caller makes sure
 * that the arena holds the type, or a type that contains it. */
static inline bool nock_node_init(nock_array *node, nock_arena *arena, const nock_type *type,
                                  int64_t length, nock_error *err) {
    node->type = type;
    node->arena = arena;
    node->length = length;
    node->offset = node->null_count = 0;
    node->validity = NULL;
    node->buffers[0] = (nock_buffer){NULL, 0};
    node->buffers[1] = (nock_buffer){nock_zeros, 0};
    node->buffers[2] = (nock_buffer){nock_zeros, 0};
    node->children = NULL;
    node->dictionary = NULL;
    node->variadic_count = 0;
    node->canonical = false;
    if (!type->field_count) return true;
    node->children = nock_arena_alloc(arena, type->field_count * (int64_t)sizeof(void *), err);
    return node->children != NULL;
}

static inline nock_array *nock_node_create(nock_arena *arena, const nock_type *type, int64_t length,
                                           nock_error *err) {
    nock_array *node = nock_arena_alloc(arena, sizeof *node, err);
    return node && nock_node_init(node, arena, type, length, err) ? node : NULL;
}

/* A copy of `array`'s node in `arena`, which then holds the original. It shares the original's
 * table of children. */
nock_array *nock_node_copy(nock_arena *arena, const nock_array *array, nock_error *err);

/* An arena for narrowed copies of `array` and the descendants sliced with it, which holds what they
 * need. */
nock_arena *nock_arena_for_slice(const nock_array *array, int64_t room, nock_error *err);

#endif
