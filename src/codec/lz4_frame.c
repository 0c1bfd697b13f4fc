/* The LZ4 frame format. liblz4 reads the frames, and compresses the blocks of those written. */
#include "codec/table.h"

#if NOCK_WITH_LZ4
#include <nock/bits.h>

#include <lz4frame.h>
#include <xxhash.h>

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

/* The parts of a frame's header, as the format's specification has them. */
enum {
    MAGIC = 0x184D2204,
    VERSION_1 = 0x40,
    INDEPENDENT_BLOCKS = 0x20,
    CONTENT_CHECKSUM = 0x04,
    BLOCKS_OF_64_KIB = 0x40,
    BLOCKS_OF_256_KIB = 0x50
};
#define STORED_AS_IT_IS UINT32_C(0x80000000)

/* The frame is put around the library's blocks here, because the library's own checksum can take
 * half as long as the compressing does. Blocks above 64 KiB get its faster match finder. */
static nock_codec_result compress(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room) {
    nock_store_uint32(out, 0, MAGIC);
    out[4] = VERSION_1 | INDEPENDENT_BLOCKS | (options->checksums ? CONTENT_CHECKSUM : 0);
    out[5] = raw.size > 64 << 10 ? BLOCKS_OF_256_KIB : BLOCKS_OF_64_KIB;
    out[6] = (uint8_t)(XXH32(out + 4, 2, 0) >> 8);
    int64_t at = 7;
    for (int64_t done = 0; done < raw.size; done += 256 << 10) {
        nock_buffer block = {raw.data + done, nock_min(raw.size - done, 256 << 10)};
        nock_codec_result made =
            nock_lz4_raw_descriptor.compress(context, options, block, out + at + 4, room - at - 4);
        if (made.status) return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
        bool stays = made.size >= block.size;
        if (stays) memcpy(out + at + 4, block.data, (size_t)(made.size = block.size));
        nock_store_uint32(out + at, 0, (uint32_t)made.size | (stays ? STORED_AS_IT_IS : 0));
        at += 4 + made.size;
    }
    nock_store_uint32(out + at, 0, 0);
    if (options->checksums) nock_store_uint32(out + at, 1, XXH32(raw.data, (size_t)raw.size, 0));
    return (nock_codec_result){.size = at + (options->checksums ? 8 : 4)};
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
    .free_decompressor = free_decompressor,
#endif
};
