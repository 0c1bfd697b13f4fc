/* Locking and publishing a path. The tests run twice: as the system is, and with the calls that NFS
 * treats differently made to behave as they do there. */
#include "base/outputs.h"
#include "os/output_file.h"
#include "support/like_nfs.h"

#define OUT nock_sink_path("out")

#define assert_detail(err, expected)                                                               \
    do {                                                                                           \
        assert_int_equal((err).detail, expected);                                                  \
        nock_error_clear(&(err));                                                                  \
    } while (0)

/* Also asserts that no temporary file is left, and clears up. */
static void assert_outcome(const char *text) {
    assert_file_holds("out", nock_string(text));
    assert_int_equal(files_in_folder(), 1);
    unlink("out");
}

TEST(only_one_writer_has_a_file_at_a_time) {
    skip_unless(HAS_FILE_LOCKS, "file locks");
    nock_error err = {0};
    put_file("out", nock_string("old"));
    nock_output *first = begin_text(OUT, "first", &err);
    assert_file_holds("out", nock_string("old")); /* opens and closes another descriptor */
    assert_null(nock_output_open(OUT, &err));
    assert_detail(err, NOCK_OUTPUT_LOCKED);
    assert_null(nock_output_open_in_place(OUT, &err));
    assert_detail(err, NOCK_OUTPUT_LOCKED);
    assert_null(nock_lock_take("out", &err));
    assert_detail(err, NOCK_OUTPUT_LOCKED);
    assert_true(nock_output_finish(first, &err));
    assert_true(write_text(OUT, "second", &err));
    assert_outcome("second");
}

TEST(a_programs_lock_serves_its_sinks_and_passes_to_each_new_file) {
    skip_unless(HAS_FILE_LOCKS, "file locks");
    nock_error err = {0};
    nock_sink sink = OUT;
    sink.lock = nock_lock_take("out", &err);
    for (int round = 0; round < 3; round++) {
        assert_true(write_text(sink, "ours", &err));
        nock_output *in_place = nock_output_open_in_place(sink, &err);
        assert_ok(err);
        assert_int_equal(pwrite(nock_output_fd(in_place), "!", 1, 4), 1);
        assert_true(nock_output_finish(in_place, &err));
        assert_false(write_text(OUT, "theirs", &err));
        assert_detail(err, NOCK_OUTPUT_LOCKED);
    }
    sink.name = "other";
    assert_null(nock_output_open(sink, &err));
    assert_error(err, NOCK_MISUSE, "another path");
    nock_lock_release(sink.lock);
    nock_lock_release(nock_lock_take("out", &err));
    assert_ok(err);
    assert_outcome("ours!");
}

TEST(a_path_with_nothing_to_lock_is_no_error) {
    const char *paths[] = {"missing", "missing/too", NULL_DEVICE, "/dev/stdout", "."};
    for (int i = 0; i < 5; i++) {
        nock_error err = {0};
        nock_lock *first = nock_lock_take(paths[i], &err);
        nock_lock_release(nock_lock_take(paths[i], &err));
        nock_lock_release(first);
        assert_ok(err);
    }
    assert_int_equal(files_in_folder(), 0);
}

TEST(a_file_that_must_be_new_is_refused_at_the_start_and_at_the_end) {
    nock_error err = {0};
    nock_sink sink = OUT;
    sink.must_be_new = true;
    nock_output *slow = begin_text(sink, "slow", &err);
    assert_true(write_text(sink, "quick", &err));
    assert_false(nock_output_finish(slow, &err));
    assert_detail(err, NOCK_OUTPUT_EXISTS);
    assert_null(nock_output_open(sink, &err));
    assert_detail(err, NOCK_OUTPUT_EXISTS);
    sink.name = NULL_DEVICE;
    assert_true(write_text(sink, "anything", &err));
    assert_outcome("quick");
}

TEST(a_file_that_has_appeared_is_replaced_only_if_no_writer_has_it) {
    skip_unless(HAS_FILE_LOCKS, "file locks");
    nock_error err = {0};
    nock_output *refused = begin_text(OUT, "refused", &err), *last = begin_text(OUT, "last", &err);
    nock_output *appender = nock_output_open_in_place(OUT, &err);
    put_file("out", nock_string("appeared"));
    nock_lock *lock = nock_lock_take("out", &err);
    assert_false(nock_output_finish(refused, &err));
    assert_detail(err, NOCK_OUTPUT_LOCKED);
    nock_lock_release(lock);
    assert_false(nock_output_finish(appender, &err));
    assert_detail(err, NOCK_OUTPUT_LOCKED);
    assert_file_holds("out", nock_string("appeared"));
    assert_true(nock_output_finish(last, &err));
    assert_outcome("last");
}

TEST(what_a_program_without_locks_has_written_meanwhile_is_not_lost_in_silence) {
    for (int way = 0; way < 3; way++) {
        if (way == 2) skip_unless(CAN_REMOVE_OPEN_FILES, "to remove a file that is open");
        nock_error err = {0};
        put_file("out", nock_string("old"));
        nock_output *output = (way == 2 ? nock_output_open_in_place : nock_output_open)(OUT, &err);
        if (way) unlink("out");
        put_file("out", nock_string("theirs"));
        assert_false(nock_output_finish(output, &err));
        assert_detail(err, NOCK_OUTPUT_LOCKED);
        assert_outcome("theirs");
    }
}

