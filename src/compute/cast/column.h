/* Converting one column to another type: the entry to this folder. */
#ifndef NOCK_COMPUTE_CAST_COLUMN_H
#define NOCK_COMPUTE_CAST_COLUMN_H

#include "compute/cast/plan.h"

#include <nock/cast.h>

/* What the columns of a batch may take between them. */
typedef struct nock_budget {
    bool zero_copy;
    int64_t limit;
    _Atomic int64_t spent;
} nock_budget;

static inline nock_cast_rules nock_cast_rules_of(const nock_cast_options *options) {
    return (nock_cast_rules){options->round, options->fill_missing, options->drop_extra, false};
}

/* Fails if the step needs a new buffer, whatever the values. */
bool nock_cast_refuse_copies(const nock_step *step, nock_error *err);

/* A reference to the converted column, which shares the buffers that need no change. Errors name
 * the column and the row, counted from `first_row`. Several threads may use one step at once. */
nock_array *nock_cast_column(const nock_step *step, const nock_array *column, int64_t first_row,
                             nock_budget *budget, nock_error *err);

/* What a step reads in place of a field that its input lacks. It lies in no arena. */
static inline nock_array nock_missing_field(int64_t length) {
    return (nock_array){.type = nock_type_of(NOCK_NULL), .length = length, .null_count = length};
}

#endif
