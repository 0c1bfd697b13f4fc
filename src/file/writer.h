/* The inside of a writer: what is the same for every file type. */
#ifndef NOCK_FILE_WRITER_H
#define NOCK_FILE_WRITER_H

#include "stream/converter.h"
#include "stream/file_type.h"
#include "stream/rebatcher.h"

struct nock_writer {

    nock_file_writer *file;
    nock_output *output;
    nock_schema *accepted;     /* the last that a batch had, known to be equal or convertible */
    nock_converter *converter; /* from `accepted`, if that is not equal */
    bool converts;
    nock_limits limits;
    int64_t batch_rows, batch_bytes;
    nock_rebatcher *rebatcher; /* NULL if batches are written as given */
    nock_error failure;
};

#endif
