#include "support/trips.h"

TEST(a_batch_checks_its_columns_against_the_schema) {
    nock_error err = {0};
    nock_batch *batch = trips(0, 5, &err);
    const nock_schema *schema = nock_batch_schema(batch);
    const nock_array *columns[] = {nock_batch_column(batch, 0), nock_batch_column(batch, 1),
                                   nock_batch_find(batch, "note", &err)};
    assert_null(nock_batch_create(schema, columns, 4, &err));
    assert_error(err, NOCK_INVALID, "column id has 5 rows");
    columns[2] = columns[0];
    assert_null(nock_batch_create(schema, columns, 5, &err));
    assert_error(err, NOCK_INVALID, "column note is int64");
    nock_batch *again = nock_batch_from_array(NULL, nock_batch_array(batch), &err);
    assert_true(nock_batch_equal(again, batch));
    assert_null(nock_batch_slice(batch, 3, INT64_MAX, &err));
    assert_error(err, NOCK_MISUSE, "out of 5");
    nock_batch_release(again);
    nock_batch_release(batch);
}

TEST(slices_of_slices_form_no_chain_and_keep_a_bitmap_only_for_nulls) {
    enum { ROWS = 200000 };
    nock_error err = {0};
    nock_array *rest = nock_array_make_null(ROWS, &err);
    for (int64_t left = ROWS - 1; left > 0; left--) {
        nock_array *shorter = nock_array_slice(rest, 1, left, &err);
        nock_array_release(rest);
        rest = shorter;
    }
    assert_true(nock_array_offset(rest) == ROWS - 1 && nock_array_null_count(rest) == 1);
    nock_array_release(rest);
    nock_batch *batch = trips(0, 10, &err), *middle = nock_batch_slice(batch, 3, 4, &err);
    assert_non_null(nock_array_buffer(nock_batch_column(batch, 2), 0).data);
    assert_null(nock_array_buffer(nock_batch_column(middle, 2), 0).data);
    nock_batch_release(batch);
    nock_batch_release(middle);
}

static nock_batch *some_trips(void *context, nock_error *err) {
    ++*(int *)context;
    return trips(0, 1, err);
}

TEST(a_stream_that_has_failed_never_ends_cleanly) {
    nock_error err = {0};
    int calls = 0;
    nock_schema *schema = nock_schema_parse("id: int64", &err);
    nock_stream *stream = nock_stream_create(schema, some_trips, NULL, &calls, &err);
    for (int i = 0; i < 2; i++) {
        assert_null(nock_stream_next(stream, &err));
        assert_error(err, NOCK_INVALID, "column city is not expected");
    }
    assert_int_equal(calls, 1);
    nock_stream_release(stream);
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_checks_its_columns_against_the_schema),
        cmocka_unit_test(slices_of_slices_form_no_chain_and_keep_a_bitmap_only_for_nulls),
        cmocka_unit_test(a_stream_that_has_failed_never_ends_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
