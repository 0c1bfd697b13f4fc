#include "support/columns.h"
#include "support/random.h"

#include "build/copy.h"

#include <math.h>

static nock_error err;

static void assert_built(nock_builder *builder, const char *expected) {
    assert_ok(err);
    assert_made(finish_and_release(builder), expected);
}

TEST(integers_are_held_to_the_range_of_their_type) {
    static const struct {
        const char *type;
        int64_t least, most;
    } cases[] = {
        {"int8", -128, 127},
        {"uint16", 0, 65535},
        {"int32", INT32_MIN, INT32_MAX},
        {"uint32", 0, UINT32_MAX},
        {"date32", INT32_MIN, INT32_MAX},
        {"time32[ms]", 0, 86399999},
        {"time64[ns]", 0, 86399999999999},
        {"decimal32(3, 1)", -999, 999},
        {"decimal128(5, 2)", -99999, 99999},
        {"dictionary<int8, int16>", INT16_MIN, INT16_MAX},
        {"run_end_encoded<int16, uint8>", 0, 255},
    };
    for (int i = 0; i < NOCK_COUNT(cases); i++) {
        nock_builder *builder = builder_of(cases[i].type);
        /* The first append of a builder takes the slow path, and later ones the inline one. */
        for (int round = 0; round < 2; round++) {
            assert_false(nock_append_int(builder, cases[i].least - 1, &err));
            assert_error(err, NOCK_INVALID, "does not fit");
            assert_false(nock_append_uint(builder, (uint64_t)cases[i].most + 1, &err));
            assert_error(err, NOCK_INVALID, "does not fit");
            assert_true(nock_append_int(builder, cases[i].least, &err));
            assert_true(nock_append_int(builder, cases[i].most, &err));
        }
        assert_int_equal(nock_builder_length(builder), 4);
        nock_builder_release(builder);
    }
    assert_made(COLUMN("int16", INT(-2), INT(3), NONE, INT(-32768)), "-2 3 null -32768");
}

TEST(only_wide_types_take_the_greatest_unsigned_integers) {
    nock_cell most = nock_cell_uint(UINT64_MAX);
    assert_made(COLUMN("uint64", most, most), "18446744073709551615 18446744073709551615");
    assert_made(COLUMN("decimal256(20, 0)", most, INT(-1)), "18446744073709551615 -1");
    const char *refusing[] = {"int64", "decimal128(19, 0)", "float64"};
    for (int i = 0; i < NOCK_COUNT(refusing); i++) {
        nock_builder *builder = builder_of(refusing[i]);
        nock_append_cell(builder, most, &err);
        assert_error(err, NOCK_INVALID, "18446744073709551615 does not fit");
        nock_builder_release(builder);
    }
}

TEST(floats_round_but_do_not_overflow_and_integers_must_be_exact) {
    nock_builder *builder = builder_of("float32");
    nock_append_float(builder, 1.5, &err);
    nock_append_int(builder, -16777216, &err);
    nock_append_float(builder, 1e39, &err);
    assert_error(err, NOCK_INVALID, "row 2: 1e+39 does not fit float32");
    nock_append_int(builder, 16777217, &err);
    assert_error(err, NOCK_INVALID, "16777217 does not fit");
    assert_true(nock_append_float(builder, INFINITY, &err));
    nock_builder_truncate(builder, 1, &err);
    assert_built(builder, "1.5");
    builder = builder_of("float16");
    nock_append_float(builder, 70000, &err);
    assert_error(err, NOCK_INVALID, "does not fit float16");
    nock_append_float(builder, 0.25, &err);
    assert_built(builder, "0.25");
}

