/* System calls on descriptors, carried through interruptions and short transfers. They
 * return false or -1 with `errno` set. */
#ifndef NOCK_OS_DESCRIPTOR_H
#define NOCK_OS_DESCRIPTOR_H

#include <nock/base.h>

/* Waits for some bytes and returns how many, or 0 at the end. */
int64_t nock_fd_read(int fd, void *buffer, int64_t size);

/* Fewer than `size` bytes only at the end of the file. */
int64_t nock_fd_read_at(int fd, void *buffer, int64_t size, int64_t offset);

bool nock_fd_write(int fd, const void *bytes, int64_t size);

typedef struct nock_fd_part {
    const void *bytes;
    size_t size;
} nock_fd_part;

/* Writes any number of parts, and changes the list as it goes. */
bool nock_fd_write_parts(int fd, nock_fd_part *parts, int64_t count);

/* The same, where a closed pipe or socket gives EPIPE and no signal. */
bool nock_fd_write_quietly(int fd, nock_fd_part *parts, int64_t count);

bool nock_fd_seek(int fd, int64_t position);

/* Cuts or grows the file, and moves to its end. */
bool nock_fd_resize(int fd, int64_t size);

/* Succeeds too where there is no storage to wait for, as with a pipe. */
bool nock_fd_sync(int fd);

/* Leaves the position of the descriptor as it is. */
bool nock_fd_write_at(int fd, const void *bytes, int64_t size, int64_t offset);

/* The folder for temporary files, and a file without a name in it. */
const char *nock_scratch_folder(void);
int nock_fd_scratch(void);

#endif
