#include "support/random.h"

#include "array/array.h"

static nock_error err;
static int released;
static const nock_import_options strict = {.validation = NOCK_VALIDATE_STRICT};

static void count_release(struct ArrowArray *array) {
    released++;
    array->release = NULL;
}

#define FOREIGN(rows, ...)                                                                         \
    (struct ArrowArray) {                                                                          \
        .length = (rows), .null_count = -1, .buffers = (const void *[]){__VA_ARGS__},              \
        .n_buffers = NOCK_COUNT(((const void *[]){__VA_ARGS__})), .release = count_release         \
    }

static nock_array *import_as(const char *text, struct ArrowArray in,
                             const nock_import_options *options) {
    nock_type *type = nock_type_parse(text, &err);
    released = 0;
    nock_array *array = nock_array_import(&in, type, options, &err);
    nock_type_release(type);
    assert_null(in.release);
    assert_int_equal(released, array == NULL);
    return array;
}

static void assert_same_addresses(const nock_array *a, const nock_array *b) {
    if (!a || !a->length) return;
    assert_int_equal(nock_array_buffer_count(a), nock_array_buffer_count(b));
    for (int64_t i = 0; i < nock_array_buffer_count(a); i++)
        if (nock_array_buffer(b, i).size)
            assert_ptr_equal(nock_array_buffer(a, i).data, nock_array_buffer(b, i).data);
    for (int64_t i = 0; i < nock_array_child_count(a); i++)
        assert_same_addresses(a->children[i], b->children[i]);
    assert_same_addresses(nock_array_dictionary(a), nock_array_dictionary(b));
}

static nock_array *round_trip(const nock_array *array, nock_error *error) {
    struct ArrowArray c;
    nock_array_export(array, &c, error);
    return nock_array_import(&c, array->type, &strict, error);
}

static void round_trip_and_release(void *array, nock_error *error) {
    nock_array_release(round_trip(array, error));
}

TEST(random_slices_come_back_equal_and_uncopied) {
    for (uint64_t seed = 0, round = 0; round < 1500; round++) {
        nock_type *type = random_type(&seed, 3, 0);
        nock_array *array = random_array(type, 40, round, round % 7 ? round : 0);
        /* The second trip slices what was imported. */
        for (int trip = 0; trip < 2; trip++) {
            int64_t start = random_below(&seed, array->length / 2);
            int64_t length = random_below(&seed, array->length - start + 1);
            nock_array *slice = nock_array_slice(array, start, length, &err);
            nock_array_release(array);
            array = round_trip(slice, &err);
            nock_array_expect(slice, array, &err);
            if (err.code) fail_msg("%s: %s", nock_type_brief(type).text, err.message);
            /* The first trip copies a buffer that has harmful junk under its nulls. */
            if (trip || round % 7 == 0) assert_same_addresses(slice, array);
            nock_array_release(slice);
        }
        if (round % 20 == 0) fail_each_allocation(round_trip_and_release, array);
        nock_array_release(array);
        nock_type_release(type);
    }
}

TEST(a_batch_may_come_as_a_struct_with_an_offset) {
    for (uint64_t seed = 0, round = 0; round < 200; round++) {
        nock_schema *schema = random_schema(&seed, (int64_t)round % 5, 2, 0);
        nock_batch *batch = random_batch(schema, 30, round, round);
        nock_batch *slice = nock_batch_slice(batch, 11, 13, &err);
        struct ArrowArray c;
        nock_batch_export(batch, &c, &err);
        c.offset = 11;
        c.length = 13;
        nock_batch *imported = nock_batch_import(&c, schema, &strict, &err);
        nock_batch_export(imported, &c, &err);
        assert_int_equal(c.offset, 0);
        nock_batch *again = nock_batch_import(&c, schema, NULL, &err);
        assert_ok(err);
        assert_true(nock_batch_equal(slice, imported) && nock_batch_equal(slice, again));
        nock_batch_release(again);
        nock_batch_release(imported);
        nock_batch_release(slice);
        nock_batch_release(batch);
        nock_schema_release(schema);
    }
}

static void *release_struct(void *array) {
    ((struct ArrowArray *)array)->release(array);
    return NULL;
}

TEST(moved_children_outlive_their_parent_on_any_thread) {
    nock_schema *schema = nock_schema_parse("a: list<utf8>, b: dictionary<int8, utf8_view>", &err);
    nock_batch *batch = random_batch(schema, 20, 1, 1), *twin = random_batch(schema, 20, 1, 2);
    struct ArrowArray parent;
    assert_true(nock_batch_export(batch, &parent, &err));
    nock_batch_release(batch);
    struct ArrowArray a = *parent.children[0], b = *parent.children[1];
    parent.children[0]->release = parent.children[1]->release = NULL;
    parent.release(&parent);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_struct, &a), 0);
    nock_array *column = nock_array_import(&b, nock_schema_field(schema, 1)->type, NULL, &err);
    assert_true(nock_array_equal(column, nock_batch_column(twin, 1)));
    nock_array_release(column);
    pthread_join(thread, NULL);
    nock_batch_release(twin);
    nock_schema_release(schema);
}

