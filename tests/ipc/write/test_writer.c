#include "support/trips.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static nock_file_info info_of(nock_source source) {
    nock_error err = {0};
    nock_file_info info;
    nock_reader *reader = nock_reader_open(source, NULL, &err);
    nock_reader_inspect(reader, &info, NULL, &err);
    nock_reader_release(reader);
    assert_ok(err);
    return info;
}

static void save_trips(const char *path, int64_t count, nock_error *err) {
    nock_writer *writer = trips_writer(nock_sink_path(path), NULL, err);
    write_trips(writer, 0, count, 1000, err);
    nock_writer_finish(writer, err);
}

TEST(the_path_decides_the_framing_and_batches_have_65536_rows) {
    nock_error err = {0};
    save_trips("a.arrow", 70000, &err);
    save_trips("b.ARROWS", 5, &err);
    nock_file_info file = info_of(nock_source_path("a.arrow"));
    assert_true(file.framing == NOCK_FRAMING_FILE && file.batches == 2 &&
                file.largest_batch == 65536);
    assert_int_equal(info_of(nock_source_path("b.ARROWS")).framing, NOCK_FRAMING_STREAM);
}

TEST(nothing_appears_until_the_writer_finishes_well) {
    nock_error err = {0};
    put_file("kept.arrow", nock_string("old"));
    int files = files_in_folder();
    nock_writer *writer = trips_writer(nock_sink_path("kept.arrow"), NULL, &err);
    write_trips(writer, 0, 10, 10, &err);
    nock_writer_flush(writer, &err);
    assert_file_holds("kept.arrow", nock_string("old"));
    nock_fail(&err, NOCK_INVALID, "the caller's own trouble");
    assert_false(nock_writer_finish(writer, &err));
    nock_error_clear(&err);
    nock_writer_release(trips_writer(nock_sink_path("never.arrow"), NULL, &err));
    assert_file_holds("kept.arrow", nock_string("old"));
    assert_int_equal(files_in_folder(), files);
}

TEST(replacing_keeps_permissions_and_follows_links) {
    nock_error err = {0};
    struct stat status;
    put_file("real.arrow", nock_string("old"));
    assert_int_equal(chmod("real.arrow", 0640) | symlink("real.arrow", "link.arrow") |
                         symlink("new.arrow", "dangling.arrow"),
                     0);
    save_trips("link.arrow", 5, &err);
    save_trips("dangling.arrow", 6, &err);
    assert_int_equal(info_of(nock_source_path("real.arrow")).rows, 5);
    assert_int_equal(info_of(nock_source_path("new.arrow")).rows, 6);
    assert_true(lstat("link.arrow", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat("real.arrow", &status) == 0 && (status.st_mode & 0777) == 0640);
}

TEST(what_is_not_a_regular_file_is_written_directly) {
    nock_error err = {0};
    assert_int_equal(mkfifo("fifo", 0600), 0);
    int fd = open("fifo", O_RDONLY | O_NONBLOCK);
    save_trips("fifo", 5, &err);
    assert_int_equal(read_trips(nock_read(nock_source_fd(fd), NULL, &err), 0, &err), 5);
    close(fd);
    save_trips("/dev/full", 5, &err);
    assert_int_equal(err.os_error, ENOSPC);
    assert_error(err, NOCK_IO, "/dev/full");
    save_trips("absent/a.arrow", 5, &err);
    assert_error(err, NOCK_IO, "absent/a.arrow: cannot create");
}

TEST(a_closed_pipe_is_an_error_that_sticks) {
    nock_error err = {0};
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    nock_writer *writer = trips_writer(nock_sink_fd(ends[1]), NULL, &err);
    write_trips(writer, 0, 10, 10, &err);
    assert_false(nock_writer_flush(writer, &err));
    nock_error_clear(&err);
    assert_false(nock_writer_finish(writer, &err));
    assert_int_equal(err.os_error, EPIPE);
    close(ends[1]);
}

/* One dictionary column with a row for each character of `rows`, and an entry for each of
 * `entries`. */
static nock_batch *letters(const char *type_text, const char *entries, const char *rows) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(type_text, &err);
    nock_builder *values = nock_builder_create(nock_type_of(NOCK_BINARY), &err);
    int8_t indices[128];
    int64_t count = (int64_t)strlen(rows);
    for (const char *entry = entries; *entry; entry++)
        nock_append_bytes(values, (nock_bytes){entry, 1}, &err);
    for (int64_t i = 0; i < count; i++) indices[i] = (int8_t)(strchr(entries, rows[i]) - entries);
    nock_array *dictionary = nock_builder_finish(values, &err);
    const nock_array *column =
        nock_array_make_dictionary(nock_schema_field(schema, 0)->type, count, nock_all_valid(),
                                   nock_buffer_of(indices, count), dictionary, NULL, &err);
    nock_batch *batch = nock_batch_create(schema, &column, count, &err);
    assert_ok(err);
    nock_array_release(column);
    nock_array_release(dictionary);
    nock_builder_release(values);
    nock_schema_release(schema);
    return batch;
}

