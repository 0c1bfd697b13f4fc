/* Errors that name a column, a field within it and a row. */
#ifndef NOCK_TYPE_PATH_H
#define NOCK_TYPE_PATH_H

#include "type/type.h"

/* The fields that lead to a node. Each level of a descent keeps one link on its stack. */
typedef struct nock_path {
    const struct nock_path *parent;
    const nock_field *field;
} nock_path;

/* Fails with "column a.b, row 3: ..."; `path` may be NULL and `row` negative. */
NOCK_COLD bool nock_fail_at(nock_error *err, int cause, const nock_path *path, int64_t row,
                            const char *format, ...) NOCK_PRINTF(5, 6);

/* Puts the column and row before the message of an error that is set. */
bool nock_error_locate(nock_error *err, const nock_path *path, int64_t row);

/* Fails for a row whose bytes are not UTF-8, naming the first that is wrong. */
bool nock_fail_utf8(nock_error *err, const nock_path *path, int64_t row, nock_bytes text);

#endif
