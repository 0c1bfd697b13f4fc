/* The thread pool. Workers start when first needed, and end when they are idle or the library is
 * unloaded. A forked child starts its own. */
#ifndef NOCK_BASE_THREADS_H
#define NOCK_BASE_THREADS_H

#include "base/seed.h"
#include "os/mutex.h"

#include <nock/error.h>

/* The jobs of one reader or writer, which share its thread count. Zero `workers`. */
typedef struct nock_task_group {
    int threads;      /* the caller's included */
    int workers;      /* that are running its tasks */
    bool heeds_quota; /* it uses no more threads than a container's CPU quota pays for */
} nock_task_group;

/* Tasks must not call user callbacks, which may need the caller's thread. Each gets an error
 * that is clear. Of several failures, the job reports that of the task with the lowest index. */
typedef void nock_task_fn(void *context, int64_t index, nock_error *err);

/* `count` tasks that run in any order. Fill the first five members and zero the rest. */
typedef struct nock_job {
    nock_task_group *task_group;
    nock_task_fn *run;
    void *context;
    int64_t count;
    nock_error *failure; /* room for the failure to report */
    int64_t claimed, finished;
    int64_t failed; /* one more than the index of that task, or 0 */
    struct nock_job *next;
} nock_job;

/* The group that an option for threads stands for. For 0 it has one for each processor that the
 * process may use, within its container's CPU quota, and at most 8. */
nock_task_group nock_task_group_of(int option);

/* Offers the tasks to workers. If none can start, nock_job_wait() runs them all. */
void nock_job_start(nock_job *job);

/* Runs the job's tasks, and others of its task group, until the job is done. */
void nock_job_wait(nock_job *job, nock_error *err);

/* Drops the tasks that have not begun and waits for the rest. */
void nock_job_cancel(nock_job *job);

/* Starts a job and waits for it. A task may call this too. */
void nock_parallel_for(nock_task_group *task_group, int64_t count, nock_task_fn *run, void *context,
                       nock_error *err);

/* A fork waits while any other thread is between these two calls, so the child never inherits a
 * mutex that is only ever locked between them, nor half of the change that it guards. The calls
 * nest, and a task may make them. Call no user callback between them: it might wait for something
 * that the forking thread holds, such as Python's interpreter lock. */
void nock_fork_hold(void);
void nock_fork_release(void);

#endif
