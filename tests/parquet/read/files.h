/* Parquet files in memory, and a source that counts the bytes which are read of one. */
#ifndef NOCK_TESTS_PARQUET_READ_FILES_H
#define NOCK_TESTS_PARQUET_READ_FILES_H

#include "support/trips.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Takes over the batch. */
static inline nock_bytes parquet_of(nock_batch *batch, int64_t group_rows) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_write_options options = {.file_type = "parquet",
                                  .compression = NOCK_UNCOMPRESSED,
                                  .row_group_rows = group_rows,
                                  .threads = 1};
    nock_writer *writer =
        nock_writer_open(nock_sink_memory(&bytes), nock_batch_schema(batch), &options, &err);
    nock_writer_write(writer, batch, &err);
    nock_writer_finish(writer, &err);
    nock_batch_release(batch);
    assert_ok(err);
    return bytes;
}

typedef struct counted_file {
    nock_bytes bytes;
    int64_t read;
} counted_file;

static inline int64_t read_counted(void *context, void *buffer, int64_t size, int64_t offset,
                                   nock_error *err) {
    (void)err;
    counted_file *file = context;
    memcpy(buffer, file->bytes.data + offset, (size_t)size);
    file->read += size;
    return size;
}

/* Starts the count anew. */
static inline nock_source counted(counted_file *file) {
    file->read = 0;
    return nock_source_ranges(read_counted, file->bytes.size, file);
}

/* Takes over the stream, and gives its rows as one struct array. */
static inline nock_array *all_rows(nock_stream *stream, nock_error *err) {
    nock_builder *builder =
        stream ? nock_builder_create(nock_schema_type(nock_stream_schema(stream)), err) : NULL;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        nock_append_array(builder, nock_batch_array(batch), 0, nock_batch_length(batch), err);
    nock_array *rows = nock_builder_finish(builder, err);
    nock_builder_release(builder);
    nock_stream_release(stream);
    return rows;
}

/* Takes over both streams, and returns how many rows they have. */
static inline int64_t expect_same_rows(nock_stream *expected, nock_stream *found, nock_error *err) {
    nock_array *a = all_rows(expected, err), *b = all_rows(found, err);
    nock_array_expect(a, b, err);
    int64_t count = nock_array_length(a);
    nock_array_release(a);
    nock_array_release(b);
    return count;
}

#endif
