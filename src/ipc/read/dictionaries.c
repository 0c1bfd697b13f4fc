#include "ipc/read/dictionaries.h"

#include "build/dictionary.h"
#include "check/validate.h"
#include "compare/equal.h"
#include "ipc/read/messages.h"

/* One dictionary message. */
typedef struct entry {
    int64_t ordinal, offset, sees_from, sees_to;
    int64_t base;   /* the entry that this one is a delta on, or itself */
    int64_t length; /* of the dictionary with this entry */
} entry;

/* A message that stays in memory, with a reference to its window and to what it has `apart`. */
typedef struct held_message {
    nock_window window;
    nock_message message;
} held_message;

typedef struct nock_dictionary {
    nock_vector entries;
    int64_t applied; /* the entries before this one, from its base on, make up `values` */
    int64_t damaged; /* one more than an entry that is known not to decode */
    /* The message of each of the entries from `first_held` on that nock_dictionaries_hold() kept.
     */
    nock_vector held;
    int64_t first_held;
    nock_array *values, *empty;
    nock_merger *merger;
    nock_plan plan;
} dictionary;

bool nock_dictionaries_init(nock_dictionaries *store, nock_decoder *decoder, nock_input *input,
                            const nock_schema *stored, bool keeps_history, nock_error *err) {
    *store = (nock_dictionaries){
        .decoder = decoder, .input = input, .stored = stored, .keeps_history = keeps_history};
    if (decoder->ids.count)
        store->slots = nock_alloc_zeroed(decoder->ids.count, sizeof(dictionary), err);
    return !err->code;
}

static void drop_held(dictionary *slot) {
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(held_message, slot->held); i++) {
        held_message *held = &NOCK_ITEMS(held_message, slot->held)[i];
        nock_window_close(&held->window);
        nock_owner_release(held->message.apart);
    }
    slot->held.size = 0;
}

void nock_dictionaries_free(nock_dictionaries *store) {
    for (int64_t i = 0; store->slots && i < store->decoder->ids.count; i++) {
        dictionary *slot = &store->slots[i];
        drop_held(slot);
        nock_vector_free(&slot->held);
        nock_vector_free(&slot->entries);
        nock_array_release(slot->values);
        nock_array_release(slot->empty);
        nock_merger_release(slot->merger);
        nock_plan_free(&slot->plan);
    }
    nock_vector_free(&store->group_slots);
    nock_free(store->slots);
    store->slots = NULL;
}

/* Puts the path of the first column that has the id before the error. */
static bool blame_column(const nock_type *type, int64_t id, const nock_path *path,
                         nock_error *err) {
    if (type->values && type->dictionary_id == id) return !nock_error_locate(err, path, -1);
    if (type->values) type = type->values;
    for (int64_t i = 0; i < type->field_count; i++)
        if (blame_column(type->fields[i].type, id, &(nock_path){path, &type->fields[i]}, err))
            return true;
    return false;
}

void nock_dictionaries_blame(const nock_dictionaries *store, int64_t id, int64_t offset,
                             nock_error *err) {
    nock_error_prefix(err, "dictionary %lld at byte %lld", (long long)id, (long long)offset);
    blame_column(store->stored->type, id, NULL, err);
}

/* Arrow Java sends a dictionary before the dictionaries within its values. So a message may refer
 * to every message of its group, also to later ones. */
static void end_run(nock_dictionaries *store, int64_t ordinal) {
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(int64_t, store->group_slots); i++) {
        const dictionary *slot = &store->slots[NOCK_ITEMS(int64_t, store->group_slots)[i]];
        entry *entries = NOCK_ITEMS(entry, slot->entries);
        for (int64_t k = NOCK_ITEM_COUNT(entry, slot->entries) - 1;
             k >= 0 && entries[k].ordinal >= store->group_start; k--)
            entries[k].sees_to = nock_max(entries[k].sees_to, ordinal);
    }
    store->group_slots.size = 0;
    store->group_start = ordinal;
}

static bool join_run(nock_dictionaries *store, int64_t index, const nock_message *message,
                     int64_t ordinal, nock_error *err) {
    if (!store->decoder->ids.nested) return true;
    if (message->offset != store->group_end) end_run(store, ordinal);
    store->group_end = nock_message_end(message);
    const nock_vector *entries = &store->slots[index].entries;
    int64_t count = NOCK_ITEM_COUNT(entry, *entries);
    return (count && NOCK_ITEMS(entry, *entries)[count - 1].ordinal >= store->group_start) ||
           nock_vector_append(&store->group_slots, &index, sizeof index, err);
}

/* Drops the entries that the latest state does not need: all of them before a replacement, and
 * before a delta those that have been applied, but for the first and the last. */
static void forget(dictionary *slot, bool is_replaced) {
    entry *entries = NOCK_ITEMS(entry, slot->entries);
    int64_t count = NOCK_ITEM_COUNT(entry, slot->entries);
    if (is_replaced) {
        drop_held(slot);
        slot->entries.size = slot->applied = slot->damaged = 0;
    } else if (count > 2 && slot->applied == count) {
        entries[1] = entries[count - 1];
        slot->entries.size = 2 * sizeof(entry);
        slot->applied = 2;
    }
}

