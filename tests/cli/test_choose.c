/* Choosing inputs, rows and columns, in every command that can. */
#include "cli/shell.h"

#define INT nock_cell_int
#define FOLDER                                                                                     \
    "mkdir -p d/sub; cp a.arrow d; nock convert --rows :2 a.arrow d/sub/b.arrow; echo x > "        \
    "d/README.md; echo x > d/_SUCCESS; "

TEST(a_condition_comes_after_the_row_range_and_before_head_tail_and_count) {
#define OSLO " --where \"city = 'Oslo'\" --rows 4:20 "
    assert_prints("nock cat" OSLO "a.arrow" IDS, "6 9 12 15 18 ");
    assert_prints("nock head -2" OSLO "a.arrow" IDS "; nock tail -2" OSLO "a.arrow" IDS,
                  "6 9 15 18 ");
    assert_prints("cat a.arrows | nock tail -2" OSLO "-" IDS, "15 18 ");
    assert_prints("nock count" OSLO "a.arrow; nock count --rows -3: a.arrow", "5\n3\n");
    assert_prints("nock count --where 'id < 3' --rows 2: a.arrow a.arrows | xargs",
                  "1 a.arrow 3 a.arrows 4 total\n");
    assert_says("nock count --where 'ctiy = 1' a.arrow", 2, "city");
    assert_says("nock cat --where 'id = 1' --where 'id = 2' a.arrow", 2, "give it once");
}

TEST(columns_are_dropped_renamed_and_chosen_by_path_or_position) {
    assert_prints("nock cat --where 'fare is null and id < 2' --drop fare --rename id=n --rename "
                  "city=id a.arrow",
                  "{\"n\":1,\"id\":\"東京\"}\n");
    assert_prints("nock schema --drop city,fare --rename id=n a.arrows | head -n 2",
                  "n: int64 not null\n\n");
    write_table("b", "x: int8, x: int8, s: struct<f: int8>",
                NOCK_CELLS(INT(1), INT(2), NOCK_CELLS(INT(3))));
    assert_prints("nock cat -c 's.f,#1' b", "{\"s.f\":3,\"x\":2}\n");
    assert_says("nock cat --drop ctiy a.arrow", 2, "city");
    assert_says("nock cat --rename id a.arrow", 2, "OLD=NEW");
}

TEST(a_type_rounds_only_when_asked) {
    write_table("b", "x: float64", NOCK_CELLS(nock_cell_float(1.75)));
    assert_says("nock cat --type x=int8 b", 1, "--round");
    assert_prints("nock cat --type x=int8 --round b", "{\"x\":2}\n");
}

TEST(inputs_meet_in_their_common_types_and_with_unify_in_all_their_columns) {
    write_table("b", "x: int8", NOCK_CELLS(INT(1)));
    write_table("c", "x: int16", NOCK_CELLS(INT(300)));
    write_table("d", "y: int8, x: int8", NOCK_CELLS(INT(5), INT(2)));
    assert_prints("nock head b c; nock schema b c", "{\"x\":1}\n{\"x\":300}\nx: int16\n");
    assert_says("nock convert b d e", 1, "--unify");
    assert_prints("nock cat --unify b d", "{\"x\":1,\"y\":null}\n{\"x\":2,\"y\":5}\n");
    assert_prints("nock count --unify --where 'y is null' b d | xargs", "1 b 0 d 1 total\n");
}

