/** @file
 * Sources: where bytes come from.
 */
#ifndef NOCK_SOURCE_H
#define NOCK_SOURCE_H

#include <nock/error.h>

NOCK_BEGIN_C

/** Reads up to `size` bytes and returns how many, 0 at the end, or -1 after setting `err`. If no
 * bytes have arrived yet, it must wait for some. */
typedef int64_t nock_read_fn(void *context, void *buffer, int64_t size, nock_error *err);

/** Reads up to `size` bytes from byte `offset` on, which all lie within the source's size. It
 * returns how many, and is called again for the rest; or -1 after setting `err`. */
typedef int64_t nock_read_at_fn(void *context, void *buffer, int64_t size, int64_t offset,
                                nock_error *err);

/** Which member of a source or sink counts. */
typedef enum nock_io_kind {
    NOCK_IO_PATH,
    NOCK_IO_MAPPED,
    NOCK_IO_MEMORY,
    NOCK_IO_FD,
    NOCK_IO_CALLBACK
} nock_io_kind;

/** An input. Make one with the calls below, then set `name` or `release` if you like. Callbacks
 * for reading run only on the thread that calls nock. */
typedef struct nock_source {
    nock_io_kind kind;
    const char *name; /**< The path; for the other kinds, what errors call the input. */
    const void *data;
    int64_t size;
    int fd;
    nock_read_fn *read;
    void *context;
    /** Called once with `context`, on any thread, when nock is done with the source and with every
     * array that points into it, or when opening fails. */
    void (*release)(void *context);
    /** Ignored. A callback is read until it returns 0, unless nock_ending says otherwise. */
    bool (*ready)(void *context, int milliseconds);
    nock_read_at_fn *read_at; /**< With `size`, in place of `read`. */
    /** For nock_read_all(): the path of the input below the folder that it was found in, or NULL.
     * Its folders such as `year=2024` become columns. A source that is a folder needs none. */
    const char *partition;
    nock_reserved reserved[4];
} nock_source;

/** A path whose bytes are copied into memory that nock owns. */
NOCK_API nock_source nock_source_path(const char *path);

/** A path that is mapped, so uncompressed arrays point into the file. If another program truncates
 * the file, touching them raises SIGBUS. What cannot be mapped, such as a pipe, is read. */
NOCK_API nock_source nock_source_mapped(const char *path);

/** Bytes in memory. If `release` is then set, arrays point into them and they must stay unchanged
 * until it is called. Otherwise arrays get copies, and the bytes need only outlive the reader. */
NOCK_API nock_source nock_source_memory(const void *data, int64_t size);

/** A file, pipe or socket, from its present position on. nock waits for bytes even if the
 * descriptor does not block, and does not close it. */
NOCK_API nock_source nock_source_fd(int fd);

/** A callback that is read in order. */
NOCK_API nock_source nock_source_callback(nock_read_fn *read, void *context);

/** `size` bytes that do not change and are read by ranges, such as a file on a server. Only the
 * batches and columns that are asked for are fetched, and reads that lie near each other are
 * joined. `read_at` runs inside the calls that read, never on nock's own threads and with none of
 * its locks held; so it runs on several threads at once only if they share a reader. */
NOCK_API nock_source nock_source_ranges(nock_read_at_fn *read_at, int64_t size, void *context);

NOCK_END_C
#endif
