/* Following a file while it grows, and while something else happens to it. */
#include "support/trips.h"

static nock_bytes some_trips(int64_t first, int64_t count, nock_framing framing) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_write_options options = {.framing = framing, .batch_rows = 10};
    nock_writer *writer = trips_writer(nock_sink_memory(&bytes), &options, &err);
    write_trips(writer, first, count, 10, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
    return bytes;
}

static nock_bytes without_marker(nock_bytes stream) {
    return (nock_bytes){stream.data, stream.size - 8};
}

/* Writes to the file itself, unlike put_file(), which makes a new one. */
static void write_to(const char *path, int flags, nock_bytes bytes) {
    int fd = open(path, O_WRONLY | flags);
    assert_int_equal(write(fd, bytes.data, (size_t)bytes.size), bytes.size);
    close(fd);
}

/* What happens to the file while the reader waits. */
typedef struct script {
    void (*act)(struct script *self);
    nock_bytes bytes;
    int looks, most_looks;
} script;

static bool play(void *context) {
    script *self = context;
    if (self->looks++ == self->most_looks) return false;
    self->act(self);
    return true;
}

static nock_stream *follow(script *events, nock_error *err) {
    return nock_open("trips", &(nock_read_options){.follow = play, .follow_context = events}, err);
}

static void add_some_bytes(script *self) {
    int64_t step = self->bytes.size < 53 ? self->bytes.size : 53;
    write_to("trips", O_APPEND, (nock_bytes){self->bytes.data, step});
    self->bytes = (nock_bytes){self->bytes.data + step, self->bytes.size - step};
}

TEST(following_goes_on_into_glued_parts_and_ends_with_the_last) {
    for (unsigned mix = 0; mix < 4; mix++) {
        nock_bytes a = some_trips(0, 30, 1 + mix % 2), b = some_trips(30, 30, 1 + mix / 2),
                   both = join_bytes(a, b);
        int64_t written[] = {a.size + 3, a.size + 8, a.size + b.size / 2, both.size - 1, both.size};
        for (int i = 0; i < 5; i++) {
            nock_error err = {0};
            put_file("trips", (nock_bytes){both.data, written[i]});
            script events = {add_some_bytes,
                             {both.data + written[i], both.size - written[i]},
                             .most_looks = 1000};
            assert_int_equal(read_trips(follow(&events, &err), 0, &err), 60);
            assert_ok(err);
            assert_int_equal(events.looks, (both.size - written[i] + 52) / 53);
        }
        free_bytes(a);
        free_bytes(b);
        free_bytes(both);
    }
}

TEST(the_caller_can_end_following_inside_a_glued_part) {
    for (unsigned framing = 1; framing <= 2; framing++) {
        nock_bytes a = some_trips(0, 30, NOCK_FRAMING_STREAM), b = some_trips(30, 30, framing);
        for (int64_t size = 2; size < 100; size += 7) {
            nock_error err = {0};
            put_file("trips", a);
            write_to("trips", O_APPEND, (nock_bytes){b.data, size});
            script events = {0};
            assert_int_equal(read_trips(follow(&events, &err), 0, &err), 30);
            assert_ok(err);
            assert_int_equal(events.looks, 1);
        }
        free_bytes(a);
        free_bytes(b);
    }
}

static void rewrite(script *self) { write_to("trips", O_TRUNC, self->bytes); }

static void empty(script *self) {
    (void)self;
    write_to("trips", O_TRUNC, nock_string(""));
}

static void replace(script *self) { put_file("trips", self->bytes); }

static void remove_it(script *self) {
    (void)self;
    (void)remove("trips");
}

TEST(a_file_that_is_rewritten_replaced_or_removed_is_an_error) {
    static const struct {
        void (*act)(script *self);
        const char *says;
    } cases[] = {{rewrite, "rewritten"},
                 {empty, "truncated"},
                 {replace, "replaced"},
                 {remove_it, "removed"}};
    /* With 70 rows between them, the batches of both have the same sizes. */
    nock_bytes old = some_trips(700, 10, NOCK_FRAMING_STREAM),
               other = some_trips(770, 40, NOCK_FRAMING_STREAM);
    for (int i = 0; i < 4; i++) {
        nock_error err = {0};
        put_file("trips", without_marker(old));
        script events = {cases[i].act, other, .most_looks = 5};
        assert_int_equal(read_trips(follow(&events, &err), 700, &err), 10);
        assert_int_equal(err.detail, NOCK_INPUT_CHANGED);
        assert_error(err, NOCK_INVALID, cases[i].says);
    }
    free_bytes(old);
    free_bytes(other);
}

TEST(a_rewrite_between_two_batches_is_noticed_too) {
    nock_error err = {0};
    nock_bytes old = some_trips(700, 10, NOCK_FRAMING_STREAM),
               other = some_trips(770, 40, NOCK_FRAMING_STREAM);
    put_file("trips", without_marker(old));
    script events = {.bytes = other};
    nock_stream *stream = follow(&events, &err);
    nock_batch_release(nock_stream_next(stream, &err));
    rewrite(&events);
    assert_int_equal(read_trips(stream, 710, &err), 0);
    assert_int_equal(err.detail, NOCK_INPUT_CHANGED);
    free_bytes(old);
    free_bytes(other);
}

