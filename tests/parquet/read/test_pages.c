#include "parquet/read/crafted.h"

#include "codec/codec.h"
#include "support/counting_allocator.h"

#define INTEGERS(repetition) .schema = {{LEAF(repetition, "a", INT32)}}
#define ONE "\1\0\0\0"
#define TWO "\2\0\0\0"
#define THREE "\3\0\0\0"
/* Up to eight levels of one bit each, as a page of version 1 has them. */
#define BITS(byte) "\2\0\0\0\3" byte

TEST(old_levels_fill_their_bytes_from_the_top) {
    crafted file = {INTEGERS(OPTIONAL),
                    .pages = {{PAGE(3, PLAIN, "\xA0" ONE TWO), .has_old_levels = true}}, .rows = 3};
    assert_reads(&file, "1 null 2");
    assert_rows(&file, 1, 3, "null 2");
    file.schema[1] = file.schema[0];
    file.schema[0] = (element){GROUP(OPTIONAL, "a", 1)};
    file.pages[0].bytes = BYTES("\x48" ONE);
    assert_reads(&file, "{\"a\":null} null {\"a\":1}");
    file.pages[0].bytes = BYTES("\x4C" ONE);
    assert_refused(&file, NOCK_INVALID, "its definition levels are damaged");
}

TEST(a_row_may_span_pages) {
    crafted file = {INTEGERS(REPEATED),
                    .pages = {{PAGE(2, PLAIN, BITS("\0") BITS("\2") ONE)},
                              {PAGE(0, PLAIN, "")},
                              {PAGE(1, PLAIN, BITS("\1") BITS("\1") TWO)},
                              {PAGE(2, PLAIN, BITS("\1") BITS("\3") THREE ONE)}},
                    .rows = 3};
    assert_reads(&file, "[] [1,2,3] [1]");
    assert_rows(&file, 1, 2, "[1,2,3]");
    assert_rows(&file, 2, 3, "[1]");
    file.rows = 2;
    assert_refused(&file, NOCK_INVALID, "page 2: it goes on after the 2 rows");
    file.rows = 4;
    assert_refused(&file, NOCK_INVALID, "it ends after 3 rows, but should end after 4");
}

TEST(levels_may_go_on_only_with_a_list_that_has_elements) {
    const nock_bytes pages[] = {BYTES(BITS("\1") BITS("\3") ONE TWO),
                                BYTES(BITS("\2") BITS("\2") ONE), BYTES(BITS("\2") BITS("\1") ONE)};
    for (int i = 0; i < NOCK_COUNT(pages); i++)
        assert_refused(
            &(crafted){INTEGERS(REPEATED), .pages = {{.values = 2, .bytes = pages[i]}}, .rows = 1},
            NOCK_INVALID, "a list that has not begun");
}

TEST(the_leaves_of_one_struct_or_list_must_agree) {
    crafted file = {.schema = {{GROUP(REPEATED, "a", 2)},
                               {LEAF(REQUIRED, "x", INT32)},
                               {LEAF(REQUIRED, "y", INT32)}},
                    .pages = {{PAGE(3, PLAIN, BITS("\2") BITS("\7") ONE TWO THREE)},
                              {PAGE(3, PLAIN, BITS("\4") BITS("\7") ONE TWO THREE), .column = 1}},
                    .rows = 2};
    assert_refused(&file, NOCK_INVALID, "row group 0: column a: the columns within it disagree");
    file.schema[0].repetition_type = NOCK_PARQUET_OPTIONAL;
    file.pages[0] = (crafted_page){PAGE(2, PLAIN, BITS("\1") ONE)};
    file.pages[1] = (crafted_page){PAGE(2, PLAIN, BITS("\2") TWO), .column = 1};
    assert_refused(&file, NOCK_INVALID, "disagree");
    file.pages[1].bytes = BYTES(BITS("\1") TWO);
    assert_reads(&file, "{\"x\":1,\"y\":2} null");
}

TEST(a_map_has_no_null_key) {
    assert_refused(&(crafted){.schema = {{GROUP(REQUIRED, "a", 1), LOGICAL(MAP)},
                                         {GROUP(REPEATED, "key_value", 2)},
                                         {LEAF(OPTIONAL, "key", INT32)},
                                         {LEAF(REQUIRED, "value", INT32)}},
                              .pages = {{PAGE(1, PLAIN, BITS("\0") TWO "\2\1")},
                                        {PAGE(1, PLAIN, BITS("\0") BITS("\1") ONE), .column = 1}},
                              .rows = 1},
                   NOCK_NULL_NOT_ALLOWED, "map key 0 is null");
}

