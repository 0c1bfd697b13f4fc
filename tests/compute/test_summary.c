#include "compute/summary/sketch.h"
#include "simd/word_steps.h"
#include "support/columns.h"
#include "support/counting_allocator.h"
#include "support/random.h"

#include <float.h>
#include <math.h>

#define FLOAT(value) nock_cell_float(value)
#define DECIMAL(text) nock_cell_decimal(text)

static const nock_summary_options in_full = {.distributions = true, .threads = 1};

/* Summarizes a batch in slices of `step` rows. */
static nock_batch *summary_of_batch(const nock_batch *batch, int64_t step,
                                    const nock_summary_options *options, nock_error *err) {
    const nock_batch *parts[512];
    int64_t count = 0, length = nock_batch_length(batch);
    for (int64_t at = 0, size; at < length; at += size) {
        size = step < length - at ? step : length - at;
        parts[count++] = nock_batch_slice(batch, at, size, err);
    }
    nock_stream *stream = nock_stream_of(nock_batch_schema(batch), parts, count, err);
    while (count) nock_batch_release(parts[--count]);
    nock_batch *summary = nock_summarize(stream, options, err);
    nock_stream_release(stream);
    return summary;
}

/* `copies` columns called x. It releases the array. */
static nock_batch *batch_of(nock_array *column, int copies) {
    nock_error err = {0};
    nock_field fields[300];
    const nock_array *columns[300];
    for (int i = 0; i < copies; i++) {
        fields[i] = (nock_field){.name = "x", .type = nock_array_type(column)};
        columns[i] = column;
    }
    nock_schema *schema = nock_schema_create(fields, copies, NULL, &err);
    nock_batch *batch = nock_batch_create(schema, columns, nock_array_length(column), &err);
    nock_schema_release(schema);
    nock_array_release(column);
    assert_ok(err);
    return batch;
}

static nock_batch *summary_of(nock_array *column, int64_t step) {
    nock_error err = {0};
    nock_batch *batch = batch_of(column, 1),
               *summary = summary_of_batch(batch, step, &in_full, &err);
    nock_batch_release(batch);
    assert_ok(err);
    return summary;
}

static nock_value figure(const nock_batch *summary, const char *name, int64_t row) {
    nock_error err = {0};
    nock_value value;
    nock_get_value(nock_batch_find(summary, name, &err), row, &value, &err);
    assert_ok(err);
    return value;
}

/* `expected` is the JSON of the first row's nulls, min, max, mean and distinct. */
static void assert_summary(nock_array *column, const char *expected) {
    for (int64_t step = 1; step <= 100; step *= 100) {
        nock_error err = {0};
        nock_batch *summary = summary_of(nock_array_retain(column), step);
        char found[1024] = "";
        for (int i = 2; i <= 6; i++) {
            char *json = nock_value_json(nock_batch_column(summary, i), 0, &err);
            size_t size = strlen(found);
            snprintf(found + size, sizeof found - size, "%s%s", size ? " " : "", json);
            nock_free(json);
        }
        assert_string_equal(found, expected);
        nock_batch_release(summary);
    }
    nock_array_release(column);
}

TEST(bounds_are_exact_and_means_do_not_overflow) {
    assert_summary(
        COLUMN("int64", INT(INT64_MAX), INT(INT64_MAX), NONE, INT(INT64_MIN), INT(INT64_MIN)),
        "1 \"-9223372036854775808\" \"9223372036854775807\" -0.5 2");
    assert_summary(COLUMN("uint64", nock_cell_uint(UINT64_MAX), INT(1)),
                   "0 \"1\" \"18446744073709551615\" 9.223372036854776e+18 2");
    assert_summary(COLUMN("decimal128(38, 2)", DECIMAL("1e35"), DECIMAL("0.75"), DECIMAL("-1e35")),
                   "0 \"-100000000000000000000000000000000000.00\" "
                   "\"100000000000000000000000000000000000.00\" 0.25 3");
    assert_summary(COLUMN("float64", FLOAT(DBL_MAX), FLOAT(DBL_MAX)),
                   "0 \"1.7976931348623157e+308\" \"1.7976931348623157e+308\" "
                   "1.7976931348623157e+308 1");
    assert_summary(COLUMN("float64", FLOAT(1e17), FLOAT(1), FLOAT(-1e17), FLOAT(1), FLOAT(1e17),
                          FLOAT(1), FLOAT(-1e17), FLOAT(1)),
                   "0 \"-1e+17\" \"1e+17\" 0.5 3");
    assert_summary(COLUMN("bool", nock_cell_bool(true), nock_cell_bool(false)),
                   "0 \"false\" \"true\" 0.5 2");
    assert_summary(COLUMN("date32", INT(0), INT(-1)), "0 \"1969-12-31\" \"1970-01-01\" null 2");
}

