/* What converting shares, refuses and remembers. */
#include "base/vector.h"
#include "build/dictionary.h"
#include "compute/oracle.h"

/* What the tests make is released when they end. */
static nock_vector made_types, made_arrays;
static nock_error err;

static const nock_type *type(const char *text) {
    nock_type *parsed = nock_type_parse(text, &err);
    assert_ok(err);
    assert_true(nock_vector_append(&made_types, &parsed, sizeof(void *), &err));
    return parsed;
}

static const nock_array *own(nock_array *array) {
    if (array)
        assert_true(nock_vector_append(&made_arrays, &array, sizeof(void *), &(nock_error){0}));
    return array;
}

static int release_made(void **state) {
    (void)state;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(void *, made_types); i++)
        nock_type_release(NOCK_ITEMS(nock_type *, made_types)[i]);
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(void *, made_arrays); i++)
        nock_array_release(NOCK_ITEMS(nock_array *, made_arrays)[i]);
    nock_vector_free(&made_types);
    nock_vector_free(&made_arrays);
    return err.code;
}

enum { ALL = 0xFF };

static nock_bitmap valid(uint8_t bits, int64_t length) {
    static uint8_t byte;
    byte = bits;
    return bits == ALL ? nock_all_valid() : nock_bitmap_of(&byte, length);
}

static const nock_array *fixed(const char *text, int64_t length, uint8_t bits, const void *values) {
    const nock_type *parsed = type(text);
    return own(nock_array_make_fixed(parsed, length, valid(bits, length),
                                     nock_buffer_of(values, length * parsed->width), NULL, &err));
}

#define STRINGS(text, ...)                                                                         \
    strings(text, (const char *[]){__VA_ARGS__}, NOCK_COUNT(((const char *[]){__VA_ARGS__})))

static const nock_array *strings(const char *text, const char *const *values, int64_t count) {
    nock_builder *builder = nock_builder_create(type(text), &err);
    for (int64_t i = 0; i < count; i++) nock_append_string(builder, values[i], &err);
    const nock_array *array = own(nock_builder_finish(builder, &err));
    nock_builder_release(builder);
    return array;
}

static const nock_array *list(const char *text, int64_t length, uint8_t bits,
                              const int32_t *offsets, const nock_array *items) {
    return own(nock_array_make_list(type(text), length, valid(bits, length),
                                    nock_offsets32(offsets, length + 1), items, NULL, &err));
}

static const nock_array *dictionary(const char *text, int64_t length, const int32_t *indices,
                                    const nock_array *values) {
    return own(nock_array_make_dictionary(type(text), length, nock_all_valid(),
                                          nock_buffer_of(indices, 4 * length), values, NULL, &err));
}

static const nock_array *as(const nock_array *array, const char *text) {
    assert_ok(err);
    return own(convert_to(array, type(text), false, INT64_MAX, &err));
}

static void assert_same(const nock_array *found, const nock_array *expected) {
    nock_array_expect(expected, found, &err);
    assert_ok(err);
}

TEST(text_shares_its_data_and_nulls_with_every_encoding) {
    const nock_array *text = STRINGS("utf8", "longer than twelve bytes", NULL, "b");
    const nock_array *large = as(text, "large_utf8"), *views = as(text, "binary_view");
    assert_same(large, STRINGS("large_utf8", "longer than twelve bytes", NULL, "b"));
    assert_same(as(large, "utf8"), text);
    assert_same(as(views, "utf8"), text);
    assert_ptr_equal(large->buffers[0].data, text->buffers[0].data);
    assert_ptr_equal(large->buffers[2].data, text->buffers[2].data);
    assert_ptr_equal(views->variadic[0].data, text->buffers[2].data);
    const nock_array *pairs = fixed("fixed_size_binary(2)", 2, ALL, "abcd");
    assert_ptr_equal(as(pairs, "large_binary")->buffers[2].data, pairs->buffers[1].data);
}

TEST(views_share_their_data_only_if_it_lies_end_to_end) {
    const char *a = "the first long value", *b = "the second long value";
    const nock_array *views = STRINGS("utf8_view", a, NULL, "", b, a, "short");
    const nock_array *shared = as(own(nock_array_slice(views, 1, 4, &err)), "utf8");
    assert_same(shared, STRINGS("utf8", NULL, "", b, a));
    assert_ptr_equal(shared->buffers[2].data, views->variadic[0].data + strlen(a));
    assert_same(as(views, "utf8"), STRINGS("utf8", a, NULL, "", b, a, "short"));
}

