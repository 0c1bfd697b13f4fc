/* The stream adapters, on streams that come from no file. */
#include "support/columns.h"
#include "support/random.h"
#include "support/trips.h"

static nock_error err;

/* Trips in batches of `each`, with an empty batch between them, which fails at row `fails_at`. */
typedef struct counter {
    int64_t next, total, each, fails_at;
    int64_t pulls, releases;
} counter;

static nock_batch *next_trips(void *context, nock_error *failure) {
    counter *self = context;
    if (self->fails_at && self->next >= self->fails_at) nock_fail(failure, NOCK_IO, "it broke");
    if (failure->code || self->next == self->total) return NULL;
    int64_t left = self->total - self->next;
    int64_t rows = self->pulls++ % 3 == 1 ? 0 : left < self->each ? left : self->each;
    self->next += rows;
    return trips(self->next - rows, rows, failure);
}

static void note_release(void *context) { ((counter *)context)->releases++; }

static nock_stream *stream_of(counter *source, nock_error *failure) {
    nock_batch *model = trips(0, 0, failure);
    nock_stream *stream =
        nock_stream_create(nock_batch_schema(model), next_trips, note_release, source, failure);
    nock_batch_release(model);
    return stream;
}

TEST(a_slice_has_the_rows_that_its_bounds_name_from_either_end) {
    for (int64_t start = -13; start <= 13; start++) {
        for (int64_t stop = -13; stop <= 14; stop++) {
            nock_row_range rows = {start, stop == 14 ? INT64_MAX : stop};
            int64_t from = start < -11 ? 0 : start < 0 ? 11 + start : start;
            int64_t to = stop < 0 ? 11 + stop : stop > 11 ? 11 : stop;
            counter source = {.total = 11, .each = 1 + (start + stop + 26) % 4};
            nock_stream *slice = nock_stream_slice(stream_of(&source, &err), rows, &err);
            assert_int_equal(read_trips(slice, from, &err), to > from ? to - from : 0);
            assert_ok(err);
            assert_int_equal(source.releases, 1);
        }
    }
    counter source = {.total = 5, .each = 2};
    nock_row_range widest = {INT64_MIN, INT64_MAX};
    assert_int_equal(read_trips(nock_stream_slice(stream_of(&source, &err), widest, &err), 0, &err),
                     5);
}

TEST(a_slice_reads_no_batch_behind_its_last_row) {
    counter source = {.total = 1000, .each = 10};
    nock_stream *slice = nock_stream_slice(stream_of(&source, &err), (nock_row_range){5, 20}, &err);
    assert_int_equal(source.pulls, 0);
    assert_int_equal(read_trips(slice, 5, &err), 15);
    assert_int_equal(source.next, 20);
}

TEST(the_rows_before_a_failure_come_out_before_it) {
    counter source = {.total = 100, .each = 10, .fails_at = 30}, again = source;
    nock_row_range last = {-4, INT64_MAX};
    assert_int_equal(read_trips(nock_stream_slice(stream_of(&source, &err), last, &err), 26, &err),
                     4);
    assert_error(err, NOCK_IO, "it broke");
    assert_int_equal(read_trips(nock_stream_rebatch(stream_of(&again, &err), 7, 0, &err), 0, &err),
                     30);
    assert_error(err, NOCK_IO, "it broke");
}

TEST(select_gives_the_columns_in_the_order_named) {
    counter source = {.total = 2, .each = 2}, again = source;
    nock_stream *stream =
        nock_stream_select(stream_of(&source, &err), (const char *[]){"note", "id", NULL}, &err);
    nock_batch *batch = nock_stream_next(stream, &err);
    nock_stream_release(stream);
    assert_int_equal(nock_batch_column_count(batch), 2);
    assert_string_equal(nock_schema_field(nock_batch_schema(batch), 0)->name, "note");
    assert_slots(nock_batch_column(batch, 1), "0 1");
    nock_batch_release(batch);

    assert_null(nock_stream_select(stream_of(&again, &err), (const char *[]){"ciyt", NULL}, &err));
    assert_int_equal(err.detail, NOCK_NO_SUCH_COLUMN);
    assert_error(err, NOCK_MISUSE, "city");
    assert_int_equal(again.releases, 1);
}

