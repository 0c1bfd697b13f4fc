#include "check/validate.h"
#include "parquet/format/schema.h"
#include "support/columns.h"
#include "support/counting_allocator.h"
#include "support/random.h"
#include "support/trips.h"

static nock_bytes parquet_of(const nock_batch *batch, nock_write_options options) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    options.file_type = "parquet";
    options.threads = 1;
    if (!options.compression) options.compression = NOCK_UNCOMPRESSED;
    nock_writer *writer =
        nock_writer_open(nock_sink_memory(&bytes), nock_batch_schema(batch), &options, &err);
    nock_writer_write(writer, batch, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
    return bytes;
}

static bool reads_as_written(const nock_batch *batch) {
    nock_error err = {0};
    nock_bytes bytes = parquet_of(batch, (nock_write_options){0});
    nock_stream *stream = nock_read(source_of(bytes), NULL, &err);
    assert_ok(err);
    bool is_same = nock_schema_equal(nock_stream_schema(stream), nock_batch_schema(batch));
    nock_stream_release(stream);
    free_bytes(bytes);
    return is_same;
}

/* Rows of types that Parquet holds as they are. */
static nock_batch *random_rows(uint64_t *seed, int64_t length) {
    for (;;) {
        nock_error err = {0};
        nock_schema *schema = random_schema(seed, 1 + random_below(seed, 3), 3, RANDOM_FOR_IPC);
        nock_parquet_schema_free(nock_parquet_schema_of_arrow(schema, &err));
        nock_batch *batch = err.code ? NULL : random_batch(schema, length, random_next(seed), 0);
        nock_schema_release(schema);
        if (batch && reads_as_written(batch)) return batch;
        nock_batch_release(batch);
    }
}

static void assert_well_formed(const nock_array *array) {
    nock_error err = {0};
    const nock_type *type = array->type;
    for (int64_t i = 0; i < type->field_count; i++) {
        assert_well_formed(array->children[i]);
        if (nock_layouts[type->layout].slices_children)
            assert_int_equal(array->children[i]->length, array->length * nock_child_scale(type));
    }
    if (type->values) assert_well_formed(array->dictionary);
    for (int i = 1; i <= 2; i++)
        assert_true(array->buffers[i].size >=
                    nock_buffer_need(type, i, array->offset + array->length));
    nock_check_values(array, NULL, &err);
    assert_ok(err);
}

typedef struct outcome {
    int64_t rows, batches;
} outcome;

/* Reads as far as it can, and compares the rows with those of `expected` unless that is NULL. */
static outcome read_rows(nock_source source, nock_read_options options, const nock_batch *expected,
                         nock_error *err) {
    outcome read = {0};
    int64_t start = options.rows ? options.rows->start : 0;
    nock_stream *stream = nock_read(source, &options, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        const nock_array *rows = nock_batch_array(batch);
        assert_well_formed(rows);
        if (expected)
            assert_false(nock_array_find_difference(nock_batch_array(expected), start + read.rows,
                                                    rows, 0, rows->length, NULL, err));
        read.rows += rows->length;
        read.batches++;
    }
    nock_stream_release(stream);
    return read;
}

static _Thread_local bool is_callers_thread;

static int64_t read_on_callers_thread(void *context, void *buffer, int64_t size, int64_t offset,
                                      nock_error *err) {
    if (!is_callers_thread) nock_fail(err, NOCK_MISUSE, "the callback ran on another thread");
    memcpy(buffer, ((const nock_bytes *)context)->data + offset, (size_t)size);
    return err->code ? -1 : size;
}

/* One of three kinds of source. The file must have been put in place. */
static nock_source any_source(int64_t kind, nock_bytes *bytes) {
    is_callers_thread = true;
    return kind % 3 == 0   ? source_of(*bytes)
           : kind % 3 == 1 ? nock_source_ranges(read_on_callers_thread, bytes->size, bytes)
                           : nock_source_path("rows.parquet");
}

TEST(any_rows_of_random_tables_read_back) {
    uint64_t seed = 1;
    for (int round = 0; round < 150; round++) {
        nock_error err = {0};
        int64_t length = 1 + random_below(&seed, 150);
        nock_batch *table = random_rows(&seed, length);
        nock_bytes bytes =
            parquet_of(table, (nock_write_options){.row_group_rows = 1 + random_below(&seed, 200)});
        put_file("rows.parquet", bytes);
        for (int i = 0; i < 3; i++) {
            nock_row_range rows = {i ? random_below(&seed, length) : 0, length};
            if (i == 2) rows.stop -= random_below(&seed, length - rows.start);
            nock_read_options options = {
                .rows = &rows, .threads = 1 + round % 2 * 2, .validation = NOCK_VALIDATE_STRICT};
            outcome read = read_rows(any_source(round + i, &bytes), options, table, &err);
            assert_ok(err);
            assert_int_equal(read.rows, rows.stop - rows.start);
        }
        free_bytes(bytes);
        nock_batch_release(table);
    }
}

