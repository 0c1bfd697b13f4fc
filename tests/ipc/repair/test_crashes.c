/* Every state that a kill or a power cut can leave. The linker sends the library's writes, syncs
 * and truncations through a journal here, and parts of that are then played onto the old bytes. */
#include "targets.h"

enum { PAGE = 4096 };

typedef enum step_kind { WRITE, RESIZE, SYNC } step_kind;

/* A write is split into the pages that it touches, since it can be torn between any two. */
typedef struct step {
    step_kind kind;
    int64_t offset, size, data;
    int64_t flushed, synced; /* the rows that the program had been promised before it */
} step;

static struct {
    bool is_on;
    nock_vector steps, data;
    int64_t flushed, synced, bytes, syncs;
} journal;

static void note(step_kind kind, int64_t offset, const void *bytes, int64_t size) {
    nock_error err = {0};
    step next = {kind, offset, size, journal.data.size, journal.flushed, journal.synced};
    journal.bytes += size;
    journal.syncs += kind == SYNC;
    if (!journal.is_on) return;
    nock_vector_append(&journal.steps, &next, sizeof next, &err);
    nock_vector_append(&journal.data, bytes, size, &err);
    assert_ok(err);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
bool __real_nock_fd_write_at(int fd, const void *bytes, int64_t size, int64_t offset);
bool __wrap_nock_fd_write_at(int fd, const void *bytes, int64_t size, int64_t offset);
bool __real_nock_fd_resize(int fd, int64_t size);
bool __wrap_nock_fd_resize(int fd, int64_t size);
bool __wrap_nock_fd_sync(int fd);

bool __wrap_nock_fd_write_at(int fd, const void *bytes, int64_t size, int64_t offset) {
    for (int64_t done = 0, part; done < size; done += part) {
        part = nock_min(size - done, PAGE - (offset + done) % PAGE);
        note(WRITE, offset + done, (const char *)bytes + done, part);
    }
    return __real_nock_fd_write_at(fd, bytes, size, offset);
}

bool __wrap_nock_fd_resize(int fd, int64_t size) {
    note(RESIZE, size, NULL, 0);
    return __real_nock_fd_resize(fd, size);
}

bool __wrap_nock_fd_sync(int fd) {
    (void)fd;
    note(SYNC, 0, NULL, 0);
    return true;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void play(nock_vector *file, const step *each) {
    nock_error err = {0};
    int64_t more = each->offset + each->size - file->size;
    if (more > 0) memset(nock_vector_extend(file, more, &err), 0, (size_t)more);
    if (each->kind == RESIZE) file->size = each->offset;
    if (each->size)
        memcpy(file->data + each->offset, journal.data.data + each->data, (size_t)each->size);
}

/* Makes "crashed" of the steps before `count`. With a seed, each step behind the last sync may be
 * lost. */
static void crash(nock_bytes old, int64_t count, uint64_t *seed) {
    nock_error err = {0};
    nock_vector file = {0};
    const step *steps = NOCK_ITEMS(step, journal.steps);
    int64_t safe = count;
    while (seed && safe && steps[safe - 1].kind != SYNC) safe--;
    nock_vector_append(&file, old.data, old.size, &err);
    for (int64_t i = 0; i < count; i++)
        if (i < safe || random_below(seed, 3)) play(&file, &steps[i]);
    put_file("crashed", (nock_bytes){(const char *)file.data, file.size});
    nock_vector_free(&file);
}

typedef void crash_check(const step *next, bool is_power_cut);

static void check_each_crash(nock_bytes old, crash_check *check) {
    uint64_t seed = 3;
    note(SYNC, 0, NULL, 0);
    journal.is_on = false;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(step, journal.steps); i++) {
        const step *next = &NOCK_ITEMS(step, journal.steps)[i];
        crash(old, i, NULL);
        check(next, false);
        for (int cut = 0; next->kind == SYNC && cut < 6; cut++) {
            crash(old, i, &seed);
            check(next, true);
        }
    }
    nock_vector_free(&journal.steps);
    nock_vector_free(&journal.data);
}

static int64_t old_rows, all_rows;

static nock_writer *start(nock_bytes old, nock_write_options options, nock_error *err) {
    put_file("trips", old);
    journal.is_on = true;
    journal.flushed = journal.synced = old_rows;
    return trips_writer(nock_sink_path("trips"), &options, err);
}

static void check_append(const step *next, bool is_power_cut) {
    (void)is_power_cut;
    nock_error err = {0};
    nock_recovery report;
    int64_t rows = committed_rows("crashed");
    assert_true(rows == next->synced || rows == all_rows);
    assert_int_equal(recovered_rows("crashed", &report), rows);
    assert_int_equal(append_trips("crashed", rows, 10, &err), 0);
    assert_ok(err);
    assert_int_equal(rows_in("crashed"), rows + 10);
}

/* A file, one whose footer is longer than a page, streams with and without an end marker, and what
 * a killed append left of each framing. */
static nock_bytes old_target(int kind) {
    old_rows = kind == 1 ? 1500 : 30;
    nock_framing framing = kind < 2 || kind == 4 ? NOCK_FRAMING_FILE : NOCK_FRAMING_STREAM;
    if (kind >= 4) return killed_append(framing);
    nock_bytes bytes = trips_in_one_pass(old_rows, (nock_write_options){.framing = framing});
    bytes.size -= kind == 3 ? 8 : 0;
    return bytes;
}

TEST(a_crash_in_an_append_or_in_giving_it_up_leaves_the_old_rows_or_all) {
    for (int kind = 0; kind < 12; kind++) {
        nock_error err = {0};
        nock_bytes old = old_target(kind / 2);
        nock_write_options options = {.append = true, .batch_rows = 100, .threads = 1};
        nock_writer *writer = start(old, options, &err);
        /* The second part does not fit in the room that the first one makes. */
        int64_t later = kind < 4 && kind % 2 ? 1800 : 100;
        write_trips(writer, old_rows, 100, 100, &err);
        nock_writer_flush(writer, &err);
        write_trips(writer, old_rows + 100, later, 100, &err);
        all_rows = old_rows + (kind % 2 ? 100 + later : 0);
        if (kind % 2)
            nock_writer_finish(writer, &err);
        else
            nock_writer_release(writer);
        assert_ok(err);
        journal.synced = all_rows;
        check_each_crash(old, check_append);
        free_bytes(old);
    }
}

/* Appends to "crashed" twice, of which the first try is killed too. The stream within a file must
 * then have the rows that its footer has. */
static void append_after_a_second_kill(int64_t rows) {
    nock_error err = {0};
    nock_bytes crashed = get_file("crashed");
    put_file("twice", crashed);
    nock_writer *writer = trips_writer(nock_sink_path("twice"), &APPEND, &err);
    write_trips(writer, rows, 10, 10, &err);
    assert_true(nock_writer_flush(writer, &err));
    nock_bytes killed = get_file("twice");
    nock_writer_release(writer);
    put_file("twice", killed);
    append_trips("twice", rows, 50, &err);
    nock_bytes all = get_file("twice");
    int64_t magic = all.data[0] == 'A' ? 8 : 0;
    nock_stream *stream = nock_read(nock_source_memory(all.data + magic, all.size - magic),
                                    &(nock_read_options){.ending = NOCK_END_AT_MARKER}, &err);
    assert_int_equal(read_trips(stream, 0, &err), rows + 50);
    assert_ok(err);
    free_bytes(crashed);
    free_bytes(killed);
    free_bytes(all);
}

/* A power cut may take the rows that were not synced, and reopening may then need recovery. */
static void check_recording(const step *next, bool is_power_cut) {
    nock_error err = {0};
    nock_write_options options = recording_in(NOCK_FRAMING_FILE);
    int64_t seen = is_power_cut ? 0 : committed_rows("crashed");
    if (!is_power_cut) append_after_a_second_kill(seen);
    nock_writer *writer = trips_writer(nock_sink_path("crashed"), &options, &err);
    if (!writer && is_power_cut) {
        nock_recovery report;
        assert_error(err, NOCK_INVALID, "nock recover");
        nock_stream *saved = nock_salvage(nock_source_path("crashed"), NULL, &report, &err);
        assert_int_equal(
            read_trips(nock_stream_slice(saved, (nock_row_range){0, next->synced}, &err), 0, &err),
            next->synced);
        return;
    }
    assert_ok(err);
    int64_t rows = committed_rows("crashed");
    if (!is_power_cut) assert_int_equal(rows, seen);
    assert_in_range(rows, is_power_cut ? next->synced : next->flushed, next->flushed + 10);
    write_trips(writer, rows, 10, 10, &err);
    assert_true(nock_writer_finish(writer, &err));
    assert_int_equal(rows_in("crashed"), rows + 10);
}

TEST(a_crash_in_a_recording_leaves_the_flushed_or_the_synced_rows) {
    for (int kind = 0; kind < 6; kind++) {
        nock_error err = {0};
        if (kind == 1) continue;
        nock_bytes old = old_target(kind);
        nock_write_options options = recording_in(NOCK_FRAMING_FILE);
        nock_writer *writer = start(old, options, &err);
        for (int flush = 0; flush < (kind ? 8 : 30); flush++) {
            write_trips(writer, journal.flushed, 10, 10, &err);
            (flush % 3 == 2 ? nock_writer_sync : nock_writer_flush)(writer, &err);
            journal.flushed += 10;
            if (flush % 3 == 2) journal.synced = journal.flushed;
        }
        assert_true(nock_writer_finish(writer, &err));
        journal.synced = journal.flushed;
        check_each_crash(old, check_recording);
        free_bytes(old);
    }
}

/* Each flush brings a new dictionary entry too. */
static int64_t bytes_per_flush(int64_t flushes) {
    nock_error err = {0};
    nock_write_options options = recording_in(NOCK_FRAMING_FILE);
    (void)remove("trips");
    journal.bytes = journal.syncs = 0;
    nock_writer *writer = trips_writer(nock_sink_path("trips"), &options, &err);
    for (int64_t i = 0; i < flushes; i++) {
        write_trips(writer, 7 * i, 7, 7, &err);
        nock_writer_flush(writer, &err);
    }
    assert_true(nock_writer_finish(writer, &err));
    return journal.bytes / flushes;
}

TEST(a_flush_costs_no_more_in_a_long_recording_than_in_a_short_one) {
    int64_t short_one = bytes_per_flush(500);
    assert_in_range(bytes_per_flush(10000), 0, short_one * 5 / 4);
    assert_in_range(journal.syncs, 0, 100);
}

static void check_embedded_stream(const step *next, bool is_power_cut) {
    (void)next;
    if (!is_power_cut) append_after_a_second_kill(committed_rows("crashed"));
}

/* A recording that is killed in a commit may leave other dictionary entries in its footer than in
 * its stream. That footer is longer than a page here, so an append moves it in several steps. */
TEST(a_killed_append_to_a_recording_killed_in_a_commit_keeps_the_dictionaries_right) {
    nock_error err = {0};
    nock_bytes old = old_target(1);
    nock_writer *writer = start(old, recording_in(NOCK_FRAMING_FILE), &err);
    write_trips(writer, old_rows, 40, 10, &err);
    assert_true(nock_writer_flush(writer, &err));
    nock_writer_release(writer);
    /* The last write is the count of batches. */
    crash(old, NOCK_ITEM_COUNT(step, journal.steps) - 1, NULL);
    journal.steps.size = 0;
    assert_int_equal(committed_rows("crashed"), old_rows);
    nock_bytes killed = get_file("crashed");
    writer = start(killed, APPEND, &err);
    write_trips(writer, old_rows, 10, 10, &err);
    assert_true(nock_writer_finish(writer, &err));
    check_each_crash(killed, check_embedded_stream);
    free_bytes(killed);
    free_bytes(old);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_in_an_append_or_in_giving_it_up_leaves_the_old_rows_or_all),
        cmocka_unit_test(a_crash_in_a_recording_leaves_the_flushed_or_the_synced_rows),
        cmocka_unit_test(a_flush_costs_no_more_in_a_long_recording_than_in_a_short_one),
        cmocka_unit_test(
            a_killed_append_to_a_recording_killed_in_a_commit_keeps_the_dictionaries_right),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
