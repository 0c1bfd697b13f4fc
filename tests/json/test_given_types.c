/* Reading JSON, and the JSON cells of CSV, as types that are given. */
#include "check/validate.h"
#include "support/random.h"
#include "json/read/cells.h"
#include "json/reading.h"

/* `rows` is NULL if it must fail with `words`. */
static void check(const char *schema_text, const char *text, const char *rows, const char *words) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    assert_ok(err);
    if (rows)
        assert_reads_with((nock_read_options){.schema = schema}, q(text), NULL, q(rows));
    else
        assert_refused_with((nock_read_options){.schema = schema}, q(text), NOCK_INVALID, words);
    nock_schema_release(schema);
}

TEST(values_are_parsed_as_the_cast_parses_them) {
    check("a: uint64, b: decimal32(5, 2), c: float32",
          "{'a':'18446744073709551615','b':1.5,'c':'NaN'}",
          "{'a':18446744073709551615,'b':1.50,'c':'NaN'}\n", NULL);
    check("a: utf8", "{'a':1.50}\n{'a':'x'}\n{'a':[1, true]}",
          "{'a':'1.50'}\n{'a':'x'}\n{'a':'[1,true]'}\n", NULL);
    check("a: binary", "{'a':'\\/w=='}\n{'a':''}", "{'a':'/w=='}\n{'a':''}\n", NULL);
    check("a: int8", "{'a':1}\n{'a':128}", NULL, "line 2, column a: 128 does not fit int8");
    check("a: int8", "{'a':[1]}", NULL, "line 1, column a: cannot read an array as int8");
    check("a: int8", "{'a':01}", NULL, "leading zeros");
    check("a: bool", "{'a':TRUE}", NULL, "expected a value");
    check("a: binary", "{'a':1234}", NULL, "cannot read a number as binary");
    check("a: list<struct<b: date32>>", "{'a':[{'b':'x'}]}", NULL,
          "line 1, column a[].b: cannot read \"x\"");
    check("a: int8 not null", "{'a':1}\n{}", NULL, "null");
}

TEST(an_integer_counts_the_unit_of_a_timestamp_as_pandas_writes_it) {
    check(
        "a: timestamp[ms], b: duration[ms]", "{'a':1709208000000,'b':-1500}\n{'a':'2024-01-01'}",
        "{'a':'2024-02-29T12:00:00.000','b':'-PT1.5S'}\n{'a':'2024-01-01T00:00:00.000','b':null}\n",
        NULL);
}

TEST(a_key_that_the_schema_lacks_is_not_dropped) {
    check("a: int8", "{'a':1,'b':2}", NULL, "line 1, column 8: the key \"b\" is not in the type");
    check("a: struct<x: int8>", "{'a':{'y':1}}", NULL, "the key \"y\" of a is not in the type");
}

TEST(a_map_is_an_object_or_a_list_of_entries) {
    const char *type = "m: map<int8, list<int8>>";
    check(type, "{'m':{'1':[2], '3':null}}\n{'m':{ }}\n{'m':[{'key':4}]}\n{'m':{'5':[]}}",
          "{'m':[{'key':1,'value':[2]},{'key':3,'value':null}]}\n{'m':[]}\n{'m':[{'key':4,'value':"
          "null}]}\n{'m':[{'key':5,'value':[]}]}\n",
          NULL);
    check(type, "{'m':[{'value':[]}]}", NULL, "has no key");
    check(type, "{'m':[null]}", NULL, "has no key");
    check(type, "{'m':[{'key':null}]}", NULL, "the key of a map is null");
}

TEST(a_string_holds_the_json_of_a_column_that_is_not_embedded) {
    check("j: extension<arrow.json, utf8>", "{'j':'[1, 2]'}\n{'j':[1, 2]}\n{'j':'word'}",
          "{'j':'[1, 2]'}\n{'j':'[1,2]'}\n{'j':'\\'word\\''}\n", NULL);
}

