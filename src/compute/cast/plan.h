/* The steps that convert a column, worked out once for all its batches. */
#ifndef NOCK_COMPUTE_CAST_PLAN_H
#define NOCK_COMPUTE_CAST_PLAN_H

#include "array/arena.h"
#include "check/validate.h"
#include "compute/cast/conversion.h"
#include "compute/cast/decimal.h"

/* The last dictionary that a step converted, and the result. */
typedef struct nock_dictionary_cache nock_dictionary_cache;

nock_dictionary_cache *nock_dictionary_cache_create(nock_arena *owner, nock_error *err);

typedef struct nock_step {
    const nock_type *from, *to;
    nock_conversion conversion;
    bool unchanged; /* arrays pass as they are, and the rest of the step is unset */
    bool is_tensor; /* its elements are checked for nulls */
    nock_path path;
    struct nock_step *children; /* as nock_conversion_child() counts them */
    nock_scale *scale;
    nock_dictionary_cache *cache;
} nock_step;

/* Plans a column whose types are known to fit. What the step points at lies in `arena`, or in the
 * two fields, which must outlive it. */
bool nock_plan_column(nock_step *step, const nock_field *from, const nock_field *to,
                      nock_arena *arena, nock_error *err);

#endif
