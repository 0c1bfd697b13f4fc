#include "support/check.h"

static const float numbers[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

static nock_type *two_by_three(nock_error *err) {
    return nock_type_tensor(NOCK_FLOAT32, (int64_t[]){2, 3}, 2, err);
}

static nock_tensor_shape parse(const char *metadata, nock_error *err) {
    nock_tensor_shape shape;
    assert_true(nock_tensor_shape_parse(nock_string(metadata), &shape, err) == !err->code);
    return shape;
}

TEST(a_tensor_type_is_spelled_as_arrow_spells_it) {
    nock_error err = {0};
    nock_type *type = two_by_three(&err);
    nock_tensor_shape shape;
    assert_true(nock_type_tensor_shape(type, &shape, &err));
    assert_string_equal(nock_type_extension_name(type), "arrow.fixed_shape_tensor");
    assert_string_equal(nock_type_extension_metadata(type).data, "{\"shape\":[2,3]}");
    assert_int_equal(nock_type_list_size(type), 6);
    assert_true(shape.rank == 2 && shape.size == 6 && !shape.permuted);
    assert_true(shape.dimensions[0] == 2 && shape.dimensions[1] == 3);
    assert_ptr_equal(nock_type_tensor_element(type), nock_type_of(NOCK_FLOAT32));
    assert_true(nock_type_is_tensor(type));
    assert_false(nock_type_is_tensor(nock_type_storage(type)));
    assert_false(nock_type_is_tensor(NULL));
    nock_type_release(type);
}

TEST(impossible_tensor_types_are_refused) {
    nock_error err = {0};
    assert_null(nock_type_tensor(NOCK_BOOL, (int64_t[]){2}, 1, &err));
    assert_error(err, NOCK_MISUSE, "integers or floats");
    assert_null(nock_type_tensor(NOCK_INT8, NULL, 1, &err));
    assert_error(err, NOCK_MISUSE, "dimensions");
    assert_null(nock_type_tensor(NOCK_INT8, (int64_t[]){2, -1}, 2, &err));
    assert_error(err, NOCK_INVALID, "dimension 1");
    assert_null(nock_type_tensor(NOCK_INT8, (int64_t[]){1 << 16, 1 << 15}, 2, &err));
    assert_error(err, NOCK_LIMIT, "more than 2147483647 elements");
}

TEST(other_producers_spellings_are_read) {
    static const char *const plain[] = {
        " {\r\n \"shape\" : [ 2, 3 ] }\n",
        "{\"shape\":[2,3],\"dim_names\":null,\"permutations\":null}",
        "{\"dim_names\":[],\"permutation\":[],\"shape\":[2.0,3e0]}",
        "{\"shape\":[2,3],\"permutation\":[0,1],\"dim_names\":[\"\\u00e9\",\"w\"],\"more\":{}}"};
    nock_error err = {0};
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++) {
        nock_tensor_shape shape = parse(plain[i], &err);
        assert_ok(err);
        assert_true(shape.rank == 2 && shape.dimensions[1] == 3 && shape.size == 6);
        assert_true(!shape.permuted && shape.permutation[1] == 1);
    }
    assert_true(parse("{\"shape\":[2,3],\"permutations\":[1,0]}", &err).permuted);
    assert_int_equal(parse("{\"shape\":[1,2,3],\"permutation\":[2,0,1]}", &err).permutation[0], 2);
    assert_int_equal(parse("{\"shape\":[]}", &err).size, 1);
    assert_int_equal(parse("{\"shape\":[4611686018427387904,4,0]}", &err).size, 0);
    assert_ok(err);
}

