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
    nock_field field = {.name = name,
                        .type = nock_type_of(NOCK_UTF8),
                        .not_null = true,
                        .metadata = {&id, 1},
                        .name_size = 3};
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

TEST(a_copied_field_takes_the_name_that_it_is_given) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("identifier: int8, \"a\\x00b\": int8", &err);
    static const char *const names[] = {"x", "a much longer name", "abc", NULL};
    for (int i = 0; i < 8; i++) {
        nock_field field = *nock_schema_field(schema, i / 4);
        field.name = names[i % 4];
        nock_type *type = nock_type_struct(&field, 1, &err);
        const nock_field *made = nock_type_field(type, 0);
        assert_true(
            nock_bytes_equal((nock_bytes){made->name, made->name_size}, nock_string(field.name)));
        char *text = nock_field_text(&field, &err), *expected = nock_field_text(made, &err);
        assert_string_equal(text, expected);
        struct ArrowSchema exported;
        assert_true(nock_field_export(&field, &exported, &err));
        assert_string_equal(exported.name, made->name);
        exported.release(&exported);
        nock_free(text);
        nock_free(expected);
        nock_type_release(type);
    }
    nock_field with_nul[] = {*nock_schema_field(schema, 1), *nock_schema_field(schema, 0)};
    with_nul[1].name = "x\0yz";
    with_nul[1].name_size = 4;
    nock_type *type = nock_type_struct(with_nul, 2, &err);
    assert_int_equal(nock_type_field(type, 0)->name_size, 3);
    assert_int_equal(nock_type_field(type, 1)->name_size, 4);
    nock_type_release(type);
    nock_schema_release(schema);
}

TEST(map_entries_keys_and_run_ends_are_never_nullable) {
    nock_error err = {0};
    nock_type *pair = nock_type_parse("struct<k: utf8, v: int8>", &err);
    nock_field entries = {.name = "entries", .type = pair};
    nock_type *maps[] = {nock_type_map(&entries, false, &err),
                         nock_type_from_c_format("+m", &entries, 1, &err),
                         nock_type_parse("map<utf8 nullable, int8>", &err),
                         nock_type_parse("map<e: struct<k: utf8, v: int8> nullable>", &err)};
    for (int i = 0; i < 4; i++) {
        const nock_field *child = nock_type_field(maps[i], 0);
        assert_true(child->not_null && nock_type_field(child->type, 0)->not_null);
        assert_false(nock_type_field(child->type, 1)->not_null);
        nock_type_release(maps[i]);
    }
    nock_type *runs = nock_type_parse("run_end_encoded<int32 nullable, utf8>", &err);
    assert_true(nock_type_field(runs, 0)->not_null);
    nock_type_release(runs);
    nock_type_release(pair);
}

/* Scanning the columns for each name would take 10^10 comparisons. */
TEST(names_are_found_among_very_many_columns) {
    enum { COUNT = 100000 };
    static char names[COUNT][8];
    static nock_field fields[COUNT];
    for (int i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof *names, "c%d", i == COUNT - 1 ? 7 : i);
        fields[i] = (nock_field){.name = names[i], .type = nock_type_of(NOCK_INT8)};
    }
    nock_error err = {0};
    nock_schema *schema = nock_schema_create(fields, COUNT, NULL, &err);
    for (int i = 0; i < COUNT - 1; i++) {
        int64_t count;
        assert_int_equal(nock_schema_lookup(schema, nock_string(names[i]), &count), i);
        assert_int_equal(count, i == 7 ? 2 : 1);
        assert_int_equal(nock_schema_lookup(schema, nock_string(names[i] + 1), NULL), -1);
        if (i != 7) assert_int_equal(nock_schema_find(schema, names[i], &err), i);
    }
    assert_int_equal(nock_schema_find(schema, "c7", &err), -1);
    assert_int_equal(err.detail, NOCK_NO_SUCH_COLUMN);
    assert_error(err, NOCK_MISUSE, "columns 7 and 99999");
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_count_in_structs_but_not_in_lists),
        cmocka_unit_test(impossible_parameters_are_refused),
        cmocka_unit_test(fields_are_copied_with_their_names_and_ids),
        cmocka_unit_test(a_missing_column_lists_near_names_and_a_repeated_one_is_ambiguous),
        cmocka_unit_test(a_copied_field_takes_the_name_that_it_is_given),
        cmocka_unit_test(map_entries_keys_and_run_ends_are_never_nullable),
        cmocka_unit_test(names_are_found_among_very_many_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
