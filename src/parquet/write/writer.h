/* Writing Parquet files. */
#ifndef NOCK_PARQUET_WRITE_WRITER_H
#define NOCK_PARQUET_WRITE_WRITER_H

#include "stream/file_type.h"

/* The `create_writer` of the file type. */
nock_file_writer *nock_parquet_writer_create(nock_output *output, const nock_schema *schema,
                                             const nock_write_options *options, nock_error *err);

#endif