int64_t nock_dictionaries_note(nock_dictionaries *store, const nock_message *message,
                               int64_t ordinal, bool in_file, nock_error *err) {
    int64_t index = nock_dictionary_index_of(&store->decoder->ids, message->dictionary_id);
    if (index < 0) {
        nock_fail(err, NOCK_INVALID, "no column has the id %lld of the dictionary at byte %lld",
                  (long long)message->dictionary_id, (long long)message->offset);
        return -1;
    }
    if (!join_run(store, index, message, ordinal, err)) return -1;
    dictionary *slot = &store->slots[index];
    int64_t count = NOCK_ITEM_COUNT(entry, slot->entries);
    const entry *last = count ? &NOCK_ITEMS(entry, slot->entries)[count - 1] : NULL;
    if (last && last->ordinal < message->sees_from) last = NULL;
    if (last && !message->is_delta && in_file) {
        nock_fail(err, NOCK_INVALID,
                  "it replaces an earlier one, which only a stream may do, not a file");
        nock_dictionaries_blame(store, message->dictionary_id, message->offset, err);
        return -1;
    }
    bool extends = last && message->is_delta;
    entry next = {.ordinal = ordinal,
                  .offset = message->offset,
                  .sees_from = message->sees_from,
                  .sees_to = message->sees_to,
                  .base = extends                ? last->base
                          : store->keeps_history ? count
                                                 : 0,
                  .length = nock_sum(extends ? last->length : 0, message->rows)};
    if (!store->keeps_history) forget(slot, !extends);
    return nock_vector_append(&slot->entries, &next, sizeof next, err) ? index : -1;
}

bool nock_dictionaries_hold(nock_dictionaries *store, int64_t index, nock_message *message,
                            nock_window *window, nock_error *err) {
    dictionary *slot = &store->slots[index];
    if (!slot->held.size) slot->first_held = NOCK_ITEM_COUNT(entry, slot->entries) - 1;
    if (!nock_message_show_body(window, message, err) ||
        !nock_vector_append(&slot->held, &(held_message){*window, *message}, sizeof(held_message),
                            err))
        return false;
    nock_owner_retain(&window->allocation->owner);
    nock_owner_retain(message->apart);
    return true;
}

static bool plan_values(dictionary *slot, const nock_type *type, nock_error *err) {
    if (slot->plan.schema) return true;
    nock_field values = {.name = "values", .type = type->values};
    nock_schema *schema = nock_schema_create(&values, 1, NULL, err);
    if (schema && nock_plan_init(&slot->plan, schema, NULL, 0, err))
        slot->plan.is_dictionary = true;
    nock_schema_release(schema);
    return !err->code;
}

static nock_array *decode(nock_dictionaries *store, dictionary *slot, int64_t number,
                          nock_window *window, nock_error *err) {
    nock_decoding decoding = {.decoder = store->decoder, .plan = &slot->plan};
    nock_message *message = &decoding.message;
    nock_batch *batch = NULL;
    const entry *wanted = &NOCK_ITEMS(entry, slot->entries)[number];
    if (nock_within(number - slot->first_held, 1, NOCK_ITEM_COUNT(held_message, slot->held))) {
        held_message *held = &NOCK_ITEMS(held_message, slot->held)[number - slot->first_held];
        window = &held->window;
        *message = held->message;
    } else if (nock_message_read(window, wanted->offset, &store->decoder->limits, message, err) &&
               message->kind != NOCK_KIND_DICTIONARY) {
        nock_fail(err, NOCK_INPUT_CHANGED, "the input changed while it was being read");
    }
    message->sees_from = wanted->sees_from;
    message->sees_to = wanted->ordinal >= store->group_start ? INT64_MAX : wanted->sees_to;
    decoding.keep.count = message->rows;
    if (!err->code && nock_dictionaries_supply(store, &decoding, err))
        batch = nock_decode(&decoding, window, err);
    nock_array *values = nock_array_retain(nock_batch_column(batch, 0));
    nock_batch_release(batch);
    nock_decoding_free(&decoding);
    return values;
}

/* Brings `values` up to entry `last`. Deltas go through a merger, so that each costs only its
 * own size. */
