#include "support/nodes.h"
#include "support/random.h"

static const int64_t huge = INT64_C(1) << 62;

/* `text` is part of the expected message, or empty if the array passes. */
#define assert_expansion(array, values, bytes, text)                                               \
    do {                                                                                           \
        nock_error error = {0};                                                                    \
        nock_limits limits = nock_limits_resolve(                                                  \
            &(nock_limits){.expanded_values = (values), .expanded_bytes = (bytes)});               \
        nock_check_expansion(array, &limits, &column_x, &error);                                   \
        assert_error(error, *(text) ? NOCK_LIMIT : NOCK_OK, text);                                 \
    } while (0)

#define assert_allowed(array) assert_expansion(array, 0, 0, "")
#define assert_too_many(array) assert_expansion(array, 0, 0, "(expanded_values)")
#define assert_too_long(array) assert_expansion(array, 0, 0, "(expanded_bytes)")

/* A node over one child, whose type text stands between `before` and `after`. */
static nock_array *wrap(const char *before, const nock_array *child, const char *after,
                        int64_t length, nock_buffer first, nock_buffer second) {
    nock_error err = {0};
    char *inner = nock_type_text(child->type, &err), text[2000];
    (void)snprintf(text, sizeof text, "%s%s%s", before, inner, after);
    nock_free(inner);
    return over(node(text, length, first, second), child, NULL);
}

/* Each row shows all of the child. */
static nock_array *overlapping(const nock_array *child, int64_t rows) {
    return wrap("list_view<", child, ">", rows, rising(rows, 0, 0),
                rising(rows, (int32_t)child->length, 0));
}

/* In these three, each row shows the child's first slot. */
static nock_array *indices(const nock_array *child, int64_t rows) {
    return wrap("dictionary<int32, ", child, ">", rows, rising(rows, 0, 0), NO_BUFFER);
}

static nock_array *selections(const nock_array *child, int64_t rows) {
    return wrap("dense_union<a: ", child, ">", rows, (nock_buffer){room(rows), rows},
                rising(rows, 0, 0));
}

static nock_array *one_run(const nock_array *child, int64_t rows) {
    return over(wrap("run_end_encoded<int64, ", child, ">", rows, NO_BUFFER, NO_BUFFER),
                node("int64", 1, ITEMS(int64_t, rows), NO_BUFFER), child);
}

static nock_array *one_list(const nock_array *child) {
    return wrap("large_list<", child, ">", 1, ITEMS(int64_t, 0, child->length), NO_BUFFER);
}

static nock_array *one_text(int32_t size) {
    return node("utf8", 1, ITEMS(int32_t, 0, size), (nock_buffer){room(size), size});
}

TEST(values_without_bytes_are_limited) {
    assert_expansion(bare("null", 1001), 1000, 0,
                     "column x: the data expands to at least 1001 values beyond those stored, over "
                     "the limit of 1000");
    assert_expansion(bare("null", 1000), 1000, 0, "");
    assert_too_many(bare("null", huge));
    assert_too_many(bare("struct<>", huge));
    assert_too_many(bare("fixed_size_binary[0]", huge));
    assert_too_many(over(bare("fixed_size_list<int32, 0>", huge), int32_zeros(0), NULL));
    assert_too_many(
        over(bare("fixed_size_list<null, 1073741824>", 1 << 30), bare("null", huge / 4), NULL));
    assert_too_many(one_list(bare("null", huge)));
    assert_too_many(one_run(int32_zeros(1), huge));
    assert_allowed(one_run(int32_zeros(1), 1000000000));
}

TEST(sharing_multiplies_through_every_layout) {
    nock_array *(*const sharers[])(const nock_array *, int64_t) = {overlapping, indices, selections,
                                                                   one_run};
    for (int i = 0; i < 4; i++) {
        assert_too_many(sharers[i](one_list(bare("null", 1 << 20)), 1 << 12));
        assert_allowed(sharers[i](one_list(bare("null", 1 << 20)), 1 << 10));
        assert_too_long(sharers[i](one_text(1 << 24), 1 << 15));
        assert_allowed(sharers[i](one_text(1 << 20), 1 << 16));
    }
    assert_too_long(indices(
        node("fixed_size_binary[16777216]", 1, (nock_buffer){room(1 << 24), 1 << 24}, NO_BUFFER),
        1 << 15));
}

TEST(views_are_limited_by_the_bytes_that_valid_ones_cover) {
    assert_allowed(shared_views(1 << 16, 1 << 20));
    assert_too_long(shared_views(1 << 15, 1 << 24));
    assert_expansion(shared_views(4, 1000), 0, 1500, "bytes beyond those stored");
    assert_expansion(masked(shared_views(4, 1000), "1001"), 0, 1500, "");
}

