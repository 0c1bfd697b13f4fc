/* The items lie in a ring, from the oldest on. */
#include "base/pipeline.h"

enum { LARGE_ITEM = 256 << 10, BYTES_PER_THREAD = 16 << 20 };

static int slot(const nock_pipeline *pipeline, int age) {
    return (pipeline->oldest + age) & (NOCK_PIPELINE_ITEMS - 1);
}

void *nock_pipeline_reserve(nock_pipeline *pipeline, nock_error *err) {
    nock_work **item = &pipeline->items[slot(pipeline, pipeline->count)];
    if (!*item) *item = nock_alloc_zeroed(1, pipeline->item_size, err);
    return err->code ? NULL : *item;
}

void nock_pipeline_submit(nock_pipeline *pipeline, nock_task_fn *run, int64_t tasks, int64_t bytes,
                          bool in_background) {
    nock_work *item = pipeline->items[slot(pipeline, pipeline->count++)];
    item->job = (nock_job){.task_group = pipeline->task_group,
                           .run = run,
                           .context = item,
                           .count = tasks,
                           .failure = &item->failure};
    item->bytes = nock_min(bytes, INT64_MAX / NOCK_PIPELINE_ITEMS);
    item->is_started = in_background && pipeline->task_group->threads > 1;
    pipeline->bytes += item->bytes;
    /* A lone task is done sooner by whoever takes it than a first worker is started. */
    if (pipeline->is_holding_back) nock_job_start(&pipeline->items[pipeline->oldest]->job);
    pipeline->is_holding_back =
        item->is_started && tasks == 1 && !pipeline->has_started && pipeline->count == 1;
    pipeline->has_started |= item->is_started;
    if (item->is_started && !pipeline->is_holding_back) nock_job_start(&item->job);
}

bool nock_pipeline_is_full(const nock_pipeline *pipeline) {
    if (!pipeline->count) return false;
    const nock_work *newest = pipeline->items[slot(pipeline, pipeline->count - 1)];
    int64_t threads = pipeline->task_group->threads;
    if (!newest->is_started || pipeline->count == NOCK_PIPELINE_ITEMS) return true;
    if (newest->bytes > LARGE_ITEM && pipeline->count >= pipeline->large_items_per_thread * threads)
        return true;
    return pipeline->bytes >=
           (pipeline->count == 1 ? pipeline->lone_bytes : BYTES_PER_THREAD * threads);
}

void *nock_pipeline_take(nock_pipeline *pipeline, nock_error *err) {
    nock_work *item = pipeline->items[pipeline->oldest];
    const nock_job *job = &item->job;
    pipeline->is_holding_back = false;
    if (item->is_started)
        nock_job_wait(&item->job, err);
    else
        nock_parallel_for(job->task_group, job->count, job->run, item, err);
    pipeline->bytes -= item->bytes;
    /* The item moves to the slot that is reserved next, so that no more items are made than wait at
     * once, and their buffers are still in the cache when they are used again. */
    int spare = slot(pipeline, pipeline->count--);
    pipeline->items[pipeline->oldest] = pipeline->items[spare];
    pipeline->items[spare] = item;
    pipeline->oldest = slot(pipeline, 1);
    return item;
}

void nock_pipeline_free(nock_pipeline *pipeline, void (*free_item)(void *item)) {
    pipeline->is_holding_back = false;
    while (pipeline->count) {
        nock_work *item = pipeline->items[slot(pipeline, --pipeline->count)];
        if (item->is_started) nock_job_cancel(&item->job);
    }
    for (int i = 0; i < NOCK_PIPELINE_ITEMS; i++) {
        if (pipeline->items[i]) free_item(pipeline->items[i]);
        nock_free(pipeline->items[i]);
        pipeline->items[i] = NULL;
    }
}
