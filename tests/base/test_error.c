#include "support/check.h"

TEST(the_first_error_sticks_and_later_calls_do_nothing) {
    nock_error err = {0};
    assert_false(nock_fail(&err, NOCK_INVALID, "first %d", 1));
    nock_fail(&err, NOCK_IO, "second");
    assert_null(nock_type_duration(NOCK_NANO, &err));
    nock_error_prefix(&err, "column %s", "x");
    assert_int_equal(err.code, NOCK_INVALID);
    assert_string_equal(err.message, "column x: first 1");
}

TEST(a_message_never_holds_what_a_terminal_would_act_on) {
    nock_error err = {0};
    nock_fail(&err, NOCK_INVALID, "%s", "é\x1B[2J\n\xC2\x9B\xFF");
    assert_string_equal(err.message, "é\\x1b[2J\\n\\u009b\\xff");
}

TEST(a_long_place_is_cut_so_that_the_file_name_and_cause_remain) {
    nock_error err = {0};
    char folder[3001] = {0};
    for (int i = 0; i < 3000; i++) folder[i] = "é"[i % 2];
    nock_fail(&err, NOCK_INVALID, "the cause");
    nock_error_prefix(&err, "/%s/trips.arrow", folder);
    assert_non_null(strstr(err.message, "é...é"));
    assert_error(err, NOCK_INVALID, "é/trips.arrow: the cause");
}

TEST(the_nearest_name_forgives_case_and_slips_only) {
    const char *names[] = {"count", "convert", "cat"};
    assert_int_equal(nock_nearest_name("CONVRET", names, 3), 1);
    assert_int_equal(nock_nearest_name("conv", names, 3), 1);
    assert_int_equal(nock_nearest_name("cout", names, 3), 0);
    assert_int_equal(nock_nearest_name("schema", names, 3), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_error_sticks_and_later_calls_do_nothing),
        cmocka_unit_test(a_message_never_holds_what_a_terminal_would_act_on),
        cmocka_unit_test(a_long_place_is_cut_so_that_the_file_name_and_cause_remain),
        cmocka_unit_test(the_nearest_name_forgives_case_and_slips_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
