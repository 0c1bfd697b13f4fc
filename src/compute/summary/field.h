/* The summary of one column or struct field, which grows batch by batch and keeps none of them. */
#ifndef NOCK_COMPUTE_SUMMARY_FIELD_H
#define NOCK_COMPUTE_SUMMARY_FIELD_H

#include "compute/summary/bounds.h"
#include "compute/summary/distinct.h"
#include "compute/summary/histogram.h"
#include "compute/summary/mean.h"

typedef struct nock_field_summary {
    const nock_type *values; /* the type behind any dictionaries and runs */
    int64_t count;           /* of the values that are not null */
    nock_value_bounds bounds;
    nock_total total;
    nock_distinct distinct;
    nock_histogram *histogram; /* NULL unless it is wanted and the type has one */
    /* Arrays of one slot, in which the bounds and the most common value lie between batches. */
    nock_array *min, *max, *most_common;
} nock_field_summary;

/* `type` outlives the summary, which is to be freed after a failure too. */
bool nock_field_summary_init(nock_field_summary *summary, const nock_type *type, bool distribution,
                             nock_error *err);

/* Adds the values that nock_walk_values() finds. All rows together must not exceed INT64_MAX. */
bool nock_field_summary_add(nock_field_summary *summary, const nock_array *array,
                            const int64_t *path, int depth, nock_error *err);

void nock_field_summary_free(nock_field_summary *summary);

#endif
