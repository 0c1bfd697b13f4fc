/* A build without threads. Nothing ever waits, as whoever starts a job runs all of it. */
#include "os/thread.h"

#if !NOCK_WITH_THREADS
void nock_mutex_init(nock_mutex *mutex) { (void)mutex; }
void nock_mutex_destroy(nock_mutex *mutex) { (void)mutex; }
void nock_mutex_lock(nock_mutex *mutex) { (void)mutex; }
void nock_mutex_unlock(nock_mutex *mutex) { (void)mutex; }

void nock_run_once(nock_once *once, void (*run)(void)) {
    if (*once) return;
    *once = once;
    run();
}

bool nock_thread_start(void (*run)(void)) {
    (void)run;
    return false;
}

nock_thread nock_thread_self(void) { return 0; }
void nock_thread_join(nock_thread thread) { (void)thread; }
void nock_end_threads_at_unload(void (*end)(void)) { (void)end; }

void nock_condition_init(nock_condition *condition) { (void)condition; }
void nock_condition_signal(nock_condition *condition) { (void)condition; }
void nock_condition_broadcast(nock_condition *condition) { (void)condition; }

void nock_condition_wait(nock_condition *condition, nock_mutex *mutex) {
    (void)condition, (void)mutex;
}

bool nock_condition_wait_for(nock_condition *condition, nock_mutex *mutex, int seconds) {
    (void)condition, (void)mutex, (void)seconds;
    return false;
}

bool nock_mutex_lock_within(nock_mutex *mutex, int seconds) {
    (void)mutex, (void)seconds;
    return true;
}

void nock_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
}
#endif
