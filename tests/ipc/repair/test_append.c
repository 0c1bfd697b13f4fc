#include "support/trips.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const nock_write_options APPEND = {.append = true, .batch_rows = 10, .threads = 1};
static const nock_write_options RECORD = {
    .append = true, .record = true, .batch_rows = 10, .threads = 1};

/* Returns the bytes that were cut off. */
static int64_t append_trips(const char *path, int64_t first, int64_t count, nock_error *err) {
    nock_writer *writer = trips_writer(nock_sink_path(path), &APPEND, err);
    int64_t torn = nock_writer_torn_bytes(writer);
    write_trips(writer, first, count, 10, err);
    nock_writer_finish(writer, err);
    return torn;
}

static int64_t rows_in(const char *path) {
    nock_error err = {0};
    int64_t rows = read_trips(
        nock_open(path, &(nock_read_options){.validation = NOCK_VALIDATE_STRICT}, &err), 0, &err);
    assert_ok(err);
    return rows;
}

static ino_t inode_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_ino;
}

TEST(appending_in_place_gives_the_bytes_of_writing_at_once) {
    for (int kind = 0; kind < 4; kind++) {
        nock_error err = {0};
        nock_write_options options = {.framing = 1U + (kind & 1),
                                      .compression = kind >> 1 ? NOCK_LZ4 : NOCK_UNCOMPRESSED};
        nock_bytes start = trips_bytes(10, 10, options), all = trips_bytes(60, 10, options);
        put_file("trips", start);
        ino_t inode = inode_of("trips");
        assert_int_equal(append_trips("trips", 10, 20, &err) + append_trips("trips", 0, 0, &err) +
                             append_trips("trips", 30, 30, &err),
                         0);
        assert_ok(err);
        if (options.framing == NOCK_FRAMING_STREAM) assert_file_holds("trips", all);
        assert_int_equal(rows_in("trips"), 60);
        assert_int_equal(inode_of("trips"), inode);
        free_bytes(start);
        free_bytes(all);
    }
}

TEST(appending_starts_a_file_that_is_not_there) {
    nock_error err = {0};
    nock_writer_release(trips_writer(nock_sink_path("new.arrow"), &APPEND, &err));
    assert_int_not_equal(access("new.arrow", F_OK), 0);
    append_trips("new.arrow", 0, 0, &err);
    append_trips("new.arrow", 0, 15, &err);
    assert_int_equal(rows_in("new.arrow"), 15);
}

TEST(a_refused_or_abandoned_append_leaves_every_byte) {
    nock_error err = {0};
    nock_bytes bytes = trips_bytes(30, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE});
    put_file("trips", bytes);
    nock_schema *other = nock_schema_parse("id: int32", &err);
    assert_null(nock_create("trips", other, &APPEND, &err));
    assert_error(err, NOCK_INVALID, "trips: the schemas differ: column id is int32, not int64");
    assert_null(nock_create("trips", other, &(nock_write_options){.record = true}, &err));
    assert_error(err, NOCK_MISUSE, "overwrite");
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
    write_trips(writer, 30, 100, 10, &err);
    nock_writer_flush(writer, &err);
    assert_null(trips_writer(nock_sink_path("trips"), &APPEND, &err));
    assert_error(err, NOCK_IO, "another writer");
    assert_null(trips_writer(nock_sink_path("trips"), NULL, &err));
    assert_error(err, NOCK_IO, "another writer");
    nock_writer_release(writer);
    assert_file_holds("trips", bytes);
    put_file("notes.arrow", nock_string("not Arrow at all\n"));
    append_trips("notes.arrow", 0, 1, &err);
    assert_error(err, NOCK_INVALID, "not Arrow");
    assert_file_holds("notes.arrow", nock_string("not Arrow at all\n"));
    nock_schema_release(other);
    free_bytes(bytes);
}

TEST(a_signal_handler_can_take_back_appends_and_temporary_files) {
    nock_bytes bytes = trips_bytes(30, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE});
    put_file("trips", bytes);
    int files = files_in_folder(), status;
    if (!fork()) {
        nock_error err = {0};
        nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
        write_trips(writer, 30, 100, 10, &err);
        nock_writer_flush(writer, &err);
        trips_writer(nock_sink_path("fresh"), NULL, &err);
        nock_outputs_abandon();
        _exit((int)err.code);
    }
    wait(&status);
    assert_int_equal(status, 0);
    assert_file_holds("trips", bytes);
    assert_int_equal(files_in_folder(), files);
    free_bytes(bytes);
}

/* As Arrow JS writes: no schema behind the magic. */
static nock_bytes without_leading_schema(void) {
    nock_bytes bytes = trips_bytes(30, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE});
    memset((char *)bytes.data + 8, 0, 8 + (size_t)nock_load_int32(bytes.data, 3));
    return bytes;
}

