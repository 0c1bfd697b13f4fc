/* Looking up and changing metadata entries, at a cost that suits any number of them. */
#ifndef NOCK_TYPE_METADATA_H
#define NOCK_TYPE_METADATA_H

#include "type/type.h"

/* Entries in the order of their keys. Those that share a key keep their order. */
typedef struct nock_sorted_metadata {
    const nock_pair **pairs;
    int64_t count;
} nock_sorted_metadata;

/* Free the result's `pairs` with nock_free(). On failure it is empty. */
nock_sorted_metadata nock_metadata_sort(nock_metadata metadata, nock_error *err);

/* The entries that have `key`, as a part of `sorted`. */
nock_sorted_metadata nock_metadata_with_key(nock_sorted_metadata sorted, nock_bytes key);

/* The entries of `base` whose keys are not in `changes`, and then those of `changes`. The result
 * borrows their text; free its `pairs` with nock_free(). On failure it is empty. */
nock_metadata nock_metadata_set(nock_metadata base, nock_metadata changes, nock_error *err);

/* A schema with the entries of `changes` set in `base`. `type` may be NULL. */
nock_schema *nock_schema_with(const nock_type *type, nock_metadata base, nock_metadata changes,
                              nock_error *err);

#endif
