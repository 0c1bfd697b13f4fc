#include "file/decoding.h"

#include "base/bitmap.h"
#include "base/checked.h"
#include "base/names.h"
#include "codec/codec.h"
#include "os/encoding.h"

#include <errno.h>

enum {
    READ_SIZE = 128 << 10,
    /* Text up to this size may have any compression ratio. */
    FREE_BYTES = 256 << 20
};

typedef struct decoder {
    nock_input input;
    nock_window window;
    int64_t taken, given; /* bytes of the input, and of the text */

    nock_compression compression;
    nock_codec_cache cache;
    nock_codec *codec;
    int64_t most_ratio;
    bool is_inside_frame;

    char *encoding;
    nock_os_converter *converter;
    int64_t lines;
    /* Converted text that is not given yet, as a caller may ask for less than a character. */
    char converted[16 << 10];
    nock_bytes waiting;
} decoder;

nock_compression nock_compression_at_start(nock_window *start, nock_error *err) {
    if (nock_window_has(start, 0, "\x1F\x8B", 2, err)) return NOCK_GZIP;
    if (nock_window_show(start, 0, 4, err) < 4) return NOCK_UNCOMPRESSED;
    uint32_t magic = nock_load_uint32(nock_window_at(start, 0), 0);
    bool is_skippable = magic >> 4 == 0x184D2A5;
    return magic == 0xFD2FB528 || is_skippable ? NOCK_ZSTD : NOCK_UNCOMPRESSED;
}

/* The bytes that are not taken yet. There are fewer than `least` only at the end of the input. */
static nock_buffer unread(decoder *self, int64_t least, nock_error *err) {
    nock_window *window = &self->window;
    if (!nock_window_show(window, self->taken, least, err)) return (nock_buffer){nock_zeros, 0};
    return (nock_buffer){nock_window_at(window, self->taken), window->end - self->taken};
}

static void check_ratio(const decoder *self, nock_error *err) {
    if (self->given > FREE_BYTES && self->given > nock_product(self->taken, self->most_ratio))
        nock_fail(err, NOCK_LIMIT_COMPRESSION_RATIO,
                  "%lld bytes of %s expand to %lld, more than the limit of %lld times as many",
                  (long long)self->taken, nock_compression_name(self->compression),
                  (long long)self->given, (long long)self->most_ratio);
}

/* Inside a frame the codec may hold text back, so it is asked before the input is waited for. */
static int64_t read_decompressed(void *context, void *buffer, int64_t size, nock_error *err) {
    decoder *self = context;
    for (bool is_starved = !self->is_inside_frame; !err->code; is_starved = true) {
        if (!self->is_inside_frame)
            self->taken = nock_window_skip_zeros(&self->window, self->taken, err);
        nock_buffer stored = {nock_zeros, 0};
        if (is_starved || self->taken < self->window.end) stored = unread(self, 1, err);
        int64_t offered = stored.size;
        if (!offered && is_starved && !self->is_inside_frame) break;
        int64_t made = nock_decompress_part(self->codec, self->compression, &stored, buffer, size,
                                            &self->is_inside_frame, err);
        self->taken += offered - stored.size;
        self->given += made;
        check_ratio(self, err);
        if (made && !err->code) return made;
        if (!offered && is_starved && self->is_inside_frame)
            nock_fail(err, NOCK_TRUNCATED, "the %s data ends early, at byte %lld",
                      nock_compression_name(self->compression), (long long)self->taken);
    }
    return err->code ? -1 : 0;
}

static void convert_more(decoder *self, nock_error *err) {
    for (int64_t least = 1; !self->waiting.size && !err->code;) {
        nock_buffer bytes = unread(self, least, err);
        nock_bytes text = {(const char *)bytes.data, nock_min(bytes.size, sizeof self->converted)};
        int64_t offered = text.size;
        bool is_invalid;
        int64_t made = nock_os_convert(self->converter, &text, self->converted,
                                       sizeof self->converted, &is_invalid);
        self->waiting = (nock_bytes){self->converted, made};
        self->taken += offered - text.size;
        for (int64_t i = 0; i < made; i++) self->lines += self->converted[i] == '\n';
        if (made || !offered) return;
        if (is_invalid || offered < least)
            nock_fail(err, NOCK_INVALID, "line %lld: the bytes at offset %lld are not %.40s text",
                      (long long)self->lines + 1, (long long)self->taken, self->encoding);
        least = text.size + 1;
    }
}

