#include "parquet/read/files.h"
#include "parquet/read/statistics.h"
#include "support/columns.h"

/* A type, some of its values in order, and other types that it can be read as. */
typedef struct kind {
    const char *type;
    const char *const *values, *const *choices;
} kind;

#define SMALL NAMES("-128", "-3", "-1", "0", "1", "2", "10", "127")
#define FRACTIONS NAMES("-100.25", "-0.5", "0", "0.25", "2", "10", "10.5")
#define FLOATS NAMES("-inf", "-2.5", "-0.0", "0.0", "0.1", "2.5", "nan", "10", "inf")
#define WORDS NAMES("", "a", "ab", "abc", "b", "z", "é", "\xF0\x9F\x8F\xB9")
#define LONG_WORD                                                                                  \
    "a word that is longer than any bound that a writer would keep whole, so it is cut"
#define MOMENTS NAMES("1969-12-31", "1970-01-01", "2024-02-29", "2024-03-01", "2200-01-01")

static const kind kinds[] = {
    {"bool", NAMES("false", "true"), NAMES("int8")},
    {"int8", SMALL, NAMES("int64", "float32", "utf8", "bool", "decimal128(5, 2)")},
    {"int64", SMALL, NAMES("int8", "dictionary<int8, int64>")},
    {"uint32", NAMES("0", "1", "2147483647", "2147483648", "4294967295"),
     NAMES("int64", "float32")},
    {"uint64", NAMES("0", "1", "9223372036854775808", "18446744073709551615"), NAMES("utf8")},
    {"float16", FLOATS, NAMES("float64")},
    {"float32", FLOATS, NAMES("float64", "float16")},
    {"float64", FLOATS, NAMES("float32")},
    {"decimal128(5, 2)", FRACTIONS, NAMES("int64", "float64", "int32", "decimal128(5, 0)")},
    {"decimal128(30, 2)", FRACTIONS, NAMES("float64", "decimal256(40, 3)")},
    {"decimal256(50, 2)", FRACTIONS, NAMES("decimal32(5, 2)")},
    {"date64", MOMENTS, NAMES("date32", "timestamp[us]")},
    {"timestamp[s, UTC]", MOMENTS, NAMES("timestamp[ns]", "date32")},
    {"utf8", WORDS, NAMES("dictionary<int32, utf8>", "utf8_view", "binary")},
    {"utf8", SMALL, NAMES("int32")},
    {"large_utf8", NAMES("a", LONG_WORD, LONG_WORD "1", LONG_WORD "2", "b"), NAMES("utf8")},
    {"dictionary<int8, utf8>", WORDS, NAMES("utf8")},
    {"run_end_encoded<int32, int16>", SMALL, NAMES("int16")},
};

static int64_t count_of(const char *const *texts) {
    int64_t count = 0;
    while (texts[count]) count++;
    return count;
}

static const char *pick(const char *const *texts, uint64_t *seed) {
    return texts[random_below(seed, count_of(texts))];
}

/* Values and nulls come in stretches, so that statistics have something to say. */
static nock_array *wandering_column(const kind *of, int64_t rows, uint64_t *seed) {
    nock_error err = {0};
    nock_builder *builder = builder_of(of->type);
    const char *value = NULL;
    for (int64_t i = 0; i < rows; i++) {
        if (!random_below(seed, 4)) value = random_below(seed, 4) ? pick(of->values, seed) : NULL;
        if (value)
            nock_append_text(builder, nock_string(value), &err);
        else
            nock_append_null(builder, &err);
    }
    assert_ok(err);
    return finish_and_release(builder);
}

/* The columns are `a`, and a struct `s` of `b`. */
static nock_bytes wandering_file(const kind *const of[2], uint64_t *seed) {
    enum { ROWS = 60 };
    nock_error err = {0};
    char text[200];
    snprintf(text, sizeof text, "a: %s, s: struct<b: %s>", of[0]->type, of[1]->type);
    nock_schema *schema = nock_schema_parse(text, &err);
    const nock_array *b = wandering_column(of[1], ROWS, seed);
    uint64_t valid = random_next(seed) | 0xFFFFFF;
    const nock_array *columns[] = {wandering_column(of[0], ROWS, seed),
                                   nock_array_make_struct(nock_schema_field(schema, 1)->type, ROWS,
                                                          nock_bitmap_of((uint8_t *)&valid, ROWS),
                                                          &b, NULL, &err)};
    nock_bytes bytes =
        parquet_of(nock_batch_create(schema, columns, ROWS, &err), 1 + random_below(seed, 6));
    nock_array_release(b);
    for (int i = 0; i < 2; i++) nock_array_release(columns[i]);
    nock_schema_release(schema);
    return bytes;
}

