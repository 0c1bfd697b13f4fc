#include "support/samples.h"
#include "support/trips.h"

#include "base/vector.h"

static nock_error err;

typedef struct output {
    nock_vector bytes;
    bool broken;
} output;

static bool collect(void *context, const void *bytes, int64_t size, nock_error *failure) {
    output *to = context;
    if (to->broken) return nock_fail(failure, NOCK_IO, "the disk is full");
    return nock_vector_append(&to->bytes, bytes, size, failure);
}

static nock_rows *rows_to(output *to, const char *schema_text, nock_error *failure) {
    nock_schema *schema = nock_schema_parse(schema_text, failure);
    nock_write_options options = {.framing = NOCK_FRAMING_STREAM,
                                  .batch_rows = NOCK_BATCHES_AS_GIVEN};
    nock_writer *writer =
        nock_writer_open(nock_sink_callback(collect, to), schema, &options, failure);
    nock_schema_release(schema);
    return nock_rows_attach(writer, failure);
}

/* Column 0 of row `i` must be `i`. */
static void assert_batches(const output *from, const char *expected) {
    char found[200] = "";
    nock_stream *stream =
        nock_read(nock_source_memory(from->bytes.data, from->bytes.size), NULL, &err);
    int64_t row = 0, value = -1;
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch)) {
        snprintf(found + strlen(found), 24, "%s%lld", row ? " " : "",
                 (long long)nock_batch_length(batch));
        for (int64_t i = 0; i < nock_batch_length(batch); i++, row++)
            assert_true(nock_get_int64(nock_batch_column(batch, 0), i, &value, &err) &&
                        value == row);
    }
    nock_stream_release(stream);
    assert_ok(err);
    assert_string_equal(found, expected);
}

static void assert_sends(const char *schema_text, int64_t count, bool by_column,
                         const char *expected) {
    output to = {0};
    nock_rows *rows = rows_to(&to, schema_text, &err);
    for (int64_t i = 0; i < count; i++) {
        if (by_column) {
            nock_append_int(nock_rows_column(rows, 0, &err), i, &err);
            nock_rows_end(rows, &err);
        } else {
            nock_rows_add(rows, NOCK_CELLS(INT(i)), &err);
        }
    }
    nock_rows_close(rows, &err);
    assert_batches(&to, expected);
    nock_vector_free(&to.bytes);
}

TEST(a_batch_is_sent_when_it_is_full_or_indices_or_run_ends_run_out) {
    for (int by_column = 0; by_column < 2; by_column++) {
        assert_sends("n: int32", 70000, by_column, "65536 4464");
        assert_sends("n: dictionary<int8, int32>", 300, by_column, "128 128 44");
        assert_sends("n: run_end_encoded<int16, int32>", 40000, by_column, "32767 7233");
    }
}

TEST(a_batch_is_sent_at_the_byte_budget) {
    enum { SIZE = 33 << 20 };
    output to = {0};
    char *blob = calloc(SIZE, 1);
    nock_rows *rows = rows_to(&to, "blob: binary", &err);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(nock_rows_length(rows), i);
        nock_rows_add(rows, NOCK_CELLS(nock_cell_bytes(blob, SIZE)), &err);
    }
    assert_ok(err);
    assert_int_equal(nock_rows_length(rows), 0);
    nock_rows_release(rows);
    nock_vector_free(&to.bytes);
    free(blob);
}

TEST(flush_sends_the_pending_rows_and_errors_count_rows_from_the_start) {
    output to = {0};
    nock_rows *rows = rows_to(&to, "n: int8", &err);
    nock_rows_add(rows, NOCK_CELLS(INT(0)), &err);
    nock_rows_flush(rows, &err);
    assert_batches(&to, "1");
    nock_rows_add(rows, NOCK_CELLS(INT(1000)), &err);
    assert_error(err, NOCK_INVALID, "column n, row 1: ");
    assert_null(nock_rows_finish(rows, &err));
    assert_error(err, NOCK_MISUSE, "nock_rows_close");
    nock_append_int(nock_rows_column(rows, 0, &err), 1, &err);
    assert_false(nock_rows_close(rows, &err));
    assert_error(err, NOCK_MISUSE, "unfinished row");
    nock_vector_free(&to.bytes);
}

TEST(a_lost_batch_is_reported_again_after_the_error_is_cleared) {
    output to = {0};
    nock_rows *rows = rows_to(&to, "n: int64", &err);
    to.broken = true;
    for (int i = 0; i < 1 << 20 && !err.code; i++) nock_rows_add(rows, NOCK_CELLS(INT(i)), &err);
    assert_error(err, NOCK_IO, "the disk is full");
    to.broken = false;
    assert_false(nock_rows_add(rows, NOCK_CELLS(INT(0)), &err));
    assert_error(err, NOCK_IO, "the disk is full");
    assert_false(nock_rows_close(rows, &err));
    assert_error(err, NOCK_IO, "the disk is full");
    nock_vector_free(&to.bytes);
}

