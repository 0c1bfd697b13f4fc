/* Making a batch of the nodes of a public arena. */
#include "build/construct.h"

#include <nock/arena.h>

nock_batch *nock_arena_seal_batch(nock_arena *arena, const nock_schema *schema,
                                  const int64_t *columns, int64_t length, nock_error *err) {
    const nock_array **nodes =
        nock_arena_find_all(arena, columns, nock_schema_field_count(schema), err);
    nock_batch *batch = nock_batch_create(schema, nodes, length, err);
    nock_arena_drop(arena);
    return batch;
}
