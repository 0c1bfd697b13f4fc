/* The lock that keeps other writers from the file at a path. */
#ifndef NOCK_BASE_LOCK_H
#define NOCK_BASE_LOCK_H

#include "base/memory.h"
#include "os/output_file.h"

#include <nock/sink.h>

/* The system locks a file, not its name. So whoever takes the lock checks afterwards that the path
 * still names that file, and whoever renames a file to the path holds the locks of both. */
struct nock_lock {
    int fd;                     /* the locked file, or -1 if the path names no regular file */
    int descriptor;             /* the descriptor that the path names, or -1 */
    bool is_special;            /* the path names a pipe, a device or a file that has no name */
    bool is_readable;           /* `fd` is open for reading too */
    nock_file_stamp stamp;      /* the locked file, as its holder last left it */
    int64_t process;            /* a forked child must not lift its parent's lock */
    char path[NOCK_PATH_BYTES]; /* resolved */
    char given[];
};

/* Errors of these calls do not name the path. */

/* Resolves the path and locks nothing yet. With `finds_file`, a name for a descriptor stands for
 * the file behind it. */
nock_lock *nock_lock_new(const char *path, bool finds_file, nock_error *err);

/* Locks the regular file that the path names, if there is one and none is locked yet. */
bool nock_lock_acquire(nock_lock *lock, nock_error *err);

/* Gives up the locked file for `fd`, which is locked and has been renamed to the path, or is -1.
 * The lock will close it. */
void nock_lock_move(nock_lock *lock, int fd);

/* Sets NOCK_OUTPUT_LOCKED and returns false. */
bool nock_fail_locked(nock_error *err, const char *message);

#endif
