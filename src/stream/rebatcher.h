/* Cutting and joining batches at bounds that depend on the data, not on how it was batched.
 *
 * A batch ends at `rows` rows; or before the row that would take the size of its canonical values
 * past `bytes`, or overflow a 32-bit offset or a run end; or before a row whose dictionary cannot
 * be merged into the batch's. It has at least one row. Input that fills a batch alone is passed on
 * as it is or as a slice, not copied. Empty input is dropped. A batch that has metadata ends the
 * pending one and is passed on whole. */
#ifndef NOCK_STREAM_REBATCHER_H
#define NOCK_STREAM_REBATCHER_H

#include "stream/batch.h"

enum { NOCK_DEFAULT_BATCH_ROWS = 65536, NOCK_DEFAULT_BATCH_BYTES = 64 << 20 };

typedef struct nock_rebatcher nock_rebatcher;

/* `limit` bounds the bytes of a single row, which may be more than `bytes`. */
nock_rebatcher *nock_rebatcher_create(const nock_schema *schema, int64_t rows, int64_t bytes,
                                      int64_t limit, nock_error *err);
void nock_rebatcher_release(nock_rebatcher *rebatcher);

/* Gives it more input, of an equal schema. Pull until there is nothing before the next push. */
void nock_rebatcher_push(nock_rebatcher *rebatcher, const nock_batch *batch);

/* After pulling: copies the pending rows that still lie in the input, but not their dictionaries.
 */
bool nock_rebatcher_copy_pending(nock_rebatcher *rebatcher, nock_error *err);

/* The size of the values that wait for their batch to be complete; 0 for NULL. */
int64_t nock_rebatcher_bytes(const nock_rebatcher *rebatcher);

/* The next complete batch, or NULL if that takes more input. With `flush`, what is pending counts
 * as complete. */
nock_batch *nock_rebatcher_pull(nock_rebatcher *rebatcher, bool flush, nock_error *err);

#endif
