#include "build/intern.h"

#include "build/core/put.h"
#include "build/merge.h"

/* The position of a value, given as to nock_put_entry(), which is added if it is new. Returns -1 on
 * failure, and without an error if the index type can count no more. */
static int64_t intern(nock_merger *merger, const nock_array *values, nock_bytes bytes,
                      nock_error *err) {
    const nock_array *entries = nock_merger_peek(merger);
    if (!nock_merger_index(merger, entries, err)) return -1;
    nock_lookup value = values ? nock_slot_lookup(merger, values, 0)
                               : (nock_lookup){NULL, 0, bytes, nock_bytes_key(bytes)};
    int64_t position = nock_merger_find(merger, entries, &value);
    if (position >= 0) return position <= merger->most ? position : -1;
    position = merger->count;
    if (position > merger->most || !nock_merger_own_entries(merger, err)) return -1;
    int64_t size = nock_builder_size(merger->entries, false);
    bool done = values ? nock_merger_copy(merger, values, NULL, 0, 1, err)
                       : nock_put_value(merger->entries, bytes, err);
    if (!done || !nock_hash_table_add(&merger->table, value.key, position, err)) {
        nock_builder_undo(merger->entries, position);
        return -1;
    }
    merger->added += nock_builder_size(merger->entries, false) - size;
    merger->indexed = ++merger->count;
    return position;
}

bool nock_put_entry(nock_builder *builder, const nock_array *values, nock_bytes value,
                    nock_error *err) {
    nock_dictionary_state *state = &builder->dictionary;
    if (!nock_vector_reserve(&state->marks, sizeof(nock_growth_mark), err)) return false;
    int64_t entries = nock_merger_count(state->merger);
    int64_t index = intern(state->merger, values, value, err);
    if (index < 0) return !err->code && nock_builder_fail_full(builder, err);
    nock_builder_mark_growth(builder, entries, INT64_MAX, err);
    nock_builder_store(builder, builder->head.length, index);
    return true;
}

static bool put_run_value(nock_builder *builder, nock_bytes value, nock_error *err) {
    nock_builder *values = &builder->children[1];
    int64_t end = builder->head.length + 1;
    nock_bytes last;
    if (nock_last_run_can_grow(builder) &&
        nock_leaf_bytes(nock_builder_peek(values), values->head.length - 1, &last) &&
        nock_bytes_equal(last, value)) {
        nock_move_last_run_end(builder, end);
        return true;
    }
    return nock_put_value(values, value, err) && nock_put_run_ends(builder, &end, 1, err);
}

bool nock_put_value(nock_builder *builder, nock_bytes value, nock_error *err) {
    nock_layout layout = builder->type->layout;
    int64_t length = builder->head.length;
    bool done = nock_builder_claim(builder, 1, err);
    if (!done) return false;
    if (layout == NOCK_LAYOUT_DICTIONARY) {
        done = nock_put_entry(builder, NULL, value, err);
    } else if (layout == NOCK_LAYOUT_RUN_END) {
        done = put_run_value(builder, value, err);
    } else if (layout == NOCK_LAYOUT_BITS) {
        done = nock_builder_own_bits(builder, 1, err);
        if (done) nock_bitmap_set(builder->head.values, length, *value.data);
    } else {
        done = nock_put_string(builder, value, err);
    }
    if (done) builder->head.length = length + 1;
    return done;
}
