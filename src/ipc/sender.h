/* Messages on their way out: encoded on the crew, written in order by the caller. */
#ifndef NOCK_IPC_SENDER_H
#define NOCK_IPC_SENDER_H

#include "base/output.h"
#include "base/threads.h"
#include "ipc/encoder.h"
#include "ipc/footer.h"

enum { NOCK_SENDER_RING = 32 };

/* Starts zeroed, but for the first four members. */
typedef struct nock_sender {
    nock_output *output;
    nock_encoder encoder;
    nock_crew crew;
    bool seals;     /* see nock_seal */
    int64_t synced; /* for seals */
    struct nock_letter *ring[NOCK_SENDER_RING];
    int head, count;
    int64_t bytes;
    nock_vector header;
} nock_sender;

/* What a message is to carry. */
typedef struct nock_parcel {
    const nock_array *array; /* a struct of the columns, or a dictionary's values */
    nock_metadata metadata;  /* kept alive by `array` */
    bool is_dictionary, is_delta;
    int64_t dictionary_id;
    nock_vector *places; /* gets the message's place once it is written; may be NULL */
} nock_parcel;

/* The message that starts a stream, added to `out`. */
void nock_schema_message(nock_vector *out, const nock_schema *schema, nock_metadata metadata,
                         nock_error *err);

/* The parcel's array is retained until it is written, which may be during a later call. */
bool nock_sender_post(nock_sender *sender, const nock_parcel *parcel, nock_error *err);

/* Hands every message to the output. */
bool nock_sender_settle(nock_sender *sender, nock_error *err);

/* Drops the messages that are not written yet. It leaves the output alone. */
void nock_sender_free(nock_sender *sender);

#endif
