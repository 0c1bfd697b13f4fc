#include "base/threads.h"

#include "base/memory_pool.h"
#include "os/cpu_quota.h"
#include "os/process.h"
#include "os/thread.h"

enum { DEFAULT_THREADS = 8, MOST_THREADS = 256, IDLE_SECONDS = 2, UNLOAD_SECONDS = 5 };

/* One mutex guards the queue and the counters of every job and task group. */
static nock_mutex mutex = NOCK_MUTEX_INIT;
static nock_condition work_offered = NOCK_CONDITION_INIT;
static nock_condition progress = NOCK_CONDITION_INIT;
static nock_job *queue; /* the jobs with unclaimed tasks, oldest first */
static int workers, sleeping, busy, waiting;
static bool unloading;

/* Each worker that ends joins the one that ended before it, so only the last is left to join. */
static nock_thread last_ended;
static bool has_last_ended;

/* A thread holds off forks while it runs a queued task or is inside nock_fork_hold(). A holder
 * raises `holders` and then reads `forks`, and a fork does the reverse, so one sees the other. */
static atomic_int holders, forks;
static _Thread_local int hold_depth;

/* Threads that race here store the same number. */
static int most_default_threads(void) {
    static atomic_int known;
    if (!known) {
        int quota = nock_cpu_quota("");
        known = quota && quota < DEFAULT_THREADS ? quota : DEFAULT_THREADS;
    }
    return known;
}

nock_task_group nock_task_group_of(int option) {
    if (!NOCK_WITH_THREADS) option = 1;
    if (option > 0) return (nock_task_group){.threads = (int)nock_min(option, MOST_THREADS)};
    int processors = nock_allowed_processors();
    return (nock_task_group){
        .threads = (int)nock_min(processors ? processors : DEFAULT_THREADS, DEFAULT_THREADS),
        .heeds_quota = true};
}

/* Reading the quota takes a tenth as long as a short command, so it waits for the first job. */
static int free_workers(const nock_task_group *group) {
    int threads =
        group->heeds_quota ? (int)nock_min(group->threads, most_default_threads()) : group->threads;
    return threads - 1 - group->workers;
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
    if (!hold_depth++) holders++;
    nock_mutex_unlock(&mutex);
    nock_error outcome;
    nock_error_clear(&outcome);
    job->run(job->context, index, &outcome);
    nock_mutex_lock(&mutex);
    note_outcome(job, index, &outcome);
    if (!--hold_depth) holders--;
    busy -= as_worker;
    job->task_group->workers -= as_worker;
    if ((++job->finished == job->count && waiting) || forks) nock_condition_broadcast(&progress);
}

static nock_job *job_for_worker(void) {
    nock_job *job = forks || unloading ? NULL : queue;
    while (job && free_workers(job->task_group) <= 0) job = job->next;
    return job;
}

static void work(void) {
    nock_mutex_lock(&mutex);
    for (bool timed_out = false;;) {
        nock_job *job = job_for_worker();
        if (job) {
            run_task(job, true);
            timed_out = false;
            continue;
        }
        if (timed_out || unloading) break;
        sleeping++;
        timed_out = !nock_condition_wait_for(&work_offered, &mutex, IDLE_SECONDS);
        sleeping--;
    }
    nock_thread previous = last_ended;
    bool has_previous = has_last_ended;
    last_ended = nock_thread_self();
    has_last_ended = true;
    if (!--workers && unloading) nock_condition_broadcast(&progress);
    nock_mutex_unlock(&mutex);
    if (has_previous) nock_thread_join(previous);
}

/* No worker may outlive the library's code. Jobs that start after this run on their callers. The
 * waits are bounded because exit() gets here too, perhaps from a signal handler that has
 * interrupted the very thread that is being waited for. */
static void end_workers(void) {
    if (!nock_mutex_lock_within(&mutex, 1)) return;
    unloading = true;
    nock_condition_broadcast(&work_offered);
    while (workers && nock_condition_wait_for(&progress, &mutex, UNLOAD_SECONDS)) {
    }
    bool must_join = !workers && has_last_ended;
    if (must_join) has_last_ended = false;
    nock_mutex_unlock(&mutex);
    if (must_join) nock_thread_join(last_ended);
}

/* A thread that forks inside a hold of its own waits only for the workers, since other holders may
 * be waiting for a mutex that it has. */
static void before_fork(void) {
    nock_mutex_lock(&mutex);
    forks++;
    while (hold_depth ? busy : holders) nock_condition_wait(&progress, &mutex);
}

static void after_fork_in_parent(void) {
    forks--;
    nock_condition_broadcast(&work_offered);
    nock_condition_broadcast(&progress);
    nock_mutex_unlock(&mutex);
}

static void after_fork_in_child(void) {
    forks = 0;
    holders = hold_depth > 0;
    workers = sleeping = waiting = 0;
    has_last_ended = false;
    queue = NULL; /* whoever waits for a job runs what is left of it */
    nock_condition_init(&work_offered);
    nock_condition_init(&progress);
    nock_mutex_unlock(&mutex);
}

static void register_handlers(void) {
    nock_pool_prepare();
    nock_end_threads_at_unload(end_workers);
    nock_on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void prepare_for_forks(void) {
    static nock_once once = NOCK_ONCE_INIT;
    nock_run_once(&once, register_handlers);
}

void nock_fork_hold(void) {
    if (hold_depth++) return;
    prepare_for_forks();
    holders++;
    if (NOCK_LIKELY(!forks)) return;
    nock_mutex_lock(&mutex);
    holders--;
    nock_condition_broadcast(&progress);
    while (forks) nock_condition_wait(&progress, &mutex);
    holders++;
    nock_mutex_unlock(&mutex);
}

void nock_fork_release(void) {
    if (--hold_depth) return;
    holders--;
    if (NOCK_LIKELY(!forks)) return;
    nock_mutex_lock(&mutex);
    nock_condition_broadcast(&progress);
    nock_mutex_unlock(&mutex);
}

void nock_job_start(nock_job *job) {
    if (job->task_group->threads <= 1 || !job->count) return;
    prepare_for_forks();
    nock_mutex_lock(&mutex);
    nock_job **link = &queue;
    while (*link) link = &(*link)->next;
    *link = job;
    job->next = NULL;
    int64_t wanted = nock_min(job->count, free_workers(job->task_group));
    for (int64_t i = nock_min(wanted, sleeping); i > 0; i--) nock_condition_signal(&work_offered);
    while (workers - busy < wanted && workers < MOST_THREADS && !unloading &&
           nock_thread_start(work))
        workers++;
    if (waiting) nock_condition_broadcast(&progress);
    nock_mutex_unlock(&mutex);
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
    nock_mutex_lock(&mutex);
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
        nock_condition_wait(&progress, &mutex);
        waiting--;
    }
    nock_mutex_unlock(&mutex);
}

static void report(const nock_job *job, nock_error *err) {
    if (job->failed && !err->code) *err = *job->failure;
}

void nock_job_wait(nock_job *job, nock_error *err) {
    finish(job, true, false);
    report(job, err);
}

void nock_job_cancel(nock_job *job) { finish(job, false, true); }

/* While it waits, the caller runs no other job's tasks, which might need a mutex that it holds. */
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
