/* Writing a file whose dictionaries cannot be merged as they come, because together they outgrow
 * their indices, or because an ordered one gets an entry that does not go last.
 *
 * From the batch that shows this, the writer makes a stream in a temporary file, behind a copy of
 * the batches so far. When it finishes, it surveys the dictionaries of that stream, and writes the
 * file anew with wider indices and the entries in order. */
#ifndef NOCK_IPC_WRITE_REFIT_H
#define NOCK_IPC_WRITE_REFIT_H

#include "ipc/write/writer.h"

/* Where the bytes are that a writer's blocks point to: in a file from `origin` on, or in memory. */
typedef struct nock_written {
    int fd;
    int64_t origin;
    const uint8_t *memory; /* if `fd` is negative */
} nock_written;

/* Whether the error with which a batch was refused is one that a refit may cure. */
bool nock_refit_may_help(const nock_ipc_writer *writer, const nock_error *err);

/* Turns a settled writer of a file into one of the temporary stream. The caller then empties
 * `home`, which is to get the file. */
bool nock_refit_begin(nock_ipc_writer *writer, nock_written written, nock_output *home,
                      nock_error *err);

/* Turns it back, and writes the schema and all batches. The file is still to be finished. */
bool nock_refit_end(nock_ipc_writer *writer, nock_error *err);

/* Removes the temporary file, if there is one. */
void nock_refit_free(nock_ipc_writer *writer);

#endif
