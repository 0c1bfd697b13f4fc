#include "base/target.h"

#include "os/descriptor.h"

#include <nock/writer.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40, ATTEMPTS = 100 };

typedef enum undo { UNDO_NOTHING, UNDO_REMOVE_TEMPORARY, UNDO_REMOVE_FILE, UNDO_RESTORE } undo;

struct nock_target {
    _Atomic(nock_target *) next;
    pid_t process; /* a forked child must not take back its parent's work */
    _Atomic undo undo;
    int fd;
    int old_fd; /* the file to be replaced, held for its lock */
    bool replaces, name_synced;
    int64_t cut, tail_size;
    uint8_t *tail;
    char path[PATH_MAX], temporary[PATH_MAX + 32];
};

/* A signal handler walks this list without the lock, so links change by single stores. */
static _Atomic(nock_target *) targets;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool abandoned;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }
static void prepare_once(void) { pthread_atfork(lock, unlock, unlock); }

static void take_back(nock_target *target) {
    if (target->process != getpid()) return;
    switch ((undo)target->undo) {
    case UNDO_NOTHING: break;
    case UNDO_REMOVE_TEMPORARY: unlink(target->temporary); break;
    case UNDO_REMOVE_FILE: unlink(target->path); break;
    case UNDO_RESTORE:
        if (nock_fd_resize(target->fd, target->cut))
            nock_fd_write(target->fd, target->tail, target->tail_size);
        break;
    }
    target->undo = UNDO_NOTHING;
}

void nock_outputs_abandon(void) {
    abandoned = true;
    for (nock_target *target = targets; target; target = target->next) take_back(target);
}

bool nock_targets_abandoned(void) { return abandoned; }

/* Forked children share a lock until they exit, unless it is lifted. */
static void unlock_and_close(const nock_target *target, int fd) {
    if (fd < 0) return;
    if (target->process == getpid()) flock(fd, LOCK_UN);
    close(fd);
}

void nock_target_release(nock_target *target) {
    if (!target) return;
    take_back(target);
    lock();
    _Atomic(nock_target *) *link = &targets;
    while (*link != target) link = &(*link)->next;
    *link = target->next;
    unlock();
    if (abandoned) return; /* the handler may still be looking at it */
    unlock_and_close(target, target->fd);
    unlock_and_close(target, target->old_fd);
    nock_free(target->tail);
    nock_free(target);
}

static int folder_length(const char *path) { return (int)(strrchr(path, '/') - path) + 1; }

/* An absolute path with no link at its end, though the file need not exist. */
static bool resolve(nock_target *target, const char *given, nock_error *err) {
    char next[PATH_MAX], *path = target->path;
    if (*given != '/' && !getcwd(path, PATH_MAX - 1))
        return nock_fail_os(err, errno, "cannot find it");
    size_t kept = strlen(path);
    if (kept) path[kept++] = '/';
    for (int links = 0; links < MOST_LINKS; links++) {
        if (*given == '/') kept = 0;
        if (kept + strlen(given) >= PATH_MAX)
            return nock_fail_os(err, ENAMETOOLONG, "cannot create it");
        memcpy(path + kept, given, strlen(given) + 1);
        ssize_t size = readlink(path, next, sizeof next - 1);
        if (size < 0) return true;
        next[size] = '\0';
        given = next;
        kept = (size_t)folder_length(path);
    }
    return nock_fail_os(err, ELOOP, "cannot create it");
}

static nock_target *create(const char *path, nock_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!path || !*path) nock_fail(err, NOCK_MISUSE, "the path is missing");
    nock_target *target = nock_alloc_zeroed(1, sizeof *target, err);
    if (!target) return NULL;
    target->process = getpid();
    target->fd = target->old_fd = -1;
    pthread_once(&once, prepare_once);
    lock();
    target->next = targets;
    targets = target;
    unlock();
    return target;
}

static nock_target *unless_failed(nock_target *target, const nock_error *err) {
    if (!err->code) return target;
    nock_target_release(target);
    return NULL;
}