TEST(lists_share_a_child_that_does_not_change) {
    const nock_array *items = fixed("int8", 4, ALL, "\1\2\3\4");
    const nock_array *lists = list("list<int8>", 2, ALL, (int32_t[]){0, 2, 4}, items);
    const nock_array *views = as(lists, "large_list_view<int8>");
    assert_ptr_equal(as(views, "large_list<int8>")->children[0]->buffers[1].data,
                     items->buffers[1].data);
    assert_ptr_equal(nock_tensor_row(as(lists, TENSOR("int8", 2, "[2]")), 1, &err),
                     items->buffers[1].data + 2);
}

TEST(a_slice_converts_only_the_elements_that_it_covers) {
    const nock_array *lists = list("list<utf8>", 3, ALL, (int32_t[]){0, 2, 3, 5},
                                   STRINGS("utf8", "a", "b", "c", "d", "e"));
    const nock_array *row = as(own(nock_array_slice(lists, 1, 1, &err)), "list<large_utf8>");
    assert_same(row->children[0], STRINGS("large_utf8", "c"));
}

TEST(zero_copy_is_refused_before_any_batch_unless_buffers_can_stay) {
    static const char *const copying[][2] = {{"utf8", "large_utf8"},
                                             {"struct<a: list<date64>>", "struct<a: list<date32>>"},
                                             {"dictionary<int8, int8>", "int8"},
                                             {"decimal64(9, 2)", "float64"}};
    for (int64_t i = 0; i < NOCK_COUNT(copying); i++) {
        assert_null(converter_of(type(copying[i][0]), type(copying[i][1]), true, INT64_MAX, &err));
        assert_error(err, NOCK_UNSUPPORTED, "needs a copy");
    }
    const nock_array *cents = fixed("decimal64(9, 2)", 3, 5, (int64_t[]){1, 2, -3});
    const nock_array *slice = own(nock_array_slice(cents, 1, 2, &err));
    const nock_array *shared = own(convert_to(slice, type("int64"), true, 0, &err));
    assert_same(shared, fixed("int64", 2, 2, (int64_t[]){0, -3}));
    assert_ptr_equal(shared->buffers[1].data, cents->buffers[1].data);
    assert_same(own(convert_to(STRINGS("binary", "é"), type("utf8"), true, 0, &err)),
                STRINGS("utf8", "é"));
}

TEST(a_date_is_the_day_that_holds_the_time) {
    int64_t times[] = {0, 86399999, 86400000, -1, -86400000, -86400001, INT64_MIN};
    assert_same(as(fixed("date64", 7, 0x3F, times), "date32"),
                fixed("date32", 7, 0x3F, (int32_t[]){0, 0, 1, -1, -1, -2, 0}));
    assert_null(as(fixed("date64", 7, ALL, times), "date32"));
    assert_error(err, NOCK_INVALID,
                 "column x, row 1006: -292275055-05-16T16:47:04.192 does not fit date32");
}

TEST(a_decimal_beyond_its_precision_names_its_row) {
    int64_t limbs[] = {-5, -1, 0, 1};
    assert_null(as(fixed("decimal128(9, 2)", 2, ALL, limbs), "int64"));
    assert_error(err, NOCK_INVALID, "column x, row 1001: 184467440737095516.16 does not fit int64");
    assert_same(as(fixed("decimal128(9, 2)", 2, 1, limbs), "int64"), fixed("int64", 2, 1, limbs));
}

TEST(binary_that_is_not_text_names_the_row_of_its_column) {
    const nock_array *items = STRINGS("binary", "a", "b", "c", "\xFF");
    assert_null(as(list("list<binary>", 2, ALL, (int32_t[]){0, 2, 4}, items), "list<utf8_view>"));
    assert_error(err, NOCK_INVALID, "column x.item, row 1001: the value is not UTF-8");
    assert_null(
        as(dictionary("dictionary<int32, binary>", 3, (int32_t[]){0, 3, 3}, items), "utf8"));
    assert_error(err, NOCK_INVALID, "column x, row 1001: the value is not UTF-8");
}

