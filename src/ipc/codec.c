#include "ipc/codec.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#if NOCK_WITH_LZ4
#include <lz4frame.h>
#endif
#if NOCK_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

struct nock_codec {
    struct LZ4F_cctx_s *lz4_writer;
    struct LZ4F_dctx_s *lz4_reader;
    struct ZSTD_CCtx_s *zstd_writer;
    struct ZSTD_DCtx_s *zstd_reader;
};

static const struct {
    const char *name;
    bool available;
    int least_level, most_level;
    /* LZ4 adds at most 255 bytes for each one read; a ZSTD block of 4 bytes can give 128 KiB. */
    int64_t best_ratio;
} codecs[] = {
    [NOCK_UNCOMPRESSED] = {"none", true, 0, 0, 1},
    [NOCK_LZ4] = {"lz4", NOCK_WITH_LZ4, -65536, 12, 255},
    [NOCK_ZSTD] = {"zstd", NOCK_WITH_ZSTD, -131072, 22, 32768},
};

const char *nock_compression_name(nock_compression compression) {
    return (unsigned)compression <= NOCK_ZSTD ? codecs[compression].name : "unknown";
}

bool nock_compression_available(nock_compression compression) {
    return (unsigned)compression <= NOCK_ZSTD && codecs[compression].available;
}

bool nock_codec_check(nock_compression compression, int level, nock_error *err) {
    const char *name = nock_compression_name(compression);
    if (!nock_compression_available(compression))
        return nock_fail(err, NOCK_UNSUPPORTED, "this build of nock has no %s compression", name);
    if (level && !compression) return nock_fail(err, NOCK_MISUSE, "a level needs lz4 or zstd");
    if (level < codecs[compression].least_level || level > codecs[compression].most_level)
        return nock_fail(err, NOCK_MISUSE, "%s has no level %d; its highest is %d", name, level,
                         codecs[compression].most_level);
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
    for (int i = 0; whole && i <= NOCK_ZSTD; i++) {
        if (strcasecmp(name, codecs[i].name) != 0 && (i || strcasecmp(name, "uncompressed") != 0))
            continue;
        *compression = (nock_compression)i;
        *level = number;
        return nock_codec_check(*compression, number, err);
    }
    return nock_fail(err, NOCK_MISUSE,
                     "unknown compression \"%s\"; use none, lz4, zstd or zstd:LEVEL",
                     text ? text : "");
}

int64_t nock_codec_most_raw(nock_compression compression, int64_t stored) {
    return nock_product(stored, codecs[compression].best_ratio);
}

/* Above the bounds that both libraries state. */
int64_t nock_codec_most_stored(int64_t raw) { return nock_sum(raw, raw / 128 + 128); }

nock_codec *nock_codec_take(nock_codec_shelf *shelf, nock_error *err) {
    for (int64_t i = 0; i < NOCK_COUNT(shelf->idle); i++) {
        nock_codec *codec = atomic_exchange(&shelf->idle[i], NULL);
        if (codec) return codec;
    }
    return nock_alloc_zeroed(1, sizeof(nock_codec), err);
}

static void destroy(nock_codec *codec) {
    if (!codec) return;
#if NOCK_WITH_LZ4
    LZ4F_freeCompressionContext(codec->lz4_writer);
    LZ4F_freeDecompressionContext(codec->lz4_reader);
#endif
#if NOCK_WITH_ZSTD
    ZSTD_freeCCtx(codec->zstd_writer);
    ZSTD_freeDCtx(codec->zstd_reader);
#endif
    nock_free(codec);
}

void nock_codec_return(nock_codec_shelf *shelf, nock_codec *codec) {
    for (int64_t i = 0; codec && i < NOCK_COUNT(shelf->idle); i++)
        codec = atomic_exchange(&shelf->idle[i], codec);
    destroy(codec);
}

void nock_codec_shelf_clear(nock_codec_shelf *shelf) {
    for (int64_t i = 0; i < NOCK_COUNT(shelf->idle); i++)
        destroy(atomic_exchange(&shelf->idle[i], NULL));
}

/* What a codec made of its input: a size, MORE than there was room for, or a complaint. */
enum { MORE = -1, NO_MEMORY = -2, MISSING = -3 };
typedef struct outcome {
    int64_t size;
    const char *complaint;
} outcome;

#if NOCK_WITH_LZ4
static outcome lz4_decompress(nock_codec *codec, nock_buffer in, uint8_t *out, int64_t size) {
    if (!codec->lz4_reader &&
        LZ4F_isError(LZ4F_createDecompressionContext(&codec->lz4_reader, LZ4F_VERSION)))
        return (outcome){NO_MEMORY, NULL};
    LZ4F_decompressOptions_t options = {.stableDst = 1};
    int64_t read = 0, written = 0;
    for (;;) {
        size_t taken = (size_t)(in.size - read), made = (size_t)(size - written);
        size_t wanted = LZ4F_decompress(codec->lz4_reader, out + written, &made, in.data + read,
                                        &taken, &options);
        read += (int64_t)taken;
        written += (int64_t)made;
        /* Some writers count their padding in a buffer's length. */
        if (!wanted && (read == in.size || !in.data[read])) return (outcome){written, NULL};
        if (!LZ4F_isError(wanted) && (taken || made)) continue;
        /* A reset would not clear all that a failure leaves behind. */
        LZ4F_freeDecompressionContext(codec->lz4_reader);
        codec->lz4_reader = NULL;
        if (LZ4F_isError(wanted)) return (outcome){0, LZ4F_getErrorName(wanted)};
        return read < in.size ? (outcome){MORE, NULL} : (outcome){0, "the frame ends early"};
    }
}