TEST(a_file_that_cannot_stand_without_its_footer_is_rewritten_first) {
    nock_error err = {0};
    nock_bytes bytes = without_leading_schema();
    put_file("trips", bytes);
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
    write_trips(writer, 30, 20, 10, &err);
    nock_writer_flush(writer, &err);
    assert_file_holds("trips", bytes);
    assert_true(nock_writer_finish(writer, &err));
    ino_t inode = inode_of("trips");
    append_trips("trips", 50, 10, &err);
    assert_int_equal(rows_in("trips"), 60);
    assert_int_equal(inode_of("trips"), inode);
    free_bytes(bytes);
}

TEST(a_file_torn_at_any_byte_goes_on_behind_its_last_whole_batch) {
    for (unsigned framing = NOCK_FRAMING_FILE; framing <= NOCK_FRAMING_STREAM; framing++) {
        int64_t starts[2], ends[2];
        nock_bytes bytes = trips_bytes(20, 10, (nock_write_options){.framing = framing});
        const char *path = framing == NOCK_FRAMING_FILE ? "torn.arrow" : "torn.arrows";
        batch_bounds(bytes, starts, ends);
        for (int64_t size = 0; size < bytes.size; size += 1 + size % 7) {
            nock_error err = {0};
            int64_t kept = size >= ends[1] ? 20 : size >= ends[0] ? 10 : 0;
            put_file(path, (nock_bytes){bytes.data, size});
            int64_t torn = append_trips(path, kept, 10, &err);
            assert_ok(err);
            if (size >= starts[1] && size < ends[1]) assert_int_equal(torn, size - starts[1]);
            assert_int_equal(rows_in(path), kept + 10);
        }
        free_bytes(bytes);
    }
}

static nock_bytes unfinished_recording(int64_t *starts, int64_t *ends) {
    nock_error err = {0};
    (void)remove("recording");
    nock_writer *writer = trips_writer(nock_sink_path("recording"), &RECORD, &err);
    write_trips(writer, 0, 10, 10, &err);
    nock_writer_sync(writer, &err);
    write_trips(writer, 10, 20, 10, &err);
    assert_true(nock_writer_finish(writer, &err));
    nock_bytes bytes = get_file("recording");
    batch_bounds(bytes, starts, ends);
    bytes.size = ends[2];
    return bytes;
}

TEST(a_body_that_never_reached_the_storage_is_cut_off) {
    nock_error err = {0};
    int64_t starts[3], ends[3];
    nock_bytes bytes = unfinished_recording(starts, ends);
    memset((char *)bytes.data + ends[2] - 100, 0, 50);
    put_file("recording", bytes);
    assert_int_equal(append_trips("recording", 20, 10, &err), ends[2] - starts[2]);
    assert_int_equal(rows_in("recording"), 30);
    free_bytes(bytes);
}

TEST(damage_in_the_middle_is_refused) {
    for (int place = 0; place < 3; place++) {
        nock_error err = {0};
        int64_t starts[3], ends[3];
        nock_bytes bytes = unfinished_recording(starts, ends);
        memset((char *)bytes.data + (place == 2 ? ends[1] - 100 : starts[1] + 5), place ? 0 : 0x7F,
               place ? 50 : 2);
        put_file("recording", bytes);
        append_trips("recording", 30, 10, &err);
        assert_error(err, NOCK_INVALID, "not its end");
        assert_file_holds("recording", bytes);
        free_bytes(bytes);
    }
}

/* Adds rows until it is killed, and tells `safe` of those that must survive. */
static void add_rows_for_ever(const char *path, int64_t first, bool records,
                              volatile int64_t *safe) {
    nock_error err = {0};
    nock_writer *writer = NULL;
    for (; !err.code; first += 20) {
        if (!writer) writer = trips_writer(nock_sink_path(path), records ? &RECORD : &APPEND, &err);
        write_trips(writer, first, 20, 10, &err);
        if (records ? nock_writer_sync(writer, &err) : nock_writer_finish(writer, &err))
            *safe = first + 20;
        if (!records) writer = NULL;
    }
    (void)fprintf(stderr, "%s\n", err.message);
    _exit(1);
}

TEST(a_kill_at_any_moment_loses_no_synced_row) {
    volatile int64_t *safe =
        mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t seed = 5;
    int64_t rows = 0, gained = 0;
    for (int round = 0; round < 500; round++) {
        nock_error err = {0};
        nock_recovery report;
        int status, kind = round / 5 % 3;
        if (round % 5 == 0) {
            nock_bytes start =
                kind == 2
                    ? without_leading_schema()
                    : trips_bytes(30, 10, (nock_write_options){.framing = 1U + (unsigned)kind});
            put_file("trips", start);
            free_bytes(start);
            *safe = rows = 30;
        }
        pid_t child = fork();
        if (!child) add_rows_for_ever("trips", rows, round % 2, safe);
        nanosleep(&(struct timespec){0, random_below(&seed, 6000000)}, NULL);
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
        assert_true(WIFSIGNALED(status));
        int64_t found = read_trips(nock_salvage(nock_source_path("trips"),
                                                &(nock_read_options){.threads = 1}, &report, &err),
                                   0, &err);
        assert_ok(err);
        assert_true(found >= *safe && found >= rows);
        gained += found - rows;
        rows = found;
    }
    assert_true(gained > 0);
    munmap((void *)safe, 8);
}

