/* An open source. */
#ifndef NOCK_BASE_INPUT_H
#define NOCK_BASE_INPUT_H

#include "base/memory.h"

#include <nock/io.h>

typedef struct nock_input {
    char *name;   /* NULL if it has none */
    int64_t size; /* -1 while it can only be read in order */
    const uint8_t
        *memory;         /* the bytes, if they are in memory or mapped; see them through a window */
    int64_t memory_size; /* how many of them may be touched; the rest is read from `fd` */
    nock_allocation
        *tail; /* NULL, or a copy of the bytes from `tail_start` on, read in their place */
    int64_t tail_start;
    nock_owner *keeper; /* keeps the source alive, if it has a release or a mapping */
    bool lends;         /* arrays may point into `memory` while they hold the keeper */
    int fd;             /* or -1 */
    bool owns_fd;
    int64_t base;     /* where offset 0 lies in `fd` */
    int64_t received; /* from a source that is read in order */
    bool drained;
    nock_read_fn *read;
    bool (*ready)(void *context, int milliseconds);
    void *context;
} nock_input;

/* Errors here do not name the input; nock_input_blame() adds that. Close it even if this fails. */
bool nock_input_open(nock_input *input, nock_source source, nock_error *err);
void nock_input_close(nock_input *input);
bool nock_input_blame(const nock_input *input, nock_error *err);

/* Reads exactly `size` bytes of a seekable input. Several threads may do so at once. */
bool nock_input_read(const nock_input *input, void *buffer, int64_t size, int64_t offset,
                     nock_error *err);

/* The same, with fewer bytes only where the file ends. It returns how many, 0 on an error. */
int64_t nock_input_read_some(const nock_input *input, void *buffer, int64_t size, int64_t offset,
                             nock_error *err);

/* The byte at `offset` in the copy of the tail. Its address is aligned to 8 as its offset is. */
static inline uint8_t *nock_input_tail_at(const nock_input *input, int64_t offset) {
    return input->tail->data + (offset - (input->tail_start & -8));
}

/* Copies the bytes of a file from `offset` on, so that reading them is unaffected by what a writer
 * does to them later. Call it once, before the input is shared. */
bool nock_input_keep_tail(nock_input *input, int64_t offset, nock_error *err);

/* Looks again at the size of a file that is growing. */
bool nock_input_refresh(nock_input *input, nock_error *err);

/* Leaves the caller's descriptor at `offset`, if it can seek. */
void nock_input_leave_at(const nock_input *input, int64_t offset);

/* Whether the sink is a path or descriptor of the input's own file. */
bool nock_input_is(const nock_input *input, nock_sink sink);

#endif
