/* What a scan is told of the condition that its rows will be tested with. */
#ifndef NOCK_STREAM_SKIPPING_H
#define NOCK_STREAM_SKIPPING_H

#include "stream/where.h"

/* Where a subject's values come from, and how they are converted before they are tested. */
typedef struct nock_subject_source {
    nock_column_path path; /* in the schema of the scan; its depth is 0 if there is none */
    /* The types that they are read as and then tested as, behind any dictionaries and runs. Each
     * conversion keeps their order, and is a cast where that would not round. Else both are NULL.
     */
    const nock_type *chosen, *tested;
} nock_subject_source;

typedef struct nock_skipping {
    nock_arena *arena; /* holds this, and all that it points to */
    const nock_condition *condition;
    nock_subject_source *sources; /* one for each subject */
} nock_skipping;

/* A scan's columns go through `flattening`, which may be NULL, and then have the schema `read`.
 * They are converted to `chosen`, and by their names to the schema that the filter is bound to.
 * Drop the result's arena to free it. */
nock_skipping *nock_skipping_create(const nock_row_filter *filter, const nock_reshaping *flattening,
                                    const nock_schema *read, const nock_schema *chosen,
                                    nock_error *err);

#endif
