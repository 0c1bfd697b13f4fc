#include "support/random.h"
#include "type/common.h"

/* The common schema as text, or the error's message. */
static const char *common(const char *first, const char *second, bool unify) {
    static char text[600];
    nock_error err = {0};
    nock_schema *a = nock_schema_parse(first, &err), *b = nock_schema_parse(second, &err);
    assert_ok(err);
    nock_schema *both = nock_schema_common(a, b, unify, &err);
    char *printed = nock_schema_text(both, &err);
    snprintf(text, sizeof text, "%s", printed ? printed : err.message);
    nock_free(printed);
    nock_schema_release(a);
    nock_schema_release(b);
    nock_schema_release(both);
    return text;
}

static void assert_meet(const char *first, const char *second, const char *expected) {
    nock_error err = {0};
    nock_type *types[] = {nock_type_parse(first, &err), nock_type_parse(second, &err)};
    nock_type *wanted = expected ? nock_type_parse(expected, &err) : NULL;
    assert_ok(err);
    for (int i = 0; i < 2; i++) {
        nock_type *both = nock_type_common(types[i], types[1 - i], &err);
        if (wanted ? !nock_type_equal(both, wanted) : err.detail != NOCK_SCHEMA_DIFFERS)
            fail_msg("%s and %s give %s", first, second,
                     both ? nock_type_brief(both).text : err.message);
        nock_error_clear(&err);
        nock_type_release(both);
    }
    nock_type_release(types[0]);
    nock_type_release(types[1]);
    nock_type_release(wanted);
}

TEST(numbers_meet_only_where_every_value_is_kept) {
    assert_meet("int8", "int64", "int64");
    assert_meet("uint8", "int8", "int16");
    assert_meet("uint16", "int64", "int64");
    assert_meet("uint64", "int8", "decimal128(20, 0)");
    assert_meet("float16", "float32", "float32");
    assert_meet("int16", "float32", "float32");
    assert_meet("uint32", "float32", "float64");
    assert_meet("decimal32(9, 2)", "decimal32(5, 4)", "decimal64(11, 4)");
    assert_meet("decimal128(4, 2)", "int32", "decimal128(12, 2)");
    assert_meet("decimal32(2, -3)", "decimal32(4, -1)", "decimal32(4, -1)");
    assert_meet("int64", "float64", "float64");
    assert_meet("uint64", "float16", "float64");
    assert_meet("decimal32(3, 1)", "float64", NULL);
    assert_meet("decimal256(76, 0)", "decimal32(2, 1)", NULL);
    assert_meet("bool", "int8", NULL);
    assert_meet("utf8", "int8", NULL);
}

TEST(times_meet_in_the_finer_unit_of_one_zone) {
    assert_meet("date32", "date64", "date64");
    assert_meet("time32[ms]", "time64[us]", "time64[us]");
    assert_meet("duration[s]", "duration[ns]", "duration[ns]");
    assert_meet("timestamp[s, +00:00]", "timestamp[us, Etc/UTC]", "timestamp[us, UTC]");
    assert_meet("timestamp[s, Asia/Tokyo]", "timestamp[ms, Asia/Tokyo]",
                "timestamp[ms, Asia/Tokyo]");
    assert_meet("timestamp[s]", "timestamp[s, UTC]", NULL);
    assert_meet("timestamp[s, Europe/London]", "timestamp[s, UTC]", NULL);
    assert_meet("date32", "timestamp[s]", NULL);
}

TEST(layouts_and_encodings_meet) {
    assert_meet("null", "list<utf8>", "list<utf8>");
    assert_meet("utf8", "utf8_view", "large_utf8");
    assert_meet("fixed_size_binary[2]", "fixed_size_binary[3]", "binary");
    assert_meet("utf8", "binary", NULL);
    assert_meet("list<null>", "large_list<int8 not null>", "large_list<int8>");
    assert_meet("dictionary<int8, utf8>", "large_utf8", "large_utf8");
    assert_meet("dictionary<int8, utf8>", "dictionary<int16, utf8>", "dictionary<int16, utf8>");
    assert_meet("map<utf8, int8>", "map<large_utf8, int16>", "map<large_utf8, int16>");
    assert_meet("list<int8>", "int8", NULL);
}

