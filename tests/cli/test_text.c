/* CSV, JSON and Parquet through the command. */
#include "cli/shell.h"

#define TYPES " | tr '\\n' ' '"

TEST(the_suffix_decides_in_any_case_and_a_pipe_needs_from) {
    assert_prints("printf 'a,b\\n1,x\\n' > T.CSV; nock cat T.CSV", "{\"a\":1,\"b\":\"x\"}\n");
    assert_prints("gzip -c T.CSV > t.csv.GZ; nock count t.csv.GZ", "1\n");
    assert_prints("cat t.csv.GZ | nock cat --from csv -", "{\"a\":1,\"b\":\"x\"}\n");
    assert_says("nock cat - < T.CSV", 1, "--from");
    assert_says("nock cat --from arrow T.CSV", 1, "not Arrow");
    assert_says("echo '<html>' > p.parquet; nock cat p.parquet", 1,
                "not a parquet file; it looks like HTML");
    assert_says(": > e.parquet; nock cat e.parquet", 1, "empty, which no parquet file is");
    assert_says("nock convert --keep-batches a.arrow k.parquet", 2, "row group size");
    assert_says("nock cat --from table T.CSV", 2, "only written");
}

TEST(content_outweighs_a_suffix_but_a_header_is_no_magic) {
    assert_prints("cp a.arrow a.csv; nock count a.csv", "25\n");
    assert_prints("printf 'PAR1,PAR2\\n1,2\\n' > p.csv; nock cat p.csv",
                  "{\"PAR1\":1,\"PAR2\":2}\n");
    assert_says("printf 'PK\\003\\004zipped' > z.csv; nock cat z.csv", 1, "zip archive");
    assert_says("echo 'version https://git-lfs.github.com/spec/v1' > l.csv; nock cat l.csv", 1,
                "Git LFS");
}

TEST(an_encoding_is_named_and_never_guessed) {
    assert_says("printf 'a\\ncaf\\351\\n' > l.csv; nock cat l.csv", 1, "--encoding");
    assert_prints("nock cat --encoding latin1 l.csv", "{\"a\":\"café\"}\n");
}

TEST(several_files_get_types_that_fit_them_all) {
    run("mkdir d; printf 'zip,n,e\\n1234,1,\\n' > d/1.csv; echo notes > d/README.md;"
        "printf 'n\\tzip\\te\\n2.5\\t007\\t2024-01-31\\n' > d/2.tsv");
    assert_prints("nock schema d" TYPES, "zip: utf8 n: float64 e: date32 ");
    assert_prints("nock cat -c '#0',n d",
                  "{\"zip\":\"1234\",\"n\":1.0}\n{\"zip\":\"007\",\"n\":2.5}\n");
    assert_prints("nock count --where 'n > 2' d", "1\n");
    run("echo '{\"a\":1}' > 1.jsonl; echo '{\"b\":true,\"a\":0.5}' > 2.jsonl");
    assert_prints("nock cat 1.jsonl 2.jsonl", "{\"a\":1.0,\"b\":null}\n{\"a\":0.5,\"b\":true}\n");
    assert_prints("nock cat -c b 1.jsonl 2.jsonl", "{\"b\":null}\n{\"b\":true}\n");
    assert_says("nock cat -c c 1.jsonl 2.jsonl", 2, "no column");
}

TEST(appended_text_is_parsed_as_the_types_of_its_target) {
    run("printf 'zip,p\\n007,1.5\\n' > 1.csv; printf 'zip,p\\n123,2\\n' > 2.csv;"
        "printf 'zip,p\\n4,\\n' > 3.csv");
    assert_prints("for i in 1 2 3; do nock convert --append $i.csv all.arrow; done;"
                  "nock cat all.arrow",
                  "{\"zip\":\"007\",\"p\":1.5}\n{\"zip\":\"123\",\"p\":2.0}\n"
                  "{\"zip\":\"4\",\"p\":null}\n");
}

TEST(text_meets_the_types_of_the_column_that_it_is_renamed_to) {
    run("printf 'zip\\n007\\n' > 1.csv; printf 'code\\n123\\n' > 2.csv; nock convert 1.csv "
        "all.arrow");
    assert_prints("nock convert --append --rename code=zip 2.csv all.arrow; nock cat all.arrow",
                  "{\"zip\":\"007\"}\n{\"zip\":\"123\"}\n");
    run("nock convert --rows 1: all.arrow 2.arrow; nock diff --rename code=zip 2.csv 2.arrow");
    run("nock diff --rename zip=code 2.arrow 2.csv");
}

