/* Reading IPC files and streams through the public calls, from every kind of source. */
#include "support/trips.h"

#include <errno.h>

static const nock_write_options kinds[] = {
    {.framing = NOCK_FRAMING_FILE},
    {.framing = NOCK_FRAMING_STREAM},
    {.framing = NOCK_FRAMING_FILE, .compression = NOCK_LZ4, .deltas = true},
    {.framing = NOCK_FRAMING_STREAM, .compression = NOCK_ZSTD, .deltas = true},
};
enum { KINDS = 4 };

static int64_t read_range(nock_source source, int64_t start, int64_t stop, int64_t first) {
    nock_error err = {0};
    int64_t count = read_trips(
        nock_read(source, &(nock_read_options){.rows = &(nock_row_range){start, stop}}, &err),
        first, &err);
    assert_ok(err);
    return count;
}

TEST(row_ranges_count_from_either_end) {
    for (int kind = 0; kind < KINDS; kind++) {
        nock_bytes bytes = trips_bytes(100, 9, kinds[kind]), rest = bytes;
        assert_int_equal(read_range(source_of(bytes), 20, 47, 20), 27);
        assert_int_equal(read_range(trickle(&rest), 20, 47, 20), 27);
        assert_int_equal(read_range(source_of(bytes), -12, INT64_MAX, 88), 12);
        assert_int_equal(read_range(source_of(bytes), -30, -25, 70), 5);
        assert_int_equal(read_range(source_of(bytes), 3, -90, 3), 7);
        assert_int_equal(read_range(source_of(bytes), INT64_MIN, 1000, 0), 100);
        assert_int_equal(read_range(source_of(bytes), 50, 40, 0), 0);
        assert_int_equal(read_range(source_of(bytes), 500, 600, 0), 0);
        free_bytes(bytes);
    }
}

TEST(columns_and_batches_not_asked_for_are_not_validated) {
    nock_error err = {0};
    nock_bytes bytes = trips_bytes(30, 10, kinds[0]);
    char *note = memmem(bytes.data, (size_t)bytes.size, "note of trip 14", 15);
    *note = '\xFF';
    nock_source source = source_of(bytes);
    source.name = "trips.arrow";
    assert_int_equal(read_trips(nock_read(source, NULL, &err), 0, &err), 10);
    assert_error(err, NOCK_INVALID, "trips.arrow: batch 1: column note, row 4");
    assert_int_equal(read_range(source, 20, 30, 20), 10);
    nock_reader *reader = nock_reader_open(
        source, &(nock_read_options){.columns = (const char *[]){"city", "id", NULL}}, &err);
    nock_batch *batch = nock_reader_batch(reader, 1, &err), *expected = trips(10, 10, &err);
    assert_ok(err);
    assert_true(nock_array_equal(nock_batch_column(batch, 0), nock_batch_column(expected, 1)));
    assert_true(nock_array_equal(nock_batch_column(batch, 1), nock_batch_column(expected, 0)));
    assert_null(
        nock_read(source, &(nock_read_options){.columns = (const char *[]){"cty", NULL}}, &err));
    assert_error(err, NOCK_MISUSE, "did you mean city?");
    nock_batch_release(batch);
    nock_batch_release(expected);
    nock_reader_release(reader);
    free_bytes(bytes);
}

TEST(a_fault_in_part_of_a_large_batch_names_its_row_in_the_batch) {
    nock_error err = {0};
    nock_bytes bytes = trips_bytes(15000, 15000, kinds[0]);
    char *note = memmem(bytes.data, (size_t)bytes.size, "note of trip 5001", 17);
    *note = '\xFF';
    assert_int_equal(read_range(source_of(bytes), 100, 200, 100), 100);
    read_trips(nock_read(source_of(bytes),
                         &(nock_read_options){.rows = &(nock_row_range){5000, 5010}}, &err),
               0, &err);
    assert_error(err, NOCK_INVALID, "column note, row 5001");
    free_bytes(bytes);
}

