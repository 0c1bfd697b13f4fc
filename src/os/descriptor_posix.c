#include "os/descriptor.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include "os/output_file.h"
#include "os/posix_calls.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#if NOCK_POSIX
#include <signal.h>
#endif

/* macOS refuses a call that would move 2 GB or more. */
enum { MOST_AT_ONCE = 1 << 30, MOST_PARTS = 1024 };

_Static_assert(sizeof(nock_fd_part) == sizeof(struct iovec) &&
                   offsetof(nock_fd_part, size) == offsetof(struct iovec, iov_len),
               "a list of parts is passed to writev() as it is");

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static bool was_interrupted(int64_t result) { return result < 0 && errno == EINTR; }

int nock_fd_open(const char *path, int flags, int mode) {
    int fd;
    do fd = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
    while (was_interrupted(fd));
    return fd;
}

static bool await(int fd, short event) {
    struct pollfd entry = {.fd = fd, .events = event};
    return poll(&entry, 1, -1) > 0 || errno == EINTR;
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
        int64_t got = pread(fd, (char *)buffer + done, part, offset + done);
        if (was_interrupted(got)) continue;
        if (got <= 0) return got < 0 ? -1 : done;
        done += got;
    }
    return done;
}

static ssize_t write_some(int fd, const nock_fd_part *parts, int64_t count) {
    int taken = 0;
    for (size_t room = MOST_AT_ONCE; taken < least(count, MOST_PARTS) && parts[taken].size <= room;)
        room -= parts[taken++].size;
    return taken ? writev(fd, (const struct iovec *)parts, taken)
                 : write(fd, parts->bytes, MOST_AT_ONCE);
}

bool nock_fd_write_parts(int fd, nock_fd_part *parts, int64_t count) {
    for (size_t done = 0;;) {
        for (; count && done >= parts->size; count--) done -= parts++->size;
        if (!count) return true;
        *parts = (nock_fd_part){(const char *)parts->bytes + done, parts->size - done};
        ssize_t put = write_some(fd, parts, count);
        if (put == 0) errno = ENOSPC;
        if (put <= 0 && !should_retry(fd, POLLOUT)) return false;
        done = put > 0 ? (size_t)put : 0;
    }
}

bool nock_fd_write(int fd, const void *bytes, int64_t size) {
    return nock_fd_write_parts(fd, &(nock_fd_part){bytes, (size_t)size}, 1);
}

#if NOCK_WASI
bool nock_fd_write_quietly(int fd, nock_fd_part *parts, int64_t count) {
    return nock_fd_write_parts(fd, parts, count);
}
#elif defined(__APPLE__)
/* Here the signal goes to any thread, so blocking it in this one would not do. */
bool nock_fd_write_quietly(int fd, nock_fd_part *parts, int64_t count) {
    bool is_silenced = fcntl(fd, F_GETNOSIGPIPE) == 0 && fcntl(fd, F_SETNOSIGPIPE, 1) != -1;
    bool written = nock_fd_write_parts(fd, parts, count);
    int cause = errno;
    if (is_silenced) fcntl(fd, F_SETNOSIGPIPE, 0);
    errno = cause;
    return written;
}
#else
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
#endif

bool nock_fd_seek(int fd, int64_t position) { return lseek(fd, position, SEEK_SET) == position; }

bool nock_fd_resize(int fd, int64_t size) {
    while (ftruncate(fd, size) != 0)
        if (errno != EINTR) return false;
    return nock_fd_seek(fd, size);
}

static int sync_once(int fd) {
#ifdef __APPLE__
    /* On macOS, fsync() leaves the bytes in the drive's cache. Not every file system has this. */
    if (fcntl(fd, F_FULLFSYNC) != -1) return 0;
    if (errno == EINTR || errno == EIO || errno == ENOSPC || errno == EDQUOT) return -1;
#endif
    return fsync(fd);
}

bool nock_fd_sync(int fd) {
    while (sync_once(fd) != 0)
        if (errno != EINTR) return errno == EINVAL || errno == ENOTSUP;
    return true;
}

bool nock_fd_write_at(int fd, const void *bytes, int64_t size, int64_t offset) {
    for (int64_t done = 0; done < size;) {
        size_t part = (size_t)least(size - done, MOST_AT_ONCE);
        int64_t put = pwrite(fd, (const char *)bytes + done, part, offset + done);
        if (was_interrupted(put)) continue;
        if (put == 0) errno = ENOSPC;
        if (put <= 0) return false;
        done += put;
    }
    return true;
}

const char *nock_scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int nock_fd_scratch(void) {
    char path[NOCK_PATH_BYTES + 32];
    (void)snprintf(path, sizeof path, "%s/nock-%016llx", nock_scratch_folder(),
                   (unsigned long long)nock_random_bits());
    int fd = nock_file_open(path, NOCK_OPEN_CREATE_PRIVATE);
    if (fd >= 0) unlink(path);
    return fd;
}
#endif
