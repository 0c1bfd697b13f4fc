/* Appending nulls and filler, for each layout. */
#include "build/core/put.h"

int nock_blank_member(nock_builder *builder, int64_t blank, nock_error *err) {
    const nock_type *type = builder->type;
    for (int i = 0; blank == NOCK_ROW_NULL && i < type->field_count; i++)
        if (!type->fields[i].not_null) return i;
    if (type->field_count) return 0;
    nock_builder_fail(builder, err, NOCK_INVALID, "a union without members cannot hold a slot");
    return -1;
}

static bool blank_children(nock_builder *builder, int64_t count, nock_error *err) {
    for (int64_t i = 0; i < builder->type->field_count; i++)
        if (!nock_put_blanks(&builder->children[i], NOCK_ROW_FILLER, count, err)) return false;
    return true;
}

static bool blank_union(nock_builder *builder, int64_t blank, int64_t count, nock_error *err) {
    int member = nock_blank_member(builder, blank, err);
    if (member < 0) return false;
    nock_builder *chosen = &builder->children[member];
    for (int64_t i = 0; i < count; i++)
        if (!nock_builder_store_member(builder, builder->head.length + i, member,
                                       chosen->claimed + i, err))
            return false;
    bool dense = builder->type->layout == NOCK_LAYOUT_DENSE_UNION;
    for (int64_t i = 0; !dense && i < builder->type->field_count; i++)
        if (i != member && !nock_put_blanks(&builder->children[i], NOCK_ROW_FILLER, count, err))
            return false;
    if (!nock_put_blanks(chosen, blank, count, err)) return false;
    chosen->claimed = chosen->head.length;
    return true;
}

static bool blank_buffers(nock_builder *builder, int64_t blank, int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    nock_builder_head *head = &builder->head;
    switch (type->layout) {
    case NOCK_LAYOUT_NULL: break;
    case NOCK_LAYOUT_BITS:
        if (!nock_builder_own_bits(builder, 1, err)) return false;
        nock_bitmap_fill(head->values, head->length, count, false);
        break;
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_DICTIONARY:
        memset(head->values + head->length * head->width, 0, (size_t)(count * head->width));
        break;
    case NOCK_LAYOUT_BYTES:
        for (int64_t i = 1; i <= count; i++)
            nock_builder_store(builder, head->length + i, head->data_size);
        break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW: {
        nock_extent empty = {nock_builder_covered(builder, head->length), 0};
        for (int64_t i = 0; i < count; i++)
            nock_builder_store_list(builder, head->length + i, empty);
        break;
    }
    case NOCK_LAYOUT_FIXED_LIST:
        return blank_children(builder, nock_product(count, type->list_size), err);
    case NOCK_LAYOUT_STRUCT: return blank_children(builder, count, err);
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return blank_union(builder, blank, count, err);
    case NOCK_LAYOUT_RUN_END: return nock_put_run(builder, NULL, blank, count, err);
    }
    return true;
}

bool nock_put_blanks(nock_builder *builder, int64_t blank, int64_t count, nock_error *err) {
    if (!count) return true;
    if (!nock_builder_claim(builder, count, err) || !blank_buffers(builder, blank, count, err))
        return false;
    int64_t first = builder->head.length;
    builder->head.length += count;
    if (!nock_builder_has_bitmap(builder) ||
        (blank == NOCK_ROW_FILLER && !nock_filler_is_null(builder)))
        return true;
    if (!nock_builder_own_bits(builder, 0, err)) return false;
    nock_bitmap_fill(builder->allocations[0]->data, first, count, false);
    builder->null_count += count;
    return true;
}
