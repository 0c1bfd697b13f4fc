/* The framing and the header of one IPC message. */
#ifndef NOCK_IPC_WIRE_MESSAGE_H
#define NOCK_IPC_WIRE_MESSAGE_H

#include "ipc/wire/flatbuffers.h"

#include <nock/compression.h>
#include <nock/memory.h>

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
    nock_flat flat;                 /* the header behind the prefix; the message does not own it */
    /* NULL, or what keeps the prefix and `flat` alive when the body lies elsewhere in memory. */
    const struct nock_owner *apart;
    nock_flat_table schema;
    nock_flat_vector metadata, nodes, buffers, variadic_counts;
    int64_t rows;
    nock_compression compression;
    bool is_compressed;
    int64_t dictionary_id;
    bool is_delta;
    /* The range of the input's dictionary batches, counted in reading order, that apply to it. */
    int64_t sees_from, sees_to;
} nock_message;

static inline int64_t nock_message_body(const nock_message *message) {
    return message->offset + message->header_size;
}

static inline int64_t nock_message_end(const nock_message *message) {
    return nock_message_body(message) + message->body_size;
}

static inline bool nock_message_has_data(const nock_message *message) {
    return message->kind == NOCK_KIND_BATCH || message->kind == NOCK_KIND_DICTIONARY;
}

/* Whether an error says nothing about the bytes, so that looking elsewhere in them is no answer. */
static inline bool nock_error_is_environment(const nock_error *err) {
    return err->code == NOCK_IO || err->code == NOCK_NO_MEMORY;
}

/* Refuses metadata older than V4 or newer than V5. */
bool nock_check_version(int64_t version, nock_error *err);

/* Parses the prefix at the start of `size` bytes, and returns how many bytes it takes, 4 or 8. If
 * that is more than `size`, call it again with that many. It sets `prefix_size`, `header_size`, and
 * `kind` to an end marker, the magic, or NOCK_KIND_NOTHING where a header follows. Set `offset`
 * first, for errors, on which it returns 0. */
static inline int nock_message_parse_prefix(nock_message *message, const uint8_t *bytes,
                                            int64_t size, const nock_limits *limits,
                                            nock_error *err) {
    message->kind = NOCK_KIND_NOTHING;
    message->apart = NULL;
    message->header_size = message->body_size = 0;
    int prefix_size = message->prefix_size =
        size >= 4 && !memcmp(bytes, NOCK_CONTINUATION, 4) ? 8 : 4;
    if (size < prefix_size) return prefix_size;
    if (!memcmp(bytes, NOCK_MAGIC, 4)) {
        message->kind = NOCK_KIND_MAGIC;
        return prefix_size;
    }
    int64_t length = nock_load_int32(bytes + prefix_size - 4, 0);
    message->header_size = prefix_size + length;
    if (!length) message->kind = NOCK_KIND_END_MARKER;
    /* Without a continuation marker, only a plausible length tells a prefix from other bytes. */
    if (length < 0 || (prefix_size == 4 && (length % 4 || length > limits->metadata_bytes)))
        return nock_fail(err, NOCK_INVALID, "no message starts at byte %lld",
                         (long long)message->offset);
    return prefix_size;
}

/* Fails if the header that a prefix announces is too large to be fetched. */
static inline bool nock_message_check_header_size(const nock_message *message,
                                                  const nock_limits *limits, nock_error *err) {
    int64_t size = message->header_size - message->prefix_size;
    return size <= limits->metadata_bytes ||
           nock_fail(
               err, NOCK_LIMIT_METADATA_BYTES,
               "the header at byte %lld has %lld bytes, more than %lld (limit: metadata_bytes)",
               (long long)message->offset, (long long)size, (long long)limits->metadata_bytes);
}

/* Parses the message's `flat`, which is the header behind the prefix, into its other members. */
bool nock_message_parse(nock_message *message, nock_error *err);

#endif
