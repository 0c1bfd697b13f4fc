/* The text buffer: memory of a fixed size that text is written to, and that is drained when full.
 *
 * The write position `out` is passed and returned by value, so that it stays in a register. After
 * nock_text_buffer_room() has returned true, NOCK_TEXT_BUFFER_SLACK bytes may be written with no
 * other check. Once it has returned false, `out` stays beyond the limit, so every caller up the
 * stack gets the same answer. */
#ifndef NOCK_TEXT_BUFFER_H
#define NOCK_TEXT_BUFFER_H

#include "base/vector.h"

#include <nock/io.h>

enum { NOCK_TEXT_BUFFER_SLACK = 512, NOCK_TEXT_BUFFER_RUNS = 64, NOCK_TEXT_CACHE_SIZE = 4096 };

/* The text of a dictionary entry or of a run's value, kept so that it is formatted only once. */
typedef struct nock_cached_text {
    uint64_t owner; /* the buffer's `generation` plus the formatter's `serial` */
    int64_t index;
    char text[47];
    uint8_t size;
} nock_cached_text;

typedef struct nock_text_buffer {
    char *start, *limit;
    nock_write_fn *write; /* if it is NULL, the buffer stops when it is full */
    void *context;
    nock_error *err;
    bool stopped;
    int64_t drained; /* bytes so far */
    int64_t altered; /* values that a dialect wrote with a change, of which the user is told */
    /* NULL, or NOCK_TEXT_CACHE_SIZE entries. A new generation makes them all stale. */
    nock_cached_text *cache;
    uint64_t generation;
    int64_t runs[NOCK_TEXT_BUFFER_RUNS]; /* guesses at the run that holds the next slot */
} nock_text_buffer;

/* A buffer that stops when `memory` is full. `size` is more than the slack. */
static inline nock_text_buffer nock_text_buffer_over(char *memory, int64_t size) {
    return (nock_text_buffer){.start = memory, .limit = memory + size - NOCK_TEXT_BUFFER_SLACK};
}

/* A buffer that drains `memory` into a vector. */
nock_text_buffer nock_text_buffer_into(nock_vector *text, char *memory, int64_t size,
                                       nock_error *err);

/* Hands on the text before `out` and returns the new position, or `out` if the buffer stops. */
char *nock_text_buffer_drain(nock_text_buffer *buffer, char *out);

NOCK_INLINE bool nock_text_buffer_room(nock_text_buffer *buffer, char **out) {
    if (NOCK_LIKELY(*out <= buffer->limit)) return true;
    *out = nock_text_buffer_drain(buffer, *out);
    return !buffer->stopped;
}

/* Writes bytes of any length, as they are. */
char *nock_text_buffer_copy(nock_text_buffer *buffer, char *out, nock_bytes bytes);

#endif
