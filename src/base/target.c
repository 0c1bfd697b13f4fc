#include "base/target.h"

#include "base/lock.h"
#include "base/threads.h"
#include "os/descriptor.h"
#include "os/file_access.h"
#include "os/process.h"

#include <nock/writer.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { ATTEMPTS = 100, TEMPORARY_NAME_BYTES = 32 };

struct nock_target {
    _Atomic(nock_target *) next;
    int64_t process;                /* a forked child must not undo its parent's work */
    atomic_bool has_temporary_name; /* which must be removed if the writing is given up */
    nock_lock *lock;
    int fd; /* the lock's own, when the file at the path is written in place */
    bool owns_lock, must_be_new;
    bool adds_rows;    /* it appends or records, and so may replace only a file that it has read */
    bool is_temporary; /* `fd` is a file that has yet to be renamed to the path */
    bool name_synced;
    char temporary[NOCK_PATH_BYTES + TEMPORARY_NAME_BYTES];
};

/* A signal handler walks this list without the mutex, so links change by single stores. */
static _Atomic(nock_target *) targets;
static nock_mutex mutex = NOCK_MUTEX_INIT;
static atomic_bool abandoned;
static atomic_int replacing; /* how many threads are in rename_over() */

static void lock_list(void) {
    nock_fork_hold();
    nock_mutex_lock(&mutex);
}

static void unlock_list(void) {
    nock_mutex_unlock(&mutex);
    nock_fork_release();
}

static void discard_unpublished(nock_target *target) {
    if (!target->has_temporary_name || target->process != nock_process_id()) return;
    nock_file_remove(target->temporary);
    target->has_temporary_name = false;
}

void nock_outputs_abandon(void) {
    abandoned = true;
    nock_handler_await(&replacing);
    for (nock_target *target = targets; target; target = target->next) discard_unpublished(target);
}

bool nock_targets_abandoned(void) { return abandoned; }

bool nock_target_is_ours(const nock_target *target) {
    return !abandoned && target->process == nock_process_id();
}

static bool is_in_place(const nock_target *target) {
    return target->lock && target->fd >= 0 && target->fd == target->lock->fd;
}

void nock_target_release(nock_target *target) {
    if (!target) return;
    nock_lock *lock = target->lock;
    discard_unpublished(target);
    lock_list();
    _Atomic(nock_target *) *link = &targets;
    while (*link != target) link = &(*link)->next;
    *link = target->next;
    unlock_list();
    if (abandoned) return; /* the signal handler may still be looking at it */
    if (target->fd >= 0 && !is_in_place(target)) nock_file_close(target->fd);
    if (target->owns_lock)
        nock_lock_release(lock);
    else if (is_in_place(target))
        nock_stamp_fd(lock->fd, &lock->stamp);
    nock_free(target);
}

static nock_target *unless_failed(nock_target *target, const nock_error *err) {
    if (!err->code) return target;
    nock_target_release(target);
    return NULL;
}

static bool fail_exists(nock_error *err) {
    return nock_fail(err, NOCK_OUTPUT_EXISTS, "it exists already");
}

/* Locks the file at the path, if there is one that may be written. */
static bool acquire(nock_target *target, nock_error *err) {
    nock_lock *lock = target->lock;
    nock_file_stamp named;
    if (target->must_be_new && lock->descriptor < 0 && nock_stamp_path(lock->path, &named) &&
        named.is_regular)
        return fail_exists(err);
    return nock_lock_acquire(lock, err) &&
           (!target->must_be_new || lock->fd < 0 || fail_exists(err));
}

static bool is_unchanged(const nock_file_stamp *now, const nock_file_stamp *before) {
    return nock_stamps_share_file(now, before) && now->size == before->size &&
           now->modified_seconds == before->modified_seconds &&
           now->modified_nanoseconds == before->modified_nanoseconds;
}

static bool fail_changed(nock_error *err) {
    return nock_fail_locked(err, "another writer has changed it meanwhile; try again");
}

/* Drops a locked file that has been removed, and refuses one that a program which takes no lock has
 * replaced or written to. */
static bool check_locked_file(nock_lock *lock, nock_error *err) {
    nock_file_stamp named;
    if (lock->fd < 0) return true;
    if (!nock_stamp_path(lock->path, &named)) {
        if (errno != ENOENT) return nock_fail_os(err, errno, "cannot look up its path");
        nock_lock_move(lock, -1);
        return true;
    }
    return (nock_file_renew_lock(lock->fd) && is_unchanged(&named, &lock->stamp)) ||
           fail_changed(err);
}

