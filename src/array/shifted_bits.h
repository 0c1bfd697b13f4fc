/* A growing bitmap, kept in eight copies that start at different bits.
 *
 * An array that ends inside a byte of its bitmap reads that whole byte, so no later bit may be
 * written there. But for any length, one of the eight copies ends on a byte boundary. An array that
 * uses that copy, with the offset to match, can be read while the bitmap goes on growing. */
#ifndef NOCK_ARRAY_SHIFTED_BITS_H
#define NOCK_ARRAY_SHIFTED_BITS_H

#include "array/arena.h"

enum { NOCK_SHIFTS = 8 };

/* Copy `shift` begins with `shift * scale` zero bits. */
typedef struct nock_shifted_bits {
    nock_owner owner;
    int64_t scale, stride; /* the second is the bytes from one copy to the next */
    int64_t filled[NOCK_SHIFTS];
    uint8_t bytes[];
} nock_shifted_bits;

/* Brings one copy up to the first `length` of `bits`, and returns it; its data is NULL on failure.
 * `length + shift * scale` must be a multiple of 8. `*copies` starts as NULL and is replaced when
 * it is full, so an array that uses the result must hold `&(*copies)->owner` in its own arena. */
nock_buffer nock_shifted_bits_update(nock_shifted_bits **copies, const uint8_t *bits,
                                     int64_t length, int shift, int64_t scale, nock_error *err);

/* Whether two arrays start at the same bit of bitmap `i`, or of two copies of one bitmap. */
bool nock_shares_bits(const nock_array *a, const nock_array *b, int i);

#endif
