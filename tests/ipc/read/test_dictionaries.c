/* Dictionaries within dictionaries, and what long streams of dictionary messages cost. */
#include "support/counting_allocator.h"
#include "support/crafted.h"

#define NESTED "x: dictionary<int32, struct<v: dictionary<int32, int32>>>"

enum { OUTER, INNER };

/* A message that is kept for later may keep one more window of a pipe alive. */
enum { FEW = 2000, MANY = 22000, WINDOW = 300 << 10 };

/* One int32, as the only node or as the field of a struct. */
static crafted one_value(const int32_t body[2], bool in_struct) {
    if (in_struct) return (crafted){0, 0, 1, {1, 0, 1, 0}, 2, {0, 0, 0, 0, 0, 4}, 3, body, 8, 0};
    return (crafted){0, 0, 1, {1, 0}, 1, {0, 0, 0, 4}, 2, body, 8, 0};
}

static void put_entry(nock_vector *out, int id, bool is_delta, int32_t value) {
    const int32_t body[2] = {value};
    crafted values = one_value(body, id == OUTER);
    put_dictionary(out, id, is_delta, &values);
}

static void put_row(nock_vector *out, int32_t index) {
    const int32_t body[2] = {index};
    crafted batch = one_value(body, false);
    put_batch(out, &batch);
}

/* Row i is {"v": i}, and each has an inner and an outer dictionary message of its own. */
static nock_vector nested_stream(int32_t rows, bool outer_first, bool deltas) {
    nock_vector out = start_stream(NESTED);
    for (int32_t i = 0; i < rows; i++) {
        if (outer_first) put_entry(&out, OUTER, deltas && i, deltas ? i : 0);
        put_entry(&out, INNER, deltas && i, i);
        if (!outer_first) put_entry(&out, OUTER, deltas && i, deltas ? i : 0);
        put_row(&out, deltas ? i : 0);
    }
    return out;
}

/* Asserts the JSON of one row, read from memory or in order, and returns the most memory used. */
static int64_t read_row(nock_vector stream, bool in_order, int64_t row, int32_t value) {
    nock_error err = {0};
    nock_bytes rest = bytes_in(stream);
    char expected[32];
    (void)snprintf(expected, sizeof expected, "{\"v\":%d}", value);
    int64_t before = reset_peak();
    nock_read_options options = {.rows = &(nock_row_range){row, row + 1}, .threads = 1};
    nock_stream *rows = nock_read(in_order ? trickle(&rest) : source_of(rest), &options, &err);
    nock_batch *batch = nock_stream_next(rows, &err);
    char *json = nock_value_json(nock_batch_column(batch, 0), 0, &err);
    assert_ok(err);
    assert_string_equal(json, expected);
    nock_free(json);
    nock_batch_release(batch);
    nock_stream_release(rows);
    return most_bytes_held - before;
}

TEST(a_row_range_over_nested_dictionaries_keeps_no_record_of_their_messages) {
    for (int mode = 0; mode < 4; mode++) {
        nock_vector stream = nested_stream(MANY, mode & 2, false);
        int64_t few = read_row(stream, mode & 1, FEW - 1, FEW - 1);
        assert_in_range(read_row(stream, mode & 1, MANY - 1, MANY - 1), 0, few + WINDOW);
        nock_vector_free(&stream);
    }
}

TEST(deltas_take_memory_only_for_their_values) {
    enum { ENTRIES = 50 };
    for (int mode = 0; mode < 4; mode++) {
        nock_vector stream = nested_stream(ENTRIES, mode & 2, true);
        for (int32_t row = ENTRIES; row < MANY; row++) {
            put_dictionary(&stream, INNER, true, &(crafted){.node_count = 1, .buffer_count = 2});
            put_dictionary(&stream, OUTER, true, &(crafted){.node_count = 2, .buffer_count = 3});
            put_row(&stream, row % ENTRIES);
        }
        int64_t few = read_row(stream, mode & 1, FEW - 1, ENTRIES - 1);
        assert_in_range(read_row(stream, mode & 1, MANY - 1, ENTRIES - 1), 0, few + WINDOW);
        nock_vector_free(&stream);
    }
}

TEST(dictionaries_with_no_batch_between_them_take_no_memory) {
    int64_t peaks[2];
    for (int i = 0; i < 2; i++) {
        nock_vector stream = start_stream(NESTED);
        for (int32_t k = 0; k < (i ? 10000 : 10); k++) {
            put_entry(&stream, INNER, false, 7);
            put_entry(&stream, OUTER, false, 0);
        }
        put_row(&stream, 0);
        peaks[i] = read_row(stream, false, 0, 7);
        nock_vector_free(&stream);
    }
    assert_int_equal(peaks[1], peaks[0]);
}

TEST(an_outer_dictionary_keeps_the_inner_one_that_it_came_with) {
    nock_error err = {0};
    nock_vector stream = nested_stream(2, false, false);
    put_entry(&stream, INNER, false, 50);
    put_row(&stream, 0);
    put_entry(&stream, OUTER, true, 0);
    put_entry(&stream, OUTER, true, 1);
    put_entry(&stream, INNER, true, 60);
    for (int32_t i = 0; i < 3; i++) put_row(&stream, i);
    const int32_t values[] = {0, 1, 1, 1, 50, 60};
    nock_reader *reader = nock_reader_open(source_of(bytes_in(stream)), NULL, &err);
    for (int64_t row = NOCK_COUNT(values) - 1; row >= 0; row--) {
        read_row(stream, false, row, values[row]);
        read_row(stream, true, row, values[row]);
        nock_batch *batch = nock_reader_batch(reader, row, &err);
        char *json = nock_value_json(nock_batch_column(batch, 0), 0, &err);
        assert_ok(err);
        assert_int_equal(strtol(json + strlen("{\"v\":"), NULL, 10), values[row]);
        nock_free(json);
        nock_batch_release(batch);
    }
    nock_reader_release(reader);
    nock_vector_free(&stream);
}

