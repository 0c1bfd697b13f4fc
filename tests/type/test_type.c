#include "support/check.h"

static bool equal_as_text(const char *a, const char *b) {
    nock_error err = {0};
    nock_type *x = nock_type_parse(a, &err), *y = nock_type_parse(b, &err);
    assert_ok(err);
    bool equal = nock_type_equal(x, y);
    nock_type_release(x);
    nock_type_release(y);
    return equal;
}

TEST(names_count_in_structs_but_not_in_lists) {
    assert_true(equal_as_text("list<l: int8>", "list<int8>"));
    assert_false(equal_as_text("list<int8 not null>", "list<int8>"));
    assert_false(equal_as_text("struct<a: int8>", "struct<b: int8>"));
    assert_false(equal_as_text("timestamp[us, UTC]", "timestamp[us]"));
    assert_false(equal_as_text("dictionary<int8, utf8>", "dictionary<uint8, utf8>"));
}

TEST(impossible_parameters_are_refused) {
    nock_error err = {0};
    nock_field member = {.name = "a", .type = nock_type_of(NOCK_INT8)}, pair[] = {member, member};
    assert_null(nock_type_decimal(NOCK_DECIMAL32, 10, 0, &err));
    assert_error(err, NOCK_INVALID, "1 to 9 digits, not 10");
    assert_null(nock_type_fixed_size_list(&member, -1, &err));
    assert_error(err, NOCK_INVALID, "negative");
    assert_null(nock_type_union(NOCK_DENSE_UNION, pair, (int8_t[]){5, 5}, 2, &err));
    assert_error(err, NOCK_INVALID, "used twice");
    assert_null(nock_type_dictionary(NOCK_FLOAT32, member.type, false, &err));
    assert_error(err, NOCK_INVALID, "integers");
    assert_null(nock_type_run_end_encoded(NOCK_INT8, member.type, &err));
    assert_error(err, NOCK_INVALID, "run ends");
    assert_null(nock_type_map(&member, false, &err));
    assert_error(err, NOCK_INVALID, "key and value");
    member.name = "\xFF";
    assert_null(nock_type_struct(&member, 1, &err));
    assert_error(err, NOCK_INVALID, "not UTF-8");
    pair[1].metadata =
        (nock_metadata){&(nock_pair){nock_string("ARROW:extension:name"), nock_string("x")}, 1};
    assert_null(nock_type_struct(pair, 2, &err));
    assert_error(err, NOCK_MISUSE, "extension type");
}

TEST(fields_are_copied_with_their_names_and_ids) {
    nock_error err = {0};
    char name[] = "a\0b";
    nock_pair id = {nock_string("PARQUET:field_id"), nock_string("17")};
    nock_field field = {name, nock_type_of(NOCK_UTF8), true, {&id, 1}, 3};
    nock_type *type = nock_type_struct(&field, 1, &err),
              *tagged = nock_type_extension(type, "x.y", nock_string("{}"), &err);
    memset(name, 'z', 3);
    nock_type_release(type);
    const nock_field *copy = nock_type_field(tagged, 0);
    assert_memory_equal(copy->name, "a\0b", 4);
    assert_int_equal(nock_field_id(copy), 17);
    assert_string_equal(nock_type_extension_name(tagged), "x.y");
    assert_null(nock_type_extension_name(nock_type_storage(tagged)));
    id.value = nock_string("2147483648");
    assert_int_equal(nock_field_id(&field), -1);
    nock_type_release(tagged);
}

TEST(a_missing_column_lists_near_names_and_a_repeated_one_is_ambiguous) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("fare: int8, fares: int8, tip: int8, tip: int8", &err);
    assert_int_equal(nock_schema_find(schema, "fares", &err), 1);
    assert_int_equal(nock_schema_find(schema, "Fare", &err), -1);
    assert_error(err, NOCK_MISUSE, "did you mean fare or fares?");
    nock_schema_find(schema, "distance", &err);
    assert_error(err, NOCK_MISUSE, "the columns are fare, fares, tip, tip");
    nock_schema_find(schema, "tip", &err);
    assert_error(err, NOCK_MISUSE, "columns 2 and 3");
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_count_in_structs_but_not_in_lists),
        cmocka_unit_test(impossible_parameters_are_refused),
        cmocka_unit_test(fields_are_copied_with_their_names_and_ids),
        cmocka_unit_test(a_missing_column_lists_near_names_and_a_repeated_one_is_ambiguous),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
