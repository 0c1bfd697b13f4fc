/* What nock writes as Parquet, it reads back. */
#include "parquet/write/written.h"

/* Only a dictionary of flat values, outside runs, keeps its order. */
static bool may_change_type(const nock_type *type) {
    if (type->values)
        return (type->ordered && (type->values->depth || type->values->id <= NOCK_BOOL)) ||
               may_change_type(type->values);
    if (type->id == NOCK_RUN_END_ENCODED && type->fields[1].type->values) return true;
    for (int64_t i = 0; i < type->field_count; i++)
        if (may_change_type(type->fields[i].type)) return true;
    return false;
}

static void assert_comes_back(const nock_batch *batch, int64_t each, nock_write_options options) {
    nock_error err = {0};
    nock_bytes file = try_parquet(batch, each, options, &err);
    nock_stream *found =
        nock_read(source_of(file), &(nock_read_options){.limits.depth = NOCK_MAX_DEPTH}, &err);
    char *schema = nock_type_text(nock_batch_schema(batch)->type, &err);
    int64_t at = 0;
    for (nock_batch *part; (part = nock_stream_next(found, &err)); nock_batch_release(part)) {
        nock_batch *expected = nock_batch_slice(batch, at, nock_batch_length(part), &err);
        if (may_change_type(nock_batch_schema(batch)->type)) {
            nock_batch *cast = nock_batch_cast(expected, nock_batch_schema(part), NULL, &err);
            nock_batch_release(expected);
            expected = cast;
        }
        if (!nock_batch_equal(part, expected)) fail_msg("rows differ for %s", schema);
        at += nock_batch_length(part);
        nock_batch_release(expected);
    }
    if (err.code) fail_msg("%s, for %s", err.message, schema);
    assert_int_equal(at, nock_batch_length(batch));
    nock_free(schema);
    nock_stream_release(found);
    free_bytes(file);
}

static nock_batch *random_rows(const char *columns, int64_t count) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(columns, &err);
    assert_ok(err);
    nock_batch *batch = random_batch(schema, count, 1, 1);
    nock_schema_release(schema);
    return batch;
}

TEST(random_nested_tables_come_back_under_every_codec) {
    enum { TRIALS = 1000 };
    int written = 0;
    for (uint64_t trial = 1; trial <= TRIALS; trial++) {
        uint64_t seed = trial;
        nock_error err = {0};
        nock_schema *schema = storable_schema(&seed, RANDOM_NO_EXTENSIONS);
        nock_batch *batch = random_batch(schema, random_below(&seed, 120), trial, trial);
        nock_write_options options = {.row_group_rows = trial % 3 ? 0 : 50};
        options.compression = (nock_compression)(1 + trial % NOCK_LZ4_RAW);
        if (!nock_compression_available(options.compression)) options.compression = 0;
        free_bytes(try_parquet(batch, INT32_MAX, (nock_write_options){0}, &err));
        if (err.detail != NOCK_VALUE_DOES_NOT_FIT) {
            assert_comes_back(batch, 1 + random_below(&seed, 200), options);
            written++;
        }
        nock_batch_release(batch);
        nock_schema_release(schema);
    }
    assert_true(written > TRIALS * 2 / 3);
}

TEST(columns_of_many_pages_come_back) {
    nock_batch *batch = random_rows(
        "a: int64, b: list<struct<c: utf8_view, d: bool, e: large_list<float32>>>, f: binary, "
        "g: decimal256(50, 1), h: dictionary<int8, utf8, ordered>, i: map<utf8, uint16>",
        70000);
    assert_comes_back(batch, 50000, (nock_write_options){.threads = 3});
    nock_batch_release(batch);
}

TEST(levels_above_255_come_back) {
    enum { DEPTH = 150 };
    nock_error err = {0};
    nock_array *column = COLUMN("int32", INT(7), NONE);
    for (int level = 0; level < DEPTH; level++) {
        int32_t length = (int32_t)nock_array_length(column), offsets[] = {0, length, length};
        nock_field item = {.name = "item", .type = nock_array_type(column)};
        nock_type *type = nock_type_list(NOCK_LIST, &item, &err);
        nock_array *lists = nock_array_make_list(type, 2, (nock_bitmap){0},
                                                 (nock_offsets){offsets, 3, 4}, column, NULL, &err);
        assert_ok(err);
        nock_type_release(type);
        nock_array_release(column);
        column = lists;
    }
    nock_batch *batch = batch_around(column);
    assert_comes_back(batch, 1, (nock_write_options){0});
    nock_batch_release(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_nested_tables_come_back_under_every_codec),
        cmocka_unit_test(columns_of_many_pages_come_back),
        cmocka_unit_test(levels_above_255_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