TEST(what_no_row_shows_is_never_an_error) {
    const nock_array *items = STRINGS("binary", "a", "\xFF");
    assert_same(as(list("list<binary>", 2, 1, (int32_t[]){0, 1, 2}, items), "list<utf8>"),
                list("list<utf8>", 2, 1, (int32_t[]){0, 1, 1}, STRINGS("utf8", "a")));
    assert_same(as(dictionary("dictionary<int32, binary>", 1, (int32_t[]){0}, items), "utf8"),
                STRINGS("utf8", "a"));
    const nock_array *entries = own(
        nock_array_make_struct(type("struct<key: binary not null, value: binary>"), 2,
                               nock_all_valid(), (const nock_array *[]){items, items}, NULL, &err));
    const nock_array *map =
        as(list("map<binary, binary>", 2, 1, (int32_t[]){0, 1, 2}, entries), "map<utf8, utf8>");
    assert_ok(err);
    assert_same(map->children[0]->children[0], STRINGS("utf8", "a", ""));
}

TEST(a_dictionary_that_is_delivered_must_fit_whole) {
    const nock_array *entries = STRINGS("binary", "a", "\xFF");
    assert_null(as(dictionary("dictionary<int32, binary>", 1, (int32_t[]){0}, entries),
                   "dictionary<int32, utf8>"));
    assert_error(err, NOCK_INVALID, "column x: the value is not UTF-8");
    const nock_array *nulls = own(nock_array_make_null(200, &err));
    assert_null(as(dictionary("dictionary<int32, null>", 2, (int32_t[]){127, 128}, nulls),
                   "dictionary<int8, null>"));
    assert_error(err, NOCK_LIMIT, "row 1001: the dictionary index 128 does not fit in int8");
}

TEST(a_null_element_fails_only_in_a_tensor_that_is_there) {
    const nock_type *pairs = type("fixed_size_list<int8, 2>");
    const nock_array *items = fixed("int8", 4, 7, "\1\2\3\4");
    const nock_array *lists =
        own(nock_array_make_fixed_list(pairs, 2, nock_all_valid(), items, NULL, &err));
    assert_null(as(lists, TENSOR("int8", 2, "[2]")));
    assert_error(err, NOCK_INVALID, "column x, row 1001: a tensor cannot hold a null element");
    assert_non_null(as(own(nock_array_make_fixed_list(pairs, 2, valid(1, 2), items, NULL, &err)),
                       TENSOR("int8", 2, "[2]")));
    assert_non_null(as(list("list<fixed_size_list<int8, 2>>", 2, 1, (int32_t[]){0, 1, 2}, lists),
                       "list<" TENSOR("int8", 2, "[2]") ">"));
    const nock_array *empties = fixed("fixed_size_binary(0)", 4, 7, "");
    assert_null(as(own(nock_array_make_fixed_list(type("fixed_size_list<fixed_size_binary(0), 2>"),
                                                  2, nock_all_valid(), empties, NULL, &err)),
                   TENSOR("uint8", 0, "[2,0]")));
    assert_error(err, NOCK_INVALID, "row 1001: a tensor cannot hold a null element");
}

TEST(a_column_of_no_bytes_takes_no_memory_however_long) {
    const nock_array *empties = fixed("fixed_size_binary(0)", INT64_C(1) << 40, ALL, "");
    const nock_array *tensors =
        own(convert_to(empties, type(TENSOR("uint8", 0, "[0]")), true, 0, &err));
    assert_ok(err);
    assert_true(tensors->length == empties->length && tensors->children[0]->length == 0);
}

TEST(a_value_of_another_size_names_its_row) {
    assert_null(as(STRINGS("binary", "ab", NULL, "c"), "fixed_size_binary(2)"));
    assert_error(err, NOCK_INVALID, "column x, row 1002");
    assert_null(as(list("list<int8>", 2, ALL, (int32_t[]){0, 2, 3}, fixed("int8", 3, ALL, "abc")),
                   TENSOR("int8", 2, "[2]")));
    assert_error(err, NOCK_INVALID, "column x, row 1001");
}

