/* The push decoder: a reader whose input is a feed. */
#include "ipc/wire/message.h"
#include "stream/file_type.h"

#include <nock/messages.h>

enum { TELLS_THE_TYPE = 8 };

struct nock_ipc_decoder {
    nock_feed feed;
    nock_read_options options;
    nock_reader *reader; /* NULL, like `stream`, until the schema has arrived */
    nock_stream *stream;
    nock_error failure;
};

nock_ipc_decoder *nock_ipc_decoder_create(const nock_read_options *options, nock_error *err) {
    if (options && options->follow)
        nock_fail(err, NOCK_MISUSE, "`follow` is for files; a decoder is fed instead");
    if (options && options->rows && (options->rows->start < 0 || options->rows->stop < 0))
        nock_fail(err, NOCK_MISUSE, "a decoder cannot count rows from the end");
    if (options && options->file_type && strcmp(options->file_type, "arrow") != 0)
        nock_fail(err, NOCK_MISUSE, "a decoder takes only Arrow streams, not %.40s",
                  options->file_type);
    nock_ipc_decoder *decoder = nock_alloc_zeroed(1, sizeof *decoder, err);
    if (!decoder) return NULL;
    if (options) decoder->options = *options;
    decoder->options.file_type = "arrow";
    decoder->feed.wanted = TELLS_THE_TYPE;
    return decoder;
}

void nock_ipc_decoder_release(nock_ipc_decoder *decoder) {
    if (!decoder) return;
    nock_stream_release(decoder->stream);
    nock_reader_release(decoder->reader);
    nock_feed_free(&decoder->feed);
    nock_free(decoder);
}

static bool ready(const nock_ipc_decoder *decoder, nock_error *err) {
    if (!decoder) nock_fail(err, NOCK_MISUSE, "the decoder is missing");
    if (decoder && decoder->failure.code && !err->code) *err = decoder->failure;
    return decoder && !err->code;
}

static bool keep_failure(nock_ipc_decoder *decoder, const nock_error *err) {
    if (err->code) decoder->failure = *err;
    return !err->code;
}

/* Whether the bytes that reading waits for have come, or never will. */
static bool resume(nock_feed *feed) {
    feed->is_waiting = !feed->is_closed && feed->received < feed->wanted;
    return !feed->is_waiting;
}

static void read_schema(nock_ipc_decoder *decoder, nock_error *err) {
    if (decoder->reader || err->code || !resume(&decoder->feed)) return;
    decoder->reader = nock_reader_open(nock_source_of_feed(&decoder->feed), &decoder->options, err);
    if (decoder->reader) decoder->stream = nock_reader_stream(decoder->reader, NULL, err);
}

static bool are_bytes(nock_bytes bytes) { return bytes.size >= 0 && (bytes.data || !bytes.size); }

/* Whether the decoder is to take the bytes. */
static bool takes(const nock_ipc_decoder *decoder, nock_bytes bytes, nock_error *err) {
    if (!ready(decoder, err)) return false;
    if (!are_bytes(bytes))
        return nock_fail(err, NOCK_MISUSE, "the bytes are missing, or their size is negative");
    if (decoder->feed.is_closed)
        return nock_fail(err, NOCK_MISUSE, "bytes were fed after the end of the input");
    return !nock_ipc_decoder_has_ended(decoder);
}

static bool add(nock_ipc_decoder *decoder, nock_bytes bytes, void (*release)(void *), void *context,
                nock_error *err) {
    if (release)
        nock_feed_lend(&decoder->feed, bytes, release, context, err);
    else
        nock_feed_copy(&decoder->feed, bytes, err);
    read_schema(decoder, err);
    return keep_failure(decoder, err);
}

bool nock_ipc_decoder_lend(nock_ipc_decoder *decoder, const void *data, int64_t size,
                           void (*release)(void *), void *context, nock_error *err) {
    nock_bytes bytes = {data, size};
    if (takes(decoder, bytes, err)) return add(decoder, bytes, release, context, err);
    if (release) release(context);
    return !err->code;
}

bool nock_ipc_decoder_feed(nock_ipc_decoder *decoder, const void *data, int64_t size,
                           nock_error *err) {
    return nock_ipc_decoder_lend(decoder, data, size, NULL, NULL, err);
}

/* Frames a header, of which a prefix alone is the end marker, and returns the size of the body that
 * it describes. */
static int64_t add_header(nock_feed *feed, nock_bytes header, int64_t body_size, nock_error *err) {
    if (!header.size && !body_size) return 0;
    if (header.size >= 8 && !memcmp(header.data, NOCK_CONTINUATION, 4))
        header = (nock_bytes){header.data + 8, header.size - 8};
    nock_message message = {.offset = feed->received,
                            .flat = {(const uint8_t *)header.data, header.size, false}};
    if (header.size > INT32_MAX - 8)
        nock_fail(err, NOCK_INVALID, "a header of %lld bytes is too large", (long long)header.size);
    else if (header.size)
        nock_message_parse(&message, err);
    if (!err->code && (body_size < message.body_size || (body_size && !header.size)))
        nock_fail(err, body_size < message.body_size ? NOCK_TRUNCATED : NOCK_INVALID,
                  "the message has a body of %lld bytes, but its header describes %lld",
                  (long long)body_size, (long long)message.body_size);
    if (err->code) return 0;
    int64_t padding = -header.size & 7;
    int32_t prefix[] = {-1, (int32_t)(header.size + padding)};
    nock_feed_copy(feed, (nock_bytes){(const char *)prefix, sizeof prefix}, err);
    nock_feed_copy(feed, header, err);
    nock_feed_copy(feed, (nock_bytes){(const char *)nock_zeros, padding}, err);
    return message.body_size;
}

bool nock_ipc_decoder_feed_message(nock_ipc_decoder *decoder, nock_bytes header, nock_bytes body,
                                   void (*release)(void *), void *context, nock_error *err) {
    if (takes(decoder, header, err) && takes(decoder, body, err)) {
        body.size = add_header(&decoder->feed, header, body.size, err);
        return add(decoder, body, release, context, err);
    }
    if (release) release(context);
    return !err->code;
}

void nock_ipc_decoder_end_input(nock_ipc_decoder *decoder) {
    if (decoder) decoder->feed.is_closed = true;
}

const nock_schema *nock_ipc_decoder_schema(const nock_ipc_decoder *decoder) {
    return decoder ? nock_stream_schema(decoder->stream) : NULL;
}

nock_batch *nock_ipc_decoder_next(nock_ipc_decoder *decoder, nock_error *err) {
    if (!ready(decoder, err)) return NULL;
    read_schema(decoder, err);
    nock_batch *batch =
        decoder->stream && resume(&decoder->feed) ? nock_stream_next(decoder->stream, err) : NULL;
    keep_failure(decoder, err);
    return batch;
}

bool nock_ipc_decoder_has_ended(const nock_ipc_decoder *decoder) {
    return decoder && decoder->stream && decoder->stream->ended && !decoder->failure.code;
}

int64_t nock_ipc_decoder_wanted(const nock_ipc_decoder *decoder) {
    if (!decoder || decoder->failure.code || decoder->feed.is_closed) return 0;
    return nock_max(decoder->feed.wanted - decoder->feed.received, 0);
}

int64_t nock_ipc_decoder_position(const nock_ipc_decoder *decoder) {
    return decoder ? nock_reader_position(decoder->reader) : 0;
}
