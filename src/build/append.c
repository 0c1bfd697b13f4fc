#include "build/append.h"

#include "build/intern.h"

int64_t nock_builder_row(const nock_builder *builder) {
    int64_t row = builder->head.length;
    for (; builder->parent; builder = builder->parent)
        if (builder->parent->type->id != NOCK_STRUCT) row = builder->parent->head.length;
    return builder->tree->first_row + row;
}

bool nock_builder_refuse_kind(nock_builder *builder, const char *what, nock_error *err) {
    return NOCK_REFUSE(builder, err, NOCK_MISUSE, "cannot append %s to %s", what,
                       nock_type_brief(builder->type).text);
}

bool nock_builder_undo_failed(nock_builder *builder, int64_t length, nock_error *err) {
    if (!err->code) return true;
    nock_builder_undo(builder, length);
    return nock_builder_locate_next_row(builder, err);
}

/* A builder that has slots which its parent does not cover, or NULL. */
static nock_builder *find_unfinished(nock_builder *builder) {
    const nock_type *type = builder->type;
    nock_builder *staging = builder->staging;
    if (staging && (staging->head.length || find_unfinished(staging))) return builder;
    for (int64_t i = 0; type->layout != NOCK_LAYOUT_RUN_END && i < type->field_count; i++) {
        nock_builder *child = &builder->children[i];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each field has a child
        if (child->head.length != nock_builder_claimed(builder, child)) return child;
        if ((child->children || child->staging) && (child = find_unfinished(child))) return child;
    }
    return NULL;
}

bool nock_builder_check_complete(nock_builder *builder, nock_error *err) {
    nock_builder *unfinished = find_unfinished(builder);
    if (!unfinished) return true;
    nock_builder_fail(unfinished, err, NOCK_MISUSE,
                      "values belong to an unfinished row or nested value");
    return nock_builder_locate_next_row(builder, err);
}

bool nock_append_checked(nock_builder *builder, const void *value, int64_t size, nock_error *err) {
    int64_t length = builder->head.length;
    return nock_put_value(builder, (nock_bytes){value, size}, err) ||
           nock_builder_undo_failed(builder, length, err);
}
