/* The statistics and the page index of written files. */
#include "parquet/write/written.h"
#include "simd/kernels.h"

#include <math.h>

#define BYTES(text) ((nock_bytes){text, sizeof(text) - 1})
#define FLOAT(value) nock_cell_float(value)
#define X8(text) text text text text text text text text
#define X63(text) X8(text text text text text text text) text text text text text text text

static nock_bytes file;

/* They point into `file`. */
static nock_parquet_statistics statistics_of(nock_array *column) {
    free_bytes(file);
    file = parquet_around(column, (nock_write_options){0});
    return chunk_of(file, 0, 0).meta_data.statistics;
}

static int free_file(void **state) {
    (void)state;
    free_bytes(file);
    return 0;
}

static void assert_bounds(nock_parquet_statistics found, nock_bytes min, nock_bytes max) {
    assert_true(found.min_value.data && nock_bytes_equal(found.min_value, min));
    assert_true(found.max_value.data && nock_bytes_equal(found.max_value, max));
}

static void assert_no_bounds(nock_parquet_statistics found) {
    assert_true(!found.min_value.data && !found.max_value.data && found.has_null_count);
}

static nock_parquet_column_index column_index(void) {
    nock_parquet_column_chunk chunk = chunk_of(file, 0, 0);
    nock_parquet_column_index index;
    assert_true(chunk.has_column_index_offset);
    assert_int_equal(
        decode_at(file, chunk.column_index_offset, &nock_parquet_column_index_struct, &index),
        chunk.column_index_length);
    return index;
}

TEST(integers_are_ordered_by_their_sign) {
    assert_bounds(statistics_of(COLUMN("int8", INT(1), NONE, INT(-2))), BYTES("\xFE\xFF\xFF\xFF"),
                  BYTES("\1\0\0\0"));
    assert_bounds(statistics_of(COLUMN("uint32", INT(0xFFFFFFFE), INT(1))), BYTES("\1\0\0\0"),
                  BYTES("\xFE\xFF\xFF\xFF"));
    assert_bounds(statistics_of(COLUMN("uint64", nock_cell_uint(UINT64_MAX), INT(0))),
                  BYTES(X8("\0")), BYTES(X8("\xFF")));
    assert_bounds(statistics_of(COLUMN("bool", nock_cell_bool(true), NONE)), BYTES("\1"),
                  BYTES("\1"));
}

TEST(wide_decimals_are_big_endian_and_signed) {
    assert_bounds(statistics_of(COLUMN("decimal128(20, 0)", INT(258), INT(-2), INT(0))),
                  BYTES(X8("\xFF") "\xFE"), BYTES("\0\0\0\0\0\0\0\1\2"));
}

TEST(nan_is_counted_and_is_no_bound) {
    nock_parquet_statistics found =
        statistics_of(COLUMN("float32", FLOAT(NAN), FLOAT(2), NONE, FLOAT(-NAN), FLOAT(-1)));
    assert_bounds(found, BYTES("\0\0\x80\xBF"), BYTES("\0\0\0\x40"));
    assert_true(found.has_nan_count && found.nan_count == 2 && found.null_count == 1);
    found = statistics_of(COLUMN("dictionary<int8, float64>", FLOAT(NAN), FLOAT(NAN)));
    assert_no_bounds(found);
    assert_int_equal(found.nan_count, 2);
    assert_false(chunk_of(file, 0, 0).has_column_index_offset);
}

TEST(a_zero_is_negative_below_and_positive_above) {
    assert_bounds(statistics_of(COLUMN("float16", FLOAT(0.0))), BYTES("\0\x80"), BYTES("\0\0"));
    assert_bounds(statistics_of(COLUMN("float64", FLOAT(-0.0))), BYTES("\0\0\0\0\0\0\0\x80"),
                  BYTES(X8("\0")));
}

TEST(long_text_is_cut_between_characters) {
    nock_parquet_statistics found = statistics_of(COLUMN("utf8", TEXT(""), TEXT(X63("a") "b")));
    assert_bounds(found, BYTES(""), BYTES(X63("a") "b"));
    assert_true(found.is_min_value_exact && found.is_max_value_exact);
    found = statistics_of(COLUMN("utf8", TEXT("b" X63("é"))));
    assert_int_equal(found.min_value.size, 63);
    assert_memory_equal(found.max_value.data + 59, "éê", 4);
    assert_true(found.has_is_min_value_exact && !found.is_min_value_exact);
    assert_true(found.has_is_max_value_exact && !found.is_max_value_exact);
    assert_bounds(statistics_of(COLUMN("utf8_view", TEXT(X63("a") "\x7F"
                                                                  "a"))),
                  BYTES(X63("a") "\x7F"), BYTES(X63("a") "\xC2\x80"));
}

TEST(an_upper_bound_passes_over_what_cannot_be_raised) {
    nock_bytes max =
        statistics_of(COLUMN("utf8", TEXT("\xED\x9F\xBF" X63("\xF4\x8F\xBF\xBF")))).max_value;
    assert_true(nock_bytes_equal(max, BYTES("\xEE\x80\x80")));
    assert_bounds(statistics_of(COLUMN("binary", TEXT("a" X63("\xFF") "a"))),
                  BYTES("a" X63("\xFF")), BYTES("b"));
    assert_no_bounds(statistics_of(COLUMN("binary", TEXT("a"), TEXT(X63("\xFF\xFF")))));
    assert_false(chunk_of(file, 0, 0).has_column_index_offset);
    assert_no_bounds(statistics_of(COLUMN("fixed_size_binary[65]", TEXT(X63("a") "bc"))));
}

