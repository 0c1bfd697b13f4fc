/* The adapter that keeps some columns of a stream. */
#include "stream/adapters.h"
#include "type/join.h"

typedef struct selecting {
    nock_adapter adapter;
    const nock_array **picked; /* room for the columns of one batch */
    int64_t columns[];
} selecting;

static void clear(nock_adapter *adapter) { nock_free((void *)((selecting *)adapter)->picked); }

static nock_batch *next(void *context, nock_error *err) {
    selecting *self = context;
    nock_batch *batch = nock_adapter_pull(&self->adapter, err);
    if (!batch) return NULL;
    const nock_schema *schema = self->adapter.output->schema;
    for (int64_t i = 0; i < schema->type->field_count; i++)
        self->picked[i] = batch->rows.children[self->columns[i]];
    nock_batch *result = nock_batch_derive(batch, schema, self->picked, err);
    nock_batch_release(batch);
    return result;
}

static nock_schema *selected_schema(const nock_schema *whole, const int64_t *columns, int64_t count,
                                    nock_error *err) {
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    for (int64_t i = 0; fields && i < count; i++) fields[i] = whole->type->fields[columns[i]];
    nock_schema *schema = nock_schema_of_selection(fields, count, whole->metadata, err);
    nock_free(fields);
    return schema;
}

nock_stream *nock_stream_select(nock_stream *stream, const char *const *columns, nock_error *err) {
    if (stream && !err->code && !columns) return stream;
    int64_t count = 0;
    while (columns && columns[count]) count++;
    selecting *self = nock_adapter_new(stream, (int64_t)sizeof *self + count * 8, err);
    if (!self) return NULL;
    stream = self->adapter.input;
    self->adapter.clear = clear;
    self->picked = nock_alloc_zeroed(count, sizeof(void *), err);
    nock_schema_find_all(stream->schema, columns, count, self->columns, err);
    nock_schema *schema = selected_schema(stream->schema, self->columns, count, err);
    nock_stream *output = nock_adapter_start(&self->adapter, schema, next, err);
    nock_schema_release(schema);
    return output;
}
