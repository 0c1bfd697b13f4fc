#include "support/random.h"
#include "support/trips.h"

static nock_error err;

typedef struct server {
    nock_bytes bytes;
    pthread_t caller;
    int64_t most;      /* bytes for one call, or 0 */
    int64_t last_call; /* the last that is answered, or 0 */
    int64_t answer;    /* to the calls behind that one */
    bool forks;
    int64_t calls, sent;
} server;

static void *fork_and_wait(void *unused) {
    pid_t child = fork();
    if (!child) _exit(0);
    waitpid(child, NULL, 0);
    return unused;
}

static int64_t serve(void *context, void *buffer, int64_t size, int64_t offset, nock_error *error) {
    (void)error;
    server *self = context;
    assert_true(pthread_equal(pthread_self(), self->caller));
    assert_true(size > 0 && offset >= 0 && offset + size <= self->bytes.size);
    if (++self->calls > self->last_call && self->last_call) return self->answer;
    pthread_t thread;
    if (self->forks && !pthread_create(&thread, NULL, fork_and_wait, NULL))
        pthread_join(thread, NULL);
    if (self->most && size > self->most) size = self->most;
    memcpy(buffer, self->bytes.data + offset, (size_t)size);
    self->sent += size;
    return size;
}

static nock_source served(server *self) {
    self->caller = pthread_self();
    return nock_source_ranges(serve, self->bytes.size, self);
}

static nock_compression some_codec(void) {
    return nock_compression_available(NOCK_LZ4) ? NOCK_LZ4 : NOCK_UNCOMPRESSED;
}

static nock_bytes bytes_of(const nock_schema *schema, int64_t rows, nock_write_options options) {
    const nock_batch *batch = random_batch(schema, rows, 1, 0);
    nock_stream *stream =
        nock_stream_of(schema, (const nock_batch *[]){batch, batch, batch, batch}, 4, &err);
    nock_bytes bytes = {0};
    options.batch_rows = NOCK_BATCHES_AS_GIVEN;
    nock_write(nock_sink_memory(&bytes), stream, &options, &err);
    assert_ok(err);
    nock_stream_release(stream);
    nock_batch_release(batch);
    return bytes;
}

static void assert_reads_as_memory(server *self, const nock_read_options *options) {
    nock_stream *expected = nock_read(source_of(self->bytes), options, &err);
    nock_stream *found = nock_read(served(self), options, &err);
    for (nock_batch *batch; (batch = nock_stream_next(expected, &err)); nock_batch_release(batch)) {
        nock_batch *other = nock_stream_next(found, &err);
        assert_ok(err);
        assert_true(nock_batch_equal(batch, other));
        nock_batch_release(other);
    }
    assert_null(nock_stream_next(found, &err));
    assert_ok(err);
    nock_stream_release(expected);
    nock_stream_release(found);
}

static nock_column_info last_column_info(nock_source source) {
    nock_column_info columns[50];
    nock_reader *reader = nock_reader_open(source, NULL, &err);
    assert_true(nock_reader_inspect(reader, &(nock_file_info){0},
                                    &(nock_inspection){.columns = columns}, &err));
    nock_reader_release(reader);
    return columns[49];
}

TEST(two_of_fifty_columns_take_three_calls_a_batch_and_near_ones_two) {
    char text[1000] = "";
    for (int c = 0; c < 50; c++)
        snprintf(text + strlen(text), 20, "c%d: %s,", c, c % 2 ? "utf8" : "int64");
    nock_schema *schema = nock_schema_parse(text, &err);
    for (int i = 0; i < 4; i++) {
        nock_bytes bytes = bytes_of(
            schema, 4000,
            (nock_write_options){.framing = 1 + i % 2, .compression = i / 2 ? some_codec() : 0});
        server far = {.bytes = bytes}, near = far, all = far, headers = far;
        assert_reads_as_memory(
            &far,
            &(nock_read_options){.columns = (const char *[]){"c40", "c3", NULL}, .threads = 2});
        assert_in_range(far.calls, 1, 4 * 3 + 4);
        assert_true(far.sent < bytes.size / 8);
        assert_reads_as_memory(
            &near, &(nock_read_options){.columns = (const char *[]){"c20", "c22", NULL}});
        assert_in_range(near.calls, 1, 4 * 2 + 4);
        assert_reads_as_memory(&all, &(nock_read_options){.threads = 2});
        assert_in_range(all.calls, 1, 4 * 2 + 4);
        assert_int_equal(last_column_info(served(&headers)).raw_bytes,
                         last_column_info(source_of(bytes)).raw_bytes);
        if (i < 2) assert_true(headers.sent < bytes.size / 20);
        free_bytes(bytes);
    }
    nock_schema_release(schema);
}

