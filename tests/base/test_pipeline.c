#include "base/pipeline.h"
#include "support/check.h"

typedef struct item {
    nock_work work;
    int number;
    atomic_int runs;
} item;

/* Tasks 1 and 2 of every seventh item fail. */
static void run(void *context, int64_t task, nock_error *err) {
    item *self = context;
    if (task < 2) sched_yield();
    self->runs++;
    if (self->number % 7 == 3 && task) nock_fail(err, NOCK_IO, "task %d", (int)task);
}

static void take(nock_pipeline *pipeline, int *expected) {
    nock_error err = {0};
    item *done = nock_pipeline_take(pipeline, &err);
    assert_int_equal(done->number, (*expected)++);
    assert_int_equal(done->runs, 3);
    if (done->number % 7 == 3) assert_error(err, NOCK_IO, "task 1");
    assert_ok(err);
}

static void submit(nock_pipeline *pipeline, int number, int64_t bytes, bool in_background) {
    item *next = nock_pipeline_reserve(pipeline, &(nock_error){0});
    next->number = number;
    next->runs = 0;
    nock_pipeline_submit(pipeline, run, 3, bytes, in_background);
}

static int freed;

static void note_free(void *unused) {
    (void)unused;
    freed++;
}

TEST(items_come_back_in_order_each_with_its_first_failure) {
    for (int threads = 1; threads <= 4; threads++) {
        nock_task_group group = {.threads = threads};
        nock_pipeline pipeline = {&group, sizeof(item), 2, .lone_bytes = INT64_MAX};
        int taken = 0;
        for (int i = 0; i < 200; i++) {
            while (nock_pipeline_is_full(&pipeline)) take(&pipeline, &taken);
            submit(&pipeline, i, 100, i % 50 != 0);
        }
        while (pipeline.count) take(&pipeline, &taken);
        assert_int_equal(taken, 200);
        nock_pipeline_free(&pipeline, note_free);
    }
}

static int items_until_full(int threads, int64_t bytes) {
    nock_task_group group = {.threads = threads};
    nock_pipeline pipeline = {&group, sizeof(item), 2, .lone_bytes = 100 << 20};
    int count = 0;
    while (!nock_pipeline_is_full(&pipeline)) submit(&pipeline, count++, bytes, true);
    freed = 0;
    nock_pipeline_free(&pipeline, note_free);
    assert_int_equal(freed, count);
    return count;
}

TEST(the_work_in_flight_is_bounded_by_its_count_and_its_bytes) {
    assert_int_equal(items_until_full(1, 100), 1);
    assert_int_equal(items_until_full(3, 100), NOCK_PIPELINE_ITEMS);
    assert_int_equal(items_until_full(3, 1 << 20), 6);
    assert_int_equal(items_until_full(3, 60 << 20), 2);
    assert_int_equal(items_until_full(3, 100 << 20), 1);
}

TEST(a_first_lone_task_goes_to_the_pool_only_once_a_second_follows) {
    for (int items = 1; items <= 3; items++) {
        nock_error err = {0};
        nock_task_group group = {.threads = 2};
        nock_pipeline pipeline = {&group, sizeof(item), 2, .lone_bytes = INT64_MAX};
        for (int i = 0; i < items; i++) {
            nock_pipeline_reserve(&pipeline, &err);
            nock_pipeline_submit(&pipeline, run, 1, 100, true);
            assert_int_equal(pipeline.is_holding_back, i == 0);
        }
        while (pipeline.count)
            assert_int_equal(((item *)nock_pipeline_take(&pipeline, &err))->runs, 1);
        nock_pipeline_free(&pipeline, note_free);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_come_back_in_order_each_with_its_first_failure),
        cmocka_unit_test(the_work_in_flight_is_bounded_by_its_count_and_its_bytes),
        cmocka_unit_test(a_first_lone_task_goes_to_the_pool_only_once_a_second_follows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
