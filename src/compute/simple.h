/* The types that a column reads as: its simple type, and those that a user can choose. */
#ifndef NOCK_COMPUTE_SIMPLE_H
#define NOCK_COMPUTE_SIMPLE_H

#include "compute/cast/plan.h"

/* Tells whether a dictionary of strings is a categorical. That depends on its entries. */
typedef struct nock_categories {
    bool (*test)(void *context, const nock_type *dictionary, nock_error *err);
    void *context;
} nock_categories;

/* The simple type, in which decimals stay as they are. Parts that do not change are shared with
 * `stored`, but a tensor is always new, so that converting to it checks its elements. */
nock_type *nock_simple_type(const nock_type *stored, nock_categories categories, nock_error *err);

/* A column for which a type is chosen. */
typedef struct nock_choosing {
    const nock_type *stored;
    const nock_type *simple; /* NULL unless simple types are read */
} nock_choosing;

/* The type that `choice` stands for (see nock_format_set_type()), or an error with the choices. */
nock_type *nock_choose_type(nock_choosing column, const char *choice, nock_error *err);

/* `wanted` with the field metadata of `stored`, which must convert to it. A list element that has
 * the default name in `wanted` also gets its name from `stored`. */
nock_type *nock_type_inherit(const nock_type *stored, const nock_type *wanted, nock_error *err);

typedef struct nock_choices {
    char text[160];
} nock_choices;

/* The choices for the column's decimals, such as "float64, int64 or decimal". */
nock_choices nock_decimal_choices(nock_choosing column, nock_error *err);

/* Fails with NOCK_NEEDS_TYPE_CHOICE, listing the choices for the column's decimals. The caller
 * names the column. */
bool nock_fail_undeclared(nock_choosing column, nock_error *err);

/* Gives a reference to the new type of `field`, a copy of child `i`, and may change the rest of it.
 * A dictionary's values come as child 0. */
typedef nock_type *nock_rewrite_fn(const void *context, nock_field *field, int64_t i,
                                   nock_error *err);

/* `type` as `id`, with each child rewritten; `type` itself if nothing changes. */
nock_type *nock_type_rewrite(const nock_type *type, nock_type_id id, nock_rewrite_fn *rewrite,
                             const void *context, nock_error *err);

/* Takes over `storage`, and returns it under the extension of `model` if that has one. */
nock_type *nock_type_extend_like(nock_type *storage, const nock_type *model, nock_error *err);

#endif
