/* Inputs whose types differ, read as one table and written to one schema. */
#include "support/columns.h"
#include "support/random.h"
#include "support/trips.h"

#include <sys/stat.h>

static nock_error err;

/* Takes over the columns. */
static nock_batch *batch_of(const char *text, nock_metadata metadata, nock_array *const *columns) {
    nock_schema *plain = nock_schema_parse(text, &err);
    int64_t count = nock_schema_field_count(plain);
    nock_schema *schema = nock_schema_create(nock_schema_field(plain, 0), count, &metadata, &err);
    nock_batch *batch = nock_batch_create(schema, (const nock_array *const *)columns,
                                          nock_array_length(columns[0]), &err);
    assert_ok(err);
    for (int64_t i = 0; i < count; i++) nock_array_release(columns[i]);
    nock_schema_release(plain);
    nock_schema_release(schema);
    return batch;
}

#define BATCH(text, ...) batch_of(text, (nock_metadata){0}, (nock_array *[]){__VA_ARGS__})
#define ONE(type, ...) BATCH("x: " type, COLUMN(type, __VA_ARGS__))

/* Takes over the batch. */
static bool put(const char *path, nock_batch *batch, const nock_write_options *options) {
    nock_writer *writer = nock_create(path, nock_batch_schema(batch), options, &err);
    nock_writer_write(writer, batch, &err);
    nock_batch_release(batch);
    return nock_writer_finish(writer, &err);
}

static nock_stream *read_both(const nock_read_options *options, nock_chain_options chaining) {
    nock_source sources[] = {nock_source_path("a.arrow"), nock_source_path("b.arrow")};
    return nock_read_all(sources, 2, options, &chaining, &err);
}

/* Takes over the stream. */
static void assert_table(nock_stream *stream, const char *schema, const char *csv) {
    nock_bytes bytes = {0};
    char *text = nock_schema_text(nock_stream_schema(stream), &err);
    nock_write(nock_sink_memory(&bytes), stream, &(nock_write_options){.file_type = "csv"}, &err);
    assert_ok(err);
    assert_string_equal(text, schema);
    if (!nock_bytes_equal(bytes, nock_string(csv))) fail_msg("%.*s", (int)bytes.size, bytes.data);
    nock_free(text);
    free_bytes(bytes);
    nock_stream_release(stream);
}

TEST(inputs_meet_in_their_common_types) {
    put("a.arrow",
        BATCH("n: int8 not null, t: null", COLUMN("int8", INT(-1)), COLUMN("null", NONE)), NULL);
    put("b.arrow",
        BATCH("t: utf8, n: uint32", COLUMN("utf8", TEXT("b")), COLUMN("uint32", INT(70000))), NULL);
    for (int lazy = 0; lazy < 2; lazy++)
        assert_table(read_both(NULL, (nock_chain_options){.lazy = lazy}), "n: int64, t: utf8",
                     "n,t\r\n-1,\r\n70000,b\r\n");
    nock_stream *streams[] = {nock_open("b.arrow", NULL, &err), nock_open("a.arrow", NULL, &err)};
    assert_table(nock_stream_chain(streams, 2, NULL, &err), "t: utf8, n: int64",
                 "t,n\r\nb,70000\r\n,-1\r\n");
}

TEST(a_missing_column_needs_unify) {
    put("a.arrow", BATCH("x: int8 not null", COLUMN("int8", INT(1))), NULL);
    put("b.arrow", BATCH("y: utf8 not null", COLUMN("utf8", TEXT("b"))), NULL);
    assert_null(read_both(NULL, (nock_chain_options){0}));
    assert_int_equal(err.detail, NOCK_FIELD_MISSING);
    assert_non_null(strstr(err.message, "b.arrow"));
    assert_error(err, NOCK_INVALID, "column x");
    assert_table(read_both(NULL, (nock_chain_options){.unify = true}), "x: int8, y: utf8",
                 "x,y\r\n1,\r\n,b\r\n");
}

