/* The ordered pipeline: work items go to the thread pool and come back in the order that they were
 * submitted, each with its own failure. The caller bounds memory by taking an item out whenever the
 * pipeline is full. One thread uses a pipeline. */
#ifndef NOCK_BASE_PIPELINE_H
#define NOCK_BASE_PIPELINE_H

#include "base/memory.h"
#include "base/threads.h"

enum { NOCK_PIPELINE_ITEMS = 32 };

/* The first member of every work item. */
typedef struct nock_work {
    nock_job job;
    int64_t bytes;
    bool is_started;
    nock_error failure;
} nock_work;

/* Starts zeroed, but for the first four members. */
typedef struct nock_pipeline {
    nock_task_group *task_group;
    int64_t item_size;
    int large_items_per_thread; /* how many large items may wait; small ones fill every slot */
    int64_t lone_bytes;         /* an item of this size goes through without another behind it */
    nock_work *items[NOCK_PIPELINE_ITEMS];
    int oldest, count;
    int64_t bytes;
    bool has_started;
    bool is_holding_back; /* the first item waits for a second before it goes to the pool */
} nock_pipeline;

/* The item to fill and submit next. It is zeroed the first time, and later holds whatever its last
 * use left in it, so that its buffers serve again. The pipeline must not be full. */
void *nock_pipeline_reserve(nock_pipeline *pipeline, nock_error *err);

/* Queues the reserved item as `tasks` calls of `run`, whose context is the item. `bytes` is about
 * the memory that it holds. Without `in_background` it runs only when it is taken. */
void nock_pipeline_submit(nock_pipeline *pipeline, nock_task_fn *run, int64_t tasks, int64_t bytes,
                          bool in_background);

/* Whether an item must be taken before another is reserved. */
bool nock_pipeline_is_full(const nock_pipeline *pipeline);

/* Completes the oldest item and lends it until the next is reserved. It returns the item even if it
 * sets `err` to the item's failure. The pipeline must not be empty. */
void *nock_pipeline_take(nock_pipeline *pipeline, nock_error *err);

/* Cancels the queued work, and calls `free_item` for every item that was ever reserved. */
void nock_pipeline_free(nock_pipeline *pipeline, void (*free_item)(void *item));

#endif
