/* The file behind a sink that is a path: how it is opened, locked and published. */
#ifndef NOCK_BASE_TARGET_H
#define NOCK_BASE_TARGET_H

#include "base/memory.h"

#include <nock/sink.h>

typedef struct nock_target nock_target;

/* Bytes go to a temporary file in the same folder until nock_target_publish(), unless the path
 * names a descriptor, pipe or device. Other writers are locked out of a file that is there. */
nock_target *nock_target_replace(const nock_sink *sink, nock_error *err);

/* Opens the file itself, to read and write, and locks other writers out. If there is none, it
 * starts a temporary file, whose publishing fails if another has taken the path meanwhile. */
nock_target *nock_target_in_place(const nock_sink *sink, nock_error *err);

int nock_target_fd(const nock_target *target);

/* Whether the path names a descriptor, pipe or device, whose bytes can only be written in order. */
bool nock_target_is_direct(const nock_target *target);

/* Fails with NOCK_OUTPUT_LOCKED if a program that takes no lock has changed a file that is open in
 * place: if it is gone, or has not the `size` that its writer left it with. Unless it `is_touched`
 * by that writer, its time of change must be as it was too. */
bool nock_target_check(const nock_target *target, int64_t size, bool is_touched, nock_error *err);

/* Leaves a file that is open in place as it is, and starts one to replace it. */
bool nock_target_start_over(nock_target *target, nock_error *err);

/* Makes what has been written the file at the path, for good. Writing may go on, in place. */
bool nock_target_publish(nock_target *target, nock_error *err);

/* Waits until the storage holds the file's bytes and its name. */
bool nock_target_sync(nock_target *target, nock_error *err);

/* Publishes, and reports writes that failed late. Release it afterwards in any case. */
bool nock_target_finish(nock_target *target, nock_error *err);

/* Discards whatever is not published, and lets other writers in. */
void nock_target_release(nock_target *target);

/* Whether nock_outputs_abandon() has been called. */
bool nock_targets_abandoned(void);

/* False after that call, and in a forked child. */
bool nock_target_is_ours(const nock_target *target);

#endif
