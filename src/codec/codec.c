#include "codec/codec.h"

#include "base/names.h"
#include "codec/table.h"

#include <stdio.h>
#include <stdlib.h>

static const nock_codec_descriptor uncompressed = {
    .name = "none", .best_ratio = 1, .worst_growth = INT64_MAX};

static const nock_codec_descriptor *const descriptors[] = {
    [NOCK_COMPRESSION_AUTO] = &uncompressed, [NOCK_UNCOMPRESSED] = &uncompressed,
    [NOCK_LZ4] = &nock_lz4_frame_descriptor, [NOCK_ZSTD] = &nock_zstd_descriptor,
    [NOCK_SNAPPY] = &nock_snappy_descriptor, [NOCK_GZIP] = &nock_gzip_descriptor,
    [NOCK_BROTLI] = &nock_brotli_descriptor, [NOCK_LZ4_RAW] = &nock_lz4_raw_descriptor,
};

enum { CODECS = NOCK_COUNT(descriptors) };

struct nock_codec {
    void *compressors[CODECS], *decompressors[CODECS];
};

const char *nock_compression_name(nock_compression compression) {
    return (unsigned)compression < CODECS ? descriptors[compression]->name : "unknown";
}

bool nock_compression_available(nock_compression compression) {
    return (unsigned)compression < CODECS &&
           (!nock_is_compressed(compression) || descriptors[compression]->decompress);
}

static bool fail_unavailable(nock_compression compression, nock_error *err) {
    return nock_fail(err, NOCK_UNSUPPORTED, "this build of nock has no %s compression",
                     nock_compression_name(compression));
}

bool nock_codec_check(nock_compression compression, int level, nock_error *err) {
    if (!nock_compression_available(compression)) return fail_unavailable(compression, err);
    const nock_codec_descriptor *descriptor = descriptors[compression];
    if (level && !descriptor->most_level)
        return nock_fail(err, NOCK_MISUSE, "a level needs lz4, zstd, gzip or brotli");
    if (level < descriptor->least_level || level > descriptor->most_level)
        return nock_fail(err, NOCK_MISUSE, "%s has no level %d; its highest is %d",
                         descriptor->name, level, descriptor->most_level);
    return true;
}

bool nock_compression_parse(const char *text, nock_compression *compression, int *level,
                            nock_error *err) {
    if (err->code) return false;
    char name[16] = "", digits[9] = "0", *end = NULL;
    int after_name = 0, after_level = 0;
    if (text)
        (void)sscanf(text, " %15[^: \t\r\n] %n: %8[-0-9] %n", name, &after_name, digits,
                     &after_level);
    int number = (int)strtol(digits, &end, 10);
    bool whole = text && !text[nock_max(after_name, after_level)] && !*end;
    const char *wanted = nock_equal_ignoring_case(name, "uncompressed") ? uncompressed.name : name;
    for (int i = NOCK_UNCOMPRESSED; whole && i < CODECS; i++) {
        if (!nock_equal_ignoring_case(wanted, descriptors[i]->name)) continue;
        *compression = (nock_compression)i;
        *level = number;
        return nock_codec_check(*compression, number, err);
    }
    return nock_fail(err, NOCK_MISUSE,
                     "unknown compression \"%s\"; use none, lz4, zstd or zstd:LEVEL, or for "
                     "Parquet also snappy, gzip or brotli",
                     text ? text : "");
}

int64_t nock_codec_most_raw(nock_compression compression, int64_t stored) {
    return nock_product(stored, descriptors[compression]->best_ratio);
}

int64_t nock_codec_most_stored(nock_compression compression, int64_t raw) {
    return nock_sum(raw, raw / descriptors[compression]->worst_growth + 128);
}

nock_codec *nock_codec_take(nock_codec_cache *cache, nock_error *err) {
    for (int64_t i = 0; i < NOCK_COUNT(cache->idle); i++) {
        nock_codec *codec = atomic_exchange(&cache->idle[i], NULL);
        if (codec) return codec;
    }
    return nock_alloc_zeroed(1, sizeof(nock_codec), err);
}