/* Writes and releases the batches. `*entries` gets the size of the last dictionary read back. */
static int64_t batches_read_back(nock_batch *a, nock_batch *b, nock_write_options options,
                                 int64_t *entries, nock_error *err) {
    nock_bytes bytes = {0};
    nock_writer *writer =
        nock_writer_open(nock_sink_memory(&bytes), nock_batch_schema(a), &options, err);
    nock_writer_write(writer, a, err);
    if (b) nock_writer_write(writer, b, err);
    nock_writer_finish(writer, err);
    nock_stream *stream = nock_read(source_of(bytes), NULL, err);
    int64_t count = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err));
         nock_batch_release(batch), count++)
        *entries = nock_array_length(nock_array_dictionary(nock_batch_column(batch, 0)));
    nock_stream_release(stream);
    nock_batch_release(a);
    nock_batch_release(b);
    free_bytes(bytes);
    return count;
}

static const char PLAIN[] = "x: dictionary<int8, binary>",
                  ORDERED[] = "x: dictionary<int8, binary, ordered>";
static const nock_write_options AS_FILE = {.framing = NOCK_FRAMING_FILE},
                                AS_STREAM = {.framing = NOCK_FRAMING_STREAM};

TEST(unused_entries_survive_unless_they_are_pruned) {
    nock_error err = {0};
    int64_t entries = 0;
    batches_read_back(letters(PLAIN, "abcd", "cc"), NULL, AS_FILE, &entries, &err);
    assert_int_equal(entries, 4);
    batches_read_back(letters(PLAIN, "abc", ""), NULL, AS_FILE, &entries, &err);
    assert_int_equal(entries, 3);
    batches_read_back(letters(PLAIN, "abcd", "cc"), NULL,
                      (nock_write_options){.prune_dictionaries = true}, &entries, &err);
    assert_int_equal(entries, 1);
    assert_ok(err);
}

TEST(dictionaries_that_cannot_merge_end_a_batch_in_a_stream_and_fail_in_a_file) {
    nock_error err = {0};
    int64_t entries = 0;
    char low[101] = {0}, high[101] = {0};
    for (int i = 0; i < 100; i++) {
        low[i] = (char)(1 + i);
        high[i] = (char)(120 + i);
    }
    assert_int_equal(batches_read_back(letters(PLAIN, low, low), letters(PLAIN, high, high),
                                       AS_STREAM, &entries, &err),
                     2);
    assert_int_equal(batches_read_back(letters(ORDERED, "ab", "a"), letters(ORDERED, "ba", "a"),
                                       AS_STREAM, &entries, &err),
                     2);
    assert_int_equal(batches_read_back(letters(ORDERED, "ab", "a"), letters(ORDERED, "abc", "c"),
                                       AS_FILE, &entries, &err),
                     1);
    assert_int_equal(batches_read_back(letters(PLAIN, low, low), letters(PLAIN, high, high),
                                       AS_FILE, &entries, &err),
                     2);
    batches_read_back(letters(ORDERED, "ab", "a"), letters(ORDERED, "ba", "a"), AS_FILE, &entries,
                      &err);
    assert_error(err, NOCK_INVALID, "write a stream");
}

