/* Reads the quota from control groups, version 1 or 2. Other systems have none. */
#include "os/cpu_quota.h"

#include "os/platform.h"

#if NOCK_LINUX
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct control_group {
    bool is_version_1;
    char name[PATH_MAX];   /* its path within the hierarchy */
    char folder[PATH_MAX]; /* where that is mounted */
    size_t mount_length;   /* how much of `folder` is the mount point */
} control_group;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0) return true;
    return false;
}

/* Each line is ID:CONTROLLERS:PATH. Version 2 lists no controllers, and has the one for processor
 * time unless a version 1 hierarchy does. */
static bool find_name(const char *root, control_group *group) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file) return false;
    char *line = NULL;
    for (size_t capacity = 0; !group->is_version_1 && getline(&line, &capacity, file) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest) continue;
        bool is_version_2 = !*controllers;
        group->is_version_1 = lists_cpu(controllers);
        if (is_version_2 || group->is_version_1)
            (void)snprintf(group->name, sizeof group->name, "%s", strsep(&rest, "\n"));
    }
    free(line);
    (void)fclose(file);
    return *group->name;
}

static bool try_folder(const char *root, const char *mount, const char *below,
                       control_group *group) {
    if (strcmp(below, "/") == 0) below = "";
    group->mount_length = strlen(root) + strlen(mount);
    int length = snprintf(group->folder, sizeof group->folder, "%s%s%s", root, mount, below);
    return length < (int)sizeof group->folder && access(group->folder, F_OK) == 0;
}

/* A line is ID PARENT DEVICE TOP MOUNT_POINT ... - TYPE SOURCE OPTIONS, where TOP is the group that
 * the mount point shows. A container often sees only its own part of the hierarchy. */
static bool try_mount(const char *root, char *line, control_group *group) {
    char *end = strstr(line, " - ");
    if (!end) return false;
    *end = '\0';
    end += strlen(" - ");
    const char *type = strsep(&end, " ");
    strsep(&end, " ");
    if (strcmp(type, group->is_version_1 ? "cgroup" : "cgroup2") != 0) return false;
    if (group->is_version_1 && !lists_cpu(strsep(&end, "\n"))) return false;
    for (int skipped = 0; skipped < 3; skipped++) strsep(&line, " ");
    const char *top = strsep(&line, " "), *mount = strsep(&line, " ");
    if (!mount) return false;
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group->name, top, length) != 0) return false;
    const char *below = group->name + length;
    return (!*below || *below == '/') && try_folder(root, mount, below, group);
}

/* The list of mounts is slow to read, so the usual mount point is tried first. */
static bool find_folder(const char *root, control_group *group) {
    const char *usual = group->is_version_1 ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup";
    if (try_folder(root, usual, group->name, group)) return true;
    FILE *file = open_in(root, "proc/self/mountinfo");
    char *line = NULL;
    bool found = false;
    for (size_t capacity = 0; file && !found && getline(&line, &capacity, file) > 0;)
        found = try_mount(root, line, group);
    free(line);
    if (file) (void)fclose(file);
    return found || try_folder(root, usual, "", group);
}

/* The numbers at the start of a file. What is missing or no number, such as "max", gives 0. */
static long long read_numbers(const char *folder, const char *name, long long *second) {
    char text[64] = "", *end;
    FILE *file = open_in(folder, name);
    if (file && !fgets(text, sizeof text, file)) *text = '\0';
    if (file) (void)fclose(file);
    long long first = strtoll(text, &end, 10);
    if (second) *second = strtoll(end, NULL, 10);
    return first;
}

static int quota_of(const control_group *group) {
    long long period = 0;
    long long quota = group->is_version_1 ? read_numbers(group->folder, "cpu.cfs_quota_us", NULL)
                                          : read_numbers(group->folder, "cpu.max", &period);
    if (quota <= 0) return 0;
    if (group->is_version_1) period = read_numbers(group->folder, "cpu.cfs_period_us", NULL);
    return period > 0 && quota / period < INT_MAX ? (int)((quota - 1) / period + 1) : 0;
}

/* Every group above this one limits it too. */
int nock_cpu_quota(const char *root) {
    control_group group = {0};
    if (!find_name(root, &group) || !find_folder(root, &group)) return 0;
    for (int least = 0;;) {
        int quota = quota_of(&group);
        if (quota && (!least || quota < least)) least = quota;
        char *last = strrchr(group.folder + group.mount_length, '/');
        if (!last) return least;
        *last = '\0';
    }
}
#else
int nock_cpu_quota(const char *root) {
    (void)root;
    return 0;
}
#endif
