/* A writer's own copies of the dictionaries of borrowed batches.
 *
 * The writer compares each dictionary with earlier ones, so it cannot use memory that the caller
 * will change. Batches often share a dictionary, and then they share its copy too. */
#ifndef NOCK_FILE_KEPT_DICTIONARIES_H
#define NOCK_FILE_KEPT_DICTIONARIES_H

#include "array/array.h"
#include "base/vector.h"

/* Zeroed means empty. */
typedef struct nock_kept_dictionaries {
    nock_vector copies; /* the latest of each dictionary in the type, depth first */
    bool is_unchanged;  /* see nock_kept_dictionaries_expect() */
} nock_kept_dictionaries;

/* The same rows over copies of their dictionaries, of at most `byte_limit` bytes each. The rows of
 * every call must have equal types. */
nock_array *nock_keep_dictionaries(nock_kept_dictionaries *kept, const nock_array *rows,
                                   int64_t byte_limit, nock_error *err);

/* Says whether borrowed memory is as it was when this was last called with false. While it is, a
 * dictionary at the same address as before is not compared again. */
void nock_kept_dictionaries_expect(nock_kept_dictionaries *kept, bool is_unchanged);

void nock_kept_dictionaries_free(nock_kept_dictionaries *kept);

#endif
