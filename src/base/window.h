/* Windows, which look at the bytes of an input by offset. */
#ifndef NOCK_BASE_WINDOW_H
#define NOCK_BASE_WINDOW_H

#include "base/input.h"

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
    return (nock_window){.input = input, .data = input->memory, .end = input->memory_size};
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

/* Brings bytes of a mapped file into view by reading them. For a few bytes far from any others that
 * are needed, that is quicker than having their pages mapped. */
void nock_window_read_apart(nock_window *window, int64_t offset, int64_t size, nock_error *err);

/* A byte that is in view. Its address is aligned to 8 as its offset is, except in the caller's
 * memory. */
static inline const uint8_t *nock_window_at(const nock_window *window, int64_t offset) {
    return window->data + (offset - window->start);
}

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

/* Reads an input that arrives in order until it is closed. */
void nock_window_drain(nock_window *window, nock_error *err);

/* Makes an input that is read in order seekable from the window's start on, by copying the rest of
 * it to a temporary file. */
bool nock_window_spool(nock_window *window, nock_error *err);

#endif
