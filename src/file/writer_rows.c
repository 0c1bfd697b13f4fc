/* A row builder that owns a writer. */
#include "stream/building.h"

#include <nock/writer.h>

nock_rows *nock_rows_attach(nock_writer *writer, nock_error *err) {
    if (!writer) nock_fail(err, NOCK_MISUSE, "the writer is missing");
    nock_rows *rows = nock_rows_create(nock_writer_schema(writer), err);
    if (!rows) {
        nock_writer_release(writer);
        return NULL;
    }
    rows->writer = writer;
    rows->write = nock_writer_write;
    rows->release_writer = nock_writer_release;
    return rows;
}

bool nock_rows_flush(nock_rows *rows, nock_error *err) {
    return nock_rows_send(rows, err) && nock_writer_flush(rows->writer, err);
}

bool nock_rows_sync(nock_rows *rows, nock_error *err) {
    return nock_rows_send(rows, err) && nock_writer_sync(rows->writer, err);
}

bool nock_rows_close(nock_rows *rows, nock_error *err) {
    nock_rows_send(rows, err);
    if (rows && rows->writer) {
        nock_writer_finish(rows->writer, err);
        rows->writer = NULL;
    }
    nock_rows_release(rows);
    return !err->code;
}
