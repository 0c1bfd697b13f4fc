/* The tests of os/compiler.h and os/wide.h, which run once for each form of those. */
#ifndef NOCK_TESTS_OS_WIDE_TRIALS_H
#define NOCK_TESTS_OS_WIDE_TRIALS_H

#include "os/wide.h"
#include "support/check.h"

enum { ROUNDS = 20000 };

/* Runs of equal bits make carries and borrows likely. */
static uint64_t awkward_word(uint64_t *seed) {
    uint64_t word = random_below(seed, 3) ? random_next(seed) : UINT64_MAX;
    word = word >> random_below(seed, 64) << (random_below(seed, 2) ? random_below(seed, 64) : 0);
    return random_below(seed, 2) ? word : ~word;
}

static void assert_wide_equal(nock_wide a, nock_wide b) {
    assert_true(a.low == b.low && a.high == b.high);
}

static nock_wide doubled(nock_wide a) { return (nock_wide){a.low << 1, a.high << 1 | a.low >> 63}; }

TEST(a_product_is_a_sum_of_shifted_copies) {
    assert_wide_equal(nock_wide_product(UINT64_MAX, UINT64_MAX), (nock_wide){1, UINT64_MAX - 1});
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a = awkward_word(&seed), b = awkward_word(&seed);
        nock_wide sum = {0, 0};
        for (int bit = 63; bit >= 0; bit--)
            sum = nock_wide_sum(doubled(sum), (nock_wide){b >> bit & 1 ? a : 0, 0});
        assert_wide_equal(nock_wide_product(a, b), sum);
    }
}

TEST(division_undoes_multiplication) {
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t quotient = awkward_word(&seed), divisor = awkward_word(&seed) | 1;
        uint64_t remainder = awkward_word(&seed) % divisor, rest = remainder / 2;
        uint64_t low = nock_multiply_limb(quotient, divisor, remainder - rest, &rest);
        assert_true(nock_divide_limb(low, divisor, &rest) == quotient && rest == remainder);

        divisor = divisor >> 1 | 1;
        remainder %= divisor;
        nock_wide whole = nock_wide_of((int64_t)quotient);
        nock_wide total = nock_wide_multiply_add(whole, divisor, (int64_t)remainder);
        assert_wide_equal(nock_wide_divide_down(total, divisor, &rest), whole);
        assert_true(rest == remainder && nock_wide_fits_int64(whole));
        assert_true(nock_wide_is_negative(total) == ((int64_t)quotient < 0));
    }
}

TEST(differences_comparisons_and_shifts_cross_the_halves) {
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        nock_wide a = {awkward_word(&seed), awkward_word(&seed) >> 1};
        nock_wide b = {awkward_word(&seed), round % 2 ? a.high : awkward_word(&seed) >> 1};
        nock_wide difference = nock_wide_difference(a, b), shifted = a;
        assert_wide_equal(nock_wide_sum(a, nock_wide_negated_if(b, true)), difference);
        assert_wide_equal(nock_wide_sum(difference, nock_wide_negated_if(b, false)), a);
        assert_true(nock_wide_is_below(a, b) == nock_wide_is_negative(difference));
        for (int i = 0; i < round % 128; i++)
            shifted = (nock_wide){shifted.low >> 1 | shifted.high << 63, shifted.high >> 1};
        assert_wide_equal(nock_wide_shifted_down(a, round % 128), shifted);
    }
}

TEST(bits_are_counted_and_bytes_swapped) {
    for (int low = 0; low < 64; low++) {
        for (int high = low; high < 64; high++) {
            uint64_t word = UINT64_MAX << low & UINT64_MAX >> (63 - high);
            assert_int_equal(nock_trailing_zeros(word), low);
            assert_int_equal(nock_leading_zeros(word), 63 - high);
            assert_int_equal(nock_count_ones(word), high - low + 1);
        }
    }
    assert_true(nock_swap64(UINT64_C(0x01020304050607F8)) == UINT64_C(0xF807060504030201));
    assert_true(nock_swap32(0x010203F4) == 0xF4030201 && nock_swap16(0x01F2) == 0xF201);
}

TEST(overflow_is_seen_exactly) {
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t a = (int64_t)awkward_word(&seed), b = (int64_t)awkward_word(&seed), result;
        nock_wide exact = nock_wide_sum(nock_wide_of(a), nock_wide_of(b));
        assert_true(nock_add_overflows(a, b, &result) != nock_wide_fits_int64(exact));
        assert_true((uint64_t)result == exact.low);
        exact = nock_wide_multiply_add(nock_wide_of(a), b < 0 ? 0 - (uint64_t)b : (uint64_t)b, 0);
        exact = nock_wide_negated_if(exact, b < 0);
        assert_true(nock_multiply_overflows(a, b, &result) != nock_wide_fits_int64(exact));
        assert_true((uint64_t)result == exact.low);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_product_is_a_sum_of_shifted_copies),
        cmocka_unit_test(division_undoes_multiplication),
        cmocka_unit_test(differences_comparisons_and_shifts_cross_the_halves),
        cmocka_unit_test(bits_are_counted_and_bytes_swapped),
        cmocka_unit_test(overflow_is_seen_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
