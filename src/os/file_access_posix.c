#include "os/file_access.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A process that loses its class (owner or group) falls into a later one, and a stranger may enter
 * the new group. So each of those classes keeps only what all who may now be in it had. */
static mode_t narrowed(mode_t mode, bool same_owner, bool same_group) {
    mode_t owner = mode >> 6 & 7, group = mode >> 3 & 7, other = mode & 7;
    if (!same_group) group = other = group & other;
    if (!same_owner) group &= owner, other &= owner;
    return owner << 6 | group << 3 | other;
}

#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>

static const char access_list[] = "system.posix_acl_access";

/* The kernel's form of an access list is a version of 4 bytes and then these. */
typedef struct list_entry {
    uint16_t tag, permissions;
    uint32_t id;
} list_entry;
enum {
    LIST_HEADER = 4,
    TAG_GROUP = 0x04,
    TAG_NAMED_GROUP = 0x08,
    TAG_MASK = 0x10,
    TAG_OTHER = 0x20
};

/* Does for an access list what narrowed() does for a mode. */
static void narrow_list(char *list, ssize_t size, mode_t mode, bool same_owner, bool same_group) {
    list_entry *first = (list_entry *)(list + LIST_HEADER);
    list_entry *end = first + (size - LIST_HEADER) / (ssize_t)sizeof *first;
    uint16_t common = 7;
    for (list_entry *entry = first; entry < end; entry++)
        if (entry->tag & (TAG_GROUP | TAG_NAMED_GROUP | TAG_MASK | TAG_OTHER))
            common &= entry->permissions;
    for (list_entry *entry = first; entry < end; entry++) {
        if (!same_group && entry->tag & (TAG_GROUP | TAG_OTHER)) entry->permissions &= common;
        if (!same_owner && entry->tag & (TAG_MASK | TAG_OTHER)) entry->permissions &= mode >> 6;
    }
}

/* These vouch for the old content, or grant privileges to it. */
static bool belongs_to_content(const char *name) {
    return !strcmp(name, "security.capability") || !strcmp(name, "security.ima") ||
           !strcmp(name, "security.evm");
}

/* Returns whether the mode is still to be set. It is not if the file has an access list, which sets
 * the mode too, or if a list could not be copied or removed, so that the file must stay private. */
static bool copy_attributes(int from, int to, mode_t mode, bool same_owner, bool same_group) {
    /* A list that the folder's default gave to the new file would come alive with the mode. */
    if (fremovexattr(to, access_list) != 0 && errno != ENODATA && errno != ENOTSUP) return false;
    ssize_t size = flistxattr(from, NULL, 0);
    if (size <= 0) return size == 0 || errno == ENOTSUP;
    char *value = malloc(XATTR_SIZE_MAX + XATTR_LIST_MAX);
    if (!value) return false;
    char *names = value + XATTR_SIZE_MAX;
    size = flistxattr(from, names, XATTR_LIST_MAX);
    bool needs_mode = size >= 0;
    for (char *name = names; name < names + size; name += strlen(name) + 1) {
        if (belongs_to_content(name) || !strcmp(name, access_list)) continue;
        /* The other names in "system." are the access lists of network file systems. */
        bool grants_access = !strncmp(name, "system.", strlen("system."));
        if (grants_access) needs_mode = false;
        if (grants_access && !same_group) continue;
        ssize_t length = fgetxattr(from, name, value, XATTR_SIZE_MAX);
        if (length >= 0) (void)fsetxattr(to, name, value, (size_t)length, 0);
    }
    ssize_t length = fgetxattr(from, access_list, value, XATTR_SIZE_MAX);
    if (length >= 0 || (errno != ENODATA && errno != ENOTSUP)) needs_mode = false;
    if (length >= LIST_HEADER) {
        narrow_list(value, length, mode, same_owner, same_group);
        (void)fsetxattr(to, access_list, value, (size_t)length, 0);
    }
    free(value);
    return needs_mode;
}
#else
static bool copy_attributes(int from, int to, mode_t mode, bool same_owner, bool same_group) {
    (void)from, (void)to, (void)mode, (void)same_owner, (void)same_group;
    return true;
}
#endif

void nock_file_copy_access(int from, int to) {
    struct stat old;
    if (fstat(from, &old) != 0) return;
    bool same_group = fchown(to, (uid_t)-1, old.st_gid) == 0;
    bool same_owner = fchown(to, old.st_uid, (gid_t)-1) == 0;
    bool needs_mode = copy_attributes(from, to, old.st_mode, same_owner, same_group);
    if (needs_mode) fchmod(to, narrowed(old.st_mode, same_owner, same_group));
}
