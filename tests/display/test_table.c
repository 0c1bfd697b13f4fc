#include "support/random.h"
#include "support/samples.h"

static nock_text_options table_of(int width) {
    return (nock_text_options){.form = NOCK_TABLE, .width = width};
}

TEST(a_table_shows_types_aligns_numbers_and_wide_text_and_marks_nulls) {
    assert_printed(
        batch_of("id: int8, 市: utf8, m: map<utf8, struct<x: int8>>",
                 GROUP(GROUP(INT(7), TEXT("東京e\xcc\x81"), GROUP(GROUP(TEXT("k"), GROUP(INT(1))))),
                       GROUP(NONE, TEXT("null"), NONE),
                       GROUP(INT(-10), TEXT("\x1b\n"), nock_cell_group(NULL, 0)))),
        table_of(80),
        "┌──────┬────────┬────────────────────────────┐\n"
        "│   id │ 市     │ m                          │\n"
        "│ int8 │ utf8   │ map<utf8, struct<x: int8>> │\n"
        "├──────┼────────┼────────────────────────────┤\n"
        "│    7 │ 東京e\xcc\x81  │ {\"k\": {x: 1}}              │\n"
        "│ null │ \"null\" │ null                       │\n"
        "│  -10 │ \\x1b\\n │ {}                         │\n"
        "└──────┴────────┴────────────────────────────┘\n"
        "3 rows, 3 columns\n");
}

TEST(a_narrow_table_cuts_text_leaves_out_middle_columns_and_says_so) {
    assert_printed(
        batch_of("a: utf8, b: int64, c: int64, d: int64",
                 GROUP(GROUP(TEXT("one two three four five"), INT(123456789), INT(2), INT(3)))),
        table_of(32),
        "┌──────────────────┬───┬───────┐\n"
        "│ a                │ … │     d │\n"
        "│ utf8             │ … │ int64 │\n"
        "├──────────────────┼───┼───────┤\n"
        "│ one two three f… │ … │     3 │\n"
        "└──────────────────┴───┴───────┘\n"
        "1 row, 4 columns (2 shown)\n");
}

static nock_array *counting(int64_t length) {
    nock_error err = {0};
    int64_t values[1500];
    for (int64_t i = 0; i < length; i++) values[i] = i < 1400 ? i : i * 1000000000;
    nock_array *array = nock_array_make_fixed(nock_type_of(NOCK_INT64), length, nock_all_valid(),
                                              nock_buffer_of(values, 8 * length), NULL, &err);
    assert_ok(err);
    return array;
}

/* Releases the array. */
static nock_batch *batch_around(const nock_array *array) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_create(
        &(nock_field){.name = "x", .type = nock_array_type(array)}, 1, NULL, &err);
    nock_batch *batch = nock_batch_create(schema, &array, nock_array_length(array), &err);
    nock_schema_release(schema);
    nock_array_release(array);
    assert_ok(err);
    return batch;
}

TEST(a_late_long_number_widens_the_table_and_is_not_cut) {
    nock_batch *batch = batch_around(counting(1500));
    char *text = printed(batch, table_of(80));
    assert_non_null(strstr(text, "│   999 │\n└───────┘\n┌"));
    assert_non_null(strstr(text, "│ 1499000000000 │"));
    free(text);
    nock_batch_release(batch);
}

TEST(uuids_and_tensors_are_shown_as_such) {
    nock_error err = {0};
    nock_type *type = nock_type_tensor(NOCK_INT8, (int64_t[]){2, 3}, 2, &err);
    nock_array *tensors =
        nock_tensor_from_buffer(type, (int8_t[]){1, 2, 3, 4, 5, 6}, 1, NULL, &err);
    assert_text(nock_array_text(tensors, &err),
                "tensor<int8>[2, 3], 1 value: [[[1, 2, 3], [4, 5, 6]]]");
    assert_text(nock_value_json(tensors, 0, &err), "[1,2,3,4,5,6]");
    nock_array_release(tensors);
    nock_type_release(type);

    nock_batch *batch = batch_of(
        "u: extension<arrow.uuid, fixed_size_binary(16)>, t: extension<arrow.fixed_shape_tensor, "
        "fixed_size_list<int8, 6>, '{\"shape\":[2,3],\"permutation\":[1,0]}'>",
        GROUP(GROUP(TEXT("0123456789abcde\xff"),
                    GROUP(INT(1), INT(2), INT(3), INT(4), INT(5), INT(6)))));
    assert_text(nock_array_text(nock_batch_column(batch, 0), &err),
                "uuid, 1 value: [30313233-3435-3637-3839-6162636465ff]");
    assert_text(nock_array_text(nock_batch_column(batch, 1), &err),
                "tensor<int8>[3, 2], 1 value: [[[1, 4], [2, 5], [3, 6]]]");
    nock_batch_release(batch);
}

