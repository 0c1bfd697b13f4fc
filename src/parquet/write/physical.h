/* Values of a leaf as its physical type, side by side, and their PLAIN encoding. */
#ifndef NOCK_PARQUET_WRITE_PHYSICAL_H
#define NOCK_PARQUET_WRITE_PHYSICAL_H

#include "compute/summary/walk.h"
#include "parquet/format/schema.h"

/* Zeroed means empty. It points into the array or into `scratch`, which the caller releases. */
typedef struct nock_physical_values {
    int64_t count;
    int64_t plain_size;
    const nock_bytes *strings; /* for BYTE_ARRAY, else NULL */
    const uint32_t *bools;     /* for BOOLEAN, else NULL */
    const uint8_t *fixed;      /* for the others */
    int32_t width;
    int64_t longest; /* among the strings */
    nock_allocation *scratch;
} nock_physical_values;

/* So many bytes can be read from the start of each of the `strings`, however short it is. */
enum { NOCK_STRING_SLACK = 32 };

/* Any number of slots may be picked, and none is null. */
bool nock_physical_gather(nock_physical_values *values, const nock_parquet_node *leaf,
                          const nock_picks *picks, nock_error *err);

/* Not for BOOLEAN. */
static inline nock_bytes nock_physical_at(const nock_physical_values *values, int64_t i) {
    if (values->strings) return values->strings[i];
    return (nock_bytes){(const char *)values->fixed + i * values->width, values->width};
}

/* Returns the end of the encoding. `out` has room for NOCK_STRING_SLACK bytes behind that. */
uint8_t *nock_plain_encode(uint8_t *out, const nock_physical_values *values);

#endif
