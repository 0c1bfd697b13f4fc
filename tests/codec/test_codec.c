/* The table of codecs, and LZ4 frames in each style that other writers use. */
#include "support/check.h"
#include "support/numbers.h"

#include "codec/codec.h"

#include <lz4frame.h>

enum { SIZE = 300000 };

static uint8_t raw[SIZE], frames[2 * SIZE], unpacked[SIZE];

static int fill(void **state) {
    (void)state;
    for (int i = 0; i < SIZE; i++) raw[i] = (uint8_t)(i / 7 * (i % 5));
    return 0;
}

static bool unpack(int64_t stored, int64_t size, nock_error *err) {
    static nock_codec_cache cache;
    nock_codec *codec = nock_codec_take(&cache, err);
    memset(unpacked, 0xEE, sizeof unpacked);
    nock_decompress(codec, NOCK_LZ4, (nock_buffer){frames, stored}, unpacked, size, err);
    nock_codec_return(&cache, codec);
    nock_codec_cache_clear(&cache);
    if (!err->code) assert_memory_equal(unpacked, raw, (size_t)size);
    return !err->code;
}

/* Each bit of `style` turns one option of the frame on. */
static int64_t add_frame(int64_t at, int64_t start, int64_t size, unsigned style) {
    LZ4F_preferences_t preferences = {.frameInfo = {.contentChecksumFlag = style & 1,
                                                    .blockChecksumFlag = style >> 1 & 1,
                                                    .blockMode = style >> 2 & 1,
                                                    .contentSize = style & 8 ? (size_t)size : 0,
                                                    .dictID = style & 16}};
    size_t made = LZ4F_compressFrame(frames + at, sizeof frames - (size_t)at, raw + start,
                                     (size_t)size, &preferences);
    assert_false(LZ4F_isError(made));
    return at + (int64_t)made;
}

TEST(frames_of_every_style_read_one_after_another_and_before_padding) {
    for (unsigned style = 0; style < 32; style++) {
        nock_error err = {0};
        int64_t end = add_frame(add_frame(0, 0, 0, style), 0, 100000, style);
        end = add_frame(end, 100000, SIZE - 100000, ~style);
        memset(frames + end, 0, 7);
        assert_true(unpack(end, SIZE, &err));
        assert_true(unpack(end + 7, SIZE, &err));
    }
}

TEST(a_frame_with_a_checksum_is_refused_if_it_is_cut_or_its_header_or_checksum_changes) {
    for (unsigned style = 1; style < 32; style += 2) {
        int64_t end = add_frame(0, 0, 40, style);
        for (int64_t size = 1; size < end; size++) assert_false(unpack(size, 40, &(nock_error){0}));
        const int64_t offsets[] = {4, 5, 6, end - 4, end - 1};
        for (int i = 0; i < 5; i++) {
            frames[offsets[i]] ^= 4;
            assert_false(unpack(end, 40, &(nock_error){0}));
            frames[offsets[i]] ^= 4;
        }
    }
}

TEST(the_library_accepts_the_checksums_that_nock_writes) {
    const int64_t sizes[] = {1, 1000, 65537, SIZE};
    for (int i = 0; i < 8; i++) {
        nock_error err = {0};
        static nock_codec_cache cache;
        nock_codec *codec = nock_codec_take(&cache, &err);
        nock_codec_options options = {NOCK_LZ4, 0, i & 1};
        size_t stored =
            (size_t)nock_compress(codec, &options, (nock_buffer){raw, sizes[i / 2]}, frames, &err);
        nock_codec_return(&cache, codec);
        nock_codec_cache_clear(&cache);
        assert_ok(err);
        assert_int_equal(frames[4] >> 2 & 1, i & 1);

        LZ4F_dctx *context;
        size_t taken = stored, made = SIZE;
        LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
        assert_int_equal(LZ4F_decompress(context, unpacked, &made, frames, &taken, NULL), 0);
        LZ4F_freeDecompressionContext(context);
        assert_int_equal(taken, stored);
        assert_int_equal(made, sizes[i / 2]);
        assert_memory_equal(unpacked, raw, made);
    }
}