TEST(offsets_that_overflow_32_bits_name_their_row_unless_it_is_null) {
    const int64_t huge = INT64_C(3) << 30, offsets[] = {0, 1, huge - 1, huge};
    /* The pages are never touched. */
    void *zeros = map_zeros(huge);
    const nock_array *nulls = own(nock_array_make_null(huge, &err));
    for (int bits = 5; bits <= 7; bits += 2) {
        static uint8_t validity[8] = {[5] = 5, [7] = 7};
        nock_bitmap bitmap = nock_bitmap_of(&validity[bits], 3);
        const nock_array *arrays[] = {
            own(nock_array_make_bytes(type("large_binary"), 3, bitmap, nock_offsets64(offsets, 4),
                                      nock_buffer_of(zeros, huge), &(nock_loan){0}, &err)),
            own(nock_array_make_list(type("large_list<null>"), 3, bitmap,
                                     nock_offsets64(offsets, 4), nulls, NULL, &err))};
        for (int i = 0; i < 2; i++) {
            const char *narrow = i ? "list<null>" : "binary";
            const nock_array *whole = as(arrays[i], narrow);
            if (bits == 7)
                assert_error(err, NOCK_LIMIT, "column x, row 1001");
            else
                assert_int_equal(nock_offset_at(whole, 3), 2);
            assert_int_equal(
                nock_offset_at(as(own(nock_array_slice(arrays[i], 2, 1, &err)), narrow), 1), 1);
        }
    }
    release_made(NULL);
    unmap_memory(zeros, huge);
}

static int64_t largest_allocation;

static void *allocate_and_measure(void *context, size_t size) {
    (void)context;
    largest_allocation = nock_max(largest_allocation, (int64_t)size);
    return malloc(size);
}

static void deallocate(void *context, void *memory) {
    (void)context;
    free(memory);
}

static void expect_limit(const nock_array *array, const char *text) {
    const nock_type *to = type(text);
    largest_allocation = 0;
    nock_allocator_set(
        &(nock_allocator){.allocate = allocate_and_measure, .deallocate = deallocate});
    nock_array *result = convert_to(array, to, false, INT64_C(8) << 30, &err);
    nock_allocator_set(NULL);
    assert_null(result);
    assert_error(err, NOCK_LIMIT, "takes the batch past its limit");
    assert_in_range(largest_allocation, 1, 150 << 20);
}

TEST(expansion_is_refused_before_it_is_allocated) {
    enum { ROWS = 10000, SIZE = 1000000 };
    static char text[SIZE + 1];
    static int32_t zeros[ROWS], sizes[ROWS];
    static nock_view views[ROWS];
    memset(text, 'a', SIZE);
    for (int i = 0; i < ROWS; i++) {
        sizes[i] = SIZE;
        views[i] = (nock_view){.size = SIZE, .prefix = {'a', 'a', 'a', 'a'}};
    }
    const nock_array *value = STRINGS("utf8", text), *bytes = fixed("int8", SIZE, ALL, text);
    expect_limit(dictionary("dictionary<int32, utf8>", ROWS, zeros, value), "large_utf8");
    expect_limit(own(nock_array_make_runs(type("run_end_encoded<int32, utf8>"), ROWS,
                                          fixed("int32", 1, ALL, &(int32_t){ROWS}), value, &err)),
                 "large_utf8");
    expect_limit(own(nock_array_make_runs(type("run_end_encoded<int64, int8>"), INT64_C(1) << 60,
                                          fixed("int64", 1, ALL, &(int64_t){INT64_C(1) << 60}),
                                          fixed("int8", 1, ALL, "a"), &err)),
                 "int8");
    expect_limit(own(nock_array_make_views(
                     type("utf8_view"), ROWS, nock_all_valid(), nock_buffer_of(views, sizeof views),
                     &(nock_buffer){(const uint8_t *)text, SIZE}, 1, NULL, &err)),
                 "large_utf8");
    expect_limit(own(nock_array_make_list_view(type("list_view<int8>"), ROWS, nock_all_valid(),
                                               nock_offsets32(zeros, ROWS),
                                               nock_offsets32(sizes, ROWS), bytes, NULL, &err)),
                 "large_list<int8>");
    expect_limit(fixed("fixed_size_binary(0)", INT64_C(1) << 40, ALL, ""), "large_binary");
}

TEST(expansion_within_the_limit_goes_through) {
    enum { ROWS = 80, SIZE = 1 << 20 };
    static char text[SIZE + 1];
    memset(text, 'a', SIZE);
    const nock_array *decoded =
        as(dictionary("dictionary<int32, utf8>", ROWS, (int32_t[ROWS]){0}, STRINGS("utf8", text)),
           "utf8");
    assert_ok(err);
    assert_true(nock_bytes_equal(nock_bytes_at(decoded, ROWS - 1), nock_string(text)));
}

