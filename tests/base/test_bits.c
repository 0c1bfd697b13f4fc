#include "base/bitmap.h"
#include "support/check.h"

#include <math.h>

enum { BITS = 400 };

TEST(copying_and_filling_change_only_their_range) {
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        uint8_t from[BITS / 8], before[BITS / 8], copied[BITS / 8], filled[BITS / 8];
        for (int i = 0; i < BITS / 8; i++) {
            from[i] = (uint8_t)random_next(&seed);
            before[i] = copied[i] = filled[i] = (uint8_t)random_next(&seed);
        }
        int64_t count = random_below(&seed, BITS), source = random_below(&seed, BITS - count + 1);
        int64_t start = random_below(&seed, BITS - count + 1), set = 0;
        nock_bitmap_copy(copied, start, from, source, count);
        nock_bitmap_fill(filled, start, count, round % 2);
        for (int64_t i = 0; i < BITS; i++) {
            bool inside = i >= start && i < start + count, old = nock_bitmap_get(before, i);
            assert_int_equal(nock_bitmap_get(copied, i),
                             inside ? nock_bitmap_get(from, source + i - start) : old);
            assert_int_equal(nock_bitmap_get(filled, i), inside ? round % 2 : old);
            set += inside && old;
        }
        assert_int_equal(nock_bitmap_count(before, start, count), set);
    }
}

TEST(every_half_float_comes_back_and_ties_go_to_even) {
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        float value = nock_float16_value((uint16_t)bits);
        assert_int_equal(isnan(value) != 0, (bits & 0x7FFF) > 0x7C00);
        if (isnan(value)) continue;
        assert_int_equal(nock_float16_bits(value), bits);
        if ((bits & 0x7FFF) >= 0x7BFF) continue;
        double halfway = ((double)value + nock_float16_value((uint16_t)(bits + 1))) / 2;
        assert_int_equal(nock_float16_bits(halfway), bits + bits % 2);
    }
    assert_true(nock_float16_value(0x3C00) == 1 && nock_float16_value(0x7BFF) == 65504);
    assert_int_equal(nock_float16_bits(65519.9), 0x7BFF);
    assert_int_equal(nock_float16_bits(-65520), 0xFC00);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copying_and_filling_change_only_their_range),
        cmocka_unit_test(every_half_float_comes_back_and_ties_go_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