static void add_and_rename(script *self) {
    write_to("trips", O_APPEND, self->bytes);
    assert_int_equal(rename("trips", "trips.1"), 0);
}

TEST(rows_written_before_a_file_leaves_its_path_are_delivered) {
    nock_error err = {0};
    nock_bytes all = some_trips(0, 30, NOCK_FRAMING_STREAM);
    put_file("trips", (nock_bytes){all.data, all.size / 2});
    script events = {add_and_rename, {all.data + all.size / 2, all.size / 2 - 8}, .most_looks = 5};
    assert_int_equal(read_trips(follow(&events, &err), 0, &err), 30);
    assert_int_equal(err.detail, NOCK_INPUT_CHANGED);
    free_bytes(all);
}

TEST(a_change_of_working_folder_is_no_removal) {
    nock_error err = {0};
    nock_bytes all = some_trips(0, 30, NOCK_FRAMING_STREAM);
    put_file("trips", without_marker(all));
    script events = {remove_it, .most_looks = 3};
    nock_stream *stream = follow(&events, &err);
    assert_true(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    assert_int_equal(read_trips(stream, 0, &err), 30);
    assert_int_equal(chdir(".."), 0);
    assert_ok(err);
    free_bytes(all);
}

TEST(a_reader_is_seekable_only_if_there_is_nothing_to_follow) {
    for (unsigned framing = 1; framing <= 2; framing++) {
        nock_bytes all = some_trips(0, 30, framing);
        for (int64_t missing = 0; missing <= 8; missing += 8) {
            nock_error err = {0};
            put_file("trips", (nock_bytes){all.data, all.size - missing});
            nock_read_options options = {.follow = play, .follow_context = &(script){0}};
            nock_reader *reader = nock_reader_open(nock_source_path("trips"), &options, &err);
            bool is_complete = framing == NOCK_FRAMING_FILE && !missing;
            assert_int_equal(nock_reader_is_seekable(reader), is_complete);
            assert_int_equal(nock_reader_batch_length(reader, 1, &err), is_complete ? 10 : -1);
            nock_reader_release(reader);
        }
        free_bytes(all);
    }
}

/* A recording of 30 rows that was killed; with `in_commit`, just before its footer counted the last
 * of 40. */
static void put_killed_recording(nock_framing framing, bool in_commit) {
    nock_error err = {0};
    nock_write_options options = {.framing = framing, .record = true, .batch_rows = 10};
    (void)remove("trips");
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &options, &err);
    write_trips(writer, 0, 30, 10, &err);
    nock_writer_flush(writer, &err);
    nock_bytes before = get_file("trips");
    write_trips(writer, 30, in_commit ? 10 : 0, 10, &err);
    assert_true(nock_writer_flush(writer, &err));
    nock_writer_release(writer);
    nock_bytes after = get_file("trips");
    assert_int_equal(after.size, before.size);
    int64_t half = after.size / 2;
    memcpy((char *)after.data + half, before.data + half, (size_t)(after.size - half));
    put_file("trips", after);
    free_bytes(before);
    free_bytes(after);
}

static void glue_once(script *self) {
    if (self->looks == 1) write_to("trips", O_APPEND, self->bytes);
}

TEST(following_goes_on_into_what_is_glued_to_a_killed_recording) {
    for (unsigned kind = 0; kind < 12; kind++) {
        nock_error err = {0};
        bool is_late = kind & 2;
        put_killed_recording(kind < 4 ? NOCK_FRAMING_STREAM : NOCK_FRAMING_FILE, kind >= 8);
        script events = {glue_once, some_trips(30, 20, 1 + kind % 2), is_late, 10};
        if (is_late) glue_once(&events);
        assert_int_equal(read_trips(follow(&events, &err), 0, &err), 50);
        assert_int_equal(events.looks, 1);
        assert_int_equal(read_trips(nock_open("trips", NULL, &err), 0, &err), 50);
        assert_ok(err);
        free_bytes(events.bytes);
    }
}

static void restart_once(script *self) {
    nock_error err = {0};
    if (self->looks != 1) return;
    nock_write_options options = {.append = true, .record = true};
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &options, &err);
    write_trips(writer, 30, 5, 5, &err);
    assert_true(nock_writer_finish(writer, &err));
}

TEST(a_batch_that_a_restart_drops_is_never_delivered) {
    nock_error err = {0};
    put_killed_recording(NOCK_FRAMING_FILE, true);
    script events = {restart_once, .most_looks = 10};
    assert_int_equal(read_trips(follow(&events, &err), 0, &err), 35);
    assert_ok(err);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(following_goes_on_into_glued_parts_and_ends_with_the_last),
        cmocka_unit_test(the_caller_can_end_following_inside_a_glued_part),
        cmocka_unit_test(a_file_that_is_rewritten_replaced_or_removed_is_an_error),
        cmocka_unit_test(a_rewrite_between_two_batches_is_noticed_too),
        cmocka_unit_test(rows_written_before_a_file_leaves_its_path_are_delivered),
        cmocka_unit_test(a_change_of_working_folder_is_no_removal),
        cmocka_unit_test(a_reader_is_seekable_only_if_there_is_nothing_to_follow),
        cmocka_unit_test(following_goes_on_into_what_is_glued_to_a_killed_recording),
        cmocka_unit_test(a_batch_that_a_restart_drops_is_never_delivered),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
