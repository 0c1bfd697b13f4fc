/* The types that are inferred or given, and the values that come of them, also with threads = 3. */
#include "reading.h"

/* The values, which have `|` between them, become the second column of a file with semicolons. */
static void check_column(const char *values, nock_read_options options, const char *type,
                         const char *expected, const char *notice) {
    nock_error err = {0};
    nock_vector csv = {0}, table = {0};
    nock_vector_print(&csv, &err, "k;v\nx;");
    for (; *values; values++)
        nock_vector_print(&csv, &err, *values == '|' ? "\nx;" : "%c", *values);
    nock_vector_print(&table, &err, "k: utf8, v: %s\nx,", type);
    for (; *expected; expected++)
        nock_vector_print(&table, &err, *expected == '|' ? "\nx," : "%c", *expected);
    nock_vector_append(&csv, "\n", 2, &err);
    nock_vector_append(&table, "\n", 2, &err);
    assert_noted(text_of(csv), options, text_of(table), notice);
    nock_vector_free(&csv);
    nock_vector_free(&table);
}

static void assert_column(const char *values, const char *type, const char *expected) {
    check_column(values, DEFAULTS, type, expected, NULL);
}

static void assert_text_column(const char *values, const char *notice) {
    check_column(values, DEFAULTS, "utf8", values, notice);
}

TEST(numbers_get_a_type_that_changes_none) {
    assert_column("1|-20| 3 |0", "int64", "1|-20|3|0");
    assert_column("9223372036854775807|-9223372036854775808", "int64",
                  "9223372036854775807|-9223372036854775808");
    assert_column("1|2.50|.5|5.|1e3|+1.5|-0.0", "float64", "1.0|2.5|0.5|5.0|1000.0|1.5|-0.0");
    assert_column("1|NaN|-inf|Infinity", "float64", "1.0|NaN|-Infinity|Infinity");
    assert_column("9007199254740992|0.5", "float64", "9007199254740992.0|0.5");
    assert_column("0.30000000000000004|1.000000000000000000e+00", "float64",
                  "0.30000000000000004|1.0");
    assert_column("1.25|-99999999999999.99", "decimal128(38, 2)", "1.25|-99999999999999.99");
    assert_column("99999999999999.98|1700000000000.1233", "float64",
                  "99999999999999.98|1700000000000.1233");
    assert_column("1|9223372036854775808", "decimal128(38, 0)", "1|9223372036854775808");
    assert_column("123.45|9007199254740993", "decimal128(38, 2)", "123.45|9007199254740993.00");
    assert_column("1234567890123456.78|1", "decimal128(38, 2)", "1234567890123456.78|1.00");
    assert_column("1000000000000000000000000000000000000001", "decimal256(76, 0)",
                  "1000000000000000000000000000000000000001");
    assert_text_column("9007199254740993|1e3", "no type holds all its numbers");
    assert_text_column("1e999|1e-999", NULL);
    assert_text_column("Nan|inf", NULL);
}

TEST(codes_keep_their_zeros_and_signs) {
    assert_text_column("007|012", NULL);
    assert_text_column("+4755501234|+15550100", NULL);
    assert_text_column("10115|80331|01067", "\"01067\" on line 4 stands among 2 numbers");
    assert_text_column("0x1F|1_000|1.2.3|-|00.5", NULL);
}

TEST(bools_are_words_in_any_case) {
    assert_column("true|FALSE|True", "bool", "true|false|true");
    assert_text_column("true|1", NULL);
    assert_text_column("t|f|yes", NULL);
}

TEST(null_words_are_null_only_where_they_are_not_text) {
    assert_column("1||NA|N/A|null|\\N|#N/A|\"\"|\"NA\"| ", "int64", "1|||||||||");
    assert_text_column("NO|NA||\"\"|null", NULL);
    assert_text_column("NA|NA", NULL);
    assert_text_column("|", NULL);
    const char *const nulls[] = {"-999", "?", NULL};
    check_column("1|-999| ? |\"?\"|\"-999\"|", TEXT_OPTIONS(.nulls = nulls), "int64", "1||||-999|",
                 NULL);
    check_column("a|?|\"?\"", TEXT_OPTIONS(.nulls = nulls), "utf8", "a||?", NULL);
    check_column("1|2|NA", TEXT_OPTIONS(.nulls = nulls), "utf8", "1|2|NA", "\"NA\" on line 4");
    assert_read("\"a\"\n\"1\"\n\"-999\"\n", TEXT_OPTIONS(.nulls = nulls), "a: int64\n1\n\"\"\n");
}