TEST(a_file_that_was_removed_meanwhile_is_created) {
    nock_error err = {0};
    put_file("out", nock_string("old"));
    nock_output *output = begin_text(OUT, "new", &err);
    unlink("out");
    assert_true(nock_output_finish(output, &err));
    assert_outcome("new");
}

TEST(a_name_for_a_descriptor_is_written_through_it) {
    nock_error err = {0};
    char path[40];
    skip_unless(NOCK_POSIX, "names for descriptors");
    put_file("out", nock_string("0"));
    int fd = open("out", O_WRONLY | O_APPEND), saved = dup(STDERR_FILENO);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fd);
    write_text(nock_sink_path(path), "1", &err);
    assert_int_equal(symlink(path, "link"), 0);
    write_text(nock_sink_path("link"), "2", &err);
    unlink("link");
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), fd);
    write_text(nock_sink_path(path), "3", &err);
    close(fd);

    fd = open("out", O_WRONLY);
    lseek(fd, 4, SEEK_SET);
    dup2(fd, STDERR_FILENO);
    write_text(nock_sink_path("/dev/stderr"), "4", &err);
    dup2(saved, STDERR_FILENO);
    assert_ok(err);
    assert_int_equal(write(fd, "5", 1), 1);
    close(fd);
    close(saved);
    assert_outcome("012345");
}

TEST(a_closed_pipe_has_a_detail_and_raises_no_signal) {
    nock_error err = {0};
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    assert_false(write_text(nock_sink_fd(ends[1]), "text", &err));
    assert_detail(err, NOCK_OUTPUT_CLOSED);
    close(ends[1]);
}

TEST(a_file_over_the_size_limit_is_an_error_that_leaves_the_old_one) {
    nock_error err = {0};
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    put_file("out", nock_string("old"));
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, usual.rlim_max});
    write_text(OUT, "more than five bytes", &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(err.os_error, EFBIG);
    assert_outcome("old");
}

TEST(a_killed_writer_leaves_no_temporary_file) {
    int probe = nock_file_create_unnamed("./out", NOCK_OPEN_CREATE), status;
    skip_unless(probe >= 0, "files without a name");
    close(probe);
    put_file("out", nock_string("old"));
    pid_t child = fork();
    if (!child) _exit(begin_text(OUT, "new", &(nock_error){0}) ? raise(SIGKILL) : 1);
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status));
    assert_outcome("old");
}

enum { WRITERS = 4, ADDITIONS = 10 };

/* Reads the file and writes it back with one more byte. */
static bool add_byte(void) {
    nock_error err = {0};
    char text[WRITERS * ADDITIONS + 1] = "";
    nock_sink sink = OUT;
    if (!(sink.lock = nock_lock_take("out", &err))) return false;
    int fd = open("out", O_RDONLY);
    text[nock_max(read(fd, text, sizeof text - 2), 0)] = 'x';
    close(fd);
    write_text(sink, text, &err);
    nock_lock_release(sink.lock);
    return !err.code;
}

TEST(every_writer_that_succeeds_in_a_race_is_counted) {
    skip_unless(NOCK_POSIX, "fork");
    put_file("out", nock_string(""));
    for (int i = 0; i < WRITERS; i++) {
        if (fork()) continue;
        alarm(120);
        for (int added = 0; added < ADDITIONS; usleep(100)) added += add_byte();
        _exit(0);
    }
    for (int status; waitpid(-1, &status, 0) > 0;) assert_int_equal(status, 0);
    char expected[WRITERS * ADDITIONS + 1] = "";
    assert_outcome(memset(expected, 'x', sizeof expected - 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_one_writer_has_a_file_at_a_time),
        cmocka_unit_test(a_programs_lock_serves_its_sinks_and_passes_to_each_new_file),
        cmocka_unit_test(a_path_with_nothing_to_lock_is_no_error),
        cmocka_unit_test(a_file_that_must_be_new_is_refused_at_the_start_and_at_the_end),
        cmocka_unit_test(a_file_that_has_appeared_is_replaced_only_if_no_writer_has_it),
        cmocka_unit_test(what_a_program_without_locks_has_written_meanwhile_is_not_lost_in_silence),
        cmocka_unit_test(a_file_that_was_removed_meanwhile_is_created),
        cmocka_unit_test(a_name_for_a_descriptor_is_written_through_it),
        cmocka_unit_test(a_closed_pipe_has_a_detail_and_raises_no_signal),
        cmocka_unit_test(a_file_over_the_size_limit_is_an_error_that_leaves_the_old_one),
        cmocka_unit_test(a_killed_writer_leaves_no_temporary_file),
        cmocka_unit_test(every_writer_that_succeeds_in_a_race_is_counted),
    };
    if (enter_scratch_folder(NULL) != 0) return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    like_nfs = true;
    if (NOCK_LINUX) failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures || leave_scratch_folder(NULL);
}
