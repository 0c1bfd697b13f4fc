/* Dropping a builder's last slots, and the dictionary entries that came with them. */
#include "build/core/shifted.h"
#include "build/core/views.h"

static void rewind_views(nock_builder *builder, int64_t length) {
    nock_view_state *views = &builder->views;
    if (builder->tree->borrows_views) return;
    for (int64_t row = builder->head.length; row-- > length;) {
        int64_t size = nock_view_slot(builder, row)->size;
        if (size <= NOCK_VIEW_INLINE) continue;
        if (size > NOCK_SHARED_VIEW_BYTES) {
            const nock_long_row *last =
                (const nock_long_row *)(void *)(views->long_rows.data + views->long_rows.size) - 1;
            if (last->row != row) continue;
            nock_hash_table_remove(&views->by_content, last->key, row);
            views->long_rows.size -= (int64_t)sizeof *last;
        }
        builder->head.data_size -= size;
        nock_buffer *data_buffer = nock_last_data_buffer(builder);
        if (data_buffer && !(data_buffer->size -= size))
            views->data_buffers.size -= (int64_t)sizeof *data_buffer;
    }
    nock_hash_table_clear(&views->by_address);
}

static void rewind_runs(nock_builder *builder, int64_t length) {
    const nock_array *ends = nock_builder_peek(builder->children);
    int64_t runs = length ? ends->length : 0;
    while (runs > 1 && nock_signed_at(ends, runs - 2) >= length) runs--;
    for (int i = 0; i < 2; i++) nock_builder_rewind(&builder->children[i], runs);
    if (runs && nock_signed_at(ends, runs - 1) != length) nock_move_last_run_end(builder, length);
}

static void rewind_dense(nock_builder *builder, int64_t length) {
    for (int64_t i = builder->head.length; i-- > length;) {
        nock_builder *member = &builder->children[builder->type->members[builder->head.values[i]]];
        member->claimed = nock_load_int32(builder->head.data, i);
    }
    for (int64_t i = 0; i < builder->type->field_count; i++)
        nock_builder_rewind(&builder->children[i], builder->children[i].claimed);
}

void nock_builder_rewind(nock_builder *builder, int64_t length) {
    if (builder->shifted && builder->shifted->length > length) nock_shifted_buffers_free(builder);
    int64_t dropped = builder->head.length - length;
    if (builder->null_count && builder->allocations[0]) {
        uint8_t *bits = builder->allocations[0]->data;
        int64_t nulls = dropped - nock_bitmap_count(bits, length, dropped);
        /* If no dropped slot is null, the bitmap may still be shared with a snapshot. */
        if (nulls) nock_bitmap_fill(bits, length, dropped, true);
        builder->null_count -= nulls;
    }
    switch (builder->type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_DICTIONARY: break;
    case NOCK_LAYOUT_BYTES: builder->head.data_size = nock_builder_covered(builder, length); break;
    case NOCK_LAYOUT_VIEW: rewind_views(builder, length); break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST:
        nock_builder_rewind(builder->children, nock_builder_covered(builder, length));
        break;
    case NOCK_LAYOUT_STRUCT:
    case NOCK_LAYOUT_SPARSE_UNION:
        for (int64_t i = 0; i < builder->type->field_count; i++)
            nock_builder_rewind(&builder->children[i], length);
        break;
    case NOCK_LAYOUT_DENSE_UNION: rewind_dense(builder, length); break;
    case NOCK_LAYOUT_RUN_END: rewind_runs(builder, length); break;
    }
    builder->head.length = length;
    if (builder->staging) nock_builder_undo(builder->staging, 0);
}

static void drop_entries(nock_builder *builder) {
    const nock_type *type = builder->type;
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return;
    for (int64_t i = 0; i < type->field_count; i++) drop_entries(&builder->children[i]);
    if (!type->values) return;
    const nock_growth_mark *marks = NOCK_ITEMS(nock_growth_mark, builder->dictionary.marks);
    int64_t count = NOCK_ITEM_COUNT(nock_growth_mark, builder->dictionary.marks), kept = count;
    int64_t length = builder->head.length, row = builder->tree->root->head.length;
    while (kept && (marks[kept - 1].length > length ||
                    (marks[kept - 1].length == length && marks[kept - 1].row >= row)))
        kept--;
    if (kept < count) nock_merger_truncate(builder->dictionary.merger, marks[kept].entries);
    builder->dictionary.marks.size = kept * (int64_t)sizeof(nock_growth_mark);
}

void nock_builder_undo(nock_builder *builder, int64_t length) {
    nock_builder_rewind(builder, length);
    drop_entries(builder);
    if (builder->tree->limit < INT64_MAX) builder->tree->used = nock_builder_size(builder, false);
}

void nock_merger_truncate(nock_merger *merger, int64_t count) {
    const nock_array *entries = nock_merger_peek(merger);
    for (; merger->indexed > count; merger->indexed--)
        nock_hash_table_remove(&merger->table,
                               nock_slot_lookup(merger, entries, merger->indexed - 1).key,
                               merger->indexed - 1);
    nock_merger_drop_state(merger);
    nock_drop_array(&merger->last);
    if (merger->entries->head.length >= count) {
        int64_t size = nock_builder_size(merger->entries, false);
        nock_builder_undo(merger->entries, count);
        merger->added =
            nock_max(merger->added - (size - nock_builder_size(merger->entries, false)), 0);
        nock_drop_array(&merger->adopted);
    }
    merger->count = count;
}