TEST(dates_and_times_are_read_as_people_write_them) {
    assert_column("2024-01-31|2024/01/31|2024/1/5|2024.01.31|31.01.2024|1.2.2024|31 Jan 2024|"
                  "31-JAN-2024|January 31, 2024",
                  "date32",
                  "2024-01-31|2024-01-31|2024-01-05|2024-01-31|2024-01-31|2024-02-01|2024-01-31|"
                  "2024-01-31|2024-01-31");
    assert_column("01/02/2024|13/02/2024", "date32", "2024-02-01|2024-02-13");
    assert_column("01/02/2024|2/13/2024", "date32", "2024-01-02|2024-02-13");
    assert_column(
        "2024-01-31 12:00|2024-02-01|1/31/2024 12:05:01 AM|2024/01/31 9:05", "timestamp[s]",
        "2024-01-31T12:00:00|2024-02-01T00:00:00|2024-01-31T00:05:01|2024-01-31T09:05:00");
}

TEST(times_get_the_unit_and_zone_that_they_show) {
    assert_column("2024-01-31T12:00:00.5|2024-01-31 12:00:00", "timestamp[ms]",
                  "2024-01-31T12:00:00.500|2024-01-31T12:00:00.000");
    assert_column("2024-01-31T12:00:00Z|2024-01-31T12:00:00+01:00|2024-01-31 12:00:00 UTC",
                  "timestamp[s, UTC]",
                  "2024-01-31T12:00:00Z|2024-01-31T11:00:00Z|2024-01-31T12:00:00Z");
    assert_column("2024-01-31T12:00:00.1234567", "timestamp[ns]", "2024-01-31T12:00:00.123456700");
    assert_column("12:34|9:05:00|1:30 pm", "time32[s]", "12:34:00|09:05:00|13:30:00");
    assert_column("12:34:56.000001", "time64[us]", "12:34:56.000001");
    assert_text_column("2024-01-31T12:00:00Z|2024-01-31T12:00:00", "some have none");
    assert_text_column("2024-01-31T12:00:00.123456789|9999-12-31", "years that those do not reach");
    assert_text_column("2024-01-31|2024-02-29|2023-02-29", "\"2023-02-29\" on line 4");
    assert_text_column("3:16|24:00:00|2024-01|1/2/24", NULL);
}

TEST(day_against_month_is_never_guessed) {
    assert_text_column("01/01/2024|01/02/2024",
                       "(\"01/02/2024\" on line 3) is text, because its dates do not show");
    assert_text_column("13/01/2024|01/13/2024", "some dates have the day first");
    check_column("01/02/2024|2024-03-04", TEXT_OPTIONS(.date_format = "%m/%d/%Y"), "date32",
                 "2024-01-02|2024-03-04", NULL);
    check_column("1/2/24 13:00", TEXT_OPTIONS(.date_format = "%d/%m/%y"), "timestamp[s]",
                 "2024-02-01T13:00:00", NULL);
    check_column("20240131|20240201", TEXT_OPTIONS(.date_format = "%Y%m%d"), "date32",
                 "2024-01-31|2024-02-01", NULL);
    check_column("2024111", TEXT_OPTIONS(.date_format = "%Y%m%d"), "int64", "2024111",
                 "fits no column");
    check_column("20240131|7", TEXT_OPTIONS(.date_format = "%Y%m%d"), "int64", "20240131|7",
                 "fits no column");
    check_column("2024-01-02", TEXT_OPTIONS(.date_format = "%Y-%d-%m"), "date32", "2024-02-01",
                 NULL);
    check_column("Wed, 31 Jan 2024 01:02:03.5 PM +0100",
                 TEXT_OPTIONS(.date_format = "%a, %d %b %Y %I:%M:%S.%f %p %z"),
                 "timestamp[ms, UTC]", "2024-01-31T12:02:03.500Z", NULL);
    check_column("01/02/2024|01/13/2024", TYPES({"v", "date32"}), "date32", "2024-01-02|2024-01-13",
                 NULL);
    assert_refused("v\n01/02/2024\n", TYPES({"v", "date32"}), NOCK_VALUE_DOES_NOT_FIT,
                   "--date-format");
    assert_refused("v\n", TEXT_OPTIONS(.date_format = "%Y%q"), NOCK_MISUSE, "has %q");
    assert_refused("v\n", TEXT_OPTIONS(.date_format = "DD/MM/YYYY"), NOCK_MISUSE, "needs a year");
}

