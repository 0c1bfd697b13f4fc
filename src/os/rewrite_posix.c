#include "os/rewrite.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include "os/output_file.h"
#include "os/posix_calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __FreeBSD__
#include <sys/user.h>
#endif

/* Opens the file anew, which checks its permissions as usual. */
static int reopen(int fd) {
    char name[NOCK_PATH_BYTES];
#if NOCK_LINUX
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    return nock_fd_open(name, O_RDWR, 0);
#elif defined(F_GETPATH)
    return fcntl(fd, F_GETPATH, name) == -1 ? -1 : nock_fd_open(name, O_RDWR, 0);
#elif defined(F_KINFO)
    struct kinfo_file file = {.kf_structsize = sizeof file};
    (void)name;
    return fcntl(fd, F_KINFO, &file) == -1 ? -1 : nock_fd_open(file.kf_path, O_RDWR, 0);
#else
    (void)fd, (void)name;
    return -1;
#endif
}

int nock_fd_for_rewriting(int fd) {
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0) return -1;
    if ((flags & O_ACCMODE) == O_RDWR && !(flags & O_APPEND)) return fd;
    int other = reopen(fd);
    nock_file_stamp given, opened;
    if (other < 0 || (nock_stamp_fd(fd, &given) && nock_stamp_fd(other, &opened) &&
                      nock_stamps_share_file(&given, &opened)))
        return other;
    close(other);
    return -1;
}
#endif
