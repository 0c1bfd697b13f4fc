#include "parquet/parquet.h"

#include "parquet/write/writer.h"

static const char *const suffixes[] = {".parquet", ".parq", ".pq", NULL};

const nock_file_type nock_parquet_file_type = {.name = "parquet",
                                               .suffixes = suffixes,
                                               .has_row_groups = true,
                                               .create_writer = nock_parquet_writer_create};
