/* Properties of writing and reading random nested tables. */
#include "ipc/read/messages.h"
#include "support/random.h"
#include "support/trips.h"

enum { SEEDS = 150, MOST_ROWS = 150 };

/* The rows of `table` written from slices of random sizes, each from a layout of its own. */
static nock_bytes write_in_pieces(const nock_schema *schema, int64_t rows, uint64_t values,
                                  uint64_t *seed, const nock_write_options *options) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_writer *writer = nock_writer_open(nock_sink_memory(&bytes), schema, options, &err);
    for (int64_t done = 0, count; done < rows; done += count) {
        count = seed ? random_below(seed, rows - done + 1) : rows;
        nock_batch *table = random_batch(schema, rows, values, seed ? random_next(seed) : 0);
        nock_batch *slice = nock_batch_slice(table, done, count, &err);
        nock_writer_write(writer, slice, &err);
        nock_batch_release(slice);
        nock_batch_release(table);
    }
    nock_writer_finish(writer, &err);
    assert_ok(err);
    return bytes;
}

static void expect_rows(nock_stream *stream, const nock_batch *table, int64_t start, int64_t stop,
                        nock_error *err) {
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        nock_batch *expected = nock_batch_slice(table, start, nock_batch_length(batch), err);
        nock_array_expect(nock_batch_array(expected), nock_batch_array(batch), err);
        start += nock_batch_length(batch);
        nock_batch_release(expected);
    }
    nock_stream_release(stream);
    assert_ok(*err);
    assert_int_equal(start, stop);
}

static nock_write_options random_options(uint64_t *seed) {
    return (nock_write_options){.framing = NOCK_FRAMING_FILE + (unsigned)random_below(seed, 2),
                                .compression = (nock_compression)random_below(seed, 3),
                                .batch_rows = 1 + random_below(seed, MOST_ROWS),
                                .batch_bytes = random_below(seed, 2) * 2000,
                                .deltas = random_below(seed, 2),
                                .prune_dictionaries = !random_below(seed, 3),
                                .threads = 1};
}

TEST(every_source_reads_back_what_was_written) {
    for (uint64_t start = 1; start <= SEEDS; start++) {
        uint64_t seed = start;
        nock_error err = {0};
        nock_schema *schema =
            random_schema(&seed, random_below(&seed, 5), 3, RANDOM_FOR_IPC | RANDOM_ODD_NAMES);
        int64_t rows = random_below(&seed, MOST_ROWS);
        nock_write_options options = random_options(&seed);
        if (start % 4 == 0) options.batch_rows = NOCK_BATCHES_AS_GIVEN;
        nock_bytes bytes = write_in_pieces(schema, rows, start, &seed, &options), rest = bytes;
        nock_batch *table = random_batch(schema, rows, start, 0);
        put_file("table", bytes);
        nock_source sources[] = {source_of(bytes), nock_source_path("table"),
                                 nock_source_mapped("table"), trickle(&rest)};
        for (int i = 0; i < 4; i++)
            expect_rows(nock_read(sources[i], &(nock_read_options){.threads = 1 + i}, &err), table,
                        0, rows, &err);
        nock_row_range range = {random_below(&seed, rows + 1), rows};
        range.stop -= random_below(&seed, rows - range.start + 1);
        expect_rows(nock_open("table", &(nock_read_options){.rows = &range}, &err), table,
                    range.start, range.stop, &err);
        nock_batch_release(table);
        nock_schema_release(schema);
        free_bytes(bytes);
    }
}