TEST(summaries_leave_out_the_middle) {
    nock_error err = {0};
    nock_batch *batch = batch_around(counting(100));
    assert_text(nock_array_text(nock_batch_column(batch, 0), &err),
                "int64, 100 values: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, …, "
                "90, 91, 92, 93, 94, 95, 96, 97, 98, 99]");
    char *text = nock_batch_text(batch, &err);
    assert_non_null(strstr(text, "│     4 │\n│     ⋮ │\n│    95 │"));
    assert_string_equal(strrchr(text, '\n'), "\n100 rows (10 shown), 1 column");
    nock_free(text);
    nock_batch_release(batch);
}

TEST(escaped_text_has_no_controls_and_is_cut_between_characters) {
    nock_error err = {0};
    nock_bytes text =
        nock_string("a\x1b\xff\xe2\x80\xae東"); // NOLINT(misc-misleading-bidirectional)
    assert_text(nock_text_escape(text, 0, &err), "a\\x1b\\xff\\u202e東");
    assert_int_equal(nock_text_width(text), 17);
    assert_text(nock_text_escape(text, 17, &err), "a\\x1b\\xff\\u202e東");
    assert_text(nock_text_escape(text, 16, &err), "a\\x1b\\xff\\u202e…");
    assert_text(nock_text_escape(text, 4, &err), "a…");
}

TEST(colour_is_used_only_when_asked_for) {
    nock_batch *batch = batch_of("a: int8", GROUP(GROUP(NONE)));
    char *text = printed(batch, (nock_text_options){.form = NOCK_TABLE, .color = true});
    assert_non_null(strstr(text, "\x1b[90mnull\x1b[0m"));
    free(text);
    text = printed(batch, table_of(0));
    assert_null(strchr(text, '\x1b'));
    free(text);
    nock_batch_release(batch);
}

static void assert_lines_fit(const char *text, int64_t rows, int width) {
    nock_error err = {0};
    int64_t frame = nock_text_width((nock_bytes){text, (int64_t)strcspn(text, "\n")});
    assert_in_range(frame, 5, width);
    for (int64_t i = 0; i < rows + 5; i++, text += strcspn(text, "\n") + 1) {
        nock_bytes line = {text, (int64_t)strcspn(text, "\n")};
        char *safe = nock_text_escape(line, 0, &err);
        assert_true(nock_bytes_equal(line, nock_string(safe)));
        assert_int_equal(nock_text_width(line), frame);
        nock_free(safe);
    }
    assert_non_null(strstr(text, " column"));
}

TEST(every_line_of_a_random_table_is_safe_as_wide_as_the_others_and_fits) {
    for (uint64_t i = 1, seed = 1; i <= 150; i++) {
        nock_schema *schema =
            random_schema(&seed, 1 + random_below(&seed, 40), 2, RANDOM_ODD_NAMES);
        nock_batch *batch = random_batch(schema, (int64_t)i % 6, i, i);
        int width = 10 + (int)random_below(&seed, 200);
        char *text = printed(batch, table_of(width));
        assert_lines_fit(text, nock_batch_length(batch), width);
        free(text);
        nock_batch_release(batch);
        nock_schema_release(schema);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_shows_types_aligns_numbers_and_wide_text_and_marks_nulls),
        cmocka_unit_test(a_narrow_table_cuts_text_leaves_out_middle_columns_and_says_so),
        cmocka_unit_test(a_late_long_number_widens_the_table_and_is_not_cut),
        cmocka_unit_test(uuids_and_tensors_are_shown_as_such),
        cmocka_unit_test(summaries_leave_out_the_middle),
        cmocka_unit_test(escaped_text_has_no_controls_and_is_cut_between_characters),
        cmocka_unit_test(colour_is_used_only_when_asked_for),
        cmocka_unit_test(every_line_of_a_random_table_is_safe_as_wide_as_the_others_and_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
