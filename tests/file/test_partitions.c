/* Folder names of the form key=value as columns. */
#include "support/check.h"

static nock_error err;

/* Reads one row of CSV for each path, with x counting from 0, and gives the rows as JSON Lines. */
static nock_bytes read_paths(const char *const *paths, nock_read_options options, nock_error *e) {
    static const char *const files[] = {"x\n0\n", "x\n1\n", "x\n2\n"};
    nock_source sources[3];
    int64_t count = 0;
    for (; paths[count]; count++) {
        sources[count] = nock_source_memory(files[count], 4);
        sources[count].partition = paths[count];
    }
    options.file_type = "csv";
    nock_stream *rows = nock_read_all(sources, count, &options, NULL, e);
    nock_bytes text = {0};
    nock_write(nock_sink_memory(&text), rows, &(nock_write_options){.file_type = "jsonl"}, e);
    nock_stream_release(rows);
    return text;
}

#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `expected` has single quotes for double ones, and spaces for line ends. */
static void assert_rows(const char *const *paths, nock_read_options options, const char *expected) {
    nock_bytes text = read_paths(paths, options, &err);
    assert_ok(err);
    char plain[300] = "";
    for (int64_t i = 0; i < text.size && i < 299; i++)
        plain[i] = (char)(text.data[i] == '"' ? '\'' : text.data[i] == '\n' ? ' ' : text.data[i]);
    assert_string_equal(plain, expected);
    nock_free((void *)text.data);
}

static const nock_read_options all;

TEST(a_key_gets_a_type_that_changes_no_value) {
    assert_rows(
        PATHS("a=1/b=01/c=2024-01-31/d=true/e=1.5/f", "a=-2/b=2/c=2024-02-01/d=false/e=2.0/f"), all,
        "{'x':0,'a':1,'b':'01','c':'2024-01-31','d':true,'e':1.5} "
        "{'x':1,'a':-2,'b':'2','c':'2024-02-01','d':false,'e':2.0} ");
}

TEST(escapes_are_decoded_and_a_missing_value_is_null) {
    assert_rows(PATHS("a%3Db=x%2Fy%2/f", "a%3Db=__HIVE_DEFAULT_PARTITION__/f", "f"), all,
                "{'x':0,'a=b':'x/y%2'} {'x':1,'a=b':null} {'x':2,'a=b':null} ");
    assert_null(read_paths(PATHS("a=%FF/f"), all, &err).data);
    assert_error(err, NOCK_INVALID, "a=%FF/f");
}

TEST(other_names_and_a_files_own_columns_are_left_alone) {
    assert_rows(PATHS("=1/YQ==/YWI=/x=7/a=1.csv"), all, "{'x':0} ");
}

TEST(the_columns_can_be_chosen_cast_and_tested) {
    const char *const *paths = PATHS("m=01/on=true/f", "m=02/on=false/f", "on=true/f");
    assert_rows(paths, (nock_read_options){.columns = PATHS("m", "x"), .where = "on = true"},
                "{'m':'01','x':0} {'m':null,'x':2} ");
    assert_rows(paths, (nock_read_options){.columns = PATHS("on"), .where = "m is null or x = 1"},
                "{'on':false} {'on':true} ");
    const nock_type_choice types[] = {{"m", "int8"}, {0}};
    assert_rows(paths, (nock_read_options){.types = types, .where = "m >= 2"},
                "{'x':1,'m':2,'on':false} ");
}

static void read_some(void *context, nock_error *e) {
    nock_read_options options = {.where = context};
    nock_free((void *)read_paths(PATHS("a=1/b=x/f", "a=2/b=y/f"), options, e).data);
}

TEST(a_failed_allocation_leaks_nothing) { fail_each_allocation(read_some, "a = 2"); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_gets_a_type_that_changes_no_value),
        cmocka_unit_test(escapes_are_decoded_and_a_missing_value_is_null),
        cmocka_unit_test(other_names_and_a_files_own_columns_are_left_alone),
        cmocka_unit_test(the_columns_can_be_chosen_cast_and_tested),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
