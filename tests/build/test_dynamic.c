/* The appends for drivers: text, values and dictionary indices. */
#include "support/columns.h"

TEST(text_is_read_as_the_columns_type_and_never_rounded) {
    nock_error err = {0};
    nock_builder *builder = builder_of("dictionary<int8, timestamp[s]>");
    nock_append_text(builder, nock_string("2024-02-29 12:00"), &err);
    nock_append_text(builder, (nock_bytes){0}, &err);
    assert_false(nock_append_text(builder, nock_string("2024-02-29 12:00:00.5"), &err));
    assert_error(err, NOCK_INVALID,
                 "row 2: 2024-02-29 12:00:00.5 does not fit timestamp[s] without");
    assert_false(nock_append_text(builder, nock_string("noon"), &err));
    assert_error(err, NOCK_INVALID,
                 "cannot read \"noon\" as timestamp[s], which takes text such as");
    assert_made(finish_and_release(builder), "\"2024-02-29T12:00:00\" null");
}

static void append_slots(nock_builder *builder, nock_array *array, nock_error *err) {
    for (int64_t i = 0; i < nock_array_length(array); i++) {
        nock_value value;
        nock_get_value(array, i, &value, err);
        nock_append_value(builder, &value, err);
    }
    nock_array_release(array);
}

TEST(a_value_keeps_its_worth_in_another_type_or_leaves_no_trace) {
    nock_error err = {0};
    nock_builder *builder = builder_of("large_list<decimal32(3, 1)>");
    append_slots(
        builder,
        COLUMN("list<int16>", NOCK_CELLS(INT(5), NONE), NONE, NOCK_CELLS(INT(1), INT(100))), &err);
    assert_error(err, NOCK_INVALID, "row 2: 100 does not fit decimal32(3, 1)");
    assert_made(finish_and_release(builder), "[5.0,null] null");

    builder = builder_of("timestamp[s]");
    append_slots(builder, COLUMN("timestamp[ms]", INT(-1000), INT(1)), &err);
    assert_error(err, NOCK_INVALID, "row 1: 0 days, 0 seconds and 1000000 nanoseconds do not fit");
    append_slots(builder, COLUMN("int64", INT(1)), &err);
    assert_error(err, NOCK_MISUSE, "cannot append an integer to timestamp[s]");
    assert_made(finish_and_release(builder), "\"1969-12-31T23:59:59\"");
}

TEST(a_union_takes_a_value_in_a_member_that_holds_it) {
    nock_error err = {0};
    nock_builder *builder = builder_of("dense_union<a: int8, b: float64, c: utf8>");
    append_slots(builder, COLUMN("int32", INT(1), INT(1000), NONE), &err);
    nock_append_value(builder, &(nock_value){NOCK_KIND_TEXT, .bytes = nock_string("x")}, &err);
    assert_false(nock_append_value(builder, &(nock_value){.kind = NOCK_KIND_BOOL}, &err));
    assert_error(err, NOCK_MISUSE, "cannot append a bool");
    assert_made(finish_and_release(builder), "1 1000.0 null \"x\"");
}

TEST(an_index_shows_an_entry_that_is_there) {
    nock_error err = {0};
    nock_builder *builder = builder_of("dictionary<int8, utf8>");
    nock_array *entries = COLUMN("utf8", TEXT("low"), TEXT("high"));
    nock_builder_add_entries(builder, entries, &err);
    nock_append_index(builder, 1, &err);
    nock_append_null(builder, &err);
    nock_append_index(builder, 0, &err);
    assert_false(nock_append_index(builder, 2, &err));
    assert_error(err, NOCK_INVALID, "row 3: index 2 is outside the dictionary of 2 entries");
    assert_made(finish_and_release(builder), "\"high\" null \"low\"");
    nock_array_release(entries);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_read_as_the_columns_type_and_never_rounded),
        cmocka_unit_test(a_value_keeps_its_worth_in_another_type_or_leaves_no_trace),
        cmocka_unit_test(a_union_takes_a_value_in_a_member_that_holds_it),
        cmocka_unit_test(an_index_shows_an_entry_that_is_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
