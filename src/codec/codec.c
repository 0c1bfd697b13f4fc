#include "codec/codec.h"

#include <nock/bits.h>

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#if NOCK_WITH_LZ4
#include <lz4frame.h>
#include <xxhash.h>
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
    [NOCK_COMPRESSION_AUTO] = {"none", true, 0, 0, 1},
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
    if (level && compression <= NOCK_UNCOMPRESSED)
        return nock_fail(err, NOCK_MISUSE, "a level needs lz4 or zstd");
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
    for (int i = NOCK_UNCOMPRESSED; whole && i <= NOCK_ZSTD; i++) {
        if (strcasecmp(name, codecs[i].name) != 0 &&
            (i != NOCK_UNCOMPRESSED || strcasecmp(name, "uncompressed") != 0))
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
/* liblz4 can take twice as long over a frame's checksum as xxHash does. So the header that it
 * sees announces none, and the checksum is added and checked here. */
enum { LZ4_FLAGS = 4, LZ4_HAS_CHECKSUM = 4, LZ4_MOST_HEADER = 19 };

static int64_t lz4_header_size(const uint8_t *header) {
    return 7 + (header[LZ4_FLAGS] & 8) + (header[LZ4_FLAGS] & 1) * 4;
}

/* The last byte of a header is a hash of the rest. If it was wrong, it stays wrong. */
static void lz4_toggle_checksum(uint8_t *header) {
    size_t hashed = (size_t)lz4_header_size(header) - LZ4_FLAGS - 1;
    uint32_t before = XXH32(header + LZ4_FLAGS, hashed, 0);
    header[LZ4_FLAGS] ^= LZ4_HAS_CHECKSUM;
    header[LZ4_FLAGS + hashed] ^= (uint8_t)((before ^ XXH32(header + LZ4_FLAGS, hashed, 0)) >> 8);
}

static void skip(nock_buffer *in, int64_t size) {
    *in = (nock_buffer){in->data + size, in->size - size};
}

/* Takes one frame off the front of `in`. */
static outcome lz4_read_frame(LZ4F_dctx *context, nock_buffer *in, uint8_t *out, int64_t size) {
    uint8_t header[LZ4_MOST_HEADER];
    nock_buffer patched = {header, 0};
    bool has_checksum = in->size >= LZ4_MOST_HEADER &&
                        nock_load_uint32(in->data, 0) == 0x184D2204 &&
                        in->data[LZ4_FLAGS] & LZ4_HAS_CHECKSUM;
    if (has_checksum) {
        lz4_toggle_checksum(memcpy(header, in->data, sizeof header));
        skip(in, patched.size = lz4_header_size(header));
    }
    LZ4F_decompressOptions_t options = {.stableDst = 1};
    int64_t written = 0;
    for (size_t wanted = 1; wanted;) {
        nock_buffer *from = patched.size ? &patched : in;
        size_t taken = (size_t)from->size, made = (size_t)(size - written);
        wanted = LZ4F_decompress(context, out + written, &made, from->data, &taken, &options);
        if (LZ4F_isError(wanted)) return (outcome){0, LZ4F_getErrorName(wanted)};
        if (wanted && !taken && !made)
            return in->size ? (outcome){MORE, NULL} : (outcome){0, "the frame ends early"};
        skip(from, (int64_t)taken);
        written += (int64_t)made;
    }
    if (!has_checksum) return (outcome){written, NULL};
    if (in->size < 4 || nock_load_uint32(in->data, 0) != XXH32(out, (size_t)written, 0))
        return (outcome){0, "the checksum does not match"};
    skip(in, 4);
    return (outcome){written, NULL};
}

static outcome lz4_decompress(nock_codec *codec, nock_buffer in, uint8_t *out, int64_t size) {
    if (!codec->lz4_reader &&
        LZ4F_isError(LZ4F_createDecompressionContext(&codec->lz4_reader, LZ4F_VERSION)))
        return (outcome){NO_MEMORY, NULL};
    for (int64_t written = 0;;) {
        outcome frame = lz4_read_frame(codec->lz4_reader, &in, out + written, size - written);
        if (frame.complaint || frame.size < 0) {
            /* A reset would not clear all that a failure leaves behind. */
            LZ4F_freeDecompressionContext(codec->lz4_reader);
            codec->lz4_reader = NULL;
            return frame;
        }
        written += frame.size;
        /* Some writers count their padding in a buffer's length. */
        if (!in.size || !*in.data) return (outcome){written, NULL};
    }
}

static outcome lz4_compress(nock_codec *codec, const nock_codec_options *options, nock_buffer raw,
                            uint8_t *out, size_t room) {
    if (!codec->lz4_writer &&
        LZ4F_isError(LZ4F_createCompressionContext(&codec->lz4_writer, LZ4F_VERSION)))
        return (outcome){NO_MEMORY, NULL};
    /* Independent blocks, flushed at once, pass through no buffer of the library's. Those above
     * 64 KiB get its faster match finder. */
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = raw.size > 64 << 10 ? LZ4F_max256KB : LZ4F_max64KB,
                      .blockMode = LZ4F_blockIndependent},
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
    if (!options->checksums) return (outcome){(int64_t)size, NULL};
    lz4_toggle_checksum(out);
    nock_store_uint32(out + size, 0, XXH32(raw.data, (size_t)raw.size, 0));
    return (outcome){(int64_t)size + 4, NULL};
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
