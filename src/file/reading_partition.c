#include "file/reading_partition.h"

#include "compute/condition/bounds.h"
#include "stream/adapters.h"

#include <nock/builder.h>
#include <nock/select.h>

static void destroy(nock_owner *owner) {
    nock_partition *self = (nock_partition *)owner;
    nock_batch_release(self->values);
    nock_schema_release(self->stored);
    nock_schema_release(self->unchosen);
    nock_schema_release(self->selected);
    nock_free(self->sources);
    nock_free(self);
}

/* Some writers keep a partition's column in the file too, and then that one counts. */
static nock_schema *with_partition(const nock_schema *own, const nock_schema *partition,
                                   nock_error *err) {
    int64_t count = own->type->field_count;
    nock_field *fields =
        nock_alloc_zeroed(count + partition->type->field_count, sizeof *fields, err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < count; i++) fields[i] = own->type->fields[i];
    for (int64_t i = 0; i < partition->type->field_count; i++)
        if (nock_schema_lookup(own, nock_field_name(&partition->type->fields[i]), NULL) < 0)
            fields[count++] = partition->type->fields[i];
    nock_schema *schema = nock_schema_of_fields(fields, count, own->metadata, err);
    nock_free(fields);
    return schema;
}

nock_partition *nock_partition_create(const nock_batch *partitions, int64_t row,
                                      const nock_file_reader *file, nock_error *err) {
    nock_partition *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) return NULL;
    nock_owner_init(&self->owner, destroy);
    self->values = nock_batch_slice(partitions, row, 1, err);
    self->stored = with_partition(file->stored, partitions->schema, err);
    if (!err->code) return self;
    nock_owner_release(&self->owner);
    return NULL;
}

static nock_schema *selected_schema(const nock_partition *self, const nock_schema *of_file,
                                    int64_t count, nock_error *err) {
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < count; i++)
        fields[i] = self->sources[i] >= 0
                        ? of_file->type->fields[self->sources[i]]
                        : self->values->schema->type->fields[-1 - self->sources[i]];
    nock_schema *schema = nock_schema_of_fields(fields, count, of_file->metadata, err);
    nock_free(fields);
    return schema;
}

const nock_schema *nock_partition_select(nock_partition *self, const nock_reader_methods *methods,
                                         nock_file_reader *file, const int64_t *columns,
                                         int64_t count, nock_error *err) {
    const nock_type *row = self->stored->type;
    if (!columns) count = row->field_count;
    int64_t *of_file = nock_alloc_zeroed(count, sizeof *of_file, err), taken = 0;
    self->sources = nock_alloc_zeroed(count, sizeof *self->sources, err);
    for (int64_t i = 0; of_file && self->sources && i < count; i++) {
        int64_t column = columns ? columns[i] : i;
        if (column < file->stored->type->field_count)
            of_file[self->sources[i] = taken++] = column;
        else
            self->sources[i] = -1 - nock_schema_lookup(self->values->schema,
                                                       nock_field_name(&row->fields[column]), NULL);
    }
    const nock_schema *scanned =
        err->code ? NULL : methods->select(file, columns ? of_file : NULL, taken, err);
    nock_free(of_file);
    if (!scanned) return NULL;
    self->unchosen = self->stored;
    self->stored = with_partition(file->stored, self->values->schema, err);
    return self->selected = selected_schema(self, scanned, count, err);
}

const nock_schema *nock_partition_narrow(nock_partition *self, const nock_reader_methods *methods,
                                         nock_file_reader *file, nock_column_path *paths,
                                         const nock_type *const *types, int64_t count,
                                         nock_error *err) {
    nock_column_path *own = nock_alloc_zeroed(count, sizeof *own, err);
    const nock_type **own_types = nock_alloc_zeroed(count, sizeof(void *), err);
    int64_t taken = 0;
    for (int64_t i = 0; own && own_types && i < count; i++) {
        int64_t source = self->sources[paths[i].steps[0]];
        if (source < 0) continue;
        own[taken] = paths[i];
        own[taken].steps[0] = (int32_t)source;
        own_types[taken++] = types[i];
    }
    const nock_schema *scanned = taken ? methods->narrow(file, own, own_types, taken, err) : NULL;
    for (int64_t i = 0, next = 0; scanned && i < count; i++) {
        int32_t column = paths[i].steps[0];
        if (self->sources[column] >= 0) paths[i] = own[next++];
        paths[i].steps[0] = column;
    }
    if (scanned) {
        nock_schema *whole = self->selected;
        self->selected = selected_schema(self, scanned, whole->type->field_count, err);
        nock_schema_release(whole);
    }
    nock_free((void *)own_types);
    nock_free(own);
    return err->code ? NULL : self->selected;
}

