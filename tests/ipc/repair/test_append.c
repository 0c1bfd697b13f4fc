#include "targets.h"

#include <errno.h>

static const char ZEROS[5000];

static nock_bytes old_trips(nock_framing framing) {
    return trips_bytes(30, 10, (nock_write_options){.framing = framing});
}

static void put_old_trips(nock_framing framing) {
    nock_bytes bytes = old_trips(framing);
    put_file("trips", bytes);
    free_bytes(bytes);
}

static void assert_child_succeeds(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(appending_in_place_gives_the_bytes_of_writing_in_one_pass) {
    for (int kind = 0; kind < 4; kind++) {
        nock_error err = {0};
        nock_write_options options = {.framing = 1U + (kind & 1),
                                      .compression = kind >> 1 ? NOCK_LZ4 : NOCK_UNCOMPRESSED};
        nock_bytes start = trips_in_one_pass(10, options), all = trips_in_one_pass(3000, options);
        put_file("trips", start);
        uint64_t inode = file_number("trips");
        assert_int_equal(append_trips("trips", 10, 20, &err), 0);
        assert_int_equal(append_trips("trips", 0, 0, &err), 0);
        assert_int_equal(append_trips("trips", 30, 2000, &err), 0);
        assert_int_equal(append_trips("trips", 2030, 970, &err), 0);
        assert_ok(err);
        assert_file_holds("trips", all);
        assert_int_equal(file_number("trips"), inode);
        free_bytes(start);
        free_bytes(all);
    }
}

TEST(a_first_append_shows_nothing_until_it_finishes) {
    for (int is_empty = 0; is_empty < 2; is_empty++) {
        nock_error err = {0};
        (void)remove("new.arrow");
        if (is_empty) put_file("new.arrow", nock_string(""));
        nock_writer *writer = trips_writer(nock_sink_path("new.arrow"), &APPEND, &err);
        write_trips(writer, 0, 15, 10, &err);
        assert_true(nock_writer_flush(writer, &err));
        if (is_empty)
            assert_file_holds("new.arrow", nock_string(""));
        else
            assert_int_not_equal(access("new.arrow", F_OK), 0);
        nock_writer_release(writer);
        assert_int_equal(access("new.arrow", F_OK) == 0, is_empty);
        append_trips("new.arrow", 0, 0, &err);
        append_trips("new.arrow", 0, 15, &err);
        assert_int_equal(rows_in("new.arrow"), 15);
    }
}

TEST(a_refused_append_leaves_every_byte) {
    nock_error err = {0};
    nock_bytes bytes = old_trips(NOCK_FRAMING_FILE);
    put_file("trips", bytes);
    nock_schema *other = nock_schema_parse("id: utf8", &err);
    assert_null(nock_create("trips", other, &APPEND, &err));
    assert_error(err, NOCK_INVALID, "trips: column id: it is utf8, not int64");
    assert_null(nock_create("trips", other, &(nock_write_options){.record = true}, &err));
    assert_error(err, NOCK_MISUSE, "overwrite");
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
    if (HAS_FILE_LOCKS) {
        assert_null(trips_writer(nock_sink_path("trips"), &APPEND, &err));
        assert_error(err, NOCK_IO, "another writer");
        assert_null(trips_writer(nock_sink_path("trips"), NULL, &err));
        assert_error(err, NOCK_IO, "another writer");
    }
    assert_file_holds("trips", bytes);
    nock_writer_release(writer);
    put_file("notes.arrow", nock_string("not Arrow at all\n"));
    append_trips("notes.arrow", 0, 1, &err);
    assert_error(err, NOCK_INVALID, "not Arrow");
    assert_file_holds("notes.arrow", nock_string("not Arrow at all\n"));
    nock_schema_release(other);
    free_bytes(bytes);
}

enum { ENDS_IN_FOUR_ZEROS = 3, ENDINGS = 7, FINISHED_ENDINGS = 5 };

/* 30 rows in a file, in streams that end in various ways, and before a killed append. */
static nock_bytes with_ending(int ending) {
    if (ending >= FINISHED_ENDINGS)
        return killed_append(ending == FINISHED_ENDINGS ? NOCK_FRAMING_FILE : NOCK_FRAMING_STREAM);
    nock_bytes bytes = old_trips(ending ? NOCK_FRAMING_STREAM : NOCK_FRAMING_FILE);
    int64_t cut = ending == 2 || ending == ENDS_IN_FOUR_ZEROS ? 8 : 0;
    int64_t zeros = ending == ENDS_IN_FOUR_ZEROS ? 4 : ending == 4 ? (int64_t)sizeof ZEROS : 0;
    nock_bytes ended =
        join_bytes((nock_bytes){bytes.data, bytes.size - cut}, (nock_bytes){ZEROS, zeros});
    free_bytes(bytes);
    return ended;
}

TEST(an_append_that_is_given_up_is_tidied_away) {
    for (int ending = 0; ending < ENDINGS; ending++) {
        nock_error err = {0};
        nock_bytes bytes = with_ending(ending);
        put_file("trips", bytes);
        nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
        write_trips(writer, 30, 3000, 10, &err);
        assert_true(nock_writer_sync(writer, &err));
        assert_int_equal(committed_rows("trips"), 30);
        nock_writer_release(writer);
        if (ending < FINISHED_ENDINGS)
            assert_file_holds("trips", bytes);
        else
            assert_int_equal(rows_in("trips"), 30);
        free_bytes(bytes);
    }
}

TEST(an_open_reader_goes_on_seeing_the_rows_that_were_there) {
    for (int kind = 0; kind < 4 * ENDINGS; kind++) {
        nock_error err = {0};
        nock_bytes bytes = with_ending(kind / 4);
        nock_source source = (kind & 1 ? mapped_if_it_can_be_cut : nock_source_path)("trips");
        put_file("trips", bytes);
        uint64_t inode = file_number("trips");
        nock_reader *before = nock_reader_open(source, NULL, &err);
        nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
        write_trips(writer, 30, 10, 10, &err);
        nock_writer_flush(writer, &err);
        nock_reader *during = nock_reader_open(source, NULL, &err);
        nock_batch *early = nock_reader_batch(during, 2, &err), *expected = trips(20, 10, &err);
        assert_int_equal(nock_writer_torn_bytes(writer), 0);
        if (kind & 2)
            nock_writer_finish(writer, &err);
        else
            nock_writer_release(writer);
        assert_int_equal(read_trips(nock_reader_stream(before, NULL, &err), 0, &err), 30);
        assert_int_equal(read_trips(nock_reader_stream(during, NULL, &err), 0, &err), 30);
        assert_ok(err);
        nock_reader_release(before);
        nock_reader_release(during);
        assert_true(nock_batch_equal(early, expected));
        if (kind & 2) assert_int_equal(rows_in("trips"), 40);
        if (kind / 4 != ENDS_IN_FOUR_ZEROS) assert_int_equal(file_number("trips"), inode);
        nock_batch_release(early);
        nock_batch_release(expected);
        free_bytes(bytes);
    }
}

TEST(an_abandoned_append_neither_commits_nor_tidies) {
    put_old_trips(NOCK_FRAMING_FILE);
    int files = files_in_folder();
    pid_t child = fork();
    if (!child) {
        nock_error err = {0};
        nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
        write_trips(writer, 30, 100, 10, &err);
        nock_writer_flush(writer, &err);
        trips_writer(nock_sink_path("fresh"), NULL, &err);
        nock_outputs_abandon();
        nock_writer_finish(writer, &err);
        _exit(err.os_error != ECANCELED);
    }
    assert_child_succeeds(child);
    assert_int_equal(committed_rows("trips"), 30);
    assert_int_equal(files_in_folder(), files);
}

TEST(a_forked_child_leaves_its_parents_append_alone) {
    nock_error err = {0};
    put_old_trips(NOCK_FRAMING_FILE);
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &APPEND, &err);
    write_trips(writer, 30, 100, 10, &err);
    nock_writer_flush(writer, &err);
    pid_t child = fork();
    if (!child) {
        nock_writer_release(writer);
        _exit(0);
    }
    assert_child_succeeds(child);
    assert_true(nock_writer_finish(writer, &err));
    assert_int_equal(rows_in("trips"), 130);
}