TEST(pages_outside_a_range_are_not_looked_into) {
    crafted file = {INTEGERS(REQUIRED),
                    .pages = {{PAGE(1, PLAIN, ONE), .crc_change = 1},
                              {PAGE(2, PLAIN, TWO THREE), .first_row = 1},
                              {PAGE(1, PLAIN, ONE), .crc_change = 1, .first_row = 3}},
                    .rows = 4};
    assert_rows(&file, 1, 3, "2 3");
    assert_refused(&file, NOCK_CHECKSUM_DIFFERS, "row group 0: column a: page 0: its checksum");
    nock_error err = {0};
    assert_string_equal(
        crafted_text(&file, (nock_read_options){.validation = NOCK_VALIDATE_TRUSTED}, &err),
        "1 2 3 1");

    file.schema[0].repetition_type = NOCK_PARQUET_REPEATED;
    file.pages[1].bytes = BYTES(BITS("\0") BITS("\3") TWO THREE);
    file.has_offset_index = true;
    assert_rows(&file, 1, 3, "[2] [3]");
    file.pages[1].bytes = BYTES(BITS("\2") BITS("\3") TWO THREE);
    crafted_text(&file, (nock_read_options){.rows = &(nock_row_range){1, 3}}, &err);
    assert_error(err, NOCK_INVALID, "page 1: it ends after 2 rows, but should end after 3");
}

TEST(version_2_keeps_its_levels_uncompressed) {
    if (!nock_compression_available(NOCK_SNAPPY)) skip();
    crafted_page page = {PAGE(2, PLAIN,
                              "\3\2"
                              "\4\x0C" ONE),
                         .type = NOCK_PARQUET_DATA_PAGE_V2, .definition_size = 2, .raw_size = 6};
    crafted file = {INTEGERS(OPTIONAL), .pages = {page, page, page, page}, .rows = 8,
                    .codec = NOCK_PARQUET_SNAPPY};
    file.pages[1].is_marked_raw = file.pages[2].is_marked_raw = true;
    file.pages[2].bytes = BYTES("\3\1" TWO);
    file.pages[3].bytes = BYTES("\3\0");
    file.pages[3].raw_size = 2;
    assert_reads(&file, "null 1 null 1 2 null null null");
    file.pages[0].definition_size = 9;
    assert_refused(&file, NOCK_INVALID, "impossible size");
}

static int64_t compress(nock_compression compression, nock_bytes raw, char *out) {
    nock_error err = {0};
    static nock_codec_cache cache;
    nock_codec *codec = nock_codec_take(&cache, &err);
    int64_t size =
        nock_compress(codec, &(nock_codec_options){.compression = compression},
                      (nock_buffer){(const uint8_t *)raw.data, raw.size}, (uint8_t *)out, &err);
    assert_ok(err);
    nock_codec_return(&cache, codec);
    nock_codec_cache_clear(&cache);
    return size;
}

TEST(lz4_comes_in_three_framings) {
    if (!nock_compression_available(NOCK_LZ4)) skip();
    char frame[512];
    const nock_bytes forms[] = {BYTES("\0\0\0\4\0\0\0\5\x40" ONE "\0\0\0\4\0\0\0\5\x40" TWO),
                                BYTES("\0\0\0\x08\0\0\0\5\x40" ONE "\0\0\0\5\x40" TWO),
                                BYTES("\x80" ONE TWO),
                                {frame, compress(NOCK_LZ4, BYTES(ONE TWO), frame)}};
    for (int i = 0; i < NOCK_COUNT(forms); i++)
        assert_reads(&(crafted){INTEGERS(REQUIRED),
                                .pages = {{.values = 2, .bytes = forms[i], .raw_size = 8}},
                                .rows = 2, .codec = NOCK_PARQUET_LZ4},
                     "1 2");
}

TEST(a_block_of_hadoop_is_measured_by_its_tokens) {
    if (!nock_compression_available(NOCK_LZ4)) skip();
    enum { HALF = 1200 };
    static char raw[HALF], stored[4 * HALF] = {0, 0, 2 * HALF >> 8, (char)(2 * HALF & 255)};
    uint64_t seed = 1;
    for (int i = 0; i < HALF / 3; i++) raw[i] = (char)random_next(&seed);
    raw[HALF - 4] = 7;
    int64_t size = 4;
    for (int i = 0; i < 2; i++) {
        int64_t block = compress(NOCK_LZ4_RAW, (nock_bytes){raw, HALF}, stored + size + 4);
        nock_store_uint32(stored + size, 0, nock_swap32((uint32_t)block));
        size += 4 + block;
    }
    assert_rows(
        &(crafted){INTEGERS(REQUIRED),
                   .pages = {{.values = HALF / 2, .bytes = {stored, size}, .raw_size = 2 * HALF}},
                   .rows = HALF / 2, .codec = NOCK_PARQUET_LZ4},
        HALF / 2 - 2, HALF / 2, "0 7");
}

