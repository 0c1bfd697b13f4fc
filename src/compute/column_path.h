/* From a name such as `a`, `a.b` or `#2` to a column or a struct's field, and to its values. */
#ifndef NOCK_COMPUTE_COLUMN_PATH_H
#define NOCK_COMPUTE_COLUMN_PATH_H

#include "array/array.h"

enum { NOCK_LONGEST_PATH = 16 };

typedef struct nock_column_path {
    int32_t depth;                    /* 1 for a whole column */
    int32_t steps[NOCK_LONGEST_PATH]; /* the index of the column, then of each field */
} nock_column_path;

/* Finds the column with that very name. Failing that, it takes the longest part before a dot that
 * names a struct, and looks for the rest among its fields. With `positions`, `#N` stands for the
 * column or field N. A name that leads nowhere is NOCK_NO_SUCH_COLUMN, with near names. */
bool nock_column_path_find(const nock_schema *schema, const char *name, bool positions,
                           nock_column_path *path, nock_error *err);

/* The field that the path leads to. It is `not null` only if the structs above it are too. */
nock_field nock_column_path_field(const nock_schema *schema, const nock_column_path *path);

/* A reference to the values at the path in a batch's rows, null wherever a struct above them is. */
nock_array *nock_column_path_values(const nock_array *rows, const nock_column_path *path,
                                    nock_error *err);

#endif
