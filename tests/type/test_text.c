#include "support/random.h"

#include "type/text.h"

static void assert_reads_as(const char *text, const char *printed) {
    nock_error err = {0};
    nock_type *type = nock_type_parse(text, &err);
    char *found = nock_type_text(type, &err);
    assert_ok(err);
    assert_string_equal(found, printed);
    nock_free(found);
    nock_type_release(type);
}

TEST(every_form_prints_as_it_was_written) {
    static const char *const forms[] = {
        "null",
        "decimal128(10, 2)",
        "decimal32(5, -3)",
        "time32[ms]",
        "duration[ns]",
        "timestamp[s]",
        "timestamp[us, UTC]",
        "timestamp[ns, +05:30]",
        "timestamp[ns, \"tz=odd]\"]",
        "interval_month_day_nano",
        "fixed_size_binary(16)",
        "list<utf8>",
        "list<l: utf8 not null>",
        "large_list_view<int8 not null>",
        "fixed_size_list<float32, 3>",
        "map<utf8, int32>",
        "map<k: utf8, sorted: int32 not null, sorted>",
        "map<pairs: struct<key: utf8 not null, value: int32>, sorted>",
        "struct<>",
        "struct<\"\": bool, \"a b\": bool, 名前: bool, '\"': bool, \"\\x00\\n\\u202e\": bool>",
        "sparse_union<a: int8, b: utf8>",
        "dense_union<a: int8 not null = 5, b: utf8 = 0>",
        "run_end_encoded<int32, utf8>",
        "run_end_encoded<ends: int16, utf8 not null>",
        "dictionary<int32, large_utf8>",
        "dictionary<uint8, list<utf8>, ordered>",
        "extension<arrow.uuid, fixed_size_binary(16)>",
        "extension<my.point, struct<x: float64>, '{\"crs\":\"\\xff\"}'>",
    };
    for (int64_t i = 0; i < NOCK_COUNT(forms); i++) assert_reads_as(forms[i], forms[i]);
}

TEST(aliases_letter_case_and_spacing_are_free) {
    static const char *const forms[][2] = {
        {"STRING", "utf8"},
        {" Large_String\r\n", "large_utf8"},
        {"list < item : double NOT  NULL >", "list<float64 not null>"},
        {"decimal(10)", "decimal128(10, 0)"},
        {"decimal(40,2)", "decimal256(40, 2)"},
        {"time[US]", "time64[us]"},
        {"date32[day]", "date32"},
        {"timestamp(ms, tz=Europe/Oslo )", "timestamp[ms, Europe/Oslo]"},
        {"fixed_size_binary[4]", "fixed_size_binary(4)"},
        {"struct<Trip ID: int8\r\n  not: float,\n>", "struct<\"Trip ID\": int8, not: float32>"},
        {"struct<'\\u00e9': boolean>", "struct<é: bool>"},
    };
    for (int64_t i = 0; i < NOCK_COUNT(forms); i++) assert_reads_as(forms[i][0], forms[i][1]);
}

TEST(errors_give_the_position_and_the_cause) {
    static const char *const cases[][2] = {
        {"a: int46", "character 4: unknown type \"int46\"; did you mean int"},
        {"é: int8,\nb: list<strng>", "line 2, character 9: unknown type \"strng\"; did you mean"},
        {"a: list<utf8", "character 13: expected \">\" but the text ends"},
        {"int64", "character 1: expected \"name: type\" but found \"int64\""},
        {"a: int8 not null b: int8", "expected \",\" but found \"b\""},
        {"a: int8 not nul", "expected \"null\""},
        {"a: timestamp", "a unit such as [ms]"},
        {"a: timestamp[h]", "a unit (s, ms, us or ns) but found \"h\""},
        {"a: time32[ns]", "character 4: time32 cannot count nanoseconds"},
        {"a: decimal32(10, 2)", "decimal32 holds 1 to 9 digits"},
        {"a: fixed_size_binary(99999999999)", "must fit in 32 bits"},
        {"a: fixed_size_list<int8>", "the size of the lists"},
        {"a: dictionary<utf8>", "indices are integers"},
        {"a: map<utf8>", "a struct of key and value"},
        {"a: dense_union<x: int8 = 128>", "0 to 127"},
        {"\"a: int8", "character 1: this quote is never closed"},
        {"\"\\q\": int8", "character 2: unknown escape"},
        {"\"\\xFF\": int8", "not UTF-8"},
        {"a: timestamp[s, \"\\x00\"]", "cannot hold NUL"},
        {"a: extension<x, extension<y, int8>>", "another extension"},
    };
    for (int64_t i = 0; i < NOCK_COUNT(cases); i++) {
        nock_error err = {0};
        assert_null(nock_schema_parse(cases[i][0], &err));
        assert_error(err, NOCK_INVALID, cases[i][1]);
    }
}

