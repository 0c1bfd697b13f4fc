/** @file
 * The messages of an Arrow IPC stream, without I/O: a decoder that is fed bytes, and an encoder
 * that gives them. Neither touches a descriptor or waits for input. docs/embedding.md is the
 * manual. One thread uses a decoder or an encoder at a time.
 */
#ifndef NOCK_MESSAGES_H
#define NOCK_MESSAGES_H

#include <nock/reader.h>

NOCK_BEGIN_C

/** @name Decoding
 * Feed the bytes that have come, then call nock_ipc_decoder_next() until it gives NULL. Bytes wait
 * in the decoder until then. It takes memory only for bytes that have arrived, whatever a header
 * claims. Once it has failed, every call gives the same error.
 * @{ */

typedef struct nock_ipc_decoder nock_ipc_decoder;

/** A decoder that validates, limits, chooses and converts as a reader of a socket does: by default
 * it stops at the end marker. It refuses `follow`, a `file_type` other than Arrow, and `rows` that
 * count from the end. What the options point to must last until the schema has arrived. */
NOCK_API nock_ipc_decoder *nock_ipc_decoder_create(const nock_read_options *options,
                                                   nock_error *err);

/** Frees the decoder. Its batches live on. */
NOCK_API void nock_ipc_decoder_release(nock_ipc_decoder *decoder);

/** Adds a copy of the stream's next bytes, of any size. */
NOCK_API bool nock_ipc_decoder_feed(nock_ipc_decoder *decoder, const void *data, int64_t size,
                                    nock_error *err);

/** The same without the copy: arrays point into each uncompressed body that lies whole in `data`
 * and is aligned to 8 bytes. The bytes must stay unchanged until `release(context)` is called. That
 * happens once, on any thread, when the decoder and its arrays are done with them, or if this
 * fails. With `release` NULL the bytes are copied. */
NOCK_API bool nock_ipc_decoder_lend(nock_ipc_decoder *decoder, const void *data, int64_t size,
                                    void (*release)(void *context), void *context, nock_error *err);

/** Adds one whole message, behind another whole one, as Arrow Flight carries it. The header is a
 * FlatBuffer, with or without the 8 bytes of prefix, and is copied. The body is copied, or lent if
 * `release` is given. A message with neither, as for Flight's `app_metadata`, adds nothing. */
NOCK_API bool nock_ipc_decoder_feed_message(nock_ipc_decoder *decoder, nock_bytes header,
                                            nock_bytes body, void (*release)(void *context),
                                            void *context, nock_error *err);

/** Says that no more bytes will come. nock_ipc_decoder_next() then gives the batches that are left,
 * and fails with NOCK_TRUNCATED if the bytes end inside a message, unless that lies behind the
 * last of `rows`. */
NOCK_API void nock_ipc_decoder_end_input(nock_ipc_decoder *decoder);

/** The schema of the batches, or NULL until all of its message has been fed. */
NOCK_API const nock_schema *nock_ipc_decoder_schema(const nock_ipc_decoder *decoder);

/** The next batch. It is NULL if that takes more bytes, at the end, and on an error. */
NOCK_API nock_batch *nock_ipc_decoder_next(nock_ipc_decoder *decoder, nock_error *err);

/** How many more bytes complete the prefix, header or body that the decoder waits for, so feeding
 * that many never passes the end marker. It is 0 if nock_ipc_decoder_next() is due, at the end, and
 * after an error. The number is the sender's claim: allocate it only up to a limit of your own. */
NOCK_API int64_t nock_ipc_decoder_wanted(const nock_ipc_decoder *decoder);

/** Whether nock_ipc_decoder_next() has come to the end without an error, as `ending` defines it.
 * Bytes that are fed from then on are ignored. */
NOCK_API bool nock_ipc_decoder_has_ended(const nock_ipc_decoder *decoder);

/** How many of the bytes fed it has gone through. After the end marker, the rest are not the
 * stream's. */
NOCK_API int64_t nock_ipc_decoder_position(const nock_ipc_decoder *decoder);

/** @}
 * @name Encoding
 * A stream is the messages of the schema, of each batch in turn, and of the end.
 * @{ */

/** What a message carries. */
typedef enum nock_ipc_kind {
    NOCK_IPC_SCHEMA = 1,
    NOCK_IPC_DICTIONARY,
    NOCK_IPC_BATCH,
    NOCK_IPC_END /**< The end marker, which has no header and no body. */
} nock_ipc_kind;

/** One message, for a transport that has its own framing. */
typedef struct nock_ipc_message {
    nock_ipc_kind kind;
    nock_bytes header;      /**< The FlatBuffer, without the prefix. */
    const nock_bytes *body; /**< The pieces of the body, padding included. None is empty. */
    int64_t body_count;
    int64_t body_size;
    nock_reserved reserved[4];
} nock_ipc_message;

/** The result of one call. It keeps alive the buffers that its pieces point into, so it may outlive
 * the batch and the encoder, and be sent and released on any thread. */
typedef struct nock_ipc_messages {
    const nock_ipc_message *items;
    int64_t count;
    const nock_bytes *pieces; /**< All of the messages as bytes of a stream, prefixes included. */
    int64_t piece_count;
    int64_t size; /**< Of all pieces. */
    nock_reserved reserved[4];
} nock_ipc_messages;

/** How to encode. The members that nock_write_options has too mean the same. */
typedef struct nock_encode_options {
    nock_compression compression;
    int level;
    bool no_checksums;
    int min_saving;
    bool deltas;
    bool prune_dictionaries;
    /** Each batch comes with all of its dictionaries, so a decoder needs only the schema before
     * it. This excludes `deltas`. */
    bool self_contained;
    int threads;
    nock_limits limits;
    nock_reserved reserved[8];
} nock_encode_options;

typedef struct nock_ipc_encoder nock_ipc_encoder;

/** An encoder for batches of `schema`. */
NOCK_API nock_ipc_encoder *nock_ipc_encoder_create(const nock_schema *schema,
                                                   const nock_encode_options *options,
                                                   nock_error *err);

/** Frees the encoder. Its messages live on. */
NOCK_API void nock_ipc_encoder_release(nock_ipc_encoder *encoder);

/** The schema's message. It can be asked for at any time, and again. */
NOCK_API nock_ipc_messages *nock_ipc_encode_schema(nock_ipc_encoder *encoder, nock_error *err);

/** The dictionary messages that the batch needs, then its own. It checks and cleans the batch as
 * nock_writer_write() does; a buffer that needs no cleaning or compressing is not copied. */
NOCK_API nock_ipc_messages *nock_ipc_encode_batch(nock_ipc_encoder *encoder,
                                                  const nock_batch *batch, nock_error *err);

/** The end marker. */
NOCK_API nock_ipc_messages *nock_ipc_encode_end(nock_ipc_encoder *encoder, nock_error *err);

/** Copies up to `size` bytes of the pieces, from byte `from` on, and returns how many. */
NOCK_API int64_t nock_ipc_messages_copy(const nock_ipc_messages *messages, int64_t from,
                                        void *buffer, int64_t size);

/** Frees the messages. */
NOCK_API void nock_ipc_messages_release(nock_ipc_messages *messages);

/** @} */

NOCK_END_C
#endif