static nock_rows *rows_at(const char *path, const char *schema_text, nock_write_options options) {
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    nock_rows *rows = nock_rows_attach(nock_create(path, schema, &options, &err), &err);
    nock_schema_release(schema);
    assert_ok(err);
    return rows;
}

/* The column's value is `number`, inside `lists` lists. */
static bool add(nock_rows *rows, int64_t number, int lists, bool by_column) {
    nock_cell cells[4] = {INT(number)};
    for (int i = 0; i <= lists; i++) cells[i + 1] = nock_cell_group(&cells[i], 1);
    if (!by_column) return nock_rows_add(rows, cells[lists + 1], &err);
    nock_append_cell(nock_rows_column(rows, 0, &err), cells[lists], &err);
    return nock_rows_end(rows, &err);
}

/* Checks the values of column 0, as JSON with a space behind each, and removes the file. */
static void assert_values(const char *path, const char *expected) {
    nock_vector found = {0};
    nock_stream *stream = nock_open(path, NULL, &err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch)) {
        for (int64_t i = 0; i < nock_batch_length(batch); i++) {
            char *value = nock_value_json(nock_batch_column(batch, 0), i, &err);
            nock_vector_print(&found, &err, "%s ", value);
            nock_free(value);
        }
    }
    nock_stream_release(stream);
    assert_ok(err);
    assert_text(nock_vector_take_text(&found, &err), expected);
    assert_int_equal(remove(path), 0);
}

/* Three sessions offer 60 new values each, and an old one after each of those. */
static void assert_only_128_values_fit(const char *schema_text, int lists, bool by_column,
                                       bool record) {
    nock_vector expected = {0};
    for (int session = 0; session < 3; session++) {
        nock_rows *rows = rows_at("full.arrow", schema_text,
                                  (nock_write_options){.append = true, .record = record});
        for (int i = 0; i < 120; i++) {
            int number = i % 2 ? i / 4 : session * 60 + i / 2;
            assert_int_equal(add(rows, number, lists, by_column), number < 128);
            assert_int_equal(err.detail, number < 128 ? NOCK_NO_DETAIL : NOCK_DICTIONARY_FULL);
            nock_error_clear(&err);
            if (number < 128) nock_vector_print(&expected, &err, lists ? "[%d] " : "%d ", number);
            if (i % 50 == 49) assert_true(nock_rows_flush(rows, &err));
        }
        assert_true(nock_rows_close(rows, &err));
    }
    char *text = nock_vector_take_text(&expected, &err);
    assert_values("full.arrow", text);
    nock_free(text);
}

TEST(a_value_for_which_the_dictionary_of_a_file_has_no_room_is_refused_at_once) {
    static const char *const schemas[] = {
        "n: dictionary<int8, int32>",
        "n: dictionary<int8, int32, ordered>",
        "n: run_end_encoded<int32, dictionary<int8, int32>>",
        "n: list<dictionary<int8, int32>>",
        "n: dictionary<int8, list<int32>>",
        "n: dictionary<int32, list<dictionary<int8, int32>>>",
        "n: dictionary<int32, list<dictionary<int8, int32, ordered>>>"};
    for (int i = 0; i < 2 * COUNT(schemas); i++)
        assert_only_128_values_fit(schemas[i / 2], i / 2 > 2, i % 2, i % 4 % 3);
}

TEST(an_ordered_dictionary_goes_on_from_the_order_that_the_output_has) {
    for (int i = 0; i < 2; i++) {
        const char *path = i ? "order.arrow" : "order.arrows";
        for (int session = 0; session < 2; session++) {
            nock_rows *rows = rows_at(path, "n: dictionary<int8, int8, ordered>",
                                      (nock_write_options){.append = true});
            for (int k = 0; k < 3; k++) add(rows, session ? 3 - k : k, 0, false);
            assert_true(nock_rows_close(rows, &err));
        }
        nock_reader *reader = nock_reader_open(nock_source_path(path), NULL, &err);
        nock_batch *last = nock_reader_batch(reader, 1, &err);
        assert_text(nock_array_text(nock_array_dictionary(nock_batch_column(last, 0)), &err),
                    "int8, 4 values: [0, 1, 2, 3]");
        nock_batch_release(last);
        nock_reader_release(reader);
        assert_values(path, "0 1 2 3 2 1 ");
    }
}

