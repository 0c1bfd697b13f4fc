/* The inside of a stream. */
#ifndef NOCK_STREAM_STREAM_H
#define NOCK_STREAM_STREAM_H

#include "base/feed.h"
#include "base/threads.h"
#include "stream/batch.h"
#include "type/outgrown.h"

#include <nock/stream.h>

/* Where a stream's latest batch came from, so that an adapter's errors can name the place. */
typedef struct nock_origin {
    const char *name;  /* of the input; may be NULL */
    int64_t batch;     /* its number there */
    int64_t first_row; /* of that batch, if the rows before it were cut off */
} nock_origin;

/* What a stream knows of the input behind it. */
typedef struct nock_supply {
    int64_t input, input_count;
    const char *name;
    const atomic_int_fast64_t *position; /* may be NULL */
    bool is_live;
    bool is_lazy; /* as in nock_chain_options, so its metadata need not be true of the rows */
    const nock_schema *footer;        /* only its metadata counts; may be NULL */
    const nock_outgrown *outgrown;    /* may be NULL */
    const struct nock_scales *scales; /* may be NULL */
} nock_supply;

struct nock_stream {
    nock_schema *schema;
    nock_next_fn *next;
    void (*release)(void *context);
    void *context;
    /* Counts the batches, unless `next` sets it otherwise. */
    nock_origin origin;
    nock_task_group *task_group; /* the threads of its source, which adapters share; may be NULL */
    const nock_supply *supply;   /* that of the first stream among adapters; may be NULL */
    nock_supply own_supply;
    /* NULL, or the feed behind it. While that waits, NULL from `next` is not the end, so an adapter
     * that a reader puts behind its scan must then keep its state and return NULL too. */
    const nock_feed *feed;
    bool ended;
    nock_error failure;
};

/* Puts the input's name and the batch's number before an error that is set, and returns false. */
bool nock_origin_locate_error(const nock_origin *origin, nock_error *err);

#endif
