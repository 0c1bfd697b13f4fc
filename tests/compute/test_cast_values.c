/* The public cast: which values it gives, and which it refuses. */
#include "compute/cast/arithmetic.h"
#include "compute/simple.h"
#include "support/columns.h"
#include "support/random.h"
#include "type/leaf.h"
#include "type/value_text.h"

static nock_array *cast(const nock_array *array, const char *to, bool round, nock_error *err) {
    nock_type *type = nock_type_parse(to, err);
    nock_array *result = nock_array_cast(array, type, &(nock_cast_options){.round = round}, err);
    nock_type_release(type);
    return result;
}

#define UUID "extension<arrow.uuid, fixed_size_binary(16)>"

TEST(a_value_stays_or_rounds_or_is_refused) {
    /* The source, its value, the target, the result's JSON if any, and "round" if it needs that. */
    static const char *const cases[][5] = {
        {"int64", "-128", "int8", "-128"},
        {"int64", "128", "int8"},
        {"int8", "-1", "uint64"},
        {"uint64", "18446744073709551615", "decimal128(20, 0)", "18446744073709551615"},
        {"uint64", "9223372036854775808", "int64"},
        {"int64", "9007199254740993", "float64", "9007199254740992.0", "round"},
        {"int64", "9223372036854775807", "float64", "9.223372036854776e+18", "round"},
        {"int32", "16777217", "float32", "16777216.0", "round"},
        {"int32", "65520", "float16"},
        {"int8", "2", "bool", "true", "round"},
        {"float64", "0.25", "bool", "true", "round"},
        {"bool", "true", "decimal32(3, 2)", "1.00"},
        {"float64", "2.5", "int8", "2", "round"},
        {"float64", "1e19", "uint64", "10000000000000000000"},
        {"float64", "nan", "int64"},
        {"float64", "0.1", "float32", "0.1", "round"},
        {"float64", "1e39", "float32"},
        {"float64", "-inf", "float16", "\"-Infinity\""},
        {"float64", "19.99", "decimal64(9, 2)", "19.99"},
        {"float32", "19.99", "decimal64(9, 4)", "19.9900"},
        {"float64", "0.30000000000000004", "decimal64(9, 2)", "0.30", "round"},
        {"float64", "4611686018427387904", "decimal128(19, 0)", "4611686018427387904"},
        {"decimal128(38, 18)", "19.99", "float64", "19.99"},
        {"decimal128(38, 18)", "1.000000000000000001", "float64", "1.0", "round"},
        {"decimal128(9, 2)", "19.00", "int64", "19"},
        {"decimal128(9, 2)", "-19.50", "int64", "-20", "round"},
        {"decimal128(9, 2)", "99.95", "decimal32(3, 1)"},
        {"decimal256(76, 40)", "1.5", "decimal32(2, 1)", "1.5"},
        {"timestamp[ms]", "1969-12-31T23:59:59.999", "timestamp[s]", "\"1969-12-31T23:59:59\"",
         "round"},
        {"timestamp[s]", "2263-01-01", "timestamp[ns]"},
        {"timestamp[s]", "2024-02-29 12:00", "timestamp[s, Europe/Oslo]",
         "\"2024-02-29T12:00:00Z\""},
        {"timestamp[us]", "2024-02-29 12:00", "date64", "\"2024-02-29\"", "round"},
        {"date32", "2024-02-29", "timestamp[ms]", "\"2024-02-29T00:00:00.000\""},
        {"time64[ns]", "12:00:01.5", "time32[ms]", "\"12:00:01.500\""},
        {"duration[ms]", "-PT1.5S", "duration[s]", "\"-PT2S\"", "round"},
        {"utf8", "1.5", "int32", "2", "round"},
        {"utf8", "abc", "int32"},
        {"utf8_view", "FALSE", "bool", "false"},
        {"utf8", "9007199254740993", "float64", "9007199254740992.0", "round"},
        {"utf8", "123E4567E89B12D3A456426614174000", UUID,
         "\"123e4567-e89b-12d3-a456-426614174000\""},
        {UUID, "123E4567E89B12D3A456426614174000", "utf8",
         "\"123e4567-e89b-12d3-a456-426614174000\""},
        {"interval_month_day_nano", "P1Y-2DT1M", "utf8_view", "\"P12M-2DT60S\""},
        {"dictionary<int8, utf8>", "7", "run_end_encoded<int16, float32>", "7.0"}};
    for (int64_t i = 0; i < NOCK_COUNT(cases); i++) {
        nock_error err = {0};
        nock_builder *builder = builder_of(cases[i][0]);
        nock_append_null(builder, &err);
        nock_append_text(builder, nock_string(cases[i][1]), &err);
        assert_ok(err);
        nock_array *array = finish_and_release(builder);
        for (int round = 0; round < 2; round++) {
            nock_array *result = cast(array, cases[i][2], round, &err);
            bool fits = cases[i][3] && (round || !cases[i][4]);
            if (fits != !err.code) fail_msg("%s to %s: %s", cases[i][1], cases[i][2], err.message);
            if (fits) {
                char expected[100];
                snprintf(expected, sizeof expected, "null %s", cases[i][3]);
                assert_made(result, expected);
                continue;
            }
            assert_int_equal(err.detail, NOCK_VALUE_DOES_NOT_FIT);
            assert_true(!strstr(err.message, "option round") == !cases[i][3]);
            assert_error(err, NOCK_INVALID, "row 1: ");
        }
        nock_array_release(array);
    }
}

