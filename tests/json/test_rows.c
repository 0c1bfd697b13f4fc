/* The layouts of rows, and what is said of text that is not JSON. */
#include "json/reading.h"

TEST(every_layout_gives_the_same_rows) {
    static const char *const layouts[] = {
        "{'a':1,'b':['}\\n{',']']}\n{'a':2,'b':[]}\n",
        "{'a':1,'b':['}\\n{',']']}\n{'a':2,'b':[]}",
        "\xEF\xBB\xBF\r\n{'a': 1, 'b': ['}\\n{', ']']}\r\n\r\n{'a': 2, 'b': []}\r\n \r\n",
        "{'a':1,'b':['}\\n{',']']}\r{'a':2,'b':[]}\r",
        "{'a':1,'b':['}\\n{',']']}{'a':2,'b':[]} ",
        "\x1E{'a':1,'b':['}\\n{',']']}\n\x1E{'a':2,'b':[]}\n",
        "{\n  'a': 1,\n  'b': [\n    '}\\n{',\n    ']'\n  ]\n}\n{\n\t'a' :  2 ,\n\t'b' : [ ]\n}\n",
        "[{'a':1,'b':['}\\n{',']']},{'a':2,'b':[]}]",
        " [\n  {'a':1,'b':['}\\n{',']']}\n  ,\n  {'\\u0061':2,'b':[]}\n]\n\n"};
    for (int64_t i = 0; i < COUNT(layouts); i++)
        for (int lines = 0; lines < 2; lines++)
            assert_reads_with((nock_read_options){.file_type = lines ? "jsonl" : "json"},
                              q(layouts[i]), "a: int64, b: list<utf8>",
                              q("{'a':1,'b':['}\\n{',']']}\n{'a':2,'b':[]}\n"));
}

TEST(text_without_rows_or_keys_is_a_table_without_them) {
    assert_reads("", "", "");
    assert_reads(" \n\n", "", "");
    assert_reads("[]", "", "");
    assert_reads("[ \n ]\n", "", "");
    assert_reads("{}\n{ }\n", "", "{}\n{}\n");
}

TEST(lines_before_the_json_can_be_skipped) {
    const char *text = q("Loading {...\r\n\n[done]\r[{'a':1},\n{'a':2}]");
    assert_refused(text, NOCK_MALFORMED_TEXT, "--skip");
    nock_text_input_options three = {.skip = 3}, all = {.skip = 9};
    assert_reads_with((nock_read_options){.text = &three}, text, "a: int64",
                      q("{'a':1}\n{'a':2}\n"));
    assert_refused_with((nock_read_options){.text = &three}, "\n\n\n{x}", NOCK_MALFORMED_TEXT,
                        "line 4, column 2");
    assert_reads_with((nock_read_options){.text = &all}, text, "", "");
}

