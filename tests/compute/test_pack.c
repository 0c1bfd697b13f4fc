/* Filtering by packing gives what a builder gives. */
#include "support/random.h"

#include "build/canonical.h"
#include "build/copy.h"
#include "compute/pack.h"

static nock_error err;

static void assert_truly_canonical(const nock_array *array) {
    nock_array unmarked = *array;
    unmarked.canonical = false;
    assert_true(nock_is_canonical(&unmarked, 0, array->length));
}

TEST(random_tables_are_filtered_alike) {
    int packed = 0;
    for (uint64_t round = 0; round < 400; round++) {
        uint64_t seed = round;
        nock_schema *schema = random_schema(&seed, 1 + (int64_t)round % 4, round % 3 == 0, 0);
        int64_t length = 256 + random_below(&seed, 200);
        nock_batch *batch = random_batch(schema, length, round, round % 5);
        nock_array *mask = random_array(nock_type_of(NOCK_BOOL), length, ~round, round % 3);
        const nock_array *array = round % 7 ? nock_batch_array(batch) : nock_batch_column(batch, 0);
        packed += nock_filter_packs(array, mask);
        nock_array *kept = nock_array_filter(array, mask, &err);
        nock_builder *builder = nock_builder_create(array->type, &err);
        nock_builder_filter(builder, array, mask, &err);
        nock_batch_release(batch);
        nock_array *built = nock_builder_finish(builder, &err);
        nock_array_expect(built, kept, &err);
        assert_ok(err);
        for (int64_t i = 0; kept->type->id == NOCK_STRUCT && i < kept->type->field_count; i++)
            if (kept->children[i]->canonical) assert_truly_canonical(kept->children[i]);
        nock_array_release(built);
        nock_builder_release(builder);
        nock_array_release(kept);
        nock_array_release(mask);
        nock_schema_release(schema);
    }
    assert_true(packed > 100);
}

static void filter(void *context, nock_error *failure) {
    nock_batch_release(nock_batch_filter(context, nock_batch_column(context, 0), failure));
}

TEST(every_allocation_may_fail) {
    nock_schema *schema = nock_schema_parse(
        "m: bool, i: int16, d: dictionary<int8, utf8>, t: utf8, v: utf8_view, l: list<int8>", &err);
    nock_batch *batch = random_batch(schema, 300, 1, 0);
    assert_true(nock_filter_packs(nock_batch_array(batch), nock_batch_column(batch, 0)));
    fail_each_allocation(filter, batch);
    nock_batch_release(batch);
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_tables_are_filtered_alike),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
