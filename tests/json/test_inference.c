/* The types that JSON is given, and that they change no value. */
#include "json/reading.h"

#define JSON_TEXT "extension<arrow.json, utf8>"

/* `values` are those of one key, with a line for each. They must be written back as `written`. */
static void assert_column(const char *values, const char *type, const char *written) {
    nock_error err = {0};
    char *texts[2], schema[200];
    for (int k = 0; k < 2; k++) {
        nock_vector text = {0};
        for (const char *at = q(k && written ? written : values); *at;) {
            int size = (int)strcspn(at, "\n");
            nock_vector_print(&text, &err, "{\"v\":%.*s}\n", size, at);
            at += size + (at[size] != '\0');
        }
        texts[k] = nock_vector_take_text(&text, &err);
    }
    (void)snprintf(schema, sizeof schema, "v: %s", type);
    assert_reads_with((nock_read_options){.file_type = "jsonl"}, texts[0], schema, texts[1]);
    nock_free(texts[0]);
    nock_free(texts[1]);
}

TEST(numbers_get_the_first_type_that_holds_them_all) {
    assert_column("1\nnull\n-9223372036854775808", "int64", NULL);
    assert_column("1\n2\n0.5", "float64", "1.0\n2.0\n0.5");
    assert_column("1.000\n1E3\n-0.0\n2.5e-7", "float64", "1.0\n1000.0\n-0.0\n2.5e-7");
    assert_column("-1\n18446744073709551615", "decimal128(38, 0)", NULL);
    assert_column("0.5\n9007199254740993", "decimal128(38, 1)", "0.5\n9007199254740993.0");
    assert_column("1e400\n1", JSON_TEXT, NULL);
    assert_column("1e5\n9007199254740993", JSON_TEXT, NULL);
}

TEST(floats_may_be_nan_and_infinite_as_python_and_nock_write_them) {
    assert_column("NaN\n-Infinity\nInfinity", "float64", "'NaN'\n'-Infinity'\n'Infinity'");
    assert_column("'NaN'\n1\n'-Infinity'", "float64", "'NaN'\n1.0\n'-Infinity'");
    assert_column("'NaN'\n'Infinity'", "utf8", NULL);
    assert_column("'NaN'\n1\n'x'", JSON_TEXT, NULL);
}

TEST(strings_are_dates_and_times_only_if_all_are) {
    assert_column("'2024-02-29'\nnull", "date32", NULL);
    assert_column("'2024-02-29'\n'2024-02-30'", "utf8", NULL);
    assert_column("'2024-02-29'\n''", "utf8", NULL);
    assert_column("'\\u0032024-02-29'\n'2024-03-01'", "date32", "'2024-02-29'\n'2024-03-01'");
    assert_column("'12:30:00'\n'23:59:59.5'", "time32[ms]", "'12:30:00.000'\n'23:59:59.500'");
    assert_column("'2024-02-29T12:00:00+01:00'", "timestamp[s, UTC]", "'2024-02-29T11:00:00Z'");
    assert_column("'2024-02-29T12:00:00Z'\n'2024-02-29T12:00:00'", "utf8", NULL);
    assert_column("'007'\n'1'\n'true'\n'null'\n'NA'", "utf8", NULL);
    assert_column("'1'\n'2'", "utf8", NULL);
}

TEST(dates_may_be_spelled_as_in_csv) {
    static const char *const spellings[] = {
        "'2024/02/01'\n'2024/01/31'", "'01.02.2024'\n'31.01.2024'", "'1 Feb 2024'\n'31 Jan 2024'",
        "'01/02/2024'\n'31/01/2024'", "'2\\/1\\/2024'\n'1\\/31\\/2024'"};
    for (int64_t i = 0; i < COUNT(spellings); i++)
        assert_column(spellings[i], "date32", "'2024-02-01'\n'2024-01-31'");
    assert_column("'01/02/2024'", "utf8", NULL);
    assert_notice(q("{'d':'01/02/2024'}"), "--date-format");
    assert_column("'1.2.3'\n'10.11.12'", "utf8", NULL);
}

TEST(values_that_are_given_as_nulls_are_null_at_any_depth) {
    nock_read_options options = {
        .text = &(nock_text_input_options){.nulls = (const char *const[]){"N/A", "", "-99", NULL}}};
    assert_reads_with(
        options,
        q("{'n':1,'s':{'d':['2024-01-31','']},'t':'NA'}\n{'n':'N\\/A','s': '' ,'t':-99}\n"),
        "n: int64, s: struct<d: list<date32>>, t: utf8",
        q("{'n':1,'s':{'d':['2024-01-31',null]},'t':'NA'}\n{'n':null,'s':null,'t':null}\n"));
    assert_refused_with(options, q("{'n':}"), NOCK_MALFORMED_TEXT, "expected a value");
    assert_refused_with(options, q("{'n':'N/A'x}"), NOCK_MALFORMED_TEXT, "expected ','");
    options.types = (const nock_type_choice[]){{"m", "map<utf8, int8>"}, {0}};
    assert_reads_with(options, q("{'m':{'':-99}}\n{'m':''}"), NULL,
                      q("{'m':[{'key':'','value':null}]}\n{'m':null}\n"));
}