static void *read_at_random(void *reader) {
    nock_error err = {0};
    uint64_t seed = (uintptr_t)&err;
    bool right =
        nock_reader_row_count(reader, &err) == 400 && nock_reader_batch_count(reader, &err) == 40;
    for (int i = 0; i < 100; i++) {
        int64_t number = random_below(&seed, 40);
        nock_batch *batch = nock_reader_batch(reader, number, &err),
                   *expected = trips(number * 10, 10, &err);
        right = right && nock_batch_equal(batch, expected) &&
                nock_reader_batch_length(reader, number, &err) == 10;
        nock_batch_release(batch);
        nock_batch_release(expected);
    }
    return right && read_trips(nock_reader_stream(reader, NULL, &err), 0, &err) == 400 ? reader
                                                                                       : NULL;
}

TEST(many_threads_read_batches_at_random_with_the_right_dictionaries) {
    for (int kind = 0; kind < KINDS; kind++) {
        nock_error err = {0};
        nock_bytes bytes = trips_bytes(400, 10, kinds[kind]);
        put_file("trips", bytes);
        nock_reader *reader =
            nock_reader_open(nock_source_path("trips"), &(nock_read_options){.threads = 3}, &err);
        pthread_t threads[6];
        for (int i = 0; i < 6; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, read_at_random, reader), 0);
        for (int i = 0; i < 6; i++) {
            void *result;
            pthread_join(threads[i], &result);
            assert_non_null(result);
        }
        assert_null(nock_reader_batch(reader, 40, &err));
        assert_error(err, NOCK_MISUSE, "no batch 40");
        nock_reader_release(reader);
        free_bytes(bytes);
    }
}

TEST(large_batches_read_alike_on_any_number_of_threads) {
    for (int kind = 0; kind < KINDS; kind++) {
        nock_error err = {0};
        nock_bytes bytes = trips_bytes(30000, 12000, kinds[kind]), rest = bytes;
        put_file("trips", bytes);
        assert_int_equal(
            read_trips(nock_open("trips", &(nock_read_options){.threads = 1 + kind}, &err), 0,
                       &err),
            30000);
        assert_int_equal(
            read_trips(nock_read(trickle(&rest), &(nock_read_options){.threads = 2}, &err), 0,
                       &err),
            30000);
        nock_stream *unfinished = nock_map("trips", &(nock_read_options){.threads = 4}, &err);
        nock_batch *first = nock_stream_next(unfinished, &err), *expected = trips(0, 12000, &err);
        nock_stream_release(unfinished);
        assert_true(nock_batch_equal(first, expected));
        nock_batch_release(first);
        nock_batch_release(expected);
        free_bytes(bytes);
    }
}

TEST(a_forked_child_goes_on_with_a_stream_that_is_reading_ahead) {
    nock_error err = {0};
    nock_bytes bytes = trips_bytes(20000, 2500, kinds[2]);
    nock_stream *stream = nock_read(source_of(bytes), &(nock_read_options){.threads = 3}, &err);
    nock_batch_release(nock_stream_next(stream, &err));
    pid_t child = fork();
    int64_t rows = read_trips(stream, 2500, &err);
    if (!child) _exit(rows != 17500);
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_int_equal(rows, 17500);
    free_bytes(bytes);
}

static void count_release(void *context) { ++*(int *)context; }

TEST(lent_memory_is_not_copied_and_is_released_with_the_last_array) {
    nock_error err = {0};
    int released = 0;
    nock_bytes bytes = trips_bytes(10, 10, kinds[0]);
    nock_source source = source_of(bytes);
    read_trips(nock_read(source, &(nock_read_options){.zero_copy = true}, &err), 0, &err);
    assert_error(err, NOCK_UNSUPPORTED, "not mapped");
    source.release = count_release;
    source.context = &released;
    nock_stream *stream = nock_read(source, &(nock_read_options){.zero_copy = true}, &err);
    nock_batch *batch = nock_stream_next(stream, &err);
    nock_array *ids = nock_array_retain(nock_batch_column(batch, 0));
    nock_batch_release(batch);
    nock_stream_release(stream);
    assert_in_range((uintptr_t)nock_array_buffer(ids, 1).data, (uintptr_t)bytes.data,
                    (uintptr_t)bytes.data + (uintptr_t)bytes.size);
    assert_int_equal(released, 0);
    nock_array_release(ids);
    assert_int_equal(released, 1);
    source.size = 3;
    assert_null(nock_read(source, NULL, &err));
    assert_int_equal(released, 2);
    free_bytes(bytes);
}