static void assert_imports(const char *type, struct ArrowArray in, int64_t nulls) {
    nock_array *array = import_as(type, in, NULL);
    assert_ok(err);
    assert_int_equal(nock_array_null_count(array), nulls);
    nock_array_release(array);
    assert_int_equal(released, 1);
}

TEST(the_habits_of_other_producers_are_accepted) {
    const int32_t zeros[] = {0, 0, 0};
    const uint8_t bits[] = {2};
    assert_imports("int32", FOREIGN(3, bits, zeros), 2);
    assert_imports("null", FOREIGN(3, NULL), 3);
    assert_imports("utf8", FOREIGN(0, NULL, NULL, NULL), 0);
    assert_imports("utf8", FOREIGN(2, NULL, zeros, NULL), 0);
    assert_imports("utf8_view", FOREIGN(1, NULL, (int32_t[4]){0}, NULL), 0);
    assert_imports("fixed_size_binary(0)", FOREIGN(2, NULL, NULL), 0);
    struct ArrowArray member = FOREIGN(3, NULL), padded = FOREIGN(3, NULL, zeros);
    padded.children = (struct ArrowArray *[]){&member};
    padded.n_children = 1;
    assert_imports("sparse_union<a: null>", padded, 0);
}

TEST(only_a_misaligned_buffer_is_copied) {
    _Alignas(8) const uint8_t offsets[] = {0xFF, 0, 0, 0, 0, 2, 0, 0, 0};
    const char *data = "hi";
    nock_array *array = import_as("utf8", FOREIGN(1, NULL, offsets + 1, data), NULL);
    assert_int_equal((uintptr_t)nock_array_buffer(array, 1).data % 4, 0);
    assert_ptr_equal(nock_bytes_at(array, 0).data, data);
    assert_int_equal(nock_bytes_at(array, 0).size, 2);
    nock_array_release(array);
}

static void assert_refused(const char *type, struct ArrowArray in, const char *message) {
    assert_null(import_as(type, in, NULL));
    assert_error(err, NOCK_INVALID, message);
}

TEST(bad_structs_are_refused_and_released_once) {
    const int32_t offsets[] = {0, 1}, negative[] = {0, -1};
    assert_refused("utf8", FOREIGN(1, NULL, offsets, "\xFF"), "row 0: invalid UTF-8");
    assert_refused("utf8", FOREIGN(1, NULL, offsets, NULL), "offset");
    assert_refused("utf8", FOREIGN(1, NULL, negative, "a"), "offset");
    assert_refused("utf8", FOREIGN(1, NULL, NULL, "a"), "offsets buffer is too small");
    assert_refused("utf8", FOREIGN(INT64_MAX, NULL, offsets, "a"), "no buffer has room");
    assert_refused("utf8", FOREIGN(1, NULL, offsets), "utf8 cannot have 2 buffers");
    assert_refused("utf8_view", FOREIGN(1, NULL, (int32_t[4]){0}, "a", NULL), "sizes");
    assert_refused("int32", FOREIGN(-1, NULL, offsets), "negative");
    assert_refused("list<int8>", FOREIGN(1, NULL, offsets), "cannot have 0 children");
    assert_refused("dictionary<int32, utf8>", FOREIGN(1, NULL, offsets), "no dictionary");
    struct ArrowArray miscounted = FOREIGN(2, "\x01", offsets);
    miscounted.null_count = 0;
    assert_refused("int32", miscounted, "null count");

    struct ArrowArray child = FOREIGN(1, NULL, offsets), parent = FOREIGN(2, "\x01");
    parent.children = (struct ArrowArray *[]){&child};
    parent.n_children = 1;
    assert_refused("struct<a: int32>", parent, "column a: the child has 1 rows");
    child.length = 2;
    nock_schema *schema = nock_schema_parse("a: int32", &err);
    assert_null(nock_batch_import(&parent, schema, NULL, &err));
    assert_error(err, NOCK_INVALID, "a batch cannot have null rows");
    assert_null(nock_batch_import(&parent, schema, NULL, &err));
    assert_error(err, NOCK_MISUSE, "released");
    nock_schema_release(schema);
    assert_null(import_as("no type", child, NULL));
    assert_error(err, NOCK_INVALID, "unknown type");
}

TEST(options_choose_how_much_is_checked) {
    const int32_t offsets[] = {0, 1}, late[] = {86400};
    nock_import_options trusted = {.validation = NOCK_VALIDATE_TRUSTED};
    nock_array_release(import_as("utf8", FOREIGN(1, NULL, offsets, "\xFF"), &trusted));
    assert_imports("time32[s]", FOREIGN(1, NULL, late), 0);
    assert_null(import_as("time32[s]", FOREIGN(1, NULL, late), &strict));
    assert_error(err, NOCK_INVALID, "row 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_slices_come_back_equal_and_uncopied),
        cmocka_unit_test(a_batch_may_come_as_a_struct_with_an_offset),
        cmocka_unit_test(moved_children_outlive_their_parent_on_any_thread),
        cmocka_unit_test(the_habits_of_other_producers_are_accepted),
        cmocka_unit_test(only_a_misaligned_buffer_is_copied),
        cmocka_unit_test(bad_structs_are_refused_and_released_once),
        cmocka_unit_test(options_choose_how_much_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