static nock_target *create(const nock_sink *sink, bool in_place, nock_error *err) {
    nock_lock *lock = sink->lock;
    if (lock && (!sink->name || strcmp(sink->name, lock->given) != 0))
        nock_fail(err, NOCK_MISUSE, "the sink's lock is for another path, %s", lock->given);
    nock_target *target = nock_alloc_zeroed(1, sizeof *target, err);
    if (!target) return NULL;
    target->owns_lock = !lock || (in_place && lock->descriptor >= 0);
    target->lock = target->owns_lock ? nock_lock_new(sink->name, in_place, err) : lock;
    target->must_be_new = sink->must_be_new;
    target->adds_rows = in_place;
    target->process = nock_process_id();
    target->fd = -1;
    lock_list();
    target->next = targets;
    targets = target;
    unlock_list();
    if (target->lock && check_locked_file(target->lock, err)) acquire(target, err);
    return unless_failed(target, err);
}

/* The name is too random to be taken, so a signal handler may remove it before it exists. */
static const char *choose_temporary_name(nock_target *target) {
    const char *path = target->lock->path;
    (void)snprintf(target->temporary, sizeof target->temporary, "%.*s.nock-%016llx",
                   nock_path_folder_length(path), path, (unsigned long long)nock_random_bits());
    target->has_temporary_name = true;
    return target->temporary;
}

/* A replacement stays private until it is published. */
static bool create_temporary(nock_target *target, nock_error *err) {
    nock_open_mode mode = target->lock->fd >= 0 ? NOCK_OPEN_CREATE_PRIVATE : NOCK_OPEN_CREATE;
    target->has_temporary_name = false;
    target->is_temporary = true;
    target->name_synced = false;
    target->fd = nock_file_create_unnamed(target->lock->path, mode);
    if (target->fd < 0) target->fd = nock_file_open(choose_temporary_name(target), mode);
    if (target->fd >= 0) return true;
    target->has_temporary_name = false;
    return nock_fail_os(err, errno, "cannot create it");
}

static void open_directly(nock_target *target, nock_error *err) {
    const nock_lock *lock = target->lock;
    nock_file_stamp stamp;
    target->fd = lock->is_special ? nock_file_open(lock->given, NOCK_OPEN_WRITE)
                                  : nock_file_duplicate(lock->descriptor);
    if (target->fd < 0 || !nock_stamp_fd(target->fd, &stamp))
        nock_fail_os(err, errno, "cannot open it for writing");
    else if (lock->is_special && stamp.is_regular && !nock_fd_resize(target->fd, 0))
        nock_fail_os(err, errno, "cannot empty it");
}

nock_target *nock_target_replace(const nock_sink *sink, nock_error *err) {
    nock_target *target = create(sink, false, err);
    if (!target) return NULL;
    if (target->lock->descriptor >= 0 || target->lock->is_special)
        open_directly(target, err);
    else
        create_temporary(target, err);
    return unless_failed(target, err);
}

nock_target *nock_target_in_place(const nock_sink *sink, nock_error *err) {
    nock_target *target = create(sink, true, err);
    if (!target) return NULL;
    const nock_lock *lock = target->lock;
    if (lock->is_special)
        nock_fail(err, NOCK_MISUSE, "appending and recording need a regular file");
    else if (lock->fd < 0)
        create_temporary(target, err);
    else if (!lock->is_readable || !nock_fd_seek(lock->fd, 0))
        nock_fail_os(err, lock->is_readable ? errno : EACCES, "cannot read it");
    else
        target->fd = lock->fd;
    return unless_failed(target, err);
}

int nock_target_fd(const nock_target *target) { return target->fd; }

bool nock_target_is_direct(const nock_target *target) {
    return !target->is_temporary && !is_in_place(target);
}

bool nock_target_start_over(nock_target *target, nock_error *err) {
    if (target->is_temporary) return true;
    if (!nock_stamp_fd(target->fd, &target->lock->stamp))
        return nock_fail_os(err, errno, "cannot read it");
    return create_temporary(target, err);
}

/* Some file systems report a failed write only when a descriptor is closed. */
static bool check_writes(const nock_target *target, nock_error *err) {
    return nock_file_check_writes(target->fd) ||
           nock_fail_os(err, errno, "a write failed, as closing it showed");
}

static bool fail_to_move(nock_error *err) {
    return nock_fail_os(err, errno, "cannot move it into place");
}

static bool fail_abandoned(nock_error *err) {
    return nock_fail_os(err, ECANCELED, "cannot finish it");
}

/* The one way to replace a file that is not atomic: between the two renames the path names none. */
static bool swap_with_open_file(const nock_target *target, nock_error *err) {
    const char *path = target->lock->path;
    char aside[sizeof target->temporary + sizeof "-old"];
    (void)snprintf(aside, sizeof aside, "%s-old", target->temporary);
    if (!nock_file_rename_to_new(path, aside)) return fail_to_move(err);
    if (nock_file_rename_to_new(target->temporary, path)) {
        nock_file_remove(aside);
        return true;
    }
    fail_to_move(err);
    return !nock_file_rename_to_new(aside, path) &&
           nock_error_prefix(err, "its old content is in %s", aside);
}

