#include "os/rewrite.h"

#include "os/descriptor.h"
#include "os/output_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int nock_fd_for_rewriting(int fd) {
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0) return -1;
    if ((flags & O_ACCMODE) == O_RDWR && !(flags & O_APPEND)) return fd;
    /* Linux opens the file anew through this name, and checks its permissions as usual. */
    char name[32];
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    int other = nock_fd_open(name, O_RDWR, 0);
    nock_file_stamp given, opened;
    if (other < 0 || (nock_stamp_fd(fd, &given) && nock_stamp_fd(other, &opened) &&
                      nock_stamps_share_file(&given, &opened)))
        return other;
    close(other);
    return -1;
}
