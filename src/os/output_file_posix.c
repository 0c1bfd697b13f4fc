#include "os/output_file.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include "os/descriptor.h"
#include "os/posix_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { MOST_LINKS = 40, LINK_BYTES = 32 };

int nock_path_folder_length(const char *path) { return (int)(strrchr(path, '/') - path) + 1; }

static const char *folder_of(const char *path, char folder[NOCK_PATH_BYTES]) {
    (void)snprintf(folder, NOCK_PATH_BYTES, "%.*s", nock_path_folder_length(path), path);
    return folder;
}

#if NOCK_WASI
static bool lists_descriptors(const char *folder) {
    (void)folder;
    return false;
}
#else
static bool lists_descriptors(const char *folder) {
    static const char *const known[] = {"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/"};
    char real[PATH_MAX], real_known[PATH_MAX];
    bool exists = realpath(folder, real) != NULL;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(folder, known[i]) == 0) return true;
        if (exists && realpath(known[i], real_known) && strcmp(real, real_known) == 0) return true;
    }
    return false;
}
#endif

static int descriptor_named(const char *path) {
    char folder[NOCK_PATH_BYTES];
    const char *name = path + nock_path_folder_length(path);
    size_t digits = strspn(name, "0123456789");
    if (!digits || digits > 9 || name[digits]) return -1;
    return lists_descriptors(folder_of(path, folder)) ? (int)strtol(name, NULL, 10) : -1;
}

bool nock_path_resolve(const char *given, char path[NOCK_PATH_BYTES], int *descriptor) {
    char next[NOCK_PATH_BYTES];
    size_t kept = 0;
    if (*given != '/') {
        if (!getcwd(path, NOCK_PATH_BYTES - 1)) return false;
        kept = strlen(path);
        path[kept++] = '/';
    }
    for (int links = 0; links < MOST_LINKS; links++) {
        if (*given == '/') kept = 0;
        if (kept + strlen(given) >= NOCK_PATH_BYTES) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(path + kept, given, strlen(given) + 1);
        if (descriptor && (*descriptor = descriptor_named(path)) >= 0) return true;
        ssize_t size = readlink(path, next, sizeof next - 1);
        if (size < 0) return true;
        next[size] = '\0';
        given = next;
        kept = (size_t)nock_path_folder_length(path);
    }
    errno = ELOOP;
    return false;
}

static bool make_stamp(const struct stat *status, nock_file_stamp *stamp) {
    *stamp = (nock_file_stamp){.device = status->st_dev,
                               .number = status->st_ino,
                               .size = status->st_size,
                               .modified_seconds = status->st_mtim.tv_sec,
                               .modified_nanoseconds = status->st_mtim.tv_nsec,
                               .is_regular = S_ISREG(status->st_mode),
                               .has_name = status->st_nlink > 0};
    return true;
}

bool nock_stamp_path(const char *path, nock_file_stamp *stamp) {
    struct stat status;
    return stat(path, &status) == 0 && make_stamp(&status, stamp);
}

bool nock_stamp_fd(int fd, nock_file_stamp *stamp) {
    struct stat status;
    return fstat(fd, &status) == 0 && make_stamp(&status, stamp);
}

static int permissions(nock_open_mode mode) { return mode == NOCK_OPEN_CREATE ? 0666 : 0600; }

int nock_file_open(const char *path, nock_open_mode mode) {
    if (mode == NOCK_OPEN_WRITE) return nock_fd_open(path, O_WRONLY, 0);
    if (mode == NOCK_OPEN_UPDATE) return nock_fd_open(path, O_RDWR, 0);
    return nock_fd_open(path, O_RDWR | O_CREAT | O_EXCL, permissions(mode));
}

static const char *link_to(int fd, char link[LINK_BYTES]) {
    (void)snprintf(link, LINK_BYTES, "/proc/self/fd/%d", fd);
    return link;
}

/* Linux allows this since 6.10, and before that only to root. It is quicker than a way through
 * /proc. */