TEST(nan_is_no_bound_and_one_value_as_the_two_zeros_are) {
    assert_summary(COLUMN("float32", FLOAT(NAN), FLOAT(0.0), FLOAT(-NAN), FLOAT(-0.0)),
                   "0 \"-0.0\" \"0.0\" \"NaN\" 2");
    assert_summary(COLUMN("float16", FLOAT(NAN), NONE), "1 null null \"NaN\" 1");
    assert_summary(COLUMN("float64", FLOAT(0.1), FLOAT(INFINITY)),
                   "0 \"0.1\" \"Infinity\" \"Infinity\" 2");
}

TEST(text_is_ordered_by_all_of_its_bytes) {
    assert_summary(COLUMN("utf8_view", TEXT("the same first bytes b"), TEXT("é"), TEXT(""), NONE),
                   "1 \"\" \"é\" null 3");
    assert_summary(COLUMN("utf8", TEXT("the same first bytes b"), TEXT("the same first bytes c"),
                          TEXT("the same first bytes a"), TEXT("the same first bytes b")),
                   "0 \"the same first bytes a\" \"the same first bytes c\" null 3");
    assert_summary(COLUMN("binary", nock_cell_bytes("a\0", 2), nock_cell_bytes("a\0\0", 3),
                          nock_cell_bytes("a", 1), nock_cell_bytes("a\0", 2)),
                   "0 \"YQ==\" \"YQAA\" null 3");
}

TEST(values_that_begin_alike_agree_with_a_plain_search) {
    enum { COUNT = 1200, LONGEST = 40 };
    static const char *const types[] = {"binary", "large_binary", "binary_view"};
    static char texts[COUNT][LONGEST + 1];
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        nock_error err = {0};
        nock_builder *builder = builder_of(types[round % 3]);
        const char *min = texts[0], *max = texts[0];
        int64_t distinct = 0;
        for (int i = 0; i < COUNT; i++) {
            int64_t shared = round / 2 - (random_below(&seed, 2000) ? 0 : round / 8),
                    size = shared + random_below(&seed, 11);
            for (int k = 0; k <= size; k++)
                texts[i][k] = (char)(k == size    ? 0
                                     : k < shared ? 'm'
                                                  : "\1m\xFF"[random_below(&seed, 3)]);
            if (strcmp(texts[i], min) < 0) min = texts[i];
            if (strcmp(texts[i], max) > 0) max = texts[i];
            int same = 0;
            while (strcmp(texts[same], texts[i]) != 0) same++;
            distinct += same == i;
            nock_append_string(builder, texts[i], &err);
        }
        nock_array *array = finish_and_release(builder);
        nock_value_bounds bounds;
        nock_bytes least, greatest;
        nock_array_bounds(array, &bounds, &err);
        nock_get_bytes(bounds.min.array, bounds.min.slot, &least, &err);
        nock_get_bytes(bounds.max.array, bounds.max.slot, &greatest, &err);
        assert_true(nock_bytes_equal(least, nock_string(min)));
        assert_true(nock_bytes_equal(greatest, nock_string(max)));
        nock_batch *summary = summary_of(array, 700);
        assert_int_equal(figure(summary, "distinct", 0).int64, distinct);
        nock_batch_release(summary);
    }
}

