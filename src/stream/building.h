/* Batches that come from a builder. */
#ifndef NOCK_STREAM_BUILDING_H
#define NOCK_STREAM_BUILDING_H

#include "build/copy.h"
#include "stream/batch.h"

/* Hands over the rows of a builder of the schema's type and empties it. On failure it keeps them.
 */
nock_batch *nock_batch_from_builder(const nock_schema *schema, nock_builder *builder,
                                    nock_error *err);

#endif
