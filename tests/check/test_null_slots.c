#include "support/nodes.h"

static void clean(nock_array *array) {
    nock_error err = {0};
    nock_check_shape(array, &column_x, &err);
    nock_check_and_clean(array, &column_x, &err);
    assert_ok(err);
}

static void assert_buffer(const nock_array *array, int i, nock_buffer expected) {
    assert_int_equal(array->buffers[i].size, expected.size);
    assert_memory_equal(array->buffers[i].data, expected.data, (size_t)expected.size);
}

TEST(a_null_view_that_would_not_pass_as_a_value_becomes_empty) {
    nock_buffer data = TEXT("twenty bytes of text");
    nock_view sound = view_of(data, 0, 20), outside = sound;
    outside.buffer = 1 << 20;
    nock_view junk[] = {outside, {.size = -1}, {.size = 1, .bytes = {0xFF}}};
    for (int i = 0; i < 3; i++) {
        nock_view views[] = {sound, junk[i], sound}, expected[] = {sound, {0}, sound};
        nock_array *array = masked(views_over("utf8_view", views, 3, data), "101");
        clean(array);
        assert_buffer(array, 1, keep(expected, sizeof expected));
        assert_memory_equal(&views[1], &junk[i], sizeof *views);
    }
    nock_view views[] = {sound, sound, {0}};
    nock_array *array = masked(views_over("utf8_view", views, 3, data), "100");
    clean(array);
    assert_ptr_equal(array->buffers[1].data, views);
}

TEST(a_null_list_view_outside_its_child_becomes_empty) {
    nock_array *lists =
        node("list_view<int32>", 3, ITEMS(int32_t, 7, 1, 99), ITEMS(int32_t, 7, 2, -5));
    masked(over(lists, int32_zeros(3), NULL), "110");
    lists->offset = 1;
    lists->length = 2;
    clean(lists);
    assert_buffer(lists, 1, ITEMS(int32_t, 0, 1, 0));
    assert_buffer(lists, 2, ITEMS(int32_t, 0, 2, 0));
}

TEST(a_null_index_outside_the_dictionary_becomes_zero) {
    nock_array *coded = node("dictionary<int8, int32>", 3, ITEMS(int8_t, 1, -1, 2), NO_BUFFER);
    clean(masked(over(coded, int32_zeros(3), NULL), "101"));
    assert_buffer(coded, 1, ITEMS(int8_t, 1, 0, 2));
    nock_buffer zeros = ITEMS(int8_t, 0, 0);
    coded = node("dictionary<int8, int32>", 2, zeros, NO_BUFFER);
    clean(masked(over(coded, int32_zeros(0), NULL), "00"));
    assert_ptr_equal(coded->buffers[1].data, zeros.data);
}

TEST(text_under_a_null_is_utf8) {
    nock_buffer offsets = ITEMS(int32_t, 0, 1, 2, 3, 4);
    nock_array *text = masked(node("utf8", 4, offsets, TEXT("a\xC3\xA9z")), "1001");
    clean(text);
    assert_buffer(text, 2, TEXT("a\0\0z"));
}

TEST(faults_in_valid_slots_and_in_the_null_count_are_still_found) {
    nock_error err = {0};
    nock_array *text = masked(node("utf8", 2, ITEMS(int32_t, 0, 1, 2), TEXT("a\xFF")), "01");
    assert_false(nock_check_and_clean(text, &column_x, &err));
    assert_error(err, NOCK_INVALID, "row 1");
    text = masked(node("utf8", 2, ITEMS(int32_t, 0, 1, 2), TEXT("ab")), "01");
    text->null_count = 2;
    assert_false(nock_check_and_clean(text, &column_x, &err));
    assert_error(err, NOCK_INVALID, "null count");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NODE_TEST(a_null_view_that_would_not_pass_as_a_value_becomes_empty),
        NODE_TEST(a_null_list_view_outside_its_child_becomes_empty),
        NODE_TEST(a_null_index_outside_the_dictionary_becomes_zero),
        NODE_TEST(text_under_a_null_is_utf8),
        NODE_TEST(faults_in_valid_slots_and_in_the_null_count_are_still_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
