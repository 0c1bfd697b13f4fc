#include "scalar/scalars.h"
#include "support/check.h"

#include <inttypes.h>

static char text[NOCK_SCALAR_ROOM];

static void assert_ends(char *end, const char *expected) {
    *end = '\0';
    assert_string_equal(text, expected);
}

TEST(integers_of_every_length_match_printf) {
    uint64_t seed = 1;
    char expected[32];
    for (int i = 0; i < 20000; i++) {
        uint64_t number =
            i < 60 ? nock_powers_of_ten[i / 3] + (uint64_t)i % 3 - 1 : random_next(&seed) >> i % 64;
        snprintf(expected, sizeof expected, "%" PRIu64, number);
        assert_ends(nock_put_unsigned(text, number), expected);
        snprintf(expected, sizeof expected, "%" PRId64, (int64_t)~number);
        assert_ends(nock_put_signed(text, (int64_t)~number), expected);
    }
    assert_ends(nock_put_signed(text, INT64_MIN), "-9223372036854775808");
    assert_ends(nock_put_unsigned(text, UINT64_MAX), "18446744073709551615");
}

static void assert_decimal(int64_t value, int32_t scale, const char *expected) {
    int64_t words[4] = {value, value >> 63, value >> 63, value >> 63};
    for (int width = value == (int32_t)value ? 4 : 8; width <= 32; width *= 2)
        assert_ends(nock_put_decimal(text, (const uint8_t *)words, width, scale), expected);
}

TEST(decimals_keep_every_digit_of_their_scale) {
    assert_decimal(1250, 2, "12.50");
    assert_decimal(-5, 3, "-0.005");
    assert_decimal(0, 2, "0.00");
    assert_decimal(-7, 0, "-7");
    assert_decimal(INT64_MIN, 19, "-0.9223372036854775808");
    assert_decimal(-12, 22, "-0.0000000000000000000012");
    assert_decimal(12345, -3, "12345000");
    assert_decimal(0, -3, "0");
}

TEST(an_absurd_scale_becomes_an_exponent) {
    assert_decimal(15, INT32_MAX, "15e-2147483647");
    assert_decimal(-15, INT32_MIN, "-15e2147483648");
}

TEST(the_widest_decimals_are_exact) {
    const uint64_t least[4] = {0, 0, 0, UINT64_C(1) << 63}, carry[4] = {0, 1};
    assert_ends(nock_put_decimal(text, (const uint8_t *)least, 32, 70),
                "-5789604.4618658097711785492504343953926634992332820282019728792003956564819968");
    assert_ends(nock_put_decimal(text, (const uint8_t *)(least + 2), 16, 0),
                "-170141183460469231731687303715884105728");
    assert_ends(nock_put_decimal(text, (const uint8_t *)carry, 16, 20), "0.18446744073709551616");
}

TEST(timestamps_match_the_c_library_over_a_billion_years) {
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        time_t seconds = (int64_t)random_next(&seed) >> (9 + i % 28);
        struct tm t;
        assert_non_null(gmtime_r(&seconds, &t));
        char expected[80];
        int year = t.tm_year + 1900;
        snprintf(expected, sizeof expected, "%s%04d-%02d-%02dT%02d:%02d:%02d",
                 year < 0      ? "-"
                 : year > 9999 ? "+"
                               : "",
                 abs(year), t.tm_mon + 1, t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec);
        assert_ends(nock_put_timestamp(text, seconds, NOCK_SECOND), expected);
    }
}

TEST(dates_and_timestamps_reach_the_ends_of_their_range) {
    assert_ends(nock_put_date(text, INT32_MIN), "-5877641-06-23");
    assert_ends(nock_put_date(text, INT32_MAX), "+5881580-07-11");
    assert_ends(nock_put_date(text, 19782), "2024-02-29");
    assert_ends(nock_put_timestamp(text, INT64_MAX, NOCK_SECOND), "+292277026596-12-04T15:30:07");
    assert_ends(nock_put_timestamp(text, INT64_MIN, NOCK_SECOND), "-292277022657-01-27T08:29:52");
    assert_ends(nock_put_timestamp(text, INT64_MIN, NOCK_NANO), "1677-09-21T00:12:43.145224192");
    assert_ends(nock_put_timestamp(text, -1, NOCK_MICRO), "1969-12-31T23:59:59.999999");
    assert_ends(nock_put_timestamp(text, 5, NOCK_MILLI), "1970-01-01T00:00:00.005");
}

TEST(a_time_outside_the_day_is_shown_and_not_wrapped) {
    assert_ends(nock_put_time(text, 45296789, NOCK_MILLI), "12:34:56.789");
    assert_ends(nock_put_time(text, 86400, NOCK_SECOND), "24:00:00");
    assert_ends(nock_put_time(text, 360001, NOCK_SECOND), "100:00:01");
    assert_ends(nock_put_time(text, INT64_MIN, NOCK_NANO), "-2562047:47:16.854775808");
}

TEST(durations_and_intervals_are_iso_periods) {
    assert_ends(nock_put_duration(text, 0, NOCK_NANO), "PT0S");
    assert_ends(nock_put_duration(text, -1500, NOCK_MILLI), "-PT1.5S");
    assert_ends(nock_put_duration(text, INT64_MIN, NOCK_SECOND), "-PT9223372036854775808S");
    assert_ends(nock_put_interval(text, 0, 0, 0), "P0D");
    assert_ends(nock_put_interval(text, 14, 0, 0), "P14M");
    assert_ends(nock_put_interval(text, -1, 2, -3), "P-1M2DT-0.000000003S");
}

int main(void) {
    nock_digits_prepare();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_of_every_length_match_printf),
        cmocka_unit_test(decimals_keep_every_digit_of_their_scale),
        cmocka_unit_test(an_absurd_scale_becomes_an_exponent),
        cmocka_unit_test(the_widest_decimals_are_exact),
        cmocka_unit_test(timestamps_match_the_c_library_over_a_billion_years),
        cmocka_unit_test(dates_and_timestamps_reach_the_ends_of_their_range),
        cmocka_unit_test(a_time_outside_the_day_is_shown_and_not_wrapped),
        cmocka_unit_test(durations_and_intervals_are_iso_periods),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
