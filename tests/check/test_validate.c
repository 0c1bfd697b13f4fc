#include "simd/kernels.h"
#include "support/nodes.h"

static bool check(nock_array *array, nock_error *err) {
    return nock_check_shape(array, &column_x, err) && nock_check_values(array, &column_x, err);
}

#define assert_sound(array)                                                                        \
    do {                                                                                           \
        nock_error error = {0};                                                                    \
        check(array, &error);                                                                      \
        assert_ok(error);                                                                          \
    } while (0)

#define assert_refused(array, text)                                                                \
    do {                                                                                           \
        nock_error error = {0};                                                                    \
        assert_false(check(array, &error));                                                        \
        assert_error(error, NOCK_INVALID, text);                                                   \
    } while (0)

TEST(a_place_names_the_path_and_row) {
    nock_error err = {0};
    nock_path inner = {&column_x, &(nock_field){.name = "a\nb"}};
    nock_fail_at(&err, NOCK_INVALID, &inner, 3, "%d%%", 7);
    assert_string_equal(err.message, "column x.a\\nb, row 3: 7%");
    nock_error_clear(&err);
    nock_fail_at(&err, NOCK_INVALID, NULL, 3, "bad");
    assert_string_equal(err.message, "row 3: bad");
    nock_error_clear(&err);
    nock_fail_at(&err, NOCK_INVALID, &(nock_path){NULL, NULL}, -1, "bad");
    assert_string_equal(err.message, "bad");
}

TEST(a_very_long_path_leaves_room_for_the_row_and_cause) {
    nock_error err = {0};
    nock_field field = {.name = memset(room(5000), 'n', 4999)};
    nock_path levels[NOCK_MAX_DEPTH];
    for (int i = 0; i < NOCK_MAX_DEPTH; i++)
        levels[i] = (nock_path){i ? &levels[i - 1] : NULL, &field};
    nock_fail_at(&err, NOCK_INVALID, &levels[NOCK_MAX_DEPTH - 1], 9, "the cause");
    assert_error(err, NOCK_INVALID, ", row 9: the cause");
}

TEST(counts_must_be_possible) {
    assert_refused(bare("null", -1), "column x: the length is negative: -1");
    nock_array *array = bare("null", 5);
    array->offset = -2;
    assert_refused(array, "the offset is negative: -2");
    array->offset = INT64_MAX - 2;
    assert_refused(array, "more rows than can be counted");
    array = int32_zeros(2);
    array->null_count = 3;
    assert_refused(array, "the null count is 3, but there are 2 rows");
    array->null_count = 1;
    assert_refused(array, "there is no validity bitmap");
}

TEST(buffers_must_cover_the_offset_and_length) {
    nock_array *array = int32_zeros(9);
    array->offset = 1;
    assert_refused(array, "values buffer is too small: it has 36 bytes, but 10 rows need 40");
    array->offset = 0;
    array->buffers[0] = ITEMS(uint8_t, 0xFF);
    assert_refused(array, "bitmap is too small: it has 1 bytes, but 9 rows need 2");
    assert_refused(bare("int64", INT64_C(1) << 61), "too small");
    assert_refused(node("utf8", 1, ITEMS(int32_t, 0), NO_BUFFER), "offsets buffer is too small");
    assert_refused(
        over(node("list_view<null>", 1, ITEMS(int32_t, 0), NO_BUFFER), bare("null", 0), NULL),
        "sizes buffer is too small");
}

TEST(the_null_count_is_checked_or_counted) {
    nock_array *array = masked(int32_zeros(4), "1001");
    array->null_count = 1;
    assert_refused(array, "column x: the null count is 1, but the validity bitmap has 2 nulls");
    array->null_count = 0;
    assert_refused(array, "the null count is 0, but");
    array->null_count = -1;
    assert_sound(array);
    assert_int_equal(array->null_count, 2);
    array = bare("null", 4);
    array->null_count = 0;
    assert_sound(array);
    assert_int_equal(array->null_count, 4);
}

TEST(an_empty_array_gets_a_zero_offset_if_it_has_no_usable_one) {
    nock_array *arrays[] = {
        bare("large_utf8", 0), node("utf8", 0, ITEMS(int32_t, 99), NO_BUFFER),
        over(node("list<null>", 0, (nock_buffer){NULL, 0}, NO_BUFFER), bare("null", 0), NULL)};
    arrays[2]->offset = 7;
    for (int i = 0; i < 3; i++) {
        assert_sound(arrays[i]);
        assert_int_equal(arrays[i]->buffers[1].size, arrays[i]->type->width);
        assert_int_equal(nock_offset_at(arrays[i], 0), 0);
    }
}