TEST(escapes_become_characters) {
    assert_column("'\\u00e9\\/\\ud83d\\ude00'\n'\\\\'\n'\\\\\\''\n'\\u0000\\n'", "utf8",
                  "'\xC3\xA9/\xF0\x9F\x98\x80'\n'\\\\'\n'\\\\\\''\n'\\u0000\\n'");
    assert_reads(q("{'a\\'b':1,'':2,'\\u00e9':3}\n{'\xC3\xA9':4}"), NULL,
                 q("{'a\\'b':1,'':2,'\xC3\xA9':3}\n{'a\\'b':null,'':null,'\xC3\xA9':4}\n"));
}

TEST(keys_may_come_in_any_order_be_missing_or_come_late) {
    assert_reads(
        q("{'b':1,'s':{'x':1}}\n{'s':{'y':[true],'x':2},'b':2}\n{}\n{'s':{},'late':[{},{'z':'z'},"
          "null]}\n"),
        "b: int64, s: struct<x: int64, y: list<bool>>, late: list<struct<z: utf8>>",
        q("{'b':1,'s':{'x':1,'y':null},'late':null}\n{'b':2,'s':{'x':2,'y':[true]},'late':null}\n"
          "{'b':null,'s':null,'late':null}\n"
          "{'b':null,'s':{'x':null,'y':null},'late':[{'z':null},{'z':'z'},null]}\n"));
    const char *long_keys = q("{'a key that is longer than a label can be: 1':1,'a key that is "
                              "longer than a label can be: 2':2}\n"
                              "{'a key that is longer than a label can be: 1':3,'a key that is "
                              "longer than a label can be: 2':4}\n");
    assert_reads(long_keys, NULL, long_keys);
}

TEST(keys_that_are_missing_for_long_are_null_in_just_those_rows) {
    static const int gaps[] = {0, 31, 32, 1, 63, 64, 65, 0, 0, 200, 5, 33};
    const char *full = q("{'b':true,'n':1,'t':'x','e':'\\n','z':null,'s':{'l':[0.5]}}\n");
    const char *empty = q("{'b':null,'n':null,'t':null,'e':null,'z':null,'s':null}\n");
    nock_error err = {0};
    nock_vector text = {0}, rows = {0};
    for (int64_t i = 0; i < COUNT(gaps); i++)
        for (int k = 0; k <= gaps[i]; k++) {
            nock_vector_print(&text, &err, "%s", k ? "{}\n" : full);
            nock_vector_print(&rows, &err, "%s", k ? empty : full);
        }
    char *given = nock_vector_take_text(&text, &err),
         *expected = nock_vector_take_text(&rows, &err);
    assert_reads(given, NULL, expected);
    nock_free(given);
    nock_free(expected);
}

TEST(places_without_values_have_the_null_type) {
    assert_column("null", "null", NULL);
    assert_column("[]\nnull\n[null]", "list<null>", NULL);
    assert_column("{}\nnull", "struct<>", NULL);
}

TEST(mixed_kinds_are_kept_as_json_and_written_back_as_they_were) {
    assert_column("1\n'1'\ntrue\nnull\n[1,'a b']\n{'k':1,'k':2}", JSON_TEXT, NULL);
    assert_column("{ 'a' : [ 1 , ' ' ] }\n1.50", JSON_TEXT, "{'a':[1,' ']}\n1.50");
    assert_column("[1,'a']\n[]", "list<" JSON_TEXT ">", NULL);
    assert_notice(
        q("{'s':[{'n':1}]}\n{'s':[{'n':2}]}\n\n{'s':[{'n':'n/a'}]}"),
        "column s[].n is kept as JSON text, because a string on line 4 stands among 2 numbers");
}

static char *rows_with_keys(int rows, int each, int distinct) {
    nock_error err = {0};
    nock_vector text = {0};
    for (int row = 0; row < rows; row++) {
        nock_vector_print(&text, &err, "{\"m\":{");
        for (int k = 0; k < each; k++)
            nock_vector_print(&text, &err, "%s\"k%d\":1", k ? "," : "",
                              (row * each + k) % distinct);
        nock_vector_print(&text, &err, "}}\n");
    }
    return nock_vector_take_text(&text, &err);
}

