/* ALP: floats stored as packed integers and powers of ten, in vectors that each stand alone. */
#ifndef NOCK_PARQUET_READ_ALP_H
#define NOCK_PARQUET_READ_ALP_H

#include "parquet/read/packed.h"

#include <nock/error.h>

typedef struct nock_alp {
    nock_parquet_cursor bytes; /* from the vectors' offsets on */
    int64_t vector_length, count, next;
} nock_alp;

/* Both calls return false without an error if the bytes are damaged. */
bool nock_alp_open(nock_alp *alp, nock_parquet_cursor bytes, nock_error *err);

/* Reads floats of 4 or 8 bytes. */
bool nock_alp_read(nock_alp *alp, int64_t count, int width, uint8_t *values);

#endif
