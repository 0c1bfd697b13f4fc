/* A merger borrows a dictionary for as long as one holds all its entries. The builder holds the
 * first so many of them and catches up only when it must, as does the hash table. */
#include "build/dictionary.h"

#include "build/builder_state.h"

struct nock_merger {
    nock_builder *entries;
    const nock_array *adopted; /* if set, it begins with all the entries */
    int64_t count, most;       /* entries, and the greatest index */
    bool ordered, by_bytes;
    nock_hash_table table; /* the first of each value among the first `indexed` entries */
    int64_t indexed, added;
    nock_array *state;
    const nock_array *last; /* the dictionary of the last merge */
    nock_vector map;        /* for `last`; empty if no entry moved */
    nock_vector fresh;      /* during a merge: the slots that become new entries */
};

nock_merger *nock_merger_create(const nock_type *type, nock_error *err) {
    nock_merger *merger = nock_alloc_zeroed(1, sizeof *merger, err);
    if (!merger) return NULL;
    const nock_type *leaf = nock_leaf_type(type);
    merger->most = nock_integer_most(type->index_id);
    merger->ordered = type->ordered;
    merger->by_bytes = !nock_type_is_nested(leaf);
    if ((merger->entries = nock_builder_create(type->values, err))) return merger;
    nock_free(merger);
    return NULL;
}

static void drop(const nock_array **array) {
    nock_array_release(*array);
    *array = NULL;
}

/* Without the state, allocations that no one else reads need no copy before they are written. */
static void drop_state(nock_merger *merger) {
    nock_array_release(merger->state);
    merger->state = NULL;
}

static void drop_index(nock_merger *merger) {
    nock_hash_table_clear(&merger->table);
    merger->indexed = 0;
}

void nock_merger_reset(nock_merger *merger) {
    drop_state(merger);
    drop_index(merger);
    drop(&merger->adopted);
    drop(&merger->last);
    nock_builder_reset(merger->entries);
    merger->count = merger->added = 0;
}

void nock_merger_release(nock_merger *merger) {
    if (!merger) return;
    nock_merger_reset(merger);
    nock_builder_release(merger->entries);
    nock_vector_free(&merger->map);
    nock_vector_free(&merger->fresh);
    nock_free(merger);
}

int64_t nock_merger_count(const nock_merger *merger) { return merger->count; }
int64_t nock_merger_added(const nock_merger *merger) { return merger->added; }
const nock_hash_table *nock_merger_table(const nock_merger *merger) { return &merger->table; }

const nock_array *nock_merger_view(nock_merger *merger) {
    return merger->adopted ? merger->adopted : nock_builder_view(merger->entries);
}

const nock_array *nock_merger_values(nock_merger *merger, nock_error *err) {
    if (err->code) return NULL;
    if (!merger->state)
        merger->state = merger->adopted ? nock_array_slice(merger->adopted, 0, merger->count, err)
                                        : nock_builder_snapshot(merger->entries, err);
    return merger->state;
}

static void adopt(nock_merger *merger, const nock_array *values) {
    nock_array_retain(values);
    drop_state(merger);
    drop(&merger->adopted);
    merger->adopted = values;
    merger->count = values->length;
}

/* Brings every entry into the builder, before more are added there. */
static bool own_entries(nock_merger *merger, nock_error *err) {
    int64_t owned = merger->entries->head.length;
    drop_state(merger);
    if (merger->adopted && !nock_builder_append_range(merger->entries, merger->adopted, owned,
                                                      merger->count - owned, err))
        return false;
    drop(&merger->adopted);
    return true;
}

bool nock_merger_extend(nock_merger *merger, const nock_array *values, nock_error *err) {
    if (err->code) return false;
    if (!merger->count) {
        adopt(merger, values);
    } else if (values->length) {
        if (!own_entries(merger, err) ||
            !nock_builder_append_range(merger->entries, values, 0, values->length, err))
            return false;
        merger->count += values->length;
    }
    return true;
}

