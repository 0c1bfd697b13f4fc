/* The keys of a struct's fields, which must all differ. */
#ifndef NOCK_TEXT_KEYS_H
#define NOCK_TEXT_KEYS_H

#include "base/vector.h"
#include "type/type.h"

/* Sets the empty `key` to the name of field `i`, with `_N` after it if `suffixes[i]` is N > 0. */
bool nock_key_text(const nock_type *type, const int64_t *suffixes, int64_t i, nock_vector *key,
                   nock_error *err);

/* A suffix for each field. The first field of a name gets 0, and each later one the next number
 * from 2 on that gives a key which no field has as its name. Free them with nock_free(). */
int64_t *nock_key_suffixes(const nock_type *type, nock_error *err);

#endif
