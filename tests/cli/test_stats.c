/* The command that summarizes files. */
#include "cli/shell.h"

TEST(a_pipe_gets_a_json_line_for_each_column_of_all_inputs) {
    assert_prints("nock stats -c id a.arrow - < a.arrows",
                  "{\"column\":\"id\",\"type\":\"int64\",\"nulls\":0,\"min\":\"0\",\"max\":\"24\","
                  "\"mean\":12.0,\"distinct\":25,\"estimated\":false}\n");
}

TEST(the_summary_of_some_rows_comes_in_any_form) {
    assert_prints(
        "nock stats -c id --rows 2:4 --to csv a.arrow | tr -d '\\r'",
        "column,type,nulls,min,max,mean,distinct,estimated\nid,int64,0,2,3,2.5,2,false\n");
    assert_prints("nock stats -c id --rows 0:0 --to csv a.arrow | tr -d '\\r' | tail -n 1",
                  "id,int64,0,,,,0,false\n");
}

TEST(a_terminal_gets_histograms_and_the_most_common_text) {
    assert_int_equal(run_on_terminal("nock stats a.arrow", 80), 0);
    assert_has(ran.out, "▇▇▇▇▇▇▇▇");
    assert_has(ran.out, "Oslo (");
    assert_has(ran.out, "25 rows");
}

TEST(a_damaged_input_gives_an_error_and_no_summary) {
    assert_says("head -c -40 a.arrows | nock stats -", 1, "standard input");
    assert_string_equal(ran.out, "");
    assert_says("nock stats --to table missing.arrow", 1, "missing.arrow");
    assert_string_equal(ran.out, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(a_pipe_gets_a_json_line_for_each_column_of_all_inputs),
        in_folder(the_summary_of_some_rows_comes_in_any_form),
        in_folder(a_terminal_gets_histograms_and_the_most_common_text),
        in_folder(a_damaged_input_gives_an_error_and_no_summary),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