TEST(embedded_text_that_is_not_json_is_written_as_a_string) {
    nock_error err = {0};
    nock_batch *plain = batch_of("j: extension<arrow.json, utf8>",
                                 GROUP(GROUP(TEXT("[1,\n\"\x7F\"]")), GROUP(TEXT("1,\"k\":2")),
                                       GROUP(TEXT("")), GROUP(NONE)));
    nock_field field = *nock_schema_field(nock_batch_schema(plain), 0);
    field.metadata =
        (nock_metadata){&(nock_pair){nock_string("nock:embedded_json"), nock_string("true")}, 1};
    nock_schema *schema = nock_schema_of_fields(&field, 1, (nock_metadata){0}, &err);
    nock_batch *batch =
        nock_batch_create(schema, (const nock_array *[]){nock_batch_column(plain, 0)}, 4, &err);
    assert_ok(err);
    nock_schema_release(schema);
    nock_batch_release(plain);
    assert_printed(batch, (nock_text_options){.form = NOCK_JSON_LINES},
                   q("{'j':[1,'\\u007f']}\n{'j':'1,\\'k\\':2'}\n{'j':''}\n{'j':null}\n"));
}

TEST(a_chosen_type_takes_the_place_of_the_inferred_one) {
    nock_read_options options = {
        .types = (const nock_type_choice[]){
            {"a", "utf8"}, {"b", "decimal"}, {"m", "map<utf8, int8>"}, {0}}};
    assert_reads_with(
        options, q("{'a':1.10,'b':0.25,'m':{'k':1}}\n{'a':'x','b':3}"),
        "a: utf8, b: decimal128(38, 2), m: map<utf8, int8>",
        q("{'a':'1.10','b':0.25,'m':[{'key':'k','value':1}]}\n{'a':'x','b':3.00,'m':null}\n"));
    assert_reads_with(options, q("{'a':1,'m':null,'b':'19.99'}\n{'b':3}\n{'b':'-0.125'}"),
                      "a: utf8, m: map<utf8, int8>, b: decimal128(38, 3)",
                      q("{'a':'1','m':null,'b':19.990}\n{'a':null,'m':null,'b':3.000}\n{'a':null,'"
                        "m':null,'b':-0.125}\n"));
    assert_refused_with(options, q("{'a':1,'m':null,'b':'19.99'}\n{'b':'free'}"),
                        NOCK_VALUE_DOES_NOT_FIT,
                        "line 2, column b: cannot read \"free\" as a decimal");
}

static void assert_well_formed(const nock_array *array) {
    nock_error err = {0};
    nock_array copy = *array;
    for (int64_t i = 0; i < array->type->field_count; i++) assert_well_formed(array->children[i]);
    if (nock_check_shape(&copy, NULL, &err)) nock_check_values(array, NULL, &err);
    assert_ok(err);
}

static void assert_reads_back(const nock_batch *batch, const char *file_type, int threads) {
    nock_error err = {0};
    nock_bytes text = {0};
    const nock_schema *schema = nock_batch_schema(batch);
    nock_stream *stream = nock_stream_of(schema, &batch, 1, &err);
    nock_write(nock_sink_memory(&text), stream, &(nock_write_options){.file_type = file_type},
               &err);
    nock_stream_release(stream);
    nock_bytes rest = text;
    stream = nock_read(
        threads == 3 ? trickle(&rest) : source_of(text),
        &(nock_read_options){.file_type = file_type, .schema = schema, .threads = threads}, &err);
    int64_t row = 0;
    for (nock_batch *found; (found = nock_stream_next(stream, &err)); nock_batch_release(found)) {
        nock_batch *expected = nock_batch_slice(batch, row, nock_batch_length(found), &err);
        assert_well_formed(nock_batch_array(found));
        nock_array_expect(nock_batch_array(expected), nock_batch_array(found), &err);
        nock_batch_release(expected);
        row += nock_batch_length(found);
    }
    if (err.code) fail_msg("%s\n%s", err.message, nock_schema_text(schema, &(nock_error){0}));
    assert_int_equal(row, nock_batch_length(batch));
    nock_stream_release(stream);
    free_bytes(text);
}

