/* gzip members, through zlib. */
#include "codec/table.h"

#include "simd/kernels.h"

#if NOCK_WITH_GZIP
#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

/* Added to the bits of the window, these make zlib write gzip, and read gzip or its own format. */
enum { WRITE_GZIP = 16, READ_EITHER = 32, MEMORY_LEVEL = 8 };

static void free_compressor(void *context) {
    deflateEnd(context);
    free(context);
}

static void free_decompressor(void *context) {
    inflateEnd(context);
    free(context);
}

static void aim(z_stream *stream, nock_buffer in, uint8_t *out, int64_t room) {
    stream->next_in = in.data;
    stream->avail_in = (uInt)nock_min(in.size, UINT32_MAX);
    stream->next_out = out;
    stream->avail_out = (uInt)nock_min(room, UINT32_MAX);
}

static z_stream *decompressor(void **context) {
    if (*context) return *context;
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && inflateInit2(stream, MAX_WBITS + READ_EITHER) == Z_OK) return *context = stream;
    free(stream);
    return NULL;
}

static nock_codec_result outcome(const z_stream *stream, int code, nock_buffer *stored,
                                 const uint8_t *out) {
    *stored = (nock_buffer){stream->next_in, stored->size - (stream->next_in - stored->data)};
    nock_codec_result result = {.size = stream->next_out - out,
                                .reason = stream->msg ? stream->msg : zError(code),
                                .is_unfinished = code != Z_STREAM_END};
    if (code != Z_OK && code != Z_BUF_ERROR && code != Z_STREAM_END)
        result.status = code == Z_MEM_ERROR ? NOCK_CODEC_NO_MEMORY : NOCK_CODEC_FAILED;
    return result;
}

static nock_codec_result decompress_part(void **context, nock_buffer *stored, uint8_t *out,
                                         int64_t room) {
    z_stream *stream = decompressor(context);
    if (!stream) return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    aim(stream, *stored, out, room);
    nock_codec_result result = outcome(stream, inflate(stream, Z_NO_FLUSH), stored, out);
    if (result.status || !result.is_unfinished) inflateReset(stream);
    return result;
}

/* Only Parquet has whole buffers of gzip, and it brings a kernel for the checksum that is much
 * quicker than zlib's. So zlib reads a member's header, and then goes on as for bare deflate data.
 */
static nock_codec_result decompress_member(z_stream *stream, nock_buffer *stored, uint8_t *out,
                                           int64_t room) {
    enum { TRAILER_BYTES = 8, MAGIC = 0x1F, BEFORE_BLOCK = 128 };
    inflateReset2(stream, MAX_WBITS + READ_EITHER);
    aim(stream, *stored, out, room);
    int code = inflate(stream, Z_BLOCK);
    bool is_bare = NOCK_WITH_PARQUET && code == Z_OK && stream->data_type & BEFORE_BLOCK &&
                   *stored->data == MAGIC && inflateReset2(stream, -MAX_WBITS) == Z_OK;
    if (code == Z_OK) code = inflate(stream, Z_FINISH);
    nock_codec_result result = outcome(stream, code, stored, out);
    if (result.status || (!result.is_unfinished && !is_bare)) return result;
    if (result.is_unfinished || stored->size < TRAILER_BYTES)
        return (nock_codec_result){
            .status = result.is_unfinished && stored->size ? NOCK_CODEC_NO_ROOM : NOCK_CODEC_FAILED,
            .reason = "it ends early"};
    if (nock_load_uint32(stored->data, 0) != nock_simd()->crc32(out, result.size) ||
        nock_load_uint32(stored->data, 1) != (uint32_t)result.size)
        result.status = NOCK_CODEC_BAD_CHECKSUM;
    *stored = (nock_buffer){stored->data + TRAILER_BYTES, stored->size - TRAILER_BYTES};
    return result;
}

static nock_codec_result decompress(void **context, nock_buffer stored, uint8_t *out,
                                    int64_t room) {
    z_stream *stream = decompressor(context);
    if (!stream) return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    for (int64_t written = 0;;) {
        nock_codec_result result =
            decompress_member(stream, &stored, out + written, room - written);
        if (result.status) return result;
        written += result.size;
        if (!stored.size || !*stored.data) return (nock_codec_result){.size = written};
    }
}

static nock_codec_result compress_member(void **context, const nock_codec_options *options,
                                         nock_buffer raw, uint8_t *out, int64_t room) {
    z_stream *stream = *context ? *context : calloc(1, sizeof *stream);
    int level = options->level ? options->level : Z_DEFAULT_COMPRESSION;
    if (!*context && (!stream || deflateInit2(stream, level, Z_DEFLATED, MAX_WBITS + WRITE_GZIP,
                                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)) {
        free(stream);
        return (nock_codec_result){.status = NOCK_CODEC_NO_MEMORY};
    }
    *context = stream;
    /* Without a header of ours, zlib would name the operating system. */
    gz_header header = {.os = 255};
    deflateReset(stream);
    deflateSetHeader(stream, &header);
    aim(stream, raw, out, room);
    if (raw.size > UINT32_MAX || deflate(stream, Z_FINISH) != Z_STREAM_END)
        return (nock_codec_result){.status = NOCK_CODEC_FAILED, .reason = "the block is too large"};
    return (nock_codec_result){.size = stream->next_out - out};
}
#endif

const nock_codec_descriptor nock_gzip_descriptor = {
    .name = "gzip",
    .most_level = 9,
    .best_ratio = 1032, /* two bits can stand for 258 bytes */
    .worst_growth = 128,
#if NOCK_WITH_GZIP
    .compress = compress_member,
    .decompress = decompress,
    .decompress_part = decompress_part,
    .free_compressor = free_compressor,
    .free_decompressor = free_decompressor,
#endif
};
