/* Making validated arrays out of the field nodes and buffers of a message's columns. */
#ifndef NOCK_IPC_WIRE_LOADER_H
#define NOCK_IPC_WIRE_LOADER_H

#include "ipc/wire/decoder.h"

/* A buffer, or part of one, that the caller supplies. */
typedef struct nock_supplied_buffer {
    nock_stored stored;
    /* NULL if the bytes are in the decoding's body, at `stored.offset`. Frames need last only for
     * the call. Other bytes lie in the column's arena, and the loader may change them. */
    uint8_t *data;
} nock_supplied_buffer;

/* One column, as the caller supplies it in place of the header's list of buffers. */
typedef struct nock_supplied_column {
    const nock_supplied_buffer *buffers; /* one for each entry of nock_decoding_buffers() */
    /* For each field node, the slots that its buffers cover, which start at a multiple of 8. A
     * negative count means all of them. */
    const nock_extent *slots;
} nock_supplied_column;

/* Loads and validates some columns in `arena`, as children of the decoding's batch. `supplied` is
 * NULL if they are taken whole from the body, and else describes the only column. */
bool nock_load_columns(const nock_decoding *decoding, nock_extent columns,
                       const nock_supplied_column *supplied, nock_arena *arena, nock_error *err);

#endif