/* SIGXFSZ keeps its default, so a write at the limit would end the child. */
TEST(a_limit_on_the_file_size_refuses_only_what_does_not_fit) {
    static const rlim_t limits[] = {100, 4100, 8190, 20001, 65536, 90000};
    for (int kind = 0; kind < 12; kind++) {
        nock_bytes bytes = old_trips(1U + (kind & 1));
        rlim_t limit = limits[kind / 2];
        put_file("trips", bytes);
        pid_t child = fork();
        if (!child) {
            nock_error err = {0};
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit});
            append_trips("trips", 30, 300, &err);
            _exit(err.os_error != (limit < 65536 ? EFBIG : 0));
        }
        assert_child_succeeds(child);
        if (limit < 65536)
            assert_file_holds("trips", bytes);
        else
            assert_int_equal(rows_in("trips"), 330);
        free_bytes(bytes);
    }
}

/* As Arrow JS writes: no schema behind the magic. */
static nock_bytes without_leading_schema(void) {
    nock_bytes bytes = old_trips(NOCK_FRAMING_FILE);
    memset((char *)bytes.data + 8, 0, 8 + (size_t)nock_load_int32(bytes.data, 3));
    return bytes;
}

TEST(a_file_that_cannot_stand_without_its_footer_is_rewritten_first) {
    for (int records = 0; records < 2; records++) {
        nock_error err = {0};
        nock_bytes bytes = without_leading_schema();
        nock_write_options options = records ? recording_in(NOCK_FRAMING_FILE) : APPEND;
        put_file("trips", bytes);
        nock_writer *writer = trips_writer(nock_sink_path("trips"), &options, &err);
        write_trips(writer, 30, 20, 10, &err);
        nock_writer_flush(writer, &err);
        if (records)
            assert_int_equal(committed_rows("trips"), 50);
        else
            assert_file_holds("trips", bytes);
        assert_true(nock_writer_finish(writer, &err));
        uint64_t inode = file_number("trips");
        append_trips("trips", 50, 10, &err);
        assert_int_equal(rows_in("trips"), 60);
        assert_int_equal(file_number("trips"), inode);
        free_bytes(bytes);
    }
}

