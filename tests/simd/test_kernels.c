#include "simd/naive.h"
#include "support/check.h"
#include "trials.h"

/* The portable tier must agree with the naive forms, and every other with the portable one. */
static void compare_tiers(int (*trial)(const nock_kernels *, const nock_kernels *)) {
    for (int i = 0; nock_simd_available(i); i++) {
        const nock_kernels *tier = nock_simd_available(i);
        int wrong = trial(tier, i ? nock_simd_available(0) : &naive_kernels);
        if (wrong) fail_msg("%s is wrong on %d inputs", tier->name, wrong);
    }
}

TEST(every_pair_of_bytes_is_classified_alike) { compare_tiers(try_byte_pairs); }
TEST(sequences_across_seams_are_classified_alike) { compare_tiers(try_short_sequences); }
TEST(long_text_is_classified_and_counted_alike) { compare_tiers(try_long_text); }
TEST(numbers_are_converted_alike) { compare_tiers(try_conversions); }
TEST(decimals_are_scaled_alike) { compare_tiers(try_decimals); }
TEST(packed_integers_and_marks_come_out_alike) { compare_tiers(try_packed); }
TEST(sized_strings_are_joined_alike) { compare_tiers(try_sized_strings); }
TEST(words_are_totalled_and_mixed_alike) { compare_tiers(try_words); }
TEST(lines_and_fields_are_found_alike) { compare_tiers(try_fields); }
TEST(hashes_go_to_the_same_buckets) { compare_tiers(try_hashes); }
TEST(json_is_marked_alike) { compare_tiers(try_json); }
TEST(long_text_has_the_same_lines_and_marks) { compare_tiers(try_long_marks); }
TEST(doubled_quotes_are_undone_alike) { compare_tiers(try_doubled_quotes); }
TEST(plain_numbers_are_found_alike) { compare_tiers(try_plain_numbers); }
TEST(views_are_sorted_alike) { compare_tiers(try_views); }
TEST(plain_text_is_copied_up_to_the_same_stop) { compare_tiers(try_copies); }
TEST(integer_searches_stop_at_the_same_slot) { compare_tiers(try_integers); }

TEST(the_short_text_check_sees_a_bad_byte_anywhere) {
    for (int64_t size = 0; size < 40; size++) {
        uint8_t *text = memset(fenced(0, size), 'a', (size_t)size);
        assert_true(nock_utf8_valid(text, size));
        for (int64_t at = 0; at < size; text[at++] = 'a') {
            text[at] = 0x80;
            assert_false(nock_utf8_valid(text, size));
        }
    }
    assert_true(nock_utf8_valid(NULL, 0));
    assert_true(nock_utf8_valid("\xC3\xA9", 2));
}

TEST(bits_are_counted_from_any_start_to_any_end) {
    uint64_t seed = 5;
    for (int round = 0; round < 3000; round++) {
        int64_t start = random_below(&seed, 20), count = random_below(&seed, round), expected = 0;
        int64_t size = nock_bitmap_size(start + count);
        uint8_t *bits = fenced(0, size);
        for (int64_t i = 0; i < size; i++) bits[i] = (uint8_t)random_next(&seed);
        for (int64_t i = 0; i < count; i++) expected += nock_bitmap_get(bits, start + i);
        assert_int_equal(nock_bitmap_count(bits, start, count), expected);
    }
}

TEST(the_environment_forces_a_tier_in_any_letter_case) {
    const nock_kernels *best = nock_simd_named(NULL);
    assert_ptr_equal(nock_simd_named("mmx"), best);
    assert_ptr_equal(nock_simd_named(strcmp(best->name, "neon") ? "neon" : "avx2"), best);
    for (int i = 0; nock_simd_available(i); i++)
        assert_ptr_equal(nock_simd_named(nock_simd_available(i)->name), nock_simd_available(i));
    setenv("NOCK_SIMD", "PortABLE", 1);
    nock_simd_choose();
    assert_string_equal(nock_simd_tier(), "portable");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_bytes_is_classified_alike),
        cmocka_unit_test(sequences_across_seams_are_classified_alike),
        cmocka_unit_test(long_text_is_classified_and_counted_alike),
        cmocka_unit_test(numbers_are_converted_alike),
        cmocka_unit_test(decimals_are_scaled_alike),
        cmocka_unit_test(packed_integers_and_marks_come_out_alike),
        cmocka_unit_test(sized_strings_are_joined_alike),
        cmocka_unit_test(words_are_totalled_and_mixed_alike),
        cmocka_unit_test(lines_and_fields_are_found_alike),
        cmocka_unit_test(hashes_go_to_the_same_buckets),
        cmocka_unit_test(json_is_marked_alike),
        cmocka_unit_test(long_text_has_the_same_lines_and_marks),
        cmocka_unit_test(doubled_quotes_are_undone_alike),
        cmocka_unit_test(plain_numbers_are_found_alike),
        cmocka_unit_test(views_are_sorted_alike),
        cmocka_unit_test(plain_text_is_copied_up_to_the_same_stop),
        cmocka_unit_test(integer_searches_stop_at_the_same_slot),
        cmocka_unit_test(the_short_text_check_sees_a_bad_byte_anywhere),
        cmocka_unit_test(bits_are_counted_from_any_start_to_any_end),
        cmocka_unit_test(the_environment_forces_a_tier_in_any_letter_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
