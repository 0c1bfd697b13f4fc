#include "os/path_kind.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include <sys/stat.h>

nock_path_kind nock_path_kind_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode)) return NOCK_PATH_FILE;
    /* A name such as /dev/fd/63 is a link to its pipe. */
    return lstat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? NOCK_PATH_NAMED_PIPE
                                                                 : NOCK_PATH_OTHER;
}
#endif
