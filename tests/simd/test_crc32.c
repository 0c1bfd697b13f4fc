/* The CRC-32 of every tier, against the definition. */
#include "simd/kernels.h"
#include "support/check.h"

static uint32_t add_byte(uint32_t state, uint8_t byte) {
    state ^= byte;
    for (int bit = 0; bit < 8; bit++) state = state >> 1 ^ (state & 1 ? 0xEDB88320 : 0);
    return state;
}

TEST(the_check_value_is_that_of_gzip) {
    assert_int_equal(nock_simd()->crc32((const uint8_t *)"123456789", 9), 0xCBF43926);
}

TEST(every_size_and_alignment_gives_what_dividing_bit_by_bit_does) {
    enum { MOST = 20000 };
    static uint8_t bytes[MOST];
    uint64_t seed = 1;
    for (int i = 0; i < MOST; i++) bytes[i] = (uint8_t)random_next(&seed);
    uint32_t divided = UINT32_MAX;
    for (int size = 0; size < MOST; divided = add_byte(divided, bytes[size++])) {
        if (size > 2500 && size % 37 && abs(size - 10592) > 8) continue;
        int shift = 1 + size % 8;
        uint8_t *exact = malloc((size_t)size + (size_t)shift);
        assert_non_null(exact);
        memcpy(exact + shift, bytes, (size_t)size);
        for (int i = 0; nock_simd_available(i); i++)
            assert_int_equal(nock_simd_available(i)->crc32(exact + shift, size), ~divided);
        free(exact);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_check_value_is_that_of_gzip),
        cmocka_unit_test(every_size_and_alignment_gives_what_dividing_bit_by_bit_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