TEST(decimal_text_is_taken_exactly_or_refused) {
    nock_builder *builder = builder_of("decimal128(5, 2)");
    const char *good[] = {"1.5", " -999.990\r\n", "+.07", "12e1", "00100.", "-0e99", "2500E-4"};
    for (int i = 0; i < NOCK_COUNT(good); i++)
        nock_append_decimal(builder, nock_string(good[i]), &err);
    const char *bad[][2] = {{"1000", "does not fit"},
                            {"0.001", "without rounding"},
                            {"1e99999999999999999999", "does not fit"},
                            {"", "cannot read"},
                            {".", "cannot read"},
                            {"1.2.3", "cannot read"},
                            {"1e+", "cannot read"},
                            {"1 2", "cannot read"}};
    assert_ok(err);
    for (int i = 0; i < NOCK_COUNT(bad); i++) {
        nock_append_decimal(builder, nock_string(bad[i][0]), &err);
        assert_error(err, NOCK_INVALID, bad[i][1]);
    }
    assert_built(builder, "1.50 -999.99 0.07 120.00 100.00 0.00 0.25");
    const char *widest =
        "-9999999999999999999999999999999999999999999999999999999999999999999999999998";
    assert_made(COLUMN("decimal256(76, 0)", nock_cell_decimal(widest)), widest);
    assert_made(COLUMN("decimal32(3, -2)", nock_cell_decimal("12300")), "12300");
}

TEST(dates_and_intervals_refuse_what_they_cannot_hold) {
    nock_builder *builder = builder_of("date64");
    nock_append_int(builder, -86400000, &err);
    nock_append_int(builder, 1, &err);
    assert_error(err, NOCK_INVALID, "not at midnight");
    assert_built(builder, "\"1969-12-31\"");
    builder = builder_of("interval_day_time");
    nock_append_interval(builder, 0, 1, 1500000, &err);
    assert_error(err, NOCK_INVALID, "do not fit");
    nock_append_interval(builder, 0, 2, -3000000, &err);
    nock_array *array = finish_and_release(builder);
    nock_interval value;
    assert_true(nock_get_interval(array, 0, &value, &err));
    assert_true(value.months == 0 && value.days == 2 && value.nanoseconds == -3000000);
    nock_array_release(array);
}

TEST(text_of_every_size_goes_into_every_encoding_and_must_be_utf8) {
    const char *types[] = {"utf8", "large_utf8", "utf8_view", "dictionary<int16, utf8_view>",
                           "run_end_encoded<int32, dictionary<int16, utf8>>"};
    char text[300];
    for (size_t i = 0; i < sizeof text; i++) text[i] = (char)('a' + i % 23);
    for (int t = 0; t < NOCK_COUNT(types); t++) {
        nock_builder *builder = builder_of(types[t]);
        for (int64_t i = 0; i < 600; i++) {
            int64_t size = i % 300, at = i * 7 % nock_max(size, 1);
            assert_true(nock_append_bytes(builder, (nock_bytes){text, size}, &err));
            text[at] ^= (char)0x80;
            if (size) {
                nock_append_bytes(builder, (nock_bytes){text, size}, &err);
                assert_error(err, NOCK_INVALID, "invalid UTF-8");
            }
            text[at] ^= (char)0x80;
        }
        nock_append_string(builder, "größe", &err);
        nock_array *array = finish_and_release(builder);
        nock_bytes found;
        for (int64_t i = 0; i <= 600; i++)
            assert_true(nock_get_text(array, i, &found, &err) &&
                        nock_bytes_equal(found, i < 600 ? (nock_bytes){text, i % 300}
                                                        : nock_string("größe")));
        if (t == 3) assert_int_equal(array->dictionary->length, 301);
        nock_array_release(array);
    }
}

TEST(a_value_of_the_wrong_kind_is_refused_and_the_error_sticks) {
    nock_builder *builder = builder_of("dictionary<int8, int32>");
    nock_append_int(builder, 0x61616161, &err);
    assert_false(nock_append_string(builder, "aaaa", &err));
    assert_false(nock_append_int(builder, 1, &err));
    assert_error(err, NOCK_MISUSE, "cannot append text or bytes to dictionary<int8, int32>");
    nock_append_float(builder, 1, &err);
    assert_error(err, NOCK_MISUSE, "a float");
    nock_append_bool(builder, true, &err);
    assert_error(err, NOCK_MISUSE, "a bool");
    nock_append_int(NULL, 1, &err);
    assert_error(err, NOCK_MISUSE, "the builder is missing");
    assert_built(builder, "1633771873");
    builder = builder_of("fixed_size_binary[2]");
    nock_append_string(builder, "abc", &err);
    assert_error(err, NOCK_INVALID, "3 bytes does not fit");
    nock_builder_release(builder);
}

