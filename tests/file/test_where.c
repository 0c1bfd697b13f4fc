/* Conditions, fields of structs and positions among the options of a reader. */
#include "support/columns.h"

#define NAMES(...) ((const char *[]){__VA_ARGS__, NULL})
#define OPTIONS(...) (&(nock_read_options){__VA_ARGS__})

static nock_error err;
static nock_bytes files[3];

/* Takes over a struct array, and writes it in batches of two rows. */
static nock_bytes file_of(nock_array *rows) {
    nock_bytes bytes;
    const nock_batch *batch = nock_batch_from_array(NULL, rows, &err);
    nock_stream *stream = nock_stream_of(nock_batch_schema(batch), &batch, 1, &err);
    nock_write(nock_sink_memory(&bytes), stream,
               &(nock_write_options){.batch_rows = 2, .compression = NOCK_UNCOMPRESSED}, &err);
    nock_stream_release(stream);
    nock_batch_release(batch);
    nock_array_release(rows);
    assert_ok(err);
    return bytes;
}

static nock_source source(int i) { return nock_source_memory(files[i].data, files[i].size); }

static int make_files(void **state) {
    (void)state;
    nock_cell price = nock_cell_decimal("1.5");
    files[0] = file_of(COLUMN(
        "struct<id: int8, s: struct<a: int8 not null, t: utf8>, price: decimal64(4, 1)>",
        NOCK_CELLS(INT(0), NOCK_CELLS(INT(5), TEXT("9")), price), NOCK_CELLS(INT(1), NONE, NONE),
        NOCK_CELLS(INT(2), NOCK_CELLS(INT(7), TEXT("10")), NONE),
        NOCK_CELLS(INT(3), NOCK_CELLS(INT(8), TEXT("11")), price)));
    files[1] =
        file_of(COLUMN("struct<id: int64, late: bool>", NOCK_CELLS(INT(1000), nock_cell_bool(true)),
                       NOCK_CELLS(INT(1001), nock_cell_bool(false))));
    files[2] = file_of(
        COLUMN("struct<n: int8, n: utf8, id: int8>", NOCK_CELLS(INT(1), TEXT("u"), INT(9))));
    return 0;
}

static int free_files(void **state) {
    (void)state;
    for (int i = 0; i < 3; i++) nock_free((void *)files[i].data);
    return 0;
}

/* Takes over the stream. `expected` has each row's values, and a semicolon behind each row. */
static void assert_rows(nock_stream *stream, const char *expected) {
    char found[256] = "";
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch))
        for (int64_t i = 0, count = nock_batch_column_count(batch); i < nock_batch_length(batch);
             i++)
            for (int64_t k = 0; k < count; k++) {
                char *json = nock_value_json(nock_batch_column(batch, k), i, &err);
                snprintf(found + strlen(found), 64, "%s%c", json, k + 1 < count ? ' ' : ';');
                nock_free(json);
            }
    nock_stream_release(stream);
    assert_ok(err);
    assert_string_equal(found, expected);
}

/* As one input, and as a list of one. */
static void assert_read(int file, const nock_read_options *options, const char *expected) {
    assert_rows(nock_read(source(file), options, &err), expected);
    assert_rows(nock_read_all((nock_source[]){source(file)}, 1, options, NULL, &err), expected);
}

TEST(columns_may_be_fields_and_positions) {
    assert_read(0, OPTIONS(.columns = NAMES("s.t", "#0", "s.a"), .rows = &(nock_row_range){0, 2}),
                "\"9\" 0 5;null 1 null;");
    assert_read(2, OPTIONS(.columns = NAMES("#1", "#0")), "\"u\" 1;");
    assert_read(2, OPTIONS(.columns = NAMES("#1"), .simple = true, .where = "id = 9"), "\"u\";");
    assert_null(
        nock_read(source(0), OPTIONS(.types = (nock_type_choice[]){{"s.a", "int64"}, {0}}), &err));
    assert_error(err, NOCK_MISUSE, "select it as a column");
}

TEST(the_condition_may_name_columns_that_are_not_delivered) {
    assert_read(0, OPTIONS(.columns = NAMES("id"), .where = "s.a > 5 and price is null"), "2;");
    assert_read(0, OPTIONS(.columns = NAMES("#0"), .where = "id > 2"), "3;");
    assert_read(0, OPTIONS(.columns = NAMES("id"), .simple = true, .where = "price = 1.5"), "0;3;");
    assert_null(nock_read(source(0),
                          OPTIONS(.columns = NAMES("id"), .where = "id = 1 or prize = 1"), &err));
    assert_error(err, NOCK_MISUSE,
                 "character 11 (prize = 1): no column is called \"prize\"; did you mean price?");
    assert_null(nock_read(source(0), OPTIONS(.where = "id = 1", .zero_copy = true), &err));
    assert_error(err, NOCK_MISUSE, "zero_copy");
}

TEST(a_column_that_is_not_needed_is_not_read) {
    nock_bytes bytes = file_of(
        COLUMN("struct<a: int8, b: int8, c: utf8>", NOCK_CELLS(INT(1), INT(2), TEXT("spoilt"))));
    *(char *)memmem(bytes.data, (size_t)bytes.size, "spoilt", 6) = '\xFF';
    nock_source spoilt = nock_source_memory(bytes.data, bytes.size);
    assert_rows(nock_read(spoilt, OPTIONS(.columns = NAMES("a"), .where = "b = 2"), &err), "1;");
    nock_free((void *)bytes.data);
}

