/* Inputs that decompress text, or convert it to UTF-8. */
#include "support/check.h"

#include "codec/codec.h"
#include "file/decoding.h"
#include "text/read/reader.h"

enum { SIZE = 700000 };

static uint8_t text[SIZE], packed[2 * SIZE], got[SIZE + 1];

typedef struct trickle {
    nock_buffer rest;
    int64_t step;
} trickle;

static int64_t read_trickle(void *context, void *buffer, int64_t size, nock_error *err) {
    (void)err;
    trickle *self = context;
    size = nock_min(nock_min(size, self->step), self->rest.size);
    memcpy(buffer, self->rest.data, (size_t)size);
    self->rest = (nock_buffer){self->rest.data + size, self->rest.size - size};
    return size;
}

static int64_t pack(nock_compression compression, nock_buffer raw, int64_t at) {
    nock_error err = {0};
    static nock_codec_cache cache;
    nock_codec *codec = nock_codec_take(&cache, &err);
    nock_codec_options options = {.compression = compression, .checksums = true};
    at += nock_compress(codec, &options, raw, packed + at, &err);
    nock_codec_return(&cache, codec);
    nock_codec_cache_clear(&cache);
    assert_ok(err);
    return at;
}

/* Reads all of the source into `got`, `step` bytes at a time, and twice if it can be rewound. */
static int64_t decode(nock_source source, const char *encoding, int64_t step, nock_error *err) {
    nock_input input;
    nock_input_open(&input, source, err);
    nock_window window = nock_window_on(&input);
    nock_compression compression = nock_compression_at_start(&window, err);
    if (compression != NOCK_UNCOMPRESSED) nock_decompress_input(&window, compression, NULL, err);
    if (encoding) nock_convert_input(&window, encoding, err);
    int64_t size = 0;
    for (int pass = 0; pass < 2 && !err->code; pass++) {
        assert_int_equal(nock_input_can_rewind(&input), source.kind == NOCK_IO_MEMORY);
        if (pass && source.kind != NOCK_IO_MEMORY) break;
        if (pass) nock_input_rewind(&input, err);
        size = 0;
        for (int64_t more = 1; more; size += more)
            more = nock_input_receive(&input, got + size, nock_min(step, SIZE + 1 - size), err);
    }
    nock_window_close(&window);
    nock_input_close(&input);
    return size;
}

static void for_each_codec(void (*test)(nock_compression compression)) {
    for (int i = 0; i < SIZE; i++) text[i] = (uint8_t)('a' + i / 7 * (i % 5) % 26);
    if (nock_compression_available(NOCK_GZIP)) test(NOCK_GZIP);
    if (nock_compression_available(NOCK_ZSTD)) test(NOCK_ZSTD);
    if (!nock_compression_available(NOCK_GZIP) && !nock_compression_available(NOCK_ZSTD)) skip();
}

static void read_frames(nock_compression compression) {
    int64_t size = pack(compression, (nock_buffer){text, 1000}, 0);
    size = pack(compression, (nock_buffer){text, 0}, size);
    size = pack(compression, (nock_buffer){text + 1000, SIZE - 1000}, size);
    memset(packed + size, 0, 100);
    const int64_t steps[] = {1, 7, 4096, SIZE};
    for (int i = 0; i < 16; i++) {
        nock_error err = {0};
        trickle pipe = {{packed, size + (i & 1 ? 100 : 0)}, steps[i / 4]};
        nock_source source =
            i < 12 ? nock_source_callback(read_trickle, &pipe) : nock_source_memory(packed, size);
        memset(got, 0, SIZE);
        assert_int_equal(decode(source, NULL, steps[i % 4] + 2, &err), SIZE);
        assert_ok(err);
        assert_memory_equal(got, text, SIZE);
    }
}

TEST(joined_frames_and_padding_read_whole_in_pieces_of_any_size) { for_each_codec(read_frames); }

static void refuse_damage(nock_compression compression) {
    int64_t size = pack(compression, (nock_buffer){text, 300}, 0);
    nock_error err = {0};
    for (int64_t cut = 4; cut < size; cut++) {
        decode(nock_source_memory(packed, cut), NULL, 100, &err);
        assert_error(err, NOCK_TRUNCATED, "ends early");
    }
    packed[size - 1] ^= 1;
    decode(nock_source_memory(packed, size), NULL, 100, &err);
    assert_error(err, NOCK_INVALID, "is damaged");
    packed[size - 1] ^= 1;
    memset(packed + size, 'x', 20);
    decode(nock_source_memory(packed, size + 20), NULL, 100, &err);
    assert_error(err, NOCK_INVALID, "is damaged");
}

TEST(a_cut_a_changed_byte_and_junk_behind_are_errors) { for_each_codec(refuse_damage); }

static int64_t read_for_ever(void *context, void *buffer, int64_t size, nock_error *err) {
    trickle *self = context;
    if (!self->rest.size) self->rest = (nock_buffer){packed, self->step};
    return read_trickle(self, buffer, size, err);
}

