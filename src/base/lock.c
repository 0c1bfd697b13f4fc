#include "base/lock.h"

#include "os/process.h"

#include <errno.h>
#include <string.h>

enum { ATTEMPTS = 100 };

bool nock_fail_locked(nock_error *err, const char *message) {
    if (err->code) return false;
    nock_fail(err, NOCK_OUTPUT_LOCKED, "%s", message);
    err->os_error = EWOULDBLOCK;
    return false;
}

nock_lock *nock_lock_new(const char *path, bool finds_file, nock_error *err) {
    if (!path || !*path) {
        nock_fail(err, NOCK_MISUSE, "the path is missing");
        return NULL;
    }
    size_t size = strlen(path) + 1;
    nock_lock *lock = nock_alloc_zeroed(1, (int64_t)(sizeof *lock + size), err);
    if (!lock) return NULL;
    lock->fd = lock->descriptor = -1;
    memcpy(lock->given, path, size);
    if (!nock_path_resolve(path, lock->path, finds_file ? NULL : &lock->descriptor)) {
        nock_fail_os(err, errno, "cannot create it");
        nock_free(lock);
        return NULL;
    }
    /* The links in another process's /proc/PID/fd can lead to a pipe or a deleted file, which the
     * resolved path does not name. The last look rules out a file that was just being removed. */
    nock_file_stamp stamp;
    lock->is_special = lock->descriptor < 0 && nock_stamp_path(path, &stamp) &&
                       (!stamp.is_regular || !stamp.has_name) &&
                       !nock_stamp_path(lock->path, &stamp) && nock_stamp_path(path, &stamp);
    return lock;
}

void nock_lock_move(nock_lock *lock, int fd) {
    if (lock->fd >= 0) {
        /* Closing is not enough while a forked child has a copy of the descriptor. */
        if (lock->process == nock_process_id()) nock_file_unlock(lock->fd);
        nock_file_close(lock->fd);
    }
    lock->fd = fd;
    if (fd < 0) return;
    lock->is_readable = true;
    lock->process = nock_process_id();
    nock_stamp_fd(fd, &lock->stamp);
}

/* Leaves the lock without a file if the one that it opened has lost the name meanwhile. Opening for
 * writing also proves that the user may change the file. */
static void try_to_acquire(nock_lock *lock, nock_error *err) {
    int fd = nock_file_open(lock->path, NOCK_OPEN_UPDATE);
    bool is_readable = fd >= 0;
    if (fd < 0 && errno == EACCES) fd = nock_file_open(lock->path, NOCK_OPEN_WRITE);
    if (fd < 0) {
        if (errno == EBUSY)
            nock_fail_locked(err, "another program has it open; try again when it is closed");
        if (errno != ENOENT) nock_fail_os(err, errno, "cannot open it for writing");
        return;
    }
    if (!nock_file_try_lock(fd)) {
        nock_file_close(fd);
        nock_fail_locked(err, "another writer has it locked; try again when that has finished");
        return;
    }
    nock_lock_move(lock, fd);
    lock->is_readable = is_readable;
    nock_file_stamp named;
    if (!nock_stamp_path(lock->path, &named) || !named.is_regular ||
        !nock_stamps_share_file(&named, &lock->stamp))
        nock_lock_move(lock, -1);
}

bool nock_lock_acquire(nock_lock *lock, nock_error *err) {
    for (int attempt = 0; !err->code; attempt++) {
        if (lock->fd >= 0 || lock->descriptor >= 0 || lock->is_special) return true;
        if (attempt == ATTEMPTS) return nock_fail_locked(err, "other writers keep replacing it");
        nock_file_stamp named;
        if (!nock_stamp_path(lock->path, &named))
            return errno == ENOENT || nock_fail_os(err, errno, "cannot look up its path");
        lock->is_special = !named.is_regular;
        if (named.is_regular) try_to_acquire(lock, err);
    }
    return false;
}

nock_lock *nock_lock_take(const char *path, nock_error *err) {
    if (err->code) return NULL;
    nock_lock *lock = nock_lock_new(path, false, err);
    if (lock && nock_lock_acquire(lock, err)) return lock;
    if (path && *path) nock_error_prefix(err, "%s", path);
    nock_lock_release(lock);
    return NULL;
}

void nock_lock_release(nock_lock *lock) {
    if (!lock) return;
    nock_lock_move(lock, -1);
    nock_free(lock);
}
