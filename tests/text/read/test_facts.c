/* The kernels, the look at single values and merging must all learn the same of a column. */
#include "text/read/column.h"

#include "base/vector.h"
#include "support/check.h"

enum { ROWS = 256, KINDS = 12 };

static void add_digits(nock_vector *text, uint64_t *seed, int64_t count, nock_error *err) {
    for (int64_t i = 0; i < count; i++)
        nock_vector_print(text, err, "%d",
                          (int)(i ? random_below(seed, 10) : 1 + random_below(seed, 9)));
}

static void add_value(nock_vector *text, int kind, char mark, int64_t most, uint64_t *seed,
                      nock_error *err) {
    static const char *const odd[] = {"",    "NA",         "007",   "-0",   "+1",
                                      "1e5", "5.",         "NaN",   "true", "FALSE",
                                      "1,5", "9999-12-31", "12:00", "0.000"};
    int year = 1970 + (int)random_below(seed, 100), month = 1 + (int)random_below(seed, 12);
    if (kind < 4) {
        if (random_below(seed, 3) == 0) nock_vector_print(text, err, "-");
        if (kind == 3)
            nock_vector_print(text, err, "0");
        else
            add_digits(text, seed, 1 + random_below(seed, most), err);
        if (kind >= 2) nock_vector_print(text, err, "%c", mark);
        if (kind >= 2) add_digits(text, seed, 1 + random_below(seed, most), err);
        if (kind >= 2 && most % 3 == 0 && month < 7)
            nock_vector_print(text, err, "e%+03d", year - 2020);
    } else if (kind < 8) {
        int day = 1 + (int)random_below(seed, 28), order = (int)(most % 7);
        if (!order) nock_vector_print(text, err, "%d-%02d-%02d", year, month, day);
        if (order == 1) nock_vector_print(text, err, "%02d.%02d.%d", day, month, year);
        if (order == 2) nock_vector_print(text, err, "%02d/%02d/%d", day, month, year);
        if (order == 3) nock_vector_print(text, err, "%02d/%02d/%d", month, day, year);
        if (order == 4) nock_vector_print(text, err, "%d/%d/%d", month, day, year);
        if (order == 5) nock_vector_print(text, err, "%d/%d/%d", year, month, day);
        if (order == 6)
            nock_vector_print(text, err, "%d %s %d", day, month % 2 ? "Feb" : "May", year);
        if (kind == 5 && most > 14)
            nock_vector_print(text, err, " %02d:00:%02d %s", month + (year == 2000 && day < 9), day,
                              day % 2 ? "AM" : "pm");
        else if (kind == 5 && most % 2)
            nock_vector_print(text, err, " %d:%02d %s", month, day, day % 2 ? "AM" : "pm");
        else if (kind > 4)
            nock_vector_print(text, err, "T10:%02d:59", month);
        if (kind > 5)
            nock_vector_print(text, err, ".%0*d", 1 + (int)random_below(seed, most % 10 + 1),
                              month % 2);
        if (kind == 7) nock_vector_print(text, err, month < 4 ? "Z" : month < 8 ? "+01" : "-05:30");
    } else {
        nock_vector_print(text, err, "%s",
                          odd[kind == 8 ? 8 + month % 2 : random_below(seed, NOCK_COUNT(odd))]);
    }
}

/* Mostly of one kind. `bounds` gets ROWS + 1 items. */
static nock_vector random_column(uint64_t *seed, char mark, uint32_t *bounds) {
    nock_error err = {0};
    nock_vector text = {0};
    int kind = (int)random_below(seed, 9);
    int64_t most = 1 + random_below(seed, 21);
    for (int i = 0; i < ROWS; i++) {
        bounds[i] = (uint32_t)text.size;
        bool is_stray = random_below(seed, 300) == 0;
        add_value(&text, is_stray ? (int)random_below(seed, KINDS) : kind, mark,
                  most + (i == 200 ? random_below(seed, 4) : 0), seed, &err);
    }
    bounds[ROWS] = (uint32_t)text.size;
    nock_vector_print(&text, &err, "%*s", NOCK_TEXT_SLACK, "");
    assert_ok(err);
    return text;
}

static void assert_same(const nock_text_facts *a, const nock_text_facts *b) {
    assert_memory_equal(a->counts, b->counts, sizeof a->counts);
    assert_int_equal(a->traits, b->traits);
    assert_int_equal(a->whole_digits, b->whole_digits);
    assert_int_equal(a->scale, b->scale);
    assert_int_equal(a->second_digits, b->second_digits);
}

/* The column has values of a fixed width, and `texts` is the first of those that it came from. */
static void assert_read_as_one_by_one(const nock_text_column *column, nock_texts texts) {
    nock_error err = {0};
    nock_text_column single = {column->type, column->rules, .facts = column->facts};
    for (; single.length < ROWS && !err.code; texts.starts++, texts.ends++)
        nock_text_column_add(&single, &texts, 0, &err);
    assert_ok(err);
    assert_memory_equal(single.values->data, column->values->data, ROWS * column->type->width);
    nock_text_column_free(&single);
}

TEST(every_way_learns_the_same_type_and_every_value_fits_it) {
    nock_error err = {0};
    nock_text_rules rules;
    nock_text_rules_init(&rules, NULL, &err);
    rules.has_null_words = rules.has_any_case = rules.may_have_commas = true;
    for (uint64_t round = 1; round <= 3000; round++) {
        uint64_t seed = round;
        rules.decimal = round % 5 ? 0 : ',';
        uint32_t bounds[ROWS + 1];
        nock_vector text = random_column(&seed, round % 5 ? '.' : ',', bounds);
        const char *data = (const char *)text.data;
        nock_text_facts single = {0}, grouped = {0}, merged = {0};
        for (int i = 0; i < ROWS; i++)
            nock_text_facts_add_one(&single, &rules,
                                    (nock_bytes){data + bounds[i], bounds[i + 1] - bounds[i]});
        nock_type *type = nock_text_facts_type(&single, &err);
        nock_text_column column = {type, &rules, &single, .is_guessed = true};
        for (int i = 0, count; i < ROWS; i += count) {
            count = (int)nock_min(ROWS - i, round % 2 ? 64 : 1 + random_below(&seed, 64));
            nock_texts texts = {data, text.size, bounds + i, bounds + i + 1, count};
            nock_text_facts part = {0};
            nock_text_facts_add(&grouped, &rules, &texts, 0, (nock_line_finder){0});
            nock_text_facts_add(&part, &rules, &texts, 0, (nock_line_finder){0});
            nock_text_facts_merge(&merged, &part);
            nock_text_column_add(&column, &texts, 0, &err);
        }
        assert_ok(err);
        if (!single.is_plainly_text) {
            assert_same(&single, &grouped);
            assert_same(&single, &merged);
        }
        if (type->layout == NOCK_LAYOUT_FIXED)
            assert_read_as_one_by_one(&column,
                                      (nock_texts){data, text.size, bounds, bounds + 1, 1});
        nock_text_column_free(&column);
        nock_type_release(type);
        nock_vector_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_learns_the_same_type_and_every_value_fits_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