TEST(malformed_text_is_refused_with_its_line_and_column) {
    static const char *const cases[][2] = {
        {"{'a':1}\n{'a':tru}\n", "line 2, column 6: expected a value"},
        {"{'a':true}\n{'a':truE}\n", "line 2, column 6: expected a value"},
        {"{'a':1}\n{'a':nul}\n", "line 2, column 6: expected a value"},
        {"{'a':[]}\n{'a':null x}\n", "line 2, column 11: expected ',' or '}'"},
        {"{'a':1}\r\n{'a':007}\r\n", "line 2, column 6: a number has no leading zeros"},
        {"{'a':1}\r{'a':+1}\r", "line 2, column 6: expected a value"},
        {"{'a':1.5}\n{'a':.5}", "line 2, column 6: expected a value"},
        {"{'a':1.5}\n{'a':5.}", "line 2, column 8: expected a digit"},
        {"{'a':1.5}\n{'a':inf}", "line 2, column 6: expected a value"},
        {"{'a':1 2}", "line 1, column 8: expected ',' or '}'"},
        {"{'a':}", "line 1, column 6: expected a value"},
        {"{'a':[1,,2]}", "line 1, column 9: expected a value"},
        {"{'a':[1}}", "line 1, column 8: expected ',' or ']'"},
        {"{'a':1]}\n", "line 1, column 7: expected ',' or '}'"},
        {"{'a':[1] 2}", "line 1, column 10: expected ',' or '}'"},
        {"{'a':x[1]}", "line 1, column 6: expected a value"},
        {"{'a':1,}", "line 1, column 8: expected a key; no comma"},
        {"{'a':'x' 'b':'y'}", "line 1, column 10: expected ',' or '}'"},
        {"{'a':'2024-01-01'}\n{'a':'2024-01-01'x}", "line 2, column 18: expected ',' or '}'"},
        {"{'a':'x}\n{'a':'y'}\n", "line 1, column 9: the line ends inside a string"},
        {"{'a':'x\ty'}", "line 1, column 8: a control character"},
        {"{'a':'C:\\dir'}", "line 1, column 9: JSON has no such escape"},
        {"{'a':'\\ud83d!'}", "line 1, column 7: this escape is half of a surrogate pair"},
        {"{'a':1}\n{'a':[1,{'b':}]}", "line 2, column 14: expected a value"},
        {"{'a':1\n{'a':2}\n{'a':3}\n", "in the row that starts on line 1"},
        {"{'a':{'b':1}\n{'a':null}\n{'a':null}\n", "in the row that starts on line 1"},
        {"{'a':None}", "lower case"},
        {"{'a':1} // one\n", "line 1, column 9: JSON has no comments"},
        {"{'a':1},\n{'a':2},\n", "line 1, column 8: a comma stands between rows"},
        {"{'a':1}\n\xEF\xBB\xBF{'a':1}\n", "line 2, column 1: a byte order mark"},
        {"```json\n{'a':1}\n```\n", "line 1, column 1: a Markdown code fence"},
        {"{'a':1}}\n", "line 1, column 8: expected '{'"},
        {"a,b\n1,2\n", "line 1, column 1: expected '{'"},
        {"[{'a':1} {'a':2}]", "line 1, column 10: expected ',' or ']' after a row"},
        {"[{'a':1},]", "line 1, column 10: expected a value; no comma"},
        {"[{'a':1},{'a':2},{'a':3},{'a':4},{'a':x}]", "line 1, column 39: expected a value"},
        {"[{'a':1}]\n[{'a':2}]\n", "line 2, column 1: more text follows the array"},
        {"[[1,2],[3,4]]", "line 1, column 2: a row is an array"},
        {"{'a':1}\n[1]\n", "line 2, column 1: a row is an array"},
        {"[1,2]", "line 1, column 2: a row is a bare value"},
        {"{'a':1}\nnull\n", "line 2, column 1: a row is a bare value"}};
    for (int64_t i = 0; i < COUNT(cases); i++)
        assert_refused(q(cases[i][0]), NOCK_MALFORMED_TEXT, cases[i][1]);
    assert_refused("{'a':1}", NOCK_MALFORMED_TEXT, "double quotes");
    assert_refused(q("{'a':1}\n{'a':'\xE9'}"), NOCK_INVALID_UTF8, "line 2");
}

TEST(text_that_is_cut_off_anywhere_in_a_row_is_refused) {
    const char *whole = q("[{'a':[1.5,{'b':null}],'c':'x\\u00e9'},\n{'a':[],'c':true}]");
    char part[100];
    for (int size = 1; whole[size]; size++) {
        (void)snprintf(part, sizeof part, "%.*s", size, whole);
        assert_refused(part, NOCK_TRUNCATED, "the text ends");
    }
    assert_refused(q("{'a':1}\n{'a':\n'x"), NOCK_TRUNCATED, "the row that starts on line 2");
}

