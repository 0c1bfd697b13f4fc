/* The bounds and counts of a page or a column chunk, as the specification's TYPE_ORDER has them. */
#ifndef NOCK_PARQUET_WRITE_STATISTICS_H
#define NOCK_PARQUET_WRITE_STATISTICS_H

#include "parquet/write/physical.h"

/* Longer text and binary is cut. Values of a greater fixed size have no bounds, since readers take
 * a bound to have that size. */
enum { NOCK_BOUND_BYTES = 64 };

/* A value in the PLAIN encoding, without a length. */
typedef struct nock_written_bound {
    uint8_t bytes[NOCK_BOUND_BYTES + 4]; /* the character that follows another may be longer */
    uint8_t size;
    bool is_exact;
} nock_written_bound;

/* Zeroed means that there are no levels. */
typedef struct nock_written_statistics {
    int64_t values, nulls, nans; /* an empty list counts as a null, and NaN as a value too */
    bool has_bounds;             /* false without values other than NaN, and if `is_unbounded` */
    bool is_unbounded;           /* there are values for which no bound can be written */
    nock_written_bound min, max;
} nock_written_statistics;

/* Finds the bounds and counts the NaNs of any number of picked slots, which are not null. */
bool nock_statistics_measure(nock_written_statistics *statistics, const nock_parquet_node *leaf,
                             const nock_picks *picks, nock_error *err);

void nock_statistics_merge(nock_written_statistics *into, const nock_written_statistics *other,
                           const nock_parquet_node *leaf);

/* As memcmp() reports an order. */
int nock_written_bound_compare(const nock_written_bound *a, const nock_written_bound *b,
                               const nock_parquet_node *leaf);

static inline nock_bytes nock_written_bound_bytes(const nock_written_bound *bound) {
    return (nock_bytes){(const char *)bound->bytes, bound->size};
}

#endif
