/* Concat, take and filter of arrays: the checks, and a builder for the rest. */
#ifndef NOCK_COMPUTE_SELECT_H
#define NOCK_COMPUTE_SELECT_H

#include "array/array.h"

/* nock_array_concat(), but the message does not name the input that is at fault. `*failed` is the
 * position of that input, or -1. */
nock_array *nock_concat(const nock_array *const *arrays, int64_t count, int64_t *failed,
                        nock_error *err);

#endif
