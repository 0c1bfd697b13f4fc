/** @file
 * The row builder: batches, or a whole file, made a record at a time.
 *
 *     nock_rows *rows = nock_rows_attach(nock_create("log.arrow", schema, NULL, &err), &err);
 *     nock_rows_add(rows, NOCK_CELLS(nock_cell_int(7), nock_cell_string("Oslo")), &err);
 *     nock_rows_close(rows, &err);
 *
 * Values are taken and refused as builder.h describes. An unordered dictionary starts afresh with
 * each batch; an ordered one keeps its entries, so that all batches agree on their order.
 */
#ifndef NOCK_ROWS_H
#define NOCK_ROWS_H

#include <nock/batch.h>
#include <nock/builder.h>

NOCK_BEGIN_C

/** @name Cells
 * A cell is one value on its way to a builder. It borrows its text and its inner cells.
 * @{ */

/** Which append a cell stands for. */
typedef enum nock_cell_kind {
    NOCK_CELL_NULL,
    NOCK_CELL_BOOL,
    NOCK_CELL_INT,
    NOCK_CELL_UINT,
    NOCK_CELL_FLOAT,
    NOCK_CELL_BYTES,
    NOCK_CELL_DECIMAL,
    NOCK_CELL_INTERVAL,
    NOCK_CELL_GROUP,
    NOCK_CELL_MEMBER
} nock_cell_kind;

/** Made by the functions below. A zeroed cell is null. */
typedef struct nock_cell {
    nock_cell_kind kind;
    int64_t integer; /**< The value, or the size of `data`, or a union's member. */
    const void *data;
    double real;
    int32_t months_days[2];
} nock_cell;

/** A cell of any kind, for the functions below. */
NOCK_INLINE_API nock_cell nock_cell_of(nock_cell_kind kind, int64_t integer, const void *data);

/** As nock_append_null(). */
NOCK_INLINE_API nock_cell nock_cell_null(void);

/** As nock_append_bool(). */
NOCK_INLINE_API nock_cell nock_cell_bool(bool value);

/** As nock_append_int(). */
NOCK_INLINE_API nock_cell nock_cell_int(int64_t value);

/** As nock_append_uint(). */
NOCK_INLINE_API nock_cell nock_cell_uint(uint64_t value);

/** As nock_append_float(). */
NOCK_INLINE_API nock_cell nock_cell_float(double value);

/** As nock_append_bytes(): NULL is a null. */
NOCK_INLINE_API nock_cell nock_cell_bytes(const void *data, int64_t size);

/** As nock_append_string(): NULL is a null. */
NOCK_INLINE_API nock_cell nock_cell_string(const char *text);

/** As nock_append_decimal(); NULL is a null. */
NOCK_INLINE_API nock_cell nock_cell_decimal(const char *text);

/** As nock_append_interval(). */
NOCK_INLINE_API nock_cell nock_cell_interval(int32_t months, int32_t days, int64_t nanoseconds);

/** The columns of a row, the fields of a struct or the elements of a list. A map is a group of
 * groups, each a key and a value. */
NOCK_INLINE_API nock_cell nock_cell_group(const nock_cell *cells, int64_t count);

/** A value of a union's member, which is counted by its position, not by its type code. */
NOCK_INLINE_API nock_cell nock_cell_member(int64_t member, const nock_cell *value);

/** In C, a group of the cells that are listed. It lasts until the end of the block. */
#define NOCK_CELLS(...)                                                                            \
    nock_cell_group((const nock_cell[]){__VA_ARGS__},                                              \
                    (int64_t)(sizeof((const nock_cell[]){__VA_ARGS__}) / sizeof(nock_cell)))

/** Appends a cell, nested or not, to any builder. */
NOCK_API bool nock_append_cell(nock_builder *builder, nock_cell cell, nock_error *err);

/** @}
 * @name Rows
 * @{ */

typedef struct nock_rows nock_rows;

/** A row builder that keeps its rows until nock_rows_finish(). */
NOCK_API nock_rows *nock_rows_create(const nock_schema *schema, nock_error *err);

/** Adds one record: a group with a cell for each column. A record that is refused leaves no trace,
 * so a program can clear the error and go on. */
NOCK_INLINE_API bool nock_rows_add(nock_rows *rows, nock_cell record, nock_error *err);

/** Lends the builder of column `i`, which stays the same from batch to batch. The other way to add
 * a record is to append one slot to each column and call nock_rows_end(). */
NOCK_API nock_builder *nock_rows_column(nock_rows *rows, int64_t i, nock_error *err);

/** Ends the row. Unless every column has had exactly one slot, it fails and drops the row. */
NOCK_API bool nock_rows_end(nock_rows *rows, nock_error *err);

/** Drops what the columns have had since the last whole row. */
NOCK_API void nock_rows_drop(nock_rows *rows);

/** The whole rows that have not yet been handed over or sent. */
NOCK_API int64_t nock_rows_length(const nock_rows *rows);

/** The bytes that the values of those rows take, with the dictionary entries that they added. If
 * there is a writer, nock_writer_bytes() is added, which makes it the size of the output so far. */
NOCK_API int64_t nock_rows_bytes(const nock_rows *rows);

/** Hands the rows over as a batch and starts again. An unfinished row is an error, and so is a
 * row builder that has a writer. */
NOCK_API nock_batch *nock_rows_finish(nock_rows *rows, nock_error *err);

/** Frees a row builder. A writer is released unfinished, as nock_writer_release() describes. */
NOCK_API void nock_rows_release(nock_rows *rows);

/** @}
 * @name Rows that go to a writer
 * @{ */

/** A row builder that sends a batch to `writer` at its `batch_rows` or `batch_bytes`, and before
 * dictionary indices, run ends or offsets run out. It takes the writer over, even if it fails, so
 * that the writer cannot be finished while rows are pending.
 *
 * A row that the output cannot hold is refused when it is added. A file has one dictionary for all
 * of its rows, those that it had before included, so a value for which that has no room fails with
 * NOCK_DICTIONARY_FULL. An ordered dictionary goes on from the order that the output has. Once the
 * writer has failed, every row is refused. */
NOCK_API nock_rows *nock_rows_attach(nock_writer *writer, nock_error *err);

/** Sends the pending rows, then does nock_writer_flush(). An unfinished row is an error. */
NOCK_API bool nock_rows_flush(nock_rows *rows, nock_error *err);

/** Sends the pending rows, then does nock_writer_sync(). */
NOCK_API bool nock_rows_sync(nock_rows *rows, nock_error *err);

/** Sends the pending rows, does nock_writer_finish() and releases the row builder, whatever the
 * outcome. If `err` is set already, nothing is published, but a recording still gets every row that
 * was accepted. */
NOCK_API bool nock_rows_close(nock_rows *rows, nock_error *err);

/** @} */

#ifdef NOCK_HAS_INLINE_BODIES
#include <nock/inline/rows.h>
#endif

NOCK_END_C
#endif