TEST(unsound_metadata_says_what_is_wrong) {
    static const char *const cases[][2] = {
        {NULL, "not JSON"},
        {"{\"shape\":[2,3]} x", "not JSON"},
        {"{\"shape\":[6],\"shape\":[2,3]}", "not JSON"},
        {"{\"shape\":[99999999999999999999]}", "not JSON"},
        {"[2,3]", "no list called shape"},
        {"{\"shape\":6}", "no list called shape"},
        {"{\"shape\":[2,\"3\"]}", "dimension 1"},
        {"{\"shape\":[2.5]}", "dimension 0"},
        {"{\"shape\":[1e300]}", "dimension 0"},
        {"{\"shape\":[2,3],\"permutation\":[0,0]}", "permutation"},
        {"{\"shape\":[2,3],\"permutation\":[0,256]}", "permutation"},
        {"{\"shape\":[2,3],\"permutation\":[0]}", "permutation"},
        {"{\"shape\":[2,3],\"dim_names\":[\"h\",1]}", "dim_names"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_error err = {0};
        assert_int_equal(parse(cases[i][0], &err).rank, 0);
        assert_error(err, NOCK_INVALID, cases[i][1]);
    }
}

TEST(huge_metadata_is_refused) {
    static char text[70000];
    nock_error err = {0};
    memset(text, '[', 60000);
    parse(text, &err);
    assert_error(err, NOCK_INVALID, "not JSON");
    memset(text, '[', sizeof text - 1);
    parse(text, &err);
    assert_error(err, NOCK_LIMIT, "65536 bytes");
    int size = sprintf(text, "{\"shape\":[1");
    for (int i = 0; i < NOCK_MAX_RANK; i++) size += sprintf(text + size, ",1");
    sprintf(text + size, "]}");
    parse(text, &err);
    assert_error(err, NOCK_LIMIT, "64 dimensions");
}

TEST(a_shape_must_fit_its_storage) {
    nock_error err = {0};
    nock_type *storage = nock_type_parse("fixed_size_list<int8, 5>", &err);
    nock_type *type =
        nock_type_extension(storage, NOCK_TENSOR_EXTENSION, nock_string("{\"shape\":[6]}"), &err);
    nock_tensor_shape shape;
    assert_false(nock_type_tensor_shape(type, &shape, &err));
    assert_error(err, NOCK_INVALID, "has 6 elements but its list has 5");
    assert_false(nock_type_tensor_shape(storage, &shape, &err));
    assert_error(err, NOCK_MISUSE, "is not a tensor");
    nock_type_release(type);
    nock_type_release(storage);
}

TEST(rows_of_a_copied_buffer_survive_slicing) {
    nock_error err = {0};
    nock_type *type = two_by_three(&err);
    nock_array *tensors = nock_tensor_from_buffer(type, numbers, 2, &(uint8_t){2}, &err);
    nock_array *slice = nock_array_slice(tensors, 1, 1, &err);
    assert_int_equal(nock_array_null_count(tensors), 1);
    assert_null(nock_tensor_row(tensors, 0, &err));
    assert_ok(err);
    assert_ptr_not_equal(nock_tensor_row(slice, 0, &err), numbers + 6);
    assert_memory_equal(nock_tensor_row(slice, 0, &err), numbers + 6, 6 * sizeof *numbers);
    assert_null(nock_tensor_row(slice, 1, &err));
    assert_error(err, NOCK_MISUSE, "row 1 is outside");
    assert_null(nock_tensor_row(nock_array_child(slice, 0), 0, &err));
    assert_error(err, NOCK_MISUSE, "not of tensors");
    nock_array_release(slice);
    nock_array_release(tensors);
    nock_type_release(type);
}

static nock_array *flat(int64_t count, const uint8_t *validity, nock_error *err) {
    return nock_array_make_fixed(nock_type_of(NOCK_FLOAT32), count,
                                 nock_bitmap_of(validity, validity ? count : 0),
                                 nock_buffer_of(numbers, count * 4), &(nock_loan){0}, err);
}

TEST(tensors_share_a_flat_array_of_the_right_length) {
    nock_error err = {0};
    nock_type *type = two_by_three(&err);
    nock_array *whole = flat(12, NULL, &err), *odd = flat(7, NULL, &err);
    nock_array *tensors = nock_tensor_from_array(type, whole, &err);
    assert_int_equal(nock_array_length(tensors), 2);
    assert_ptr_equal(nock_tensor_row(tensors, 1, &err), numbers + 6);
    assert_null(nock_tensor_from_array(type, odd, &err));
    assert_error(err, NOCK_INVALID, "7 elements do not make tensors of 6");
    assert_null(nock_tensor_from_array(type, tensors, &err));
    assert_error(err, NOCK_MISUSE, "array of float32");
    nock_array_release(tensors);
    nock_array_release(odd);
    nock_array_release(whole);
    nock_type_release(type);
}

TEST(a_null_element_is_an_error_in_its_own_row_only) {
    nock_error err = {0};
    nock_type *type = two_by_three(&err);
    nock_array *elements = flat(12, (uint8_t[]){0x7F, 0x0F}, &err);
    assert_null(nock_tensor_from_array(type, elements, &err));
    assert_error(err, NOCK_INVALID, "cannot be null");
    nock_array *tensors =
        nock_array_make_fixed_list(type, 2, nock_all_valid(), elements, NULL, &err);
    assert_ptr_equal(nock_tensor_row(tensors, 0, &err), numbers);
    assert_null(nock_tensor_row(tensors, 1, &err));
    assert_error(err, NOCK_INVALID, "row 1: a tensor holds a null element");
    nock_array_release(tensors);
    nock_array_release(elements);
    nock_type_release(type);
}

static void build_tensors(void *context, nock_error *err) {
    (void)context;
    nock_type *type = two_by_three(err);
    nock_array *copied = nock_tensor_from_buffer(type, numbers, 2, &(uint8_t){1}, err);
    nock_array_release(nock_tensor_from_array(type, nock_array_child(copied, 0), err));
    nock_array_release(copied);
    nock_type_release(type);
}

TEST(running_out_of_memory_leaks_nothing) { fail_each_allocation(build_tensors, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tensor_type_is_spelled_as_arrow_spells_it),
        cmocka_unit_test(impossible_tensor_types_are_refused),
        cmocka_unit_test(other_producers_spellings_are_read),
        cmocka_unit_test(unsound_metadata_says_what_is_wrong),
        cmocka_unit_test(huge_metadata_is_refused),
        cmocka_unit_test(a_shape_must_fit_its_storage),
        cmocka_unit_test(rows_of_a_copied_buffer_survive_slicing),
        cmocka_unit_test(tensors_share_a_flat_array_of_the_right_length),
        cmocka_unit_test(a_null_element_is_an_error_in_its_own_row_only),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
