#include "support/random.h"

#include "type/type.h"

static nock_error err;
static int released;

static void count_release(struct ArrowSchema *schema) {
    released++;
    schema->release = NULL;
}

static struct ArrowSchema foreign(const char *format) {
    return (struct ArrowSchema){.format = format, .release = count_release};
}

TEST(format_strings_go_both_ways) {
    static const char *const forms[][2] = {
        {"null", "n"},
        {"uint64", "L"},
        {"utf8_view", "vu"},
        {"decimal128(19, -2)", "d:19,-2"},
        {"decimal32(5, 1)", "d:5,1,32"},
        {"decimal256(70, 0)", "d:70,0,256"},
        {"fixed_size_binary(42)", "w:42"},
        {"date64", "tdm"},
        {"time32[ms]", "ttm"},
        {"time64[ns]", "ttn"},
        {"timestamp[s]", "tss:"},
        {"timestamp[us, +05:30]", "tsu:+05:30"},
        {"duration[us]", "tDu"},
        {"interval_day_time", "tiD"},
        {"large_list_view<int8>", "+vL"},
        {"fixed_size_list<int8, 123>", "+w:123"},
        {"map<utf8, int8>", "+m"},
        {"sparse_union<>", "+us:"},
        {"dense_union<a: int8 = 4, b: bool = 127>", "+ud:4,127"},
        {"run_end_encoded<int16, utf8>", "+r"},
    };
    for (int64_t i = 0; i < NOCK_COUNT(forms); i++) {
        nock_type *type = nock_type_parse(forms[i][0], &err);
        char *format = nock_type_c_format(type, &err);
        nock_type *back = nock_type_from_c_format(forms[i][1], nock_type_field(type, 0),
                                                  nock_type_field_count(type), &err);
        assert_ok(err);
        assert_string_equal(format, forms[i][1]);
        assert_true(nock_type_equal(type, back));
        nock_free(format);
        nock_type_release(type);
        nock_type_release(back);
    }
}

TEST(bad_format_strings_are_refused) {
    static const char *const bad[] = {"ii",           "d:5",  "d:5,1,16", "d:5,1,32,1", "d:99,0",
                                      "w:",           "w:-1", "tt",       "tsu",        "ttsx",
                                      "w:4294967297", "+l",   "+ud:1",    "w:1,"};
    for (int64_t i = 0; i < NOCK_COUNT(bad); i++) {
        assert_null(nock_type_from_c_format(bad[i], NULL, 0, &err));
        assert_error(err, NOCK_INVALID, "");
    }
    assert_null(nock_type_from_c_format("", NULL, 0, &err));
    assert_error(err, NOCK_UNSUPPORTED, "unknown format string \"\"");
}

static void assert_same_field(const nock_field *a, const nock_field *b) {
    assert_string_equal(a->name, b->name);
    assert_int_equal(a->not_null, b->not_null);
    assert_true(nock_metadata_equal(a->metadata, b->metadata) && nock_type_equal(a->type, b->type));
    const nock_type *x = a->type->values ? a->type->values : a->type;
    const nock_type *y = b->type->values ? b->type->values : b->type;
    for (int64_t i = 0; i < x->field_count; i++) assert_same_field(&x->fields[i], &y->fields[i]);
}

static void export_and_import(void *schema, nock_error *error) {
    struct ArrowSchema c;
    nock_schema_export(schema, &c, error);
    nock_schema_release(nock_schema_import(&c, error));
}

TEST(random_schemas_come_back_with_names_flags_and_metadata) {
    for (uint64_t seed = 0, round = 0; round < 500; round++) {
        struct ArrowSchema c;
        nock_schema *schema = random_schema(&seed, 3, 3, RANDOM_ODD_NAMES);
        nock_schema_export(schema, &c, &err);
        nock_schema *back = nock_schema_import(&c, &err);
        nock_field_export(nock_schema_field(schema, 0), &c, &err);
        nock_schema *column = nock_field_import(&c, &err);
        nock_type_export(nock_schema_field(schema, 1)->type, &c, &err);
        nock_type *type = nock_type_import(&c, &err);
        assert_ok(err);
        assert_true(c.release == NULL && nock_metadata_equal(schema->metadata, back->metadata));
        for (int64_t i = 0; i < 3; i++)
            assert_same_field(nock_schema_field(schema, i), nock_schema_field(back, i));
        assert_same_field(nock_schema_field(schema, 0), nock_schema_field(column, 0));
        assert_true(nock_type_equal(nock_schema_field(schema, 1)->type, type));
        if (round % 25 == 0) fail_each_allocation(export_and_import, schema);
        nock_type_release(type);
        nock_schema_release(column);
        nock_schema_release(back);
        nock_schema_release(schema);
    }
}

TEST(a_moved_child_outlives_its_parent_and_the_schema) {
    struct ArrowSchema c;
    nock_schema *schema = nock_schema_parse("a: int8, b: list<timestamp[s, UTC]> not null", &err);
    assert_true(nock_schema_export(schema, &c, &err));
    nock_schema_release(schema);
    struct ArrowSchema child = *c.children[1];
    c.children[1]->release = NULL;
    c.release(&c);
    assert_string_equal(child.name, "b");
    assert_int_equal(child.flags, 0);
    assert_null(child.metadata);
    assert_string_equal(child.children[0]->format, "tss:UTC");
    child.release(&child);
    assert_null(child.release);
}

TEST(a_name_that_holds_nul_is_not_cut_short) {
    struct ArrowSchema c;
    nock_schema *schema = nock_schema_parse("'a\\x00b': int8", &err);
    assert_false(nock_schema_export(schema, &c, &err));
    assert_error(err, NOCK_UNSUPPORTED, "NUL");
    assert_null(c.release);
    nock_schema_release(schema);
}

static void assert_refused(struct ArrowSchema in, nock_code code, const char *message) {
    released = 0;
    assert_null(nock_schema_import(&in, &err));
    assert_error(err, code, message);
    assert_int_equal(released, 1);
}

TEST(import_releases_once_when_it_fails) {
    struct ArrowSchema child = foreign("?"), *children[] = {&child, &child}, root = foreign("+s");
    root.children = children;
    root.n_children = 1;
    assert_refused(root, NOCK_UNSUPPORTED, "column \"\": unknown format string \"?\"");
    child = foreign("i");
    child.name = "a";
    child.metadata = "\x01\0\0\0\xFF\xFF\xFF\xFF";
    assert_refused(root, NOCK_INVALID, "column a: metadata has a negative length");
    assert_refused(foreign("i"), NOCK_INVALID, "is a struct, not int32");
    assert_refused(foreign(NULL), NOCK_INVALID, "format string is missing");
    child = root;
    assert_refused(root, NOCK_LIMIT, "levels deep");
    child = foreign("i");
    child.dictionary = &child;
    assert_refused(root, NOCK_LIMIT, "levels deep");
    child.release = NULL;
    assert_refused(root, NOCK_MISUSE, "released");
    root.n_children = INT64_MAX;
    assert_refused(root, NOCK_LIMIT, "fields");
    nock_fail(&err, NOCK_IO, "earlier");
    assert_refused(foreign("+s"), NOCK_IO, "earlier");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_strings_go_both_ways),
        cmocka_unit_test(bad_format_strings_are_refused),
        cmocka_unit_test(random_schemas_come_back_with_names_flags_and_metadata),
        cmocka_unit_test(a_moved_child_outlives_its_parent_and_the_schema),
        cmocka_unit_test(a_name_that_holds_nul_is_not_cut_short),
        cmocka_unit_test(import_releases_once_when_it_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
