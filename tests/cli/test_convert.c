/* The commands that write files. */
#include "cli/shell.h"

#include <sys/stat.h>

#define UNTOUCHED "a.arrow\na.arrows\n"

TEST(the_name_of_the_output_chooses_its_form) {
    assert_prints("for f in b.arrow b.arrows b.JSONL b.csv; do nock convert -c id a.arrow $f; done;"
                  "head -c 6 b.arrow; head -qn1 b.JSONL b.csv;"
                  "nock info b.arrows | grep -o 'stream,'; nock convert a.arrow - | nock info - | "
                  "grep -o 'stream,'",
                  "ARROW1{\"id\":0}\nid\r\nstream,\nstream,\n");
    assert_says("nock convert a.arrow b.avro", 2, "does not write .avro");
    assert_says("nock convert a.arrow b.xlsx", 2, "--to");
    assert_says("nock convert --compression lz4 a.arrow c.csv", 2, "compression is for Arrow");
}

TEST(convert_keeps_metadata_and_takes_the_writers_options) {
    assert_prints(
        "nock convert --metadata k=v=w --keep-batches a.arrow b; nock schema b | tail -n 6;"
        "nock validate b; nock convert --batch-rows 4 a.arrow - | nock validate -",
        "schema metadata\n  origin = test\\x1b\n  k = v=w\n\nfooter metadata\n"
        "  origin = test\\x1b\nb: ok, 25 rows in 3 batches\n"
        "standard input: ok, 25 rows in 7 batches\n");
    run("nock convert --prune --rows :1 a.arrow - | nock info --json --batches -");
    assert_has(ran.out, "\"id\":0,\"rows\":1,");
    if (!nock_compression_available(NOCK_ZSTD)) return;
    run("nock convert --compression ZSTD:3 a.arrow c; nock diff a.arrow c && nock info --json c");
    assert_has(ran.out, "\"compression\":\"zstd\"");
}

TEST(a_batch_keeps_its_own_metadata) {
    nock_error err = {0};
    nock_stream *stream = nock_open("a.arrow", NULL, &err);
    nock_batch *plain = nock_stream_next(stream, &err);
    nock_pair pair = {nock_string("shard"), nock_string("7")};
    nock_batch *marked = nock_batch_with_metadata(plain, (nock_metadata){&pair, 1}, &err);
    nock_writer *writer = nock_create("b", nock_stream_schema(stream), NULL, &err);
    nock_writer_write(writer, marked, &err);
    assert_true(nock_writer_finish(writer, &err));
    assert_int_equal(run("nock convert a.arrow b c"), 0);

    nock_reader *reader = nock_reader_open(nock_source_path("c"), NULL, &err);
    nock_batch *second = nock_reader_batch(reader, 1, &err);
    assert_true(nock_batch_equal(second, plain));
    assert_string_equal(nock_metadata_get(nock_batch_metadata(second), "shard").data, "7");
    nock_batch_release(second);
    nock_reader_release(reader);
    nock_batch_release(marked);
    nock_batch_release(plain);
    nock_stream_release(stream);
}

TEST(many_inputs_are_joined_with_few_descriptors) {
    assert_prints("ulimit -n 32; nock convert $(yes a.arrow | head -n 2000) b; nock count b",
                  "50000\n");
}

TEST(inputs_of_different_schemas_are_refused_by_column) {
    assert_says("nock convert --type fare=float64 a.arrow b; nock convert a.arrow b c", 1, "fare");
    assert_has(ran.err, "b has another schema than a.arrow");
    assert_prints("rm b; ls -A | grep -v '^.err'", UNTOUCHED);
}

TEST(an_existing_output_needs_force_unless_it_is_the_sole_input_or_no_regular_file) {
    assert_says("cp a.arrows b; nock convert --rows :3 a.arrow b", 2, "--force");
    assert_prints("cmp a.arrows b; nock convert --force --rows :3 a.arrow b; nock count b", "3\n");
    assert_says("nock convert b a.arrow b", 2, "--force");
    assert_prints("nock convert --force b a.arrow ./b; nock convert b ./b; nock count b", "28\n");
    assert_says("ln -s b link; nock convert --rows :1 b link", 2, "--force");
    assert_says("nock convert --rows :1 link b", 2, "--force");
    assert_says("ln b twin; nock convert --rows :1 b twin", 2, "--force");
    assert_says("nock convert --rows :1 - b < b", 2, "--force");
    assert_prints("nock convert b /dev/null; nock convert b /dev/stdout > c; nock count c", "28\n");
    assert_says("nock convert b - >> b", 2, "also an input");
}