TEST(a_condition_counts_by_the_type_that_is_given) {
    run("printf 'zip,n\\n123,1\\n456,2\\n' > 1.csv");
    assert_prints("nock count --type zip=utf8 --where \"zip like '1%'\" 1.csv", "1\n");
}

TEST(utf16_without_a_mark_is_not_taken_for_an_early_stream) {
    run("printf 't\\000,\\000d\\000\\n\\0001\\000,\\0002\\000' > 1.csv");
    assert_prints("nock cat --encoding utf-16le 1.csv", "{\"t\":1,\"d\":2}\n");
}

TEST(a_notice_comes_once) {
    run("printf 'Report\\n\\na,b,c\\n1,2,3\\n4,5,6\\n' > t.csv");
    assert_prints("nock tail -1 t.csv 2>&1 >/dev/null | grep -c skip", "1\n");
    assert_prints("nock cat t.csv t.csv 2>&1 >/dev/null | grep -c skip", "2\n");
}

TEST(no_header_says_its_side_when_both_are_csv) {
    run("printf 'a,b\\n1,2\\n' > t.csv");
    assert_says("nock cat --to csv --no-header t.csv", 2, "--no-header=in");
    assert_prints("nock cat --to tsv --no-header=out t.csv", "1\t2\n");
    assert_prints("nock count --no-header t.csv", "2\n");
    assert_prints("nock cat --to tsv --null - --null 2 t.csv", "a\tb\n1\t-\n");
    run("echo '{\"a\":\"NA\",\"b\":null}' > t.jsonl");
    assert_prints("nock cat --null NA t.jsonl", "{\"a\":null,\"b\":null}\n");
    assert_prints("nock cat --to tsv --null NA t.jsonl", "a\tb\n\"NA\"\tNA\n");
}

TEST(a_schema_or_a_type_sees_the_text_itself) {
    run("printf 'a,b\\n1.50,2\\n' > t.csv");
    assert_prints("nock cat --type a=utf8 t.csv", "{\"a\":\"1.50\",\"b\":2}\n");
    assert_prints("nock schema --schema 'a: decimal32(4, 2), b: int8' t.csv" TYPES,
                  "a: decimal32(4, 2) b: int8 ");
}

TEST(info_shows_the_dialect_and_the_row_groups) {
    assert_int_equal(run("printf 'a;b\\n1;2\\n' > t.csv; nock info --json t.csv"), 0);
    assert_has(ran.out, "\"file_type\":\"csv\"");
    assert_has(ran.out, "\"delimiter\":");
    assert_prints("nock convert --row-group-rows 10 a.arrow a.parquet;"
                  "nock info --batches a.parquet | grep -c '^row group '",
                  "3\n");
}

TEST(in_place_parquet_stays_parquet_and_text_needs_force) {
    assert_prints(
        "nock convert --to parquet --compression none a.arrow p; nock convert --rows :5 p p;"
        "nock count --from parquet p; nock info p | grep -c 'compression *none'",
        "5\n1\n");
    assert_says("printf 'a\\n1.50\\n' > t.csv; nock convert t.csv t.csv", 2, "--force");
    assert_says("gzip t.csv; nock convert --force t.csv.gz t.csv.gz", 2, ".gz");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(the_suffix_decides_in_any_case_and_a_pipe_needs_from),
        in_folder(content_outweighs_a_suffix_but_a_header_is_no_magic),
        in_folder(an_encoding_is_named_and_never_guessed),
        in_folder(several_files_get_types_that_fit_them_all),
        in_folder(appended_text_is_parsed_as_the_types_of_its_target),
        in_folder(text_meets_the_types_of_the_column_that_it_is_renamed_to),
        in_folder(a_condition_counts_by_the_type_that_is_given),
        in_folder(utf16_without_a_mark_is_not_taken_for_an_early_stream),
        in_folder(a_notice_comes_once),
        in_folder(no_header_says_its_side_when_both_are_csv),
        in_folder(a_schema_or_a_type_sees_the_text_itself),
        in_folder(info_shows_the_dialect_and_the_row_groups),
        in_folder(in_place_parquet_stays_parquet_and_text_needs_force),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