TEST(a_time_that_the_finer_unit_cannot_count_is_an_error) {
    put("a.arrow", ONE("timestamp[ns]", INT(1)), NULL);
    put("b.arrow", ONE("timestamp[s]", INT(1), INT(253402300799)), NULL);
    nock_stream *stream = read_both(NULL, (nock_chain_options){0});
    nock_write(nock_sink_path("out.arrow"), stream, NULL, &err);
    nock_stream_release(stream);
    assert_non_null(strstr(err.message, "b.arrow"));
    assert_error(err, NOCK_INVALID, "column x, row 1");
}

TEST(a_pipe_that_is_opened_late_is_cast_to_what_was_promised) {
    put("a.arrow", ONE("int16", INT(300)), NULL);
    put("b.arrows", ONE("int8", INT(2)), NULL);
    nock_bytes bytes = get_file("b.arrows"), rest = bytes;
    nock_source sources[] = {nock_source_path("a.arrow"), trickle(&rest)};
    assert_table(nock_read_all(sources, 2, NULL, &(nock_chain_options){.lazy = true}, &err),
                 "x: int16", "x\r\n300\r\n2\r\n");
    free_bytes(bytes);
}

/* Metadata */

static void put_stating(const char *path, const char *type, const char *key, const char *value) {
    char text[100];
    snprintf(text, sizeof text, "x: %s", type);
    nock_pair pair = {nock_string(key), nock_string(value)};
    put(path, batch_of(text, (nock_metadata){&pair, 1}, (nock_array *[]){COLUMN(type, INT(1))}),
        NULL);
}

static void assert_states(nock_stream *stream, const char *key, const char *value) {
    assert_ok(err);
    assert_string_equal(
        nock_metadata_get(nock_schema_metadata(nock_stream_schema(stream)), key).data, value);
    nock_write(nock_sink_path("out.arrow"), stream, NULL, &err);
    assert_ok(err);
    nock_stream_release(stream);
}

#define PANDAS(type, dtype)                                                                        \
    "{\"columns\":[{\"field_name\":\"x\",\"pandas_type\":\"" type "\",\"numpy_type\":\"" dtype     \
    "\",\"metadata\":null}]}"
#define FEATURE(text) "{\"info\":{\"features\":{\"x\":" text "}}}"
#define VALUE(type) FEATURE("{\"dtype\":\"" type "\",\"_type\":\"Value\"}")
#define LABELS(name) FEATURE("{\"names\":[\"" name "\"],\"_type\":\"ClassLabel\"}")

TEST(metadata_that_names_a_type_follows_the_common_one) {
    nock_chain_options plain = {0};
    put_stating("a.arrow", "int8", "pandas", PANDAS("int8", "int8"));
    put_stating("b.arrow", "int64", "pandas", PANDAS("int64", "Int64"));
    assert_states(read_both(NULL, plain), "pandas", PANDAS("int64", "Int64"));
    nock_stream *narrow = nock_open("a.arrow", NULL, &err);
    nock_write(nock_sink_path("b.arrow"), narrow, &(nock_write_options){.append = true}, &err);
    nock_stream_release(narrow);
    assert_states(nock_open("b.arrow", NULL, &err), "pandas", PANDAS("int64", "Int64"));

    put_stating("b.arrow", "uint8", "pandas", PANDAS("uint8", "uint8"));
    assert_states(read_both(NULL, plain), "pandas", PANDAS("mixed", "object"));
    nock_read_options chosen = {.types = (nock_type_choice[]){{"x", "float64"}, {0}}};
    assert_states(read_both(&chosen, plain), "pandas", PANDAS("mixed", "object"));

    put_stating("a.arrow", "int8", "huggingface", VALUE("int8"));
    put_stating("b.arrow", "int64", "huggingface", VALUE("int64"));
    assert_states(read_both(NULL, plain), "huggingface", VALUE("int64"));
}

TEST(labels_must_agree_whatever_the_types) {
    put_stating("a.arrow", "int8", "huggingface", LABELS("cat"));
    put_stating("b.arrow", "int64", "huggingface", LABELS("dog"));
    assert_null(read_both(NULL, (nock_chain_options){0}));
    assert_int_equal(err.detail, NOCK_METADATA_DIFFERS);
    nock_error_clear(&err);
    put_stating("b.arrow", "int64", "huggingface", LABELS("cat"));
    assert_states(read_both(NULL, (nock_chain_options){0}), "huggingface", LABELS("cat"));
}

