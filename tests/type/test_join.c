#include "support/check.h"
#include "type/join.h"
#include "type/metadata.h"

#define PAIR(key, value)                                                                           \
    { nock_string(key), nock_string(value) }
#define METADATA(...)                                                                              \
    ((nock_metadata){(const nock_pair[]){__VA_ARGS__},                                             \
                     sizeof((const nock_pair[]){__VA_ARGS__}) / sizeof(nock_pair)})
#define NONE ((nock_metadata){0})

#define GEO(version, crs, facts)                                                                   \
    "{\"version\":\"" version "\",\"columns\":{\"a\":{\"crs\":\"" crs "\"," facts "}}}"
#define POINTS(box) "\"geometry_types\":[\"Point\"],\"bbox\":" box
#define PANDAS(index, dtype, version)                                                              \
    "{\"index_columns\":[" index "],\"columns\":[{\"numpy_type\":\"" dtype "\"}],"                 \
    "\"pandas_version\":\"" version "\"}"
#define RANGE(stop) "{\"kind\":\"range\",\"start\":0,\"stop\":" #stop "}"

/* `a: dictionary<int8, struct<b: int8>>`, where b has `inner`. */
static nock_schema *make(nock_metadata outer, nock_metadata inner, nock_error *err) {
    nock_field b = {.name = "b", .type = nock_type_of(NOCK_INT8), .metadata = inner};
    nock_type *values = nock_type_struct(&b, 1, err);
    nock_type *type = nock_type_dictionary(NOCK_INT8, values, false, err);
    nock_schema *schema =
        nock_schema_create(&(nock_field){.name = "a", .type = type}, 1, &outer, err);
    nock_type_release(type);
    nock_type_release(values);
    return schema;
}

/* The value of `key` once the two are put together: "(same)" if the first schema is the result, or
 * the error's message. NULL stands for no entry. */
static const char *combined(const char *key, const char *first, const char *second, bool append) {
    static char text[600];
    nock_error err = {0};
    nock_schema *a = make(first ? METADATA(PAIR(key, first)) : NONE, NONE, &err);
    nock_schema *b = make(second ? METADATA(PAIR(key, second)) : NONE, NONE, &err);
    nock_schema *both =
        append ? nock_schema_for_append(a, b, &err) : nock_schema_join(a, b, NULL, &err);
    if (err.code) assert_int_equal(err.detail, NOCK_METADATA_DIFFERS);
    const char *value = nock_metadata_get(nock_schema_metadata(both), key).data;
    snprintf(text, sizeof text, "%s",
             err.code    ? err.message
             : both == a ? "(same)"
             : value     ? value
                         : "(none)");
    nock_schema_release(a);
    nock_schema_release(b);
    nock_schema_release(both);
    return text;
}

static void assert_refused(const char *key, const char *first, const char *second) {
    for (int i = 0; i < 4; i++) {
        const char *message = combined(key, i & 1 ? first : second, i & 1 ? second : first, i & 2);
        assert_non_null(strstr(message, "the metadata key"));
        assert_non_null(strstr(message, key));
    }
}

static void assert_joined(const char *key, const char *first, const char *second,
                          const char *expected) {
    const char *found = combined(key, first, second, false);
    assert_string_equal(strcmp(found, "(same)") ? found : first, expected);
    found = combined(key, second, first, false);
    assert_string_equal(strcmp(found, "(same)") ? found : second, expected);
}

TEST(field_metadata_must_agree_at_any_depth) {
    nock_error err = {0};
    nock_schema *red = make(NONE, METADATA(PAIR("k", "red"), PAIR("j", "{\"a\":1,\"b\":2}")), &err);
    nock_schema *same =
        make(NONE, METADATA(PAIR("j", "{\"b\": 2, \"a\": 1}"), PAIR("k", "red")), &err);
    nock_schema *blue =
        make(NONE, METADATA(PAIR("k", "blue"), PAIR("j", "{\"a\":1,\"b\":2}")), &err);
    nock_schema *bare = make(NONE, NONE, &err), *other = nock_schema_parse("a: int8", &err);
    nock_schema *both = nock_schema_join(red, same, NULL, &err);
    assert_ptr_equal(both, red);
    assert_null(nock_schema_join(red, blue, NULL, &err));
    assert_error(err, NOCK_INVALID, "column a.b: the metadata key k differs");
    assert_null(nock_schema_for_append(bare, red, &err));
    assert_error(err, NOCK_INVALID, "column a.b: the metadata key j is in only one");
    assert_null(nock_schema_join(red, other, NULL, &err));
    assert_int_equal(err.detail, NOCK_SCHEMA_DIFFERS);
    nock_schema *all[] = {red, same, blue, bare, other, both};
    for (int i = 0; i < 6; i++) nock_schema_release(all[i]);
}