bool nock_leaf_bytes(const nock_array *array, int64_t i, nock_bytes *bytes) {
    if (!(array = nock_array_resolve(array, &i))) return false;
    if (array->type->layout == NOCK_LAYOUT_BITS)
        *bytes =
            (nock_bytes){&"\0\1"[nock_bitmap_get(array->buffers[1].data, array->offset + i)], 1};
    else
        *bytes = nock_bytes_at(array, i);
    return true;
}

/* A value to look up: a slot, or else bytes. */
typedef struct probe {
    const nock_array *array;
    int64_t slot;
    nock_bytes bytes;
    nock_key key;
} probe;

static probe probe_slot(const nock_merger *merger, const nock_array *array, int64_t slot) {
    probe value = {array, slot, {NULL, 0}, {0, 0, NOCK_KEY_NULL}};
    if (!merger->by_bytes)
        value.key = (nock_key){nock_slot_hash(array, slot), 0, NOCK_KEY_HASH};
    else if (nock_leaf_bytes(array, slot, &value.bytes))
        value.key = nock_bytes_key(value.bytes);
    return value;
}

/* The position of a value, or -1. Positions past the count are fresh slots of the probe's array. */
static int64_t find(nock_merger *merger, const nock_array *entries, const probe *value) {
    uint64_t at = nock_hash_table_home(&merger->table, value->key);
    for (int64_t found; (found = nock_hash_table_next(&merger->table, value->key, &at)) >= 0;) {
        if (value->key.kind != NOCK_KEY_HASH) return found;
        bool fresh = found >= merger->count;
        const nock_array *array = fresh ? value->array : entries;
        int64_t slot = fresh ? NOCK_ITEMS(int64_t, merger->fresh)[found - merger->count] : found;
        nock_bytes bytes;
        if (merger->by_bytes
                ? nock_leaf_bytes(array, slot, &bytes) && nock_bytes_equal(bytes, value->bytes)
                : nock_slots_same(array, slot, value->array, value->slot))
            return found;
    }
    return -1;
}

static bool index_entries(nock_merger *merger, const nock_array *entries, nock_error *err) {
    for (; merger->indexed < merger->count; merger->indexed++) {
        probe value = probe_slot(merger, entries, merger->indexed);
        if (find(merger, entries, &value) < 0 &&
            !nock_hash_table_add(&merger->table, value.key, merger->indexed, err))
            return false;
    }
    return true;
}

int64_t nock_merger_intern(nock_merger *merger, const nock_array *values, nock_bytes bytes,
                           nock_error *err) {
    const nock_array *entries = nock_merger_view(merger);
    if (!index_entries(merger, entries, err)) return -1;
    probe value =
        values ? probe_slot(merger, values, 0) : (probe){NULL, 0, bytes, nock_bytes_key(bytes)};
    int64_t position = find(merger, entries, &value);
    if (position >= 0) return position <= merger->most ? position : -1;
    position = merger->count;
    if (position > merger->most || !own_entries(merger, err)) return -1;
    int64_t size = nock_builder_size(merger->entries);
    bool done = values ? nock_builder_append_range(merger->entries, values, 0, 1, err)
                       : nock_put_value(merger->entries, bytes, err);
    if (!done || !nock_hash_table_add(&merger->table, value.key, position, err)) {
        nock_builder_undo(merger->entries, position);
        return -1;
    }
    merger->added += nock_builder_size(merger->entries) - size;
    merger->indexed = ++merger->count;
    return position;
}

void nock_merger_truncate(nock_merger *merger, int64_t count) {
    const nock_array *entries = nock_merger_view(merger);
    for (; merger->indexed > count; merger->indexed--)
        nock_hash_table_remove(&merger->table, probe_slot(merger, entries, merger->indexed - 1).key,
                               merger->indexed - 1);
    drop_state(merger);
    drop(&merger->last);
    if (merger->entries->head.length >= count) {
        nock_builder_undo(merger->entries, count);
        drop(&merger->adopted);
    }
    merger->count = count;
}

/* Fills the map from slot `start` on, listing new values as fresh and entering them in the table
 * at the positions that they would get. */
