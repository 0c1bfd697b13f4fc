/* Bare LZ4 blocks, through liblz4. */
#include "codec/table.h"

#if NOCK_WITH_LZ4
#include <lz4.h>
#include <lz4hc.h>

static int as_int(int64_t size) { return (int)nock_min(size, INT32_MAX); }

static nock_codec_result decompress(void **context, nock_buffer stored, uint8_t *out,
                                    int64_t room) {
    (void)context;
    int size = LZ4_decompress_safe((const char *)stored.data, (char *)out, as_int(stored.size),
                                   as_int(room));
    if (size >= 0) return (nock_codec_result){.size = size};
    return (nock_codec_result){.status = NOCK_CODEC_FAILED, .reason = "malformed or too long"};
}

/* The levels mean what they mean for frames. */
static nock_codec_result compress(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room) {
    (void)context;
    const char *from = (const char *)raw.data;
    int level = options->level;
    int size = level >= LZ4HC_CLEVEL_MIN
                   ? LZ4_compress_HC(from, (char *)out, as_int(raw.size), as_int(room), level)
                   : LZ4_compress_fast(from, (char *)out, as_int(raw.size), as_int(room),
                                       level < 0 ? 1 - level : 1);
    if (size > 0) return (nock_codec_result){.size = size};
    return (nock_codec_result){.status = NOCK_CODEC_FAILED, .reason = "the block is too large"};
}
#endif

const nock_codec_descriptor nock_lz4_raw_descriptor = {
    .name = "lz4_raw",
    .least_level = -65536,
    .most_level = 12,
    .best_ratio = 255,
    .worst_growth = 128,
#if NOCK_WITH_LZ4
    .compress = compress,
    .decompress = decompress,
#endif
};