/* Rows with a list of structs. Its words are few, so they take far less room in the file. */
static nock_batch *orders(int64_t length, int64_t word_size) {
    static char text[2000];
    nock_error err = {0};
    uint64_t seed = 5;
    nock_builder *rows =
        builder_of("struct<id: int64, items: list<struct<word: utf8, paid: bool, note: utf8>>>");
    nock_builder *items = nock_builder_child(rows, 1, &err),
                 *item = nock_builder_child(items, 0, &err);
    for (size_t i = 0; i < sizeof text; i++) text[i] = (char)('a' + i % 26);
    for (int64_t row = 0; row < length; row++) {
        nock_append_int(nock_builder_child(rows, 0, &err), row, &err);
        for (int64_t left = row % 11 ? random_below(&seed, 4) : 0; left; left--) {
            for (int i = 0; i <= 2; i += 2)
                nock_append_bytes(nock_builder_child(item, i, &err),
                                  (nock_bytes){text + random_below(&seed, 5), word_size >> i},
                                  &err);
            nock_builder *paid = nock_builder_child(item, 1, &err);
            left % 3 ? nock_append_bool(paid, row % 3, &err) : nock_append_null(paid, &err);
            nock_append_nested(item, &err);
        }
        row % 11 ? nock_append_nested(items, &err) : nock_append_null(items, &err);
        nock_append_nested(rows, &err);
    }
    nock_array *array = finish_and_release(rows);
    nock_schema *schema = nock_schema_make(array->type, (nock_metadata){0}, &err);
    nock_batch *batch = nock_batch_create(schema, array->children, length, &err);
    assert_ok(err);
    nock_schema_release(schema);
    nock_array_release(array);
    return batch;
}

TEST(threads_and_sources_change_neither_rows_nor_batches) {
    const int64_t group_rows[] = {150000, 20000}, batches[] = {3, 7};
    nock_batch *table = orders(140000, 8);
    for (int i = 0; i < 2; i++) {
        nock_error err = {0};
        nock_compression codec =
            nock_compression_available(NOCK_ZSTD) ? NOCK_ZSTD : NOCK_UNCOMPRESSED;
        nock_bytes bytes = parquet_of(
            table, (nock_write_options){.compression = codec, .row_group_rows = group_rows[i]});
        put_file("rows.parquet", bytes);
        for (int kind = 0; kind < 3; kind++) {
            nock_read_options options = {.threads = 2 + kind};
            outcome read = read_rows(any_source(kind, &bytes), options, table, &err);
            assert_int_equal(read.rows, 140000);
            assert_int_equal(read.batches, batches[i]);
            options.rows = &(nock_row_range){49999, 50000 + 33000 * kind};
            assert_int_equal(read_rows(any_source(kind, &bytes), options, table, &err).rows,
                             1 + 33000 * kind);
            nock_stream *left_early = nock_read(any_source(kind, &bytes), &options, &err);
            nock_batch_release(nock_stream_next(left_early, &err));
            nock_stream_release(left_early);
            assert_ok(err);
        }
        free_bytes(bytes);
    }
    nock_batch_release(table);
}

TEST(memory_follows_the_limit_and_not_the_row_group) {
    enum { LIMIT = 2 << 20, ROWS = 8000 };
    nock_error err = {0};
    nock_batch *table = orders(ROWS, 1000);
    nock_bytes bytes = parquet_of(table, (nock_write_options){0});
    int64_t before = reset_peak();
    outcome read =
        read_rows(source_of(bytes), (nock_read_options){.threads = 1, .limits.batch_bytes = LIMIT},
                  table, &err);
    assert_ok(err);
    assert_int_equal(read.rows, ROWS);
    assert_in_range(read.batches, 10, 200);
    assert_true(most_bytes_held - before < LIMIT);
    free_bytes(bytes);
    nock_batch_release(table);
}

TEST(memory_of_other_columns_is_freed_when_one_is_kept) {
    nock_error err = {0};
    nock_batch *table = orders(1000, 1000);
    nock_bytes bytes = parquet_of(table, (nock_write_options){0});
    int64_t before = reset_peak();
    nock_stream *stream = nock_read(source_of(bytes), &(nock_read_options){.threads = 1}, &err);
    nock_batch *batch = nock_stream_next(stream, &err);
    nock_array *ids = nock_array_retain(nock_batch_column(batch, 0));
    nock_batch_release(batch);
    nock_stream_release(stream);
    assert_ok(err);
    assert_in_range(bytes_held - before, 8000, 16000);
    nock_array_release(ids);
    free_bytes(bytes);
    nock_batch_release(table);
}

