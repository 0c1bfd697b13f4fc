/* Quoting in CSV, and its formula guard. */
#include "support/samples.h"

static const nock_text_options csv = {.form = NOCK_CSV};

TEST(csv_quotes_only_where_it_must_and_tells_null_from_empty) {
    assert_printed(
        batch_of("a: utf8, \"b,\": utf8",
                 GROUP(GROUP(NONE, TEXT("")), GROUP(TEXT("a b\\"), TEXT("say \"x\"")),
                       GROUP(TEXT("1\n2"), TEXT("text of more than thirty-two bytes, see")))),
        csv,
        "a,\"b,\"\r\n,\"\"\r\na b\\,\"say \"\"x\"\"\"\r\n"
        "\"1\n2\",\"text of more than thirty-two bytes, see\"\r\n");
}

static nock_batch *formulas(void) {
    return batch_of("\"=h\": utf8, d: dictionary<int8, utf8>, n: int8, b: binary",
                    GROUP(GROUP(TEXT("@a1"), TEXT("-1+1"), INT(-1), TEXT("\xf8")),
                          GROUP(TEXT(" +a,(b)"), TEXT("-1+1"), INT(-1), NONE),
                          GROUP(TEXT("a=b"), TEXT("＝1"), NONE, NONE)));
}

TEST(csv_guards_and_counts_formulas_in_text_and_headers_but_not_in_numbers_or_base64) {
    int64_t count = 0;
    assert_printed(formulas(), (nock_text_options){.form = NOCK_CSV, .formulas = &count},
                   "'=h,d,n,b\r\n'@a1,'-1+1,-1,+A==\r\n\"' +a,(b)\",'-1+1,-1,\r\na=b,'＝1,,\r\n");
    assert_int_equal(count, 6);
}

TEST(verbatim_csv_leaves_formulas_be) {
    assert_printed(formulas(), (nock_text_options){.form = NOCK_CSV, .verbatim = true},
                   "=h,d,n,b\r\n@a1,-1+1,-1,+A==\r\n\" +a,(b)\",-1+1,-1,\r\na=b,＝1,,\r\n");
}

static void assert_guard(const char *text, bool is_guarded) {
    char expected[200];
    const char *quote = strpbrk(text, ",\t\r\n") || !text[strspn(text, " ")] ? "\"" : "";
    snprintf(expected, sizeof expected,
             "t\r\n%s%s%s%s\r\nand enough text behind it for the fast path\r\n", quote,
             is_guarded ? "'" : "", text, quote);
    assert_printed(
        batch_of("t: utf8", GROUP(GROUP(TEXT(text)),
                                  GROUP(TEXT("and enough text behind it for the fast path")))),
        csv, expected);
}

TEST(csv_leaves_text_that_cannot_compute_as_it_is) {
    static const char *const texts[] = {"+47 555 01 234",
                                        "-",
                                        "+",
                                        "@",
                                        "@handle",
                                        "-566,000",
                                        "-5 degrees",
                                        "-1.5e3",
                                        "+12%",
                                        "@user123",
                                        "@bob_a1",
                                        "@søren",
                                        "-東京",
                                        "－５",
                                        " -5",
                                        "\tindented",
                                        "\nline",
                                        " ",
                                        "a=b",
                                        "- item",
                                        "@rc"};
    for (int64_t i = 0; i < COUNT(texts); i++) assert_guard(texts[i], false);
}

TEST(csv_guards_text_that_could_compute_whatever_hides_it) {
    static const char *const texts[] = {
        "=",         "=x",     "+1+1",          "--1",   "-2*3",     "-A1",    "+xfd99",   "-5 b2",
        "-Sheet.C3", "-R1C1",  "-r2c",          "-$A$1", "@SUM(A1)", "+x|y!z", "-5\n",     "  =1",
        "\t=1",      "\r\n=1", "\uFEFF \t-1-1", "＝1",   "＋1＋1",   "－Ａ１", "＠f（1）", "-2×3"};
    for (int64_t i = 0; i < COUNT(texts); i++) assert_guard(texts[i], true);
}

