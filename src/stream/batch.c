#include "stream/batch.h"

#include "check/validate.h"

nock_batch *nock_batch_new(const nock_schema *schema, int64_t length, int64_t room,
                           nock_error *err) {
    int64_t own = (int64_t)sizeof(nock_batch) + schema->type->field_count * (int64_t)sizeof(void *);
    nock_arena *arena = nock_arena_new(nock_sum(room, own + 64), err);
    if (!arena) return NULL;
    /* The room is there, so none of these can fail. */
    nock_batch *batch = nock_arena_alloc(arena, sizeof *batch, err);
    nock_node_init(&batch->rows, arena, schema->type, length, err);
    nock_arena_hold(arena, &schema->owner, err);
    batch->schema = schema;
    batch->metadata = (nock_metadata){0};
    batch->caller_made = false;
    return batch;
}

bool nock_batch_set_metadata(nock_batch *batch, nock_metadata metadata, nock_error *err) {
    uint8_t *room = nock_arena_alloc(batch->rows.arena, nock_metadata_size(metadata), err);
    if (room) batch->metadata = nock_metadata_copy(metadata, &room);
    return room != NULL;
}

static nock_batch *unless_failed(nock_batch *batch, const nock_error *err) {
    if (!err->code) return batch;
    nock_batch_release(batch);
    return NULL;
}

static bool check_column(const nock_field *field, const nock_array *column, int64_t length,
                         nock_error *err) {
    if (!column) return nock_fail(err, NOCK_MISUSE, "column %s is missing", field->name);
    if (!nock_type_equal(field->type, column->type))
        return nock_fail(err, NOCK_SCHEMA_DIFFERS, "column %s is %s, but the schema says %s",
                         field->name, nock_type_brief(column->type).text,
                         nock_type_brief(field->type).text);
    if (column->length != length)
        return nock_fail(err, NOCK_INVALID, "column %s has %lld rows, but the batch has %lld",
                         field->name, (long long)column->length, (long long)length);
    return true;
}

nock_batch *nock_batch_create(const nock_schema *schema, const nock_array *const *columns,
                              int64_t length, nock_error *err) {
    int64_t count = nock_schema_field_count(schema);
    if (!schema || (count && !columns) || length < 0) {
        nock_fail(err, NOCK_MISUSE,
                  "a batch needs a schema, its columns and a length of 0 or more");
        return NULL;
    }
    nock_batch *batch = nock_batch_new(schema, length, nock_arena_room(0, count), err);
    for (int64_t i = 0; batch && i < count; i++) {
        if (!check_column(&schema->type->fields[i], columns[i], length, err)) break;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table has `count` entries
        batch->rows.children[i] = columns[i];
        nock_arena_hold(batch->rows.arena, &columns[i]->arena->owner, err);
    }
    if (batch) batch->caller_made = true;
    return unless_failed(batch, err);
}

static nock_batch *derive(const nock_batch *from, const nock_schema *schema,
                          const nock_array *const *columns, nock_metadata metadata,
                          nock_error *err) {
    nock_batch *batch = nock_batch_create(schema, columns, from->rows.length, err);
    if (!batch) return NULL;
    batch->caller_made = from->caller_made;
    if (metadata.count) nock_batch_set_metadata(batch, metadata, err);
    return unless_failed(batch, err);
}

nock_batch *nock_batch_derive(const nock_batch *from, const nock_schema *schema,
                              const nock_array *const *columns, nock_error *err) {
    return derive(from, schema, columns, from->metadata, err);
}

