#include "scalar/scalars.h"
#include "support/check.h"

#include <inttypes.h>
#include <math.h>

/* `width` is in bits. Half floats are so far apart that rounding twice does no harm. */
static uint64_t read_back(const char *text, int width) {
    if (width == 16) return nock_float16_bits(strtod(text, NULL));
    if (width == 32) return nock_load_uint32(&(float){strtof(text, NULL)}, 0);
    return nock_load_uint64(&(double){strtod(text, NULL)}, 0);
}

static double value_of(uint64_t bits, int width) {
    if (width == 16) return nock_float16_value((uint16_t)bits);
    return width == 32 ? nock_load_float32(&bits, 0) : nock_load_float64(&bits, 0);
}

static void print(char *text, uint64_t bits, int width) {
    *(width == 16   ? nock_put_float16(text, (uint16_t)bits)
      : width == 32 ? nock_put_float32(text, (uint32_t)bits)
                    : nock_put_float64(text, bits)) = '\0';
}

/* The text as digits * 10^exponent, with no zero at the end of the digits. */
static uint64_t digits_of(const char *text, int *exponent) {
    uint64_t digits = 0;
    bool behind_point = false;
    for (*exponent = 0; *text && *text != 'e'; text++) {
        behind_point |= *text == '.';
        if (*text < '0') continue;
        digits = digits * 10 + (uint64_t)(*text - '0');
        *exponent -= behind_point;
    }
    if (*text) *exponent += (int)strtol(text + 1, NULL, 10);
    for (; digits && digits % 10 == 0; digits /= 10) ++*exponent;
    return digits;
}

static bool reads_as(uint64_t digits, int exponent, uint64_t bits, int width) {
    char text[64], *out = nock_put_unsigned(text, digits);
    *out++ = 'e';
    *nock_put_signed(out, exponent) = '\0';
    return read_back(text, width) == bits;
}

/* If any shorter number read back, one of the two next to the text would. */
static void check_shortest(uint64_t bits, int width) {
    if (!isfinite(value_of(bits, width))) return;
    char text[NOCK_SCALAR_ROOM];
    print(text, bits, width);
    if (read_back(text, width) != bits) fail_msg("%s is not %" PRIx64, text, bits);
    int exponent;
    uint64_t digits = digits_of(text, &exponent), magnitude = bits & (UINT64_MAX >> (65 - width));
    if (digits >= 10 && (reads_as(digits / 10, exponent + 1, magnitude, width) ||
                         reads_as(digits / 10 + 1, exponent + 1, magnitude, width)))
        fail_msg("%s is not the shortest for %" PRIx64, text, bits);
}

static void check_nearest(uint64_t bits, int width) {
    check_shortest(bits, width);
    if (!isfinite(value_of(bits, width))) return;
    char text[NOCK_SCALAR_ROOM], rounded[64];
    print(text, bits, width);
    int exponent, rounded_exponent, decimals = 0;
    uint64_t digits = digits_of(text, &exponent);
    for (uint64_t rest = digits / 10; rest; rest /= 10) decimals++;
    snprintf(rounded, sizeof rounded, "%.*e", decimals, value_of(bits, width));
    if (read_back(rounded, width) == bits && digits_of(rounded, &rounded_exponent) != digits)
        fail_msg("%s is nearer than %s", rounded, text);
}

static uint64_t bits_of(double value) { return nock_load_uint64(&value, 0); }

TEST(known_doubles_have_their_usual_text) {
    static const char *const texts[] = {
        "0.0",
        "-0.0",
        "1.0",
        "-1.5",
        "0.1",
        "0.30000000000000004",
        "100.0",
        "123456.789",
        "0.0001",
        "9.999e-5",
        "1e-7",
        "9999999.99999999",
        "10000000.0",
        "9007199254740992.0",
        "9999999999999998.0",
        "1e+16",
        "1e+23",
        "1.2345678901234568e+17",
        "5e-324",
        "1e-323",
        "2.2250738585072014e-308",
        "2.225073858507201e-308",
        "1.7976931348623157e+308",
        "0.00012345678901234567",
    };
    for (int64_t i = 0; i < NOCK_COUNT(texts); i++) {
        char text[NOCK_SCALAR_ROOM];
        print(text, read_back(texts[i], 64), 64);
        assert_string_equal(text, texts[i]);
    }
}

