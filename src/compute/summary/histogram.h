/* A histogram that is made in one pass. Its bins are as wide as a power of two and begin at
 * multiples of that, so when the range grows, neighbours merge and every count stays exact. */
#ifndef NOCK_COMPUTE_SUMMARY_HISTOGRAM_H
#define NOCK_COMPUTE_SUMMARY_HISTOGRAM_H

#include "compute/summary/values.h"

enum { NOCK_BINS = 256 };

/* Zeroed means empty. Bin `i` holds the values whose floor, once they are divided by 2 to the
 * `exponent`, is `first + i`. */
typedef struct nock_histogram {
    int exponent, bins;
    int64_t first;
    int64_t counts[NOCK_BINS];
} nock_histogram;

/* Takes integers, floats and wide decimals, and leaves out what is not finite. */
void nock_histogram_add(nock_histogram *histogram, const nock_loaded *values);

/* Where the first bin begins and how wide each is, as values of `type`. */
double nock_histogram_start(const nock_histogram *histogram, const nock_type *type);
double nock_histogram_width(const nock_histogram *histogram, const nock_type *type);

#endif
