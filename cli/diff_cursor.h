/* Where diff has got to in one input, with a view of the rows ahead. */
#ifndef NOCK_CLI_DIFF_CURSOR_H
#define NOCK_CLI_DIFF_CURSOR_H

#include "input.h"

enum { MOST_BATCHES_AHEAD = 64 };

typedef struct diff_cursor {
    cli_input in;
    int64_t row;                             /* as the user counts it */
    int64_t at;                              /* the same row in the first batch */
    nock_batch *batches[MOST_BATCHES_AHEAD]; /* none is empty */
    int batch_count;
    bool has_ended; /* the input has no batch beyond those */
} diff_cursor;

/* A row of a batch. */
typedef struct diff_position {
    const nock_batch *batch;
    int64_t at;
} diff_position;

/* The row that lies `ahead` of the cursor. It has no batch if it is beyond the end, or too many
 * batches away. */
diff_position cursor_look(diff_cursor *cursor, int64_t ahead, nock_error *err);

/* Moves on by rows that have been looked at, or that lie in the same batch as one that has. */
void cursor_advance(diff_cursor *cursor, int64_t rows);

/* Reads what is left of the input, and lets go of every batch. */
void cursor_finish(diff_cursor *cursor, nock_error *err);

#endif
