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
        nock_array_release(self->slots[i].unsent);
        nock_vector_free(&self->slots[i].blocks);
    }
    nock_free(self->slots);
    nock_free((void *)self->inner_first);
    nock_vector_free(&self->ids.types);
}

void nock_sent_forget(sent *self) {
    for (int64_t i = 0; i < self->ids.count; i++) {
        nock_array_release(self->slots[i].sent);
        self->slots[i].sent = NULL;
    }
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
            err, NOCK_DICTIONARY_FULL, path, -1,
            "a file has one dictionary for all of its batches, and together theirs have more "
            "entries than %s can count; choose a wider index type, set `prune_dictionaries`, or "
            "write a stream (`framing`)",
            nock_type_id_name(each->type->index_id));
    if (outcome == NOCK_MERGE_DISORDERS)
        nock_fail_at(
            err, NOCK_DICTIONARY_ORDER, path, -1,
            "a file has one dictionary for all of its batches, and their ordered dictionaries do "
            "not settle one order; give every batch all entries, choose a type that is not "
            "ordered, or write a stream (`framing`)");
    return err->code ? NULL : map;
}

slot *nock_sent_find(sent *self, const nock_type *type) {
    return &self->slots[nock_dictionary_index_of(&self->ids, type->dictionary_id)];
}

/* Merges every dictionary in the array, and returns whether any of its indices must change. */
static bool merge_all(sent *self, const nock_array *array, const nock_type *type,
                      const nock_path *path, nock_error *err) {
    if (type->values)
        return merge(self, nock_sent_find(self, type), array->dictionary, path, err) != NULL;
    bool moved = false;
    for (int64_t i = 0; i < type->field_count && !err->code; i++)
        if (nock_type_has(type->fields[i].type, NOCK_LAYOUT_DICTIONARY))
            moved |= merge_all(self, array->children[i], type->fields[i].type,
                               &(nock_path){path, &type->fields[i]}, err);
    return moved;
}

typedef struct translation {
    sent *self;
    bool whole; /* an array gets the whole merged dictionary even if its indices stay as they are */
} translation;

static nock_array *translate(void *context, const nock_array *array, const nock_type *type,
                             const nock_path *path, nock_error *err) {
    sent *self = ((translation *)context)->self;
    bool whole = ((translation *)context)->whole;
    slot *each = nock_sent_find(self, type);
    /* Pruned parts of an ordered dictionary could not be put in order again. */
    bool prunes = self->prunes && !(type->ordered && grows(self));
    nock_array *kept = prunes ? nock_dictionary_prune(array, err) : nock_array_retain(array);
    const int64_t *map = kept ? merge(self, each, kept->dictionary, path, err) : NULL;
    if (!map && (!whole || err->code)) return kept;
    nock_array *values = whole ? nock_sent_whole(self, each, err)
                               : nock_array_retain(nock_merger_values(each->merger, err));
    nock_array *moved = values ? nock_dictionary_remap(kept, map, values, err) : NULL;
    nock_array_release(values);
    nock_array_release(kept);
    return moved;
}

/* A reference to the column with its indices pointing into the merged dictionaries. */
static nock_array *reindex(sent *self, const nock_array *column, const nock_type *type, bool whole,
                           const nock_path *path, nock_error *err) {
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY) ||
        (!self->prunes && !whole && !merge_all(self, column, type, path, err)))
        return nock_array_retain(column);
    translation how = {self, whole};
    if (type->values) return translate(&how, column, type, path, err);
    /* The canonical copy drops slots that no row covers, which would cost time and keep entries
     * from being pruned. */
    nock_array *canonical = nock_canonical_copy(column, 0, column->length, self->byte_limit, err);
    nock_array *reindexed = nock_change_dictionaries(canonical, type, path, translate, &how, err);
    nock_array_release(canonical);
    return reindexed;
}

/* Works out what is to be sent of a dictionary: its new entries, or all if `whole`. That may in
 * turn touch the slots of inner dictionaries. */
