/* A stream that is given up must not look whole to whoever has got its first bytes. */
#include "base/vector.h"
#include "support/trips.h"

#include <fcntl.h>
#include <unistd.h>

static bool collect(void *context, const void *bytes, int64_t size, nock_error *err) {
    return nock_vector_append(context, bytes, size, err);
}

static void give_up(nock_sink sink, int64_t rows, int64_t each, bool flushes) {
    nock_error err = {0};
    nock_write_options options = {.framing = NOCK_FRAMING_STREAM, .batch_rows = each, .threads = 1};
    nock_writer *writer = trips_writer(sink, &options, &err);
    write_trips(writer, 0, rows, each, &err);
    if (flushes) nock_writer_flush(writer, &err);
    assert_ok(err);
    nock_writer_release(writer);
}

static int64_t rows_before_truncation(nock_bytes bytes) {
    nock_error err = {0};
    int64_t rows = read_trips(nock_read(trickle(&bytes), NULL, &err), 0, &err);
    assert_error(err, NOCK_TRUNCATED, "truncated");
    return rows;
}

TEST(a_stream_that_is_given_up_ends_inside_a_message) {
    for (int kind = 0; kind < 6; kind++) {
        int64_t rows = 12000, each = (int64_t[]){100, 1000, 6000}[kind / 2];
        nock_vector bytes = {0};
        int fd = open("stream", O_WRONLY | O_CREAT | O_TRUNC, 0600);
        give_up(nock_sink_callback(collect, &bytes), rows, each, kind & 1);
        give_up(nock_sink_fd(fd), rows, each, kind & 1);
        close(fd);
        nock_bytes file = get_file("stream"), given = {(const char *)bytes.data, bytes.size};
        assert_in_range(rows_before_truncation(given), kind & 1 ? rows : 0, rows);
        assert_in_range(rows_before_truncation(file), kind & 1 ? rows : 0, rows);
        free_bytes(file);
        nock_vector_free(&bytes);
    }
}

static bool refuse(void *context, const void *bytes, int64_t size, nock_error *err) {
    (void)bytes, (void)size, (void)err;
    ++*(int *)context;
    return false;
}

TEST(a_sink_that_has_got_nothing_or_has_failed_gets_no_more) {
    int calls = 0;
    give_up(nock_sink_callback(refuse, &calls), 10, 10, false);
    assert_int_equal(calls, 0);
    nock_error err = {0};
    nock_writer *writer = trips_writer(nock_sink_callback(refuse, &calls), NULL, &err);
    assert_false(nock_writer_flush(writer, &err));
    nock_writer_release(writer);
    assert_int_equal(calls, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_that_is_given_up_ends_inside_a_message),
        cmocka_unit_test(a_sink_that_has_got_nothing_or_has_failed_gets_no_more),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
