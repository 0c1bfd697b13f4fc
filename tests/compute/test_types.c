/* Simple types and type choices, as types alone. */
#include "compute/oracle.h"

static void assert_type(const nock_type *type, const char *expected) {
    nock_error err = {0};
    char *text = nock_type_text(type, &err);
    assert_ok(err);
    assert_string_equal(text, expected);
    nock_free(text);
}

/* NULL expects the type itself. */
static void expect_simple_if(bool categorical, const char *stored_text, const char *expected) {
    nock_error err = {0};
    nock_type *stored = nock_type_parse(stored_text, &err);
    assert_ok(err);
    nock_type *simple = simple_type(stored, categorical, &err);
    assert_ok(err);
    if (expected)
        assert_type(simple, expected);
    else
        assert_ptr_equal(simple, stored);
    assert_true(nock_reads_as(stored, simple, &err));
    nock_type_release(simple);
    nock_type_release(stored);
}

static void expect_simple(const char *stored, const char *expected) {
    expect_simple_if(true, stored, expected);
}

TEST(plain_types_are_their_own_simple_types) {
    static const char *const types[] = {"null",
                                        "bool",
                                        "int8",
                                        "uint64",
                                        "float16",
                                        "float64",
                                        "date32",
                                        "time32[ms]",
                                        "duration[ns]",
                                        "large_utf8",
                                        "large_binary",
                                        "timestamp[us, Europe/Oslo]",
                                        "decimal128(10, 2)",
                                        "struct<a: int8>",
                                        "dense_union<a: int8, b: bool>",
                                        "large_list<large_utf8>"};
    for (int64_t i = 0; i < NOCK_COUNT(types); i++) expect_simple(types[i], NULL);
    expect_simple(nock_type_id_name(NOCK_INTERVAL_MONTH_DAY_NANO), NULL);
}

TEST(text_binary_and_dates_have_one_type_each) {
    expect_simple("utf8", "large_utf8");
    expect_simple("utf8_view", "large_utf8");
    expect_simple("binary", "large_binary");
    expect_simple("binary_view", "large_binary");
    expect_simple("fixed_size_binary(1)", "large_binary");
    expect_simple("date64", "date32");
}

TEST(lists_and_maps_are_large_lists_with_their_own_fields) {
    expect_simple("list<utf8>", "large_list<large_utf8>");
    expect_simple("list_view<element: int8 not null>", "large_list<element: int8 not null>");
    expect_simple("large_list_view<list<date64>>", "large_list<large_list<date32>>");
    expect_simple("fixed_size_list<bool, 3>", "large_list<bool>");
    expect_simple("map<utf8, int8>",
                  "large_list<entries: struct<key: large_utf8 not null, value: int8> not null>");
}

TEST(children_of_structs_and_unions_become_simple) {
    expect_simple("struct<a: utf8, a: int8>", "struct<a: large_utf8, a: int8>");
    expect_simple("sparse_union<a: binary = 5, b: int8 = 2>",
                  "sparse_union<a: large_binary = 5, b: int8 = 2>");
}

TEST(fixed_size_lists_of_numbers_are_tensors) {
    expect_simple("fixed_size_list<x: float32 not null, 3>", TENSOR("float32", 3, "[3]"));
    expect_simple("list<fixed_size_list<int8, 2>>", "large_list<" TENSOR("int8", 2, "[2]") ">");
    expect_simple("fixed_size_list<extension<arrow.bool8, int8>, 2>",
                  "large_list<extension<arrow.bool8, int8>>");
}

TEST(a_sound_tensor_gets_one_spelling_and_keeps_its_names) {
    expect_simple(TENSOR("int8", 6, " [2, 3], \"permutation\": [0, 1]"),
                  TENSOR("int8", 6, "[2,3]"));
    expect_simple(TENSOR("int8", 6, "[2, 3], \"dim_names\": [\"h\", \"w\"]"),
                  TENSOR("int8", 6, "[2,3],\"dim_names\":[\"h\",\"w\"]"));
}

TEST(a_permuted_or_unsound_tensor_stays_as_it_is) {
    expect_simple(TENSOR("int8", 6, "[2,3],\"permutation\":[1,0]"), NULL);
    expect_simple(TENSOR("int8", 6, "[2,4]"), NULL);
    expect_simple(TENSOR("utf8", 6, "[2,3]"), NULL);
    expect_simple(TENSOR("int8", 6, "[2,"), NULL);
}

