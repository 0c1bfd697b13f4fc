/** @file
 * Where bytes come from and where they go, and the two choices that every IPC file makes.
 */
#ifndef NOCK_IO_H
#define NOCK_IO_H

#include <nock/error.h>

NOCK_BEGIN_C

/** How messages are framed. */
typedef enum nock_framing {
    NOCK_FRAMING_AUTO,  /**< For writing: a file for a path, unless it ends in `.arrows`. */
    NOCK_FRAMING_FILE,  /**< Indexed by a footer. */
    NOCK_FRAMING_STREAM /**< Read from the start. */
} nock_framing;

/** How the buffers of a batch are compressed. */
typedef enum nock_compression { NOCK_UNCOMPRESSED, NOCK_LZ4, NOCK_ZSTD } nock_compression;

/** "none", "lz4" or "zstd". */
NOCK_API const char *nock_compression_name(nock_compression compression);

/** Whether this build has the codec. */
NOCK_API bool nock_compression_available(nock_compression compression);

/** Reads `none`, `lz4` or `zstd`, in any letter case, with an optional `:LEVEL`. */
NOCK_API bool nock_compression_parse(const char *text, nock_compression *compression, int *level,
                                     nock_error *err);

/** Reads up to `size` bytes and returns how many, 0 at the end, or -1 after setting `err`. */
typedef int64_t nock_read_fn(void *context, void *buffer, int64_t size, nock_error *err);

/** Writes all `size` bytes, or returns false after setting `err`. */
typedef bool nock_write_fn(void *context, const void *bytes, int64_t size, nock_error *err);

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
    /** For a callback on a live source: waits up to `milliseconds`, and says whether `read` would
     * then return at once. Without it, what follows an end marker is waited for. */
    bool (*ready)(void *context, int milliseconds);
} nock_source;

/** A path whose bytes are copied into memory that nock owns. */
NOCK_API nock_source nock_source_path(const char *path);

/** A path that is mapped, so uncompressed arrays point into the file. If another program truncates
 * the file, touching them raises SIGBUS. What cannot be mapped, such as a pipe, is read. */
NOCK_API nock_source nock_source_mapped(const char *path);

/** Bytes in memory. If `release` is then set, arrays point into them and they must stay unchanged
 * until it is called. Otherwise arrays get copies, and the bytes need only outlive the reader. */
NOCK_API nock_source nock_source_memory(const void *data, int64_t size);

/** A descriptor or pipe, from its present position on. nock does not close it. */
NOCK_API nock_source nock_source_fd(int fd);

/** A callback that is read in order. */
NOCK_API nock_source nock_source_callback(nock_read_fn *read, void *context);

/** An output. Make one with the calls below. */
typedef struct nock_sink {
    nock_io_kind kind;
    const char *name; /**< The path; for the other kinds, what errors call the output. */
    nock_bytes *result;
    int fd;
    nock_write_fn *write;
    void *context;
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