TEST(the_block_loops_agree_with_the_exact_way) {
    static const char *const names[] = {"bool",
                                        "int8",
                                        "int16",
                                        "int32",
                                        "int64",
                                        "uint8",
                                        "uint32",
                                        "uint64",
                                        "float16",
                                        "float32",
                                        "float64",
                                        "decimal32(6, 2)",
                                        "decimal64(18, 0)",
                                        "decimal64(15, 9)",
                                        "decimal128(38, 3)",
                                        "decimal256(50, -2)"};
    uint64_t seed = 1;
    nock_error err = {0};
    nock_digits_prepare();
    for (int64_t pair = 0; pair < 2 * NOCK_COUNT(names) * NOCK_COUNT(names); pair++) {
        nock_type *from = nock_type_parse(names[pair / 2 % NOCK_COUNT(names)], &err);
        nock_type *to = nock_type_parse(names[pair / 2 / NOCK_COUNT(names)], &err);
        nock_arithmetic fast, exact;
        nock_arithmetic_init(&fast, from, to, (nock_cast_rules){.round = pair % 2});
        exact = fast;
        exact.has_blocks = nock_id_is_float(from->id) && nock_id_is_float(to->id);
        for (int i = 0; i < 400; i++) {
            char text[60];
            uint64_t value[4] = {0}, found[4] = {0}, expected[4] = {0};
            snprintf(text, sizeof text, i % 2 ? "%lld" : "%llde-%d",
                     (long long)random_next(&seed) >> random_below(&seed, 64),
                     (int)random_below(&seed, 6));
            if (nock_parser_of(from)(from, nock_string(text), value) > NOCK_ROUNDED_UP ||
                !nock_convert_block(&fast, (uint8_t *)value, 1, (uint8_t *)found))
                continue;
            nock_fit fit = nock_convert_value(&exact, (uint8_t *)value, (uint8_t *)expected);
            if (!nock_fit_is_accepted(fit, fast.round) ||
                memcmp(found, expected, sizeof found) != 0)
                fail_msg("%s from %s to %s", text, nock_type_brief(from).text,
                         nock_type_brief(to).text);
        }
        nock_type_release(from);
        nock_type_release(to);
    }
}

static void assert_round_trip(const nock_array *array, nock_type *through) {
    nock_error err = {0};
    nock_array *there = nock_array_cast(array, through, NULL, &err);
    nock_array *back = nock_array_cast(there, array->type, NULL, &err);
    if (there) nock_check_strict(there, NULL, &err);
    if (!nock_array_expect(array, back, &err))
        fail_msg("%s through %s: %s", nock_type_brief(array->type).text,
                 nock_type_brief(through).text, err.message);
    nock_array_release(there);
    nock_array_release(back);
    nock_type_release(through);
}

static nock_type *with_text(const void *parent, nock_field *field, int64_t i, nock_error *err) {
    const nock_type *type = field->type;
    bool is_run_ends = i == 0 && parent && ((const nock_type *)parent)->id == NOCK_RUN_END_ENCODED;
    if (is_run_ends) return nock_type_retain(nock_type_of(NOCK_INT64));
    if (type->id == NOCK_MAP && type->ordered) return nock_type_retain(type);
    if (nock_has_value_text(type)) return nock_type_retain(nock_type_of(NOCK_UTF8 + i % 3));
    return nock_type_rewrite(type, type->id, with_text, type, err);
}