TEST(gzip_members_are_joined_and_checked) {
    if (!nock_compression_available(NOCK_GZIP)) skip();
    char members[1024];
    int64_t size = compress(NOCK_GZIP, BYTES(ONE), members);
    size += compress(NOCK_GZIP, BYTES(TWO), members + size);
    crafted file = {INTEGERS(REQUIRED),
                    .pages = {{.values = 2, .bytes = {members, size}, .raw_size = 8}}, .rows = 2,
                    .codec = NOCK_PARQUET_GZIP};
    assert_reads(&file, "1 2");
    for (int i = 1; i <= 8; i++) {
        members[size - i] ^= 1;
        assert_refused(&file, NOCK_CHECKSUM_DIFFERS, "the checksum does not match");
        members[size - i] ^= 1;
    }
    file.codec = NOCK_PARQUET_LZO;
    assert_refused(&file, NOCK_UNSUPPORTED, "LZO");
}

TEST(nothing_is_allocated_on_a_claim) {
    enum { MOST = 8 << 20 };
    assert_refused(
        &(crafted){INTEGERS(REQUIRED),
                   .pages = {{DICTIONARY_PAGE(INT32_MAX, ONE)}, {PAGE(1, RLE_DICTIONARY, "\0\2")}},
                   .rows = 1},
        NOCK_INVALID, "dictionary page: its PLAIN values are damaged");
    assert_refused(
        &(crafted){INTEGERS(REQUIRED), .pages = {{PAGE(INT32_MAX, PLAIN, ONE)}}, .rows = INT32_MAX},
        NOCK_INVALID, "too few");
    assert_refused(&(crafted){INTEGERS(REPEATED),
                              .pages = {{PAGE(INT32_MAX, PLAIN, BITS("\0") BITS("\0"))}},
                              .rows = 1},
                   NOCK_INVALID, "its repetition levels are damaged or too few");
    assert_refused(
        &(crafted){.schema = {{LEAF(REQUIRED, "a", FIXED_LEN_BYTE_ARRAY), WIDTH(1 << 30)}},
                   .pages = {{PAGE(1, PLAIN, ONE)}},
                   .rows = 1},
        NOCK_INVALID, "too few");
    if (nock_compression_available(NOCK_SNAPPY))
        assert_refused(&(crafted){INTEGERS(REQUIRED),
                                  .pages = {{PAGE(1, PLAIN, "\4\x0C" ONE), .raw_size = INT32_MAX}},
                                  .rows = 1, .codec = NOCK_PARQUET_SNAPPY},
                       NOCK_INVALID, "cannot hold the 2147483647 that it claims");
    assert_true(most_bytes_held < MOST);
}

TEST(a_row_of_a_few_bytes_cannot_outgrow_the_limit) {
    crafted file = {INTEGERS(REPEATED),
                    .pages = {{DICTIONARY_PAGE(1, ONE)},
                              {PAGE(INT32_MAX, RLE_DICTIONARY,
                                    "\x08\0\0\0\2\0\xFE\xFF\xFF\xFF\x0F\1"
                                    "\6\0\0\0\xFE\xFF\xFF\xFF\x0F\1"
                                    "\0\xFE\xFF\xFF\xFF\x0F")}},
                    .rows = 1};
    nock_error err = {0};
    reset_peak();
    crafted_text(&file, (nock_read_options){.threads = 1, .limits.batch_bytes = 1 << 20}, &err);
    assert_int_equal(err.detail, NOCK_LIMIT_BATCH_BYTES);
    assert_true(most_bytes_held < 4 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_levels_fill_their_bytes_from_the_top),
        cmocka_unit_test(a_row_may_span_pages),
        cmocka_unit_test(levels_may_go_on_only_with_a_list_that_has_elements),
        cmocka_unit_test(the_leaves_of_one_struct_or_list_must_agree),
        cmocka_unit_test(a_map_has_no_null_key),
        cmocka_unit_test(pages_outside_a_range_are_not_looked_into),
        cmocka_unit_test(version_2_keeps_its_levels_uncompressed),
        cmocka_unit_test(lz4_comes_in_three_framings),
        cmocka_unit_test(a_block_of_hadoop_is_measured_by_its_tokens),
        cmocka_unit_test(gzip_members_are_joined_and_checked),
        COUNTING_TEST(nothing_is_allocated_on_a_claim),
        COUNTING_TEST(a_row_of_a_few_bytes_cannot_outgrow_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
