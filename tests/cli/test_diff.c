/* diff. */
#include "cli/shell.h"

#define INT nock_cell_int
#define TEXT nock_cell_string

TEST(diff_ignores_storage) {
    assert_prints("nock convert --batch-rows 7 --metadata a=b a.arrow - | nock diff a.arrow -", "");
    assert_int_equal(
        run("nock convert --metadata a=b a.arrow - | nock diff --with-metadata a.arrow -"), 1);
    assert_has(ran.out, "the metadata differs\n  > a = b\n");
}

TEST(diff_shows_how_schemas_differ_and_exits_with_2_on_trouble) {
    assert_int_equal(
        run("nock convert -c fare,id --type fare=float64 a.arrow b; nock diff a.arrow b"), 1);
    assert_has(ran.out, "column city: only in the first file");
    assert_has(ran.out, "column fare: the types differ\n  < decimal64(9, 2)\n  > float64\n");
    assert_has(ran.out, "order of the columns");
    assert_says("nock diff a.arrow missing", 2, "missing");
    assert_says("head -c -40 a.arrows | nock diff a.arrow -", 2, "truncated");
}

TEST(diff_of_simple_types_does_not_mind_that_one_side_has_a_dictionary) {
    assert_int_equal(run("nock convert --type city=values a.arrow b; nock diff a.arrow b"), 1);
    assert_prints("nock diff --simple -c city a.arrow b && nock diff --simple -c city b a.arrow && "
                  "cat a.arrows | nock diff --simple -c city - a.arrow",
                  "");
}

TEST(diff_parses_text_as_the_types_of_the_other_file) {
    assert_prints(
        "nock convert --verbatim a.arrow b.csv; nock convert a.arrow b.jsonl; "
        "nock diff --ignore-types a.arrow b.csv && nock diff --ignore-types b.jsonl a.arrow",
        "");
    assert_int_equal(run("sed '2s/,[^,]*$/,7.5/' b.csv > c.csv; nock diff a.arrow c.csv"), 1);
    assert_has(ran.out, "column fare: 1 row differs");
    assert_has(ran.out, "> 7.50\n");
}

TEST(diff_shows_long_values_where_they_part) {
    for (int i = 0; i < 2; i++) {
        nock_error err = {0};
        char text[400];
        snprintf(text, sizeof text, "%0300d", i);
        nock_rows *rows = open_trips(i ? "c" : "b", (nock_write_options){0}, &err);
        nock_rows_add(rows, NOCK_CELLS(nock_cell_int(0), nock_cell_string(text), nock_cell_null()),
                      &err);
        assert_true(nock_rows_close(rows, &err));
    }
    assert_int_equal(run("COLUMNS=80 nock diff b c"), 1);
    assert_has(ran.out, "< …000000000000000000000\n    > …000000000000000000001\n");
}

/* Trips from 0 to `count`, without those from `start` to `stop`, and with another id at `changed`.
 */
static void write_edited(const char *path, int64_t count, int64_t start, int64_t stop,
                         int64_t changed) {
    nock_error err = {0};
    nock_rows *rows = open_trips(path, (nock_write_options){.batch_rows = 7}, &err);
    for (int64_t i = 0; i < count; i++)
        if (i < start || i >= stop)
            add_trips(rows, i == changed ? i + 1500 : i, i == changed ? i + 1501 : i + 1, &err);
    assert_true(nock_rows_close(rows, &err));
}

TEST(diff_says_where_rows_are_shifted_and_compares_on_behind_that) {
    write_trips("b", 100);
    write_edited("c", 100, 13, 16, 90);
    assert_int_equal(run("nock diff b c"), 1);
    assert_string_equal(
        ran.out,
        "< b\n> c\n\nthe rows are shifted\n  row 13: 3 rows only in the first file\n"
        "    < {id: 13, city: \"東京\", fare: 12.50}\n\n"
        "column id: 1 row differs\n  row 90 (87 in the second file)\n    < 90\n    > 1590\n\n"
        "the numbers of rows differ\n  < 100 rows\n  > 97 rows\n");
    write_edited("c", 100, 98, 99, -1);
    assert_int_equal(run("nock diff c b"), 1);
    assert_has(ran.out, "row 98: 1 row only in the second file");
    write_edited("c", 101, 0, 1, -1);
    assert_int_equal(run("nock diff b c"), 1);
    assert_has(ran.out, "row 0: 1 row only in the first file");
    assert_null(strstr(ran.out, "column"));
}