TEST(the_entries_of_batches_written_before_the_rows_were_attached_count) {
    nock_schema *schema = nock_schema_parse("n: dictionary<int8, int32>", &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    for (int i = 0; i < 128; i++) add(rows, i, 0, false);
    nock_batch *full = nock_rows_finish(rows, &err);
    nock_rows_release(rows);
    nock_writer *writer = nock_create("before.arrow", schema, NULL, &err);
    nock_writer_write(writer, full, &err);
    rows = nock_rows_attach(writer, &err);
    assert_true(add(rows, 5, 0, false));
    assert_false(add(rows, 128, 0, false));
    assert_error(err, NOCK_LIMIT, "column n");
    assert_false(nock_writer_write(writer, full, &err));
    assert_error(err, NOCK_MISUSE, "nock_rows_attach");
    assert_true(nock_rows_close(rows, &err));
    nock_batch_release(full);
    nock_schema_release(schema);
}

TEST(a_recording_that_is_closed_after_a_refusal_has_the_rows_that_were_accepted) {
    nock_rows *rows = rows_at("closed.arrow", "n: int8", (nock_write_options){.record = true});
    add(rows, 1, 0, false);
    add(rows, 1000, 0, true);
    assert_false(nock_rows_close(rows, &err));
    assert_error(err, NOCK_INVALID, "1000");
    assert_values("closed.arrow", "1 ");
}

TEST(a_row_over_the_limit_for_a_batch_is_refused_alone) {
    static const char blob[2000];
    nock_rows *rows =
        rows_at("limit.arrow", "b: binary", (nock_write_options){.limits.batch_bytes = 1000});
    for (int i = 0; i < 3; i++) {
        assert_int_equal(
            nock_rows_add(rows, NOCK_CELLS(nock_cell_bytes(blob, i == 1 ? 2000 : 3)), &err),
            i != 1);
        assert_int_equal(err.detail, i == 1 ? NOCK_LIMIT_BATCH_BYTES : NOCK_NO_DETAIL);
        nock_error_clear(&err);
    }
    nock_rows_close(rows, &err);
    assert_values("limit.arrow", "\"AAAA\" \"AAAA\" ");
}

TEST(rows_are_sent_at_the_batch_bounds_of_the_writer) {
    const nock_write_options bounds[] = {
        {.batch_rows = 10}, {.batch_bytes = 80}, {.batch_rows = 70000}};
    for (int i = 0; i < 3; i++) {
        nock_rows *rows = rows_at("bounds.arrow", "n: int64", bounds[i]);
        for (int64_t k = 1, most = i < 2 ? 10 : 70000; k <= most + 1; k++) {
            add(rows, k, 0, i % 2);
            assert_int_equal(nock_rows_length(rows), k % most);
        }
        nock_rows_release(rows);
    }
}

TEST(every_row_is_refused_once_the_writer_has_failed_whichever_call_met_the_failure) {
    for (int call = 0; call < 3; call++) {
        output to = {.broken = true};
        nock_schema *schema = nock_schema_parse("n: int8", &err);
        nock_writer *writer =
            nock_writer_open(nock_sink_callback(collect, &to), schema, NULL, &err);
        nock_rows *rows = nock_rows_attach(writer, &err);
        assert_false(call ? (call == 1 ? nock_rows_flush : nock_rows_sync)(rows, &err)
                          : nock_writer_flush(writer, &err));
        for (int by_column = 0; by_column < 2; by_column++) {
            nock_error_clear(&err);
            assert_false(add(rows, 1, 0, by_column));
            assert_error(err, NOCK_IO, "the disk is full");
        }
        nock_rows_release(rows);
        nock_schema_release(schema);
    }
}

static void record(void *context, nock_error *failure) {
    (void)context;
    output to = {0};
    nock_rows *rows = rows_to(&to, "n: dictionary<int8, int16>", failure);
    for (int i = 0; i < 130; i++) nock_rows_add(rows, NOCK_CELLS(INT(i)), failure);
    nock_rows_close(rows, failure);
    nock_vector_free(&to.bytes);
}

TEST(recording_survives_running_out_of_memory) { fail_each_allocation(record, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_is_sent_when_it_is_full_or_indices_or_run_ends_run_out),
        cmocka_unit_test(a_batch_is_sent_at_the_byte_budget),
        cmocka_unit_test(flush_sends_the_pending_rows_and_errors_count_rows_from_the_start),
        cmocka_unit_test(a_lost_batch_is_reported_again_after_the_error_is_cleared),
        cmocka_unit_test(a_value_for_which_the_dictionary_of_a_file_has_no_room_is_refused_at_once),
        cmocka_unit_test(an_ordered_dictionary_goes_on_from_the_order_that_the_output_has),
        cmocka_unit_test(the_entries_of_batches_written_before_the_rows_were_attached_count),
        cmocka_unit_test(
            a_recording_that_is_closed_after_a_refusal_has_the_rows_that_were_accepted),
        cmocka_unit_test(a_row_over_the_limit_for_a_batch_is_refused_alone),
        cmocka_unit_test(rows_are_sent_at_the_batch_bounds_of_the_writer),
        cmocka_unit_test(
            every_row_is_refused_once_the_writer_has_failed_whichever_call_met_the_failure),
        cmocka_unit_test(recording_survives_running_out_of_memory),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
