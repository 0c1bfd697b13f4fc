/* A column of nested values from one JSON text for each, as CSV holds them. */
#ifndef NOCK_JSON_READ_CELLS_H
#define NOCK_JSON_READ_CELLS_H

#include "base/vector.h"

#include <nock/array.h>

/* Zeroed means empty. */
typedef struct nock_json_cells {
    nock_vector text; /* a comma stands before each cell */
    nock_vector ends; /* uint32 items */
} nock_json_cells;

/* Copies a cell, which is UTF-8. One that has no data is a null. */
bool nock_json_cells_add(nock_json_cells *cells, nock_bytes text, nock_error *err);

/* The cells as an array of a plain type (text/read/plain.h). It is called once. After an error that
 * is about one of them, `*misfit` says which. `limits` are resolved. */
nock_array *nock_json_cells_finish(nock_json_cells *cells, const nock_type *type,
                                   const nock_limits *limits, int64_t *misfit, nock_error *err);

void nock_json_cells_free(nock_json_cells *cells);

#endif
