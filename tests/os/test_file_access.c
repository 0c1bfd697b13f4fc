/* Who may use a file after it has been replaced. */
#include "base/outputs.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool chown_fails, setxattr_fails;

int fchown(int fd, uid_t owner, gid_t group) {
    errno = EPERM;
    return chown_fails ? -1 : (int)syscall(SYS_fchown, fd, owner, group);
}

int fsetxattr(int fd, const char *name, const void *value, size_t size, int flags) {
    errno = ENOSPC;
    return setxattr_fails ? -1 : (int)syscall(SYS_fsetxattr, fd, name, value, size, flags);
}

#define LIST "system.posix_acl_access"

typedef struct access_list {
    uint32_t version;
    struct {
        uint16_t tag, permissions;
        int32_t id;
    } entries[5];
} access_list;

/* The owner and user 1234 may read and write. */
static access_list list_with(uint16_t group, uint16_t others) {
    return (access_list){
        2, {{1, 6, -1}, {2, 6, 1234}, {4, group, -1}, {0x10, 6, -1}, {0x20, others, -1}}};
}

static void set_list(const char *path, const char *name, access_list list) {
    if (setxattr(path, name, &list, sizeof list, 0) != 0) skip();
}

static void assert_list(access_list expected) {
    access_list found;
    assert_int_equal(getxattr("out", LIST, &found, sizeof found), sizeof found);
    assert_memory_equal(&found, &expected, sizeof found);
}

static int start_afresh(void **state) {
    (void)state;
    chown_fails = setxattr_fails = false;
    removexattr(".", "system.posix_acl_default");
    unlink("out");
    put_file("out", nock_string("old"));
    return 0;
}

/* Returns the new permissions. */
static int replace(void) {
    nock_error err = {0};
    struct stat status;
    nock_output *output = begin_text(nock_sink_path("out"), "new", &err);
    assert_int_equal(fstat(nock_output_fd(output), &status), 0);
    assert_int_equal(status.st_mode & 077, 0);
    assert_true(nock_output_finish(output, &err));
    assert_int_equal(stat("out", &status), 0);
    return (int)status.st_mode & 07777;
}

TEST(the_access_list_and_attributes_are_kept) {
    char value[8];
    set_list("out", LIST, list_with(0, 0));
    if (setxattr("out", "user.origin", "here", 5, 0) != 0) skip();
    assert_int_equal(replace(), 0660);
    assert_list(list_with(0, 0));
    assert_int_equal(getxattr("out", "user.origin", value, sizeof value), 5);
    assert_string_equal(value, "here");
}

TEST(the_folders_default_list_reaches_a_new_file_but_not_a_replacement) {
    chmod("out", 0640);
    set_list(".", "system.posix_acl_default", list_with(4, 4));
    assert_int_equal(replace(), 0640);
    assert_int_equal(getxattr("out", LIST, NULL, 0), -1);
    unlink("out");
    assert_true(write_text(nock_sink_path("out"), "new", &(nock_error){0}));
    assert_list(list_with(4, 4));
}

TEST(a_file_whose_list_cannot_be_copied_becomes_private) {
    set_list("out", LIST, list_with(0, 4));
    setxattr_fails = true;
    assert_int_equal(replace(), 0600);
}

TEST(nobody_gains_when_the_group_cannot_be_kept) {
    chown_fails = true;
    chmod("out", 0664);
    assert_int_equal(replace(), 0644);
    chmod("out", 0604);
    assert_int_equal(replace(), 0600);
    set_list("out", LIST, list_with(6, 4));
    replace();
    assert_list(list_with(4, 4));
}

TEST(permissions_that_change_during_the_writing_are_kept) {
    nock_error err = {0};
    struct stat status;
    chmod("out", 0644);
    nock_output *output = begin_text(nock_sink_path("out"), "new", &err);
    chmod("out", 0600);
    assert_true(nock_output_finish(output, &err));
    assert_int_equal(stat("out", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_access_list_and_attributes_are_kept, start_afresh),
        cmocka_unit_test_setup(the_folders_default_list_reaches_a_new_file_but_not_a_replacement,
                               start_afresh),
        cmocka_unit_test_setup(a_file_whose_list_cannot_be_copied_becomes_private, start_afresh),
        cmocka_unit_test_setup(nobody_gains_when_the_group_cannot_be_kept, start_afresh),
        cmocka_unit_test_setup(permissions_that_change_during_the_writing_are_kept, start_afresh),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
