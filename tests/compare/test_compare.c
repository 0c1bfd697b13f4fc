#include "compare/equal.h"
#include "support/nodes.h"
#include "support/random.h"

#include <math.h>

static bool exactly_equal(const nock_array *a, const nock_array *b) {
    return nock_equal_prefix(a, 0, b, 0, a->length, NOCK_EQUAL_EXACT) == a->length;
}

TEST(types_and_lengths_count) {
    nock_error err = {0};
    nock_array *three = int32_zeros(3), *dates = node("date32", 3, three->buffers[1], NO_BUFFER);
    assert_true(nock_array_equal(three, int32_zeros(3)));
    assert_false(nock_array_equal(three, int32_zeros(2)));
    assert_false(nock_array_equal(three, dates));
    assert_false(nock_array_equal(NULL, NULL));
    nock_array_expect(three, dates, &err);
    assert_error(err, NOCK_INVALID, "the types differ: int32 and date32");
    nock_array_expect(three, int32_zeros(2), &err);
    assert_error(err, NOCK_INVALID, "expected 3 rows, found 2");
    nock_array_find_difference(three, 0, dates, 0, 3, NULL, &err);
    assert_error(err, NOCK_MISUSE, "the types differ");
    nock_array_find_difference(three, 0, three, 1, 3, NULL, &err);
    assert_error(err, NOCK_MISUSE, "cannot compare 3 rows from row 1 on out of 3");
}

TEST(nans_and_zeros_are_equal_but_not_exactly) {
    nock_array *pairs[][2] = {
        {node("float64", 2, ITEMS(double, NAN, 0.0), NO_BUFFER),
         node("float64", 2, ITEMS(double, -NAN, -0.0), NO_BUFFER)},
        {node("float32", 2, ITEMS(float, NAN, 0.0F), NO_BUFFER),
         node("float32", 2, ITEMS(uint32_t, 0x7F800001, 1U << 31), NO_BUFFER)},
        {node("float16", 2, ITEMS(uint16_t, 0x7C01, 0), NO_BUFFER),
         node("float16", 2, ITEMS(uint16_t, 0xFE00, 0x8000), NO_BUFFER)}};
    for (int i = 0; i < 3; i++) {
        assert_true(nock_array_equal(pairs[i][0], pairs[i][1]));
        assert_false(exactly_equal(pairs[i][0], pairs[i][1]));
    }
    assert_false(
        nock_array_equal(pairs[0][0], node("float64", 2, ITEMS(double, INFINITY, 0), NO_BUFFER)));
    assert_false(
        nock_array_equal(pairs[2][0], node("float16", 2, ITEMS(uint16_t, 0x7C00, 0), NO_BUFFER)));
    assert_false(
        nock_array_equal(int32_zeros(1), node("int32", 1, ITEMS(int32_t, INT32_MIN), NO_BUFFER)));
}

TEST(the_layout_of_a_dictionary_does_not_count) {
    const char *type = "dictionary<int8, int32>";
    nock_array *a = over(node(type, 3, ITEMS(int8_t, 0, 1, 2), NO_BUFFER),
                         masked(node("int32", 3, ITEMS(int32_t, 7, 8, 9), NO_BUFFER), "110"), NULL);
    nock_array *b = over(node(type, 3, ITEMS(int8_t, 1, 0, 99), NO_BUFFER),
                         node("int32", 2, ITEMS(int32_t, 8, 7), NO_BUFFER), NULL);
    assert_true(nock_array_equal(a, masked(b, "110")));
    assert_int_equal(nock_slot_hash(a, 2), nock_slot_hash(b, 2));
    nock_buffer zeros = {room(100), 100};
    assert_false(nock_array_equal(over(node(type, 100, zeros, NO_BUFFER), a->dictionary, NULL),
                                  over(node(type, 100, zeros, NO_BUFFER), b->dictionary, NULL)));
}

TEST(nulls_of_different_union_members_are_equal_but_not_exactly) {
    const char *type = "sparse_union<a: int32, b: int32>";
    nock_array *values = masked(int32_zeros(1), "0");
    nock_array *a = over(node(type, 1, ITEMS(int8_t, 0), NO_BUFFER), values, values);
    nock_array *b = over(node(type, 1, ITEMS(int8_t, 1), NO_BUFFER), values, values);
    assert_true(nock_array_equal(a, b));
    assert_false(exactly_equal(a, b));
    masked(values, "1");
    assert_false(nock_array_equal(a, b));
}

TEST(runs_cost_their_number_not_their_length) {
    const char *type = "run_end_encoded<int64, int32>";
    const int64_t rows = INT64_C(1) << 60;
    nock_array *a =
        over(bare(type, rows), node("int64", 1, ITEMS(int64_t, rows), NO_BUFFER), int32_zeros(1));
    nock_array *b =
        over(bare(type, rows), node("int64", 2, ITEMS(int64_t, rows - 5, rows), NO_BUFFER),
             int32_zeros(2));
    assert_true(nock_array_equal(a, b));
    b->children[1] = node("int32", 2, ITEMS(int32_t, 0, 1), NO_BUFFER);
    nock_error err = {0};
    nock_difference at;
    assert_true(nock_array_find_difference(a, 0, b, 0, rows, &at, &err));
    assert_int_equal(at.a_row, rows - 5);
}