TEST(the_condition_sees_the_type_that_is_chosen) {
    nock_type_choice types[] = {{"price", "float64"}, {0}};
    assert_read(0, OPTIONS(.columns = NAMES("id"), .types = types, .where = "price < 'inf'"),
                "0;3;");
}

TEST(counts_are_of_stored_rows_and_a_batch_has_those_that_pass) {
    nock_reader *reader =
        nock_reader_open(source(0), OPTIONS(.columns = NAMES("s.a"), .where = "id >= 3"), &err);
    assert_int_equal(nock_schema_field_count(nock_reader_schema(reader)), 1);
    assert_int_equal(nock_reader_row_count(reader, &err), 4);
    assert_int_equal(nock_reader_batch_length(reader, 1, &err), 2);
    for (int i = 0; i < 2; i++) {
        nock_batch *batch = nock_reader_batch(reader, i, &err);
        assert_slots(nock_batch_array(batch), i ? "{\"s.a\":8}" : "");
        nock_batch_release(batch);
    }
    nock_format *format = nock_reader_format(reader, &err);
    assert_int_equal(nock_format_column_count(format), 1);
    nock_format_release(format);
    nock_reader_release(reader);
}

TEST(rows_are_counted_before_the_condition_over_all_inputs) {
    nock_source sources[] = {source(0), source(0)};
    nock_read_options options = {.columns = NAMES("id"), .where = "s.a > 0"};
    options.rows = &(nock_row_range){3, 7};
    assert_rows(nock_read_all(sources, 2, &options, NULL, &err), "3;0;2;");
    options.rows = &(nock_row_range){-3, -1};
    assert_rows(nock_read_all(sources, 2, &options, NULL, &err), "2;");
    assert_read(0, &options, "2;");
}

TEST(inputs_that_differ_are_tested_as_their_common_schema) {
    nock_source sources[] = {source(0), source(1)};
    nock_chain_options unify = {.unify = true};
    nock_read_options options = {.columns = NAMES("late", "id"),
                                 .where = "id > 2 and s.a is null or late = true or s.a = 8"};
    assert_rows(nock_read_all(sources, 2, &options, &unify, &err), "null 3;true 1000;false 1001;");
    options.where = "lost = 1";
    assert_null(nock_read_all(sources, 2, &options, &unify, &err));
    assert_error(err, NOCK_MISUSE, "no column is called \"lost\"");
    assert_null(nock_read_all(sources, 2, OPTIONS(.columns = NAMES("id", "lost")), &unify, &err));
    assert_error(err, NOCK_MISUSE, "no column is called \"lost\"");
}

static void read_files(void *context, nock_error *failure) {
    (void)context;
    nock_read_options options = {.columns = NAMES("s.a", "#0"),
                                 .where = "price > 1",
                                 .threads = 1,
                                 .types = (nock_type_choice[]){{"s.a", "int64"}, {0}}};
    nock_reader *reader = nock_reader_open(source(0), &options, failure);
    nock_batch_release(nock_reader_batch(reader, 0, failure));
    nock_reader_release(reader);
    nock_stream *stream =
        nock_read_all((nock_source[]){source(0), source(0)}, 2, &options, NULL, failure);
    for (nock_batch *batch; (batch = nock_stream_next(stream, failure));) nock_batch_release(batch);
    nock_stream_release(stream);
}

static void join_files(void *context, nock_error *failure) {
    (void)context;
    nock_read_options options = {
        .where = "id > 1", .threads = 1, .types = (nock_type_choice[]){{"#0", "int64"}, {0}}};
    nock_chain_options chaining = {.drop_columns = NAMES("s", "#0")};
    nock_stream *stream =
        nock_read_all((nock_source[]){source(0), source(0)}, 2, &options, &chaining, failure);
    if (stream && nock_stream_check_scales(stream, stream, NULL, failure)) {
        assert_true(nock_schema_lookup(nock_stream_schema(stream), nock_string("s"), NULL) < 0);
        assert_true(nock_schema_lookup(nock_stream_schema(stream), nock_string("id"), NULL) < 0);
    }
    for (nock_batch *batch; (batch = nock_stream_next(stream, failure));) nock_batch_release(batch);
    nock_stream_release(stream);
}

TEST(every_allocation_may_fail) {
    fail_each_allocation(read_files, NULL);
    fail_each_allocation(join_files, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_may_be_fields_and_positions),
        cmocka_unit_test(the_condition_may_name_columns_that_are_not_delivered),
        cmocka_unit_test(a_column_that_is_not_needed_is_not_read),
        cmocka_unit_test(the_condition_sees_the_type_that_is_chosen),
        cmocka_unit_test(counts_are_of_stored_rows_and_a_batch_has_those_that_pass),
        cmocka_unit_test(rows_are_counted_before_the_condition_over_all_inputs),
        cmocka_unit_test(inputs_that_differ_are_tested_as_their_common_schema),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, make_files, free_files);
}
