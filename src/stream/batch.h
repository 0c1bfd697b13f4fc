/* The inside of a batch. */
#ifndef NOCK_STREAM_BATCH_H
#define NOCK_STREAM_BATCH_H

#include "array/arena.h"

#include <nock/batch.h>

struct nock_batch {
    nock_array rows; /* a struct without nulls, whose arena the batch lies in */
    const nock_schema *schema;
    nock_metadata metadata;
    /* The rows were put together or imported by the caller, not read from a file. Whatever makes a
     * batch from the rows of others passes this on. */
    bool caller_made;
};

/* A batch in a new arena that holds the schema and has `room` bytes to spare. The caller sets
 * every `rows.children[i]`, and has the arena hold those that lie elsewhere. */
nock_batch *nock_batch_new(const nock_schema *schema, int64_t length, int64_t room,
                           nock_error *err);

/* Some or all of the columns of `from` under another schema, with its length, metadata and origin.
 */
nock_batch *nock_batch_derive(const nock_batch *from, const nock_schema *schema,
                              const nock_array *const *columns, nock_error *err);

/* What a writer checks: a batch that the caller made has no null in a `not null` field. A batch
 * from a file is let through as it is, so that every file that can be read can be converted. */
bool nock_batch_check_nulls(const nock_batch *batch, nock_error *err);

/* The same for a batch from a file too, as an append must not spoil its target. */
bool nock_batch_check_all_nulls(const nock_batch *batch, nock_error *err);

/* Copies metadata into a batch that is not shared yet. */
bool nock_batch_set_metadata(nock_batch *batch, nock_metadata metadata, nock_error *err);

#endif