/* Dictionaries */

static void put_numbered(const char *path, int first, int count) {
    nock_builder *builder = builder_of("dictionary<int8, int32>");
    for (int i = 0; i < count; i++) nock_append_cell(builder, INT(first + i), &err);
    put(path, BATCH("x: dictionary<int8, int32>", finish_and_release(builder)), NULL);
}

/* The one batch of the file that both inputs give, or NULL. */
static nock_batch *joined_batch(void) {
    nock_stream *stream = read_both(NULL, (nock_chain_options){0});
    nock_write(nock_sink_path("out.arrow"), stream, NULL, &err);
    nock_stream_release(stream);
    stream = nock_open("out.arrow", NULL, &err);
    nock_batch *batch = nock_stream_next(stream, &err);
    nock_stream_release(stream);
    return batch;
}

TEST(indices_widen_only_if_the_merged_entries_need_it) {
    put_numbered("a.arrow", 0, 100);
    for (int first = 28; first <= 29; first++) {
        put_numbered("b.arrow", first, 100);
        nock_batch *batch = joined_batch();
        assert_ok(err);
        const nock_array *column = nock_batch_column(batch, 0);
        assert_int_equal(nock_type_get_id(nock_type_index(nock_array_type(column))),
                         first == 28 ? NOCK_INT8 : NOCK_INT16);
        assert_int_equal(nock_array_length(nock_array_dictionary(column)), first + 100);
        nock_batch_release(batch);
    }
}

#define ORDERED "dictionary<int8, utf8, ordered>"

TEST(ordered_dictionaries_merge_if_one_order_follows) {
    for (int swap = 0; swap < 2; swap++) {
        put(swap ? "b.arrow" : "a.arrow", ONE(ORDERED, TEXT("mid"), TEXT("top")), NULL);
        put(swap ? "a.arrow" : "b.arrow", ONE(ORDERED, TEXT("low"), TEXT("mid")), NULL);
        nock_batch *batch = joined_batch();
        assert_ok(err);
        assert_slots(nock_array_dictionary(nock_batch_column(batch, 0)), "\"low\" \"mid\" \"top\"");
        assert_slots(nock_batch_column(batch, 0),
                     swap ? "\"low\" \"mid\" \"mid\" \"top\"" : "\"mid\" \"top\" \"low\" \"mid\"");
        nock_batch_release(batch);
    }
    for (int conflict = 0; conflict < 2; conflict++) {
        put("b.arrow", ONE(ORDERED, TEXT(conflict ? "mid" : "low"), TEXT(conflict ? "low" : "top")),
            NULL);
        assert_null(joined_batch());
        assert_int_equal(err.detail, NOCK_DICTIONARY_ORDER);
        nock_error_clear(&err);
    }
}

TEST(a_condition_sees_the_order_that_follows_from_all_inputs) {
    put("a.arrow", ONE(ORDERED, TEXT("mid"), TEXT("top")), NULL);
    put("b.arrow", ONE(ORDERED, TEXT("small"), TEXT("mid")), NULL);
    assert_table(
        read_both(&(nock_read_options){.where = "x > 'small'"}, (nock_chain_options){.lazy = true}),
        "x: " ORDERED, "x\r\nmid\r\ntop\r\nmid\r\n");
}

/* Writers */

TEST(a_writer_takes_what_it_can_cast_and_survives_the_rest) {
    nock_batch *batches[] = {ONE("int16", INT(1)), ONE("int64", INT(2), INT(70000)),
                             ONE("utf8", TEXT("3")), ONE("int64", INT(4))};
    nock_writer *writer = nock_create("a.arrow", nock_batch_schema(batches[0]), NULL, &err);
    assert_true(nock_writer_write(writer, batches[0], &err));
    assert_false(nock_writer_write(writer, batches[1], &err));
    assert_error(err, NOCK_INVALID, "column x, row 1");
    assert_false(nock_writer_write(writer, batches[2], &err));
    assert_error(err, NOCK_INVALID, "utf8, not int16");
    assert_true(nock_writer_write(writer, batches[3], &err));
    nock_writer_finish(writer, &err);
    assert_table(nock_open("a.arrow", NULL, &err), "x: int16", "x\r\n1\r\n4\r\n");
    for (int i = 0; i < 4; i++) nock_batch_release(batches[i]);
}

