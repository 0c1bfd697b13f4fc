/* A complete dictionary that a footer lists in place of deltas, and that can grow where it lies.
 *
 * It is one uncompressed message. Its buffers have slack, and its header is stored twice: the
 * FlatBuffers root offset points to the half in use. To grow the dictionary, write the new bytes
 * into the slack, write the unused half, and then point the root offset at that half. */
#ifndef NOCK_IPC_REPAIR_DICTIONARY_COPY_H
#define NOCK_IPC_REPAIR_DICTIONARY_COPY_H

#include "ipc/repair/room.h"
#include "ipc/write/sender.h"

/* Starts zeroed, but for `id`. */
typedef struct nock_dictionary_copy {
    int64_t id;
    nock_array *values;
    nock_block block;
    nock_vector offsets; /* int64_t: where each buffer starts in the body, and where that ends */
    nock_vector sizes;   /* int64_t: the bytes of each buffer that are written */
    int half;            /* of the header, that readers use */
} nock_dictionary_copy;

/* Adds the message to `out`, and sets `block` with an offset that counts from the start of that. */
bool nock_dictionary_copy_encode(nock_dictionary_copy *copy, bool has_slack, nock_encoder *encoder,
                                 nock_vector *out, nock_error *err);

/* Brings the message at `block` up to `values`. Returns false without an error, and changes
 * nothing, if they do not fit. */
bool nock_dictionary_copy_grow(nock_dictionary_copy *copy, nock_encoder *encoder, nock_room *room,
                               nock_error *err);

void nock_dictionary_copy_free(nock_dictionary_copy *copy);

#endif