TEST(a_null_is_refused_where_the_field_forbids_it_but_filler_is_not) {
    nock_builder *builder = builder_of("struct<a: int8 not null, m: map<utf8, int8>>");
    nock_append_null(builder, &err);
    nock_append_cell(builder, NOCK_CELLS(NONE, NONE), &err);
    assert_error(err, NOCK_INVALID, "column a, row 1: a null in a non-nullable field");
    nock_append_cell(builder, NOCK_CELLS(INT(1), NOCK_CELLS(NOCK_CELLS(NONE, INT(2)))), &err);
    assert_error(err, NOCK_INVALID, "column m.entries.key, row 1: a null");
    nock_array *array = finish_and_release(builder);
    assert_slots(array->children[0], "0");
    assert_made(array, "null");
}

TEST(a_nested_value_is_what_its_children_were_given) {
    nock_builder *lists = builder_of("list<struct<x: int8, y: bool>>");
    nock_builder *item = nock_builder_child(lists, 0, &err);
    nock_append_int(nock_builder_child(item, 0, &err), 1, &err);
    nock_append_nested(item, &err);
    assert_error(err, NOCK_MISUSE, "column item.y, row 0: it was given 0 values");
    nock_append_null(lists, &err);
    assert_error(err, NOCK_MISUSE, "unfinished");
    nock_append_bool(nock_builder_child(item, 1, &err), true, &err);
    nock_append_nested(item, &err);
    assert_null(nock_builder_finish(lists, &err));
    assert_error(err, NOCK_MISUSE, "unfinished");
    assert_null(nock_builder_finish(item, &err));
    assert_error(err, NOCK_MISUSE, "a child builder");
    nock_append_nested(lists, &err);
    nock_append_nested(lists, &err);
    nock_append_null(item, &err);
    nock_builder_truncate(lists, 2, &err);
    assert_built(lists, "[{\"x\":1,\"y\":true}] []");
}

TEST(fixed_lists_and_unions_need_the_right_number_of_values) {
    nock_builder *builder = builder_of("fixed_size_list<int8, 2>");
    nock_append_cell(builder, NOCK_CELLS(INT(1)), &err);
    assert_error(err, NOCK_INVALID, "a list of 1 elements does not fit");
    nock_append_cell(builder, NOCK_CELLS(INT(2), NONE), &err);
    assert_built(builder, "[2,null]");
    const char *types[] = {"sparse_union<a: int8 not null, b: utf8>",
                           "dense_union<a: int8 not null, b: utf8>"};
    for (int i = 0; i < 2; i++) {
        builder = builder_of(types[i]);
        nock_append_nested(builder, &err);
        assert_error(err, NOCK_MISUSE, "given 0 values");
        nock_append_cell(builder, nock_cell_member(2, (nock_cell[]){INT(1)}), &err);
        assert_error(err, NOCK_MISUSE, "no child 2");
        nock_append_cell(builder, nock_cell_member(1, (nock_cell[]){TEXT("x")}), &err);
        nock_append_null(builder, &err);
        nock_append_cell(builder, nock_cell_member(0, (nock_cell[]){INT(7)}), &err);
        assert_built(builder, "\"x\" null 7");
    }
}

TEST(a_dictionary_interns_overflows_and_starts_afresh) {
    nock_builder *builder = builder_of("dictionary<int8, int64>");
    for (int i = 0; i < 1000; i++) nock_append_int(builder, i % 128, &err);
    assert_ok(err);
    nock_append_int(builder, 128, &err);
    assert_error(err, NOCK_LIMIT, "row 1000: the dictionary outgrows");
    nock_builder_truncate(builder, 2, &err);
    nock_append_int(builder, 100, &err);
    nock_append_int(builder, 1, &err);
    nock_array *first = nock_builder_finish(builder, &err);
    nock_append_int(builder, 1, &err);
    nock_array *second = finish_and_release(builder);
    assert_slots(first->dictionary, "0 1 100");
    assert_slots(second->dictionary, "1");
    assert_made(first, "0 1 100 1");
    assert_made(second, "1");
}

TEST(entries_can_be_given_before_the_rows) {
    nock_builder *builder = builder_of("dictionary<int8, utf8, ordered>");
    nock_array *levels = COLUMN("utf8", TEXT("low"), TEXT("mid"), TEXT("high"));
    nock_builder_add_entries(builder, levels, &err);
    nock_append_string(builder, "other", &err);
    nock_builder_truncate(builder, 0, &err);
    nock_append_string(builder, "high", &err);
    nock_array *array = finish_and_release(builder);
    assert_slots(array->dictionary, "\"low\" \"mid\" \"high\"");
    assert_made(array, "\"high\"");
    nock_array_release(levels);
}