TEST(misaligned_memory_is_read_through_copies) {
    nock_error err = {0};
    int released = 0;
    nock_bytes bytes = trips_bytes(50, 20, kinds[0]), shifted = join_bytes(nock_string("x"), bytes);
    nock_source source = nock_source_memory(shifted.data + 1, bytes.size);
    source.release = count_release;
    source.context = &released;
    assert_int_equal(read_trips(nock_read(source, NULL, &err), 0, &err), 50);
    free_bytes(bytes);
    free_bytes(shifted);
}

static nock_bytes later_trips(int64_t first, nock_write_options options) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    options.batch_rows = 10;
    nock_writer *writer = trips_writer(nock_sink_memory(&bytes), &options, &err);
    write_trips(writer, first, 30, 10, &err);
    nock_writer_finish(writer, &err);
    return bytes;
}

TEST(files_and_streams_glued_together_are_read_whole) {
    for (int mix = 0; mix < KINDS * KINDS; mix++) {
        nock_error err = {0};
        nock_bytes a = later_trips(100, kinds[mix / KINDS]),
                   b = later_trips(130, kinds[mix % KINDS]);
        nock_bytes c = later_trips(160, kinds[mix / KINDS]), two = join_bytes(a, b),
                   all = join_bytes(two, c), rest = all;
        put_file("trips", all);
        assert_int_equal(read_trips(nock_open("trips", NULL, &err), 100, &err), 90);
        assert_int_equal(read_trips(nock_read(trickle(&rest), NULL, &err), 100, &err), 90);
        assert_int_equal(read_range(source_of(all), -35, INT64_MAX, 155), 35);
        assert_ok(err);
        nock_bytes each[] = {a, b, c, two, all};
        for (int i = 0; i < 5; i++) free_bytes(each[i]);
    }
}

TEST(what_follows_the_end_is_never_dropped_in_silence) {
    nock_error err = {0};
    nock_bytes other = {0};
    nock_schema *schema = nock_schema_parse("x: float64", &err);
    nock_writer_finish(nock_writer_open(nock_sink_memory(&other), schema, NULL, &err), &err);
    for (int kind = 0; kind < 2; kind++) {
        nock_bytes first = trips_bytes(20, 10, kinds[kind]), both = join_bytes(first, other);
        nock_bytes junk = join_bytes(first, nock_string("some trailing words"));
        nock_bytes torn = join_bytes((nock_bytes){first.data, first.size - 16}, first);
        assert_int_equal(read_trips(nock_read(source_of(both), NULL, &err), 0, &err), 20);
        assert_error(err, NOCK_INVALID, "a second stream follows");
        read_trips(nock_read(source_of(junk), NULL, &err), 0, &err);
        assert_error(err, NOCK_INVALID, "behind its end");
        if (!kind) assert_null(nock_read(source_of(torn), NULL, &err));
        if (!kind) assert_error(err, NOCK_TRUNCATED, "concatenated");
        nock_bytes each[] = {first, both, junk, torn};
        for (int i = 0; i < 4; i++) free_bytes(each[i]);
    }
    nock_schema_release(schema);
    free_bytes(other);
}

TEST(stopping_at_the_marker_leaves_the_next_stream_to_be_opened) {
    nock_error err = {0};
    nock_bytes a = later_trips(0, kinds[1]), b = later_trips(500, kinds[3]),
               both = join_bytes(a, b);
    put_file("trips", both);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], both.data, (size_t)both.size), both.size);
    int descriptors[] = {ends[0], open("trips", O_RDONLY)};
    nock_read_options options = {.ending = NOCK_END_AT_MARKER};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(
            read_trips(nock_read(nock_source_fd(descriptors[i]), &options, &err), 0, &err), 30);
        /* The pipe stays open, and its silence must not keep the reader waiting. */
        assert_int_equal(
            read_trips(nock_read(nock_source_fd(descriptors[i]), &options, &err), 500, &err), 30);
        close(descriptors[i]);
    }
    nock_reader *reader = nock_reader_open(source_of(both), &options, &err);
    read_trips(nock_reader_stream(reader, NULL, &err), 0, &err);
    assert_ok(err);
    assert_int_equal(nock_reader_position(reader), a.size);
    nock_reader_release(reader);
    close(ends[1]);
    free_bytes(a);
    free_bytes(b);
    free_bytes(both);
}

