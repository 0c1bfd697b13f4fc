/* The least and the greatest value. */
#ifndef NOCK_COMPUTE_SUMMARY_BOUNDS_H
#define NOCK_COMPUTE_SUMMARY_BOUNDS_H

#include "compute/summary/values.h"

#include <nock/summary.h>

/* Moves `min` and `max` to those of the values that lie beyond them. The places that they have
 * already may be in other arrays of the same type. */
void nock_bounds_add(nock_value_bounds *bounds, const nock_loaded *values);

#endif
