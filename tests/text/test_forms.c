/* What JSON Lines and CSV make of each kind of value. */
#include "support/random.h"
#include "support/samples.h"

#include <jansson.h>
#include <math.h>

static const nock_text_options jsonl = {.form = NOCK_JSON_LINES}, csv = {.form = NOCK_CSV};

TEST(json_has_strings_for_what_it_has_no_number_for) {
    assert_printed(batch_of("h: float16, f: float32, d: float64",
                            GROUP(GROUP(FLOAT(NAN), FLOAT(INFINITY), FLOAT(-INFINITY)))),
                   jsonl, "{\"h\":\"NaN\",\"f\":\"Infinity\",\"d\":\"-Infinity\"}\n");
}

TEST(only_a_zoned_timestamp_ends_in_z_and_it_is_in_utc) {
    assert_printed(
        batch_of("a: timestamp[s, Asia/Tokyo], b: timestamp[ms], c: date64, d: time32[s]",
                 GROUP(GROUP(INT(1), INT(1), INT(-86400000), INT(61)))),
        csv, "a,b,c,d\r\n1970-01-01T00:00:01Z,1970-01-01T00:00:00.001,1969-12-31,00:01:01\r\n");
}

TEST(bytes_are_base64) {
    assert_printed(
        batch_of("b: binary", GROUP(GROUP(TEXT("")), GROUP(TEXT("f")), GROUP(TEXT("fo")),
                                    GROUP(TEXT("foo")), GROUP(TEXT("foo\xff")), GROUP(NONE))),
        csv, "b\r\n\"\"\r\nZg==\r\nZm8=\r\nZm9v\r\nZm9v/w==\r\n\"\"\r\n");
}

TEST(maps_are_lists_of_key_and_value_and_encodings_are_their_values) {
    assert_printed(
        batch_of("m: map<utf8, int8>, d: dictionary<int8, utf8>, "
                 "r: run_end_encoded<int16, bool>, u: dense_union<a: int8, b: utf8>",
                 GROUP(GROUP(GROUP(GROUP(TEXT("k"), INT(-128)), GROUP(TEXT("k"), NONE)), TEXT("x"),
                             nock_cell_bool(true), nock_cell_member(1, (nock_cell[]){TEXT("y")})))),
        jsonl,
        "{\"m\":[{\"key\":\"k\",\"value\":-128},{\"key\":\"k\",\"value\":null}],"
        "\"d\":\"x\",\"r\":true,\"u\":\"y\"}\n");
}

TEST(repeated_names_get_suffixes_that_no_other_field_has) {
    assert_printed(batch_of("a: int8, a: int8, a_2: int8, a: struct<b: null, b: null>",
                            GROUP(GROUP(INT(1), INT(2), INT(3), GROUP(NONE, NONE)))),
                   jsonl, "{\"a\":1,\"a_3\":2,\"a_2\":3,\"a_4\":{\"b\":null,\"b_2\":null}}\n");
}

TEST(json_escapes_every_control_character_anywhere_in_the_text) {
    static const char *const pairs[][2] = {
        {"\"", "\\\""},      {"\\", "\\\\"},          {"\n", "\\n"}, {"\x1b", "\\u001b"},
        {"\x7f", "\\u007f"}, {"\xc2\x9b", "\\u009b"}, {"’", "’"},    {"\xe2\x80\xa8", "\\u2028"},
        {"°", "°"}};
    static const char *const schemas[] = {"t: utf8", "t: large_utf8", "t: utf8_view"};
    char filler[71] = "", text[200], expected[400];
    memset(filler, 'x', 70);
    for (int at = 0; at < 70; at++) {
        for (int64_t i = 0; i < COUNT(pairs); i++) {
            const char *after = filler + 70 - at % 5 * 8;
            snprintf(text, sizeof text, "%.*s%s%s", at, filler, pairs[i][0], after);
            snprintf(expected, sizeof expected, "{\"t\":\"%.*s%s%s\"}\n{\"t\":\"%s\"}\n", at,
                     filler, pairs[i][1], after, filler);
            assert_printed(batch_of(schemas[at % 3], GROUP(GROUP(TEXT(text)), GROUP(TEXT(filler)))),
                           jsonl, expected);
        }
    }
}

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
    const char *quote = strpbrk(text, ",\t\r\n") ? "\"" : "";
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

