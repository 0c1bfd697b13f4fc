/* The row builder: a builder of a schema's struct type, which may be attached to a writer. */
#ifndef NOCK_FILE_ROWS_H
#define NOCK_FILE_ROWS_H

#include "build/append.h"
#include "file/writer.h"
#include "stream/building.h"

struct nock_rows {
    nock_schema *schema;
    nock_builder *builder;
    bool columns_lent; /* so the columns may hold part of a row */
    /* The rest is for a row builder that is attached. */
    nock_writer *writer;
    int64_t batch_rows, batch_bytes;
    int64_t bytes; /* in the builder when the last row ended */
};

static inline bool nock_rows_usable(const nock_rows *rows, nock_error *err) {
    if (!rows) nock_fail(err, NOCK_MISUSE, "the row builder is missing");
    if (rows && rows->writer && rows->writer->failure.code && !err->code)
        *err = rows->writer->failure;
    return rows && !err->code;
}

/* Whether it is usable and holds no unfinished row. */
static inline bool nock_rows_are_complete(nock_rows *rows, nock_error *err) {
    return nock_rows_usable(rows, err) &&
           (!rows->columns_lent || nock_builder_check_complete(rows->builder, err));
}

/* attached_rows.c */

/* Takes the row that was just added, and sends the batch if it is full. If it fails, the row is
 * gone, or else the writer has failed. */
bool nock_rows_accept(nock_rows *rows, nock_error *err);

/* After a record was refused: if it may fit in a new batch, clears the error and sends the pending
 * rows. Returns whether to try the record again. */
bool nock_rows_make_room(nock_rows *rows, nock_error *err);

#endif
