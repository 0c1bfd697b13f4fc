#include "support/trips.h"

static nock_error err;

static nock_schema *indexed_by_year(void) {
    nock_pair pair = {nock_string("pandas"),
                      nock_string("{\"index_columns\": [{\"kind\": \"range\", \"name\": \"year\", "
                                  "\"start\": 2000, \"stop\": 2010, \"step\": 1}]}")};
    return nock_schema_create(&(nock_field){.name = "n", .type = nock_type_of(NOCK_INT8)}, 1,
                              &(nock_metadata){&pair, 1}, &err);
}

static bool mentions(const nock_schema *schema, const char *word) {
    nock_bytes value = nock_metadata_get(nock_schema_metadata(schema), "pandas");
    char text[200] = {0};
    assert_in_range(value.size, 1, sizeof text - 1);
    memcpy(text, value.data, (size_t)value.size);
    return strstr(text, word) != NULL;
}

TEST(a_range_of_rows_cuts_the_index_and_any_other_choice_loses_it) {
    nock_schema *whole = indexed_by_year();
    bool is_lost;
    nock_schema *cut = nock_schema_for_rows(whole, &(nock_row_range){3, 7}, 10, &is_lost, &err);
    assert_true(!is_lost && mentions(cut, "2003") && mentions(cut, "2007"));
    nock_schema *picked = nock_schema_for_rows(whole, NULL, 10, &is_lost, &err);
    assert_true(is_lost && !mentions(picked, "year"));
    assert_ok(err);
    assert_null(nock_schema_for_rows(whole, &(nock_row_range){3, 11}, 10, NULL, &err));
    assert_int_equal(err.code, NOCK_MISUSE);
    nock_schema_release(picked);
    nock_schema_release(cut);
    nock_schema_release(whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_of_rows_cuts_the_index_and_any_other_choice_loses_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