static nock_known_values known_of(const nock_array *value, const nock_subject_source *source) {
    static const char flags[] = {0, 1};
    if (nock_array_null_count(value)) return (nock_known_values){.has_only_nulls = true};
    if (!source->tested || source->chosen->id != value->type->id ||
        source->tested->id != value->type->id)
        return (nock_known_values){0};
    nock_bytes bytes =
        value->type->id == NOCK_BOOL
            ? (nock_bytes){&flags[nock_bitmap_get(value->buffers[1].data, value->offset)], 1}
            : nock_bytes_at(value, 0);
    if (!nock_bounds_are_sound(value->type, bytes, bytes)) return (nock_known_values){0};
    return (nock_known_values){true, false, true, source->tested, bytes, bytes};
}

bool nock_partition_may_pass(const nock_partition *self, nock_skipping *skipping, nock_error *err) {
    int64_t count = skipping->condition->subject_count;
    nock_known_values *known = nock_alloc_zeroed(count, sizeof *known, err);
    if (!known) return false;
    for (int64_t i = 0; i < count; i++) {
        nock_subject_source *subject = &skipping->sources[i];
        if (!subject->path.depth) continue;
        int64_t source = self->sources[subject->path.steps[0]];
        if (source >= 0) {
            subject->path.steps[0] = (int32_t)source;
        } else {
            known[i] = known_of(nock_batch_column(self->values, -1 - source), subject);
            *subject = (nock_subject_source){0};
        }
    }
    bool may_pass = nock_condition_may_pass(skipping->condition, known, 1);
    nock_free(known);
    return may_pass;
}

typedef struct partitioner {
    nock_adapter adapter;
    nock_partition *partition;
    nock_batch *repeated; /* the values, in as many rows as the longest batch so far */
} partitioner;

static void clear(nock_adapter *adapter) {
    partitioner *self = (partitioner *)adapter;
    nock_owner_release(&self->partition->owner);
    nock_batch_release(self->repeated);
}

static nock_batch *repeat_row(const nock_batch *row, int64_t length, nock_error *err) {
    nock_builder *builder = nock_builder_create(nock_type_of(NOCK_INT8), err);
    for (int64_t i = 0; i < length && nock_append_int(builder, 0, err);) i++;
    nock_array *zeros = nock_builder_finish(builder, err);
    nock_batch *rows = nock_batch_take(row, zeros, err);
    nock_array_release(zeros);
    nock_builder_release(builder);
    return rows;
}

static nock_batch *next(void *context, nock_error *err) {
    partitioner *self = context;
    const nock_partition *partition = self->partition;
    nock_batch *batch = nock_adapter_pull(&self->adapter, err);
    if (!batch) return NULL;
    int64_t length = nock_batch_length(batch), count = partition->selected->type->field_count;
    if (!self->repeated || nock_batch_length(self->repeated) < length) {
        nock_batch_release(self->repeated);
        self->repeated = repeat_row(partition->values, length, err);
    }
    nock_batch *values = nock_batch_slice(self->repeated, 0, length, err);
    const nock_array **columns = nock_alloc_zeroed(count, sizeof *columns, err);
    for (int64_t i = 0; columns && i < count; i++) {
        int64_t source = partition->sources[i];
        columns[i] =
            source >= 0 ? nock_batch_column(batch, source) : nock_batch_column(values, -1 - source);
    }
    nock_batch *result =
        columns ? nock_batch_derive(batch, partition->selected, columns, err) : NULL;
    nock_free(columns);
    nock_batch_release(values);
    nock_batch_release(batch);
    return result;
}

nock_stream *nock_stream_partitioned(nock_stream *scan, nock_partition *partition,
                                     nock_error *err) {
    partitioner *self = nock_adapter_new(scan, sizeof *self, err);
    if (!self) return NULL;
    self->adapter.clear = clear;
    self->partition = (nock_partition *)nock_owner_retain(&partition->owner);
    return nock_adapter_start(&self->adapter, partition->selected, next, err);
}