TEST(appending_may_repeat_the_metadata_but_not_change_it) {
    nock_error err = {0};
    nock_pair pair = {nock_string("site"), nock_string("north")};
    nock_write_options options = {.append = true, .metadata = {&pair, 1}};
    (void)remove("trips");
    for (int i = 0; i < 3; i++) {
        if (i == 2) pair.value = nock_string("south");
        nock_writer *writer = trips_writer(nock_sink_path("trips"), &options, &err);
        write_trips(writer, 10 * i, 10, 10, &err);
        nock_writer_finish(writer, &err);
    }
    assert_error(err, NOCK_MISUSE, "cannot change the schema's metadata (key site)");
    assert_int_equal(rows_in("trips"), 20);
}

TEST(an_open_reader_goes_on_seeing_the_rows_that_were_there) {
    for (int kind = 0; kind < 4; kind++) {
        nock_error err = {0};
        nock_bytes bytes = trips_bytes(30, 10, (nock_write_options){.framing = 1U + (kind & 1)});
        put_file("trips", bytes);
        nock_source source = (kind & 2 ? nock_source_mapped : nock_source_path)("trips");
        nock_reader *reader = nock_reader_open(source, NULL, &err);
        nock_batch *early = nock_reader_batch(reader, 2, &err), *expected = trips(20, 10, &err);
        append_trips("trips", 30, 500, &err);
        assert_int_equal(read_trips(nock_reader_stream(reader, NULL, &err), 0, &err), 30);
        assert_ok(err);
        nock_reader_release(reader);
        assert_true(nock_batch_equal(early, expected));
        nock_batch_release(early);
        nock_batch_release(expected);
        free_bytes(bytes);
    }
}

TEST(a_file_with_a_stream_or_zeros_behind_it_is_rewritten) {
    static const char zeros[64];
    nock_error err = {0};
    nock_bytes file = trips_bytes(30, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE}),
               stream = {0};
    nock_writer *writer = trips_writer(nock_sink_memory(&stream), NULL, &err);
    write_trips(writer, 30, 10, 10, &err);
    nock_writer_finish(writer, &err);
    for (int rows = 30; rows <= 40; rows += 10) {
        nock_bytes both = join_bytes(file, rows == 30 ? (nock_bytes){zeros, sizeof zeros} : stream);
        put_file("trips", both);
        append_trips("trips", rows, 10, &err);
        assert_ok(err);
        assert_int_equal(rows_in("trips"), rows + 10);
        free_bytes(both);
    }
    free_bytes(file);
    free_bytes(stream);
}

TEST(metadata_that_only_the_footer_has_is_made_safe_by_one_rewrite) {
    nock_error err = {0};
    nock_pair pair = {nock_string("geo"), nock_string("v")};
    nock_bytes bytes = trips_bytes(10, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE});
    put_file("trips", bytes);
    nock_write_options options = {.append = true, .footer_metadata = {&pair, 1}};
    nock_writer_finish(trips_writer(nock_sink_path("trips"), &options, &err), &err);
    append_trips("trips", 10, 10, &err);
    ino_t inode = inode_of("trips");
    struct stat status;
    assert_int_equal(stat("trips", &status), 0);
    assert_int_equal(truncate("trips", status.st_size - 50), 0);
    append_trips("trips", 20, 10, &err);
    assert_int_equal(inode_of("trips"), inode);
    nock_reader *reader = nock_reader_open(nock_source_path("trips"), NULL, &err);
    assert_ok(err);
    assert_int_equal(nock_metadata_get(nock_reader_footer_metadata(reader), "geo").size, 1);
    nock_reader_release(reader);
    free_bytes(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(appending_in_place_gives_the_bytes_of_writing_at_once),
        cmocka_unit_test(appending_starts_a_file_that_is_not_there),
        cmocka_unit_test(a_refused_or_abandoned_append_leaves_every_byte),
        cmocka_unit_test(a_signal_handler_can_take_back_appends_and_temporary_files),
        cmocka_unit_test(a_file_that_cannot_stand_without_its_footer_is_rewritten_first),
        cmocka_unit_test(a_file_torn_at_any_byte_goes_on_behind_its_last_whole_batch),
        cmocka_unit_test(a_body_that_never_reached_the_storage_is_cut_off),
        cmocka_unit_test(damage_in_the_middle_is_refused),
        cmocka_unit_test(a_kill_at_any_moment_loses_no_synced_row),
        cmocka_unit_test(appending_may_repeat_the_metadata_but_not_change_it),
        cmocka_unit_test(an_open_reader_goes_on_seeing_the_rows_that_were_there),
        cmocka_unit_test(a_file_with_a_stream_or_zeros_behind_it_is_rewritten),
        cmocka_unit_test(metadata_that_only_the_footer_has_is_made_safe_by_one_rewrite),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
