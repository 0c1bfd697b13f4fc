/* Putting the pieces of leaves together as batches. */
#ifndef NOCK_PARQUET_READ_ASSEMBLE_H
#define NOCK_PARQUET_READ_ASSEMBLE_H

#include "parquet/read/leaf.h"

/* Takes the next rows, at most `most`, out of the complete pieces of the reader's selected leaves.
 * Errors name the column. */
nock_batch *nock_parquet_assemble(const nock_parquet_reader *reader, nock_parquet_leaf *leaves,
                                  int64_t most, nock_error *err);

#endif
