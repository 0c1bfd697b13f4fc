/* The steps that convert a column, worked out once for all its batches. */
#ifndef NOCK_COMPUTE_CAST_PLAN_H
#define NOCK_COMPUTE_CAST_PLAN_H

#include "array/arena.h"
#include "check/validate.h"
#include "compute/cast/conversion.h"

/* The last dictionary that a step converted, and the result. */
typedef struct nock_dictionary_cache nock_dictionary_cache;

nock_dictionary_cache *nock_dictionary_cache_create(nock_arena *owner, nock_error *err);

typedef struct nock_step {
    const nock_type *from, *to;
    nock_conversion conversion;
    bool unchanged;     /* arrays pass as they are */
    bool is_tensor;     /* its elements are checked for nulls */
    bool refuses_nulls; /* its field becomes `not null` */
    bool round;
    nock_path path;
    int64_t source; /* the child of the parent's input that it reads; -1 if there is none */
    /* One for each field of `to`, or one for the values of an encoding. */
    struct nock_step *children;
    struct nock_arithmetic *arithmetic; /* for NOCK_CONVERT_NUMBERS */
    nock_dictionary_cache *cache;
} nock_step;

/* Plans the conversion of an array, or fails with NOCK_SCHEMA_DIFFERS and says why there is none.
 * The step points into `arena` and the two types, which must outlive it. */
bool nock_plan_array(nock_step *step, const nock_type *from, const nock_type *to,
                     nock_cast_rules rules, nock_arena *arena, nock_error *err);

/* The same for the columns of two schemas, given as their structs. There is a child for each column
 * of `to`, even if nothing changes. */
bool nock_plan_columns(nock_step *step, const nock_type *from, const nock_type *to,
                       nock_cast_rules rules, nock_arena *arena, nock_error *err);

/* Whether a user may choose `to` for a column of `from`. Only running out of memory sets the error.
 */
bool nock_reads_as(const nock_type *from, const nock_type *to, nock_error *err);

#endif