TEST(only_the_used_entries_of_a_dictionary_count) {
    nock_error err = {0};
    nock_array *all =
        COLUMN("dictionary<int8, int32>", INT(-9), INT(2), NONE, INT(2), INT(5), INT(99));
    assert_summary(nock_array_slice(all, 1, 4, &err), "1 \"2\" \"5\" 3.0 2");
    nock_array_release(all);
}

TEST(a_run_costs_one_step_however_long_it_is) {
    nock_error err = {0};
    nock_array *ends = COLUMN("int64", INT(INT64_C(1) << 61), INT(INT64_C(1) << 62)),
               *values = COLUMN("int64", INT(INT64_MAX), INT(-INT64_MAX + 3));
    nock_type *type = nock_type_run_end_encoded(NOCK_INT64, nock_type_of(NOCK_INT64), &err);
    nock_batch *summary =
        summary_of(nock_array_make_runs(type, INT64_C(1) << 62, ends, values, &err), INT64_MAX);
    assert_true(figure(summary, "mean", 0).float64 == 1.5);
    nock_batch_release(summary);
    nock_type_release(type);
    nock_array_release(ends);
    nock_array_release(values);
}

/* The integers from 0 to `count` - 1, times `factor`, twice over. */
static nock_array *multiples(int64_t count, int64_t factor) {
    nock_error err = {0};
    nock_builder *builder = builder_of("int64");
    for (int64_t i = 0; i < 2 * count; i++) nock_append_int(builder, i % count * factor, &err);
    return finish_and_release(builder);
}

TEST(distinct_is_exact_up_to_100000_and_then_a_marked_estimate) {
    for (int64_t count = 100000; count <= 100001; count++)
        for (int64_t factor = 1; factor <= 1000; factor *= 1000) {
            nock_batch *summary = summary_of(multiples(count, factor), 70000);
            int64_t found = figure(summary, "distinct", 0).int64;
            assert_int_equal(figure(summary, "estimated", 0).boolean, count > 100000);
            assert_in_range(found, count, count > 100000 ? 102000 : count);
            nock_batch_release(summary);
        }
}

/* The keys are all new at first, so they wait; the counts lie around the sizes at which that ends.
 */
TEST(distinct_is_right_however_many_keys_wait) {
    static const int64_t counts[] = {2047, 2600, 20000, 65536, 99000, 104000, 110000, 140000};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        nock_batch *summary = summary_of(multiples(counts[i], 999983), 50000);
        int64_t slack = counts[i] > 100000 ? counts[i] / 50 : 0;
        assert_int_equal(figure(summary, "estimated", 0).boolean, slack > 0);
        assert_in_range(figure(summary, "distinct", 0).int64, counts[i] - slack, counts[i] + slack);
        nock_batch_release(summary);
    }
}

TEST(the_sketch_stays_well_within_2_percent_on_regular_keys) {
    for (int shift = 0; shift <= 42; shift += 6) {
        static nock_sketch sketch;
        memset(&sketch, 0, sizeof sketch);
        for (uint64_t count = 1; count <= 1 << 20; count++) {
            nock_sketch_add(&sketch, &(uint64_t){nock_mix_bits(count << shift)}, 1);
            if (count >= 1024 && !(count & (count - 1)))
                assert_true(fabs(nock_sketch_estimate(&sketch) / (double)count - 1) < 0.015);
        }
    }
}

TEST(a_common_text_is_found_though_it_comes_after_many_rare_ones) {
    nock_error err = {0};
    nock_builder *builder = builder_of("utf8");
    for (int i = 0; i < 250000; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i);
        nock_append_string(builder, i >= 150000 && i % 100 == 0 ? "late" : text, &err);
    }
    nock_batch *summary = summary_of(finish_and_release(builder), 9000);
    assert_true(figure(summary, "estimated", 0).boolean);
    assert_true(nock_bytes_equal(figure(summary, "most_common", 0).bytes, nock_string("late")));
    assert_in_range(figure(summary, "most_common_count", 0).int64, 990, 1000);
    nock_batch_release(summary);
}