static void find_unsent(sent *self, slot *each, bool whole, nock_error *err) {
    const nock_array *values = nock_merger_values(each->merger, err);
    if (!values) return;
    int64_t known = each->sent ? each->sent->length : 0;
    bool same_length = each->sent && values->length == known;
    if (!whole && same_length && (!each->restarted || nock_array_starts_with(values, each->sent))) {
        nock_array_release(each->sent);
        each->sent = nock_array_retain(values);
        return;
    }
    each->unsent_is_delta = each->sent && !each->restarted && !whole;
    if (!each->unsent_is_delta) known = 0;
    nock_array *fresh = nock_array_slice(values, known, values->length - known, err);
    if (fresh) each->unsent = reindex(self, fresh, each->type->values, false, NULL, err);
    nock_array_release(fresh);
    nock_array_release(each->sent);
    each->sent = nock_array_retain(values);
}

/* Sends what the present batch needs or, with `copies`, the whole dictionaries that need a copy.
 * Outer dictionaries are looked at first, as they touch inner ones, and are sent last. */
static bool post_unsent(sent *self, bool copies, nock_error *err) {
    for (int64_t i = self->ids.count - 1; i >= 0 && !err->code; i--) {
        slot *each = self->inner_first[i];
        each->needs_copy |= copies && each->touched;
        if (copies ? each->needs_copy : each->touched) find_unsent(self, each, copies, err);
    }
    for (int64_t i = 0; i < self->ids.count; i++) {
        slot *each = self->inner_first[i];
        each->touched = each->restarted = false;
        if (!each->unsent) continue;
        each->needs_copy |= each->unsent_is_delta && !self->deltas;
        bool listed = self->is_file && (copies || !each->needs_copy);
        if (copies) each->blocks.size = 0;
        nock_outgoing outgoing = {.array = each->unsent,
                                  .is_dictionary = true,
                                  .is_delta = each->unsent_is_delta,
                                  .dictionary_id = each->type->dictionary_id,
                                  .blocks = listed ? &each->blocks : NULL};
        nock_sender_post(self->sender, &outgoing, err);
        nock_array_release(each->unsent);
        each->unsent = NULL;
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
            reindex(self, rows->children[i], field->type, false, &(nock_path){NULL, field}, err);
        if (column && column != rows->children[i] && !changed) {
            changed =
                (nock_array *)nock_batch_create(batch->schema, rows->children, rows->length, err);
            if (changed) nock_arena_hold(changed->arena, &rows->arena->owner, err);
        }
        if (changed && column && nock_arena_hold(changed->arena, &column->arena->owner, err))
            changed->children[i] = column;
        nock_array_release(column);
    }
    if (post_unsent(self, false, err)) return changed ? changed : nock_array_retain(rows);
    nock_array_release(changed);
    return NULL;
}

nock_array *nock_sent_whole(sent *self, slot *each, nock_error *err) {
    const nock_array *values = nock_merger_values(each->merger, err);
    if (!values || !self->is_file || !each->sent ||
        !nock_type_has(values->type, NOCK_LAYOUT_DICTIONARY))
        return nock_array_retain(values);
    /* The inner dictionaries have all of these entries already, so merging only finds them. */
    nock_array *whole = reindex(self, values, each->type->values, true, NULL, err);
    for (int64_t i = 0; i < self->ids.count; i++) self->slots[i].touched = false;
    return whole;
}

bool nock_sent_needs_copies(const sent *self) {
    for (int64_t i = 0; i < self->ids.count; i++)
        if (self->slots[i].needs_copy) return true;
    return false;
}

bool nock_sent_resend_all(sent *self, nock_error *err) {
    for (int64_t i = 0; i < self->ids.count; i++)
        self->slots[i].needs_copy = self->slots[i].sent != NULL;
    if (!post_unsent(self, true, err) || !nock_sender_settle(self->sender, err)) return false;
    for (int64_t i = 0; i < self->ids.count; i++) self->slots[i].needs_copy = false;
    return true;
}

bool nock_sent_finish(sent *self, nock_vector *blocks, nock_error *err) {
    if (!post_unsent(self, true, err) || !nock_sender_settle(self->sender, err)) return false;
    for (int64_t i = 0; i < self->ids.count; i++)
        nock_vector_append(blocks, self->inner_first[i]->blocks.data,
                           self->inner_first[i]->blocks.size, err);
    return !err->code;
}
