#include "support/columns.h"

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
        cmocka_unit_test(recording_survives_running_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
