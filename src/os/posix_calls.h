/* What the files of this folder share on POSIX systems and WASI. */
#ifndef NOCK_OS_POSIX_CALLS_H
#define NOCK_OS_POSIX_CALLS_H

/* As open(), for a descriptor that child programs do not inherit. It goes on after a signal. */
int nock_fd_open(const char *path, int flags, int mode);

#endif
