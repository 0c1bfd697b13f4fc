#include "support/columns.h"

#include "array/size.h"
#include "build/canonical.h"
#include "build/core/state.h"
#include "simd/kernels.h"
#include "stream/batch.h"
#include "support/random.h"

static nock_error err;

static nock_batch *batch_of(const char *schema_text, nock_cell first, nock_cell second) {
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    nock_rows_add(rows, first, &err);
    nock_rows_add(rows, second, &err);
    nock_batch *batch = nock_rows_finish(rows, &err);
    nock_rows_release(rows);
    nock_schema_release(schema);
    assert_ok(err);
    return batch;
}

static void assert_rows(nock_batch *batch, const char *expected) {
    assert_ok(err);
    assert_int_equal(nock_array_null_count(nock_batch_array(batch)), 0);
    assert_slots(nock_batch_array(batch), expected);
    nock_batch_release(batch);
}

TEST(concat_keeps_unused_entries_and_shares_a_lone_dictionary) {
    const char *type = "dictionary<int8, utf8>";
    nock_array *whole = COLUMN(type, TEXT("a"), TEXT("b"), NONE);
    const nock_array *parts[] = {nock_array_slice(whole, 1, 2, &err), whole,
                                 COLUMN(type, TEXT("c"), TEXT("b"))};
    nock_array *joined = nock_array_concat(parts, 2, &err);
    assert_ptr_equal(nock_array_dictionary(joined), nock_array_dictionary(whole));
    nock_array_release(joined);
    joined = nock_array_concat(parts, 3, &err);
    assert_slots(nock_array_dictionary(joined), "\"a\" \"b\" \"c\"");
    assert_made(joined, "\"b\" null \"a\" \"b\" null \"c\" \"b\"");
    for (int i = 0; i < 3; i++) nock_array_release(parts[i]);
}

TEST(a_result_too_large_for_the_caches_has_the_same_slots_in_every_tier) {
    enum { ROWS = 20000, PARTS = 40 };
    nock_schema *schema = nock_schema_parse(
        "a: int8, b: decimal128(30, 2) not null, c: utf8, d: large_binary, e: list<int32>", &err);
    nock_batch *sources[] = {random_batch(schema, ROWS, 1, 0), random_batch(schema, ROWS, 2, 1)};
    const nock_array *parts[PARTS];
    for (int i = 0; i < PARTS; i++)
        parts[i] = nock_array_slice(&sources[i % 2]->rows, i, ROWS - 3 * i, &err);
    for (int tier = 0; nock_simd_available(tier); tier++) {
        nock_simd_chosen = nock_simd_available(tier);
        nock_array *joined = nock_array_concat(parts, PARTS, &err);
        assert_ok(err);
        assert_true(nock_array_size(joined, 0, joined->length, NOCK_SIZE_STORED) > 20 << 20);
        for (int64_t i = 0, start = 0; i < PARTS; start += parts[i++]->length) {
            nock_array *part = nock_array_slice(joined, start, parts[i]->length, &err);
            assert_true(nock_array_equal(part, parts[i]));
            nock_array_release(part);
        }
        nock_array unvouched = *joined->children[0];
        unvouched.canonical = false;
        assert_true(nock_is_canonical(&unvouched, 0, unvouched.length));
        nock_array_release(joined);
    }
    for (int i = 0; i < PARTS; i++) nock_array_release(parts[i]);
    for (int i = 0; i < 2; i++) nock_batch_release(sources[i]);
    nock_schema_release(schema);
}

TEST(concat_names_the_input_that_does_not_match) {
    const nock_array *parts[] = {COLUMN("int8", INT(1)), COLUMN("int16", INT(1)), NULL};
    assert_null(nock_array_concat(parts, 2, &err));
    assert_error(err, NOCK_INVALID, "array 1: it is int16, but the first is int8");
    assert_null(nock_array_concat(parts + 1, 2, &err));
    assert_error(err, NOCK_MISUSE, "array 1: it is missing");
    assert_null(nock_array_concat(parts, 0, &err));
    assert_error(err, NOCK_MISUSE, "nothing to concatenate");
    for (int i = 0; i < 2; i++) nock_array_release(parts[i]);
}

