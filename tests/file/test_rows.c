#include "support/columns.h"

static nock_error err;

static nock_rows *rows_of(const char *schema_text) {
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    nock_schema_release(schema);
    assert_ok(err);
    return rows;
}

TEST(a_refused_record_leaves_no_trace) {
    nock_rows *rows = rows_of("city: dictionary<int8, utf8>, tags: list<utf8>, n: int8");
    nock_rows_add(rows, NOCK_CELLS(TEXT("Oslo"), NOCK_CELLS(TEXT("a")), INT(1)), &err);
    nock_rows_add(rows, NOCK_CELLS(TEXT("secret"), NOCK_CELLS(TEXT("b")), INT(300)), &err);
    assert_error(err, NOCK_INVALID, "column n, row 1: 300 does not fit int8");
    nock_rows_add(rows, NOCK_CELLS(NONE, NONE), &err);
    assert_error(err, NOCK_MISUSE, "2 cells for 3 fields");
    nock_rows_add(rows, NONE, &err);
    assert_error(err, NOCK_MISUSE, "must be a group");
    nock_rows_add(rows, NOCK_CELLS(TEXT("Rome"), NONE, NONE), &err);
    nock_batch *batch = nock_rows_finish(rows, &err);
    assert_slots(nock_array_dictionary(nock_batch_column(batch, 0)), "\"Oslo\" \"Rome\"");
    assert_slots(nock_batch_column(batch, 1), "[\"a\"] null");
    assert_int_equal(nock_rows_length(rows), 0);
    nock_batch_release(batch);
    nock_rows_release(rows);
}

TEST(a_row_of_column_appends_is_ended_or_dropped) {
    nock_rows *rows = rows_of("a: int8, b: list<int8>");
    nock_builder *a = nock_rows_column(rows, 0, &err), *b = nock_rows_column(rows, 1, &err);
    nock_append_int(a, 1, &err);
    assert_null(nock_rows_finish(rows, &err));
    assert_error(err, NOCK_MISUSE, "column a, row 0: values belong to an unfinished row");
    nock_rows_add(rows, NOCK_CELLS(NONE, NONE), &err);
    assert_error(err, NOCK_MISUSE, "unfinished row");
    nock_rows_end(rows, &err);
    assert_error(err, NOCK_MISUSE, "column b, row 0: it was given 0 values");
    nock_append_int(a, 2, &err);
    nock_append_nested(b, &err);
    nock_append_int(nock_builder_child(b, 0, &err), 2, &err);
    nock_rows_end(rows, &err);
    assert_error(err, NOCK_MISUSE, "column b.item, row 1: values belong to an unfinished");
    nock_append_int(a, 3, &err);
    nock_rows_drop(rows);
    nock_append_int(a, 4, &err);
    nock_append_null(b, &err);
    nock_rows_end(rows, &err);
    nock_batch *batch = nock_rows_finish(rows, &err);
    assert_slots(nock_batch_array(batch), "{\"a\":4,\"b\":null}");
    nock_batch_release(batch);
    nock_rows_release(rows);
}

TEST(an_ordered_dictionary_keeps_its_entries_from_batch_to_batch) {
    nock_rows *rows = rows_of("a: dictionary<int8, int8, ordered>, b: dictionary<int8, int8>");
    nock_rows_add(rows, NOCK_CELLS(INT(1), INT(1)), &err);
    nock_batch *first = nock_rows_finish(rows, &err);
    nock_rows_add(rows, NOCK_CELLS(INT(2), INT(2)), &err);
    nock_batch *second = nock_rows_finish(rows, &err);
    assert_slots(nock_array_dictionary(nock_batch_column(first, 0)), "1");
    assert_slots(nock_array_dictionary(nock_batch_column(second, 0)), "1 2");
    assert_slots(nock_array_dictionary(nock_batch_column(second, 1)), "2");
    nock_batch_release(first);
    nock_batch_release(second);
    nock_rows_release(rows);
}

static void add_records(void *schema, nock_error *failure) {
    nock_rows *rows = nock_rows_create(schema, failure);
    for (int i = 0; i < 40; i++)
        nock_rows_add(rows, NOCK_CELLS(INT(i), NOCK_CELLS(NONE, TEXT("tag"))), failure);
    nock_batch_release(nock_rows_finish(rows, failure));
    nock_rows_release(rows);
}

TEST(the_row_builder_survives_running_out_of_memory) {
    nock_schema *schema = nock_schema_parse("a: dictionary<int8, int8>, b: list<utf8>", &err);
    fail_each_allocation(add_records, schema);
    nock_schema_release(schema);
}

TEST(each_kind_of_cell_reaches_its_column) {
    nock_rows *rows = rows_of("a: bool, b: uint64, c: float32, d: interval_month_day_nano, "
                              "e: dense_union<n: int8, s: utf8>");
    nock_cell text = TEXT("x");
    nock_rows_add(rows,
                  NOCK_CELLS(nock_cell_bool(true), nock_cell_uint(UINT64_MAX), nock_cell_float(0.5),
                             nock_cell_interval(1, 2, 3000000000), nock_cell_member(1, &text)),
                  &err);
    nock_batch *batch = nock_rows_finish(rows, &err);
    assert_slots(
        nock_batch_array(batch),
        "{\"a\":true,\"b\":18446744073709551615,\"c\":0.5,\"d\":\"P1M2DT3S\",\"e\":\"x\"}");
    nock_batch_release(batch);
    nock_rows_release(rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_record_leaves_no_trace),
        cmocka_unit_test(a_row_of_column_appends_is_ended_or_dropped),
        cmocka_unit_test(an_ordered_dictionary_keeps_its_entries_from_batch_to_batch),
        cmocka_unit_test(the_row_builder_survives_running_out_of_memory),
        cmocka_unit_test(each_kind_of_cell_reaches_its_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
