/* Rows as records. */
#include "support/random.h"
#include "support/samples.h"

static nock_text_options records(int width) {
    return (nock_text_options){.form = NOCK_RECORD, .width = width};
}

static nock_batch *sample(void) {
    return batch_of("id: int8, a_rather_long_name: utf8, l: list<utf8>",
                    GROUP(GROUP(INT(1), TEXT("one two three four five\x1b\n"), GROUP(TEXT("東京"))),
                          GROUP(NONE, TEXT("null"), GROUP(TEXT("東京東京東京東京")))));
}

TEST(long_names_and_values_wrap_and_control_characters_are_escaped) {
    assert_printed(sample(), records(30),
                   "─────────────┬─ record 1 ─────\n"
                   "id           │ 1\n"
                   "a_rather_    │ one two three \n"
                   "long_name    │ four five\\x1b\\n\n"
                   "l            │ [\"東京\"]\n"
                   "─────────────┼─ record 2 ─────\n"
                   "id           │ null\n"
                   "a_rather_    │ \"null\"\n"
                   "long_name    │\n"
                   "l            │ [\"東京東京東京\n"
                   "             │ 東京\"]\n"
                   "2 rows, 3 columns\n");
}

/* Checks the width of each line, and joins what stands to the right of the names. */
static void join_values(char *text, int width) {
    char *to = text;
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        const char *value = strstr(line, " │ ");
        if (end[1]) assert_true(nock_text_width(nock_string(line)) <= width);
        if (!value) continue;
        value += strlen(" │ ");
        memmove(to, value, (size_t)(end - value));
        to += end - value;
    }
    *to = '\0';
}

TEST(a_value_of_any_length_comes_out_whole) {
    static const char *const pieces[] = {"word ", "東京", "\u0301"};
    static char value[60001];
    for (int64_t i = 0; i < COUNT(pieces); i++) {
        for (size_t at = 0, size = strlen(pieces[i]); at + 1 < sizeof value; at += size)
            memcpy(value + at, pieces[i], size);
        nock_batch *batch = batch_of("t: utf8", GROUP(GROUP(TEXT(value))));
        char *text = printed(batch, records(41));
        join_values(text, 41);
        assert_int_equal(strcmp(text, value), 0);
        free(text);
        nock_batch_release(batch);
    }
}

TEST(random_tables_fit_any_width_and_lose_nothing) {
    for (uint64_t i = 1, seed = 1; i <= 100; i++) {
        nock_schema *schema = random_schema(&seed, 3, 3, RANDOM_ODD_NAMES);
        nock_batch *batch = random_batch(schema, 4, i, i);
        int width = 20 + (int)i;
        char *narrow = printed(batch, records(width)), *wide = printed(batch, records(4000));
        join_values(narrow, width);
        join_values(wide, 4000);
        assert_string_equal(narrow, wide);
        free(narrow);
        free(wide);
        nock_batch_release(batch);
        nock_schema_release(schema);
    }
}

static void print(void *batch, nock_error *err) {
    nock_bytes bytes = {0};
    nock_text_options options = records(30);
    nock_printer *printer =
        nock_printer_open(nock_sink_memory(&bytes), nock_batch_schema(batch), &options, err);
    nock_printer_write(printer, batch, err);
    nock_printer_finish(printer, err);
    nock_free((void *)bytes.data);
}

TEST(printing_survives_any_failed_allocation) {
    nock_batch *batch = sample();
    fail_each_allocation(print, batch);
    nock_batch_release(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_names_and_values_wrap_and_control_characters_are_escaped),
        cmocka_unit_test(a_value_of_any_length_comes_out_whole),
        cmocka_unit_test(random_tables_fit_any_width_and_lose_nothing),
        cmocka_unit_test(printing_survives_any_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
