/* A power cut can leave a recording with a header whose body never reached the storage. So each
 * header of a recording ends with a seal, in the padding that every reader skips. */
#ifndef NOCK_IPC_WIRE_CHECKSUM_H
#define NOCK_IPC_WIRE_CHECKSUM_H

#include "ipc/wire/encoder.h"
#include "ipc/wire/message.h"

typedef struct nock_checksum {
    uint64_t checksum; /* XXH3 of the header up to the seal, and the body */
    int64_t synced;    /* the bytes before this offset had been synced when it was written */
    char mark[8];
} nock_checksum;

#define NOCK_SEAL_MARK "nockseal"

/* The seal of a header and of the body that the pieces' buffers make. */
nock_checksum nock_checksum_make(const nock_vector *header, nock_body_part *const *pieces,
                                 int64_t count, int64_t synced);

/* Call it while the header is in view. */
static inline bool nock_message_checksum(const nock_message *message, nock_checksum *seal) {
    if (message->flat.size < (int64_t)sizeof *seal) return false;
    memcpy(seal, message->flat.data + message->flat.size - sizeof *seal, sizeof *seal);
    return !memcmp(seal->mark, NOCK_SEAL_MARK, sizeof seal->mark);
}

/* Whether the bytes of a sealed message are those that were written. It moves the window. */
bool nock_checksum_holds(nock_window *window, const nock_message *message,
                         const nock_checksum *seal, nock_error *err);

#endif