static nock_merge map_entries(nock_merger *merger, const nock_array *values, int64_t start,
                              nock_error *err) {
    const nock_array *entries = nock_merger_view(merger);
    int64_t *map = NOCK_ITEMS(int64_t, merger->map), next = merger->count;
    if (!index_entries(merger, entries, err)) return NOCK_MERGE_FAILED;
    for (int64_t i = start; i < values->length; i++) {
        probe value = probe_slot(merger, values, i);
        int64_t position = find(merger, entries, &value), before = i ? map[i - 1] : -1;
        bool fresh = position < 0;
        map[i] = fresh ? next++ : position;
        if (map[i] > merger->most) return NOCK_MERGE_OVERFLOWS;
        if (merger->ordered && (fresh ? map[i] != before + 1 : map[i] < before))
            return NOCK_MERGE_DISORDERS;
        if (fresh && (!nock_vector_append(&merger->fresh, &i, sizeof i, err) ||
                      !nock_hash_table_add(&merger->table, value.key, map[i], err)))
            return NOCK_MERGE_FAILED;
    }
    return NOCK_MERGE_DONE;
}

static nock_merge add_fresh(nock_merger *merger, const nock_array *values, nock_error *err) {
    int64_t count = NOCK_ITEM_COUNT(int64_t, merger->fresh);
    if (!count) return NOCK_MERGE_DONE;
    if (own_entries(merger, err)) {
        int64_t size = nock_builder_size(merger->entries);
        if (nock_builder_gather(merger->entries, values, NOCK_ITEMS(int64_t, merger->fresh), count,
                                err)) {
            merger->added += nock_builder_size(merger->entries) - size;
            merger->indexed = merger->count += count;
            return NOCK_MERGE_DONE;
        }
    }
    if (err->code == NOCK_NO_MEMORY) return NOCK_MERGE_FAILED;
    /* The values' own offsets ran out, or dictionaries within them do not merge. */
    nock_merge outcome = err->code == NOCK_LIMIT ? NOCK_MERGE_OVERFLOWS : NOCK_MERGE_DISORDERS;
    nock_error_clear(err);
    return outcome;
}

/* The first `known` slots of `values` are mapped already, to themselves if the map is empty. */
static nock_merge merge_from(nock_merger *merger, const nock_array *values, int64_t known,
                             nock_error *err) {
    if (!merger->map.size) {
        int64_t shared = nock_min(merger->count, values->length);
        if (known < shared)
            known += nock_equal_prefix(values, known, nock_merger_view(merger), known,
                                       shared - known, NOCK_EQUAL_EXACT);
        if (known == values->length) return NOCK_MERGE_DONE;
        if (known == merger->count) {
            adopt(merger, values);
            return NOCK_MERGE_DONE;
        }
    }
    int64_t mapped = NOCK_ITEM_COUNT(int64_t, merger->map);
    if (!nock_vector_extend(&merger->map, nock_product(values->length - mapped, 8), err))
        return NOCK_MERGE_FAILED;
    for (int64_t i = mapped; i < known; i++) NOCK_ITEMS(int64_t, merger->map)[i] = i;
    merger->fresh.size = 0;
    nock_merge outcome = map_entries(merger, values, known, err);
    if (outcome == NOCK_MERGE_DONE) outcome = add_fresh(merger, values, err);
    if (outcome != NOCK_MERGE_DONE && merger->fresh.size) drop_index(merger);
    return outcome;
}

nock_merge nock_merger_merge(nock_merger *merger, const nock_array *values, const int64_t **map,
                             nock_error *err) {
    if (err->code) return NOCK_MERGE_FAILED;
    if (values != merger->last) {
        bool continues = merger->last && nock_array_starts_with(values, merger->last);
        if (!continues) merger->map.size = 0;
        nock_merge outcome = merge_from(merger, values, continues ? merger->last->length : 0, err);
        drop(&merger->last);
        if (outcome != NOCK_MERGE_DONE) return outcome;
        merger->last = nock_array_retain(values);
    }
    *map = merger->map.size ? NOCK_ITEMS(int64_t, merger->map) : NULL;
    return NOCK_MERGE_DONE;
}
