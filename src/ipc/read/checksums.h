/* Checking the checksums of a recording against its bytes. */
#ifndef NOCK_IPC_READ_CHECKSUMS_H
#define NOCK_IPC_READ_CHECKSUMS_H

#include "ipc/read/messages.h"
#include "ipc/wire/checksum.h"

/* Whether the bytes of a message are those that were written. It moves the window. */
bool nock_checksum_holds(nock_window *window, const nock_message *message,
                         const nock_checksum *checksum, nock_error *err);

/* Goes through the batches and dictionaries of a seekable input from `offset` on, and returns the
 * offset up to which their checksums say that it had been synced, or 0. A message behind that may
 * be torn though all of its bytes are there. Damage ends the walk, and is no error. */
int64_t nock_checksums_find_synced(nock_input *input, int64_t offset, const nock_limits *limits,
                                   nock_error *err);

#endif