TEST(nesting_is_bounded) {
    static const char *const openings[] = {"list<", "extension<x,", "map<", "dictionary<"};
    for (int64_t i = 0; i < NOCK_COUNT(openings); i++) {
        nock_error err = {0};
        nock_vector text = {0};
        for (int level = 0; level < 20000; level++)
            nock_vector_print(&text, &err, "%s", openings[i]);
        char *deep = nock_vector_take_text(&text, &err);
        assert_null(nock_type_parse(deep, &err));
        assert_error(err, NOCK_LIMIT, "levels deep");
        nock_free(deep);
    }
}

static char *text_with_all_names(const nock_type *type, nock_error *err) {
    nock_vector text = {0};
    nock_type_print(&text, type, NOCK_NAMES_ALL, err);
    return nock_vector_take_text(&text, err);
}

TEST(default_names_show_on_request) {
    nock_error err = {0};
    nock_type *type = nock_type_parse("map<utf8, list<run_end_encoded<int16, bool>>>", &err);
    char *text = text_with_all_names(type, &err);
    assert_string_equal(
        text, "map<key: utf8, value: list<item: run_end_encoded<run_ends: int16, values: bool>>>");
    nock_free(text);
    nock_type_release(type);
}

TEST(random_schemas_parse_back_with_every_name) {
    for (uint64_t seed = 0, round = 0; round < 1000; round++) {
        nock_error err = {0};
        nock_schema *schema = random_schema(&seed, (int64_t)round % 4, 3, RANDOM_ODD_NAMES);
        char *text = nock_schema_text(schema, &err);
        nock_schema *back = nock_schema_parse(text, &err);
        char *full = text_with_all_names(nock_schema_type(schema), &err);
        char *full_back = text_with_all_names(nock_schema_type(back), &err);
        nock_type *from_full = nock_type_parse(full, &err);
        if (err.code) fail_msg("%s\n%s", text, err.message);
        assert_true(nock_schema_equal(schema, back));
        assert_true(nock_type_equal(nock_schema_type(schema), from_full));
        assert_string_equal(full, full_back);
        for (const char *c = text; *c; c++) assert_true((uint8_t)*c >= ' ');
        nock_free(text);
        nock_free(full);
        nock_free(full_back);
        nock_type_release(from_full);
        nock_schema_release(back);
        nock_schema_release(schema);
    }
}

TEST(damaged_text_gives_a_schema_or_an_error) {
    static const char marks[] = "<>,:\"'\\[]()= \n\xC3x0";
    for (uint64_t seed = 1, round = 0; round < 3000; round++) {
        nock_error err = {0};
        nock_schema *schema = random_schema(&seed, 1, 2, RANDOM_ODD_NAMES);
        char *text = nock_schema_text(schema, &err);
        int64_t at = random_below(&seed, (int64_t)strlen(text));
        text[at] = marks[random_below(&seed, sizeof marks)];
        nock_schema *parsed = nock_schema_parse(text, &err);
        assert_true(parsed ? !err.code : err.code == NOCK_INVALID);
        nock_schema_release(parsed);
        nock_schema_release(schema);
        nock_free(text);
    }
}

TEST(a_brief_is_cut_between_characters) {
    nock_error err = {0};
    nock_vector text = {0};
    nock_vector_print(&text, &err, "list<");
    for (int i = 0; i < 100; i++) nock_vector_print(&text, &err, "語");
    nock_vector_print(&text, &err, ": int8>");
    char *long_name = nock_vector_take_text(&text, &err);
    nock_type *type = nock_type_parse(long_name, &err);
    nock_brief brief = nock_type_brief(type);
    assert_string_equal(brief.text + strlen(brief.text) - 6, "語...");
    assert_string_equal(nock_type_brief(nock_type_of(NOCK_UTF8)).text, "utf8");
    nock_type_release(type);
    nock_free(long_name);
}

static void parse_and_print(void *text, nock_error *err) {
    nock_schema *schema = nock_schema_parse(text, err);
    nock_free(nock_schema_text(schema, err));
    nock_free(nock_field_text(nock_schema_field(schema, 0), err));
    nock_schema_release(schema);
}

TEST(running_out_of_memory_leaks_nothing) {
    fail_each_allocation(parse_and_print,
                         "'a b': map<utf8, dense_union<x: timestamp[s, UTC] = 3>>, "
                         "c: dictionary<int8, extension<e, list<decimal(3)>, 'x'>>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_prints_as_it_was_written),
        cmocka_unit_test(aliases_letter_case_and_spacing_are_free),
        cmocka_unit_test(errors_give_the_position_and_the_cause),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(default_names_show_on_request),
        cmocka_unit_test(random_schemas_parse_back_with_every_name),
        cmocka_unit_test(damaged_text_gives_a_schema_or_an_error),
        cmocka_unit_test(a_brief_is_cut_between_characters),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
