/* Reading the batches of one schema as another. */
#ifndef NOCK_STREAM_CONVERTER_H
#define NOCK_STREAM_CONVERTER_H

#include "base/threads.h"
#include "stream/batch.h"

#include <nock/cast.h>

typedef struct nock_converter nock_converter;

/* Casts as include/nock/cast.h describes. `options` may be NULL, and its `threads` play no part. */
nock_converter *nock_converter_for_cast(const nock_schema *from, const nock_schema *to,
                                        const nock_cast_options *options, nock_error *err);

/* The same for types that were chosen as docs/formats.md describes, where a decimal rounds to
 * float64 or gives its unscaled int64, and a date64 gives its day. */
nock_converter *nock_converter_for_choices(const nock_schema *from, const nock_schema *to,
                                           const nock_cast_options *options, nock_error *err);

nock_converter *nock_converter_retain(nock_converter *converter);
void nock_converter_release(nock_converter *converter);

/* The schema that it converts to. */
const nock_schema *nock_converter_schema(const nock_converter *converter);

/* Keeps the batch's metadata and shares the buffers that need no change. Errors name the column
 * and the row, counted from `first_row`. Several threads may call this at once. */
nock_batch *nock_converter_apply(nock_converter *converter, const nock_batch *batch,
                                 int64_t first_row, nock_task_group *task_group, nock_error *err);

#endif
