/* The framing and the header of one IPC message. */
#ifndef NOCK_IPC_WIRE_MESSAGE_H
#define NOCK_IPC_WIRE_MESSAGE_H

#include "base/input.h"
#include "ipc/wire/flatbuffers.h"

#define NOCK_MAGIC "ARROW1\0"
#define NOCK_CONTINUATION "\xFF\xFF\xFF\xFF"
#define NOCK_END_MARKER NOCK_CONTINUATION "\0\0\0"
#define NOCK_RECOVER_HINT "; `nock recover` saves the batches that are whole"

enum { NOCK_MAGIC_SIZE = 6, NOCK_V4 = 3, NOCK_V5 = 4 };

/* The slots of the tables, in the order that the format defines them. */
enum {
    NOCK_MESSAGE_VERSION,
    NOCK_MESSAGE_KIND,
    NOCK_MESSAGE_HEADER,
    NOCK_MESSAGE_BODY_SIZE,
    NOCK_MESSAGE_METADATA
};
enum {
    NOCK_BATCH_ROWS,
    NOCK_BATCH_NODES,
    NOCK_BATCH_BUFFERS,
    NOCK_BATCH_COMPRESSION,
    NOCK_BATCH_VARIADIC_COUNTS
};
enum { NOCK_DICTIONARY_ID, NOCK_DICTIONARY_DATA, NOCK_DICTIONARY_IS_DELTA };

/* The first three have the format's numbers. */
typedef enum nock_message_kind {
    NOCK_KIND_SCHEMA = 1,
    NOCK_KIND_DICTIONARY,
    NOCK_KIND_BATCH,
    NOCK_KIND_END_MARKER,
    NOCK_KIND_MAGIC, /* a file starts here */
    NOCK_KIND_NOTHING
} nock_message_kind;

typedef struct nock_message {
    nock_message_kind kind;
    int version;
    int64_t offset;
    int64_t header_size, body_size; /* the header includes the prefix */
    int prefix_size;                /* 8, or 4 before Arrow 0.15 */
    nock_flat flat;                 /* in the window that it was read through */
    nock_flat_table schema;
    nock_flat_vector metadata, nodes, buffers, variadic_counts;
    int64_t rows;
    nock_compression compression;
    bool is_compressed;
    int64_t dictionary_id;
    bool is_delta;
    /* The input's dictionary messages that stand for this one, counted in reading order. */
    int64_t sees_from, sees_to;
} nock_message;

static inline int64_t nock_message_body(const nock_message *message) {
    return message->offset + message->header_size;
}

static inline int64_t nock_message_end(const nock_message *message) {
    return nock_message_body(message) + message->body_size;
}

/* Whether an error says nothing about the bytes, so that looking elsewhere in them is no answer. */
static inline bool nock_error_is_environment(const nock_error *err) {
    return err->code == NOCK_IO || err->code == NOCK_NO_MEMORY;
}

/* Refuses metadata older than V4 or newer than V5. */
bool nock_check_version(int64_t version, nock_error *err);

/* Reads the message's `flat` into its other members. */
bool nock_message_parse(nock_message *message, nock_error *err);

/* Reads the header at `offset`. In a seekable input the body is known to be there too. */
bool nock_message_read(nock_window *window, int64_t offset, const nock_limits *limits,
                       nock_message *message, nock_error *err);

/* Brings the body into view beside the header. */
bool nock_message_show_body(nock_window *window, nock_message *message, nock_error *err);

/* Reads past the body of a message that arrives in order, to see that it is all there. */
bool nock_message_pass_body(nock_window *window, const nock_message *message, nock_error *err);

#endif
