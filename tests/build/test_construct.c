#include "support/random.h"

#include "build/construct.h"

static nock_error err;
static const uint8_t second_is_null[] = {0xFD};

static nock_array *int32s(const int32_t *values, int64_t count, nock_error *error) {
    return nock_array_make_fixed(nock_type_of(NOCK_INT32), count, nock_all_valid(),
                                 nock_buffer_of(values, 4 * count), NULL, error);
}

static nock_array *text(int64_t length, nock_bitmap validity, nock_offsets offsets,
                        const char *data) {
    return nock_array_make_bytes(nock_type_of(NOCK_UTF8), length, validity, offsets,
                                 nock_buffer_of(data, (int64_t)strlen(data)), NULL, &err);
}

static void count_release(void *count) { ++*(int *)count; }

TEST(buffers_are_copied_without_a_loan) {
    int32_t values[] = {7, 8};
    nock_array *array = int32s(values, 2, &err);
    values[1] = 0;
    assert_int_equal(nock_array_int32(array, &err).values[1], 8);
    nock_array_release(array);
}

TEST(a_loan_shares_memory_and_ends_once) {
    int released = 0;
    int64_t values[] = {1, 2, 3};
    const nock_type *type = nock_type_of(NOCK_INT64);
    nock_loan loan = {count_release, &released};
    nock_buffer all = nock_buffer_of(values, sizeof values);
    nock_array *array = nock_array_make_fixed(type, 3, nock_all_valid(), all, &loan, &err);
    nock_array *slice = nock_array_slice(array, 1, 1, &err);
    nock_array_release(array);
    assert_ptr_equal(nock_array_buffer(slice, 1).data, values);
    assert_int_equal(released, 0);
    nock_array_release(slice);
    assert_int_equal(released, 1);

    assert_null(nock_array_make_fixed(type, 4, nock_all_valid(), all, &loan, &err));
    assert_null(nock_array_make_fixed(type, 3, nock_all_valid(), all, &loan, &err));
    assert_error(err, NOCK_INVALID, "too small");
    assert_int_equal(released, 3);
}

TEST(a_misaligned_loan_is_copied) {
    _Alignas(8) uint8_t bytes[9] = {0, 42};
    nock_array *array = nock_array_make_fixed(nock_type_of(NOCK_INT64), 1, nock_all_valid(),
                                              nock_buffer_of(bytes + 1, 8), &(nock_loan){0}, &err);
    assert_int_equal(nock_array_int64(array, &err).values[0], 42);
    nock_array_release(array);
}

TEST(an_array_has_a_bitmap_only_if_it_has_nulls) {
    for (int64_t length = 0; length <= 2; length++) {
        nock_bitmap bits = nock_bitmap_of(second_is_null, length);
        nock_array *array = nock_array_make_bool(bits, bits, NULL, &err);
        assert_ok(err);
        assert_int_equal(nock_array_null_count(array), length == 2);
        assert_int_equal(nock_array_buffer(array, 0).data != NULL, length == 2);
        nock_array_release(array);
    }
}

TEST(bad_buffers_are_refused_by_name) {
    const int32_t offsets[] = {0, 1, 3}, falling[] = {0, 2, 1};
    const int64_t wide[] = {0, 1, 3};
    assert_null(int32s(offsets, -1, &err));
    assert_error(err, NOCK_INVALID, "length -1 is negative");
    assert_null(int32s(NULL, 1, &err));
    assert_error(err, NOCK_INVALID, "no data");
    assert_null(text(1, nock_all_valid(), nock_offsets32(offsets, 3), "abc"));
    assert_error(err, NOCK_INVALID, "a length of 1 needs 2 offsets, not 3");
    assert_null(text(2, nock_all_valid(), nock_offsets64(wide, 3), "abc"));
    assert_error(err, NOCK_INVALID, "utf8 has offsets of 4 bytes, not 8");
    assert_null(text(2, nock_all_valid(), nock_offsets32(offsets, 3), "ab"));
    assert_error(err, NOCK_INVALID, "offset");
    assert_null(text(2, nock_all_valid(), nock_offsets32(falling, 3), "abc"));
    assert_error(err, NOCK_INVALID, "offset");
    assert_null(text(2, nock_bitmap_of(second_is_null, 8), nock_offsets32(offsets, 3), "abc"));
    assert_error(err, NOCK_INVALID, "validity bitmap has 8 bits, but the length is 2");
    assert_null(text(2, nock_bitmap_of(NULL, 2), nock_offsets32(offsets, 3), "abc"));
    assert_error(err, NOCK_INVALID, "no data");
    assert_null(text(2, nock_all_valid(), nock_offsets32(offsets, 3), "ab\xFF"));
    assert_error(err, NOCK_INVALID, "row 1: invalid UTF-8");
    assert_null(nock_array_make_fixed(nock_type_of(NOCK_UTF8), 0, nock_all_valid(),
                                      nock_buffer_of(NULL, 0), NULL, &err));
    assert_error(err, NOCK_MISUSE, "nock_array_make_fixed() cannot make utf8");
    nock_parts stray = {.type = nock_type_of(NOCK_NULL), .values = nock_buffer_of(wide, 8)};
    assert_null(nock_array_make(&stray, NULL, &err));
    assert_error(err, NOCK_MISUSE, "null does not take values");
}

