/* Batches that come from a builder, and the inside of the row builder. */
#ifndef NOCK_STREAM_BUILDING_H
#define NOCK_STREAM_BUILDING_H

#include "build/copy.h"
#include "stream/batch.h"

#include <nock/rows.h>

/* Hands over the rows of a builder of the schema's type and empties it. On failure it keeps them.
 */
nock_batch *nock_batch_from_builder(const nock_schema *schema, nock_builder *builder,
                                    nock_error *err);

struct nock_rows {
    nock_schema *schema;
    nock_builder *builder;
    bool columns_lent; /* so the builder may be uneven */
    /* Set if it has a writer. The calls are passed in, as that layer lies above this one. */
    nock_writer *writer;
    bool (*write)(nock_writer *writer, const nock_batch *batch, nock_error *err);
    void (*release_writer)(nock_writer *writer);
    nock_error loss; /* why a batch did not reach the writer; no call succeeds after that */
};

/* Gives the pending rows to the writer. */
bool nock_rows_send(nock_rows *rows, nock_error *err);

#endif
