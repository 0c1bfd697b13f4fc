/* Compressing and decompressing buffers with any codec of the table. */
#ifndef NOCK_CODEC_CODEC_H
#define NOCK_CODEC_CODEC_H

#include "base/memory.h"

#include <nock/array.h>
#include <nock/compression.h>

typedef struct nock_codec_options {
    nock_compression compression;
    int level;
    bool checksums;
} nock_codec_options;

static inline bool nock_is_compressed(nock_compression compression) {
    return compression > NOCK_UNCOMPRESSED;
}

/* The libraries' contexts for one thread, made when first used. They are kept because making them
 * costs more than a small batch does. */
typedef struct nock_codec nock_codec;

/* The contexts that one reader or writer keeps between tasks. Zeroed means empty. */
typedef struct nock_codec_cache {
    _Atomic(nock_codec *) idle[16];
} nock_codec_cache;

nock_codec *nock_codec_take(nock_codec_cache *cache, nock_error *err);
void nock_codec_return(nock_codec_cache *cache, nock_codec *codec);
void nock_codec_cache_clear(nock_codec_cache *cache);

/* Refuses a codec that this build lacks, and a level that the codec lacks. */
bool nock_codec_check(nock_compression compression, int level, nock_error *err);

/* The most that `stored` compressed bytes can decompress to. */
int64_t nock_codec_most_raw(nock_compression compression, int64_t stored);

/* The most that `raw` bytes can take when they are compressed. */
int64_t nock_codec_most_stored(nock_compression compression, int64_t raw);

/* Fails unless `stored` decompresses to exactly `size` bytes. */
bool nock_decompress(nock_codec *codec, nock_compression compression, nock_buffer stored,
                     uint8_t *out, int64_t size, nock_error *err);

/* Decompresses some of a file of gzip or zstd frames, moves `*stored` on, and returns the bytes
 * that it made. `*is_unfinished` says whether a frame is still open. The codec serves that file
 * alone. */
int64_t nock_decompress_part(nock_codec *codec, nock_compression compression, nock_buffer *stored,
                             uint8_t *out, int64_t room, bool *is_unfinished, nock_error *err);

/* Returns the compressed size, or -1. `out` has room for nock_codec_most_stored(). A codec is
 * always given the same options. */
int64_t nock_compress(nock_codec *codec, const nock_codec_options *options, nock_buffer raw,
                      uint8_t *out, nock_error *err);

#endif
