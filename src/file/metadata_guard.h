/* Keeping a writer from joining batches whose metadata gives their values different meanings, such
 * as two sets of labels; type/join.h has the rule.
 *
 * The batches are compared with each other and not with the writer's schema, since opening a writer
 * with other metadata than its batches have is how a program changes metadata. A batch that has no
 * metadata states nothing, and agrees with any. */
#ifndef NOCK_FILE_METADATA_GUARD_H
#define NOCK_FILE_METADATA_GUARD_H

#include "base/vector.h"
#include "type/type.h"

#include <nock/writer.h>

/* A guard that is zeroed admits everything. */
typedef struct nock_metadata_guard {
    bool is_active;
    nock_vector
        ignored; /* char *: keys that are not written as the batches have them, and a NULL */
    const nock_type *columns; /* that are written, which outlive the guard */
    nock_schema *first;       /* that had metadata, without those keys */
} nock_metadata_guard;

/* If the `written` schema has no metadata, no reader can be misled and the guard stays inactive. */
bool nock_metadata_guard_init(nock_metadata_guard *guard, const nock_schema *written,
                              const nock_write_options *options, nock_error *err);

/* Fails with NOCK_METADATA_DIFFERS if the schema disagrees with those admitted before. */
bool nock_metadata_guard_admit(nock_metadata_guard *guard, const nock_schema *schema,
                               nock_error *err);

void nock_metadata_guard_free(nock_metadata_guard *guard);

#endif
