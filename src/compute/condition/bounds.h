/* Holding a condition against what is known of some rows, so that they need not be read. */
#ifndef NOCK_COMPUTE_CONDITION_BOUNDS_H
#define NOCK_COMPUTE_CONDITION_BOUNDS_H

#include "compute/condition/condition.h"

/* What is known of a subject's values in some rows. Zeroed, it says nothing. */
typedef struct nock_known_values {
    bool has_no_null, has_only_nulls, has_no_nan;
    /* NULL, or the type of the subject behind any dictionaries and runs. Then no value but NaN lies
     * below `low` or above `high`, which have the bytes that the type stores, or one for a bool. */
    const nock_type *type;
    nock_bytes low, high;
} nock_known_values;

/* Whether `low` and `high` are such bounds: neither is NaN, and they are in order. */
bool nock_bounds_are_sound(const nock_type *type, nock_bytes low, nock_bytes high);

/* False only if the bound condition is true for none of the rows. `known` has an item for each
 * subject. The work is at most that of testing `rows` rows. */
bool nock_condition_may_pass(const nock_condition *condition, const nock_known_values *known,
                             int64_t rows);

#endif
