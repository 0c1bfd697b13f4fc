/* Where the reader meets formats: which types the chosen columns read as. */
#ifndef NOCK_FILE_READING_TYPES_H
#define NOCK_FILE_READING_TYPES_H

#include "file/reading_columns.h"
#include "stream/type_requests.h"

/* The schema that `columns`, columns of the reader's stored schema, has under the `simple`, `types`
 * and `format` of the options. It is `columns` itself, retained, if no type changes. */
nock_schema *nock_reading_schema(nock_reader *reader, const nock_reading_columns *columns,
                                 const nock_read_options *options, nock_error *err);

#endif
