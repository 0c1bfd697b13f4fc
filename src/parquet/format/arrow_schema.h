/* The entries of a footer's metadata that hold an Arrow schema, as an IPC message in base64.
 *
 * Some types in ARROW:schema make polars or arrow-rs refuse the whole file, and no other reader
 * restores them. That entry then has the types that they are stored as, and a second has the true
 * ones. The second counts only while it agrees with the first, which another writer may replace. */
#ifndef NOCK_PARQUET_FORMAT_ARROW_SCHEMA_H
#define NOCK_PARQUET_FORMAT_ARROW_SCHEMA_H

#include "array/arena.h"

enum { NOCK_PARQUET_SCHEMA_ENTRIES = 2 };

#define NOCK_PARQUET_ARROW_KEY "ARROW:schema"

bool nock_parquet_is_schema_key(nock_bytes key);

/* NULL, with no error, if there is none, or it is damaged or has types that nock does not know. */
nock_schema *nock_parquet_arrow_schema_decode(nock_metadata file, const nock_limits *limits,
                                              nock_error *err);

/* Returns how many entries it has set. Their text lies in the arena. */
int nock_parquet_arrow_schema_encode(const nock_schema *schema, nock_pair *entries,
                                     nock_arena *arena, nock_error *err);

#endif