static bool apply(nock_dictionaries *store, int64_t index, int64_t last, nock_window *window,
                  nock_error *err) {
    dictionary *slot = &store->slots[index];
    const nock_type *type = nock_dictionary_type(&store->decoder->ids, index);
    entry *entries = NOCK_ITEMS(entry, slot->entries);
    int64_t base = entries[last].base;
    int64_t next = slot->applied && entries[slot->applied - 1].base == base ? slot->applied : base;
    if (slot->damaged > base && slot->damaged <= last + 1) {
        nock_fail(err, NOCK_INVALID, "this message has already failed to decode");
        nock_dictionaries_blame(store, type->dictionary_id, entries[slot->damaged - 1].offset, err);
    }
    if (err->code || !plan_values(slot, type, err)) return false;
    if (last > base && !slot->merger) slot->merger = nock_merger_create(type, err);
    for (; next <= last && !err->code; next++) {
        nock_array *part = decode(store, slot, next, window, err);
        if (part && next == base + 1) {
            nock_merger_reset(slot->merger);
            nock_merger_extend(slot->merger, slot->values, err);
        }
        nock_array_release(slot->values);
        slot->values = next == base ? part : NULL;
        if (part && next > base) {
            nock_merger_extend(slot->merger, part, err);
            nock_array_release(part);
        }
        if (err->code && !nock_error_is_environment(err)) slot->damaged = next + 1;
        if (err->code)
            nock_dictionaries_blame(store, type->dictionary_id, entries[next].offset, err);
    }
    if (!err->code && last > base)
        slot->values = nock_array_retain(nock_merger_values(slot->merger, err));
    drop_held(slot);
    slot->applied = err->code ? 0 : last + 1;
    return !err->code;
}

/* The last entry whose ordinal is below `to`, or -1. */
static int64_t last_before(const dictionary *slot, int64_t to) {
    const entry *entries = NOCK_ITEMS(entry, slot->entries);
    int64_t low = 0, high = NOCK_ITEM_COUNT(entry, slot->entries);
    if (high && entries[high - 1].ordinal < to) return high - 1;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (entries[middle].ordinal < to)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

nock_array *nock_dictionaries_get(nock_dictionaries *store, int64_t index, int64_t from, int64_t to,
                                  nock_window *window, nock_error *err) {
    dictionary *slot = &store->slots[index];
    const entry *entries = NOCK_ITEMS(entry, slot->entries);
    int64_t last = last_before(slot, to);
    if (last < 0 || entries[last].ordinal < from) {
        if (!slot->empty)
            slot->empty =
                nock_array_empty(nock_dictionary_type(&store->decoder->ids, index)->values, err);
        return nock_array_retain(slot->empty);
    }
    if (slot->applied == last + 1) return nock_array_retain(slot->values);
    if (slot->applied > last && entries[slot->applied - 1].base == entries[last].base)
        return nock_array_slice(slot->values, 0, entries[last].length, err);
    nock_window own = nock_window_on(store->input);
    own.ahead = slot->applied < last ? 4096 : 0;
    bool applied = apply(store, index, last, window ? window : &own, err);
    nock_window_close(&own);
    return applied ? nock_array_retain(slot->values) : NULL;
}

static bool supply(nock_dictionaries *store, nock_decoding *decoding, const nock_type *type,
                   nock_error *err) {
    if (type->values) {
        int64_t slot = nock_dictionary_index_of(&store->decoder->ids, type->dictionary_id);
        const nock_array **values = &NOCK_ITEMS(const nock_array *, decoding->dictionaries)[slot];
        if (!*values)
            *values = nock_dictionaries_get(store, slot, decoding->message.sees_from,
                                            decoding->message.sees_to, NULL, err);
        return *values != NULL;
    }
    for (int64_t i = 0; i < type->field_count; i++) {
        const nock_type *child = type->fields[i].type;
        if (nock_type_has(child, NOCK_LAYOUT_DICTIONARY) && !supply(store, decoding, child, err))
            return false;
    }
    return true;
}

bool nock_dictionaries_supply(nock_dictionaries *store, nock_decoding *decoding, nock_error *err) {
    const nock_type *type = decoding->plan->schema->type;
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return true;
    int64_t size = store->decoder->ids.count * (int64_t)sizeof(void *);
    void *references = nock_vector_extend(&decoding->dictionaries, size, err);
    return references && memset(references, 0, (size_t)size) && supply(store, decoding, type, err);
}

void nock_dictionaries_used(const nock_dictionary_ids *ids, const nock_type *type, bool *used) {
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return;
    if (type->values) {
        int64_t slot = nock_dictionary_index_of(ids, type->dictionary_id);
        used[slot] = true;
        type = nock_dictionary_type(ids, slot)->values;
    }
    for (int64_t i = 0; i < type->field_count; i++)
        nock_dictionaries_used(ids, type->fields[i].type, used);
}

nock_array *nock_dictionaries_if_growing(nock_dictionaries *store, int64_t index, nock_error *err) {
    const dictionary *slot = &store->slots[index];
    const entry *entries = NOCK_ITEMS(entry, slot->entries);
    int64_t count = NOCK_ITEM_COUNT(entry, slot->entries);
    nock_array *latest = nock_dictionaries_get(store, index, 0, 0, NULL, err);
    for (int64_t i = 0; latest && i < count; i++) {
        if (i + 1 < count && entries[i + 1].base == entries[i].base) continue;
        nock_array *state =
            nock_dictionaries_get(store, index, 0, entries[i].ordinal + 1, NULL, err);
        bool grew = state && nock_array_starts_with(state, latest);
        nock_array_release(latest);
        latest = grew ? state : NULL;
        if (!grew) nock_array_release(state);
    }
    return latest;
}