TEST(an_append_casts_its_rows_to_the_target) {
    nock_write_options append = {.append = true};
    put("a.arrow",
        BATCH("x: int8 not null, y: int8", COLUMN("int8", INT(1)), COLUMN("int8", INT(2))), NULL);
    nock_batch *swapped = BATCH("y: int8, x: int8", COLUMN("int8", INT(4)), COLUMN("int8", INT(3)));
    assert_null(
        nock_rows_attach(nock_create("a.arrow", nock_batch_schema(swapped), &append, &err), &err));
    assert_error(err, NOCK_INVALID, "the schemas differ");
    assert_true(put("a.arrow", swapped, &append));
    assert_false(put("a.arrow", ONE("int64", INT(5)), &append));
    assert_int_equal(err.detail, NOCK_FIELD_MISSING);
    nock_error_clear(&err);
    append.unify = true;
    assert_false(put("a.arrow", ONE("int64", NONE), &append));
    assert_error(err, NOCK_INVALID, "column x");
    assert_true(put("a.arrow", ONE("int64", INT(5)), &append));
    assert_table(nock_open("a.arrow", NULL, &err), "x: int8 not null, y: int8",
                 "x,y\r\n1,2\r\n3,4\r\n5,\r\n");
}

TEST(plain_rows_make_up_neither_an_order_nor_the_categories_of_an_enum) {
    nock_write_options append = {.append = true};
    put("a.arrow", ONE(ORDERED, TEXT("low")), NULL);
    assert_false(put("a.arrow", ONE("utf8", TEXT("low"), TEXT("lower")), &append));
    assert_error(err, NOCK_INVALID, "lacks the order");

    nock_array *entries = COLUMN("dictionary<int8, utf8>", TEXT("a"));
    nock_pair pair = {nock_string("_PL_ENUM_VALUES2"), nock_string("1;a")};
    nock_field field = {.name = "x", .type = nock_array_type(entries), .metadata = {&pair, 1}};
    nock_schema *schema = nock_schema_create(&field, 1, NULL, &err);
    put("a.arrow", nock_batch_create(schema, (const nock_array *[]){entries}, 1, &err), NULL);
    assert_false(put("a.arrow", ONE("utf8", TEXT("b")), &append));
    assert_error(err, NOCK_INVALID, "_PL_ENUM_VALUES2");
    put("b.arrow", ONE("utf8", TEXT("b")), NULL);
    nock_stream *both = read_both(NULL, (nock_chain_options){0});
    assert_ok(err);
    assert_int_equal(nock_schema_field(nock_stream_schema(both), 0)->metadata.count, 0);
    assert_table(both, "x: utf8", "x\r\na\r\nb\r\n");
    nock_schema_release(schema);
    nock_array_release(entries);
}

/* Any types */

static nock_stream *random_stream(const nock_type *type, uint64_t seed) {
    nock_schema *schema =
        nock_schema_create(&(nock_field){.name = "x", .type = type}, 1, NULL, &err);
    nock_batch *batch = random_batch(schema, 20, seed, seed);
    nock_stream *stream = nock_stream_of(schema, (const nock_batch *[]){batch}, 1, &err);
    nock_batch_release(batch);
    nock_schema_release(schema);
    return stream;
}

/* Only a finer unit, or float64 for an integer of 64 bits, may be unable to hold a value. */
static bool may_lack_values(const nock_type *type) {
    char *text = nock_type_text(type, &err);
    bool found = strstr(text, "timestamp") || strstr(text, "duration") || strstr(text, "float64");
    nock_free(text);
    return found;
}

static void assert_casts_back(const nock_batch *batch, const nock_type *type, uint64_t seed) {
    nock_stream *stream = random_stream(type, seed);
    nock_batch *original = nock_stream_next(stream, &err);
    nock_error problem = {0};
    nock_batch *back = nock_batch_cast(batch, nock_stream_schema(stream), NULL, &problem);
    /* Some casts, such as that from the null type, go only one way. */
    if (problem.detail != NOCK_SCHEMA_DIFFERS && !nock_batch_equal(back, original))
        fail_msg("%s has changed: %s", nock_type_text(type, &err), problem.message);
    nock_batch_release(back);
    nock_batch_release(original);
    nock_stream_release(stream);
}

