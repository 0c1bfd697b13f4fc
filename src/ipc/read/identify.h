/* Telling Arrow from other kinds of file by its first bytes. */
#ifndef NOCK_IPC_READ_IDENTIFY_H
#define NOCK_IPC_READ_IDENTIFY_H

#include "base/window.h"

/* Whether a file or stream may start with these bytes: the first 8, or all that there are. */
bool nock_ipc_recognises(nock_bytes start);

/* Fails for an input of no type that nock reads, and says what its first bytes look like.
 * `expected` is the name of the file type that it should have had, or NULL for Arrow. */
bool nock_fail_unrecognised(nock_window *window, const char *expected, nock_error *err);

/* Fails if the bytes in view at the start are those of a known format that is no table in text. */
bool nock_check_may_be_text(const nock_window *window, nock_error *err);

/* Fails unless an Arrow file or stream may start at offset 0. */
bool nock_identify(nock_window *window, nock_error *err);

#endif
