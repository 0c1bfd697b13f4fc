#include "parquet/read/crafted.h"

#include "array/array.h"
#include "parquet/read/convert.h"
#include "parquet/read/hybrid.h"

#define ONE_PAGE(physical, count, encoding, text)                                                  \
    (&(crafted){.schema = {{LEAF(REQUIRED, "a", physical)}},                                       \
                .pages = {{PAGE(count, encoding, text)}},                                          \
                .rows = (count)})
#define TEXT_COLUMN .schema = {{LEAF(REQUIRED, "a", BYTE_ARRAY), LOGICAL(STRING)}}

/* Appends one run of either kind, and its values. */
static int64_t put_run(uint64_t *seed, int width, uint8_t *bytes, int64_t *size, uint32_t *values) {
    uint32_t mask = (uint32_t)((UINT64_C(1) << width) - 1),
             same = (uint32_t)random_next(seed) & mask;
    bool is_packed = random_below(seed, 2);
    int64_t header = random_below(seed, is_packed ? 12 : 64), count = header * (is_packed ? 8 : 1);
    bytes[(*size)++] = (uint8_t)(header * 2 + is_packed);
    for (int64_t i = 0; i < count; i++) {
        values[i] = is_packed ? (uint32_t)random_next(seed) & mask : same;
        for (int bit = 0; is_packed && bit < width; bit++)
            nock_bitmap_set(bytes + *size, i * width + bit, values[i] >> bit & 1);
    }
    if (!is_packed) memcpy(bytes + *size, &same, 4);
    *size += is_packed ? header * width : (width + 7) / 8;
    return count;
}

TEST(runs_of_any_width_read_the_same_in_steps_of_any_size) {
    enum { MOST = 1000 };
    static uint8_t bytes[8 * MOST];
    static uint32_t values[MOST + 100], found[NOCK_PARQUET_BLOCK_ROOM];
    uint64_t seed = 1, words[8];
    for (int round = 0; round < 400; round++) {
        int width = round % 2 ? 1 : round / 2 % 33;
        int64_t size = 0, count = 0;
        while (count < MOST) count += put_run(&seed, width, bytes, &size, values + count);
        nock_hybrid runs = nock_hybrid_of_runs((nock_parquet_cursor){bytes, bytes + size}, width);
        for (int64_t done = 0, step; done < count; done += step) {
            step = nock_min(1 + random_below(&seed, 200), count - done);
            if (width == 1 && random_below(&seed, 2)) {
                assert_true(nock_hybrid_read_bits(&runs, step, words));
                for (int64_t i = 0; i < step; i++) found[i] = words[i / 64] >> i % 64 & 1;
                assert_int_equal(words[step / 64] >> step % 64, 0);
            } else {
                assert_true(nock_hybrid_read(&runs, step, found));
            }
            assert_memory_equal(found, values + done, (size_t)step * 4);
        }
        assert_false(nock_hybrid_read(&runs, 1, found));
    }
}

TEST(indices_may_lack_padding_or_have_no_bits) {
    crafted file = {.schema = {{LEAF(REQUIRED, "a", INT32)}},
                    .pages = {{DICTIONARY_PAGE(2, "\7\0\0\0\x09\0\0\0")},
                              {PAGE(3, RLE_DICTIONARY, "\x08\3\1\0\1")},
                              {PAGE(2, PLAIN_DICTIONARY, "\0\4")}},
                    .rows = 5};
    assert_reads(&file, "9 7 9 7 7");
    file.pages[1].bytes = BYTES("\x08\3\1\2\1");
    assert_refused(&file, NOCK_INVALID, "page 0: index 2 is out of range for a dictionary of 2");
    file.pages[1].bytes = BYTES("\x08\3\1\0");
    assert_refused(&file, NOCK_INVALID, "RLE_DICTIONARY values are damaged or too few");
    file.pages[1].bytes = BYTES("\x21\6\0\0\0\0\0");
    assert_refused(&file, NOCK_INVALID, "damaged");
    assert_refused(ONE_PAGE(INT32, 1, RLE_DICTIONARY, "\0\2"), NOCK_INVALID, "no dictionary page");
}

TEST(booleans_are_plain_or_in_runs_or_in_a_dictionary) {
    assert_reads(ONE_PAGE(BOOLEAN, 3, PLAIN, "\5"), "true false true");
    assert_reads(ONE_PAGE(BOOLEAN, 4, RLE, "\4\0\0\0\4\1\3\2"), "true true false true");
    assert_refused(ONE_PAGE(BOOLEAN, 1, RLE, "\2\0\0\0\2\2"), NOCK_INVALID, "damaged");
    assert_reads(
        &(crafted){.schema = {{LEAF(REQUIRED, "a", BOOLEAN)}},
                   .pages = {{DICTIONARY_PAGE(2, "\1")}, {PAGE(3, RLE_DICTIONARY, "\1\3\1")}},
                   .rows = 3},
        "false true true");
}

