#include "support/random.h"

enum { COLUMNS = 4, ROWS = 25 };

static const int32_t numbers[] = {1, 2, 3}, offsets[] = {0, 2, 3};

/* Adds the two nodes of [[1, 2], [3]]. */
static int64_t add_lists(nock_arena *arena, nock_error *err) {
    nock_type *type = nock_type_parse("list<int32>", err);
    nock_parts items = {.type = nock_type_of(NOCK_INT32),
                        .length = 3,
                        .values = nock_buffer_of(numbers, sizeof numbers)};
    nock_parts lists = {.type = type, .length = 2, .offsets = nock_offsets32(offsets, 3)};
    int64_t child = nock_arena_add(arena, &items, NULL, err);
    int64_t root = nock_arena_add(arena, &lists, &child, err);
    nock_type_release(type);
    return root;
}

TEST(graft_shifts_the_numbers_and_copies_no_buffer) {
    nock_error err = {0};
    nock_arena *arena = nock_arena_create(&err), *other = nock_arena_create(&err);
    assert_int_equal(add_lists(arena, &err), 1);
    int64_t root = add_lists(other, &err);
    const uint8_t *data = nock_array_buffer(nock_arena_node(other, 0), 1).data;
    assert_int_equal(nock_arena_graft(arena, other, root, &err), 3);
    assert_int_equal(nock_arena_length(arena), 4);
    assert_int_equal(nock_arena_child(arena, 3, 0), 2);
    assert_int_equal(nock_arena_child(arena, 3, 1), -1);
    assert_null(nock_arena_node(arena, 4));

    nock_type *type = nock_type_parse("struct<a: list<int32>, b: list<int32>>", &err);
    root = nock_arena_add(arena, &(nock_parts){.type = type, .length = 2}, (int64_t[]){1, 3}, &err);
    nock_type_release(type);
    nock_array *rows = nock_arena_seal(arena, root, &err);
    assert_ok(err);
    nock_array *items = nock_array_retain(nock_array_child(nock_array_child(rows, 1), 0));
    nock_array_release(rows);
    assert_ptr_equal(nock_array_buffer(items, 1).data, data);
    assert_int_equal(nock_array_int32(items, &err).values[2], 3);
    nock_array_release(items);
}

TEST(a_refused_node_leaves_the_arena_as_it_was) {
    nock_error err = {0};
    nock_arena *arena = nock_arena_create(&err);
    add_lists(arena, &err);
    nock_parts lists = {.type = nock_array_type(nock_arena_node(arena, 1)),
                        .length = 1,
                        .offsets = nock_offsets32((int32_t[]){0, 4}, 2)};
    assert_int_equal(nock_arena_add(arena, &lists, (int64_t[]){2}, &err), -1);
    assert_error(err, NOCK_MISUSE, "no node 2 in an arena of 2");
    assert_int_equal(nock_arena_add(arena, &lists, (int64_t[]){0}, &err), -1);
    assert_error(err, NOCK_INVALID, "offset");
    assert_int_equal(nock_arena_graft(arena, arena, 0, &err), -1);
    assert_error(err, NOCK_MISUSE, "into itself");
    assert_int_equal(nock_arena_graft(arena, nock_arena_create(&err), 0, &err), -1);
    assert_error(err, NOCK_MISUSE, "no node 0");
    assert_int_equal(nock_arena_length(arena), 2);
    assert_null(nock_arena_seal(arena, -1, &err));
    assert_error(err, NOCK_MISUSE, "no node -1");
}

typedef struct job {
    const nock_array *column;
    nock_arena *arena;
    int64_t root;
    nock_error err;
} job;

static void *add_column(void *context) {
    job *j = context;
    add_lists(j->arena, &j->err);
    j->root = nock_arena_add_array(j->arena, j->column, &j->err);
    return NULL;
}

static nock_arena *build(const nock_batch *batch, bool threaded, int64_t roots[COLUMNS]) {
    nock_error err = {0};
    nock_arena *arena = nock_arena_create(&err);
    job jobs[COLUMNS];
    pthread_t threads[COLUMNS];
    /* The last column starts first. */
    for (int c = COLUMNS - 1; c >= 0; c--) {
        jobs[c] = (job){.column = nock_batch_column(batch, c),
                        .arena = threaded ? nock_arena_create(&err) : arena};
        if (threaded) assert_int_equal(pthread_create(&threads[c], NULL, add_column, &jobs[c]), 0);
    }
    for (int c = 0; c < COLUMNS; c++) {
        if (threaded)
            pthread_join(threads[c], NULL);
        else
            add_column(&jobs[c]);
        assert_ok(jobs[c].err);
        roots[c] = jobs[c].root;
        if (threaded) roots[c] = nock_arena_graft(arena, jobs[c].arena, roots[c], &err);
    }
    assert_ok(err);
    return arena;
}

static nock_bytes seal_and_write(nock_arena *arena, const int64_t *roots, const nock_batch *model) {
    nock_error err = {0};
    nock_bytes file = {0};
    const nock_schema *schema = nock_batch_schema(model);
    nock_batch *batch = nock_arena_seal_batch(arena, schema, roots, ROWS, &err);
    assert_true(nock_batch_equal(batch, model));
    nock_writer *writer = nock_writer_open(nock_sink_memory(&file), schema, NULL, &err);
    nock_writer_write(writer, batch, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
    nock_batch_release(batch);
    return file;
}

TEST(threads_and_graft_give_the_arena_and_file_of_a_serial_build) {
    for (uint64_t seed = 0, round = 0; round < 40; round++) {
        nock_schema *schema = random_schema(&seed, COLUMNS, 3, RANDOM_FOR_IPC);
        nock_batch *batch = random_batch(schema, ROWS, round, round);
        int64_t serial_roots[COLUMNS], roots[COLUMNS];
        nock_arena *serial = build(batch, false, serial_roots), *arena = build(batch, true, roots);
        assert_memory_equal(roots, serial_roots, sizeof roots);
        assert_int_equal(nock_arena_length(arena), nock_arena_length(serial));
        for (int64_t i = 0; i < nock_arena_length(arena); i++) {
            assert_true(
                nock_array_identical(nock_arena_node(arena, i), nock_arena_node(serial, i)));
            for (int64_t k = 0; k < 4; k++)
                assert_int_equal(nock_arena_child(arena, i, k), nock_arena_child(serial, i, k));
        }
        nock_bytes expected = seal_and_write(serial, serial_roots, batch);
        nock_bytes found = seal_and_write(arena, roots, batch);
        assert_true(nock_bytes_equal(expected, found));
        nock_free((char *)expected.data);
        nock_free((char *)found.data);
        nock_batch_release(batch);
        nock_schema_release(schema);
    }
}

static void graft_many(void *context, nock_error *err) {
    (void)context;
    nock_arena *arena = nock_arena_create(err);
    int64_t root = -1;
    for (int i = 0; i < 40; i++) {
        nock_arena *other = nock_arena_create(err);
        root = nock_arena_graft(arena, other, add_lists(other, err), err);
        nock_arena_add_array(arena, nock_arena_node(arena, root), err);
    }
    nock_schema *schema = nock_schema_parse("a: list<int32>", err);
    nock_batch_release(nock_arena_seal_batch(arena, schema, &root, 2, err));
    nock_schema_release(schema);
}

TEST(running_out_of_memory_leaks_nothing) { fail_each_allocation(graft_many, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graft_shifts_the_numbers_and_copies_no_buffer),
        cmocka_unit_test(a_refused_node_leaves_the_arena_as_it_was),
        cmocka_unit_test(threads_and_graft_give_the_arena_and_file_of_a_serial_build),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
