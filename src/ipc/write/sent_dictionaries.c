#include "ipc/write/sent_dictionaries.h"

#include "build/canonical.h"
#include "check/validate.h"
#include "compare/equal.h"

#include <stdlib.h>

typedef nock_sent_dictionaries sent;
typedef nock_sent_dictionary slot;

static int by_depth(const void *left, const void *right) {
    const slot *a = *(slot *const *)left, *b = *(slot *const *)right;
    return a->type->depth != b->type->depth ? a->type->depth - b->type->depth : (a > b) - (a < b);
}

bool nock_sent_init(sent *self, const nock_type *row, nock_error *err) {
    self->row = row;
    if (!nock_dictionary_ids_collect(&self->ids, row, err) || !self->ids.count) return !err->code;
    self->slots = nock_alloc_zeroed(self->ids.count, sizeof(slot), err);
    self->inner_first = nock_alloc_zeroed(self->ids.count, sizeof(void *), err);
    if (!self->slots || !self->inner_first) return false;
    for (int64_t i = 0; i < self->ids.count; i++) {
        slot *each = self->inner_first[i] = &self->slots[i];
        each->type = nock_dictionary_type(&self->ids, i);
        each->merger = nock_merger_create(each->type, err);
    }
    qsort((void *)self->inner_first, (size_t)self->ids.count, sizeof(void *), by_depth);
    return !err->code;
}

void nock_sent_free(sent *self) {
    for (int64_t i = 0; self->slots && i < self->ids.count; i++) {
        nock_merger_release(self->slots[i].merger);
        nock_array_release(self->slots[i].sent);
        nock_array_release(self->slots[i].news);
        nock_vector_free(&self->slots[i].blocks);
    }
    nock_free(self->slots);
    nock_free((void *)self->inner_first);
    nock_vector_free(&self->ids.types);
}

bool nock_sent_resume(slot *each, const nock_array *values, nock_error *err) {
    if (nock_merger_extend(each->merger, values, err))
        each->sent = nock_array_retain(nock_merger_values(each->merger, err));
    return !err->code;
}

static bool grows(const sent *self) { return self->is_file || self->deltas; }

/* Merges a node's dictionary into its slot and returns where the entries went, or NULL. */
static const int64_t *merge(sent *self, slot *each, const nock_array *values, const nock_path *path,
                            nock_error *err) {
    const int64_t *map = NULL;
    nock_merge outcome = NOCK_MERGE_OVERFLOWS;
    if (grows(self) || each->touched) outcome = nock_merger_merge(each->merger, values, &map, err);
    if (outcome > NOCK_MERGE_DONE && !self->is_file && !each->touched) {
        nock_merger_reset(each->merger);
        each->restarted = true;
        outcome = nock_merger_merge(each->merger, values, &map, err);
    }
    each->touched = true;
    if (outcome == NOCK_MERGE_OVERFLOWS)
        nock_fail_at(
            err, NOCK_LIMIT, path, -1,
            "a file has one dictionary for all of its batches, and together theirs have more "
            "entries than %s can count; write a stream, use a wider index type or prune "
            "unused entries",
            nock_type_id_name(each->type->index_id));
    if (outcome == NOCK_MERGE_DISORDERS)
        nock_fail_at(
            err, NOCK_INVALID, path, -1,
            "a file has one dictionary for all of its batches, and their ordered dictionaries do "
            "not settle one order; write a stream, or give every batch the same dictionary");
    return err->code ? NULL : map;
}

static slot *slot_of(sent *self, const nock_type *type) {
    return &self->slots[nock_dictionary_slot(&self->ids, type->dictionary_id)];
}

/* Merges every dictionary in the array, and returns whether any of its indices must change. */
static bool merge_all(sent *self, const nock_array *array, const nock_type *type,
                      const nock_path *path, nock_error *err) {
    if (type->values) return merge(self, slot_of(self, type), array->dictionary, path, err) != NULL;
    bool moved = false;
    for (int64_t i = 0; i < type->field_count && !err->code; i++)
        if (nock_type_has(type->fields[i].type, NOCK_LAYOUT_DICTIONARY))
            moved |= merge_all(self, array->children[i], type->fields[i].type,
                               &(nock_path){path, &type->fields[i]}, err);
    return moved;
}

static nock_array *translate_leaf(sent *self, const nock_array *array, const nock_type *type,
                                  const nock_path *path, nock_error *err) {
    slot *each = slot_of(self, type);
    /* Pruned parts of an ordered dictionary could not be put in order again. */
    bool prunes = self->prunes && !(type->ordered && grows(self));
    nock_array *kept = prunes ? nock_dictionary_prune(array, err) : nock_array_retain(array);
    const int64_t *map = kept ? merge(self, each, kept->dictionary, path, err) : NULL;
    if (!map) return kept;
    const nock_array *values = nock_merger_values(each->merger, err);
    nock_array *moved = values ? nock_dictionary_remap(kept, map, values, err) : NULL;
    nock_array_release(kept);
    return moved;
}

