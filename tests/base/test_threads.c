/* The thread pool, forks, the hash seed and the memory pool. */
#include "base/memory_pool.h"
#include "base/threads.h"
#include "os/pages.h"
#include "support/check.h"

enum { TASKS = 64 };

typedef struct counters {
    nock_task_group task_group;
    atomic_int runs[TASKS], at_once, most_at_once, inner;
    pthread_t caller;
    atomic_bool on_other_thread;
} counters;

static void count_inner(void *context, int64_t index, nock_error *err) {
    (void)err;
    ((counters *)context)->inner += (int)index;
}

static void count(void *context, int64_t index, nock_error *err) {
    counters *all = context;
    int now = ++all->at_once;
    if (now > all->most_at_once) all->most_at_once = now;
    if (!pthread_equal(pthread_self(), all->caller)) all->on_other_thread = true;
    all->runs[index]++;
    sched_yield();
    nock_parallel_for(&all->task_group, 3, count_inner, all, err);
    all->at_once--;
}

TEST(each_task_runs_once_and_a_task_group_keeps_to_its_thread_count) {
    for (int threads = 6; threads >= 1; threads--) {
        counters all = {.task_group = {.threads = threads}, .caller = pthread_self()};
        nock_parallel_for(&all.task_group, TASKS, count, &all, &(nock_error){0});
        for (int i = 0; i < TASKS; i++) assert_int_equal(all.runs[i], 1);
        assert_int_equal(all.inner, TASKS * 3);
        assert_in_range(all.most_at_once, 1, threads);
        if (threads == 1) assert_false(all.on_other_thread);
    }
}

TEST(a_cancelled_job_leaves_no_task_running) {
    counters all = {.task_group = {.threads = 3}};
    nock_job job = {.task_group = &all.task_group, .run = count, .context = &all, .count = TASKS};
    nock_job_start(&job);
    nock_job_cancel(&job);
    assert_int_equal(all.at_once, 0);
    assert_int_equal(job.finished, TASKS);
}

typedef struct guarded {
    nock_mutex mutex;
    int first, second; /* equal whenever the mutex is free */
    atomic_bool stop;
} guarded;

static void change(void *context, int64_t index, nock_error *err) {
    (void)index, (void)err;
    guarded *shared = context;
    nock_fork_hold();
    nock_mutex_lock(&shared->mutex);
    shared->first++;
    nock_fork_hold();
    sched_yield();
    nock_fork_release();
    sched_yield();
    shared->second++;
    nock_mutex_unlock(&shared->mutex);
    nock_fork_release();
}

static void *keep_changing(void *context) {
    nock_task_group task_group = {.threads = 2};
    while (!((guarded *)context)->stop) {
        change(context, 0, NULL);
        nock_fork_hold();
        nock_parallel_for(&task_group, 3, change, context, &(nock_error){0});
        nock_fork_release();
    }
    return NULL;
}

TEST(a_child_inherits_no_mutex_that_was_locked_inside_a_hold) {
    guarded shared = {.mutex = NOCK_MUTEX_INIT};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, keep_changing, &shared);
    int failures = 0;
    for (int round = 0, status; round < 20; round++) {
        change(&shared, 0, NULL);
        pid_t child = fork();
        if (!child) {
            alarm(20);
            change(&shared, 0, NULL);
            _exit(shared.first != shared.second);
        }
        failures += waitpid(child, &status, 0) != child || status;
    }
    shared.stop = true;
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    assert_int_equal(failures, 0);
}

/* The pipe carries back the seed that a new child chooses or inherits. */
static uint64_t seed_of_child(void) {
    int ends[2];
    uint64_t seed = 0;
    assert_int_equal(pipe(ends), 0);
    if (!fork()) {
        seed = nock_process_seed();
        _exit(write(ends[1], &seed, sizeof seed) < 0);
    }
    assert_int_equal(read(ends[0], &seed, sizeof seed), sizeof seed);
    wait(NULL);
    close(ends[0]);
    close(ends[1]);
    return seed;
}

TEST(each_process_chooses_a_seed_and_keeps_it_across_a_fork) {
    assert_int_not_equal(seed_of_child(), seed_of_child());
    uint64_t seed = nock_process_seed();
    assert_int_equal(nock_process_seed(), seed);
    assert_int_equal(seed_of_child(), seed);
}

TEST(pooled_allocations_are_reused_and_never_overlap) {
    nock_error err = {0};
    nock_allocation *allocations[24];
    for (int64_t i = 0; i < 24; i++) {
        int64_t size = NOCK_POOL_LEAST + i * i * 20001;
        allocations[i] = nock_pool_take(size, &err);
        assert_true(allocations[i] && allocations[i]->capacity >= size);
        memset(allocations[i]->data, (int)i, (size_t)allocations[i]->capacity);
    }
    const uint8_t *last = allocations[23]->data;
    int64_t size = allocations[23]->capacity;
    for (int i = 0; i < 24; i++) {
        assert_true(allocations[i]->data[0] == i &&
                    allocations[i]->data[allocations[i]->capacity - 1] == i);
        nock_allocation_release(allocations[i]);
    }
    nock_allocation *again = nock_pool_take(size - 1000, &err);
    assert_ptr_equal(again->data, last);
    nock_allocation_release(again);
    nock_memory_trim();
    assert_null(nock_pool_take(INT64_MAX, &err));
    assert_error(err, NOCK_NO_MEMORY, "out of memory");
}

/* It is 0 where the system does not list them. */
static int count_mappings(void) {
    FILE *list = fopen("/proc/self/maps", "r");
    int count = 0;
    for (int c; list && (c = getc(list)) != EOF;) count += c == '\n';
    if (list) fclose(list);
    return count;
}

/* Once a process has all the mappings that it may have, even malloc() fails. */
TEST(gaps_between_kept_allocations_take_no_mappings_and_harm_no_neighbour) {
    enum { COUNT = 2000 };
    static nock_allocation *allocations[COUNT];
    nock_error err = {0};
    for (int i = 0; i < COUNT; i++) {
        assert_non_null(allocations[i] = nock_pool_take(NOCK_POOL_LEAST, &err));
        memset(allocations[i]->data, 1 + i % 100, NOCK_POOL_LEAST);
    }
    int before = count_mappings();
    for (int i = 0; i < COUNT; i += 2) nock_allocation_release(allocations[i]);
    nock_memory_trim();
    if (NOCK_MAPPINGS_SPLIT) assert_true(count_mappings() < before + COUNT / 20);
    for (int i = 1; i < COUNT; i += 2) {
        assert_int_equal(allocations[i]->data[0], 1 + i % 100);
        assert_int_equal(allocations[i]->data[NOCK_POOL_LEAST - 1], 1 + i % 100);
        nock_allocation_release(allocations[i]);
    }
    nock_memory_trim();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_and_a_task_group_keeps_to_its_thread_count),
        cmocka_unit_test(a_cancelled_job_leaves_no_task_running),
        cmocka_unit_test(a_child_inherits_no_mutex_that_was_locked_inside_a_hold),
        cmocka_unit_test(each_process_chooses_a_seed_and_keeps_it_across_a_fork),
        cmocka_unit_test(gaps_between_kept_allocations_take_no_mappings_and_harm_no_neighbour),
        cmocka_unit_test(pooled_allocations_are_reused_and_never_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
