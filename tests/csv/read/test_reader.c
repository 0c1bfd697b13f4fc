/* The reader's methods over CSV, and round trips of random tables. */
#include "reading.h"

#include "support/counting_allocator.h"
#include "support/random.h"

/* Rows of their number and a note with a line break. The last number is `last`. */
static nock_bytes numbered(int64_t rows, const char *last) {
    nock_error err = {0};
    nock_vector csv = {0};
    nock_vector_print(&csv, &err, "id,note\r\n");
    for (int64_t i = 0; i + 1 < rows; i++)
        nock_vector_print(&csv, &err, "%lld,\"a\r\n%*s\"\r\n", (long long)i, (int)(i % 90), "");
    nock_vector_print(&csv, &err, "%s,z", last);
    assert_ok(err);
    return (nock_bytes){(const char *)csv.data, csv.size};
}

static nock_reader *open_csv(nock_source source, nock_read_options options) {
    nock_error err = {0};
    options.file_type = "csv";
    nock_reader *reader = nock_reader_open(source, &options, &err);
    assert_ok(err);
    return reader;
}

/* Releases the stream, and returns how many rows it had. */
static int64_t count_from(nock_stream *stream, int64_t first, nock_error *err) {
    int64_t count = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        for (int64_t i = 0; i < nock_batch_length(batch); i++)
            assert_int_equal(nock_signed_at(nock_batch_column(batch, 0), i), first + count++);
    nock_stream_release(stream);
    return count;
}

static int reset_block_size(void **state) {
    (void)state;
    nock_text_block_size_for_tests = 0;
    return 0;
}

TEST(any_range_and_any_batch_can_be_read) {
    nock_bytes csv = numbered(300, "299");
    nock_text_block_size_for_tests = 500;
    nock_error err = {0};
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        nock_read_options options = round % 3 == 1 ? TYPES({"id", "int64"}, {"note", "utf8"})
                                                   : TEXT_OPTIONS(.sample_rows = round % 3 * 20);
        options.threads = 1 + round % 4;
        nock_bytes rest = csv;
        nock_reader *reader = open_csv(round % 5 ? source_of(csv) : trickle(&rest), options);
        nock_row_range rows = {random_below(&seed, 640) - 320, random_below(&seed, 640) - 320};
        nock_row_range resolved = nock_row_range_resolve(rows, 300);
        assert_int_equal(count_from(nock_reader_stream(reader, &rows, &err), resolved.start, &err),
                         resolved.stop - resolved.start);
        int64_t first = 300;
        for (int64_t i = round % 5 ? nock_reader_batch_count(reader, &err) : 0; i-- > 0;) {
            nock_batch *batch = nock_reader_batch(reader, i, &err);
            first -= nock_reader_batch_length(reader, i, &err);
            assert_int_equal(nock_signed_at(nock_batch_column(batch, 0), 0), first);
            nock_batch_release(batch);
        }
        assert_ok(err);
        assert_int_equal(first, round % 5 ? 0 : 300);
        nock_reader_release(reader);
    }
    free_bytes(csv);
}

TEST(inspecting_gives_the_nulls_of_each_column) {
    nock_error err = {0};
    nock_reader *reader = open_csv(source_of(nock_string("a,b\n1,\nNA,\n3,x\n")), DEFAULTS);
    nock_file_info info;
    nock_column_info columns[2];
    assert_true(nock_reader_inspect(reader, &info, &(nock_inspection){.columns = columns}, &err));
    assert_true(info.rows == 3 && info.batches == 1 && info.bytes == 15);
    assert_true(columns[0].nulls == 1 && columns[1].nulls == 2 && columns[0].raw_bytes == 24);
    assert_null(nock_reader_batch(reader, 1, &err));
    assert_error(err, NOCK_MISUSE, "no batch 1");
    nock_reader_release(reader);
}

static int64_t read_freely(void *context, void *buffer, int64_t size, nock_error *err) {
    (void)err;
    nock_bytes *rest = context;
    size = nock_min(size, rest->size);
    memcpy(buffer, rest->data, (size_t)size);
    *rest = (nock_bytes){rest->data + size, rest->size - size};
    return size;
}