TEST(deltas_wrap_and_ignore_the_widths_of_unused_miniblocks) {
    assert_reads(
        ONE_PAGE(INT64, 8, DELTA_BINARY_PACKED, "\x80\1\4\x08\x0E\3\2\xFF\xFF\xFF\xC0\x3F"),
        "7 5 3 1 2 3 4 5");
    assert_reads(
        ONE_PAGE(INT32, 2, DELTA_BINARY_PACKED, "\x80\1\4\2\xFE\xFF\xFF\xFF\x0F\2\0\0\0\0"),
        "2147483647 -2147483648");
    assert_refused(ONE_PAGE(INT32, 2, DELTA_BINARY_PACKED, "\x80\1\4\1\0"), NOCK_INVALID,
                   "too few");
    assert_refused(ONE_PAGE(INT32, 1, DELTA_BINARY_PACKED, "\x80\1\0\1\0"), NOCK_INVALID,
                   "damaged");
    assert_refused(ONE_PAGE(INT64, 2, DELTA_BINARY_PACKED, "\x80\1\4\2\0\0\x41\0\0\0abcdefghi"),
                   NOCK_INVALID, "damaged");
}

TEST(a_prefix_may_come_from_the_page_before_but_not_from_nowhere) {
    crafted file = {TEXT_COLUMN,
                    .pages = {{PAGE(1, DELTA_BYTE_ARRAY,
                                    "\x80\1\4\1\0\x80\1\4\1\x08"
                                    "axis")},
                              {PAGE(1, DELTA_BYTE_ARRAY, "\x80\1\4\1\4\x80\1\4\1\4le")}},
                    .rows = 2};
    assert_reads(&file, "\"axis\" \"axle\"");
    file.pages[0] = file.pages[1];
    assert_refused(&file, NOCK_INVALID, "page 0: its DELTA_BYTE_ARRAY values are damaged");
}

TEST(each_string_must_be_utf8_by_itself) {
    crafted file = {TEXT_COLUMN, .pages = {{PAGE(2, PLAIN, "\2\0\0\0a\xC3\1\0\0\0\xA9")}},
                    .rows = 2};
    assert_refused(&file, NOCK_INVALID_UTF8, "column a: page 0: invalid UTF-8 at byte 1 of 2");
    file.pages[0].type = NOCK_PARQUET_DICTIONARY_PAGE;
    file.pages[1] = (crafted_page){PAGE(2, RLE_DICTIONARY, "\0\4")};
    assert_refused(&file, NOCK_INVALID_UTF8, "dictionary page: invalid UTF-8");
    assert_refused(ONE_PAGE(BYTE_ARRAY, 1, PLAIN, "\xFF\xFF\xFF\xFFx"), NOCK_INVALID, "damaged");
}

TEST(byte_streams_are_joined) {
    assert_reads(ONE_PAGE(INT32, 2, BYTE_STREAM_SPLIT, "\1\2\0\1\0\0\0\0"), "1 258");
    assert_refused(ONE_PAGE(INT32, 2, BYTE_STREAM_SPLIT, "1234567"), NOCK_INVALID, "damaged");
    assert_refused(ONE_PAGE(INT32, 2, BYTE_STREAM_SPLIT, "1234"), NOCK_INVALID, "too few");
}

TEST(alp_scales_its_integers_and_patches_exceptions) {
    /* The example of the specification, with 0.25 as the exception. */
    crafted *doubles = ONE_PAGE(DOUBLE, 4, ALP,
                                "\0\0\x0A\4\0\0\0"
                                "\4\0\0\0"
                                "\4\3\1\0"
                                "\x07\x0D\0\0\0\0\0\0\x0F"
                                "\x91\xAD\xC8\x56\x28\x15\0\0"
                                "\1\0"
                                "\0\0\0\0\0\0\xD0\x3F");
    assert_reads(doubles, "1500.0 0.25 2500.0 333.5");
    assert_rows(doubles, 2, 4, "2500.0 333.5");
    crafted *floats = ONE_PAGE(FLOAT, 9, ALP,
                               "\0\0\3\x09\0\0\0"
                               "\x08\0\0\0\x12\0\0\0"
                               "\0\0\0\0\xFF\xFF\xFF\xFF\1\xF0"
                               "\1\0\0\0\x19\0\0\0\0");
    assert_reads(floats, "-1.0 -1.0 -1.0 -1.0 0.0 0.0 0.0 0.0 2.5");
    floats->pages[0].bytes.size--;
    assert_refused(floats, NOCK_INVALID, "ALP values are damaged");
    assert_refused(ONE_PAGE(FLOAT, 1, ALP, "\1\0\3\1\0\0\0"), NOCK_UNSUPPORTED, "mode 1");
}

TEST(an_encoding_must_be_known_and_suit_the_type) {
    crafted *file = ONE_PAGE(DOUBLE, 1, DELTA_BINARY_PACKED, "\x80\1\4\1\0");
    assert_refused(file, NOCK_INVALID,
                   "DOUBLE values cannot have the encoding DELTA_BINARY_PACKED");
    file->pages[0].encoding = 77;
    assert_refused(file, NOCK_UNSUPPORTED, "encoding 77");
}

