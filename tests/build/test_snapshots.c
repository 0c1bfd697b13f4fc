/* The states of a dictionary that grows by deltas. */
#include "support/columns.h"
#include "support/random.h"

#include "build/core/state.h"
#include "build/dictionary.h"

static nock_error err;

typedef struct watched {
    const nock_array *state, *whole;
    bool equal;
} watched;

static void *watch(void *context) {
    watched *w = context;
    w->equal = nock_equal_prefix(w->state, 0, w->whole, 0, w->state->length, NOCK_EQUAL_EXACT) ==
               w->state->length;
    return NULL;
}

static uint64_t sum_bytes(const nock_array *array) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < nock_array_buffer_count(array); i++)
        for (int64_t k = 0; k < nock_array_buffer(array, i).size; k++)
            sum = sum * 31 + nock_array_buffer(array, i).data[k];
    for (int64_t i = 0; i < array->type->field_count; i++)
        sum = sum * 31 + sum_bytes(array->children[i]);
    return array->type->values ? sum * 31 + sum_bytes(array->dictionary) : sum;
}

static nock_merger *merger_over(const nock_type *values, bool shifts, nock_error *failure) {
    nock_type model = {.index_id = NOCK_INT32, .values = values, .id = NOCK_DICTIONARY};
    nock_merger *merger = nock_merger_create(&model, failure);
    if (merger) merger->entries->tree->shifts = shifts;
    return merger;
}

/* Adds a range of `whole`, and returns a reference to the new state. */
static nock_array *grow(nock_merger *merger, const nock_array *whole, int64_t start, int64_t count,
                        nock_error *failure) {
    nock_array *delta = nock_array_slice(whole, start, count, failure);
    nock_merger_extend(merger, delta, failure);
    nock_array_release(delta);
    return nock_array_retain(nock_merger_values(merger, failure));
}

static void assert_exports(const nock_array *array) {
    struct ArrowArray exported;
    nock_array_export(array, &exported, &err);
    assert_ok(err);
    nock_array *back = nock_array_import(&exported, array->type, NULL, &err);
    assert_ok(err);
    assert_true(nock_array_equal(back, array));
    nock_array_release(back);
}

TEST(no_byte_of_a_state_changes_while_the_dictionary_grows) {
    enum { STEPS = 12, STEP = 3 };
    for (uint64_t number = 1; number <= 600; number++) {
        uint64_t seed = number, sums[STEPS];
        nock_type *type = random_type(&seed, 3, 0);
        nock_merger *merger = merger_over(type, number % 4 != 0, &err);
        nock_array *whole = random_array(type, STEPS * STEP, number, seed);
        watched states[STEPS];
        pthread_t reader;
        for (int i = 0; i < STEPS; i++) {
            states[i] = (watched){grow(merger, whole, i * STEP, STEP, &err), whole, false};
            assert_ok(err);
            sums[i] = sum_bytes(states[i].state);
            if (i == 2) assert_int_equal(pthread_create(&reader, NULL, watch, &states[i]), 0);
        }
        pthread_join(reader, NULL);
        nock_merger_release(merger);
        for (int i = 0; i < STEPS; i++) {
            if (i != 2) watch(&states[i]);
            assert_true(states[i].equal && states[i].state->length == (i + 1) * STEP);
            assert_true(sums[i] == sum_bytes(states[i].state));
            assert_exports(states[i].state);
            nock_array_release(states[i].state);
        }
        nock_array_release(whole);
        nock_type_release(type);
    }
}

static long allocated;

static void *count_allocation(void *context, size_t size) {
    (void)context;
    allocated += (long)size;
    return malloc(size);
}

static void deallocate(void *context, void *memory) {
    (void)context;
    free(memory);
}

/* Adds `delta` to a long dictionary again and again, while the state before is in use. Returns how
 * many states could not be seen to begin with the one before without reading them. */
static int add_deltas(const nock_array *delta) {
    enum { ENTRIES = 60000, DELTAS = 500, BYTES_A_DELTA = 2500 };
    nock_merger *merger = merger_over(delta->type, false, &err);
    for (int i = 0; i < ENTRIES; i += (int)delta->length) nock_merger_extend(merger, delta, &err);
    nock_array *before = NULL;
    int unshared = 0;
    for (int i = -DELTAS / 5; i < DELTAS; i++) {
        if (!i) allocated = 0;
        nock_array *now = grow(merger, delta, 0, delta->length, &err);
        unshared += i >= 0 && !nock_shares_storage(now, before);
        nock_array_release(before);
        before = now;
    }
    assert_ok(err);
    assert_in_range(allocated, 1, DELTAS * BYTES_A_DELTA);
    nock_array_release(before);
    nock_merger_release(merger);
    return unshared;
}

TEST(a_delta_costs_no_copy_of_a_bitmap) {
    nock_allocator_set(&(nock_allocator){.allocate = count_allocation, .deallocate = deallocate});
    nock_cell pair = NOCK_CELLS(INT(1), NONE);
    nock_array *deltas[] = {COLUMN("utf8", TEXT("entry")),
                            COLUMN("utf8", NONE),
                            COLUMN("bool", nock_cell_bool(true)),
                            COLUMN("list<int8>", NOCK_CELLS(NONE)),
                            COLUMN("struct<a: int8, b: utf8_view>", pair, NONE, pair),
                            COLUMN("fixed_size_list<int8, 2>", pair, NONE, pair),
                            COLUMN("struct<a: run_end_encoded<int32, int8>>", NONE)};
    for (int64_t i = 0; i < NOCK_COUNT(deltas); i++) {
        int unshared = add_deltas(deltas[i]);
        if (!nock_type_has(deltas[i]->type, NOCK_LAYOUT_RUN_END)) assert_in_range(unshared, 0, 8);
        nock_array_release(deltas[i]);
    }
    nock_allocator_set(NULL);
}

TEST(slices_that_start_at_different_bits_do_not_share_storage) {
    nock_array *whole = COLUMN("bool", nock_cell_bool(true), nock_cell_bool(false), NONE);
    nock_merger *merger = merger_over(whole->type, true, &err);
    nock_merger_extend(merger, whole, &err);
    nock_array *first = grow(merger, whole, 0, 3, &err), *second = grow(merger, whole, 0, 3, &err);
    for (int start = 0; start < 3; start++) {
        nock_array *slice = nock_array_slice(second, start, 6, &err);
        assert_int_equal(nock_shares_storage(slice, first), start == 0);
        nock_array_release(slice);
    }
    nock_array_release(first);
    nock_array_release(second);
    nock_merger_release(merger);
    nock_array_release(whole);
}

static void grow_shifted(void *context, nock_error *failure) {
    const nock_array *delta = context;
    nock_merger *merger = merger_over(delta->type, true, failure);
    for (int i = 0; i < 3 && !failure->code; i++)
        nock_array_release(grow(merger, delta, 0, delta->length, failure));
    nock_merger_release(merger);
}

TEST(shifting_survives_running_out_of_memory) {
    nock_array *delta = COLUMN("struct<a: utf8, b: run_end_encoded<int16, bool>>", NONE);
    fail_each_allocation(grow_shifted, delta);
    nock_array_release(delta);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_byte_of_a_state_changes_while_the_dictionary_grows),
        cmocka_unit_test(a_delta_costs_no_copy_of_a_bitmap),
        cmocka_unit_test(slices_that_start_at_different_bits_do_not_share_storage),
        cmocka_unit_test(shifting_survives_running_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
