/* The inside of a writer. */
#ifndef NOCK_IPC_WRITER_H
#define NOCK_IPC_WRITER_H

#include "convert/converter.h"
#include "ipc/sent_dictionaries.h"
#include "stream/rebatcher.h"

#include <nock/writer.h>

struct nock_writer {
    nock_schema *schema;          /* as written, with dictionary ids */
    nock_schema *accepted;        /* the last that a batch had, known to be equal or convertible */
    nock_schema *footer_metadata; /* only its metadata counts */
    nock_converter *converter;    /* from `accepted`, if that is not equal */
    bool converts, is_file, in_place;
    nock_limits limits;
    nock_rebatcher *rebatcher; /* NULL if batches are written as given */
    nock_batch *empty;         /* holds the dictionaries of a table that has no rows so far */
    bool has_rows;
    nock_sender sender;
    nock_sent_dictionaries dictionaries;
    nock_vector batch_places;
    int64_t torn_bytes;
    nock_error failure;
};

/* Sets the schema, which must carry dictionary ids, and the framing. */
bool nock_writer_shape(nock_writer *writer, const nock_schema *schema, bool is_file,
                       nock_error *err);

/* A schema with the entries of `changes` set in `base`. `type` may be NULL. */
nock_schema *nock_schema_with(const nock_type *type, nock_metadata base, nock_metadata changes,
                              nock_error *err);

/* What a new output starts with: the magic of a file, and the schema. */
void nock_writer_opening(const nock_schema *schema, nock_metadata metadata, bool is_file,
                         nock_vector *out, nock_error *err);
bool nock_writer_begin(nock_writer *writer, nock_error *err);

/* Writes a batch with the bounds that it has. */
bool nock_writer_emit(nock_writer *writer, const nock_batch *batch, nock_error *err);

/* Readies a writer whose output is open in place to go on from what the file holds. */
bool nock_writer_resume(nock_writer *writer, const nock_schema *schema, bool is_file,
                        const nock_write_options *options, nock_error *err);

#endif
