#include "targets.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static nock_writer *start_recording(nock_write_options options, nock_error *err) {
    (void)remove("recording");
    return trips_writer(nock_sink_path("recording"), &options, err);
}

TEST(a_recording_has_its_count_and_any_batch_after_each_flush) {
    for (int kind = 0; kind < 6; kind++) {
        nock_error err = {0};
        nock_write_options options = recording_in(1U + (kind & 1));
        options.deltas = kind / 2 == 1;
        options.compression = kind / 2 == 2 ? NOCK_LZ4 : NOCK_UNCOMPRESSED;
        nock_writer *writer = start_recording(options, &err);
        assert_int_equal(committed_rows("recording"), 0);
        for (int64_t batches = 1; batches <= 150; batches++) {
            write_trips(writer, 10 * batches - 10, 10, 10, &err);
            assert_true(nock_writer_flush(writer, &err));
            nock_file_info info;
            nock_reader *reader = nock_reader_open(nock_source_path("recording"), NULL, &err);
            nock_reader_inspect(reader, &info, NULL, &err);
            nock_batch *last = nock_reader_batch(reader, batches - 1, &err);
            nock_batch *expected = trips(10 * batches - 10, 10, &err);
            assert_ok(err);
            assert_int_equal(info.rows, 10 * batches);
            assert_true(nock_batch_equal(last, expected));
            nock_batch_release(last);
            nock_batch_release(expected);
            nock_reader_release(reader);
        }
        assert_int_equal(committed_rows("recording"), 1500);
        assert_true(nock_writer_finish(writer, &err));
        assert_int_equal(rows_in("recording"), 1500);
    }
}

TEST(a_recording_that_is_never_flushed_commits_as_its_bytes_go_out) {
    EACH_FRAMING(framing) {
        nock_error err = {0};
        nock_write_options options = recording_in(framing);
        options.batch_rows = 1000;
        options.threads = 2;
        nock_writer *writer = start_recording(options, &err);
        write_trips(writer, 0, 60000, 1000, &err);
        assert_ok(err);
        nock_writer_release(writer);
        assert_in_range(committed_rows("recording"), 10000, 60000);
    }
}

/* A batch of one row, whose value is new to the dictionary of each type. */
static nock_batch *new_entry(const nock_schema *schema, bool is_list, int number, nock_error *err) {
    char text[64];
    (void)snprintf(text, sizeof text, "a value too long for a view, %d", number);
    nock_rows *rows = nock_rows_create(schema, err);
    nock_builder *column = nock_rows_column(rows, 0, err);
    if (is_list) {
        nock_builder *list = nock_builder_child(column, 0, err);
        nock_builder *element = nock_builder_child(list, 0, err);
        nock_append_string(element, text, err);
        nock_append_string(element, number % 3 ? "shared" : NULL, err);
        nock_append_nested(list, err);
        nock_append_nested(column, err);
    } else {
        nock_append_string(column, text, err);
    }
    nock_rows_end(rows, err);
    nock_batch *batch = nock_rows_finish(rows, err);
    nock_rows_release(rows);
    return batch;
}

TEST(dictionaries_of_any_layout_grow_between_flushes) {
    static const char *const types[] = {"x: dictionary<int16, utf8_view>",
                                        "x: dictionary<int16, large_utf8>",
                                        "x: dictionary<int16, list<utf8>>",
                                        "x: dictionary<int16, list_view<utf8_view>>",
                                        "x: dictionary<int16, list<run_end_encoded<int32, utf8>>>",
                                        "x: dictionary<int16, list<dictionary<int16, utf8>>>"};
    enum { FLUSHES = 40 };
    for (size_t kind = 0; kind < sizeof types / sizeof *types; kind++) {
        nock_error err = {0};
        nock_schema *schema = nock_schema_parse(types[kind], &err);
        nock_write_options options = recording_in(NOCK_FRAMING_FILE);
        nock_batch *written[FLUSHES];
        nock_writer *writer = NULL;
        (void)remove("recording");
        for (int count = 1; count <= FLUSHES; count++) {
            if (count % 25 == 1) {
                nock_writer_release(writer);
                writer = nock_create("recording", schema, &options, &err);
            }
            nock_writer_write(writer,
                              written[count - 1] = new_entry(schema, kind >= 2, count, &err), &err);
            nock_writer_flush(writer, &err);
            nock_stream *stream = nock_open("recording", NULL, &err);
            for (int i = 0; i < count; i++) {
                nock_batch *batch = nock_stream_next(stream, &err);
                assert_ok(err);
                assert_true(nock_batch_equal(batch, written[i]));
                nock_batch_release(batch);
            }
            nock_stream_release(stream);
        }
        assert_true(nock_writer_finish(writer, &err));
        for (int i = 0; i < FLUSHES; i++) nock_batch_release(written[i]);
        nock_schema_release(schema);
    }
}

