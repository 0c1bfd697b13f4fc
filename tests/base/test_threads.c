#include "base/pool.h"
#include "base/threads.h"
#include "support/check.h"

#include <sched.h>

enum { TASKS = 64 };

typedef struct tally {
    nock_crew crew;
    atomic_int runs[TASKS], at_once, most_at_once, inner;
    pthread_t caller;
    atomic_bool on_other_thread;
} tally;

static void count_inner(void *context, int64_t index) { ((tally *)context)->inner += (int)index; }

static void count(void *context, int64_t index) {
    tally *all = context;
    int now = ++all->at_once;
    if (now > all->most_at_once) all->most_at_once = now;
    if (!pthread_equal(pthread_self(), all->caller)) all->on_other_thread = true;
    all->runs[index]++;
    sched_yield();
    nock_parallel_for(&all->crew, 3, count_inner, all);
    all->at_once--;
}

TEST(each_task_runs_once_and_a_crew_keeps_to_its_thread_count) {
    for (int threads = 6; threads >= 1; threads--) {
        tally all = {.crew = {.threads = threads}, .caller = pthread_self()};
        nock_parallel_for(&all.crew, TASKS, count, &all);
        for (int i = 0; i < TASKS; i++) assert_int_equal(all.runs[i], 1);
        assert_int_equal(all.inner, TASKS * 3);
        assert_in_range(all.most_at_once, 1, threads);
        if (threads == 1) assert_false(all.on_other_thread);
    }
}

TEST(a_cancelled_job_leaves_no_task_running) {
    tally all = {.crew = {.threads = 3}};
    nock_job job = {.crew = &all.crew, .run = count, .context = &all, .count = TASKS};
    nock_job_start(&job);
    nock_job_cancel(&job);
    assert_int_equal(all.at_once, 0);
    assert_int_equal(job.finished, TASKS);
}

TEST(pooled_blocks_are_reused_and_never_overlap) {
    nock_error err = {0};
    nock_block *blocks[24];
    for (int64_t i = 0; i < 24; i++) {
        int64_t size = NOCK_POOL_LEAST + i * i * 20001;
        blocks[i] = nock_pool_take(size, &err);
        assert_true(blocks[i] && blocks[i]->capacity >= size);
        memset(blocks[i]->data, (int)i, (size_t)blocks[i]->capacity);
    }
    const uint8_t *last = blocks[23]->data;
    int64_t size = blocks[23]->capacity;
    for (int i = 0; i < 24; i++) {
        assert_true(blocks[i]->data[0] == i && blocks[i]->data[blocks[i]->capacity - 1] == i);
        nock_block_release(blocks[i]);
    }
    nock_block *again = nock_pool_take(size - 1000, &err);
    assert_ptr_equal(again->data, last);
    nock_block_release(again);
    nock_memory_trim();
    assert_null(nock_pool_take(INT64_MAX, &err));
    assert_error(err, NOCK_NO_MEMORY, "out of memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_and_a_crew_keeps_to_its_thread_count),
        cmocka_unit_test(a_cancelled_job_leaves_no_task_running),
        cmocka_unit_test(pooled_blocks_are_reused_and_never_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