TEST(narrow_floats_show_only_their_own_digits) {
    char text[NOCK_SCALAR_ROOM];
    print(text, read_back("0.1", 32), 32);
    assert_string_equal(text, "0.1");
    print(text, 0x7F7FFFFF, 32);
    assert_string_equal(text, "3.4028235e+38");
    print(text, 0x7BFF, 16);
    assert_string_equal(text, "65500.0");
    print(text, 1, 16);
    assert_string_equal(text, "6e-8");
}

TEST(many_doubles_at_once_have_the_text_of_each) {
    uint64_t seed = 2, values[64];
    for (int round = 0; round < 2000; round++) {
        for (int i = 0; i < 64; i++) {
            uint64_t bits = random_next(&seed);
            values[i] = i % 4 == 0 ? bits
                        : i % 4 == 1
                            ? bits >> 52 << 52 | (bits & 1)
                            : bits_of((double)((int64_t)bits >> bits % 64) / pow(10, round % 12));
        }
        nock_float_texts texts;
        uint64_t wanted = random_next(&seed), done = nock_put_float64s(&texts, values, wanted);
        for (int i = 0; i < 64; i++) {
            char text[NOCK_SCALAR_ROOM];
            assert_int_equal(done >> i & 1, wanted >> i & 1 && isfinite(value_of(values[i], 64)));
            if (!(done >> i & 1)) continue;
            print(text, values[i], 64);
            assert_int_equal(texts.sizes[i], strlen(text));
            assert_true(texts.sizes[i] <= NOCK_FLOAT_TEXT);
            assert_memory_equal(texts.texts[i], text, texts.sizes[i]);
        }
    }
}

TEST(every_half_float_is_shortest_and_nearest) {
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) check_nearest(bits, 16);
}

TEST(floats_beside_each_power_of_two_and_of_ten_are_shortest_and_nearest) {
    skip_unless(!NOCK_WINDOWS, "a strtod() that rounds rightly just below a power of two");
    for (uint64_t step = 0; step < 5; step++) {
        for (uint64_t exponent = 1; exponent < 2048; exponent++)
            check_nearest((exponent << 52) + step - 2, 64);
        for (uint64_t exponent = 1; exponent < 256; exponent++)
            check_nearest((exponent << 23) + step - 2, 32);
        for (int exponent = -323; exponent <= 308; exponent++)
            check_nearest(bits_of(pow(10, exponent)) + step - 2, 64);
    }
    for (uint64_t subnormal = 0; subnormal < 2000; subnormal++) {
        check_nearest(subnormal, 64);
        check_nearest(subnormal, 32);
    }
}

TEST(random_floats_read_back_and_none_is_shorter) {
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        void (*check)(uint64_t, int) = i % 16 ? check_shortest : check_nearest;
        uint64_t bits = random_next(&seed);
        check(bits, 64);
        check(bits >> 32, 32);
        /* Decimals of every length, on both sides of the bounds of the quick way. */
        double digits = (double)(bits % nock_powers_of_ten[1 + i % 17]);
        check(bits_of(digits / (double)nock_powers_of_ten[random_below(&seed, 14)]), 64);
    }
}

int main(void) {
    nock_digits_prepare();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_doubles_have_their_usual_text),
        cmocka_unit_test(narrow_floats_show_only_their_own_digits),
        cmocka_unit_test(many_doubles_at_once_have_the_text_of_each),
        cmocka_unit_test(every_half_float_is_shortest_and_nearest),
        cmocka_unit_test(floats_beside_each_power_of_two_and_of_ten_are_shortest_and_nearest),
        cmocka_unit_test(random_floats_read_back_and_none_is_shorter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
