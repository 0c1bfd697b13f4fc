/* The push decoder gives the batches that the reader does, however the bytes are cut or lent. */
#include "fuzz.h"

enum { MOST_BATCHES = 16 };

static void feed(nock_ipc_decoder *decoder, nock_bytes *rest, unsigned *choice, nock_error *err) {
    *choice = *choice * 1103515245 + 12345;
    int64_t sizes[] = {1, nock_ipc_decoder_wanted(decoder), 1 + (*choice >> 20) % 300, rest->size};
    int64_t size = sizes[*choice >> 16 & 3];
    require(size > 0, "a decoder that waits wants nothing", err);
    if (size > rest->size) size = rest->size;
    void *piece = malloc((size_t)size);
    read_in_order(rest, piece, size, err);
    nock_ipc_decoder_lend(decoder, piece, size, *choice >> 18 & 1 ? free : NULL, piece, err);
    if (!(*choice >> 18 & 1)) free(piece);
}

static nock_batch *next_batch(nock_ipc_decoder *decoder, nock_bytes *rest, unsigned *choice,
                              nock_error *err) {
    for (;;) {
        if (!rest->size) nock_ipc_decoder_end_input(decoder);
        nock_batch *batch = nock_ipc_decoder_next(decoder, err);
        if (batch || err->code || nock_ipc_decoder_has_ended(decoder)) return batch;
        require(rest->size > 0, "it waits behind the end of the input", err);
        feed(decoder, rest, choice, err);
    }
}

/* Gives the bytes behind the schema as a separate header and body, cut anywhere. */
static void feed_apart(nock_bytes rest, const nock_read_options *options, unsigned choice) {
    nock_error err = {0};
    nock_ipc_decoder *decoder = nock_ipc_decoder_create(options, &err);
    for (; rest.size && !err.code && !nock_ipc_decoder_schema(decoder); rest.data++, rest.size--)
        nock_ipc_decoder_feed(decoder, rest.data, 1, &err);
    int64_t cut = (int64_t)(choice % (rest.size + 1));
    nock_ipc_decoder_feed_message(decoder, (nock_bytes){rest.data, cut},
                                  (nock_bytes){rest.data + cut, rest.size - cut}, NULL, NULL, &err);
    nock_batch_release(nock_ipc_decoder_next(decoder, &err));
    nock_ipc_decoder_release(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unsigned choice = 0;
    for (size_t i = 0; i < size; i++) choice = choice * 31 + data[i];
    nock_bytes all = {(const char *)data, (int64_t)size}, pushed = all, pulled = all;
    nock_read_options options = {.threads = 1, .limits = FUZZ_LIMITS, .ending = NOCK_END_AT_MARKER};
    if (choice >> 8 & 1) options.validation = NOCK_VALIDATE_STRICT;
    if (!(choice >> 9 & 7)) feed_apart(all, &options, choice);
    /* The reader takes files too, so behind an end marker the two are not compared. */
    bool compares = size && *data != 'A' && choice >> 12 & 3;
    if (!compares) options.ending = NOCK_END_OF_INPUT;
    nock_error err = {0}, theirs = {0};
    nock_ipc_decoder *decoder = nock_ipc_decoder_create(&options, &err);
    nock_stream *stream =
        compares ? nock_read(nock_source_callback(read_in_order, &pulled), &options, &theirs)
                 : NULL;
    bool has_more = true;
    for (int i = 0; has_more && i < MOST_BATCHES; i++) {
        nock_batch *batch = next_batch(decoder, &pushed, &choice, &err);
        nock_batch *expected = compares ? nock_stream_next(stream, &theirs) : NULL;
        if (compares) {
            require(!batch == !expected && !err.code == !theirs.code, "they end differently",
                    err.code ? &err : &theirs);
            require(!batch || nock_batch_equal(batch, expected), "the batches differ", &err);
        }
        has_more = batch != NULL;
        nock_batch_release(batch);
        nock_batch_release(expected);
    }
    nock_stream_release(stream);
    nock_ipc_decoder_release(decoder);
    return 0;
}
