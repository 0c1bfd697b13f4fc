/* Checking the checksums of a recording against its bytes. */
#ifndef NOCK_IPC_READ_CHECKSUMS_H
#define NOCK_IPC_READ_CHECKSUMS_H

#include "ipc/read/messages.h"
#include "ipc/wire/checksum.h"

/* Whether the bytes of a message are those that were written. It moves the window. */
bool nock_checksum_holds(nock_window *window, const nock_message *message,
                         const nock_checksum *checksum, nock_error *err);

/* The same for a message whose header is in view. One without a checksum counts as intact. */
bool nock_message_is_intact(nock_window *window, const nock_message *message, nock_error *err);

/* What a walk along the headers of batches and dictionaries found. */
typedef struct nock_walk {
    int64_t end;         /* behind the last of them */
    bool has_end_marker; /* of 8 bytes, at `end` */
    bool lacks_checksum; /* one of them */
    /* The offset up to which their checksums say that the input had been synced, or 0. A message
     * behind it may be torn though all of its bytes are there. */
    int64_t synced;
} nock_walk;

/* Walks from `offset` on in a seekable input. Damage ends the walk, and is no error. */
nock_walk nock_walk_messages(nock_input *input, int64_t offset, const nock_limits *limits,
                             nock_error *err);

#endif
