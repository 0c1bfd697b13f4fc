/* Where the reader meets formats: which types the chosen columns read as. */
#ifndef NOCK_FILE_READING_TYPES_H
#define NOCK_FILE_READING_TYPES_H

#include "type/type.h"

#include <nock/reader.h>

/* The schema that `chosen`, columns of the reader's stored schema, has under the `simple`, `types`
 * and `format` of the options. It is `chosen` itself, retained, if no type changes. */
nock_schema *nock_reading_schema(nock_reader *reader, const nock_schema *chosen,
                                 const nock_read_options *options, nock_error *err);

/* For each column of `part`, which column of `whole` has its name. Names that repeat can be matched
 * only where both have the same ones in the same order. Free the result. */
int64_t *nock_match_columns(const nock_schema *part, const nock_schema *whole, nock_error *err);

#endif
