/* Where text goes while it is written: a buffer of fixed size that is drained when it fills.
 *
 * The write position `out` is passed and returned by value, so that it stays in a register. After
 * nock_text_buffer_room() has said yes, NOCK_TEXT_BUFFER_SLACK bytes may be written with no other
 * check. Once it has said no, `out` stays beyond the limit, so every caller up the stack gets the
 * same answer. */
#ifndef NOCK_TEXT_BUFFER_H
#define NOCK_TEXT_BUFFER_H

#include "base/vector.h"

#include <nock/io.h>

enum { NOCK_TEXT_BUFFER_SLACK = 512, NOCK_TEXT_BUFFER_RUNS = 64, NOCK_TEXT_BUFFER_MEMORY = 4096 };

/* The text of an entry of a dictionary, or of a run, that was written lately. */
typedef struct nock_recent {
    uint64_t owner; /* the pen's `stamp` plus the formatter's `serial` */
    int64_t index;
    char text[47];
    uint8_t size;
} nock_recent;

typedef struct nock_text_buffer {
    char *start, *limit;
    nock_write_fn *write; /* NULL makes a full pen stop */
    void *context;
    nock_error *err;
    bool stopped;
    int64_t drained;  /* bytes so far */
    int64_t formulas; /* CSV fields that got a quote in front */
    /* NULL, or NOCK_TEXT_BUFFER_MEMORY entries. A new stamp forgets them all. */
    nock_recent *recent;
    uint64_t stamp;
    int64_t runs[NOCK_TEXT_BUFFER_RUNS]; /* guesses at the run that holds the next slot */
} nock_text_buffer;

/* A pen that stops when `buffer` is full. `size` is more than the slack. */
static inline nock_text_buffer nock_text_buffer_over(char *buffer, int64_t size) {
    return (nock_text_buffer){.start = buffer, .limit = buffer + size - NOCK_TEXT_BUFFER_SLACK};
}

/* A pen that drains `buffer` into a vector. */
nock_text_buffer nock_text_buffer_into(nock_vector *text, char *buffer, int64_t size,
                                       nock_error *err);

/* Hands on the text before `out` and returns the new position; `out` itself if the pen stops. */
char *nock_text_buffer_drain(nock_text_buffer *pen, char *out);

NOCK_INLINE bool nock_text_buffer_room(nock_text_buffer *pen, char **out) {
    if (NOCK_LIKELY(*out <= pen->limit)) return true;
    *out = nock_text_buffer_drain(pen, *out);
    return !pen->stopped;
}

/* Bytes of any length, as they are. */
char *nock_text_buffer_copy(nock_text_buffer *pen, char *out, nock_bytes bytes);

#endif
