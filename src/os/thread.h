/* Threads, condition variables, and the hooks that keep them safe across fork and unloading. */
#ifndef NOCK_OS_THREAD_H
#define NOCK_OS_THREAD_H

#include "os/mutex.h"

#include <nock/base.h>

#if NOCK_WITH_THREADS && !NOCK_WINDOWS
typedef pthread_t nock_thread;
typedef pthread_cond_t nock_condition;
#define NOCK_CONDITION_INIT PTHREAD_COND_INITIALIZER
#else
typedef int nock_thread;
typedef void *nock_condition;
#define NOCK_CONDITION_INIT 0
#endif

/* The new thread takes no signals but those that its own faults raise. It must be joined. A
 * platform without threads returns false. */
bool nock_thread_start(void (*run)(void));
nock_thread nock_thread_self(void);
void nock_thread_join(nock_thread thread);

/* Has `end` called when the library is unloaded or the process exits, unless the platform's threads
 * keep the library loaded by themselves. */
void nock_end_threads_at_unload(void (*end)(void));

/* Also makes a condition usable in a forked child, whatever threads waited on it in the parent. */
void nock_condition_init(nock_condition *condition);
void nock_condition_signal(nock_condition *condition);
void nock_condition_broadcast(nock_condition *condition);
void nock_condition_wait(nock_condition *condition, nock_mutex *mutex);

/* These two return false if the time ran out. */
bool nock_condition_wait_for(nock_condition *condition, nock_mutex *mutex, int seconds);
bool nock_mutex_lock_within(nock_mutex *mutex, int seconds);

/* Registers functions to run around each fork, until the library is unloaded. Of two `before`
 * functions, the one that was registered later runs first. */
void nock_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
