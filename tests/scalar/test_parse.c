/* The parsers, against the C library and the printers. */
#include "scalar/parse.h"
#include "scalar/scalars.h"
#include "support/check.h"

#include <math.h>

static void assert_nearest(const char *text) {
    double wide = 0, expected = strtod(text, NULL);
    float narrow = 0, expected_narrow = strtof(text, NULL);
    nock_fit fit = nock_parse_float(nock_string(text), 8, &wide);
    if (isinf(expected) ? fit < NOCK_TOO_LOW
                        : nock_load_uint64(&wide, 0) != nock_load_uint64(&expected, 0))
        fail_msg("%s reads as the double %a", text, wide);
    fit = nock_parse_float(nock_string(text), 4, &narrow);
    if (isinf(expected_narrow)
            ? fit < NOCK_TOO_LOW
            : nock_load_uint32(&narrow, 0) != nock_load_uint32(&expected_narrow, 0))
        fail_msg("%s reads as the float %a", text, narrow);
}

TEST(floats_are_those_of_strtod) {
    static const char *const hard[] = {"0",
                                       "-0.0",
                                       "4.9e-324",
                                       "2.4703282292062327e-324",
                                       "2.4703282292062328e-324",
                                       "1.7976931348623158e308",
                                       "1.7976931348623159e308",
                                       "9007199254740993",
                                       "1e23",
                                       "7.038531e-26",
                                       "1e-99999999999999999999",
                                       "0e999999999999",
                                       ".5",
                                       "5.",
                                       "0.000000000000000000000000000001",
                                       "340282356779733661637539395458142568447.9",
                                       "340282356779733661637539395458142568448"};
    for (int64_t i = 0; i < NOCK_COUNT(hard); i++) assert_nearest(hard[i]);
    uint64_t seed = 1;
    char text[1000];
    for (int i = 0; i < 200000; i++) {
        unsigned long long digits = random_next(&seed) >> random_below(&seed, 64);
        int reach = i % 2 ? 30 : 345;
        snprintf(text, sizeof text, "%llue%d", digits, (int)random_below(&seed, 2 * reach) - reach);
        assert_nearest(text);
        snprintf(text, sizeof text, "%llu", digits);
        assert_nearest(text);
        text[random_below(&seed, (int64_t)strlen(text))] = text[1] ? '.' : '0';
        assert_nearest(text);
        snprintf(text, sizeof text, "-%d.%llu", (int)random_below(&seed, 1000), digits);
        assert_nearest(text);
    }
}

TEST(digits_far_behind_a_midpoint_decide_it) {
    uint64_t seed = 2;
    char text[1000];
    for (int i = 0; i < 3000; i++) {
        uint32_t bits[2] = {(uint32_t)random_below(&seed, 0x7F7FFFFF)};
        bits[1] = bits[0] + 1;
        double midpoint = ((double)nock_load_float32(bits, 0) + nock_load_float32(bits, 1)) / 2;
        snprintf(text, sizeof text, "%.900e", midpoint);
        assert_nearest(text);
        text[901] = '1';
        assert_nearest(text);
        snprintf(text, sizeof text, "%.17e", midpoint);
        assert_nearest(text);
    }
    uint16_t half;
    nock_parse_float(nock_string("2049.0"), 2, &half);
    assert_true(nock_float16_value(half) == 2048);
    nock_parse_float(nock_string("2049.00000000000000000001"), 2, &half);
    assert_true(nock_float16_value(half) == 2050);
    assert_int_equal(nock_parse_float(nock_string("65519.99999999999999999"), 2, &half), NOCK_FITS);
    assert_int_equal(nock_parse_float(nock_string("65520"), 2, &half), NOCK_TOO_HIGH);
}

/* Writes `odd` * 2^`twos` with all its digits and 30 more zeros, and returns their end. */
static char *put_exactly(char *text, uint64_t odd, int twos) {
    uint8_t digits[900] = {0}; /* the last first */
    int count = 30;
    for (; odd; odd /= 10) digits[count++] = odd % 10;
    for (int step = 0; step < abs(twos); step++) {
        int carry = 0;
        for (int i = 30; i < count; i++, carry /= 10) {
            carry += digits[i] * (twos < 0 ? 5 : 2);
            digits[i] = (uint8_t)(carry % 10);
        }
        if (carry) digits[count++] = (uint8_t)carry;
    }
    while (count) *text++ = (char)('0' + digits[--count]);
    snprintf(text, 16, "e%d", (twos < 0 ? twos : 0) - 30);
    return text;
}

