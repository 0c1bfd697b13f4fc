/* Where the data of a pipe, socket or callback ends. */
#include "support/trips.h"

static const nock_framing framings[] = {NOCK_FRAMING_STREAM, NOCK_FRAMING_FILE};

static nock_bytes thirty_trips(int64_t first, nock_framing framing) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_write_options options = {.framing = framing, .batch_rows = 10};
    nock_writer *writer = trips_writer(nock_sink_memory(&bytes), &options, &err);
    write_trips(writer, first, 30, 10, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
    return bytes;
}

static void send_all(int fd, nock_bytes bytes) {
    assert_int_equal(write(fd, bytes.data, (size_t)bytes.size), bytes.size);
}

static bool never_ready(void *context, int milliseconds) {
    (void)context;
    (void)milliseconds;
    return false;
}

typedef struct two_parts {
    nock_bytes first, second;
} two_parts;

static int64_t read_part_by_part(void *context, void *buffer, int64_t size, nock_error *err) {
    (void)err;
    two_parts *parts = context;
    nock_bytes *part = parts->first.size ? &parts->first : &parts->second;
    if (size > part->size) size = part->size;
    memcpy(buffer, part->data, (size_t)size);
    *part = (nock_bytes){part->data + size, part->size - size};
    return size;
}

TEST(a_callback_is_read_on_though_it_is_silent_behind_an_end_marker) {
    nock_error err = {0};
    nock_bytes a = thirty_trips(0, NOCK_FRAMING_STREAM), b = thirty_trips(30, NOCK_FRAMING_STREAM);
    nock_source source = nock_source_callback(read_part_by_part, &(two_parts){a, b});
    source.ready = never_ready;
    assert_int_equal(read_trips(nock_read(source, NULL, &err), 0, &err), 60);
    assert_ok(err);
    free_bytes(a);
    free_bytes(b);
}

typedef struct slow_writer {
    int read_end;
    nock_bytes bytes;
    int64_t sent;
} slow_writer;

/* Sends each piece only once the pipe is empty. */
static void *write_slowly(void *context) {
    slow_writer *self = context;
    int fd = open("pipe", O_WRONLY), waiting = 0;
    for (int64_t got = 1; got > 0; self->sent += got) {
        int64_t left = self->bytes.size - self->sent;
        got = write(fd, self->bytes.data + self->sent, (size_t)(left < 8 ? left : 8));
        while (ioctl(self->read_end, FIONREAD, &waiting) == 0 && waiting) sched_yield();
    }
    close(fd);
    return NULL;
}

TEST(an_empty_pipe_that_does_not_block_has_not_ended) {
    nock_error err = {0};
    nock_bytes a = thirty_trips(0, NOCK_FRAMING_STREAM), b = thirty_trips(30, NOCK_FRAMING_STREAM);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    slow_writer writer = {.read_end = open("pipe", O_RDONLY | O_NONBLOCK),
                          .bytes = join_bytes(a, b)};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, write_slowly, &writer), 0);
    assert_int_equal(read_trips(nock_read(nock_source_fd(writer.read_end), NULL, &err), 0, &err),
                     60);
    assert_ok(err);
    pthread_join(thread, NULL);
    close(writer.read_end);
    free_bytes(a);
    free_bytes(b);
    free_bytes(writer.bytes);
}

/* The writing end stays open, so a reader that wanted one byte more would wait for ever. */
static void converse(const int ends[2], const nock_read_options *options) {
    nock_error err = {0};
    for (int i = 0; i < 2; i++) {
        nock_bytes bytes = thirty_trips(0, framings[i]);
        send_all(ends[1], bytes);
        assert_int_equal(read_trips(nock_read(nock_source_fd(ends[0]), options, &err), 0, &err),
                         30);
        send_all(ends[1], bytes);
        send_all(ends[1], nock_string("ARROW1 over"));
        assert_int_equal(read_trips(nock_read(nock_source_fd(ends[0]), options, &err), 0, &err),
                         30);
        assert_ok(err);
        char rest[32] = {0};
        assert_int_equal(read(ends[0], rest, sizeof rest - 1), 11);
        assert_string_equal(rest, "ARROW1 over");
        free_bytes(bytes);
    }
    close(ends[0]);
    close(ends[1]);
}

TEST(a_socket_stops_at_the_end_of_either_framing_and_leaves_the_rest) {
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    converse(ends, NULL);
}

TEST(a_pipe_does_so_when_it_is_asked_to) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    converse(ends, &(nock_read_options){.ending = NOCK_END_AT_MARKER});
}

/* Reads what was sent through a socket that is then closed. */
static int64_t rows_from_socket(nock_bytes a, nock_bytes b, nock_ending ending) {
    nock_error err = {0};
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    send_all(ends[1], a);
    send_all(ends[1], b);
    close(ends[1]);
    nock_read_options options = {.ending = ending};
    int64_t rows = read_trips(nock_read(nock_source_fd(ends[0]), &options, &err), 0, &err);
    assert_ok(err);
    close(ends[0]);
    return rows;
}

