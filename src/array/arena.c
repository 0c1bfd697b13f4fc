#include "array/arena.h"

#include "base/memory_pool.h"

enum { CHUNK = 4096, HOLD = sizeof(nock_hold), HEAD = (sizeof(nock_arena) + 15) & -16 };

/* Holds are dropped newest first, so a chunk goes only after the holds that lie in it. */
static void destroy(nock_owner *owner) {
    nock_arena *arena = (nock_arena *)owner;
    for (nock_hold *hold = arena->holds, *next; hold; hold = next) {
        next = hold->next;
        nock_owner_release(hold->owner);
    }
    if (arena->allocation)
        nock_allocation_release(arena->allocation);
    else
        nock_free(arena);
}

nock_arena *nock_arena_new(int64_t room, nock_error *err) {
    int64_t size = nock_round_up(nock_sum(room, HEAD), 16);
    nock_allocation *allocation =
        size >= NOCK_POOL_LEAST_ARENA ? nock_allocation_create(size, err) : NULL;
    uint8_t *memory = allocation ? allocation->data : nock_alloc(size, err);
    if (!memory) return NULL;
    nock_arena *arena = (nock_arena *)(void *)memory;
    *arena = (nock_arena){.free = memory + HEAD, .end = memory + size, .allocation = allocation};
    nock_owner_init(&arena->owner, destroy);
    return arena;
}

static void link_hold(nock_arena *arena, void *memory, nock_owner *owner) {
    nock_hold *hold = memory;
    *hold = (nock_hold){owner, arena->holds};
    arena->holds = hold;
}

void *nock_arena_alloc_more(nock_arena *arena, int64_t size, nock_error *err) {
    if (size > CHUNK / 4) {
        nock_allocation *allocation = nock_allocation_create(size, err);
        return allocation && nock_arena_adopt(arena, &allocation->owner, err) ? allocation->data
                                                                              : NULL;
    }
    nock_allocation *chunk = nock_allocation_create(CHUNK, err);
    if (!chunk) return NULL;
    link_hold(arena, chunk->data, &chunk->owner);
    arena->free = chunk->data + HOLD + nock_round_up(size, 16);
    arena->end = chunk->data + CHUNK;
    return chunk->data + HOLD;
}

bool nock_arena_adopt(nock_arena *arena, nock_owner *owner, nock_error *err) {
    void *hold = nock_arena_alloc(arena, HOLD, err);
    if (hold)
        link_hold(arena, hold, owner);
    else
        nock_owner_release(owner);
    return hold != NULL;
}

nock_array *nock_node_copy(nock_arena *arena, const nock_array *array, nock_error *err) {
    nock_array *node = nock_arena_alloc(arena, sizeof *node, err);
    if (!node || (array->arena != arena && !nock_arena_hold(arena, &array->arena->owner, err)))
        return NULL;
    *node = *array;
    node->arena = arena;
    return node;
}

nock_arena *nock_arena_for_slice(const nock_array *array, int64_t room, nock_error *err) {
    nock_arena *source = array->arena->sliced_from ? array->arena->sliced_from : array->arena;
    int64_t nodes = nock_layouts[array->type->layout].slices_children ? array->type->node_count : 1;
    nock_arena *arena = nock_arena_new(nock_arena_room(nock_min(nodes, 1 << 20), 1) + room, err);
    if (!arena) return NULL;
    arena->sliced_from = source;
    nock_arena_hold(arena, &source->owner, err);
    return arena;
}