/* A copy of the tree in `arena` whose indices point into the merged dictionaries. */
static const nock_array *translate(sent *self, nock_arena *arena, const nock_array *array,
                                   const nock_type *type, const nock_path *path, nock_error *err) {
    if (err->code || !nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return array;
    if (type->values) {
        nock_array *leaf = translate_leaf(self, array, type, path, err);
        return leaf && nock_arena_adopt(arena, &leaf->arena->owner, err) ? leaf : NULL;
    }
    nock_array *node = nock_node_copy(arena, array, err);
    const nock_array **children =
        nock_arena_alloc(arena, type->field_count * (int64_t)sizeof(void *), err);
    if (!node || !children) return NULL;
    for (int64_t i = 0; i < type->field_count; i++)
        children[i] = translate(self, arena, array->children[i], type->fields[i].type,
                                &(nock_path){path, &type->fields[i]}, err);
    node->children = children;
    return node;
}

/* A reference to the column with its indices pointing into the merged dictionaries. */
static nock_array *stage(sent *self, const nock_array *column, const nock_type *type,
                         const nock_path *path, nock_error *err) {
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY) ||
        (!self->prunes && !merge_all(self, column, type, path, err)))
        return nock_array_retain(column);
    if (type->values) return translate_leaf(self, column, type, path, err);
    /* Slots that no row covers must neither cost time nor keep an entry. */
    nock_array *tight = nock_canonical_copy(column, 0, column->length, self->byte_limit, err);
    nock_arena *arena = nock_arena_new(nock_arena_room(4, 4), err);
    const nock_array *staged = arena ? translate(self, arena, tight, type, path, err) : NULL;
    nock_array_release(tight);
    if (!err->code) return (nock_array *)staged;
    nock_arena_drop(arena);
    return NULL;
}

/* Sets the slot's news, which may in turn touch the slots of inner dictionaries. */
static void find_news(sent *self, slot *each, bool whole, nock_error *err) {
    const nock_array *values = nock_merger_values(each->merger, err);
    if (!values) return;
    int64_t known = each->sent ? each->sent->length : 0;
    bool same_length = each->sent && values->length == known;
    if (!whole && same_length && (!each->restarted || nock_array_starts_with(values, each->sent))) {
        nock_array_release(each->sent);
        each->sent = nock_array_retain(values);
        return;
    }
    each->news_is_delta = each->sent && !each->restarted && !whole;
    if (!each->news_is_delta) known = 0;
    nock_array *fresh = nock_array_slice(values, known, values->length - known, err);
    if (fresh) each->news = stage(self, fresh, each->type->values, NULL, err);
    nock_array_release(fresh);
    nock_array_release(each->sent);
    each->sent = nock_array_retain(values);
}

static bool post_news(sent *self, bool concluding, nock_error *err) {
    for (int64_t i = self->ids.count - 1; i >= 0 && !err->code; i--) {
        slot *each = self->inner_first[i];
        each->needs_copy |= concluding && each->touched;
        if (concluding ? each->needs_copy : each->touched) find_news(self, each, concluding, err);
    }
    for (int64_t i = 0; i < self->ids.count; i++) {
        slot *each = self->inner_first[i];
        each->touched = each->restarted = false;
        if (!each->news) continue;
        each->needs_copy |= each->news_is_delta && !self->deltas;
        bool listed = self->is_file && (concluding || !each->needs_copy);
        if (concluding) each->blocks.size = 0;
        nock_outgoing outgoing = {.array = each->news,
                                  .is_dictionary = true,
                                  .is_delta = each->news_is_delta,
                                  .dictionary_id = each->type->dictionary_id,
                                  .blocks = listed ? &each->blocks : NULL};
        nock_sender_post(self->sender, &outgoing, err);
        nock_array_release(each->news);
        each->news = NULL;
    }
    return !err->code;
}

nock_array *nock_sent_update(sent *self, const nock_batch *batch, nock_error *err) {
    const nock_array *rows = &batch->rows;
    nock_array *changed = NULL;
    for (int64_t i = 0; self->ids.count && i < self->row->field_count && !err->code; i++) {
        const nock_field *field = &self->row->fields[i];
        if (!nock_type_has(field->type, NOCK_LAYOUT_DICTIONARY)) continue;
        nock_array *column =
            stage(self, rows->children[i], field->type, &(nock_path){NULL, field}, err);
        if (column && column != rows->children[i] && !changed) {
            changed =
                (nock_array *)nock_batch_create(batch->schema, rows->children, rows->length, err);
            if (changed) nock_arena_hold(changed->arena, &rows->arena->owner, err);
        }
        if (changed && column && nock_arena_hold(changed->arena, &column->arena->owner, err))
            changed->children[i] = column;
        nock_array_release(column);
    }
    if (post_news(self, false, err)) return changed ? changed : nock_array_retain(rows);
    nock_array_release(changed);
    return NULL;
}

bool nock_sent_conclude(sent *self, nock_vector *blocks, nock_error *err) {
    if (!post_news(self, true, err) || !nock_sender_settle(self->sender, err)) return false;
    for (int64_t i = 0; i < self->ids.count; i++)
        nock_vector_append(blocks, self->inner_first[i]->blocks.data,
                           self->inner_first[i]->blocks.size, err);
    return !err->code;
}
