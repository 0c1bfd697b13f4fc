/* Replacing a file where one that is open cannot be renamed over, as on some file systems of
 * Windows. The renames are wrapped, so that this runs on every system. */
#include "base/outputs.h"
#include "os/output_file.h"

#define OUT nock_sink_path("out")

/* What happens once the old file has been moved aside. */
static void (*in_between)(void);
static int failure;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
bool __wrap_nock_file_rename(const char *from, const char *to);
bool __wrap_nock_file_rename_to_new(const char *from, const char *to);
bool __real_nock_file_rename_to_new(const char *from, const char *to);

bool __wrap_nock_file_rename(const char *from, const char *to) {
    (void)from, (void)to;
    errno = ETXTBSY;
    return false;
}

bool __wrap_nock_file_rename_to_new(const char *from, const char *to) {
    errno = failure;
    failure = 0;
    if (errno || !__real_nock_file_rename_to_new(from, to)) return false;
    if (in_between && strstr(to, "-old")) in_between();
    return true;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static bool replace(void (*meanwhile)(void), nock_error *err) {
    put_file("out", nock_string("old"));
    in_between = meanwhile;
    return write_text(OUT, "new", err);
}

static void assert_outcome(const char *text) {
    assert_file_holds("out", nock_string(text));
    assert_int_equal(files_in_folder(), 1);
    unlink("out");
}

TEST(the_old_file_is_moved_aside_and_removed) {
    nock_error err = {0};
    assert_true(replace(NULL, &err));
    assert_outcome("new");
}

static void fail_next_rename(void) { failure = EIO; }

TEST(the_old_file_comes_back_if_the_new_one_cannot_be_moved) {
    nock_error err = {0};
    assert_false(replace(fail_next_rename, &err));
    assert_int_equal(err.os_error, EIO);
    assert_outcome("old");
}

static void take_the_path(void) { put_file("out", nock_string("theirs")); }

TEST(the_error_names_the_old_file_if_another_has_taken_its_path) {
    nock_error err = {0};
    char aside[32];
    assert_false(replace(take_the_path, &err));
    assert_int_equal(sscanf(strstr(err.message, ".nock-"), "%31[^:]", aside), 1);
    assert_file_holds(aside, nock_string("old"));
    unlink(aside);
    assert_outcome("theirs");
}

static pthread_t handler;
static bool is_there_at_the_end;

static void *handle_ctrl_c(void *unused) {
    nock_outputs_abandon();
    is_there_at_the_end = nock_stamp_path("out", &(nock_file_stamp){0});
    return unused;
}

static void press_ctrl_c(void) {
    assert_int_equal(pthread_create(&handler, NULL, handle_ctrl_c, NULL), 0);
    usleep(50000);
}

/* This comes last, since nothing can be written afterwards. */
TEST(ctrl_c_waits_until_the_path_names_a_file_again) {
    skip_unless(NOCK_WINDOWS, "a handler that runs on a thread of its own");
    nock_error err = {0};
    assert_true(replace(press_ctrl_c, &err));
    pthread_join(handler, NULL);
    assert_true(is_there_at_the_end);
    assert_outcome("new");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_file_is_moved_aside_and_removed),
        cmocka_unit_test(the_old_file_comes_back_if_the_new_one_cannot_be_moved),
        cmocka_unit_test(the_error_names_the_old_file_if_another_has_taken_its_path),
        cmocka_unit_test(ctrl_c_waits_until_the_path_names_a_file_again),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
