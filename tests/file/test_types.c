/* Choosing the file type of an output. */
#include "support/trips.h"

static nock_error err;

static bool write_one_trip(const char *path, nock_write_options options) {
    nock_writer *writer = trips_writer(nock_sink_path(path), &options, &err);
    write_trips(writer, 0, 1, 1, &err);
    return nock_writer_finish(writer, &err);
}

static void assert_starts(const char *path, nock_write_options options, const char *start) {
    assert_true(write_one_trip(path, options));
    nock_bytes bytes = get_file(path);
    assert_memory_equal(bytes.data, start, strlen(start));
    free_bytes(bytes);
}

TEST(the_suffix_chooses_the_type_in_any_letter_case) {
    nock_write_options none = {0};
    assert_starts("a.CSV", none, "id,city,note\r\n0,");
    assert_starts("a.jsonl", none, "{\"id\":0,");
    assert_starts("a.ndjson", none, "{\"id\":0,");
    assert_starts("a.feather", none, "ARROW1");
    assert_starts("a.2024-01", none, "ARROW1");
    assert_starts("a.Arrows", none, "\xff\xff\xff\xff");
}

TEST(an_option_counts_for_more_than_the_suffix) {
    assert_starts("b.arrow", (nock_write_options){.file_type = "csv"}, "id,");
    assert_starts("b.txt", (nock_write_options){.file_type = "Table"}, "┌");
    assert_starts("b.csv", (nock_write_options){.file_type = "arrow"}, "ARROW1");
    assert_starts("b.xlsx", (nock_write_options){.framing = NOCK_FRAMING_FILE}, "ARROW1");
    assert_false(write_one_trip("c", (nock_write_options){.file_type = "cvs"}));
    assert_error(err, NOCK_MISUSE, "arrow, csv, tsv, jsonl, json, table, record");
}

TEST(a_name_that_promises_another_format_gets_nothing) {
    static const char *const names[] = {"d.xlsx", "d.ORC", "d.avro", "d.csv.gz", "d.geojson"};
    int before = files_in_folder();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_false(write_one_trip(names[i], (nock_write_options){0}));
        assert_int_equal(err.detail, NOCK_UNKNOWN_FILE_TYPE);
        assert_error(err, NOCK_MISUSE, names[i]);
    }
    assert_int_equal(files_in_folder(), before);
}

TEST(an_option_that_text_cannot_honour_is_refused) {
    assert_false(write_one_trip("e.csv", (nock_write_options){.append = true}));
    assert_error(err, NOCK_MISUSE, "appending is for Arrow output");
    assert_false(write_one_trip("e.jsonl", (nock_write_options){.compression = NOCK_ZSTD}));
    assert_error(err, NOCK_MISUSE, "compression is for Arrow or Parquet output");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_suffix_chooses_the_type_in_any_letter_case),
        cmocka_unit_test(an_option_counts_for_more_than_the_suffix),
        cmocka_unit_test(a_name_that_promises_another_format_gets_nothing),
        cmocka_unit_test(an_option_that_text_cannot_honour_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
