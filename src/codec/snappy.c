/* Snappy blocks, through libsnappy's C interface. */
#include "codec/table.h"

#if NOCK_WITH_SNAPPY
#include <snappy-c.h>

static nock_codec_result decompress(void **context, nock_buffer stored, uint8_t *out,
                                    int64_t room) {
    (void)context;
    size_t size = (size_t)room;
    snappy_status status =
        snappy_uncompress((const char *)stored.data, (size_t)stored.size, (char *)out, &size);
    if (status == SNAPPY_OK) return (nock_codec_result){.size = (int64_t)size};
    return (nock_codec_result){.status = status == SNAPPY_BUFFER_TOO_SMALL ? NOCK_CODEC_NO_ROOM
                                                                           : NOCK_CODEC_FAILED,
                               .reason = "invalid input"};
}

static nock_codec_result compress(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room) {
    (void)context, (void)options;
    size_t size = (size_t)room;
    if (raw.size > UINT32_MAX ||
        snappy_compress((const char *)raw.data, (size_t)raw.size, (char *)out, &size) != SNAPPY_OK)
        return (nock_codec_result){.status = NOCK_CODEC_FAILED, .reason = "the block is too large"};
    return (nock_codec_result){.size = (int64_t)size};
}
#endif

const nock_codec_descriptor nock_snappy_descriptor = {
    .name = "snappy",
    .best_ratio = 22, /* a copy of 3 bytes gives at most 64 */
    .worst_growth = 6,
#if NOCK_WITH_SNAPPY
    .compress = compress,
    .decompress = decompress,
#endif
};
