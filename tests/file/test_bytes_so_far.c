#include "support/trips.h"

static nock_error err;

static bool count_bytes(void *total, const void *bytes, int64_t size, nock_error *error) {
    (void)bytes, (void)error;
    *(int64_t *)total += size;
    return true;
}

TEST(a_writer_estimates_rows_that_wait_and_is_exact_after_a_flush) {
    const nock_write_options options[] = {{.threads = 1},
                                          {.threads = 2, .batch_rows = 9000},
                                          {.threads = 1, .file_type = "csv"},
                                          {.threads = 2, .file_type = "jsonl"}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        int64_t total = 0;
        nock_writer *writer =
            trips_writer(nock_sink_callback(count_bytes, &total), &options[i], &err);
        write_trips(writer, 0, 40000, 10000, &err);
        int64_t estimate = nock_writer_bytes(writer);
        assert_true(nock_writer_flush(writer, &err));
        assert_int_equal(nock_writer_bytes(writer), total);
        assert_in_range(estimate, total * 4 / 5, total * 6 / 5);
        assert_true(nock_writer_finish(writer, &err));
    }
    assert_int_equal(nock_writer_bytes(NULL), 0);
}

TEST(an_append_counts_the_rows_that_it_found) {
    for (int64_t first = 0; first < 300; first += 100) {
        nock_writer *writer =
            trips_writer(nock_sink_path("log.arrows"), &(nock_write_options){.append = true}, &err);
        write_trips(writer, first, 100, 100, &err);
        nock_writer_flush(writer, &err);
        int64_t bytes = nock_writer_bytes(writer);
        assert_true(nock_writer_finish(writer, &err));
        nock_bytes file = get_file("log.arrows");
        assert_int_equal(bytes + 8, file.size);
        free_bytes(file);
    }
}

TEST(a_row_builder_counts_its_values_and_its_writer) {
    int64_t total = 0;
    nock_schema *schema = nock_schema_parse("id: int64, name: utf8", &err);
    nock_rows *alone = nock_rows_create(schema, &err);
    nock_rows *attached =
        nock_rows_attach(nock_writer_open(nock_sink_callback(count_bytes, &total), schema,
                                          &(nock_write_options){.batch_rows = 300}, &err),
                         &err);
    for (int i = 0; i < 1000; i++) {
        nock_cell record = NOCK_CELLS(nock_cell_int(i), nock_cell_string("Oslo"));
        nock_rows_add(alone, record, &err);
        nock_rows_add(attached, record, &err);
    }
    assert_in_range(nock_rows_bytes(alone), 16000, 16300);
    assert_in_range(nock_rows_bytes(attached), 16000, 18000);
    nock_batch_release(nock_rows_finish(alone, &err));
    assert_int_equal(nock_rows_bytes(alone), 0);
    assert_true(nock_rows_flush(attached, &err));
    assert_int_equal(nock_rows_bytes(attached), total);
    nock_rows_release(attached);
    nock_rows_release(alone);
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_writer_estimates_rows_that_wait_and_is_exact_after_a_flush),
        cmocka_unit_test(an_append_counts_the_rows_that_it_found),
        cmocka_unit_test(a_row_builder_counts_its_values_and_its_writer),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