TEST(text_that_expands_without_end_is_refused) {
    if (!nock_compression_available(NOCK_ZSTD)) skip();
    memset(text, '\n', SIZE);
    trickle pipe = {{packed, 0}, pack(NOCK_ZSTD, (nock_buffer){text, SIZE}, 0)};
    nock_error err = {0};
    nock_input input;
    nock_input_open(&input, nock_source_callback(read_for_ever, &pipe), &err);
    nock_window window = nock_window_on(&input);
    nock_decompress_input(&window, NOCK_ZSTD, NULL, &err);
    while (nock_input_receive(&input, got, SIZE, &err)) assert_true(input.received < 300 << 20);
    assert_int_equal(err.detail, NOCK_LIMIT_COMPRESSION_RATIO);
    nock_window_close(&window);
    nock_input_close(&input);
}

/* The same frame again and again. */
typedef struct repetition {
    int64_t frame_size, fetched;
} repetition;

static int64_t read_repetition(void *context, void *buffer, int64_t size, int64_t offset,
                               nock_error *err) {
    (void)err;
    repetition *self = context;
    size = nock_min(size, self->frame_size - offset % self->frame_size);
    memcpy(buffer, packed + offset % self->frame_size, (size_t)size);
    self->fetched += size;
    return size;
}

TEST(only_the_text_that_is_too_much_to_keep_is_decompressed_twice) {
    enum { LINE = 100 };
    if (!nock_compression_available(NOCK_ZSTD) || !NOCK_WITH_JSON) skip();
    memset(text, ' ', SIZE);
    uint64_t seed = 1;
    for (int i = 0; i < SIZE; i += LINE)
        text[i + snprintf((char *)text + i, LINE, "{\"a\":%lld}",
                          (long long)random_below(&seed, INT64_C(1) << 62))] = '\n';
    int64_t size = pack(NOCK_ZSTD, (nock_buffer){text, SIZE}, 0);
    for (int64_t frames = 5; frames < 100; frames += 70) {
        nock_error err = {0};
        repetition source = {size, 0};
        int64_t rows = 0, again = nock_max(frames - NOCK_KEPT_TEXT / SIZE, 0);
        nock_stream *stream = nock_read(nock_source_ranges(read_repetition, frames * size, &source),
                                        &(nock_read_options){.file_type = "jsonl"}, &err);
        for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch))
            rows += nock_batch_length(batch);
        nock_stream_release(stream);
        assert_ok(err);
        assert_int_equal(rows, frames * (SIZE / LINE));
        assert_in_range(source.fetched / size, frames + again - !!again, frames + again + 4);
    }
}

static void assert_converts(const char *encoding, const char *bytes, int64_t size,
                            const char *expected) {
    for (int64_t step = 0; step < 4; step++) {
        nock_error err = {0};
        trickle pipe = {{(const uint8_t *)bytes, size}, step};
        nock_source source =
            step ? nock_source_callback(read_trickle, &pipe) : nock_source_memory(bytes, size);
        got[decode(source, encoding, step + 1, &err)] = 0;
        assert_ok(err);
        assert_string_equal((char *)got, expected);
    }
}

TEST(an_encoding_is_converted_wherever_a_character_is_cut) {
    assert_converts("WINDOWS-1252", "caf\xE9 \x80\n", 7, "café €\n");
    assert_converts("UTF-16",
                    "\xFF\xFE"
                    "a\0\x3D\xD8\x00\xDE\n\0",
                    10, "a😀\n");
    assert_converts("UTF-16LE", "", 0, "");
}

TEST(bytes_that_the_encoding_lacks_and_an_unknown_encoding_are_named) {
    nock_error err = {0};
    decode(nock_source_memory("a\0\n\0\x00\xDE"
                              "b\0",
                              8),
           "UTF-16LE", 100, &err);
    assert_error(err, NOCK_INVALID, "line 2: the bytes at offset 4 are not UTF-16LE");
    decode(nock_source_memory("a\0b", 3), "UTF-16LE", 100, &err);
    assert_error(err, NOCK_INVALID, "line 1: the bytes at offset 2");
    decode(nock_source_memory("a\0", 2), "UTF-16", 100, &err);
    assert_error(err, NOCK_INVALID, "no byte order mark; give --encoding utf-16le or utf-16be");
    decode(nock_source_memory("a", 1), "klingon", 100, &err);
    assert_error(err, NOCK_MISUSE, "encoding \"klingon\"");
}

static void decode_both_ways(void *context, nock_error *err) {
    decode(nock_source_memory(packed, *(int64_t *)context), "ISO-8859-1", 1000, err);
}

static void fail_allocations(nock_compression compression) {
    int64_t size = pack(compression, (nock_buffer){text, 3000}, 0);
    fail_each_allocation(decode_both_ways, &size);
}

TEST(a_failed_allocation_leaks_nothing) { for_each_codec(fail_allocations); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_frames_and_padding_read_whole_in_pieces_of_any_size),
        cmocka_unit_test(a_cut_a_changed_byte_and_junk_behind_are_errors),
        cmocka_unit_test(text_that_expands_without_end_is_refused),
        cmocka_unit_test(only_the_text_that_is_too_much_to_keep_is_decompressed_twice),
        cmocka_unit_test(an_encoding_is_converted_wherever_a_character_is_cut),
        cmocka_unit_test(bytes_that_the_encoding_lacks_and_an_unknown_encoding_are_named),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
