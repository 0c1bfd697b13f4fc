#include "support/nodes.h"
#include "support/random.h"

/* `text` is part of the expected message, or empty if the array passes. */
#define assert_strict(array, text)                                                                 \
    do {                                                                                           \
        nock_error error = {0};                                                                    \
        nock_check_strict(array, &column_x, &error);                                               \
        assert_error(error, *(text) ? NOCK_INVALID : NOCK_OK, text);                               \
    } while (0)

TEST(dates_are_at_midnight_and_times_within_a_day) {
    nock_array *dates = node("date64", 2, ITEMS(int64_t, -86400000, 1), NO_BUFFER);
    assert_strict(dates, "column x, row 1: date64 value 1 is not at midnight");
    assert_strict(over(bare("struct<a: date64>", 2), dates, NULL), "column x.a, row 1");
    assert_strict(masked(dates, "10"), "");
    nock_array *times = node("time32[ms]", 3, ITEMS(int32_t, 86399999, 86400000, -1), NO_BUFFER);
    assert_strict(times, "row 1: time 86400000 ms is not within a day");
    assert_strict(masked(times, "101"), "row 2: time -1 ms");
    assert_strict(node("time64[ns]", 1, ITEMS(int64_t, 86399999999999), NO_BUFFER), "");
}

TEST(decimals_fit_their_precision_at_either_sign) {
    assert_strict(node("decimal32(3, 0)", 3, ITEMS(int32_t, 999, -999, 1000), NO_BUFFER),
                  "row 2: the decimal has more digits than its precision of 3");
    assert_strict(node("decimal64(3, 0)", 2, ITEMS(int64_t, -999, -1000), NO_BUFFER), "row 1");
    /* 10^20 is 5 * 2^64 + 7766279631452241920. */
    const int64_t low = 7766279631452241920;
    nock_array *wide = node("decimal128(20, 0)", 4,
                            ITEMS(int64_t, low - 1, 5, 1 - low, -6, low, 5, -low, -6), NO_BUFFER);
    assert_strict(wide, "row 2");
    assert_strict(masked(wide, "1101"), "row 3");
    assert_strict(
        node("decimal256(76, 0)", 2, ITEMS(int64_t, -1, -1, -1, -1, 0, 0, 0, INT64_MIN), NO_BUFFER),
        "row 1");
}

TEST(dense_union_offsets_are_ordered_within_each_member) {
    const char *type = "dense_union<a: int32, b: int32>";
    const nock_array *two = int32_zeros(2);
    assert_strict(over(node(type, 3, ITEMS(int8_t, 0, 1, 0), ITEMS(int32_t, 1, 0, 1)), two, two),
                  "");
    assert_strict(over(node(type, 3, ITEMS(int8_t, 0, 1, 0), ITEMS(int32_t, 1, 0, 0)), two, two),
                  "row 2: offsets of union member a decrease from 1 to 0");
}

TEST(a_non_nullable_column_has_no_nulls_unless_it_is_of_the_null_type) {
    nock_error err = {0};
    nock_path path = {NULL, &(nock_field){.name = "x", .not_null = true}};
    assert_true(nock_check_strict(bare("null", 3), &path, &err));
    nock_array *values = masked(int32_zeros(2), "10");
    assert_strict(values, "");
    nock_check_strict(values, &path, &err);
    assert_error(err, NOCK_INVALID, "column x, row 1: a null in a non-nullable field");
    nock_array *runs = over(bare("run_end_encoded<int32, int32>", 5),
                            node("int32", 2, ITEMS(int32_t, 4, 9), NO_BUFFER), values);
    nock_check_strict(runs, &path, &err);
    assert_error(err, NOCK_INVALID, "a null in a non-nullable field");
    runs->length = 4;
    assert_true(nock_check_strict(runs, &path, &err));
}

static void check_strict(void *array, nock_error *err) { nock_check_strict(array, NULL, err); }

TEST(a_null_that_no_row_shows_is_excused) {
    nock_array *items = masked(int32_zeros(4), "1101");
    nock_array *rows = over(bare("struct<a: int32 not null>", 4), items, NULL);
    assert_strict(rows, "column x.a, row 2");
    nock_array *outer = over(bare("struct<s: struct<a: int32 not null>>", 4), rows, NULL);
    assert_strict(masked(outer, "1101"), "");
    assert_strict(masked(outer, "0010"), "column x.s.a, row 2");

    nock_array *lists =
        over(node("list<int32 not null>", 2, ITEMS(int32_t, 0, 2, 4), NO_BUFFER), items, NULL);
    assert_strict(lists, "row 2");
    assert_strict(masked(lists, "10"), "");
    nock_array *pairs = over(bare("fixed_size_list<int32 not null, 2>", 2), items, NULL);
    assert_strict(masked(pairs, "01"), "row 2");
    assert_strict(masked(pairs, "10"), "");
    nock_array *views = over(node("list_view<int32 not null>", 4, ITEMS(int32_t, 3, 0, 1, 1),
                                  ITEMS(int32_t, 1, 2, 1, 2)),
                             items, NULL);
    assert_strict(views, "row 2");
    assert_strict(masked(views, "1110"), "");
    fail_each_allocation(check_strict, views);

    const char *type = "sparse_union<a: int32 not null, b: int32>";
    assert_strict(over(node(type, 4, ITEMS(int8_t, 0, 0, 1, 0), NO_BUFFER), items, items), "");
    assert_strict(over(node(type, 4, ITEMS(int8_t, 1, 1, 0, 1), NO_BUFFER), items, items),
                  "x.a, row 2");
}

TEST(sound_arrays_pass_however_they_are_laid_out) {
    nock_limits limits = nock_limits_resolve(NULL);
    for (uint64_t round = 0; round < 400; round++) {
        uint64_t seed = round;
        nock_error err = {0};
        nock_type *type = random_type(&seed, 3, 0);
        nock_array *array = random_array(type, random_below(&seed, 100), round, round % 5);
        nock_check_strict(array, &column_x, &err);
        nock_check_expansion(array, &limits, &column_x, &err);
        assert_ok(err);
        nock_array_release(array);
        nock_type_release(type);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NODE_TEST(dates_are_at_midnight_and_times_within_a_day),
        NODE_TEST(decimals_fit_their_precision_at_either_sign),
        NODE_TEST(dense_union_offsets_are_ordered_within_each_member),
        NODE_TEST(a_non_nullable_column_has_no_nulls_unless_it_is_of_the_null_type),
        NODE_TEST(a_null_that_no_row_shows_is_excused),
        NODE_TEST(sound_arrays_pass_however_they_are_laid_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
