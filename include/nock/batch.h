/** @file
 * Record batches: columns of equal length under a schema.
 */
#ifndef NOCK_BATCH_H
#define NOCK_BATCH_H

#include <nock/array.h>
#include <nock/schema.h>

NOCK_BEGIN_C

/** A batch of one array for each of the schema's columns, `length` rows each.
 *
 * A null in a `not null` field is not looked for here, or on import. Writing such a batch in an
 * Arrow format fails with NOCK_NULL_NOT_ALLOWED. */
NOCK_API nock_batch *nock_batch_create(const nock_schema *schema, const nock_array *const *columns,
                                       int64_t length, nock_error *err);

/** A batch whose columns are the fields of a struct array without nulls. `schema` may be NULL. */
NOCK_API nock_batch *nock_batch_from_array(const nock_schema *schema, const nock_array *rows,
                                           nock_error *err);

/** Some of the batch's columns, which it shares, under another schema and without the batch's
 * metadata. `indices` has a column of the batch for each of the schema's. A batch that was read
 * from a file stays writable as it is, unless `schema` makes one of its nullable columns `not
 * null`. */
NOCK_API nock_batch *nock_batch_project(const nock_batch *batch, const nock_schema *schema,
                                        const int64_t *indices, nock_error *err);

/** The same rows with a copy of `metadata`, which is written and read with this one batch. */
NOCK_API nock_batch *nock_batch_with_metadata(const nock_batch *batch, nock_metadata metadata,
                                              nock_error *err);

/** `length` rows from `start` on, sharing the batch's buffers and metadata. */
NOCK_API nock_batch *nock_batch_slice(const nock_batch *batch, int64_t start, int64_t length,
                                      nock_error *err);

/** Takes another reference. */
NOCK_API nock_batch *nock_batch_retain(const nock_batch *batch);

/** Drops a reference. */
NOCK_API void nock_batch_release(const nock_batch *batch);

/** The batch's schema. */
NOCK_API const nock_schema *nock_batch_schema(const nock_batch *batch);

/** The number of rows. */
NOCK_API int64_t nock_batch_length(const nock_batch *batch);

/** The number of columns. */
NOCK_API int64_t nock_batch_column_count(const nock_batch *batch);

/** Column `i`, or NULL if there is none. */
NOCK_API const nock_array *nock_batch_column(const nock_batch *batch, int64_t i);

/** The column called `name`. It fails as nock_schema_find() does. */
NOCK_API const nock_array *nock_batch_find(const nock_batch *batch, const char *name,
                                           nock_error *err);

/** The batch as a struct array, for the calls that take arrays. */
NOCK_API const nock_array *nock_batch_array(const nock_batch *batch);

/** The metadata of this one batch. */
NOCK_API nock_metadata nock_batch_metadata(const nock_batch *batch);

NOCK_END_C
#endif