TEST(a_dictionary_is_converted_once_and_then_only_what_is_added) {
    const nock_type *from = type("dictionary<int32, utf8>");
    const nock_array *entry = STRINGS("utf8", "entry"), *states[200];
    nock_merger *merger = nock_merger_create(from, &err);
    /* The limit leaves no room for converting more than a few entries at a time. */
    nock_converter *converter =
        converter_of(from, type("dictionary<int32, large_utf8>"), false, 64, &err);
    for (int32_t i = 0; i < NOCK_COUNT(states); i++) {
        nock_merger_extend(merger, i == 7 ? STRINGS("utf8", "seventh") : entry, &err);
        states[i] = dictionary("dictionary<int32, utf8>", 1, &i, nock_merger_values(merger, &err));
        const nock_array *first = own(apply(converter, states[i], &err));
        assert_ok(err);
        assert_int_equal(first->dictionary->length, i + 1);
        assert_ptr_equal(own(apply(converter, states[i], &err))->dictionary, first->dictionary);
    }
    const nock_array *earlier = own(apply(converter, states[7], &err));
    assert_same(earlier->dictionary, as(states[7]->dictionary, "large_utf8"));
    const nock_array *other =
        dictionary("dictionary<int32, utf8>", 1, &(int32_t){0}, STRINGS("utf8", "other"));
    assert_same(own(apply(converter, other, &err))->dictionary, STRINGS("large_utf8", "other"));
    nock_converter_release(converter);
    nock_merger_release(merger);
}

enum { STATES = 300 };

typedef struct growing {
    nock_converter *converter;
    const nock_array *stored[STATES];
    nock_array *decoded[STATES];
} growing;

static void decode_state(void *context, int64_t task, nock_error *failure) {
    growing *work = context;
    int64_t i = task ^ 3;
    work->decoded[i] = apply(work->converter, work->stored[i], failure);
}

TEST(threads_share_a_growing_dictionary_in_any_order) {
    const nock_type *from = type("dictionary<int32, date64>");
    growing work = {.converter = converter_of(from, type("date32"), false, INT64_MAX, &err)};
    nock_merger *merger = nock_merger_create(from, &err);
    for (int32_t i = 0; i < STATES; i++) {
        nock_merger_extend(merger, fixed("date64", 1, ALL, &(int64_t){i * INT64_C(86400000)}),
                           &err);
        work.stored[i] = dictionary("dictionary<int32, date64>", 2, (int32_t[]){i, i / 2},
                                    nock_merger_values(merger, &err));
    }
    nock_parallel_for(&(nock_task_group){.threads = 4}, STATES, decode_state, &work, &err);
    for (int32_t i = 0; i < STATES; i++)
        assert_same(own(work.decoded[i]), fixed("date32", 2, ALL, (int32_t[]){i, i / 2}));
    nock_merger_release(merger);
    nock_converter_release(work.converter);
}

TEST(an_unused_entry_that_does_not_fit_costs_later_batches_nothing) {
    static int64_t times[1000] = {86400000, [999] = INT64_MAX};
    const nock_array *rows = dictionary("dictionary<int32, date64>", 2, (int32_t[]){0, 999},
                                        fixed("date64", 1000, ALL, times));
    const nock_array *first = own(nock_array_slice(rows, 0, 1, &err));
    nock_converter *converter = converter_of(rows->type, type("date32"), false, INT64_MAX, &err);
    assert_same(own(apply(converter, first, &err)), fixed("date32", 1, ALL, &(int32_t){1}));

    largest_allocation = 0;
    nock_allocator_set(
        &(nock_allocator){.allocate = allocate_and_measure, .deallocate = deallocate});
    nock_array_release(apply(converter, first, &err));
    nock_allocator_set(NULL);
    assert_ok(err);
    assert_in_range(largest_allocation, 1, 3999);

    assert_null(apply(converter, rows, &err));
    assert_error(err, NOCK_INVALID,
                 "column x, row 1001: +292278994-08-17T07:12:55.807 does not fit date32");
    nock_converter_release(converter);
}