/* Followed row by row, these would take 2^60 and 2^40 steps. */
TEST(nested_sharing_is_counted_in_linear_time) {
    nock_array *array = int32_zeros(2);
    for (int level = 0; level < 60; level++) array = overlapping(array, 2);
    assert_too_many(array);
    assert_expansion(array, huge + huge / 2, 0, "");
    array = int32_zeros(1);
    for (int level = 0; level < 4; level++) array = one_list(selections(array, 1024));
    assert_too_many(array);
    assert_expansion(array, INT64_C(1) << 41, 0, "");
}

TEST(stored_values_do_not_count) {
    enum { ROWS = 5000 };
    nock_array *numbers = int32_zeros(ROWS), *words = node("utf8", ROWS, rising(ROWS + 1, 0, 2),
                                                           (nock_buffer){room(2 * ROWS), 2 * ROWS});
    nock_array *rows = over(bare("struct<a: int32, b: utf8>", ROWS), numbers, words);
    assert_expansion(rows, 1, 1, "");
    assert_expansion(one_list(rows), 1, 1, "");
    assert_expansion(wrap("list_view<", rows, ">", ROWS, rising(ROWS, 0, 1), rising(ROWS, 1, 0)), 1,
                     1, "");
    assert_expansion(indices(numbers, 10 * ROWS), 1, 1, "");
}

TEST(only_the_runs_within_a_slice_count) {
    nock_array *texts =
        node("utf8", 3, ITEMS(int32_t, 0, 1, 11, 111), (nock_buffer){room(111), 111});
    nock_array *runs = over(bare("run_end_encoded<int32, utf8>", 1003),
                            node("int32", 3, ITEMS(int32_t, 1000, 2000, 3000), NO_BUFFER), texts);
    runs->offset = 999;
    int64_t bytes = 1 + 1000 * 10 + 2 * 100;
    assert_expansion(runs, 0, bytes - 111, "");
    assert_expansion(runs, 0, bytes - 112, "at least 10090 bytes");
    assert_expansion(overlapping(runs, 50), 0, 50 * bytes - 111, "");
    assert_expansion(overlapping(runs, 50), 0, 50 * bytes - 112, "bytes");
}

/* The count in the refusal under these limits, or 0 if the array passes. */
static int64_t counted(const nock_array *array, bool bytes, int64_t limit) {
    nock_error err = {0};
    nock_limits limits = {.expanded_values = bytes ? huge : limit,
                          .expanded_bytes = bytes ? limit : huge};
    if (nock_check_expansion(array, &limits, NULL, &err)) return 0;
    return strtoll(strstr(err.message, "at least ") + strlen("at least "), NULL, 10);
}

TEST(the_quick_bound_never_clears_what_the_exact_count_refuses) {
    int refusals = 0;
    for (uint64_t round = 0; round < 600; round++) {
        uint64_t seed = round;
        nock_type *type = random_type(&seed, (int)(round % 3), RANDOM_NO_EXTENSIONS);
        nock_array *array = random_array(type, 1 + random_below(&seed, 100), round, round % 4);
        const nock_array *shared =
            round % 2 ? overlapping(array, 1000) : one_run(one_list(array), 50);
        for (int bytes = 0; bytes < 2; bytes++) {
            /* Counting values stops soon after the limit, so the whole is found by raising it. */
            int64_t whole = 1;
            for (int64_t step = huge / 2; step; step /= 2)
                whole = nock_max(whole, counted(shared, bytes, whole + step - 1));
            if (whole == 1) continue;
            assert_int_equal(counted(shared, bytes, whole), 0);
            assert_int_equal(counted(shared, bytes, whole - 1), whole);
            refusals++;
        }
        nock_array_release(array);
        nock_type_release(type);
    }
    assert_true(refusals > 600);
}

static void check_expansion(void *array, nock_error *err) {
    nock_limits limits = nock_limits_resolve(&(nock_limits){.expanded_values = 1});
    nock_check_expansion(array, &limits, NULL, err);
}

TEST(running_out_of_memory_is_an_error) {
    nock_array *lists =
        wrap("list_view<", int32_zeros(100), ">", 3, rising(3, 0, 1), rising(3, 1, 0));
    fail_each_allocation(check_expansion, overlapping(lists, 5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NODE_TEST(values_without_bytes_are_limited),
        NODE_TEST(sharing_multiplies_through_every_layout),
        NODE_TEST(views_are_limited_by_the_bytes_that_valid_ones_cover),
        NODE_TEST(nested_sharing_is_counted_in_linear_time),
        NODE_TEST(stored_values_do_not_count),
        NODE_TEST(only_the_runs_within_a_slice_count),
        NODE_TEST(the_quick_bound_never_clears_what_the_exact_count_refuses),
        NODE_TEST(running_out_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