TEST(random_columns_and_rows_read_as_from_memory) {
    for (uint64_t seed = 0, round = 0; round < 100; round++) {
        nock_schema *schema = random_schema(&seed, 4, 3, RANDOM_FOR_IPC);
        server self = {bytes_of(schema, 300,
                                (nock_write_options){.framing = 1 + round % 2,
                                                     .compression = round % 3 ? 0 : some_codec()}),
                       .most = round % 5 ? 0 : 100};
        const char *names[] = {nock_schema_field(schema, 3)->name,
                               nock_schema_field(schema, 1)->name, NULL};
        assert_reads_as_memory(
            &self, &(nock_read_options){.columns = names,
                                        .rows = &(nock_row_range){(int64_t)round * 5, -7}});
        assert_reads_as_memory(&self, &(nock_read_options){.validation = NOCK_VALIDATE_STRICT});
        free_bytes(self.bytes);
        nock_schema_release(schema);
    }
}

static void read_out_of_order(void *context, nock_error *error) {
    nock_reader *reader = nock_reader_open(
        served(context), &(nock_read_options){.columns = (const char *[]){"city", NULL}}, error);
    for (int64_t i = 2; i >= 0; i--) {
        nock_batch *batch = nock_reader_batch(reader, i, error);
        if (batch) assert_int_equal(nock_batch_length(batch), 1000);
        nock_batch_release(batch);
    }
    nock_reader_release(reader);
}

TEST(a_callback_may_wait_for_a_thread_that_forks) {
    skip_unless(NOCK_POSIX, "fork");
    server self = {trips_bytes(3000, 1000, (nock_write_options){.batch_rows = 1000}),
                   .forks = true};
    read_out_of_order(&self, &err);
    assert_ok(err);
    free_bytes(self.bytes);
}

static int64_t serve_anyone(void *bytes, void *buffer, int64_t size, int64_t offset,
                            nock_error *error) {
    (void)error;
    memcpy(buffer, ((const nock_bytes *)bytes)->data + offset, (size_t)size);
    return size;
}

/* Returns the reader if every batch is right. */
static void *read_backwards(void *reader) {
    nock_error error = {0};
    bool is_right = true;
    for (int64_t i = 39; i >= 0; i--) {
        nock_batch *found = nock_reader_batch(reader, i, &error),
                   *expected = trips(i * 20, 20, &error);
        is_right &= !error.code && nock_batch_equal(found, expected);
        nock_batch_release(found);
        nock_batch_release(expected);
    }
    return is_right ? reader : NULL;
}

TEST(threads_can_share_a_reader) {
    nock_bytes bytes = trips_bytes(800, 20, (nock_write_options){.batch_rows = 20, .deltas = true});
    nock_reader *reader =
        nock_reader_open(nock_source_ranges(serve_anyone, bytes.size, &bytes), NULL, &err);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        assert_false(pthread_create(&threads[i], NULL, read_backwards, reader));
    for (int i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    nock_reader_release(reader);
    free_bytes(bytes);
}

TEST(a_failure_of_any_call_or_allocation_is_reported) {
    server good = {
        .bytes = trips_bytes(
            3000, 1000, (nock_write_options){.framing = NOCK_FRAMING_FILE, .batch_rows = 1000})};
    read_out_of_order(&good, &err);
    for (int64_t last = 1; last < good.calls; last++) {
        read_out_of_order(&(server){good.bytes, .last_call = last, .answer = -(last % 2)}, &err);
        assert_error(err, NOCK_IO, "the read_at callback");
    }
    fail_each_allocation(read_out_of_order, &good);
    assert_null(nock_read(nock_source_ranges(serve, -1, NULL), NULL, &err));
    assert_error(err, NOCK_MISUSE, "nothing to read from");
    free_bytes(good.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_of_fifty_columns_take_three_calls_a_batch_and_near_ones_two),
        cmocka_unit_test(random_columns_and_rows_read_as_from_memory),
        cmocka_unit_test(a_callback_may_wait_for_a_thread_that_forks),
        cmocka_unit_test(threads_can_share_a_reader),
        cmocka_unit_test(a_failure_of_any_call_or_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