static nock_batch *uuids(void) {
    nock_cell id = TEXT("0123456789abcde\xff");
    return batch_of("u: extension<arrow.uuid, fixed_size_binary(16)>, "
                    "d: extension<arrow.uuid, dictionary<int8, fixed_size_binary(16)>>, "
                    "l: list<extension<arrow.uuid, fixed_size_binary(16)>>",
                    GROUP(GROUP(id, id, GROUP(id))));
}

TEST(uuids_are_in_hex) {
#define HEX "30313233-3435-3637-3839-6162636465ff"
    assert_printed(uuids(), csv, "u,d,l\r\n" HEX "," HEX ",\"[\"\"" HEX "\"\"]\"\r\n");
    assert_printed(uuids(), jsonl, "{\"u\":\"" HEX "\",\"d\":\"" HEX "\",\"l\":[\"" HEX "\"]}\n");
}

TEST(csv_for_a_terminal_has_no_raw_control_characters) {
    assert_printed(batch_of("t: utf8", GROUP(GROUP(TEXT("a\x1b[2J\"")), GROUP(TEXT("\xc2\x9b")))),
                   (nock_text_options){.form = NOCK_CSV, .terminal = true},
                   "t\r\n\"a\\x1b[2J\"\"\"\r\n\\u009b\r\n");
}

static json_t *parsed(const char *text, size_t size) {
    json_error_t error;
    json_t *json = json_loadb(text, size,
                              JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL |
                                  JSON_ALLOW_NUL,
                              &error);
    if (!json) fail_msg("%s in %.*s", error.text, (int)size, text);
    return json;
}

/* Unquotes a field in place and moves `*rest` behind its separator. A null has no data. */
static nock_bytes next_field(char **rest) {
    char *start = *rest, *to = start, *from = start;
    bool quoted = *from == '"';
    for (from += quoted; quoted ? *from != '"' || *++from == '"' : *from != ',' && *from != '\r';)
        *to++ = *from++;
    assert_true(*from == ',' || (from[0] == '\r' && from[1] == '\n'));
    *rest = from + (*from == ',' ? 1 : 2);
    return (nock_bytes){quoted || to > start ? start : NULL, to - start};
}

static void assert_field_holds(nock_bytes field, const json_t *value, bool is_lone) {
    if (is_lone && json_is_null(value) && !field.size) return;
    assert_int_equal(field.data == NULL, json_is_null(value));
    if (json_is_string(value)) {
        assert_true(nock_bytes_equal(
            field, (nock_bytes){json_string_value(value), (int64_t)json_string_length(value)}));
    } else if (field.data) {
        json_t *found = parsed(field.data, (size_t)field.size);
        assert_true(json_equal(found, value));
        json_decref(found);
    }
}

static void assert_forms_agree(const nock_batch *batch) {
    nock_error err = {0};
    nock_bytes table = {0};
    nock_stream *stream = nock_stream_of(nock_batch_schema(batch), &batch, 1, &err);
    nock_print(nock_sink_memory(&table), stream,
               &(nock_text_options){.form = NOCK_CSV, .verbatim = true}, &err);
    nock_stream_release(stream);
    assert_ok(err);
    char *lines = printed(batch, jsonl), *line = lines, *rest = (char *)table.data;
    for (int64_t i = 0; i < nock_batch_column_count(batch); i++)
        assert_int_equal(next_field(&rest).size,
                         nock_schema_field(nock_batch_schema(batch), i)->name_size);
    for (int64_t row = 0; row < nock_batch_length(batch); row++, line += strcspn(line, "\n") + 1) {
        json_t *object = parsed(line, strcspn(line, "\n"));
        assert_int_equal(json_object_size(object), nock_batch_column_count(batch));
        int64_t i = 0;
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at), i++) {
            assert_int_equal(json_is_null(json_object_iter_value(at)),
                             nock_array_is_null(nock_batch_column(batch, i), row));
            assert_field_holds(next_field(&rest), json_object_iter_value(at),
                               nock_batch_column_count(batch) == 1);
        }
        json_decref(object);
    }
    assert_string_equal(line, "");
    assert_ptr_equal(rest, table.data + table.size);
    nock_free((void *)table.data);
    free(lines);
}