/* A file system without locks is no reason to refuse. */
static bool take_lock(int fd, int kind, nock_error *err) {
    return flock(fd, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           nock_fail_os(err, EWOULDBLOCK, "another writer has it locked");
}

static bool create_temporary(nock_target *target, const struct stat *old, nock_error *err) {
    static atomic_uint counter;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        (void)snprintf(target->temporary, sizeof target->temporary, "%.*s.nock-%x-%x-%x",
                       folder_length(target->path), target->path, (unsigned)target->process,
                       (unsigned)now.tv_nsec, counter++);
        target->undo = UNDO_REMOVE_TEMPORARY;
        target->fd = nock_fd_open(target->temporary, O_RDWR | O_CREAT | O_EXCL, old ? 0600 : 0666);
        if (target->fd >= 0) break;
        target->undo = UNDO_NOTHING;
        if (errno != EEXIST) break;
    }
    if (target->fd < 0) return nock_fail_os(err, errno, "cannot create it");
    target->replaces = old != NULL;
    if (!old) return true;
    /* What the old group could do must not pass to another. */
    bool same_group = fchown(target->fd, old->st_uid, old->st_gid) == 0 ||
                      fchown(target->fd, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & (same_group ? 0777 : 0707 | (old->st_mode & 7) << 3);
    fchmod(target->fd, mode);
    return true;
}

static bool same_file(const struct stat *status, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == status->st_dev &&
           other.st_ino == status->st_ino;
}

nock_target *nock_target_replace(const char *path, nock_error *err) {
    nock_target *target = create(path, err);
    if (!target || !resolve(target, path, err)) return unless_failed(target, err);
    /* Opening the old file to write also proves that the user may change it. */
    struct stat old;
    int fd = nock_fd_open(path, O_WRONLY, 0);
    if (fd < 0 && errno == ENOENT) {
        create_temporary(target, NULL, err);
    } else if ((target->old_fd = fd) < 0 || fstat(fd, &old) != 0) {
        nock_fail_os(err, errno, "cannot write to it");
    } else if (!S_ISREG(old.st_mode) || !same_file(&old, target->path)) {
        target->fd = fd;
        target->old_fd = -1;
        if (S_ISREG(old.st_mode) && !nock_fd_resize(fd, 0))
            nock_fail_os(err, errno, "cannot empty it");
    } else if (take_lock(fd, LOCK_SH, err)) {
        create_temporary(target, &old, err);
    }
    return unless_failed(target, err);
}

nock_target *nock_target_in_place(const char *path, nock_error *err) {
    nock_target *target = create(path, err);
    if (!target || !resolve(target, path, err)) return unless_failed(target, err);
    /* Another writer may replace or remove the file between the open and the lock. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct stat status;
        target->fd = nock_fd_open(target->path, O_RDWR | O_CREAT | O_EXCL, 0666);
        bool created = target->fd >= 0;
        if (!created && errno == EEXIST) target->fd = nock_fd_open(target->path, O_RDWR, 0);
        if (target->fd < 0 || fstat(target->fd, &status) != 0) {
            nock_fail_os(err, errno, "cannot write to it");
        } else if (!S_ISREG(status.st_mode)) {
            nock_fail(err, NOCK_MISUSE, "appending and recording need a regular file");
        } else if (take_lock(target->fd, LOCK_EX, err) && !same_file(&status, target->path)) {
            close(target->fd);
            target->fd = -1;
            continue;
        } else if (created && !err->code && lseek(target->fd, 0, SEEK_END) == 0) {
            target->undo = UNDO_REMOVE_FILE;
        }
        return unless_failed(target, err);
    }
    nock_fail_os(err, EWOULDBLOCK, "other writers keep replacing it");
    return unless_failed(target, err);
}

int nock_target_fd(const nock_target *target) { return target->fd; }

bool nock_target_cut(nock_target *target, int64_t size, nock_error *err) {
    int64_t end = lseek(target->fd, 0, SEEK_END);
    target->cut = size;
    target->tail_size = nock_max(end - size, 0);
    if (!(target->tail = nock_alloc(target->tail_size, err))) return false;
    errno = EIO;
    if (end < size || nock_fd_read_at(target->fd, target->tail, end - size, size) != end - size)
        return nock_fail_os(err, errno, "cannot read its end");
    if (target->undo == UNDO_NOTHING) target->undo = UNDO_RESTORE;
    return nock_fd_resize(target->fd, size) || nock_fail_os(err, errno, "cannot write to it");
}

bool nock_target_start_over(nock_target *target, nock_error *err) {
    struct stat old;
    if (fstat(target->fd, &old) != 0) return nock_fail_os(err, errno, "cannot read it");
    target->old_fd = target->fd;
    target->fd = -1;
    return create_temporary(target, &old, err) && take_lock(target->fd, LOCK_EX, err);
}

bool nock_target_publish(nock_target *target, nock_error *err) {
    if (abandoned) return nock_fail_os(err, ECANCELED, "cannot finish it");
    if (target->undo == UNDO_REMOVE_TEMPORARY) {
        /* Without this a power cut could leave an empty file where there was a good one. */
        if (target->replaces && !nock_fd_sync(target->fd))
            return nock_fail_os(err, errno, "cannot sync it");
        /* Some file systems report a failed write only at a close. */
        int copy = fcntl(target->fd, F_DUPFD_CLOEXEC, 0);
        if (copy < 0 || (close(copy) != 0 && errno != EINTR))
            return nock_fail_os(err, errno, "cannot write to it");
        if (rename(target->temporary, target->path) != 0)
            return nock_fail_os(err, errno, "cannot move it into place");
    }
    target->undo = UNDO_NOTHING;
    return true;
}

bool nock_target_sync(nock_target *target, nock_error *err) {
    if (!nock_fd_sync(target->fd)) return nock_fail_os(err, errno, "cannot sync it");
    if (target->name_synced || target->undo == UNDO_REMOVE_TEMPORARY) return true;
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", folder_length(target->path), target->path);
    int fd = nock_fd_open(folder, O_RDONLY | O_DIRECTORY, 0);
    target->name_synced = fd < 0 ? errno == EACCES : nock_fd_sync(fd);
    if (!target->name_synced) nock_fail_os(err, errno, "cannot sync its folder");
    if (fd >= 0) close(fd);
    return target->name_synced;
}

bool nock_target_finish(nock_target *target, nock_error *err) {
    bool was_checked = target->undo != UNDO_NOTHING;
    if (!nock_target_publish(target, err)) return false;
    flock(target->fd, LOCK_UN);
    bool closed = close(target->fd) == 0 || errno == EINTR || was_checked;
    target->fd = -1;
    return closed || nock_fail_os(err, errno, "cannot write to it");
}
