/* Getting at a file that a descriptor is writing, to read it and to write at any offset. */
#ifndef NOCK_OS_REWRITE_H
#define NOCK_OS_REWRITE_H

/* A descriptor of the same regular file that can do both: `fd` itself, or a new one, to be closed,
 * if `fd` is write-only or only appends. Returns -1 if the system gives none. */
int nock_fd_for_rewriting(int fd);

#endif