enum { BATCHES = 3 };

/* A recording without an end marker, as version 0.1 left one that it did not finish. Each header
 * ends with the message's XXH3, the offset up to which the file was synced, and a mark. */
typedef struct old_recording {
    nock_bytes bytes;
    int64_t first, starts[BATCHES], ends[BATCHES]; /* a batch starts with its dictionary */
} old_recording;

static old_recording make_old_recording(nock_framing framing) {
    nock_error err = {0};
    nock_vector out = {0};
    nock_bytes plain = trips_in_one_pass(10 * BATCHES, (nock_write_options){.framing = framing});
    int64_t starts[BATCHES], ends[BATCHES], at = framing == NOCK_FRAMING_FILE ? 8 : 0;
    old_recording made = {.first = at + 8 + nock_load_int32(plain.data + at, 1)};
    batch_bounds(plain, starts, ends);
    nock_vector_append(&out, plain.data, made.first, &err);
    at = made.first;
    for (int i = 0; i < 2 * BATCHES; i++) {
        const char *message = plain.data + at;
        int64_t size = (i % 2 ? ends : starts)[i / 2] - at, start = out.size;
        int64_t header = 8 + nock_load_int32(message, 1);
        nock_vector_append(&out, message, size, &err);
        nock_store_int32(out.data + start, 1, (int32_t)(header - 8 + 24));
        uint64_t checksum[] = {XXH3_64bits(out.data + start, (size_t)size),
                               (uint64_t)(i < 2 ? made.first : made.ends[0])};
        out.size = start + header;
        nock_vector_append(&out, checksum, sizeof checksum, &err);
        nock_vector_append(&out, "nockseal", 8, &err);
        nock_vector_append(&out, message + header, size - header, &err);
        if (i % 2 == 0) made.starts[i / 2] = start;
        made.ends[i / 2] = out.size;
        at += size;
    }
    assert_ok(err);
    free_bytes(plain);
    made.bytes = (nock_bytes){(const char *)out.data, out.size};
    return made;
}

TEST(a_recording_of_the_first_version_is_read_recovered_and_continued) {
    for (int kind = 0; kind < 4; kind++) {
        nock_error err = {0};
        nock_recovery report;
        nock_framing framing = 1U + (kind & 1);
        nock_write_options options = kind & 2 ? recording_in(framing) : APPEND;
        old_recording old = make_old_recording(framing);
        put_file("recording", old.bytes);
        if (framing == NOCK_FRAMING_STREAM) assert_int_equal(committed_rows("recording"), 30);
        assert_int_equal(recovered_rows("recording", &report), 30);
        nock_writer *writer = trips_writer(nock_sink_path("recording"), &options, &err);
        assert_int_equal(nock_writer_torn_bytes(writer), 0);
        write_trips(writer, 30, 10, 10, &err);
        nock_writer_flush(writer, &err);
        assert_int_equal(committed_rows("recording"), kind & 2 ? 40 : 30);
        assert_true(nock_writer_finish(writer, &err));
        assert_int_equal(rows_in("recording"), 40);
        free_bytes(old.bytes);
    }
}

TEST(a_recording_torn_at_any_byte_goes_on_behind_its_last_whole_batch) {
    EACH_FRAMING(framing) {
        old_recording old = make_old_recording(framing);
        nock_write_options options = recording_in(framing);
        for (int64_t size = 0; size < old.ends[1] + 20; size += 1 + size % 61) {
            nock_error err = {0};
            int64_t kept = size >= old.ends[1] ? 20 : size >= old.ends[0] ? 10 : 0;
            put_file("recording", (nock_bytes){old.bytes.data, size});
            nock_writer *writer = trips_writer(nock_sink_path("recording"), &options, &err);
            assert_ok(err);
            if (kept == 20) assert_int_equal(nock_writer_torn_bytes(writer), size - old.ends[1]);
            assert_int_equal(committed_rows("recording"), kept);
            write_trips(writer, kept, 10, 10, &err);
            assert_true(nock_writer_finish(writer, &err));
            assert_int_equal(rows_in("recording"), kept + 10);
        }
        free_bytes(old.bytes);
    }
}

