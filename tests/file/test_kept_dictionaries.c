#include "support/trips.h"

#include "file/kept_dictionaries.h"

static nock_error err;

static nock_array *keep(nock_kept_dictionaries *kept, const double *entries) {
    static const int8_t indices[] = {1, 0};
    nock_type *type = nock_type_parse("dictionary<int8, float64>", &err);
    nock_array *values = nock_array_make_fixed(nock_type_of(NOCK_FLOAT64), 2, (nock_bitmap){0},
                                               nock_buffer_of(entries, 16), &(nock_loan){0}, &err);
    nock_array *coded = nock_array_make_dictionary(type, 2, (nock_bitmap){0},
                                                   nock_buffer_of(indices, 2), values, NULL, &err);
    nock_array *own = nock_keep_dictionaries(kept, coded, INT64_MAX, &err);
    assert_ok(err);
    assert_true(nock_array_equal(own, coded));
    assert_ptr_not_equal(own->dictionary->buffers[1].data, entries);
    nock_array_release(coded);
    nock_array_release(values);
    nock_type_release(type);
    return own;
}

TEST(a_dictionary_is_copied_again_only_if_a_bit_of_it_has_changed) {
    nock_kept_dictionaries kept = {0};
    double entries[] = {0.0, 1.5};
    nock_array *first = keep(&kept, entries), *same = keep(&kept, entries);
    entries[0] = -0.0;
    nock_array *changed = keep(&kept, entries);
    nock_kept_dictionaries_free(&kept);
    assert_ptr_equal(first->dictionary, same->dictionary);
    assert_ptr_not_equal(first->dictionary, changed->dictionary);
    assert_memory_equal(changed->dictionary->buffers[1].data, entries, sizeof entries);
    nock_array_release(first);
    nock_array_release(same);
    nock_array_release(changed);
}

TEST(a_change_is_seen_once_memory_is_not_said_to_be_unchanged) {
    nock_kept_dictionaries kept = {0};
    double entries[] = {1, 2}, others[] = {3, 4};
    nock_kept_dictionaries_expect(&kept, true);
    nock_array_release(keep(&kept, others));
    nock_array *first = keep(&kept, entries), *same = keep(&kept, entries);
    assert_ptr_equal(first->dictionary, same->dictionary);
    entries[0] = 5;
    nock_kept_dictionaries_expect(&kept, false);
    nock_kept_dictionaries_expect(&kept, true);
    nock_array_release(keep(&kept, entries));
    nock_kept_dictionaries_free(&kept);
    nock_array_release(first);
    nock_array_release(same);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dictionary_is_copied_again_only_if_a_bit_of_it_has_changed),
        cmocka_unit_test(a_change_is_seen_once_memory_is_not_said_to_be_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