static int64_t read_converted(void *context, void *buffer, int64_t size, nock_error *err) {
    decoder *self = context;
    convert_more(self, err);
    if (err->code) return -1;
    size = nock_min(size, self->waiting.size);
    memcpy(buffer, self->waiting.data, (size_t)size);
    self->waiting = (nock_bytes){self->waiting.data + size, self->waiting.size - size};
    return size;
}

static void stop(decoder *self) {
    nock_codec_return(&self->cache, self->codec);
    nock_codec_cache_clear(&self->cache);
    nock_os_converter_close(self->converter);
    self->codec = NULL;
    self->converter = NULL;
}

static bool start_over(decoder *self, nock_error *err) {
    stop(self);
    self->taken = self->given = self->lines = self->waiting.size = 0;
    self->is_inside_frame = false;
    self->window.ahead = READ_SIZE;
    if (!self->encoding)
        self->codec = nock_codec_take(&self->cache, err);
    else if (!(self->converter = nock_os_converter_open(self->encoding)))
        nock_fail(err, errno == ENOMEM ? NOCK_NO_MEMORY : NOCK_MISUSE,
                  "this system cannot convert from the encoding \"%.40s\"; try a name such as "
                  "windows-1252, iso-8859-1 or utf-16",
                  self->encoding);
    return !err->code;
}

static bool rewind_decoder(void *context, nock_error *err) {
    decoder *self = context;
    nock_window_close(&self->window);
    self->window = nock_window_on(&self->input);
    return nock_input_rewind(&self->input, err) && start_over(self, err);
}

static bool is_ready(void *context, int milliseconds) {
    const decoder *self = context;
    return self->waiting.size || self->taken < self->window.end ||
           nock_input_is_ready(&self->input, milliseconds);
}

static void release(void *context) {
    decoder *self = context;
    stop(self);
    nock_window_close(&self->window);
    nock_input_close(&self->input);
    nock_free(self->encoding);
    nock_free(self);
}

/* The result belongs to the new input. */
static decoder *interpose(nock_window *start, nock_read_fn *read, nock_error *err) {
    decoder *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) return NULL;
    nock_input *input = start->input;
    self->input = *input;
    self->window = *start;
    self->window.input = &self->input;
    bool can_rewind = nock_input_can_rewind(input);
    nock_source source = nock_source_callback(read, self);
    source.release = release;
    char *name = self->input.name;
    self->input.name = NULL;
    nock_input_open(input, source, err);
    input->name = name;
    input->is_ready = is_ready;
    input->rewind = can_rewind ? rewind_decoder : NULL;
    *start = nock_window_on(input);
    return err->code ? NULL : self;
}

bool nock_decompress_input(nock_window *start, nock_compression compression,
                           const nock_limits *limits, nock_error *err) {
    nock_codec_check(compression, 0, err);
    decoder *self = interpose(start, read_decompressed, err);
    if (!self) return false;
    self->compression = compression;
    self->most_ratio = nock_limits_resolve(limits).compression_ratio;
    return start_over(self, err);
}

/* Without the mark, systems assume different orders, and the wrong one still gives characters. */
static void check_byte_order(nock_window *start, const char *encoding, nock_error *err) {
    if ((nock_equal_ignoring_case(encoding, "utf-16") ||
         nock_equal_ignoring_case(encoding, "utf16")) &&
        nock_window_show(start, 0, 2, err) >= 2 && !nock_window_has(start, 0, "\xFF\xFE", 2, err) &&
        !nock_window_has(start, 0, "\xFE\xFF", 2, err))
        nock_fail(err, NOCK_INVALID,
                  "line 1: the text has no byte order mark; give --encoding utf-16le or utf-16be");
}

bool nock_convert_input(nock_window *start, const char *encoding, nock_error *err) {
    check_byte_order(start, encoding, err);
    decoder *self = interpose(start, read_converted, err);
    if (self) self->encoding = nock_copy_text(nock_string(encoding), err);
    return self && self->encoding && start_over(self, err);
}
