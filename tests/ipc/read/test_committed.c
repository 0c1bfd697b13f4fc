/* Reading what an append or recording has committed. The layouts are made by hand, so that the
 * reader is held to ipc/wire/unfinished.h and not to what the writer happens to do. */
#include "ipc/wire/footer.h"
#include "support/trips.h"

enum { ROOM = 40000, WAYS = 4 };

static nock_bytes stream_of(int64_t rows) {
    return trips_bytes(rows, 10, (nock_write_options){.framing = NOCK_FRAMING_STREAM});
}

static void add(nock_vector *out, const void *bytes, int64_t size) {
    nock_error err = {0};
    nock_vector_append(out, bytes, size, &err);
    assert_ok(err);
}

static void add_zeros_up_to(nock_vector *out, int64_t size) {
    while (out->size < size) add(out, "", 1);
}

static void add_record(nock_vector *out, nock_unfinished record) {
    record.offset = out->size;
    memcpy(record.mark, NOCK_UNFINISHED_MARK, sizeof record.mark);
    add(out, &record, sizeof record);
}

static nock_bytes bytes_of(nock_vector vector) {
    return (nock_bytes){(char *)vector.data, vector.size};
}

/* 30 committed rows, and the messages of `rows` - 30 more behind the end marker, before an older
 * record and the present one. */
static nock_vector unfinished_stream(int64_t rows) {
    nock_bytes old = stream_of(30), all = stream_of(rows);
    nock_vector out = {0};
    add(&out, old.data, old.size);
    add(&out, all.data + old.size, all.size - old.size);
    for (int i = 1; i <= 2; i++) {
        add_zeros_up_to(&out, (ROOM * i / 2) & -256);
        add_record(&out, (nock_unfinished){.synced = old.size - 8});
    }
    free_bytes(old);
    free_bytes(all);
    return out;
}

/* A file of 30 rows whose tail has been moved behind the room, or whose trailer reaches back to it.
 */
static nock_vector unfinished_file(bool is_moved) {
    nock_bytes old =
        trips_bytes(30, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE, .deltas = true});
    int32_t size = nock_load_int32(old.data + old.size - NOCK_TRAILER_SIZE, 0);
    int64_t start = old.size - NOCK_TRAILER_SIZE - size, marker = start - 8;
    nock_vector out = {0};
    add(&out, old.data, old.size);
    add_zeros_up_to(&out, ROOM);
    if (is_moved) {
        add(&out, old.data + start, size);
        memset(out.data + start, 0xEE, (size_t)size);
        start = ROOM;
    }
    add_record(&out, (nock_unfinished){.synced = marker, .copies = start, .footer_size = size});
    add(&out, &(int32_t){(int32_t)(out.size - start)}, 4);
    add(&out, NOCK_MAGIC, NOCK_MAGIC_SIZE);
    free_bytes(old);
    return out;
}

/* From a path, a mapping, memory or a pipe. */
static int64_t rows_by(int way, nock_bytes bytes, const nock_read_options *options,
                       nock_error *err) {
    put_file("trips", bytes);
    nock_source sources[WAYS] = {nock_source_path("trips"), nock_source_mapped("trips"),
                                 source_of(bytes), trickle(&bytes)};
    return read_trips(nock_read(sources[way], options, err), 0, err);
}

TEST(every_source_gives_the_committed_rows_and_strict_validation_reports_the_rest) {
    nock_vector inputs[] = {unfinished_stream(30), unfinished_stream(60), unfinished_file(false),
                            unfinished_file(true)};
    for (int i = 0; i < 4; i++) {
        for (int way = 0; way < WAYS; way++) {
            nock_error err = {0};
            nock_read_options options = {.limits.metadata_bytes = ROOM / 10};
            assert_int_equal(rows_by(way, bytes_of(inputs[i]), &options, &err), 30);
            assert_ok(err);
            options.validation = NOCK_VALIDATE_STRICT;
            assert_int_equal(rows_by(way, bytes_of(inputs[i]), &options, &err), 30);
            assert_error(err, NOCK_TRUNCATED, "an append is under way or was interrupted");
        }
        nock_vector_free(&inputs[i]);
    }
}

static int64_t count_rows(nock_source source, nock_error *err) {
    nock_reader *reader = nock_reader_open(source, NULL, err);
    int64_t rows = nock_reader_row_count(reader, err);
    nock_reader_release(reader);
    return rows;
}

TEST(unfinished_parts_can_be_glued_to_others) {
    nock_vector inputs[] = {unfinished_stream(60), unfinished_file(true)};
    nock_bytes good = stream_of(20);
    for (int i = 0; i < 4; i++) {
        nock_error err = {0};
        nock_bytes dead = bytes_of(inputs[i % 2]),
                   both = i < 2 ? join_bytes(dead, good) : join_bytes(good, dead), rest = both;
        assert_int_equal(count_rows(source_of(both), &err), 50);
        assert_int_equal(count_rows(trickle(&rest), &err), 50);
        assert_ok(err);
        free_bytes(both);
    }
    for (int i = 0; i < 2; i++) nock_vector_free(&inputs[i]);
    free_bytes(good);
}

