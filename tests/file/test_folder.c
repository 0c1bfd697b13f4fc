/* Folders as inputs. */
#include "support/trips.h"

static nock_error err;

static void make_folder(const char *path) { assert_int_equal(mkdir(path, 0777), 0); }

static void put_trips(const char *path, int64_t first) {
    nock_writer *writer = trips_writer(nock_sink_path(path), NULL, &err);
    write_trips(writer, first, 2, 2, &err);
    assert_true(nock_writer_finish(writer, &err));
}

static void assert_files(const char *path, const char *expected) {
    char text[500] = "";
    int64_t count, i = 0;
    char **paths = nock_data_files(path, &count, &err);
    assert_ok(err);
    for (; paths[i]; i++) snprintf(text + strlen(text), 100, "%s%s", i ? " " : "", paths[i]);
    assert_string_equal(text, expected);
    assert_int_equal(count, i);
    nock_free((void *)paths);
}

TEST(data_files_come_in_name_order_at_any_depth) {
    make_folder("d");
    make_folder("d/b");
    make_folder("d/_temporary");
    put_trips("d/c", 4);
    put_trips("d/b/x.arrows", 2);
    put_trips("d/a.arrow", 0);
    put_trips("d/.hidden.arrow", 9);
    put_trips("d/_temporary/x.arrow", 9);
    put_file("d/state.json", nock_string("{\"_split\": \"train\"}"));
    assert_int_equal(symlink("..", "d/b/up"), 0);
    assert_int_equal(symlink("b", "d/latest"), 0);
    assert_int_equal(mkfifo("d/pipe.arrow", 0666), 0);
    assert_files("d/", "d/a.arrow d/b/x.arrows d/c");
    assert_files("d/c", "d/c");
    assert_int_equal(read_trips(nock_open("d", NULL, &err), 0, &err), 6);
    assert_ok(err);
}

TEST(other_files_count_only_where_there_is_no_arrow) {
    make_folder("text");
    assert_null(nock_data_files("text", NULL, &err));
    assert_error(err, NOCK_INVALID, "text: the folder has no data files");
    put_file("text/a.csv", nock_string("a\n1\n"));
    assert_files("text", "text/a.csv");
    put_file("text/damaged.arrow", nock_string(""));
    assert_files("text", "text/damaged.arrow");
}

TEST(empty_text_files_are_passed_over_wherever_they_stand) {
    make_folder("parts");
    put_file("parts/0.csv", nock_string(""));
    put_file("parts/2.csv", nock_string("\r\n"));
    nock_stream *stream = nock_open("parts", NULL, &err);
    assert_null(nock_stream_next(stream, &err));
    nock_stream_release(stream);
    put_file("parts/1.csv", nock_string("a,b\n1,x\n"));
    put_file("parts/3.csv", nock_string("a,b\n2,y\n"));
    const char *columns[] = {"#0", NULL};
    stream = nock_open("parts", &(nock_read_options){.columns = columns}, &err);
    for (int64_t row = 1; row <= 2; row++) {
        nock_batch *batch = nock_stream_next(stream, &err);
        assert_ok(err);
        assert_int_equal(nock_array_int64(nock_batch_column(batch, 0), &err).values[0], row);
        assert_int_equal(nock_stream_progress(stream).input, 2 * row - 1);
        nock_batch_release(batch);
    }
    assert_null(nock_stream_next(stream, &err));
    nock_stream_release(stream);
    assert_ok(err);
}

TEST(a_broken_link_is_reported_and_not_passed_over) {
    make_folder("l");
    put_trips("l/a.arrow", 0);
    assert_int_equal(symlink("gone", "l/README"), 0);
    assert_files("l", "l/a.arrow");
    assert_int_equal(symlink("gone", "l/year=2024"), 0);
    assert_null(nock_open("l", NULL, &err));
    assert_error(err, NOCK_IO, "year=2024");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_files_come_in_name_order_at_any_depth),
        cmocka_unit_test(other_files_count_only_where_there_is_no_arrow),
        cmocka_unit_test(empty_text_files_are_passed_over_wherever_they_stand),
        cmocka_unit_test(a_broken_link_is_reported_and_not_passed_over),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
