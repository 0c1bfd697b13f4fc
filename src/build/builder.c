/* Users' calls on a builder as a whole. */
#include "build/append.h"
#include "build/merge.h"

const nock_type *nock_builder_type(const nock_builder *builder) {
    return builder ? builder->type : NULL;
}

int64_t nock_builder_length(const nock_builder *builder) {
    return builder ? builder->head.length : 0;
}

static nock_builder *staging_of(nock_builder *builder, nock_error *err) {
    if (builder->staging) return builder->staging;
    const nock_type *type = builder->type;
    nock_builder *staging =
        nock_builder_create(type->values ? type->values : type->fields[1].type, err);
    if (!staging) return NULL;
    staging->parent = builder;
    staging->path = builder->path;
    for (int64_t i = 0; builder->path.field && i < staging->type->field_count; i++)
        if (staging->type->layout != NOCK_LAYOUT_RUN_END)
            staging->children[i].path.parent = &staging->path;
    return builder->staging = staging;
}

nock_builder *nock_builder_child(nock_builder *builder, int64_t i, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return NULL;
    bool encoded = builder->leaf != builder->type;
    if (i >= 0 && i < (encoded ? 1 : builder->type->field_count))
        return encoded ? staging_of(builder, err) : &builder->children[i];
    nock_fail(err, NOCK_MISUSE, "a builder of %s has no child %lld",
              nock_type_brief(builder->type).text, (long long)i);
    return NULL;
}

bool nock_builder_reserve(nock_builder *builder, int64_t slots, int64_t bytes, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    if (slots < 0 || bytes < 0)
        return nock_fail(err, NOCK_MISUSE, "cannot reserve a negative number of slots or bytes");
    const nock_builder_head *head = &builder->head;
    nock_layout layout = builder->type->layout;
    if (nock_builder_make_room(builder, slots, err) && bytes > head->data_room - head->data_size &&
        (layout == NOCK_LAYOUT_BYTES || layout == NOCK_LAYOUT_VIEW))
        nock_builder_grow_data(builder, bytes, err);
    return !err->code || nock_builder_locate_error(builder, -1, err);
}

bool nock_builder_add_entries(nock_builder *builder, const nock_array *values, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    const nock_type *type = builder->type;
    if (!type->values || !values || !nock_type_equal(type->values, values->type))
        return nock_fail(err, NOCK_MISUSE, "cannot add entries of %s to %s",
                         values ? nock_type_brief(values->type).text : "no array",
                         nock_type_brief(type).text);
    if (!nock_builder_merge(builder, values, err))
        return nock_builder_locate_error(builder, -1, err);
    /* These entries belong to no row, so no truncation may drop them or the ones before them. */
    builder->dictionary.marks.size = 0;
    return true;
}

static bool check_root(const nock_builder *builder, const char *verb, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    return !builder->parent ||
           nock_fail(err, NOCK_MISUSE, "cannot %s a child builder; use its root", verb);
}

bool nock_builder_truncate(nock_builder *builder, int64_t length, nock_error *err) {
    if (!check_root(builder, "truncate", err)) return false;
    if (length < 0 || length > builder->head.length)
        return nock_fail(err, NOCK_MISUSE, "cannot truncate %lld slots to %lld",
                         (long long)builder->head.length, (long long)length);
    nock_builder_undo(builder, length);
    return true;
}

nock_array *nock_builder_finish(nock_builder *builder, nock_error *err) {
    if (!check_root(builder, "finish", err) || !nock_builder_check_complete(builder, err))
        return NULL;
    return nock_builder_finish_unchecked(builder, err);
}