TEST(hugging_face_features_must_agree_and_a_stale_fingerprint_goes) {
    const char *plain = "{\"info\":{\"features\":[\"no\",\"yes\"]}}";
    const char *marked =
        "{\"info\": {\"features\": [\"no\", \"yes\"], \"splits\": 1}, \"fingerprint\": 7}";
    assert_refused("huggingface", plain, "{\"info\":{\"features\":[\"yes\",\"no\"]}}");
    assert_refused("huggingface", plain, NULL);
    assert_refused("huggingface", plain, "not JSON");
    assert_joined("huggingface", "not JSON", "not JSON", "not JSON");
    assert_joined("huggingface", plain, marked, plain);
    assert_string_equal(combined("huggingface", plain, marked, true), "(same)");
    assert_string_equal(combined("huggingface", marked, plain, true), plain);
}

TEST(a_pandas_range_and_version_do_not_count) {
    const char *three = PANDAS(RANGE(3), "Int64", "2.1"), *five = PANDAS(RANGE(5), "Int64", "2.2");
    assert_refused("pandas", three, PANDAS(RANGE(3), "int64", "2.1"));
    assert_refused("pandas", three, PANDAS("\"a\"", "Int64", "2.1"));
    assert_joined("pandas", three, five, PANDAS("", "Int64", "2.2"));
    assert_joined("pandas", three, NULL, PANDAS("", "Int64", "2.1"));
    assert_joined("pandas", PANDAS("", "a", "1"), NULL, PANDAS("", "a", "1"));
    assert_string_equal(combined("pandas", three, five, true), "(same)");
    assert_string_equal(combined("pandas", three, NULL, true), "(same)");
    assert_string_equal(combined("pandas", NULL, three, true), PANDAS("", "Int64", "2.1"));
}

#define INDEX(name, start, stop, step)                                                             \
    "{\"index_columns\":[{\"kind\":\"range\",\"name\":" name ",\"start\":" #start                  \
    ",\"stop\":" #stop ",\"step\":" #step "}]}"
#define YEARS(start, stop, step) INDEX("\"year\"", start, stop, step)

TEST(ranges_that_continue_are_combined_and_other_named_ones_refused) {
    static const char *const cases[][3] = {{YEARS(1, 4, 1), YEARS(4, 6, 1), YEARS(1, 6, 1)},
                                           {YEARS(9, 4, -2), YEARS(3, 0, -2), YEARS(9, -1, -2)},
                                           {YEARS(0, 1, 1), YEARS(5, 15, 5), YEARS(0, 15, 5)},
                                           {YEARS(0, 0, 1), YEARS(4, 6, 1), YEARS(4, 6, 1)},
                                           {YEARS(4, 6, 1), YEARS(0, 0, 1), "(same)"}};
    for (int i = 0; i < 10; i++)
        assert_string_equal(combined("pandas", cases[i / 2][0], cases[i / 2][1], i % 2),
                            cases[i / 2][2]);
    const char *const misfits[] = {YEARS(1, 4, 1),
                                   YEARS(5, 7, 1),
                                   YEARS(4, 8, 2),
                                   YEARS(4, 8, 0),
                                   YEARS(4, 9223372036854775807, 1),
                                   INDEX("\"id\"", 4, 6, 1),
                                   INDEX("null", 4, 6, 1),
                                   NULL};
    for (int i = 0; i < 8; i++) assert_refused("pandas", YEARS(1, 4, 1), misfits[i]);
    const char *first = INDEX("null", 1, 4, 1), *next = INDEX("null", 4, 6, 1);
    assert_string_equal(combined("pandas", first, next, false), INDEX("null", 1, 6, 1));
    assert_string_equal(combined("pandas", first, next, true), "(same)");
    assert_string_equal(combined("pandas", next, first, false), "{\"index_columns\":[]}");
}

#define COLUMN_OF(name, kind, dtype)                                                               \
    "{\"columns\":[{\"field_name\":\"" name "\",\"pandas_type\":\"" kind                           \
    "\",\"numpy_type\":\"" dtype "\"}]}"

TEST(the_types_that_pandas_has_for_text_agree) {
    const char *old = COLUMN_OF("a", "unicode", "object");
    assert_string_equal(combined("pandas", old, COLUMN_OF("a", "object", "str"), true), "(same)");
    assert_string_equal(combined("pandas", old, COLUMN_OF("a", "unicode", "string"), true),
                        "(same)");
    assert_refused("pandas", old, COLUMN_OF("a", "bytes", "object"));
}

TEST(entries_of_columns_that_the_schema_lacks_do_not_count) {
    assert_joined("pandas", COLUMN_OF("z", "int64", "int64"), COLUMN_OF("z", "float64", "float64"),
                  "{\"columns\":[]}");
    assert_joined("huggingface", "{\"info\":{\"features\":{\"a\":1,\"z\":1}}}",
                  "{\"info\":{\"features\":{\"a\":1,\"z\":2}}}",
                  "{\"info\":{\"features\":{\"a\":1}}}");
    assert_string_equal(combined("geo", "{\"columns\":{\"z\":{}}}", NULL, false), "(none)");
}