TEST(unscaled_integers_of_different_scales_are_neither_joined_nor_compared) {
    nock_cell two = nock_cell_decimal("2");
    write_table("b", "x: decimal32(5, 2), n: list<struct<p: decimal32(5, 1), q: decimal32(5, 2)>>",
                NOCK_CELLS(two, NOCK_CELLS(NOCK_CELLS(two, two))));
    write_table("c", "n: list<struct<q: decimal64(9, 2), p: decimal32(5, 1)>>, x: decimal32(6, 3)",
                NOCK_CELLS(NOCK_CELLS(NOCK_CELLS(two, two)), two));
    write_table("d", "x: int64, n: list<struct<p: decimal32(5, 1), q: int32>>",
                NOCK_CELLS(INT(2), NOCK_CELLS(NOCK_CELLS(two, INT(2)))));
    assert_says("nock cat --type x=int64 b c", 1, "2 in b and 3 in c");
    assert_has(ran.err, "column x");
    assert_says("cat c | nock cat --type x=int64 b -", 1, "3 in standard input");
    assert_says("nock cat --type x=int64 -c n --where 'x > 0' d b", 1, "0 in d and 2 in b");
    assert_says("nock cat --type n=int64 b c d", 1, "2 in b and 0 in d");
    assert_prints("nock cat --type n=int64 -c n b c | uniq", "{\"n\":[{\"p\":20,\"q\":200}]}\n");
    assert_says("cat c | nock diff --type x=int64 b -", 2, "2 in b and 3 in standard input");
    assert_says("nock diff --type n=int64 d b", 2, "column n");
    assert_prints("nock diff --ignore-types --type x=int64 --type n=int64 --drop x b c", "");
}

TEST(a_position_means_the_column_of_the_first_input) {
    write_table("b", "a: int8, s: struct<f: int8, g: int8>",
                NOCK_CELLS(INT(1), NOCK_CELLS(INT(3), INT(5))));
    write_table("c", "s: struct<g: int8, f: int8>, a: int8",
                NOCK_CELLS(NOCK_CELLS(INT(6), INT(4)), INT(2)));
    assert_prints("nock cat -c '#0' --unify --where 'a > 0' b c", "{\"a\":1}\n{\"a\":2}\n");
    assert_prints("nock cat -c '#1.#0' b c", "{\"s.f\":3}\n{\"s.f\":4}\n");
    assert_prints("nock cat --type '#0=utf8' --drop '#1' b c", "{\"a\":\"1\"}\n{\"a\":\"2\"}\n");
    write_table("d", "a: int8, a: int8", NOCK_CELLS(INT(7), INT(8)));
    assert_prints("nock cat -c '#1' --unify d d", "{\"a\":8}\n{\"a\":8}\n");
    assert_says("nock cat -c '#1' --unify d b", 1, "cannot be found here by its name");
}

TEST(inputs_need_not_agree_on_dropped_columns) {
    write_table("b", "id: int8, x: int8", NOCK_CELLS(INT(1), INT(1)));
    write_table("c", "x: utf8, id: int8, y: int8",
                NOCK_CELLS(nock_cell_string("a"), INT(2), INT(3)));
    assert_prints("nock cat --drop x,y b c", "{\"id\":1}\n{\"id\":2}\n");
    assert_prints("nock cat --unify --drop x,id --where 'id = 2' b c", "{\"y\":3}\n");
    assert_prints("nock cat --drop x,y,id b c", "{}\n{}\n");
    assert_says("nock cat --drop x b c", 1, "--unify");
    assert_says("nock cat --drop x,y,idd b c", 2, "idd");
}

TEST(a_folder_stands_for_its_data_files) {
    assert_prints(FOLDER "nock count d; nock count --where 'id = 1' d; nock tail -3 d" IDS,
                  "27\n2\n24 0 1 ");
    assert_prints("nock head -2 --rows -3: d" IDS "; nock schema -c id d | head -n 1",
                  "24 0 id: int64 not null\n");
    assert_prints("nock convert d all; nock diff d all; nock validate d | tail -n 1",
                  "2 files: 2 ok, 0 failed\n");
    assert_prints("nock stats -c id --where 'id > 0' --to csv d | cut -d, -f1-5",
                  "column,type,nulls,min,max\nid,int64,0,1,24\n");
    assert_says("nock tail --follow d", 2, "one file");
    assert_says("mkdir empty; nock validate empty a.arrow", 1, "empty");
    assert_has(ran.out, "1 ok, 1 failed");
}

TEST(an_output_in_an_input_folder_is_never_read_back) {
    assert_prints(FOLDER "nock convert d d/all.arrow; nock count d/all.arrow", "27\n");
    assert_says("nock convert d d/all.arrow", 2, "--force");
    assert_says("nock convert --force d ./d/all.arrow", 0, "not read");
    assert_says("nock convert --append d d/all.arrow", 2, "lies in an input folder");
    assert_prints("nock count d/all.arrow; nock convert d - > d/all.arrow; nock count d/all.arrow",
                  "27\n27\n");
}

