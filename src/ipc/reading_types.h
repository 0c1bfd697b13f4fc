/* Where the reader meets formats: which types the chosen columns read as. */
#ifndef NOCK_IPC_READING_TYPES_H
#define NOCK_IPC_READING_TYPES_H

#include "type/type.h"

#include <nock/reader.h>

/* The schema that `chosen`, columns of the reader's stored schema, has under the `simple`, `types`
 * and `format` of the options. It is `chosen` itself, retained, if no type changes. */
nock_schema *nock_reading_schema(nock_reader *reader, const nock_schema *chosen,
                                 const nock_read_options *options, nock_error *err);

/* Whether a dictionary type of the reader's stored schema holds strings that are distinct and not
 * null, and only ever grows. It reads that dictionary's messages; from a pipe it is false. */
bool nock_reader_is_categorical(nock_reader *reader, const nock_type *dictionary, nock_error *err);

#endif