static void destroy(nock_codec *codec) {
    if (!codec) return;
    for (int i = 0; i < CODECS; i++) {
        if (codec->compressors[i]) descriptors[i]->free_compressor(codec->compressors[i]);
        if (codec->decompressors[i]) descriptors[i]->free_decompressor(codec->decompressors[i]);
    }
    nock_free(codec);
}

void nock_codec_return(nock_codec_cache *cache, nock_codec *codec) {
    for (int64_t i = 0; codec && i < NOCK_COUNT(cache->idle); i++)
        codec = atomic_exchange(&cache->idle[i], codec);
    destroy(codec);
}

void nock_codec_cache_clear(nock_codec_cache *cache) {
    for (int64_t i = 0; i < NOCK_COUNT(cache->idle); i++)
        destroy(atomic_exchange(&cache->idle[i], NULL));
}

/* `what` goes before the codec's name, and `unit` behind it. */
static bool fail_damaged(nock_codec_result result, const char *what, const char *name,
                         const char *unit, nock_error *err) {
    if (result.status == NOCK_CODEC_NO_MEMORY)
        return nock_fail(err, NOCK_NO_MEMORY, "out of memory for %s", name);
    bool is_checksum = result.status == NOCK_CODEC_BAD_CHECKSUM;
    return nock_fail(err, is_checksum ? NOCK_CHECKSUM_DIFFERS : NOCK_INVALID,
                     "%s %s %s is damaged (%s)", what, name, unit,
                     is_checksum ? "the checksum does not match" : result.reason);
}

bool nock_decompress(nock_codec *codec, nock_compression compression, nock_buffer stored,
                     uint8_t *out, int64_t size, nock_error *err) {
    const nock_codec_descriptor *descriptor = descriptors[compression];
    if (!descriptor->decompress) return fail_unavailable(compression, err);
    nock_codec_result result =
        descriptor->decompress(&codec->decompressors[compression], stored, out, size);
    if (result.status == NOCK_CODEC_DONE && result.size == size) return true;
    if (result.status != NOCK_CODEC_DONE && result.status != NOCK_CODEC_NO_ROOM)
        return fail_damaged(result, "a buffer's", descriptor->name, "frame", err);
    if (result.status == NOCK_CODEC_NO_ROOM && result.size <= size)
        return nock_fail(err, NOCK_INVALID,
                         "a buffer says it has %lld bytes, but its %s frame holds more",
                         (long long)size, descriptor->name);
    return nock_fail(err, NOCK_INVALID,
                     "a buffer says it has %lld bytes, but its %s frame holds %lld",
                     (long long)size, descriptor->name, (long long)result.size);
}

int64_t nock_decompress_part(nock_codec *codec, nock_compression compression, nock_buffer *stored,
                             uint8_t *out, int64_t room, bool *is_unfinished, nock_error *err) {
    const nock_codec_descriptor *descriptor = descriptors[compression];
    if (!descriptor->decompress_part) return fail_unavailable(compression, err);
    nock_codec_result result =
        descriptor->decompress_part(&codec->decompressors[compression], stored, out, room);
    *is_unfinished = result.is_unfinished;
    return result.status ? fail_damaged(result, "the", descriptor->name, "data", err) : result.size;
}

int64_t nock_compress(nock_codec *codec, const nock_codec_options *options, nock_buffer raw,
                      uint8_t *out, nock_error *err) {
    const nock_codec_descriptor *descriptor = descriptors[options->compression];
    if (!descriptor->compress) {
        fail_unavailable(options->compression, err);
        return -1;
    }
    nock_codec_result result =
        descriptor->compress(&codec->compressors[options->compression], options, raw, out,
                             nock_codec_most_stored(options->compression, raw.size));
    if (result.status == NOCK_CODEC_DONE) return result.size;
    nock_fail(err, NOCK_NO_MEMORY, "cannot compress with %s: %s", descriptor->name,
              result.reason ? result.reason : "out of memory");
    return -1;
}
