/* Physical values whose bytes differ from Arrow's: big-endian decimals, INT96 and intervals. */
#ifndef NOCK_PARQUET_READ_CONVERT_H
#define NOCK_PARQUET_READ_CONVERT_H

#include "parquet/format/schema.h"

/* Stores a big-endian decimal in `width` bytes. Returns false if it is empty or does not fit. */
bool nock_parquet_decimal(nock_bytes stored, uint8_t *out, int width);

/* Whether the leaf's values go through one of the calls below. */
bool nock_parquet_needs_conversion(const nock_parquet_node *leaf);

/* Converts values of a fixed width, which NOCK_PARQUET_SLACK bytes follow. It fails for one that
 * would change. */
bool nock_parquet_convert(const nock_parquet_node *leaf, const uint8_t *stored, int64_t count,
                          uint8_t *out, nock_error *err);

/* The same for byte arrays, which lie end to end from byte 0 on. */
bool nock_parquet_convert_strings(const nock_parquet_node *leaf, const uint8_t *stored,
                                  const uint32_t *ends, int64_t count, uint8_t *out,
                                  nock_error *err);

#endif
