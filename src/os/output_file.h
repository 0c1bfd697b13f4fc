/* The calls that find, create, lock and rename a file that is being written. They return false or
 * -1 with `errno` set. Paths are UTF-8 or the system's bytes. */
#ifndef NOCK_OS_OUTPUT_FILE_H
#define NOCK_OS_OUTPUT_FILE_H

#include <nock/base.h>

enum { NOCK_PATH_BYTES = 4096 };

/* Makes `given` absolute and follows the links at its end, though the file need not exist. If
 * `descriptor` is not NULL, it stops at a name for an open descriptor of this process, such as
 * /dev/stdout, and stores its number there, or else -1. */
bool nock_path_resolve(const char *given, char path[NOCK_PATH_BYTES], int *descriptor);

/* The length of a resolved path's folder, with its last separator. */
int nock_path_folder_length(const char *path);

/* Which file this is, and enough to tell whether its content has changed. */
typedef struct nock_file_stamp {
    uint64_t device, number;
    int64_t size, modified_seconds, modified_nanoseconds;
    bool is_regular, has_name;
} nock_file_stamp;

bool nock_stamp_path(const char *path, nock_file_stamp *stamp);
bool nock_stamp_fd(int fd, nock_file_stamp *stamp);

/* A device of 0 is not known, as wine says of a file that was renamed while it was open. */
static inline bool nock_stamps_share_file(const nock_file_stamp *a, const nock_file_stamp *b) {
    return a->number == b->number && (a->device == b->device || !a->device || !b->device);
}

typedef enum nock_open_mode {
    NOCK_OPEN_WRITE,  /* an existing file, pipe or device */
    NOCK_OPEN_UPDATE, /* an existing file, to read and write */
    NOCK_OPEN_CREATE, /* a new file, to read and write, with the access that is usual there */
    NOCK_OPEN_CREATE_PRIVATE /* the same, for its owner alone */
} nock_open_mode;

int nock_file_open(const char *path, nock_open_mode mode);

/* Creates a file without a name in the folder of `path`. It vanishes with the process, unless
 * nock_file_give_name() links it first. Many systems cannot do this. */
int nock_file_create_unnamed(const char *path, nock_open_mode mode);
bool nock_file_give_name(int fd, const char *path);

/* Both are atomic. The first fails with ETXTBSY on a file system that cannot replace a file which
 * is open. The second fails with EEXIST rather than replace a file. */
bool nock_file_rename(const char *from, const char *to);
bool nock_file_rename_to_new(const char *from, const char *to);

/* This is async-signal-safe. */
void nock_file_remove(const char *path);

/* Takes an exclusive advisory lock, or returns false at once if another has it. `fd` must be open
 * for writing, as NFS demands. The lock belongs to `fd` and its duplicates, so closing another
 * descriptor of the file does not drop it. A file system without locks counts as success. */
bool nock_file_try_lock(int fd);
void nock_file_unlock(int fd);

/* The same for a lock that `fd` has had, which some file systems drop when any descriptor of the
 * file is closed. */
bool nock_file_renew_lock(int fd);

/* For a descriptor that nock_path_resolve() has found. */
int nock_file_duplicate(int fd);

/* Some file systems report a failed write only here. The descriptor is closed in any case. */
bool nock_file_close(int fd);

/* Finds such a failure, and leaves the descriptor open. */
bool nock_file_check_writes(int fd);

/* Tells the file system that these bytes are about to be written. The size stays as it is. */
void nock_file_preallocate(int fd, int64_t offset, int64_t size);

/* Waits until the storage holds the names in the folder of `path`. */
bool nock_file_sync_folder(const char *path);

#endif
