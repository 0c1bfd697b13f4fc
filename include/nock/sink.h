/** @file
 * Sinks: where bytes go.
 */
#ifndef NOCK_SINK_H
#define NOCK_SINK_H

#include <nock/source.h>

NOCK_BEGIN_C

/** Writes all `size` bytes, or returns false after setting `err`. */
typedef bool nock_write_fn(void *context, const void *bytes, int64_t size, nock_error *err);

/** The right to write a path, which only one writer has at a time. */
typedef struct nock_lock nock_lock;

/** An output. Make one with the calls below. */
typedef struct nock_sink {
    nock_io_kind kind;
    const char *name; /**< The path; for the other kinds, what errors call the output. */
    nock_bytes *result;
    int fd;
    nock_write_fn *write;
    void *context;
    /** For a path: fail with NOCK_OUTPUT_EXISTS rather than replace a regular file, even one that
     * appears while the output is being written. */
    bool must_be_new;
    /** For a path: the lock that the program has taken on it, with the same spelling. It must
     * outlive the writing. If this is NULL, the writer takes the lock itself. */
    nock_lock *lock;
    nock_reserved reserved[5];
} nock_sink;

/** A path. The file appears, whole, when the output is finished; until then the bytes go to a
 * temporary file in its folder. A symbolic link is followed.
 *
 * A file that is replaced keeps its owner, permissions, access list and extended attributes. Where
 * one of them cannot be kept, the new file allows less, never more. The old file is locked
 * meanwhile: the writing fails with NOCK_OUTPUT_LOCKED if another writer has it, or if a program
 * that takes no locks has changed it by the end.
 *
 * A pipe or device is written directly. A name for a descriptor, such as /dev/stdout or /dev/fd/3,
 * is written through that descriptor, from its position. */
NOCK_API nock_sink nock_sink_path(const char *path);

/** Memory. Finishing sets `*result`; free its data with nock_free(). */
NOCK_API nock_sink nock_sink_memory(nock_bytes *result);

/** A descriptor or pipe. nock does not close it. A closed pipe gives NOCK_OUTPUT_CLOSED, not
 * a signal. */
NOCK_API nock_sink nock_sink_fd(int fd);

/** A callback, which runs only on the thread that calls nock. */
NOCK_API nock_sink nock_sink_callback(nock_write_fn *write, void *context);

/** Locks other writers out of a path, or fails at once with NOCK_OUTPUT_LOCKED. A program that
 * reads a file in order to replace it takes the lock first and gives it to the sink, so that no
 * rows can be added in between and then lost. The lock serves one sink at a time, and passes to the
 * file that the sink writes. Readers are not held up.
 *
 * A path that does not exist yet, is no regular file or names a descriptor is no error, though
 * there is nothing to lock. A program that found no file to read sets `must_be_new`. */
NOCK_API nock_lock *nock_lock_take(const char *path, nock_error *err);

/** Lets other writers in. NULL is ignored. */
NOCK_API void nock_lock_release(nock_lock *lock);

NOCK_END_C
#endif
