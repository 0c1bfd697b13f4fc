/* From the options `simple` and `types` to the type that each column reads as. */
#ifndef NOCK_STREAM_TYPE_REQUESTS_H
#define NOCK_STREAM_TYPE_REQUESTS_H

#include "compute/simple.h"

#include <nock/adapters.h>

/* What is asked for one column. The first member that is set counts. */
typedef struct nock_type_request {
    nock_type *type; /* a reference */
    const char *choice;
    bool simple; /* which also changes what a choice means */
} nock_type_request;

/* A request for each column of `chosen`. */
nock_type_request *nock_type_requests(const nock_schema *chosen, bool simple,
                                      const nock_type_choice *types, nock_error *err);

/* `chosen` with the types that are asked for, or itself, retained, if none changes. It frees the
 * requests, even if it fails. */
nock_schema *nock_schema_as_requested(const nock_schema *chosen, nock_type_request *requests,
                                      nock_categories categories, nock_error *err);

/* For each column of `part`, which column of `whole` has its name. Names that repeat can be matched
 * only where both have the same ones in the same order. Free the result. */
int64_t *nock_match_columns(const nock_schema *part, const nock_schema *whole, nock_error *err);

#endif
