#include "support/columns.h"
#include "support/random.h"

#include "base/seed.h"
#include "compare/equal.h"

static nock_error err;

TEST(slots_have_the_same_hash_exactly_when_they_are_equal) {
    enum { LENGTH = 12 };
    for (uint64_t number = 1; number <= 600; number++) {
        uint64_t seed = number;
        nock_type *type = random_type(&seed, 3, 0);
        nock_array *a = random_array(type, LENGTH, number, 0);
        nock_array *b = random_array(type, LENGTH, number, seed);
        for (int64_t i = 0; i < LENGTH; i++)
            for (int64_t j = 0; j < LENGTH; j++)
                assert_int_equal(nock_slot_hash(a, i) == nock_slot_hash(b, j),
                                 nock_equal_prefix(a, i, b, j, 1, NOCK_EQUAL_EXACT));
        nock_array_release(a);
        nock_array_release(b);
        nock_type_release(type);
    }
}

TEST(the_member_of_a_union_counts_for_values_and_for_nulls) {
    static const char *const types[] = {"sparse_union<a: int8, b: int8>",
                                        "dense_union<a: int8, b: int8>"};
    for (int64_t t = 0; t < NOCK_COUNT(types); t++) {
        nock_builder *builder = builder_of(types[t]);
        for (int i = 0; i < 4; i++) {
            nock_append_cell(nock_builder_child(builder, i % 2, &err), i < 2 ? INT(7) : NONE, &err);
            nock_append_nested(builder, &err);
        }
        assert_ok(err);
        nock_array *array = finish_and_release(builder);
        assert_true(nock_slot_hash(array, 0) != nock_slot_hash(array, 1));
        assert_true(nock_slot_hash(array, 2) != nock_slot_hash(array, 3));
        nock_array_release(array);
    }
}

TEST(the_hash_depends_on_the_seed_but_a_dictionary_does_not) {
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        atomic_store(&nock_chosen_seed, (uint64_t)i + 1);
        nock_array *array = COLUMN("dictionary<int8, list<int8>>", NOCK_CELLS(INT(3)),
                                   NOCK_CELLS(INT(1)), NOCK_CELLS(INT(3)), NOCK_CELLS(INT(2)));
        hashes[i] = nock_slot_hash(array, 0);
        assert_slots(array->dictionary, "[3] [1] [2]");
        nock_array_release(array);
    }
    assert_true(hashes[0] != hashes[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_have_the_same_hash_exactly_when_they_are_equal),
        cmocka_unit_test(the_member_of_a_union_counts_for_values_and_for_nulls),
        cmocka_unit_test(the_hash_depends_on_the_seed_but_a_dictionary_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
