/** @file
 * Formats: how a file is read or written. A format holds the framing, compression, batch size and
 * metadata, and for each column its stored type and the type that it reads as. Give one to
 * `nock_read_options` or `nock_write_options`; plain reads and writes need none.
 *
 * Columns read as stored until nock_format_simplify() or nock_format_set_type() says otherwise.
 * docs/formats.md has the table of simple types.
 *
 * Several threads may use a format while none changes it. What a getter lends lasts until the
 * format is next changed. A setter that fails changes nothing.
 */
#ifndef NOCK_FORMAT_H
#define NOCK_FORMAT_H

#include <nock/reader.h>

NOCK_BEGIN_C

/** @name Making formats
 * @{ */

/** The format of a file or stream, with every column as stored. It reads the footer, the message
 * headers and the dictionaries of strings, and no record batch body. */
NOCK_API nock_format *nock_format_sniff(nock_source source, nock_error *err);

/** The same for the columns that a reader delivers, as the types that it delivers. A reader with
 * `simple` does not open while a decimal is undeclared (has no type chosen); to show such a column,
 * open the reader with `columns` alone and change the format afterwards. */
NOCK_API nock_format *nock_reader_format(nock_reader *reader, nock_error *err);

/** A format for writing batches of `schema`, with the writer's defaults. Nothing is known of
 * their dictionaries, so under simple types none is a categorical. */
NOCK_API nock_format *nock_format_create(const nock_schema *schema, nock_error *err);

/** Frees the format. Readers and writers need it only while they open, but nock_read_all()
 * opens its sources in turn, and needs it until its stream is released. */
NOCK_API void nock_format_release(nock_format *format);

/** @}
 * @name Asking
 * @{ */

/** The framing; NOCK_FRAMING_AUTO if it was neither sniffed nor set. */
NOCK_API nock_framing nock_format_framing(const nock_format *format);

/** The compression: if sniffed, that of the first message that has any, or NOCK_UNCOMPRESSED;
 * NOCK_COMPRESSION_AUTO if it was neither sniffed nor set. */
NOCK_API nock_compression nock_format_compression(const nock_format *format);

/** The rows in each batch that is written; 0, the writer's default, until it is set. */
NOCK_API int64_t nock_format_batch_rows(const nock_format *format);

/** The record batches in the input, or -1 if the format was not sniffed. */
NOCK_API int64_t nock_format_batch_count(const nock_format *format);

/** The rows in the input, or -1 if the format was not sniffed. */
NOCK_API int64_t nock_format_row_count(const nock_format *format);

/** The schema's metadata, in file order. */
NOCK_API nock_metadata nock_format_metadata(const nock_format *format);

/** The number of columns. */
NOCK_API int64_t nock_format_column_count(const nock_format *format);

/** The columns as they are stored. Use nock_schema_find() on it for a column's index. */
NOCK_API const nock_schema *nock_format_stored_schema(const nock_format *format);

/** Column `i` with its metadata and the type that it reads as, or NULL if there is none. The type
 * of an undeclared column is the one that the choice `decimal` would give. */
NOCK_API const nock_field *nock_format_field(const nock_format *format, int64_t i);

/** Whether column `i` holds decimals that, under simple types, still need a choice. */
NOCK_API bool nock_format_is_undeclared(const nock_format *format, int64_t i);

/** The columns as the types that they read as, with all metadata. An undeclared column is
 * NOCK_NEEDS_TYPE_CHOICE, and the message names it and its choices. */
NOCK_API nock_schema *nock_format_schema(const nock_format *format, nock_error *err);

/** Column `i` for people, such as `tags: large_list<large_utf8> ← list<item: utf8>`. The arrow and
 * the stored type are left out where nothing changes. Free it with nock_free(). */
NOCK_API char *nock_format_column_text(const nock_format *format, int64_t i, nock_error *err);

/** The format for people: a line of totals, then a line for each column, each ended by a newline.
 * It has no other control characters. Free it with nock_free(). */
NOCK_API char *nock_format_text(const nock_format *format, nock_error *err);

/** @}
 * @name Changing
 * @{ */

/** Reads every column as its simple type. Choices made before or after still count. */
NOCK_API bool nock_format_simplify(nock_format *format, nock_error *err);

/** Reads one column as `type`, which is type text or one of these words, in any letter case:
 *
 * | word | for a column of | gives |
 * |---|---|---|
 * | `float64`, `int64`, `decimal` | decimals, at any depth | floats, unscaled integers, decimals |
 * | `values` | a dictionary or runs | its values |
 * | `list`, `large_list`, `list_view`, `large_list_view` | any list, map or tensor | that list |
 * | `tensor` | fixed-size lists of numbers | a tensor |
 * | `stored` | anything | its stored type |
 *
 * A choice that does not fit is NOCK_MISUSE, and the message lists those that do. */
NOCK_API bool nock_format_set_type(nock_format *format, const char *column, const char *type,
                                   nock_error *err);

/** Replaces the metadata of a column, or of the schema if `column` is NULL, with a copy of
 * `metadata`. Extension keys belong to the type, and giving one is an error. */
NOCK_API bool nock_format_set_metadata(nock_format *format, const char *column,
                                       nock_metadata metadata, nock_error *err);

/** Sets the framing to write. */
NOCK_API bool nock_format_set_framing(nock_format *format, nock_framing framing, nock_error *err);

/** Sets the compression to write. NOCK_UNCOMPRESSED is a choice like any other, which holds for an
 * append to a compressed file too; NOCK_COMPRESSION_AUTO takes a choice back. */
NOCK_API bool nock_format_set_compression(nock_format *format, nock_compression compression,
                                          nock_error *err);

/** Sets the rows in each batch that is written: a count, 0 or NOCK_BATCHES_AS_GIVEN. */
NOCK_API bool nock_format_set_batch_rows(nock_format *format, int64_t rows, nock_error *err);

/** @} */

NOCK_END_C
#endif