/* Were the dictionaries compared each time, this would read a terabyte. */
TEST(a_large_dictionary_is_not_gone_through_for_each_batch) {
    enum { ENTRIES = 1 << 23, ROWS = 16 };
    nock_array *batches[2];
    for (int i = 0; i < 2; i++)
        batches[i] = over(node("dictionary<int32, int32>", ROWS, rising(ROWS, 0, 1000), NO_BUFFER),
                          int32_zeros(ENTRIES), NULL);
    for (int i = 0; i < 1 << 14; i++) assert_true(nock_array_equal(batches[0], batches[1]));
}

static nock_array *trips(int32_t last) {
    nock_array *stops = over(bare("struct<n: int32, city: int32>", 4), int32_zeros(4),
                             node("int32", 4, ITEMS(int32_t, 1, 2, 3, last), NO_BUFFER));
    return over(
        bare("struct<id: int32, stops: list<struct<n: int32, city: int32>>>", 2), int32_zeros(2),
        over(node("list<struct<n: int32, city: int32>>", 2, ITEMS(int32_t, 0, 1, 4), NO_BUFFER),
             stops, NULL));
}

TEST(a_difference_has_a_row_and_a_path) {
    nock_error err = {0};
    nock_difference at;
    assert_false(nock_array_find_difference(trips(4), 0, trips(5), 0, 1, &at, &err));
    nock_array_expect(trips(4), trips(5), &err);
    assert_error(err, NOCK_INVALID, "row 1 differs at stops[2].city");
    assert_true(nock_array_find_difference(trips(4), 0, trips(4), 1, 1, &at, &err));
    assert_int_equal(at.a_row, 0);
    assert_int_equal(at.b_row, 1);
    assert_string_equal(at.path, "stops[0].city");
}

TEST(a_path_is_escaped_and_cut_to_fit) {
    nock_error err = {0};
    nock_field field = {.name = memset(room(300), '\n', 299), .type = nock_type_of(NOCK_INT32)};
    nock_array *a = over(bare("struct<a: int32>", 1), int32_zeros(1), NULL);
    nock_array *b = over(bare("struct<a: int32>", 1), masked(int32_zeros(1), "0"), NULL);
    a->type = b->type = nock_type_struct(&field, 1, &err);
    nock_difference at;
    assert_true(nock_array_find_difference(a, 0, b, 0, 1, &at, &err));
    assert_string_equal(at.path + strlen(at.path) - 7, "\\n\\n...");
    nock_type_release(a->type);
}

TEST(identical_arrays_agree_under_nulls_too) {
    nock_array *a = masked(int32_zeros(2), "10"),
               *b = masked(node("int32", 2, ITEMS(int32_t, 0, 1), NO_BUFFER), "10");
    assert_true(nock_array_equal(a, b));
    assert_false(nock_array_identical(a, b));
    assert_true(nock_array_identical(a, masked(int32_zeros(2), "10")));
    assert_false(nock_array_identical(trips(4), trips(5)));
}

static double float_at(const nock_array *array, int64_t i) {
    const uint8_t *slot = nock_slot(array, i);
    if (array->type->id == NOCK_FLOAT16) return nock_float16_value(nock_load_uint16(slot, 0));
    return array->type->id == NOCK_FLOAT32 ? nock_load_float32(slot, 0)
                                           : nock_load_float64(slot, 0);
}

/* The definition of equality, one slot at a time. */
static bool slots_equal(const nock_array *a, int64_t i, const nock_array *b, int64_t j) {
    const nock_type *type = a->type;
    if (nock_array_is_null(a, i) || nock_array_is_null(b, j))
        return nock_array_is_null(a, i) == nock_array_is_null(b, j);
    if (type->values)
        return slots_equal(a->dictionary, (int64_t)nock_unsigned_at(a, i), b->dictionary,
                           (int64_t)nock_unsigned_at(b, j));
    if (type->id == NOCK_RUN_END_ENCODED)
        return slots_equal(a->children[1], nock_run_at(a, i), b->children[1], nock_run_at(b, j));
    if (type->members) {
        int member = nock_member_at(a, i);
        return member == nock_member_at(b, j) &&
               slots_equal(a->children[member], nock_member_slot(a, i), b->children[member],
                           nock_member_slot(b, j));
    }
    bool equal = true;
    if (nock_id_is_list(type->id)) {
        nock_extent x = nock_list_at(a, i), y = nock_list_at(b, j);
        for (int64_t k = 0; k < x.count && k < y.count; k++)
            equal &= slots_equal(a->children[0], x.start + k, b->children[0], y.start + k);
        return equal && x.count == y.count;
    }
    if (type->id == NOCK_STRUCT) {
        for (int64_t k = 0; k < type->field_count; k++)
            equal &= slots_equal(a->children[k], i, b->children[k], j);
        return equal;
    }
    if (type->id == NOCK_BOOL)
        return nock_bitmap_get(a->buffers[1].data, a->offset + i) ==
               nock_bitmap_get(b->buffers[1].data, b->offset + j);
    if (nock_id_is_float(type->id))
        return float_at(a, i) == float_at(b, j) || (isnan(float_at(a, i)) && isnan(float_at(b, j)));
    return nock_bytes_equal(nock_bytes_at(a, i), nock_bytes_at(b, j));
}

