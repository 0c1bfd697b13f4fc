#include "compute/cast/conversion.h"
#include "parquet/format/arrow_schema.h"
#include "parquet/format/footer.h"
#include "stream/converter.h"
#include "support/random.h"
#include "type/leaf.h"

typedef nock_parquet_schema_element element;

enum { REQUIRED, OPTIONAL, REPEATED };
enum {
    UTF8,
    MAP,
    MAP_KEY_VALUE,
    LIST,
    DECIMAL = 5,
    TIMESTAMP_MILLIS = 9,
    UINT_8 = 11,
    INTERVAL = 21
};

#define NAMED(repetition, text)                                                                    \
    .name = {text, sizeof(text) - 1}, .repetition_type = (repetition), .has_repetition_type = true
#define GROUP(repetition, text, count)                                                             \
    NAMED(repetition, text), .num_children = (count), .has_num_children = true
#define LEAF(repetition, text, physical)                                                           \
    NAMED(repetition, text), .type = NOCK_PARQUET_##physical, .has_type = true
#define FIXED(size)                                                                                \
    LEAF(OPTIONAL, "a", FIXED_LEN_BYTE_ARRAY), .type_length = (size), .has_type_length = true
#define CONVERTED(number) .converted_type = (number), .has_converted_type = true
#define ELEMENTS(...)                                                                              \
    ((nock_thrift_list){.count = NOCK_COUNT(((element[]){{GROUP(0, "", 1)}, __VA_ARGS__})),        \
                        .items = (element[]){{GROUP(0, "", 1)}, __VA_ARGS__}})

static nock_parquet_schema *read_lists(nock_thrift_list elements, nock_thrift_list pairs,
                                       nock_error *err) {
    nock_parquet_file_meta_data file = {.schema = elements,
                                        .key_value_metadata = pairs,
                                        .created_by = nock_string("nock version 1")};
    nock_vector bytes = {0};
    nock_thrift_encode(&nock_parquet_file_meta_data_struct, &file, &bytes, err);
    nock_thrift_decode(&nock_parquet_file_meta_data_struct,
                       (nock_bytes){(char *)bytes.data, bytes.size}, &file, err);
    nock_limits limits = nock_limits_resolve(NULL);
    nock_parquet_schema *schema = nock_parquet_schema_of_file(&file, &limits, NULL, err);
    nock_vector_free(&bytes);
    return schema;
}

static void assert_reads_with(nock_thrift_list elements, nock_pair pair, const char *expected) {
    nock_error err = {0};
    nock_parquet_schema *schema =
        read_lists(elements, (nock_thrift_list){.count = pair.key.size > 0, .items = &pair}, &err);
    nock_schema *wanted = nock_schema_parse(expected, &err);
    assert_ok(err);
    nock_schema_expect(wanted, schema->arrow, &err);
    assert_ok(err);
    nock_schema_release(wanted);
    nock_parquet_schema_free(schema);
}

static void assert_reads(nock_thrift_list elements, const char *expected) {
    assert_reads_with(elements, (nock_pair){0}, expected);
}

static void encode_hint(const char *text, nock_pair *entries, nock_arena *arena) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(text, &err);
    nock_parquet_arrow_schema_encode(schema, entries, arena, &err);
    assert_ok(err);
    nock_schema_release(schema);
}

static void assert_hint_gives(nock_thrift_list elements, const char *hint, const char *expected) {
    nock_arena *arena = nock_arena_new(0, &(nock_error){0});
    nock_pair entries[NOCK_PARQUET_SCHEMA_ENTRIES];
    encode_hint(hint, entries, arena);
    assert_reads_with(elements, entries[0], expected);
    nock_arena_drop(arena);
}