TEST(only_extensions_known_to_allow_it_get_simple_storage) {
    expect_simple("extension<arrow.json, utf8>", "extension<arrow.json, large_utf8>");
    expect_simple("extension<arrow.uuid, fixed_size_binary(16)>", NULL);
    expect_simple("extension<geoarrow.point, fixed_size_list<float64, 2>>", NULL);
    expect_simple("extension<geoarrow.wkb, binary>", "extension<geoarrow.wkb, large_binary>");
    expect_simple("extension<grid, list<list<int32>>>", NULL);
    expect_simple("extension<label, dictionary<int8, utf8>>", NULL);
    expect_simple("list<extension<day, date64>>", "large_list<extension<day, date64>>");
    expect_simple("extension<arrow.uuid, dictionary<int8, fixed_size_binary(16)>>",
                  "extension<arrow.uuid, fixed_size_binary(16)>");
    expect_simple("extension<arrow.variable_shape_tensor, struct<data: list<int8>>>", NULL);
}

TEST(only_categoricals_stay_dictionaries) {
    expect_simple("dictionary<uint8, utf8_view>", "dictionary<int32, large_utf8>");
    expect_simple("dictionary<int64, utf8, ordered>", "dictionary<int32, large_utf8, ordered>");
    expect_simple("dictionary<int32, large_utf8>", NULL);
    expect_simple_if(false, "dictionary<int32, utf8>", "large_utf8");
    expect_simple("dictionary<int32, binary>", "large_binary");
    expect_simple("dictionary<int8, list<dictionary<int8, utf8>>>", "large_list<large_utf8>");
    expect_simple("run_end_encoded<int16, date64>", "date32");
}

TEST(columns_of_no_bytes_are_empty_tensors) {
    expect_simple("fixed_size_binary(0)", TENSOR("uint8", 0, "[0]"));
    expect_simple("fixed_size_list<decimal32(3, 1), 0>", TENSOR("uint8", 0, "[0]"));
    expect_simple("fixed_size_list<float32, 0>", TENSOR("float32", 0, "[0]"));
    expect_simple("fixed_size_list<fixed_size_list<float32, 0>, 5>", TENSOR("uint8", 0, "[5,0]"));
    expect_simple("fixed_size_list<struct<a: extension<e, fixed_size_binary(0)>>, 2147483647>",
                  TENSOR("uint8", 0, "[2147483647,0]"));
}

static nock_type *choose(const char *stored_text, bool simple, const char *choice,
                         nock_error *err) {
    nock_type *stored = nock_type_parse(stored_text, err);
    nock_type *base = simple ? simple_type(stored, true, err) : NULL;
    nock_type *type = nock_choose_type((nock_choosing){stored, base}, choice, err);
    nock_type_release(base);
    nock_type_release(stored);
    return type;
}

static void expect_choice(const char *stored, bool simple, const char *choice,
                          const char *expected) {
    nock_error err = {0};
    nock_type *type = choose(stored, simple, choice, &err);
    assert_ok(err);
    assert_type(type, expected);
    nock_type_release(type);
}

static void expect_refusal(const char *stored, const char *choice, const char *message) {
    nock_error err = {0};
    assert_null(choose(stored, false, choice, &err));
    assert_error(err, NOCK_MISUSE, message);
}

TEST(decimal_choices_reach_any_depth) {
    expect_choice("decimal256(40, -3)", false, " Float64\r\n", "float64");
    expect_choice("decimal128(18, 2)", true, "INT64", "int64");
    expect_choice("dictionary<int8, decimal32(5, 2)>", false, "float64", "float64");
    expect_choice("dictionary<int8, decimal32(5, 2)>", true, "decimal", "decimal32(5, 2)");
    const char *order = "struct<name: utf8, prices: list<decimal64(9, 2)>>";
    expect_choice(order, false, "float64", "struct<name: utf8, prices: list<float64>>");
    expect_choice(order, true, "int64", "struct<name: large_utf8, prices: large_list<int64>>");
    expect_choice("extension<money, decimal64(9, 2)>", true, "decimal",
                  "extension<money, decimal64(9, 2)>");
    expect_choice("struct<a: decimal32(5, 2), b: extension<money, decimal64(9, 2)>>", true,
                  "float64", "struct<a: float64, b: extension<money, decimal64(9, 2)>>");
}

TEST(words_stand_for_whole_types) {
    expect_choice(TENSOR("int8", 6, "[2,3]"), false, "list", "list<int8>");
    expect_choice("fixed_size_list<int8, 6>", true, "list", "large_list<int8>");
    expect_choice("list<l: utf8>", false, "LARGE_LIST_VIEW", "large_list_view<l: utf8>");
    expect_choice("fixed_size_list<int8, 6>", false, "tensor", TENSOR("int8", 6, "[6]"));
    expect_choice("dictionary<int8, utf8>", false, "values", "utf8");
    expect_choice("list<dictionary<int8, utf8>>", true, "values", "large_list<large_utf8>");
    expect_choice("run_end_encoded<int32, utf8>", false, "values", "utf8");
    expect_choice("utf8_view", true, "stored", "utf8_view");
}