TEST(many_dates_keep_the_order_that_one_shows) {
    assert_column("01/02/2024|13/02/2024|03/04/2024|05.06.2024|7/8/2024|2024-09-10", "date32",
                  "2024-02-01|2024-02-13|2024-04-03|2024-06-05|2024-08-07|2024-09-10");
    assert_column("01/02/2024 10:00:00|02/13/2024 11:00:00|03/04/2024 01:00:00 PM", "timestamp[s]",
                  "2024-01-02T10:00:00|2024-02-13T11:00:00|2024-03-04T13:00:00");
    assert_text_column("31.01.2024|01.02.2024|02.02.2024|03.02.2024|04.02.2024|30.02.2024",
                       "30.02.2024");
}

TEST(a_century_is_never_guessed) {
    assert_noted("d\n1/25/24\n", DEFAULTS, "d: utf8\n1/25/24\n", "two digits; give --date-format");
    assert_noted("d\n31-JAN-24\n", DEFAULTS, "d: utf8\n31-JAN-24\n", "two digits");
    assert_read("d\n1.2.10\n", DEFAULTS, "d: utf8\n1.2.10\n");
    assert_read("d\n1/25/24\n", TEXT_OPTIONS(.date_format = "%m/%d/%y"), "d: date32\n2024-01-25\n");
    assert_refused("d\n31.01.24\n", TYPES({"d", "date32"}), NOCK_VALUE_DOES_NOT_FIT, "two digits");
}

TEST(a_point_that_may_separate_thousands_is_reported) {
    assert_noted("a;b\n1.234;x\n987;y\n", DEFAULTS, "a: float64, b: utf8\n1.234,x\n987.0,y\n",
                 "such as 1.234 are read as fractions");
    assert_read("a;b\n1.234;0.5\n", DEFAULTS, "a: float64, b: float64\n1.234,0.5\n");
    assert_noted("a;b\n1.234;1.234,50\n", DEFAULTS, "a: utf8, b: utf8\n1.234,\"1.234,50\"\n",
                 "column a (\"1.234\" on line 2) is text");
}

TEST(options_that_may_not_do_what_is_meant_are_reported) {
    assert_noted("d\n13/01/2024\n", TEXT_OPTIONS(.date_format = "%m/%d/%Y"),
                 "d: utf8\n13/01/2024\n", "fits no column");
    assert_noted("t\n2024-07-01 12:00:00\n", TYPES({"t", "timestamp[s, Europe/Oslo]"}),
                 "t: timestamp[s, Europe/Oslo]\n2024-07-01T12:00:00Z\n", "taken to be in UTC");
}

TEST(other_words_are_bools_where_that_type_is_given) {
    assert_read("b\nt\nf\n", DEFAULTS, "b: utf8\nt\nf\n");
    assert_read("b\nt\nF\nYes\nno\nNA\n", TYPES({"b", "bool"}),
                "b: bool\ntrue\nfalse\ntrue\nfalse\n\"\"\n");
}

TEST(signs_and_spaces_of_locales_are_read) {
    assert_read("a;b\n\u22121,5;\u22123\n2;4\n", DEFAULTS,
                "a: float64, b: int64\n-1.5,-3\n2.0,4\n");
    assert_read("a\n\u2212\n\u2212x\n", DEFAULTS, "a: utf8\n\u2212\n\u2212x\n");
    assert_read("t\n9:05\u202FPM\n", DEFAULTS, "t: time32[s]\n21:05:00\n");
    assert_read("t\n9:05\n", TYPES({"t", "time32[s]"}), "t: time32[s]\n09:05:00\n");
}

