/* A change of columns, worked out once for a schema and then applied to each of its batches. */
#ifndef NOCK_STREAM_RESHAPE_H
#define NOCK_STREAM_RESHAPE_H

#include "compute/column_path.h"
#include "stream/stream.h"

#include <nock/reshape.h>

/* Immutable, so several threads may apply it at once. */
typedef struct nock_reshaping {
    nock_owner owner;
    nock_schema *schema;        /* of the result */
    nock_column_path sources[]; /* of each column; a depth of 0 stands for the caller's values */
} nock_reshaping;

/* Takes over `schema`. Without `sources`, each column comes from the same position. */
nock_reshaping *nock_reshaping_create(nock_schema *schema, const nock_column_path *sources,
                                      nock_error *err);

/* The columns and fields of `schema` at `paths`. */
nock_reshaping *nock_reshaping_select(const nock_schema *schema, const nock_column_path *paths,
                                      int64_t count, nock_error *err);

/* The columns of `schema` for which `dropped` is not set. */
nock_reshaping *nock_reshaping_without(const nock_schema *schema, const bool *dropped,
                                       nock_error *err);

static inline void nock_reshaping_release(nock_reshaping *reshaping) {
    nock_owner_release((nock_owner *)reshaping);
}

/* `values` is the column that is added or put in the place of another, if there is one. */
nock_batch *nock_reshaping_apply(const nock_reshaping *self, const nock_batch *batch,
                                 const nock_array *values, nock_error *err);

/* An adapter that keeps its own reference to `reshaping`. `maker` may be NULL. */
nock_stream *nock_stream_reshaped(nock_stream *input, const nock_reshaping *reshaping,
                                  const nock_column_maker *maker, nock_error *err);

#endif
