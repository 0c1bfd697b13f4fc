#include "parquet/format/structs.h"
#include "support/check.h"

#define BYTES(text) ((nock_bytes){text, sizeof(text) - 1})

/* A data page of 3 values with a negative checksum, encoded by hand from the protocol's manual. */
#define PAGE_START "\x15\x00\x15\xAC\x02\x15\x28\x15\x01"
#define PAGE_END "\x1C\x15\x06\x15\x10\x15\x06\x15\x06\x00\x00"

static int64_t decode_page(nock_bytes bytes, nock_parquet_page_header *page, nock_error *err) {
    return nock_thrift_decode(&nock_parquet_page_header_struct, bytes, page, err);
}

TEST(a_page_header_has_the_bytes_that_the_protocol_gives) {
    nock_error err = {0};
    nock_parquet_page_header page;
    assert_int_equal(decode_page(BYTES(PAGE_START PAGE_END "more"), &page, &err), 20);
    assert_int_equal(page.uncompressed_page_size, 150);
    assert_true(page.has_crc && page.crc == -1 && !page.has_dictionary_page_header);
    assert_int_equal(page.data_page_header.encoding, NOCK_PARQUET_RLE_DICTIONARY);
    nock_vector out = {0};
    assert_true(nock_thrift_encode(&nock_parquet_page_header_struct, &page, &out, &err));
    assert_int_equal(out.size, 20);
    assert_memory_equal(out.data, PAGE_START PAGE_END, 20);
    nock_vector_free(&out);
}

TEST(every_shorter_input_is_truncated) {
    for (int64_t size = 0; size < 20; size++) {
        nock_error err = {0};
        nock_parquet_page_header page;
        assert_int_equal(decode_page((nock_bytes){PAGE_START PAGE_END, size}, &page, &err), 0);
        assert_error(err, NOCK_TRUNCATED, "PageHeader ends early");
    }
}

TEST(fields_of_unknown_ids_and_unexpected_kinds_are_passed_over) {
    nock_error err = {0};
    nock_parquet_page_header page;
    /* Field 5 as binary; then a double, a map, a list of bools and a true with the ids 100 on. */
    nock_bytes bytes = BYTES(PAGE_START "\x18\x02hi"
                                        "\x07\xC8\x01"
                                        "12345678"
                                        "\x1B\x01\x85\x01k\x02"
                                        "\x19\x21\x01\x02"
                                        "\x11\x00");
    assert_int_equal(decode_page(bytes, &page, &err), bytes.size);
    assert_false(page.has_data_page_header);
}

TEST(a_missing_field_is_named) {
    nock_error err = {0};
    decode_page(BYTES("\x15\x00\x15\x02\x00"), &(nock_parquet_page_header){0}, &err);
    assert_error(err, NOCK_INVALID, "PageHeader lacks compressed_page_size");
}

TEST(deep_nesting_and_huge_numbers_are_damage) {
    nock_error err = {0};
    nock_parquet_page_header page;
    char deep[1000];
    memset(deep, 0x9C, sizeof deep);
    decode_page((nock_bytes){deep, sizeof deep}, &page, &err);
    assert_error(err, NOCK_INVALID, "is damaged");
    decode_page(BYTES("\x15\xFF\xFF\xFF\xFF\x7F\x00"), &page, &err);
    assert_error(err, NOCK_INVALID, "is damaged");
    decode_page(BYTES("\x99\xFC\xFF\xFF\xFF\xFF\x07\x00"), &page, &err);
    assert_error(err, NOCK_TRUNCATED, "ends early");
}

TEST(lists_come_back_item_by_item_and_encode_again_as_they_are) {
    enum { COUNT = 40 };
    bool flags[COUNT];
    int64_t counts[COUNT];
    nock_bytes bounds[COUNT];
    for (int i = 0; i < COUNT; i++) {
        flags[i] = i % 3 == 0;
        counts[i] = i ? INT64_MAX >> i : INT64_MIN;
        bounds[i] = (nock_bytes){"abcdefgh", i % 8};
    }
    nock_parquet_column_index index = {.null_pages = {.count = COUNT, .items = flags},
                                       .min_values = {.count = COUNT, .items = bounds},
                                       .nan_counts = {.count = COUNT, .items = counts}};
    nock_error err = {0};
    nock_vector out = {0}, again = {0};
    nock_thrift_encode(&nock_parquet_column_index_struct, &index, &out, &err);
    nock_thrift_decode(&nock_parquet_column_index_struct, (nock_bytes){(char *)out.data, out.size},
                       &index, &err);
    nock_thrift_encode(&nock_parquet_column_index_struct, &index, &again, &err);
    assert_ok(err);
    assert_int_equal(again.size, out.size);
    assert_memory_equal(again.data, out.data, (size_t)out.size);
    for (int i = 0; i < COUNT; i++) {
        bool flag;
        int64_t count;
        nock_bytes bound;
        assert_true(nock_thrift_next(&index.null_pages, &flag, &err) && flag == flags[i]);
        assert_true(nock_thrift_next(&index.nan_counts, &count, &err) && count == counts[i]);
        assert_true(nock_thrift_next(&index.min_values, i % 2 ? &bound : NULL, &err));
        if (i % 2) assert_true(nock_bytes_equal(bound, bounds[i]));
    }
    assert_false(nock_thrift_next(&index.min_values, NULL, &err));
    assert_ok(err);
    nock_vector_free(&out);
    nock_vector_free(&again);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_header_has_the_bytes_that_the_protocol_gives),
        cmocka_unit_test(every_shorter_input_is_truncated),
        cmocka_unit_test(fields_of_unknown_ids_and_unexpected_kinds_are_passed_over),
        cmocka_unit_test(a_missing_field_is_named),
        cmocka_unit_test(deep_nesting_and_huge_numbers_are_damage),
        cmocka_unit_test(lists_come_back_item_by_item_and_encode_again_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