/* Some file systems of Windows cannot replace a file that is open, as the locked one is. So the
 * lock is let go: another writer who takes it then has the file open, and so stops the rename. If a
 * reader has it open, it is moved aside. */
static bool replace_open_file(const nock_target *target, nock_error *err) {
    nock_lock *lock = target->lock;
    nock_file_stamp before = lock->stamp;
    nock_lock_move(lock, -1);
    if (nock_file_rename(target->temporary, lock->path)) return true;
    if (errno != ETXTBSY) fail_to_move(err);
    nock_error relocking = {0};
    if (!nock_lock_acquire(lock, &relocking) || lock->fd < 0 ||
        !is_unchanged(&lock->stamp, &before))
        fail_changed(err);
    return !err->code && swap_with_open_file(target, err);
}

/* On Windows neither this nor removing a file is one step. So nock_outputs_abandon() waits for it,
 * or it could remove the new file after that has taken the place of the old one. */
static bool rename_over(const nock_target *target, nock_error *err) {
    replacing++;
    if (abandoned)
        fail_abandoned(err);
    else if (!nock_file_rename(target->temporary, target->lock->path))
        errno == ETXTBSY ? replace_open_file(target, err) : fail_to_move(err);
    replacing--;
    return !err->code;
}

/* Returns false without an error if the locked file turns out to have been removed. */
static bool replace_locked_file(nock_target *target, nock_error *err) {
    nock_lock *lock = target->lock;
    /* Without this a power cut could leave an empty file where there was a good one. */
    if (!nock_fd_sync(target->fd)) return nock_fail_os(err, errno, "cannot sync it");
    if (!target->has_temporary_name &&
        !nock_file_give_name(target->fd, choose_temporary_name(target)))
        return fail_to_move(err);
    nock_file_copy_access(lock->fd, target->fd);
    return check_locked_file(lock, err) && lock->fd >= 0 && rename_over(target, err);
}

/* A file that has appeared at the path is locked before it is replaced, like any other. */
static bool move_into_place(nock_target *target, nock_error *err) {
    nock_lock *lock = target->lock;
    /* The temporary file must have its lock by the time that it is at the path. */
    if (!nock_file_try_lock(target->fd))
        return nock_fail_locked(err, "another writer has it locked");
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (lock->fd >= 0 && replace_locked_file(target, err)) return true;
        if (err->code) return false;
        if (target->has_temporary_name ? nock_file_rename_to_new(target->temporary, lock->path)
                                       : nock_file_give_name(target->fd, lock->path))
            return true;
        if (errno != EEXIST) break;
        if (target->adds_rows && !target->must_be_new)
            return nock_fail_locked(err, "another writer has created it meanwhile; try again");
        if (!acquire(target, err)) return false;
    }
    return fail_to_move(err);
}

/* Rows that go to a file which another has removed or replaced are lost. One that was only moved,
 * as when logs are rotated, still has them. Some file systems count no links at all. */
static bool check_named(const nock_target *target, nock_file_stamp *ours, nock_error *err) {
    nock_file_stamp named;
    if (!nock_stamp_fd(target->fd, ours)) return nock_fail_os(err, errno, "cannot look at it");
    return ours->has_name ||
           (nock_stamp_path(target->lock->path, &named) && nock_stamps_share_file(ours, &named)) ||
           nock_fail_locked(err, "another program has removed or replaced it meanwhile; try again");
}

bool nock_target_check(const nock_target *target, int64_t size, bool is_touched, nock_error *err) {
    nock_file_stamp ours;
    if (err->code || !is_in_place(target) || !check_named(target, &ours, err)) return !err->code;
    return (ours.size == size && (is_touched || is_unchanged(&ours, &target->lock->stamp))) ||
           fail_changed(err);
}

bool nock_target_publish(nock_target *target, nock_error *err) {
    if (abandoned) return fail_abandoned(err);
    if (is_in_place(target) && !check_named(target, &(nock_file_stamp){0}, err)) return false;
    if (target->is_temporary) {
        if (!check_writes(target, err) || !move_into_place(target, err)) return false;
        nock_lock_move(target->lock, target->fd);
        target->is_temporary = false;
    }
    target->has_temporary_name = false;
    return true;
}

bool nock_target_sync(nock_target *target, nock_error *err) {
    if (!nock_fd_sync(target->fd)) return nock_fail_os(err, errno, "cannot sync it");
    if (target->name_synced || !is_in_place(target)) return true;
    target->name_synced = nock_file_sync_folder(target->lock->path);
    return target->name_synced || nock_fail_os(err, errno, "cannot sync its folder");
}

bool nock_target_finish(nock_target *target, nock_error *err) {
    return (target->is_temporary || check_writes(target, err)) && nock_target_publish(target, err);
}
