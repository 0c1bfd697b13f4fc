#include "parquet/read/files.h"
#include "support/columns.h"
#include "support/random.h"

#define NESTED                                                                                     \
    "a: int8, s: struct<t: struct<u: utf8, v: list<int16>>, w: decimal128(5, 2), x: date64>, m: "  \
    "map<utf8, bool>"

static nock_batch *nested_rows(int64_t count) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(NESTED, &err);
    nock_batch *batch = random_batch(schema, count, 1, 0);
    nock_schema_release(schema);
    return batch;
}

TEST(every_kind_of_source_gives_the_same_rows) {
    nock_error err = {0};
    counted_file file = {.bytes = parquet_of(nested_rows(100), 30)};
    nock_bytes rest = file.bytes;
    put_file("told by content.arrow", file.bytes);
    nock_source sources[] = {nock_source_path("told by content.arrow"),
                             nock_source_mapped("told by content.arrow"), source_of(file.bytes),
                             counted(&file), trickle(&rest)};
    const nock_batch *batch = nested_rows(100);
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        nock_stream *expected = nock_stream_of(nock_batch_schema(batch), &batch, 1, &err);
        expect_same_rows(expected, nock_read(sources[i], NULL, &err), &err);
        assert_ok(err);
    }
    nock_batch_release(batch);
    free_bytes(file.bytes);
}

TEST(any_choice_of_columns_and_fields_is_that_of_the_whole_table) {
    static const char *const names[] = {"a", "s", "s.t", "s.t.u", "s.t.v", "s.w", "s.x", "m"};
    nock_bytes bytes = parquet_of(nested_rows(50), 20);
    for (uint64_t round = 0; round < 200; round++) {
        nock_error err = {0};
        uint64_t seed = round;
        const char *columns[6] = {0};
        for (int64_t i = 0, count = random_below(&seed, 6); i < count; i++)
            columns[i] = names[random_below(&seed, 8)];
        nock_row_range rows = {random_below(&seed, 100) - 50, random_below(&seed, 60)};
        nock_stream *expected =
            nock_stream_select(nock_read(source_of(bytes), NULL, &err), columns, &err);
        expect_same_rows(nock_stream_slice(expected, rows, &err),
                         nock_read(source_of(bytes),
                                   &(nock_read_options){.columns = columns, .rows = &rows}, &err),
                         &err);
        assert_ok(err);
    }
    free_bytes(bytes);
}

TEST(the_footer_alone_gives_the_totals) {
    nock_error err = {0};
    counted_file file = {.bytes = parquet_of(trips(0, 25000, &err), 10000)};
    nock_reader *reader = nock_reader_open(counted(&file), NULL, &err);
    nock_file_info info;
    nock_column_info columns[3];
    assert_true(nock_reader_inspect(reader, &info, &(nock_inspection){.columns = columns}, &err));
    assert_string_equal(nock_reader_file_type(reader), "parquet");
    assert_memory_equal(nock_metadata_get(nock_reader_properties(reader), "written by").data,
                        "nock", 4);
    assert_true(info.rows == 25000 && info.batches == 3 && info.largest_batch == 10000);
    assert_int_equal(info.compression, NOCK_UNCOMPRESSED);
    assert_int_equal(nock_reader_row_count(reader, &err), 25000);
    assert_in_range(file.read, 1, file.bytes.size / 20);
    nock_batch *batch = trips(0, 25000, &err);
    assert_int_equal(columns[2].nulls, nock_array_null_count(nock_batch_column(batch, 2)));
    assert_true(columns[0].stored_bytes > 25000 && columns[0].raw_bytes == columns[0].stored_bytes);
    nock_batch_release(batch);
    nock_reader_release(reader);
    free_bytes(file.bytes);
}

TEST(a_batch_is_a_whole_row_group) {
    nock_error err = {0};
    nock_bytes bytes = parquet_of(trips(0, 70010, &err), 70000);
    nock_reader *reader = nock_reader_open(source_of(bytes), NULL, &err);
    for (int64_t i = 1; i >= 0; i--) {
        const nock_batch *batch = nock_reader_batch(reader, i, &err);
        assert_int_equal(nock_reader_batch_length(reader, i, &err), i ? 10 : 70000);
        assert_int_equal(read_trips(nock_stream_of(nock_reader_schema(reader), &batch, 1, &err),
                                    i * 70000, &err),
                         i ? 10 : 70000);
        nock_batch_release(batch);
    }
    assert_null(nock_reader_batch(reader, 2, &err));
    assert_error(err, NOCK_MISUSE, "it has 2 row groups");
    nock_reader_release(reader);
    free_bytes(bytes);
}

