#include "support/random.h"

#include <errno.h>

static nock_error err;
static int (*exported_next)(struct ArrowArrayStream *, struct ArrowArray *);

static int foreign_next(struct ArrowArrayStream *self, struct ArrowArray *out) {
    return exported_next(self, out);
}

/* Out and back in, disguised so that import treats it as another library's. */
static nock_stream *pass_through(nock_stream *stream, nock_error *error) {
    struct ArrowArrayStream c;
    nock_stream_export(stream, &c, error);
    exported_next = c.get_next;
    c.get_next = foreign_next;
    return nock_stream_import(&c, NULL, error);
}

static nock_stream *stream_of(const nock_batch *const batches[3], nock_error *error) {
    return nock_stream_of(nock_batch_schema(batches[0]), batches, 3, error);
}

static void drain(void *batches, nock_error *error) {
    nock_stream *stream = pass_through(stream_of(batches, error), error);
    for (nock_batch *batch; (batch = nock_stream_next(stream, error));) nock_batch_release(batch);
    nock_stream_release(stream);
}

TEST(random_batches_pass_through_and_outlive_the_stream) {
    for (uint64_t seed = 0, round = 0; round < 200; round++) {
        nock_schema *schema = random_schema(&seed, 3, 3, 0);
        nock_batch *whole = random_batch(schema, 30, round, round);
        const nock_batch *batches[] = {whole, nock_batch_slice(whole, 7, 9, &err),
                                       random_batch(schema, (int64_t)round % 9, seed, round)};
        nock_stream *stream = pass_through(stream_of(batches, &err), &err);
        nock_batch *found[4];
        for (int i = 0; i < 4; i++) found[i] = nock_stream_next(stream, &err);
        nock_stream_release(stream);
        assert_ok(err);
        assert_null(found[3]);
        if (round % 20 == 0) fail_each_allocation(drain, batches);
        for (int i = 0; i < 3; i++) {
            assert_true(nock_batch_equal(found[i], batches[i]));
            nock_batch_release(found[i]);
            nock_batch_release(batches[i]);
        }
        nock_schema_release(schema);
    }
}

static nock_batch *fail_as(void *model, nock_error *error) {
    *error = *(nock_error *)model;
    return NULL;
}

TEST(errors_cross_as_a_number_and_a_message_and_stick) {
    static const int cases[][3] = {{NOCK_INVALID, 0, EINVAL},  {NOCK_UNSUPPORTED, 0, ENOSYS},
                                   {NOCK_LIMIT, 0, EOVERFLOW}, {NOCK_NO_MEMORY, 0, ENOMEM},
                                   {NOCK_IO, ENOSPC, ENOSPC},  {NOCK_IO, 0, EIO}};
    nock_schema *schema = nock_schema_parse("a: int8", &err);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_error model = {(nock_code)cases[i][0], cases[i][1], .message = "the cause"};
        struct ArrowArrayStream c;
        struct ArrowArray array;
        nock_stream_export(nock_stream_create(schema, fail_as, NULL, &model, &err), &c, &err);
        assert_null(c.get_last_error(&c));
        for (int again = 0; again < 2; again++)
            assert_int_equal(c.get_next(&c, &array), cases[i][2]);
        assert_string_equal(c.get_last_error(&c), "the cause");
        c.release(&c);

        nock_stream *stream =
            pass_through(nock_stream_create(schema, fail_as, NULL, &model, &err), &err);
        assert_null(nock_stream_next(stream, &err));
        assert_int_equal(err.os_error, model.code == NOCK_IO ? cases[i][2] : 0);
        assert_error(err, model.code, "the cause");
        nock_stream_release(stream);
    }
    nock_schema_release(schema);
}

/* One row over a dictionary that has the one entry `*letter`, which it does not copy. */
static nock_batch *lettered(const nock_schema *schema, const char *letter) {
    static const int32_t offsets[] = {0, 1};
    nock_array *entries = nock_array_make_bytes(nock_type_of(NOCK_UTF8), 1, nock_all_valid(),
                                                nock_offsets32(offsets, 2),
                                                nock_buffer_of(letter, 1), &(nock_loan){0}, &err);
    const nock_array *column =
        nock_array_make_dictionary(nock_schema_field(schema, 0)->type, 1, nock_all_valid(),
                                   nock_buffer_of(offsets, 4), entries, NULL, &err);
    nock_batch *batch = nock_batch_create(schema, &column, 1, &err);
    nock_array_release(column);
    nock_array_release(entries);
    return batch;
}

/* Spoiling the text behind nock's back shows which dictionaries it looks at. */
TEST(only_a_dictionary_that_changes_is_validated_again) {
    char letters[] = "ab";
    nock_schema *schema = nock_schema_parse("a: dictionary<int32, utf8>", &err);
    const nock_batch *batches[] = {lettered(schema, letters), lettered(schema, letters),
                                   lettered(schema, letters + 1)};
    nock_stream *stream = pass_through(stream_of(batches, &err), &err);
    nock_batch_release(nock_stream_next(stream, &err));
    memset(letters, 0xFF, 2);
    nock_batch_release(nock_stream_next(stream, &err));
    assert_ok(err);
    assert_null(nock_stream_next(stream, &err));
    assert_error(err, NOCK_INVALID, "batch 2: column a");
    nock_stream_release(stream);
    for (int i = 0; i < 3; i++) nock_batch_release(batches[i]);
    nock_schema_release(schema);
}

TEST(harmful_null_slots_are_cleaned_in_every_batch_that_shares_them) {
    int8_t indices[] = {0, 0};
    nock_schema *schema = nock_schema_parse("a: dictionary<int8, null>", &err);
    nock_array *entries = nock_array_make_null(1, &err);
    const nock_array *column = nock_array_make_dictionary(
        nock_schema_field(schema, 0)->type, 2, nock_bitmap_of((const uint8_t *)"\1", 2),
        nock_buffer_of(indices, 2), entries, &(nock_loan){0}, &err);
    indices[1] = -1;
    const nock_batch *batch = nock_batch_create(schema, &column, 2, &err);
    nock_stream *stream =
        pass_through(stream_of((const nock_batch *[]){batch, batch, batch}, &err), &err);
    for (int i = 0; i < 3; i++) {
        nock_batch *found = nock_stream_next(stream, &err);
        assert_ok(err);
        assert_memory_equal(nock_array_buffer(nock_batch_column(found, 0), 1).data, "\0\0", 2);
        nock_batch_release(found);
    }
    nock_stream_release(stream);
    nock_batch_release(batch);
    nock_array_release(column);
    nock_array_release(entries);
    nock_schema_release(schema);
}

TEST(an_exported_stream_is_taken_back_as_it_was) {
    struct ArrowArrayStream c;
    nock_schema *schema = nock_schema_parse("a: int8", &err);
    nock_stream *stream = nock_stream_of(schema, NULL, 0, &err);
    nock_stream_export(stream, &c, &err);
    assert_ptr_equal(nock_stream_import(&c, NULL, &err), stream);
    assert_null(nock_stream_import(&c, NULL, &err));
    assert_false(nock_stream_export(stream, &c, &err));
    assert_error(err, NOCK_MISUSE, "released");
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_batches_pass_through_and_outlive_the_stream),
        cmocka_unit_test(errors_cross_as_a_number_and_a_message_and_stick),
        cmocka_unit_test(only_a_dictionary_that_changes_is_validated_again),
        cmocka_unit_test(harmful_null_slots_are_cleaned_in_every_batch_that_shares_them),
        cmocka_unit_test(an_exported_stream_is_taken_back_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