TEST(legacy_lists_follow_the_rules_of_the_specification) {
    assert_reads(ELEMENTS({LEAF(REPEATED, "a", INT32)}), "a: list<int32 not null> not null");
    element list = {GROUP(OPTIONAL, "a", 1), CONVERTED(LIST)}, x = {LEAF(OPTIONAL, "x", INT32)};
    assert_reads(ELEMENTS(list, {LEAF(REPEATED, "x", INT32)}), "a: list<int32 not null>");
    assert_reads(ELEMENTS(list, {GROUP(REPEATED, "e", 2)}, x, x),
                 "a: list<struct<x: int32, x: int32> not null>");
    assert_reads(ELEMENTS(list, {GROUP(REPEATED, "array", 1), CONVERTED(LIST)},
                          {LEAF(REPEATED, "array", INT32)}),
                 "a: list<list<int32 not null> not null>");
    assert_reads(ELEMENTS(list, {GROUP(REPEATED, "array", 1)}, x),
                 "a: list<struct<x: int32> not null>");
    assert_reads(ELEMENTS(list, {GROUP(REPEATED, "a_tuple", 1)}, x),
                 "a: list<struct<x: int32> not null>");
    assert_reads(ELEMENTS(list, {GROUP(REPEATED, "bag", 1)}, x), "a: list<int32>");
    assert_reads(ELEMENTS(list, x), "a: struct<x: int32>");
}

TEST(legacy_maps_are_maps_and_one_without_values_is_a_list) {
    element key = {LEAF(OPTIONAL, "k", INT32)}, value = {LEAF(OPTIONAL, "v", DOUBLE)};
    assert_reads(ELEMENTS({GROUP(OPTIONAL, "a", 1), CONVERTED(MAP_KEY_VALUE)},
                          {GROUP(REPEATED, "map", 2)}, key, value),
                 "a: map<int32, float64>");
    assert_reads(ELEMENTS({GROUP(OPTIONAL, "a", 1), CONVERTED(MAP)},
                          {GROUP(REPEATED, "map", 1), CONVERTED(MAP_KEY_VALUE)}, key),
                 "a: list<int32>");
}

TEST(converted_types_stand_for_logical_types) {
    assert_reads(ELEMENTS({LEAF(OPTIONAL, "a", INT32), CONVERTED(UINT_8)}), "a: uint8");
    assert_reads(ELEMENTS({LEAF(OPTIONAL, "a", INT64), CONVERTED(TIMESTAMP_MILLIS)}),
                 "a: timestamp[ms, UTC]");
    assert_reads(ELEMENTS({FIXED(12), CONVERTED(INTERVAL)}), "a: interval_month_day_nano");
    assert_reads(ELEMENTS({FIXED(20), CONVERTED(DECIMAL), .precision = 40, .has_precision = true}),
                 "a: decimal256(40, 0)");
}

TEST(a_logical_type_that_is_unknown_or_misplaced_reads_as_its_storage) {
    assert_reads(ELEMENTS({LEAF(OPTIONAL, "a", BYTE_ARRAY), .logical_type.kind = 2555}),
                 "a: binary");
    assert_reads(ELEMENTS({LEAF(OPTIONAL, "a", INT32), CONVERTED(UTF8)}), "a: int32");
    assert_reads(ELEMENTS({FIXED(15), .logical_type.kind = NOCK_PARQUET_UUID}),
                 "a: fixed_size_binary(15)");
}

TEST(int96_counts_microseconds_only_if_spark_wrote_it) {
    element leaf = {LEAF(OPTIONAL, "a", INT96)};
    assert_reads(ELEMENTS(leaf), "a: timestamp[ns]");
    assert_reads_with(ELEMENTS(leaf),
                      (nock_pair){nock_string("org.apache.spark.version"), nock_string("3")},
                      "a: timestamp[us]");
}

