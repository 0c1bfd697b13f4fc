/* Each leaf below a struct or list has its own layer for that node. The batch gets the first
 * leaf's, and the others must agree with it. A batch shares the buffers of the pieces, but for the
 * bitmap and offsets of a struct or list that starts within its piece. */
#include "parquet/read/assemble.h"

#include "array/offsets.h"
#include "build/dictionary.h"
#include "check/validate.h"
#include "simd/kernels.h"
#include "type/leaf.h"

typedef struct assembly {
    nock_parquet_leaf *leaves;
    nock_arena *arena;
    nock_error *err;
} assembly;

static int64_t offset_at(const nock_parquet_layer *list, int64_t i) {
    return nock_load_int32(list->offsets.data, list->taken + i);
}

static uint64_t valid_word(const nock_parquet_layer *layer, int64_t i, int64_t count) {
    if (!layer->null_count) return nock_low_bits(count);
    return nock_bitmap_word(layer->validity.data, layer->taken + i, count);
}

/* The entries that the index type which users see can count, if the piece has more; otherwise 0.
 * A batch then has only the entries that its rows use. */
static int64_t entry_limit(const nock_parquet_leaf *leaf) {
    const nock_type *type = leaf->node->type;
    if (!leaf->entries || !type->values) return 0;
    int64_t most = nock_integer_most(type->index_id);
    return leaf->entries->length - 1 > most ? most + 1 : 0;
}

/* The next rows of the piece that use no more than `entries` entries, and at least one. */
static int64_t rows_within(const nock_parquet_leaf *leaf, int64_t entries, nock_error *err) {
    const nock_parquet_layer *top = leaf->nesting.layers, *layer = top + leaf->nesting.count - 1;
    uint8_t *seen = nock_alloc_zeroed(nock_bitmap_size(leaf->entries->length), 1, err);
    int64_t count = 0;
    for (; seen && layer->taken + count < layer->length; count++) {
        int64_t entry = nock_load_int32(leaf->values.slots.data, layer->taken + count);
        if (!valid_word(layer, count, 1) || nock_bitmap_get(seen, entry)) continue;
        if (!entries--) break;
        nock_bitmap_set(seen, entry, true);
    }
    nock_free(seen);
    while (layer != top) {
        if ((--layer)->node->kind != NOCK_PARQUET_NODE_LIST) continue;
        int64_t end = offset_at(layer, 0) + count;
        for (count = 0; layer->taken + count < layer->length && offset_at(layer, count + 1) <= end;)
            count++;
    }
    return nock_max(count, 1);
}

static nock_array *share_leaf(const assembly *self, nock_parquet_leaf *leaf, int64_t count) {
    nock_parquet_layer *layer = &leaf->nesting.layers[leaf->nesting.count - 1];
    nock_array *array = nock_parquet_values_share(&leaf->values, self->arena, self->err);
    if (!array) return NULL;
    if (layer->null_count && array->type->id != NOCK_NULL)
        array->buffers[0] = nock_parquet_buffer_share(
            &layer->validity, nock_bitmap_size(layer->length), self->arena, self->err);
    nock_array_set_nulls(array, array->type->id == NOCK_NULL ? 0 : layer->null_count);
    array->offset = layer->taken;
    array->length = count;
    if (count < layer->length || array->type->id == NOCK_NULL) nock_array_count_nulls(array);
    layer->taken += count;
    if (!leaf->entries) return array;
    array->dictionary = leaf->entries;
    return nock_arena_hold(self->arena, &leaf->entries->arena->owner, self->err) ? array : NULL;
}

static nock_array *take_leaf(const assembly *self, nock_parquet_leaf *leaf, int64_t count) {
    if (!entry_limit(leaf)) return share_leaf(self, leaf, count);
    assembly apart = {.arena = nock_arena_new(nock_arena_room(1, 3), self->err), .err = self->err};
    const nock_array *whole = apart.arena ? share_leaf(&apart, leaf, count) : NULL;
    nock_array *pruned = whole ? nock_dictionary_prune(whole, self->err) : NULL;
    nock_arena_drop(apart.arena);
    return pruned && nock_arena_adopt(self->arena, &pruned->arena->owner, self->err) ? pruned
                                                                                     : NULL;
}

static bool layers_agree(const nock_parquet_layer *a, const nock_parquet_layer *b, int64_t count) {
    for (int64_t i = 0; i < count && (a->null_count || b->null_count); i += 64)
        if (valid_word(a, i, nock_min(64, count - i)) != valid_word(b, i, nock_min(64, count - i)))
            return false;
    if (a->node->kind != NOCK_PARQUET_NODE_LIST) return true;
    nock_slots offsets = {.values = a->offsets.data + 4 * a->taken, .count = count + 1, .width = 4};
    uint64_t shift = (uint64_t)(offset_at(a, 0) - offset_at(b, 0));
    return nock_simd()->find_unequal(&offsets, b->offsets.data + 4 * b->taken, shift) > count;
}

static bool set_validity(const assembly *self, const nock_parquet_layer *layer, nock_array *array) {
    int64_t size = nock_bitmap_size(array->length);
    if (!layer->null_count || !size) return true;
    if (layer->taken) {
        uint8_t *bits = nock_arena_alloc(self->arena, size, self->err);
        if (!bits) return false;
        bits[size - 1] = 0;
        nock_bitmap_copy(bits, 0, layer->validity.data, layer->taken, array->length);
        array->buffers[0] = (nock_buffer){bits, size};
    } else {
        array->buffers[0] =
            nock_parquet_buffer_share(&layer->validity, size, self->arena, self->err);
    }
    nock_array_count_nulls(array);
    return !self->err->code;
}

