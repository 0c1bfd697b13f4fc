/* The commands that look at files. */
#include "cli/shell.h"

TEST(rows_in_a_pipe_are_json_lines) {
    assert_prints("nock head -n 2 a.arrow", "{\"id\":0,\"city\":\"Oslo\",\"fare\":12.50}\n"
                                            "{\"id\":1,\"city\":\"東京\",\"fare\":null}\n");
    assert_prints("nock head a.arrow | wc -l; nock cat a.arrow a.arrows | wc -l", "10\n50\n");
}

TEST(head_and_tail_agree_on_files_streams_and_pipes) {
    assert_prints("for f in a.arrow a.arrows; do nock tail -n 7 $f" IDS
                  "; cat $f | nock tail -n 7 -" IDS "; done",
                  "18 19 20 21 22 23 24 18 19 20 21 22 23 24 "
                  "18 19 20 21 22 23 24 18 19 20 21 22 23 24 ");
    assert_prints("cat a.arrows | nock head -n 2 -" IDS, "0 1 ");
    assert_prints("nock head -n 0 a.arrow; nock tail -n 0 a.arrow; cat a.arrows | nock tail -n0 -",
                  "");
    assert_prints("nock tail -n 99 a.arrow | wc -l; nock head -n 99 a.arrow | wc -l", "25\n25\n");
}

TEST(a_row_range_counts_over_all_inputs_and_from_either_end) {
    assert_prints("nock cat --rows 9:11 a.arrow" IDS, "9 10 ");
    assert_prints("nock head -n 2 --rows -5: a.arrow" IDS, "20 21 ");
    assert_prints("nock tail -n 2 --rows :-5 a.arrow" IDS, "18 19 ");
    assert_prints("nock cat --rows 49:52 a.arrow a.arrows a.arrow" IDS, "24 0 1 ");
    assert_prints("nock cat --rows -26:-24 a.arrow a.arrows" IDS, "24 0 ");
    assert_prints("cat a.arrows | nock cat --rows 23:26 - a.arrow" IDS, "23 24 0 ");
    assert_prints("cat a.arrows | nock cat --rows 27:29 - a.arrow" IDS, "2 3 ");
    assert_prints("cat a.arrows | nock cat --rows -2: - | wc -l", "2\n");
}

TEST(columns_and_types_can_be_chosen) {
    assert_prints("nock head -n1 --columns 'fare, id' --type fare=FLOAT64 a.arrow",
                  "{\"fare\":12.5,\"id\":0}\n");
    assert_says("nock head --simple a.arrow", 2, "float64");
    assert_says("nock head --columns ctiy a.arrow", 2, "city");
}

TEST(csv_counts_the_formulas_that_it_guards) {
    assert_says("nock cat --to CSV a.arrow", 0, "8 fields");
    assert_has(ran.out, "\"'=Lima");
    assert_prints("nock cat --to csv --verbatim -c city --rows 2:3 a.arrow",
                  "city\r\n\"=Lima\x1b\"\r\n");
}

TEST(rows_before_a_fault_are_shown_and_then_the_error) {
    assert_says("head -c -40 a.arrows | nock cat -c id -", 1, "truncated");
    assert_has(ran.out, "{\"id\":19}\n");
}

TEST(a_terminal_gets_a_table_that_fits_in_colour_unless_that_is_off) {
    assert_int_equal(run_on_terminal("nock head a.arrow", 80), 0);
    assert_has(ran.out, "\x1b[1mcity");
    assert_int_equal(run_on_terminal("NO_COLOR=1 nock head a.arrow", 30), 0);
    assert_has(ran.out, "3 columns (2 shown)");
    assert_null(strchr(ran.out, '\x1b'));
}

TEST(no_command_sends_a_control_character_from_a_file_to_the_terminal) {
    assert_int_equal(run_on_terminal("export NO_COLOR=1; f=$(printf 'b\\033'); cp a.arrow $f; "
                                     "nock convert --rows 1: --metadata k=$f $f c; exec 2>&1; "
                                     "for c in cat 'cat --to record' 'cat --to tsv' "
                                     "'cat --to csv' 'cat --to jsonl' schema info stats "
                                     "'schema --json' 'count x$f' 'validate x$f' $f \"cat --$f\" "
                                     "'diff --with-metadata c'; do eval nock $c $f; done; "
                                     "nock convert --to csv $f /dev/stderr",
                                     80),
                     0);
    assert_has(ran.out, "=Lima\\x1b");
    assert_null(strchr(ran.out, '\x1b'));
}

