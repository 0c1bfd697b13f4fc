/* The checked getters and the spans. */
#include "support/random.h"

static nock_error err;

/* Two slots over `values`, of which the second is null. */
static nock_array *fixed(const char *text, const void *values) {
    nock_type *type = nock_type_parse(text, &err);
    uint8_t bytes[64] = {0};
    memcpy(bytes, values, (size_t)nock_type_byte_width(type));
    nock_array *array = nock_array_make_fixed(type, 2, nock_bitmap_of((uint8_t[]){1}, 2),
                                              nock_buffer_of(bytes, sizeof bytes), NULL, &err);
    assert_ok(err);
    nock_type_release(type);
    return array;
}

static nock_value value_of(const char *text, const void *values) {
    nock_array *array = fixed(text, values);
    nock_value value;
    assert_true(nock_get_value(array, 0, &value, &err));
    nock_array_release(array);
    return value;
}

TEST(a_value_a_null_and_an_error_are_told_apart) {
    nock_array *array = fixed("int16", &(int16_t){-5});
    int64_t value;
    assert_true(nock_get_int64(array, 0, &value, &err));
    assert_int_equal(value, -5);
    assert_false(nock_get_int64(array, 1, &value, &err));
    assert_int_equal(value, 0);
    assert_ok(err);
    assert_false(nock_get_int64(array, 2, &value, &err));
    assert_false(nock_get_int64(array, 0, &value, &err));
    assert_error(err, NOCK_MISUSE, "slot 2 is out of range for an array of length 2");
    assert_false(nock_get_int64(NULL, 0, &value, &err));
    assert_error(err, NOCK_MISUSE, "missing");
    assert_false(nock_get_text(array, 1, &(nock_bytes){0}, &err));
    assert_error(err, NOCK_MISUSE, "cannot read int16 as text");
    assert_false(nock_get_index(array, 0, &value, &err));
    assert_error(err, NOCK_MISUSE, "as a dictionary");
    assert_false(nock_get_run(array, 0, &(nock_place){0}, &err));
    assert_error(err, NOCK_MISUSE, "as runs");
    assert_false(nock_get_member(array, 0, &value, &(nock_place){0}, &err));
    assert_error(err, NOCK_MISUSE, "as a union");
    nock_array_release(array);
}

TEST(an_integer_that_does_not_fit_is_an_error) {
    nock_array *huge = fixed("uint64", &(uint64_t){UINT64_MAX});
    nock_array *negative = fixed("int8", &(int8_t){-1});
    uint64_t value;
    assert_true(nock_get_uint64(huge, 0, &value, &err));
    assert_true(value == UINT64_MAX);
    assert_false(nock_get_int64(huge, 0, &(int64_t){0}, &err));
    assert_error(err, NOCK_LIMIT, "18446744073709551615 does not fit in int64");
    assert_false(nock_get_uint64(negative, 0, &value, &err));
    assert_error(err, NOCK_LIMIT, "-1 does not fit in uint64");
    nock_array_release(huge);
    nock_array_release(negative);
}

static void assert_time(const char *type, int64_t count, nock_time expected) {
    nock_time found = value_of(type, &count).time;
    assert_memory_equal(&found, &expected, sizeof found);
}

TEST(times_split_into_days_and_the_time_of_day) {
    assert_time("date32", -3, (nock_time){-3, 0, 0});
    assert_time("date64", 86400001, (nock_time){1, 0, 1000000});
    assert_time("time32[s]", 3600, (nock_time){0, 3600, 0});
    assert_time("timestamp[us]", -1, (nock_time){-1, 86399, 999999000});
    assert_time("duration[ns]", INT64_MIN, (nock_time){-106752, 763, 145224192});
}

TEST(narrow_values_are_widened_exactly) {
    assert_true(value_of("float16", &(uint16_t){0xC100}).float64 == -2.5);
    assert_true(value_of("float32", &(float){0.1F}).float64 == (double)0.1F);
    nock_decimal decimal = value_of("decimal32(5, 2)", &(int32_t){-2}).decimal;
    assert_true(decimal.words[0] == UINT64_MAX - 1 && decimal.words[3] == UINT64_MAX);
    assert_int_equal(decimal.scale, 2);
    nock_interval interval = value_of("interval_day_time", (int32_t[]){3, -4}).interval;
    assert_memory_equal(&interval, (&(nock_interval){0, 3, -4000000}), sizeof interval);
    interval = value_of("interval_month_day_nano", (int32_t[]){1, 2, 3, 0}).interval;
    assert_memory_equal(&interval, (&(nock_interval){1, 2, 3}), sizeof interval);
    assert_int_equal(value_of("interval_months", &(int32_t){-7}).interval.months, -7);
}

