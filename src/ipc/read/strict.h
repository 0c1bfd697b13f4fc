/* What strict validation demands of the framing of messages, and of footers. */
#ifndef NOCK_IPC_READ_STRICT_H
#define NOCK_IPC_READ_STRICT_H

#include "ipc/read/footers.h"

/* Fails unless a message and its body start and end at multiples of 8 from `start`, where their
 * file or stream does. */
bool nock_strict_check_alignment(const nock_message *message, int64_t start, nock_error *err);

/* Fails unless the footer of a finished file says what its embedded stream does: the same version,
 * schema and metadata, and the same messages in the same order. Dictionaries behind the end marker,
 * as an append or recording leaves them, may stand for those of the stream. */
bool nock_strict_check_footer(nock_input *input, const nock_footer *footer,
                              const nock_limits *limits, nock_error *err);

/* Reports the record of an unfinished file or stream. */
bool nock_strict_fail_unfinished(const nock_unfinished *record, nock_error *err);

#endif
