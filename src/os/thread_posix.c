#include "os/thread.h"

#if NOCK_WITH_THREADS && !NOCK_WINDOWS
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { STACK_BYTES = 8 << 20 };

void nock_mutex_init(nock_mutex *mutex) { pthread_mutex_init(mutex, NULL); }
void nock_mutex_destroy(nock_mutex *mutex) { pthread_mutex_destroy(mutex); }
void nock_mutex_lock(nock_mutex *mutex) { pthread_mutex_lock(mutex); }
void nock_mutex_unlock(nock_mutex *mutex) { pthread_mutex_unlock(mutex); }
void nock_run_once(nock_once *once, void (*run)(void)) { pthread_once(once, run); }

static void *enter(void *run) {
    ((void (*)(void))run)();
    return NULL;
}

bool nock_thread_start(void (*run)(void)) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(&thread, &attributes, enter, (void *)run) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

nock_thread nock_thread_self(void) { return pthread_self(); }
void nock_thread_join(nock_thread thread) { pthread_join(thread, NULL); }

/* The C library calls the exit functions of a shared object when it unloads it. */
void nock_end_threads_at_unload(void (*end)(void)) { (void)atexit(end); }

void nock_condition_init(nock_condition *condition) { pthread_cond_init(condition, NULL); }
void nock_condition_signal(nock_condition *condition) { pthread_cond_signal(condition); }
void nock_condition_broadcast(nock_condition *condition) { pthread_cond_broadcast(condition); }

void nock_condition_wait(nock_condition *condition, nock_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

static struct timespec deadline(int seconds) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += seconds;
    return time;
}

bool nock_condition_wait_for(nock_condition *condition, nock_mutex *mutex, int seconds) {
    struct timespec until = deadline(seconds);
    return pthread_cond_timedwait(condition, mutex, &until) == 0;
}

bool nock_mutex_lock_within(nock_mutex *mutex, int seconds) {
    for (int milliseconds = seconds * 1000; pthread_mutex_trylock(mutex) != 0; milliseconds--) {
        if (milliseconds <= 0) return false;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return true;
}

/* The C library forgets the functions of a shared object when it unloads it. */
void nock_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    pthread_atfork(before, in_parent, in_child);
}
#endif