TEST(the_last_line_widens_a_file_and_fails_a_long_pipe) {
    enum { ROWS = 330000 };
    nock_bytes csv = numbered(ROWS, "0.5"), rest = csv;
    assert_true(csv.size > NOCK_PIPE_SURVEY + 2 * NOCK_TEXT_BLOCK);
    nock_error err = {0};
    nock_reader *reader = open_csv(source_of(csv), DEFAULTS);
    assert_ptr_equal(nock_schema_field(nock_reader_schema(reader), 0)->type,
                     nock_type_of(NOCK_FLOAT64));
    assert_int_equal(nock_reader_row_count(reader, &err), ROWS);
    nock_reader_release(reader);

    reader = open_csv(nock_source_callback(read_freely, &rest), DEFAULTS);
    assert_true(count_from(nock_reader_stream(reader, NULL, &err), 0, &err) > ROWS * 9 / 10);
    assert_non_null(
        strstr(err.message, "The first 16 MB decided the type; give another with --type"));
    assert_error(err, NOCK_INVALID, "line 660000, column id: 0.5 does not fit int64");
    assert_int_equal(nock_reader_row_count(reader, &err), -1);
    assert_error(err, NOCK_MISUSE, "only once");
    nock_reader_release(reader);
    free_bytes(csv);
}

/* Gives its text, and fails where a live pipe would wait. */
static int64_t read_and_stall(void *context, void *buffer, int64_t size, nock_error *err) {
    if (((nock_bytes *)context)->size) return read_freely(context, buffer, size, err);
    nock_fail(err, NOCK_IO, "it would wait");
    return -1;
}

TEST(a_live_pipe_is_waited_on_only_for_the_rows_that_are_needed) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("id: int64", &err);
    nock_read_options ways[] = {TEXT_OPTIONS(.sample_rows = 3), {.schema = schema}};
    for (int i = 0; i < 4; i++) {
        nock_bytes rest = nock_string(i / 2 ? "id\r0\r1\r2\r" : "id\n0\n1\n2\n3");
        nock_reader *reader = open_csv(nock_source_callback(read_and_stall, &rest), ways[i % 2]);
        assert_int_equal(
            count_from(nock_reader_stream(reader, &(nock_row_range){0, 3}, &err), 0, &err), 3);
        assert_ok(err);
        nock_reader_release(reader);
    }
    nock_schema_release(schema);
}

TEST(a_file_that_changes_between_the_passes_is_refused) {
    nock_error err = {0};
    static const char *const changes[] = {"a,b\n1,2\n", "a,b\n1,2\n3,x\n", "a,b\n1,23456\n",
                                          "a,b\n1,2\n3,45"};
    for (int64_t i = 0; i < NOCK_COUNT(changes); i++) {
        put_file("table.csv", nock_string("a,b\n1,2\n3,4\n"));
        nock_stream *stream = nock_open("table.csv", NULL, &err);
        FILE *file = fopen("table.csv", "wb");
        assert_true(file && fputs(changes[i], file) >= 0 && !fclose(file));
        assert_null(nock_stream_next(stream, &err));
        assert_int_equal(err.detail, NOCK_INPUT_CHANGED);
        nock_error_clear(&err);
        nock_stream_release(stream);
    }
}

TEST(memory_stays_flat) {
    nock_bytes csv = numbered(200000, "199999");
    put_file("long.csv", csv);
    free_bytes(csv);
    int64_t before = reset_peak();
    nock_error err = {0};
    assert_int_equal(
        count_from(nock_open("long.csv", &(nock_read_options){.threads = 1}, &err), 0, &err),
        200000);
    assert_true(most_bytes_held - before < 5 * NOCK_TEXT_BLOCK);
}

TEST(wide_tables_and_huge_fields_are_read) {
    enum { COLUMNS = 20000, HUGE = 3 << 20 };
    nock_error err = {0};
    nock_vector csv = {0};
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < COLUMNS; i++)
            nock_vector_print(&csv, &err, row ? "%d%c" : "c%d%c", i, i + 1 < COLUMNS ? ';' : '\n');
    csv.size -= 6;
    nock_vector_append(&csv, "\"", 1, &err);
    memset(nock_vector_extend(&csv, HUGE, &err), '\n', HUGE);
    csv.data[csv.size - 1] = 'x';
    nock_vector_append(&csv, "\"", 1, &err);
    nock_reader *reader = open_csv(nock_source_memory(csv.data, csv.size), DEFAULTS);
    nock_batch *batch = nock_reader_batch(reader, 0, &err);
    assert_ok(err);
    assert_int_equal(nock_signed_at(nock_batch_column(batch, COLUMNS - 2), 1), COLUMNS - 2);
    assert_int_equal(nock_bytes_at(nock_batch_column(batch, COLUMNS - 1), 1).size, HUGE);
    nock_batch_release(batch);
    nock_reader_release(reader);
    nock_vector_free(&csv);
}

static nock_bytes written(nock_stream *stream, const nock_text_options *options) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_print(nock_sink_memory(&bytes), stream, options, &err);
    nock_stream_release(stream);
    assert_ok(err);
    return bytes;
}

