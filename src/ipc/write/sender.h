/* Encodes IPC messages on the thread pool, and writes them in order on the caller's thread. */
#ifndef NOCK_IPC_WRITE_SENDER_H
#define NOCK_IPC_WRITE_SENDER_H

#include "base/output.h"
#include "base/pipeline.h"
#include "ipc/wire/footer.h"
#include "ipc/write/collector.h"

typedef struct nock_sender {
    nock_output *output;
    nock_collector *collector; /* if it is set, it gets the messages in place of the output */
    nock_encoder encoder;
    nock_task_group task_group;
    bool adds_checksums; /* see nock_checksum */
    int64_t synced;      /* the offset up to which the output is on the storage, for checksums */
    int64_t split;       /* the latest position inside a message up to which the sink had bytes */
    nock_pipeline messages;
    nock_vector header;
} nock_sender;

/* The sender starts zeroed. Its encoder and `adds_checksums` are set afterwards. */
void nock_sender_init(nock_sender *sender, nock_output *output, int threads);

/* What a message is to carry. */
typedef struct nock_outgoing {
    const nock_array *array; /* a struct of the columns, or a dictionary's values */
    nock_metadata metadata;  /* kept alive by `array` */
    bool is_dictionary, is_delta;
    int64_t dictionary_id;
    nock_vector *blocks; /* gets the message's block once it is written; may be NULL */
} nock_outgoing;

/* The message that starts a stream, added to `out`. */
void nock_schema_message(nock_vector *out, const nock_schema *schema, nock_metadata metadata,
                         nock_error *err);

/* Replaces what `out` holds with the header of an uncompressed dictionary, whose values are encoded
 * in `part`. `offsets` says where each buffer starts in the body, and then where that ends. */
bool nock_dictionary_header(nock_vector *out, int64_t id, const nock_array *values,
                            nock_body_part *part, const int64_t *offsets, nock_error *err);

/* Queues a message. Its array is retained until it is written, which may be during a later call. */
bool nock_sender_post(nock_sender *sender, const nock_outgoing *outgoing, nock_error *err);

/* Writes every queued message to the output. */
bool nock_sender_settle(nock_sender *sender, nock_error *err);

/* Leaves the output inside a message, so that no reader takes it for a whole stream. */
void nock_sender_break_off(nock_sender *sender);

/* Drops the messages that are not written yet. It leaves the output alone. */
void nock_sender_free(nock_sender *sender);

#endif
