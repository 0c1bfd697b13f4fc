/* Two arrays under comparison: what equal.c and equal_flat.c share. */
#ifndef NOCK_COMPARE_PAIRING_H
#define NOCK_COMPARE_PAIRING_H

#include "array/slots.h"
#include "compare/equal.h"

/* Slot `i` of `a` is compared with slot `i + shift` of `b`. A call that takes a pairing looks at
 * the slots [start, stop) of `a`, and returns the first that differs, or `stop`. */
typedef struct nock_pairing {
    const nock_array *a, *b;
    int64_t shift;
    nock_equality equality;
} nock_pairing;

/* The first of `count` bytes that differs, or `count`. */
int64_t nock_bytes_mismatch(const uint8_t *a, const uint8_t *b, int64_t count);

/* Compares only which slots the arrays' own bitmaps mark null. */
int64_t nock_validity_mismatch(const nock_pairing *p, int64_t start, int64_t stop);

/* The rest take slots on which those bitmaps agree, and pass over the null ones. */

/* Compares the elements of buffer 1, of 1, 2, 4 or 8 bytes, as they are stored. */
int64_t nock_elements_mismatch(const nock_pairing *p, int64_t start, int64_t stop);

int64_t nock_bits_mismatch(const nock_pairing *p, int64_t start, int64_t stop);
int64_t nock_fixed_mismatch(const nock_pairing *p, int64_t start, int64_t stop);
int64_t nock_views_mismatch(const nock_pairing *p, int64_t start, int64_t stop);

#endif
