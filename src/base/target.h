/* A path that is being written, and how to take the writing back. */
#ifndef NOCK_BASE_TARGET_H
#define NOCK_BASE_TARGET_H

#include "base/memory.h"

#include <nock/sink.h>

typedef struct nock_target nock_target;

/* Bytes go to a temporary file beside the path until nock_target_publish(), unless the path is not
 * a regular file. */
nock_target *nock_target_replace(const nock_sink *sink, nock_error *err);

/* Opens or creates the file itself, to read and write, and locks other writers out. */
nock_target *nock_target_in_place(const nock_sink *sink, nock_error *err);

int nock_target_fd(const nock_target *target);

/* Whether the path names a descriptor, pipe or device, whose bytes can only be written in order. */
bool nock_target_is_direct(const nock_target *target);

/* Cuts a file that is open in place to `size` bytes, and remembers the rest to put it back. */
bool nock_target_cut(nock_target *target, int64_t size, nock_error *err);

/* Leaves a file that is open in place as it is, and starts one to replace it. */
bool nock_target_start_over(nock_target *target, nock_error *err);

/* Makes what has been written the file at the path, for good. Writing may go on, in place. */
bool nock_target_publish(nock_target *target, nock_error *err);

/* Waits until the storage holds the file's bytes and its name. */
bool nock_target_sync(nock_target *target, nock_error *err);

/* Publishes and closes. Release it afterwards in any case. */
bool nock_target_finish(nock_target *target, nock_error *err);

/* Takes back whatever is not published. */
void nock_target_release(nock_target *target);

/* Whether nock_outputs_abandon() has been called. */
bool nock_targets_abandoned(void);

#endif
