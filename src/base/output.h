/* A buffered sink: the one place that writes files, and that makes writing them atomic. */
#ifndef NOCK_BASE_OUTPUT_H
#define NOCK_BASE_OUTPUT_H

#include "base/vector.h"

#include <nock/io.h>

typedef struct nock_output nock_output;

/* Errors of these calls name the sink. After one, the only use of an output is to release it. */
nock_output *nock_output_open(nock_sink sink, nock_error *err);

/* Small writes are gathered, large ones go straight through. */
bool nock_output_write(nock_output *output, const void *bytes, int64_t size, nock_error *err);
bool nock_output_flush(nock_output *output, nock_error *err);

/* Flushes and publishes, unless `err` is set, and releases the output either way. */
bool nock_output_finish(nock_output *output, nock_error *err);

/* Publishes nothing. */
void nock_output_release(nock_output *output);

#endif