TEST(diff_finds_a_shift_that_a_change_follows_closely) {
    write_trips("b", 100);
    for (int64_t changed = 83; changed < 100; changed += 16) {
        write_edited("c", 100, 80, 81, changed);
        assert_int_equal(run("nock diff b c"), 1);
        assert_has(ran.out, "row 80: 1 row only in the first file");
        assert_has(ran.out, "column id: 1 row differs");
    }
}

TEST(diff_gives_one_row_for_a_shift_that_is_too_long_to_follow) {
    write_trips("b", 1300);
    write_edited("c", 1300, 50, 1252, -1);
    assert_int_equal(run("nock diff b c"), 1);
    assert_has(ran.out,
               "may be shifted\n  row 50, in column id\n    < 50\n    > 1252\n\nthe numbers");
    assert_null(strstr(ran.out, "column city"));
}

TEST(diff_shows_the_first_differing_rows_by_column) {
    write_edited("b", 25, 0, 0, 3);
    write_edited("c", 25, 0, 0, 20);
    assert_int_equal(run("nock diff -n 1 b c"), 1);
    assert_string_equal(
        ran.out, "< b\n> c\n\ncolumn id: more than 1 row differs\n  row 3\n    < 1503\n    > 3\n");
}

TEST(diff_compares_values_in_their_common_type_and_reports_the_types_apart) {
    write_table("b", "n: int8 not null, t: dictionary<int8, utf8>, d: decimal64(9, 2)",
                NOCK_CELLS(INT(1), TEXT("x"), nock_cell_decimal("1.5")));
    write_table("c", "t: utf8_view, n: int64, d: decimal128(20, 4)",
                NOCK_CELLS(TEXT("x"), INT(1), nock_cell_decimal("1.5")));
    write_table("d", "n: int64, t: utf8, d: decimal32(3, 2)",
                NOCK_CELLS(INT(300), TEXT("x"), nock_cell_decimal("1.5")));
    assert_int_equal(run("nock diff b d"), 1);
    assert_has(ran.out, "column n: the types differ\n  < int8 not null\n  > int64\n");
    assert_has(ran.out, "column n: 1 row differs\n  row 0\n    < 1\n    > 300\n");
    assert_prints("nock diff --ignore-types b c && nock diff --simple b - < b", "");
    assert_int_equal(run("nock diff --ignore-types b d"), 1);
    assert_null(strstr(ran.out, "types"));
    assert_int_equal(run("nock diff --ignore-types --drop t,d --rename n=city b a.arrow"), 1);
    assert_has(ran.out, "<int8, utf8>\n  they have no common type");
}

TEST(decimals_need_no_choice_even_if_they_share_a_name) {
    nock_cell half = nock_cell_decimal("0.5");
    write_table("b", "d: decimal32(3, 2), d: list<decimal64(9, 2)>",
                NOCK_CELLS(half, NOCK_CELLS(half)));
    assert_prints("nock diff --simple b b && nock diff --simple a.arrow a.arrows", "");
}

TEST(a_value_that_the_common_type_cannot_hold_is_a_difference_and_no_trouble) {
    write_table("b", "at: timestamp[s]", NOCK_CELLS(INT(253402214400)));
    write_table("c", "at: timestamp[ns]", NOCK_CELLS(INT(0)));
    assert_int_equal(run("nock diff --ignore-types b c"), 1);
    assert_has(ran.out, "row 0\n    < 9999-12-31");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(diff_ignores_storage),
        in_folder(diff_shows_how_schemas_differ_and_exits_with_2_on_trouble),
        in_folder(diff_of_simple_types_does_not_mind_that_one_side_has_a_dictionary),
        in_folder(diff_parses_text_as_the_types_of_the_other_file),
        in_folder(diff_shows_long_values_where_they_part),
        in_folder(diff_says_where_rows_are_shifted_and_compares_on_behind_that),
        in_folder(diff_finds_a_shift_that_a_change_follows_closely),
        in_folder(diff_gives_one_row_for_a_shift_that_is_too_long_to_follow),
        in_folder(diff_shows_the_first_differing_rows_by_column),
        in_folder(diff_compares_values_in_their_common_type_and_reports_the_types_apart),
        in_folder(decimals_need_no_choice_even_if_they_share_a_name),
        in_folder(a_value_that_the_common_type_cannot_hold_is_a_difference_and_no_trouble),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
