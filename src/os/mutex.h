/* Mutual exclusion, and initialisation that runs once. */
#ifndef NOCK_OS_MUTEX_H
#define NOCK_OS_MUTEX_H

#include <pthread.h>

typedef pthread_mutex_t nock_mutex;
#define NOCK_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

static inline void nock_mutex_init(nock_mutex *mutex) { pthread_mutex_init(mutex, NULL); }
static inline void nock_mutex_destroy(nock_mutex *mutex) { pthread_mutex_destroy(mutex); }
static inline void nock_mutex_lock(nock_mutex *mutex) { pthread_mutex_lock(mutex); }
static inline void nock_mutex_unlock(nock_mutex *mutex) { pthread_mutex_unlock(mutex); }

typedef pthread_once_t nock_once;
#define NOCK_ONCE_INIT PTHREAD_ONCE_INIT

/* The first caller runs `run`, and the others wait until it has returned. */
static inline void nock_run_once(nock_once *once, void (*run)(void)) { pthread_once(once, run); }

#endif
