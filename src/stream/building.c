#include "stream/building.h"

#include "array/builder_state.h"

nock_batch *nock_batch_seal(const nock_schema *schema, nock_builder *builder, nock_error *err) {
    nock_batch *batch = nock_batch_new(schema, builder->head.length, nock_arena_room(0, 1), err);
    nock_array *rows = nock_builder_seal(builder, err);
    if (!batch || !rows) {
        nock_batch_release(batch);
        return NULL;
    }
    batch->rows.children = rows->children;
    batch->rows.canonical = rows->canonical;
    nock_arena_adopt(batch->rows.arena, &rows->arena->owner, err);
    return batch;
}
