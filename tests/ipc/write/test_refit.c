/* Files whose dictionaries merge only with wider indices, or in another order than they come. */
#include "support/columns.h"
#include "support/trips.h"

#define PLAIN "x: dictionary<int8, int32>"
#define ORDERED "x: dictionary<int8, int32, ordered>"

static nock_error err;

/* The rows from `first` on, each of which is its own number and has an entry of its own. */
static void write_numbers(nock_writer *writer, const char *text, int first, int count,
                          nock_error *problem) {
    nock_schema *schema = nock_schema_parse(text, problem);
    nock_builder *builder =
        schema ? nock_builder_create(nock_schema_field(schema, 0)->type, problem) : NULL;
    for (int i = 0; i < count; i++) nock_append_cell(builder, INT(first + i), problem);
    const nock_array *column = nock_builder_finish(builder, problem);
    nock_batch *batch = nock_batch_create(schema, &column, count, problem);
    nock_writer_write(writer, batch, problem);
    nock_batch_release(batch);
    nock_array_release(column);
    nock_builder_release(builder);
    nock_schema_release(schema);
}

static nock_writer *open_writer(nock_sink sink, const char *text, nock_write_options options,
                                nock_error *problem) {
    nock_schema *schema = nock_schema_parse(text, problem);
    options.framing = NOCK_FRAMING_FILE;
    nock_writer *writer = nock_writer_open(sink, schema, &options, problem);
    nock_schema_release(schema);
    return writer;
}

/* Writes the rows from `first` up to `stop`, ten at a time. */
static bool put(nock_sink sink, int first, int stop, nock_write_options options,
                nock_error *problem) {
    nock_writer *writer = open_writer(sink, PLAIN, options, problem);
    for (; first < stop; first += 10) write_numbers(writer, PLAIN, first, 10, problem);
    return nock_writer_finish(writer, problem);
}

static void assert_counts_up_to(nock_source source, int stop, const char *type) {
    nock_stream *stream = nock_read(source, NULL, &err);
    char *text = nock_schema_text(nock_stream_schema(stream), &err);
    assert_ok(err);
    assert_string_equal(text, type);
    int64_t row = 0, value = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch))
        for (int64_t i = 0; i < nock_batch_length(batch); i++) {
            nock_get_int64(nock_batch_column(batch, 0), i, &value, &err);
            assert_int_equal(value, row++);
        }
    assert_ok(err);
    assert_int_equal(row, stop);
    nock_free(text);
    nock_stream_release(stream);
}

TEST(a_file_gets_the_indices_that_all_its_entries_need) {
    for (int mode = 0; mode < 16; mode++) {
        nock_write_options options = {.deltas = mode & 1,
                                      .prune_dictionaries = mode & 2,
                                      .batch_rows = mode & 4 ? NOCK_BATCHES_AS_GIVEN : 0};
        nock_bytes bytes = {0};
        int stop = mode ? 400 : 33000;
        put(mode & 8 ? nock_sink_memory(&bytes) : nock_sink_path("a.arrow"), 0, stop, options,
            &err);
        assert_counts_up_to(mode & 8 ? source_of(bytes) : nock_source_path("a.arrow"), stop,
                            mode ? "x: dictionary<int16, int32>" : "x: dictionary<int32, int32>");
        free_bytes(bytes);
    }
}

TEST(an_append_widens_its_target_or_leaves_it_as_it_was) {
    nock_write_options append = {.append = true, .batch_rows = NOCK_BATCHES_AS_GIVEN};
    put(nock_sink_path("a.arrow"), 0, 50, (nock_write_options){0}, &err);
    put(nock_sink_path("a.arrow"), 50, 100, append, &err);
    assert_counts_up_to(nock_source_path("a.arrow"), 100, PLAIN);

    nock_bytes before = get_file("a.arrow");
    nock_writer *writer = open_writer(nock_sink_path("a.arrow"), PLAIN, append, &err);
    for (int first = 100; first < 200; first += 10) write_numbers(writer, PLAIN, first, 10, &err);
    assert_counts_up_to(nock_source_path("a.arrow"), 100, PLAIN);
    nock_writer_release(writer);
    assert_file_holds("a.arrow", before);
    free_bytes(before);

    put(nock_sink_path("a.arrow"), 100, 300, append, &err);
    assert_counts_up_to(nock_source_path("a.arrow"), 300, "x: dictionary<int16, int32>");
    put(nock_sink_path("a.arrow"), 300, 310, append, &err);
    assert_counts_up_to(nock_source_path("a.arrow"), 310, "x: dictionary<int16, int32>");
    assert_int_equal(files_in_folder(), 1);
}

static bool put_ordered(int first, int then, bool append) {
    nock_writer *writer = open_writer(nock_sink_path("a.arrow"), ORDERED,
                                      (nock_write_options){.append = append}, &err);
    write_numbers(writer, ORDERED, first, 2, &err);
    write_numbers(writer, ORDERED, then, 2, &err);
    return nock_writer_finish(writer, &err);
}

TEST(ordered_entries_go_into_their_one_order) {
    assert_true(put_ordered(5, 4, false));
    assert_true(put_ordered(2, 3, true));
    assert_false(put_ordered(0, 0, true));
    assert_int_equal(err.detail, NOCK_DICTIONARY_ORDER);
    assert_error(err, NOCK_INVALID, "column x: a file has one dictionary");
    nock_stream *stream = nock_stream_rebatch(nock_open("a.arrow", NULL, &err), 0, 0, &err);
    nock_batch *batch = nock_stream_next(stream, &err);
    assert_ok(err);
    assert_slots(nock_batch_column(batch, 0), "5 6 4 5 2 3 3 4");
    assert_slots(nock_array_dictionary(nock_batch_column(batch, 0)), "2 3 4 5 6");
    nock_batch_release(batch);
    nock_stream_release(stream);
}

static bool discard(void *context, const void *bytes, int64_t size, nock_error *problem) {
    (void)context, (void)bytes, (void)size, (void)problem;
    return true;
}

TEST(an_output_that_cannot_start_over_names_the_cause_and_the_options) {
    assert_false(put(nock_sink_callback(discard, NULL), 0, 200, (nock_write_options){0}, &err));
    assert_error(err, NOCK_LIMIT, "more entries than int8 can count; choose a wider index type");
    assert_false(
        put(nock_sink_path("r.arrow"), 0, 200, (nock_write_options){.record = true}, &err));
    assert_error(err, NOCK_LIMIT, "write a stream");
    assert_int_equal(remove("r.arrow"), 0);
}

static void write_and_append(void *context, nock_error *problem) {
    (void)context;
    put(nock_sink_path("a.arrow"), 0, 100, (nock_write_options){.threads = 1}, problem);
    put(nock_sink_path("a.arrow"), 100, 140, (nock_write_options){.append = true, .threads = 1},
        problem);
    nock_bytes bytes = {0};
    put(nock_sink_memory(&bytes), 0, 140, (nock_write_options){.threads = 1}, problem);
    free_bytes(bytes);
}

TEST(running_out_of_memory_is_an_error_and_leaks_nothing) {
    fail_each_allocation(write_and_append, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_gets_the_indices_that_all_its_entries_need),
        cmocka_unit_test(an_append_widens_its_target_or_leaves_it_as_it_was),
        cmocka_unit_test(ordered_entries_go_into_their_one_order),
        cmocka_unit_test(an_output_that_cannot_start_over_names_the_cause_and_the_options),
        cmocka_unit_test(running_out_of_memory_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
