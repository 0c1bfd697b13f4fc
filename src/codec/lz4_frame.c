/* The LZ4 frame format, through liblz4. */
#include "codec/table.h"

#if NOCK_WITH_LZ4
#include <lz4frame.h>

static void free_compressor(void *context) { LZ4F_freeCompressionContext(context); }
static void free_decompressor(void *context) { LZ4F_freeDecompressionContext(context); }

/* The stable interface of the library tells its errors apart only by name. */
static nock_codec_result failure(size_t code) {
    const char *name = LZ4F_getErrorName(code);
    nock_codec_status status = strstr(name, "allocation") ? NOCK_CODEC_NO_MEMORY
                               : strstr(name, "Checksum") ? NOCK_CODEC_BAD_CHECKSUM
                                                          : NOCK_CODEC_FAILED;
    return (nock_codec_result){.status = status, .reason = name};
}

static nock_codec_result read_frames(LZ4F_dctx *context, nock_buffer in, uint8_t *out,
                                     int64_t room) {
    LZ4F_decompressOptions_t options = {.stableDst = 1};
    for (int64_t written = 0;;) {
        size_t taken = (size_t)in.size, made = (size_t)(room - written);
        size_t wanted = LZ4F_decompress(context, out + written, &made, in.data, &taken, &options);
        if (LZ4F_isError(wanted)) return failure(wanted);
        if (wanted && !taken && !made)
            return (nock_codec_result){.status = in.size ? NOCK_CODEC_NO_ROOM : NOCK_CODEC_FAILED,
                                       .reason = "the frame ends early"};
        in = (nock_buffer){in.data + taken, in.size - (int64_t)taken};
        written += (int64_t)made;
        /* Another frame may follow, or padding, which some writers count in a buffer's length. */
        if (!wanted && (!in.size || !*in.data)) return (nock_codec_result){.size = written};
    }
}

static nock_codec_result decompress(void **context, nock_buffer stored, uint8_t *out,
                                    int64_t room) {
    LZ4F_dctx *decompressor = *context;
    if (!decompressor && LZ4F_isError(LZ4F_createDecompressionContext(&decompressor, LZ4F_VERSION)))
        return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    nock_codec_result result = read_frames(decompressor, stored, out, room);
    /* A reset would not clear all that a failure leaves behind. */
    if (result.status) free_decompressor(decompressor);
    *context = result.status ? NULL : decompressor;
    return result;
}

static nock_codec_result compress(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room) {
    LZ4F_cctx *compressor = *context;
    if (!compressor && LZ4F_isError(LZ4F_createCompressionContext(&compressor, LZ4F_VERSION)))
        return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    *context = compressor;
    /* Independent blocks, flushed at once, pass through no buffer of the library's. Those above
     * 64 KiB get its faster match finder. */
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = raw.size > 64 << 10 ? LZ4F_max256KB : LZ4F_max64KB,
                      .blockMode = LZ4F_blockIndependent,
                      .contentChecksumFlag = options->checksums ? LZ4F_contentChecksumEnabled
                                                                : LZ4F_noContentChecksum},
        .compressionLevel = options->level,
        .autoFlush = 1,
    };
    size_t header = LZ4F_compressBegin(compressor, out, (size_t)room, &preferences);
    if (LZ4F_isError(header)) return failure(header);
    size_t blocks = LZ4F_compressUpdate(compressor, out + header, (size_t)room - header, raw.data,
                                        (size_t)raw.size, NULL);
    if (LZ4F_isError(blocks)) return failure(blocks);
    size_t size = header + blocks;
    size_t end = LZ4F_compressEnd(compressor, out + size, (size_t)room - size, NULL);
    return LZ4F_isError(end) ? failure(end) : (nock_codec_result){.size = (int64_t)(size + end)};
}
#endif

const nock_codec_descriptor nock_lz4_frame_descriptor = {
    .name = "lz4",
    .least_level = -65536,
    .most_level = 12,
    .best_ratio = 255, /* each further byte of a match's length adds at most that */
    .worst_growth = 128,
#if NOCK_WITH_LZ4
    .compress = compress,
    .decompress = decompress,
    .free_compressor = free_compressor,
    .free_decompressor = free_decompressor,
#endif
};
