/* The adapter that keeps a range of a stream's rows. A bound that counts from the end is known only
 * there, so the batches that may lie behind it wait in a queue. */
#include "base/vector.h"
#include "stream/adapters.h"
#include "stream/reshape.h"
#include "type/join.h"

typedef struct waiting {
    nock_batch *batch;
    nock_origin origin;
    int64_t start; /* its first row, counted over the whole input */
} waiting;

typedef struct slicing {
    nock_adapter adapter;
    nock_row_range rows;
    int64_t seen;       /* the rows pulled so far */
    bool has_all;       /* `seen` is the total, and `rows` counts from the start */
    bool reads_to_end;  /* of the input, though the range has ended */
    int64_t stated;     /* the rows of a pandas index range that has been cut to fit, or -1 */
    nock_error failure; /* of the input, given out after the rows before it */
    nock_vector queue;
    int64_t first; /* the items of the queue before it are gone */
} slicing;

static waiting *oldest(const slicing *self) {
    bool any = self->first < NOCK_ITEM_COUNT(waiting, self->queue);
    return any ? &NOCK_ITEMS(waiting, self->queue)[self->first] : NULL;
}

static waiting dequeue(slicing *self) {
    waiting taken = *oldest(self);
    int64_t gone = ++self->first * (int64_t)sizeof taken;
    if (gone * 2 >= self->queue.size) {
        memmove(self->queue.data, self->queue.data + gone, (size_t)(self->queue.size -= gone));
        self->first = 0;
    }
    return taken;
}

static void clear(nock_adapter *adapter) {
    slicing *self = (slicing *)adapter;
    while (oldest(self)) nock_batch_release(dequeue(self).batch);
    nock_vector_free(&self->queue);
}

/* What a bound stands for if the input has `total` rows. It never falls as the total grows. */
static int64_t resolve(int64_t bound, int64_t total) {
    return bound < 0 ? nock_max(total + nock_max(bound, -INT64_MAX), 0) : bound;
}

nock_row_range nock_row_range_resolve(nock_row_range rows, int64_t total) {
    int64_t start = nock_min(resolve(rows.start, total), total);
    return (nock_row_range){start, nock_max(start, nock_min(resolve(rows.stop, total), total))};
}

static bool needs_no_more(const slicing *self) {
    nock_row_range rows = self->rows;
    if (self->has_all || (rows.start < 0 && rows.stop < 0 && rows.stop <= rows.start)) return true;
    return rows.stop >= 0 && (rows.stop <= resolve(rows.start, self->seen) ||
                              (rows.start >= 0 && rows.stop <= self->seen));
}

static void pull(slicing *self, nock_error *err) {
    nock_batch *batch = nock_adapter_pull(&self->adapter, &self->failure);
    if (!batch) {
        self->has_all = true;
        self->rows = nock_row_range_resolve(self->rows, self->seen);
        return;
    }
    waiting item = {batch, self->adapter.input->origin, self->seen};
    self->seen = nock_sum(self->seen, batch->rows.length);
    bool is_wanted = batch->rows.length && (self->rows.stop < 0 || item.start < self->rows.stop);
    if (!is_wanted || !nock_vector_append(&self->queue, &item, sizeof item, err))
        nock_batch_release(batch);
}

static nock_batch *cut(slicing *self, waiting item, int64_t start, int64_t stop, nock_error *err) {
    self->adapter.output->origin = item.origin;
    self->adapter.output->origin.first_row += start - item.start;
    if (stop - start == item.batch->rows.length) return item.batch;
    nock_batch *batch = nock_batch_slice(item.batch, start - item.start, stop - start, err);
    nock_batch_release(item.batch);
    return batch;
}

/* A range of another length was not true of the input, so its cut is not true of these rows. */
static void check_stated_rows(slicing *self) {
    while (!self->has_all && self->seen <= self->stated) {
        nock_batch *batch = nock_adapter_pull(&self->adapter, &self->failure);
        self->has_all = !batch;
        if (batch) self->seen = nock_sum(self->seen, batch->rows.length);
        nock_batch_release(batch);
    }
    if (self->seen != self->stated)
        nock_fail(&self->failure, NOCK_METADATA_DIFFERS,
                  "the metadata key pandas holds an index as a range of %lld numbers, but the "
                  "table has %s rows, so the index cannot be cut to fit; leave that key out",
                  (long long)self->stated, self->seen > self->stated ? "more" : "fewer");
}

static nock_batch *next(void *context, nock_error *err) {
    slicing *self = context;
    while (!err->code) {
        const waiting *item = oldest(self);
        int64_t end = item ? nock_sum(item->start, item->batch->rows.length) : 0;
        int64_t start = item ? nock_max(resolve(self->rows.start, self->seen), item->start) : 0;
        int64_t stop = nock_min(resolve(self->rows.stop, self->seen), end);
        bool is_stop_known = self->rows.stop >= 0 || stop == end;
        if (item && (start >= end || (is_stop_known && start >= stop)))
            nock_batch_release(dequeue(self).batch);
        else if (item && self->rows.start >= 0 && is_stop_known)
            return cut(self, dequeue(self), start, stop, err);
        else if (needs_no_more(self))
            break;
        else
            pull(self, err);
    }
    if (self->stated >= 0 && !err->code) check_stated_rows(self);
    for (nock_batch *batch; self->reads_to_end && !err->code &&
                            (batch = nock_adapter_pull(&self->adapter, &self->failure));)
        nock_batch_release(batch);
    if (!err->code) *err = self->failure;
    return NULL;
}

static bool is_all(nock_row_range rows) { return !rows.start && rows.stop == INT64_MAX; }

static nock_stream *cut_stream(nock_stream *stream, nock_row_range rows, bool reads_to_end,
                               int64_t stated, nock_error *err) {
    if (stream && !err->code && is_all(rows)) return stream;
    slicing *self = nock_adapter_new(stream, sizeof *self, err);
    if (!self) return NULL;
    self->adapter.clear = clear;
    self->rows = rows;
    self->stated = stated;
    self->reads_to_end = reads_to_end;
    return nock_adapter_start(&self->adapter, self->adapter.input->schema, next, err);
}

nock_stream *nock_stream_cut(nock_stream *stream, nock_row_range rows, bool reads_to_end,
                             nock_error *err) {
    return cut_stream(stream, rows, reads_to_end, -1, err);
}

nock_stream *nock_stream_slice(nock_stream *stream, nock_row_range rows, nock_error *err) {
    bool matters = stream && !is_all(rows) && !(stream->supply && stream->supply->is_lazy);
    int64_t total = matters ? nock_schema_named_range_length(stream->schema, err) : -1;
    if (total < 0) return nock_stream_cut(stream, rows, false, err);
    nock_row_range kept = nock_row_range_resolve(rows, total);
    nock_reshaping *relabel = nock_reshaping_create(
        nock_schema_for_slice(stream->schema, kept.start, kept.stop - kept.start, total,
                              &(bool){false}, err),
        NULL, err);
    stream = nock_stream_reshaped(cut_stream(stream, rows, false, total, err), relabel, NULL, err);
    nock_reshaping_release(relabel);
    return stream;
}