TEST(objects_whose_keys_hardly_repeat_are_kept_as_json) {
    static const struct {
        int rows, each, distinct;
        bool is_struct;
    } cases[] = {{20, 1, 20, true},       {40, 1, 40, false},   {200, 1, 40, true},
                 {2, 300, 300, true},     {900, 1, 300, false}, {50, 100, 300, true},
                 {2, 10001, 10001, false}};
    for (int64_t i = 0; i < COUNT(cases); i++) {
        char *text = rows_with_keys(cases[i].rows, cases[i].each, cases[i].distinct);
        outcome result;
        read_in_blocks(&result, text, (nock_read_options){0}, 100);
        assert_ok(result.err);
        assert_int_equal(strncmp(result.schema, "m: struct<", 10) == 0, cases[i].is_struct);
        if (!cases[i].is_struct) assert_reads(text, "m: " JSON_TEXT, text);
        free_outcome(&result);
        nock_free(text);
    }
}

TEST(a_row_behind_the_sample_that_does_not_fit_is_an_error) {
    static const char *const cases[][2] = {
        {"{'n':1}\n{'n':1.5}", "line 2, column n: "},
        {"{'n':1}\n{'n':'1'}", "cannot read a string as int64"},
        {"{'n':0.5}\n{'n':'1'}", "cannot read a string as float64"},
        {"{'n':0.5}\n{'n':9007199254740993}", "--type"},
        {"{'n':true}\n{'n':1}", "cannot read a number as bool"},
        {"{'n':'a'}\n{'n':1}", "cannot read a number as utf8"},
        {"{'n':'a'}\n{'n':[]}", "cannot read an array as utf8"},
        {"{'n':null}\n{'n':1}", "--type"},
        {"{'n':[]}\n{'n':[1]}", "line 2, column n[]: "},
        {"{'n':'2024-01-01T00:00:00'}\n{'n':'2024-01-01T00:00:00+01:00'}", "--type"},
        {"{'n':{'a':1}}\n{'n':2}", "cannot read a number as struct"}};
    nock_read_options sample = {.text = &(nock_text_input_options){.sample_rows = 1}};
    for (int64_t i = 0; i < COUNT(cases); i++)
        assert_refused_with(sample, q(cases[i][0]), NOCK_VALUE_DOES_NOT_FIT, cases[i][1]);
    assert_refused_with(sample, q("{'n':{'a':1}}\n{'n':{'b':1}}"), NOCK_SCHEMA_DIFFERS,
                        "line 2, column 7: the key \"b\" of n is not in the first rows");
    assert_reads_with(sample, q("{'n':0.5}\n{'n':'NaN'}\n{'n':3}"), "n: float64", NULL);
    sample.rows = &(nock_row_range){0, 1};
    assert_reads_with(sample, q("{'n':1}\n{'n':'x\n"), "n: int64", q("{'n':1}\n"));
}

TEST(columns_that_are_not_selected_are_passed_over) {
    nock_read_options options = {.columns = (const char *const[]){"c", "a", NULL}};
    assert_reads_with(options, q("{'a':1,'b':{'x':[1,'}']},'c':'x'}\n{'b':null,'c':'y'}\n"),
                      "c: utf8, a: int64", q("{'c':'x','a':1}\n{'c':'y','a':null}\n"));
}

static void read_a_little_of_everything(void *context, nock_error *err) {
    outcome result;
    nock_text_block_size_for_tests = 100;
    read_source(&result, source_of(nock_string(context)), (nock_read_options){.threads = 1});
    nock_text_block_size_for_tests = 0;
    if (result.err.code != NOCK_INVALID) *err = result.err;
    free_outcome(&result);
}

TEST(every_allocation_may_fail) {
    fail_each_allocation(read_a_little_of_everything,
                         (void *)q("[{'a':1,'b':[{'c':'\\n'},null],'m':1,'d':'\\u0032024-01-01','e'"
                                   ":1,'f':1,'g':1,'h':1,'\\u0069':1},"
                                   "{'b':null,'m':{'k':[]}}]"));
    fail_each_allocation(read_a_little_of_everything, (void *)q("{'a':'x'}\n{'a':'x' 'y'}"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_get_the_first_type_that_holds_them_all),
        cmocka_unit_test(floats_may_be_nan_and_infinite_as_python_and_nock_write_them),
        cmocka_unit_test(strings_are_dates_and_times_only_if_all_are),
        cmocka_unit_test(dates_may_be_spelled_as_in_csv),
        cmocka_unit_test(values_that_are_given_as_nulls_are_null_at_any_depth),
        cmocka_unit_test(escapes_become_characters),
        cmocka_unit_test(keys_may_come_in_any_order_be_missing_or_come_late),
        cmocka_unit_test(keys_that_are_missing_for_long_are_null_in_just_those_rows),
        cmocka_unit_test(places_without_values_have_the_null_type),
        cmocka_unit_test(mixed_kinds_are_kept_as_json_and_written_back_as_they_were),
        cmocka_unit_test(objects_whose_keys_hardly_repeat_are_kept_as_json),
        cmocka_unit_test(a_row_behind_the_sample_that_does_not_fit_is_an_error),
        cmocka_unit_test(columns_that_are_not_selected_are_passed_over),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
