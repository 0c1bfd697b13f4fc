/* Files whose dictionaries merge only with wider indices, or in another order than they come. */
#include "support/columns.h"
#include "support/random.h"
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

/* Three batches of a random column, beside one whose entries outgrow int8 in the last. */
static nock_bytes write_beside_overflow(const nock_array *values, bool is_file) {
    nock_type *narrow = nock_type_parse("dictionary<int8, int32>", &err);
    nock_field fields[] = {{.name = "x", .type = nock_array_type(values)},
                           {.name = "n", .type = narrow}};
    nock_schema *schema = nock_schema_create(fields, 2, NULL, &err);
    nock_bytes bytes = {0};
    nock_write_options options = {.framing = is_file ? NOCK_FRAMING_FILE : NOCK_FRAMING_STREAM,
                                  .batch_rows = NOCK_BATCHES_AS_GIVEN};
    nock_writer *writer = nock_writer_open(nock_sink_memory(&bytes), schema, &options, &err);
    for (int first = 0; first < 150; first += 50) {
        nock_builder *builder = nock_builder_create(narrow, &err);
        for (int i = 0; i < 50; i++) nock_append_cell(builder, INT(first + i), &err);
        const nock_array *columns[] = {nock_array_slice(values, first, 50, &err),
                                       finish_and_release(builder)};
        nock_batch *batch = nock_batch_create(schema, columns, 50, &err);
        nock_writer_write(writer, batch, &err);
        nock_batch_release(batch);
        for (int i = 0; i < 2; i++) nock_array_release(columns[i]);
    }
    nock_writer_finish(writer, &err);
    nock_schema_release(schema);
    nock_type_release(narrow);
    assert_ok(err);
    return bytes;
}

TEST(other_columns_of_any_type_are_as_in_a_stream) {
    for (uint64_t round = 0; round < 120; round++) {
        uint64_t seed = round;
        nock_type *type = random_type(&seed, (int)(round % 4), 0);
        nock_array *values = random_array(type, 150, round, round % 5);
        nock_bytes bytes[2];
        nock_stream *streams[2];
        for (int is_file = 0; is_file < 2; is_file++) {
            bytes[is_file] = write_beside_overflow(values, is_file);
            streams[is_file] = nock_read(source_of(bytes[is_file]), NULL, &err);
        }
        for (int i = 0; i < 3; i++) {
            nock_batch *a = nock_stream_next(streams[0], &err),
                       *b = nock_stream_next(streams[1], &err);
            nock_array_expect(nock_batch_column(a, 0), nock_batch_column(b, 0), &err);
            if (err.code) fail_msg("%s: %s", nock_type_text(type, &(nock_error){0}), err.message);
            nock_batch_release(a);
            nock_batch_release(b);
        }
        for (int i = 0; i < 2; i++) {
            nock_stream_release(streams[i]);
            free_bytes(bytes[i]);
        }
        nock_array_release(values);
        nock_type_release(type);
    }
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
        cmocka_unit_test(other_columns_of_any_type_are_as_in_a_stream),
        cmocka_unit_test(an_output_that_cannot_start_over_names_the_cause_and_the_options),
        cmocka_unit_test(running_out_of_memory_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
