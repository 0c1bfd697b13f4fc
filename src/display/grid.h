/* The grid: rows drawn in a frame, aligned and cut to fit a terminal. Users call it the table. */
#ifndef NOCK_DISPLAY_GRID_H
#define NOCK_DISPLAY_GRID_H

#include "base/output.h"
#include "type/type.h"

#include <nock/text.h>

typedef struct nock_grid nock_grid;

/* `schema` and `output` outlive the result. After an error its only use is to be freed. */
nock_grid *nock_grid_open(nock_output *output, const nock_schema *schema,
                          const nock_text_options *options, nock_error *err);
bool nock_grid_write(nock_grid *grid, const nock_batch *batch, int64_t start, int64_t stop,
                     nock_error *err);

/* Adds one line that stands for `count` rows which are left out. */
bool nock_grid_skip(nock_grid *grid, int64_t count, nock_error *err);

/* Hands every row so far to the output. */
bool nock_grid_flush(nock_grid *grid, nock_error *err);

/* The same, and closes the frame. */
bool nock_grid_end(nock_grid *grid, nock_error *err);
void nock_grid_free(nock_grid *grid);

/* A type as the head of a table names it; NULL after an error. Free it with nock_free(). */
char *nock_type_label(const nock_type *type, nock_error *err);

#endif
