/* Fetching parts of a body from a source with `read_at`, in few calls. They are fetched before the
 * tasks start, since a callback may run only on the caller's thread. */
#ifndef NOCK_IPC_READ_RANGES_H
#define NOCK_IPC_READ_RANGES_H

#include "base/input.h"
#include "ipc/wire/decoder.h"

/* Asks for the first `most` bytes of each of these entries of the header's list of buffers. */
bool nock_ranges_add(nock_decoding *decoding, nock_extent entries, int64_t most, nock_error *err);

/* Joins the ranges that lie near each other, and reads them. */
bool nock_ranges_fetch(nock_decoding *decoding, const nock_input *input, nock_error *err);

/* Reads bytes of a body that is not in memory: from its fetched ranges, or else from the file. */
bool nock_body_read(const nock_decoding *decoding, const nock_input *input, void *buffer,
                    int64_t size, int64_t offset, nock_error *err);

#endif