TEST(text_takes_the_stored_types_that_its_own_do_not_meet) {
    assert_prints(
        "echo '{\"n\": 1, \"code\": \"a\", \"s\": {\"l\": [0.5]}, \"at\": 0}' > b.jsonl; "
        "nock convert -c n,code,s --type 's=struct<l: list<decimal32(4, 2)>>' b.jsonl b.parquet; "
        "echo '{\"n\": 1.5, \"code\": 7, \"s\": {\"l\": [19.99], \"m\": 2}}' > c.jsonl; "
        "nock cat --unify c.jsonl b.parquet",
        "{\"n\":1.5,\"code\":\"7\",\"s\":{\"l\":[19.99],\"m\":2}}\n"
        "{\"n\":1.0,\"code\":\"a\",\"s\":{\"l\":[0.50],\"m\":null}}\n");
    assert_prints("printf 'id,city,fare\\n,1.50,2.5\\n' > b.csv; nock tail -1 a.arrow b.csv",
                  "{\"id\":null,\"city\":\"1.50\",\"fare\":2.50}\n");
    assert_says("printf 'id,city,fare\\n1,a,2.555\\n' > b.csv; nock cat a.arrow b.csv", 1,
                "b.csv: line 2, column fare: 2.555 does not fit");
    assert_says("printf 'at\\n2024-01-01 10:00:00\\n' > b.csv; "
                "nock convert --type 'at=timestamp[s, Europe/Oslo]' b.csv b; nock cat b b.csv",
                1, "no type holds all values");
}

TEST(a_code_becomes_a_stored_number_only_on_request) {
    assert_prints("printf 'n,m\\n1,2\\n' > b.csv; nock convert b.csv b.arrow; "
                  "printf 'n,m\\nNA,\\n' > c.csv; nock tail -1 b.arrow c.csv",
                  "{\"n\":null,\"m\":null}\n");
    assert_says("printf 'n,m\\n007,3\\n' > c.csv; nock convert --append c.csv b.arrow", 1,
                "line 2, column n: cannot read \"007\" as int64, which another input has, without "
                "changing it; give --type");
    assert_prints("nock tail -1 --type n=int64 b.arrow c.csv", "{\"n\":7,\"m\":3}\n");
    assert_prints("printf 'n,m\\n007,NA\\n' > c.csv; nock tail -1 --type n=int64 b.arrow c.csv",
                  "{\"n\":7,\"m\":null}\n");
    assert_says("echo '{\"n\": 1, \"m\": \"+47555\"}' > c.jsonl; nock cat b.arrow c.jsonl", 1,
                "without changing it; give --type");
}

TEST(a_refused_append_says_how_to_widen_the_output) {
    write_table("b", "n: int8, m: null", NOCK_CELLS(nock_cell_int(1), nock_cell_null()));
    write_table("c", "n: int64, m: null", NOCK_CELLS(nock_cell_int(999), nock_cell_null()));
    write_table("d", "n: int8, m: int8", NOCK_CELLS(nock_cell_int(1), nock_cell_int(1)));
    assert_says("nock convert --append c b", 1, "an append keeps the types of b");
    assert_says("nock convert --append d b", 1, "a column of the null type");
    assert_has(ran.err, "an append keeps the types of b");
    assert_prints("nock convert b c d e; nock count e", "3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(a_condition_comes_after_the_row_range_and_before_head_tail_and_count),
        in_folder(columns_are_dropped_renamed_and_chosen_by_path_or_position),
        in_folder(a_type_rounds_only_when_asked),
        in_folder(inputs_meet_in_their_common_types_and_with_unify_in_all_their_columns),
        in_folder(unscaled_integers_of_different_scales_are_neither_joined_nor_compared),
        in_folder(text_takes_the_stored_types_that_its_own_do_not_meet),
        in_folder(a_code_becomes_a_stored_number_only_on_request),
        in_folder(a_refused_append_says_how_to_widen_the_output),
        in_folder(a_position_means_the_column_of_the_first_input),
        in_folder(inputs_need_not_agree_on_dropped_columns),
        in_folder(a_folder_stands_for_its_data_files),
        in_folder(an_output_in_an_input_folder_is_never_read_back),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