TEST(random_tables_read_back_equal_under_their_schema) {
    for (uint64_t round = 1; round <= 600; round++) {
        uint64_t seed = round;
        nock_schema *schema =
            random_schema(&seed, 1 + (int64_t)round % 3, (int)(round % 4), RANDOM_ODD_NAMES);
        if (!nock_type_has(schema->type, NOCK_LAYOUT_DENSE_UNION) &&
            !nock_type_has(schema->type, NOCK_LAYOUT_SPARSE_UNION)) {
            nock_batch *batch = random_batch(schema, random_below(&seed, 150), round, 0);
            nock_text_block_size_for_tests = round % 2 ? 0 : 1 + random_below(&seed, 2000);
            assert_reads_back(batch, round % 5 < 2 ? "json" : "jsonl", 1 + (int)(round / 4 % 3));
            nock_text_block_size_for_tests = 0;
            nock_batch_release(batch);
        }
        nock_schema_release(schema);
    }
}

/* Returns the cells as JSON, or the error after the number of the cell. */
static char *cells_as(const char *type_text, const char *const *texts, int count) {
    nock_error err = {0}, other = {0};
    nock_json_cells cells = {0};
    for (int i = 0; i < count; i++)
        nock_json_cells_add(&cells, nock_string(texts[i] ? q(texts[i]) : NULL), &err);
    nock_type *type = nock_type_parse(type_text, &err);
    nock_limits limits = nock_limits_resolve(NULL);
    int64_t misfit;
    nock_array *array = nock_json_cells_finish(&cells, type, &limits, &misfit, &err);
    nock_vector text = {0};
    if (!array) nock_vector_print(&text, &other, "%d: %s", (int)misfit, err.message);
    for (int64_t i = 0; i < nock_array_length(array); i++) {
        char *value = nock_value_json(array, i, &other);
        nock_vector_print(&text, &other, "%s;", value);
        nock_free(value);
    }
    nock_array_release(array);
    nock_type_release(type);
    nock_json_cells_free(&cells);
    return nock_vector_take_text(&text, &other);
}

TEST(cells_are_values_on_their_own) {
    assert_text(cells_as("list<int8>", (const char *[]){" [1, 2] ", NULL, "null", "[]"}, 4),
                "[1,2];null;null;[];");
    assert_text(cells_as("list<int8>", NULL, 0), "");
    static const char *const cases[][3] = {
        {"[1", "2]", "1: a nested value is written as JSON, but at its byte 3 it ends early"},
        {"[1],[2]", "[]",
         "1: a nested value is written as JSON, but at its byte 4 more text follows"},
        {"['1", "']", "1: a nested value"},
        {"[]", "", "2: a nested value"},
        {"[]", "[300]", "2: 300 does not fit int8"},
        {"{}", "[]", "1: cannot read an object as list<int8>"}};
    for (int64_t i = 0; i < COUNT(cases); i++) {
        char *text = cells_as("list<int8>", (const char *[]){"[0]", cases[i][0], cases[i][1]}, 3);
        if (strstr(text, cases[i][2]) != text) fail_msg("%s", text);
        nock_free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_parsed_as_the_cast_parses_them),
        cmocka_unit_test(an_integer_counts_the_unit_of_a_timestamp_as_pandas_writes_it),
        cmocka_unit_test(a_key_that_the_schema_lacks_is_not_dropped),
        cmocka_unit_test(a_map_is_an_object_or_a_list_of_entries),
        cmocka_unit_test(a_string_holds_the_json_of_a_column_that_is_not_embedded),
        cmocka_unit_test(embedded_text_that_is_not_json_is_written_as_a_string),
        cmocka_unit_test(a_chosen_type_takes_the_place_of_the_inferred_one),
        cmocka_unit_test(random_tables_read_back_equal_under_their_schema),
        cmocka_unit_test(cells_are_values_on_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