TEST(an_arrow_schema_that_does_not_fit_changes_nothing) {
    element number = {LEAF(OPTIONAL, "a", INT64)};
    element moment = {LEAF(OPTIONAL, "a", INT64), CONVERTED(TIMESTAMP_MILLIS)};
    element cents = {LEAF(OPTIONAL, "a", INT32), CONVERTED(DECIMAL), .precision = 5,
                     .has_precision = true,      .scale = 2,         .has_scale = true};
    assert_hint_gives(ELEMENTS(number), "a: duration[s]", "a: duration[s]");
    assert_hint_gives(ELEMENTS(number), "b: duration[s]", "a: int64");
    assert_hint_gives(ELEMENTS(number), "a: duration[s], b: int8", "a: int64");
    assert_hint_gives(ELEMENTS(number), "a: uint64 not null", "a: int64");
    assert_hint_gives(ELEMENTS(number), "a: float64", "a: int64");
    assert_hint_gives(ELEMENTS(number), "a: list<int64>", "a: int64");
    assert_hint_gives(ELEMENTS(moment), "a: timestamp[ns, Asia/Tokyo]",
                      "a: timestamp[ms, Asia/Tokyo]");
    assert_hint_gives(ELEMENTS(cents), "a: decimal32(5, 3)", "a: decimal128(5, 2)");
    assert_reads_with(ELEMENTS(number),
                      (nock_pair){nock_string("ARROW:schema"), nock_string("/////xAAAAA?")},
                      "a: int64");
}

TEST(only_nock_is_told_of_types_that_other_readers_refuse) {
    element number = {LEAF(OPTIONAL, "a", INT64)};
    assert_hint_gives(ELEMENTS(number), "a: run_end_encoded<int32, duration[s]>", "a: duration[s]");
    nock_error err = {0};
    nock_arena *arena = nock_arena_new(0, &err);
    nock_pair entries[NOCK_PARQUET_SCHEMA_ENTRIES];
    for (int is_replaced = 0; is_replaced < 2; is_replaced++) {
        encode_hint(is_replaced ? "a: int64" : "a: run_end_encoded<int32, duration[s]>", entries,
                    arena);
        nock_parquet_schema *schema =
            read_lists(ELEMENTS(number), (nock_thrift_list){.count = 2, .items = entries}, &err);
        assert_int_equal(schema->leaves[0]->type->id,
                         is_replaced ? NOCK_INT64 : NOCK_RUN_END_ENCODED);
        assert_int_equal(schema->arrow->metadata.count, 0);
        nock_parquet_schema_free(schema);
    }
    nock_arena_drop(arena);
}

static void assert_refused(nock_thrift_list elements, nock_code code, const char *text) {
    nock_error err = {0};
    assert_null(read_lists(elements, (nock_thrift_list){0}, &err));
    assert_error(err, code, text);
}

TEST(a_broken_tree_is_refused) {
    element x = {LEAF(OPTIONAL, "x", INT32)};
    assert_refused(ELEMENTS({GROUP(OPTIONAL, "a", INT32_MAX)}, x), NOCK_INVALID,
                   "column a: the schema lacks");
    assert_refused(ELEMENTS(x, x), NOCK_INVALID, "belong to no group");
    assert_refused(ELEMENTS({GROUP(OPTIONAL, "s", 1)}, {FIXED(0)}), NOCK_INVALID,
                   "column s.a: its fixed length");
    element deep[1000];
    for (int i = 0; i < 1000; i++) deep[i] = i < 999 ? (element){GROUP(REPEATED, "g", 1)} : x;
    assert_refused((nock_thrift_list){.count = 1000, .items = deep}, NOCK_LIMIT, "levels deep");
}

static void assert_same_levels(const nock_parquet_node *a, const nock_parquet_node *b) {
    assert_int_equal(a->kind, b->kind);
    assert_int_equal(a->slot_level, b->slot_level);
    assert_int_equal(a->definition_level, b->definition_level);
    assert_int_equal(a->repetition_level, b->repetition_level);
    assert_int_equal(a->stored_width, b->stored_width);
    assert_int_equal(a->child_count, b->child_count);
    assert_true(!a->field || (a->field->type == a->plain && b->field->type == b->plain));
    for (int64_t i = 0; i < a->child_count; i++)
        assert_same_levels(&a->children[i], &b->children[i]);
}

/* Nulls are always nullable, and an encoding that a cast makes may lose its order or extension. */
static bool comes_back(const nock_type *type) {
    for (int64_t i = 0; i < type->field_count; i++)
        if (!comes_back(type->fields[i].type) ||
            (type->fields[i].not_null && nock_leaf_type(type->fields[i].type)->id == NOCK_NULL))
            return false;
    const nock_type *values = type->values;
    const nock_type *inner = nock_encoded_values(type);
    if (inner && (nock_encoded_values(inner) ||
                  (type->extension && (inner->extension || inner->id == NOCK_FIXED_SIZE_BINARY))))
        return false;
    return !values || (comes_back(values) &&
                       !(type->ordered && (values->field_count || values->id <= NOCK_BOOL)));
}