TEST(levels_may_exceed_a_byte) {
    enum { DEPTH = 140 };
    nock_error err = {0};
    nock_array *column = COLUMN("int8", nock_cell_int(1), nock_cell_int(2));
    for (int i = 0; i < DEPTH; i++) {
        nock_type *type = nock_type_list(NOCK_LIST, &(nock_field){.type = column->type}, &err);
        nock_builder *lists = nock_builder_create(type, &err);
        nock_append_array(nock_builder_child(lists, 0, &err), column, 0, column->length, &err);
        nock_append_nested(lists, &err);
        i % 2 ? nock_append_null(lists, &err) : nock_append_nested(lists, &err);
        nock_array_release(column);
        nock_type_release(type);
        column = finish_and_release(lists);
    }
    nock_schema *schema = nock_schema_of_fields(&(nock_field){.name = "a", .type = column->type}, 1,
                                                (nock_metadata){0}, &err);
    nock_batch *table = nock_batch_create(schema, (const nock_array *[]){column}, 2, &err);
    nock_limits deep = {.depth = 200};
    nock_bytes bytes = parquet_of(table, (nock_write_options){.limits = deep});
    assert_int_equal(
        read_rows(source_of(bytes), (nock_read_options){.limits = deep}, table, &err).rows, 2);
    assert_ok(err);
    free_bytes(bytes);
    nock_batch_release(table);
    nock_schema_release(schema);
    nock_array_release(column);
}

TEST(a_file_cut_at_any_byte_is_refused) {
    nock_batch *table = orders(20, 4);
    nock_bytes bytes = parquet_of(table, (nock_write_options){0});
    for (int64_t size = 0; size < bytes.size; size++) {
        nock_error err = {0};
        read_rows(nock_source_memory(bytes.data, size), (nock_read_options){.threads = 1}, NULL,
                  &err);
        assert_true(err.code == NOCK_TRUNCATED || err.code == NOCK_INVALID);
    }
    free_bytes(bytes);
    nock_batch_release(table);
}

TEST(a_changed_byte_in_the_pages_gives_sound_arrays_or_an_error) {
    uint64_t seed = 2;
    int refused = 0;
    for (int round = 0; round < 30; round++) {
        nock_batch *table = random_rows(&seed, 30);
        nock_bytes bytes = parquet_of(table, (nock_write_options){.no_checksums = true});
        char *data = (char *)bytes.data;
        int64_t end = bytes.size - 8 - nock_load_int32(data + bytes.size - 8, 0);
        for (int64_t at = 4; at < nock_min(end, 400); at++) {
            nock_error err = {0};
            char stored = data[at];
            data[at] = (char)(stored ^ 1 << random_below(&seed, 8));
            nock_read_options options = {.threads = 1, .rows = &(nock_row_range){at % 2 * 7, 30}};
            outcome read = read_rows(source_of(bytes), options, NULL, &err);
            assert_true(err.code ? err.code != NOCK_NO_MEMORY : read.rows == 30 - at % 2 * 7);
            refused += err.code != 0;
            data[at] = stored;
        }
        free_bytes(bytes);
        nock_batch_release(table);
    }
    assert_true(refused > 500);
}

TEST(damage_is_reported_after_the_rows_before_it) {
    nock_error err = {0};
    nock_batch *table = orders(20000, 8);
    nock_bytes bytes = parquet_of(table, (nock_write_options){.row_group_rows = 4000});
    ((char *)bytes.data)[bytes.size / 2] ^= 1;
    for (int threads = 1; threads <= 4; threads += 3) {
        outcome read =
            read_rows(source_of(bytes), (nock_read_options){.threads = threads}, table, &err);
        assert_int_equal(read.rows, 8000);
        assert_error(err, NOCK_INVALID, "row group 2: column ");
    }
    free_bytes(bytes);
    nock_batch_release(table);
}

typedef struct attempt {
    nock_bytes bytes;
    int kind;
} attempt;

static void read_some(void *context, nock_error *err) {
    attempt *self = context;
    nock_read_options options = {.rows = &(nock_row_range){3, 25},
                                 .threads = self->kind == 2 ? 3 : 1};
    outcome read = read_rows(any_source(self->kind, &self->bytes), options, NULL, err);
    assert_true(err->code || read.rows == 22);
}

TEST(every_allocation_may_fail) {
    uint64_t seed = 3;
    for (int round = 0; round < 12; round++) {
        nock_error err = {0};
        nock_compression codec =
            round % 2 && nock_compression_available(NOCK_ZSTD) ? NOCK_ZSTD : NOCK_UNCOMPRESSED;
        nock_batch *table = round < 3 ? trips(0, 30, &err) : random_rows(&seed, 30);
        attempt self = {
            parquet_of(table, (nock_write_options){.compression = codec, .row_group_rows = 16}),
            round % 3};
        put_file("rows.parquet", self.bytes);
        fail_each_allocation(read_some, &self);
        free_bytes(self.bytes);
        nock_batch_release(table);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rows_of_random_tables_read_back),
        cmocka_unit_test(threads_and_sources_change_neither_rows_nor_batches),
        COUNTING_TEST(memory_follows_the_limit_and_not_the_row_group),
        COUNTING_TEST(memory_of_other_columns_is_freed_when_one_is_kept),
        cmocka_unit_test(levels_may_exceed_a_byte),
        cmocka_unit_test(a_file_cut_at_any_byte_is_refused),
        cmocka_unit_test(a_changed_byte_in_the_pages_gives_sound_arrays_or_an_error),
        cmocka_unit_test(damage_is_reported_after_the_rows_before_it),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