TEST(a_span_of_the_wrong_type_is_empty) {
    nock_array *array = fixed("timestamp[s]", &(int64_t){9});
    assert_int_equal(nock_array_int64(array, &err).values[0], 9);
    assert_int_equal(nock_array_float64(array, &err).length, 0);
    assert_int_equal(nock_array_int64(array, &err).length, 0);
    assert_error(err, NOCK_MISUSE, "span of float64 over timestamp[s]");
    assert_int_equal(nock_array_utf8(array, &err).length, 0);
    assert_error(err, NOCK_MISUSE, "span of text");
    assert_int_equal(nock_array_list(NULL, &err).length, 0);
    assert_error(err, NOCK_MISUSE, "missing");
    nock_array_release(array);
}

static void assert_same_slot(const nock_array *a, int64_t i, const nock_array *b, int64_t j);

static void assert_same_items(nock_items a, nock_items b) {
    assert_int_equal(a.stop - a.start, b.stop - b.start);
    for (int64_t k = 0; k < a.stop - a.start; k++)
        assert_same_slot(a.items, a.start + k, b.items, b.start + k);
}

/* Steps through a dictionary, union or run with the getter for it; false at a null index. */
static bool unwrap(nock_place *at) {
    for (int64_t member;;) {
        nock_type_id id = nock_type_get_id(nock_array_type(at->array));
        if (id < NOCK_SPARSE_UNION) return true;
        if (id == NOCK_RUN_END_ENCODED) {
            assert_true(nock_get_run(at->array, at->slot, at, &err));
        } else if (id == NOCK_DICTIONARY) {
            if (!nock_get_index(at->array, at->slot, &at->slot, &err)) return false;
            at->array = nock_array_dictionary(at->array);
        } else {
            const nock_array *parent = at->array;
            assert_true(nock_get_member(parent, at->slot, &member, at, &err));
            assert_ptr_equal(at->array, nock_array_child(parent, member));
        }
    }
}

/* Reads `a` with nock_get_value() and `b` with the getter of each type. */
static void assert_same_slot(const nock_array *a, int64_t i, const nock_array *b, int64_t j) {
    nock_value x, y;
    nock_place inner = {b, j};
    bool present = unwrap(&inner) && nock_array_is_valid(inner.array, inner.slot);
    assert_int_equal(nock_get_value(a, i, &x, &err), present);
    memset(&y, 0, sizeof y);
    switch (x.kind) {
    case NOCK_KIND_NULL: break;
    case NOCK_KIND_BOOL: nock_get_bool(b, j, &y.boolean, &err); break;
    case NOCK_KIND_INT: nock_get_int64(b, j, &y.int64, &err); break;
    case NOCK_KIND_UINT: nock_get_uint64(b, j, &y.uint64, &err); break;
    case NOCK_KIND_FLOAT: nock_get_float64(b, j, &y.float64, &err); break;
    case NOCK_KIND_DECIMAL: nock_get_decimal(b, j, &y.decimal, &err); break;
    case NOCK_KIND_DATE:
    case NOCK_KIND_TIME:
    case NOCK_KIND_TIMESTAMP:
    case NOCK_KIND_DURATION: nock_get_time(b, j, &y.time, &err); break;
    case NOCK_KIND_INTERVAL: nock_get_interval(b, j, &y.interval, &err); break;
    case NOCK_KIND_TEXT:
    case NOCK_KIND_BYTES:
        assert_true(nock_get_bytes(b, j, &y.bytes, &err) && nock_bytes_equal(x.bytes, y.bytes));
        return;
    case NOCK_KIND_LIST:
    case NOCK_KIND_MAP:
        assert_true(nock_get_list(b, j, &y.list, &err));
        assert_same_items(x.list, y.list);
        return;
    case NOCK_KIND_STRUCT:
        assert_true(nock_get_struct(b, j, &y.place, &err));
        for (int64_t k = 0; k < nock_array_child_count(x.place.array); k++)
            assert_same_slot(nock_array_child(x.place.array, k), x.place.slot,
                             nock_array_child(y.place.array, k), y.place.slot);
        return;
    }
    assert_ok(err);
    assert_memory_equal(x.decimal.words, y.decimal.words, sizeof x.decimal.words);
}

