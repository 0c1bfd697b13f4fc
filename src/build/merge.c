/* Merging dictionaries into those of a builder. Entries are themselves copied into a builder, so
 * this recurses where they hold dictionaries of their own. */
#include "build/merge.h"
#include "build/core/put.h"
#include "build/core/views.h"

static void adopt(nock_merger *merger, const nock_array *values) {
    nock_array_retain(values);
    nock_merger_drop_state(merger);
    nock_drop_array(&merger->adopted);
    merger->adopted = values;
    merger->count = values->length;
}

bool nock_merger_copy(nock_merger *merger, const nock_array *values, const int64_t *rows,
                      int64_t start, int64_t count, nock_error *err) {
    nock_builder *entries = merger->entries;
    int64_t length = entries->head.length;
    if (nock_builder_prepare(entries, values, err) &&
        (rows ? nock_builder_make_room(entries, count, err) &&
                    nock_put_rows(entries, values, rows, count, err)
              : nock_put_range(entries, values, start, count, err)))
        return true;
    nock_builder_undo(entries, length);
    return false;
}

bool nock_merger_own_entries(nock_merger *merger, nock_error *err) {
    int64_t owned = merger->entries->head.length;
    nock_merger_drop_state(merger);
    if (merger->adopted &&
        !nock_merger_copy(merger, merger->adopted, NULL, owned, merger->count - owned, err))
        return false;
    nock_drop_array(&merger->adopted);
    return true;
}

bool nock_merger_extend(nock_merger *merger, const nock_array *values, nock_error *err) {
    if (err->code) return false;
    if (!merger->count) {
        adopt(merger, values);
    } else if (values->length) {
        if (!nock_merger_own_entries(merger, err) ||
            !nock_merger_copy(merger, values, NULL, 0, values->length, err))
            return false;
        merger->count += values->length;
    }
    return true;
}

int64_t nock_merger_find(nock_merger *merger, const nock_array *entries, const nock_lookup *value) {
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

bool nock_merger_index(nock_merger *merger, const nock_array *entries, nock_error *err) {
    for (; merger->indexed < merger->count; merger->indexed++) {
        nock_lookup value = nock_slot_lookup(merger, entries, merger->indexed);
        if (nock_merger_find(merger, entries, &value) < 0 &&
            !nock_hash_table_add(&merger->table, value.key, merger->indexed, err))
            return false;
    }
    return true;
}

/* Fills the map from slot `start` on, listing new values as fresh and entering them in the table
 * at the positions that they would get. */
static nock_merge map_entries(nock_merger *merger, const nock_array *values, int64_t start,
                              nock_error *err) {
    const nock_array *entries = nock_merger_peek(merger);
    int64_t *map = NOCK_ITEMS(int64_t, merger->map), next = merger->count;
    if (!nock_merger_index(merger, entries, err)) return NOCK_MERGE_FAILED;
    for (int64_t i = start; i < values->length; i++) {
        nock_lookup value = nock_slot_lookup(merger, values, i);
        int64_t position = nock_merger_find(merger, entries, &value), before = i ? map[i - 1] : -1;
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
    if (nock_merger_own_entries(merger, err)) {
        int64_t size = nock_builder_size(merger->entries, false);
        if (nock_merger_copy(merger, values, NOCK_ITEMS(int64_t, merger->fresh), 0, count, err)) {
            merger->added += nock_builder_size(merger->entries, false) - size;
            merger->indexed = merger->count += count;
            return NOCK_MERGE_DONE;
        }
    }
    if (err->code == NOCK_NO_MEMORY) return NOCK_MERGE_FAILED;
    /* The offsets of the entries overflowed, or dictionaries within them do not merge. */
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
            known += nock_equal_prefix(values, known, nock_merger_peek(merger), known,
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
    if (outcome != NOCK_MERGE_DONE && merger->fresh.size) nock_merger_drop_index(merger);
    return outcome;
}

nock_merge nock_merger_merge(nock_merger *merger, const nock_array *values, const int64_t **map,
                             nock_error *err) {
    if (err->code) return NOCK_MERGE_FAILED;
    if (values != merger->last) {
        bool continues = merger->last && nock_array_starts_with(values, merger->last);
        if (!continues) merger->map.size = 0;
        nock_merge outcome = merge_from(merger, values, continues ? merger->last->length : 0, err);
        nock_drop_array(&merger->last);
        if (outcome != NOCK_MERGE_DONE) return outcome;
        merger->last = nock_array_retain(values);
    }
    *map = merger->map.size ? NOCK_ITEMS(int64_t, merger->map) : NULL;
    return NOCK_MERGE_DONE;
}

void nock_builder_mark_growth(nock_builder *builder, int64_t entries, int64_t row,
                              nock_error *err) {
    nock_growth_mark now = {builder->head.length, row, entries};
    if (nock_merger_count(builder->dictionary.merger) > entries)
        nock_vector_append(&builder->dictionary.marks, &now, sizeof now, err);
}

bool nock_builder_fail_full(nock_builder *builder, nock_error *err) {
    return nock_builder_fail(
        builder, err, NOCK_DICTIONARY_FULL,
        "the dictionary outgrows %s; use a wider index type, or a large type for its values",
        nock_type_brief(builder->type).text);
}

bool nock_builder_merge(nock_builder *builder, const nock_array *values, nock_error *err) {
    nock_dictionary_state *state = &builder->dictionary;
    nock_builder_tree *tree = builder->tree;
    int64_t entries = nock_merger_count(state->merger), added = nock_merger_added(state->merger);
    if (!nock_vector_reserve(&state->marks, sizeof(nock_growth_mark), err)) return false;
    switch (nock_merger_merge(state->merger, values, &state->map, err)) {
    case NOCK_MERGE_DONE: break;
    case NOCK_MERGE_FAILED: return false;
    case NOCK_MERGE_OVERFLOWS: return nock_builder_fail_full(builder, err);
    case NOCK_MERGE_DISORDERS:
        return nock_builder_fail(
            builder, err, NOCK_DICTIONARY_ORDER,
            "ordered dictionaries merge only if shared entries are in the same "
            "order and new ones come last; give each of them all the entries, "
            "in the same order");
    }
    nock_builder_mark_growth(builder, entries, tree->root->head.length, err);
    added = nock_merger_added(state->merger) - added;
    tree->merged += added;
    return !added || tree->merged <= tree->limit || nock_builder_fail_limit(builder, err);
}

bool nock_builder_prepare(nock_builder *builder, const nock_array *source, nock_error *err) {
    const uint32_t concerned = 1U << NOCK_LAYOUT_DICTIONARY | 1U << NOCK_LAYOUT_VIEW;
    const nock_type *type = builder->type;
    if (!(type->layouts & concerned)) return true;
    if (type->values) return nock_builder_merge(builder, source->dictionary, err);
    if (type->layout == NOCK_LAYOUT_VIEW) return nock_prepare_views(builder, source, err);
    for (int64_t i = 0; i < type->field_count; i++)
        if (type->fields[i].type->layouts & concerned &&
            !nock_builder_prepare(&builder->children[i], source->children[i], err))
            return false;
    return true;
}