static void assert_bits(const char *text, uint64_t expected) {
    uint64_t found = 0;
    nock_parse_float(nock_string(text), 8, &found);
    if (found != expected) fail_msg("%s reads as %llx", text, (unsigned long long)found);
}

/* Some C libraries get these wrong, so the answers follow from how the texts are made. */
TEST(midpoints_of_doubles_go_to_the_even_one_and_their_neighbours_do_not) {
    uint64_t seed = 4, hidden = UINT64_C(1) << 52;
    for (int i = 0; i < 300; i++) {
        uint64_t field = i < 20 ? 0 : (uint64_t)random_below(&seed, 2046);
        uint64_t fraction = i % 7 == 0 ? hidden - 1 : i % 7 == 1 ? 0 : random_next(&seed) >> 12;
        uint64_t below = field << 52 | fraction, significand = (field ? hidden : 0) | fraction;
        char text[1000];
        char *end = put_exactly(text, 2 * significand + 1, (field ? (int)field : 1) - 1076);
        assert_bits(text, below + below % 2);
        end[-1] = '1';
        assert_bits(text, below + 1);
        end[-1] = '0';
        while (*--end == '0') *end = '9';
        --*end;
        assert_bits(text, below);
    }
}

TEST(integers_round_to_even_and_say_which_way) {
    static const struct {
        const char *text;
        nock_fit fit;
        int value;
    } cases[] = {{"-128", NOCK_FITS, -128},       {" +127\t", NOCK_FITS, 127},
                 {"1.20e1", NOCK_FITS, 12},       {"0000000000000000000000007", NOCK_FITS, 7},
                 {"2.5", NOCK_ROUNDED_DOWN, 2},   {"2.501", NOCK_ROUNDED_UP, 3},
                 {"-3.5", NOCK_ROUNDED_DOWN, -4}, {"-.04", NOCK_ROUNDED_UP, 0},
                 {"128", NOCK_TOO_HIGH, 0},       {"127.5", NOCK_TOO_HIGH, 0},
                 {"-1e30", NOCK_TOO_LOW, 0},      {"", NOCK_MALFORMED, 0},
                 {"-", NOCK_MALFORMED, 0},        {"1e", NOCK_MALFORMED, 0},
                 {"1 2", NOCK_MALFORMED, 0},      {"0x1", NOCK_MALFORMED, 0},
                 {".", NOCK_MALFORMED, 0},        {"\xff", NOCK_MALFORMED, 0}};
    for (int64_t i = 0; i < NOCK_COUNT(cases); i++) {
        int8_t value = 0;
        nock_fit fit = nock_parse_integer(nock_string(cases[i].text), true, 1, &value);
        if (fit != cases[i].fit || value != cases[i].value)
            fail_msg("%s gives %d, %d", cases[i].text, fit, value);
    }
}

TEST(what_is_printed_reads_back) {
    uint64_t seed = 3;
    char text[NOCK_SCALAR_ROOM];
#define PRINTED(call) ((nock_bytes){text, (call)-text})
    for (int i = 0; i < 100000; i++) {
        int64_t found, value = (int64_t)random_next(&seed) >> random_below(&seed, 64);
        if (i < 8) value = i < 4 ? INT64_MIN : INT64_MAX;
        nock_unit unit = (nock_unit)(i % 4);
        assert_true(!nock_parse_integer(PRINTED(nock_put_signed(text, value)), true, 8, &found) &&
                    found == value);
        assert_true(
            !nock_parse_timestamp(PRINTED(nock_put_timestamp(text, value, unit)), unit, &found) &&
            found == value);
        assert_true(
            !nock_parse_duration(PRINTED(nock_put_duration(text, value, unit)), unit, &found) &&
            found == value);
        assert_true(!nock_parse_date(PRINTED(nock_put_date(text, (int32_t)value)), &found) &&
                    found == (int32_t)value);
    }
}

