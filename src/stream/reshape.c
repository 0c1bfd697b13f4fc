#include "stream/reshape.h"

#include "base/vector.h"
#include "stream/adapters.h"
#include "type/join.h"

static void destroy(nock_owner *owner) {
    nock_schema_release(((nock_reshaping *)owner)->schema);
    nock_free(owner);
}

/* A struct's field is named by the names on its path, with dots between them. */
static void append_name(nock_vector *names, const nock_type *type, const nock_column_path *path,
                        nock_error *err) {
    for (int i = 0; i < path->depth; i++) {
        const nock_field *field = &type->fields[path->steps[i]];
        if (i) nock_vector_append(names, ".", 1, err);
        nock_vector_append(names, field->name, field->name_size, err);
        type = field->type;
    }
}

static nock_schema *selected_schema(const nock_schema *whole, const nock_column_path *paths,
                                    int64_t count, nock_error *err) {
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    if (!fields) return NULL;
    nock_vector names = {0};
    bool keeps_all = count == whole->type->field_count;
    for (int64_t i = 0; i < count; i++) {
        nock_field field = nock_column_path_field(whole, &paths[i]);
        int64_t start = names.size;
        keeps_all &= paths[i].depth == 1 && paths[i].steps[0] == i;
        append_name(&names, whole->type, &paths[i], err);
        fields[i] = (nock_field){NULL, field.type, field.not_null, field.metadata,
                                 .name_size = names.size - start};
    }
    for (int64_t i = 0, start = 0; i < count && !err->code; start += fields[i++].name_size)
        fields[i].name = fields[i].name_size ? (const char *)names.data + start : "";
    nock_schema *schema = keeps_all && !err->code
                              ? nock_schema_retain(whole)
                              : nock_schema_of_reshaping(fields, count, whole->metadata,
                                                         (nock_column_change){0}, err);
    nock_vector_free(&names);
    nock_free(fields);
    return schema;
}

nock_reshaping *nock_reshaping_create(nock_schema *schema, const nock_column_path *sources,
                                      nock_error *err) {
    int64_t count = nock_schema_field_count(schema);
    nock_reshaping *self =
        nock_alloc((int64_t)sizeof *self + count * (int64_t)sizeof *sources, err);
    if (!self) {
        nock_schema_release(schema);
        return NULL;
    }
    nock_owner_init(&self->owner, destroy);
    self->schema = schema;
    for (int64_t i = 0; i < count; i++)
        self->sources[i] = sources ? sources[i] : (nock_column_path){1, {(int32_t)i}};
    return self;
}

nock_reshaping *nock_reshaping_select(const nock_schema *schema, const nock_column_path *paths,
                                      int64_t count, nock_error *err) {
    return nock_reshaping_create(selected_schema(schema, paths, count, err), paths, err);
}

nock_reshaping *nock_reshaping_without(const nock_schema *schema, const bool *dropped,
                                       nock_error *err) {
    nock_column_path *paths = nock_alloc_zeroed(schema->type->field_count, sizeof *paths, err);
    int64_t count = 0;
    for (int32_t i = 0; paths && i < schema->type->field_count; i++)
        if (!dropped[i]) paths[count++] = (nock_column_path){1, {i}};
    nock_reshaping *self = nock_reshaping_select(schema, paths, count, err);
    nock_free(paths);
    return self;
}

nock_batch *nock_reshaping_apply(const nock_reshaping *self, const nock_batch *batch,
                                 const nock_array *values, nock_error *err) {
    if (err->code) return NULL;
    int64_t count = self->schema->type->field_count;
    const nock_array **columns = nock_alloc_zeroed(count, sizeof *columns, err);
    if (!columns) return NULL;
    for (int64_t i = 0; i < count; i++)
        columns[i] = self->sources[i].depth
                         ? nock_column_path_values(&batch->rows, &self->sources[i], err)
                         : nock_array_retain(values);
    nock_batch *result = nock_batch_derive(batch, self->schema, columns, err);
    if (result && values) result->caller_made = true;
    for (int64_t i = 0; i < count; i++) nock_array_release(columns[i]);
    nock_free(columns);
    return result;
}

typedef struct reshaper {
    nock_adapter adapter;
    nock_reshaping *reshaping;
    nock_column_maker maker;
} reshaper;

static void clear(nock_adapter *adapter) {
    reshaper *self = (reshaper *)adapter;
    nock_reshaping_release(self->reshaping);
    if (self->maker.release) self->maker.release(self->maker.context);
}

static nock_batch *next(void *context, nock_error *err) {
    reshaper *self = context;
    nock_batch *batch = nock_adapter_pull(&self->adapter, err);
    if (!batch) return NULL;
    nock_array *values =
        self->maker.make ? self->maker.make(self->maker.context, batch, err) : NULL;
    nock_batch *result = nock_reshaping_apply(self->reshaping, batch, values, err);
    nock_array_release(values);
    nock_batch_release(batch);
    if (!result) nock_origin_locate_error(&self->adapter.output->origin, err);
    return result;
}

nock_stream *nock_stream_reshaped(nock_stream *input, const nock_reshaping *reshaping,
                                  const nock_column_maker *maker, nock_error *err) {
    reshaper *self = nock_adapter_new(input, sizeof *self, err);
    if (!self) {
        if (maker && maker->release) maker->release(maker->context);
        return NULL;
    }
    self->adapter.clear = clear;
    self->reshaping = (nock_reshaping *)nock_owner_retain(&reshaping->owner);
    if (maker) self->maker = *maker;
    return nock_adapter_start(&self->adapter, reshaping->schema, next, err);
}