TEST(equal_neighbours_share_a_run_until_the_ends_run_out) {
    nock_builder *builder = builder_of("run_end_encoded<int16, float64>");
    nock_append_floats(builder, (double[]){0.0, 0.0, -0.0, NAN, NAN}, NULL, 5, &err);
    nock_append_null(builder, &err);
    nock_append_nulls(builder, 32761, &err);
    nock_append_float(builder, 1, &err);
    assert_error(err, NOCK_LIMIT, "more than 32767 slots");
    nock_array *array = finish_and_release(builder);
    assert_slots(array->children[0], "2 3 5 32767");
    nock_array_release(array);
}

TEST(offsets_of_32_bits_do_not_overflow) {
    const char *types[] = {"list<null>", "list_view<null>"};
    for (int i = 0; i < 2; i++) {
        nock_builder *builder = builder_of(types[i]), *items = nock_builder_child(builder, 0, &err);
        nock_append_nulls(items, INT32_MAX, &err);
        nock_append_nested(builder, &err);
        nock_append_cell(builder, NOCK_CELLS(NONE), &err);
        assert_error(err, NOCK_LIMIT, "row 1: the values overflow the offsets");
        const nock_array *array = finish_and_release(builder);
        assert_null(nock_array_concat((const nock_array *[]){array, array}, 2, &err));
        assert_error(err, NOCK_LIMIT, "array 1: row 0: the values overflow");
        nock_array_release(array);
    }
    nock_builder *builder = builder_of("binary");
    nock_builder_reserve(builder, 1, INT64_C(1) << 31, &err);
    assert_error(err, NOCK_LIMIT, "overflow the offsets");
    nock_builder_release(builder);
}

TEST(a_bulk_append_is_whole_or_nothing) {
    nock_builder *builder = builder_of("int8");
    nock_append_ints(builder, (int64_t[]){1, 999, 3}, (uint8_t[]){5}, 3, &err);
    nock_append_ints(builder, (int64_t[]){4, 999}, NULL, 2, &err);
    assert_error(err, NOCK_INVALID, "row 4: 999 does not fit");
    nock_append_values(builder, (int16_t[]){1}, 2, NULL, 1, &err);
    assert_error(err, NOCK_MISUSE, "values of 2 bytes");
    nock_append_values(builder, (int8_t[]){5, 6}, 1, (uint8_t[]){2}, 2, &err);
    assert_built(builder, "1 null 3 null 6");
    builder = builder_of("time32[s]");
    nock_append_values(builder, (int32_t[]){1, 86400}, 4, NULL, 2, &err);
    assert_error(err, NOCK_INVALID, "row 1: time 86400");
    assert_built(builder, "");
    builder = builder_of("struct<a: int64 not null, b: utf8>");
    nock_append_ints(nock_builder_child(builder, 0, &err), (int64_t[]){1, 2}, (uint8_t[]){1}, 2,
                     &err);
    assert_error(err, NOCK_INVALID, "column a, row 1: a null");
    nock_append_ints(nock_builder_child(builder, 0, &err), (int64_t[]){1}, NULL, 1, &err);
    nock_append_strings(nock_builder_child(builder, 1, &err), (nock_bytes[]){{"x", 1}}, NULL, 1,
                        &err);
    nock_append_nested(builder, &err);
    assert_built(builder, "{\"a\":1,\"b\":\"x\"}");
}

TEST(a_long_view_value_is_stored_once) {
    char text[1001] = "";
    memset(text, 'x', 1000);
    nock_builder *builder = builder_of("utf8_view");
    for (int i = 0; i < 50; i++) nock_append_string(builder, text + i % 2, &err);
    nock_append_string(builder, text + 2, &err);
    nock_builder_truncate(builder, 10, &err);
    nock_append_string(builder, text + 2, &err);
    nock_array *array = finish_and_release(builder);
    assert_int_equal(nock_array_buffer(array, 2).size, 1000 + 999 + 998);
    nock_array_release(array);
}