TEST(random_arrays_come_back_from_text_dictionaries_runs_and_values) {
    for (uint64_t trial = 0; trial < 1500; trial++) {
        nock_error err = {0};
        uint64_t seed = trial;
        nock_type *type =
            random_type(&seed, (int)(trial % 4), RANDOM_NO_EXTENSIONS | RANDOM_ODD_NAMES);
        nock_array *array = random_array(type, random_below(&seed, 70), trial, trial);
        assert_round_trip(array,
                          with_text(NULL, &(nock_field){.type = type}, (int64_t)trial, &err));
        if (!nock_encoded_values(type) && type->id != NOCK_NULL) {
            assert_round_trip(array, nock_type_dictionary(NOCK_INT8, type, false, &err));
            assert_round_trip(array, nock_type_run_end_encoded(NOCK_INT16, type, &err));
        }
        if (type->values && !type->ordered && !nock_encoded_values(type->values))
            assert_round_trip(array, nock_type_run_end_encoded(NOCK_INT32, type->values, &err));
        nock_builder *builder = nock_builder_create(type, &err);
        for (int64_t i = 0; i < array->length; i++) {
            nock_value value;
            nock_get_value(array, i, &value, &err);
            nock_append_value(builder, &value, &err);
        }
        nock_array *copy = nock_builder_finish(builder, &err);
        if (!nock_type_has(type, NOCK_LAYOUT_SPARSE_UNION) &&
            !nock_type_has(type, NOCK_LAYOUT_DENSE_UNION) && !nock_array_expect(array, copy, &err))
            fail_msg("%s: %s", nock_type_brief(type).text, err.message);
        nock_array_release(copy);
        nock_builder_release(builder);
        nock_array_release(array);
        nock_type_release(type);
    }
}

static nock_batch *batch_of(const char *columns, nock_cell rows, nock_error *err) {
    nock_schema *schema = nock_schema_parse(columns, err);
    nock_builder *builder = schema ? nock_builder_create(schema->type, err) : NULL;
    for (int64_t i = 0; i < rows.integer; i++)
        nock_append_cell(builder, ((const nock_cell *)rows.data)[i], err);
    nock_array *all = nock_builder_finish(builder, err);
    nock_batch *batch = all ? nock_batch_create(schema, all->children, all->length, err) : NULL;
    nock_array_release(all);
    nock_builder_release(builder);
    nock_schema_release(schema);
    return batch;
}

static nock_batch *cast_sample(const char *to, nock_cast_options options, nock_error *err) {
    nock_batch *batch = batch_of(
        "n: int8, s: struct<a: utf8, b: list<int32>>, z: null",
        NOCK_CELLS(NOCK_CELLS(INT(1), NONE, NONE),
                   NOCK_CELLS(NONE, NOCK_CELLS(TEXT("5"), NOCK_CELLS(INT(1), INT(300))), NONE)),
        err);
    nock_schema *schema = nock_schema_parse(to, err);
    nock_batch *result = nock_batch_cast(batch, schema, &options, err);
    nock_schema_release(schema);
    nock_batch_release(batch);
    return result;
}

#define RESHAPED                                                                                   \
    "s: struct<new: null, b: list<utf8>, a: dictionary<int8, int8> not null>, z: list<bool>, "     \
    "more: run_end_encoded<int16, utf8>, n: run_end_encoded<int16, int64>"

/* Known values are looked up 64 at a time, so these columns are longer, and repeat themselves. */
TEST(long_columns_get_each_distinct_value_once_in_their_dictionary) {
    static const char *const types[] = {"int8",
                                        "int16",
                                        "float64",
                                        "fixed_size_binary(3)",
                                        "decimal128(30, 2)",
                                        "decimal256(50, 0)",
                                        "utf8",
                                        "large_binary",
                                        "utf8_view"};
    for (uint64_t trial = 0; trial < 90; trial++) {
        nock_error err = {0};
        nock_type *type = nock_type_parse(types[trial % 9], &err);
        nock_type *encoded = nock_type_dictionary(NOCK_INT16, type, false, &err);
        const nock_array *part = random_array(type, 20 + (int64_t)trial, trial, trial);
        const nock_array *parts[] = {part, part, part, part, part, part, part, part};
        nock_array *whole = nock_array_concat(parts, 8, &err);
        nock_array *few = nock_array_cast(part, encoded, NULL, &err);
        nock_array *many = nock_array_cast(whole, encoded, NULL, &err);
        assert_ok(err);
        assert_int_equal(many->dictionary->length, few->dictionary->length);
        assert_round_trip(whole, encoded);
        nock_array_release(many);
        nock_array_release(few);
        nock_array_release(whole);
        nock_array_release(part);
        nock_type_release(type);
    }
}

