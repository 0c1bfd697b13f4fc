/* Users' appends of nulls and of nested values. */
#include "build/append.h"
#include "build/core/put.h"
#include "build/intern.h"
#include "build/merge.h"

static bool takes_null(const nock_builder *builder) {
    const nock_type *type = builder->type;
    if (builder->not_null) return false;
    if (type->layout == NOCK_LAYOUT_RUN_END) return takes_null(&builder->children[1]);
    for (int64_t i = 0; type->members && i < type->field_count; i++)
        if (!type->fields[i].not_null) return takes_null(&builder->children[i]);
    return !type->members;
}

static bool refuse_null(nock_builder *builder, nock_error *err) {
    return NOCK_REFUSE(builder, err, NOCK_NULL_NOT_ALLOWED, "a null in a non-nullable field");
}

bool nock_append_nulls(nock_builder *builder, int64_t count, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    if (count <= 0) return !count || nock_fail(err, NOCK_MISUSE, "the count is negative");
    int64_t length = builder->head.length;
    if (!takes_null(builder)) return refuse_null(builder, err);
    if (!nock_builder_check_complete(builder, err)) return false;
    return nock_put_blanks(builder, NOCK_ROW_NULL, count, err) ||
           nock_builder_undo_failed(builder, length, err);
}

bool nock_append_null(nock_builder *builder, nock_error *err) {
    if (!builder || err->code || !builder->null_count || builder->not_null ||
        builder->head.length == builder->capacity || builder->children || !builder->head.values)
        return nock_append_nulls(builder, 1, err);
    /* There is a bitmap, and a slot of zeros or a repeated offset is all that is left to do. */
    int64_t length = builder->head.length;
    if (builder->fast == NOCK_FAST_BYTES)
        nock_builder_store(builder, length + 1, builder->head.data_size);
    else if (builder->fast == NOCK_FAST_BOOL)
        nock_bitmap_set(builder->head.values, length, false);
    else if (builder->head.width <= NOCK_SLACK)
        memset(builder->head.values + length * builder->head.width, 0, NOCK_SLACK);
    else
        return nock_append_nulls(builder, 1, err);
    nock_bitmap_set(builder->allocations[0]->data, length, false);
    builder->null_count++;
    builder->head.length = length + 1;
    return true;
}

/* Makes room for the one slot. Unlike other failures, this leaves the children's values pending. */
static bool claim_slot(nock_builder *builder, nock_error *err) {
    return nock_builder_claim(builder, 1, err) || nock_builder_locate_next_row(builder, err);
}

static int64_t pending(const nock_builder *builder, const nock_builder *child) {
    return child->head.length - nock_builder_claimed(builder, child);
}

static bool end_list(nock_builder *builder, nock_error *err) {
    const nock_type *type = builder->type;
    int64_t end = builder->children->head.length, count = pending(builder, builder->children);
    if (type->layout == NOCK_LAYOUT_FIXED_LIST && count != type->list_size)
        return NOCK_REFUSE(builder, err, NOCK_INVALID, "a list of %lld elements does not fit %s",
                           (long long)count, nock_type_brief(type).text);
    if (end > builder->head.most) {
        nock_builder_fail_offsets(builder, err);
        return nock_builder_locate_next_row(builder, err);
    }
    if (!claim_slot(builder, err)) return false;
    nock_builder_store_list(builder, builder->head.length++, (nock_extent){end - count, count});
    return true;
}

static bool end_struct(nock_builder *builder, nock_error *err) {
    int64_t length = builder->head.length;
    for (int64_t i = 0; i < builder->type->field_count; i++) {
        nock_builder *child = &builder->children[i];
        if (NOCK_LIKELY(child->head.length == length + 1)) continue;
        nock_builder_fail(child, err, NOCK_MISUSE, "it was given %lld values instead of one",
                          (long long)(child->head.length - length));
        return nock_builder_locate_next_row(builder, err);
    }
    if (!claim_slot(builder, err)) return false;
    builder->head.length++;
    return true;
}

static bool last_is_null(nock_builder *builder) {
    return nock_array_is_null(nock_builder_peek(builder), builder->head.length - 1);
}

static bool end_union(nock_builder *builder, nock_error *err) {
    int64_t count = builder->type->field_count, length = builder->head.length, given = 0;
    nock_builder *chosen = builder->children;
    for (int64_t i = 0; i < count; i++) {
        nock_builder *member = &builder->children[i];
        if (!nock_builder_check_complete(member, err)) return false;
        if (pending(builder, member)) chosen = member;
        given += pending(builder, member);
    }
    if (given != 1)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE,
                           "the union's members were given %lld values instead of one",
                           (long long)given);
    if (builder->not_null && last_is_null(chosen)) return refuse_null(builder, err);
    if (!claim_slot(builder, err)) return false;
    nock_builder_store_member(builder, length, (int)(chosen - builder->children), chosen->claimed,
                              err);
    bool sparse = builder->type->layout == NOCK_LAYOUT_SPARSE_UNION;
    for (nock_builder *other = builder->children; sparse && other < builder->children + count;
         other++)
        if (other != chosen && !err->code) nock_put_blanks(other, NOCK_ROW_FILLER, 1, err);
    if (err->code) {
        for (int64_t i = 0; sparse && i < count; i++)
            if (&builder->children[i] != chosen) nock_builder_rewind(&builder->children[i], length);
        return nock_builder_locate_next_row(builder, err);
    }
    chosen->claimed++;
    builder->head.length++;
    return true;
}

static bool put_staged(nock_builder *builder, const nock_array *value, nock_error *err) {
    if (!nock_builder_claim(builder, 1, err)) return false;
    bool done = builder->type->values ? nock_put_entry(builder, value, (nock_bytes){NULL, 0}, err)
                                      : nock_builder_prepare(&builder->children[1], value, err) &&
                                            nock_put_run(builder, value, 0, 1, err);
    builder->head.length += done;
    return done;
}

/* Moves the one value in the staging builder into the dictionary or runs. */
static bool end_staged(nock_builder *builder, nock_error *err) {
    nock_builder *staging = builder->staging;
    int64_t length = builder->head.length, given = nock_builder_length(staging);
    if (given != 1)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE,
                           "child 0 was given %lld values instead of one", (long long)given);
    if (!nock_builder_check_complete(staging, err)) return false;
    /* An ordered dictionary within the values must keep its entries from one value to the next, or
     * the values would not settle an order. */
    staging->tree->keeps_order = true;
    nock_array *value = nock_builder_finish_unchecked(staging, err);
    if (!value) return false;
    bool done = nock_array_is_null(value, 0) ? nock_append_nulls(builder, 1, err)
                                             : put_staged(builder, value, err) ||
                                                   nock_builder_undo_failed(builder, length, err);
    nock_array_release(value);
    return done;
}

bool nock_append_nested_slowly(nock_builder *builder, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    const nock_type *type = builder->type;
    if (type->id == NOCK_STRUCT) return end_struct(builder, err);
    if (nock_id_is_list(type->id)) return end_list(builder, err);
    if (type->members) return end_union(builder, err);
    if (builder->leaf != type) return end_staged(builder, err);
    return nock_builder_refuse_kind(builder, "a nested value", err);
}