TEST(thousands_separators_are_never_guessed) {
    assert_column("1,234|2,5|3", "float64", "1.234|2.5|3.0");
    check_column("1.234|2", DEFAULTS, "float64", "1.234|2.0", "read as fractions");
    check_column("1,234|12", DEFAULTS, "utf8", "\"1,234\"|12",
                 "(\"1,234\" on line 2) is text, because a comma");
    check_column("1.234,5", DEFAULTS, "utf8", "\"1.234,5\"", "--decimal");
    check_column("1.5|2,5", DEFAULTS, "utf8", "1.5|\"2,5\"", "--decimal");
    assert_noted("a;b;c\n1,5;1,234;1.234\n", DEFAULTS,
                 "a: float64, b: float64, c: utf8\n1.5,1.234,1.234\n", "column c");
    assert_noted("a,b\n\"1,5\",1\n", DEFAULTS, "a: utf8, b: int64\n\"1,5\",1\n", "--decimal");
    check_column("1,234|12,34,567|1 000", TEXT_OPTIONS(.decimal = "."), "int64",
                 "1234|1234567|1000", NULL);
    check_column("1.234|1.000|1.234,5|0,5", TEXT_OPTIONS(.decimal = ","), "float64",
                 "1234.0|1000.0|1234.5|0.5", NULL);
    check_column("1.000|2", TEXT_OPTIONS(.decimal = ","), "int64", "1000|2", NULL);
    check_column("1.5|1.23", TEXT_OPTIONS(.decimal = ","), "utf8", "1.5|1.23", NULL);
    assert_refused("k;v\nx;1,234\n", TYPES({"v", "float64"}), NOCK_VALUE_DOES_NOT_FIT, "--decimal");
}

TEST(a_given_type_sees_the_original_text) {
    check_column("1.50|2", TYPES({"v", "utf8"}), "utf8", "1.50|2", NULL);
    check_column("007|+1|NA", TYPES({"#1", "int8"}), "int8", "7|1|", NULL);
    check_column("1.50|2", TYPES({"v", "decimal"}), "decimal128(38, 2)", "1.50|2.00", NULL);
    check_column("0,1|2", TYPES({"v", "decimal32(5, 2)"}), "decimal32(5, 2)", "0.10|2.00", NULL);
    check_column("1|0", TYPES({"v", "bool"}), "bool", "true|false", NULL);
    check_column("Zm9v|Zg==|Zg|\"\"|", TYPES({"v", "large_binary"}), "large_binary",
                 "Zm9v|Zg==|Zg==|\"\"|", NULL);
    check_column("01|2|01", TYPES({"v", "dictionary<int8, utf8>"}), "dictionary<int8, utf8>",
                 "01|2|01", NULL);
    nock_read_options rounding = TYPES({"v", "int64"});
    assert_refused("v\n1\n2.5\n", rounding, NOCK_VALUE_DOES_NOT_FIT,
                   "line 3, column v: 2.5 does not fit int64");
    rounding.round = true;
    check_column("2.5|2.6", rounding, "int64", "2|3", NULL);
    assert_refused("v\nZh==\n", TYPES({"v", "binary"}), NOCK_VALUE_DOES_NOT_FIT, "base64");
    assert_refused("v\n1\n", TYPES({"w", "utf8"}), NOCK_NO_SUCH_COLUMN, "w");
}

TEST(a_format_decides_how_text_is_parsed) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("zip: int64", &err);
    nock_format *format = nock_format_create(schema, &err);
    nock_format_set_type(format, "zip", "utf8", &err);
    assert_ok(err);
    assert_read("n,zip\n1,1.50\n", (nock_read_options){.format = format}, "zip: utf8\n1.50\n");
    nock_format_release(format);
    nock_schema_release(schema);
}

TEST(a_name_in_the_schema_is_no_line_that_names_the_delimiter) {
    nock_schema *schema = nock_schema_parse("\"SEP=x\": int8", &(nock_error){0});
    assert_read("SEP=x\n1\n", (nock_read_options){.schema = schema}, "SEP=x: int8\n1\n");
    nock_schema_release(schema);
}