TEST(entries_that_no_row_uses_are_no_bounds) {
    nock_error err = {0};
    nock_array *whole = COLUMN("dictionary<int8, utf8, ordered>", TEXT("a"), TEXT("m"), TEXT("z"));
    assert_bounds(statistics_of(nock_array_slice(whole, 1, 1, &err)), BYTES("m"), BYTES("m"));
    nock_array_release(whole);
}

enum { PAGE_ROWS = 16384 };

/* A page for each of four values. In the second, all rows are null; in the others, the first. */
static nock_array *pages_of(const char *type, const int64_t values[4]) {
    nock_error err = {0};
    nock_builder *builder = builder_of(type);
    for (int64_t i = 0; i < INT64_C(4) * PAGE_ROWS; i++)
        nock_append_cell(
            builder, i % PAGE_ROWS && i / PAGE_ROWS != 1 ? INT(values[i / PAGE_ROWS]) : NONE, &err);
    assert_ok(err);
    return finish_and_release(builder);
}

TEST(the_column_index_says_how_pages_are_ordered) {
    static const char *const types[] = {"int32", "float16", "float64", "decimal128(30, 0)"};
    for (int i = 0; i < NOCK_COUNT(types); i++) {
        statistics_of(pages_of(types[i], (int64_t[]){-300, 0, -2, 256}));
        assert_int_equal(column_index().boundary_order, NOCK_PARQUET_ASCENDING);
        statistics_of(pages_of(types[i], (int64_t[]){256, 0, 1, -1}));
        assert_int_equal(column_index().boundary_order, NOCK_PARQUET_DESCENDING);
    }
    nock_parquet_statistics found =
        statistics_of(pages_of("uint32", (int64_t[]){2, 0, UINT32_MAX, 1}));
    assert_bounds(found, BYTES("\1\0\0\0"), BYTES("\xFF\xFF\xFF\xFF"));
    assert_int_equal(found.null_count, PAGE_ROWS + 3);
    nock_parquet_column_index index = column_index();
    assert_int_equal(index.boundary_order, NOCK_PARQUET_UNORDERED);
    for (int page = 0; page < 4; page++) {
        bool is_null;
        int64_t nulls;
        nock_bytes min;
        item_of(index.null_pages, page, &is_null);
        item_of(index.null_counts, page, &nulls);
        item_of(index.min_values, page, &min);
        assert_true(is_null == (page == 1) && nulls == (is_null ? PAGE_ROWS : 1));
        assert_int_equal(min.size, is_null ? 0 : 4);
    }
}

TEST(the_offset_index_and_the_sizes_match_the_pages_whose_checksums_hold) {
    statistics_of(pages_of("int64", (int64_t[]){1, 2, 3, 4}));
    nock_parquet_column_chunk chunk = chunk_of(file, 0, 0);
    nock_parquet_offset_index index;
    decode_at(file, chunk.offset_index_offset, &nock_parquet_offset_index_struct, &index);
    assert_int_equal(index.page_locations.count, 4);
    int64_t at = chunk.meta_data.dictionary_page_offset, uncompressed = 0;
    for (int page = -1; page < 4; page++) {
        nock_parquet_page_header header;
        int64_t size = decode_at(file, at, &nock_parquet_page_header_struct, &header);
        const uint8_t *body = (const uint8_t *)file.data + at + size;
        assert_true(header.has_crc);
        assert_int_equal((uint32_t)header.crc,
                         nock_simd()->crc32(body, header.compressed_page_size));
        uncompressed += size + header.uncompressed_page_size;
        size += header.compressed_page_size;
        nock_parquet_page_location location = {at, (int64_t)page * PAGE_ROWS, (int32_t)size};
        if (page >= 0) item_of(index.page_locations, page, &location);
        assert_true(location.offset == at && location.compressed_page_size == size);
        assert_int_equal(location.first_row_index, page * PAGE_ROWS);
        at += size;
    }
    assert_int_equal(chunk.meta_data.total_compressed_size, at - 4);
    assert_int_equal(chunk.meta_data.total_uncompressed_size, uncompressed);
    assert_int_equal(group_of(file, 0).total_byte_size, uncompressed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_ordered_by_their_sign),
        cmocka_unit_test(wide_decimals_are_big_endian_and_signed),
        cmocka_unit_test(nan_is_counted_and_is_no_bound),
        cmocka_unit_test(a_zero_is_negative_below_and_positive_above),
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(an_upper_bound_passes_over_what_cannot_be_raised),
        cmocka_unit_test(entries_that_no_row_uses_are_no_bounds),
        cmocka_unit_test(the_column_index_says_how_pages_are_ordered),
        cmocka_unit_test(the_offset_index_and_the_sizes_match_the_pages_whose_checksums_hold),
    };
    return cmocka_run_group_tests(tests, NULL, free_file);
}