TEST(columns_go_over_to_estimates_when_their_memory_is_used_up) {
    nock_error err = {0};
    nock_batch *batch = batch_of(multiples(20000, 1000), 16);
    int64_t before = reset_peak();
    nock_summary_options options = {.threads = 1, .memory = 2 << 20};
    nock_batch *summary = summary_of_batch(batch, 500, &options, &err);
    assert_in_range(most_bytes_held - before, 0, 2 * (options.memory + 16 * (64 << 10)));
    assert_false(figure(summary, "estimated", 0).boolean);
    assert_int_equal(figure(summary, "distinct", 0).int64, 20000);
    assert_true(figure(summary, "estimated", 15).boolean);
    assert_in_range(figure(summary, "distinct", 15).int64, 19600, 20400);
    nock_batch_release(summary);
    nock_batch_release(batch);
}

TEST(many_columns_stay_exact_in_little_memory) {
    nock_error err = {0};
    nock_batch *batch = batch_of(multiples(1500, 1000), 300);
    int64_t before = reset_peak();
    nock_batch *summary =
        summary_of_batch(batch, 3000, &(nock_summary_options){.threads = 1}, &err);
    assert_in_range(most_bytes_held - before, 0, 300 * (20 << 10));
    assert_int_equal(figure(summary, "distinct", 299).int64, 1500);
    nock_batch_release(summary);
    nock_batch_release(batch);
}

TEST(threads_do_not_change_the_result) {
    nock_error err = {0};
    nock_batch *batch = batch_of(multiples(10000, 7), 8);
    nock_summary_options options = {.distributions = true, .threads = 4};
    nock_batch *one = summary_of_batch(batch, 8000, &in_full, &err),
               *four = summary_of_batch(batch, 8000, &options, &err);
    assert_true(nock_batch_equal(one, four));
    nock_batch_release(one);
    nock_batch_release(four);
    nock_batch_release(batch);
}

/* The number of a value that has a mean. */
static bool number_of(nock_value value, long double *number) {
    if (value.kind == NOCK_KIND_BOOL)
        *number = value.boolean;
    else if (value.kind == NOCK_KIND_INT)
        *number = value.int64;
    else if (value.kind == NOCK_KIND_UINT)
        *number = value.uint64;
    else if (value.kind == NOCK_KIND_FLOAT)
        *number = value.float64;
    else
        return false;
    return true;
}

static bool are_equal(nock_place a, nock_place b) {
    nock_error err = {0};
    return a.array == b.array &&
           !nock_array_find_difference(a.array, a.slot, b.array, b.slot, 1, NULL, &err);
}

enum { ROWS = 60 };

/* Checks the summary's rows from `row` on against the getters, and returns the next row. The
 * `array` of a slot is NULL below a null struct. */