TEST(any_two_types_that_meet_are_chained_with_no_value_changed) {
    enum { COUNT = 150 };
    nock_type *types[COUNT];
    uint64_t seed = 11;
    for (int i = 0; i < COUNT; i++) types[i] = random_type(&seed, i % 3, 0);
    for (int pair = 0; pair < COUNT * COUNT; pair++) {
        const nock_type *a = types[pair / COUNT], *b = types[pair % COUNT];
        nock_type *common = nock_type_common(a, b, &(nock_error){0});
        if (!common) continue;
        nock_stream *parts[] = {random_stream(a, (uint64_t)pair), random_stream(b, 1)};
        nock_stream *both = nock_stream_chain(parts, 2, &(nock_chain_options){.lazy = true}, &err);
        int64_t rows = 0;
        for (nock_batch *batch; (batch = nock_stream_next(both, &err)); nock_batch_release(batch)) {
            assert_casts_back(batch, rows ? b : a, rows ? 1 : (uint64_t)pair);
            rows += nock_batch_length(batch);
        }
        nock_error outcome = err;
        nock_error_clear(&err);
        if (rows != 40 && outcome.detail != NOCK_METADATA_DIFFERS &&
            !(outcome.detail == NOCK_VALUE_DOES_NOT_FIT && may_lack_values(common)))
            fail_msg("%s and %s: %s", nock_type_text(a, &err), nock_type_text(b, &err),
                     outcome.message);
        nock_stream_release(both);
        nock_type_release(common);
    }
    for (int i = 0; i < COUNT; i++) nock_type_release(types[i]);
}

static void convert_folder(void *context, nock_error *failure) {
    (void)context;
    nock_bytes bytes = {0};
    nock_stream *stream = nock_open("parts", &(nock_read_options){.threads = 1}, failure);
    nock_write(nock_sink_memory(&bytes), stream, &(nock_write_options){.threads = 1}, failure);
    if (!failure->code) assert_string_equal(nock_stream_progress(stream).name, "parts/2.arrow");
    nock_stream_release(stream);
    free_bytes(bytes);
}

TEST(a_folder_converts_or_runs_out_of_memory_cleanly) {
    assert_int_equal(mkdir("parts", 0777), 0);
    put("parts/1.arrow",
        BATCH("n: int8, x: " ORDERED, COLUMN("int8", INT(1)), COLUMN(ORDERED, TEXT("b"))), NULL);
    put("parts/2.arrow",
        BATCH("x: " ORDERED ", n: uint8", COLUMN(ORDERED, TEXT("a"), TEXT("b")),
              COLUMN("uint8", INT(1), INT(2))),
        NULL);
    fail_each_allocation(convert_folder, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_meet_in_their_common_types),
        cmocka_unit_test(a_missing_column_needs_unify),
        cmocka_unit_test(a_time_that_the_finer_unit_cannot_count_is_an_error),
        cmocka_unit_test(a_pipe_that_is_opened_late_is_cast_to_what_was_promised),
        cmocka_unit_test(metadata_that_names_a_type_follows_the_common_one),
        cmocka_unit_test(labels_must_agree_whatever_the_types),
        cmocka_unit_test(indices_widen_only_if_the_merged_entries_need_it),
        cmocka_unit_test(a_condition_sees_the_order_that_follows_from_all_inputs),
        cmocka_unit_test(ordered_dictionaries_merge_if_one_order_follows),
        cmocka_unit_test(a_writer_takes_what_it_can_cast_and_survives_the_rest),
        cmocka_unit_test(an_append_casts_its_rows_to_the_target),
        cmocka_unit_test(plain_rows_make_up_neither_an_order_nor_the_categories_of_an_enum),
        cmocka_unit_test(any_two_types_that_meet_are_chained_with_no_value_changed),
        cmocka_unit_test(a_folder_converts_or_runs_out_of_memory_cleanly),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