static bool link_directly(int fd, const char *path) {
#if NOCK_LINUX && defined(AT_EMPTY_PATH)
    return linkat(fd, "", AT_FDCWD, path, AT_EMPTY_PATH) == 0;
#else
    (void)fd, (void)path;
    errno = ENOTSUP;
    return false;
#endif
}

int nock_file_create_unnamed(const char *path, nock_open_mode mode) {
#if NOCK_LINUX && defined(O_TMPFILE)
    char folder[NOCK_PATH_BYTES], link[LINK_BYTES];
    int fd = nock_fd_open(folder_of(path, folder), O_RDWR | O_TMPFILE, permissions(mode));
    /* The file must be sure to get a name later. Only a link that is allowed gets as far as finding
     * that the root exists. */
    if (fd < 0 || (!link_directly(fd, "/") && errno == EEXIST) ||
        access(link_to(fd, link), F_OK) == 0)
        return fd;
    close(fd);
#else
    (void)path, (void)mode;
#endif
    errno = ENOTSUP;
    return -1;
}

bool nock_file_give_name(int fd, const char *path) {
    char link[LINK_BYTES];
    if (link_directly(fd, path)) return true;
    return errno != EEXIST &&
           linkat(AT_FDCWD, link_to(fd, link), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool nock_file_rename(const char *from, const char *to) { return rename(from, to) == 0; }

bool nock_file_rename_to_new(const char *from, const char *to) {
#if NOCK_LINUX && defined(RENAME_NOREPLACE)
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
    if (errno == EEXIST) return false;
#elif defined(__APPLE__)
    if (renamex_np(from, to, RENAME_EXCL) == 0) return true;
    if (errno == EEXIST) return false;
#endif
    if (link(from, to) == 0) {
        unlink(from);
        return true;
    }
    /* A file system with neither call leaves a moment between the look and the rename. */
    struct stat status;
    if (errno != EEXIST && lstat(to, &status) != 0) return nock_file_rename(from, to);
    errno = EEXIST;
    return false;
}

void nock_file_remove(const char *path) { unlink(path); }

#if NOCK_WASI
bool nock_file_try_lock(int fd) {
    (void)fd;
    return true;
}

void nock_file_unlock(int fd) { (void)fd; }

int nock_file_duplicate(int fd) {
    (void)fd;
    errno = ENOTSUP;
    return -1;
}

bool nock_file_check_writes(int fd) {
    (void)fd;
    return true;
}
#else
/* Where flock is a byte-range lock, a conflict may be reported as EACCES. */
bool nock_file_try_lock(int fd) {
    for (;;) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0) return true;
        if (errno != EINTR) return errno != EWOULDBLOCK && errno != EACCES;
    }
}

void nock_file_unlock(int fd) { flock(fd, LOCK_UN); }

int nock_file_duplicate(int fd) { return fcntl(fd, F_DUPFD_CLOEXEC, 0); }

bool nock_file_check_writes(int fd) {
    int copy = nock_file_duplicate(fd);
    return copy >= 0 && nock_file_close(copy);
}
#endif

bool nock_file_renew_lock(int fd) { return nock_file_try_lock(fd); }

bool nock_file_close(int fd) { return close(fd) == 0 || errno == EINTR; }

void nock_file_preallocate(int fd, int64_t offset, int64_t size) {
#if NOCK_LINUX
    (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, offset, size);
#else
    (void)fd, (void)offset, (void)size;
#endif
}

bool nock_file_sync_folder(const char *path) {
    char folder[NOCK_PATH_BYTES];
    int fd = nock_fd_open(folder_of(path, folder), O_RDONLY | O_DIRECTORY, 0);
    if (fd < 0) return errno == EACCES; /* a folder that may not be read cannot be synced */
    bool synced = nock_fd_sync(fd);
    int cause = errno;
    close(fd);
    errno = cause;
    return synced;
}
#endif
