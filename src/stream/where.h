/* Keeping the rows of batches and streams that meet a condition. */
#ifndef NOCK_STREAM_WHERE_H
#define NOCK_STREAM_WHERE_H

#include "compute/condition/condition.h"
#include "stream/reshape.h"

/* A condition bound to a schema. Several threads may apply it at once. */
typedef struct nock_row_filter {
    nock_owner owner;
    nock_condition *condition;
    nock_schema *tested;       /* that it is bound to */
    nock_reshaping *delivered; /* the columns that are kept, and the schema of the result */
} nock_row_filter;

/* Takes over a condition that is not bound yet. `hidden`, unless it is NULL, is set for each
 * subject whose column was added to the schema for the condition alone, behind any other of that
 * name. Those columns are not delivered. */
nock_row_filter *nock_row_filter_create(nock_condition *condition, const nock_schema *schema,
                                        const bool *hidden, nock_error *err);

static inline void nock_row_filter_release(nock_row_filter *filter) {
    nock_owner_release((nock_owner *)filter);
}

nock_batch *nock_row_filter_apply(const nock_row_filter *filter, const nock_batch *batch,
                                  nock_error *err);

/* An adapter that keeps its own reference to `filter`. */
nock_stream *nock_stream_filtered(nock_stream *input, const nock_row_filter *filter,
                                  nock_error *err);

#endif
