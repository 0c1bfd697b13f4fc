/* Collects a sender's messages in memory, as pieces that point into their arrays. */
#ifndef NOCK_IPC_WRITE_COLLECTOR_H
#define NOCK_IPC_WRITE_COLLECTOR_H

#include "ipc/wire/encoder.h"

#include <nock/messages.h>

/* Starts zeroed. */
typedef struct nock_collector {
    nock_arena *arena; /* holds the headers, and what the bodies point into */
    nock_vector messages, pieces;
} nock_collector;

/* Starts a message with a copy of its header, which includes the prefix. */
bool nock_collector_add(nock_collector *collector, nock_ipc_kind kind, const void *header,
                        int64_t size, nock_error *err);

/* Adds the encoded parts of `array` as the latest message's body, and takes their scratch. */
bool nock_collector_add_body(nock_collector *collector, const nock_array *array,
                             nock_body_part *const *parts, int64_t count, nock_error *err);

/* Hands the messages over, unless `err` is set, and starts again. */
nock_ipc_messages *nock_collector_take(nock_collector *collector, nock_error *err);

void nock_collector_free(nock_collector *collector);

#endif
