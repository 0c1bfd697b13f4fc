#include "os/readiness.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include <poll.h>

bool nock_fd_is_ready(int fd, int milliseconds) {
    struct pollfd entry = {.fd = fd, .events = POLLIN};
    return poll(&entry, 1, milliseconds) > 0;
}
#endif