TEST(schema_shows_types_and_metadata) {
    assert_prints(
        "nock schema a.arrow",
        "id: int64 not null\ncity: dictionary<int8, utf8>\nfare: decimal64(9, 2)\n\n"
        "schema metadata\n  origin = test\\x1b\n\nfooter metadata\n  origin = test\\x1b\n");
    run("nock schema --simple a.arrow");
    assert_has(ran.out, "fare: undeclared");
    run("nock schema --type fare=float64 a.arrow");
    assert_has(ran.out, "fare: float64 ← decimal64(9, 2)\n");
    assert_prints(
        "nock schema --json -c id a.arrows",
        "{\"fields\":[{\"name\":\"id\",\"type\":\"int64\",\"nullable\":false,\"metadata\":[]}],"
        "\"metadata\":[{\"key\":\"origin\",\"value\":\"test\\u001b\"}]}\n");
}

TEST(info_gives_totals_columns_and_messages) {
    assert_int_equal(run("nock info --batches a.arrow"), 0);
    assert_has(ran.out, "file, metadata V5");
    assert_has(ran.out, "3, of up to 10 rows");
    assert_has(ran.out, "\ndictionary 0 ");
    assert_has(ran.out, "█");
    assert_int_equal(run("cat a.arrows | nock info --json --batches -"), 0);
    assert_has(ran.out, "{\"messages\":[{\"kind\":\"dictionary\",\"id\":0,\"rows\":3,");
    assert_has(
        ran.out,
        "}],\"file_type\":\"arrow\",\"properties\":{},\"framing\":\"stream\",\"version\":5,");
    assert_has(ran.out, "\"rows\":25,\"batches\":3,");
    assert_has(ran.out, "\"type\":\"decimal64(9, 2)\",\"nulls\":5,");
}

TEST(count_and_validate_go_on_past_a_bad_file) {
    assert_prints("nock count a.arrow", "25\n");
    assert_says("nock count a.arrow missing a.arrows", 1, "missing");
    assert_has(ran.out, "25 a.arrows\n          50 total\n");
    assert_says("head -c 900 a.arrow > cut; nock validate cut a.arrow", 1, "recover");
    assert_string_equal(ran.out, "a.arrow: ok, 25 rows in 3 batches\n2 files: 1 ok, 1 failed\n");
}

TEST(only_strict_validation_minds_a_missing_end_marker) {
    assert_int_equal(run("head -c -8 a.arrows > open; nock validate open"), 0);
    assert_says("nock validate --strict open", 1, "end marker");
}

TEST(every_reading_command_can_drop_metadata_on_which_glued_streams_disagree) {
    assert_says(
        "for n in 1 2; do nock convert --metadata "
        "\"huggingface={\\\"info\\\":{\\\"features\\\":$n}}\" a.arrow -; done > b; nock count b",
        1, "huggingface");
    assert_prints("for c in count validate; do nock $c --drop-metadata huggingface b; done",
                  "50\nb: ok, 50 rows in 2 batches\n");
}

TEST(a_glued_stream_is_read_on_unless_it_differs_or_is_not_wanted) {
    assert_prints("(cat a.arrows; sleep 0.4; cat a.arrows) | nock count --wait -", "50\n");
    assert_says("cp a.arrows two; nock convert -c id a.arrow - >> two; nock cat two", 1,
                "--first-stream");
    assert_prints("nock count --first-stream two", "25\n");
}

TEST(work_of_over_a_second_shows_a_bar_on_a_terminal_and_clears_it) {
    assert_int_equal(run_on_terminal("(head -c -8 a.arrows; sleep 1.6) | nock count - 2>&1", 80),
                     0);
    assert_has(ran.out, "░");
    assert_has(ran.out, "\r\x1b[K25\r\n");
}

static void expect_line(FILE *output, const char *expected) {
    char line[100] = "";
    assert_non_null(fgets(line, sizeof line, output));
    assert_string_equal(line, expected);
}

static void follow_recording(const char *path, const char *command) {
    nock_error err = {0};
    nock_rows *rows = open_trips(path, (nock_write_options){.record = true}, &err);
    add_trips(rows, 0, 5, &err);
    assert_true(nock_rows_flush(rows, &err));
    int ends;
    pid_t child = start_piped(command, &ends);
    FILE *output = fdopen(dup(ends), "r");
    expect_line(output, "{\"id\":4}\n");
    add_trips(rows, 5, 7, &err);
    assert_true(nock_rows_flush(rows, &err));
    expect_line(output, "{\"id\":5}\n");
    expect_line(output, "{\"id\":6}\n");
    fclose(output);
    close(ends); /* the command ends when it has no reader */
    assert_int_equal(finish(child, -1), 0);
    nock_rows_close(rows, &err);
    assert_ok(err);
}

