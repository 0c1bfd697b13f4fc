/* Giving a file's rows the columns of its partition, as if it stored them behind its own. */
#ifndef NOCK_FILE_READING_PARTITION_H
#define NOCK_FILE_READING_PARTITION_H

#include "stream/file_type.h"

typedef struct nock_partition {
    nock_owner owner;
    nock_batch *values;    /* one row */
    nock_schema *stored;   /* the file's columns, and then those of `values` that it lacks */
    nock_schema *unchosen; /* `stored` as it was before the selection, which may have replaced it */
    nock_schema *selected;
    /* For each selected column, its position in the file's batches, or -1 minus that in `values`.
     */
    int64_t *sources;
} nock_partition;

/* For the file whose values are in that row of `partitions`. */
nock_partition *nock_partition_create(const nock_batch *partitions, int64_t row,
                                      const nock_file_reader *file, nock_error *err);

/* As the file type's `select`, with positions in the partition's `stored`. */
const nock_schema *nock_partition_select(nock_partition *self, const nock_reader_methods *methods,
                                         nock_file_reader *file, const int64_t *columns,
                                         int64_t count, nock_error *err);

/* As the file type's `narrow`, with paths in `selected`. */
const nock_schema *nock_partition_narrow(nock_partition *self, const nock_reader_methods *methods,
                                         nock_file_reader *file, nock_column_path *paths,
                                         const nock_type *const *types, int64_t count,
                                         nock_error *err);

/* Changes the paths of `skipping` from the selected columns to the file's. Returns false if the
 * partition's values alone rule out every row. */
bool nock_partition_may_pass(const nock_partition *self, nock_skipping *skipping, nock_error *err);

/* An adapter that gives the file's batches the schema `selected`. */
nock_stream *nock_stream_partitioned(nock_stream *scan, nock_partition *partition, nock_error *err);

#endif
