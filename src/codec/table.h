/* What a codec offers. docs/architecture.md lists what a new codec touches. */
#ifndef NOCK_CODEC_TABLE_H
#define NOCK_CODEC_TABLE_H

#include "codec/codec.h"

typedef enum nock_codec_status {
    NOCK_CODEC_DONE,
    NOCK_CODEC_NO_ROOM, /* there is more output than room for it */
    NOCK_CODEC_NO_MEMORY,
    NOCK_CODEC_BAD_CHECKSUM,
    NOCK_CODEC_FAILED
} nock_codec_status;

typedef struct nock_codec_result {
    nock_codec_status status;
    int64_t size;       /* of the output; with NO_ROOM, what it would be, or 0 if unknown */
    const char *reason; /* the library's words, when it has failed */
    bool is_unfinished; /* `decompress_part` stopped inside a frame */
} nock_codec_result;

/* A codec turns one whole buffer into another, so its stored form may be frames or a bare block. */
typedef struct nock_codec_descriptor {
    const char *name;
    int least_level, most_level;
    int64_t best_ratio;   /* the most raw bytes that one stored byte can stand for */
    int64_t worst_growth; /* compressing adds at most a byte for this many, and 128 more */

    /* The functions are NULL in a build without the codec. `*context` starts as NULL, and a codec
     * may keep there whatever it wants to use again. */
    nock_codec_result (*compress)(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room);
    nock_codec_result (*decompress)(void **context, nock_buffer stored, uint8_t *out, int64_t room);
    /* Goes as far as the bytes, the room or the frame last, and moves `*stored` on. It is NULL for
     * a codec that compresses no whole files. */
    nock_codec_result (*decompress_part)(void **context, nock_buffer *stored, uint8_t *out,
                                         int64_t room);
    /* These are called only for a context that is not NULL. */
    void (*free_compressor)(void *context);
    void (*free_decompressor)(void *context);
} nock_codec_descriptor;

extern const nock_codec_descriptor nock_lz4_frame_descriptor, nock_zstd_descriptor,
    nock_snappy_descriptor, nock_gzip_descriptor, nock_brotli_descriptor, nock_lz4_raw_descriptor;

#endif