TEST(lz4_blocks_that_would_grow_are_stored_as_they_are) {
    enum { BLOCK = 256 << 10, FRAMING = 7 + 4 + 4 };
    nock_error err = {0};
    uint64_t seed = 1;
    for (int i = 0; i < BLOCK; i++) raw[i] = (uint8_t)random_next(&seed);
    for (int level = -3; level <= 3; level += 3) {
        static nock_codec_cache cache;
        nock_codec *codec = nock_codec_take(&cache, &err);
        nock_codec_options options = {NOCK_LZ4, level, true};
        int64_t size = nock_compress(codec, &options, (nock_buffer){raw, BLOCK}, frames, &err);
        assert_int_equal(size, FRAMING + 4 + BLOCK);
        assert_true(unpack(size, BLOCK, &err));
        size = nock_compress(codec, &options, (nock_buffer){raw, SIZE}, frames, &err);
        assert_true(size < SIZE && unpack(size, SIZE, &err));
        nock_codec_return(&cache, codec);
        nock_codec_cache_clear(&cache);
    }
    fill(NULL);
}

TEST(each_codec_round_trips_and_names_a_wrong_size_or_checksum) {
    for (nock_compression compression = NOCK_LZ4; compression <= NOCK_ZSTD; compression++) {
        nock_error err = {0};
        static nock_codec_cache cache;
        nock_codec *codec = nock_codec_take(&cache, &err);
        nock_codec_options options = {.compression = compression, .checksums = true};
        int64_t size = nock_compress(codec, &options, (nock_buffer){raw, 5000}, frames, &err);
        nock_buffer stored = {frames, size};
        assert_true(nock_codec_most_raw(compression, size) >= 5000);

        nock_decompress(codec, compression, stored, unpacked, 5001, &err);
        assert_error(err, NOCK_INVALID, "frame holds 5000");
        nock_decompress(codec, compression, stored, unpacked, 4000, &err);
        assert_error(err, NOCK_INVALID, "says it has 4000 bytes");
        frames[size - 1] ^= 1;
        nock_decompress(codec, compression, stored, unpacked, 5000, &err);
        assert_int_equal(err.detail, NOCK_CHECKSUM_DIFFERS);
        assert_error(err, NOCK_INVALID, "checksum");
        frames[size - 1] ^= 1;
        assert_true(nock_decompress(codec, compression, stored, unpacked, 5000, &err));
        assert_memory_equal(unpacked, raw, 5000);
        nock_codec_return(&cache, codec);
        nock_codec_cache_clear(&cache);
    }
}

TEST(the_codecs_of_parquet_round_trip_any_size_and_refuse_a_cut_or_a_wrong_size) {
    const int64_t sizes[] = {0, 1, 5000, SIZE / 2};
    for (uint32_t i = 0, noise = 1; i < SIZE / 2; i++)
        raw[SIZE / 2 + i] = (uint8_t)((noise = noise * 1664525 + 1013904223) >> 24);
    for (nock_compression compression = NOCK_SNAPPY; compression <= NOCK_LZ4_RAW; compression++) {
        if (!nock_compression_available(compression)) continue;
        nock_error err = {0};
        static nock_codec_cache cache;
        nock_codec *codec = nock_codec_take(&cache, &err);
        nock_codec_options options = {.compression = compression};
        for (int i = 0; i < 8; i++) {
            nock_buffer plain = {raw + (i & 1 ? SIZE / 2 : 0), sizes[i / 2]};
            nock_buffer stored = {frames, nock_compress(codec, &options, plain, frames, &err)};
            assert_ok(err);
            assert_true(nock_codec_most_raw(compression, stored.size) >= plain.size);
            nock_decompress(codec, compression, stored, unpacked, plain.size + 1, &err);
            assert_error(err, NOCK_INVALID, "holds");
            if (plain.size) {
                nock_decompress(codec, compression, stored, unpacked, plain.size - 1, &err);
                assert_error(err, NOCK_INVALID, nock_compression_name(compression));
                nock_buffer cut = {frames, stored.size - 1};
                nock_decompress(codec, compression, cut, unpacked, plain.size, &err);
                assert_error(err, NOCK_INVALID, nock_compression_name(compression));
            }
            assert_true(nock_decompress(codec, compression, stored, unpacked, plain.size, &err));
            assert_memory_equal(unpacked, plain.data, (size_t)plain.size);
        }
        nock_codec_return(&cache, codec);
        nock_codec_cache_clear(&cache);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_of_every_style_read_one_after_another_and_before_padding),
        cmocka_unit_test(
            a_frame_with_a_checksum_is_refused_if_it_is_cut_or_its_header_or_checksum_changes),
        cmocka_unit_test(the_library_accepts_the_checksums_that_nock_writes),
        cmocka_unit_test(lz4_blocks_that_would_grow_are_stored_as_they_are),
        cmocka_unit_test(each_codec_round_trips_and_names_a_wrong_size_or_checksum),
        cmocka_unit_test(
            the_codecs_of_parquet_round_trip_any_size_and_refuse_a_cut_or_a_wrong_size),
    };
    return cmocka_run_group_tests(tests, fill, NULL);
}
