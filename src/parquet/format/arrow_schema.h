/* The metadata entry ARROW:schema: an IPC schema message in base64. */
#ifndef NOCK_PARQUET_FORMAT_ARROW_SCHEMA_H
#define NOCK_PARQUET_FORMAT_ARROW_SCHEMA_H

#include "base/vector.h"
#include "type/type.h"

#define NOCK_PARQUET_ARROW_SCHEMA_KEY "ARROW:schema"

/* NULL, with no error, if the text is damaged or has types that nock does not know. */
nock_schema *nock_parquet_arrow_schema_decode(nock_bytes text, const nock_limits *limits,
                                              nock_error *err);

/* Appends the text to `out`. */
bool nock_parquet_arrow_schema_encode(const nock_schema *schema, nock_vector *out, nock_error *err);

#endif
