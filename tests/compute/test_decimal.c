#include "compute/cast/decimal.h"
#include "compute/oracle.h"
#include "os/wide.h"
#include "simd/kernels.h"

static void expect_as_strtod(const uint8_t *decimals, int width, int64_t count, int32_t digits) {
    nock_scale scale;
    nock_scale_init(&scale, digits);
    double *found = malloc((size_t)count * sizeof *found);
    nock_decimals_to_float64(&scale, decimals, width, count, found);
    for (int64_t i = 0; i < count; i++) {
        double expected = nearest_double(decimals + i * width, width, digits);
        if (nock_load_uint64(&expected, 0) != nock_load_uint64(found, i))
            fail_msg("width %d, scale %d, value %lld: %a is not %a", width, digits, (long long)i,
                     found[i], expected);
    }
    free(found);
}

/* Random bits below `bits`, and the sign above. */
static void random_decimal(uint8_t *decimal, int width, int64_t bits, uint64_t *seed) {
    for (int i = 0; i < width; i++) decimal[i] = (uint8_t)random_next(seed);
    nock_bitmap_fill(decimal, bits, 8 * width - bits, random_below(seed, 2));
}

TEST(every_width_and_scale_rounds_as_strtod_does) {
    enum { COUNT = 24 };
    uint64_t seed = 1;
    uint8_t decimals[COUNT * 32];
    for (int width = 4; width <= 32; width *= 2) {
        for (int32_t scale = -315; scale <= 410; scale++) {
            for (int i = 0; i < COUNT; i++)
                random_decimal(decimals + i * width, width, random_below(&seed, 8 * width), &seed);
            expect_as_strtod(decimals, width, COUNT, scale);
        }
    }
}

TEST(small_values_round_alike_in_every_tier_with_and_without_a_large_neighbour) {
    enum { COUNT = 300 };
    uint64_t seed = 2;
    uint8_t decimals[COUNT * 32];
    for (int tier = 0; nock_simd_available(tier); tier++) {
        nock_simd_chosen = nock_simd_available(tier);
        for (int width = 4; width <= 32; width *= 2) {
            for (int32_t scale = -24; scale <= 24; scale++) {
                int count = COUNT - (int)random_below(&seed, 64);
                for (int i = 0; i < count; i++)
                    random_decimal(decimals + i * width, width,
                                   nock_min(i == 200 ? 54 : 51, 8 * width - 1), &seed);
                expect_as_strtod(decimals, width, count, scale);
            }
        }
    }
}

TEST(midpoints_go_to_the_even_double_and_their_neighbours_do_not) {
    uint64_t seed = 3;
    for (int round = 0; round < 3000; round++) {
        /* An odd number of 54 bits, times a power of two, lies midway between two doubles. */
        int32_t scale = (int32_t)random_below(&seed, 38) - 16;
        uint64_t fives = 1;
        for (int i = 0; i < abs(scale); i++) fives *= 5;
        uint64_t odd = random_next(&seed) >> 10 | (uint64_t)1 << 53 | 1;
        nock_wide midpoint =
            nock_wide_product(scale < 0 ? odd / fives | 1 : odd, scale < 0 ? 1 : fives);
        for (int64_t twos = random_below(&seed, scale < 0 ? 70 : 20); twos > 0; twos--)
            midpoint = nock_wide_sum(midpoint, midpoint);
        nock_wide values[] = {nock_wide_sum(midpoint, nock_wide_of(-1)), midpoint,
                              nock_wide_sum(midpoint, nock_wide_of(1)),
                              nock_wide_negated_if(midpoint, true)};
        expect_as_strtod((const uint8_t *)values, 16, 4, scale);
    }
}

TEST(extreme_values_and_scales_give_zero_subnormals_and_infinity) {
    static const int32_t scales[] = {INT32_MIN, -309, -308, -290, -232, -231, 0,   308,
                                     323,       324,  342,  399,  400,  401,  402, INT32_MAX};
    for (int width = 4; width <= 32; width *= 2) {
        uint8_t decimals[6 * 32] = {0};
        decimals[width] = 1;
        decimals[2 * width] = 25;
        memset(decimals + 3 * width, 0xFF, (size_t)width * 2);
        decimals[5 * width - 1] = 0x7F;
        decimals[6 * width - 1] = 0x80;
        for (int64_t i = 0; i < NOCK_COUNT(scales); i++)
            expect_as_strtod(decimals, width, 6, scales[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_and_scale_rounds_as_strtod_does),
        cmocka_unit_test(small_values_round_alike_in_every_tier_with_and_without_a_large_neighbour),
        cmocka_unit_test(midpoints_go_to_the_even_double_and_their_neighbours_do_not),
        cmocka_unit_test(extreme_values_and_scales_give_zero_subnormals_and_infinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
