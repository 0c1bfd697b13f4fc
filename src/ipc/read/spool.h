/* Taking one file, and nothing behind it, from a source that is read in order. */
#ifndef NOCK_IPC_READ_SPOOL_H
#define NOCK_IPC_READ_SPOOL_H

#include "ipc/read/messages.h"

/* Like nock_window_spool(), for the file whose magic is in view at `start`. The source is left just
 * behind the trailer. Where messages do not lead there, as in a file from before Arrow 0.15, it is
 * read until it is closed. An append that was killed between writing its footer and cutting off its
 * record counts as committed, since the record lies behind that footer. */
bool nock_spool_one_file(nock_window *window, int64_t start, const nock_limits *limits,
                         nock_error *err);

#endif
