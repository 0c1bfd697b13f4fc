/* Formatting slots into a caller's buffer. */
#include "support/counting_allocator.h"
#include "support/random.h"
#include "support/samples.h"

static nock_value_formatter *formatter_for(const nock_array *array, nock_value_style style) {
    nock_error err = {0};
    nock_value_formatter *formatter =
        nock_value_formatter_create(nock_array_type(array), style, &err);
    assert_ok(err);
    return formatter;
}

TEST(plain_text_has_no_quotes_and_nested_values_are_json) {
    static const char *const expected[] = {"say \"x\"\n", "1970-01-02", "[\"a\",null]", "",
                                           "-12.50"};
    nock_batch *batch = batch_of("t: utf8, d: date32, l: list<utf8>, n: int8, m: decimal64(9, 2)",
                                 GROUP(GROUP(TEXT("say \"x\"\n"), INT(1), GROUP(TEXT("a"), NONE),
                                             NONE, nock_cell_decimal("-12.5"))));
    for (int64_t i = 0; i < COUNT(expected); i++) {
        const nock_array *array = nock_batch_column(batch, i);
        nock_value_formatter *formatter = formatter_for(array, NOCK_VALUE_PLAIN);
        char text[40];
        assert_int_equal(
            nock_value_format(formatter, array, 0, text, sizeof text, &(nock_error){0}),
            strlen(expected[i]));
        assert_string_equal(text, expected[i]);
        nock_value_formatter_release(formatter);
    }
    nock_batch_release(batch);
}

/* The buffer is an allocation of just that size, so that a sanitizer sees any write behind it. */
static void assert_formats(nock_value_formatter *formatter, const nock_array *array, int64_t i,
                           size_t capacity, const char *whole) {
    nock_error err = {0};
    char *text = capacity ? malloc(capacity) : NULL;
    int64_t held = reset_peak();
    assert_int_equal(nock_value_format(formatter, array, i, text, (int64_t)capacity, &err),
                     strlen(whole));
    assert_int_equal(most_bytes_held, held);
    if (text) {
        assert_int_equal(strlen(text), capacity > strlen(whole) ? strlen(whole) : capacity - 1);
        assert_int_equal(strncmp(text, whole, capacity - 1), 0);
    }
    free(text);
}

TEST(a_long_value_is_counted_whole_and_cut_to_any_capacity) {
    static const size_t capacities[] = {0, 1, 2, 3585, 3586, 5000, 9999, 10000, 10001};
    static char whole[10000];
    for (size_t i = 0; i + 1 < sizeof whole; i++) whole[i] = (char)('a' + i % 23);
    nock_batch *batch = batch_of("t: utf8", GROUP(GROUP(TEXT(whole))));
    const nock_array *array = nock_batch_column(batch, 0);
    nock_value_formatter *formatter = formatter_for(array, NOCK_VALUE_PLAIN);
    for (int64_t i = 0; i < COUNT(capacities); i++)
        assert_formats(formatter, array, 0, capacities[i], whole);
    nock_value_formatter_release(formatter);
    nock_batch_release(batch);
}

TEST(one_formatter_serves_every_array_of_a_random_type_without_allocating) {
    for (uint64_t round = 1, seed = 1; round <= 200; round++) {
        nock_type *type = random_type(&seed, 3, RANDOM_ODD_NAMES);
        nock_error err = {0};
        nock_value_formatter *formatter = nock_value_formatter_create(type, NOCK_VALUE_JSON, &err);
        for (uint64_t layout = 0; layout < 2; layout++) {
            nock_array *array = random_array(type, 12, round + layout, layout);
            for (int64_t i = 0; i < 12; i++) {
                char *whole = nock_value_json(array, i, &err);
                assert_formats(formatter, array, i, (size_t)(i * i * i), whole);
                nock_free(whole);
            }
            nock_array_release(array);
        }
        nock_value_formatter_release(formatter);
        nock_type_release(type);
    }
}

TEST(another_type_a_missing_slot_and_a_missing_buffer_are_refused) {
    nock_error err = {0};
    nock_batch *batch = batch_of("a: int8, b: utf8", GROUP(GROUP(INT(1), TEXT("x"))));
    const nock_array *array = nock_batch_column(batch, 0);
    nock_value_formatter *formatter = formatter_for(array, NOCK_VALUE_PLAIN);
    assert_int_equal(nock_value_format(formatter, nock_batch_column(batch, 1), 0, NULL, 0, &err),
                     -1);
    assert_error(err, NOCK_MISUSE, "is for int8, but the array is utf8");
    assert_int_equal(nock_value_format(formatter, array, 1, NULL, 0, &err), -1);
    assert_error(err, NOCK_MISUSE, "no slot 1");
    assert_int_equal(nock_value_format(formatter, array, 0, NULL, 5, &err), -1);
    assert_error(err, NOCK_MISUSE, "no buffer");
    nock_value_formatter_release(formatter);
    nock_batch_release(batch);
}

static void create(void *type, nock_error *err) {
    nock_value_formatter_release(nock_value_formatter_create(type, NOCK_VALUE_PLAIN, err));
}

TEST(creating_survives_any_failed_allocation) {
    nock_type *type =
        nock_type_parse("struct<a: map<utf8, int8>, b: list<bool>>", &(nock_error){0});
    fail_each_allocation(create, type);
    nock_type_release(type);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_text_has_no_quotes_and_nested_values_are_json),
        COUNTING_TEST(a_long_value_is_counted_whole_and_cut_to_any_capacity),
        COUNTING_TEST(one_formatter_serves_every_array_of_a_random_type_without_allocating),
        cmocka_unit_test(another_type_a_missing_slot_and_a_missing_buffer_are_refused),
        cmocka_unit_test(creating_survives_any_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
