/* JSON as a tree, and through it the scanner's grammar. */
#include "support/check.h"
#include "type/json_tree.h"

static nock_json *parsed(const char *text) {
    nock_error err = {0};
    nock_json *root = nock_json_parse(nock_string(text), &err);
    assert_ok(err);
    return root;
}

/* Releases the tree. */
static void assert_prints(nock_json *root, bool sorts_keys, const char *expected) {
    nock_error err = {0};
    char *text = nock_json_print(root, sorts_keys, &err);
    assert_ok(err);
    assert_string_equal(text, expected);
    nock_free(text);
    nock_json_release(root);
}

TEST(printing_is_compact_and_keeps_order_and_spelling) {
    const char *text =
        " {\"b\" :\t[1, -0.10, 1E+2, true,false ,null, {}, []],\r\n\"a\": {\"\": \"\"}} ";
    assert_prints(parsed(text), false,
                  "{\"b\":[1,-0.10,1E+2,true,false,null,{},[]],\"a\":{\"\":\"\"}}");
    assert_prints(parsed("{\"b\":1,\"a\":{\"z\":1,\"y\":2}}"), true,
                  "{\"a\":{\"y\":2,\"z\":1},\"b\":1}");
}

TEST(escapes_become_their_characters) {
    nock_json *root =
        parsed("[\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u0041\\u00e9\\u20AC\\ud83d\\ude00\\u0000.\"]");
    static const char expected[] = "\"\\/\b\f\n\r\tA\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\0.";
    assert_true(nock_bytes_equal(nock_json_bytes(nock_json_at(root, 0)),
                                 (nock_bytes){expected, sizeof expected - 1}));
    nock_json_release(root);
}

TEST(an_escape_is_found_at_every_position_of_a_long_string) {
    for (int before = 0; before < 70; before++) {
        char text[200];
        (void)snprintf(text, sizeof text, "[\"%*s\\\"%*s\"]", before, "", 70 - before, "");
        assert_prints(parsed(text), false, text);
    }
}

TEST(a_fault_is_named_with_its_place) {
    static const char *const cases[][2] = {{"", "ends early"},
                                           {"[1", "ends early"},
                                           {"[\"a", "ends early"},
                                           {"3", "expected '{' or '['"},
                                           {"[] []", "more text follows"},
                                           {"[1 2]", "at byte 3, expected ',' or ']'"},
                                           {"[1,]", "no comma may stand before ']'"},
                                           {"[,1]", "expected a value"},
                                           {"{\"a\":1,}", "no comma may stand before '}'"},
                                           {"{\"a\" 1}", "expected ':'"},
                                           {"{a:1}", "key in double quotes"},
                                           {"{'a':1}", "not single ones"},
                                           {"[None]", "lower case"},
                                           {"[NaN]", "expected a value"},
                                           {"[01]", "leading zeros"},
                                           {"[1.]", "digit after '.'"},
                                           {"[.5]", "expected a value"},
                                           {"[+1]", "expected a value"},
                                           {"[-]", "expected a value"},
                                           {"[1e+]", "exponent"},
                                           {"[9223372036854775808]", "too large"},
                                           {"[1e999]", "too large"},
                                           {"[\"\\x41\"]", "no such escape"},
                                           {"[\"\\u12g4\"]", "four hexadecimal digits"},
                                           {"[\"\\ud83d\"]", "surrogate"},
                                           {"[\"\\ude00\\ud83d\"]", "surrogate"},
                                           {"[\"a\tb\"]", "control character"},
                                           {"[\"a\nb\"]", "line ends inside a string"},
                                           {"[\"\xff\"]", "not UTF-8"},
                                           {"{\"a\":1,\"\\u0061\":2}", "repeated"},
                                           {"{\"a\\u0000\":1}", "NUL"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_error err = {0};
        assert_null(nock_json_try_parse(nock_string(cases[i][0]), &err));
        assert_ok(err);
        assert_null(nock_json_parse(nock_string(cases[i][0]), &err));
        assert_error(err, NOCK_INVALID, cases[i][1]);
    }
}

TEST(equality_ignores_order_and_spelling_but_not_kind) {
    static const struct {
        const char *a, *b;
        bool equal;
    } cases[] = {{"{\"a\":1,\"b\":[2]}", "{\"b\":[2],\"a\":1}", true},
                 {"[1.50,\"\\u0041\"]", "[15e-1,\"A\"]", true},
                 {"[1]", "[1.0]", false},
                 {"[1,2]", "[2,1]", false},
                 {"[true]", "[false]", false},
                 {"{\"a\":1}", "{\"b\":1}", false},
                 {"{\"a\":1}", "{\"a\":1,\"b\":1}", false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_json *a = parsed(cases[i].a), *b = parsed(cases[i].b);
        assert_int_equal(nock_json_equal(a, b), cases[i].equal);
        assert_int_equal(nock_json_equal(b, a), cases[i].equal);
        nock_json_release(a);
        nock_json_release(b);
    }
}

static void change_a_wide_object(void *context, nock_error *err) {
    (void)context;
    nock_json *root = nock_json_parse(nock_string("{\"list\":[1,2,3],\"gone\":{}}"), err);
    char name[40];
    for (int i = 0; i < 40; i++) {
        (void)snprintf(name, sizeof name, "a name that is long: %d", i);
        nock_json_set(root, name, nock_json_new_integer(i, err), err);
    }
    nock_json *copy = nock_json_copy(root, err);
    for (nock_json_member member = {0}; nock_json_next(copy, &member);)
        if (!nock_json_length(member.value) && nock_json_integer(member.value) != 39)
            nock_json_remove(copy, member.name);
    nock_json_remove_at(nock_json_get(copy, "list"), 0);
    nock_json_replace_at(nock_json_get(copy, "list"), 1, nock_json_new_string("x", err));
    nock_json_set_text(copy, "gone", NULL, err);
    nock_json_set_text(copy, name, "y", err);
    char *text = nock_json_print(copy, false, err);
    if (text) {
        assert_string_equal(text,
                            "{\"list\":[2,\"x\"],\"a name that is long: 39\":\"y\",\"gone\":null}");
        assert_int_equal(nock_json_member_count(root), 42);
        assert_int_equal(nock_json_length(nock_json_get(root, "list")), 3);
    }
    nock_free(text);
    nock_json_release(copy);
    nock_json_release(root);
}

TEST(changes_keep_order_spare_the_original_and_survive_failing_allocations) {
    fail_each_allocation(change_a_wide_object, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printing_is_compact_and_keeps_order_and_spelling),
        cmocka_unit_test(escapes_become_their_characters),
        cmocka_unit_test(an_escape_is_found_at_every_position_of_a_long_string),
        cmocka_unit_test(a_fault_is_named_with_its_place),
        cmocka_unit_test(equality_ignores_order_and_spelling_but_not_kind),
        cmocka_unit_test(changes_keep_order_spare_the_original_and_survive_failing_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