static void expect_same_differences(const nock_array *a, int64_t i, const nock_array *b,
                                    int64_t j) {
    nock_error err = {0};
    for (int64_t left = nock_min(a->length - i, b->length - j); left > 0;) {
        int64_t same = 0;
        while (same < left && slots_equal(a, i + same, b, j + same)) same++;
        assert_int_equal(nock_equal_prefix(a, i, b, j, left, NOCK_EQUAL_LOGICAL), same);
        nock_difference at;
        assert_int_equal(nock_array_find_difference(a, i, b, j, left, &at, &err), same < left);
        if (same < left) assert_int_equal(at.b_row, j + same);
        i += same + 1, j += same + 1, left -= same + 1;
    }
    assert_ok(err);
}

/* Flips a bit in a random leaf, where any bytes are well-formed. */
static void damage(uint64_t *seed, const nock_array *array) {
    const nock_type *type = array->type;
    if (type->values) damage(seed, array->dictionary);
    if (type->field_count)
        damage(seed, array->children[type->id == NOCK_RUN_END_ENCODED
                                         ? 1
                                         : random_below(seed, type->field_count)]);
    nock_buffer bytes = array->buffers[type->layout == NOCK_LAYOUT_BYTES ? 2 : 1];
    if (type->layout == NOCK_LAYOUT_VIEW) {
        int64_t i = random_below(seed, array->length);
        if (!array->length || !nock_bit_valid(array, i)) return;
        nock_bytes value = nock_bytes_at(array, i);
        if (value.size) ((char *)value.data)[value.size - 1] ^= 1;
    } else if (!type->field_count && !type->values && !type->members && bytes.size) {
        ((uint8_t *)bytes.data)[random_below(seed, bytes.size)] ^= 1;
    }
}

TEST(random_arrays_compare_as_their_slots_do) {
    for (uint64_t round = 0; round < 1200; round++) {
        uint64_t seed = round;
        nock_type *type = random_type(&seed, (int)(round % 5), 0);
        int64_t length = random_below(&seed, type->depth ? 150 : 1500);
        nock_array *a = random_array(type, length, round, round % 3);
        nock_array *b = random_array(type, length, round, round % 4);
        nock_array *longer = random_array(type, length + 9, round, 7);
        assert_true(nock_array_equal(a, b));
        assert_true(nock_array_starts_with(longer, a));
        assert_false(nock_array_starts_with(a, longer));
        for (int64_t i = 0; i < length; i++)
            assert_int_equal(nock_slot_hash(a, i), nock_slot_hash(b, i));
        expect_same_differences(a, 0, longer, 1 + random_below(&seed, 8));
        damage(&seed, b);
        expect_same_differences(a, 0, b, 0);
        expect_same_differences(b, length / 3, a, length / 3);
        nock_array_release(a);
        nock_array_release(b);
        nock_array_release(longer);
        nock_type_release(type);
    }
}

TEST(batches_compare_by_schema_and_rows) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("a: int64, b: list<utf8>", &err);
    nock_schema *renamed = nock_schema_parse("a: int64, c: list<utf8>", &err);
    nock_batch *batches[] = {random_batch(schema, 20, 1, 0), random_batch(schema, 20, 1, 1),
                             random_batch(schema, 20, 2, 0), random_batch(renamed, 20, 1, 0), NULL};
    for (int i = 1; i < 5; i++) assert_int_equal(nock_batch_equal(batches[0], batches[i]), i == 1);
    for (int i = 0; i < 5; i++) nock_batch_release(batches[i]);
    nock_schema_release(schema);
    nock_schema_release(renamed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NODE_TEST(types_and_lengths_count),
        NODE_TEST(nans_and_zeros_are_equal_but_not_exactly),
        NODE_TEST(the_layout_of_a_dictionary_does_not_count),
        NODE_TEST(nulls_of_different_union_members_are_equal_but_not_exactly),
        NODE_TEST(runs_cost_their_number_not_their_length),
        NODE_TEST(a_large_dictionary_is_not_gone_through_for_each_batch),
        NODE_TEST(a_difference_has_a_row_and_a_path),
        NODE_TEST(a_path_is_escaped_and_cut_to_fit),
        NODE_TEST(identical_arrays_agree_under_nulls_too),
        NODE_TEST(random_arrays_compare_as_their_slots_do),
        NODE_TEST(batches_compare_by_schema_and_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
