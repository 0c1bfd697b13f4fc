/** @file
 * Changing the columns of a batch or a stream. The results share their input's buffers, and a batch
 * keeps its own metadata. The calls on streams are adapters, as adapters.h describes.
 *
 * Where no column has the very name that is given, `#N` means the column at position N from 0, and
 * `a.b` the field `b` of the struct `a`. Fields of structs can be selected and given metadata; the
 * other calls take whole columns. Lists of names are ended by NULL.
 */
#ifndef NOCK_RESHAPE_H
#define NOCK_RESHAPE_H

#include <nock/adapters.h>
#include <nock/stream.h>

NOCK_BEGIN_C

/** Only these columns, in this order; no list at all means all. A struct's field becomes a column
 * called `a.b`, which is null wherever the struct is. adapters.h has nock_stream_select(). */
NOCK_API nock_batch *nock_batch_select(const nock_batch *batch, const char *const *columns,
                                       nock_error *err);

/** All columns but these. */
NOCK_API nock_batch *nock_batch_drop(const nock_batch *batch, const char *const *columns,
                                     nock_error *err);

/** As nock_batch_drop(). */
NOCK_API nock_stream *nock_stream_drop(nock_stream *stream, const char *const *columns,
                                       nock_error *err);

/** Gives a column a name that no other has. */
NOCK_API nock_batch *nock_batch_rename(const nock_batch *batch, const char *column,
                                       const char *name, nock_error *err);

/** As nock_batch_rename(). */
NOCK_API nock_stream *nock_stream_rename(nock_stream *stream, const char *column, const char *name,
                                         nock_error *err);

/** Renames all columns at once, so they may swap names. `names` has one for each column, and then
 * NULL. No two columns may come to share a name. */
NOCK_API nock_stream *nock_stream_rename_all(nock_stream *stream, const char *const *names,
                                             nock_error *err);

/** Adds a last column, under a name that no other has. `values` has the batch's length. If the
 * field has no type, it takes that of `values`. */
NOCK_API nock_batch *nock_batch_add(const nock_batch *batch, const nock_field *field,
                                    const nock_array *values, nock_error *err);

/** Puts another column in the position of `column`. If the field has no name, it keeps the old. */
NOCK_API nock_batch *nock_batch_replace(const nock_batch *batch, const char *column,
                                        const nock_field *field, const nock_array *values,
                                        nock_error *err);

/** What gives a stream the values of a new column. */
typedef struct nock_column_maker {
    /** Returns a reference to the values for one batch of the input, or NULL after setting `err`.
     */
    nock_array *(*make)(void *context, const nock_batch *batch, nock_error *err);
    /** May be NULL. It is called once, when the stream is released or if making it fails. */
    void (*release)(void *context);
    void *context;
    nock_reserved reserved[4];
} nock_column_maker;

/** As nock_batch_add(), but the field needs its type. */
NOCK_API nock_stream *nock_stream_add(nock_stream *stream, const nock_field *field,
                                      const nock_column_maker *maker, nock_error *err);

/** As nock_batch_replace(), but the field needs its type. */
NOCK_API nock_stream *nock_stream_replace(nock_stream *stream, const char *column,
                                          const nock_field *field, const nock_column_maker *maker,
                                          nock_error *err);

/** Sets entries of the schema's metadata, and keeps those with other keys. An entry whose value has
 * NULL for its `data` removes the key. */
NOCK_API nock_batch *nock_batch_set_schema_metadata(const nock_batch *batch, nock_metadata changes,
                                                    nock_error *err);

/** As nock_batch_set_schema_metadata(). */
NOCK_API nock_stream *nock_stream_set_schema_metadata(nock_stream *stream, nock_metadata changes,
                                                      nock_error *err);

/** The same for the metadata of a column, or of a struct's field. */
NOCK_API nock_batch *nock_batch_set_field_metadata(const nock_batch *batch, const char *column,
                                                   nock_metadata changes, nock_error *err);

/** As nock_batch_set_field_metadata(). */
NOCK_API nock_stream *nock_stream_set_field_metadata(nock_stream *stream, const char *column,
                                                     nock_metadata changes, nock_error *err);

/** Sets what nock_field_id() gives for a column or a struct's field; -1 removes it. */
NOCK_API nock_batch *nock_batch_set_field_id(const nock_batch *batch, const char *column,
                                             int32_t id, nock_error *err);

/** As nock_batch_set_field_id(). */
NOCK_API nock_stream *nock_stream_set_field_id(nock_stream *stream, const char *column, int32_t id,
                                               nock_error *err);

/** The schema for some of a table's `total` rows, with the metadata of pandas and Hugging Face made
 * true of them. `rows` has bounds from 0 to `total`, or is NULL for rows picked in any other way.
 * `*loses_index`, which may be NULL, tells whether a named pandas index range had to be removed. */
NOCK_API nock_schema *nock_schema_for_rows(const nock_schema *schema, const nock_row_range *rows,
                                           int64_t total, bool *loses_index, nock_error *err);

NOCK_END_C
#endif
