#include "support/trips.h"

static nock_error err;

static nock_bytes write_four(const nock_write_options *options, bool refill) {
    static const int8_t indices[] = {2, 0, 1};
    int64_t buffers[4][3];
    nock_schema *schema = nock_schema_parse("n: int64, d: dictionary<int8, int64>", &err);
    nock_writer *writer = nock_create("out", schema, options, &err);
    for (int i = 0; i < 4; i++) {
        int64_t *values = buffers[refill ? 0 : i];
        for (int k = 0; k < 3; k++) values[k] = 10 * i + k;
        const nock_array *columns[2];
        columns[0] = nock_array_make_fixed(nock_type_of(NOCK_INT64), 3, (nock_bitmap){0},
                                           nock_buffer_of(values, 24), &(nock_loan){0}, &err);
        columns[1] =
            nock_array_make_dictionary(nock_schema_field(schema, 1)->type, 3, (nock_bitmap){0},
                                       nock_buffer_of(indices, 3), columns[0], NULL, &err);
        nock_batch *batch = nock_batch_create(schema, columns, 3, &err);
        (refill ? nock_writer_write_borrowed : nock_writer_write)(writer, batch, &err);
        nock_batch_release(batch);
        nock_array_release(columns[0]);
        nock_array_release(columns[1]);
    }
    if (refill) memset(buffers, 0xff, sizeof buffers);
    nock_writer_finish(writer, &err);
    nock_schema_release(schema);
    assert_ok(err);
    return get_file("out");
}

TEST(a_borrowed_batch_may_be_refilled_and_gives_the_same_bytes) {
    const nock_write_options options[] = {
        {.threads = 2},
        {.batch_rows = 2, .deltas = true},
        {.batch_rows = NOCK_BATCHES_AS_GIVEN, .framing = NOCK_FRAMING_STREAM},
        {.threads = 2, .file_type = "csv"}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        nock_bytes kept = write_four(&options[i], false), refilled = write_four(&options[i], true);
        assert_int_equal(kept.size, refilled.size);
        assert_memory_equal(kept.data, refilled.data, (size_t)kept.size);
        free_bytes(kept);
        free_bytes(refilled);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_borrowed_batch_may_be_refilled_and_gives_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