TEST(a_file_with_a_stream_or_zeros_behind_it_is_rewritten) {
    nock_error err = {0};
    nock_bytes file = old_trips(NOCK_FRAMING_FILE), stream = {0};
    nock_writer *writer = trips_writer(nock_sink_memory(&stream), NULL, &err);
    write_trips(writer, 30, 10, 10, &err);
    nock_writer_finish(writer, &err);
    for (int rows = 30; rows <= 40; rows += 10) {
        nock_bytes both = join_bytes(file, rows == 30 ? (nock_bytes){ZEROS, 64} : stream);
        put_file("trips", both);
        append_trips("trips", rows, 10, &err);
        assert_ok(err);
        assert_int_equal(rows_in("trips"), rows + 10);
        free_bytes(both);
    }
    free_bytes(file);
    free_bytes(stream);
}

TEST(a_truncated_target_that_is_no_recording_is_refused) {
    EACH_FRAMING(framing) {
        int64_t starts[3], ends[3];
        nock_bytes bytes = old_trips(framing);
        batch_bounds(bytes, starts, ends);
        for (int64_t size = 8; size < bytes.size; size += 8) {
            nock_error err = {0};
            nock_bytes cut = {bytes.data, size - 1};
            nock_write_options options =
                size > ends[0] && size % 16 ? recording_in(framing) : APPEND;
            put_file("trips", cut);
            assert_null(trips_writer(nock_sink_path("trips"), &options, &err));
            assert_error(err, NOCK_TRUNCATED, size > 8 ? "nock recover" : "trips");
            assert_file_holds("trips", cut);
        }
        free_bytes(bytes);
    }
}

TEST(recovery_leaves_out_the_rows_of_a_killed_append) {
    EACH_FRAMING(framing) {
        int64_t starts[3], ends[3];
        nock_recovery report;
        nock_bytes bytes = killed_append(framing), later = {0};
        put_file("trips", bytes);
        assert_int_equal(recovered_rows("trips", &report), 30);
        assert_true(!report.lost_bytes && !report.lost_batches);

        nock_error err = {0};
        nock_writer *writer = trips_writer(nock_sink_memory(&later), NULL, &err);
        write_trips(writer, 30, 5, 5, &err);
        nock_writer_finish(writer, &err);
        nock_bytes glued = join_bytes(bytes, later);
        put_file("trips", glued);
        assert_int_equal(recovered_rows("trips", &report), 35);
        assert_true(!report.lost_bytes && !report.lost_batches);

        put_file("trips", (nock_bytes){bytes.data, 8000});
        assert_int_equal(recovered_rows("trips", &report), 30);

        batch_bounds(bytes, starts, ends);
        memset((char *)bytes.data + starts[2], 'x', 40);
        put_file("trips", bytes);
        assert_int_equal(recovered_rows("trips", &report), 20);
        free_bytes(glued);
        free_bytes(later);
        free_bytes(bytes);
    }
}