TEST(a_record_for_another_offset_excuses_nothing) {
    nock_vector stream = unfinished_stream(60);
    stream.data[stream.size - sizeof(nock_unfinished)] ^= 8;
    for (int way = 0; way < WAYS; way++) {
        nock_error err = {0};
        rows_by(way, bytes_of(stream), NULL, &err);
        assert_int_equal(err.detail, NOCK_SECOND_STREAM);
    }
    nock_vector_free(&stream);
}

/* Changes the file itself, as a writer does. */
static void overwrite(nock_bytes bytes) {
    int fd = open("trips", O_WRONLY);
    assert_int_equal(write(fd, bytes.data, (size_t)bytes.size), bytes.size);
    assert_int_equal(ftruncate(fd, bytes.size), 0);
    close(fd);
}

TEST(an_open_reader_sees_neither_a_later_commit_nor_a_truncation) {
    nock_bytes old = stream_of(30), all = stream_of(60);
    nock_vector padded = {0};
    add(&padded, old.data, old.size);
    add_zeros_up_to(&padded, ROOM);
    nock_vector inputs[] = {unfinished_stream(60), padded};
    for (int i = 0; i < 8; i++) {
        nock_error err = {0};
        put_file("trips", bytes_of(inputs[i & 1]));
        nock_reader *reader = nock_reader_open(
            (i & 2 ? mapped_if_it_can_be_cut : nock_source_path)("trips"), NULL, &err);
        overwrite(i & 4 ? all : old);
        assert_int_equal(read_trips(nock_reader_stream(reader, NULL, &err), 0, &err), 30);
        assert_ok(err);
        nock_reader_release(reader);
    }
    for (int i = 0; i < 2; i++) nock_vector_free(&inputs[i]);
    free_bytes(old);
    free_bytes(all);
}

TEST(a_mapped_reader_outlives_the_cutting_of_a_torn_tail) {
    nock_error err = {0};
    nock_write_options options = {
        .framing = NOCK_FRAMING_STREAM, .record = true, .batch_rows = 5000};
    (void)remove("trips");
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &options, &err);
    write_trips(writer, 0, 15000, 5000, &err);
    nock_writer_finish(writer, &err);
    nock_bytes bytes = get_file("trips");
    int64_t starts[3], ends[3];
    assert_int_equal(batch_bounds(bytes, starts, ends), 3);
    ((char *)bytes.data)[ends[1] - 100] ^= 1;
    put_file("trips", (nock_bytes){bytes.data, ends[2]});
    nock_reader *reader = nock_reader_open(mapped_if_it_can_be_cut("trips"), NULL, &err);
    overwrite((nock_bytes){bytes.data, ends[0]});
    assert_int_equal(read_trips(nock_reader_stream(reader, NULL, &err), 0, &err), 5000);
    nock_reader_release(reader);
    free_bytes(bytes);
}

static bool commit_at_third_look(void *context) {
    int *looks = context;
    nock_bytes all = stream_of(60);
    if (++*looks == 3) overwrite(all);
    free_bytes(all);
    return *looks < 10;
}

TEST(following_waits_at_an_end_marker_that_has_a_record_behind_it) {
    nock_error err = {0};
    int looks = 0;
    nock_vector stream = unfinished_stream(60);
    nock_read_options options = {.follow = commit_at_third_look, .follow_context = &looks};
    assert_int_equal(rows_by(0, bytes_of(stream), &options, &err), 60);
    assert_ok(err);
    assert_int_equal(looks, 3);
    nock_vector_free(&stream);
}

static bool stop_at_once(void *context) {
    (void)context;
    return false;
}

TEST(following_a_recorded_file_delivers_no_batch_that_its_footer_lacks) {
    nock_vector file = unfinished_file(true);
    nock_unfinished record;
    uint8_t *at = file.data + file.size - NOCK_LAST_BYTES;
    memcpy(&record, at, sizeof record);
    record.is_recording = true;
    memcpy(at, &record, sizeof record);
    nock_error err = {0};
    nock_footer footer = {.flat = {file.data + ROOM, record.footer_size, false}};
    assert_true(nock_footer_parse(&footer, &err));
    for (int64_t batches = 0; batches <= 3; batches++) {
        nock_store_int32(file.data + ROOM + footer.batches.at - 4, 0, (int32_t)batches);
        assert_int_equal(
            rows_by(0, bytes_of(file), &(nock_read_options){.follow = stop_at_once}, &err),
            10 * batches);
        assert_ok(err);
    }
    nock_vector_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            every_source_gives_the_committed_rows_and_strict_validation_reports_the_rest),
        cmocka_unit_test(unfinished_parts_can_be_glued_to_others),
        cmocka_unit_test(a_record_for_another_offset_excuses_nothing),
        cmocka_unit_test(an_open_reader_sees_neither_a_later_commit_nor_a_truncation),
        cmocka_unit_test(a_mapped_reader_outlives_the_cutting_of_a_torn_tail),
        cmocka_unit_test(following_waits_at_an_end_marker_that_has_a_record_behind_it),
        cmocka_unit_test(following_a_recorded_file_delivers_no_batch_that_its_footer_lacks),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
