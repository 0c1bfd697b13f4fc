#include "os/file_access.h"

#include "os/platform.h"

#if NOCK_POSIX
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum list_outcome { NO_LIST, LIST_COPIED, LIST_LOST } list_outcome;

/* When a file changes its group, the old group's members become "others", and some of the others
 * become its group. So each of the two keeps only what both had. */
static mode_t narrow_mode(mode_t mode) {
    mode_t common = mode >> 3 & mode & 7;
    return (mode & 0700) | common << 3 | common;
}

#if NOCK_LINUX
#include <sys/xattr.h>

/* The most bytes of one value, and of all the names. */
enum { VALUE_BYTES = 64 << 10, NAMES_BYTES = 64 << 10 };

static const char posix_list[] = "system.posix_acl_access";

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

/* Does for an access list what narrow_mode() does for a mode. */
static void narrow_list(char *list, ssize_t size) {
    list_entry *first = (list_entry *)(list + LIST_HEADER);
    list_entry *end = first + (size - LIST_HEADER) / (ssize_t)sizeof *first;
    uint16_t common = 7;
    for (list_entry *entry = first; entry < end; entry++)
        if (entry->tag & (TAG_GROUP | TAG_NAMED_GROUP | TAG_MASK | TAG_OTHER))
            common &= entry->permissions;
    for (list_entry *entry = first; entry < end; entry++)
        if (entry->tag & (TAG_GROUP | TAG_OTHER)) entry->permissions = common;
}

/* These vouch for the old content, or grant privileges to it. */
static bool belongs_to_content(const char *name) {
    return !strcmp(name, "security.capability") || !strcmp(name, "security.ima") ||
           !strcmp(name, "security.evm");
}

/* Besides the POSIX list, "system." holds the access lists of network file systems. */
static bool is_access_list(const char *name) {
    return !strncmp(name, "system.", strlen("system."));
}

static bool copy_attribute(int from, int to, const char *name, bool same_group, char *value) {
    ssize_t size = fgetxattr(from, name, value, VALUE_BYTES);
    if (size < 0) return false;
    if (!same_group && is_access_list(name)) {
        if (strcmp(name, posix_list) != 0 || size < LIST_HEADER) return false;
        narrow_list(value, size);
    }
    return fsetxattr(to, name, value, (size_t)size, 0) == 0;
}

static list_outcome copy_attributes(int from, int to, bool same_group) {
    /* A list that the folder's default gave to the new file would take effect with the mode. */
    if (fgetxattr(to, posix_list, NULL, 0) > 0 && fremovexattr(to, posix_list) != 0)
        return LIST_LOST;
    ssize_t size = flistxattr(from, NULL, 0);
    if (size <= 0) return size == 0 || errno == ENOTSUP || errno == ENOSYS ? NO_LIST : LIST_LOST;
    char *value = malloc(VALUE_BYTES + NAMES_BYTES);
    if (!value) return LIST_LOST;
    char *names = value + VALUE_BYTES;
    size = flistxattr(from, names, NAMES_BYTES);
    list_outcome outcome = size < 0 ? LIST_LOST : NO_LIST;
    /* Access lists go last, as they may take away the right to set the other attributes. */
    for (char *name = names; name < names + size; name += strlen(name) + 1)
        if (!is_access_list(name) && !belongs_to_content(name))
            copy_attribute(from, to, name, same_group, value);
    for (char *name = names; name < names + size && outcome != LIST_LOST; name += strlen(name) + 1)
        if (is_access_list(name))
            outcome = copy_attribute(from, to, name, same_group, value) ? LIST_COPIED : LIST_LOST;
    free(value);
    return outcome;
}
#elif defined(__APPLE__)
#include <copyfile.h>
#include <sys/acl.h>

/* The list stands beside the mode here. One that the folder gave to the new file must go. */
static list_outcome copy_attributes(int from, int to, bool same_group) {
    (void)same_group;
    fcopyfile(from, to, NULL, COPYFILE_XATTR);
    acl_t list = acl_get_fd_np(from, ACL_TYPE_EXTENDED);
    if (!list && (errno == ENOENT || errno == ENOTSUP)) list = acl_init(0);
    if (!list) return LIST_LOST;
    bool is_set = acl_set_fd_np(to, list, ACL_TYPE_EXTENDED) == 0 || errno == ENOTSUP;
    acl_free(list);
    return is_set ? NO_LIST : LIST_LOST;
}
#elif defined(__FreeBSD__)
#include <sys/acl.h>

/* Where a file system has lists, every file has one, which takes the place of the folder's default.
 */
static list_outcome copy_attributes(int from, int to, bool same_group) {
    bool is_nfs4 = fpathconf(from, _PC_ACL_NFS4) > 0;
    if (!is_nfs4 && fpathconf(from, _PC_ACL_EXTENDED) <= 0) return NO_LIST;
    acl_type_t type = is_nfs4 ? ACL_TYPE_NFS4 : ACL_TYPE_ACCESS;
    acl_t list = acl_get_fd_np(from, type);
    if (!list) return LIST_LOST;
    bool is_copied = same_group && acl_set_fd_np(to, list, type) == 0;
    acl_free(list);
    return is_copied ? LIST_COPIED : LIST_LOST;
}
#else
static list_outcome copy_attributes(int from, int to, bool same_group) {
    (void)from, (void)to, (void)same_group;
    return NO_LIST;
}
#endif

void nock_file_copy_access(int from, int to) {
    struct stat old;
    fchmod(to, 0600);
    if (fstat(from, &old) != 0) return;
    bool same_group =
        fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, (uid_t)-1, old.st_gid) == 0;
    switch (copy_attributes(from, to, same_group)) {
    case NO_LIST: fchmod(to, same_group ? old.st_mode & 0777 : narrow_mode(old.st_mode)); break;
    case LIST_COPIED: break; /* which has set the mode too */
    case LIST_LOST: fchmod(to, old.st_mode & 0700); break;
    }
}
#elif NOCK_WASI
void nock_file_copy_access(int from, int to) { (void)from, (void)to; }
#endif
