/* The writer of IPC files and streams. */
#ifndef NOCK_IPC_WRITE_WRITER_H
#define NOCK_IPC_WRITE_WRITER_H

#include "ipc/write/sent_dictionaries.h"
#include "stream/file_type.h"

typedef struct nock_ipc_writer {
    nock_file_writer head;        /* whose schema has dictionary ids */
    nock_schema *footer_metadata; /* only its metadata counts */
    bool is_file, keeps_empty_batches;
    nock_batch *empty; /* holds the dictionaries of a table that has no rows so far */
    bool has_rows;
    bool was_synced;
    /* The process that has begun a stream and not finished it, or 0. A stream needs no end marker,
     * so a reader would take what it has got for all. A forked child leaves it alone. */
    int64_t streaming_process;
    int64_t schema_end; /* the position behind the schema message */
    nock_sender sender;
    nock_sent_dictionaries dictionaries;
    nock_vector batch_blocks;
    /* For ipc/write/refit.h. While there is a `spool`, messages go there and not to `home`. */
    bool may_refit, wants_deltas;
    int threads;
    nock_limits limits;
    nock_output *spool, *home;
} nock_ipc_writer;

/* A writer that has no schema yet. */
nock_ipc_writer *nock_ipc_writer_new(nock_output *output, const nock_write_options *options,
                                     nock_error *err);

/* The schema to write: its dictionaries numbered, and `metadata` set in its own. */
nock_schema *nock_ipc_schema(const nock_schema *given, nock_metadata metadata, nock_error *err);

/* Whether the option, or else the name of the sink, asks for the file framing. */
bool nock_ipc_wants_file(nock_sink sink, nock_framing framing);

/* Sets the schema, which must carry dictionary ids, and the framing. */
bool nock_ipc_writer_set_schema(nock_ipc_writer *writer, const nock_schema *schema, bool is_file,
                                nock_error *err);

/* What a new output starts with: the magic of a file, and the schema. */
void nock_ipc_writer_opening(const nock_schema *schema, nock_metadata metadata, bool is_file,
                             nock_vector *out, nock_error *err);
bool nock_ipc_writer_begin(nock_ipc_writer *writer, nock_error *err);

/* Writes a batch with the bounds that it has. */
bool nock_ipc_writer_write_as_given(nock_ipc_writer *writer, const nock_batch *batch,
                                    nock_error *err);

/* The methods of the file type; stream/file_type.h describes them. */
bool nock_ipc_writer_write(nock_file_writer *file, const nock_batch *batch, nock_error *err);
bool nock_ipc_writer_flush(nock_file_writer *file, bool sync, nock_error *err);
bool nock_ipc_writer_finish(nock_file_writer *file, nock_error *err);
nock_array *nock_ipc_writer_dictionary(nock_file_writer *file, const nock_type *type,
                                       nock_error *err);
int64_t nock_ipc_writer_bytes(const nock_file_writer *file);
void nock_ipc_writer_release(nock_file_writer *file);

#endif