TEST(a_body_that_never_reached_the_storage_is_cut_off) {
    EACH_FRAMING(framing) {
        nock_error err = {0};
        old_recording old = make_old_recording(framing);
        memset((char *)old.bytes.data + old.ends[2] - 100, 0, 50);
        put_file("recording", old.bytes);
        assert_in_range(append_trips("recording", 20, 10, &err), 500, old.ends[2] - old.starts[2]);
        assert_int_equal(rows_in("recording"), 30);
        free_bytes(old.bytes);
    }
}

TEST(damage_in_the_middle_is_refused) {
    for (int kind = 0; kind < 6; kind++) {
        nock_error err = {0};
        int where = kind / 2;
        old_recording old = make_old_recording(1U + (kind & 1));
        memset((char *)old.bytes.data + (where == 2 ? old.ends[1] - 100 : old.starts[1] + 5),
               where ? 0 : 0x7F, where ? 50 : 2);
        put_file("recording", old.bytes);
        append_trips("recording", 30, 10, &err);
        assert_error(err, NOCK_INVALID, "not its end");
        assert_file_holds("recording", old.bytes);
        free_bytes(old.bytes);
    }
}

TEST(a_recording_that_is_truncated_in_its_room_shows_no_earlier_state) {
    nock_error err = {0};
    nock_writer *writer = start_recording(recording_in(NOCK_FRAMING_FILE), &err);
    write_trips(writer, 0, 30, 10, &err);
    nock_writer_flush(writer, &err);
    nock_writer_release(writer);
    nock_bytes bytes = get_file("recording");
    for (int64_t size = bytes.size - 1; size > 8192; size -= 1021) {
        assert_null(nock_read(nock_source_memory(bytes.data, size), NULL, &err));
        assert_error(err, NOCK_TRUNCATED, "nock recover");
    }
    free_bytes(bytes);
}

TEST(another_table_that_is_glued_to_a_recording_is_no_torn_tail) {
    nock_error err = {0};
    nock_bytes other = {0};
    nock_schema *schema = nock_schema_parse("other: int8", &err);
    nock_writer_finish(nock_writer_open(nock_sink_memory(&other), schema, NULL, &err), &err);
    for (int kind = 0; kind < 4; kind++) {
        int64_t starts[3], ends[3];
        nock_writer *writer = start_recording(recording_in(1U + (kind & 1)), &err);
        write_trips(writer, 0, 30, 10, &err);
        assert_true(nock_writer_finish(writer, &err));
        nock_bytes bytes = get_file("recording");
        batch_bounds(bytes, starts, ends);
        nock_bytes both = join_bytes(kind & 2 ? (nock_bytes){bytes.data, ends[2]} : bytes, other);
        put_file("recording", both);
        append_trips("recording", 30, 10, &err);
        assert_error(err, kind == 2 ? NOCK_TRUNCATED : NOCK_INVALID, "recording: ");
        assert_file_holds("recording", both);
        free_bytes(both);
        free_bytes(bytes);
    }
    nock_schema_release(schema);
    free_bytes(other);
}

TEST(a_recording_goes_on_after_a_release_even_if_its_last_bytes_are_lost) {
    for (int kind = 0; kind < 4; kind++) {
        nock_error err = {0};
        nock_recovery report;
        nock_writer *writer = start_recording(recording_in(1U + (kind & 1)), &err);
        write_trips(writer, 0, 30, 10, &err);
        nock_writer_flush(writer, &err);
        write_trips(writer, 30, 10, 10, &err);
        nock_writer_release(writer);
        nock_bytes bytes = get_file("recording");
        if (kind & 2) put_file("recording", (nock_bytes){bytes.data, bytes.size - 20});
        assert_int_equal(recovered_rows("recording", &report), 30);
        assert_int_equal(report.lost_bytes > 0, kind >> 1);
        assert_int_equal(append_trips("recording", 30, 10, &err) > 0, kind >> 1);
        assert_int_equal(rows_in("recording"), 40);
        free_bytes(bytes);
    }
}

