/* Brotli streams, through libbrotli. */
#include "codec/table.h"

#if NOCK_WITH_BROTLI
#include <brotli/decode.h>
#include <brotli/encode.h>

enum { DEFAULT_QUALITY = 5 };

/* The library cannot reset a decoder, so none is kept. */
static nock_codec_result decompress(void **context, nock_buffer stored, uint8_t *out,
                                    int64_t room) {
    (void)context;
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!state) return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    size_t unread = (size_t)stored.size, unused = (size_t)room;
    nock_codec_result result = {.status = NOCK_CODEC_FAILED, .reason = "it ends early"};
    switch (BrotliDecoderDecompressStream(state, &unread, &stored.data, &unused, &out, NULL)) {
    case BROTLI_DECODER_RESULT_SUCCESS:
        result = (nock_codec_result){.size = room - (int64_t)unused};
        break;
    case BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT: result.status = NOCK_CODEC_NO_ROOM; break;
    case BROTLI_DECODER_RESULT_ERROR:
        result.reason = BrotliDecoderErrorString(BrotliDecoderGetErrorCode(state));
        break;
    case BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT: break;
    }
    BrotliDecoderDestroyInstance(state);
    return result;
}

static nock_codec_result compress(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room) {
    (void)context;
    size_t size = (size_t)room;
    if (!BrotliEncoderCompress(options->level ? options->level : DEFAULT_QUALITY,
                               BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, (size_t)raw.size,
                               raw.data, &size, out))
        return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    return (nock_codec_result){.size = (int64_t)size};
}
#endif

const nock_codec_descriptor nock_brotli_descriptor = {
    .name = "brotli",
    .most_level = 11,
    .best_ratio = 1 << 22, /* a meta-block of 16 MiB has a header of at least 4 bytes */
    .worst_growth = 128,
#if NOCK_WITH_BROTLI
    .compress = compress,
    .decompress = decompress,
#endif
};