TEST(blank_text_in_a_lone_column_is_quoted) {
    assert_printed(batch_of("x: utf8", GROUP(GROUP(TEXT("  ")), GROUP(TEXT(" a")))), csv,
                   "x\r\n\"  \"\r\n a\r\n");
    assert_printed(batch_of("x: dictionary<int8, utf8>", GROUP(GROUP(TEXT(" \t")))), csv,
                   "x\r\n\" \t\"\r\n");
    assert_printed(batch_of("x: utf8, y: utf8", GROUP(GROUP(TEXT(" "), TEXT(" ")))), csv,
                   "x,y\r\n , \r\n");
}

TEST(a_null_in_a_lone_column_is_quoted_unless_the_column_is_text) {
    static const char *const quoted[] = {"x: int8", "x: null", "x: list<utf8>",
                                         "x: dictionary<int8, date32>",
                                         "x: run_end_encoded<int16, bool>"};
    static const char *const blank[] = {"x: utf8_view", "x: dictionary<int8, utf8>"};
    for (int64_t i = 0; i < COUNT(quoted); i++)
        assert_printed(batch_of(quoted[i], GROUP(GROUP(NONE))), csv, "x\r\n\"\"\r\n");
    for (int64_t i = 0; i < COUNT(blank); i++)
        assert_printed(batch_of(blank[i], GROUP(GROUP(NONE))), csv, "x\r\n\r\n");
    assert_printed(batch_of("x: list<int8>", GROUP(GROUP(GROUP(NONE)))), csv,
                   "x\r\n\"[null]\"\r\n");
    assert_printed(batch_of("x: int8, y: int8", GROUP(GROUP(NONE, NONE))), csv, "x,y\r\n,\r\n");
}

TEST(csv_for_a_terminal_has_no_raw_control_characters) {
    assert_printed(batch_of("t: utf8", GROUP(GROUP(TEXT("a\x1b[2J\"")), GROUP(TEXT("\xc2\x9b")))),
                   (nock_text_options){.form = NOCK_CSV, .terminal = true},
                   "t\r\n\"a\\x1b[2J\"\"\"\r\n\\u009b\r\n");
}

TEST(a_byte_order_mark_does_not_hide_a_formula) {
    assert_printed(batch_of("\"\uFEFF=h\": utf8", GROUP(GROUP(TEXT("\uFEFF a")))),
                   (nock_text_options){.form = NOCK_CSV}, "'\uFEFF=h\r\n\uFEFF a\r\n");
}

TEST(tsv_leaves_commas_bare_unless_a_formula_follows) {
    nock_cell rows =
        GROUP(GROUP(TEXT("a, b; c"), GROUP(INT(1), NONE)), GROUP(TEXT("a\tb"), NONE),
              GROUP(TEXT("=1"), NONE), GROUP(TEXT("a,b;=1"), NONE), GROUP(TEXT(""), NONE));
    assert_printed(batch_of("t: utf8, \"l,\": list<int8>", rows),
                   (nock_text_options){.form = NOCK_TSV},
                   "t\tl,\na, b; c\t\"[1,null]\"\n\"a\tb\"\t\n'=1\t\n\"a,b;=1\"\t\n\"\"\t\n");
    assert_printed(batch_of("t: utf8", GROUP(GROUP(TEXT("=a,=1,")), GROUP(TEXT(" ")))),
                   (nock_text_options){.form = NOCK_TSV, .verbatim = true}, "t\n=a,=1,\n\" \"\n");
}

static nock_batch *one_and_null(void) {
    return batch_of("x: int8", GROUP(GROUP(INT(1)), GROUP(NONE)));
}

TEST(the_header_and_the_line_end_can_be_chosen) {
    assert_printed(
        one_and_null(),
        (nock_text_options){.form = NOCK_CSV, .no_header = true, .line_end = NOCK_LINE_END_LF},
        "1\n\"\"\n");
    assert_printed(one_and_null(),
                   (nock_text_options){.form = NOCK_TSV, .line_end = NOCK_LINE_END_CRLF},
                   "x\r\n1\r\n\"\"\r\n");
    assert_printed(one_and_null(), (nock_text_options){.line_end = NOCK_LINE_END_CRLF},
                   "{\"x\":1}\r\n{\"x\":null}\r\n");
}