TEST(aligned_children_are_narrowed_to_their_parent) {
    nock_array *lists =
        over(bare("fixed_size_list<int32, 2>", 2), masked(int32_zeros(8), "00110100"), NULL);
    lists->offset = 1;
    assert_sound(masked(lists, "010"));
    assert_int_equal(lists->offset, 1);
    assert_int_equal(lists->null_count, 1);
    assert_int_equal(lists->children[0]->offset, 2);
    assert_int_equal(lists->children[0]->length, 4);
    assert_int_equal(lists->children[0]->null_count, 1);
    assert_refused(over(bare("struct<a: int32>", 3), int32_zeros(2), NULL),
                   "column x.a: the child has 2 rows, but its parent needs 3");
}

TEST(offsets_must_be_ordered_and_inside_even_under_nulls) {
    assert_refused(masked(node("utf8", 3, ITEMS(int32_t, 0, 6, 2, 9), TEXT("abcdefghi")), "101"),
                   "column x, row 1: offsets decrease from 6 to 2");
    assert_refused(node("large_binary", 2, ITEMS(int64_t, 0, 1, 20), TEXT("abcdefgh")),
                   "row 1: offset 20 is past the end of the data, which has 8 bytes");
    assert_refused(node("utf8", 1, ITEMS(int32_t, -1, 1), TEXT("a")),
                   "first offset is negative: -1");
    assert_refused(
        over(node("list<int32>", 1, ITEMS(int32_t, 0, 3), NO_BUFFER), int32_zeros(2), NULL),
        "row 0: offset 3 is past the end of the child, which has 2 values");
}

TEST(only_the_text_of_valid_slots_must_be_utf8) {
    assert_sound(node("utf8", 2, ITEMS(int32_t, 1, 3, 3), TEXT("\xFF\xC3\xA9\x80")));
    assert_sound(masked(node("utf8", 3, ITEMS(int32_t, 0, 1, 2, 3), TEXT("a\xFFz")), "101"));
    assert_sound(node("binary", 1, ITEMS(int32_t, 0, 1), TEXT("\xFF")));
    assert_refused(node("utf8", 2, ITEMS(int32_t, 0, 1, 5), TEXT("acaf\xE9")),
                   "column x, row 1: invalid UTF-8 at byte 3 of 4 (0xE9)");
    assert_refused(node("utf8", 2, ITEMS(int32_t, 0, 1, 2), TEXT("\xC3\xA9")),
                   "row 0: invalid UTF-8");
    assert_refused(masked(node("utf8", 2, ITEMS(int32_t, 0, 1, 2), TEXT("\xC3\xA9")), "01"),
                   "row 1: invalid UTF-8");
}

TEST(views_must_point_inside_and_agree_with_their_bytes) {
    nock_buffer data = TEXT("a value of thirty bytes in all");
    nock_view views[2] = {view_of(data, 0, 5), view_of(data, 16, 14)}, *view = &views[1];
    nock_array *array = views_over("binary_view", views, 2, data);
    assert_sound(array);
    view->prefix[3]++;
    assert_refused(array, "row 1: the view's prefix differs");
    view->offset = 20;
    assert_refused(array,
                   "row 1: the view covers bytes 20 to 34, outside data buffer 0 of 30 bytes");
    view->offset = -1;
    assert_refused(array, "covers bytes -1 to 13");
    view->buffer = 1;
    assert_refused(array, "names data buffer 1, but there are 1");
    view->size = -5;
    assert_refused(array, "size is negative: -5");
    assert_sound(masked(array, "10"));
    views[0].bytes[11] = 1;
    assert_refused(array, "row 0: the inline view of 5 bytes is not padded with zeros");
    assert_sound(masked(array, "00"));
}

/* Characters of two bytes, so that odd places are inside one, with a few bytes of junk. */
static nock_buffer accents(uint64_t *seed, int64_t size) {
    uint8_t *text = room(size);
    for (int64_t i = 0; i < size; i++) text[i] = i % 2 ? 0xA9 : 0xC3;
    while (random_below(seed, 3))
        text[random_below(seed, size)] = random_below(seed, 2) ? 0xFF : 0x80;
    return (nock_buffer){text, size};
}

/* Hides all but a few of the rows that are not UTF-8, and expects the first of those to be named.
 */
