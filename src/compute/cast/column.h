/* Converting one column to another type: the entry to this folder. */
#ifndef NOCK_COMPUTE_CAST_COLUMN_H
#define NOCK_COMPUTE_CAST_COLUMN_H

#include "compute/cast/plan.h"

/* What the columns of a batch may take between them. */
typedef struct nock_budget {
    bool zero_copy;
    int64_t limit;
    _Atomic int64_t spent;
} nock_budget;

/* Plans the conversion of column `from` to `to`, or fails if there is none. With `zero_copy`, one
 * that needs a new buffer is refused. The step points into `arena` and the two fields, which must
 * outlive it. */
bool nock_cast_plan(nock_step *step, const nock_field *from, const nock_field *to, bool zero_copy,
                    nock_arena *arena, nock_error *err);

/* A reference to the converted column, which shares the buffers that need no change. Errors name
 * the column and the row, counted from `first_row`. Several threads may use one step at once. */
nock_array *nock_cast_column(const nock_step *step, const nock_array *column, int64_t first_row,
                             nock_budget *budget, nock_error *err);

#endif
