/* The way leads from the root down, with one loop for each node that has nulls or is a list.
 *
 * A level is *open* while no null or empty list has ended its way. Open levels have the greatest
 * definition level all along, and stand for the slots in `values`, in order. So a node without
 * nulls costs nothing. */
#include "parquet/write/levels.h"

#include "array/offsets.h"
#include "array/slots.h"
#include "parquet/write/scratch.h"

static uint32_t *filled(nock_allocation **scratch, int64_t count, uint32_t level, nock_error *err) {
    uint32_t *levels = nock_scratch_room(scratch, count + 64, sizeof *levels, err);
    for (int64_t i = 0; levels && i < count; i += 16)
        for (int k = 0; k < 16; k++) levels[i + k] = level;
    return levels;
}

static void swap(nock_allocation *pair[2]) {
    nock_allocation *first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* For a range of slots that stand for all the levels, each of which it sets. Returns how many are
 * valid. */
static int64_t close_range(const nock_shredder *shredder, uint32_t level, int64_t *kept) {
    const nock_picks picks = shredder->values;
    uint32_t *definition = shredder->definition, fours[16][4];
    for (int i = 0; i < 64; i++)
        fours[i / 4][i % 4] = i / 4 >> i % 4 & 1 ? shredder->greatest : level;
    int64_t *next = kept;
    for (int64_t at = 0; at < picks.count; at += 64) {
        uint64_t valid =
            nock_valid_word(picks.array, picks.start + at, nock_min(64, picks.count - at));
        for (int i = 0; i < 64; i += 4)
            memcpy(definition + at + i, fours[valid >> i & 15], sizeof *fours);
        for (; valid; valid &= valid - 1) *next++ = picks.start + at + nock_trailing_zeros(valid);
    }
    return next - kept;
}

/* The same for any slots, and where some levels are closed already. */
static int64_t close_scattered(const nock_shredder *shredder, uint32_t level, int64_t *kept) {
    const nock_picks picks = shredder->values;
    const uint8_t *validity = picks.array->validity;
    uint32_t *definition = shredder->definition, open = shredder->greatest;
    int64_t count = 0, offset = picks.array->offset;
    for (int64_t i = 0; i < picks.count; definition++) {
        int64_t slot = nock_picked_slot(&picks, i);
        uint32_t is_open = *definition == open;
        uint32_t is_valid = validity && nock_bitmap_get(validity, offset + slot);
        *definition -= (open - level) * (is_open & ~is_valid);
        kept[count] = slot;
        count += is_open & is_valid;
        i += is_open;
    }
    return count;
}

static bool close_nulls(nock_shredder *shredder, const nock_parquet_node *node, nock_error *err) {
    nock_picks *picks = &shredder->values;
    const nock_array *array = picks->array;
    if (!picks->count || (!array->validity && array->type->id != NOCK_NULL)) return true;
    if (!shredder->definition)
        shredder->definition =
            filled(shredder->definitions, shredder->count, shredder->greatest, err);
    int64_t *kept = nock_scratch_room(&shredder->slots[1], picks->count, sizeof *kept, err);
    if (!kept) return false;
    uint32_t level = (uint32_t)node->definition_level - 1;
    bool is_range = !picks->slots && picks->count == shredder->count && array->validity;
    int64_t count = (is_range ? close_range : close_scattered)(shredder, level, kept);
    if (count == picks->count) return true;
    if (!node->is_optional)
        return nock_fail(err, NOCK_NULL_NOT_ALLOWED, "a null in a non-nullable field");
    swap(shredder->slots);
    *picks = (nock_picks){.array = array, .count = count, .slots = kept};
    return true;
}

/* The elements of the picked lists. They are a range unless a list that is left out has some. */
static bool pick_elements(nock_shredder *shredder, nock_picks *elements, nock_error *err) {
    const nock_picks *lists = &shredder->values;
    const nock_array *array = lists->array;
    *elements = (nock_picks){.array = array->children[0]};
    if (!lists->count) return true;
    int64_t first = nock_picked_slot(lists, 0), last = nock_picked_slot(lists, lists->count - 1);
    nock_extent covered = nock_range_covers(array, first, last - first + 1);
    elements->start = covered.start;
    elements->count = lists->slots ? 0 : covered.count;
    for (int64_t i = 0; lists->slots && i < lists->count; i++)
        elements->count += nock_list_at(array, lists->slots[i]).count;
    if (elements->count > shredder->most - shredder->count) {
        shredder->count = nock_sum(shredder->count, elements->count);
        return false;
    }
    if (elements->count == covered.count) return true;
    int64_t *next = nock_scratch_room(&shredder->slots[1], elements->count, sizeof *next, err);
    elements->slots = next;
    for (int64_t i = 0; next && i < lists->count; i++) {
        nock_extent list = nock_list_at(array, nock_picked_slot(lists, i));
        for (int64_t k = 0; k < list.count; k++) *next++ = list.start + k;
    }
    swap(shredder->slots);
    return !err->code;
}

/* Sets the first level of each list, and returns the new count. `width` is that of the offsets. */
NOCK_INLINE int64_t spread(const nock_shredder *shredder, uint32_t empty, uint32_t *definition,
                           uint32_t *repetition, int width) {
    const nock_picks lists = shredder->values;
    const uint8_t *offsets = nock_slot(lists.array, 0);
    const uint32_t *old_definition = shredder->definition, *old_repetition = shredder->repetition;
    uint32_t open = shredder->greatest;
    int64_t at = 0, i = 0;
    /* A closed level looks at the next list too, so that nothing here branches. */
    for (int64_t list = 0; list < lists.count; i++) {
        uint32_t old = old_definition ? old_definition[i] : open, is_open = old == open;
        int64_t slot = nock_picked_slot(&lists, list);
        int64_t size =
            nock_load_offset(offsets, width, slot + 1) - nock_load_offset(offsets, width, slot);
        repetition[at] = old_repetition ? old_repetition[i] : 0;
        definition[at] = old - (open - empty) * (is_open & !size);
        at += 1 + ((size - (size != 0)) & -(int64_t)is_open);
        list += is_open;
    }
    for (; old_definition && i < shredder->count; i++, at++) {
        repetition[at] = old_repetition ? old_repetition[i] : 0;
        definition[at] = old_definition[i];
    }
    return at;
}

static bool enter_list(nock_shredder *shredder, const nock_parquet_node *node, nock_error *err) {
    nock_picks elements;
    if (!pick_elements(shredder, &elements, err)) return false;
    int64_t most = shredder->count + elements.count;
    uint32_t empty = (uint32_t)node->definition_level;
    uint32_t *definition = filled(&shredder->definitions[1], most, shredder->greatest, err);
    uint32_t *repetition =
        filled(&shredder->repetitions[1], most, (uint32_t)node->children->repetition_level, err);
    if (!definition || !repetition) return false;
    shredder->count = node->plain->width == 4 ? spread(shredder, empty, definition, repetition, 4)
                                              : spread(shredder, empty, definition, repetition, 8);
    shredder->definition = definition;
    shredder->repetition = repetition;
    shredder->values = elements;
    swap(shredder->definitions);
    swap(shredder->repetitions);
    return true;
}

static bool enter_dictionary(nock_shredder *shredder, nock_error *err) {
    const nock_picks picks = shredder->values;
    int64_t *entries = nock_scratch_room(&shredder->slots[1], picks.count, sizeof *entries, err);
    if (!entries) return false;
    const uint8_t *indices = nock_slot(picks.array, 0);
    for (int64_t i = 0; i < picks.count; i++)
        entries[i] = nock_load_int32(indices, nock_picked_slot(&picks, i));
    swap(shredder->slots);
    shredder->values =
        (nock_picks){.array = picks.array->dictionary, .count = picks.count, .slots = entries};
    return true;
}

/* Leaves the slots of `node` that are not null in `values`. */
static bool descend_to(nock_shredder *shredder, const nock_parquet_node *node, nock_error *err) {
    const nock_parquet_node *parent = node->parent;
    if (!parent) return true;
    if (!descend_to(shredder, parent, err)) return false;
    if (parent->kind != NOCK_PARQUET_NODE_LIST)
        shredder->values.array = shredder->values.array->children[node - parent->children];
    else if (!enter_list(shredder, parent, err))
        return false;
    return close_nulls(shredder, node, err);
}

bool nock_shred(nock_shredder *shredder, const nock_parquet_node *leaf, const nock_array *rows,
                nock_extent range, int64_t most, nock_error *err) {
    shredder->count = range.count;
    shredder->definition = shredder->repetition = NULL;
    shredder->values = (nock_picks){.array = rows, .start = range.start, .count = range.count};
    shredder->greatest = (uint32_t)leaf->definition_level;
    shredder->most = most;
    if (!descend_to(shredder, leaf, err)) return false;
    return !leaf->plain->values ||
           (enter_dictionary(shredder, err) && close_nulls(shredder, leaf, err));
}

void nock_shredder_free(nock_shredder *shredder) {
    for (int i = 0; i < 2; i++) {
        nock_allocation_release(shredder->definitions[i]);
        nock_allocation_release(shredder->repetitions[i]);
        nock_allocation_release(shredder->slots[i]);
    }
}
