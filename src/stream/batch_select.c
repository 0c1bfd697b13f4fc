/* Batches from builders, and concat, take and filter of batches. A batch is its struct array. */
#include "compute/select.h"
#include "stream/building.h"
#include "type/path.h"

#include <nock/select.h>

static nock_batch *new_batch(const nock_schema *schema, int64_t length, nock_error *err) {
    return nock_batch_new(schema, length, nock_arena_room(0, 1), err);
}

/* Gives a new batch the columns of `rows`. It takes over both, and either may be NULL. */
static nock_batch *fill_batch(nock_batch *batch, nock_array *rows, nock_error *err) {
    if (!batch || !rows) {
        nock_batch_release(batch);
        nock_array_release(rows);
        return NULL;
    }
    batch->rows.children = rows->children;
    batch->rows.canonical = rows->canonical;
    nock_arena_adopt(batch->rows.arena, &rows->arena->owner, err);
    return batch;
}

nock_batch *nock_batch_from_builder(const nock_schema *schema, nock_builder *builder,
                                    nock_error *err) {
    /* The batch comes first, so that the builder keeps its rows if memory runs out. */
    nock_batch *batch = new_batch(schema, nock_builder_length(builder), err);
    return fill_batch(batch, nock_builder_finish_unchecked(builder, err), err);
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): a missing batch fails before it is read here
static nock_batch *batch_like(const nock_batch *model, nock_array *rows, nock_error *err) {
    nock_batch *batch =
        rows ? fill_batch(new_batch(model->schema, rows->length, err), rows, err) : NULL;
    if (batch) batch->caller_made = model->caller_made;
    return batch;
}

nock_batch *nock_batch_concat(const nock_batch *const *batches, int64_t count, nock_error *err) {
    const nock_array **arrays =
        batches && count > 0 ? nock_alloc(nock_product(count, sizeof(void *)), err) : NULL;
    for (int64_t i = 0; arrays && i < count; i++) arrays[i] = batches[i] ? &batches[i]->rows : NULL;
    int64_t failed;
    nock_array *rows = nock_concat(arrays, count, &failed, err);
    nock_free((void *)arrays);
    if (!batches) return NULL;
    if (failed < 0) {
        nock_batch *batch = rows ? batch_like(batches[0], rows, err) : NULL;
        for (int64_t i = 1; batch && batch->rows.type->has_not_null && i < count; i++)
            batch->caller_made |= batches[i]->caller_made;
        return batch;
    }
    if (err->detail == NOCK_SCHEMA_DIFFERS) {
        /* The schemas can say which column differs. */
        nock_error_clear(err);
        nock_schema_expect(batches[0]->schema, batches[failed]->schema, err);
    }
    nock_error_prefix(err, "batch %lld", (long long)failed);
    return NULL;
}

// NOLINTEND(clang-analyzer-core.NullDereference)

nock_batch *nock_batch_take(const nock_batch *batch, const nock_array *indices, nock_error *err) {
    for (int64_t i = 0; nock_array_null_count(indices) && i < nock_batch_column_count(batch); i++) {
        const nock_field *field = &batch->schema->type->fields[i];
        if (field->not_null)
            nock_fail_at(err, NOCK_NULL_NOT_ALLOWED, &(nock_path){NULL, field}, -1,
                         "a null index would put a null in a non-nullable field");
    }
    /* A null index makes a null struct, whose nullable fields are null too. */
    return batch_like(batch, nock_array_take(nock_batch_array(batch), indices, err), err);
}

nock_batch *nock_batch_filter(const nock_batch *batch, const nock_array *mask, nock_error *err) {
    return batch_like(batch, nock_array_filter(nock_batch_array(batch), mask, err), err);
}
