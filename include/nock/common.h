/** @file
 * The common type of two: one that holds the values of both without changing any.
 *
 * | these | meet in |
 * |---|---|
 * | nullable and `not null` | nullable |
 * | null and any type | that type, nullable |
 * | integers | the narrowest that holds both; uint64 and a signed one in decimal128(20, 0) |
 * | floats, and integers up to 32 bits | the narrowest float that holds both |
 * | floats, and integers of 64 bits | float64 |
 * | decimals, and integers | a decimal with the most digits on each side of the point |
 * | dates, times, timestamps, durations | the same kind, in the finer unit |
 * | `UTC`, `Etc/UTC`, `Z`, `+00:00` and the like | `UTC` |
 * | layouts of text, of binary or of lists | the large one; fixed sizes give way to the plain one |
 * | dictionaries, or runs | the same with the wider indices; ordered if both are |
 * | a dictionary or runs, and another layout | plain values |
 * | structs | their fields by name, in the order of the first |
 * | one extension, with metadata that is the same JSON | that extension |
 *
 * A finer unit spans fewer years, and float64 lacks most integers beyond 2^53, so a cast to those
 * can still fail; it never changes a value.
 */
#ifndef NOCK_COMMON_H
#define NOCK_COMMON_H

#include <nock/schema.h>

NOCK_BEGIN_C

/** The common type. It fails with NOCK_FIELD_MISSING if a struct has a field that its counterpart
 * lacks, and otherwise with NOCK_SCHEMA_DIFFERS if there is none. Metadata is not compared. */
NOCK_API nock_type *nock_type_common(const nock_type *a, const nock_type *b, nock_error *err);

/** The same for the columns of two schemas, with the metadata of `a`. With `unify`, a column or
 * struct field that only one has is kept and becomes nullable; those of `b` come last. */
NOCK_API nock_schema *nock_schema_common(const nock_schema *a, const nock_schema *b, bool unify,
                                         nock_error *err);

NOCK_END_C
#endif