TEST(in_place_the_framing_and_codec_stay_unless_options_change_them) {
    if (!nock_compression_available(NOCK_LZ4)) skip();
#define LAYOUT                                                                                     \
    "; nock info --json b.arrow | grep -o '\"\\(framing\\|compression\\)\":\"[a-z4]*' | cut "      \
    "-d'\"' -f4 | xargs"
    assert_prints("nock convert --framing stream --compression lz4 a.arrow b.arrow;"
                  "nock convert --metadata k=v b.arrow b.arrow" LAYOUT,
                  "stream lz4\n");
    assert_prints("nock convert --compression none b.arrow b.arrow" LAYOUT, "stream none\n");
    assert_prints("nock convert --framing file b.arrow b.arrow" LAYOUT, "file none\n");
    assert_prints("cp a.arrow c.csv; nock convert c.csv c.csv; nock count c.csv", "25\n");
}

TEST(a_join_reports_the_metadata_that_it_leaves_out_and_refuses_a_change_of_meaning) {
    assert_says("nock convert --metadata origin=x a.arrows b; nock convert a.arrows b c", 0,
                "key origin");
    assert_prints("nock schema c | grep -c origin; true", "0\n");
    assert_says("nock convert --metadata 'huggingface={\"info\":{\"features\":1}}' a.arrows d;"
                "nock convert --metadata 'huggingface={\"info\":{\"features\":2}}' a.arrows e;"
                "nock convert d e f",
                1, "--drop-metadata");
    assert_has(ran.err, "huggingface");
    assert_says("nock cat d e", 1, "--drop-metadata");
    assert_prints("nock cat --drop-metadata huggingface d e b | wc -l", "75\n");
    assert_prints("nock convert --drop-metadata huggingface d e f; nock count f", "50\n");
}

TEST(named_pipes_are_opened_in_their_turn) {
    write_trips("big.arrows", 30000);
    assert_prints(
        "mkfifo p q; (cat big.arrows > p; cat a.arrows > q) & nock convert p q b; nock count b",
        "30025\n");
}

TEST(binary_is_not_written_to_a_terminal) {
    assert_int_equal(run_on_terminal("nock convert a.arrow -", 80), 2);
    assert_has(ran.err, "terminal");
    assert_string_equal(ran.out, "");
    assert_int_equal(run_on_terminal("nock convert a.arrow /dev/null", 80), 0);
}

TEST(append_starts_a_file_adds_to_it_and_refuses_before_changing_it) {
    assert_prints("nock convert --append a.arrow b; nock convert --append a.arrows b; nock count b",
                  "50\n");
    assert_says("cp b before; nock convert -c id a.arrow c; nock convert --append a.arrow c b", 1,
                "schema");
    assert_says("nock convert --append b b", 2, "itself");
    assert_prints("cmp b before", "");
}

TEST(append_cuts_only_the_torn_tail_of_a_recording_and_reports_it) {
    assert_says("head -c -40 a.arrows > b; nock convert --append a.arrow b", 1, "nock recover");
    nock_error err = {0};
    nock_stream *trips = nock_open("a.arrows", NULL, &err);
    nock_write_options options = {.record = true, .batch_rows = 10};
    nock_writer *writer = nock_create("c.arrows", nock_stream_schema(trips), &options, &err);
    nock_writer_drain(writer, trips, &err);
    assert_true(nock_writer_flush(writer, &err));
    nock_writer_release(writer);
    nock_stream_release(trips);
    assert_says("head -c -20 c.arrows > b; nock convert --append a.arrow b", 0, "torn");
    assert_prints("nock count b", "50\n");
}

TEST(recover_says_what_it_saved_and_never_changes_its_input) {
    assert_int_equal(run("head -c -40 a.arrows > cut; cp cut before; nock recover cut b"), 0);
    assert_has(ran.out, "saved 20 rows in 2 batches;");
    assert_prints("nock diff --rows :20 a.arrow b; nock count b", "20\n");
    assert_says("nock recover cut b", 2, "--force");
    assert_says("nock recover --force cut cut", 2, "never changes");
    assert_prints("cmp cut before", "");
}

TEST(a_full_disk_is_an_error_and_leaves_nothing) {
    assert_says("nock cat a.arrow > /dev/full", 1, "No space");
    assert_says("nock schema a.arrow > /dev/full", 1, "No space");
    assert_says("ulimit -f 1; nock convert a.arrow a.arrow b", 1, "too large");
    assert_prints("ls -A | grep -v '^.err'", UNTOUCHED);
}

TEST(a_closed_pipe_ends_the_command_quietly) {
    write_trips("big.arrow", 30000);
    assert_prints("(nock cat big.arrow || echo failed >&2) | head -c 1", "{");
    assert_prints("(nock info --batches big.arrow || echo failed >&2) | head -c 1", "m");
}