TEST(type_text_changes_encodings_at_any_depth) {
    expect_choice("binary", false, "UTF8_VIEW", "utf8_view");
    expect_choice("list<l: binary>", false, "large_list<utf8>", "large_list<l: utf8>");
    expect_choice("list<float32>", false, TENSOR("float32", 4, "[2,2]"),
                  TENSOR("float32", 4, "[2,2]"));
    expect_choice("extension<arrow.json, utf8>", false, "utf8", "utf8");
    expect_choice("extension<grid, list<int8>>", true, "extension<grid, large_list<int8>>",
                  "extension<grid, large_list<int8>>");
    expect_choice("dictionary<int8, utf8>", false, "dictionary<uint16, binary>",
                  "dictionary<uint16, binary>");
}

TEST(a_choice_that_does_not_fit_lists_those_that_do) {
    expect_refusal("decimal128(19, 2)", "int64",
                   "cannot convert decimal128(19, 2) to int64; choose float64, decimal or stored");
    expect_refusal("int32", "time32[s]", "a bool or number converts to a bool, a number or text");
    expect_refusal(
        "dictionary<int8, utf8>", "list",
        "values, utf8, large_utf8, utf8_view, binary, large_binary, binary_view or stored");
    expect_refusal("fixed_size_list<int8, 2>", "utf8",
                   "list, large_list, list_view, large_list_view, tensor or stored");
    expect_refusal("date64", "dat32", "the column is date64: choose date32 or stored");
    expect_refusal("struct<a: utf8>", "struct<b: utf8>", "a: the target lacks it");
}

TEST(a_choice_cannot_change_what_values_mean) {
    static const char *const pairs[][2] = {
        {"timestamp[us]", "duration[us]"},
        {"int64", "date64"},
        {"sparse_union<a: utf8 = 1>", "sparse_union<a: utf8 = 2>"},
        {"dictionary<int8, utf8>", "dictionary<int8, utf8, ordered>"},
        {"list<struct<key: int8 not null, value: int8>>", "map<int8, int8>"},
        {"fixed_size_binary(4)", "fixed_size_binary(5)"},
        {"utf8", "extension<arrow.json, utf8>"},
        {"extension<arrow.uuid, fixed_size_binary(16)>", "extension<arrow.uuid, binary>"},
        {TENSOR("int8", 6, "[2,3]"), TENSOR("int8", 6, "[3,2]")},
        {TENSOR("int8", 6, "[2,3],\"permutation\":[1,0]"), TENSOR("int8", 6, "[2,3]")}};
    for (int64_t i = 0; i < NOCK_COUNT(pairs); i++)
        expect_refusal(pairs[i][0], pairs[i][1], "cannot convert");
}

TEST(the_metadata_of_children_carries_over) {
    nock_error err = {0};
    nock_pair id = {nock_string("PARQUET:field_id"), nock_string("7")};
    nock_field item = {"element", nock_type_of(NOCK_INT8), .metadata = {&id, 1}};
    nock_type *stored = nock_type_fixed_size_list(&item, 2, &err);
    nock_type *types[] = {simple_type(stored, true, &err),
                          nock_choose_type((nock_choosing){stored, NULL}, "list<int8>", &err)};
    assert_ok(err);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(nock_field_id(nock_type_field(types[i], 0)), 7);
        nock_type_release(types[i]);
    }
    nock_type_release(stored);
}

static void choose_much(void *context, nock_error *err) {
    nock_type_release(
        choose("struct<a: dictionary<int8, utf8>, b: map<utf8, decimal32(4, 1)>, "
               "c: fixed_size_list<int8, 2>, d: extension<e, dictionary<int8, date64>>>",
               true, context, err));
}

TEST(running_out_of_memory_leaks_nothing) {
    fail_each_allocation(choose_much, "float64");
    fail_each_allocation(choose_much, "values");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_types_are_their_own_simple_types),
        cmocka_unit_test(text_binary_and_dates_have_one_type_each),
        cmocka_unit_test(lists_and_maps_are_large_lists_with_their_own_fields),
        cmocka_unit_test(children_of_structs_and_unions_become_simple),
        cmocka_unit_test(fixed_size_lists_of_numbers_are_tensors),
        cmocka_unit_test(a_sound_tensor_gets_one_spelling_and_keeps_its_names),
        cmocka_unit_test(a_permuted_or_unsound_tensor_stays_as_it_is),
        cmocka_unit_test(only_extensions_known_to_allow_it_get_simple_storage),
        cmocka_unit_test(only_categoricals_stay_dictionaries),
        cmocka_unit_test(columns_of_no_bytes_are_empty_tensors),
        cmocka_unit_test(decimal_choices_reach_any_depth),
        cmocka_unit_test(words_stand_for_whole_types),
        cmocka_unit_test(type_text_changes_encodings_at_any_depth),
        cmocka_unit_test(a_choice_that_does_not_fit_lists_those_that_do),
        cmocka_unit_test(a_choice_cannot_change_what_values_mean),
        cmocka_unit_test(the_metadata_of_children_carries_over),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
