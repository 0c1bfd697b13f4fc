/* Mutual exclusion, and initialisation that runs once. */
#ifndef NOCK_OS_MUTEX_H
#define NOCK_OS_MUTEX_H

#include "os/platform.h"

#if NOCK_WITH_THREADS && !NOCK_WINDOWS
#include <pthread.h>

typedef pthread_mutex_t nock_mutex;
typedef pthread_once_t nock_once;
#define NOCK_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define NOCK_ONCE_INIT PTHREAD_ONCE_INIT
#else
/* Windows keeps each in one pointer, and its headers stay out of this one. */
typedef void *nock_mutex, *nock_once;
#define NOCK_MUTEX_INIT 0
#define NOCK_ONCE_INIT 0
#endif

void nock_mutex_init(nock_mutex *mutex);
void nock_mutex_destroy(nock_mutex *mutex);
void nock_mutex_lock(nock_mutex *mutex);
void nock_mutex_unlock(nock_mutex *mutex);

/* The first caller runs `run`, and the others wait until it has returned. */
void nock_run_once(nock_once *once, void (*run)(void));

#endif