nock_batch *nock_batch_project(const nock_batch *batch, const nock_schema *schema,
                               const int64_t *indices, nock_error *err) {
    int64_t count = nock_schema_field_count(schema);
    if (!batch || (count && !indices)) {
        nock_fail(err, NOCK_MISUSE, "the batch or the indices of its columns are missing");
        return NULL;
    }
    const nock_array **columns = nock_alloc_zeroed(count, sizeof *columns, err);
    bool stricter = false;
    for (int64_t i = 0; columns && i < count; i++) {
        const nock_field *old = nock_schema_field(batch->schema, indices[i]);
        if (!old)
            nock_fail(err, NOCK_NO_SUCH_COLUMN, "there is no column %lld", (long long)indices[i]);
        stricter |= old && !old->not_null && schema->type->fields[i].not_null;
        columns[i] = nock_batch_column(batch, indices[i]);
    }
    nock_batch *result = derive(batch, schema, columns, (nock_metadata){0}, err);
    if (result) result->caller_made |= stricter;
    nock_free(columns);
    return result;
}

bool nock_batch_check_nulls(const nock_batch *batch, nock_error *err) {
    return batch->caller_made ? nock_batch_check_all_nulls(batch, err) : !err->code;
}

bool nock_batch_check_all_nulls(const nock_batch *batch, nock_error *err) {
    if (err->code || !batch->rows.type->has_not_null) return !err->code;
    return nock_check_not_null(&batch->rows, NULL, err) &&
           nock_check_not_null_in_dictionaries(&batch->rows, NULL, err);
}

nock_batch *nock_batch_from_array(const nock_schema *schema, const nock_array *rows,
                                  nock_error *err) {
    if (!rows || rows->type->id != NOCK_STRUCT || rows->null_count) {
        nock_fail(err, NOCK_MISUSE, "a batch is made from a struct array without nulls");
        return NULL;
    }
    nock_schema *own = nock_schema_make(nock_type_storage(rows->type), (nock_metadata){0}, err);
    if (schema) nock_schema_expect(schema, own, err);
    nock_batch *batch =
        own ? nock_batch_create(schema ? schema : own, rows->children, rows->length, err) : NULL;
    nock_schema_release(own);
    return batch;
}

nock_batch *nock_batch_with_metadata(const nock_batch *batch, nock_metadata metadata,
                                     nock_error *err) {
    if (!batch) nock_fail(err, NOCK_MISUSE, "the batch is missing");
    if (!nock_metadata_check(metadata, err) || !batch) return NULL;
    return derive(batch, batch->schema, batch->rows.children, metadata, err);
}

nock_batch *nock_batch_slice(const nock_batch *batch, int64_t start, int64_t length,
                             nock_error *err) {
    if (!nock_check_slice(nock_batch_array(batch), start, length, err)) return NULL;
    if (length == batch->rows.length) return nock_batch_retain(batch);
    nock_arena *arena = nock_arena_for_slice(&batch->rows, sizeof *batch, err);
    if (!arena) return NULL;
    nock_batch *slice = nock_arena_alloc(arena, sizeof *slice, err);
    *slice = *batch;
    slice->rows.arena = arena;
    nock_array_narrow(&slice->rows, start, length, err);
    slice->rows.offset = 0; /* it has no buffers, and C Data wants a batch without an offset */
    return unless_failed(slice, err);
}

const nock_array *nock_batch_array(const nock_batch *batch) { return batch ? &batch->rows : NULL; }

nock_batch *nock_batch_retain(const nock_batch *batch) {
    nock_array_retain(nock_batch_array(batch));
    return (nock_batch *)batch;
}

void nock_batch_release(const nock_batch *batch) { nock_array_release(nock_batch_array(batch)); }

const nock_schema *nock_batch_schema(const nock_batch *batch) {
    return batch ? batch->schema : NULL;
}

int64_t nock_batch_length(const nock_batch *batch) { return batch ? batch->rows.length : 0; }

int64_t nock_batch_column_count(const nock_batch *batch) {
    return nock_array_child_count(nock_batch_array(batch));
}

const nock_array *nock_batch_column(const nock_batch *batch, int64_t i) {
    return nock_array_child(nock_batch_array(batch), i);
}

const nock_array *nock_batch_find(const nock_batch *batch, const char *name, nock_error *err) {
    return nock_batch_column(batch, nock_schema_find(nock_batch_schema(batch), name, err));
}

nock_metadata nock_batch_metadata(const nock_batch *batch) {
    return batch ? batch->metadata : (nock_metadata){0};
}
