/* Values, names and schemas as JSON. */
#include "support/samples.h"

#include <math.h>

static const nock_text_options jsonl = {.form = NOCK_JSON_LINES};

TEST(json_has_strings_for_what_it_has_no_number_for) {
    assert_printed(batch_of("h: float16, f: float32, d: float64",
                            GROUP(GROUP(FLOAT(NAN), FLOAT(INFINITY), FLOAT(-INFINITY)))),
                   jsonl, "{\"h\":\"NaN\",\"f\":\"Infinity\",\"d\":\"-Infinity\"}\n");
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_strings_for_what_it_has_no_number_for),
        cmocka_unit_test(maps_are_lists_of_key_and_value_and_encodings_are_their_values),
        cmocka_unit_test(repeated_names_get_suffixes_that_no_other_field_has),
        cmocka_unit_test(json_escapes_every_control_character_anywhere_in_the_text),
        cmocka_unit_test(a_schema_as_json_keeps_metadata_that_is_not_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
