/* Parquet as a file type. */
#ifndef NOCK_PARQUET_PARQUET_H
#define NOCK_PARQUET_PARQUET_H

#include "stream/file_type.h"

extern const nock_file_type nock_parquet_file_type;

#endif