static void assert_casts(const nock_schema *from, const nock_schema *to) {
    nock_error err = {0};
    nock_converter_release(nock_converter_for_cast(from, to, NULL, &err));
    assert_ok(err);
}

TEST(random_schemas_come_back_with_their_levels_and_types) {
    int compared = 0;
    for (uint64_t round = 0; round < 3000; round++) {
        uint64_t seed = round;
        nock_error err = {0};
        nock_schema *arrow = random_schema(&seed, 1, 3, RANDOM_FOR_IPC | RANDOM_ODD_NAMES);
        nock_parquet_schema *written = nock_parquet_schema_of_arrow(arrow, &err);
        if (written) {
            nock_parquet_schema *read =
                read_lists(written->elements, written->key_value_metadata, &err);
            assert_ok(err);
            assert_same_levels(&written->root, &read->root);
            assert_casts(arrow, written->plain);
            assert_casts(read->plain, read->arrow);
            if (comes_back(arrow->type) && nock_schema_expect(arrow, read->arrow, &err)) compared++;
            assert_ok(err);
            assert_true(nock_metadata_equal(arrow->metadata, read->arrow->metadata));
            nock_parquet_schema_free(read);
        } else {
            assert_error(err, NOCK_UNSUPPORTED, "Parquet");
        }
        nock_parquet_schema_free(written);
        nock_schema_release(arrow);
    }
    assert_true(compared > 1500);
}

static void go_both_ways(void *context, nock_error *err) {
    nock_schema *arrow = nock_schema_parse(context, err);
    nock_parquet_schema *written = arrow ? nock_parquet_schema_of_arrow(arrow, err) : NULL;
    nock_parquet_schema *read =
        written ? read_lists(written->elements, written->key_value_metadata, err) : NULL;
    if (read) nock_schema_expect(arrow, read->arrow, err);
    nock_parquet_schema_free(read);
    nock_parquet_schema_free(written);
    nock_schema_release(arrow);
}

TEST(every_allocation_may_fail) {
    fail_each_allocation(go_both_ways, "a: map<utf8, list_view<int8>>, b: dictionary<int8, "
                                       "large_utf8>, c: struct<d: decimal128(5, 2)>");
}

static bool is_before(const char *created_by, int major, int minor, int patch) {
    nock_parquet_footer footer = {.file.created_by = nock_string(created_by)};
    return nock_parquet_written_before(&footer, "parquet-mr", major, minor, patch);
}

TEST(writers_are_told_by_name_and_version) {
    assert_true(is_before("parquet-mr", 1, 2, 9));
    assert_true(is_before("parquet-mr (build 32c46643)", 1, 2, 9));
    assert_true(is_before("parquet-mr version 1.8.1 (build 4aba4dae)", 1, 10, 0));
    assert_false(is_before("parquet-mr version 1.10.0-SNAPSHOT", 1, 10, 0));
    assert_false(is_before("parquet-mrs version 1.0.0", 1, 10, 0));
    assert_false(is_before(NULL, 1, 10, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(legacy_lists_follow_the_rules_of_the_specification),
        cmocka_unit_test(legacy_maps_are_maps_and_one_without_values_is_a_list),
        cmocka_unit_test(converted_types_stand_for_logical_types),
        cmocka_unit_test(a_logical_type_that_is_unknown_or_misplaced_reads_as_its_storage),
        cmocka_unit_test(int96_counts_microseconds_only_if_spark_wrote_it),
        cmocka_unit_test(an_arrow_schema_that_does_not_fit_changes_nothing),
        cmocka_unit_test(only_nock_is_told_of_types_that_other_readers_refuse),
        cmocka_unit_test(a_broken_tree_is_refused),
        cmocka_unit_test(random_schemas_come_back_with_their_levels_and_types),
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(writers_are_told_by_name_and_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
