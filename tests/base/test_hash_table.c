#include "support/check.h"

#include "base/hash_table.h"
#include "base/seed.h"

static nock_error err;

TEST(a_table_finds_what_is_left_after_removals) {
    nock_hash_table table = {0};
    for (uint64_t i = 0; i < 30000; i++)
        nock_hash_table_add(&table, (nock_key){i, 0, 8}, (int64_t)i, &err);
    for (uint64_t i = 0; i < 30000; i += 3)
        nock_hash_table_remove(&table, (nock_key){i, 0, 8}, (int64_t)i);
    for (uint64_t i = 0; i < 30000; i++)
        assert_int_equal(nock_hash_table_find(&table, (nock_key){i, 0, 8}),
                         i % 3 ? (int64_t)i : -1);
    nock_hash_table_clear(&table);
}

/* The cells that it takes to find each of `count` keys, whose halves rise by the two steps. */
static int64_t cells_visited(int64_t count, uint64_t low_step, uint64_t high_step) {
    nock_hash_table table = {0};
    for (uint64_t i = 0; i < (uint64_t)count; i++)
        nock_hash_table_add(&table, (nock_key){i * low_step, i * high_step, 16}, (int64_t)i, &err);
    int64_t visited = 0;
    for (uint64_t i = 0; i < (uint64_t)count; i++) {
        nock_key key = {i * low_step, i * high_step, 16};
        uint64_t home = nock_hash_table_home(&table, key), at = home;
        assert_int_equal(nock_hash_table_next(&table, key, &at), i);
        visited += (int64_t)(at - home);
    }
    nock_hash_table_clear(&table);
    return visited;
}

/* The number that gives 1 when multiplied by `odd`, by Newton's method. */
static uint64_t inverse_of(uint64_t odd) {
    uint64_t inverse = odd;
    for (int i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
    return inverse;
}

TEST(short_keys_in_a_pattern_are_scattered) {
    enum { COUNT = 4000 };
    const uint64_t steps[] = {1, UINT64_C(1) << 32, UINT64_C(1) << 52,
                              inverse_of(UINT64_C(0x9E3779B97F4A7C15)),
                              inverse_of(UINT64_C(0xD6E8FEB86659FD93))};
    atomic_store(&nock_chosen_seed, UINT64_C(0x243F6A8885A308D3));
    for (int64_t i = 0; i < NOCK_COUNT(steps); i++) {
        assert_in_range(cells_visited(COUNT, steps[i], 0), COUNT, 3 * COUNT);
        assert_in_range(cells_visited(COUNT, 0, steps[i]), COUNT, 3 * COUNT);
        assert_in_range(cells_visited(COUNT, steps[i], steps[i]), COUNT, 3 * COUNT);
    }
}

TEST(the_key_of_a_long_value_depends_on_the_seed) {
    nock_bytes value = nock_string("longer than a short key");
    atomic_store(&nock_chosen_seed, 1);
    uint64_t first = nock_bytes_key(value).low;
    atomic_store(&nock_chosen_seed, 2);
    assert_true(nock_bytes_key(value).low != first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_finds_what_is_left_after_removals),
        cmocka_unit_test(short_keys_in_a_pattern_are_scattered),
        cmocka_unit_test(the_key_of_a_long_value_depends_on_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