TEST(a_column_read_as_a_dictionary_has_the_stored_entries) {
    nock_error err = {0};
    nock_array *rows = COLUMN("struct<s: struct<a: utf8>>", NOCK_CELLS(NOCK_CELLS(TEXT("x"))),
                              NOCK_CELLS(NOCK_CELLS(TEXT("y"))), NOCK_CELLS(NOCK_CELLS(TEXT("y"))));
    const nock_array *copies[100];
    for (int i = 0; i < 100; i++) copies[i] = rows;
    nock_array *many = nock_array_concat(copies, 100, &err);
    nock_bytes bytes = parquet_of(nock_batch_from_array(NULL, many, &err), 0);
    nock_read_options options = {.columns = NAMES("s.a"),
                                 .rows = &(nock_row_range){1, 3},
                                 .types =
                                     (nock_type_choice[]){{"s.a", "dictionary<int32, utf8>"}, {0}}};
    nock_stream *stream = nock_read(source_of(bytes), &options, &err);
    nock_batch *batch = nock_stream_next(stream, &err);
    assert_ok(err);
    assert_slots(nock_batch_column(batch, 0), "\"y\" \"y\"");
    assert_slots(nock_array_dictionary(nock_batch_column(batch, 0)), "\"x\" \"y\"");
    nock_batch_release(batch);
    nock_stream_release(stream);
    nock_array_release(many);
    nock_array_release(rows);
    free_bytes(bytes);
}

TEST(dropping_the_arrow_schema_gives_the_types_of_parquet) {
    nock_error err = {0};
    nock_bytes bytes = parquet_of(trips(0, 10, &err), 0);
    nock_reader *reader = nock_reader_open(
        source_of(bytes), &(nock_read_options){.drop_metadata = NAMES("ARROW:schema")}, &err);
    assert_int_equal(nock_type_get_id(nock_schema_field(nock_reader_schema(reader), 1)->type),
                     NOCK_UTF8);
    nock_reader_release(reader);
    free_bytes(bytes);
}

static void assert_refused(nock_bytes bytes, nock_read_options options, int cause,
                           const char *text) {
    nock_error err = {0};
    assert_null(nock_reader_open(source_of(bytes), &options, &err));
    if (cause > 100) assert_int_equal(err.detail, cause);
    assert_error(err, (nock_code)(cause > 100 ? cause / 100 : cause), text);
}

TEST(what_cannot_be_opened_is_refused_by_name) {
    nock_bytes bytes = parquet_of(nested_rows(5), 0);
    nock_read_options plain = {0};
    for (int64_t size = 4; size < bytes.size; size++)
        assert_refused((nock_bytes){bytes.data, size}, plain, NOCK_TRUNCATED, "has no footer");
    assert_refused(nock_string("PARE and so on"), plain, NOCK_ENCRYPTED, "encrypted");
    assert_refused(nock_string("PAR1....\xFF\xFF\xFF\xFFPAR1"), plain, NOCK_INVALID,
                   "cannot have 4294967295 bytes");
    assert_refused(bytes, (nock_read_options){.zero_copy = true}, NOCK_MISUSE, "zero_copy");
    assert_refused(bytes, (nock_read_options){.limits.metadata_bytes = 100},
                   NOCK_LIMIT_METADATA_BYTES, "footer");
    assert_refused(bytes, (nock_read_options){.limits.fields = 5}, NOCK_LIMIT_FIELDS, "5 fields");
    assert_refused(bytes, (nock_read_options){.limits.depth = 3}, NOCK_LIMIT_DEPTH, "3 levels");
    free_bytes(bytes);
}

TEST(a_changed_byte_in_the_footer_gives_rows_or_a_clean_error) {
    nock_bytes bytes = parquet_of(nested_rows(6), 3);
    char *data = (char *)bytes.data;
    int64_t refused = 0, size = nock_load_int32(data + bytes.size - 8, 0) + 8;
    for (int64_t at = bytes.size - size; at < bytes.size; at++) {
        nock_error err = {0};
        char flip = (char)(1 << at % 8);
        data[at] ^= flip;
        nock_reader *reader =
            nock_reader_open(source_of(bytes),
                             &(nock_read_options){.where = "a > 0 or s.w < 1", .threads = 1}, &err);
        nock_reader_inspect(reader, &(nock_file_info){0}, NULL, &err);
        nock_array_release(all_rows(nock_reader_stream(reader, NULL, &err), &err));
        nock_reader_release(reader);
        assert_int_not_equal(err.code, NOCK_NO_MEMORY);
        refused += err.code != NOCK_OK;
        data[at] ^= flip;
    }
    assert_in_range(refused, 100, size - 100);
    free_bytes(bytes);
}

static void open_and_take_a_batch(void *context, nock_error *err) {
    nock_bytes rest = *(nock_bytes *)context;
    nock_reader *reader = nock_reader_open(
        trickle(&rest), &(nock_read_options){.columns = NAMES("m", "s.x"), .threads = 1}, err);
    nock_batch_release(nock_reader_batch(reader, 1, err));
    nock_reader_release(reader);
}

TEST(every_allocation_may_fail) {
    nock_bytes bytes = parquet_of(nested_rows(6), 3);
    fail_each_allocation(open_and_take_a_batch, &bytes);
    free_bytes(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_source_gives_the_same_rows),
        cmocka_unit_test(any_choice_of_columns_and_fields_is_that_of_the_whole_table),
        cmocka_unit_test(the_footer_alone_gives_the_totals),
        cmocka_unit_test(a_batch_is_a_whole_row_group),
        cmocka_unit_test(a_column_read_as_a_dictionary_has_the_stored_entries),
        cmocka_unit_test(dropping_the_arrow_schema_gives_the_types_of_parquet),
        cmocka_unit_test(what_cannot_be_opened_is_refused_by_name),
        cmocka_unit_test(a_changed_byte_in_the_footer_gives_rows_or_a_clean_error),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
