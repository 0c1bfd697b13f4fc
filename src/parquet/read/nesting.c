/* Everything here works on a block's marks, 64 values at a time. The values that stand for a slot
 * of a node are marked, and so are those that reach the level at which it is not null. Its validity
 * is the second marks at the places of the first, and a list's offsets count its child's marks. */
#include "parquet/read/nesting.h"

#include "simd/kernels.h"

typedef struct block {
    const nock_parquet_levels *repetition, *definition;
    const nock_parquet_growth *growth;
    int64_t count, words;
    nock_parquet_marks slots; /* of the layer at hand */
    int64_t slot_count;
} block;

bool nock_parquet_nesting_init(nock_parquet_nesting *nesting, const nock_parquet_node *leaf,
                               nock_error *err) {
    int64_t count = 0;
    for (const nock_parquet_node *node = leaf; node->parent; node = node->parent) count++;
    nesting->layers = nock_alloc_zeroed(count, sizeof *nesting->layers, err);
    if (!nesting->layers) return false;
    for (nesting->count = count; count; leaf = leaf->parent) nesting->layers[--count].node = leaf;
    return true;
}

/* Marks the layer's slots that are not null, and returns how many they are. The marks are not set
 * if that is all of them. */
static int64_t mark_valid(const nock_parquet_node *node, const block *from,
                          nock_parquet_marks *valid) {
    if (node->definition_level <= nock_max(node->slot_level, from->definition->least))
        return from->slot_count;
    if (from->slot_count == from->count) {
        nock_parquet_mark_at_least(from->definition, node->definition_level, valid);
    } else {
        nock_parquet_marks defined;
        nock_parquet_mark_at_least(from->definition, node->definition_level, &defined);
        nock_simd()->keep_marks(defined.words, from->slots.words, from->words, valid->words);
    }
    return nock_parquet_marks_count(valid, from->slot_count);
}

static bool add_validity(nock_parquet_layer *layer, const nock_parquet_leaf_slots *added,
                         const nock_parquet_growth *growth, nock_error *err) {
    int64_t nulls = added->count - added->present, length = layer->length;
    if (!nulls && !layer->null_count) return true;
    int64_t size = nock_bitmap_size(length + added->count);
    int64_t used = layer->null_count ? nock_bitmap_size(length) : 0;
    if (!nock_parquet_buffer_reserve(&layer->validity, size, used, growth, err)) return false;
    uint8_t *bits = layer->validity.data;
    memset(bits + used, 0, (size_t)(size - used));
    if (!layer->null_count) nock_bitmap_fill(bits, 0, length, true);
    if (nulls)
        nock_bitmap_copy(bits, length, (const uint8_t *)added->valid.words, 0, added->count);
    else
        nock_bitmap_fill(bits, length, added->count, true);
    layer->null_count += nulls;
    return true;
}

/* Whether every value that goes on with a list is an element of it, as the one before it was.
 * `reached` marks the values that start an element of this list or of one around it. */
static bool continues_only_open_lists(nock_parquet_layer *list, const block *from,
                                      const nock_parquet_marks *reached,
                                      const nock_parquet_marks *inside) {
    nock_parquet_marks outer;
    nock_parquet_mark_at_most(from->repetition, list->node->repetition_level, &outer);
    uint64_t stray = 0, carry = list->has_open_list;
    for (int64_t i = 0; i < from->words; i++) {
        uint64_t goes_on = reached->words[i] & ~outer.words[i];
        stray |= goes_on & ~(inside->words[i] & (inside->words[i] << 1 | carry));
        carry = inside->words[i] >> 63;
    }
    list->has_open_list = nock_bitmap_get((const uint8_t *)inside->words, from->count - 1);
    return !stray;
}