static nock_bytes synced_recording(nock_framing framing, bool finishes) {
    nock_error err = {0};
    nock_writer *writer = start_recording(recording_in(framing), &err);
    for (int64_t first = 0; first < 40; first += 10) {
        write_trips(writer, first, 10, 10, &err);
        assert_true(nock_writer_sync(writer, &err));
    }
    if (finishes)
        assert_true(nock_writer_finish(writer, &err));
    else
        nock_writer_release(writer);
    return get_file("recording");
}

TEST(a_recording_that_was_truncated_later_has_no_torn_tail) {
    for (int kind = 0; kind < 4; kind++) {
        int64_t starts[4], ends[4];
        nock_bytes bytes = synced_recording(1U + (kind & 1), kind & 2);
        batch_bounds(bytes, starts, ends);
        for (int64_t size = starts[0]; size < ends[3] + 8; size += 4) {
            nock_error err = {0};
            nock_write_options options = size % 3 ? APPEND : recording_in(NOCK_FRAMING_FILE);
            put_file("recording", (nock_bytes){bytes.data, size});
            assert_null(trips_writer(nock_sink_path("recording"), &options, &err));
            assert_error(err, NOCK_TRUNCATED, "nock recover");
            assert_file_holds("recording", (nock_bytes){bytes.data, size});
        }
        free_bytes(bytes);
    }
}

/* A killed recording is checked before it is finished, and a finished one before it is rewritten.
 */
TEST(an_append_does_not_hide_a_checksum_that_differs) {
    for (int kind = 0; kind < 4; kind++) {
        nock_error err = {0};
        int64_t starts[4], ends[4];
        nock_pair pair = {nock_string("site"), nock_string("north")};
        nock_write_options options = {.append = true, .metadata = {&pair, kind >> 1}};
        nock_bytes bytes = synced_recording(1U + (kind & 1), kind & 2);
        batch_bounds(bytes, starts, ends);
        ((char *)bytes.data)[ends[2] - 20] ^= 1;
        put_file("recording", bytes);
        assert_null(trips_writer(nock_sink_path("recording"), &options, &err));
        assert_error(err, NOCK_INVALID, "nock recover");
        assert_file_holds("recording", bytes);
        free_bytes(bytes);
    }
}

TEST(a_header_that_has_lost_its_checksum_is_torn) {
    EACH_FRAMING(framing) {
        nock_error err = {0};
        int64_t starts[4], ends[4];
        nock_bytes bytes = synced_recording(framing, false);
        batch_bounds(bytes, starts, ends);
        int64_t mark = starts[3] + nock_load_int32(bytes.data + starts[3], 1);
        memset((char *)bytes.data + mark, 0, (size_t)(ends[3] - mark));
        put_file("recording", bytes);
        assert_int_equal(read_trips(nock_open("recording", NULL, &err), 0, &err), 30);
        assert_error(err, NOCK_TRUNCATED, "is torn");
        assert_int_equal(append_trips("recording", 30, 10, &err), ends[3] - starts[3]);
        assert_int_equal(rows_in("recording"), 40);
        free_bytes(bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_has_its_count_and_any_batch_after_each_flush),
        cmocka_unit_test(a_recording_that_is_never_flushed_commits_as_its_bytes_go_out),
        cmocka_unit_test(dictionaries_of_any_layout_grow_between_flushes),
        cmocka_unit_test(a_recording_of_the_first_version_is_read_recovered_and_continued),
        cmocka_unit_test(a_recording_torn_at_any_byte_goes_on_behind_its_last_whole_batch),
        cmocka_unit_test(a_body_that_never_reached_the_storage_is_cut_off),
        cmocka_unit_test(damage_in_the_middle_is_refused),
        cmocka_unit_test(a_recording_that_is_truncated_in_its_room_shows_no_earlier_state),
        cmocka_unit_test(another_table_that_is_glued_to_a_recording_is_no_torn_tail),
        cmocka_unit_test(a_recording_goes_on_after_a_release_even_if_its_last_bytes_are_lost),
        cmocka_unit_test(a_recording_that_was_truncated_later_has_no_torn_tail),
        cmocka_unit_test(an_append_does_not_hide_a_checksum_that_differs),
        cmocka_unit_test(a_header_that_has_lost_its_checksum_is_torn),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
