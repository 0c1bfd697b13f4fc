/** @file
 * Sinks: where bytes go.
 */
#ifndef NOCK_SINK_H
#define NOCK_SINK_H

#include <nock/source.h>

NOCK_BEGIN_C

/** Writes all `size` bytes, or returns false after setting `err`. */
typedef bool nock_write_fn(void *context, const void *bytes, int64_t size, nock_error *err);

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
    nock_reserved reserved[6];
} nock_sink;

/** A path. The file appears, whole, when the output is finished; until then the bytes go to a
 * temporary file beside it. A file that is replaced keeps its permissions, a symbolic link is
 * followed, and what is not a regular file is written directly. */
NOCK_API nock_sink nock_sink_path(const char *path);

/** Memory. Finishing sets `*result`; free its data with nock_free(). */
NOCK_API nock_sink nock_sink_memory(nock_bytes *result);

/** A descriptor or pipe. nock does not close it. A closed pipe is an error, not a signal. */
NOCK_API nock_sink nock_sink_fd(int fd);

/** A callback, which runs only on the thread that calls nock. */
NOCK_API nock_sink nock_sink_callback(nock_write_fn *write, void *context);

NOCK_END_C
#endif
