/* Reading many texts at once gives what the parser of one value gives, in every tier. */
#include "simd/kernels.h"
#include "support/check.h"
#include "type/value_text.h"

#include <nock/nock.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static uint64_t below(uint64_t bound) { return nock_mix_bits(state++) % bound; }

static int put_digits(char *out, int count) {
    int odds = (int)below(8);
    for (int i = 0; i < count; i++)
        out[i] = (char)(odds < 2 && below(8) ? "09"[odds] : '0' + (int)below(10));
    return count;
}

static int put_time(char *out, const nock_type *type) {
    int size =
        sprintf(out, "%04d-%02d-%02d", (int)(below(2) ? below(10000) : 1600 + 4 * below(180)),
                (int)(below(4) ? below(14) : 2), (int)(below(2) ? below(33) : 28 + below(4)));
    if (type->id == NOCK_DATE32) return size;
    size += sprintf(out + size, "%c%02d:%02d:%02d", " T"[below(2)], (int)below(25), (int)below(61),
                    (int)below(61));
    if (below(2)) {
        out[size++] = '.';
        size += put_digits(out + size, (int)below(11));
    }
    if (!type->zone) return size;
    if (!below(4)) return size + sprintf(out + size, "Z");
    size += sprintf(out + size, "%c%02d", "+-"[below(2)], (int)below(25));
    return below(3) ? size + sprintf(out + size, "%s%02d", below(2) ? ":" : "", (int)below(61))
                    : size;
}

/* The kernels look at fewer bytes if all the texts are short. */
static int longest_number;

static int put_number(char *out, const nock_type *type) {
    int size = 0, whole = (int)below(below(2) ? 5 : 22);
    if (below(2)) out[size++] = '-';
    size += put_digits(out + size, whole);
    if (below(8) < (nock_id_is_integer(type->id) ? 7U : 1U)) return size;
    out[size++] = '.';
    return size + put_digits(out + size, (int)below(below(2) ? 4 : 26 - (uint64_t)whole));
}

/* Mostly a text that suits the type, and sometimes one with a wrong character. */
static int put_text(char *out, const nock_type *type) {
    static const char wrong[] = "-+.:/ eTZ0\xB0\0";
    int size = type->id == NOCK_BOOL     ? sprintf(out, "%s", below(2) ? "true" : "false")
               : type->id >= NOCK_DATE32 ? put_time(out, type)
                                         : put_number(out, type);
    if (size && !below(6)) out[below((uint64_t)size)] = wrong[below(sizeof wrong - 1)];
    if (type->id > NOCK_BOOL && type->id < NOCK_DATE32 && size > longest_number)
        size = longest_number;
    return below(20) ? size : (int)below((uint64_t)size + 1);
}

static bool is_plain_number(nock_bytes text) {
    const char *at = text.data + (*text.data == '-'), *end = text.data + text.size;
    if (*at == '.' || end[-1] == '.' || (*at == '0' && at + 1 < end && at[1] != '.')) return false;
    for (; at < end; at++)
        if (*at != '.' && (*at < '0' || *at > '9')) return false;
    return true;
}

/* Returns how many of some random texts were read. The buffer ends where the last text does. */
static int check_random_texts(const nock_type *type) {
    char text[NOCK_MANY_TEXTS * 48];
    uint32_t bounds[NOCK_MANY_TEXTS + 1] = {0};
    longest_number = below(2) ? 40 : 8 * (1 + (int)below(2));
    int count = below(2) ? NOCK_MANY_TEXTS : 1 + (int)below(NOCK_MANY_TEXTS);
    for (int i = 0; i < count; i++)
        bounds[i + 1] = bounds[i] + (uint32_t)put_text(text + bounds[i], type);
    size_t width = (size_t)nock_max(type->width, 1);
    char *data = malloc(bounds[count] + !bounds[count]);
    uint8_t *values = malloc((size_t)count * width);
    assert_true(data && values);
    memcpy(data, text, bounds[count]);
    nock_texts texts = {data, bounds[count], bounds, bounds + 1, count};
    uint64_t done = nock_parse_many(type, &texts, values);
    assert_int_equal(done & ~nock_low_bits(count), 0);
    for (int i = 0; i < count; i++) {
        uint8_t expected[NOCK_VALUE_ROOM] = {0};
        nock_bytes one = {data + bounds[i], bounds[i + 1] - bounds[i]};
        bool is_number = type->id > NOCK_BOOL && type->id < NOCK_DATE32;
        if ((done >> i & 1 &&
             (nock_parser_of(type)(type, one, expected) || (is_number && !is_plain_number(one)))) ||
            memcmp(expected, values + (size_t)i * width, width) != 0)
            fail_msg("%s misreads \"%.*s\" as %s", nock_simd_tier(), (int)one.size, one.data,
                     nock_type_brief(type).text);
    }
    free(data);
    free(values);
    return nock_count_ones(done);
}

static void many_texts_read_as_each_does_alone(void **unused) {
    (void)unused;
    static const char *const types[] = {"bool",
                                        "int8",
                                        "uint16",
                                        "int32",
                                        "int64",
                                        "uint64",
                                        "float32",
                                        "float64",
                                        "date32",
                                        "decimal32(7, 2)",
                                        "decimal64(18, 0)",
                                        "decimal128(38, 9)",
                                        "decimal256(50, 17)",
                                        "timestamp[s]",
                                        "timestamp[ms, UTC]",
                                        "timestamp[us]",
                                        "timestamp[ns, UTC]"};
    nock_digits_prepare();
    for (int tier = 0; nock_simd_available(tier); tier++) {
        atomic_store(&nock_simd_chosen, nock_simd_available(tier));
        for (int64_t i = 0; i < NOCK_COUNT(types); i++) {
            nock_type *type = nock_type_parse(types[i], &(nock_error){0});
            assert_non_null(type);
            int read = 0, rounds = type->id == NOCK_FLOAT64 ? 5000 : 400;
            for (int round = 0; round < rounds; round++) read += check_random_texts(type);
            assert_true(read > rounds || !tier);
            nock_type_release(type);
        }
    }
}

static void printed_floats_are_read_at_once(void **unused) {
    (void)unused;
    static const char text[] = "................................"
                               "0.1 -0.0 0.30000000000000004 -123.45678901234568 9007199254740992 "
                               "0.0001234567890123456789 9007199254740993 ";
    const double expected[] = {
        0.1, -0.0, 0.30000000000000004, -123.45678901234568, 0x1p53, 0.0001234567890123456789, 0};
    uint32_t starts[7], ends[7];
    for (uint32_t i = 0, at = NOCK_TEXT_REACH; i < 7; at = ends[i++] + 1) {
        starts[i] = at;
        ends[i] = (uint32_t)(strchr(text + at, ' ') - text);
    }
    double values[7];
    nock_texts texts = {text, sizeof text, starts, ends, 7};
    for (int tier = 1; nock_simd_available(tier); tier++) {
        atomic_store(&nock_simd_chosen, nock_simd_available(tier));
        assert_int_equal(nock_parse_many(nock_type_of(NOCK_FLOAT64), &texts, values), 0x3F);
        assert_memory_equal(values, expected, sizeof values);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(many_texts_read_as_each_does_alone),
                                       cmocka_unit_test(printed_floats_are_read_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
