/* The inside of a writer: what is the same for every file type. */
#ifndef NOCK_FILE_WRITER_H
#define NOCK_FILE_WRITER_H

#include "file/kept_dictionaries.h"
#include "file/metadata_guard.h"
#include "stream/converter.h"
#include "stream/file_type.h"
#include "stream/rebatcher.h"

struct nock_writer {
    const nock_file_type *type;
    nock_file_writer *file;
    nock_output *output;
    nock_schema *opened_with; /* may differ from that of the target of an append */
    bool unifies;
    nock_schema *accepted;     /* the last that a batch had, known to be equal or convertible */
    nock_converter *converter; /* from `accepted`, if that is not equal */
    nock_metadata_guard guard;
    nock_kept_dictionaries dictionaries;
    bool converts, appends, records, compresses;
    bool is_exclusive; /* attached rows count on being the only source of dictionary entries */
    nock_limits limits;
    int64_t batch_rows, batch_bytes;
    nock_rebatcher *rebatcher; /* NULL if batches are written as given */
    nock_error failure;        /* once it is set, every call fails with it */
};

/* Writes a batch that is known to be fit for the writer's schema. A failure is the writer's end. */
bool nock_writer_put(nock_writer *writer, const nock_batch *batch, nock_error *err);

/* Hands the rows that wait for a full batch to the file type's writer. */
bool nock_writer_end_batch(nock_writer *writer, nock_error *err);

#endif