TEST(a_row_range_leaves_a_socket_behind_the_marker) {
    const nock_row_range ranges[] = {{0, 2}, {0, 30}, {0, 0}, {-1, -2}, {-5, 3}};
    const int64_t counts[] = {2, 30, 0, 0, 0};
    for (int i = 0; i < 10; i++) {
        nock_error err = {0};
        nock_bytes a = thirty_trips(0, framings[i % 2]), b = thirty_trips(30, framings[i % 2]);
        int ends[2];
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        send_all(ends[1], a);
        send_all(ends[1], b);
        nock_source source = nock_source_fd(ends[0]);
        nock_read_options options = {.rows = &ranges[i / 2]};
        assert_int_equal(read_trips(nock_read(source, &options, &err), 0, &err), counts[i / 2]);
        assert_int_equal(read_trips(nock_read(source, NULL, &err), 30, &err), 30);
        assert_ok(err);
        close(ends[0]);
        close(ends[1]);
        free_bytes(a);
        free_bytes(b);
    }
}

TEST(a_socket_is_read_until_it_is_closed_when_that_is_asked_for) {
    for (int i = 0; i < 2; i++) {
        nock_bytes a = thirty_trips(0, framings[i]), b = thirty_trips(30, framings[i]);
        assert_int_equal(rows_from_socket(a, b, NOCK_END_OF_INPUT), 60);
        free_bytes(a);
        free_bytes(b);
    }
}

TEST(a_socket_does_not_stop_where_a_stream_lacks_its_end_marker) {
    nock_bytes a = thirty_trips(0, NOCK_FRAMING_STREAM), b = thirty_trips(30, NOCK_FRAMING_STREAM);
    assert_int_equal(rows_from_socket((nock_bytes){a.data, a.size - 8}, b, NOCK_END_AUTO), 60);
    free_bytes(a);
    free_bytes(b);
}

TEST(a_truncated_file_is_an_error_for_a_reader_that_leaves_the_rest) {
    nock_bytes bytes = thirty_trips(0, NOCK_FRAMING_FILE);
    for (int64_t size = 8; size < bytes.size; size += 29) {
        nock_error err = {0};
        nock_bytes rest = {bytes.data, size};
        assert_null(
            nock_read(trickle(&rest), &(nock_read_options){.ending = NOCK_END_AT_MARKER}, &err));
        assert_error(err, NOCK_TRUNCATED, "footer is missing");
    }
    free_bytes(bytes);
}

static nock_bytes empty_stream(const char *type, const char *labels) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_schema *schema = nock_schema_parse(type, &err);
    nock_pair pair = {nock_string("huggingface"), nock_string(labels)};
    nock_write_options options = {.metadata = {&pair, 1}};
    nock_writer_finish(nock_writer_open(nock_sink_memory(&bytes), schema, &options, &err), &err);
    assert_ok(err);
    nock_schema_release(schema);
    return bytes;
}

TEST(what_cannot_be_read_on_behind_an_end_marker_has_its_own_detail) {
    nock_bytes first = empty_stream("x: int8", "cat dog");
    nock_bytes seconds[] = {empty_stream("x: int16", "cat dog"), empty_stream("x: int8", "dog cat"),
                            join_bytes(nock_string("some "), nock_string("words"))};
    for (int i = 0; i < 3; i++) {
        nock_error err = {0};
        nock_bytes both = join_bytes(first, seconds[i]);
        read_trips(nock_read(source_of(both), NULL, &err), 0, &err);
        assert_int_equal(err.detail, i == 1 ? NOCK_METADATA_DIFFERS : NOCK_SECOND_STREAM);
        free_bytes(both);
        free_bytes(seconds[i]);
    }
    free_bytes(first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callback_is_read_on_though_it_is_silent_behind_an_end_marker),
        cmocka_unit_test(an_empty_pipe_that_does_not_block_has_not_ended),
        cmocka_unit_test(a_socket_stops_at_the_end_of_either_framing_and_leaves_the_rest),
        cmocka_unit_test(a_pipe_does_so_when_it_is_asked_to),
        cmocka_unit_test(a_row_range_leaves_a_socket_behind_the_marker),
        cmocka_unit_test(a_socket_is_read_until_it_is_closed_when_that_is_asked_for),
        cmocka_unit_test(a_socket_does_not_stop_where_a_stream_lacks_its_end_marker),
        cmocka_unit_test(a_truncated_file_is_an_error_for_a_reader_that_leaves_the_rest),
        cmocka_unit_test(what_cannot_be_read_on_behind_an_end_marker_has_its_own_detail),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
