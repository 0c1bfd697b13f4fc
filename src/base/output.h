/* A buffered sink: the only code that writes files, and that makes writing them atomic. */
#ifndef NOCK_BASE_OUTPUT_H
#define NOCK_BASE_OUTPUT_H

#include "base/target.h"
#include "base/vector.h"

#include <nock/array.h>
#include <nock/io.h>

typedef struct nock_output {
    nock_sink sink;      /* with its own copy of the name */
    nock_target *target; /* for a path */
    bool is_regular;     /* a file, not a pipe or device */
    bool has_failed;     /* the sink has refused bytes */
    int64_t position;    /* of the next byte */
    nock_vector pending;
    /* A large body is written from its own buffers, in one call with the pending bytes. */
    int64_t parts_size; /* of all that, or 0 if the current body is copied instead */
    nock_vector parts;  /* nock_fd_part */
} nock_output;

/* Errors of these calls name the sink. After one, the only use of an output is to release it. */
nock_output *nock_output_open(nock_sink sink, nock_error *err);

/* A path that is written in place; see nock_target_in_place(). */
nock_output *nock_output_open_in_place(nock_sink sink, nock_error *err);

/* The descriptor that is written to, or -1 for memory and callbacks. */
int nock_output_fd(const nock_output *output);

/* Puts the sink's name before an error that is set, and returns false. */
bool nock_output_blame(const nock_output *output, nock_error *err);

/* A file gets its bytes in whole blocks, which the page cache takes in a third less time. So the
 * pending bytes of a file never pass the end of a block. */
enum { NOCK_OUTPUT_BLOCK = 256 << 10 };

static inline bool nock_output_ends_block(const nock_output *output, int64_t size) {
    return (output->position & (NOCK_OUTPUT_BLOCK - 1)) + size >= NOCK_OUTPUT_BLOCK;
}

bool nock_output_write_more(nock_output *output, const void *bytes, int64_t size, nock_error *err);

/* Small writes are buffered, and large ones go straight to the sink, but for the bytes behind a
 * file's last whole block. */
static inline bool nock_output_write(nock_output *output, const void *bytes, int64_t size,
                                     nock_error *err) {
    nock_vector *pending = &output->pending;
    if (size >= pending->capacity - pending->size || nock_output_ends_block(output, size) ||
        err->code)
        return nock_output_write_more(output, bytes, size, err);
    if (size) memcpy(pending->data + pending->size, bytes, (size_t)size);
    pending->size += size;
    output->position += size;
    return true;
}

/* A body is `count` buffers, each padded with zeros to a multiple of 8, which makes `size` bytes.
 * They must stay as they are until its end, and nothing else may be written meanwhile. */
void nock_output_begin_body(nock_output *output, int64_t size, int64_t count, nock_error *err);
void nock_output_add_buffers(nock_output *output, const nock_buffer *buffers, int64_t count,
                             nock_error *err);
bool nock_output_end_body(nock_output *output, nock_error *err);

/* The position up to which the bytes have gone to the sink. */
static inline int64_t nock_output_sent(const nock_output *output) {
    return output->position - output->pending.size;
}

/* Drops the pending bytes of an output that is given up. If others may have gone to a reader
 * already, it tries to send `bytes` behind those. */
void nock_output_break_off(nock_output *output, nock_bytes bytes);

bool nock_output_flush(nock_output *output, nock_error *err);

/* Flushes and waits for the storage. */
bool nock_output_sync(nock_output *output, nock_error *err);

/* Flushes and publishes, unless `err` is set, and releases the output either way. */
bool nock_output_finish(nock_output *output, nock_error *err);

/* Releases the output without publishing it. */
void nock_output_release(nock_output *output);

#endif
