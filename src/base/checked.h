/* Arithmetic on sizes that come from outside. */
#ifndef NOCK_BASE_CHECKED_H
#define NOCK_BASE_CHECKED_H

#include "os/compiler.h"

#define NOCK_COUNT(items) ((int64_t)(sizeof(items) / sizeof((items)[0])))

static inline int64_t nock_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t nock_max(int64_t a, int64_t b) { return a > b ? a : b; }

/* Sums and products of sizes stop at INT64_MAX, which no buffer has and no limit admits. */
static inline int64_t nock_sum(int64_t a, int64_t b) {
    int64_t sum;
    return nock_add_overflows(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t nock_product(int64_t a, int64_t b) {
    int64_t product;
    return nock_multiply_overflows(a, b, &product) ? INT64_MAX : product;
}

/* `multiple` is a power of two. */
static inline int64_t nock_round_up(int64_t size, int64_t multiple) {
    return nock_sum(size, multiple - 1) & -multiple;
}

/* Whether [start, start + count) lies within [0, size), for any start and count. */
static inline bool nock_within(int64_t start, int64_t count, int64_t size) {
    return start >= 0 && count >= 0 && start <= size && count <= size - start;
}

#endif