TEST(an_extension_meets_itself_if_its_metadata_is_the_same_json) {
    nock_error err = {0};
    const nock_type *small = nock_type_of(NOCK_BINARY), *large = nock_type_of(NOCK_LARGE_BINARY);
    nock_type *a = nock_type_extension(small, "x", nock_string("{\"a\": 1, \"b\": 2}"), &err);
    nock_type *b = nock_type_extension(large, "x", nock_string("{\"b\":2,\"a\":1}"), &err);
    nock_type *c = nock_type_extension(small, "x", nock_string("{\"a\":2}"), &err);
    nock_type *both = nock_type_common(a, b, &err);
    assert_true(nock_type_equal(both, b));
    assert_null(nock_type_common(a, c, &err));
    assert_error(err, NOCK_INVALID, "no type holds");
    assert_null(nock_type_common(a, small, &err));
    assert_error(err, NOCK_INVALID, "no type holds");
    nock_type *all[] = {a, b, c, both};
    for (int i = 0; i < 4; i++) nock_type_release(all[i]);
}

TEST(fields_go_by_name_and_missing_ones_need_unify) {
    assert_string_equal(
        common("a: int8 not null, b: utf8, a: bool", "b: null, a: int16, a: bool", 0),
        "a: int16, b: utf8, a: bool");
    const char *one = "s: struct<x: int8 not null>",
               *other = "s: struct<y: utf8 not null>, t: bool";
    assert_string_equal(common(one, other, true), "s: struct<x: int8, y: utf8>, t: bool");
    assert_string_equal(common(one, other, false), "column s.x: the later table lacks it");
}

static nock_type *fold(nock_type *const *rows, int a, int b, int c) {
    nock_error err = {0};
    nock_common all = {0};
    nock_common_add(&all, rows[a], false, &err);
    nock_common_add(&all, rows[b], false, &err);
    nock_common_add(&all, rows[c], false, &err);
    nock_type *result = err.code ? NULL : nock_type_retain(all.type);
    nock_common_free(&all);
    return result;
}

static void assert_order_is_free(nock_type *const *rows, int a, int b, int c) {
    nock_type *x = fold(rows, a, b, c), *y = fold(rows, c, b, a);
    if (x != y && !nock_type_equal(x, y))
        fail_msg("%s, %s, %s", nock_type_brief(rows[a]).text, nock_type_brief(rows[b]).text,
                 nock_type_brief(rows[c]).text);
    nock_error err = {0};
    if (x) nock_columns_check_fit(x, rows[a], false, &err);
    assert_ok(err);
    nock_type_release(x);
    nock_type_release(y);
}

TEST(the_order_of_inputs_does_not_count) {
    enum { COUNT = 48 };
    nock_error err = {0};
    nock_type *rows[COUNT];
    uint64_t seed = 7;
    for (int i = 0; i < COUNT; i++) {
        nock_type *type = i <= NOCK_FLOAT64 ? nock_type_retain(nock_type_of((nock_type_id)i))
                          : i < 16 ? nock_type_decimal(NOCK_DECIMAL32, i - 11, i - 14, &err)
                                   : random_type(&seed, i % 2, 0);
        rows[i] = nock_type_struct(&(nock_field){.name = "x", .type = type}, 1, &err);
        nock_type_release(type);
    }
    assert_ok(err);
    for (int a = 0; a < COUNT; a++)
        for (int b = 0; b < COUNT; b++)
            for (int c = 0; c < a; c++) assert_order_is_free(rows, a, b, c);
    for (int i = 0; i < COUNT; i++) nock_type_release(rows[i]);
}

static void unify_nested(void *context, nock_error *err) {
    (void)context;
    nock_schema *a = nock_schema_parse("s: list<struct<x: int8>>, d: dictionary<int8, utf8>", err);
    nock_schema *b = nock_schema_parse("d: dictionary<int16, utf8>, s: list<struct<y: int8>>", err);
    nock_schema_release(nock_schema_common(a, b, true, err));
    nock_schema_release(a);
    nock_schema_release(b);
}

TEST(running_out_of_memory_is_clean) { fail_each_allocation(unify_nested, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_meet_only_where_every_value_is_kept),
        cmocka_unit_test(times_meet_in_the_finer_unit_of_one_zone),
        cmocka_unit_test(layouts_and_encodings_meet),
        cmocka_unit_test(an_extension_meets_itself_if_its_metadata_is_the_same_json),
        cmocka_unit_test(fields_go_by_name_and_missing_ones_need_unify),
        cmocka_unit_test(the_order_of_inputs_does_not_count),
        cmocka_unit_test(running_out_of_memory_is_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