static outcome lz4_compress(nock_codec *codec, const nock_codec_options *options, nock_buffer raw,
                            uint8_t *out, size_t room) {
    if (!codec->lz4_writer &&
        LZ4F_isError(LZ4F_createCompressionContext(&codec->lz4_writer, LZ4F_VERSION)))
        return (outcome){NO_MEMORY, NULL};
    /* Independent blocks, flushed at once, pass through no buffer of the library's. */
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = LZ4F_max64KB,
                      .blockMode = LZ4F_blockIndependent,
                      .contentChecksumFlag = options->checksums},
        .compressionLevel = options->level,
        .autoFlush = 1,
    };
    size_t size = 0;
    for (int step = 0; step < 3; step++) {
        LZ4F_cctx *context = codec->lz4_writer;
        size_t made = step == 0   ? LZ4F_compressBegin(context, out, room, &preferences)
                      : step == 1 ? LZ4F_compressUpdate(context, out + size, room - size, raw.data,
                                                        (size_t)raw.size, NULL)
                                  : LZ4F_compressEnd(context, out + size, room - size, NULL);
        if (LZ4F_isError(made)) return (outcome){0, LZ4F_getErrorName(made)};
        size += made;
    }
    return (outcome){(int64_t)size, NULL};
}
#endif

#if NOCK_WITH_ZSTD
static outcome zstd_outcome(size_t result) {
    ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    if (code == ZSTD_error_no_error) return (outcome){(int64_t)result, NULL};
    if (code == ZSTD_error_memory_allocation) return (outcome){NO_MEMORY, NULL};
    return code == ZSTD_error_dstSize_tooSmall ? (outcome){MORE, NULL}
                                               : (outcome){0, ZSTD_getErrorName(result)};
}

static outcome zstd_decompress(nock_codec *codec, nock_buffer in, uint8_t *out, int64_t size) {
    if (!codec->zstd_reader && !(codec->zstd_reader = ZSTD_createDCtx()))
        return (outcome){NO_MEMORY, NULL};
    /* Some writers count their padding in a buffer's length. */
    size_t stored = (size_t)in.size;
    if (stored && !in.data[stored - 1]) {
        size_t first = ZSTD_findFrameCompressedSize(in.data, stored);
        if (first < stored && !in.data[first]) stored = first;
    }
    outcome result =
        zstd_outcome(ZSTD_decompressDCtx(codec->zstd_reader, out, (size_t)size, in.data, stored));
    if (result.size != MORE) return result;
    unsigned long long stated = ZSTD_getFrameContentSize(in.data, stored);
    return stated > (unsigned long long)size && stated <= INT64_MAX
               ? (outcome){(int64_t)stated, NULL}
               : result;
}

static outcome zstd_compress(nock_codec *codec, const nock_codec_options *options, nock_buffer raw,
                             uint8_t *out, size_t room) {
    if (!codec->zstd_writer) {
        if (!(codec->zstd_writer = ZSTD_createCCtx())) return (outcome){NO_MEMORY, NULL};
        ZSTD_CCtx_setParameter(codec->zstd_writer, ZSTD_c_compressionLevel,
                               options->level ? options->level : 1);
        ZSTD_CCtx_setParameter(codec->zstd_writer, ZSTD_c_checksumFlag, options->checksums);
    }
    return zstd_outcome(ZSTD_compress2(codec->zstd_writer, out, room, raw.data, (size_t)raw.size));
}
#endif

bool nock_decompress(nock_codec *codec, nock_compression compression, nock_buffer frames,
                     uint8_t *out, int64_t size, nock_error *err) {
    outcome result = {MISSING, NULL};
    (void)codec, (void)frames, (void)out;
#if NOCK_WITH_LZ4
    if (compression == NOCK_LZ4) result = lz4_decompress(codec, frames, out, size);
#endif
#if NOCK_WITH_ZSTD
    if (compression == NOCK_ZSTD) result = zstd_decompress(codec, frames, out, size);
#endif
    const char *name = codecs[compression].name;
    if (result.complaint)
        return nock_fail(err, NOCK_INVALID, "a buffer's %s frame is damaged (%s)", name,
                         result.complaint);
    if (result.size == size) return true;
    if (result.size == MISSING) return nock_codec_check(compression, 0, err);
    if (result.size == NO_MEMORY)
        return nock_fail(err, NOCK_NO_MEMORY, "out of memory for %s", name);
    if (result.size == MORE)
        return nock_fail(err, NOCK_INVALID,
                         "a buffer says it has %lld bytes, but its %s frame holds more",
                         (long long)size, name);
    return nock_fail(err, NOCK_INVALID,
                     "a buffer says it has %lld bytes, but its %s frame holds %lld",
                     (long long)size, name, (long long)result.size);
}

int64_t nock_compress(nock_codec *codec, const nock_codec_options *options, nock_buffer raw,
                      uint8_t *out, nock_error *err) {
    outcome result = {MISSING, NULL};
    size_t room = (size_t)nock_codec_most_stored(raw.size);
    (void)codec, (void)out, (void)room;
#if NOCK_WITH_LZ4
    if (options->compression == NOCK_LZ4) result = lz4_compress(codec, options, raw, out, room);
#endif
#if NOCK_WITH_ZSTD
    if (options->compression == NOCK_ZSTD) result = zstd_compress(codec, options, raw, out, room);
#endif
    if (result.size >= 0 && !result.complaint) return result.size;
    nock_fail(err, NOCK_NO_MEMORY, "cannot compress with %s: %s", codecs[options->compression].name,
              result.complaint ? result.complaint : "out of memory");
    return -1;
}