TEST(tail_follows_a_recording_as_it_is_flushed) {
    follow_recording("r.arrow", "exec nock tail -n 1 -c id --follow r.arrow");
    follow_recording("r.arrows", "exec nock tail -n 1 -c id --follow r.arrows");
    follow_recording("s.arrows", "exec nock tail -1 -c id --where 'id != 2' --follow s.arrows");
}

TEST(a_bare_number_is_the_count_of_head_and_tail) {
    assert_prints("nock head -3 a.arrow" IDS "; nock tail a.arrow -2" IDS, "0 1 2 23 24 ");
    assert_prints("nock head -12 a.arrow | wc -l; nock tail -0 a.arrow", "12\n");
    assert_says("nock head -3x a.arrow", 2, "'3x' is not a whole number");
    assert_says("nock cat -3 a.arrow", 2, "unknown option -3");
}

TEST(tsv_and_its_options_are_refused_where_they_would_do_nothing) {
    assert_prints("nock head -2 --to tsv --no-header --null NA --line-end crlf a.arrow",
                  "0\tOslo\t12.50\r\n1\t東京\tNA\r\n");
    assert_prints("nock convert --rows :1 a.arrow b.tsv; cat b.tsv",
                  "id\tcity\tfare\n0\tOslo\t12.50\n");
    assert_says("nock head --null NA a.arrow", 2, "--null is for CSV and TSV");
    assert_says("nock convert --line-end lf a.arrow b", 2, "--line-end is for");
}

TEST(a_terminal_gets_wide_structs_as_a_tree_and_short_extension_metadata) {
#define NESTED                                                                                     \
    "s: list<struct<\"a, <b\": int8, inner: struct<first: timestamp[us, UTC], second: utf8>, z: "  \
    "struct<x: int8>>> not null"
#define EXTENDED "e: extension<my.type, int8, \"0123456789 0123456789 0123456789\">"
    write_table("b", NESTED ", " EXTENDED, NOCK_CELLS(nock_cell_group(NULL, 0), nock_cell_int(1)));
    assert_int_equal(run_on_terminal("NO_COLOR=1 nock schema b", 50), 0);
    assert_string_equal(ran.out, "s: list<struct> not null\r\n"
                                 "  ├─ \"a, <b\": int8\r\n"
                                 "  ├─ inner:   struct\r\n"
                                 "  │  ├─ first:  timestamp[us, UTC]\r\n"
                                 "  │  └─ second: utf8\r\n"
                                 "  └─ z:       struct<x: int8>\r\n"
                                 "e: extension<my.type, int8, \"0123456789 0123456…\">\r\n");
    assert_int_equal(run_on_terminal("NO_COLOR=1 nock schema b", 200), 0);
    assert_string_equal(ran.out, NESTED "\r\n" EXTENDED "\r\n");
    assert_prints("COLUMNS=50 nock schema b", NESTED "\n" EXTENDED "\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(rows_in_a_pipe_are_json_lines),
        in_folder(head_and_tail_agree_on_files_streams_and_pipes),
        in_folder(a_row_range_counts_over_all_inputs_and_from_either_end),
        in_folder(columns_and_types_can_be_chosen),
        in_folder(csv_counts_the_formulas_that_it_guards),
        in_folder(rows_before_a_fault_are_shown_and_then_the_error),
        in_folder(a_terminal_gets_a_table_that_fits_in_colour_unless_that_is_off),
        in_folder(no_command_sends_a_control_character_from_a_file_to_the_terminal),
        in_folder(schema_shows_types_and_metadata),
        in_folder(info_gives_totals_columns_and_messages),
        in_folder(count_and_validate_go_on_past_a_bad_file),
        in_folder(only_strict_validation_minds_a_missing_end_marker),
        in_folder(every_reading_command_can_drop_metadata_on_which_glued_streams_disagree),
        in_folder(a_glued_stream_is_read_on_unless_it_differs_or_is_not_wanted),
        in_folder(work_of_over_a_second_shows_a_bar_on_a_terminal_and_clears_it),
        in_folder(tail_follows_a_recording_as_it_is_flushed),
        in_folder(a_bare_number_is_the_count_of_head_and_tail),
        in_folder(tsv_and_its_options_are_refused_where_they_would_do_nothing),
        in_folder(a_terminal_gets_wide_structs_as_a_tree_and_short_extension_metadata),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
