/* Picked values of any type, loaded into a few common forms that all summaries are made from. */
#ifndef NOCK_COMPUTE_SUMMARY_VALUES_H
#define NOCK_COMPUTE_SUMMARY_VALUES_H

#include "compute/summary/walk.h"
#include "simd/kernels.h"

typedef enum nock_value_form {
    /* Bools, integers, times, months, and decimals that all fit 64 bits. A word is the stored
     * integer; for uint64, less 2^63. */
    NOCK_FORM_INTEGERS,
    /* Words are ordered as the `floats` are. Every NaN is NOCK_NAN_WORD, and -0.0 is -1. */
    NOCK_FORM_FLOATS,
    /* Other decimals. `floats` has each stored integer, rounded. */
    NOCK_FORM_WIDE,
    /* Text, binary and other intervals. A word has the first 7 bytes and the size up to 8, so words
     * are ordered as the values are. Only long values, of 8 bytes or more, can share one. */
    NOCK_FORM_BYTES,
    NOCK_FORM_NESTED
} nock_value_form;

#define NOCK_NAN_WORD INT64_MAX

enum { NOCK_LONG_BYTES = 8 };

typedef struct nock_long_value {
    nock_bytes bytes;
    int64_t pick;
} nock_long_value;

typedef struct nock_loaded {
    nock_picks picks;
    nock_value_form form;
    bool has_nan;
    nock_word_totals totals; /* its bounds leave NaN out */
    int64_t long_count;
    _Alignas(64) int64_t words[NOCK_PICKS];
    union {
        double floats[NOCK_PICKS];
        nock_long_value longs[NOCK_PICKS];
    };
} nock_loaded;

/* The form of a type's values; decimals above 64 bits are wide, though some load as integers. */
nock_value_form nock_value_form_of(const nock_type *type);

void nock_load_values(nock_loaded *values, const nock_picks *picks);

/* The word of one slot of integers, floats or bytes. */
int64_t nock_word_at(const nock_array *array, int64_t slot);

/* Turns the bits of a double into its word, and back. */
static inline int64_t nock_flip_negative(int64_t bits) {
    return bits ^ (int64_t)((uint64_t)(bits >> 63) >> 1);
}

static inline double nock_float_of_word(int64_t word) {
    int64_t bits = nock_flip_negative(word);
    return nock_load_float64(&bits, 0);
}

#endif
