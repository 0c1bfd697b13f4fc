/* Zstandard frames, through libzstd. */
#include "codec/table.h"

#if NOCK_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>

static void free_compressor(void *context) { ZSTD_freeCCtx(context); }
static void free_decompressor(void *context) { ZSTD_freeDCtx(context); }

static nock_codec_result result_of(size_t returned) {
    if (!ZSTD_isError(returned)) return (nock_codec_result){.size = (int64_t)returned};
    ZSTD_ErrorCode code = ZSTD_getErrorCode(returned);
    nock_codec_status status = code == ZSTD_error_memory_allocation  ? NOCK_CODEC_NO_MEMORY
                               : code == ZSTD_error_dstSize_tooSmall ? NOCK_CODEC_NO_ROOM
                               : code == ZSTD_error_checksum_wrong   ? NOCK_CODEC_BAD_CHECKSUM
                                                                     : NOCK_CODEC_FAILED;
    return (nock_codec_result){.status = status, .reason = ZSTD_getErrorName(returned)};
}

static nock_codec_result decompress(void **context, nock_buffer stored, uint8_t *out,
                                    int64_t room) {
    if (!*context && !(*context = ZSTD_createDCtx()))
        return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    /* Some writers count their padding in a buffer's length. */
    size_t size = (size_t)stored.size;
    if (size && !stored.data[size - 1]) {
        size_t first = ZSTD_findFrameCompressedSize(stored.data, size);
        if (first < size && !stored.data[first]) size = first;
    }
    nock_codec_result result =
        result_of(ZSTD_decompressDCtx(*context, out, (size_t)room, stored.data, size));
    if (result.status != NOCK_CODEC_NO_ROOM) return result;
    unsigned long long stated = ZSTD_getFrameContentSize(stored.data, size);
    if (stated <= INT64_MAX) result.size = (int64_t)stated;
    return result;
}

/* Large dumps are made with `zstd --long=31`. A window's memory is touched only as it fills. */
static nock_codec_result decompress_part(void **context, nock_buffer *stored, uint8_t *out,
                                         int64_t room) {
    if (!*context) {
        if (!(*context = ZSTD_createDCtx()))
            return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
        ZSTD_DCtx_setParameter(*context, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    ZSTD_inBuffer from = {stored->data, (size_t)stored->size, 0};
    ZSTD_outBuffer to = {out, (size_t)room, 0};
    size_t wanted = ZSTD_decompressStream(*context, &to, &from);
    if (ZSTD_isError(wanted)) return result_of(wanted);
    *stored = (nock_buffer){stored->data + from.pos, stored->size - (int64_t)from.pos};
    return (nock_codec_result){.size = (int64_t)to.pos, .is_unfinished = wanted != 0};
}

static nock_codec_result compress(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room) {
    if (!*context) {
        if (!(*context = ZSTD_createCCtx()))
            return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
        ZSTD_CCtx_setParameter(*context, ZSTD_c_compressionLevel,
                               options->level ? options->level : 1);
        ZSTD_CCtx_setParameter(*context, ZSTD_c_checksumFlag, options->checksums);
    }
    return result_of(ZSTD_compress2(*context, out, (size_t)room, raw.data, (size_t)raw.size));
}
#endif

const nock_codec_descriptor nock_zstd_descriptor = {
    .name = "zstd",
    .least_level = -131072,
    .most_level = 22,
    .best_ratio = 32768, /* a block of 4 bytes can give 128 KiB */
    .worst_growth = 128,
#if NOCK_WITH_ZSTD
    .compress = compress,
    .decompress = decompress,
    .decompress_part = decompress_part,
    .free_compressor = free_compressor,
    .free_decompressor = free_decompressor,
#endif
};