TEST(take_refuses_indices_out_of_range) {
    nock_array *array = COLUMN("utf8", TEXT("a"), TEXT("b")),
               *empty = nock_array_slice(array, 0, 0, &err);
    const struct {
        const nock_array *source, *indices;
        nock_code code;
        const char *message;
    } cases[] = {
        {array, COLUMN("int8", INT(1), INT(-1)), NOCK_INVALID,
         "row 1: index -1 is out of range for 2 rows"},
        {array, COLUMN("uint64", NONE, INT(2)), NOCK_INVALID, "row 1: index 2 is"},
        {empty, COLUMN("int32", NONE, INT(0)), NOCK_INVALID, "row 1: index 0 is"},
        {array, COLUMN("float64", INT(0)), NOCK_MISUSE, "must be integers"},
        {array, NULL, NOCK_MISUSE, "missing"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_null(nock_array_take(cases[i].source, cases[i].indices, &err));
        assert_error(err, cases[i].code, cases[i].message);
        nock_array_release(cases[i].indices);
    }
    assert_null(nock_array_filter(array, array, &err));
    assert_error(err, NOCK_MISUSE, "the mask must be 2 slots of bool");
    nock_array_release(array);
    nock_array_release(empty);
}

TEST(batches_are_joined_taken_and_filtered_as_arrays_are) {
    const nock_batch *batches[] = {
        batch_of("a: int8, b: utf8", NOCK_CELLS(INT(1), TEXT("x")), NOCK_CELLS(INT(2), NONE)),
        batch_of("a: int8 not null, b: utf8", NOCK_CELLS(INT(3), NONE), NOCK_CELLS(INT(4), NONE))};
    nock_array *indices = COLUMN("uint8", NONE, INT(0)),
               *mask = COLUMN("bool", NONE, nock_cell_bool(true));
    assert_rows(nock_batch_take(batches[0], indices, &err),
                "{\"a\":null,\"b\":null} {\"a\":1,\"b\":\"x\"}");
    assert_rows(nock_batch_filter(batches[0], mask, &err), "{\"a\":2,\"b\":null}");
    assert_rows(nock_batch_concat(batches + 1, 1, &err),
                "{\"a\":3,\"b\":null} {\"a\":4,\"b\":null}");
    assert_null(nock_batch_take(batches[1], indices, &err));
    assert_error(err, NOCK_INVALID, "column a: a null index");
    assert_null(nock_batch_concat(batches, 2, &err));
    assert_error(err, NOCK_INVALID, "batch 1: ");
    nock_array_release(indices);
    nock_array_release(mask);
    for (int i = 0; i < 2; i++) nock_batch_release(batches[i]);
}

/* Few rows are copied with their text, and many point into their sources. */
TEST(joined_views_outlive_their_sources) {
    enum { PARTS = 7 };
    for (int length = 3; length <= 300; length *= 100) {
        nock_builder *all = builder_of("utf8_view");
        const nock_array *parts[PARTS];
        for (int i = 0; i < PARTS; i++) {
            nock_builder *part = builder_of("utf8_view");
            for (int row = 0; row < length; row++) {
                char text[64];
                snprintf(text, sizeof text, "%*d", row % 3 * 12, i * 1000 + row);
                nock_append_string(part, row % 5 == 1 ? NULL : text, &err);
                nock_append_string(all, row % 5 == 1 ? NULL : text, &err);
            }
            parts[i] = finish_and_release(part);
        }
        nock_array *joined = nock_array_concat(parts, PARTS, &err),
                   *expected = finish_and_release(all);
        for (int i = 0; i < PARTS; i++) nock_array_release(parts[i]);
        assert_true(nock_array_equal(joined, expected));
        nock_array_release(joined);
        nock_array_release(expected);
    }
}

static void assert_null_is_empty(nock_array *array, int64_t row) {
    assert_ok(err);
    assert_true(nock_array_is_null(array, row));
    if (array->type->layout == NOCK_LAYOUT_VIEW) {
        assert_memory_equal(nock_view_at(array, row), nock_zeros, sizeof(nock_view));
    } else {
        assert_int_equal(nock_list_at(array, row).count, 0);
        assert_in_range(nock_list_at(array, row).start, 0, array->children[0]->length);
    }
    nock_array_release(array);
}

TEST(copies_of_views_and_list_views_leave_out_what_lies_under_nulls) {
    nock_array *sources[] = {COLUMN("utf8_view", TEXT("longer than an inline view"), NONE),
                             COLUMN("list_view<int8>", NOCK_CELLS(INT(1)), NONE)};
    nock_array *indices = COLUMN("int8", INT(0), INT(1));
    nock_array *mask = COLUMN("bool", nock_cell_bool(true), nock_cell_bool(true));
    for (int i = 0; i < 2; i++) {
        nock_array *source = sources[i];
        source->canonical = false;
        size_t width = (size_t)source->type->width;
        memset((uint8_t *)nock_slot(source, 1), 0x7F, width);
        if (i) memset((uint8_t *)source->buffers[2].data + width, 0x7F, width);
        assert_null_is_empty(nock_array_take(source, indices, &err), 1);
        assert_null_is_empty(nock_array_filter(source, mask, &err), 1);
        assert_null_is_empty(nock_array_concat((const nock_array *[]){source, source}, 2, &err), 3);
        nock_builder *builder = nock_builder_create(source->type, &err);
        /* This is how concat copies long arrays. */
        builder->tree->borrows_views = true;
        nock_append_array(builder, source, 0, 2, &err);
        assert_null_is_empty(finish_and_release(builder), 1);
        nock_array_release(source);
    }
    nock_array_release(indices);
    nock_array_release(mask);
}

TEST(rows_from_a_batch_that_the_caller_made_count_as_made_by_the_caller) {
    nock_batch *built = batch_of("a: int8 not null", NOCK_CELLS(INT(1)), NOCK_CELLS(INT(2)));
    nock_batch *made = nock_batch_create(built->schema, built->rows.children, 2, &err);
    nock_array *indices = COLUMN("int8", INT(1));
    nock_batch *results[] = {nock_batch_take(built, indices, &err),
                             nock_batch_take(made, indices, &err),
                             nock_batch_concat((const nock_batch *[]){built, made}, 2, &err)};
    assert_ok(err);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(results[i]->caller_made, i > 0);
        nock_batch_release(results[i]);
    }
    nock_array_release(indices);
    nock_batch_release(made);
    nock_batch_release(built);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concat_keeps_unused_entries_and_shares_a_lone_dictionary),
        cmocka_unit_test(a_result_too_large_for_the_caches_has_the_same_slots_in_every_tier),
        cmocka_unit_test(concat_names_the_input_that_does_not_match),
        cmocka_unit_test(take_refuses_indices_out_of_range),
        cmocka_unit_test(batches_are_joined_taken_and_filtered_as_arrays_are),
        cmocka_unit_test(joined_views_outlive_their_sources),
        cmocka_unit_test(copies_of_views_and_list_views_leave_out_what_lies_under_nulls),
        cmocka_unit_test(rows_from_a_batch_that_the_caller_made_count_as_made_by_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
