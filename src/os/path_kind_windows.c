#include "os/path_kind.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

/* Opening a named pipe does not wait here. */
nock_path_kind nock_path_kind_of(const char *path) {
    nock_windows_status status;
    return !nock_windows_describe_path(path, &status) || status.stamp.is_regular ? NOCK_PATH_FILE
                                                                                 : NOCK_PATH_OTHER;
}
#endif