static void read_in_order(void *stream, nock_error *err) {
    nock_bytes rest = *(nock_bytes *)stream;
    nock_read_options options = {.rows = &(nock_row_range){1, 9}, .threads = 1};
    nock_stream *rows = nock_read(trickle(&rest), &options, err);
    for (nock_batch *batch; (batch = nock_stream_next(rows, err));) nock_batch_release(batch);
    nock_stream_release(rows);
}

TEST(nested_dictionaries_survive_failed_allocations) {
    nock_vector stream = nested_stream(5, true, true);
    nock_bytes bytes = bytes_in(stream);
    fail_each_allocation(read_in_order, &bytes);
    nock_vector_free(&stream);
}

/* The simple type of a dictionary of `count` strings, of which the last may repeat the first. */
static nock_type_id simple_type_of(const char *pattern, int count, bool repeats) {
    nock_error err = {0};
    nock_vector body = {0}, text = {0};
    for (int i = 0; i <= count; i++) {
        char value[64];
        int size =
            snprintf(value, sizeof value, "%s%d", pattern, repeats && i == count - 1 ? 0 : i);
        nock_vector_append(&body, &text.size, 8, &err);
        if (i < count) nock_vector_append(&text, value, size, &err);
    }
    int64_t offsets = body.size;
    nock_vector_append(&body, text.data, text.size, &err);
    nock_flat_pad(&body, &err);
    nock_vector stream = start_stream("x: dictionary<int32, large_utf8>");
    crafted values = {
        0, 0,         count,     {count, 0}, 1, {0, 0, 0, offsets, offsets, text.size},
        3, body.data, body.size, 0};
    put_dictionary(&stream, 0, false, &values);
    put_row(&stream, 0);
    nock_reader *reader =
        nock_reader_open(source_of(bytes_in(stream)), &(nock_read_options){.simple = true}, &err);
    assert_ok(err);
    nock_type_id id = nock_schema_field(nock_reader_schema(reader), 0)->type->id;
    nock_reader_release(reader);
    nock_vector_free(&stream);
    nock_vector_free(&body);
    nock_vector_free(&text);
    return id;
}

TEST(a_dictionary_is_categorical_only_if_its_strings_are_distinct) {
    const char *patterns[] = {"", "too long to be its own key "};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(simple_type_of(patterns[i], 5000, false), NOCK_DICTIONARY);
        assert_int_not_equal(simple_type_of(patterns[i], 5000, true), NOCK_DICTIONARY);
    }
}

typedef struct busy {
    nock_reader *reader;
    atomic_bool has_begun, stops;
} busy;

/* Each batch replaces the dictionary, which is decoded while the reader's mutex is held. */
static void *alternate(void *context) {
    busy *self = context;
    nock_error err = {0};
    for (int64_t i = 0; !self->stops; i++, self->has_begun = true)
        nock_batch_release(nock_reader_batch(self->reader, i % 2, &err));
    return err.code ? NULL : self;
}

TEST(a_child_that_is_forked_while_another_thread_reads_can_use_the_reader) {
    enum { ENTRIES = 1 << 20 };
    nock_error err = {0};
    nock_vector stream = start_stream("x: dictionary<int32, int8>");
    void *zeros = calloc(1, ENTRIES);
    for (int i = 0; i < 2; i++) {
        crafted values = {0, 0, ENTRIES, {ENTRIES, 0}, 1, {0, 0, 0, ENTRIES}, 2, zeros, ENTRIES, 0};
        put_dictionary(&stream, 0, false, &values);
        put_row(&stream, i);
    }
    free(zeros);
    busy work = {.reader = nock_reader_open(source_of(bytes_in(stream)), NULL, &err)};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, alternate, &work), 0);
    while (!work.has_begun) sched_yield();
    int status = 0;
    for (int i = 0; i < 20 && !status; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(60); /* ends a child that hangs */
            _exit(!nock_reader_batch(work.reader, 0, &err) ||
                  nock_reader_row_count(work.reader, &err) != 2);
        }
        waitpid(child, &status, 0);
    }
    work.stops = true;
    void *result;
    pthread_join(thread, &result);
    assert_int_equal(status, 0);
    assert_non_null(result);
    nock_reader_release(work.reader);
    nock_vector_free(&stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COUNTING_TEST(a_row_range_over_nested_dictionaries_keeps_no_record_of_their_messages),
        COUNTING_TEST(deltas_take_memory_only_for_their_values),
        COUNTING_TEST(dictionaries_with_no_batch_between_them_take_no_memory),
        cmocka_unit_test(an_outer_dictionary_keeps_the_inner_one_that_it_came_with),
        cmocka_unit_test(nested_dictionaries_survive_failed_allocations),
        cmocka_unit_test(a_dictionary_is_categorical_only_if_its_strings_are_distinct),
        cmocka_unit_test(a_child_that_is_forked_while_another_thread_reads_can_use_the_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
