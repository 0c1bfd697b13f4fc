/* An open source, and windows that look at its bytes by offset. */
#ifndef NOCK_BASE_INPUT_H
#define NOCK_BASE_INPUT_H

#include "base/memory.h"

#include <nock/io.h>

typedef struct nock_input {
    char *name;            /* NULL if it has none */
    int64_t size;          /* -1 while it can only be read in order */
    const uint8_t *memory; /* all of the bytes, if they are in memory */
    nock_owner *keeper;    /* keeps the source alive, if it has a release or a mapping */
    bool lends;            /* arrays may point into `memory` while they hold the keeper */
    int fd;                /* or -1 */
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

/* Looks again at the size of a file that is growing. */
bool nock_input_refresh(nock_input *input, nock_error *err);

/* Leaves the caller's descriptor at `offset`, if it can seek. */
void nock_input_leave_at(const nock_input *input, int64_t offset);

/* Whether the sink is a path or descriptor of the input's own file. */
bool nock_input_is(const nock_input *input, nock_sink sink);

/* One thread's view of an input. On an input that is read in order, offsets never go back. */
typedef struct nock_window {
    nock_input *input;
    nock_allocation *allocation; /* retain it to keep the bytes in view; NULL for memory */
    const uint8_t *data;
    int64_t start, end;
    int64_t ahead; /* how far to read beyond what is asked for */
} nock_window;

static inline nock_window nock_window_on(nock_input *input) {
    if (!input->memory) return (nock_window){.input = input, .data = nock_zeros};
    return (nock_window){.input = input, .data = input->memory, .end = input->size};
}

static inline void nock_window_close(nock_window *window) {
    nock_allocation_release(window->allocation);
    window->allocation = NULL;
    window->data = nock_zeros;
    window->start = window->end;
}

int64_t nock_window_move(nock_window *window, int64_t offset, int64_t size, nock_error *err);

/* Brings `size` bytes from `offset` on into view and returns how many of them exist, 0 on an
 * error. Memory grows with the bytes that arrive, not with `size`. */
static inline int64_t nock_window_show(nock_window *window, int64_t offset, int64_t size,
                                       nock_error *err) {
    if (offset >= window->start && size <= window->end - offset) return size;
    return nock_window_move(window, offset, size, err);
}

/* A byte that is in view. Its address is aligned to 8 as its offset is, except in memory. */
static inline const uint8_t *nock_window_at(const nock_window *window, int64_t offset) {
    return window->data + (offset - window->start);
}

/* A window on a copy of the bytes from `offset` to the end of a seekable input. */
nock_window nock_window_copy_rest(nock_input *input, int64_t offset, nock_error *err);

/* Whether these bytes stand at `offset`. */
static inline bool nock_window_has(nock_window *window, int64_t offset, const char *bytes,
                                   int64_t size, nock_error *err) {
    return nock_window_show(window, offset, size, err) == size &&
           !memcmp(nock_window_at(window, offset), bytes, (size_t)size);
}

/* Where `needle` first starts in [from, to), or `to`. */
int64_t nock_window_find(nock_window *window, int64_t from, int64_t to, nock_bytes needle,
                         nock_error *err);

/* The first byte from `from` on that is not zero, or the end of the input. */
int64_t nock_window_skip_zeros(nock_window *window, int64_t from, nock_error *err);

/* Whether a look at `offset` would be answered within `milliseconds`. */
bool nock_window_ready(const nock_window *window, int64_t offset, int milliseconds);

/* Makes an input that is read in order seekable from the window's start on, by copying the rest of
 * it to a temporary file. */
bool nock_window_spool(nock_window *window, nock_error *err);

#endif