static void assert_converts(nock_array *source, const char *type, const char *expected) {
    nock_builder *builder = builder_of(type);
    nock_builder_append_range(builder, source, 0, source->length, &err);
    assert_built(builder, expected);
    nock_array_release(source);
}

TEST(copies_convert_between_encodings_and_name_the_row_that_does_not_fit) {
    const char *text[] = {"utf8", "large_utf8", "utf8_view", "binary_view",
                          "fixed_size_binary[13]"};
    const char *lists[] = {"list<utf8>", "large_list<utf8_view>", "list_view<large_utf8>",
                           "large_list_view<utf8>", "fixed_size_list<utf8, 2>"};
    for (int from = 0; from < 5; from++)
        for (int to = 0; to < 5; to++) {
            if (to < 3)
                assert_converts(COLUMN(text[from], NONE, TEXT("thirteen long")), text[to],
                                "null \"thirteen long\"");
            assert_converts(COLUMN(lists[from], NONE, NOCK_CELLS(TEXT("a"), NONE)), lists[to],
                            "null [\"a\",null]");
        }
    nock_cell good = NOCK_CELLS(TEXT("a"));
    nock_array *source =
        COLUMN("list<binary>", good, good, NONE, good, good, NOCK_CELLS(TEXT("\xff")), good);
    nock_builder *builder = builder_of("large_list<utf8>");
    nock_builder_append_range(builder, source, 0, 7, &err);
    assert_error(err, NOCK_INVALID, "UTF-8");
    assert_int_equal(nock_builder_failed_row(builder), 5);
    assert_built(builder, "");
    nock_array_release(source);
}

static void build_nested(void *type, nock_error *failure) {
    nock_builder *builder = nock_builder_create(type, failure);
    nock_cell text = TEXT("a value of some length"), list = NOCK_CELLS(text, NONE);
    for (int i = 0; i < 40; i++)
        nock_append_cell(builder,
                         i % 3 ? NOCK_CELLS(nock_cell_member(1, &text), list, INT(i / 4)) : NONE,
                         failure);
    nock_array_release(nock_builder_finish(builder, failure));
    nock_builder_release(builder);
}

TEST(appends_survive_running_out_of_memory) {
    nock_type *type = nock_type_parse(
        "struct<u: sparse_union<a: bool, b: utf8>, d: dictionary<int8, list<utf8_view>>, "
        "r: run_end_encoded<int32, dictionary<int8, int8>>>",
        &err);
    assert_ok(err);
    fail_each_allocation(build_nested, type);
    nock_type_release(type);
}

TEST(bytes_without_data_are_a_null) {
    static const char *const types[] = {"utf8", "utf8_view", "dictionary<int8, utf8>",
                                        "run_end_encoded<int32, utf8>"};
    const nock_bytes values[] = {{"", 0}, {NULL, 0}};
    for (int64_t i = 0; i < NOCK_COUNT(types); i++) {
        nock_builder *builder = builder_of(types[i]);
        for (int k = 0; k < 2; k++) nock_append_bytes(builder, values[k], &err);
        nock_append_strings(builder, values, NULL, 2, &err);
        nock_append_cell(builder, nock_cell_bytes(NULL, 0), &err);
        assert_built(builder, "\"\" null \"\" null null");
    }
    nock_builder *builder = builder_of("struct<a: binary not null>");
    assert_false(nock_append_bytes(nock_builder_child(builder, 0, &err), values[1], &err));
    assert_int_equal(err.detail, NOCK_NULL_NOT_ALLOWED);
    assert_error(err, NOCK_INVALID, "column a, row 0");
    nock_builder_release(builder);
}

