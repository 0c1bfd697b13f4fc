/* The table of file types, and choosing one for an input or an output. */
#ifndef NOCK_FILE_TYPES_H
#define NOCK_FILE_TYPES_H

#include "stream/file_type.h"

/* The type to read an input as: the one called `name`, or for NULL the one that its first bytes or
 * its suffix show. If there is none, the error says what the bytes look like. */
const nock_file_type *nock_file_type_of(nock_window *start, const char *name, nock_error *err);

/* The type that is read and has the suffix of `path`, under any `.gz` or `.zst`; or NULL. */
const nock_file_type *nock_file_type_by_suffix(const char *path);

/* The type that the options name, or else the one that the sink's suffix stands for. */
const nock_file_type *nock_file_type_for(nock_sink sink, const nock_write_options *options,
                                         nock_error *err);

#endif
