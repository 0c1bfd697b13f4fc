/* Writing Parquet: what the bytes depend on, row groups, dictionaries and refusals. */
#include "parquet/write/written.h"
#include "stream/batch.h"
#include "support/counting_allocator.h"

static const nock_write_options uncompressed = {.compression = NOCK_UNCOMPRESSED};

static void assert_same_bytes(nock_bytes found, nock_bytes expected) {
    assert_true(found.size && nock_bytes_equal(found, expected));
    free_bytes(found);
}

/* `count` rows of text with `size` bytes, of which `kinds` differ. */
static nock_array *texts(const char *type, int64_t count, int64_t kinds, int size) {
    nock_error err = {0};
    nock_builder *builder = builder_of(type);
    char *text = calloc((size_t)size + 1, 1);
    assert_non_null(text);
    memset(text, 'x', (size_t)size);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t k = 0, left = i % kinds; k < 5; k++, left /= 16)
            text[size - 1 - k] = (char)('a' + left % 16);
        nock_append_cell(builder, TEXT(text), &err);
    }
    assert_ok(err);
    free(text);
    return finish_and_release(builder);
}

static nock_array *counting(int64_t count, int64_t kinds) {
    nock_error err = {0};
    nock_builder *builder = builder_of("int64");
    for (int64_t i = 0; i < count; i++) nock_append_cell(builder, INT(i % kinds), &err);
    assert_ok(err);
    return finish_and_release(builder);
}

/* The data pages of the first chunk that have an encoding. */
static int64_t pages_with(nock_bytes file, nock_parquet_encoding encoding) {
    nock_error err = {0};
    nock_thrift_list list = chunk_of(file, 0, 0).meta_data.encoding_stats;
    for (nock_parquet_page_encoding_stats item; nock_thrift_next(&list, &item, &err);)
        if (item.page_type == NOCK_PARQUET_DATA_PAGE && item.encoding == (int32_t)encoding)
            return item.count;
    return 0;
}

TEST(the_bytes_follow_from_the_rows_whatever_is_hidden_and_however_they_are_handed_over) {
    int written = 0;
    for (uint64_t trial = 1; trial <= 500; trial++) {
        uint64_t seed = trial;
        nock_error err = {0};
        nock_schema *schema = storable_schema(&seed, RANDOM_FOR_IPC);
        int64_t rows = random_below(&seed, 120);
        nock_batch *tidy = random_batch(schema, rows, trial, 0);
        nock_batch *messy = random_batch(schema, rows, trial, trial);
        nock_write_options options = {.row_group_rows = trial % 2 ? 0 : 50, .threads = 1};
        nock_bytes expected = try_parquet(tidy, INT32_MAX, options, &err);
        if (err.detail == NOCK_VALUE_DOES_NOT_FIT) {
            nock_error_clear(&err);
        } else {
            options.threads = 3;
            assert_same_bytes(try_parquet(messy, INT32_MAX, options, &err), expected);
            assert_same_bytes(try_parquet(messy, 7, options, &err), expected);
            written++;
        }
        assert_ok(err);
        free_bytes(expected);
        nock_batch_release(tidy);
        nock_batch_release(messy);
        nock_schema_release(schema);
    }
    assert_true(written > 350);
}

TEST(many_pages_and_row_groups_do_not_depend_on_batches_or_threads) {
    nock_error err = {0};
    nock_batch *batch = batch_around(texts("utf8", 150000, 70000, 20));
    nock_write_options options = {.row_group_rows = 100000, .threads = 1};
    nock_bytes expected = parquet_of(batch, options);
    options.threads = 4;
    assert_same_bytes(try_parquet(batch, 30001, options, &err), expected);
    assert_int_equal(footer_of(expected).row_groups.count, 2);
    assert_int_equal(group_of(expected, 0).num_rows, 100000);
    assert_int_equal(footer_of(expected).num_rows, 150000);
    free_bytes(expected);
    nock_batch_release(batch);
}