static int64_t check_field(const nock_batch *summary, int64_t row, const nock_type *type,
                           const nock_place *slots) {
    nock_error err = {0};
    nock_value values[ROWS] = {{0}};
    int64_t nulls = 0, distinct = 0, finite = 0;
    long double sum = 0, size = 0, number;
    for (int i = 0; i < ROWS; i++) {
        if (!slots[i].array || !nock_get_value(slots[i].array, slots[i].slot, &values[i], &err)) {
            nulls++;
            continue;
        }
        int same = 0;
        while (same < i && !are_equal(slots[same], slots[i])) same++;
        distinct += same == i;
        if (!number_of(values[i], &number)) continue;
        sum += number;
        size += fabsl(number);
        finite += isfinite(number) != 0;
    }
    assert_int_equal(figure(summary, "nulls", row).int64, nulls);
    assert_int_equal(figure(summary, "distinct", row).int64, distinct);
    nock_value mean = figure(summary, "mean", row), histogram = figure(summary, "histogram", row);
    if (finite && mean.kind && isfinite(sum))
        assert_true(fabsl(mean.float64 - sum / (ROWS - nulls)) <= size * 1e-15 + DBL_TRUE_MIN);
    if (finite && histogram.kind) {
        nock_items bins;
        nock_get_list(nock_array_child(histogram.place.array, 2), row, &bins, &err);
        for (int64_t i = bins.start, count; i < bins.stop; i++) {
            nock_get_int64(bins.items, i, &count, &err);
            assert_true(count > 0 || (i > bins.start && i < bins.stop - 1));
            finite -= count;
        }
        assert_int_equal(finite, 0);
    }
    while (nock_type_values(type) || nock_type_get_id(type) == NOCK_RUN_END_ENCODED)
        type = nock_type_values(type) ? nock_type_values(type) : nock_type_field(type, 1)->type;
    row++;
    for (int k = 0; nock_type_get_id(type) == NOCK_STRUCT && k < nock_type_field_count(type); k++) {
        nock_place below[ROWS];
        for (int i = 0; i < ROWS; i++)
            below[i] = values[i].kind ? (nock_place){nock_array_child(values[i].place.array, k),
                                                     values[i].place.slot}
                                      : (nock_place){0};
        row = check_field(summary, row, nock_type_field(type, k)->type, below);
    }
    assert_ok(err);
    return row;
}

/* No number of the array lies beyond its bounds. */
static void check_bounds(const nock_array *array, int64_t nulls) {
    nock_error err = {0};
    nock_value_bounds bounds;
    assert_true(nock_array_bounds(array, &bounds, &err));
    assert_int_equal(bounds.nulls, nulls);
    for (int64_t i = 0; bounds.min.array && i < nock_array_length(array); i++) {
        nock_value value, min, max;
        long double number, low = 0, high = 0;
        nock_get_value(array, i, &value, &err);
        nock_get_value(bounds.min.array, bounds.min.slot, &min, &err);
        nock_get_value(bounds.max.array, bounds.max.slot, &max, &err);
        if (!number_of(value, &number) || isnan(number)) continue;
        assert_true(number_of(min, &low) && number_of(max, &high));
        assert_true(low <= number && number <= high);
    }
    assert_ok(err);
}

TEST(random_tables_agree_with_the_getters_in_any_layout_and_batching) {
    for (uint64_t round = 1; round <= 400; round++) {
        nock_error err = {0};
        uint64_t seed = round;
        nock_schema *schema = random_schema(&seed, 4, 3, RANDOM_ODD_NAMES);
        nock_batch *tidy = random_batch(schema, ROWS, round, 0),
                   *untidy = random_batch(schema, ROWS, round, round);
        nock_batch *whole = summary_of_batch(tidy, ROWS, &in_full, &err),
                   *sliced = summary_of_batch(untidy, 7, &in_full, &err);
        assert_ok(err);
        int64_t row = 0;
        for (int k = 0; k < 4; k++) {
            nock_place slots[ROWS];
            for (int i = 0; i < ROWS; i++) slots[i] = (nock_place){nock_batch_column(tidy, k), i};
            check_bounds(nock_batch_column(untidy, k), figure(whole, "nulls", row).int64);
            check_field(sliced, row, nock_schema_field(schema, k)->type, slots);
            row = check_field(whole, row, nock_schema_field(schema, k)->type, slots);
        }
        assert_int_equal(row, nock_batch_length(whole));
        const char *same[] = {"min", "max", "histogram", "most_common_count"};
        for (int i = 0; i < 4; i++)
            nock_array_expect(nock_batch_find(whole, same[i], &err),
                              nock_batch_find(sliced, same[i], &err), &err);
        assert_ok(err);

        nock_text_options text = {.width = 56 + (int)round % 200};
        char *table = nock_summary_text(whole, &text, &err);
        int64_t width = nock_text_width((nock_bytes){table, strchr(table, '\n') - table});
        assert_in_range(width, 0, text.width);
        for (char *line = table, *end; (end = strchr(line, '\n'))[1]; line = end + 1)
            assert_int_equal(nock_text_width((nock_bytes){line, end - line}), width);
        nock_free(table);
        nock_batch_release(whole);
        nock_batch_release(sliced);
        nock_batch_release(tidy);
        nock_batch_release(untidy);
        nock_schema_release(schema);
    }
}