TEST(half_of_a_surrogate_pair_is_replaced_on_request) {
    const char *text = q("{'\\udc00':'cut \\ud83d','m':['\\ud83d\\u0041 x']}\n{'m':1}");
    assert_refused(text, NOCK_MALFORMED_TEXT, "--round");
    assert_reads_with((nock_read_options){.round = true}, text, NULL,
                      q("{'\xEF\xBF\xBD':'cut \xEF\xBF\xBD','m':['\\ud83d\\u0041 "
                        "x']}\n{'\xEF\xBF\xBD':null,'m':1}\n"));
    assert_refused_with((nock_read_options){.round = true}, q("{'a':'\\ud83d','b':x}"),
                        NOCK_MALFORMED_TEXT, "column 19: expected a value");
}

/* Row `i` has the number `i`, and one of many other keys. */
static char *sparse_rows(int rows, int keys, const char *between, const char *end) {
    nock_error err = {0};
    nock_vector text = {0};
    nock_vector_print(&text, &err, "%s", *between == ',' ? "[" : "");
    for (int i = 0; i < rows; i++)
        nock_vector_print(&text, &err, "%s{\"i\":%d,\"k%d\":1}", i ? between : "", i, i % keys);
    nock_vector_print(&text, &err, "%s", end);
    return nock_vector_take_text(&text, &err);
}

TEST(rows_with_few_of_many_keys_come_in_batches_of_bounded_size) {
    enum { ROWS = 7000, KEYS = 1000 };
    char *texts[] = {sparse_rows(ROWS, KEYS, "\r\n", ""), sparse_rows(ROWS, KEYS, ",", "]")};
    nock_schema *schema = NULL;
    for (int way = 0; way < 8; way++) {
        nock_error err = {0};
        nock_bytes text = nock_string(texts[way % 2]);
        nock_read_options options = {
            .file_type = "json",
            .schema = way / 2 == 2 ? schema : NULL,
            .text = &(nock_text_input_options){.sample_rows = way / 2 == 3 ? KEYS : 0}};
        nock_stream *stream =
            nock_read(way / 2 == 1 ? trickle(&text) : source_of(text), &options, &err);
        if (!schema) schema = nock_schema_retain(nock_stream_schema(stream));
        int64_t rows = 0;
        for (nock_batch *batch; (batch = nock_stream_next(stream, &err));
             nock_batch_release(batch)) {
            assert_in_range(nock_batch_length(batch) * KEYS * 8, 1, 17 << 20);
            assert_int_equal(
                nock_load_int64(nock_array_buffer(nock_batch_column(batch, 0), 1).data, 0), rows);
            rows += nock_batch_length(batch);
        }
        assert_ok(err);
        assert_int_equal(rows, ROWS);
        nock_stream_release(stream);
    }
    char *faulty = sparse_rows(ROWS, KEYS, "\r\n", " {\"i\":1,\"i\":2}");
    outcome result;
    read_in_blocks(&result, faulty, (nock_read_options){0}, 0);
    assert_non_null(strstr(result.err.message, "line 7000, column 28: the key"));
    nock_schema_release(schema);
    nock_free(faulty);
    nock_free(texts[0]);
    nock_free(texts[1]);
}

TEST(a_repeated_key_is_an_error) {
    assert_refused(q("{'a':1}\n{'a':1,'b':2, 'a':3}"), NOCK_MALFORMED_TEXT,
                   "line 2, column 15: the key \"a\" is repeated");
    assert_refused(q("{'s':[{'k':null,'\\u006b':null}]}"), NOCK_MALFORMED_TEXT,
                   "\"k\" is repeated");
}

