/* Pointing the rows of a dictionary array at another dictionary. */
#include "array/arena.h"
#include "build/copy.h"
#include "build/core/put.h"
#include "build/dictionary.h"

#include <stdlib.h>

static nock_array *map_indices(const nock_array *array, const int64_t *map, nock_error *err) {
    nock_builder *builder = nock_builder_create(array->type, err);
    if (!builder) return NULL;
    builder->dictionary.map = map;
    nock_put_range(builder, array, 0, array->length, err);
    nock_array *mapped = nock_builder_finish_unchecked(builder, err);
    nock_builder_release(builder);
    return mapped;
}

nock_array *nock_dictionary_remap(const nock_array *array, const int64_t *map,
                                  const nock_array *values, nock_error *err) {
    nock_array *mapped = map ? map_indices(array, map, err) : NULL;
    nock_arena *arena = nock_arena_new(nock_arena_room(1, 2), err);
    nock_array *node = arena ? nock_node_copy(arena, mapped ? mapped : array, err) : NULL;
    nock_array_release(mapped);
    if (node && nock_arena_hold(arena, &values->arena->owner, err)) {
        node->dictionary = values;
        return node;
    }
    nock_arena_drop(arena);
    return NULL;
}

typedef struct changing {
    nock_dictionary_change *change;
    void *context;
    nock_arena *arena;
} changing;

static const nock_array *change_tree(const changing *how, const nock_array *array,
                                     const nock_type *type, const nock_path *path,
                                     nock_error *err) {
    if (err->code || !nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return array;
    if (type->values) {
        nock_array *leaf = how->change(how->context, array, type, path, err);
        return leaf && nock_arena_adopt(how->arena, &leaf->arena->owner, err) ? leaf : NULL;
    }
    nock_array *node = nock_node_copy(how->arena, array, err);
    const nock_array **children =
        nock_arena_alloc(how->arena, type->field_count * (int64_t)sizeof(void *), err);
    if (!node || !children) return NULL;
    for (int64_t i = 0; i < type->field_count; i++)
        children[i] = change_tree(how, array->children[i], type->fields[i].type,
                                  &(nock_path){path, &type->fields[i]}, err);
    node->children = children;
    return node;
}

nock_array *nock_change_dictionaries(const nock_array *array, const nock_type *type,
                                     const nock_path *path, nock_dictionary_change *change,
                                     void *context, nock_error *err) {
    changing how = {change, context, nock_arena_new(nock_arena_room(4, 4), err)};
    const nock_array *changed = change_tree(&how, array, type, path, err);
    if (!err->code) return (nock_array *)changed;
    nock_arena_drop(how.arena);
    return NULL;
}

static int compare_positions(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* Lists the entries that rows use, in order. `map` is read and written only at those, so a few rows
 * over a huge dictionary take little time. */
static int64_t list_used(const nock_array *array, int64_t *map, int64_t *used) {
    int64_t count = 0;
    for (int64_t i = 0; i < array->length; i++)
        if (nock_bit_valid(array, i)) map[nock_unsigned_at(array, i)] = -1;
    for (int64_t i = 0; i < array->length; i++) {
        if (!nock_bit_valid(array, i)) continue;
        int64_t entry = (int64_t)nock_unsigned_at(array, i);
        if (map[entry]) used[count++] = entry;
        map[entry] = 0;
    }
    qsort(used, (size_t)count, sizeof *used, compare_positions);
    for (int64_t i = 0; i < count; i++) map[used[i]] = i;
    return count;
}

nock_array *nock_dictionary_prune(const nock_array *array, nock_error *err) {
    const nock_array *values = array->dictionary;
    int64_t most = nock_min(array->length, values->length);
    int64_t *map = nock_alloc(nock_product(nock_sum(values->length, most), sizeof *map), err);
    if (!map) return NULL;
    int64_t *used = map + values->length, count = list_used(array, map, used);
    nock_array *pruned = count == values->length ? nock_array_retain(array) : NULL;
    if (!pruned) {
        nock_builder *builder = nock_builder_create(values->type, err);
        if (builder) nock_builder_gather(builder, values, used, count, err);
        nock_array *kept = builder ? nock_builder_finish_unchecked(builder, err) : NULL;
        if (kept) pruned = nock_dictionary_remap(array, map, kept, err);
        nock_array_release(kept);
        nock_builder_release(builder);
    }
    nock_free(map);
    return pruned;
}