TEST(getters_read_the_same_values_from_any_layout) {
    for (uint64_t seed = 0, round = 0; round < 500; round++) {
        nock_type *type = random_type(&seed, 3, 0);
        nock_array *tidy = random_array(type, 30, round, 0);
        nock_array *messy = random_array(type, 30, round, round + 1);
        for (int64_t i = 0; i < 30; i++) assert_same_slot(tidy, i, messy, i);
        nock_array_release(tidy);
        nock_array_release(messy);
        nock_type_release(type);
    }
}

/* Calls `check` on every slot of arrays of each type, in several layouts. */
static void for_each_slot(const char *types, void (*check)(const nock_array *array, int64_t i)) {
    nock_schema *schema = nock_schema_parse(types, &err);
    for (uint64_t round = 0; round < 12; round++) {
        nock_batch *batch = random_batch(schema, 40, round, round);
        for (int64_t c = 0; c < nock_batch_column_count(batch); c++)
            for (int64_t i = 0; i < 40; i++) check(nock_batch_column(batch, c), i);
        assert_ok(err);
        nock_batch_release(batch);
    }
    nock_schema_release(schema);
}

static void check_bytes(const nock_array *array, int64_t i) {
    nock_bytes_span span = nock_array_bytes(array, &err);
    nock_bytes expected, found = nock_span_bytes(&span, i);
    assert_int_equal(found.data != NULL, nock_get_bytes(array, i, &expected, &err));
    assert_true(nock_bytes_equal(found, expected));
}

static void check_text(const nock_array *array, int64_t i) {
    nock_bytes_span span = nock_array_utf8(array, &err);
    nock_bytes expected;
    nock_get_text(array, i, &expected, &err);
    assert_ptr_equal(nock_span_bytes(&span, i).data, expected.data);
    check_bytes(array, i);
}

static void check_list(const nock_array *array, int64_t i) {
    nock_list_span span = nock_array_list(array, &err);
    nock_items expected, found = nock_span_list(&span, i);
    assert_int_equal(nock_is_valid(span.validity, i), nock_get_list(array, i, &expected, &err));
    assert_true(found.start == expected.start && found.stop == expected.stop);
}

static void check_bool(const nock_array *array, int64_t i) {
    nock_bool_span span = nock_array_bool(array, &err);
    bool expected;
    assert_int_equal(nock_is_valid(span.validity, i), nock_get_bool(array, i, &expected, &err));
    assert_true(!nock_is_valid(span.validity, i) || nock_span_bool(&span, i) == expected);
}

static void check_int32(const nock_array *array, int64_t i) {
    nock_int32_span span = nock_array_int32(array, &err);
    int64_t expected;
    assert_int_equal(nock_is_valid(span.validity, i), nock_get_int64(array, i, &expected, &err));
    assert_true(!nock_is_valid(span.validity, i) || span.values[i] == expected);
    assert_ptr_equal(nock_array_fixed(array, &err).values, span.values);
}

TEST(spans_agree_with_the_getters) {
    for_each_slot("a: utf8, b: large_utf8, c: utf8_view, d: dictionary<int8, utf8_view>,"
                  "e: dictionary<uint16, utf8>, f: dictionary<int32, large_utf8>,"
                  "g: dictionary<int64, utf8>",
                  check_text);
    for_each_slot("a: binary, b: binary_view, c: fixed_size_binary(4), d: fixed_size_binary(0),"
                  "e: dictionary<int8, fixed_size_binary(16)>",
                  check_bytes);
    for_each_slot("a: list<int8>, b: large_list<int8>, c: list_view<int8>, d: map<int8, int8>,"
                  "e: large_list_view<int8>, f: fixed_size_list<int8, 4>",
                  check_list);
    for_each_slot("a: bool", check_bool);
    for_each_slot("a: int32, b: date32, c: time32[ms]", check_int32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_a_null_and_an_error_are_told_apart),
        cmocka_unit_test(an_integer_that_does_not_fit_is_an_error),
        cmocka_unit_test(times_split_into_days_and_the_time_of_day),
        cmocka_unit_test(narrow_values_are_widened_exactly),
        cmocka_unit_test(a_span_of_the_wrong_type_is_empty),
        cmocka_unit_test(getters_read_the_same_values_from_any_layout),
        cmocka_unit_test(spans_agree_with_the_getters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