TEST(bytes_depend_on_neither_batching_layout_nor_threads) {
    for (uint64_t start = 1; start <= 2 * (uint64_t)SEEDS; start++) {
        uint64_t seed = start * 977;
        nock_schema *schema = random_schema(&seed, 1 + random_below(&seed, 3), 3, RANDOM_FOR_IPC);
        int64_t rows = 1 + random_below(&seed, MOST_ROWS);
        nock_write_options options = random_options(&seed);
        nock_bytes tidy = write_in_pieces(schema, rows, start, NULL, &options);
        options.threads = 3;
        nock_bytes messy = write_in_pieces(schema, rows, start, &seed, &options);
        if (!nock_bytes_equal(tidy, messy)) {
            nock_error err = {0};
            fail_msg("seed %d gives other bytes for %s", (int)start,
                     nock_schema_text(schema, &err));
        }
        free_bytes(tidy);
        free_bytes(messy);
        nock_schema_release(schema);
    }
}

TEST(schemas_keep_their_text_and_metadata) {
    for (uint64_t start = 1; start <= SEEDS; start++) {
        uint64_t seed = start;
        nock_error err = {0};
        nock_schema *schema = random_schema(&seed, 4, 4, RANDOM_FOR_IPC | RANDOM_ODD_NAMES);
        nock_write_options options = random_options(&seed);
        nock_bytes bytes = write_in_pieces(schema, 0, 0, NULL, &options);
        nock_stream *stream = nock_read(source_of(bytes), NULL, &err);
        char *written = nock_schema_json(schema, &err),
             *read = nock_schema_json(nock_stream_schema(stream), &err);
        assert_ok(err);
        assert_string_equal(written, read);
        nock_free(written);
        nock_free(read);
        nock_stream_release(stream);
        nock_schema_release(schema);
        free_bytes(bytes);
    }
}

/* A filler column makes the batch large, so that only the wanted part of each buffer is loaded. */
TEST(a_few_rows_of_a_large_batch_are_the_right_ones) {
    for (uint64_t start = 1; start <= SEEDS; start++) {
        uint64_t seed = start * 31;
        nock_error err = {0};
        nock_type *type = random_type(&seed, 3, RANDOM_FOR_IPC),
                  *filler = nock_type_fixed_size_binary(2400, &err);
        nock_schema *schema = nock_schema_create(
            (nock_field[]){{.name = "a", .type = type}, {.name = "b", .type = filler}}, 2, NULL,
            &err);
        nock_batch *table = random_batch(schema, MOST_ROWS, start, 0);
        nock_bytes bytes = write_in_pieces(schema, MOST_ROWS, start, NULL, NULL);
        put_file("table", bytes);
        for (int i = 0; i < 4; i++) {
            nock_row_range range = {random_below(&seed, MOST_ROWS), 0};
            range.stop = range.start + 1 + random_below(&seed, MOST_ROWS - range.start);
            nock_stream *stream =
                (i % 2 ? nock_map : nock_open)("table", &(nock_read_options){.rows = &range}, &err);
            expect_rows(stream, table, range.start, range.stop, &err);
        }
        free_bytes(bytes);
        nock_batch_release(table);
        nock_schema_release(schema);
        nock_type_release(filler);
        nock_type_release(type);
    }
}

TEST(changing_dictionaries_of_any_depth_survive_both_framings_and_appends) {
    int tried = 0;
    for (uint64_t start = 1; tried < 60; start++) {
        uint64_t seed = start * 13;
        nock_error err = {0};
        nock_schema *schema = random_schema(&seed, 2, 3, RANDOM_FOR_IPC);
        char *text = nock_schema_text(schema, &err);
        bool fits = strstr(text, "dictionary") && !strstr(text, "ordered");
        nock_write_options options = random_options(&seed);
        options.append = true;
        nock_batch *parts[4] = {0};
        (void)remove("table");
        for (int i = 0; fits && i < 4; i += 2) {
            nock_writer *writer = nock_create("table", schema, &options, &err);
            for (int j = i; j < i + 2; j++)
                nock_writer_write(
                    writer, parts[j] = random_batch(schema, 20, seed + (uint64_t)j, seed), &err);
            nock_writer_finish(writer, &err);
        }
        if (fits) {
            nock_batch *table = nock_batch_concat((const nock_batch *const *)parts, 4, &err);
            nock_recovery report;
            expect_rows(nock_open("table", NULL, &err), table, 0, 80, &err);
            nock_bytes bytes = get_file("table");
            bytes.size--;
            expect_rows(nock_salvage(source_of(bytes), NULL, &report, &err), table, 0, 80, &err);
            free_bytes(bytes);
            nock_batch_release(table);
            tried++;
        }
        for (int i = 0; i < 4; i++) nock_batch_release(parts[i]);
        nock_free(text);
        nock_schema_release(schema);
    }
}

