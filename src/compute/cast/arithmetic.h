/* Values of a fixed width to others: bools, numbers, dates, times and durations. A bool is a byte
 * of 0 or 1 here. */
#ifndef NOCK_COMPUTE_CAST_ARITHMETIC_H
#define NOCK_COMPUTE_CAST_ARITHMETIC_H

#include "compute/cast/conversion.h"
#include "compute/cast/decimal.h"
#include "scalar/parse.h"

enum { NOCK_ARITHMETIC_BLOCK = 512 };

typedef struct nock_arithmetic {
    const nock_type *from, *to;
    bool round;
    bool saturates;   /* a decimal beyond float64 becomes infinite */
    bool unscales;    /* a decimal gives its stored integer */
    bool has_blocks;  /* nock_convert_block() can succeed */
    bool keeps_bytes; /* every value is stored as it was */
    bool rounds_down;
    /* A stored integer is divided, held to the range, and multiplied. */
    int64_t divisor, least, most, factor;
    uint64_t reciprocal; /* of the divisor, times 2^(63 + shift) */
    int shift;
    nock_scale scale; /* from a decimal to a float, or back */
} nock_arithmetic;

void nock_arithmetic_init(nock_arithmetic *plan, const nock_type *from, const nock_type *to,
                          nock_cast_rules rules);

/* Converts up to NOCK_ARITHMETIC_BLOCK values in loops without branches. It returns false, and
 * leaves junk, if one does not fit or is too large for them. */
bool nock_convert_block(const nock_arithmetic *plan, const uint8_t *values, int64_t count,
                        uint8_t *out);

/* Converts any one value. A rounded result is stored only if the plan rounds. */
nock_fit nock_convert_value(const nock_arithmetic *plan, const uint8_t *value, uint8_t *out);

#endif
