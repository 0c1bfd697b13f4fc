#include "compute/summary/walk.h"

#include "array/slots.h"

typedef struct walker {
    const int64_t *path;
    int depth;
    nock_picks_fn *take;
    void *context;
    int64_t rows;
    nock_error *err;
} walker;

typedef struct pick_list {
    int64_t slots[NOCK_PICKS], weights[NOCK_PICKS];
} pick_list;

/* `level` is the number of structs that have been entered. */
static void walk(walker *w, const nock_picks *picks, int level);

static int64_t list_valid_range(const nock_picks *part, int64_t *slots) {
    int64_t *next = slots;
    for (int64_t at = part->start, stop = at + part->count; at < stop; at += 64)
        for (uint64_t bits = nock_valid_word(part->array, at, nock_min(64, stop - at)); bits;
             bits &= bits - 1)
            *next++ = at + nock_trailing_zeros(bits);
    return next - slots;
}

/* Those of the NOCK_PICKS picks from `first` on that a bitmap or a union does not make null. */
static nock_picks valid_part(const nock_picks *picks, int64_t first, pick_list *list) {
    const nock_array *array = picks->array;
    nock_picks part = *picks, valid = {array, .slots = list->slots};
    part.start += first;
    part.count = nock_min(NOCK_PICKS, picks->count - first);
    bool is_union = array->type->members != NULL;
    if (!array->validity && !is_union) return part;
    if (!part.slots && !is_union) {
        valid.count = list_valid_range(&part, list->slots);
        return valid;
    }
    if (part.weights) valid.weights = list->weights;
    for (int64_t i = 0; i < part.count; i++) {
        int64_t slot = list->slots[valid.count] = nock_picked_slot(&part, i);
        list->weights[valid.count] = nock_picked_weight(&part, i);
        valid.count +=
            is_union ? nock_array_resolve(array, &slot) != NULL : nock_bit_valid(array, slot);
    }
    return valid;
}

/* Adds a pick to `picks`, which point into `list`, and walks them when the list is full. */
static void add_pick(walker *w, nock_picks *picks, pick_list *list, int64_t slot, int64_t weight,
                     int level) {
    list->slots[picks->count] = slot;
    list->weights[picks->count] = weight;
    if (++picks->count < NOCK_PICKS) return;
    walk(w, picks, level);
    picks->count = 0;
}

static void walk_run_range(walker *w, const nock_picks *range, pick_list *list, int level) {
    const nock_array *array = range->array;
    nock_picks runs = {array->children[1], .slots = list->slots, .weights = list->weights};
    int64_t at = range->start, stop = at + range->count;
    for (int64_t run = nock_run_at(array, at); at < stop; run++) {
        int64_t end = nock_min(nock_run_end(array, run), stop);
        add_pick(w, &runs, list, run, end - at, level);
        at = end;
    }
    walk(w, &runs, level);
}

NOCK_INLINE void count_indices(nock_picks part, int width, int64_t *uses) {
    const uint8_t *indices = nock_slot(part.array, 0);
    for (int64_t i = 0; i < part.count; i++) {
        uint64_t index = 0;
        memcpy(&index, indices + nock_picked_slot(&part, i) * width, (size_t)width);
        uses[index]++;
    }
}

/* Counts the uses of each entry first, so that each one is looked at once. */
static void walk_used_entries(walker *w, const nock_picks *range, pick_list *list, int level) {
    const nock_array *entries = range->array->dictionary;
    int64_t *uses = nock_alloc_zeroed(entries->length, sizeof *uses, w->err);
    if (!uses) return;
    for (int64_t first = 0; first < range->count; first += NOCK_PICKS) {
        nock_picks part = valid_part(range, first, list);
        switch (range->array->type->width) {
        case 1: count_indices(part, 1, uses); break;
        case 2: count_indices(part, 2, uses); break;
        case 4: count_indices(part, 4, uses); break;
        default: count_indices(part, 8, uses);
        }
    }
    nock_picks used = {entries, .slots = list->slots, .weights = list->weights};
    for (int64_t i = 0; i < entries->length; i++)
        if (uses[i]) add_pick(w, &used, list, i, uses[i], level);
    walk(w, &used, level);
    nock_free(uses);
}

/* Counts each of the two values first, so that it is looked at once. */
static void walk_bits(walker *w, const nock_picks *range, pick_list *list, int level) {
    const nock_array *array = range->array;
    int64_t counts[2] = {0}, slots[2] = {0};
    for (int64_t at = range->start, stop = at + range->count; at < stop; at += 64) {
        int64_t count = nock_min(64, stop - at);
        uint64_t valid = nock_valid_word(array, at, count),
                 set = nock_bitmap_word(array->buffers[1].data, array->offset + at, count);
        for (int value = 0; value < 2; value++) {
            uint64_t bits = valid & (value ? set : ~set);
            if (!counts[value] && bits) slots[value] = at + nock_trailing_zeros(bits);
            counts[value] += nock_count_ones(bits);
        }
    }
    nock_picks both = {array, .slots = list->slots, .weights = list->weights};
    for (int value = 0; value < 2; value++)
        if (counts[value]) add_pick(w, &both, list, slots[value], counts[value], level);
    walk(w, &both, level);
}

/* `part` has no nulls of its own, and may point into `list`. */
static void walk_valid(walker *w, nock_picks part, pick_list *list, int level) {
    const nock_array *array = part.array;
    bool has_runs = array->type->layout == NOCK_LAYOUT_RUN_END;
    if (has_runs || array->type->values) {
        for (int64_t i = 0; i < part.count; i++) {
            int64_t slot = nock_picked_slot(&part, i);
            list->slots[i] =
                has_runs ? nock_run_at(array, slot) : (int64_t)nock_unsigned_at(array, slot);
        }
        part.array = has_runs ? array->children[1] : array->dictionary;
        part.slots = list->slots;
        walk(w, &part, level);
    } else if (level < w->depth) {
        part.array = array->children[w->path[level]];
        walk(w, &part, level + 1);
    } else if (part.count) {
        if (!part.weights) w->rows += part.count;
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): each pick has its weight
        for (int64_t i = 0; part.weights && i < part.count; i++) w->rows += part.weights[i];
        w->take(w->context, &part, w->err);
    }
}

static void walk(walker *w, const nock_picks *picks, int level) {
    nock_picks all = *picks;
    while (level < w->depth && all.array->type->id == NOCK_STRUCT && !all.array->validity)
        all.array = all.array->children[w->path[level++]];
    const nock_type *type = all.array->type;
    if (!all.count || type->id == NOCK_NULL) return;
    pick_list list;
    if (!all.slots && type->layout == NOCK_LAYOUT_RUN_END)
        walk_run_range(w, &all, &list, level);
    else if (!all.slots && type->id == NOCK_BOOL)
        walk_bits(w, &all, &list, level);
    else if (!all.slots && type->values && all.array->dictionary->length <= all.count)
        walk_used_entries(w, &all, &list, level);
    else
        for (int64_t first = 0; first < all.count && !w->err->code; first += NOCK_PICKS)
            walk_valid(w, valid_part(&all, first, &list), &list, level);
}

int64_t nock_walk_values(const nock_array *array, const int64_t *path, int depth,
                         nock_picks_fn *take, void *context, nock_error *err) {
    walker w = {path, depth, take, context, .err = err};
    walk(&w, &(nock_picks){array, .count = array->length}, 0);
    return w.rows;
}
