/* Text as a terminal shows it: escaped, measured and cut to a width. */
#ifndef NOCK_DISPLAY_CELL_H
#define NOCK_DISPLAY_CELL_H

#include "text/formatter.h"

#include <nock/text.h>

#define NOCK_ELLIPSIS "…"

/* For a value that is a whole cell, and for one inside a list or struct. */
extern const nock_dialect nock_cell_dialect, nock_nested_cell_dialect;

#define NOCK_BOLD "\x1b[1m"
#define NOCK_FAINT "\x1b[90m"
#define NOCK_PLAIN "\x1b[0m"

/* No cell or table is wider. */
enum { NOCK_WIDEST = 4000 };

/* The columns of the terminal that the options describe. */
int nock_display_width(const nock_text_options *options, nock_error *err);

/* The bytes at the start of `text` that fit `width` columns, but at least one character. */
int64_t nock_fitting_size(nock_bytes text, int64_t width);

/* Appends `text`, escaped; if it is wider than `width`, its start and an ellipsis. Returns the
 * columns that this takes. */
int64_t nock_append_fitted(nock_vector *to, nock_bytes text, int64_t width, nock_error *err);

/* The same for a slot, of which only as much is formatted as can be seen. */
int64_t nock_append_cell_text(nock_vector *to, const nock_formatter *formatter,
                              const nock_array *array, int64_t i, int width, nock_error *err);

#endif
