/* Makes the calls that NFS treats differently behave as they do there, while `like_nfs` is set. It
 * takes the C library's place for them, which needs Linux. */
#ifndef NOCK_TESTS_SUPPORT_LIKE_NFS_H
#define NOCK_TESTS_SUPPORT_LIKE_NFS_H

#include "support/posix.h"

static bool like_nfs;

#if NOCK_LINUX
#include <sys/syscall.h>

int flock(int fd, int operation) {
    if (!like_nfs) return (int)syscall(SYS_flock, fd, operation);
    struct flock range = {.l_type = operation & LOCK_UN   ? F_UNLCK
                                    : operation & LOCK_EX ? F_WRLCK
                                                          : F_RDLCK};
    return fcntl(fd, F_OFD_SETLK, &range);
}

#ifdef RENAME_NOREPLACE
int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags) {
    errno = EINVAL;
    return like_nfs ? -1 : (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags);
}
#endif

/* A file without a name is used only if /proc shows it, so this forces named temporary files. */
int access(const char *name, int type) {
    errno = ENOENT;
    return like_nfs ? -1 : (int)syscall(SYS_faccessat, AT_FDCWD, name, type);
}
#endif

#endif
