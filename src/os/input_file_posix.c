#include "os/input_file.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include "os/posix_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int nock_input_file_open(const char *path) { return nock_fd_open(path, O_RDONLY, 0); }

void nock_input_file_close(int fd) { close(fd); }

static nock_input_file_status status_of(const struct stat *found) {
    return (nock_input_file_status){.is_regular = S_ISREG(found->st_mode),
                                    .is_folder = S_ISDIR(found->st_mode),
                                    .is_pipe = S_ISFIFO(found->st_mode),
                                    .is_socket = S_ISSOCK(found->st_mode),
                                    .size = found->st_size,
                                    .device = found->st_dev,
                                    .inode = found->st_ino};
}

bool nock_input_file_describe(int fd, nock_input_file_status *status) {
    struct stat found;
    if (fstat(fd, &found) != 0) return false;
    *status = status_of(&found);
    return true;
}

bool nock_input_file_describe_path(const char *path, nock_input_file_status *status) {
    struct stat found;
    if (stat(path, &found) != 0) return false;
    *status = status_of(&found);
    return true;
}

bool nock_input_file_absolute_path(const char *path, char *absolute, int64_t capacity) {
    *absolute = 0;
    if (*path != '/' && !getcwd(absolute, (size_t)capacity)) return false;
    int64_t used = (int64_t)strlen(absolute), room = capacity - used;
    if (snprintf(absolute + used, (size_t)room, "%s%s", used ? "/" : "", path) < room) return true;
    errno = ENAMETOOLONG;
    return false;
}

void nock_input_file_await_writer(int fd) {
    struct pollfd entry = {.fd = fd, .events = POLLIN};
    while (poll(&entry, 1, -1) < 0 && errno == EINTR) {
    }
}

int64_t nock_input_file_position(int fd) { return lseek(fd, 0, SEEK_CUR); }

bool nock_input_file_seek(int fd, int64_t position) {
    return lseek(fd, position, SEEK_SET) == position;
}

#if NOCK_WASI
const uint8_t *nock_input_file_map(int fd, int64_t size) {
    (void)fd, (void)size;
    errno = ENOTSUP;
    return NULL;
}

void nock_input_file_unmap(const uint8_t *start, int64_t size) { (void)start, (void)size; }
#else
#include <sys/mman.h>

const uint8_t *nock_input_file_map(int fd, int64_t size) {
    if ((uint64_t)size > (uint64_t)PTRDIFF_MAX) {
        errno = EOVERFLOW;
        return NULL;
    }
    void *start = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, fd, 0);
    return start == MAP_FAILED ? NULL : start;
}

void nock_input_file_unmap(const uint8_t *start, int64_t size) {
    munmap((void *)start, (size_t)size);
}
#endif
#endif