TEST(a_row_takes_one_line_or_two_with_a_histogram_or_the_most_common_text) {
    nock_error err = {0};
    nock_batch *summary =
        summary_of(COLUMN("struct<n: int8, city: utf8>", NOCK_CELLS(INT(1), TEXT("Oslo")), NONE,
                          NOCK_CELLS(INT(1), TEXT("\x1b")), NOCK_CELLS(INT(4), TEXT("Oslo"))),
                   2);
    char *wide = nock_summary_text(summary, NULL, &err),
         *narrow = nock_summary_text(summary, &(nock_text_options){.width = 60}, &err);
    assert_non_null(strstr(wide, "│     1 │ \\x1b │ Oslo │      │        2 │ Oslo (67%) "));
    assert_non_null(strstr(narrow, "│        2 │ 4    │ ▇▇▇▇        ▄▄▄▄ │\n"));
    assert_non_null(strstr(narrow, "┘\n4 rows\n"));
    nock_free(wide);
    nock_free(narrow);
    nock_batch_release(summary);
}

TEST(misuse_is_named) {
    nock_error err = {0};
    nock_batch *batch = batch_of(COLUMN("int8", INT(1)), 1);
    assert_null(nock_summarize(NULL, NULL, &err));
    assert_error(err, NOCK_MISUSE, "stream is missing");
    assert_null(summary_of_batch(batch, 1, &(nock_summary_options){.memory = -1}, &err));
    assert_error(err, NOCK_MISUSE, "negative");
    assert_null(nock_summary_text(batch, NULL, &err));
    assert_error(err, NOCK_MISUSE, "not a summary");
    assert_false(nock_array_bounds(NULL, &(nock_value_bounds){0}, &err));
    assert_error(err, NOCK_MISUSE, "array is missing");
    nock_batch_release(batch);
}

static void summarize_and_draw(void *batch, nock_error *err) {
    nock_batch *summary = summary_of_batch(batch, 20, &in_full, err);
    nock_free(nock_summary_text(summary, NULL, err));
    nock_batch_release(summary);
}

TEST(failing_allocations_give_clean_errors) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(
        "a: dictionary<int8, utf8>, b: struct<c: float64, d: utf8_view>, e: list<int8>", &err);
    nock_batch *small = random_batch(schema, 40, 1, 1);
    fail_each_allocation(summarize_and_draw, small);
    nock_batch_release(small);
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_are_exact_and_means_do_not_overflow),
        cmocka_unit_test(nan_is_no_bound_and_one_value_as_the_two_zeros_are),
        cmocka_unit_test(text_is_ordered_by_all_of_its_bytes),
        cmocka_unit_test(values_that_begin_alike_agree_with_a_plain_search),
        cmocka_unit_test(only_the_used_entries_of_a_dictionary_count),
        cmocka_unit_test(a_run_costs_one_step_however_long_it_is),
        cmocka_unit_test(distinct_is_exact_up_to_100000_and_then_a_marked_estimate),
        cmocka_unit_test(distinct_is_right_however_many_keys_wait),
        cmocka_unit_test(the_sketch_stays_well_within_2_percent_on_regular_keys),
        cmocka_unit_test(a_common_text_is_found_though_it_comes_after_many_rare_ones),
        COUNTING_TEST(columns_go_over_to_estimates_when_their_memory_is_used_up),
        COUNTING_TEST(many_columns_stay_exact_in_little_memory),
        cmocka_unit_test(threads_do_not_change_the_result),
        cmocka_unit_test(random_tables_agree_with_the_getters_in_any_layout_and_batching),
        cmocka_unit_test(a_row_takes_one_line_or_two_with_a_histogram_or_the_most_common_text),
        cmocka_unit_test(misuse_is_named),
        cmocka_unit_test(failing_allocations_give_clean_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