TEST(an_outgrown_bounding_box_and_type_list_are_removed) {
    const char *small = GEO("1.0", "x", POINTS("[1,1,2,2]"));
    const char *large = GEO("1.1", "x", POINTS("[0,0,3,3.5]"));
    const char *lines = GEO("1.0", "x", "\"geometry_types\":[\"LineString\"],\"bbox\":[1,1,2,2]");
    assert_refused("geo", small, GEO("1.0", "y", POINTS("[1,1,2,2]")));
    assert_refused("geo", small, NULL);
    assert_joined("geo", small, small, small);
    assert_joined("geo", small, large, GEO("1.1", "x", "\"geometry_types\":[\"Point\"]"));
    assert_joined("geo", small, lines, GEO("1.0", "x", "\"geometry_types\":[],\"bbox\":[1,1,2,2]"));
    assert_string_equal(combined("geo", large, small, true), "(same)");
    assert_string_equal(combined("geo", small, large, true),
                        GEO("1.0", "x", "\"geometry_types\":[\"Point\"]"));
    /* This box crosses the antimeridian. */
    assert_null(strstr(combined("geo", large, GEO("1.1", "x", POINTS("[2,1,1,2]")), true), "same"));
}

TEST(other_entries_that_disagree_are_left_out_and_reported_once) {
    nock_error err = {0};
    nock_schema *a = make(METADATA(PAIR("day", "1"), PAIR("by", "me"), PAIR("x", "")), NONE, &err);
    nock_schema *b = make(METADATA(PAIR("by", "me"), PAIR("day", "2"), PAIR("y", "")), NONE, &err);
    nock_vector left_out = {0};
    nock_schema *two = nock_schema_join(a, b, &left_out, &err);
    nock_schema *three = nock_schema_join(two, a, &left_out, &err);
    assert_ptr_equal(three, two);
    assert_true(nock_metadata_equal(two->metadata, METADATA(PAIR("by", "me"))));
    assert_int_equal(left_out.size, sizeof "x\0y\0day");
    assert_memory_equal(left_out.data, "x\0y\0day", sizeof "x\0y\0day");
    assert_string_equal(combined("day", "1", "2", true), "(same)");
    nock_vector_free(&left_out);
    nock_schema *all[] = {a, b, two, three};
    for (int i = 0; i < 4; i++) nock_schema_release(all[i]);
}

static void drop_and_join(void *context, nock_error *err) {
    (void)context;
    nock_metadata both = METADATA(PAIR("k", "1"), PAIR("pandas", PANDAS(RANGE(1), "a", "1")));
    nock_schema *schema = make(both, both, err);
    nock_schema *same = nock_schema_drop_metadata(schema, (const char *[]){"z", NULL}, err);
    nock_schema *less = nock_schema_drop_metadata(schema, (const char *[]){"z", "k", NULL}, err);
    nock_metadata rest = {both.pairs + 1, 1};
    nock_schema *expected = make(METADATA(PAIR("y", "")), rest, err);
    nock_vector left_out = {0};
    nock_schema *joined = nock_schema_join(less, expected, &left_out, err);
    if (joined) {
        assert_ptr_equal(same, schema);
        assert_true(nock_metadata_equal(less->metadata, rest));
    }
    nock_vector_free(&left_out);
    nock_schema *all[] = {schema, same, less, expected, joined};
    for (int i = 0; i < 5; i++) nock_schema_release(all[i]);
}

TEST(keys_are_dropped_at_any_depth) { fail_each_allocation(drop_and_join, NULL); }

TEST(many_keys_are_joined_and_set_without_comparing_each_with_each) {
    enum { COUNT = 200000 };
    static int32_t keys[COUNT + 1];
    static nock_pair pairs[COUNT + 1];
    for (int32_t i = 0; i <= COUNT; i++) {
        keys[i] = i;
        pairs[i].key = (nock_bytes){(const char *)&keys[i], 4};
    }
    nock_error err = {0};
    nock_metadata low = {pairs, COUNT}, high = {pairs + 1, COUNT};
    nock_schema *a = make(low, NONE, &err), *b = make(high, NONE, &err);
    nock_schema *both = nock_schema_join(a, b, NULL, &err);
    assert_int_equal(nock_schema_metadata(both).count, COUNT - 1);
    nock_metadata all = nock_metadata_set(low, high, &err);
    assert_true(nock_metadata_equal(all, (nock_metadata){pairs, COUNT + 1}));
    nock_free((void *)all.pairs);
    nock_schema_release(a);
    nock_schema_release(b);
    nock_schema_release(both);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(field_metadata_must_agree_at_any_depth),
        cmocka_unit_test(hugging_face_features_must_agree_and_a_stale_fingerprint_goes),
        cmocka_unit_test(a_pandas_range_and_version_do_not_count),
        cmocka_unit_test(ranges_that_continue_are_combined_and_other_named_ones_refused),
        cmocka_unit_test(the_types_that_pandas_has_for_text_agree),
        cmocka_unit_test(entries_of_columns_that_the_schema_lacks_do_not_count),
        cmocka_unit_test(an_outgrown_bounding_box_and_type_list_are_removed),
        cmocka_unit_test(other_entries_that_disagree_are_left_out_and_reported_once),
        cmocka_unit_test(keys_are_dropped_at_any_depth),
        cmocka_unit_test(many_keys_are_joined_and_set_without_comparing_each_with_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
