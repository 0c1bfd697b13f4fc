/* Whether reading a descriptor would have to wait. */
#ifndef NOCK_OS_READINESS_H
#define NOCK_OS_READINESS_H

#include <nock/base.h>

/* Waits up to that long for bytes or for the end. It returns false too where it cannot tell. */
bool nock_fd_is_ready(int fd, int milliseconds);

#endif
