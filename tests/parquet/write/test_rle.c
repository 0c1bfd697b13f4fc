/* The RLE encoder, against a decoder that goes bit by bit. */
#include "parquet/write/rle.h"
#include "support/check.h"

static uint32_t bits_at(const uint8_t *bytes, int64_t start, int width) {
    uint32_t value = 0;
    for (int i = 0; i < width; i++) value |= (uint32_t)nock_bitmap_get(bytes, start + i) << i;
    return value;
}

static void assert_decodes_to(const uint8_t *at, const uint8_t *end, const uint32_t *values,
                              int64_t count, int width) {
    int64_t done = 0;
    while (done < count) {
        uint32_t header = 0;
        for (int shift = 0; shift == 0 || at[-1] & 0x80; shift += 7)
            header |= (uint32_t)(*at++ & 0x7F) << shift;
        int64_t length = (header >> 1) * (header & 1 ? INT64_C(8) : 1);
        assert_true(length > 0 && done + length < count + (header & 1 ? 8 : 1));
        for (int64_t i = 0; i < length; i++, done++)
            if (bits_at(at, header & 1 ? i * width : 0, width) != (done < count ? values[done] : 0))
                fail_msg("value %d of width %d differs", (int)done, width);
        at += header & 1 ? length / 8 * width : (width + 7) / 8;
    }
    assert_ptr_equal(at, end);
}

TEST(runs_of_any_length_and_width_come_back_and_fit_the_room) {
    static uint32_t values[3000];
    uint64_t seed = 1;
    for (int trial = 0; trial < 32 * 40; trial++) {
        int width = 1 + trial % 32;
        int64_t count = random_below(&seed, trial % 3 ? 70 : NOCK_COUNT(values));
        int64_t longest = INT64_C(1) << random_below(&seed, 9);
        for (int64_t i = 0, left = 0; i < count; i++) {
            bool starts_run = left-- <= 0;
            if (starts_run) left = random_below(&seed, longest);
            values[i] = starts_run ? (uint32_t)(random_next(&seed) >> (64 - width)) : values[i - 1];
        }
        uint8_t *out = malloc((size_t)nock_rle_most_bytes(count, width));
        assert_non_null(out);
        assert_decodes_to(out, nock_rle_encode(out, values, count, width), values, count, width);
        free(out);
    }
}

TEST(the_shortest_runs_between_single_groups_fit_the_room) {
    enum { COUNT = 20000 };
    static uint32_t values[COUNT];
    static uint8_t out[5 * COUNT];
    for (int width = 1; width <= 32; width++)
        for (int run = 8; run <= 32; run *= 2) {
            for (int i = 0; i < COUNT; i++) values[i] = i / run % 2 ? i % 2 : 1;
            int64_t size = nock_rle_encode(out, values, COUNT, width) - out;
            assert_true(size + 32 <= nock_rle_most_bytes(COUNT, width));
        }
}

TEST(equal_values_are_one_run_however_few) {
    uint32_t values[100];
    uint8_t encoded[200], repeated[200];
    for (int count = 1; count <= 100; count++) {
        values[count - 1] = 1;
        int64_t size = nock_rle_encode(encoded, values, count, 1) - encoded;
        assert_int_equal(size, nock_rle_repeat(repeated, 1, count, 1) - repeated);
        assert_memory_equal(encoded, repeated, (size_t)size);
    }
}

TEST(bits_are_packed_as_in_the_specification) {
    uint8_t out[100];
    assert_ptr_equal(nock_pack_bits(out, (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}, 8, 3), out + 3);
    assert_memory_equal(out, "\x88\xC6\xFA", 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_of_any_length_and_width_come_back_and_fit_the_room),
        cmocka_unit_test(the_shortest_runs_between_single_groups_fit_the_room),
        cmocka_unit_test(equal_values_are_one_run_however_few),
        cmocka_unit_test(bits_are_packed_as_in_the_specification),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