static void add_condition(nock_vector *text, const kind *const of[2], int depth, uint64_t *seed) {
    nock_error err = {0};
    if (!random_below(seed, 3)) nock_vector_print(text, &err, "not ");
    if (depth && !random_below(seed, 3)) {
        nock_vector_print(text, &err, "(");
        add_condition(text, of, depth - 1, seed);
        nock_vector_print(text, &err, " %s ", pick(NAMES("and", "or"), seed));
        add_condition(text, of, depth - 1, seed);
        nock_vector_print(text, &err, ")");
        return;
    }
    int64_t column = random_below(seed, 2), form = random_below(seed, 8);
    const char *const *values = of[column]->values;
    nock_vector_print(text, &err, "%s ", column ? "s.b" : "a");
    if (form == 0) {
        nock_vector_print(text, &err, "is null");
    } else if (form == 1) {
        const char *usual = pick(values, seed);
        nock_vector_print(text, &err, "in (");
        for (int64_t i = random_below(seed, 2) * 20; i; i--)
            nock_vector_print(text, &err, "'%s', ", usual);
        nock_vector_print(text, &err, "%s'%s')", random_below(seed, 4) ? "" : "null, ",
                          pick(values, seed));
    } else if (form == 2 && strstr(of[column]->type, "utf8")) {
        nock_vector_print(text, &err, "like '%s%s'", pick(values, seed),
                          pick(NAMES("%", "", "_", "%c"), seed));
    } else {
        nock_vector_print(text, &err, "%s '%s'", pick(NAMES("=", "!=", "<", "<=", ">", ">="), seed),
                          pick(values, seed));
    }
}

TEST(random_conditions_keep_the_same_rows_with_and_without_skipping) {
    int compared = 0;
    for (uint64_t round = 0; round < 400; round++) {
        uint64_t seed = round;
        const kind *of[] = {&kinds[round % NOCK_COUNT(kinds)],
                            &kinds[random_below(&seed, NOCK_COUNT(kinds))]};
        nock_bytes bytes = wandering_file(of, &seed);
        for (int i = 0; i < 12; i++) {
            nock_error err = {0};
            nock_vector text = {0};
            add_condition(&text, of, 2, &seed);
            nock_row_range rows = {random_below(&seed, 30), 30 + random_below(&seed, 40)};
            nock_type_choice choices[] = {{"a", pick(of[0]->choices, &seed)}, {0}};
            nock_read_options options = {.rows = round % 3 ? NULL : &rows,
                                         .types = i % 2 ? choices : NULL,
                                         .round = true,
                                         .threads = 1};
            options.columns = i % 4 ? NULL : NAMES("s.b", "a");
            char *where = nock_vector_take_text(&text, &err);
            nock_source sources[] = {source_of(bytes), source_of(bytes)};
            int64_t count = i % 5 ? 1 : 2;
            if (count == 2) rows = (nock_row_range){rows.start * 3, i ? rows.stop + 40 : 100};
            nock_stream *expected =
                nock_stream_where(nock_read_all(sources, count, &options, NULL, &err), where, &err);
            options.where = where;
            /* A literal may be no value of the chosen type. */
            if (expected) {
                expect_same_rows(expected,
                                 count == 1 && round % 2
                                     ? nock_read(*sources, &options, &err)
                                     : nock_read_all(sources, count, &options, NULL, &err),
                                 &err);
                if (err.code) fail_msg("round %d, %s: %s", (int)round, where, err.message);
                compared++;
            }
            nock_free(where);
        }
        free_bytes(bytes);
    }
    assert_true(compared > 4000);
}

enum { ROWS = 200000 };

/* id counts the rows, name spells it, and s.x is noise. */
static nock_bytes counting_file(int64_t rows, int64_t group_rows) {
    nock_error err = {0};
    nock_builder *builder =
        builder_of("struct<id: int64, name: utf8, s: struct<x: int64, half: int32>>");
    uint64_t seed = 1;
    for (int64_t i = 0; i < rows; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%06d", (int)i);
        nock_append_cell(builder,
                         NOCK_CELLS(INT(i), TEXT(name),
                                    NOCK_CELLS(INT((int64_t)(random_next(&seed) >> 1)),
                                               i < rows / 2 ? INT(i) : NONE)),
                         &err);
    }
    nock_array *array = finish_and_release(builder);
    nock_bytes bytes = parquet_of(nock_batch_from_array(NULL, array, &err), group_rows);
    nock_array_release(array);
    return bytes;
}

static void assert_reads_at_most(counted_file *file, nock_read_options options, int64_t rows,
                                 int percent) {
    for (int is_chain = 0; is_chain < 2; is_chain++) {
        nock_error err = {0};
        nock_source source = counted(file);
        nock_array *found = all_rows(is_chain ? nock_read_all(&source, 1, &options, NULL, &err)
                                              : nock_read(source, &options, &err),
                                     &err);
        assert_ok(err);
        assert_int_equal(nock_array_length(found), rows);
        assert_in_range(file->read, 1, file->bytes.size * percent / 100);
        nock_array_release(found);
    }
}

