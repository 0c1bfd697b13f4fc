/* The inside of a batch. */
#ifndef NOCK_STREAM_BATCH_H
#define NOCK_STREAM_BATCH_H

#include "array/arena.h"

#include <nock/batch.h>

struct nock_batch {
    nock_array rows; /* a struct without nulls, whose arena the batch lies in */
    const nock_schema *schema;
    nock_metadata metadata;
};

/* A batch in a new arena that holds the schema and has `room` bytes to spare. The caller sets
 * every `rows.children[i]`, and has the arena hold those that lie elsewhere. */
nock_batch *nock_batch_new(const nock_schema *schema, int64_t length, int64_t room,
                           nock_error *err);

/* Copies metadata into a batch that is not shared yet. */
bool nock_batch_set_metadata(nock_batch *batch, nock_metadata metadata, nock_error *err);

#endif
