/* The type in which the values of several types meet unchanged; <nock/common.h> has the rules. */
#ifndef NOCK_TYPE_COMMON_H
#define NOCK_TYPE_COMMON_H

#include "type/path.h"

#include <nock/common.h>

/* The common type of any number of structs, whatever their order. Starts zeroed.
 *
 * Going two at a time would depend on the order: uint64 and int8 meet in a decimal, which does not
 * meet float64, although both of them do. So signed and unsigned integers are kept apart to the
 * end. */
typedef struct nock_common {
    nock_type *widest; /* where integers meet, the one that reaches highest */
    nock_type *lowest; /* and the one that reaches lowest */
    nock_type *type;   /* the result so far */
} nock_common;

bool nock_common_add(nock_common *common, const nock_type *columns, bool unify, nock_error *err);
void nock_common_free(nock_common *common);

/* Fails unless each value of the columns `given` is the same kind of value in `wanted`, so that a
 * cast keeps it or else reports it. With `unify`, nullable fields of `wanted` may be missing. */
bool nock_columns_check_fit(const nock_type *wanted, const nock_type *given, bool unify,
                            nock_error *err);

/* The type of the values under any dictionaries and runs. It stops at an extension. */
const nock_type *nock_type_decoded(const nock_type *type);

/* Whether the children of two types have the same names in the same order. */
bool nock_have_same_names(const nock_type *a, const nock_type *b);

/* For each child of `a`, the index of its counterpart in `b`, or -1; free it with nock_free().
 * Fields go by name, and those that share one pair off in order. `by_position` is for the children
 * of anything but a struct, and for a map's key and value. */
int64_t *nock_match_fields(const nock_type *a, const nock_type *b, bool by_position,
                           nock_error *err);

#endif