static void expect_first_bad_row(uint64_t *seed, nock_array *array) {
    char *pattern = room(array->length + 1), expected[40] = "";
    int64_t from = random_below(seed, array->length * 3 / 2);
    for (int64_t row = 0; row < array->length; row++) {
        nock_bytes text = nock_bytes_at(array, row);
        bool good = nock_utf8_valid(text.data, text.size);
        pattern[row] = good || row >= from ? '1' : '0';
        if (!good && row >= from && !*expected)
            (void)snprintf(expected, sizeof expected, "row %lld: invalid UTF-8", (long long)row);
    }
    masked(array, pattern);
    if (*expected)
        assert_refused(array, expected);
    else
        assert_sound(array);
}

TEST(whole_buffers_give_the_verdict_of_each_value) {
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        int64_t rows = 1 + random_below(&seed, 1500);
        int32_t *offsets = room((rows + 1) * 4);
        for (int64_t i = 1; i <= rows; i++)
            offsets[i] =
                offsets[i - 1] + (int32_t)(offsets[i - 1] % 2 + 2 * random_below(&seed, 5) +
                                           !random_below(&seed, 400));
        expect_first_bad_row(&seed,
                             node("utf8", rows, (nock_buffer){(uint8_t *)offsets, (rows + 1) * 4},
                                  accents(&seed, offsets[rows] + 1)));
    }
}

TEST(overlapping_views_give_the_verdict_of_each_value) {
    enum { SIZE = 8192, ROWS = 150 };
    for (uint64_t round = 0; round < 400; round++) {
        uint64_t seed = round;
        nock_buffer data = accents(&seed, SIZE);
        nock_view *views = room(ROWS * sizeof *views);
        for (int32_t i = 0, end = 0; i < ROWS; i++) {
            int32_t size = (int32_t)(2 * random_below(&seed, round % 2 ? 20 : 1500) +
                                     !random_below(&seed, 50));
            if (end + size > SIZE || !random_below(&seed, 4))
                end = (int32_t)(2 * random_below(&seed, (SIZE - size) / 2) +
                                !random_below(&seed, 50));
            views[i] = view_of(data, end, size);
            end += size;
        }
        expect_first_bad_row(&seed, views_over("utf8_view", views, ROWS, data));
    }
}

TEST(scattered_views_must_not_cut_a_character_of_a_sound_buffer) {
    enum { ROWS = 300 };
    nock_buffer data = TEXT("\xC3\xA9 and other letters, then \xC3\xA9");
    nock_view *views = room(ROWS * sizeof *views);
    for (int i = 0; i < ROWS; i++) views[i] = view_of(data, 0, (int32_t)data.size);
    nock_array *array = views_over("utf8_view", views, ROWS, data);
    assert_sound(array);
    views[250].size--;
    assert_refused(array, "row 250: invalid UTF-8");
    views[200] = view_of(data, 1, 20);
    assert_refused(array, "row 200: invalid UTF-8");
}

static void check_views(void *array, nock_error *err) { nock_check_values(array, NULL, err); }

/* Read once a view, this would be four terabytes. */
TEST(a_long_value_under_many_views_is_read_once) {
    assert_sound(shared_views(1 << 18, 1 << 24));
    fail_each_allocation(check_views, shared_views(4, 5000));
}

TEST(list_views_must_lie_inside_unless_null) {
    nock_array *lists = over(node("list_view<int32>", 4, ITEMS(int32_t, 1, 0, INT32_MAX, -1),
                                  ITEMS(int32_t, 2, 3, 1, 0)),
                             int32_zeros(3), NULL);
    assert_refused(
        lists, "row 2: a list of 1 values at offset 2147483647 is outside the child, which has 3");
    assert_refused(masked(lists, "1101"), "row 3: a list of 0 values at offset -1");
    assert_sound(masked(lists, "1100"));
}

TEST(indices_must_lie_inside_unless_null) {
    nock_array *array = over(node("dictionary<int8, int32>", 3, ITEMS(int8_t, 1, -7, 2), NO_BUFFER),
                             int32_zeros(2), NULL);
    assert_refused(array, "row 1: index -7 is out of range for a dictionary of 2 values");
    assert_refused(masked(array, "101"), "row 2: index 2 is out of range");
    assert_sound(masked(array, "100"));
    assert_refused(over(masked(array, "010"), int32_zeros(300), NULL), "row 1: index -7");
    assert_refused(over(masked(array, "001"), int32_zeros(0), NULL), "row 2: index 2");
    assert_sound(masked(array, "000"));
    assert_sound(over(node("dictionary<uint8, int32>", 1, ITEMS(uint8_t, 255), NO_BUFFER),
                      int32_zeros(256), NULL));
    assert_refused(
        over(node("dictionary<uint64, int32>", 1, ITEMS(uint64_t, UINT64_MAX), NO_BUFFER),
             int32_zeros(2), NULL),
        "index 18446744073709551615");
}