TEST(a_lone_object_that_holds_a_table_is_explained) {
    assert_refused(q("{'a':{'0':1,'1':2},'b':{'0':3,'1':4}}"), NOCK_AMBIGUOUS_TEXT,
                   "orient=\"columns\"");
    assert_refused(q("{'0':{'a':1},'1':{'a':2}}"), NOCK_AMBIGUOUS_TEXT, "orient=\"index\"");
    assert_refused(q("{'columns':['a'],'index':[0],'data':[[1]]}"), NOCK_AMBIGUOUS_TEXT,
                   "orient=\"split\"");
    assert_reads_with((nock_read_options){.file_type = "jsonl"}, q("{'a':{'0':1}}"), NULL,
                      q("{'a':{'0':1}}\n"));
    assert_notice(q("{'total':1,'data':[{'a':1}]}"), "jq '.[\"data\"]'");
    assert_notice(q("{'a':[1,2],'b':[3,4]}"), "one object of arrays");
    assert_notice(q("{'x':{'a':1},'y':{'a':2}}"), "one object of objects");
    assert_notice(q("{'a':1,'b':[1]}"), "");
    assert_notice(q("[{'a':{'0':1}}]"), "");
}

TEST(nesting_keys_and_rows_have_limits) {
    nock_read_options shallow = {.limits.depth = 3};
    assert_reads_with(shallow, q("{'a':[{'b':1}]}"), "a: list<struct<b: int64>>", NULL);
    assert_refused_with(shallow, q("{'a':[{'b':[[]]}]}"), NOCK_LIMIT_DEPTH, "line 1, column 1");
    static char deep[100000] = "{\"a\":";
    memset(deep + 5, '[', sizeof deep - 6);
    assert_refused(deep, NOCK_LIMIT_DEPTH, "128 levels");
    assert_refused_with((nock_read_options){.limits.fields = 2}, q("{'a':1}\n{'b':{'c':1}}"),
                        NOCK_LIMIT_FIELDS, "more than 2 different keys");
    assert_refused_with((nock_read_options){.limits.row_bytes = 200}, deep, NOCK_LIMIT_ROW_BYTES,
                        "a bracket may not be closed");
}

TEST(an_array_of_rows_is_written_with_one_on_each_line) {
    nock_batch *batch = batch_of("a: int8", GROUP(GROUP(INT(1)), GROUP(NONE)));
    nock_error err = {0};
    nock_batch *empty = nock_batch_slice(batch, 0, 0, &err);
    const nock_batch *batches[] = {empty, batch, batch};
    const char *expected[] = {"[\n]\n", "[\n]\n", q("[\n{'a':1},\n{'a':null}\n]\n"),
                              q("[\r\n{'a':1},\r\n{'a':null},\r\n{'a':1},\r\n{'a':null}\r\n]\r\n")};
    for (int count = 0; count <= 3; count++) {
        nock_bytes text = {0};
        nock_text_options options = {.line_end =
                                         count == 3 ? NOCK_LINE_END_CRLF : NOCK_LINE_END_LF};
        nock_stream *stream = nock_stream_of(nock_batch_schema(batch), batches, count, &err);
        nock_write(nock_sink_memory(&text), stream,
                   &(nock_write_options){.file_type = "json", .text = &options}, &err);
        assert_ok(err);
        assert_true(nock_bytes_equal(text, nock_string(expected[count])));
        free_bytes(text);
        nock_stream_release(stream);
    }
    nock_batch_release(empty);
    nock_batch_release(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_rows),
        cmocka_unit_test(text_without_rows_or_keys_is_a_table_without_them),
        cmocka_unit_test(lines_before_the_json_can_be_skipped),
        cmocka_unit_test(malformed_text_is_refused_with_its_line_and_column),
        cmocka_unit_test(text_that_is_cut_off_anywhere_in_a_row_is_refused),
        cmocka_unit_test(half_of_a_surrogate_pair_is_replaced_on_request),
        cmocka_unit_test(rows_with_few_of_many_keys_come_in_batches_of_bounded_size),
        cmocka_unit_test(a_repeated_key_is_an_error),
        cmocka_unit_test(a_lone_object_that_holds_a_table_is_explained),
        cmocka_unit_test(nesting_keys_and_rows_have_limits),
        cmocka_unit_test(an_array_of_rows_is_written_with_one_on_each_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
