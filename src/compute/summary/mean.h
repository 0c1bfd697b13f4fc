/* Sums that neither overflow nor drift, and the mean that follows from them. */
#ifndef NOCK_COMPUTE_SUMMARY_MEAN_H
#define NOCK_COMPUTE_SUMMARY_MEAN_H

#include "compute/summary/values.h"

/* Enough for 2^63 decimals of 256 bits. */
enum { NOCK_SUM_LIMBS = 5 };

/* Zeroed means empty. */
typedef struct nock_total {
    uint64_t limbs[NOCK_SUM_LIMBS]; /* of integers and decimals: exact, in two's complement */
    nock_float_sum small, large;    /* `large` is scaled down, so that it stays finite */
    double not_finite;              /* the sum of infinities and NaN */
} nock_total;

static inline bool nock_has_mean(const nock_type *type) {
    return type->id >= NOCK_BOOL && type->id <= NOCK_DECIMAL256;
}

void nock_total_add(nock_total *total, const nock_loaded *values);

/* `count` is the rows that were added, and is not 0. */
double nock_total_mean(const nock_total *total, const nock_type *type, int64_t count);

#endif
