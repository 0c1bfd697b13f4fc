/* Help, mistakes, the manual page and completion. */
#include "cli/shell.h"

#define EACH_COMMAND "for c in $(nock --help | sed -n 's/^  \\([a-z]*\\) .*/\\1/p'); do "

TEST(every_command_has_help_with_examples_that_fits_80_columns) {
    assert_prints(EACH_COMMAND "nock $c --help; done > help; nock --help >> help;"
                               "grep -c ^Examples: help; awk 'length > 80' help",
                  "11\n");
    assert_prints("nock help diff > a; nock diff -h | cmp - a", "");
}

TEST(the_version_names_the_codecs_and_the_simd_tier) {
    assert_int_equal(run("NOCK_SIMD=portable nock --version"), 0);
    assert_has(ran.out, "nock " NOCK_VERSION "\ncodecs: none");
    assert_has(ran.out, "SIMD: portable");
}

TEST(a_slip_of_the_keys_gets_a_suggestion) {
    assert_says("nock haed a.arrow", 2, "did you mean 'head'?");
    assert_says("nock head --colunms=id a.arrow", 2, "did you mean --columns?");
    assert_says("nock head --to jsnl a.arrow", 2, "did you mean 'jsonl'?");
    assert_says("nock a.arrow", 2, "'nock head a.arrow'");
}

TEST(wrong_usage_says_what_is_wrong_and_exits_with_2) {
    assert_says("nock", 2, "Usage:");
    assert_says("nock head", 2, "takes FILE");
    assert_says("nock convert a.arrow", 2, "IN... OUT");
    assert_says("nock diff - -", 2, "only once");
    assert_says("nock head a.arrow -n", 2, "needs a value");
    assert_says("nock head -x a.arrow", 2, "unknown option -x");
    assert_says("nock head --simple=yes a.arrow", 2, "takes no value");
    assert_says("nock head -n -1 a.arrow", 2, "the least is 0");
    assert_says("nock head -n 99999999999999999999 a.arrow", 2, "whole number");
    assert_says("nock head --rows 5 a.arrow", 2, "START:STOP");
    assert_says("nock head --rows 5:2 a.arrow", 2, "after the stop");
    assert_says("nock head --type fare a.arrow", 2, "COLUMN=TYPE");
    assert_says("nock convert --compression lzma a.arrow b", 2, "zstd");
    assert_says("nock head --limit depth=8x a.arrow", 2, "not a size");
}

TEST(a_limit_can_be_lowered_and_raised) {
    assert_says("nock count --limit fields=2 a.arrow", 1, "--limit");
    assert_prints("nock count --limit Metadata-Bytes=1MiB --limit ' fields = 1k' a.arrow", "25\n");
}

TEST(the_manual_page_and_the_docs_have_every_command_and_option) {
    assert_prints(
        "sed 's/\\\\-/-/g' \"$SOURCES/nock.1\" > page;" EACH_COMMAND
        "for word in $c $(nock $c --help | sed -n 's/^  ... \\(--[a-z-]*\\) .*/\\1/p'); do "
        "grep -Lw -e $word page \"$SOURCES/../docs/command.md\" | sed \"s/$/ lacks $word/\";"
        "done; done",
        "");
}

TEST(bash_completes_commands_options_and_values) {
    if (run("command -v bash") != 0) skip();
    assert_prints("bash -c '. \"$SOURCES/completions/nock.bash\"; t() { COMP_WORDS=(nock \"$@\");"
                  "COMP_CWORD=$#; _nock nock \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\";"
                  "echo ${COMPREPLY[*]}; }; t co; t tail --fo; t convert --compression z; t cat a'",
                  "count convert\n--follow\nzstd\n\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(every_command_has_help_with_examples_that_fits_80_columns),
        in_folder(the_version_names_the_codecs_and_the_simd_tier),
        in_folder(a_slip_of_the_keys_gets_a_suggestion),
        in_folder(wrong_usage_says_what_is_wrong_and_exits_with_2),
        in_folder(a_limit_can_be_lowered_and_raised),
        in_folder(the_manual_page_and_the_docs_have_every_command_and_option),
        in_folder(bash_completes_commands_options_and_values),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
