#include "support/columns.h"
#include "support/random.h"

#include "array/size.h"
#include "build/canonical.h"
#include "compare/equal.h"
#include "stream/rebatcher.h"

enum { MOST = 400, NO_LIMIT = 1 << 30 };

static nock_error err;

typedef struct batches {
    nock_batch *items[MOST];
    int64_t count;
} batches;

static void release_all(batches *list) {
    while (list->count) nock_batch_release(list->items[--list->count]);
}

static batches rebatch(const batches *input, int64_t rows, int64_t bytes, int64_t limit,
                       nock_error *failure) {
    batches output = {0};
    nock_rebatcher *rebatcher =
        nock_rebatcher_create(input->items[0]->schema, rows, bytes, limit, failure);
    for (int64_t i = 0; i < input->count && !failure->code; i++) {
        nock_rebatcher_push(rebatcher, input->items[i]);
        for (nock_batch *batch;
             (batch = nock_rebatcher_pull(rebatcher, i + 1 == input->count, failure));)
            output.items[output.count++] = batch;
    }
    nock_rebatcher_release(rebatcher);
    return output;
}

static void add_column(batches *list, nock_array *column) {
    nock_schema *schema =
        nock_schema_create(&(nock_field){.name = "x", .type = column->type}, 1, NULL, &err);
    list->items[list->count++] =
        nock_batch_create(schema, (const nock_array *[]){column}, column->length, &err);
    nock_schema_release(schema);
    nock_array_release(column);
    assert_ok(err);
}

static void assert_lengths(const batches *list, const char *expected) {
    char found[200] = "";
    for (int64_t i = 0; i < list->count; i++)
        snprintf(found + strlen(found), 24, "%s%lld", i ? " " : "",
                 (long long)list->items[i]->rows.length);
    assert_ok(err);
    assert_string_equal(found, expected);
}

static int64_t size_of(const nock_batch *batch, int64_t start, int64_t count) {
    nock_array *copy = nock_canonical_copy(&batch->rows, start, count, INT64_MAX, &err);
    int64_t size = nock_array_size(copy, 0, count, NOCK_SIZE_COPIED);
    nock_array_release(copy);
    return size;
}

/* Each batch holds the next rows, and as many of them as the budget allows. */
static void assert_greedy(const batches *output, const nock_batch *whole, int64_t rows,
                          int64_t bytes) {
    int64_t start = 0;
    for (int64_t i = 0; i < output->count; i++) {
        int64_t count = output->items[i]->rows.length;
        assert_in_range(count, 1, rows);
        assert_int_equal(nock_equal_prefix(&output->items[i]->rows, 0, &whole->rows, start, count,
                                           NOCK_EQUAL_EXACT),
                         count);
        assert_true(count == 1 || size_of(whole, start, count) <= bytes);
        if (count < rows && start + count < whole->rows.length)
            assert_true(size_of(whole, start, count + 1) > bytes);
        start += count;
    }
    assert_int_equal(start, whole->rows.length);
}

TEST(cuts_depend_only_on_the_rows) {
    for (uint64_t number = 1; number <= 300; number++) {
        uint64_t seed = number;
        nock_schema *schema =
            random_schema(&seed, 1 + random_below(&seed, 3), (int)(number % 3), 0);
        int64_t length = 1 + random_below(&seed, 200), rows = 1 + random_below(&seed, 100);
        nock_batch *forms[] = {random_batch(schema, length, number, 0),
                               random_batch(schema, length, number, seed)};
        int64_t bytes = 1 + random_below(&seed, size_of(forms[0], 0, length));
        for (int round = 0; round < 4; round++) {
            batches input = {0};
            for (int64_t start = 0, count; start < length; start += count) {
                count = round < 2 ? length
                                  : nock_min(length - start,
                                             1 + random_below(&seed, round == 2 ? 5 : 90));
                const nock_batch *form = forms[(round + input.count) % 2];
                input.items[input.count++] = nock_batch_slice(form, start, count, &err);
            }
            batches output = rebatch(&input, rows, bytes, NO_LIMIT, &err);
            assert_ok(err);
            assert_greedy(&output, forms[0], rows, bytes);
            release_all(&input);
            release_all(&output);
        }
        for (int i = 0; i < 2; i++) nock_batch_release(forms[i]);
        nock_schema_release(schema);
    }
}

TEST(input_that_is_right_already_is_not_copied) {
    batches input = {0};
    add_column(&input, COLUMN("utf8", TEXT("a"), TEXT("b"), TEXT("c")));
    add_column(&input, COLUMN("utf8", TEXT("twenty bytes of text"), TEXT("d")));
    add_column(&input, COLUMN("utf8", TEXT("ten bytes."), TEXT("e"), TEXT("f"), TEXT("g")));
    batches output = rebatch(&input, 3, 30, NO_LIMIT, &err);
    assert_lengths(&output, "3 2 3 1");
    assert_ptr_equal(output.items[0], input.items[0]);
    assert_ptr_equal(output.items[1], input.items[1]);
    release_all(&input);
    release_all(&output);
    add_column(&input, COLUMN("int64", INT(1), INT(2), INT(3), INT(4), INT(5)));
    output = rebatch(&input, 100, 16, NO_LIMIT, &err);
    assert_lengths(&output, "2 2 1");
    for (int i = 0; i < 3; i++)
        assert_ptr_equal(output.items[i]->rows.children[0]->buffers[1].data,
                         input.items[0]->rows.children[0]->buffers[1].data);
    release_all(&input);
    release_all(&output);
}

