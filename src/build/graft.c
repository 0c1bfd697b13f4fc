/* The public arena, whose nodes are known by number until nock_arena_seal() makes an array. */
#include "build/construct.h"

#include <nock/arena.h>

/* Children are stored as how far before their parent they lie, which grafting does not change. */
typedef struct entry {
    const nock_array *node;
    const int64_t *distances;
} entry;

struct nock_arena_index {
    entry *entries;
    int64_t length, capacity;
};

nock_arena *nock_arena_create(nock_error *err) {
    nock_arena *arena = nock_arena_new(nock_arena_room(4, 8), err);
    if (!arena) return NULL;
    arena->index = nock_arena_alloc(arena, sizeof *arena->index, err);
    *arena->index = (struct nock_arena_index){0};
    return arena;
}

void nock_arena_release(nock_arena *arena) { nock_arena_drop(arena); }

int64_t nock_arena_length(const nock_arena *arena) { return arena ? arena->index->length : 0; }

const nock_array *nock_arena_node(const nock_arena *arena, int64_t i) {
    return i >= 0 && i < nock_arena_length(arena) ? arena->index->entries[i].node : NULL;
}

int64_t nock_arena_child(const nock_arena *arena, int64_t node, int64_t child) {
    const nock_array *parent = nock_arena_node(arena, node);
    if (!parent || child < 0 || child >= nock_type_arity(parent->type)) return -1;
    return node - arena->index->entries[node].distances[child];
}

static bool usable(const nock_arena *arena, nock_error *err) {
    if (!arena) nock_fail(err, NOCK_MISUSE, "the arena is missing");
    return arena && !err->code;
}

static const nock_array *find(const nock_arena *arena, int64_t i, nock_error *err) {
    const nock_array *node = usable(arena, err) ? nock_arena_node(arena, i) : NULL;
    if (!node)
        nock_fail(err, NOCK_MISUSE, "there is no node %lld in an arena of %lld", (long long)i,
                  (long long)nock_arena_length(arena));
    return node;
}

const nock_array **nock_arena_find_all(nock_arena *arena, const int64_t *numbers, int64_t count,
                                       nock_error *err) {
    if (count && !numbers) nock_fail(err, NOCK_MISUSE, "the numbers of the nodes are missing");
    if (!usable(arena, err)) return NULL;
    const nock_array **nodes = nock_arena_alloc(arena, count * (int64_t)sizeof *nodes, err);
    for (int64_t i = 0; nodes && numbers && i < count; i++) nodes[i] = find(arena, numbers[i], err);
    return err->code ? NULL : nodes;
}

/* Returns the number of the first of the entries. */
static int64_t append(nock_arena *arena, const entry *entries, int64_t count, nock_error *err) {
    struct nock_arena_index *index = arena->index;
    if (err->code) return -1;
    if (count > index->capacity - index->length) {
        int64_t capacity = 2 * (index->length + count);
        entry *grown = nock_arena_alloc(arena, capacity * (int64_t)sizeof *grown, err);
        if (!grown) return -1;
        if (index->length) memcpy(grown, index->entries, (size_t)index->length * sizeof *grown);
        index->entries = grown;
        index->capacity = capacity;
    }
    for (int64_t i = 0; i < count; i++) index->entries[index->length++] = entries[i];
    return index->length - count;
}

int64_t nock_arena_add(nock_arena *arena, const nock_parts *parts, const int64_t *children,
                       nock_error *err) {
    int64_t arity = parts && parts->type ? nock_type_arity(parts->type) : 0;
    const nock_array **nodes = nock_arena_find_all(arena, children, arity, err);
    const nock_array *node = nock_node_from_parts(arena, parts, nodes, err);
    int64_t *distances = node ? nock_arena_alloc(arena, arity * 8, err) : NULL;
    if (!distances) return -1;
    for (int64_t i = 0; i < arity; i++) distances[i] = arena->index->length - children[i];
    return append(arena, &(entry){node, distances}, 1, err);
}

static int64_t number_tree(nock_arena *arena, const nock_array *node, nock_error *err) {
    int64_t arity = nock_type_arity(node->type);
    int64_t *distances = nock_arena_alloc(arena, arity * 8, err);
    if (!distances) return -1;
    for (int64_t i = 0; i < arity; i++)
        distances[i] =
            number_tree(arena, node->type->values ? node->dictionary : node->children[i], err);
    for (int64_t i = 0; i < arity; i++) distances[i] = arena->index->length - distances[i];
    return append(arena, &(entry){node, distances}, 1, err);
}

int64_t nock_arena_add_array(nock_arena *arena, const nock_array *array, nock_error *err) {
    if (!array) nock_fail(err, NOCK_MISUSE, "the array is missing");
    if (!usable(arena, err) || !array) return -1;
    if (array->arena != arena && !nock_arena_hold(arena, &array->arena->owner, err)) return -1;
    return number_tree(arena, array, err);
}

int64_t nock_arena_graft(nock_arena *arena, nock_arena *other, int64_t root, nock_error *err) {
    if (arena && other == arena) {
        nock_fail(err, NOCK_MISUSE, "an arena cannot be grafted into itself");
        return -1;
    }
    if (!usable(arena, err) || !find(other, root, err)) {
        nock_arena_drop(other);
        return -1;
    }
    /* The nodes stay where they are, so a column that is kept alone keeps only its own memory. */
    if (!nock_arena_adopt(arena, &other->owner, err)) return -1;
    int64_t first = append(arena, other->index->entries, other->index->length, err);
    return first < 0 ? -1 : first + root;
}

nock_array *nock_arena_seal(nock_arena *arena, int64_t root, nock_error *err) {
    nock_array *array = nock_array_retain(find(arena, root, err));
    nock_arena_drop(arena);
    return array;
}