TEST(bad_children_are_refused_by_name) {
    const int32_t values[] = {0, 1, 2};
    nock_type *pair = nock_type_parse("struct<a: int32, b: int32>", &err);
    nock_type *coded = nock_type_parse("dictionary<int32, int32>", &err);
    nock_array *two = int32s(values, 2, &err), *three = int32s(values, 3, &err);
    nock_array *nulls = nock_array_make_null(2, &err);
    const nock_array *children[] = {two, three};
    assert_null(nock_array_make_struct(pair, 2, nock_all_valid(), children, NULL, &err));
    assert_error(err, NOCK_INVALID, "child b has 3 slots, but its parent needs 2");
    children[1] = nulls;
    assert_null(nock_array_make_struct(pair, 2, nock_all_valid(), children, NULL, &err));
    assert_error(err, NOCK_INVALID, "child b is null, but the type says int32");
    assert_null(nock_array_make_struct(pair, 2, nock_all_valid(), NULL, NULL, &err));
    assert_error(err, NOCK_MISUSE, "child a is missing");
    assert_null(nock_array_make_dictionary(coded, 3, nock_all_valid(),
                                           nock_buffer_of(values, sizeof values), two, NULL, &err));
    assert_error(err, NOCK_INVALID, "row 2: index 2 is out of range");
    nock_array_release(two);
    nock_array_release(three);
    nock_array_release(nulls);
    nock_type_release(pair);
    nock_type_release(coded);
}

static nock_offsets offsets_of(const nock_array *a, int buffer, int64_t extra) {
    int width = a->type->id == NOCK_DENSE_UNION ? 4 : a->type->width;
    return (nock_offsets){a->buffers[buffer].data, a->length + extra, width};
}

/* The constructor of the layout, given the parts of an array that has no offset. */
static nock_array *construct(const nock_array *a, const nock_array *const *children,
                             nock_error *e) {
    const nock_type *type = a->type;
    int64_t n = a->length;
    nock_bitmap valid = nock_bitmap_of(a->validity, a->validity ? n : 0);
    nock_buffer values = a->buffers[1];
    switch (type->layout) {
    case NOCK_LAYOUT_NULL: return nock_array_make_null(n, e);
    case NOCK_LAYOUT_BITS: return nock_array_make_bool(valid, nock_bitmap_of(values.data, n), 0, e);
    case NOCK_LAYOUT_FIXED: return nock_array_make_fixed(type, n, valid, values, NULL, e);
    case NOCK_LAYOUT_BYTES:
        return nock_array_make_bytes(type, n, valid, offsets_of(a, 1, 1), a->buffers[2], NULL, e);
    case NOCK_LAYOUT_VIEW:
        return nock_array_make_views(type, n, valid, values, a->variadic, a->variadic_count, 0, e);
    case NOCK_LAYOUT_LIST:
        return nock_array_make_list(type, n, valid, offsets_of(a, 1, 1), *children, NULL, e);
    case NOCK_LAYOUT_LIST_VIEW:
        return nock_array_make_list_view(type, n, valid, offsets_of(a, 1, 0), offsets_of(a, 2, 0),
                                         *children, NULL, e);
    case NOCK_LAYOUT_FIXED_LIST: return nock_array_make_fixed_list(type, n, valid, *children, 0, e);
    case NOCK_LAYOUT_STRUCT: return nock_array_make_struct(type, n, valid, children, NULL, e);
    case NOCK_LAYOUT_SPARSE_UNION:
        return nock_array_make_sparse_union(type, n, values, children, NULL, e);
    case NOCK_LAYOUT_DENSE_UNION:
        return nock_array_make_dense_union(type, n, values, offsets_of(a, 2, 0), children, NULL, e);
    case NOCK_LAYOUT_DICTIONARY:
        return nock_array_make_dictionary(type, n, valid, values, *children, NULL, e);
    case NOCK_LAYOUT_RUN_END: break;
    }
    return nock_array_make_runs(type, n, children[0], children[1], e);
}

static nock_array *rebuild(const nock_array *array, nock_error *e) {
    const nock_array *children[4] = {0};
    for (int64_t i = 0; i < nock_type_arity(array->type); i++)
        children[i] = rebuild(array->type->values ? array->dictionary : array->children[i], e);
    nock_array *made = construct(array, children, e);
    for (int i = 0; i < 4; i++) nock_array_release(children[i]);
    return made;
}

static void rebuild_and_release(void *array, nock_error *e) {
    nock_array_release(rebuild(array, e));
}

TEST(random_arrays_are_rebuilt_from_their_parts) {
    for (uint64_t seed = 0, round = 0; round < 600; round++) {
        nock_type *type = random_type(&seed, 3, RANDOM_NO_EXTENSIONS);
        nock_array *tidy = random_array(type, (int64_t)round % 50, round, 0);
        nock_array *made = rebuild(tidy, &err);
        if (round % 10 == 0) fail_each_allocation(rebuild_and_release, tidy);
        nock_array_release(tidy);
        nock_array *messy = random_array(type, (int64_t)round % 50, round, round + 1);
        nock_array_expect(messy, made, &err);
        assert_ok(err);
        nock_array_release(messy);
        nock_array_release(made);
        nock_type_release(type);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_are_copied_without_a_loan),
        cmocka_unit_test(a_loan_shares_memory_and_ends_once),
        cmocka_unit_test(a_misaligned_loan_is_copied),
        cmocka_unit_test(an_array_has_a_bitmap_only_if_it_has_nulls),
        cmocka_unit_test(bad_buffers_are_refused_by_name),
        cmocka_unit_test(bad_children_are_refused_by_name),
        cmocka_unit_test(random_arrays_are_rebuilt_from_their_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