TEST(fields_match_by_name_and_none_is_lost_or_invented_unasked) {
    nock_error err = {0};
    nock_batch *batch = cast_sample(RESHAPED, (nock_cast_options){.fill_missing = true}, &err);
    assert_ok(err);
    assert_slots(nock_batch_column(batch, 0), "null {\"new\":null,\"b\":[\"1\",\"300\"],\"a\":5}");
    assert_slots(nock_batch_column(batch, 1), "null null");
    assert_slots(nock_batch_column(batch, 2), "null null");
    assert_slots(nock_batch_column(batch, 3), "1 null");
    nock_batch_release(batch);
    assert_null(cast_sample(RESHAPED, (nock_cast_options){0}, &err));
    assert_error(err, NOCK_INVALID, "column s.new: only the target has it");
    assert_null(cast_sample("n: int8, s: struct<a: utf8>, z: null",
                            (nock_cast_options){.fill_missing = true}, &err));
    assert_error(err, NOCK_INVALID, "column s.b: the target lacks it");
    nock_cast_options both = {.fill_missing = true, .drop_extra = true};
    assert_null(cast_sample("more: int8 not null", both, &err));
    assert_error(err, NOCK_INVALID, "column more: only the target has it; make it nullable");
    assert_null(cast_sample("n: int8 not null", both, &err));
    assert_error(err, NOCK_INVALID, "column n, row 1: a null cannot");
    assert_null(cast_sample("s: struct<b: list<int8>>", both, &err));
    assert_error(err, NOCK_INVALID, "column s.b.item, row 1: 300 does not fit int8");
}

static void reshape(void *context, nock_error *err) {
    nock_batch_release(cast_sample(context, (nock_cast_options){.fill_missing = true}, err));
}

TEST(a_cast_survives_running_out_of_memory) { fail_each_allocation(reshape, RESHAPED); }

TEST(what_lies_under_a_null_need_not_fit) {
    nock_error err = {0};
    nock_array *array =
        nock_array_make_fixed(nock_type_of(NOCK_INT32), 2, nock_bitmap_of((uint8_t[]){2}, 2),
                              nock_buffer_of((int32_t[]){1000, 7}, 8), NULL, &err);
    assert_made(cast(array, "int8", false, &err), "null 7");
    nock_array_release(array);
}

static nock_batch *give_once(void *context, nock_error *err) {
    (void)err;
    nock_batch **held = context, *batch = *held;
    *held = NULL;
    return batch;
}

/* Casts a stream of one column, and returns how many batches its rows come in. */
static int count_pieces(const nock_array *column, const char *to) {
    nock_error err = {0};
    nock_schema *from =
        nock_schema_create(&(nock_field){.name = "x", .type = column->type}, 1, NULL, &err);
    nock_schema *schema = nock_schema_parse(to, &err);
    nock_batch *held = nock_batch_create(from, &column, column->length, &err), *batch;
    nock_stream *stream = nock_stream_cast(nock_stream_create(from, give_once, NULL, &held, &err),
                                           schema, NULL, &err);
    int64_t rows = 0;
    int count = 0;
    for (; (batch = nock_stream_next(stream, &err)); count++) {
        rows += nock_batch_length(batch);
        nock_batch_release(batch);
    }
    assert_ok(err);
    assert_int_equal(rows, column->length);
    nock_stream_release(stream);
    nock_schema_release(schema);
    nock_schema_release(from);
    return count;
}

TEST(a_stream_splits_what_outgrows_offsets_or_run_ends) {
    nock_error err = {0};
    const int64_t step = INT64_C(1) << 30, offsets[] = {0, step, 2 * step, 3 * step};
    nock_builder *builder = builder_of("run_end_encoded<int64, int8>");
    nock_append_nulls(builder, 3 * step, &err);
    nock_array *runs = finish_and_release(builder),
               *few = nock_array_slice(runs, step, 50000, &err);
    nock_type *type = nock_type_parse("large_list<run_end_encoded<int64, int8>>", &err);
    nock_array *lists = nock_array_make_list(type, 3, nock_all_valid(), nock_offsets64(offsets, 4),
                                             runs, NULL, &err);
    assert_ok(err);
    assert_int_equal(count_pieces(few, "x: run_end_encoded<int16, int8>"), 2);
    assert_int_equal(count_pieces(lists, "x: list<run_end_encoded<int64, int8>>"), 3);
    nock_array_release(lists);
    nock_array_release(few);
    nock_array_release(runs);
    nock_type_release(type);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_stays_or_rounds_or_is_refused),
        cmocka_unit_test(the_block_loops_agree_with_the_exact_way),
        cmocka_unit_test(random_arrays_come_back_from_text_dictionaries_runs_and_values),
        cmocka_unit_test(long_columns_get_each_distinct_value_once_in_their_dictionary),
        cmocka_unit_test(fields_match_by_name_and_none_is_lost_or_invented_unasked),
        cmocka_unit_test(a_cast_survives_running_out_of_memory),
        cmocka_unit_test(what_lies_under_a_null_need_not_fit),
        cmocka_unit_test(a_stream_splits_what_outgrows_offsets_or_run_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
