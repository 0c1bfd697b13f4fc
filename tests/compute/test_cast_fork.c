#include "support/columns.h"

#include "base/threads.h"
#include "stream/converter.h"

static nock_error err;
static nock_converter *converter;
static nock_batch *batches[2];
static atomic_bool started, stop;

/* A sanitizer's allocator may have locks that do not survive a fork. */
static void *allocate(void *context, size_t size) {
    (void)context;
    nock_fork_hold();
    void *memory = malloc(size);
    nock_fork_release();
    return memory;
}

static void deallocate(void *context, void *memory) {
    (void)context;
    nock_fork_hold();
    free(memory);
    nock_fork_release();
}

/* The two batches have different dictionaries, so converting them in turn keeps the cache locked
 * for most of the time. */
static bool convert_both(void) {
    nock_error failure = {0};
    for (int i = 0; i < 2; i++)
        nock_batch_release(nock_converter_apply(converter, batches[i], 0, NULL, &failure));
    return !failure.code;
}

static void *keep_converting(void *context) {
    for (; !stop; started = true) convert_both();
    return context;
}

TEST(a_child_can_use_a_converter_that_another_thread_was_using_at_the_fork) {
    enum { ENTRIES = 5000, FORKS = 10, SECONDS_UNTIL_STUCK = 60 };
    nock_allocator_set(&(nock_allocator){.allocate = allocate, .deallocate = deallocate});
    nock_schema *from = nock_schema_parse("x: dictionary<int32, date64>", &err);
    nock_schema *to = nock_schema_parse("x: dictionary<int32, date32>", &err);
    for (int i = 0; i < 2; i++) {
        nock_rows *rows = nock_rows_create(from, &err);
        for (int64_t day = i; day < ENTRIES; day++)
            nock_rows_add(rows, NOCK_CELLS(INT(day * 86400000)), &err);
        batches[i] = nock_rows_finish(rows, &err);
        nock_rows_release(rows);
    }
    converter = nock_converter_for_choices(from, to, &(nock_cast_options){0}, &err);
    assert_ok(err);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_converting, NULL), 0);
    while (!started) sched_yield();
    int status = 0;
    for (int i = 0; i < FORKS && !status; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(SECONDS_UNTIL_STUCK);
            _exit(!convert_both());
        }
        assert_int_equal(waitpid(child, &status, 0), child);
    }
    stop = true;
    pthread_join(thread, NULL);
    assert_int_equal(status, 0);
    nock_converter_release(converter);
    for (int i = 0; i < 2; i++) nock_batch_release(batches[i]);
    nock_schema_release(from);
    nock_schema_release(to);
    nock_allocator_set(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_can_use_a_converter_that_another_thread_was_using_at_the_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