TEST(a_batch_with_metadata_keeps_its_bounds_and_an_empty_one_is_dropped) {
    batches input = {0};
    add_column(&input, COLUMN("int8", INT(1)));
    add_column(&input, finish_and_release(builder_of("int8")));
    add_column(&input, COLUMN("int8", INT(2), INT(3), INT(4)));
    nock_pair pair = {nock_string("k"), nock_string("v")};
    input.items[input.count++] = nock_batch_slice(input.items[2], 0, 1, &err);
    input.items[input.count++] =
        nock_batch_with_metadata(input.items[2], (nock_metadata){&pair, 1}, &err);
    batches output = rebatch(&input, 2, 100, NO_LIMIT, &err);
    assert_lengths(&output, "2 2 1 3");
    assert_ptr_equal(output.items[3], input.items[4]);
    release_all(&input);
    release_all(&output);
}

TEST(a_batch_ends_before_run_ends_or_offsets_overflow) {
    batches input = {0};
    for (int i = 0; i < 3; i++) {
        nock_builder *builder = builder_of("struct<r: run_end_encoded<int16, int8>>");
        nock_append_nulls(builder, 30000, &err);
        add_column(&input, finish_and_release(builder));
    }
    batches output = rebatch(&input, 65536, NO_LIMIT, NO_LIMIT, &err);
    assert_lengths(&output, "32767 32767 24466");
    release_all(&input);
    release_all(&output);
    for (int i = 0; i < 3; i++) {
        nock_builder *builder = builder_of("list<null>");
        for (int row = 0; row < 2; row++) {
            nock_append_nulls(nock_builder_child(builder, 0, &err), 700000000, &err);
            nock_append_nested(builder, &err);
        }
        add_column(&input, finish_and_release(builder));
    }
    output = rebatch(&input, 65536, INT64_MAX, INT64_MAX, &err);
    assert_lengths(&output, "3 3");
    release_all(&input);
    release_all(&output);
}

TEST(a_batch_ends_where_a_dictionary_does_not_merge_and_keeps_none_of_it) {
    const char *type = "struct<a: dictionary<int8, int8>, b: dictionary<int8, int8, ordered>>";
    batches input = {0};
    add_column(&input, COLUMN(type, NOCK_CELLS(INT(1), INT(1))));
    add_column(&input, COLUMN(type, NOCK_CELLS(INT(2), INT(1)), NOCK_CELLS(INT(2), INT(2))));
    add_column(&input, COLUMN(type, NOCK_CELLS(INT(3), INT(7))));
    batches output = rebatch(&input, 100, 100, NO_LIMIT, &err);
    assert_lengths(&output, "3 1");
    assert_slots(output.items[0]->rows.children[0]->children[0]->dictionary, "1 2");
    release_all(&input);
    release_all(&output);
}

TEST(changing_dictionaries_do_not_pile_up_past_the_budget) {
    batches input = {0};
    for (int i = 0; i < 6; i++) add_column(&input, COLUMN("dictionary<int8, int64>", INT(i)));
    batches output = rebatch(&input, 100, 20, NO_LIMIT, &err);
    assert_lengths(&output, "3 3");
    release_all(&input);
    release_all(&output);
}

TEST(a_row_may_pass_the_budget_but_not_the_limit) {
    batches input = {0};
    add_column(&input, COLUMN("utf8", TEXT("a"), TEXT("twenty bytes of text"), TEXT("")));
    batches output = rebatch(&input, 100, 10, 24, &err);
    assert_lengths(&output, "1 1 1");
    release_all(&output);
    output = rebatch(&input, 100, 10, 23, &err);
    assert_error(err, NOCK_LIMIT,
                 "column x, row 1: the values would take more than the limit of 23");
    release_all(&input);
    release_all(&output);
}

static void rebatch_and_release(void *input, nock_error *failure) {
    batches output = rebatch(input, 7, 300, NO_LIMIT, failure);
    release_all(&output);
}

TEST(rebatching_survives_running_out_of_memory) {
    for (uint64_t number = 1; number <= 8; number++) {
        uint64_t seed = number;
        nock_schema *schema = random_schema(&seed, 2, 2, 0);
        batches input = {0};
        while (input.count < 3)
            input.items[input.count++] = random_batch(schema, 5, random_next(&seed), number);
        fail_each_allocation(rebatch_and_release, &input);
        release_all(&input);
        nock_schema_release(schema);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuts_depend_only_on_the_rows),
        cmocka_unit_test(input_that_is_right_already_is_not_copied),
        cmocka_unit_test(a_batch_with_metadata_keeps_its_bounds_and_an_empty_one_is_dropped),
        cmocka_unit_test(a_batch_ends_before_run_ends_or_offsets_overflow),
        cmocka_unit_test(a_batch_ends_where_a_dictionary_does_not_merge_and_keeps_none_of_it),
        cmocka_unit_test(changing_dictionaries_do_not_pile_up_past_the_budget),
        cmocka_unit_test(a_row_may_pass_the_budget_but_not_the_limit),
        cmocka_unit_test(rebatching_survives_running_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
