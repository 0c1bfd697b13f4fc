/** @file
 * Casts: the same values as another type. docs/casting.md lists which types cast to which.
 *
 * Types that have no cast are NOCK_SCHEMA_DIFFERS, whatever the values. A value that would change
 * is NOCK_VALUE_DOES_NOT_FIT, and a null in a `not null` field NOCK_NULL_NOT_ALLOWED; both name the
 * column and the row. What lies under a null is never an error.
 *
 * Columns and struct fields are matched by name; a name that repeats is matched in order. Buffers
 * that need no change are shared.
 */
#ifndef NOCK_CAST_H
#define NOCK_CAST_H

#include <nock/memory.h>
#include <nock/stream.h>

NOCK_BEGIN_C

/** What a cast may do. */
typedef struct nock_cast_options {
    /** Round a value that the new type cannot hold exactly: a number or duration to the nearest,
     * ties to even, and a time or timestamp down. A value out of range stays an error. */
    bool round;
    bool fill_missing; /**< Columns and struct fields that only the target has become nulls. */
    bool drop_extra;   /**< Columns and struct fields that the target lacks are left out. */
    bool zero_copy;    /**< Fail rather than make a new buffer. */
    int threads;       /**< As for reading. A reader's stream uses the reader's. */
    nock_limits limits;
    nock_reserved reserved[8];
} nock_cast_options;

/** The array's values as `type`. */
NOCK_API nock_array *nock_array_cast(const nock_array *array, const nock_type *type,
                                     const nock_cast_options *options, nock_error *err);

/** The batch's rows under `schema`, with the batch's own metadata. */
NOCK_API nock_batch *nock_batch_cast(const nock_batch *batch, const nock_schema *schema,
                                     const nock_cast_options *options, nock_error *err);

/** An adapter, as in adapters.h, that casts each batch. A batch that would outgrow 32-bit offsets
 * or its run ends is split. */
NOCK_API nock_stream *nock_stream_cast(nock_stream *stream, const nock_schema *schema,
                                       const nock_cast_options *options, nock_error *err);

NOCK_END_C
#endif
