/* Where text goes while it is written: a buffer of fixed size that is drained when it fills.
 *
 * The write position `out` is passed and returned by value, so that it stays in a register. After
 * nock_pen_room() has said yes, NOCK_PEN_SLACK bytes may be written with no other check. Once it
 * has said no, `out` stays beyond the limit, so every caller up the stack gets the same answer. */
#ifndef NOCK_TEXT_PEN_H
#define NOCK_TEXT_PEN_H

#include "base/vector.h"

#include <nock/io.h>

enum { NOCK_PEN_SLACK = 512, NOCK_PEN_RUNS = 64, NOCK_PEN_MEMORY = 4096 };

/* The text of an entry of a dictionary, or of a run, that was written lately. */
typedef struct nock_recent {
    uint64_t owner; /* the pen's `stamp` plus the speller's `serial` */
    int64_t index;
    char text[47];
    uint8_t size;
} nock_recent;

typedef struct nock_pen {
    char *start, *limit;
    nock_write_fn *write; /* NULL makes a full pen stop */
    void *context;
    nock_error *err;
    bool stopped;
    int64_t drained;  /* bytes so far */
    int64_t formulas; /* CSV fields that got a quote in front */
    /* NULL, or NOCK_PEN_MEMORY entries. A new stamp forgets them all. */
    nock_recent *recent;
    uint64_t stamp;
    int64_t runs[NOCK_PEN_RUNS]; /* guesses at the run that holds the next slot */
} nock_pen;

/* A pen that stops when `buffer` is full. `size` is more than the slack. */
static inline nock_pen nock_pen_over(char *buffer, int64_t size) {
    return (nock_pen){.start = buffer, .limit = buffer + size - NOCK_PEN_SLACK};
}

/* A pen that drains `buffer` into a vector. */
nock_pen nock_pen_into(nock_vector *text, char *buffer, int64_t size, nock_error *err);

/* Hands on the text before `out` and returns the new position; `out` itself if the pen stops. */
char *nock_pen_drain(nock_pen *pen, char *out);

NOCK_INLINE bool nock_pen_room(nock_pen *pen, char **out) {
    if (NOCK_LIKELY(*out <= pen->limit)) return true;
    *out = nock_pen_drain(pen, *out);
    return !pen->stopped;
}

/* Bytes of any length, as they are. */
char *nock_pen_copy(nock_pen *pen, char *out, nock_bytes bytes);

#endif
