/* Integers too long for a word, and the doubles nearest to their multiples and fractions. The
 * arithmetic is exact, so every platform gets the same bits. */
#ifndef NOCK_SCALAR_BIG_H
#define NOCK_SCALAR_BIG_H

#include "os/wide.h"

/* A caller may store 800 decimal digits. The other limbs are room for nock_nearest_double(). */
enum { NOCK_BIG_LIMBS = 64 };

/* A sign and a magnitude, lowest limb first. Only the first `count` limbs are set, and the last of
 * those is not zero. */
typedef struct nock_big {
    bool negative;
    int count;
    uint64_t limbs[NOCK_BIG_LIMBS];
} nock_big;

/* Loads a two's complement integer of 4 bytes, or of a multiple of 8. */
void nock_big_load(nock_big *big, const void *value, int width);

/* Multiplies the magnitude by `factor`, and adds `addend` to it. */
void nock_big_multiply_add(nock_big *big, uint64_t factor, uint64_t addend);

typedef struct nock_rounded {
    double value;
    int rest; /* the sign of the exact magnitude less that of `value` */
} nock_rounded;

/* Rounds `big` / `divisor` * 10^`tens` * 2^`twos`, with ties to even. `big` is overwritten. */
nock_rounded nock_nearest_double(nock_big *big, uint64_t divisor, int64_t tens, int twos);

#endif