static bool set_offsets(const assembly *self, const nock_parquet_layer *list, nock_array *array) {
    int64_t count = array->length + 1;
    if (!list->taken) {
        array->buffers[1] =
            nock_parquet_buffer_share(&list->offsets, 4 * count, self->arena, self->err);
        return !self->err->code;
    }
    uint8_t *offsets = nock_arena_alloc(self->arena, 4 * count, self->err);
    if (!offsets) return false;
    nock_rebase_offsets(offsets, 4, list->offsets.data + 4 * list->taken, 4, count,
                        -offset_at(list, 0));
    array->buffers[1] = (nock_buffer){offsets, 4 * count};
    return true;
}

/* Gives a struct or list its own buffers, from the layers at `depth`. */
static bool take_layers(const assembly *self, const nock_parquet_node *node, int64_t depth,
                        nock_array *array) {
    nock_parquet_leaf *leaves = self->leaves + node->first_leaf;
    bool is_list = node->kind == NOCK_PARQUET_NODE_LIST;
    if (!node->leaf_count)
        return !is_list || nock_fail(self->err, NOCK_UNSUPPORTED, "its lists hold no column");
    nock_parquet_layer *first = &leaves->nesting.layers[depth];
    for (int64_t i = 1; i < node->leaf_count; i++) {
        nock_parquet_layer *other = &leaves[i].nesting.layers[depth];
        if (!layers_agree(first, other, array->length))
            return nock_fail(self->err, NOCK_INVALID,
                             "the columns within it disagree on its nulls or its lengths");
        other->taken += array->length;
    }
    if (!set_validity(self, first, array) || (is_list && !set_offsets(self, first, array)))
        return false;
    first->taken += array->length;
    return true;
}

static nock_array *take(const assembly *self, const nock_parquet_node *node, int64_t depth,
                        int64_t count, const nock_path *parent) {
    const nock_path path = {parent, node->field};
    if (node->kind == NOCK_PARQUET_NODE_LEAF)
        return take_leaf(self, &self->leaves[node->first_leaf], count);
    nock_array *array = nock_node_create(self->arena, node->plain, count, self->err);
    if (!array || !take_layers(self, node, depth, array)) {
        nock_error_locate(self->err, &path, -1);
        return NULL;
    }
    if (node->kind == NOCK_PARQUET_NODE_LIST) count = nock_offset_at(array, count);
    for (int64_t i = 0; i < node->child_count; i++) {
        array->children[i] = take(self, &node->children[i], depth + 1, count, &path);
        if (!array->children[i]) return NULL;
    }
    /* Some writers let the keys of a map be null, which Arrow does not. */
    return array->type->id != NOCK_MAP || nock_check_slots(array, &path, self->err) ? array : NULL;
}

static bool check_column(const nock_parquet_reader *reader, const nock_array *column,
                         const nock_field *field, nock_error *err) {
    const nock_path path = {NULL, field};
    if (reader->validation == NOCK_VALIDATE_TRUSTED) return true;
    return (!nock_may_expand(column->type) ||
            nock_check_expansion(column, &reader->limits, &path, err)) &&
           (reader->validation != NOCK_VALIDATE_STRICT || nock_check_strict(column, &path, err));
}

/* Each column has its own arena, so that keeping one does not keep the others. */
static bool add_column(const nock_parquet_reader *reader, nock_parquet_leaf *leaves, int64_t i,
                       nock_batch *batch, nock_error *err) {
    const nock_parquet_node *node = &reader->selected->root.children[i];
    int64_t nodes = node->plain->node_count;
    assembly self = {leaves, nock_arena_new(nock_arena_room(nodes, 1 + 3 * nodes), err), err};
    if (!self.arena || !nock_arena_adopt(batch->rows.arena, &self.arena->owner, err) ||
        !nock_arena_hold(self.arena, &node->plain->owner, err))
        return false;
    const nock_array *column = take(&self, node, 0, batch->rows.length, NULL);
    batch->rows.children[i] = column;
    return column && !err->code && check_column(reader, column, node->field, err);
}

nock_batch *nock_parquet_assemble(const nock_parquet_reader *reader, nock_parquet_leaf *leaves,
                                  int64_t most, nock_error *err) {
    const nock_parquet_schema *schema = reader->selected;
    int64_t columns = schema->root.child_count;
    for (int64_t i = 0; i < schema->leaf_count; i++) {
        int64_t entries = entry_limit(&leaves[i]);
        most = nock_min(most, entries ? rows_within(&leaves[i], entries, err)
                                      : nock_parquet_leaf_rows_left(&leaves[i]));
    }
    nock_batch *batch = nock_batch_new(schema->plain, most, nock_arena_room(0, columns), err);
    for (int64_t i = 0; i < columns && !err->code; i++) add_column(reader, leaves, i, batch, err);
    if (!columns && batch) nock_check_expansion(&batch->rows, &reader->limits, NULL, err);
    if (!err->code) return batch;
    nock_batch_release(batch);
    return NULL;
}
