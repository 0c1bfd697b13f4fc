#include "parquet/parquet.h"

#include "parquet/read/reader.h"
#include "parquet/write/writer.h"

static const char *const suffixes[] = {".parquet", ".parq", ".pq", NULL};

static bool recognises(nock_bytes start) {
    return start.size >= 4 && (!memcmp(start.data, NOCK_PARQUET_MAGIC, 4) ||
                               !memcmp(start.data, NOCK_PARQUET_ENCRYPTED_MAGIC, 4));
}

const nock_file_type nock_parquet_file_type = {.name = "parquet",
                                               .suffixes = suffixes,
                                               .has_row_groups = true,
                                               .recognises = recognises,
                                               .reader = &nock_parquet_reader_methods,
                                               .create_writer = nock_parquet_writer_create};
