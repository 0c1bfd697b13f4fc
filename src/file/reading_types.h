/* Where the reader meets formats: which types the chosen columns read as. */
#ifndef NOCK_FILE_READING_TYPES_H
#define NOCK_FILE_READING_TYPES_H

#include "stream/type_requests.h"

#include <nock/reader.h>

/* The schema that `chosen`, columns of the reader's stored schema, has under the `simple`, `types`
 * and `format` of the options. It is `chosen` itself, retained, if no type changes. */
nock_schema *nock_reading_schema(nock_reader *reader, const nock_schema *chosen,
                                 const nock_read_options *options, nock_error *err);

#endif