enum { ROWS_AT_ONCE = 40 };

/* Adds rows until it is killed, and tells `done` of those that must survive. */
static void add_rows_for_ever(int64_t first, const nock_write_options *options,
                              volatile int64_t *done) {
    nock_error err = {0};
    nock_writer *writer = NULL;
    for (; !err.code; first += ROWS_AT_ONCE) {
        if (!writer) writer = trips_writer(nock_sink_path("trips"), options, &err);
        write_trips(writer, first, ROWS_AT_ONCE, 10, &err);
        if (options->record ? nock_writer_flush(writer, &err) : nock_writer_finish(writer, &err))
            *done = first + ROWS_AT_ONCE;
        if (!options->record) writer = NULL;
    }
    (void)fprintf(stderr, "%s\n", err.message);
    _exit(1);
}

TEST(a_kill_at_any_moment_leaves_the_committed_rows) {
    volatile int64_t *done = share_with_children(8);
    uint64_t seed = 5;
    int64_t rows = 0;
    for (int round = 0; round < 300; round++) {
        int status, kind = round / 5 % 3;
        if (round % 5 == 0) {
            nock_bytes start =
                kind == 2 ? without_leading_schema() : old_trips(1U + (unsigned)kind);
            put_file("trips", start);
            free_bytes(start);
            rows = 30;
        }
        *done = rows;
        nock_write_options options = round % 2 ? recording_in(NOCK_FRAMING_FILE) : APPEND;
        pid_t child = fork();
        if (!child) add_rows_for_ever(rows, &options, done);
        nanosleep(&(struct timespec){0, random_below(&seed, 6000000)}, NULL);
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
        assert_true(WIFSIGNALED(status));
        rows = committed_rows("trips");
        assert_true(rows == *done || rows == *done + ROWS_AT_ONCE);
    }
    unmap_memory((void *)done, 8);
}

static int64_t append_with(nock_write_options options, int64_t first, nock_error *err) {
    options.append = true;
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &options, err);
    write_trips(writer, first, 10, 10, err);
    return nock_writer_finish(writer, err) ? rows_in("trips") : -1;
}

TEST(appending_rewrites_the_target_only_for_metadata_that_changes) {
    nock_error err = {0};
    nock_pair pair = {nock_string("site"), nock_string("north")};
    nock_write_options options = {.metadata = {&pair, 1}};
    (void)remove("trips");
    assert_int_equal(append_with(options, 0, &err), 10);
    uint64_t inode = file_number("trips");
    assert_int_equal(append_with(options, 10, &err), 20);
    assert_int_equal(file_number("trips"), inode);
    for (int drops = 0; drops < 2; drops++) {
        pair.value = nock_string(drops ? "west" : "south");
        options.drop_metadata = (const char *[]){drops ? "site" : NULL, NULL};
        assert_int_equal(append_with(options, 20 + 10 * drops, &err), 30 + 10 * drops);
        nock_stream *stream = nock_open("trips", NULL, &err);
        nock_metadata metadata = nock_schema_metadata(nock_stream_schema(stream));
        assert_int_equal(metadata.count, 1);
        assert_true(nock_bytes_equal(nock_metadata_get(metadata, "site"), pair.value));
        nock_stream_release(stream);
    }
}

/* The value of a key in the metadata of a file's footer, which must be that of its first message.
 */
static void assert_footer_has(const char *key, const char *value) {
    nock_bytes bytes = get_file("trips");
    nock_read_options options = {.ending = NOCK_END_AT_MARKER};
    for (int64_t skip = 0; skip <= 8; skip += 8) {
        nock_error err = {0};
        nock_reader *reader = nock_reader_open(
            nock_source_memory(bytes.data + skip, bytes.size - skip), &options, &err);
        assert_ok(err);
        assert_true(nock_bytes_equal(nock_metadata_get(nock_reader_footer_metadata(reader), key),
                                     nock_string(value)));
        nock_reader_release(reader);
    }
    free_bytes(bytes);
}