TEST(unions_must_select_a_member_and_a_slot_of_it) {
    const char *type = "dense_union<a: int32, b: int32>";
    const nock_array *two = int32_zeros(2);
    assert_sound(over(node(type, 3, ITEMS(int8_t, 0, 1, 0), ITEMS(int32_t, 1, 0, 0)), two, two));
    assert_refused(over(node(type, 2, ITEMS(int8_t, 0, -3), ITEMS(int32_t, 0, 0)), two, two),
                   "row 1: type code -3 names no member");
    assert_refused(over(node(type, 2, ITEMS(int8_t, 0, 1), ITEMS(int32_t, 0, 2)), two, two),
                   "row 1: offset 2 is outside union member b, which has 2 values");
    assert_refused(
        over(node("sparse_union<a: int32>", 2, ITEMS(int8_t, 0, 1), NO_BUFFER), two, NULL),
        "row 1: type code 1");
}

static nock_array *runs(int64_t length, nock_buffer ends, int64_t values) {
    return over(bare("run_end_encoded<int16, int32>", length),
                node("int16", ends.size / 2, ends, NO_BUFFER), int32_zeros(values));
}

TEST(run_ends_must_rise_and_cover_the_rows) {
    assert_sound(runs(5, ITEMS(int16_t, 2, 6), 2));
    assert_sound(runs(0, NO_BUFFER, 0));
    assert_refused(runs(6, ITEMS(int16_t, 2, 2, 6), 3), "run 0 ends at 2 and the next at 2");
    assert_refused(runs(6, ITEMS(int16_t, 0, 6), 2), "must be positive, but the first is 0");
    assert_refused(runs(7, ITEMS(int16_t, 2, 6), 2),
                   "the last run ends at 6, but there are 7 rows");
    assert_refused(runs(6, ITEMS(int16_t, 2, 6), 1), "2 run ends but only 1 values");
    assert_refused(runs(1, NO_BUFFER, 0), "1 rows but no runs");
    nock_array *array = runs(6, ITEMS(int16_t, 2, 6), 2);
    masked((nock_array *)array->children[0], "01");
    assert_refused(array, "1 run ends are null");
}

TEST(a_map_has_no_null_entry_or_key) {
    nock_array *keys = int32_zeros(2),
               *entries = over(bare("struct<k: int32, v: int32>", 2), keys, int32_zeros(2));
    nock_array *map =
        over(node("map<int32, int32>", 1, ITEMS(int32_t, 0, 2), NO_BUFFER), entries, NULL);
    assert_sound(map);
    masked(keys, "10");
    assert_refused(map, "map key 1 is null");
    masked(entries, "01");
    assert_refused(map, "map entry 0 is null");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NODE_TEST(a_place_names_the_path_and_row),
        NODE_TEST(a_very_long_path_leaves_room_for_the_row_and_cause),
        NODE_TEST(counts_must_be_possible),
        NODE_TEST(buffers_must_cover_the_offset_and_length),
        NODE_TEST(the_null_count_is_checked_or_counted),
        NODE_TEST(an_empty_array_gets_a_zero_offset_if_it_has_no_usable_one),
        NODE_TEST(aligned_children_are_narrowed_to_their_parent),
        NODE_TEST(offsets_must_be_ordered_and_inside_even_under_nulls),
        NODE_TEST(only_the_text_of_valid_slots_must_be_utf8),
        NODE_TEST(views_must_point_inside_and_agree_with_their_bytes),
        NODE_TEST(whole_buffers_give_the_verdict_of_each_value),
        NODE_TEST(overlapping_views_give_the_verdict_of_each_value),
        NODE_TEST(scattered_views_must_not_cut_a_character_of_a_sound_buffer),
        NODE_TEST(a_long_value_under_many_views_is_read_once),
        NODE_TEST(list_views_must_lie_inside_unless_null),
        NODE_TEST(indices_must_lie_inside_unless_null),
        NODE_TEST(unions_must_select_a_member_and_a_slot_of_it),
        NODE_TEST(run_ends_must_rise_and_cover_the_rows),
        NODE_TEST(a_map_has_no_null_entry_or_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