TEST(the_metadata_of_a_batch_does_not_end_a_page) {
    nock_error err = {0};
    nock_bytes found = {0};
    nock_batch *batch = batch_around(counting(2, 1));
    nock_pair pair = {nock_string("k"), nock_string("v")};
    nock_batch *marked = nock_batch_with_metadata(batch, (nock_metadata){&pair, 1}, &err);
    nock_writer *writer = nock_writer_open(nock_sink_memory(&found), nock_batch_schema(batch),
                                           &(nock_write_options){.file_type = "parquet"}, &err);
    for (int i = 0; i < 3; i++) nock_writer_write(writer, marked, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
    assert_int_equal(pages_with(found, NOCK_PARQUET_RLE_DICTIONARY), 1);
    free_bytes(found);
    nock_batch_release(marked);
    nock_batch_release(batch);
}

TEST(row_groups_and_pages_are_bounded_in_bytes) {
    nock_bytes file = parquet_around(texts("utf8", 4000, 4000, 1000),
                                     (nock_write_options){.row_group_bytes = 500000});
    assert_in_range(footer_of(file).row_groups.count, 8, 17);
    for (int64_t i = 0; i < footer_of(file).row_groups.count; i++)
        assert_true(group_of(file, i).total_byte_size < 510000);
    free_bytes(file);
    file = parquet_around(texts("utf8", 40, 40, 200000), uncompressed);
    assert_in_range(pages_with(file, NOCK_PARQUET_PLAIN), 4, 10);
    free_bytes(file);
}

TEST(a_dictionary_gives_way_when_it_grows_large_or_cannot_pay) {
    nock_bytes file = parquet_around(texts("utf8", 65536, 65536, 30), uncompressed);
    assert_int_equal(pages_with(file, NOCK_PARQUET_RLE_DICTIONARY), 2);
    assert_int_equal(pages_with(file, NOCK_PARQUET_PLAIN), 2);
    free_bytes(file);
    file = parquet_around(counting(32768, 32768), uncompressed);
    assert_false(chunk_of(file, 0, 0).meta_data.has_dictionary_page_offset);
    assert_int_equal(pages_with(file, NOCK_PARQUET_PLAIN), 2);
    free_bytes(file);
    file = parquet_around(counting(32768, 15000), uncompressed);
    assert_int_equal(pages_with(file, NOCK_PARQUET_PLAIN), 0);
    free_bytes(file);
}

TEST(a_lone_page_has_a_dictionary_only_if_that_is_smaller) {
    for (int64_t kinds = 100; kinds <= 500; kinds += 400) {
        nock_bytes file = parquet_around(texts("utf8", 500, kinds, 30), uncompressed);
        assert_int_equal(chunk_of(file, 0, 0).meta_data.has_dictionary_page_offset, kinds < 500);
        free_bytes(file);
    }
    /* The second row group starts with the last ten rows of a batch. */
    nock_bytes file =
        parquet_around(counting(100000, 50), (nock_write_options){.row_group_rows = 65526});
    assert_true(chunk_of(file, 1, 0).meta_data.has_dictionary_page_offset);
    free_bytes(file);
}

static nock_bytes without_first_row(const char *type) {
    nock_error err = {0};
    nock_array *whole = COLUMN(type, TEXT("unused"), TEXT("lower"), TEXT("upper"));
    nock_array *rows = COLUMN("int32", INT(2), INT(1));
    nock_bytes file = parquet_around(nock_array_take(whole, rows, &err), uncompressed);
    nock_array_release(whole);
    nock_array_release(rows);
    return file;
}

TEST(entries_keep_their_order_and_only_an_ordered_dictionary_keeps_unused_ones) {
    nock_bytes file = without_first_row("dictionary<int8, utf8>");
    assert_int_equal(position_in(file, "unused"), -1);
    assert_int_equal(position_in(file, "upper"), position_in(file, "lower") + 9);
    free_bytes(file);
    file = without_first_row("dictionary<int8, utf8, ordered>");
    assert_int_equal(position_in(file, "lower"), position_in(file, "unused") + 10);
    free_bytes(file);
}

static int64_t groups_for(nock_array *first, nock_array *second) {
    nock_error err = {0};
    nock_bytes file = {0};
    nock_batch *batches[] = {batch_around(first), batch_around(second)};
    nock_writer *writer = nock_writer_open(nock_sink_memory(&file), nock_batch_schema(batches[0]),
                                           &(nock_write_options){.file_type = "parquet"}, &err);
    for (int i = 0; i < 2; i++) {
        nock_writer_write(writer, batches[i], &err);
        nock_batch_release(batches[i]);
    }
    nock_writer_finish(writer, &err);
    assert_ok(err);
    int64_t count = footer_of(file).row_groups.count;
    free_bytes(file);
    return count;
}

TEST(dictionaries_that_do_not_fit_together_start_a_row_group) {
    const char *small = "dictionary<int8, utf8>", *ordered = "dictionary<int32, utf8, ordered>";
    assert_int_equal(groups_for(texts(small, 100, 100, 5), texts(small, 120, 120, 5)), 1);
    assert_int_equal(groups_for(texts(small, 100, 100, 5), texts(small, 100, 100, 6)), 2);
    assert_int_equal(groups_for(COLUMN(ordered, TEXT("a")), COLUMN(ordered, TEXT("a"), TEXT("b"))),
                     1);
    assert_int_equal(
        groups_for(COLUMN(ordered, TEXT("a"), TEXT("b")), COLUMN(ordered, TEXT("b"), TEXT("a"))),
        2);
}

TEST(a_large_ordered_dictionary_does_not_end_row_groups) {
    nock_bytes file = parquet_around(texts("dictionary<int32, utf8, ordered>", 2000, 100, 1000),
                                     (nock_write_options){.row_group_bytes = 4000});
    assert_int_equal(footer_of(file).row_groups.count, 1);
    free_bytes(file);
}

static bool count_bytes(void *total, const void *bytes, int64_t size, nock_error *err) {
    (void)bytes, (void)err;
    *(int64_t *)total += size;
    return true;
}

TEST(a_flush_ends_the_row_group_and_hands_it_to_the_sink) {
    nock_error err = {0};
    int64_t sent = 0;
    nock_writer *writer = trips_writer(nock_sink_callback(count_bytes, &sent),
                                       &(nock_write_options){.file_type = "parquet"}, &err);
    write_trips(writer, 0, 1000, 100, &err);
    assert_true(!sent && nock_writer_bytes(writer) > 8000);
    nock_writer_flush(writer, &err);
    int64_t flushed = sent;
    assert_true(flushed > 1000 && flushed == nock_writer_bytes(writer));
    nock_writer_flush(writer, &err);
    assert_int_equal(sent, flushed);
    nock_writer_finish(writer, &err);
    assert_ok(err);
}

TEST(memory_does_not_grow_with_the_rows) {
    nock_error err = {0};
    int64_t sent = 0, peaks[2];
    nock_batch *batch = batch_around(counting(65536, 65536));
    nock_write_options options = {.file_type = "parquet",
                                  .compression = NOCK_UNCOMPRESSED,
                                  .row_group_bytes = 2 << 20,
                                  .threads = 1};
    nock_writer *writer = nock_writer_open(nock_sink_callback(count_bytes, &sent),
                                           nock_batch_schema(batch), &options, &err);
    for (int round = 0; round < 2; round++) {
        reset_peak();
        for (int i = 0; i < (round ? 100 : 10); i++) nock_writer_write(writer, batch, &err);
        peaks[round] = most_bytes_held;
    }
    nock_writer_finish(writer, &err);
    assert_ok(err);
    assert_true(peaks[1] < peaks[0] + 100000);
    nock_batch_release(batch);
}

static void assert_refused(const char *type, nock_write_options options, nock_code code,
                           const char *message) {
    nock_error err = {0};
    int64_t sent = 0;
    nock_batch *batch = batch_around(finish_and_release(builder_of(type)));
    if (!options.file_type) options.file_type = "parquet";
    assert_null(nock_writer_open(nock_sink_callback(count_bytes, &sent), nock_batch_schema(batch),
                                 &options, &err));
    assert_error(err, code, message);
    assert_int_equal(sent, 0);
    nock_batch_release(batch);
}

TEST(what_parquet_cannot_do_is_refused_by_name_before_anything_is_written) {
    assert_refused("list<dense_union<x: int8>>", uncompressed, NOCK_UNSUPPORTED, "unions");
    assert_refused("int8", (nock_write_options){.append = true}, NOCK_MISUSE,
                   "appending is for Arrow output, not for parquet");
    assert_refused("int8", (nock_write_options){.record = true}, NOCK_MISUSE, "recording");
    assert_refused("int8", (nock_write_options){.deltas = true}, NOCK_MISUSE, "deltas");
    assert_refused("int8", (nock_write_options){.batch_rows = 5}, NOCK_MISUSE, "a batch size");
    assert_refused("int8", (nock_write_options){.row_group_rows = -1}, NOCK_MISUSE, "negative");
    assert_refused("int8", (nock_write_options){.row_group_rows = 5, .file_type = "arrow"},
                   NOCK_MISUSE, "a row group size is for Parquet output");
    assert_refused("dictionary<int8, utf8, ordered>",
                   (nock_write_options){.prune_dictionaries = true}, NOCK_MISUSE, "column a");
}

TEST(a_parquet_file_is_neither_recovered_nor_appended_to) {
    nock_error err = {0};
    nock_bytes file = parquet_around(counting(10, 10), uncompressed), out = {0};
    nock_recovery report;
    nock_recover(nock_source_memory(file.data, file.size - 10), nock_sink_memory(&out), NULL,
                 &report, &err);
    assert_error(err, NOCK_INVALID, "recovery is only for Arrow");
    put_file("named.arrow", file);
    assert_null(
        trips_writer(nock_sink_path("named.arrow"), &(nock_write_options){.append = true}, &err));
    assert_non_null(strstr(err.message, "Parquet"));
    assert_file_holds("named.arrow", file);
    free_bytes(file);
}

TEST(a_value_that_its_stored_type_cannot_hold_is_an_error) {
    nock_error err = {0};
    nock_batch *batch = batch_around(COLUMN("timestamp[s]", INT(0), INT(INT64_MAX / 2)));
    assert_null(try_parquet(batch, 1, uncompressed, &err).data);
    assert_int_equal(err.detail, NOCK_VALUE_DOES_NOT_FIT);
    assert_error(err, NOCK_INVALID, "column a, row 1");
    nock_batch_release(batch);
}

TEST(a_null_in_a_not_null_field_is_refused_even_if_it_is_a_dictionary_entry) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("a: dictionary<int8, utf8> not null", &err);
    nock_array *entries = COLUMN("utf8", TEXT("x"), NONE);
    for (int is_entry = 0; is_entry < 2; is_entry++) {
        nock_bitmap validity = {(const uint8_t *)(is_entry ? "\3" : "\1"), 2};
        nock_array *column = nock_array_make_dictionary(schema->type->fields[0].type, 2, validity,
                                                        (nock_buffer){(const uint8_t *)"\0\1", 2},
                                                        entries, NULL, &err);
        nock_batch *batch = nock_batch_create(schema, (const nock_array *[]){column}, 2, &err);
        assert_ok(err);
        batch->caller_made = false;
        assert_null(try_parquet(batch, 2, uncompressed, &err).data);
        assert_int_equal(err.detail, NOCK_NULL_NOT_ALLOWED);
        assert_error(err, NOCK_INVALID, "column a");
        nock_batch_release(batch);
        nock_array_release(column);
    }
    nock_array_release(entries);
    nock_schema_release(schema);
}