TEST(timestamps_take_offsets_and_refuse_days_that_do_not_exist) {
    static const char *const same[] = {"1970-01-02",
                                       "1970-01-02 00:00",
                                       "1970-01-02T01:30:00+01:30",
                                       "1970-01-01t23:00:00.000-01",
                                       "1970-01-02 00:00:00 +0000",
                                       "1970-01-02T00:00z"};
    static const char *const wrong[] = {
        "2023-02-29",           "1900-02-29",         "2024-04-31",
        "2024-00-01",           "2024-01-00",         "2024-1-1",
        "2024-01-01T",          "2024-01-01T24:00",   "2024-01-01T00:00:60",
        "2024-01-01T00:00:00.", "2024-01-01T00:00+1", "20240101"};
    int64_t count;
    for (int64_t i = 0; i < NOCK_COUNT(same); i++) {
        assert_true(!nock_parse_timestamp(nock_string(same[i]), NOCK_SECOND, &count) &&
                    count == 86400);
        assert_true(!nock_parse_date(nock_string(same[i]), &count) && count == 1);
    }
    for (int64_t i = 0; i < NOCK_COUNT(wrong); i++)
        assert_int_equal(nock_parse_timestamp(nock_string(wrong[i]), NOCK_NANO, &count),
                         NOCK_MALFORMED);
    assert_int_equal(nock_parse_timestamp(nock_string("2263-01-01"), NOCK_NANO, &count),
                     NOCK_TOO_HIGH);
    assert_int_equal(
        nock_parse_timestamp(nock_string("1969-12-31T23:59:59.0000000001"), NOCK_SECOND, &count),
        NOCK_ROUNDED_DOWN);
    assert_int_equal(count, -1);
}

/* Each in an allocation of its exact size, so that a sanitizer sees a read outside it. */
static void parse_every_way(const char *text, int64_t size, int64_t results[12]) {
    nock_bytes copy = {memcpy(malloc((size_t)size), text, (size_t)size), size};
    nock_fit fits[] = {nock_parse_integer(copy, true, 8, results),
                       nock_parse_decimal(copy, 18, 4, 8, results + 1),
                       nock_parse_float(copy, 8, results + 2),
                       nock_parse_timestamp(copy, NOCK_MICRO, results + 3),
                       nock_parse_time(copy, NOCK_NANO, results + 4),
                       nock_parse_duration(copy, NOCK_MILLI, results + 5)};
    for (int i = 0; i < 6; i++) {
        results[6 + i] = fits[i];
        if (fits[i] > NOCK_ROUNDED_UP) results[i] = 0;
    }
    free((void *)copy.data);
}

/* A leading space turns a numeral away from the quick path. */
TEST(damaged_text_reads_the_same_behind_a_space) {
    static const char *const samples[] = {
        "-1234567890123456789", "12.345678901234567",
        "1234567.5e-3",         "2024-02-29T12:34:56.789012+01:00",
        "+12024-02-29 12:34",   "12:34:56.123456789",
        "P1DT2H3M4.5S"};
    static const char damage[] = "09.-+e:/ TZ\0\xff\x8a";
    uint64_t seed = 4;
    for (int i = 0; i < 100000; i++) {
        char text[40];
        int64_t size =
            1 + random_below(&seed, snprintf(text, sizeof text, " %s", samples[i % 7]) - 1);
        if (i % 3) text[1 + random_below(&seed, size)] = damage[random_below(&seed, sizeof damage)];
        int64_t plain[12] = {0}, spaced[12] = {0};
        parse_every_way(text + 1, size, plain);
        parse_every_way(text, size + 1, spaced);
        if (memcmp(plain, spaced, sizeof plain) != 0) fail_msg("%.*s", (int)size, text + 1);
    }
}

int main(void) {
    nock_digits_prepare();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_are_those_of_strtod),
        cmocka_unit_test(digits_far_behind_a_midpoint_decide_it),
        cmocka_unit_test(midpoints_of_doubles_go_to_the_even_one_and_their_neighbours_do_not),
        cmocka_unit_test(integers_round_to_even_and_say_which_way),
        cmocka_unit_test(damaged_text_reads_the_same_behind_a_space),
        cmocka_unit_test(what_is_printed_reads_back),
        cmocka_unit_test(timestamps_take_offsets_and_refuse_days_that_do_not_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