TEST(row_groups_that_cannot_pass_are_not_read) {
    counted_file file = {.bytes = counting_file(ROWS / 4, ROWS / 80)};
    assert_reads_at_most(&file, (nock_read_options){.where = "id = 12345"}, 1, 10);
    assert_reads_at_most(&file, (nock_read_options){.where = "id < 0"}, 0, 2);
    assert_reads_at_most(&file, (nock_read_options){.where = "name like 'n0401%' or id in (7, 8)"},
                         102, 15);
    assert_reads_at_most(&file, (nock_read_options){.where = "s.half is null and id < 25010"}, 10,
                         10);
    assert_reads_at_most(&file,
                         (nock_read_options){.where = "id > 49998.5",
                                             .types = (nock_type_choice[]){{"id", "float64"}, {0}}},
                         1, 10);
    assert_reads_at_most(
        &file, (nock_read_options){.where = "id >= 10", .rows = &(nock_row_range){5, 15}}, 5, 15);
    free_bytes(file.bytes);
}

TEST(pages_and_fields_that_are_not_wanted_are_not_read) {
    counted_file file = {.bytes = counting_file(ROWS, ROWS)};
    assert_reads_at_most(&file, (nock_read_options){.where = "id = 123456"}, 1, 35);
    assert_reads_at_most(&file, (nock_read_options){.where = "id < 3 or name > 'n199997'"}, 5, 40);
    assert_reads_at_most(&file, (nock_read_options){.columns = NAMES("s.half")}, ROWS, 15);
    assert_reads_at_most(&file, (nock_read_options){.columns = NAMES("id"), .where = "s.half = 7"},
                         1, 15);
    free_bytes(file.bytes);
}

static void read_where(void *context, nock_error *err) {
    nock_read_options options = {
        .where = "id = 7 or s.half > 18",
        .columns = NAMES("name", "s.half", "id"),
        .threads = 1,
        .types = (nock_type_choice[]){{"id", "int16"}, {"name", "dictionary<int32, utf8>"}, {0}}};
    nock_array *rows = all_rows(nock_read(counted(context), &options, err), err);
    if (rows) assert_int_equal(nock_array_length(rows), 2);
    nock_array_release(rows);
}

TEST(every_allocation_may_fail) {
    counted_file file = {.bytes = counting_file(40, 10)};
    fail_each_allocation(read_where, &file);
    free_bytes(file.bytes);
}

static bool has_bounds(const char *created_by, const char *column, int32_t order,
                       nock_parquet_statistics statistics) {
    nock_error err = {0};
    nock_schema *arrow = nock_schema_parse(column, &err);
    nock_parquet_schema *schema = nock_parquet_schema_of_arrow(arrow, &err);
    assert_ok(err);
    const nock_parquet_node *leaf = schema->leaves[0];
    nock_parquet_footer footer = {.file.created_by = nock_string(created_by)};
    nock_subject_source source = {.chosen = leaf->type, .tested = leaf->type};
    nock_parquet_subject subject = nock_parquet_subject_of(&footer, leaf, order, &source);
    bool has = nock_parquet_known_values(&subject, &statistics, 10, &err).type != NULL;
    nock_parquet_schema_free(schema);
    nock_schema_release(arrow);
    return has;
}

TEST(bounds_that_may_be_wrong_are_not_used) {
    const char *recent = "parquet-mr version 1.13.1";
    nock_bytes one = {"\1\0\0\0\0\0\0\0\0", 4}, two = {"\2\0\0\0\0\0\0\0\0", 4},
               nan = {"\0\0\xC0\x7F", 4};
    nock_parquet_statistics old = {.min = one, .max = two},
                            new = {.min_value = one, .max_value = two};
    assert_true(has_bounds(NULL, "a: int32", 0, old));
    assert_false(has_bounds(recent, "a: uint32", 1, old));
    assert_false(has_bounds(recent, "a: utf8", 1, old));
    assert_true(has_bounds(recent, "a: utf8", 1, new));
    assert_false(has_bounds(recent, "a: utf8", 0, new));
    assert_false(has_bounds(recent, "a: int32", 9, new));
    assert_false(has_bounds("parquet-mr version 1.9.0", "a: utf8", 1, new));
    assert_false(has_bounds(recent, "a: int64", 1, new));
    assert_true(has_bounds(recent, "a: float32", 2, new));
    assert_false(has_bounds(recent, "a: float32", 1,
                            (nock_parquet_statistics){.min_value = one, .max_value = nan}));
    assert_false(has_bounds(recent, "a: int32", 1,
                            (nock_parquet_statistics){.min_value = two, .max_value = one}));
    new.min_value.size = new.max_value.size = 9;
    assert_true(has_bounds("parquet-cpp-arrow version 4.0.0", "a: decimal128(20, 0)", 1, new));
    assert_false(has_bounds("parquet-cpp version 1.5.1-SNAPSHOT", "a: decimal128(20, 0)", 1, new));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_conditions_keep_the_same_rows_with_and_without_skipping),
        cmocka_unit_test(row_groups_that_cannot_pass_are_not_read),
        cmocka_unit_test(pages_and_fields_that_are_not_wanted_are_not_read),
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(bounds_that_may_be_wrong_are_not_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