static void count_deltas(void *context, const nock_message_info *message) {
    *(int *)context += message->is_delta;
}

TEST(readers_meet_a_delta_only_if_deltas_are_asked_for) {
    for (int mode = 0; mode < 4; mode++) {
        nock_error err = {0};
        nock_file_info info;
        int deltas = 0;
        nock_bytes bytes = trips_bytes(
            70, 14, (nock_write_options){.framing = 1U + (mode & 1), .deltas = mode >> 1});
        nock_reader *reader = nock_reader_open(source_of(bytes), NULL, &err);
        nock_reader_inspect(reader, &info,
                            &(nock_inspection){.visit = count_deltas, .context = &deltas}, &err);
        assert_int_equal(deltas, mode >> 1 ? 4 : 0);
        assert_int_equal(info.dictionaries, mode ? 5 : 1);
        nock_reader_release(reader);
        free_bytes(bytes);
    }
}

TEST(a_batch_of_another_schema_is_refused_and_harms_nothing) {
    nock_error err = {0};
    nock_batch *other = letters(PLAIN, "a", "a");
    nock_writer *writer = trips_writer(nock_sink_path("a.arrow"), NULL, &err);
    assert_false(nock_writer_write(writer, other, &err));
    assert_error(err, NOCK_INVALID, "column x: the rows have it, but the schema does not");
    write_trips(writer, 0, 3, 3, &err);
    assert_true(nock_writer_finish(writer, &err));
    assert_int_equal(read_trips(nock_open("a.arrow", NULL, &err), 0, &err), 3);
    nock_batch_release(other);
}

TEST(a_null_in_a_not_null_column_of_the_callers_batch_is_refused_and_harms_nothing) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("x: int8 not null", &err);
    nock_builder *builder = nock_builder_create(nock_type_of(NOCK_INT8), &err);
    nock_append_int(builder, 1, &err);
    nock_append_null(builder, &err);
    const nock_array *column = nock_builder_finish(builder, &err);
    nock_batch *both = nock_batch_create(schema, &column, 2, &err),
               *first = nock_batch_slice(both, 0, 1, &err);
    nock_writer *writer = nock_create("a.arrow", schema, NULL, &err);
    assert_ok(err);
    assert_false(nock_writer_write(writer, both, &err));
    assert_int_equal(err.detail, NOCK_NULL_NOT_ALLOWED);
    assert_error(err, NOCK_INVALID, "column x");
    nock_writer_write(writer, first, &err);
    assert_true(nock_writer_finish(writer, &err));
    assert_int_equal(info_of(nock_source_path("a.arrow")).rows, 1);
    nock_batch_release(first);
    nock_batch_release(both);
    nock_array_release(column);
    nock_builder_release(builder);
    nock_schema_release(schema);
}

TEST(metadata_is_kept_at_every_level_and_a_batch_with_its_own_keeps_its_bounds) {
    nock_pair pairs[] = {{{"k", 1}, {"a\0b", 3}}, {{"k", 1}, {"", 0}}};
    nock_metadata metadata = {pairs, 2};
    for (unsigned framing = NOCK_FRAMING_FILE; framing <= NOCK_FRAMING_STREAM; framing++) {
        nock_error err = {0};
        nock_write_options options = {
            .framing = framing, .metadata = metadata, .footer_metadata = metadata};
        nock_writer *writer = trips_writer(nock_sink_path("a.arrow"), &options, &err);
        nock_batch *plain = trips(4, 4, &err),
                   *marked = nock_batch_with_metadata(plain, metadata, &err);
        write_trips(writer, 0, 4, 2, &err);
        nock_writer_write(writer, marked, &err);
        write_trips(writer, 8, 4, 2, &err);
        nock_writer_finish(writer, &err);
        nock_reader *reader = nock_reader_open(nock_source_path("a.arrow"), NULL, &err);
        nock_batch *second = nock_reader_batch(reader, 1, &err);
        assert_int_equal(nock_reader_batch_count(reader, &err), 3);
        nock_metadata found[] = {nock_batch_metadata(second), nock_reader_footer_metadata(reader),
                                 nock_schema_metadata(nock_reader_schema(reader))};
        for (int i = 0; i < 3; i++)
            assert_true(found[i].count == 2 &&
                        nock_bytes_equal(found[i].pairs[0].value, pairs[0].value));
        nock_batch_release(plain);
        nock_batch_release(marked);
        nock_batch_release(second);
        nock_reader_release(reader);
    }
}

