/* Changing the columns of batches and streams. */
#include "support/columns.h"
#include "support/random.h"

#include "array/array.h"

#define NAMES(...) ((const char *[]){__VA_ARGS__, NULL})

static nock_error err;
static nock_batch *table;

static int make_table(void **state) {
    (void)state;
    nock_array *rows = COLUMN("struct<n: int8, s: struct<a: int8 not null, b: utf8>, n: utf8>",
                              NOCK_CELLS(INT(1), NOCK_CELLS(INT(5), TEXT("u")), TEXT("p")),
                              NOCK_CELLS(INT(2), NONE, TEXT("q")));
    table = nock_batch_from_array(NULL, rows, &err);
    nock_array_release(rows);
    return !table;
}

static int release_table(void **state) {
    (void)state;
    nock_batch_release(table);
    return 0;
}

static nock_stream *stream_of_table(nock_error *failure) {
    return nock_stream_of(nock_batch_schema(table), (const nock_batch *[]){table}, 1, failure);
}

/* Takes over both, which must have these columns and rows. */
static void assert_both(nock_batch *batch, nock_stream *stream, const char *columns,
                        const char *rows) {
    nock_batch *pulled = nock_stream_next(stream, &err);
    char *text = nock_schema_text(nock_stream_schema(stream), &err);
    assert_ok(err);
    assert_string_equal(text, columns);
    assert_slots(nock_batch_array(batch), rows);
    assert_true(nock_batch_equal(batch, pulled));
    nock_free(text);
    nock_batch_release(pulled);
    nock_batch_release(batch);
    nock_stream_release(stream);
}

TEST(fields_and_positions_are_selected) {
    const char **names = NAMES("#2", "s.a", "#1.#1");
    assert_both(nock_batch_select(table, names, &err),
                nock_stream_select(stream_of_table(&err), names, &err),
                "n: utf8, s.a: int8, s.b: utf8",
                "{\"n\":\"p\",\"s.a\":5,\"s.b\":\"u\"} {\"n\":\"q\",\"s.a\":null,\"s.b\":null}");
    assert_null(nock_batch_select(table, NAMES("n"), &err));
    assert_error(err, NOCK_MISUSE, "ambiguous");
    assert_null(nock_batch_select(table, NAMES("#3"), &err));
    assert_error(err, NOCK_MISUSE, "positions count from 0, and there are 3");
}

TEST(the_very_name_comes_before_a_position_or_a_field) {
    nock_batch *first = nock_batch_rename(table, "#0", "s.a", &err);
    nock_batch *both = nock_batch_rename(first, "n", "#1", &err);
    nock_batch *picked = nock_batch_select(both, NAMES("s.a", "#1"), &err);
    assert_slots(nock_batch_column(picked, 0), "1 2");
    assert_slots(nock_batch_column(picked, 1), "\"p\" \"q\"");
    nock_batch_release(picked);
    nock_batch_release(both);
    nock_batch_release(first);
}

static nock_array *first_column(void *context, const nock_batch *batch, nock_error *failure) {
    (void)context, (void)failure;
    return nock_array_retain(nock_batch_column(batch, 0));
}

static void count_release(void *context) { ++*(int *)context; }

TEST(columns_are_dropped_renamed_added_and_replaced) {
    int releases = 0;
    nock_column_maker maker = {
        .make = first_column, .release = count_release, .context = &releases};
    const nock_array *values = nock_batch_column(table, 0);
    const nock_type *type = nock_array_type(values);
    nock_batch *steps[4] = {nock_batch_drop(table, NAMES("#2"), &err)};
    steps[1] = nock_batch_rename(steps[0], "n", "m", &err);
    steps[2] = nock_batch_add(steps[1], &(nock_field){.name = "k"}, values, &err);
    steps[3] = nock_batch_replace(steps[2], "s", &(nock_field){0}, values, &err);
    nock_stream *stream = nock_stream_drop(stream_of_table(&err), NAMES("#2"), &err);
    stream = nock_stream_rename(stream, "n", "m", &err);
    stream = nock_stream_add(stream, &(nock_field){.name = "k", .type = type}, &maker, &err);
    stream = nock_stream_replace(stream, "s", &(nock_field){.type = type}, &maker, &err);
    assert_both(steps[3], stream, "m: int8, s: int8, k: int8",
                "{\"m\":1,\"s\":1,\"k\":1} {\"m\":2,\"s\":2,\"k\":2}");
    for (int i = 0; i < 3; i++) nock_batch_release(steps[i]);
    assert_int_equal(releases, 2);

    nock_field field = {.name = "s", .type = nock_type_of(NOCK_UTF8)};
    assert_null(nock_stream_add(stream_of_table(&err), &field, &maker, &err));
    assert_error(err, NOCK_MISUSE, "there is a column called \"s\" already");
    assert_int_equal(releases, 3);
    stream = nock_stream_replace(stream_of_table(&err), "s", &field, &maker, &err);
    assert_null(nock_stream_next(stream, &err));
    assert_error(err, NOCK_INVALID, "batch 0: column s is int8, but the schema says utf8");
    nock_stream_release(stream);
    assert_null(nock_batch_drop(table, NAMES("s.a"), &err));
    assert_error(err, NOCK_MISUSE, "only whole columns");
    assert_null(nock_batch_add(table, &(nock_field){.name = "k", .type = type}, NULL, &err));
    assert_error(err, NOCK_MISUSE, "column k is missing");
    assert_null(nock_batch_rename(NULL, "a", "b", &err));
    assert_error(err, NOCK_MISUSE, "missing");
}

