/* The checksum of a recording's message. A power cut can leave a header whose body never reached
 * the storage, so each header of a recording ends with one, in padding that every reader skips. */
#ifndef NOCK_IPC_WIRE_CHECKSUM_H
#define NOCK_IPC_WIRE_CHECKSUM_H

#include "ipc/wire/encoder.h"
#include "ipc/wire/message.h"

typedef struct nock_checksum {
    uint64_t checksum; /* XXH3 of the header up to this struct, and the body */
    int64_t synced;    /* the bytes before this offset had been synced when it was written */
    char mark[8];
} nock_checksum;

#define NOCK_CHECKSUM_MARK "nockseal"

/* Stands just before the checksum. It says that the recording ends with a record until it is
 * finished, which those of version 0.1 do not. So one that has no proper end was truncated later.
 */
#define NOCK_ROOM_MARK "nockroom"

static inline bool nock_message_has_room_mark(const nock_message *message) {
    int64_t at = message->flat.size - (int64_t)sizeof(nock_checksum) - 8;
    return at >= 0 && !memcmp(message->flat.data + at, NOCK_ROOM_MARK, 8);
}

/* The checksum of a header and of the body that the parts' buffers make. */
nock_checksum nock_checksum_make(const nock_vector *header, nock_body_part *const *parts,
                                 int64_t count, int64_t synced);

/* Takes the checksum from a message's header, if that has one. */
static inline bool nock_message_checksum(const nock_message *message, nock_checksum *checksum) {
    if (message->flat.size < (int64_t)sizeof *checksum) return false;
    memcpy(checksum, message->flat.data + message->flat.size - sizeof *checksum, sizeof *checksum);
    return !memcmp(checksum->mark, NOCK_CHECKSUM_MARK, sizeof checksum->mark);
}

/* Room for the state of a hash whose bytes come a few at a time. */
typedef struct nock_checksum_state {
    _Alignas(64) unsigned char opaque[640];
} nock_checksum_state;

void nock_checksum_start(nock_checksum_state *state);
void nock_checksum_add(nock_checksum_state *state, const void *bytes, int64_t size);
uint64_t nock_checksum_finish(const nock_checksum_state *state);

#endif