TEST(no_byte_of_a_row_that_is_sliced_away_is_written) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_batch *all = trips(0, 100, &err);
    const nock_batch *one = nock_batch_slice(all, 41, 1, &err);
    nock_stream *stream = nock_stream_of(nock_batch_schema(all), &one, 1, &err);
    nock_write(nock_sink_memory(&bytes), stream, NULL, &err);
    assert_non_null(memmem(bytes.data, (size_t)bytes.size, "trip 41", 7));
    assert_null(memmem(bytes.data, (size_t)bytes.size, "trip 40", 7));
    assert_null(memmem(bytes.data, (size_t)bytes.size, "trip 43", 7));
    nock_stream_release(stream);
    nock_batch_release(one);
    nock_batch_release(all);
    free_bytes(bytes);
}

TEST(buffers_that_barely_compress_can_stay_as_they_are) {
    nock_error err = {0};
    nock_bytes bytes =
        trips_bytes(300, 300, (nock_write_options){.compression = NOCK_LZ4, .min_saving = 99});
    assert_non_null(memmem(bytes.data, (size_t)bytes.size, "the note of trip 250.the note", 29));
    assert_int_equal(read_trips(nock_read(source_of(bytes), NULL, &err), 0, &err), 300);
    free_bytes(bytes);
}

TEST(compression_is_named_in_any_case_with_a_level_that_exists) {
    nock_error err = {0};
    nock_compression compression;
    int level;
    assert_true(nock_compression_parse(" ZStd : 19\r\n", &compression, &level, &err));
    assert_true(compression == NOCK_ZSTD && level == 19);
    assert_true(nock_compression_parse("None", &compression, &level, &err));
    assert_true(compression == NOCK_UNCOMPRESSED && level == 0);
    const char *wrong[] = {"", "lzma", "zstd:", "zstd:x", "zstd:1-", "zstd:23", "none:1", "lz4 hc"};
    for (int i = 0; i < 8; i++) {
        assert_false(nock_compression_parse(wrong[i], &compression, &level, &err));
        assert_error(err, NOCK_MISUSE, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_decides_the_framing_and_batches_have_65536_rows),
        cmocka_unit_test(nothing_appears_until_the_writer_finishes_well),
        cmocka_unit_test(replacing_keeps_permissions_and_follows_links),
        cmocka_unit_test(what_is_not_a_regular_file_is_written_directly),
        cmocka_unit_test(a_closed_pipe_is_an_error_that_sticks),
        cmocka_unit_test(unused_entries_survive_unless_they_are_pruned),
        cmocka_unit_test(dictionaries_that_cannot_merge_end_a_batch_in_a_stream_and_fail_in_a_file),
        cmocka_unit_test(readers_meet_a_delta_only_if_deltas_are_asked_for),
        cmocka_unit_test(a_batch_of_another_schema_is_refused_and_harms_nothing),
        cmocka_unit_test(
            a_null_in_a_not_null_column_of_the_callers_batch_is_refused_and_harms_nothing),
        cmocka_unit_test(metadata_is_kept_at_every_level_and_a_batch_with_its_own_keeps_its_bounds),
        cmocka_unit_test(no_byte_of_a_row_that_is_sliced_away_is_written),
        cmocka_unit_test(buffers_that_barely_compress_can_stay_as_they_are),
        cmocka_unit_test(compression_is_named_in_any_case_with_a_level_that_exists),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