/* Writes where the block's lists start, and moves `from` on to the slots of their elements. */
static bool add_offsets(nock_parquet_layer *list, block *from, nock_error *err) {
    const nock_parquet_layer *child = list + 1;
    nock_parquet_marks inside, elements;
    nock_parquet_mark_at_least(from->definition, child->node->slot_level, &inside);
    nock_parquet_mark_at_most(from->repetition, child->node->repetition_level, &elements);

    if (!continues_only_open_lists(list, from, &elements, &inside))
        return nock_fail(err, NOCK_INVALID, "its levels go on with a list that has not begun");
    for (int64_t i = 0; i < from->words; i++) elements.words[i] &= inside.words[i];
    int64_t count = nock_parquet_marks_count(&elements, from->count);
    if (count > INT32_MAX - child->length)
        return nock_fail(err, NOCK_LIMIT, "one row has more list elements than a batch can count");
    if (!nock_parquet_buffer_reserve(&list->offsets, 4 * (list->length + from->slot_count + 1),
                                     4 * list->length, from->growth, err))
        return false;
    nock_simd()->count_before(from->slots.words, elements.words, from->words,
                              (uint32_t)child->length,
                              (uint32_t *)(void *)list->offsets.data + list->length);
    from->slots = elements;
    from->slot_count = count;
    return true;
}

bool nock_parquet_nesting_add(nock_parquet_nesting *nesting, const nock_parquet_levels *repetition,
                              const nock_parquet_levels *definition,
                              const nock_parquet_growth *growth, nock_parquet_leaf_slots *slots,
                              nock_error *err) {
    int64_t count = definition->count;
    block from = {repetition, definition, growth, count, .words = nock_parquet_word_count(count)};
    nock_parquet_mark_at_most(repetition, 0, &from.slots);
    from.slot_count = repetition->most ? nock_parquet_marks_count(&from.slots, count) : count;
    for (int64_t i = 0; i < nesting->count; i++) {
        nock_parquet_layer *layer = &nesting->layers[i];
        const nock_parquet_node *node = layer->node;
        /* Under a null parent a required node has filler, which for a dictionary is a null. */
        bool has_nulls = node->is_optional || node->plain->values;
        slots->count = from.slot_count;
        if (has_nulls || node->kind == NOCK_PARQUET_NODE_LEAF)
            slots->present = mark_valid(node, &from, &slots->valid);
        if ((has_nulls && !add_validity(layer, slots, growth, err)) ||
            (node->kind == NOCK_PARQUET_NODE_LIST && !add_offsets(layer, &from, err)))
            return false;
        layer->length += slots->count;
    }
    return true;
}

void nock_parquet_nesting_end_row(nock_parquet_nesting *nesting) {
    for (int64_t i = 0; i < nesting->count; i++) nesting->layers[i].has_open_list = false;
}

void nock_parquet_nesting_finish(nock_parquet_nesting *nesting) {
    for (nock_parquet_layer *layer = nesting->layers; layer->node->child_count; layer++)
        if (layer->node->kind == NOCK_PARQUET_NODE_LIST)
            nock_store_uint32(layer->offsets.data, layer->length, (uint32_t)layer[1].length);
}

int64_t nock_parquet_nesting_size(const nock_parquet_nesting *nesting) {
    int64_t size = 0;
    for (int64_t i = 0; i < nesting->count; i++) {
        const nock_parquet_layer *layer = &nesting->layers[i];
        size += layer->node->kind == NOCK_PARQUET_NODE_LIST ? 4 * layer->length : layer->length / 8;
    }
    return size;
}

void nock_parquet_nesting_clear(nock_parquet_nesting *nesting, nock_parquet_budget *budget) {
    for (int64_t i = 0; i < nesting->count; i++) {
        nock_parquet_layer *layer = &nesting->layers[i];
        layer->length = layer->null_count = layer->taken = 0;
        if (!budget) continue;
        nock_parquet_buffer_free(&layer->validity, budget);
        nock_parquet_buffer_free(&layer->offsets, budget);
    }
}
