#include "stream/where.h"

#include "stream/adapters.h"
#include "type/join.h"

#include <nock/select.h>
#include <nock/where.h>

/* A batch of more rows is filtered in pieces, to bound the memory that the copy takes. */
enum { MOST_AT_ONCE = 1 << 20 };

static void destroy(nock_owner *owner) {
    nock_row_filter *filter = (nock_row_filter *)owner;
    nock_condition_free(filter->condition);
    nock_schema_release(filter->tested);
    nock_reshaping_release(filter->delivered);
    nock_free(filter);
}

static void bind_filter(nock_row_filter *filter, const nock_schema *schema, const bool *hidden,
                        nock_error *err) {
    nock_condition *condition = filter->condition;
    bool *dropped = nock_alloc_zeroed(schema->type->field_count, sizeof *dropped, err);
    nock_column_path *paths = nock_alloc_zeroed(condition->subject_count, sizeof *paths, err);
    for (const nock_subject *subject = condition->subjects; subject && dropped && paths;
         subject = subject->next) {
        int32_t i = hidden && hidden[subject->number] ? (int32_t)schema->type->field_count - 1 : -1;
        while (i >= 0 && strcmp(schema->type->fields[i].name, subject->name) != 0) i--;
        if (i < 0) continue;
        paths[subject->number] = (nock_column_path){1, {i}};
        dropped[i] = true;
    }
    if (nock_condition_bind(condition, schema, paths, err)) {
        /* Metadata that describes all the rows is not true of those that are kept. */
        nock_schema *some = nock_schema_for_slice(schema, 0, 0, -1, &(bool){false}, err);
        if (some) filter->delivered = nock_reshaping_without(some, dropped, err);
        nock_schema_release(some);
    }
    nock_free(paths);
    nock_free(dropped);
}

nock_row_filter *nock_row_filter_create(nock_condition *condition, const nock_schema *schema,
                                        const bool *hidden, nock_error *err) {
    if (!schema) nock_fail(err, NOCK_MISUSE, "the batch or stream is missing");
    nock_row_filter *filter = nock_alloc_zeroed(1, sizeof *filter, err);
    if (!filter || !schema) {
        nock_condition_free(condition);
        return NULL;
    }
    nock_owner_init(&filter->owner, destroy);
    filter->condition = condition;
    filter->tested = nock_schema_retain(schema);
    bind_filter(filter, schema, hidden, err);
    if (!err->code) return filter;
    nock_row_filter_release(filter);
    return NULL;
}

/* With `drops_empty`, the result is NULL if no row is kept. */
static nock_batch *apply(const nock_row_filter *filter, const nock_batch *batch, bool drops_empty,
                         nock_error *err) {
    nock_array *mask = err->code ? NULL : nock_condition_test(filter->condition, &batch->rows, err);
    if (!mask) return NULL;
    int64_t count = nock_bitmap_count(mask->buffers[1].data, 0, mask->length);
    nock_batch *result =
        count || !drops_empty ? nock_reshaping_apply(filter->delivered, batch, NULL, err) : NULL;
    if (result && count < mask->length) {
        nock_batch *all = result;
        result = nock_batch_filter(all, mask, err);
        nock_batch_release(all);
        if (result && batch->metadata.count) nock_batch_set_metadata(result, batch->metadata, err);
    }
    nock_array_release(mask);
    if (!err->code) return result;
    nock_batch_release(result);
    return NULL;
}

nock_batch *nock_row_filter_apply(const nock_row_filter *filter, const nock_batch *batch,
                                  nock_error *err) {
    return apply(filter, batch, false, err);
}

typedef struct filtering {
    nock_adapter adapter;
    nock_row_filter *filter;
    nock_batch *batch; /* filtered up to row `done` */
    int64_t done;
} filtering;

static void clear(nock_adapter *adapter) {
    filtering *self = (filtering *)adapter;
    nock_batch_release(self->batch);
    nock_row_filter_release(self->filter);
}

static nock_batch *next(void *context, nock_error *err) {
    filtering *self = context;
    nock_batch *kept = NULL;
    while (!kept && !err->code) {
        if (!self->batch && !(self->batch = nock_adapter_pull(&self->adapter, err))) return NULL;
        int64_t left = self->batch->rows.length - self->done;
        int64_t count = self->batch->metadata.count ? left : nock_min(left, MOST_AT_ONCE);
        nock_batch *piece = nock_batch_slice(self->batch, self->done, count, err);
        kept = apply(self->filter, piece, true, err);
        nock_batch_release(piece);
        self->done = count < left ? self->done + count : 0;
        if (self->done) continue;
        nock_batch_release(self->batch);
        self->batch = NULL;
    }
    self->adapter.output->origin = self->adapter.input->origin;
    if (!kept) nock_origin_locate_error(&self->adapter.input->origin, err);
    return kept;
}

nock_stream *nock_stream_filtered(nock_stream *input, const nock_row_filter *filter,
                                  nock_error *err) {
    filtering *self = nock_adapter_new(input, sizeof *self, err);
    if (!self) return NULL;
    self->adapter.clear = clear;
    self->filter = (nock_row_filter *)nock_owner_retain(&filter->owner);
    return nock_adapter_start(&self->adapter, filter->delivered->schema, next, err);
}

nock_stream *nock_stream_where(nock_stream *stream, const char *condition, nock_error *err) {
    if (!condition) return nock_stream_select(stream, NULL, err);
    nock_row_filter *filter = nock_row_filter_create(nock_condition_parse(condition, err),
                                                     nock_stream_schema(stream), NULL, err);
    stream = nock_stream_filtered(stream, filter, err);
    nock_row_filter_release(filter);
    return stream;
}

nock_batch *nock_batch_where(const nock_batch *batch, const char *condition, nock_error *err) {
    if (!condition) return nock_batch_select(batch, NULL, err);
    nock_row_filter *filter = nock_row_filter_create(nock_condition_parse(condition, err),
                                                     nock_batch_schema(batch), NULL, err);
    nock_batch *kept = nock_row_filter_apply(filter, batch, err);
    nock_row_filter_release(filter);
    return kept;
}
