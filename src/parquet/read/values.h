/* The decoded slots of one leaf, laid out as Arrow has them, but for booleans, which take four
 * bytes each until they are finished. */
#ifndef NOCK_PARQUET_READ_VALUES_H
#define NOCK_PARQUET_READ_VALUES_H

#include "parquet/read/buffer.h"

typedef struct nock_parquet_values {
    const nock_type *type; /* of the null, bits, fixed, bytes or dictionary layout */
    int64_t length;
    nock_parquet_buffer slots; /* values, indices or offsets */
    nock_parquet_buffer data;  /* of strings */
    int64_t data_size;
} nock_parquet_values;

static inline int nock_parquet_slot_width(const nock_type *type) {
    return type->id == NOCK_BOOL ? 4 : type->width;
}

static inline bool nock_parquet_has_strings(const nock_parquet_values *values) {
    return values->type->layout == NOCK_LAYOUT_BYTES;
}

/* Adding `count` slots of which `present` have values takes two steps. The first returns where
 * those values are to be put, side by side. For strings they are the offsets at which they end, and
 * the offset at which the first starts lies before them. */
uint8_t *nock_parquet_values_begin(nock_parquet_values *values, int64_t count, int64_t present,
                                   const nock_parquet_growth *growth, nock_error *err);

/* The second moves them to the slots whose bits are set in `valid`, and empties the others. */
void nock_parquet_values_end(nock_parquet_values *values, int64_t count, int64_t present,
                             const uint64_t *valid);

/* Makes room for `size` more bytes of strings. */
bool nock_parquet_values_reserve_data(nock_parquet_values *values, int64_t size,
                                      const nock_parquet_growth *growth, nock_error *err);

/* Packs booleans. No slot can be added after this. */
bool nock_parquet_values_finish(nock_parquet_values *values, nock_parquet_budget *budget,
                                nock_error *err);

/* A node in `arena` that shares the finished slots, without nulls or a dictionary. */
nock_array *nock_parquet_values_share(const nock_parquet_values *values, nock_arena *arena,
                                      nock_error *err);

/* Drops the slots and keeps their memory, which must not have been shared. */
static inline void nock_parquet_values_clear(nock_parquet_values *values) {
    values->length = values->data_size = 0;
}

/* Drops the slots and their memory. */
void nock_parquet_values_free(nock_parquet_values *values, nock_parquet_budget *budget);

#endif
