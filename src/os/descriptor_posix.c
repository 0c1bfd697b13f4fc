#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 1 << 30 };

_Static_assert(sizeof(nock_fd_part) == sizeof(struct iovec) &&
                   offsetof(nock_fd_part, size) == offsetof(struct iovec, iov_len),
               "a list of parts is passed to writev() as it is");

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

int nock_fd_open(const char *path, int flags, int mode) {
    return (int)TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC | O_NOCTTY, mode));
}

static bool await(int fd, short event) {
    struct pollfd entry = {.fd = fd, .events = event};
    return TEMP_FAILURE_RETRY(poll(&entry, 1, -1)) != 0;
}

static bool should_retry(int fd, short event) {
    return errno == EINTR || (errno == EAGAIN && await(fd, event));
}

int64_t nock_fd_read(int fd, void *buffer, int64_t size) {
    for (;;) {
        int64_t got = read(fd, buffer, (size_t)least(size, MOST_AT_ONCE));
        if (got >= 0 || !should_retry(fd, POLLIN)) return got;
    }
}

int64_t nock_fd_read_at(int fd, void *buffer, int64_t size, int64_t offset) {
    int64_t done = 0;
    while (done < size) {
        size_t part = (size_t)least(size - done, MOST_AT_ONCE);
        int64_t got = TEMP_FAILURE_RETRY(pread(fd, (char *)buffer + done, part, offset + done));
        if (got <= 0) return got < 0 ? -1 : done;
        done += got;
    }
    return done;
}

bool nock_fd_write_parts(int fd, nock_fd_part *parts, int64_t count) {
    for (size_t done = 0;;) {
        for (; count && done >= parts->size; count--) done -= parts++->size;
        if (!count) return true;
        *parts = (nock_fd_part){(const char *)parts->bytes + done, parts->size - done};
        ssize_t put = writev(fd, (const struct iovec *)parts, (int)least(count, IOV_MAX));
        if (put == 0) errno = ENOSPC;
        if (put <= 0 && !should_retry(fd, POLLOUT)) return false;
        done = put > 0 ? (size_t)put : 0;
    }
}

bool nock_fd_write(int fd, const void *bytes, int64_t size) {
    return nock_fd_write_parts(fd, &(nock_fd_part){bytes, (size_t)size}, 1);
}

bool nock_fd_write_quietly(int fd, nock_fd_part *parts, int64_t count) {
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    bool written = nock_fd_write_parts(fd, parts, count);
    int cause = errno;
    if (!written && cause == EPIPE && !sigismember(&before, SIGPIPE))
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return written;
}

bool nock_fd_seek(int fd, int64_t position) { return lseek(fd, position, SEEK_SET) == position; }

bool nock_fd_resize(int fd, int64_t size) {
    return TEMP_FAILURE_RETRY(ftruncate(fd, size)) == 0 && nock_fd_seek(fd, size);
}

bool nock_fd_sync(int fd) { return TEMP_FAILURE_RETRY(fsync(fd)) == 0 || errno == EINVAL; }

bool nock_fd_write_at(int fd, const void *bytes, int64_t size, int64_t offset) {
    for (int64_t done = 0, put; done < size; done += put) {
        size_t part = (size_t)least(size - done, MOST_AT_ONCE);
        put = TEMP_FAILURE_RETRY(pwrite(fd, (const char *)bytes + done, part, offset + done));
        if (put == 0) errno = ENOSPC;
        if (put <= 0) return false;
    }
    return true;
}

const char *nock_scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int nock_fd_scratch(void) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/nock-XXXXXX", nock_scratch_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0) unlink(path);
    return fd;
}