TEST(strings_in_bulk_are_those_appended_one_by_one_and_each_must_be_utf8) {
    static const char *const types[] = {"utf8", "large_utf8", "binary"};
    static const char letters[] = "a\xC3\xA9\xF0\x9F\x98\x80 and what follows them, which is long";
    enum { COUNT = 700 };
    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        nock_bytes values[COUNT];
        uint8_t validity[COUNT / 8 + 1];
        nock_builder *many = builder_of(types[round % 3]), *each = builder_of(types[round % 3]);
        for (int i = 0; i < COUNT; i++) {
            values[i] =
                (nock_bytes){letters, (int64_t[]){0, 1, 3, 7, 16, 40}[random_below(&seed, 6)]};
            if (!random_below(&seed, 50)) values[i] = (nock_bytes){0};
            nock_bitmap_set(validity, i, round % 2 || random_below(&seed, 9));
            nock_append_bytes(each, nock_bitmap_get(validity, i) ? values[i] : (nock_bytes){0},
                              &err);
        }
        nock_append_strings(many, values, round % 2 ? NULL : validity, COUNT, &err);
        if (round % 3 < 2) {
            /* The two halves of a character are UTF-8 together, but not each alone. */
            int64_t at = random_below(&seed, COUNT - 1);
            values[at] = (nock_bytes){letters, 2};
            if (round % 4 < 2) values[at + 1] = (nock_bytes){letters + 2, 1};
            nock_error refusal = {0};
            char row[32];
            snprintf(row, sizeof row, "row %d", COUNT + (int)at);
            assert_false(nock_append_strings(many, values, NULL, COUNT, &refusal));
            assert_error(refusal, NOCK_INVALID, row);
        }
        nock_array *made = finish_and_release(many), *expected = finish_and_release(each);
        assert_true(nock_array_equal(made, expected));
        nock_array_release(made);
        nock_array_release(expected);
    }
}

/* So many values leave the inline append that it is turned off on the way. */
TEST(text_of_any_size_is_checked_and_kept) {
    static const char *const ends[] = {"\xC3\xA9", "\xF0\x9F\x98\x80", "z", "\xC3", "\xED\xA0\x80"};
    nock_builder *builder = nock_builder_create(nock_type_of(NOCK_UTF8), &err);
    char texts[2 * 80 * 3][90] = {{0}}, text[90];
    int64_t count = 0;
    /* By the second round of sizes, the builder has turned to its way for irregular text. */
    for (int size = 0; size < 2 * 80; size++)
        for (int end = 0; end < 5; end++) {
            snprintf(text, sizeof text, "%*s%s", size % 80, "", ends[end]);
            assert_int_equal(nock_append_string(builder, text, &err), end < 3);
            if (end < 3)
                memcpy(texts[count++], text, sizeof text);
            else
                assert_error(err, NOCK_INVALID, "UTF-8");
        }
    nock_array *array = finish_and_release(builder);
    nock_bytes_span span = nock_array_bytes(array, &err);
    assert_int_equal(span.length, count);
    for (int64_t i = 0; i < count; i++)
        assert_true(nock_bytes_equal(nock_span_bytes(&span, i), nock_string(texts[i])));
    nock_array_release(array);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_held_to_the_range_of_their_type),
        cmocka_unit_test(only_wide_types_take_the_greatest_unsigned_integers),
        cmocka_unit_test(floats_round_but_do_not_overflow_and_integers_must_be_exact),
        cmocka_unit_test(decimal_text_is_taken_exactly_or_refused),
        cmocka_unit_test(dates_and_intervals_refuse_what_they_cannot_hold),
        cmocka_unit_test(text_of_every_size_goes_into_every_encoding_and_must_be_utf8),
        cmocka_unit_test(a_value_of_the_wrong_kind_is_refused_and_the_error_sticks),
        cmocka_unit_test(a_null_is_refused_where_the_field_forbids_it_but_filler_is_not),
        cmocka_unit_test(a_nested_value_is_what_its_children_were_given),
        cmocka_unit_test(fixed_lists_and_unions_need_the_right_number_of_values),
        cmocka_unit_test(a_dictionary_interns_overflows_and_starts_afresh),
        cmocka_unit_test(entries_can_be_given_before_the_rows),
        cmocka_unit_test(equal_neighbours_share_a_run_until_the_ends_run_out),
        cmocka_unit_test(offsets_of_32_bits_do_not_overflow),
        cmocka_unit_test(a_bulk_append_is_whole_or_nothing),
        cmocka_unit_test(a_long_view_value_is_stored_once),
        cmocka_unit_test(copies_convert_between_encodings_and_name_the_row_that_does_not_fit),
        cmocka_unit_test(appends_survive_running_out_of_memory),
        cmocka_unit_test(bytes_without_data_are_a_null),
        cmocka_unit_test(strings_in_bulk_are_those_appended_one_by_one_and_each_must_be_utf8),
        cmocka_unit_test(text_of_any_size_is_checked_and_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