TEST(a_row_of_more_elements_than_the_limit_allows_is_an_error) {
    nock_error err = {0};
    nock_array *nulls = nock_array_make_null(1 << 30, &err);
    nock_type *type = nock_type_parse("fixed_size_list<null, 1073741824>", &err);
    nock_batch *batch =
        batch_around(nock_array_make_fixed_list(type, 1, (nock_bitmap){0}, nulls, NULL, &err));
    assert_null(try_parquet(batch, 1, uncompressed, &err).data);
    assert_error(err, NOCK_LIMIT, "elements");
    nock_batch_release(batch);
    nock_array_release(nulls);
    nock_type_release(type);
}

TEST(each_codec_is_named_in_the_footer) {
    static const nock_parquet_codec numbers[] = {
        NOCK_PARQUET_ZSTD,   NOCK_PARQUET_UNCOMPRESSED, NOCK_PARQUET_LZ4_RAW, NOCK_PARQUET_ZSTD,
        NOCK_PARQUET_SNAPPY, NOCK_PARQUET_GZIP,         NOCK_PARQUET_BROTLI,  NOCK_PARQUET_LZ4_RAW};
    for (int i = 0; i < NOCK_COUNT(numbers); i++) {
        if (!nock_compression_available(i ? (nock_compression)i : NOCK_ZSTD)) continue;
        nock_bytes file = parquet_around(counting(10, 10),
                                         (nock_write_options){.compression = (nock_compression)i});
        assert_int_equal(chunk_of(file, 0, 0).meta_data.codec, numbers[i]);
        free_bytes(file);
    }
}

