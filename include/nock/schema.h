/** @file
 * Schemas: the columns of a table, and its metadata.
 */
#ifndef NOCK_SCHEMA_H
#define NOCK_SCHEMA_H

#include <nock/type.h>

NOCK_BEGIN_C

/** A schema of copies of `fields`. `metadata` may be NULL. */
NOCK_API nock_schema *nock_schema_create(const nock_field *fields, int64_t count,
                                         const nock_metadata *metadata, nock_error *err);

/** A schema from text such as `id: int64 not null, at: timestamp[us, UTC], tags: list<utf8>`. */
NOCK_API nock_schema *nock_schema_parse(const char *text, nock_error *err);

/** The columns as text that nock_schema_parse() reads back. Free it with nock_free(). */
NOCK_API char *nock_schema_text(const nock_schema *schema, nock_error *err);

/** Takes another reference. */
NOCK_API nock_schema *nock_schema_retain(const nock_schema *schema);

/** Drops a reference. */
NOCK_API void nock_schema_release(const nock_schema *schema);

/** The number of columns. */
NOCK_API int64_t nock_schema_field_count(const nock_schema *schema);

/** Column `i`, or NULL if there is none. */
NOCK_API const nock_field *nock_schema_field(const nock_schema *schema, int64_t i);

/** The index of the column called `name`, or -1 with NOCK_NO_SUCH_COLUMN and a message that lists
 * the near names. A name that several columns share is that error too. */
NOCK_API int64_t nock_schema_find(const nock_schema *schema, const char *name, nock_error *err);

/** The index of the first column called `name`, or -1. It sets no error and looks for no near
 * names, so a miss is as quick as a hit. `count`, unless it is NULL, receives the number of columns
 * that have the name. */
NOCK_API int64_t nock_schema_lookup(const nock_schema *schema, nock_bytes name, int64_t *count);

/** The schema's own metadata. */
NOCK_API nock_metadata nock_schema_metadata(const nock_schema *schema);

/** The struct type whose fields are the columns. */
NOCK_API const nock_type *nock_schema_type(const nock_schema *schema);

/** Whether the columns have the same names, nullability and equal types. Metadata does not count.
 */
NOCK_API bool nock_schema_equal(const nock_schema *a, const nock_schema *b);

/** Unless the schemas are equal, fails with NOCK_SCHEMA_DIFFERS and names the first column that
 * differs. */
NOCK_API bool nock_schema_expect(const nock_schema *expected, const nock_schema *found,
                                 nock_error *err);

NOCK_END_C
#endif
