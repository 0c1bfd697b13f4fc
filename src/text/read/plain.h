/* Plain types, the only ones that the parsers of text have to make. They have no dictionary, runs,
 * views, 64-bit offsets, fixed-size list or `not null` field but a map's entries and keys, and no
 * extension but arrow.uuid and arrow.json, which decide how text is parsed. */
#ifndef NOCK_TEXT_READ_PLAIN_H
#define NOCK_TEXT_READ_PLAIN_H

#include "compute/cast/column.h"

/* The plain type with the same values; `type` itself if it is plain. A union is refused. */
nock_type *nock_text_plain_type(const nock_type *type, nock_error *err);

/* The way from a plain type to the one that is wanted. */
typedef struct nock_text_target {
    const nock_type *plain, *wanted;
    nock_step *cast; /* NULL if the two are the same */
} nock_text_target;

/* The target lies in `arena`, which holds its types. */
bool nock_text_target_init(nock_text_target *target, const nock_type *wanted, nock_arena *arena,
                           nock_error *err);

/* Takes over an array of the plain type, and gives its values as the wanted one. */
nock_array *nock_text_target_reach(const nock_text_target *target, nock_array *plain,
                                   nock_budget *budget, nock_error *err);

#endif
