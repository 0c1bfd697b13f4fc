/* The columns that folder names such as `year=2024` stand for, as Hive, Spark and pyarrow write
 * them.
 */
#ifndef NOCK_FILE_PARTITIONS_H
#define NOCK_FILE_PARTITIONS_H

#include <nock/batch.h>

/* A row for each of the paths, which may be NULL, and a column for each key in their folders'
 * names. Without any key the result is NULL, and that is no error. */
nock_batch *nock_partitions_of(const char *const *paths, int64_t count, nock_error *err);

#endif