TEST(random_tables_are_valid_json_with_the_same_values_in_csv_whatever_their_layout) {
    for (uint64_t i = 1, seed = 1; i <= 250; i++) {
        nock_schema *schema = random_schema(&seed, 4, 3, RANDOM_ODD_NAMES);
        nock_batch *untidy = random_batch(schema, 25, i, i);
        assert_forms_agree(untidy);
        nock_text_options options = {.terminal = i % 2};
        char *text = printed(untidy, jsonl);
        assert_printed(random_batch(schema, 25, i, 0), options, text);
        free(text);
        nock_batch_release(untidy);
        nock_schema_release(schema);
    }
}

TEST(one_value_is_whole_as_json_and_cut_as_text) {
    nock_error err = {0};
    nock_batch *batch =
        batch_of("d: decimal64(9, 2), l: list<utf8>",
                 GROUP(GROUP(nock_cell_decimal("-12.5"), GROUP(TEXT("東京"), NONE))));
    assert_text(nock_value_json(nock_batch_column(batch, 0), 0, &err), "-12.50");
    assert_text(nock_value_json(nock_batch_column(batch, 1), 0, &err), "[\"東京\",null]");
    assert_text(nock_value_text(nock_batch_column(batch, 1), 0, 6, &err), "[\"東…");
    assert_null(nock_value_json(nock_batch_column(batch, 0), 1, &err));
    assert_error(err, NOCK_MISUSE, "no slot 1");
    nock_batch_release(batch);
}

TEST(a_schema_as_json_keeps_metadata_that_is_not_text) {
    nock_error err = {0};
    nock_type *list = nock_type_parse("list<int8>", &err);
    nock_pair pair = {nock_string("k\n"), nock_string("\xff")};
    nock_schema *schema =
        nock_schema_create(&(nock_field){.name = "l", .type = list, .not_null = true}, 1,
                           &(nock_metadata){&pair, 1}, &err);
    assert_text(
        nock_schema_json(schema, &err),
        "{\"fields\":[{\"name\":\"l\",\"type\":\"list<int8>\",\"nullable\":false,\"fields\":["
        "{\"name\":\"item\",\"type\":\"int8\",\"nullable\":true,\"metadata\":[]}],"
        "\"metadata\":[]}],\"metadata\":[{\"key\":\"k\\n\",\"value_base64\":\"/w==\"}]}");
    assert_text(nock_json_string(nock_string("a\xff"), &err), "\"a\\ufffd\"");
    nock_schema_release(schema);
    nock_type_release(list);
}

TEST(a_byte_order_mark_does_not_hide_a_formula) {
    assert_printed(batch_of("\"\uFEFF=h\": utf8", GROUP(GROUP(TEXT("\uFEFF a")))),
                   (nock_text_options){.form = NOCK_CSV}, "'\uFEFF=h\r\n\uFEFF a\r\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_strings_for_what_it_has_no_number_for),
        cmocka_unit_test(only_a_zoned_timestamp_ends_in_z_and_it_is_in_utc),
        cmocka_unit_test(bytes_are_base64),
        cmocka_unit_test(maps_are_lists_of_key_and_value_and_encodings_are_their_values),
        cmocka_unit_test(repeated_names_get_suffixes_that_no_other_field_has),
        cmocka_unit_test(json_escapes_every_control_character_anywhere_in_the_text),
        cmocka_unit_test(csv_quotes_only_where_it_must_and_tells_null_from_empty),
        cmocka_unit_test(
            csv_guards_and_counts_formulas_in_text_and_headers_but_not_in_numbers_or_base64),
        cmocka_unit_test(verbatim_csv_leaves_formulas_be),
        cmocka_unit_test(csv_leaves_text_that_cannot_compute_as_it_is),
        cmocka_unit_test(csv_guards_text_that_could_compute_whatever_hides_it),
        cmocka_unit_test(a_null_in_a_lone_column_is_quoted_unless_the_column_is_text),
        cmocka_unit_test(uuids_are_in_hex),
        cmocka_unit_test(csv_for_a_terminal_has_no_raw_control_characters),
        cmocka_unit_test(
            random_tables_are_valid_json_with_the_same_values_in_csv_whatever_their_layout),
        cmocka_unit_test(one_value_is_whole_as_json_and_cut_as_text),
        cmocka_unit_test(a_schema_as_json_keeps_metadata_that_is_not_text),
        cmocka_unit_test(a_byte_order_mark_does_not_hide_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
