/* Writing Parquet to memory, and looking at what the file says of itself. */
#ifndef NOCK_TESTS_PARQUET_WRITE_WRITTEN_H
#define NOCK_TESTS_PARQUET_WRITE_WRITTEN_H

#include "parquet/format/footer.h"
#include "support/columns.h"
#include "support/random.h"
#include "support/trips.h"

/* The rows of `batch`, handed over `each` at a time. */
static inline nock_bytes try_parquet(const nock_batch *batch, int64_t each,
                                     nock_write_options options, nock_error *err) {
    nock_bytes bytes = {0};
    options.file_type = "parquet";
    nock_writer *writer =
        nock_writer_open(nock_sink_memory(&bytes), nock_batch_schema(batch), &options, err);
    for (int64_t at = 0, length = nock_batch_length(batch); at < length && !err->code; at += each) {
        nock_batch *slice = nock_batch_slice(batch, at, nock_min(each, length - at), err);
        nock_writer_write(writer, slice, err);
        nock_batch_release(slice);
    }
    nock_writer_finish(writer, err);
    return bytes;
}

static inline nock_bytes parquet_of(const nock_batch *batch, nock_write_options options) {
    nock_error err = {0};
    nock_bytes bytes = try_parquet(batch, INT32_MAX, options, &err);
    assert_ok(err);
    return bytes;
}

/* A random schema that Parquet can hold. */
static inline nock_schema *storable_schema(uint64_t *seed, unsigned flags) {
    for (;;) {
        nock_error err = {0};
        nock_schema *schema = random_schema(seed, 1 + random_below(seed, 3), 3, flags);
        nock_parquet_schema_free(nock_parquet_schema_of_arrow(schema, &err));
        if (!err.code) return schema;
        assert_error(err, NOCK_UNSUPPORTED, "Parquet");
        nock_schema_release(schema);
    }
}

/* A batch whose one column, `a`, is the array, which it releases. */
static inline nock_batch *batch_around(nock_array *column) {
    nock_error err = {0};
    nock_field field = {.name = "a", .type = nock_array_type(column)};
    nock_schema *schema = nock_schema_of_fields(&field, 1, (nock_metadata){0}, &err);
    nock_batch *batch =
        nock_batch_create(schema, (const nock_array *[]){column}, nock_array_length(column), &err);
    assert_ok(err);
    nock_schema_release(schema);
    nock_array_release(column);
    return batch;
}

static inline nock_bytes parquet_around(nock_array *column, nock_write_options options) {
    nock_batch *batch = batch_around(column);
    nock_bytes bytes = parquet_of(batch, options);
    nock_batch_release(batch);
    return bytes;
}

static inline int64_t decode_at(nock_bytes file, int64_t offset,
                                const nock_thrift_struct *description, void *value) {
    nock_error err = {0};
    int64_t size = nock_thrift_decode(
        description, (nock_bytes){file.data + offset, file.size - offset}, value, &err);
    assert_ok(err);
    return size;
}

static inline void item_of(nock_thrift_list list, int64_t i, void *item) {
    nock_error err = {0};
    for (; i >= 0; i--) assert_true(nock_thrift_next(&list, i ? NULL : item, &err));
}

static inline nock_parquet_file_meta_data footer_of(nock_bytes file) {
    nock_parquet_file_meta_data footer;
    int64_t size = nock_load_uint32(file.data + file.size - 8, 0);
    assert_memory_equal(file.data, "PAR1", 4);
    assert_memory_equal(file.data + file.size - 4, "PAR1", 4);
    assert_int_equal(
        decode_at(file, file.size - 8 - size, &nock_parquet_file_meta_data_struct, &footer), size);
    return footer;
}

static inline nock_parquet_row_group group_of(nock_bytes file, int64_t i) {
    nock_parquet_row_group group;
    item_of(footer_of(file).row_groups, i, &group);
    return group;
}

static inline nock_parquet_column_chunk chunk_of(nock_bytes file, int64_t group, int64_t leaf) {
    nock_parquet_column_chunk chunk;
    item_of(group_of(file, group).columns, leaf, &chunk);
    return chunk;
}

/* Where the text first is in the file, or -1. */
static inline int64_t position_in(nock_bytes file, const char *text) {
    size_t size = strlen(text);
    for (int64_t at = 0; at + (int64_t)size <= file.size; at++)
        if (!memcmp(file.data + at, text, size)) return at;
    return -1;
}

#endif