/* Turns each row of dictionary messages around, so that outer ones come first, as from Java. */
static void reverse_dictionaries(nock_bytes stream) {
    nock_error err = {0};
    nock_bytes copy = join_bytes(stream, nock_string(""));
    nock_input input;
    nock_input_open(&input, source_of(copy), &err);
    nock_window window = nock_window_on(&input);
    nock_limits limits = nock_limits_resolve(NULL);
    nock_message message = {0};
    for (int64_t run_start = 0, at = 0; at < copy.size; at = nock_message_end(&message)) {
        assert_true(nock_message_read(&window, at, &limits, &message, &err));
        size_t size = (size_t)(nock_message_end(&message) - at);
        char *run = (char *)stream.data + run_start;
        if (message.kind == NOCK_KIND_DICTIONARY) {
            memmove(run + size, run, (size_t)(at - run_start));
            memcpy(run, copy.data + at, size);
        } else {
            run_start = nock_message_end(&message);
        }
    }
    nock_input_close(&input);
    free_bytes(copy);
}

TEST(a_dictionary_may_come_before_those_within_its_values) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(
        "a: dictionary<int8, struct<b: dictionary<int8, list<dictionary<int8, utf8>>>, "
        "c: dictionary<int8, int32>>>",
        &err);
    for (uint64_t seed = 1; seed <= 30; seed++) {
        nock_bytes bytes = {0};
        nock_batch *parts[3];
        nock_writer *writer = nock_writer_open(nock_sink_memory(&bytes), schema,
                                               &(nock_write_options){.batch_rows = 20}, &err);
        for (uint64_t i = 0; i < 3; i++)
            nock_writer_write(writer, parts[i] = random_batch(schema, 20, 3 * seed + i, 0), &err);
        nock_writer_finish(writer, &err);
        nock_batch *table = nock_batch_concat((const nock_batch *const *)parts, 3, &err);
        assert_ok(err);
        reverse_dictionaries(bytes);
        for (int64_t start = 0; start < 60; start += 25) {
            nock_read_options options = {.rows = &(nock_row_range){start, INT64_MAX}};
            nock_bytes rest = bytes;
            expect_rows(nock_read(source_of(bytes), &options, &err), table, start, 60, &err);
            expect_rows(nock_read(trickle(&rest), &options, &err), table, start, 60, &err);
        }
        nock_reader *reader = nock_reader_open(source_of(bytes), NULL, &err);
        for (int i = 2; i >= 0; i--) {
            nock_batch *batch = nock_reader_batch(reader, i, &err);
            assert_true(nock_batch_equal(batch, parts[i]));
            nock_batch_release(batch);
            nock_batch_release(parts[i]);
        }
        nock_reader_release(reader);
        nock_recovery report;
        expect_rows(nock_salvage(source_of(bytes), NULL, &report, &err), table, 0, 60, &err);
        nock_batch_release(table);
        free_bytes(bytes);
    }
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_source_reads_back_what_was_written),
        cmocka_unit_test(bytes_depend_on_neither_batching_layout_nor_threads),
        cmocka_unit_test(schemas_keep_their_text_and_metadata),
        cmocka_unit_test(a_few_rows_of_a_large_batch_are_the_right_ones),
        cmocka_unit_test(changing_dictionaries_of_any_depth_survive_both_framings_and_appends),
        cmocka_unit_test(a_dictionary_may_come_before_those_within_its_values),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
