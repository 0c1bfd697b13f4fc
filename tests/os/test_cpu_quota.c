/* The CPU quota, read from imitations of the system's files. */
#include "os/cpu_quota.h"
#include "support/trips.h"

#include <ftw.h>
#include <sys/stat.h>

static void put(const char *name, const char *text) {
    char path[200];
    (void)snprintf(path, sizeof path, "root/%s", name);
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    put_file(path, nock_string(text));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw("root", remove_entry, 8, FTW_DEPTH);
}

TEST(version_2_gives_the_least_quota_of_a_group_and_those_above_it) {
    assert_int_equal(nock_cpu_quota("root"), 0);
    put("proc/self/cgroup", "0::/pod/job\n");
    put("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    assert_int_equal(nock_cpu_quota("root"), 0);
    put("sys/fs/cgroup/pod/job/cpu.max", "400000 100000\n");
    assert_int_equal(nock_cpu_quota("root"), 4);
    put("sys/fs/cgroup/pod/cpu.max", "125000 50000\n");
    assert_int_equal(nock_cpu_quota("root"), 3);
    put("sys/fs/cgroup/cpu.max", "10000 100000\n");
    assert_int_equal(nock_cpu_quota("root"), 1);
}

TEST(version_1_counts_when_it_has_the_cpu_controller) {
    put("proc/self/cgroup", "3:cpuset:/other\n2:cpuacct,cpu:/job\n0::/\n");
    put("sys/fs/cgroup/cpu.max", "100000 100000\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(nock_cpu_quota("root"), 0);
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(nock_cpu_quota("root"), 2);
}

TEST(a_container_may_see_only_its_own_part_of_the_hierarchy) {
    put("proc/self/cgroup", "2:cpu,cpuacct:/docker/abc/job\n");
    put("proc/self/mountinfo",
        "20 1 0:1 / / rw - overlay overlay rw\n"
        "21 20 0:2 /docker/abc /groups/set rw - cgroup cgroup rw,cpuset\n"
        "22 20 0:3 /docker/ab /groups/set rw - cgroup cgroup rw,cpu,cpuacct\n"
        "23 20 0:3 /docker/abc /groups/time rw master:9 - cgroup cgroup rw,cpu,cpuacct\n");
    put("groups/set/job/cpuset.cpus", "0-7\n");
    put("groups/time/cpu.cfs_period_us", "100000\n");
    put("groups/time/cpu.cfs_quota_us", "500000\n");
    put("groups/time/job/cpu.cfs_period_us", "100000\n");
    assert_int_equal(nock_cpu_quota("root"), 5);
    put("groups/time/job/cpu.cfs_quota_us", "150000\n");
    assert_int_equal(nock_cpu_quota("root"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(version_2_gives_the_least_quota_of_a_group_and_those_above_it,
                                  remove_root),
        cmocka_unit_test_teardown(version_1_counts_when_it_has_the_cpu_controller, remove_root),
        cmocka_unit_test_teardown(a_container_may_see_only_its_own_part_of_the_hierarchy,
                                  remove_root),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
