/* Choosing which columns of a table are shown, and how wide. */
#ifndef NOCK_DISPLAY_FIT_H
#define NOCK_DISPLAY_FIT_H

#include <nock/base.h>

/* A rule and a space on either side of the text. */
enum { NOCK_CELL_MARGIN = 3 };

typedef struct nock_column_fit {
    int name, type, values; /* the widths that would show each whole */
    int kind;               /* of the type without its parameters */
    bool rigid;             /* a number or time, which says little when it is cut */
    int width;              /* the result; 0 leaves the column out */
} nock_column_fit;

/* Shares out `room`. Columns are taken from both ends in turn, and space is kept for a mark where
 * any are left out. `complete` says that `columns` are all that the table has. */
void nock_fit_columns(nock_column_fit *columns, int count, bool complete, int room);

#endif