TEST(convert_changes_types_and_names_the_row_that_does_not_fit) {
    nock_schema *schema = nock_schema_parse("b: binary", &err);
    nock_array *good = COLUMN("binary", TEXT("a")),
               *bad = COLUMN("binary", TEXT("b"), TEXT("c"), TEXT("\xff"));
    nock_batch *batches[] = {nock_batch_create(schema, (const nock_array *[]){good}, 1, &err),
                             nock_batch_create(schema, (const nock_array *[]){bad}, 3, &err)};
    nock_convert_options options = {.types = (nock_type_choice[]){{"b", "utf8_view"}, {0}}};
    nock_stream *stream = nock_stream_of(schema, (const nock_batch **)batches, 2, &err);
    stream = nock_stream_convert(nock_stream_chain(&stream, 1, NULL, &err), &options, &err);
    nock_batch *first = nock_stream_next(stream, &err);
    assert_int_equal(nock_type_get_id(nock_array_type(nock_batch_column(first, 0))),
                     NOCK_UTF8_VIEW);
    assert_slots(nock_batch_column(first, 0), "\"a\"");
    nock_batch_release(first);
    nock_stream_release(stream);

    stream = nock_stream_of(schema, (const nock_batch **)batches, 2, &err);
    stream = nock_stream_slice(stream, (nock_row_range){2, 4}, &err);
    stream = nock_stream_convert(stream, &options, &err);
    assert_null(nock_stream_next(stream, &err));
    assert_error(err, NOCK_INVALID, "batch 1: column b, row 2");
    nock_stream_release(stream);
    for (int i = 0; i < 2; i++) nock_batch_release(batches[i]);
    nock_array_release(good);
    nock_array_release(bad);
    nock_schema_release(schema);
}

TEST(simple_types_decode_the_dictionaries_of_a_stream) {
    counter source = {.total = 2, .each = 2};
    nock_stream *stream = nock_stream_convert(stream_of(&source, &err),
                                              &(nock_convert_options){.simple = true}, &err);
    char *text = nock_schema_text(nock_stream_schema(stream), &err);
    assert_non_null(strstr(text, "city: large_utf8"));
    nock_free(text);
    nock_stream_release(stream);
}

static nock_stream *labelled(const char *field_value, const char *key, const char *value) {
    nock_pair on_field = {nock_string("labels"), nock_string(field_value)};
    nock_pair pairs[] = {{nock_string("same"), nock_string("1")},
                         {nock_string(key), nock_string(value)}};
    nock_field field = {.name = "x", .type = nock_type_of(NOCK_INT8), .metadata = {&on_field, 1}};
    nock_schema *schema = nock_schema_create(&field, 1, &(nock_metadata){pairs, 2}, &err);
    nock_array *column = COLUMN("int8", INT(1));
    nock_batch *batch = nock_batch_create(schema, (const nock_array *[]){column}, 1, &err);
    nock_stream *stream = nock_stream_of(schema, (const nock_batch *[]){batch}, 1, &err);
    nock_batch_release(batch);
    nock_array_release(column);
    nock_schema_release(schema);
    return stream;
}

static void list_key(void *list, const char *key) {
    size_t size = strlen(list);
    snprintf((char *)list + size, 64 - size, "%s;", key);
}

TEST(a_chain_leaves_out_and_reports_the_entries_that_disagree) {
    char left_out[64] = "";
    nock_stream *parts[] = {labelled("a", "day", "1"), labelled("a", "day", "2"),
                            labelled("a", "day", "1")};
    nock_chain_options options = {.left_out = list_key, .context = left_out};
    nock_stream *chain = nock_stream_chain(parts, 3, &options, &err);
    assert_string_equal(left_out, "day;");
    assert_int_equal(nock_schema_metadata(nock_stream_schema(chain)).count, 1);
    for (int i = 0; i < 3; i++) {
        nock_batch *batch = nock_stream_next(chain, &err);
        assert_ptr_equal(nock_batch_schema(batch), nock_stream_schema(chain));
        assert_int_equal(nock_stream_progress(chain).input, i);
        nock_batch_release(batch);
    }
    assert_null(nock_stream_next(chain, &err));
    assert_ok(err);
    nock_stream_release(chain);
}

TEST(a_chain_refuses_metadata_that_would_change_what_values_mean) {
    nock_stream *parts[] = {labelled("cat,dog", "k", "v"), labelled("dog,cat", "k", "v")};
    assert_null(nock_stream_chain(parts, 2, NULL, &err));
    assert_int_equal(err.detail, NOCK_METADATA_DIFFERS);
    assert_error(err, NOCK_INVALID, "labels");

    nock_stream *again[] = {labelled("cat,dog", "k", "v"), labelled("dog,cat", "k", "v")};
    nock_chain_options options = {.drop_metadata = (const char *[]){"labels", NULL}};
    nock_stream *chain = nock_stream_chain(again, 2, &options, &err);
    assert_ok(err);
    assert_int_equal(nock_schema_field(nock_stream_schema(chain), 0)->metadata.count, 0);
    nock_stream_release(chain);
}