/* Returns when the command has written the rows of a.arrows and waits for those of `pipe`. */
static pid_t start_stalled(const char *command, int *pipe, int *output) {
    assert_true(mkfifo("pipe", 0600) == 0 || access("pipe", F_OK) == 0);
    pid_t child = start_piped(command, output);
    *pipe = open("pipe", O_WRONLY | O_CLOEXEC);
    return child;
}

TEST(a_file_that_is_converted_in_place_is_locked_before_it_is_read) {
    int pipe, output;
    pid_t child = start_stalled("exec nock convert --force a.arrows pipe a.arrows", &pipe, &output);
    assert_says("nock convert --append a.arrow a.arrows", 1, "another writer");
    assert_says("nock convert a.arrows a.arrows", 1, "another writer");
    assert_prints("cat a.arrow > pipe", "");
    close(pipe);
    assert_int_equal(finish(child, output), 0);
    assert_prints("nock count a.arrows", "50\n");
}

TEST(an_output_that_appears_meanwhile_is_not_replaced) {
    int pipe, output;
    pid_t child = start_stalled("exec nock convert a.arrows pipe b", &pipe, &output);
    assert_prints("echo precious > b; cat a.arrows > pipe", "");
    close(pipe);
    assert_int_equal(finish(child, output), 2);
    assert_prints("cat b", "precious\n");
}

TEST(a_signal_leaves_no_temporary_file_and_no_appended_row) {
    static const char *const commands[] = {
        "exec nock convert a.arrows pipe b.arrow", "exec nock convert a.arrows pipe b.csv",
        "exec nock convert --append --batch-rows 1 big pipe a.arrow"};
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    write_trips("big", 5000);
    run("cp a.arrow before");
    for (int i = 0; i < 3; i++) {
        int pipe, output;
        pid_t child = start_stalled(commands[i], &pipe, &output);
        kill(child, signals[i]);
        assert_int_equal(finish(child, output), 128 + signals[i]);
        close(pipe);
    }
    assert_prints("nock diff a.arrow before; rm pipe big before; ls -A | grep -v '^.err'",
                  UNTOUCHED);
}

TEST(an_input_that_shrinks_under_the_command_is_an_error_and_no_crash) {
    write_trips("big.arrow", 30000);
    int output;
    char first;
    pid_t child = start_piped("exec nock cat --threads 1 big.arrow", &output);
    assert_int_equal(read(output, &first, 1), 1); /* now it waits for room in the pipe */
    assert_int_equal(truncate("big.arrow", 0), 0);
    while (read(output, ran.out, sizeof ran.out) > 0) continue;
    assert_int_equal(finish(child, output), 1);
    assert_has(ran.err, "shrank");
}

TEST(text_of_many_blocks_reaches_a_file_as_it_does_a_pipe) {
    assert_prints(
        "seq 150000 | nock convert --from csv --no-header=in - b; nock cat b | cat > piped; "
        "for n in 1 2; do nock convert --threads $n b $n.jsonl; cmp piped $n.jsonl; "
        "nock cat --threads $n b > c; cmp piped c; done; tail -n 1 c | tr -dc 0-9 | tail -c 6",
        "150000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(the_name_of_the_output_chooses_its_form),
        in_folder(convert_keeps_metadata_and_takes_the_writers_options),
        in_folder(a_batch_keeps_its_own_metadata),
        in_folder(many_inputs_are_joined_with_few_descriptors),
        in_folder(inputs_of_different_schemas_are_refused_by_column),
        in_folder(an_existing_output_needs_force_unless_it_is_the_sole_input_or_no_regular_file),
        in_folder(in_place_the_framing_and_codec_stay_unless_options_change_them),
        in_folder(a_join_reports_the_metadata_that_it_leaves_out_and_refuses_a_change_of_meaning),
        in_folder(named_pipes_are_opened_in_their_turn),
        in_folder(binary_is_not_written_to_a_terminal),
        in_folder(append_starts_a_file_adds_to_it_and_refuses_before_changing_it),
        in_folder(append_cuts_only_the_torn_tail_of_a_recording_and_reports_it),
        in_folder(recover_says_what_it_saved_and_never_changes_its_input),
        in_folder(a_full_disk_is_an_error_and_leaves_nothing),
        in_folder(a_closed_pipe_ends_the_command_quietly),
        in_folder(a_file_that_is_converted_in_place_is_locked_before_it_is_read),
        in_folder(an_output_that_appears_meanwhile_is_not_replaced),
        in_folder(a_signal_leaves_no_temporary_file_and_no_appended_row),
        in_folder(an_input_that_shrinks_under_the_command_is_an_error_and_no_crash),
        in_folder(text_of_many_blocks_reaches_a_file_as_it_does_a_pipe),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
