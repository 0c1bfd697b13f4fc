/* Reading the batches of one schema as another. */
#ifndef NOCK_STREAM_CONVERTER_H
#define NOCK_STREAM_CONVERTER_H

#include "base/threads.h"
#include "stream/batch.h"

typedef struct nock_converter nock_converter;

/* Column i of `from` must read as column i of `to`. With `zero_copy`, a conversion that needs a
 * new buffer is refused. No batch may take more than `byte_limit` new bytes. */
nock_converter *nock_converter_create(const nock_schema *from, const nock_schema *to,
                                      bool zero_copy, int64_t byte_limit, nock_error *err);
nock_converter *nock_converter_retain(nock_converter *converter);
void nock_converter_release(nock_converter *converter);

/* The schema that it converts to. */
const nock_schema *nock_converter_schema(const nock_converter *converter);

/* Keeps the batch's metadata and shares the buffers that need no change. Errors name the column
 * and the row, counted from `first_row`. Several threads may call this at once. */
nock_batch *nock_converter_apply(nock_converter *converter, const nock_batch *batch,
                                 int64_t first_row, nock_task_group *task_group, nock_error *err);

#endif