static nock_stream *labelled(nock_error *failure) {
    nock_pair pairs[] = {{nock_string("a"), nock_string("1")}, {nock_string("b"), nock_string("")}};
    nock_pair removal = {nock_string("a"), {0}};
    nock_stream *stream = stream_of_table(failure);
    stream = nock_stream_set_schema_metadata(stream, (nock_metadata){pairs, 2}, failure);
    stream = nock_stream_set_schema_metadata(stream, (nock_metadata){&removal, 1}, failure);
    stream = nock_stream_set_field_metadata(stream, "s.b", (nock_metadata){pairs, 1}, failure);
    stream = nock_stream_set_field_id(stream, "s.b", 7, failure);
    stream = nock_stream_set_field_id(stream, "#0", 8, failure);
    return nock_stream_set_field_id(stream, "#0", -1, failure);
}

TEST(metadata_and_field_ids_are_set_and_written) {
    nock_bytes bytes;
    nock_stream *stream = labelled(&err);
    nock_write(nock_sink_memory(&bytes), stream, NULL, &err);
    nock_stream_release(stream);
    stream = nock_read(nock_source_memory(bytes.data, bytes.size), NULL, &err);
    assert_ok(err);
    const nock_schema *schema = nock_stream_schema(stream);
    assert_int_equal(nock_schema_metadata(schema).count, 1);
    assert_string_equal(nock_schema_metadata(schema).pairs->key.data, "b");
    const nock_field *inner = nock_type_field(nock_schema_field(schema, 1)->type, 1);
    assert_int_equal(nock_field_id(inner), 7);
    assert_string_equal(nock_metadata_get(inner->metadata, "a").data, "1");
    assert_int_equal(nock_schema_field(schema, 0)->metadata.count, 0);
    nock_stream_release(stream);
    nock_free((void *)bytes.data);

    nock_batch *batch = nock_batch_set_field_id(table, "s", 0, &err);
    assert_int_equal(nock_field_id(nock_schema_field(nock_batch_schema(batch), 1)), 0);
    nock_batch_release(batch);
    nock_pair reserved = {nock_string("ARROW:extension:name"), nock_string("x")};
    assert_null(nock_batch_set_field_metadata(table, "s", (nock_metadata){&reserved, 1}, &err));
    assert_error(err, NOCK_MISUSE, "belongs to an extension type");
}

TEST(a_selected_field_of_any_type_has_its_values_and_the_nulls_of_its_struct) {
    for (uint64_t round = 0; round < 1000; round++) {
        uint64_t seed = round;
        nock_type *type = random_type(&seed, 2, 0);
        nock_type *parent = nock_type_struct(&(nock_field){.name = "f", .type = type}, 1, &err);
        nock_schema *schema =
            nock_schema_create(&(nock_field){.name = "s", .type = parent}, 1, NULL, &err);
        nock_batch *batch = random_batch(schema, random_below(&seed, 150), round, round % 4);
        nock_batch *picked = nock_batch_select(batch, NAMES("s.f"), &err);
        assert_ok(err);
        const nock_array *whole = nock_batch_column(batch, 0),
                         *field = nock_batch_column(picked, 0);
        for (int64_t i = 0; i < whole->length; i++) {
            char *found = nock_value_json(field, i, &err);
            char *stored = nock_value_json(whole->children[0], i, &err);
            assert_string_equal(found, nock_array_is_null(whole, i) ? "null" : stored);
            nock_free(found);
            nock_free(stored);
        }
        nock_bytes bytes = {0};
        const nock_batch *batches[] = {picked};
        nock_stream *stream = nock_stream_of(nock_batch_schema(picked), batches, 1, &err);
        nock_write(nock_sink_memory(&bytes), stream, NULL, &err);
        nock_stream_release(stream);
        if (err.code == NOCK_UNSUPPORTED) nock_error_clear(&err);
        assert_ok(err);
        nock_free((void *)bytes.data);
        nock_batch_release(picked);
        nock_batch_release(batch);
        nock_schema_release(schema);
        nock_type_release(parent);
        nock_type_release(type);
    }
}

static void reshape_stream(void *context, nock_error *failure) {
    (void)context;
    nock_field field = {.name = "k", .type = nock_type_of(NOCK_INT8)};
    nock_stream *stream = nock_stream_drop(labelled(failure), NAMES("#2"), failure);
    stream = nock_stream_add(stream, &field, &(nock_column_maker){.make = first_column}, failure);
    stream =
        nock_stream_select(nock_stream_rename(stream, "s", "t", failure), NAMES("t.a"), failure);
    nock_batch_release(nock_stream_next(stream, failure));
    nock_stream_release(stream);
}

TEST(every_allocation_may_fail) { fail_each_allocation(reshape_stream, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_and_positions_are_selected),
        cmocka_unit_test(the_very_name_comes_before_a_position_or_a_field),
        cmocka_unit_test(columns_are_dropped_renamed_added_and_replaced),
        cmocka_unit_test(metadata_and_field_ids_are_set_and_written),
        cmocka_unit_test(a_selected_field_of_any_type_has_its_values_and_the_nulls_of_its_struct),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, make_table, release_table);
}
