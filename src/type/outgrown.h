/* The schema metadata of an input's first part that the parts glued behind it make untrue.
 *
 * A reader has given out its schema before it meets those parts. It only notes such entries, so
 * that reading goes on, and whatever stores the metadata asks here after each batch. */
#ifndef NOCK_TYPE_OUTGROWN_H
#define NOCK_TYPE_OUTGROWN_H

#include "type/type.h"

/* Any number of threads may note and check at once. */
typedef struct nock_outgrown nock_outgrown;

/* NULL, with no error, if the schema has no entries. `first` must outlive the result, which is
 * freed with nock_free(). */
nock_outgrown *nock_outgrown_create(const nock_schema *first, nock_error *err);

bool nock_outgrown_note(nock_outgrown *outgrown, const nock_schema *later, nock_error *err);

/* Fails with NOCK_METADATA_DIFFERS if `written` has the key of an entry that is untrue. `outgrown`
 * may be NULL. */
bool nock_outgrown_check(const nock_outgrown *outgrown, const nock_schema *written,
                         nock_error *err);

#endif
