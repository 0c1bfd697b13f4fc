/* Decodes the stream on standard input and encodes it again, for test_messages.py.
 *
 *     messages_program PIECE [self-contained]
 *
 * PIECE is the bytes to feed at a time, or 0 for random sizes. Each message is printed as its kind
 * and the sizes of its header and body, in 64 bits each, and then those two. */
#include <nock/nock.h>

#include <stdio.h>
#include <stdlib.h>

static nock_error err;

static void print(nock_ipc_messages *messages) {
    for (int64_t i = 0; messages && i < messages->count; i++) {
        const nock_ipc_message *message = &messages->items[i];
        fwrite((int64_t[]){message->kind, message->header.size, message->body_size}, 8, 3, stdout);
        fwrite(message->header.data, 1, (size_t)message->header.size, stdout);
        for (int64_t k = 0; k < message->body_count; k++)
            fwrite(message->body[k].data, 1, (size_t)message->body[k].size, stdout);
    }
    nock_ipc_messages_release(messages);
}

int main(int argc, char **argv) {
    size_t piece = strtoul(argv[1], NULL, 10);
    nock_ipc_decoder *decoder = nock_ipc_decoder_create(NULL, &err);
    nock_ipc_encoder *encoder = NULL;
    for (uint32_t seed = 1; !err.code && !nock_ipc_decoder_has_ended(decoder);) {
        seed = seed * 1103515245 + 12345;
        size_t size = piece ? piece : 1 + (seed >> 16) % 700;
        void *bytes = malloc(size);
        size = fread(bytes, 1, size, stdin);
        nock_ipc_decoder_lend(decoder, bytes, (int64_t)size, free, bytes, &err);
        if (!size) nock_ipc_decoder_end_input(decoder);
        if (!encoder && nock_ipc_decoder_schema(decoder)) {
            nock_encode_options options = {.self_contained = argc > 2};
            encoder = nock_ipc_encoder_create(nock_ipc_decoder_schema(decoder), &options, &err);
            print(nock_ipc_encode_schema(encoder, &err));
        }
        for (nock_batch *batch; (batch = nock_ipc_decoder_next(decoder, &err));) {
            print(nock_ipc_encode_batch(encoder, batch, &err));
            nock_batch_release(batch);
        }
    }
    print(nock_ipc_encode_end(encoder, &err));
    nock_ipc_encoder_release(encoder);
    nock_ipc_decoder_release(decoder);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    return err.code != NOCK_OK;
}