TEST(rebatching_does_not_get_a_forbidden_null_past_the_writer) {
    nock_schema *schema = nock_schema_parse("x: int8 not null", &err);
    nock_array *column = COLUMN("int8", INT(1), NONE);
    nock_batch *batch = nock_batch_create(schema, (const nock_array *[]){column}, 2, &err);
    nock_stream *stream = nock_stream_rebatch(
        nock_stream_of(schema, (const nock_batch *[]){batch, batch}, 2, &err), 4, 0, &err);
    assert_ok(err);
    nock_bytes bytes;
    assert_false(nock_write(nock_sink_memory(&bytes), stream, NULL, &err));
    assert_int_equal(err.detail, NOCK_NULL_NOT_ALLOWED);
    nock_error_clear(&err);
    nock_stream_release(stream);
    nock_batch_release(batch);
    nock_array_release(column);
    nock_schema_release(schema);
}

/* Cutting a table in two, chaining the parts and rebatching them gives the table. */
TEST(adapters_keep_the_rows_of_any_table) {
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        nock_schema *schema = random_schema(&seed, 3, 3, 0);
        nock_batch *whole = random_batch(schema, 40, round, round);
        int64_t cut = (int64_t)(round % 41), each = 1 + (int64_t)(round % 13), done = 0;
        nock_stream *parts[2];
        for (int i = 0; i < 2; i++)
            parts[i] =
                nock_stream_slice(nock_stream_of(schema, (const nock_batch *[]){whole}, 1, &err),
                                  (nock_row_range){i ? cut : 0, i ? 40 : cut}, &err);
        nock_stream *stream =
            nock_stream_rebatch(nock_stream_chain(parts, 2, NULL, &err), each, 0, &err);
        for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); done += each) {
            nock_batch *expected =
                nock_batch_slice(whole, done, 40 - done < each ? 40 - done : each, &err);
            assert_true(nock_batch_equal(batch, expected));
            nock_batch_release(expected);
            nock_batch_release(batch);
        }
        assert_ok(err);
        assert_in_range(done, 40, 39 + each);
        nock_stream_release(stream);
        nock_batch_release(whole);
        nock_schema_release(schema);
    }
}

static void run_every_adapter(void *context, nock_error *failure) {
    (void)context;
    counter first = {.total = 9, .each = 4}, second = first;
    nock_stream *parts[] = {stream_of(&first, failure), stream_of(&second, failure)};
    nock_stream *stream = nock_stream_chain(parts, 2, NULL, failure);
    stream = nock_stream_slice(stream, (nock_row_range){-15, -2}, failure);
    stream = nock_stream_select(stream, (const char *[]){"city", "id", NULL}, failure);
    stream = nock_stream_convert(stream, &(nock_convert_options){.simple = true}, failure);
    stream = nock_stream_rebatch(stream, 5, 0, failure);
    int64_t rows = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, failure)); nock_batch_release(batch))
        rows += nock_batch_length(batch);
    nock_stream_release(stream);
    if (!failure->code) assert_int_equal(rows, 13);
    assert_int_equal(first.releases + second.releases, 2);
}

TEST(each_allocation_may_fail) { fail_each_allocation(run_every_adapter, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_has_the_rows_that_its_bounds_name_from_either_end),
        cmocka_unit_test(a_slice_reads_no_batch_behind_its_last_row),
        cmocka_unit_test(the_rows_before_a_failure_come_out_before_it),
        cmocka_unit_test(select_gives_the_columns_in_the_order_named),
        cmocka_unit_test(convert_changes_types_and_names_the_row_that_does_not_fit),
        cmocka_unit_test(simple_types_decode_the_dictionaries_of_a_stream),
        cmocka_unit_test(a_chain_leaves_out_and_reports_the_entries_that_disagree),
        cmocka_unit_test(a_chain_refuses_metadata_that_would_change_what_values_mean),
        cmocka_unit_test(rebatching_does_not_get_a_forbidden_null_past_the_writer),
        cmocka_unit_test(adapters_keep_the_rows_of_any_table),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