TEST(a_schema_is_matched_by_name_or_else_by_position) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("a: int8 not null, b: utf8", &err);
    assert_ok(err);
    nock_read_options options = {.schema = schema};
    assert_read("b;a\n01;02\n", options, "a: int8, b: utf8\n2,01\n");
    assert_read("a,b,\n1,x,\n", options, "a: int8, b: utf8\n1,x\n");
    assert_read("", options, "a: int8, b: utf8\n");
    assert_refused("a\n1\n", options, NOCK_FIELD_MISSING, "lacks the schema's column b");
    assert_refused("a,b,c\n", options, NOCK_SCHEMA_DIFFERS, "lacks the header's column c");
    assert_refused("a,b\n,x\n", options, NOCK_NULL_NOT_ALLOWED, "line 2");
    options.text = &(nock_text_input_options){.no_header = true};
    assert_read("1,x\n", options, "a: int8, b: utf8\n1,x\n");
    assert_refused("1,x,y\n", options, NOCK_MALFORMED_TEXT, "too many");
    nock_schema_release(schema);
}

TEST(a_value_behind_the_sample_must_fit_unchanged) {
    nock_read_options options = TEXT_OPTIONS(.sample_rows = 2);
    assert_refused("v\n1\n2\n3\nx\n", options, NOCK_VALUE_DOES_NOT_FIT,
                   "line 5, column v: cannot read \"x\" as int64");
    assert_refused("v\n1\n2\n007\n", options, NOCK_VALUE_DOES_NOT_FIT,
                   "The first 2 rows decided the type; give another with --type");
    assert_refused("v\ntrue\ntrue\n1\n", options, NOCK_VALUE_DOES_NOT_FIT, "line 4");
    assert_refused("v\n.5\n.5\n9007199254740993\n", options, NOCK_VALUE_DOES_NOT_FIT, "line 4");
    assert_refused("v\n2024-01-01 00:00\n2024-01-01\n2024-01-01 00:00Z\n", options,
                   NOCK_VALUE_DOES_NOT_FIT, "line 4");
    assert_refused("v\n13/01/2024\n1/2/2024\n1/13/2024\n", options, NOCK_VALUE_DOES_NOT_FIT,
                   "line 4");
    assert_read("v\n1.5\n2\nNA\n1e3\n", options, "v: float64\n1.5\n2.0\n\"\"\n1000.0\n");
    options.rows = &(nock_row_range){0, 3};
    assert_read("v\n1\n2\n3\nx\n4,5\n", options, "v: int64\n1\n2\n3\n");
}

TEST(only_the_chosen_columns_are_inferred) {
    assert_read("a,b,c\n1,1,x\n2,2,y\n3,oops,z\n",
                (nock_read_options){.columns = (const char *[]){"c", "a", NULL}},
                "c: utf8, a: int64\nx,1\ny,2\nz,3\n");
    assert_read("a,b\n10,x\n9,y\n",
                ((nock_read_options){.columns = (const char *[]){"b", NULL}, .where = "a > 9"}),
                "b: utf8\nx\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_get_a_type_that_changes_none),
        cmocka_unit_test(codes_keep_their_zeros_and_signs),
        cmocka_unit_test(bools_are_words_in_any_case),
        cmocka_unit_test(null_words_are_null_only_where_they_are_not_text),
        cmocka_unit_test(dates_and_times_are_read_as_people_write_them),
        cmocka_unit_test(times_get_the_unit_and_zone_that_they_show),
        cmocka_unit_test(day_against_month_is_never_guessed),
        cmocka_unit_test(many_dates_keep_the_order_that_one_shows),
        cmocka_unit_test(a_century_is_never_guessed),
        cmocka_unit_test(a_point_that_may_separate_thousands_is_reported),
        cmocka_unit_test(options_that_may_not_do_what_is_meant_are_reported),
        cmocka_unit_test(other_words_are_bools_where_that_type_is_given),
        cmocka_unit_test(signs_and_spaces_of_locales_are_read),
        cmocka_unit_test(thousands_separators_are_never_guessed),
        cmocka_unit_test(a_given_type_sees_the_original_text),
        cmocka_unit_test(a_format_decides_how_text_is_parsed),
        cmocka_unit_test(a_name_in_the_schema_is_no_line_that_names_the_delimiter),
        cmocka_unit_test(a_schema_is_matched_by_name_or_else_by_position),
        cmocka_unit_test(a_value_behind_the_sample_must_fit_unchanged),
        cmocka_unit_test(only_the_chosen_columns_are_inferred),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