TEST(any_value_that_reads_as_the_null_text_is_quoted) {
    assert_printed(batch_of("t: utf8, n: int16, d: dictionary<int8, utf8>, l: list<int16>",
                            GROUP(GROUP(TEXT("999"), INT(999), TEXT("999"), GROUP(INT(999), NONE)),
                                  GROUP(TEXT(""), INT(9990), TEXT("999"), NONE),
                                  GROUP(NONE, NONE, NONE, NONE))),
                   (nock_text_options){.form = NOCK_CSV, .null_text = "999"},
                   "t,n,d,l\r\n\"999\",\"999\",\"999\",\"[999,null]\"\r\n\"\",9990,\"999\","
                   "999\r\n999,999,999,999\r\n");
    assert_printed(one_and_null(), (nock_text_options){.form = NOCK_TSV, .null_text = "\\N"},
                   "x\n1\n\\N\n");
}

TEST(the_null_text_stays_apart_where_buffers_fill) {
    enum { ROWS = 4000, SIZE = 700 };
    char null[SIZE + 1] = "", pair[2 * SIZE + 5];
    memset(null, 'n', SIZE);
    size_t size = (size_t)snprintf(pair, sizeof pair, "\"%s\"\t%s\n", null, null);
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("a: utf8, b: utf8", &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    for (int i = 0; i < ROWS; i++) nock_rows_add(rows, GROUP(TEXT(null), NONE), &err);
    nock_batch *batch = nock_rows_finish(rows, &err);
    for (int threads = 1; threads <= 2; threads++) {
        char *text = printed(
            batch, (nock_text_options){
                       .form = NOCK_TSV, .null_text = null, .no_header = true, .threads = threads});
        assert_int_equal(strlen(text), ROWS * size);
        for (size_t i = 0; i < ROWS; i++) assert_int_equal(memcmp(text + i * size, pair, size), 0);
        free(text);
    }
    nock_batch_release(batch);
    nock_rows_release(rows);
    nock_schema_release(schema);
}

TEST(a_null_text_that_would_need_quotes_is_refused) {
    static const char *const texts[] = {"a,b", "\"", "\n"};
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("a: utf8", &err);
    for (int64_t i = 0; i < COUNT(texts); i++) {
        nock_bytes bytes = {0};
        nock_text_options options = {.form = NOCK_CSV, .null_text = texts[i]};
        assert_null(nock_printer_open(nock_sink_memory(&bytes), schema, &options, &err));
        assert_error(err, NOCK_MISUSE, "the text for a null");
    }
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tsv_leaves_commas_bare_unless_a_formula_follows),
        cmocka_unit_test(the_header_and_the_line_end_can_be_chosen),
        cmocka_unit_test(any_value_that_reads_as_the_null_text_is_quoted),
        cmocka_unit_test(the_null_text_stays_apart_where_buffers_fill),
        cmocka_unit_test(a_null_text_that_would_need_quotes_is_refused),
        cmocka_unit_test(csv_quotes_only_where_it_must_and_tells_null_from_empty),
        cmocka_unit_test(
            csv_guards_and_counts_formulas_in_text_and_headers_but_not_in_numbers_or_base64),
        cmocka_unit_test(verbatim_csv_leaves_formulas_be),
        cmocka_unit_test(csv_leaves_text_that_cannot_compute_as_it_is),
        cmocka_unit_test(csv_guards_text_that_could_compute_whatever_hides_it),
        cmocka_unit_test(blank_text_in_a_lone_column_is_quoted),
        cmocka_unit_test(a_null_in_a_lone_column_is_quoted_unless_the_column_is_text),
        cmocka_unit_test(csv_for_a_terminal_has_no_raw_control_characters),
        cmocka_unit_test(a_byte_order_mark_does_not_hide_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