TEST(threads_give_the_same_batch_and_the_first_columns_error) {
    enum { ROWS = 50000 };
    static int64_t times[ROWS];
    for (int i = 0; i < ROWS; i++) times[i] = i * INT64_C(50000000);
    const nock_array *good = fixed("date64", ROWS, ALL, times);
    times[9] = INT64_MAX;
    const nock_array *bad = fixed("date64", ROWS, ALL, times);
    nock_schema *from = nock_schema_parse("a: date64, b: date64, c: date64, d: date64", &err);
    nock_schema *to = nock_schema_parse("a: date32, b: date64, c: date32, d: date32", &err);
    nock_converter *converter = converter_with(from, to, false, INT64_MAX, &err);
    nock_task_group task_group = {.threads = 3};

    nock_batch *plain =
        nock_batch_create(from, (const nock_array *[]){good, bad, good, good}, ROWS, &err);
    nock_pair note = {nock_string("k"), nock_string("v")};
    nock_batch *noted = nock_batch_with_metadata(plain, (nock_metadata){&note, 1}, &err);
    nock_batch *result = nock_converter_apply(converter, noted, 0, &task_group, &err);
    assert_same(nock_batch_column(result, 3), as(good, "date32"));
    assert_ptr_equal(nock_batch_column(result, 1), bad);
    assert_string_equal(nock_metadata_get(nock_batch_metadata(result), "k").data, "v");

    nock_batch *faulty =
        nock_batch_create(from, (const nock_array *[]){good, bad, bad, bad}, ROWS, &err);
    assert_null(nock_converter_apply(converter, faulty, 100, &task_group, &err));
    assert_error(err, NOCK_INVALID, "column c, row 109");
    nock_converter_release(converter);

    /* The limit is for all columns together. */
    converter = converter_with(from, to, false, 3 * 4 * ROWS - 1, &err);
    assert_null(nock_converter_apply(converter, plain, 0, &task_group, &err));
    assert_error(err, NOCK_LIMIT, "limit of 599999 bytes");
    nock_converter_release(converter);
    const nock_batch *batches[] = {plain, noted, result, faulty};
    for (int i = 0; i < 4; i++) nock_batch_release(batches[i]);
    nock_schema_release(from);
    nock_schema_release(to);
}

TEST(schemas_that_do_not_match_are_refused) {
    static const char *const cases[][2] = {
        {"a: utf8, b: utf8", "column b: only the target has it"},
        {"b: utf8", "column a: the target lacks it"},
        {"a: list<int8>", "column a: cannot convert utf8 to list<"}};
    nock_schema *from = nock_schema_parse("a: utf8", &err);
    for (int64_t i = 0; i < NOCK_COUNT(cases); i++) {
        nock_schema *to = nock_schema_parse(cases[i][0], &err);
        assert_null(converter_with(from, to, false, INT64_MAX, &err));
        assert_error(err, NOCK_INVALID, cases[i][1]);
        nock_schema_release(to);
    }
    nock_schema_release(from);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_shares_its_data_and_nulls_with_every_encoding),
        cmocka_unit_test(views_share_their_data_only_if_it_lies_end_to_end),
        cmocka_unit_test(lists_share_a_child_that_does_not_change),
        cmocka_unit_test(a_slice_converts_only_the_elements_that_it_covers),
        cmocka_unit_test(zero_copy_is_refused_before_any_batch_unless_buffers_can_stay),
        cmocka_unit_test(a_date_is_the_day_that_holds_the_time),
        cmocka_unit_test(a_decimal_beyond_its_precision_names_its_row),
        cmocka_unit_test(binary_that_is_not_text_names_the_row_of_its_column),
        cmocka_unit_test(what_no_row_shows_is_never_an_error),
        cmocka_unit_test(a_dictionary_that_is_delivered_must_fit_whole),
        cmocka_unit_test(a_null_element_fails_only_in_a_tensor_that_is_there),
        cmocka_unit_test(a_column_of_no_bytes_takes_no_memory_however_long),
        cmocka_unit_test(a_value_of_another_size_names_its_row),
        cmocka_unit_test(offsets_that_overflow_32_bits_name_their_row_unless_it_is_null),
        cmocka_unit_test(expansion_is_refused_before_it_is_allocated),
        cmocka_unit_test(expansion_within_the_limit_goes_through),
        cmocka_unit_test(a_dictionary_is_converted_once_and_then_only_what_is_added),
        cmocka_unit_test(threads_share_a_growing_dictionary_in_any_order),
        cmocka_unit_test(an_unused_entry_that_does_not_fit_costs_later_batches_nothing),
        cmocka_unit_test(threads_give_the_same_batch_and_the_first_columns_error),
        cmocka_unit_test(schemas_that_do_not_match_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, release_made);
}
