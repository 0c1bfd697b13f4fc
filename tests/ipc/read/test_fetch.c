/* Reading some columns and rows of large batches: the values, and the bytes that it takes. */
#include "support/counting_allocator.h"
#include "support/posix.h"
#include "support/random.h"
#include "support/trips.h"

#include "base/checked.h"

static void save(const char *path, const nock_batch *batch, nock_compression compression) {
    nock_error err = {0};
    nock_write_options options = {
        .batch_rows = NOCK_BATCHES_AS_GIVEN, .compression = compression, .threads = 1};
    nock_writer *writer = nock_create(path, nock_batch_schema(batch), &options, &err);
    nock_writer_write(writer, batch, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
}

static nock_batch *first_batch(nock_source source, nock_read_options options, nock_error *err) {
    nock_stream *stream = nock_read(source, &options, err);
    nock_batch *batch = nock_stream_next(stream, err);
    nock_stream_release(stream);
    return batch;
}

/* A column of any type, beside one that is wide enough for the batch to count as large. */
static nock_batch *large_random_batch(uint64_t seed, int64_t rows) {
    nock_error err = {0};
    nock_type *any = random_type(&seed, 3, RANDOM_FOR_IPC);
    nock_type *wide = nock_type_parse("fixed_size_binary(3000)", &err);
    nock_field fields[] = {{.name = "any", .type = any}, {.name = "wide", .type = wide}};
    nock_schema *schema = nock_schema_create(fields, 2, NULL, &err);
    assert_ok(err);
    nock_batch *batch = random_batch(schema, rows, seed, seed);
    nock_schema_release(schema);
    nock_type_release(any);
    nock_type_release(wide);
    return batch;
}

TEST(any_rows_of_any_type_read_as_a_slice_of_the_batch) {
    enum { ROWS = 100 };
    for (uint64_t round = 0, seed = 1; round < 120; round++) {
        nock_error err = {0};
        nock_batch *whole = large_random_batch(round, ROWS);
        save("rows", whole, round % 4 ? NOCK_UNCOMPRESSED : NOCK_LZ4);
        nock_bytes bytes = get_file("rows");
        nock_source sources[] = {nock_source_path("rows"), nock_source_mapped("rows"),
                                 source_of(bytes)};
        for (int i = 0; i < 9; i++) {
            int64_t start = i < 3 ? 0 : random_below(&seed, ROWS);
            int64_t count = i < 3 ? ROWS : 1 + random_below(&seed, ROWS - start);
            nock_read_options options = {.rows = &(nock_row_range){start, start + count},
                                         .threads = 1 + i % 2};
            nock_batch *read = first_batch(sources[i % 3], options, &err);
            nock_batch *expected = nock_batch_slice(whole, start, count, &err);
            assert_ok(err);
            if (!nock_batch_equal(read, expected))
                fail_msg("round %d: %d rows from %d on differ", (int)round, (int)count, (int)start);
            nock_batch_release(read);
            nock_batch_release(expected);
        }
        free_bytes(bytes);
        nock_batch_release(whole);
    }
}

TEST(mapped_batches_whose_headers_are_read_apart_are_lent_and_read_in_any_order) {
    enum { ROWS = 400, BATCHES = 6 };
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("id: int32, wide: fixed_size_binary(3000)", &err);
    nock_write_options as_given = {.batch_rows = NOCK_BATCHES_AS_GIVEN};
    nock_writer *writer = nock_create("rows", schema, &as_given, &err);
    nock_batch *written[BATCHES];
    for (uint64_t i = 0; i < BATCHES; i++)
        nock_writer_write(writer, written[i] = random_batch(schema, i == 2 ? 5 : ROWS, i, i), &err);
    nock_writer_finish(writer, &err);
    for (int threads = 1; threads <= 3; threads += 2) {
        nock_read_options options = {.threads = threads, .zero_copy = CAN_MAP_FILES};
        nock_reader *reader = nock_reader_open(nock_source_mapped("rows"), &options, &err);
        assert_int_equal(nock_reader_row_count(reader, &err), (BATCHES - 1) * ROWS + 5);
        nock_stream *stream = nock_reader_stream(reader, NULL, &err);
        nock_batch *read[2][BATCHES];
        for (int i = 0; i < BATCHES; i++) {
            read[0][i] = nock_stream_next(stream, &err);
            read[1][BATCHES - 1 - i] = nock_reader_batch(reader, BATCHES - 1 - i, &err);
        }
        nock_stream_release(stream);
        nock_reader_release(reader);
        assert_ok(err);
        for (int i = 0; i < 2 * BATCHES; i++) {
            assert_true(nock_batch_equal(read[i % 2][i / 2], written[i / 2]));
            nock_batch_release(read[i % 2][i / 2]);
        }
    }
    for (int i = 0; i < BATCHES; i++) nock_batch_release(written[i]);
    nock_schema_release(schema);
}

enum { TABLE_ROWS = 20000, NUMBER_BYTES = 8 * TABLE_ROWS };

/* Four columns of numbers, one of text and one of lists, in one batch. Returns the file's size. */
static int64_t save_table(nock_compression compression) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(
        "a: int64, b: int64, c: int64, d: int64, text: utf8, lists: list<utf8>", &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    for (int64_t i = 0; i < TABLE_ROWS; i++) {
        nock_cell number = nock_cell_int(i), text = nock_cell_string(i % 9 ? "some text" : NULL);
        nock_rows_add(
            rows, NOCK_CELLS(number, number, number, number, text, NOCK_CELLS(text, text)), &err);
    }
    nock_batch *batch = nock_rows_finish(rows, &err);
    assert_ok(err);
    save("table", batch, compression);
    nock_batch_release(batch);
    nock_rows_release(rows);
    nock_schema_release(schema);
    nock_bytes bytes = get_file("table");
    free_bytes(bytes);
    return bytes.size;
}

/* The bytes that this process has read. The test is skipped where the system does not say. */
static int64_t bytes_read(void) {
    char text[64] = "";
    int fd = NOCK_POSIX ? open("/proc/self/io", O_RDONLY) : -1;
    bool is_known = fd >= 0 && read(fd, text, sizeof text - 1) > 0;
    if (fd >= 0) close(fd);
    skip_unless(is_known, "a count of the bytes that were read");
    return strtoll(text + strlen("rchar:"), NULL, 10);
}

static int64_t bytes_read_for(nock_read_options options, int64_t rows) {
    nock_error err = {0};
    int64_t before = bytes_read();
    nock_batch *batch = first_batch(nock_source_path("table"), options, &err);
    assert_ok(err);
    assert_int_equal(nock_batch_length(batch), rows);
    nock_batch_release(batch);
    return bytes_read() - before;
}

TEST(only_the_bytes_of_the_wanted_columns_and_rows_are_read) {
    enum { METADATA = 12 << 10 };
    nock_read_options one = {.columns = (const char *[]){"c", NULL}};
    nock_read_options two = {.columns = (const char *[]){"d", "b", NULL}};
    nock_read_options ten_rows = {.rows = &(nock_row_range){12345, 12355}};
    int64_t size = save_table(NOCK_UNCOMPRESSED);
    assert_in_range(bytes_read_for(one, TABLE_ROWS), NUMBER_BYTES, NUMBER_BYTES + METADATA);
    assert_in_range(bytes_read_for(two, TABLE_ROWS), 2 * NUMBER_BYTES, 2 * NUMBER_BYTES + METADATA);
    assert_in_range(bytes_read_for(ten_rows, 10), 1, METADATA);
    assert_in_range(bytes_read_for((nock_read_options){0}, TABLE_ROWS), size / 2, size + METADATA);
    size = save_table(NOCK_LZ4);
    assert_in_range(bytes_read_for(one, TABLE_ROWS), 1, size / 4 + METADATA);
}

TEST(a_read_takes_memory_only_for_what_it_keeps) {
    enum { OVERHEAD = 48 << 10 };
    nock_error err = {0};
    nock_read_options options = {.threads = 1};
    int64_t size = save_table(NOCK_UNCOMPRESSED), before = reset_peak();
    nock_batch_release(first_batch(nock_source_mapped("table"), options, &err));
    if (CAN_MAP_FILES) assert_in_range(most_bytes_held - before, 1, OVERHEAD);
    nock_batch_release(first_batch(nock_source_path("table"), options, &err));
    assert_in_range(most_bytes_held - before, size / 2, size + OVERHEAD);
    for (int is_compressed = 0; is_compressed < 2; is_compressed++) {
        if (is_compressed) save_table(NOCK_LZ4);
        nock_batch *batch = first_batch(nock_source_path("table"), options, &err);
        nock_array *kept = nock_array_retain(nock_batch_column(batch, 2));
        nock_batch_release(batch);
        assert_ok(err);
        assert_in_range(bytes_held - before, NUMBER_BYTES, NUMBER_BYTES + OVERHEAD);
        nock_array_release(kept);
    }
}

TEST(wrong_offsets_among_the_wanted_rows_are_refused) {
    const int32_t wrong[] = {INT32_MIN, -1, 0, INT32_MAX};
    nock_bytes bytes = trips_bytes(15000, 15000, (nock_write_options){0});
    nock_error err = {0};
    nock_batch *whole = first_batch(source_of(bytes), (nock_read_options){0}, &err);
    const uint8_t *offsets = nock_array_buffer(nock_batch_column(whole, 2), 1).data;
    char *stored = memmem(bytes.data, (size_t)bytes.size, offsets + 4 * 5004L, 32);
    nock_batch_release(whole);
    for (int i = 0; i < NOCK_COUNT(wrong); i++) {
        memcpy(stored, &wrong[i], 4);
        put_file("wrong", bytes);
        nock_read_options options = {.rows = &(nock_row_range){5000, 5010}};
        assert_null(first_batch(nock_source_path("wrong"), options, &err));
        assert_error(err, NOCK_INVALID, "column note, row 5003");
    }
    free_bytes(bytes);
}

static void read_some_rows(void *path, nock_error *err) {
    nock_read_options options = {.rows = &(nock_row_range){100, 15000}, .threads = 1};
    nock_batch_release(first_batch(nock_source_path(path), options, err));
}

TEST(fetching_survives_failed_allocations) {
    save_table(NOCK_UNCOMPRESSED);
    fail_each_allocation(read_some_rows, "table");
    save_table(NOCK_ZSTD);
    fail_each_allocation(read_some_rows, "table");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rows_of_any_type_read_as_a_slice_of_the_batch),
        cmocka_unit_test(
            mapped_batches_whose_headers_are_read_apart_are_lent_and_read_in_any_order),
        cmocka_unit_test(only_the_bytes_of_the_wanted_columns_and_rows_are_read),
        COUNTING_TEST(a_read_takes_memory_only_for_what_it_keeps),
        cmocka_unit_test(wrong_offsets_among_the_wanted_rows_are_refused),
        cmocka_unit_test(fetching_survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
