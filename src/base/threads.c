#include "base/threads.h"

#include "base/memory_pool.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

enum { DEFAULT_THREADS = 8, MOST_THREADS = 256, IDLE_SECONDS = 2, STACK_BYTES = 8 << 20 };

/* One lock guards the queue and the counters of every job and task group. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_offered = PTHREAD_COND_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static nock_job *queue; /* the jobs with unclaimed tasks, oldest first */
static int workers, sleeping, busy, waiting;
static bool forking;

int nock_thread_count(int option) {
    if (option > 0) return option < MOST_THREADS ? option : MOST_THREADS;
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) return DEFAULT_THREADS;
    return (int)nock_min(CPU_COUNT(&cores), DEFAULT_THREADS);
}

static void dequeue(nock_job *job) {
    nock_job **link = &queue;
    while (*link && *link != job) link = &(*link)->next;
    if (*link) *link = job->next;
}

static void note_outcome(nock_job *job, int64_t index, const nock_error *outcome) {
    if (!outcome->code || (job->failed && job->failed <= index)) return;
    job->failed = index + 1;
    *job->failure = *outcome;
}

/* Claims a task and runs it with the lock released. The job may be gone once this returns. */
static void run_task(nock_job *job, bool as_worker) {
    int64_t index = job->claimed++;
    if (job->claimed == job->count) dequeue(job);
    job->task_group->workers += as_worker;
    busy += as_worker;
    pthread_mutex_unlock(&mutex);
    nock_error outcome;
    nock_error_clear(&outcome);
    job->run(job->context, index, &outcome);
    pthread_mutex_lock(&mutex);
    note_outcome(job, index, &outcome);
    busy -= as_worker;
    job->task_group->workers -= as_worker;
    if ((++job->finished == job->count && waiting) || forking) pthread_cond_broadcast(&progress);
}

static nock_job *job_for_worker(void) {
    nock_job *job = forking ? NULL : queue;
    while (job && job->task_group->workers + 1 >= job->task_group->threads) job = job->next;
    return job;
}

static void *work(void *unused) {
    pthread_mutex_lock(&mutex);
    for (bool tired = false;;) {
        nock_job *job = job_for_worker();
        if (job) {
            run_task(job, true);
            tired = false;
            continue;
        }
        if (tired) break;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += IDLE_SECONDS;
        sleeping++;
        tired = pthread_cond_timedwait(&work_offered, &mutex, &until) != 0;
        sleeping--;
    }
    workers--;
    pthread_mutex_unlock(&mutex);
    return unused;
}

/* Workers finish their tasks first, so that the child inherits none that is half done. */
static void before_fork(void) {
    pthread_mutex_lock(&mutex);
    forking = true;
    while (busy) pthread_cond_wait(&progress, &mutex);
}

static void after_fork_in_parent(void) {
    forking = false;
    pthread_cond_broadcast(&work_offered);
    pthread_mutex_unlock(&mutex);
}

static void after_fork_in_child(void) {
    forking = false;
    workers = sleeping = waiting = 0;
    queue = NULL; /* whoever waits for a job runs what is left of it */
    pthread_cond_init(&work_offered, NULL);
    pthread_cond_init(&progress, NULL);
    pthread_mutex_unlock(&mutex);
}

static void prepare_once(void) {
    nock_pool_prepare();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* A worker takes no signals but those that its own faults raise. */
static bool start_worker(void) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(&thread, &attributes, work, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    workers += started;
    return started;
}

void nock_job_start(nock_job *job) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (job->task_group->threads <= 1 || !job->count) return;
    pthread_once(&once, prepare_once);
    pthread_mutex_lock(&mutex);
    nock_job **link = &queue;
    while (*link) link = &(*link)->next;
    *link = job;
    job->next = NULL;
    int64_t wanted = nock_min(job->count, job->task_group->threads - 1 - job->task_group->workers);
    for (int64_t i = nock_min(wanted, sleeping); i > 0; i--) pthread_cond_signal(&work_offered);
    while (workers - busy < wanted && workers < MOST_THREADS && start_worker()) {
    }
    if (waiting) pthread_cond_broadcast(&progress);
    pthread_mutex_unlock(&mutex);
}

static void finish(nock_job *job, bool help_others, bool cancel) {
    if (job->task_group->threads <= 1) {
        for (nock_error outcome; !cancel && job->claimed < job->count; job->claimed++) {
            nock_error_clear(&outcome);
            job->run(job->context, job->claimed, &outcome);
            note_outcome(job, job->claimed, &outcome);
        }
        return;
    }
    pthread_mutex_lock(&mutex);
    if (cancel) {
        dequeue(job);
        job->finished += job->count - job->claimed;
        job->claimed = job->count;
    }
    while (job->finished < job->count) {
        nock_job *next = job->claimed < job->count ? job : help_others ? queue : NULL;
        while (next && next->task_group != job->task_group) next = next->next;
        if (next) {
            run_task(next, false);
            continue;
        }
        waiting++;
        pthread_cond_wait(&progress, &mutex);
        waiting--;
    }
    pthread_mutex_unlock(&mutex);
}

static void report(const nock_job *job, nock_error *err) {
    if (job->failed && !err->code) *err = *job->failure;
}

void nock_job_wait(nock_job *job, nock_error *err) {
    finish(job, true, false);
    report(job, err);
}

void nock_job_cancel(nock_job *job) { finish(job, false, true); }

/* It helps no other job, whose tasks might need a lock that the caller holds. */
void nock_parallel_for(nock_task_group *task_group, int64_t count, nock_task_fn *run, void *context,
                       nock_error *err) {
    if (count == 1 && !err->code) {
        run(context, 0, err);
        return;
    }
    nock_error failure;
    nock_job job = {task_group, run, context, count, .failure = &failure};
    nock_job_start(&job);
    finish(&job, false, false);
    report(&job, err);
} // NOLINT(clang-analyzer-core.StackAddressEscape): its last task took the job off the queue
