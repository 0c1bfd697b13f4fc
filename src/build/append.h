/* What the public appends share: their checks, and errors that name the column and row. */
#ifndef NOCK_BUILD_APPEND_H
#define NOCK_BUILD_APPEND_H

#include "build/core/state.h"

#include <nock/rows.h>

#define NOCK_REFUSE(builder, err, ...)                                                             \
    (nock_builder_fail(builder, err, __VA_ARGS__), nock_builder_locate_next_row(builder, err))

static inline bool nock_builder_usable(const nock_builder *builder, nock_error *err) {
    if (NOCK_LIKELY(builder)) return !err->code;
    nock_fail(err, NOCK_MISUSE, "the builder is missing");
    return false;
}

/* The row of the table that the builder's next slot belongs to. */
int64_t nock_builder_row(const nock_builder *builder);

static inline bool nock_builder_locate_next_row(nock_builder *builder, nock_error *err) {
    nock_builder_locate_error(builder, nock_builder_row(builder), err);
    return false;
}

/* Refuses a value of the wrong kind. `what` names it, such as "a float". */
bool nock_builder_refuse_kind(nock_builder *builder, const char *what, nock_error *err);

/* The slots of a child, other than one of runs, that its parent's slots cover. */
static inline int64_t nock_builder_claimed(const nock_builder *builder, const nock_builder *child) {
    if (nock_id_is_list(builder->type->id))
        return nock_builder_covered(builder, builder->head.length);
    return builder->type->id == NOCK_DENSE_UNION ? child->claimed : builder->head.length;
}

/* Fails if a child holds anything that no slot of its parent covers. */
bool nock_builder_check_complete(nock_builder *builder, nock_error *err);

/* If the append that began at `length` failed, undoes it and names the column and row. */
bool nock_builder_undo_failed(nock_builder *builder, int64_t length, nock_error *err);

/* Appends a value that has been checked, as nock_put_value() takes it. */
bool nock_append_checked(nock_builder *builder, const void *value, int64_t size, nock_error *err);

/* nock_append_cell() for a builder that is known to hold no unfinished value. */
bool nock_append_cell_to_complete(nock_builder *builder, const nock_cell *cell, nock_error *err);

/* Appends the first of some values to a builder with offsets, for as long as they need no more room
 * and are no nulls, and returns how many. That is none if one of those is not UTF-8 and must be. */
int64_t nock_append_stretch(nock_builder *builder, const nock_bytes *values, int64_t count);

#endif
