/* LZ4 and ZSTD frames. */
#ifndef NOCK_CODEC_CODEC_H
#define NOCK_CODEC_CODEC_H

#include "base/memory.h"

#include <nock/array.h>
#include <nock/io.h>

typedef struct nock_codec_options {
    nock_compression compression;
    int level;
    bool checksums;
} nock_codec_options;

static inline bool nock_is_compressed(nock_compression compression) {
    return compression > NOCK_UNCOMPRESSED;
}

/* The contexts of one thread, made when first used. Making them costs more than a small batch. */
typedef struct nock_codec nock_codec;

/* Where the codecs of one reader or writer rest between tasks. Zeroed means empty. */
typedef struct nock_codec_shelf {
    _Atomic(nock_codec *) idle[16];
} nock_codec_shelf;

nock_codec *nock_codec_take(nock_codec_shelf *shelf, nock_error *err);
void nock_codec_return(nock_codec_shelf *shelf, nock_codec *codec);
void nock_codec_shelf_clear(nock_codec_shelf *shelf);

/* Refuses a codec that this build lacks, and a level that the codec lacks. */
bool nock_codec_check(nock_compression compression, int level, nock_error *err);

/* The most that `stored` bytes of frames can hold. */
int64_t nock_codec_most_raw(nock_compression compression, int64_t stored);

/* The most that a frame of `raw` bytes can take. */
int64_t nock_codec_most_stored(int64_t raw);

/* Fails unless the frames hold exactly `size` bytes. */
bool nock_decompress(nock_codec *codec, nock_compression compression, nock_buffer frames,
                     uint8_t *out, int64_t size, nock_error *err);

/* Returns the size of the frame, or -1. `out` has room for nock_codec_most_stored(). A codec is
 * always given the same options. */
int64_t nock_compress(nock_codec *codec, const nock_codec_options *options, nock_buffer raw,
                      uint8_t *out, nock_error *err);

#endif
