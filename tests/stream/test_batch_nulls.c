/* Nulls in `not null` fields, which a writer refuses in a batch that the caller made. */
#include "stream/batch.h"
#include "support/columns.h"

static nock_error err;

/* Takes over the column. */
static nock_batch *batch_of(nock_array *column, bool not_null) {
    nock_field field = {.name = "x", .type = nock_array_type(column), .not_null = not_null};
    nock_schema *schema = nock_schema_create(&field, 1, NULL, &err);
    nock_batch *batch =
        nock_batch_create(schema, (const nock_array *[]){column}, nock_array_length(column), &err);
    nock_schema_release(schema);
    nock_array_release(column);
    assert_ok(err);
    return batch;
}

/* Takes over the batch. A NULL message expects no refusal. */
static void expect(nock_batch *batch, const char *message) {
    assert_ok(err);
    assert_int_equal(nock_batch_check_nulls(batch, &err), !message);
    if (message) {
        assert_int_equal(err.detail, NOCK_NULL_NOT_ALLOWED);
        assert_error(err, NOCK_INVALID, message);
    }
    nock_batch_release(batch);
}

static nock_batch *through_c_data(const nock_batch *batch, const nock_schema *schema) {
    struct ArrowArray exported;
    nock_batch_export(batch, &exported, &err);
    return nock_batch_import(&exported, schema, NULL, &err);
}

/* Two structs whose `not null` field is null in the second. */
static nock_array *structs(uint8_t validity) {
    nock_type *type = nock_type_parse("struct<a: int8 not null>", &err);
    const nock_array *child = COLUMN("int8", INT(1), NONE);
    nock_array *array =
        nock_array_make_struct(type, 2, nock_bitmap_of(&validity, 2), &child, NULL, &err);
    nock_array_release(child);
    nock_type_release(type);
    return array;
}

TEST(a_null_is_found_at_any_depth_unless_its_parent_is_null) {
    expect(batch_of(COLUMN("int8", INT(1), NONE), false), NULL);
    expect(batch_of(COLUMN("int8", INT(1), NONE), true), "column x, row 1");
    expect(batch_of(structs(1), false), NULL);
    expect(batch_of(structs(3), false), "column x.a, row 1");
    nock_array *values = structs(3);
    nock_type *type = nock_type_dictionary(NOCK_INT8, values->type, false, &err);
    expect(batch_of(nock_array_make_dictionary(type, 1, nock_all_valid(), nock_buffer_of("\1", 1),
                                               values, NULL, &err),
                    false),
           "column x.a, row 1");
    nock_type_release(type);
    nock_array_release(values);
}

TEST(batches_made_from_a_batch_have_its_origin) {
    for (int by_caller = 0; by_caller < 2; by_caller++) {
        nock_batch *batch = batch_of(COLUMN("int8", INT(1), NONE), true);
        batch->caller_made = by_caller;
        const char *refusal = by_caller ? "column x" : NULL;
        expect(nock_batch_slice(batch, 1, 1, &err), refusal);
        expect(nock_batch_slice(batch, 0, 1, &err), NULL);
        expect(nock_batch_with_metadata(batch, (nock_metadata){0}, &err), refusal);
        expect(nock_batch_derive(batch, batch->schema, batch->rows.children, &err), refusal);
        expect(nock_batch_project(batch, batch->schema, &(int64_t){0}, &err), refusal);
        expect(through_c_data(batch, batch->schema), refusal);
        nock_batch_release(batch);
    }
}

TEST(a_stricter_schema_makes_a_batch_the_callers) {
    nock_batch *batch = batch_of(COLUMN("int8", NONE), false);
    batch->caller_made = false;
    nock_schema *strict = nock_schema_parse("x: int8 not null", &err);
    expect(through_c_data(batch, strict), "column x, row 0");
    expect(nock_batch_project(batch, strict, &(int64_t){0}, &err), "column x, row 0");
    assert_null(nock_batch_project(batch, strict, &(int64_t){1}, &err));
    assert_error(err, NOCK_MISUSE, "no column 1");
    nock_schema_release(strict);
    nock_batch_release(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_null_is_found_at_any_depth_unless_its_parent_is_null),
        cmocka_unit_test(batches_made_from_a_batch_have_its_origin),
        cmocka_unit_test(a_stricter_schema_makes_a_batch_the_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