static void write_in_groups(void *batch, nock_error *err) {
    free_bytes(try_parquet(batch, 5, (nock_write_options){.row_group_rows = 8, .threads = 1}, err));
}

TEST(a_failing_allocation_is_an_error_and_leaks_nothing) {
    nock_error err = {0};
    nock_schema *schema =
        nock_schema_parse("a: list<struct<b: utf8, c: bool>>, d: dictionary<int8, utf8, ordered>, "
                          "e: decimal128(30, 2), f: run_end_encoded<int32, int8>",
                          &err);
    assert_ok(err);
    nock_batch *batch = random_batch(schema, 12, 3, 3);
    fail_each_allocation(write_in_groups, batch);
    nock_batch_release(batch);
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_bytes_follow_from_the_rows_whatever_is_hidden_and_however_they_are_handed_over),
        cmocka_unit_test(many_pages_and_row_groups_do_not_depend_on_batches_or_threads),
        cmocka_unit_test(the_metadata_of_a_batch_does_not_end_a_page),
        cmocka_unit_test(row_groups_and_pages_are_bounded_in_bytes),
        cmocka_unit_test(a_dictionary_gives_way_when_it_grows_large_or_cannot_pay),
        cmocka_unit_test(a_lone_page_has_a_dictionary_only_if_that_is_smaller),
        cmocka_unit_test(entries_keep_their_order_and_only_an_ordered_dictionary_keeps_unused_ones),
        cmocka_unit_test(dictionaries_that_do_not_fit_together_start_a_row_group),
        cmocka_unit_test(a_large_ordered_dictionary_does_not_end_row_groups),
        cmocka_unit_test(a_flush_ends_the_row_group_and_hands_it_to_the_sink),
        COUNTING_TEST(memory_does_not_grow_with_the_rows),
        cmocka_unit_test(what_parquet_cannot_do_is_refused_by_name_before_anything_is_written),
        cmocka_unit_test(a_parquet_file_is_neither_recovered_nor_appended_to),
        cmocka_unit_test(a_value_that_its_stored_type_cannot_hold_is_an_error),
        cmocka_unit_test(a_null_in_a_not_null_field_is_refused_even_if_it_is_a_dictionary_entry),
        cmocka_unit_test(a_row_of_more_elements_than_the_limit_allows_is_an_error),
        cmocka_unit_test(each_codec_is_named_in_the_footer),
        cmocka_unit_test(a_failing_allocation_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