TEST(the_footers_metadata_always_agrees_with_the_first_message) {
    nock_error err = {0};
    nock_pair pair = {nock_string("stage"), nock_string("one")};
    nock_write_options options = {.footer_metadata = {&pair, 1}};
    put_old_trips(NOCK_FRAMING_FILE);
    assert_int_equal(append_with(options, 30, &err), 40);
    assert_footer_has("stage", "one");
    uint64_t inode = file_number("trips");
    assert_int_equal(append_with(options, 40, &err), 50);
    assert_int_equal(file_number("trips"), inode);
    pair.value = nock_string("two");
    assert_int_equal(append_with(options, 50, &err), 60);
    assert_footer_has("stage", "two");

    nock_bytes bytes = get_file("trips");
    *(char *)memmem(bytes.data, (size_t)bytes.size, "two", 3) = 'T';
    put_file("trips", bytes);
    assert_int_equal(append_with(APPEND, 60, &err), 70);
    assert_footer_has("stage", "two");
    free_bytes(bytes);
}

static bool schema_has(const char *key) {
    nock_error err = {0};
    nock_stream *stream = nock_open("trips", NULL, &err);
    assert_ok(err);
    bool has = nock_metadata_get(nock_schema_metadata(nock_stream_schema(stream)), key).data;
    nock_stream_release(stream);
    return has;
}

TEST(metadata_that_gives_values_their_meaning_must_agree_or_be_dropped) {
    EACH_FRAMING(framing) {
        nock_error err = {0};
        nock_pair pairs[] = {
            {nock_string("huggingface"),
             nock_string("{\"info\": {\"features\": {\"id\": {\"names\": [\"cat\", \"dog\"]}}}}")},
            {nock_string("site"), nock_string("north")}};
        (void)remove("trips");
        append_with((nock_write_options){.framing = framing, .metadata = {pairs, 2}}, 0, &err);
        append_with(APPEND, 10, &err);
        assert_int_equal(err.detail, NOCK_METADATA_DIFFERS);
        assert_error(err, NOCK_INVALID, "huggingface");
        nock_write_options options = {.drop_metadata = (const char *[]){"huggingface", NULL}};
        assert_int_equal(append_with(options, 10, &err), 20);
        assert_true(!schema_has("huggingface") && schema_has("site"));
    }
}

static void note_codec(void *context, const nock_message_info *message) {
    if (!message->is_dictionary) *(nock_compression *)context = message->compression;
}

TEST(the_codec_stays_unless_one_is_given_even_none) {
    nock_compression given[] = {NOCK_ZSTD, 0, NOCK_UNCOMPRESSED, 0, NOCK_LZ4};
    (void)remove("trips");
    for (int i = 0; i < 5; i++) {
        nock_error err = {0};
        nock_file_info info;
        nock_compression last = 0;
        append_with((nock_write_options){.compression = given[i]}, 10 * i, &err);
        nock_reader *reader = nock_reader_open(nock_source_path("trips"), NULL, &err);
        nock_reader_inspect(reader, &info,
                            &(nock_inspection){.visit = note_codec, .context = &last}, &err);
        nock_reader_release(reader);
        assert_ok(err);
        assert_int_equal(last, given[given[i] ? i : i - 1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(appending_in_place_gives_the_bytes_of_writing_in_one_pass),
        cmocka_unit_test(a_first_append_shows_nothing_until_it_finishes),
        cmocka_unit_test(a_refused_append_leaves_every_byte),
        cmocka_unit_test(an_append_that_is_given_up_is_tidied_away),
        cmocka_unit_test(an_open_reader_goes_on_seeing_the_rows_that_were_there),
        cmocka_unit_test(an_abandoned_append_neither_commits_nor_tidies),
        cmocka_unit_test(a_forked_child_leaves_its_parents_append_alone),
        cmocka_unit_test(a_limit_on_the_file_size_refuses_only_what_does_not_fit),
        cmocka_unit_test(a_file_that_cannot_stand_without_its_footer_is_rewritten_first),
        cmocka_unit_test(a_file_with_a_stream_or_zeros_behind_it_is_rewritten),
        cmocka_unit_test(a_truncated_target_that_is_no_recording_is_refused),
        cmocka_unit_test(recovery_leaves_out_the_rows_of_a_killed_append),
        cmocka_unit_test(a_kill_at_any_moment_leaves_the_committed_rows),
        cmocka_unit_test(appending_rewrites_the_target_only_for_metadata_that_changes),
        cmocka_unit_test(the_footers_metadata_always_agrees_with_the_first_message),
        cmocka_unit_test(metadata_that_gives_values_their_meaning_must_agree_or_be_dropped),
        cmocka_unit_test(the_codec_stays_unless_one_is_given_even_none),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