TEST(a_pipe_is_gone_through_once) {
    nock_error err = {0};
    nock_bytes bytes = trips_bytes(30, 10, kinds[1]), rest = bytes;
    nock_reader *reader = nock_reader_open(trickle(&rest), NULL, &err);
    assert_false(nock_reader_is_seekable(reader));
    assert_null(nock_reader_batch(reader, 0, &err));
    assert_int_equal(err.detail, NOCK_NOT_SEEKABLE);
    assert_error(err, NOCK_MISUSE, "in order");
    assert_int_equal(nock_reader_row_count(reader, &err), 30);
    assert_int_equal(nock_reader_batch_count(reader, &err), 3);
    assert_null(nock_reader_stream(reader, NULL, &err));
    assert_error(err, NOCK_MISUSE, "only once");
    nock_reader_release(reader);
    free_bytes(bytes);
}

TEST(other_formats_are_named) {
    static const char *const cases[][2] = {
        {"", "empty"},
        {"FEA1", "Feather V1"},
        {"\x1F\x8B\x08", "gzip"},
        {"id,city\r\n1,Zürich\r\n", "CSV"},
        {"{\"id\": 1}\n", "JSON"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
        {"\x01\x02\x03\x04\x05\x06\x07\x08\x09", "does not start as an Arrow"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_error err = {0};
        assert_null(nock_read(source_of(nock_string(cases[i][0])), NULL, &err));
        assert_error(err, i ? NOCK_INVALID : NOCK_TRUNCATED, cases[i][1]);
    }
    nock_error err = {0};
    assert_null(nock_open("absent.arrow", NULL, &err));
    assert_int_equal(err.os_error, ENOENT);
    assert_error(err, NOCK_IO, "absent.arrow: cannot open");
    assert_null(nock_reader_open(nock_source_mapped("."), NULL, &err));
    assert_int_equal(err.os_error, EISDIR);
}

TEST(only_strict_validation_wants_the_end_marker) {
    nock_error err = {0};
    nock_bytes bytes = trips_bytes(30, 10, kinds[1]);
    bytes.size -= 8;
    assert_int_equal(read_range(source_of(bytes), 0, INT64_MAX, 0), 30);
    read_trips(
        nock_read(source_of(bytes), &(nock_read_options){.validation = NOCK_VALIDATE_STRICT}, &err),
        0, &err);
    assert_error(err, NOCK_TRUNCATED, "no end marker");
    free_bytes(bytes);
}

TEST(inspection_totals_come_from_headers) {
    nock_error err = {0};
    nock_bytes bytes = trips_bytes(1000, 400, kinds[3]), rest = bytes;
    nock_source sources[] = {source_of(bytes), trickle(&rest)};
    for (int i = 0; i < 2; i++) {
        nock_file_info info;
        nock_column_info columns[3];
        nock_reader *reader = nock_reader_open(sources[i], NULL, &err);
        assert_true(
            nock_reader_inspect(reader, &info, &(nock_inspection){.columns = columns}, &err));
        assert_true(info.rows == 1000 && info.batches == 3 && info.dictionaries == 3 &&
                    info.largest_batch == 400);
        assert_true(info.compression == NOCK_ZSTD && info.version == 5 && info.bytes == bytes.size);
        assert_true(columns[0].raw_bytes == 8000 && columns[0].stored_bytes < 4000 &&
                    columns[2].nulls == 200);
        assert_true(columns[1].raw_bytes > 4000 + 1000);
        nock_reader_release(reader);
    }
    free_bytes(bytes);
}

typedef struct growing {
    nock_bytes bytes;
    int64_t shown;
    int fd;
} growing;

static bool grow(void *context) {
    growing *file = context;
    int64_t step = file->bytes.size - file->shown < 37 ? file->bytes.size - file->shown : 37;
    file->shown += write(file->fd, file->bytes.data + file->shown, (size_t)step);
    return step > 0;
}

TEST(following_delivers_rows_as_the_file_grows) {
    for (int kind = 0; kind < KINDS; kind++) {
        nock_error err = {0};
        growing file = {trips_bytes(50, 10, kinds[kind]), 0,
                        open("trips", O_WRONLY | O_CREAT | O_TRUNC, 0600)};
        nock_stream *stream =
            nock_map("trips", &(nock_read_options){.follow = grow, .follow_context = &file}, &err);
        nock_batch_release(nock_stream_next(stream, &err));
        assert_true(file.shown < file.bytes.size / 2);
        assert_int_equal(read_trips(stream, 10, &err), 40);
        assert_ok(err);
        close(file.fd);
        free_bytes(file.bytes);
    }
}

TEST(a_followed_file_can_only_be_read_in_order) {
    nock_error err = {0};
    growing file = {trips_bytes(50, 10, kinds[1]), 0,
                    open("trips", O_WRONLY | O_CREAT | O_TRUNC, 0600)};
    nock_read_options options = {.follow = grow, .follow_context = &file};
    nock_reader *reader = nock_reader_open(nock_source_path("trips"), &options, &err);
    assert_ok(err);
    for (int call = 0; call < 4; call++) {
        if (call == 0) assert_null(nock_reader_batch(reader, 0, &err));
        if (call == 1) assert_int_equal(nock_reader_batch_length(reader, 0, &err), -1);
        if (call == 2) assert_int_equal(nock_reader_row_count(reader, &err), -1);
        if (call == 3) assert_int_equal(nock_reader_batch_count(reader, &err), -1);
        assert_int_equal(err.detail, NOCK_NOT_SEEKABLE);
        assert_error(err, NOCK_MISUSE, "followed");
    }
    assert_int_equal(read_trips(nock_reader_stream(reader, NULL, &err), 0, &err), 50);
    assert_ok(err);
    nock_reader_release(reader);
    close(file.fd);
    free_bytes(file.bytes);
}

TEST(a_batch_of_millions_of_rows_is_converted_in_pieces) {
    enum { ROWS = 1200000, DAY = 86400000, MISFIT = 1100001 };
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_schema *schema = nock_schema_parse("day: date64", &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    for (int64_t i = 0; i < ROWS; i++)
        nock_rows_add(rows, NOCK_CELLS(nock_cell_int((i == MISFIT ? i << 12 : i) * DAY)), &err);
    nock_batch *whole = nock_rows_finish(rows, &err);
    nock_writer *writer = nock_writer_open(nock_sink_memory(&bytes), schema,
                                           &(nock_write_options){.batch_rows = ROWS}, &err);
    nock_writer_write(writer, whole, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);

    nock_read_options options = {.simple = true, .rows = &(nock_row_range){5, ROWS}};
    nock_stream *stream = nock_read(source_of(bytes), &options, &err);
    int64_t next = 5;
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch)) {
        nock_int32_span days = nock_array_int32(nock_batch_column(batch, 0), &err);
        assert_in_range(days.length, 1, 65536);
        for (int64_t i = 0; i < days.length; i++) assert_int_equal(days.values[i], next++);
    }
    assert_in_range(next, MISFIT - 65536, MISFIT);
    assert_error(err, NOCK_INVALID, "batch 0: column day, row 1100001");
    nock_stream_release(stream);
    nock_batch_release(whole);
    nock_rows_release(rows);
    nock_schema_release(schema);
    free_bytes(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(row_ranges_count_from_either_end),
        cmocka_unit_test(columns_and_batches_not_asked_for_are_not_validated),
        cmocka_unit_test(a_fault_in_part_of_a_large_batch_names_its_row_in_the_batch),
        cmocka_unit_test(many_threads_read_batches_at_random_with_the_right_dictionaries),
        cmocka_unit_test(large_batches_read_alike_on_any_number_of_threads),
        cmocka_unit_test(a_forked_child_goes_on_with_a_stream_that_is_reading_ahead),
        cmocka_unit_test(lent_memory_is_not_copied_and_is_released_with_the_last_array),
        cmocka_unit_test(misaligned_memory_is_read_through_copies),
        cmocka_unit_test(files_and_streams_glued_together_are_read_whole),
        cmocka_unit_test(what_follows_the_end_is_never_dropped_in_silence),
        cmocka_unit_test(stopping_at_the_marker_leaves_the_next_stream_to_be_opened),
        cmocka_unit_test(a_pipe_is_gone_through_once),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(only_strict_validation_wants_the_end_marker),
        cmocka_unit_test(inspection_totals_come_from_headers),
        cmocka_unit_test(following_delivers_rows_as_the_file_grows),
        cmocka_unit_test(a_followed_file_can_only_be_read_in_order),
        cmocka_unit_test(a_batch_of_millions_of_rows_is_converted_in_pieces),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