TEST(decimals_of_any_size_keep_their_sign_or_are_refused) {
    crafted file = {.schema = {{LEAF(REQUIRED, "a", BYTE_ARRAY), LOGICAL(DECIMAL),
                                .logical_type.precision = 30, .logical_type.scale = 2}},
                    .pages = {{PAGE(3, PLAIN,
                                    "\1\0\0\0\xFF"
                                    "\x09\0\0\0\xFF\0\0\0\0\0\0\0\0"
                                    "\x11\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0")}},
                    .rows = 3};
    assert_reads(&file, "-0.01 -184467440737095516.16 2.56");
    file.pages[0].bytes = BYTES("\x11\0\0\0\0\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    assert_refused(&file, NOCK_VALUE_DOES_NOT_FIT, "a value of 17 bytes is not a decimal128");
    uint8_t out[4];
    assert_false(nock_parquet_decimal(BYTES(""), out, 4));
    assert_true(nock_parquet_decimal(BYTES("\xFF\xFF\xFF\xFF\xFE"), out, 4));
    assert_int_equal(nock_load_int32(out, 0), -2);
}

static crafted int96(int64_t nanos, int32_t day, bool is_from_spark) {
    static char bytes[12];
    nock_store_int64(bytes, 0, nanos);
    nock_store_int32(bytes, 2, day);
    return (crafted){.schema = {{LEAF(REQUIRED, "a", INT96)}},
                     .pages = {{.values = 1, .bytes = {bytes, 12}}},
                     .rows = 1,
                     .is_from_spark = is_from_spark};
}

static void assert_int96(crafted file, int64_t expected) {
    nock_error err = {0};
    nock_vector bytes = craft(&file);
    nock_stream *stream = nock_read(nock_source_memory(bytes.data, bytes.size), NULL, &err);
    nock_batch *batch = nock_stream_next(stream, &err);
    assert_ok(err);
    assert_int_equal(nock_signed_at(nock_batch_column(batch, 0), 0), expected);
    nock_batch_release(batch);
    nock_stream_release(stream);
    nock_vector_free(&bytes);
}

TEST(int96_never_wraps_or_drops_digits) {
    enum { EPOCH = 2440588 };
    assert_int96(int96(5, EPOCH - 1, false), 5 - INT64_C(86400000000000));
    assert_int96(int96(INT64_C(85636854775807), EPOCH + 106751, false), INT64_MAX);
    assert_int96(int96(INT64_C(763145224192), EPOCH - 106752, false), INT64_MIN);
    assert_int96(int96(7000, EPOCH + 3000000, true), INT64_C(259200000000000007));
    /* What Spark stores for the last day of the year 290,000. */
    int64_t wrapped = (int64_t)(UINT64_C(9089380393200000000) + UINT64_C(210866803200000000));
    assert_int96(int96(wrapped % 86400000000 * 1000, (int32_t)(wrapped / 86400000000), true),
                 INT64_C(9089380393200000000));
    crafted file = int96(INT64_C(85636854775808), EPOCH + 106751, false);
    assert_refused(&file, NOCK_VALUE_DOES_NOT_FIT, "outside the range of timestamp[ns");
    file = int96(1, EPOCH, true);
    assert_refused(&file, NOCK_VALUE_DOES_NOT_FIT, "has nanoseconds");
    file = int96(0, INT32_MAX, true);
    assert_refused(&file, NOCK_VALUE_DOES_NOT_FIT, "outside the range of timestamp[us");
}

TEST(narrow_integers_and_intervals_must_fit) {
    crafted file = {.schema = {{LEAF(REQUIRED, "a", INT32), LOGICAL(INTEGER),
                                .logical_type.bit_width = 8, .logical_type.is_signed = true}},
                    .pages = {{PAGE(1, PLAIN, "\x80\0\0\0")}},
                    .rows = 1};
    assert_refused(&file, NOCK_VALUE_DOES_NOT_FIT, "128");
    file.schema[0] = (element){LEAF(REQUIRED, "a", FIXED_LEN_BYTE_ARRAY), WIDTH(12),
                               .converted_type = 21, .has_converted_type = true};
    file.pages[0].bytes = BYTES("\0\0\0\x80\0\0\0\0\0\0\0\0");
    assert_refused(&file, NOCK_VALUE_DOES_NOT_FIT, "2147483648 months");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_of_any_width_read_the_same_in_steps_of_any_size),
        cmocka_unit_test(indices_may_lack_padding_or_have_no_bits),
        cmocka_unit_test(booleans_are_plain_or_in_runs_or_in_a_dictionary),
        cmocka_unit_test(deltas_wrap_and_ignore_the_widths_of_unused_miniblocks),
        cmocka_unit_test(a_prefix_may_come_from_the_page_before_but_not_from_nowhere),
        cmocka_unit_test(each_string_must_be_utf8_by_itself),
        cmocka_unit_test(byte_streams_are_joined),
        cmocka_unit_test(alp_scales_its_integers_and_patches_exceptions),
        cmocka_unit_test(an_encoding_must_be_known_and_suit_the_type),
        cmocka_unit_test(decimals_of_any_size_keep_their_sign_or_are_refused),
        cmocka_unit_test(int96_never_wraps_or_drops_digits),
        cmocka_unit_test(narrow_integers_and_intervals_must_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