static bool has_layout(const nock_schema *schema, nock_layout layout) {
    return nock_type_has(schema->type, layout);
}

TEST(random_tables_read_back_under_their_schema) {
    for (uint64_t round = 0; round < 1500; round++) {
        uint64_t seed = round + 1;
        nock_error err = {0};
        nock_schema *schema =
            random_schema(&seed, (int64_t)(round % 4), (int)(round % 3), RANDOM_ODD_NAMES);
        bool is_left_out = has_layout(schema, NOCK_LAYOUT_SPARSE_UNION) ||
                           has_layout(schema, NOCK_LAYOUT_DENSE_UNION);
        const nock_batch *batch =
            is_left_out ? NULL : random_batch(schema, random_below(&seed, 90), seed, round);
        if (batch) {
            const char *nulls[] = {round % 5 ? NULL : "0", NULL};
            nock_text_options form = {round % 7 < 2 ? NOCK_TSV : NOCK_CSV, .verbatim = true,
                                      .threads = 1, .null_text = nulls[0],
                                      .no_header = round % 11 == 0};
            nock_bytes csv = written(nock_stream_of(schema, &batch, 1, &err), &form);
            nock_text_block_size_for_tests = random_below(&seed, 3) * 150;
            nock_text_input_options text = {.no_header = form.no_header,
                                            .nulls = nulls[0] ? nulls : NULL};
            nock_read_options options = {.file_type = form.form == NOCK_TSV ? "tsv" : "csv",
                                         .schema = schema,
                                         .text = &text,
                                         .threads = 1 + (int)(round % 2)};
            nock_stream *stream = nock_read(source_of(csv), &options, &err);
            int64_t done = 0;
            nock_difference where;
            for (nock_batch *part; (part = nock_stream_next(stream, &err));
                 nock_batch_release(part)) {
                if (nock_array_find_difference(nock_batch_array(batch), done,
                                               nock_batch_array(part), 0, nock_batch_length(part),
                                               &where, &err))
                    nock_fail(&err, NOCK_INVALID, "row %lld differs at %s", (long long)where.a_row,
                              where.path);
                nock_check_strict(nock_batch_array(part), NULL, &err);
                done += nock_batch_length(part);
            }
            if (err.code || done != nock_batch_length(batch))
                fail_msg("round %d: %s\n%s\n%.*s", (int)round, err.message,
                         nock_schema_text(schema, &(nock_error){0}), (int)nock_min(csv.size, 500),
                         csv.data);
            nock_stream_release(stream);
            free_bytes(csv);
        }
        nock_batch_release(batch);
        nock_schema_release(schema);
    }
}

static void read_with_failures(void *context, nock_error *err) {
    nock_bytes rest =
        nock_string("Title\na;a;b;c;d;\n1,5;\"x\"\"\";NA;k;[1];\n2;y;31.01.2024;k;;\n");
    int way = *(int *)context;
    nock_type_choice types[] = {{"c", "dictionary<int8, utf8, ordered>"}, {"d", "list<int8>"}, {0}};
    nock_text_input_options text = {.nulls = (const char *[]){"NA", NULL},
                                    .sample_rows = way / 2 * 2};
    nock_read_options options = {.file_type = "csv", .threads = 1, .types = types, .text = &text};
    nock_reader *reader =
        nock_reader_open(way % 2 ? trickle(&rest) : source_of(rest), &options, err);
    nock_stream *stream = nock_reader_stream(reader, NULL, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err));) nock_batch_release(batch);
    nock_stream_release(stream);
    if (way % 2 == 0) nock_reader_row_count(reader, err);
    nock_reader_release(reader);
}

TEST(any_allocation_may_fail) {
    nock_text_block_size_for_tests = 30;
    for (int way = 0; way < 4; way++) fail_each_allocation(read_with_failures, &way);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(any_range_and_any_batch_can_be_read, reset_block_size),
        cmocka_unit_test_teardown(inspecting_gives_the_nulls_of_each_column, reset_block_size),
        cmocka_unit_test_teardown(the_last_line_widens_a_file_and_fails_a_long_pipe,
                                  reset_block_size),
        cmocka_unit_test_teardown(a_live_pipe_is_waited_on_only_for_the_rows_that_are_needed,
                                  reset_block_size),
        cmocka_unit_test_teardown(a_file_that_changes_between_the_passes_is_refused,
                                  reset_block_size),
        COUNTING_TEST(memory_stays_flat),
        cmocka_unit_test_teardown(wide_tables_and_huge_fields_are_read, reset_block_size),
        cmocka_unit_test_teardown(random_tables_read_back_under_their_schema, reset_block_size),
        cmocka_unit_test_teardown(any_allocation_may_fail, reset_block_size),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
